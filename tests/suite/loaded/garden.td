// A dialect in MLIR's ODS, for the tests. It needs MLIR's include folder.
include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/PatternBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"

def Garden : Dialect {
  let name = "garden";
  let cppNamespace = "::garden";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Season : I32EnumAttr<"Season", "a season", [I32EnumAttrCase<"Spring", 0, "spring">, I32EnumAttrCase<"Fall", 2, "fall">]> {
  let cppNamespace = "::garden";
  let genSpecializedAttr = 0;
}
def SeasonAttr : EnumAttr<Garden, Season, "season">;
def Needs : I32BitEnumAttr<"Needs", "needs", [I32BitEnumAttrCaseBit<"sun", 0>, I32BitEnumAttrCaseBit<"rain", 1>]>;

def Garden_Bed : TypeDef<Garden, "Bed"> {
  let mnemonic = "bed";
  let parameters = (ins "::mlir::Type":$soil, DefaultValuedParameter<"unsigned", "1">:$rows, ArrayRefParameter<"int64_t">:$sizes);
  let assemblyFormat = "`<` $soil (`rows` $rows^)? `[` $sizes `]` `>`";
}
def Garden_Seed : TypeDef<Garden, "Seed"> { let mnemonic = "seed"; }
def Garden_Maze : TypeDef<Garden, "Maze"> {
  let mnemonic = "maze";
  let parameters = (ins "Walls":$walls);
  let hasCustomAssemblyFormat = 1;
}
def Garden_Label : AttrDef<Garden, "Label"> {
  let mnemonic = "label";
  let parameters = (ins StringRefParameter<>:$text, OptionalParameter<"std::optional<int32_t>">:$year);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Garden_SowOp : Op<Garden, "sow", [AttrSizedOperandSegments]> {
  let arguments = (ins Garden_Bed:$bed, Optional<I32>:$depth, Variadic<Garden_Seed>:$seeds, SeasonAttr:$season,
                       OptionalAttr<Needs>:$needs, OptionalAttr<Garden_Label>:$label, ConfinedAttr<SI8Attr, [IntPositive]>:$count);
  let results = (outs Garden_Seed:$seed);
  let assemblyFormat = [{
    $count `[` $seeds `]` `in` $season oilist(`depth` $depth | `needs` $needs | `as` $label) `to` $bed attr-dict `:` type($bed)
  }];
  let hasVerifier = 1;
}
def Garden_GrowOp : Op<Garden, "grow", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins TensorRankOf<[F32, Complex<F64>, F8E5M2], [1, 2]>:$plant,
                       DefaultValuedAttr<Arith_FastMathAttr, "::mlir::arith::FastMathFlags::none">:$fastmath);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$plant (`fastmath` `` $fastmath^)? attr-dict `:` type($plant)";
}
def Garden_PickOp : Op<Garden, "pick", [Pure,
    TypesMatchWith<"it is an element", "plant", "fruit", "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let arguments = (ins AnyStaticShapeTensor:$plant, I64Prop:$at, DefaultValuedProp<StringProp, "\"hand\"">:$tool, UnitProp:$ripe);
  let results = (outs AnyType:$fruit);
  let assemblyFormat = "$plant `at` $at (`ripe` $ripe^)? prop-dict attr-dict `:` type($plant)";
}
def Garden_PairOp : Op<Garden, "pair", [SameVariadicOperandSize, AllElementTypesMatch<["a", "b"]>]> {
  let arguments = (ins Variadic<Index>:$xs, Variadic<Index>:$ys, AnyShaped:$a, TupleOf<[I1]>:$flags, AnyShaped:$b);
}
def Garden_DoneOp : Op<Garden, "done", [Terminator, HasParent<"YearOp">]> { let assemblyFormat = "attr-dict"; }
def Garden_YearOp : Op<Garden, "year", [SingleBlockImplicitTerminator<"DoneOp">]> {
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "regions attr-dict";
}
def Garden_WanderOp : Op<Garden, "wander"> {
  let arguments = (ins Garden_Maze:$maze, Type<CPred<"isLost($_self)">, "lost">:$guest);
  let hasCustomAssemblyFormat = 1;
}

def GrowOnce : Pat<(Garden_GrowOp (Garden_GrowOp F32Tensor:$plant, $_), $flags), (Garden_GrowOp $plant, $flags)>;
def WithCode : Pat<(Garden_GrowOp $plant, $_), (NativeCodeCall<"prune($0)"> $plant)>;
