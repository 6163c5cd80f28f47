// The ops of the `arith` dialect.
#ifndef OPWRIGHT_ARITH_OPS
#define OPWRIGHT_ARITH_OPS

include "range/range.td"

def Arith : Dialect<"arith", "Arithmetic on integers, floats, and vectors and tensors of them."> {
  let rustModule = "opwright::dialect::arith";
  let constantMaterializer = "materialize";
}

class Arith_NumberedEnum<string text, list<string> spellings> : EnumAttr<Arith, "", Numbered<spellings>.cases, text> {
  let storage = "i64";
}
defvar Arith_IntPredicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
def Arith_CmpIPredicate : Arith_NumberedEnum<"A comparison of integers.", Arith_IntPredicates>;
def Arith_CmpFPredicate : Arith_NumberedEnum<"A comparison of floats. With a NaN, `o...` is false and `u...` true.",
  ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"]>;
def Arith_AtomicRMWKind : Arith_NumberedEnum<"What an atomic update does.",
  ["addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
   "mulf", "muli", "ori", "xori"]>;
def Arith_RoundingMode : Arith_NumberedEnum<"How a float is narrowed.",
    ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]> {
  let storage = "i32";
}
def Arith_FastMathFlags : BitEnumAttr<Arith, "fastmath", [
    EnumCase<"none", 0>, EnumCase<"reassoc", 1>, EnumCase<"nnan", 2>, EnumCase<"ninf", 4>, EnumCase<"nsz", 8>,
    EnumCase<"arcp", 16>, EnumCase<"contract", 32>, EnumCase<"afn", 64>, EnumCase<"fast", 127>],
    "What may be assumed about a float op."> {
  let separator = ",";
}
def Arith_OverflowFlags : BitEnumAttr<Arith, "overflow", [EnumCase<"none", 0>, EnumCase<"nsw", 1>, EnumCase<"nuw", 2>],
    "The kinds of wrapping that do not happen."> {
  let separator = ", ";
}

defvar Arith_FastMath = (ins DefaultValuedAttr<Arith_FastMathFlags, "none">:$fastmath);
defvar Arith_FastMathFormat = " (`fastmath` `` $fastmath^)? ";
defvar Arith_Overflow = (ins DefaultValuedAttr<Arith_OverflowFlags, "none">:$overflowFlags);
defvar Arith_OverflowFormat = " (`overflow` `` $overflowFlags^)? ";
defvar Arith_Integers = SignlessIntegerOrIndexLike;

class Arith_Op<string mnemonic, string text, list<Trait> traits> : Op<Arith, mnemonic, !listconcat([Pure], traits)> {
  let summary = text;
}

