// The exponentials and logarithms of `f64` in a finished binary for Vulkan, which has them only for 32 bits. Each reduces
// its argument and sums a series, and is within a few ulp.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_DOUBLE
#define OPWRIGHT_CONVERSION_TO_SPIRV_DOUBLE

include "conversion/to_spirv/ieee.td"

def Double_Type : ScalarOrVector<F64>;
class Double_Rule<Op op, list<dag> to> : Pattern<(op Double_Type:$x), to, [(IsStandalone), (TargetHas<"Shader">)]>;

// (Double_Taylor<n> x): 1 / n! + x / (n + 1)! + ...
class Double_Taylor<int first> : Helper<"float::taylor", (args first)>;
// The leading bits of ln 2, whose product with an exponent is exact, and the rest.
defvar Double_High = (Float<"0.6931471803691238"> $x);
defvar Double_Low = (Float<"1.9082149292705877e-10"> $x);
defvar Double_Log2E = (Float<"1.4426950408889634"> $x);
defvar Double_Half = (Float<"0.5"> $x);
defvar Double_One = (Float<"1"> $x);

// `x` between -1100 and 1100, and no NaN.
def Double_Bounded : PatternFragment<["x"], (SPIRV_SelectOp (SPIRV_FOrdLessThanOp (SPIRV_GLFAbsOp $x), (Float<"1100">:$most $x)),
                                                            $x, (Math_CopySignOp $most, $x))>;
// Two to the power of a whole number.
def Double_Power : PatternFragment<["k"], (SPIRV_BitcastOp (SPIRV_ShiftLeftLogicalOp
  (SPIRV_IAddOp (SPIRV_ConvertFToSOp:$whole $k, (returnType (Shaped<I64> $k))), (Int<1023> $whole)), (Int<52> $whole)), (returnType $k))>;
// e to the `$rest` times two to the `$k`, in two steps of which the first cannot overflow.
defvar Double_Scaled = [
  (SPIRV_GLFloorOp:$part (SPIRV_FMulOp $k, Double_Half)),
  (SPIRV_FMulOp:$partly (Double_Taylor<0> $rest), (Double_Power $part)),
  (SPIRV_SelectOp (SPIRV_IsNanOp $x), $x, (SPIRV_FMulOp $partly, (Double_Power (SPIRV_FSubOp $k, $part))))];

// `$x` is two to the `$k` times a number near 1, whose logarithm `$rest` is 2 atanh($s).
defvar Double_Split = [
  (SPIRV_FOrdLessThanOp:$tiny $x, (Float<"2.2250738585072014e-308"> $x)),
  (SPIRV_BitcastOp:$bits (SPIRV_SelectOp $tiny, (SPIRV_FMulOp $x, (Float<"18014398509481984"> $x)), $x), (returnType (Shaped<I64> $x))),
  (SPIRV_ShiftRightArithmeticOp:$power (SPIRV_ISubOp $bits, (Int<0x3FE6A09E667F3BCD> $bits)), (Int<52>:$shift $bits)),
  (SPIRV_BitcastOp:$near (SPIRV_ISubOp $bits, (SPIRV_ShiftLeftLogicalOp $power, $shift)), (returnType $x)),
  (SPIRV_FDivOp:$s (SPIRV_FSubOp $near, Double_One), (SPIRV_FAddOp $near, Double_One)),
  (SPIRV_FMulOp:$rest $s, (Helper<"float::twice_atanh"> (SPIRV_FMulOp $s, $s))),
  (SPIRV_FSubOp:$k (SPIRV_ConvertSToFOp $power, (returnType $x)), (SPIRV_SelectOp $tiny, (Float<"54"> $x), (Float<"0"> $x)))];
// `usual`, if `x` is positive and finite.
def Double_Logarithm : PatternFragment<["x", "usual"], (SPIRV_SelectOp (SPIRV_FOrdGreaterThanOp $x, (Float<"0">:$zero $x)),
  (SPIRV_SelectOp (SPIRV_IsInfOp $x), $x, $usual),
  (SPIRV_SelectOp (SPIRV_FOrdEqualOp $x, $zero), (Float<"-inf"> $x), (Float<"NaN"> $x)))>;

let set = MathToSpirv in {
  def : Double_Rule<Math_ExpOp, [
    (SPIRV_GLFloorOp:$k (SPIRV_FAddOp (SPIRV_FMulOp (Double_Bounded:$y $x), Double_Log2E), Double_Half)),
    (SPIRV_FSubOp:$rest (SPIRV_FSubOp $y, (SPIRV_FMulOp $k, Double_High)), (SPIRV_FMulOp $k, Double_Low))] # Double_Scaled>;
  def : Double_Rule<Math_Exp2Op, [
    (SPIRV_GLFloorOp:$k (SPIRV_FAddOp (Double_Bounded:$y $x), Double_Half)),
    (SPIRV_FMulOp:$rest (SPIRV_FSubOp $y, $k), (Float<"0.6931471805599453"> $x))] # Double_Scaled>;
  def : Double_Rule<Math_ExpM1Op, [(SPIRV_SelectOp (SPIRV_FOrdLessThanOp (SPIRV_GLFAbsOp $x), Double_Half),
    (SPIRV_FMulOp $x, (Double_Taylor<1> $x)), (SPIRV_FSubOp (Math_ExpOp $x), Double_One))]>;

  def : Double_Rule<Math_LogOp, Double_Split # [(Double_Logarithm $x,
    (SPIRV_FAddOp (SPIRV_FMulOp $k, Double_High), (SPIRV_FAddOp $rest, (SPIRV_FMulOp $k, Double_Low))))]>;
  def : Double_Rule<Math_Log2Op, Double_Split # [(Double_Logarithm $x, (SPIRV_FAddOp $k, (SPIRV_FMulOp $rest, Double_Log2E)))]>;
  def : Double_Rule<Math_Log10Op, [(SPIRV_FDivOp (Math_LogOp $x), (Math_LogOp (Float<"10"> $x)))]>;
  // The quotient makes up for the rounding of the sum.
  def : Double_Rule<Math_Log1pOp, [
    (SPIRV_FAddOp:$sum $x, Double_One),
    (SPIRV_SelectOp (SPIRV_LogicalOrOp (SPIRV_FOrdEqualOp $sum, Double_One), (SPIRV_FOrdEqualOp $x, (Float<"inf"> $x))), $x,
                    (SPIRV_FMulOp (Math_LogOp $sum), (SPIRV_FDivOp $x, (SPIRV_FSubOp $sum, Double_One))))]>;

  def : Double_Rule<Math_TanhOp, [
    (Math_ExpM1Op:$less (SPIRV_FMulOp (SPIRV_GLFAbsOp $x), (Float<"-2"> $x))),
    (Math_CopySignOp (SPIRV_FDivOp $less, (SPIRV_FAddOp $less, (Float<"2"> $x))), $x)]>;
  // By the root of e^|x|, which overflows before the function does.
  def : Double_Rule<Math_CoshOp, [
    (Math_ExpOp:$root (SPIRV_FMulOp (SPIRV_GLFAbsOp $x), Double_Half)),
    (SPIRV_FAddOp (SPIRV_FMulOp (SPIRV_FMulOp $root, Double_Half), $root), (SPIRV_FDivOp (SPIRV_FDivOp Double_Half, $root), $root))]>;
  def : Double_Rule<Math_SinhOp, [(SPIRV_FMulOp (Math_TanhOp $x), (Math_CoshOp $x))]>;
}

#endif
