// The meanings of the instructions that have no record, and whose ops are derived from the grammar.
#ifndef OPWRIGHT_SPIRV_DERIVED
#define OPWRIGHT_SPIRV_DERIVED

include "spirv/formulas.td"

// The operands are `$a`, `$b` and so on. They and the result have one type, unless `traits` says otherwise.
class SPIRV_Derived<string mnemonic, list<TypeConstraint> types, dag value, TypeConstraint type = types[0],
                    list<Trait> traits = [SameOperandsAndResultType]> : FallbackMeaning<SPIRV, mnemonic, traits> {
  let arguments = !dag(ins, types, !foreach(index, !range(types), !substr("abc", index, 1)));
  let results = (outs type:$result);
  let meaning = value;
}
class SPIRV_CLFloats<string name, int count, dag value> : SPIRV_Derived<"CL." # name, !listsplat(SPIRV_Floats, count), value>;
class SPIRV_CLIntegers<string name, int count, dag value>
    : SPIRV_Derived<"CL." # name, !listsplat(SPIRV_Integers, count), value>;
class SPIRV_Mixed<string mnemonic, list<TypeConstraint> types, dag value, TypeConstraint type, list<string> same>
    : SPIRV_Derived<mnemonic, types, value, type, [AllTypesMatch<same>]>;

def : SPIRV_Mixed<"IsNormal", [SPIRV_Floats], (f_is_normal $a), SPIRV_Bools, ["a"]>;
def : SPIRV_Mixed<"SignBitSet", [SPIRV_Floats], (f_is_negative $a), SPIRV_Bools, ["a"]>;
def : SPIRV_Mixed<"LessOrGreater", [SPIRV_Floats, SPIRV_Floats], (f_ne $a, $b), SPIRV_Bools, ["a", "b"]>;
def : SPIRV_Mixed<"SatConvertSToU", [SPIRV_Integers], (u_resize (u_min (u_resize (s_max $a, 0), I64),
  (u_resize (typed_like -1, $result), I64)), $result), SPIRV_Integers, ["a"]>;
def : SPIRV_Mixed<"SatConvertUToS", [SPIRV_Integers], (u_resize (u_min (u_resize $a, I64),
  (u_resize (s_greatest $result), I64)), $result), SPIRV_Integers, ["a"]>;

defvar SPIRV_Pi = "3.141592653589793";
// A function that `f64` computes from `$a` and `$b`, and whose result is then rounded.
class SPIRV_InDouble<string name, int count, dag value> : SPIRV_CLFloats<name, count, (f_convert
  !if(!eq(count, 1), (MeaningOfOne<value> (f_convert $a, F64)), (MeaningOfTwo<value> (f_convert $a, F64), (f_convert $b, F64))),
  $result)>;
foreach name = ["acos", "asin", "atan"] in
  def : SPIRV_InDouble<name # "pi", 1, (f_div (!cast<MeaningOperator>("f_" # name) $a), SPIRV_Pi)>;
def : SPIRV_InDouble<"atan2pi", 2, (f_div (f_atan2 $a, $b), SPIRV_Pi)>;
foreach name = ["cos", "sin", "tan"] in
  def : SPIRV_InDouble<name # "pi", 1, (roughly (!cast<MeaningOperator>("f_" # name) (f_mul (f_rem $a, 2), SPIRV_Pi)))>;
def : SPIRV_InDouble<"hypot", 2, (roughly (f_sqrt (f_add (f_mul $a, $a), (f_mul $b, $b))))>;

def SPIRV_PowerOfPositive : MeaningOfTwo<(ite (i_or (f_lt $a, 0), (f_unordered $a, $b)), "nan", (ite
  (f_is_nan (f_mul (f_log (f_abs $a)), $b)), "nan", (f_pow (f_abs $a), $b)))>;
foreach prefix = ["", "half_", "native_"] in {
  def : SPIRV_CLFloats<prefix # "exp10", 1, (f_pow 10, $a)>;
  def : SPIRV_CLFloats<prefix # "log2", 1, (f_log2 $a)>;
  def : SPIRV_CLFloats<prefix # "log10", 1, (f_log10 $a)>;
  def : SPIRV_CLFloats<prefix # "powr", 2, (SPIRV_PowerOfPositive $a, $b)>;
}
foreach prefix = ["half_", "native_"] in {
  foreach name = ["cos", "exp", "exp2", "log", "rsqrt", "sin", "sqrt", "tan"] in
    def : SPIRV_CLFloats<prefix # name, 1, (roughly (!cast<MeaningOperator>("f_" # name) $a))>;
  def : SPIRV_CLFloats<prefix # "divide", 2, (roughly (f_div $a, $b))>;
  def : SPIRV_CLFloats<prefix # "recip", 1, (roughly (f_div 1, $a))>;
}

