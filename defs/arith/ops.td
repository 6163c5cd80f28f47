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

// Whether `a` is a value that the fast-math flags rule out.
def Arith_RuledOut : MeaningFunction<["flags", "a"],
  (i_or (breaks $flags, "nnan", (f_is_nan $a)), (breaks $flags, "ninf", (f_is_infinite $a)))>;
// `a`, as exactly as the fast-math flags ask for it.
def Arith_Relaxed : MeaningFunction<["flags", "a"], (ite (breaks $flags, "afn", -1), (roughly $a),
  (ite (breaks $flags, "nsz", -1), (ite (f_eq $a, 0), (one_of $a, (f_neg $a)), $a), $a))>;
// Whether the flags rule out any of these operands and results.
class Arith_AnyRuledOut<list<string> names> {
  defvar each = !foreach(name, names, !dag(Arith_RuledOut, ?, ["fastmath", name]));
  dag test = !foldl(!head(each), !tail(each), earlier, next, (i_or earlier, next));
}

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

class Arith_Wraps<MeaningOperator signed, MeaningOperator unsigned> {
  dag test = (i_or (breaks $overflowFlags, "nsw", (signed $lhs, $rhs)), (breaks $overflowFlags, "nuw", (unsigned $lhs, $rhs)));
}

def Arith_AddIOp : Arith_WrappingOp<"addi", "Wrapping sum. It is poison if it wraps in a way that a flag rules out.", "add",
                                    [Commutative]> {
  let meaning = (i_add $lhs, $rhs);
  let poisonIf = Arith_Wraps<s_add_wraps, u_add_wraps>.test;
}
def Arith_SubIOp : Arith_WrappingOp<"subi", "Wrapping difference. It is poison if it wraps in a way that a flag rules out.",
                                    "sub"> {
  let meaning = (i_sub $lhs, $rhs);
  let poisonIf = Arith_Wraps<s_sub_wraps, u_lt>.test;
}
def Arith_MulIOp : Arith_WrappingOp<"muli", "Wrapping product. It is poison if it wraps in a way that a flag rules out.",
                                    "mul", [Commutative]> {
  let meaning = (i_mul $lhs, $rhs);
  let poisonIf = Arith_Wraps<s_mul_wraps, u_mul_wraps>.test;
}
def Arith_ShLIOp : Arith_WrappingOp<"shli", "Shift to the left. A shift by the width or more is poison.", "shl"> {
  let meaning = (i_shl $lhs, $rhs);
  let poisonIf = (i_or (i_shifts_out $lhs, $rhs), Arith_Wraps<s_shl_wraps, u_shl_wraps>.test);
}

let poisonIf = (i_or (i_shifts_out $lhs, $rhs), (breaks $isExact, (u_lt (i_trailing_zeros $lhs), $rhs))) in {
  let meaning = (u_shr $lhs, $rhs) in
  def Arith_ShRUIOp : Arith_ExactOp<"shrui", "Shift to the right, bringing in zeros. A shift by the width or more is poison.",
                                    "shr_unsigned">;
  let meaning = (s_shr $lhs, $rhs) in
  def Arith_ShRSIOp : Arith_ExactOp<"shrsi", "Shift to the right, keeping the sign. A shift by the width or more is poison.",
                                    "shr_signed">;
}

defvar Arith_ByZero = " A divisor of zero is undefined behaviour.";
let undefinedIf = (i_eq $rhs, 0) in {
  def Arith_DivUIOp : Arith_ExactOp<"divui", !strconcat("Unsigned quotient.", Arith_ByZero), "div_unsigned"> {
    let meaning = (u_div $lhs, $rhs);
    let poisonIf = (breaks $isExact, (i_ne (u_rem $lhs, $rhs), 0));
  }
  let meaning = (ite (i_eq (u_rem $lhs, $rhs), 0), (u_div:$down $lhs, $rhs), (i_add $down, 1)) in
  def Arith_CeilDivUIOp : Arith_IntOp<"ceildivui",
      !strconcat("Unsigned quotient, rounded up.", Arith_ByZero), "ceil_div_unsigned">;
  let meaning = (u_rem $lhs, $rhs) in
  def Arith_RemUIOp : Arith_IntOp<"remui", !strconcat("Unsigned remainder.", Arith_ByZero), "rem_unsigned">;
}

