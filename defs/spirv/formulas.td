// What the instructions of GLSL.std.450 and OpenCL.std compute.
//
// GLSL.std.450 leaves a logarithm, a root and an inverse function undefined outside its domain. Here they give IEEE's
// NaN or infinity, as they do on a device that is told to keep those.
#ifndef OPWRIGHT_SPIRV_FORMULAS
#define OPWRIGHT_SPIRV_FORMULAS

include "spirv/types.td"

// The function `SPIRV_name` of these operands, if there is one.
class SPIRV_Formula<string name, list<string> operands> {
  dag value = !if(!exists<MeaningOperator>("SPIRV_" # name), !dag(!cast<MeaningOperator>("SPIRV_" # name), ?, operands), ?);
}
class SPIRV_As1<MeaningOperator word> : MeaningOfOne<(word $a)>;
class SPIRV_As2<MeaningOperator word> : MeaningOfTwo<(word $a, $b)>;

foreach set = ["GL", "CL"] in {
  foreach name = ["Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", "Exp",
                  "Exp2", "Log", "Log2", "Ceil", "Floor", "Trunc", "Sqrt"] in
    def SPIRV_#set#_#name : SPIRV_As1<!cast<MeaningOperator>("f_" # !tolower(name))>;
  def SPIRV_#set#_FAbs : SPIRV_As1<f_abs>;
  def SPIRV_#set#_SAbs : SPIRV_As1<s_abs>;
  def SPIRV_#set#_SMin : SPIRV_As2<s_min>;
  def SPIRV_#set#_SMax : SPIRV_As2<s_max>;
  def SPIRV_#set#_UMin : SPIRV_As2<u_min>;
  def SPIRV_#set#_UMax : SPIRV_As2<u_max>;
}

foreach name = ["Cbrt", "Erf", "Erfc", "Expm1", "Log1p", "Round", "Rsqrt"] in
  def SPIRV_CL_#name : SPIRV_As1<!cast<MeaningOperator>("f_" # !tolower(name))>;
def SPIRV_CL_Rint : SPIRV_As1<f_round_even>;
def SPIRV_CL_Pow : SPIRV_As2<f_pow>;
def SPIRV_CL_Atan2 : SPIRV_As2<f_atan2>;
def SPIRV_CL_FMin : SPIRV_As2<f_min_number>;
def SPIRV_CL_FMax : SPIRV_As2<f_max_number>;
def SPIRV_CL_Fma : MeaningOfThree<(f_fma $a, $b, $c)>;
def SPIRV_CL_Mix : MeaningOfThree<(poison_if (i_or (f_lt $c, 0), (f_gt $c, 1)),
                                             (roughly (f_add $a, (f_mul (f_sub $b, $a), $c))))>;

def SPIRV_DotProduct : MeaningOfTwo<(roughly (v_sum (f_mul $a, $b)))>;
def SPIRV_Length : MeaningOfOne<(f_sqrt (SPIRV_DotProduct $a, $a))>;

def SPIRV_GL_Radians : MeaningOfOne<(roughly (f_mul $a, "0.017453292519943295"))>;
def SPIRV_GL_Degrees : MeaningOfOne<(roughly (f_mul $a, "57.29577951308232"))>;
def SPIRV_GL_Round : MeaningOfOne<(one_of (f_round_even $a), (f_round $a))>;
def SPIRV_GL_RoundEven : SPIRV_As1<f_round_even>;
def SPIRV_GL_FSign : MeaningOfOne<(poison_if (f_is_nan $a), (ite (f_eq $a, 0), (one_of (f_abs $a), $a), (f_copy_sign 1, $a)))>;
def SPIRV_GL_Fract : MeaningOfOne<(f_sub $a, (f_floor $a))>;
def SPIRV_GL_InverseSqrt : SPIRV_As1<f_rsqrt>;
def SPIRV_GL_Normalize : MeaningOfOne<(poison_if (f_eq (SPIRV_Length:$length $a), 0), (f_div $a, $length))>;
def SPIRV_GL_SSign : MeaningOfOne<(s_max (s_min $a, 1), -1)>;
def SPIRV_GL_FindILsb : MeaningOfOne<(ite (i_eq $a, 0), -1, (i_trailing_zeros $a))>;
def SPIRV_GL_FindUMsb : MeaningOfOne<(i_sub (i_sub (width_of $a), 1), (i_leading_zeros $a))>;
def SPIRV_GL_FindSMsb : MeaningOfOne<(SPIRV_GL_FindUMsb (ite (s_lt $a, 0), (i_not $a), $a))>;
def SPIRV_GL_Pow : MeaningOfTwo<(poison_if (i_or (f_lt $a, 0), (i_and (f_eq $a, 0), (f_le $b, 0))), (f_pow (f_abs $a), $b))>;
def SPIRV_GL_Atan2 : MeaningOfTwo<(poison_if (i_and (f_eq $a, 0), (f_eq $b, 0)), (f_atan2 $a, $b))>;
// With a NaN, and of two zeros, these give either operand.
def SPIRV_GL_FMin : MeaningOfTwo<(ite (f_ne $a, $b), (ite (f_lt $b, $a), $b, $a), (one_of $a, $b))>;
def SPIRV_GL_FMax : MeaningOfTwo<(ite (f_ne $a, $b), (ite (f_lt $a, $b), $b, $a), (one_of $a, $b))>;
def SPIRV_GL_NMin : SPIRV_As2<f_min_number>;
def SPIRV_GL_NMax : SPIRV_As2<f_max_number>;
def SPIRV_GL_Step : MeaningOfTwo<(ite (f_lt $b, $a), (typed_like 0, $a), 1)>;
// The elements of `a` from the one at `b` on, and around.
def SPIRV_Rotated : MeaningOfTwo<(v_each:$i 3, (v_part $a, (u_rem (i_add $i, $b), 3)))>;
def SPIRV_GL_Cross : MeaningOfTwo<(roughly (f_sub (f_mul (SPIRV_Rotated $a, 1), (SPIRV_Rotated $b, 2)),
                                                  (f_mul (SPIRV_Rotated $b, 1), (SPIRV_Rotated $a, 2))))>;
def SPIRV_GL_Reflect : MeaningOfTwo<(f_sub $a, (f_mul (f_mul 2, (SPIRV_DotProduct $b, $a)), $b))>;
def SPIRV_GL_FClamp : MeaningOfThree<(poison_if (i_or (i_not (f_le $b, $c)), (f_is_nan $a)),
                                                (SPIRV_GL_FMin (SPIRV_GL_FMax $a, $b), $c))>;
def SPIRV_GL_NClamp : MeaningOfThree<(poison_if (f_gt $b, $c), (f_min_number (f_max_number $a, $b), $c))>;
def SPIRV_GL_SClamp : MeaningOfThree<(poison_if (s_gt $b, $c), (s_min (s_max $a, $b), $c))>;
def SPIRV_GL_UClamp : MeaningOfThree<(poison_if (u_gt $b, $c), (u_min (u_max $a, $b), $c))>;
def SPIRV_GL_Fma : MeaningOfThree<(roughly (f_fma $a, $b, $c))>;
def SPIRV_GL_SmoothStep : MeaningOfThree<(poison_if (f_ge $a, $b), (roughly
  (f_mul (f_mul (SPIRV_GL_FClamp:$t (f_div (f_sub $c, $a), (f_sub $b, $a)), 0, 1), $t), (f_sub 3, (f_mul 2, $t)))))>;
def SPIRV_GL_FaceForward : MeaningOfThree<(ite (f_lt (SPIRV_DotProduct $c, $b), 0), $a, (f_neg $a))>;

// The matrix `a` without its column `b` and its row `c`.
def SPIRV_Minor : MeaningOfThree<(v_each:$i (i_sub (v_count $a), 1), (v_without (v_part (v_without $a, $b), $i), $c))>;
// `a`, negated if `b` is odd.
def SPIRV_Alternating : MeaningOfTwo<(ite (i_eq (i_and $b, 1), 0), $a, (f_neg $a))>;
// The determinant by its first row, for matrices of one more column than `smaller` takes.
class SPIRV_Expansion<MeaningOperator smaller> : MeaningOfOne<(ite (i_eq (v_count $a), 1), (v_part $a, 0, 0), (roughly
  (v_sum (v_each:$i (v_count $a), (SPIRV_Alternating (f_mul (v_part $a, $i, 0), (smaller (SPIRV_Minor $a, $i, 0))), $i)))))>;
def SPIRV_Determinant1 : MeaningOfOne<(v_part $a, 0, 0)>;
def SPIRV_Determinant2 : SPIRV_Expansion<SPIRV_Determinant1>;
def SPIRV_Determinant3 : SPIRV_Expansion<SPIRV_Determinant2>;
def SPIRV_Determinant : SPIRV_Expansion<SPIRV_Determinant3>;

// Each packing gives the scalars whose bits are joined.
def SPIRV_GL_PackHalf2x16 : MeaningOfOne<(one_of (f_convert $a, F16), (f_convert_inwards $a, F16))>;
def SPIRV_GL_UnpackHalf2x16 : MeaningOfOne<(f_convert (v_regroup $a, F16), F32)>;
def SPIRV_GL_PackDouble2x32 : SPIRV_As1<v_same>;
def SPIRV_GL_UnpackDouble2x32 : MeaningOfOne<(v_regroup $a, I32)>;
foreach row = [["2x16", "16"], ["4x8", "8"]] in {
  defvar part = !cast<TypeConstraint>("I" # row[1]);
  defvar unit = !if(!eq(row[1], "8"), 255, 65535);
  def SPIRV_GL_PackUnorm#row[0] : MeaningOfOne<(f_to_unsigned (SPIRV_GL_Round (f_mul (SPIRV_GL_FClamp $a, 0, 1), unit)), part)>;
  def SPIRV_GL_PackSnorm#row[0]
      : MeaningOfOne<(f_to_signed (SPIRV_GL_Round (f_mul (SPIRV_GL_FClamp $a, -1, 1), !srl(unit, 1))), part)>;
  def SPIRV_GL_UnpackUnorm#row[0] : MeaningOfOne<(roughly (f_div (f_from_unsigned (v_regroup $a, part), F32), unit))>;
  def SPIRV_GL_UnpackSnorm#row[0]
      : MeaningOfOne<(roughly (f_maximum (f_div (f_from_signed (v_regroup $a, part), F32), !srl(unit, 1)), -1))>;
}

#endif
