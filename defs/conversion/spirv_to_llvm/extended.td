// GLSL.std.450 and OpenCL.std.

// The instruction of this name in both sets.
multiclass LLVM_InBothSets<string name, Op to> {
  foreach prefix = ["SPIRV_GL", "SPIRV_CL"] in
    def : DirectConversionPattern<!cast<Op>(prefix # name # "Op"), to>;
}

defm : LLVM_InBothSets<"FAbs", LLVM_FAbsOp>;
defm : LLVM_InBothSets<"Ceil", LLVM_CeilOp>;
defm : LLVM_InBothSets<"Floor", LLVM_FloorOp>;
defm : LLVM_InBothSets<"Sqrt", LLVM_SqrtOp>;
defm : LLVM_InBothSets<"Exp", LLVM_ExpOp>;
defm : LLVM_InBothSets<"Log", LLVM_LogOp>;
defm : LLVM_InBothSets<"Pow", LLVM_PowOp>;
defm : LLVM_InBothSets<"Sin", LLVM_SinOp>;
defm : LLVM_InBothSets<"Cos", LLVM_CosOp>;
defm : LLVM_InBothSets<"Tan", LLVM_TanOp>;
defm : LLVM_InBothSets<"Asin", LLVM_ASinOp>;
defm : LLVM_InBothSets<"Acos", LLVM_ACosOp>;
defm : LLVM_InBothSets<"Atan", LLVM_ATanOp>;
defm : LLVM_InBothSets<"Sinh", LLVM_SinhOp>;
defm : LLVM_InBothSets<"Cosh", LLVM_CoshOp>;
defm : LLVM_InBothSets<"Tanh", LLVM_TanhOp>;
defm : LLVM_InBothSets<"Fma", LLVM_FMAOp>;
defm : LLVM_InBothSets<"FMin", LLVM_MinNumOp>;
defm : LLVM_InBothSets<"FMax", LLVM_MaxNumOp>;
defm : LLVM_InBothSets<"SMin", LLVM_SMinOp>;
defm : LLVM_InBothSets<"SMax", LLVM_SMaxOp>;
defm : LLVM_InBothSets<"UMin", LLVM_UMinOp>;
defm : LLVM_InBothSets<"UMax", LLVM_UMaxOp>;
def : DirectConversionPattern<SPIRV_GLExp2Op, LLVM_Exp2Op>;
def : DirectConversionPattern<SPIRV_GLLog2Op, LLVM_Log2Op>;
def : DirectConversionPattern<SPIRV_GLNMinOp, LLVM_MinNumOp>;
def : DirectConversionPattern<SPIRV_GLNMaxOp, LLVM_MaxNumOp>;
def : DirectConversionPattern<SPIRV_GLTruncOp, LLVM_FTruncOp>;
def : DirectConversionPattern<SPIRV_GLRoundOp, LLVM_RoundEvenOp>;
def : DirectConversionPattern<SPIRV_GLRoundEvenOp, LLVM_RoundEvenOp>;
def : DirectConversionPattern<SPIRV_CLRintOp, LLVM_RoundEvenOp>;
def : DirectConversionPattern<SPIRV_CLRoundOp, LLVM_RoundOp>;

foreach from = [SPIRV_GLInverseSqrtOp, SPIRV_CLRsqrtOp] in
  def : Pat<(from $x), (LLVM_FDivOp (LLVM_Real<"1"> $x), (LLVM_SqrtOp $x))>;
def : Pat<(SPIRV_GLFractOp $x), (LLVM_FSubOp $x, (LLVM_FloorOp $x))>;
def : Pat<(SPIRV_GLRadiansOp $x), (LLVM_FMulOp $x, (LLVM_Real<"0.017453292519943295"> $x))>;
def : Pat<(SPIRV_GLDegreesOp $x), (LLVM_FMulOp $x, (LLVM_Real<"57.29577951308232"> $x))>;
def : Pat<(SPIRV_GLFSignOp $x), (LLVM_SelectOp (LLVM_FCmpOp "one", $x, (LLVM_Real<"0">:$zero $x)),
                                               (LLVM_CopySignOp (LLVM_Real<"1"> $x), $x), $zero)>;
def : Pat<(SPIRV_GLStepOp $edge, $x),
          (LLVM_SelectOp (LLVM_FCmpOp "olt", $x, $edge), (LLVM_Real<"0"> $x), (LLVM_Real<"1"> $x))>;
def : Pat<(SPIRV_GLFMixOp $x, $y, $a),
          (LLVM_FAddOp (LLVM_FMulOp $x, (LLVM_FSubOp (LLVM_Real<"1"> $a), $a)), (LLVM_FMulOp $y, $a))>;
def : Pat<(SPIRV_CLMixOp $x, $y, $a), (LLVM_FAddOp $x, (LLVM_FMulOp (LLVM_FSubOp $y, $x), $a))>;
def : Pattern<(SPIRV_GLSmoothStepOp $low, $high, $x), [
  (LLVM_FDivOp:$ratio (LLVM_FSubOp $x, $low), (LLVM_FSubOp $high, $low)),
  (SPIRV_GLFClampOp:$t $ratio, (LLVM_Real<"0"> $x), (LLVM_Real<"1"> $x)),
  (SPIRV_FMulOp (SPIRV_FMulOp $t, $t), (SPIRV_FSubOp (LLVM_Real<"3"> $x), (SPIRV_FAddOp $t, $t)))]>;

class LLVM_ClampPattern<Op from, Op larger, Op smaller> : Pat<(from $x, $low, $high), (smaller (larger $x, $low), $high)>;
def : LLVM_ClampPattern<SPIRV_GLFClampOp, LLVM_MaxNumOp, LLVM_MinNumOp>;
def : LLVM_ClampPattern<SPIRV_GLNClampOp, LLVM_MaxNumOp, LLVM_MinNumOp>;
def : LLVM_ClampPattern<SPIRV_GLSClampOp, LLVM_SMaxOp, LLVM_SMinOp>;
def : LLVM_ClampPattern<SPIRV_GLUClampOp, LLVM_UMaxOp, LLVM_UMinOp>;

foreach from = [SPIRV_GLSAbsOp, SPIRV_CLSAbsOp] in
  def : Pat<(from $x), (LLVM_SMaxOp $x, (LLVM_SubOp (LLVM_Int<0> $x), $x))>;
def : Pat<(SPIRV_GLSSignOp $x), (LLVM_SMinOp (LLVM_SMaxOp $x, (LLVM_Int<-1> $x)), (LLVM_Int<1> $x))>;
def : Pat<(SPIRV_GLFindILsbOp $x),
          (LLVM_SelectOp (LLVM_ICmpOp "eq", $x, (LLVM_Int<0> $x)), (LLVM_Int<-1> $x), (LLVM_CttzOp $x, false))>;
def : Pat<(SPIRV_GLFindUMsbOp $x), (LLVM_SubOp (LLVM_Int<31> $x), (LLVM_CtlzOp $x, false))>;
def : Pat<(SPIRV_GLFindSMsbOp $x), (SPIRV_GLFindUMsbOp (LLVM_XOrOp $x, (LLVM_AShrOp $x, (LLVM_Int<31> $x))))>;

defvar LLVM_Ln2 = LLVM_Real<"0.6931471805599453">;

foreach prefix = ["SPIRV_GL", "SPIRV_CL"] in {
  // Where the square overflows, the ones no longer matter.
  def : Pattern<(!cast<Op>(prefix # "AsinhOp") $x), [
    (LLVM_FMulOp:$square $x, $x), (LLVM_FAbsOp:$size $x), (LLVM_Real<"1">:$one $x),
    (LLVM_FAddOp:$near $size, (LLVM_FDivOp $square, (LLVM_FAddOp $one, (LLVM_SqrtOp (LLVM_FAddOp $one, $square))))),
    (LLVM_FCmpOp:$far "oeq", $square, (LLVM_Real<"inf"> $x)),
    (LLVM_Log1p:$log (LLVM_SelectOp $far, $size, $near)),
    (LLVM_CopySignOp (LLVM_SelectOp $far, (LLVM_FAddOp $log, (LLVM_Ln2 $x)), $log), $x)]>;
  def : Pattern<(!cast<Op>(prefix # "AcoshOp") $x), [
    (LLVM_FSubOp:$less $x, (LLVM_Real<"1">:$one $x)),
    (LLVM_FAddOp:$near $less, (LLVM_FMulOp (LLVM_SqrtOp $less), (LLVM_SqrtOp (LLVM_FAddOp $x, $one)))),
    (LLVM_FCmpOp:$far "oeq", $near, (LLVM_Real<"inf"> $x)),
    (LLVM_Log1p:$log (LLVM_SelectOp $far, $x, $near)),
    (LLVM_SelectOp $far, (LLVM_FAddOp $log, (LLVM_Ln2 $x)), $log)]>;
  def : Pattern<(!cast<Op>(prefix # "AtanhOp") $x), [
    (LLVM_FAbsOp:$size $x),
    (LLVM_Log1p:$log (LLVM_FDivOp (LLVM_FAddOp $size, $size), (LLVM_FSubOp (LLVM_Real<"1"> $x), $size))),
    (LLVM_CopySignOp (LLVM_FMulOp $log, (LLVM_Real<"0.5"> $x)), $x)]>;
  // LLVM 19 has no intrinsic for it. Two zeros have the slope 0, and two infinities 1.
  def : Pattern<(!cast<Op>(prefix # "Atan2Op") $y, $x), [
    (LLVM_FAbsOp:$rise $y), (LLVM_FAbsOp:$run $x), (LLVM_Real<"0">:$zero $x), (LLVM_Real<"1">:$one $x),
    (LLVM_SelectOp:$tie (LLVM_FCmpOp "oeq", $rise, $zero), $zero, $one),
    (LLVM_ATanOp:$angle (LLVM_SelectOp (LLVM_FCmpOp "oeq", $rise, $run), $tie, (LLVM_FDivOp $rise, $run))),
    (LLVM_FCmpOp:$left "olt", (LLVM_CopySignOp $one, $x), $zero),
    (LLVM_CopySignOp (LLVM_SelectOp $left, (LLVM_FSubOp (LLVM_Real<"3.141592653589793"> $x), $angle), $angle), $y)]>;
}
def : LLVM_Computed<SPIRV_CLErfOp, "float::erf">;

// The fraction of an infinity is zero.
defvar LLVM_Fraction = (LLVM_CopySignOp (LLVM_SelectOp (LLVM_FCmpOp "oeq", $x, $whole), (LLVM_Real<"0"> $x),
                                                       (LLVM_FSubOp $x, $whole)), $x);
def : Pattern<(SPIRV_GLModfStructOp:$root $x), [(LLVM_FTruncOp:$whole $x), (LLVM_Pair (typeOf $root), LLVM_Fraction, $whole)]>;
def : Pattern<(SPIRV_GLModfOp $x, $place), [(SPIRV_StoreOp (source $place), (LLVM_FTruncOp:$whole $x)), LLVM_Fraction]>;

def : Pat<(SPIRV_GLFrexpStructOp:$root $x), (LLVM_Pair (typeOf $root), (LLVM_Significand $x), (LLVM_Exponent $x))>;
def : Pattern<(SPIRV_GLFrexpOp $x, $place), [(SPIRV_StoreOp (source $place), (LLVM_Exponent $x)), (LLVM_Significand $x)]>;
def : LLVM_Computed<SPIRV_GLLdexpOp, "float::ldexp">;

def : Pat<(SPIRV_GLLengthOp AnyFloat:$x), (LLVM_FAbsOp $x)>;
def : Pat<(SPIRV_GLLengthOp $x), (LLVM_SqrtOp (SPIRV_DotOp $x, $x))>;
def : Pat<(SPIRV_GLDistanceOp $a, $b), (SPIRV_GLLengthOp (LLVM_FSubOp $a, $b))>;
def : Pat<(SPIRV_GLNormalizeOp $x), (LLVM_FDivOp $x, (LLVM_Splat (SPIRV_GLLengthOp $x), $x))>;
def : LLVM_Computed<SPIRV_GLCrossOp, "matrix::cross">;
def : Pat<(SPIRV_GLFaceForwardOp $normal, $incident, $reference),
          (LLVM_SelectOp (LLVM_FCmpOp "olt", (SPIRV_DotOp:$dot $reference, $incident), (LLVM_Real<"0"> $dot)),
                         $normal, (LLVM_FNegOp $normal))>;
def : Pattern<(SPIRV_GLReflectOp $incident, $normal), [
  (SPIRV_DotOp:$dot $normal, $incident),
  (LLVM_FSubOp $incident, (LLVM_FMulOp (LLVM_Splat (LLVM_FAddOp $dot, $dot), $normal), $normal))]>;
def : Pattern<(SPIRV_GLRefractOp $incident, $normal, $ratio), [
  (SPIRV_DotOp:$dot $normal, $incident), (Helper<"float::resized">:$eta $ratio, $dot), (LLVM_Real<"1">:$one $dot),
  (LLVM_FSubOp:$k $one, (LLVM_FMulOp (LLVM_FMulOp $eta, $eta), (LLVM_FSubOp $one, (LLVM_FMulOp $dot, $dot)))),
  (LLVM_FMulOp:$bend (LLVM_Splat (LLVM_FAddOp (LLVM_FMulOp $eta, $dot), (LLVM_SqrtOp $k)), $normal), $normal),
  (LLVM_SelectOp (LLVM_FCmpOp "olt", $k, (LLVM_Real<"0"> $k)), (LLVM_Real<"0"> $normal),
                 (LLVM_FSubOp (LLVM_FMulOp (LLVM_Splat $eta, $incident), $incident), $bend))]>;
def : LLVM_Computed<SPIRV_GLDeterminantOp, "matrix::determinant">;
def : LLVM_Computed<SPIRV_GLMatrixInverseOp, "matrix::inverse">;

// Fractions from `least` to 1, as `length` integers from `least * scale` to `scale`.
multiclass LLVM_Packing<string format, int length, TypeConstraint element, string least, string scale, Op toFloat> {
  def : Pattern<(!cast<Op>("SPIRV_GLPack" # format # "Op") $x), [
    (SPIRV_GLFClampOp:$clamped $x, (LLVM_Real<least> $x), (LLVM_Real<"1"> $x)),
    (LLVM_FPToSIOp:$words (LLVM_RoundEvenOp (LLVM_FMulOp $clamped, (LLVM_Real<scale> $x))), (returnType (withElement $x, I32))),
    (LLVM_BitcastOp (LLVM_TruncOp $words, (returnType (withElement $x, element))))]>;
  def : Pattern<(!cast<Op>("SPIRV_GLUnpack" # format # "Op") $x), [
    (toFloat:$floats (LLVM_BitcastOp $x, (returnType (vectorOf length, element)))),
    (LLVM_MaxNumOp (LLVM_FDivOp $floats, (LLVM_Real<scale> $floats)), (LLVM_Real<least> $floats))]>;
}
defm : LLVM_Packing<"Snorm4x8", 4, I8, "-1", "127", LLVM_SIToFPOp>;
defm : LLVM_Packing<"Unorm4x8", 4, I8, "0", "255", LLVM_UIToFPOp>;
defm : LLVM_Packing<"Snorm2x16", 2, I16, "-1", "32767", LLVM_SIToFPOp>;
defm : LLVM_Packing<"Unorm2x16", 2, I16, "0", "65535", LLVM_UIToFPOp>;
def : Pat<(SPIRV_GLPackHalf2x16Op $x), (LLVM_BitcastOp (LLVM_FPTruncOp $x, (returnType (withElement $x, F16))))>;
def : Pat<(SPIRV_GLUnpackHalf2x16Op $x), (LLVM_FPExtOp (LLVM_BitcastOp $x, (returnType (vectorOf 2, F16))))>;
def : DirectConversionPattern<SPIRV_GLPackDouble2x32Op, LLVM_BitcastOp>;
def : DirectConversionPattern<SPIRV_GLUnpackDouble2x32Op, LLVM_BitcastOp>;