defvar Arith_ByZeroOrOverflow = " A divisor of zero, or the least integer over -1, is undefined behaviour.";
let undefinedIf = (s_cannot_divide $lhs, $rhs) in {
  def Arith_DivSIOp : Arith_ExactOp<"divsi",
      !strconcat("Signed quotient, rounded towards zero.", Arith_ByZeroOrOverflow), "div_signed"> {
    let meaning = (s_div $lhs, $rhs);
    let poisonIf = (breaks $isExact, (i_ne (s_rem $lhs, $rhs), 0));
  }
  let meaning = (ite (s_rounds_down $lhs, $rhs), (i_add (s_div:$inner $lhs, $rhs), 1), $inner) in
  def Arith_CeilDivSIOp : Arith_IntOp<"ceildivsi",
      !strconcat("Signed quotient, rounded up.", Arith_ByZeroOrOverflow), "ceil_div_signed">;
  let meaning = (ite (s_rounds_up $lhs, $rhs), (i_sub (s_div:$inner $lhs, $rhs), 1), $inner) in
  def Arith_FloorDivSIOp : Arith_IntOp<"floordivsi", !strconcat("Signed quotient, rounded down.", Arith_ByZeroOrOverflow),
                                       "floor_div_signed">;
  let meaning = (s_rem $lhs, $rhs) in
  def Arith_RemSIOp : Arith_IntOp<"remsi",
      !strconcat("Signed remainder, with the sign of the dividend.", Arith_ByZeroOrOverflow),
                                  "rem_signed">;
}

class Arith_TotalOp<string mnemonic, string text, string range, MeaningOperator word>
    : Arith_IntOp<mnemonic, text, range, [Commutative]> {
  let meaning = (word $lhs, $rhs);
}
def Arith_AndIOp : Arith_TotalOp<"andi", "The bits that are set in both operands.", "and", i_and>;
def Arith_OrIOp : Arith_TotalOp<"ori", "The bits that are set in either operand.", "or", i_or>;
def Arith_XOrIOp : Arith_TotalOp<"xori", "The bits that are set in just one operand.", "xor", i_xor>;
def Arith_MaxSIOp : Arith_TotalOp<"maxsi", "The greater of two integers, taken as signed.", "max_signed", s_max>;
def Arith_MaxUIOp : Arith_TotalOp<"maxui", "The greater of two integers, taken as unsigned.", "max_unsigned", u_max>;
def Arith_MinSIOp : Arith_TotalOp<"minsi", "The lesser of two integers, taken as signed.", "min_signed", s_min>;
def Arith_MinUIOp : Arith_TotalOp<"minui", "The lesser of two integers, taken as unsigned.", "min_unsigned", u_min>;

class Arith_IeeeOp<string mnemonic, string text, MeaningOperator word, list<Trait> traits = []>
    : Arith_FloatOp<mnemonic, text, traits> {
  let meaning = (Arith_Relaxed $fastmath, (word $lhs, $rhs));
  let poisonIf = Arith_AnyRuledOut<["lhs", "rhs", "result"]>.test;
}
def Arith_AddFOp : Arith_IeeeOp<"addf", "The nearest float to the sum. Opposite infinities give NaN.", f_add, [Commutative]>;
def Arith_SubFOp : Arith_IeeeOp<"subf", "The nearest float to the difference. Equal infinities give NaN.", f_sub>;
def Arith_MulFOp : Arith_IeeeOp<"mulf", "The nearest float to the product. Zero times infinity is NaN.", f_mul, [Commutative]>;
def Arith_DivFOp : Arith_IeeeOp<"divf", "The nearest float to the quotient. A divisor of zero gives infinity or NaN.", f_div>;
def Arith_RemFOp : Arith_IeeeOp<"remf", "The exact remainder, with the sign of the dividend; NaN for a divisor of zero.", f_rem>;
def Arith_MaximumFOp : Arith_IeeeOp<"maximumf", "Maximum: NaN if either is, and 0.0 above -0.0.", f_maximum, [Commutative]>;
def Arith_MinimumFOp : Arith_IeeeOp<"minimumf", "Minimum: NaN if either is, and -0.0 below 0.0.", f_minimum, [Commutative]>;
def Arith_MaxNumFOp : Arith_IeeeOp<"maxnumf", "Maximum, which passes over a NaN. Of two zeros, it is either.", f_max_number,
                                   [Commutative]>;
