// The lowering of `math`.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_MATH
#define OPWRIGHT_CONVERSION_TO_SPIRV_MATH

include "conversion/to_spirv/base.td"
include "math/math.td"

def MathToSpirv : ToSpirvSet<"math">;

class Library<string prefix, string name> { Op op = !cast<Op>("SPIRV_" # prefix # name # "Op"); }
// (Polynomial<[c0, c1, ...]> x): c0 + c1 x + ..., by Horner's rule.
class Polynomial<list<string> coefficients> : Helper<"values::polynomial", (args coefficients)>;

def Math_Halves : ScalarOrVector<FloatOfWidths<[16]>>;
def Math_Widened : PatternFragment<["x"], (Arith_ExtFOp $x, (returnType (Shaped<F32> $x)))>;

// A function of one float that both GLSL and OpenCL have.
multiclass Function<Op from, string gl, string cl = gl, TypeConstraint inGlsl = ShortFloats> {
  def : UnaryConversion<from, Library<"GL", gl>.op, inGlsl, 1>;
  def : UnaryConversion<from, Library<"CL", cl>.op>;
}

let set = MathToSpirv in {
  foreach name = ["Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cos", "Cosh", "Exp", "Exp2", "Log", "Sin", "Sinh",
                  "Tan", "Tanh"] in
    defm : Function<!cast<Op>("Math_" # name # "Op"), name>;
  foreach name = ["Ceil", "Floor", "Sqrt", "Trunc"] in
    defm : Function<!cast<Op>("Math_" # name # "Op"), name, name, Floats>;
  defm : Function<Math_AbsFOp, "FAbs", "FAbs", Floats>;
  defm : Function<Math_RoundEvenOp, "RoundEven", "Rint", Floats>;
  defm : Function<Math_RsqrtOp, "InverseSqrt", "Rsqrt", Floats>;
  foreach row = [["Cbrt", "Cbrt"], ["Erf", "Erf"], ["Erfc", "Erfc"], ["ExpM1", "Expm1"], ["Log1p", "Log1p"], ["Round", "Round"]] in
    def : UnaryConversion<!cast<Op>("Math_" # row[0] # "Op"), Library<"CL", row[1]>.op, Floats, -1>;
  def : Pattern<(Math_SincosOp $a), [(Math_SinOp $a), (Math_CosOp $a)]> { let converts = false; }
  // As in MLIR, whatever two zeros give. `compile` has an exact rule, in ieee.td.
  let lenient = true in def : BinaryConversion<Math_Atan2Op, SPIRV_GLAtan2Op, ShortFloats, 1>;
  def : BinaryConversion<Math_Atan2Op, SPIRV_CLAtan2Op>;
  def : BinaryConversion<Math_PowFOp, SPIRV_CLPowOp, Floats, -1>;

  foreach prefix = ["GL", "CL"] in {
    defvar first = !if(!eq(prefix, "GL"), 1, 0);
    def : Pat<(Math_FmaOp Floats:$a, $b, $c), (Library<prefix, "Fma">.op $a, $b, $c), [], first>;
    def : Pat<(Math_AbsIOp Ints:$a), (Library<prefix, "SAbs">.op (Signed (source $a))), [], first>;
    foreach row = [["Log2", "1.4426950408889634"], ["Log10", "0.4342944819032518"]] in
      def : Pat<(!cast<Op>("Math_" # row[0] # "Op") !if(first, ShortFloats, Floats):$a),
                (SPIRV_FMulOp (Library<prefix, "Log">.op $a), (Float<row[1]> $a)), [], first>;
  }
  def : Pat<(Math_AbsIOp Bools:$a), (replaceWithValue $a)>;

  def : UnaryConversion<Math_IsNaNOp, SPIRV_IsNanOp>;
  def : UnaryConversion<Math_IsInfOp, SPIRV_IsInfOp>;
  def : Pat<(Math_IsFiniteOp Floats:$a), (SPIRV_IsFiniteOp $a), [(TargetHas<"Kernel">)]>;
  def : Pat<(Math_IsFiniteOp Floats:$a), (SPIRV_LogicalNotOp (SPIRV_LogicalOrOp (SPIRV_IsInfOp $a), (SPIRV_IsNanOp $a)))>;
  def : Pat<(Math_IsNormalOp Floats:$a),
            (SPIRV_LogicalAndOp (Math_IsFiniteOp $a),
                                (SPIRV_FOrdGreaterThanEqualOp (Math_AbsFOp $a), (Helper<"values::least_normal"> (source $a))))>;
  def : Pattern<(Math_ClampFOp Floats:$a, $least, $most), [
    (SPIRV_SelectOp:$below (SPIRV_FOrdGreaterThanOp $a, $most), $most, $a),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp $below, $least), $least, $below)]>;

  def : Pattern<(Math_CopySignOp Floats:$a, $b), [
    (Helper<"values::sign_mask", (args No)>:$sign (Helper<"values::bits_of">:$int $a)),
    (Helper<"values::sign_mask", (args Yes)>:$rest $int),
    (SPIRV_BitcastOp:$x $a, (returnType $int)), (SPIRV_BitcastOp:$y $b, (returnType $int)),
    (SPIRV_BitcastOp (SPIRV_BitwiseOrOp (SPIRV_BitwiseAndOp $x, $rest), (SPIRV_BitwiseAndOp $y, $sign)))]>;
  // For a float with no integer of its width.
  def : Pattern<(Math_CopySignOp Floats:$a, $b), [
    (Math_AbsFOp:$magnitude $a),
    (SPIRV_SelectOp (Helper<"float::has_sign"> $b), (SPIRV_FNegateOp $magnitude), $magnitude)], [], -1>;

  // A sum in `f32` would be rounded twice, unless it is rounded to odd.
  def : Expand<(Math_FmaOp Math_Halves:$a, $b, $c, $flags),
               (Arith_TruncFOp (Helper<"float::fma_to_odd"> (Math_Widened $a), (Math_Widened $b), (Math_Widened $c))),
               [(Where<"float::lacks_fma"> $a, $flags)], 5>;

  // GLSL's Round may break a tie either way.
  def : Pattern<(Math_RoundOp Floats:$a), [
    (SPIRV_GLFloorOp:$whole (SPIRV_GLFAbsOp:$magnitude $a)),
    (SPIRV_FOrdGreaterThanEqualOp:$up (SPIRV_FSubOp $magnitude, $whole), (Float<"0.5"> $a)),
    (Math_CopySignOp (SPIRV_FAddOp $whole, (SPIRV_SelectOp $up, (Float<"1"> $a), (Float<"0"> $a))), $a)]>;

  // GLSL's Pow is undefined for a negative base. As in MLIR, so is this for a base of zero; see ieee.td for `compile`.
  let lenient = true in def : Pattern<(Math_PowFOp ShortFloats:$x, $y), [
    (SPIRV_FOrdLessThanOp:$negative $x, (Float<"0">:$zero $x)),
    (SPIRV_FOrdNotEqualOp:$fractional (SPIRV_FRemOp $y, (Float<"1"> $x)), $zero),
    (SPIRV_GLFAbsOp:$base (SPIRV_SelectOp (SPIRV_LogicalAndOp $fractional, $negative), (Float<"NaN"> $x), $x)),
    (SPIRV_ConvertFToSOp:$whole $y, (returnType (Shaped<I32> $y))),
    (SPIRV_IEqualOp:$odd (SPIRV_BitwiseAndOp $whole, (Int<1>:$one $whole)), $one),
    (SPIRV_FNegateOp:$negated (SPIRV_GLPowOp:$power $base, $y)),
    (Helper<"values::settle_power"> (SPIRV_SelectOp (SPIRV_LogicalAndOp $negative, $odd), $negated, $power), $x, $y)]>;
  // As a float, a large exponent would always be even.
  def : Pattern<(Math_FPowIOp Floats:$x, Ints:$n, $flags), [
    (Math_PowFOp:$magnitude (Math_AbsFOp $x), (SPIRV_ConvertSToFOp (Signed (source $n)), (returnType $x)), $flags),
    (SPIRV_IEqualOp:$odd (SPIRV_BitwiseAndOp $n, (Int<1>:$one $n)), $one),
    (SPIRV_SelectOp $odd, (Math_CopySignOp $magnitude, $x), $magnitude)]>;
  // A float of 16 bits holds few exponents exactly.
  def : Expand<(Math_FPowIOp Math_Halves:$x, Ints:$n, $flags),
               (Arith_TruncFOp (Math_FPowIOp (Math_Widened $x), $n, $flags)), [], 5>;
  def : Expand<(Math_FPowIOp $x, Bools:$n, $flags), (Math_FPowIOp $x, (Arith_ExtSIOp $n, (returnType (Shaped<I32> $n))), $flags)>;
  def : Pat<(Math_IPowIOp Ints:$x, $n), (Helper<"values::integer_power"> (Signed (source $x)), (Signed (source $n)))>;

  // Near zero the plain forms lose every digit, so a series stands in. For log1p it is that of 2 atanh(x / (2 + x)).
  def : Pattern<(Math_Log1pOp ShortFloats:$x), [
    (SPIRV_FDivOp:$s $x, (SPIRV_FAddOp $x, (Float<"2"> $x))),
    (Polynomial<["2", "0.66666667", "0.4", "0.28571429", "0.22222222", "0.18181818", "0.15384615"]>:$series
        (SPIRV_FMulOp $s, $s)),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp (Math_AbsFOp $x), (Float<"0.5"> $x)), (SPIRV_FMulOp $s, $series),
                    (Math_LogOp (SPIRV_FAddOp $x, (Float<"1"> $x))))]>;
  def : Pattern<(Math_ExpM1Op ShortFloats:$x), [
    (Polynomial<["1", "0.5", "0.16666667", "0.041666667", "8.3333333e-3", "1.3888889e-3", "1.984127e-4", "2.4801587e-5"]>:$series $x),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp (Math_AbsFOp $x), (Float<"0.5"> $x)), (SPIRV_FMulOp $x, $series),
                    (SPIRV_FSubOp (Math_ExpOp $x), (Float<"1"> $x)))]>;
  def : Pattern<(Math_ErfOp ShortFloats:$x), [
    (Polynomial<["1.1283792", "-0.37612639", "0.11283792", "-0.026866171", "5.2239776e-3", "-8.548327e-4"]>:$series
        (SPIRV_FMulOp $x, $x)),
    (SPIRV_GLFAbsOp:$z $x),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp $z, (Float<"0.5"> $x)), (SPIRV_FMulOp $x, $series),
                    (Math_CopySignOp (SPIRV_FSubOp (Float<"1"> $x), (Math_ErfcOp $z)), $x))]>;
  // t exp(p(t) - z^2), with t = 1 / (1 + z / 2) and p a Chebyshev fit, is within 1.2e-7 of erfc(z), relatively.
  def : Pattern<(Math_ErfcOp ShortFloats:$x), [
    (SPIRV_FDivOp:$t (Float<"2">:$two $x), (SPIRV_FAddOp $two, (SPIRV_GLFAbsOp $x))),
    (Polynomial<["-1.26551223", "1.00002368", "0.37409196", "0.09678418", "-0.18628806", "0.27886807", "-1.13520398",
                 "1.48851587", "-0.82215223", "0.17087277"]>:$fit $t),
    (SPIRV_FMulOp:$tail $t, (SPIRV_GLExpOp (SPIRV_FSubOp $fit, (SPIRV_FMulOp $x, $x)))),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp $x, (Float<"0"> $x)), (SPIRV_FSubOp $two, $tail), $tail)]>;
  def : Pat<(Math_CbrtOp ShortFloats:$x),
            (Math_CopySignOp (SPIRV_GLPowOp (SPIRV_GLFAbsOp $x), (Float<"0.3333333333"> $x)), $x)>;

  // Vulkan counts bits only in 32-bit integers. FindUMsb gives -1 for zero, but some drivers get 0 and 1 wrong.
  def : Pattern<(Math_CountLeadingZerosOp Ints:$a), [
    (SPIRV_ISubOp:$counted (Int<31> $a), (SPIRV_GLFindUMsbOp $a)), (SPIRV_ISubOp:$small (Int<32> $a), $a),
    (SPIRV_SelectOp (SPIRV_ULessThanEqualOp $a, (Int<1> $a)), $small, $counted)], [(Where<"values::is_word"> $a)]>;
  def : Pat<(Math_CtPopOp Ints:$a), (SPIRV_BitCountOp $a), [(Where<"values::is_word"> $a)]>;
  def : Pat<(Math_CtPopOp Ints:$a), (Helper<"values::count_ones"> (Unsigned (source $a)))>;
  def : Pat<(Math_CountLeadingZerosOp Ints:$a), (Helper<"values::count_leading_zeros"> (source $a))>;
  def : Pat<(Math_CountTrailingZerosOp Ints:$a), (Helper<"values::count_trailing_zeros"> (source $a))>;
  def : Pat<(Math_CtPopOp Bools:$a), (replaceWithValue $a)>;
  foreach op = [Math_CountLeadingZerosOp, Math_CountTrailingZerosOp] in
    def : Pat<(op Bools:$a), (SPIRV_LogicalNotOp $a)>;
}

#endif