def Arith_ConstantOp : Arith_Op<"constant", "A number, or a vector or tensor of numbers.",
    [ConstantLike, AllTypesMatch<["value", "result"]>, RangeIs<"constant", (args $value)>]> {
  let arguments = (ins TypedAttr:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict $value";
  let verifier = "verify_constant";
}

class Arith_BinaryOp<string mnemonic, string text, TypeConstraint type, list<Trait> traits, dag flags = (ins),
                     string format = " "> : Arith_Op<mnemonic, text, !listconcat([SameOperandsAndResultType], traits)> {
  let arguments = !con((ins type:$lhs, type:$rhs), flags);
  let results = (outs type:$result);
  let assemblyFormat = "$lhs `,` $rhs" # format # "attr-dict `:` type($result)";
}
class Arith_IntOp<string mnemonic, string text, string range, list<Trait> traits = []>
    : Arith_BinaryOp<mnemonic, text, Arith_Integers, !listconcat(traits, [RangeIs<range>])>;
class Arith_WrappingOp<string mnemonic, string text, string range, list<Trait> traits = []>
    : Arith_BinaryOp<mnemonic, text, Arith_Integers, !listconcat(traits, [RangeIs<range>]), Arith_Overflow,
                     Arith_OverflowFormat>;
class Arith_ExactOp<string mnemonic, string text, string range>
    : Arith_BinaryOp<mnemonic, text, Arith_Integers, [RangeIs<range>], (ins UnitAttr:$isExact), " (`exact` $isExact^)? ">;
class Arith_FloatOp<string mnemonic, string text, list<Trait> traits = []>
    : Arith_BinaryOp<mnemonic, text, FloatLike, traits, Arith_FastMath, Arith_FastMathFormat>;

def Arith_AddIOp : Arith_WrappingOp<"addi", "Wrapping sum.", "add", [Commutative]>;
def Arith_SubIOp : Arith_WrappingOp<"subi", "Wrapping difference.", "sub">;
def Arith_MulIOp : Arith_WrappingOp<"muli", "Wrapping product.", "mul", [Commutative]>;
def Arith_ShLIOp : Arith_WrappingOp<"shli", "Shift to the left.", "shl">;
def Arith_ShRUIOp : Arith_ExactOp<"shrui", "Shift to the right, bringing in zeros.", "shr_unsigned">;
def Arith_ShRSIOp : Arith_ExactOp<"shrsi", "Shift to the right, keeping the sign.", "shr_signed">;
def Arith_DivUIOp : Arith_ExactOp<"divui", "Unsigned quotient.", "div_unsigned">;
def Arith_DivSIOp : Arith_ExactOp<"divsi", "Signed quotient, rounded towards zero.", "div_signed">;
def Arith_CeilDivUIOp : Arith_IntOp<"ceildivui", "Unsigned quotient, rounded up.", "ceil_div_unsigned">;
def Arith_CeilDivSIOp : Arith_IntOp<"ceildivsi", "Signed quotient, rounded up.", "ceil_div_signed">;
def Arith_FloorDivSIOp : Arith_IntOp<"floordivsi", "Signed quotient, rounded down.", "floor_div_signed">;
def Arith_RemUIOp : Arith_IntOp<"remui", "Unsigned remainder.", "rem_unsigned">;
def Arith_RemSIOp : Arith_IntOp<"remsi", "Signed remainder, with the sign of the dividend.", "rem_signed">;
def Arith_AndIOp : Arith_IntOp<"andi", "Bitwise and.", "and", [Commutative]>;
def Arith_OrIOp : Arith_IntOp<"ori", "Bitwise or.", "or", [Commutative]>;
def Arith_XOrIOp : Arith_IntOp<"xori", "Bitwise exclusive or.", "xor", [Commutative]>;
def Arith_MaxSIOp : Arith_IntOp<"maxsi", "Signed maximum.", "max_signed", [Commutative]>;
def Arith_MaxUIOp : Arith_IntOp<"maxui", "Unsigned maximum.", "max_unsigned", [Commutative]>;
def Arith_MinSIOp : Arith_IntOp<"minsi", "Signed minimum.", "min_signed", [Commutative]>;
def Arith_MinUIOp : Arith_IntOp<"minui", "Unsigned minimum.", "min_unsigned", [Commutative]>;

def Arith_AddFOp : Arith_FloatOp<"addf", "Sum.", [Commutative]>;
def Arith_SubFOp : Arith_FloatOp<"subf", "Difference.">;
def Arith_MulFOp : Arith_FloatOp<"mulf", "Product.", [Commutative]>;
def Arith_DivFOp : Arith_FloatOp<"divf", "Quotient.">;
def Arith_RemFOp : Arith_FloatOp<"remf", "Remainder, with the sign of the dividend.">;
def Arith_MaximumFOp : Arith_FloatOp<"maximumf", "Maximum: NaN if either is, and 0.0 above -0.0.", [Commutative]>;
def Arith_MinimumFOp : Arith_FloatOp<"minimumf", "Minimum: NaN if either is, and -0.0 below 0.0.", [Commutative]>;
def Arith_MaxNumFOp : Arith_FloatOp<"maxnumf", "Maximum, which passes over a NaN.", [Commutative]>;
def Arith_MinNumFOp : Arith_FloatOp<"minnumf", "Minimum, which passes over a NaN.", [Commutative]>;

def Arith_NegFOp : Arith_Op<"negf", "Negation.", [SameOperandsAndResultType]> {
  let arguments = !con((ins FloatLike:$operand), Arith_FastMath);
  let results = (outs FloatLike:$result);
  let assemblyFormat = !strconcat("$operand", Arith_FastMathFormat, "attr-dict `:` type($result)");
}

def Arith_AddUIExtendedOp : Arith_Op<"addui_extended", "Wrapping sum, and whether it carried.",
    [Commutative, AllTypesMatch<["lhs", "rhs", "sum"]>, BoolsShapedLike<"sum", "overflow">]> {
  let arguments = (ins Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs Arith_Integers:$sum, BoolLike:$overflow);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)";
}

class Arith_MulExtendedOp<string mnemonic, string text> : Arith_Op<mnemonic, text, [Commutative, SameOperandsAndResultType]> {
  let arguments = (ins Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs Arith_Integers:$low, Arith_Integers:$high);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}
def Arith_MulSIExtendedOp : Arith_MulExtendedOp<"mulsi_extended", "Both halves of the signed product.">;
def Arith_MulUIExtendedOp : Arith_MulExtendedOp<"mului_extended", "Both halves of the unsigned product.">;