def Arith_MinNumFOp : Arith_IeeeOp<"minnumf", "Minimum, which passes over a NaN. Of two zeros, it is either.", f_min_number,
                                   [Commutative]>;

def Arith_NegFOp : Arith_Op<"negf", "Flips the sign, of zeros and NaNs too.", [SameOperandsAndResultType]> {
  let arguments = !con((ins FloatLike:$operand), Arith_FastMath);
  let results = (outs FloatLike:$result);
  let assemblyFormat = !strconcat("$operand", Arith_FastMathFormat, "attr-dict `:` type($result)");
  let meaning = (f_neg $operand);
  let poisonIf = Arith_AnyRuledOut<["operand"]>.test;
}

def Arith_AddUIExtendedOp : Arith_Op<"addui_extended", "Wrapping sum, and whether it carried.",
    [Commutative, AllTypesMatch<["lhs", "rhs", "sum"]>, BoolsShapedLike<"sum", "overflow">]> {
  let arguments = (ins Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs Arith_Integers:$sum, BoolLike:$overflow);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)";
  let meaning = (v_parts (i_add $lhs, $rhs), (u_add_wraps $lhs, $rhs));
  let foldsConstants = false;
}

class Arith_MulExtendedOp<string mnemonic, string text> : Arith_Op<mnemonic, text, [Commutative, SameOperandsAndResultType]> {
  let arguments = (ins Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs Arith_Integers:$low, Arith_Integers:$high);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
  let foldsConstants = false;
}
let meaning = (v_parts (i_mul $lhs, $rhs), (s_mul_high $lhs, $rhs)) in
def Arith_MulSIExtendedOp : Arith_MulExtendedOp<"mulsi_extended", "Both halves of the signed product.">;
let meaning = (v_parts (i_mul $lhs, $rhs), (u_mul_high $lhs, $rhs)) in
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

let meaning = (u_resize $in, $out) in
def Arith_ExtUIOp : Arith_CastOp<"extui",
    "The same unsigned number in a wider type: the new bits are zeros.", Arith_Fixed, Arith_Fixed,
                                 [Arith_Width<"Greater">, RangeIs<"cast_unsigned">]>;
let meaning = (s_resize $in, $out) in
def Arith_ExtSIOp : Arith_CastOp<"extsi",
    "The same signed number in a wider type. An `i1` that is true becomes -1.", Arith_Fixed, Arith_Fixed,
                                 [Arith_Width<"Greater">, RangeIs<"cast_signed">]>;
let meaning = (u_resize $in, $out),
    poisonIf = (i_or (breaks $overflowFlags, "nsw", (i_ne (s_resize $out, $in), $in)),
                     (breaks $overflowFlags, "nuw", (i_ne (u_resize $out, $in), $in))) in
def Arith_TruncIOp : Arith_CastOp<"trunci",
    "Keeps the low bits. It is poison if that changes the number in a way that a flag rules out.", Arith_Fixed, Arith_Fixed,
                                  [Arith_Width<"Less">, RangeIs<"cast_signed">], Arith_Overflow, Arith_OverflowFormat>;
let meaning = (f_convert $in, $out), poisonIf = Arith_AnyRuledOut<["in"]>.test in
def Arith_ExtFOp : Arith_CastOp<"extf",
    "The same float in a wider format, exactly. A NaN stays a NaN.", FloatLike, FloatLike, [Arith_Width<"Greater">],
                                Arith_OptionalFastMath, Arith_FastMathFormat>;
def Arith_ConvertAway : MeaningOfTwo<(ite
  (f_eq (f_sub $a, (f_convert (f_convert_down:$below $a, $b), $a)), (f_sub (f_convert (f_convert_up:$above $a, $b), $a), $a)),
  (ite (f_lt $a, 0), $below, $above), (f_convert $a, $b))>;
// Only a float that the narrower type holds is folded, so that no rounding mode matters.
let meaning = (by_case $roundingmode, (f_convert $in, $out):$to_nearest_even, (f_convert_down $in, $out):$downward,
                       (f_convert_up $in, $out):$upward, (Arith_ConvertAway $in, $out):$to_nearest_away,
                       (f_convert_inwards $in, $out):$toward_zero),
    poisonIf = Arith_AnyRuledOut<["in", "out"]>.test, foldsIf = (f_eq (f_convert $out, $in), $in) in
