// The float ops whose instruction in Vulkan is undefined or far off at some operands, for a finished binary. They
// give what C's functions do. Halves have been widened before, so 32 bits are enough.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_IEEE
#define OPWRIGHT_CONVERSION_TO_SPIRV_IEEE

include "conversion/to_spirv/arith.td"
include "conversion/to_spirv/math.td"

def Singles : ScalarOrVector<F32>;
def IsStandalone : Where<"values::is_standalone">;
// (NeedsEdges flags): the target is Vulkan, and the flags do not give up the edge cases.
def NeedsEdges : Where<"float::needs_edges">;
// (SmallPower x, n): by multiplying, for a float `n` that is a whole number from 0 to 31.
def SmallPower : Helper<"float::small_power">;

let set = ArithToSpirv, benefit = 10 in {
  def : NativePattern<Arith_TruncFOp, "narrow::lower">;
  def : NativePattern<Arith_RemFOp, "float::remainder"> {
    let converts = false;
    let matches = (Arith_RemFOp $a, $b);
  }
}

let set = MathToSpirv in {
  def : Pattern<(Math_PowFOp Singles:$x, $y, $flags), [
    (Float<"0">:$zero $x), (Float<"1">:$one $x), (Float<"inf">:$inf $x),
    (SPIRV_GLFAbsOp:$base $x), (SPIRV_GLFAbsOp:$size $y),
    (SPIRV_FOrdEqualOp:$whole (SPIRV_GLFloorOp $y), $y),
    (SPIRV_FMulOp:$half $y, (Float<"0.5"> $x)),
    (SPIRV_LogicalAndOp:$odd $whole, (SPIRV_FOrdNotEqualOp (SPIRV_GLFloorOp $half), $half)),
    (SPIRV_LogicalAndOp:$small $whole, (SPIRV_FOrdLessThanOp $size, (Float<"32"> $x))),
    (SmallPower:$product $base, (SPIRV_SelectOp $small, $size, $zero)),
    (SPIRV_FOrdLessThanOp:$inverts $y, $zero),
    (SPIRV_SelectOp:$usual $small, (SPIRV_SelectOp $inverts, (SPIRV_FDivOp $one, $product), $product),
                           (SPIRV_GLPowOp $base, $y)),
    (SPIRV_FOrdEqualOp:$endless $base, $inf),
    (SPIRV_LogicalOrOp:$extreme (SPIRV_LogicalOrOp $endless, (SPIRV_FOrdEqualOp $base, $zero)), (SPIRV_FOrdEqualOp $size, $inf)),
    (SPIRV_SelectOp:$limit (SPIRV_LogicalEqualOp (SPIRV_FOrdLessThanOp $base, $one), $inverts), $inf, $zero),
    (SPIRV_SelectOp:$magnitude (SPIRV_FOrdEqualOp $base, $one), $one, (SPIRV_SelectOp $extreme, $limit, $usual)),
    (SPIRV_SelectOp:$power $odd, (Math_CopySignOp $magnitude, $x), $magnitude),
    (SPIRV_LogicalAndOp:$imaginary (SPIRV_FOrdLessThanOp $x, $zero), (SPIRV_LogicalNotOp (SPIRV_LogicalOrOp $whole, $endless))),
    (SPIRV_LogicalOrOp:$invalid $imaginary, (SPIRV_LogicalOrOp (SPIRV_IsNanOp $x), (SPIRV_IsNanOp $y))),
    (SPIRV_SelectOp (SPIRV_LogicalOrOp (SPIRV_FOrdEqualOp $y, $zero), (SPIRV_FOrdEqualOp $x, $one)), $one,
                    (SPIRV_SelectOp $invalid, (Float<"NaN"> $x), $power))], [(NeedsEdges $flags)], 10>;

  // The angle within the first octant, mirrored.
  def : Pattern<(Math_Atan2Op Singles:$y, $x, $flags), [
    (Float<"0">:$zero $x), (SPIRV_GLFAbsOp:$rise $y), (SPIRV_GLFAbsOp:$run $x),
    (SPIRV_FOrdGreaterThanOp:$steep $rise, $run),
    (SPIRV_SelectOp:$less $steep, $run, $rise), (SPIRV_SelectOp:$more $steep, $rise, $run),
    (SPIRV_SelectOp:$slope (SPIRV_FOrdEqualOp $rise, $run), (Float<"1"> $x), (SPIRV_FDivOp $less, $more)),
    (SPIRV_SelectOp:$octant (SPIRV_FOrdEqualOp $more, $zero), $zero, (SPIRV_GLAtanOp $slope)),
    (SPIRV_SelectOp:$quadrant $steep, (SPIRV_FSubOp (Float<"1.5707963267948966"> $x), $octant), $octant),
    (SPIRV_BitcastOp:$bits $x, (returnType (Helper<"values::bits_of"> $x))),
    (SPIRV_SelectOp:$angle (SPIRV_SLessThanOp $bits, (Int<0> $bits)),
                           (SPIRV_FSubOp (Float<"3.141592653589793"> $x), $quadrant), $quadrant),
    (SPIRV_SelectOp (SPIRV_LogicalOrOp (SPIRV_IsNanOp $x), (SPIRV_IsNanOp $y)), (Float<"NaN"> $x), (Math_CopySignOp $angle, $y))],
    [(NeedsEdges $flags)], 10>;

  // The logarithm of a power of its base is a whole number.
  def : Pat<(Math_Log2Op ShortFloats:$x), (SPIRV_GLLog2Op $x), [(IsStandalone)], 10>;
  def : Pattern<(Math_Log10Op Singles:$x, $flags), [
    (SPIRV_FMulOp:$near (SPIRV_GLLog2Op $x), (Float<"0.3010299956639812"> $x)),
    (SPIRV_GLRoundEvenOp:$whole $near),
    (SPIRV_FOrdLessThanOp:$fits (SPIRV_GLFAbsOp (SPIRV_FSubOp $whole, (Float<"5"> $x))), (Float<"6"> $x)),
    (SmallPower:$power (Float<"10"> $x), (SPIRV_SelectOp $fits, $whole, (Float<"0"> $x))),
    (SPIRV_SelectOp (SPIRV_FOrdEqualOp $power, $x), $whole, $near)], [(NeedsEdges $flags)], 10>;

  // Vulkan defines these by formulas that lose every digit near zero, or overflow long before the function does.
  def : Pattern<(Math_SinhOp Singles:$x, $flags), [
    (Polynomial<["1", "0.16666667", "8.3333333e-3", "1.984127e-4"]>:$series (SPIRV_FMulOp $x, $x)),
    (SPIRV_SelectOp (SPIRV_FOrdLessThanOp (SPIRV_GLFAbsOp $x), (Float<"0.5"> $x)), (SPIRV_FMulOp $x, $series), (SPIRV_GLSinhOp $x))],
    [(NeedsEdges $flags)], 10>;
  def : Pattern<(Math_TanhOp Singles:$x, $flags), [
    (Polynomial<["1", "-0.33333333", "0.13333333", "-0.053968254", "0.021869489"]>:$series (SPIRV_FMulOp $x, $x)),
    (SPIRV_GLFAbsOp:$size $x),
    (SPIRV_SelectOp:$far (SPIRV_FOrdGreaterThanOp $size, (Float<"10"> $x)), (SPIRV_GLFSignOp $x), (SPIRV_GLTanhOp $x)),
    (SPIRV_SelectOp (SPIRV_FUnordLessThanOp $size, (Float<"0.25"> $x)), (SPIRV_FMulOp $x, $series), $far)],
    [(NeedsEdges $flags)], 10>;
  def : Pattern<(Math_AtanhOp Singles:$x, $flags), [
    (SPIRV_GLFAbsOp:$size $x),
    (Math_Log1pOp:$twice (SPIRV_FDivOp (SPIRV_FAddOp $size, $size), (SPIRV_FSubOp (Float<"1"> $x), $size))),
    (Math_CopySignOp (SPIRV_FMulOp $twice, (Float<"0.5"> $x)), $x)], [(NeedsEdges $flags)], 10>;
  defvar LogOfTwice = (SPIRV_FAddOp (SPIRV_GLLogOp $size), (Float<"0.6931471805599453"> $x));
  def : Pattern<(Math_AsinhOp Singles:$x, $flags), [
    (SPIRV_GLFAbsOp:$size $x), (Float<"1">:$one $x), (SPIRV_FMulOp:$square $x, $x),
    (Math_Log1pOp:$near (SPIRV_FAddOp $size, (SPIRV_FDivOp $square, (SPIRV_FAddOp $one, (SPIRV_GLSqrtOp (SPIRV_FAddOp $one, $square)))))),
    (Math_CopySignOp (SPIRV_SelectOp (SPIRV_FOrdGreaterThanOp $size, (Float<"4096"> $x)), LogOfTwice, $near), $x)],
    [(NeedsEdges $flags)], 10>;
  def : Pattern<(Math_AcoshOp Singles:$x, $flags), [
    (SPIRV_GLFAbsOp:$size $x),
    (SPIRV_SelectOp:$angle (SPIRV_FOrdGreaterThanOp $x, (Float<"4096"> $x)), LogOfTwice, (SPIRV_GLAcoshOp $x)),
    (SPIRV_SelectOp (SPIRV_FOrdGreaterThanEqualOp $x, (Float<"1"> $x)), $angle, (Float<"NaN"> $x))], [(NeedsEdges $flags)], 10>;
}

#endif