def : SPIRV_CLFloats<"copysign", 2, (f_copy_sign $a, $b)>;
def : SPIRV_CLFloats<"fdim", 2, (ite (f_le $a, $b), 0, (f_sub $a, $b))>;
def : SPIRV_CLFloats<"fmod", 2, (f_rem $a, $b)>;
def : SPIRV_CLFloats<"lgamma", 1, (f_log_gamma $a)>;
def : SPIRV_CLFloats<"tgamma", 1, (f_gamma $a)>;
def : SPIRV_CLFloats<"mad", 3, (roughly (f_fma $a, $b, $c))>;
def : SPIRV_CLFloats<"maxmag", 2, (ite (f_gt (f_abs $a), (f_abs $b)), $a,
                                       (ite (f_gt (f_abs $b), (f_abs $a)), $b, (f_max_number $a, $b)))>;
def : SPIRV_CLFloats<"minmag", 2, (ite (f_lt (f_abs $a), (f_abs $b)), $a,
                                       (ite (f_lt (f_abs $b), (f_abs $a)), $b, (f_min_number $a, $b)))>;
def : SPIRV_CLFloats<"logb", 1, (ite (i_and (f_is_finite $a), (f_ne $a, 0)),
                                     (f_from_signed (i_sub (f_exponent $a, I32), 1), $a), (ite (f_eq $a, 0), "-inf", (f_abs $a)))>;
// The quotient is rounded to the nearest, and at a tie to the even one.
def : SPIRV_CLFloats<"remainder", 2, (f_mul (f_copy_sign 1, $a), (ite
  (i_or (f_gt (f_rem:$rest (f_abs $a), (f_abs:$size $b)), (f_sub:$lack $size, $rest)),
        (i_and (f_eq $rest, $lack), (f_ge (f_rem (f_abs $a), (f_mul $size, 2)), $size))), (f_neg $lack), $rest))>;
def : SPIRV_CLFloats<"nextafter", 2, (ite (f_unordered $a, $b), "nan", (ite (f_eq $a, $b), $b,
  (ite (f_lt $a, $b), (f_next_up $a), (f_neg (f_next_up (f_neg $a))))))>;