def Arith_TruncFOp : Arith_CastOp<"truncf", "Narrows a float: by default to the nearest, ties to even.", FloatLike, FloatLike, [Arith_Width<"Less">],
  !con((ins OptionalAttr<Arith_RoundingMode>:$roundingmode), Arith_OptionalFastMath),
  !strconcat(" custom<Rounding>($roundingmode)", Arith_FastMathFormat)>;
// Whether an `f64` holds this unsigned integer.
def Arith_FitsDouble : MeaningOfOne<(u_ge (i_add (i_leading_zeros (u_resize:$wide $a, I64)), (i_trailing_zeros $wide)), 11)>;
let meaning = (f_from_unsigned $in, $out), foldsIf = (Arith_FitsDouble $in) in
def Arith_UIToFPOp : Arith_CastOp<"uitofp", "From an unsigned integer to a float.", Arith_Fixed, FloatLike>;
let meaning = (f_from_signed $in, $out), foldsIf = (Arith_FitsDouble (s_abs $in)) in
def Arith_SIToFPOp : Arith_CastOp<"sitofp", "From a signed integer to a float.", Arith_Fixed, FloatLike>;
let meaning = (f_to_unsigned_or_poison $in, $out) in
def Arith_FPToUIOp : Arith_CastOp<"fptoui", "From a float to an unsigned integer, towards zero; poison if it does not fit.",
                                  FloatLike, Arith_Fixed>;
let meaning = (f_to_signed_or_poison $in, $out) in
def Arith_FPToSIOp : Arith_CastOp<"fptosi", "From a float to a signed integer, towards zero; poison if it does not fit.",
                                  FloatLike, Arith_Fixed>;
let meaning = (bits_as $in, $out) in
def Arith_BitcastOp : Arith_CastOp<"bitcast", "The same bits in another type.", Arith_Bits, Arith_Bits, [Arith_Width<"Equal">]>;
let meaning = (s_resize $in, $out) in
def Arith_IndexCastOp : Arith_CastOp<"index_cast",
    "Converts to or from `index`. It widens with the sign, and narrows to the low bits.", Arith_IndexOrMemRef,
  Arith_IndexOrMemRef, [Verify<"verify_index_cast", (args $in, $out)>, RangeIs<"cast_signed">]>;
let meaning = (u_resize $in, $out) in
def Arith_IndexCastUIOp : Arith_CastOp<"index_castui",
    "Converts to or from `index`. It widens with zeros, and narrows to the low bits.", Arith_IndexOrMemRef,
  Arith_IndexOrMemRef, [Verify<"verify_index_cast", (args $in, $out)>, RangeIs<"cast_unsigned">]>;

def Arith_CmpIOp : Arith_Op<"cmpi",
    "Compares integers, as signed or unsigned by the predicate. As a signed `i1`, true is less than false.",
    [SameTypeOperands, BoolsShapedLike<"lhs", "result">, RangeFrom<"compare_ranges", (args $predicate)>]> {
  let arguments = (ins Arith_CmpIPredicate:$predicate, Arith_Integers:$lhs, Arith_Integers:$rhs);
  let results = (outs BoolLike:$result);
  let assemblyFormat = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)";
  let meaning = (i_compare $predicate, $lhs, $rhs);
}

def Arith_CmpFOp : Arith_Op<"cmpf",
    "Compares floats. With a NaN, an `o` predicate is false and a `u` predicate true. The two zeros are equal.", [SameTypeOperands, BoolsShapedLike<"lhs", "result">]> {
  let arguments = !con((ins Arith_CmpFPredicate:$predicate, FloatLike:$lhs, FloatLike:$rhs), Arith_FastMath);
  let results = (outs BoolLike:$result);
  let assemblyFormat = !strconcat("$predicate `,` $lhs `,` $rhs", Arith_FastMathFormat, "attr-dict `:` type($lhs)");
  let meaning = (f_compare $predicate, $lhs, $rhs);
  let poisonIf = Arith_AnyRuledOut<["lhs", "rhs"]>.test;
}

def Arith_SelectOp : Arith_Op<"select", "One of two values, as a whole or element by element.",
    [AllTypesMatch<["true_value", "false_value", "result"]>, RangeIs<"select">]> {
  let arguments = (ins BoolLike:$condition, AnyType:$true_value, AnyType:$false_value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "operands attr-dict `:` custom<SelectTypes>(type($condition), type($result))";
  let verifier = "verify_select";
  let meaning = (ite $condition, $true_value, $false_value);
  let foldsConstants = false;
}

#endif
