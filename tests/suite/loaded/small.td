include "base.td"
include "supply.td"

def Small : Dialect { let name = "small"; let cppNamespace = "::small"; }
def Pair : TypeConstraint<"::llvm::isa<::mlir::VectorType>($_self) && $_self.getNumElements() == 2", "a pair">;
def Odd : TypeConstraint<"isOdd($_self)", "of an odd width">;
def Count : TypeConstraint<"$_self.isIndex()", "an index"> { let builderCall = "$_builder.getIndexType()"; }

def Small_CountOp : Op<Small, "count"> {
  let arguments = (ins Pair:$pair, Odd:$seed, Attr<"isa<StringAttr>($_self)", "::mlir::StringAttr">:$label);
  let results = (outs Count:$count);
  let assemblyFormat = "custom<Shouted>($label) operands attr-dict `:` type(operands)";
  let hasVerifier = true;
}

def : SupplyPredicate<"Odd", "is_odd">;
def : SupplyVerifier<"small.count", "verify_count">;
def : SupplyDirective<"Shouted", "Shouted">;