def : SPIRV_CLFloats<"fclamp", 3, (SPIRV_GL_NClamp $a, $b, $c)>;
def : SPIRV_CLFloats<"degrees", 1, (SPIRV_GL_Degrees $a)>;
def : SPIRV_CLFloats<"radians", 1, (SPIRV_GL_Radians $a)>;
foreach row = [["fmax_common", "FMax"], ["fmin_common", "FMin"]] in
  def : SPIRV_CLFloats<row[0], 2, (poison_if (i_not (i_and (f_is_finite $a), (f_is_finite $b))),
                                             SPIRV_Formula<"GL_" # row[1], ["a", "b"]>.value)>;
def : SPIRV_CLFloats<"step", 2, (SPIRV_GL_Step $a, $b)>;
def : SPIRV_CLFloats<"smoothstep", 3, (SPIRV_GL_SmoothStep $a, $b, $c)>;
def : SPIRV_CLFloats<"sign", 1, (ite (f_is_nan $a), 0, (ite (f_eq $a, 0), $a, (f_copy_sign 1, $a)))>;
def : SPIRV_CLFloats<"cross", 2, (ite (i_eq (v_count $a), 3), (SPIRV_GL_Cross:$three $a, $b), (v_join $three, 0))>;
foreach prefix = ["", "fast_"] in {
  def : SPIRV_CLFloats<prefix # "length", 1, (SPIRV_Length $a)>;
  def : SPIRV_CLFloats<prefix # "distance", 2, (SPIRV_Length (f_sub $a, $b))>;
  def : SPIRV_CLFloats<prefix # "normalize", 1, (ite (f_eq (SPIRV_Length:$length $a), 0), $a, (f_div $a, $length))>;
}

class SPIRV_CLOfExponent<string name, dag value>
    : SPIRV_Mixed<"CL." # name, [SPIRV_Floats, SPIRV_Integers], value, SPIRV_Floats, ["a", "result"]>;
def : SPIRV_CLOfExponent<"ldexp", (f_scale $a, $b)>;
def : SPIRV_CLOfExponent<"pown", (f_convert (f_pow (f_convert $a, F64), (f_from_signed $b, F64)), $a)>;
def : SPIRV_CLOfExponent<"rootn", (ite (i_or (i_eq $b, 0), (i_and (f_lt $a, 0), (i_not (u_resize:$odd $b, I1)))), "nan",
  (f_copy_sign (f_convert (f_pow (f_convert (f_abs $a), F64), (f_div 1, (f_from_signed $b, F64))), $a), (ite $odd, $a, 1)))>;
def : SPIRV_Mixed<"CL.ilogb", [SPIRV_Floats], (poison_if (i_or (f_eq $a, 0), (f_is_nan $a)),
  (ite (f_is_infinite $a), (s_greatest $result), (i_sub (f_exponent $a, $result), 1))), SPIRV_Integers, ["a"]>;
def : SPIRV_Mixed<"CL.nan", [SPIRV_Integers], (f_copy_sign "nan", (f_from_unsigned $a, $result)), SPIRV_Floats, ["a"]>;

foreach s = ["s", "u"] in {
  defvar shr = !cast<MeaningOperator>(s # "_shr");
  defvar high = !cast<MeaningOperator>(s # "_mul_high");
  defvar resize = !cast<MeaningOperator>(s # "_resize");
  // It is poison unless the operands fit 24 bits.
  defvar product24 = (poison_if (i_or (i_ne (shr (i_shl $a, 8), 8), $a), (i_ne (shr (i_shl $b, 8), 8), $b)), (i_mul $a, $b));
  def : SPIRV_CLIntegers<s # "_abs_diff", 2, (ite (!cast<MeaningOperator>(s # "_lt") $a, $b), (i_sub $b, $a), (i_sub $a, $b))>;
  def : SPIRV_CLIntegers<s # "_add_sat", 2, (!cast<MeaningOperator>(s # "_add_saturated") $a, $b)>;
  def : SPIRV_CLIntegers<s # "_sub_sat", 2, (!cast<MeaningOperator>(s # "_sub_saturated") $a, $b)>;
  def : SPIRV_CLIntegers<s # "_hadd", 2, (i_add (i_and $a, $b), (shr (i_xor $a, $b), 1))>;
  def : SPIRV_CLIntegers<s # "_rhadd", 2, (i_sub (i_or $a, $b), (shr (i_xor $a, $b), 1))>;
  def : SPIRV_CLIntegers<s # "_clamp", 3, SPIRV_Formula<"GL_" # !toupper(s) # "Clamp", ["a", "b", "c"]>.value>;
  def : SPIRV_CLIntegers<s # "_mul_hi", 2, (high $a, $b)>;
  def : SPIRV_CLIntegers<s # "_mad_hi", 3, (i_add (high $a, $b), $c)>;
  def : SPIRV_CLIntegers<s # "_mul24", 2, product24>;
  def : SPIRV_CLIntegers<s # "_mad24", 3, (i_add product24, $c)>;
  def : SPIRV_Mixed<"CL." # s # "_upsample", [SPIRV_Integers, SPIRV_Integers],
                    (i_or (i_shl (resize $a, $result), (width_of $a)), (u_resize $b, $result)), SPIRV_Integers, ["a", "b"]>;
}
def : SPIRV_CLIntegers<"u_mad_sat", 3, (ite (u_mul_wraps $a, $b), -1, (u_add_saturated (i_mul $a, $b), $c))>;
// The high half of the exact sum tells whether the low one is all of it.
def : SPIRV_CLIntegers<"s_mad_sat", 3, (ite (i_eq
  (i_add:$high (i_add (s_mul_high $a, $b), (s_shr $c, (i_sub:$top (width_of $a), 1))), (u_resize (u_add_wraps (i_mul $a, $b), $c), $a)),
  (s_shr (i_add:$low (i_mul $a, $b), $c), $top)), $low, (s_bound_beyond $high))>;
def : SPIRV_CLIntegers<"u_abs", 1, (v_same $a)>;
def : SPIRV_CLIntegers<"clz", 1, (i_leading_zeros $a)>;
def : SPIRV_CLIntegers<"ctz", 1, (i_trailing_zeros $a)>;
def : SPIRV_CLIntegers<"popcount", 1, (i_ones $a)>;
def : SPIRV_CLIntegers<"rotate", 2, (i_or (i_shl $a, (u_rem:$by $b, (width_of $a))), (u_shr $a, (i_sub (width_of $a), $by)))>;

def : SPIRV_Derived<"CL.bitselect", [SPIRV_Numbers, SPIRV_Numbers, SPIRV_Numbers], (v_regroup
  (i_or (i_and (v_regroup $a, I8), (i_not (v_regroup:$mask $c, I8))), (i_and (v_regroup $b, I8), $mask)), $result)>;
def : SPIRV_Mixed<"CL.select", [SPIRV_Numbers, SPIRV_Numbers, SPIRV_Integers],
  (ite (ite (i_eq (v_count $c), 1), (i_ne $c, 0), (s_lt $c, 0)), $b, $a), SPIRV_Numbers, ["a", "b", "result"]>;
def : SPIRV_Mixed<"CL.shuffle", [SPIRV_Numbers, SPIRV_Integers], (v_pick $a, (u_rem $b, (v_count $a))), SPIRV_Numbers,
                  ["a", "result"]>;
def : SPIRV_Mixed<"CL.shuffle2", [SPIRV_Numbers, SPIRV_Numbers, SPIRV_Integers],
                  (v_pick (v_join:$both $a, $b), (u_rem $c, (v_count $both))), SPIRV_Numbers, ["a", "b", "result"]>;

#endif