class Arith_CastOp<string mnemonic, string text, TypeConstraint from, TypeConstraint to, list<Trait> traits = [],
                   dag flags = (ins), string format = " ">
    : Arith_Op<mnemonic, text, !listconcat([SameOperandsAndResultShape], traits)> {
  let arguments = !con((ins from:$in), flags);
  let results = (outs to:$out);
  let assemblyFormat = "$in" # format # "attr-dict `:` type($in) `to` type($out)";
}
// How the width of the result compares with that of the operand.
class Arith_Width<string ordering>
    : Verify<"verify_widths", (args $in, $out, RustPath<"std::cmp::Ordering::" # ordering>)>;
defvar Arith_Fixed = SignlessIntegerLike;
defvar Arith_OptionalFastMath = (ins OptionalAttr<Arith_FastMathFlags>:$fastmath);
defvar Arith_IndexOrMemRef = AnyTypeOf<[Arith_Integers, MemRefOf<[AnySignlessIntegerOrIndex]>]>;
defvar Arith_Bits = AnyTypeOf<[Arith_Fixed, FloatLike, MemRefOf<[AnySignlessInteger, AnyFloat]>]>;

def Arith_ExtUIOp : Arith_CastOp<"extui", "Widens with zeros.", Arith_Fixed, Arith_Fixed,
                                 [Arith_Width<"Greater">, RangeIs<"cast_unsigned">]>;
def Arith_ExtSIOp : Arith_CastOp<"extsi", "Widens with the sign.", Arith_Fixed, Arith_Fixed,
                                 [Arith_Width<"Greater">, RangeIs<"cast_signed">]>;
def Arith_TruncIOp : Arith_CastOp<"trunci", "Keeps the low bits.", Arith_Fixed, Arith_Fixed,
                                  [Arith_Width<"Less">, RangeIs<"cast_signed">], Arith_Overflow, Arith_OverflowFormat>;
def Arith_ExtFOp : Arith_CastOp<"extf", "Widens a float.", FloatLike, FloatLike, [Arith_Width<"Greater">],
                                Arith_OptionalFastMath, Arith_FastMathFormat>;
def Arith_TruncFOp : Arith_CastOp<"truncf", "Narrows a float.", FloatLike, FloatLike, [Arith_Width<"Less">],
  !con((ins OptionalAttr<Arith_RoundingMode>:$roundingmode), Arith_OptionalFastMath),
  !strconcat(" custom<Rounding>($roundingmode)", Arith_FastMathFormat)>;
def Arith_UIToFPOp : Arith_CastOp<"uitofp", "From an unsigned integer to a float.", Arith_Fixed, FloatLike>;
def Arith_SIToFPOp : Arith_CastOp<"sitofp", "From a signed integer to a float.", Arith_Fixed, FloatLike>;
def Arith_FPToUIOp : Arith_CastOp<"fptoui", "From a float to an unsigned integer, towards zero.", FloatLike, Arith_Fixed>;
def Arith_FPToSIOp : Arith_CastOp<"fptosi", "From a float to a signed integer, towards zero.", FloatLike, Arith_Fixed>;
def Arith_BitcastOp : Arith_CastOp<"bitcast", "The same bits in another type.", Arith_Bits, Arith_Bits, [Arith_Width<"Equal">]>;
def Arith_IndexCastOp : Arith_CastOp<"index_cast", "To or from `index`, signed.", Arith_IndexOrMemRef,
  Arith_IndexOrMemRef, [Verify<"verify_index_cast", (args $in, $out)>, RangeIs<"cast_signed">]>;
def Arith_IndexCastUIOp : Arith_CastOp<"index_castui", "To or from `index`, unsigned.", Arith_IndexOrMemRef,
  Arith_IndexOrMemRef, [Verify<"verify_index_cast", (args $in, $out)>, RangeIs<"cast_unsigned">]>;

def Arith_CmpIOp : Arith_Op<"cmpi", "Compares integers.",
    [SameTypeOperands, BoolsShapedLike<"lhs", "result">, RangeFrom<"compare_ranges", (args $predicate)>]> {
  let arguments = (ins Arith_CmpIPredicate:$predicate, Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs BoolLike:$result);
  let assemblyFormat = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Arith_CmpFOp : Arith_Op<"cmpf", "Compares floats.", [SameTypeOperands, BoolsShapedLike<"lhs", "result">]> {
  let arguments = !con((ins Arith_CmpFPredicate:$predicate, FloatLike:$lhs, FloatLike:$rhs), Arith_FastMath);
  let results = (outs BoolLike:$result);
  let assemblyFormat = !strconcat("$predicate `,` $lhs `,` $rhs", Arith_FastMathFormat, "attr-dict `:` type($lhs)");
}

def Arith_SelectOp : Arith_Op<"select", "One of two values, as a whole or element by element.",
    [AllTypesMatch<["true_value", "false_value", "result"]>, RangeIs<"select">]> {
  let arguments = (ins BoolLike:$condition, AnyType:$true_value, AnyType:$false_value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "operands attr-dict `:` custom<SelectTypes>(type($condition), type($result))";
  let verifier = "verify_select";
}

#endif
