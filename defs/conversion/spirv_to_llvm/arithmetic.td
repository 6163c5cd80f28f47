// Arithmetic, bit operations, integer dot products and matrices.

def : DirectConversionPattern<SPIRV_IAddOp, LLVM_AddOp>;
def : DirectConversionPattern<SPIRV_ISubOp, LLVM_SubOp>;
def : DirectConversionPattern<SPIRV_IMulOp, LLVM_MulOp>;
def : DirectConversionPattern<SPIRV_SDivOp, LLVM_SDivOp>;
def : DirectConversionPattern<SPIRV_UDivOp, LLVM_UDivOp>;
def : DirectConversionPattern<SPIRV_SRemOp, LLVM_SRemOp>;
def : DirectConversionPattern<SPIRV_UModOp, LLVM_URemOp>;
def : DirectConversionPattern<SPIRV_FAddOp, LLVM_FAddOp>;
def : DirectConversionPattern<SPIRV_FSubOp, LLVM_FSubOp>;
def : DirectConversionPattern<SPIRV_FMulOp, LLVM_FMulOp>;
def : DirectConversionPattern<SPIRV_FDivOp, LLVM_FDivOp>;
def : DirectConversionPattern<SPIRV_FRemOp, LLVM_FRemOp>;
def : DirectConversionPattern<SPIRV_FNegateOp, LLVM_FNegOp>;
def : Pat<(SPIRV_SNegateOp $x), (LLVM_SubOp (LLVM_Int<0> $x), $x)>;

// A remainder whose sign is not the divisor's moves by one divisor.
def : Pattern<(SPIRV_SModOp $a, $b), [
  (LLVM_SRemOp:$rest $a, $b), (LLVM_Int<0>:$zero $a),
  (LLVM_AndOp:$moves (LLVM_ICmpOp "ne", $rest, $zero), (LLVM_ICmpOp "slt", (LLVM_XOrOp $rest, $b), $zero)),
  (LLVM_SelectOp $moves, (LLVM_AddOp $rest, $b), $rest)]>;
def : Pattern<(SPIRV_FModOp $a, $b), [
  (LLVM_FRemOp:$rest $a, $b), (LLVM_CopySignOp:$signed $rest, $b),
  (LLVM_SelectOp (LLVM_FCmpOp "one", $rest, $signed), (LLVM_FAddOp $rest, $b), $signed)]>;

// What would be a subnormal f16 becomes zero.
def : Pattern<(SPIRV_QuantizeToF16Op $x), [
  (LLVM_FPExtOp:$rounded (LLVM_FPTruncOp $x, (returnType (withElement $x, F16)))),
  (LLVM_FCmpOp:$tiny "olt", (LLVM_FAbsOp $rounded), (LLVM_Real<"6.103515625e-5"> $x)),
  (LLVM_SelectOp $tiny, (LLVM_CopySignOp (LLVM_Real<"0"> $x), $x), $rounded)]>;

def : Pat<(SPIRV_IAddCarryOp:$root $a, $b),
          (LLVM_Pair (typeOf $root), (LLVM_AddOp:$sum $a, $b), (LLVM_Unsigned (LLVM_ICmpOp "ult", $sum, $a), $a))>;
def : Pat<(SPIRV_ISubBorrowOp:$root $a, $b),
          (LLVM_Pair (typeOf $root), (LLVM_SubOp $a, $b), (LLVM_Unsigned (LLVM_ICmpOp "ult", $a, $b), $a))>;

class LLVM_ExtendedProduct<Op from, Op extend> : Pattern<(from:$root $a, $b), [
  (Helper<"number::doubled">:$wide $a),
  (LLVM_MulOp:$product (extend $a, (returnType $wide)), (extend $b, (returnType $wide))),
  (LLVM_LShrOp:$high $product, (LLVM_Unsigned (LLVM_Width $a), $product)),
  (LLVM_Pair (typeOf $root), (LLVM_MulOp $a, $b), (LLVM_Unsigned $high, $a))]>;
def : LLVM_ExtendedProduct<SPIRV_SMulExtendedOp, LLVM_SExtOp>;
def : LLVM_ExtendedProduct<SPIRV_UMulExtendedOp, LLVM_ZExtOp>;

def : Pat<(SPIRV_DotOp $a, $b), (LLVM_Reduce<LLVM_FAddOp> (LLVM_FMulOp $a, $b))>;
def : Pat<(SPIRV_VectorTimesScalarOp $vector, $scalar), (LLVM_FMulOp $vector, (LLVM_Splat $scalar, $vector))>;

def : DirectConversionPattern<SPIRV_BitwiseAndOp, LLVM_AndOp>;
def : DirectConversionPattern<SPIRV_BitwiseOrOp, LLVM_OrOp>;
def : DirectConversionPattern<SPIRV_BitwiseXorOp, LLVM_XOrOp>;
def : DirectConversionPattern<SPIRV_BitReverseOp, LLVM_BitReverseOp>;
def : DirectConversionPattern<SPIRV_BitCountOp, LLVM_CtPopOp>;
def : NotPattern<SPIRV_NotOp>;
defm : ShiftPattern<SPIRV_ShiftLeftLogicalOp, LLVM_ShlOp>;
defm : ShiftPattern<SPIRV_ShiftRightLogicalOp, LLVM_LShrOp>;
defm : ShiftPattern<SPIRV_ShiftRightArithmeticOp, LLVM_AShrOp>;

// A field may be empty or fill its word, but LLVM has no shift by the whole width: so an empty one is a case apart.
defvar LLVM_FieldParts = [
  (LLVM_Splat:$start (LLVM_Unsigned $offset, $base), $base), (LLVM_Splat:$length (LLVM_Unsigned $count, $base), $base),
  (LLVM_SubOp:$spare (LLVM_Width $base), $length), (LLVM_ICmpOp:$empty "eq", $length, (LLVM_Int<0>:$zero $base))];
class LLVM_FieldExtract<Op from, Op shift> : Pattern<(from $base, $offset, $count), !listconcat(LLVM_FieldParts, [
  (LLVM_SelectOp $empty, $zero, (shift (LLVM_ShlOp $base, (LLVM_SubOp $spare, $start)), $spare))])>;
def : LLVM_FieldExtract<SPIRV_BitFieldSExtractOp, LLVM_AShrOp>;
def : LLVM_FieldExtract<SPIRV_BitFieldUExtractOp, LLVM_LShrOp>;
def : Pattern<(SPIRV_BitFieldInsertOp $base, $insert, $offset, $count), !listconcat(LLVM_FieldParts, [
  (LLVM_ShlOp:$mask (LLVM_LShrOp (LLVM_Int<-1> $base), $spare), $start),
  (LLVM_AndOp:$changes (LLVM_XOrOp $base, (LLVM_ShlOp $insert, $start)), $mask),
  (LLVM_SelectOp $empty, $base, (LLVM_XOrOp $base, $changes))])>;

multiclass LLVM_IntegerDot<Op plain, Op accumulating, Op first, Op second, Op add> {
  defvar dot = (LLVM_Reduce<LLVM_AddOp> (LLVM_MulOp (LLVM_Factors<first> $a, (typeOf $root)),
                                                    (LLVM_Factors<second> $b, (typeOf $root))));
  def : Pat<(plain:$root $a, $b), dot>;
  def : Pat<(accumulating:$root $a, $b, $accumulator), (add dot, $accumulator)>;
}
defm : LLVM_IntegerDot<SPIRV_SDotOp, SPIRV_SDotAccSatOp, LLVM_SExtOp, LLVM_SExtOp, LLVM_SAddSatOp>;
defm : LLVM_IntegerDot<SPIRV_UDotOp, SPIRV_UDotAccSatOp, LLVM_ZExtOp, LLVM_ZExtOp, LLVM_UAddSatOp>;
defm : LLVM_IntegerDot<SPIRV_SUDotOp, SPIRV_SUDotAccSatOp, LLVM_SExtOp, LLVM_ZExtOp, LLVM_SAddSatOp>;

def : LLVM_Computed<SPIRV_MatrixTimesVectorOp, "matrix::times_vector">;
def : LLVM_Computed<SPIRV_MatrixTimesMatrixOp, "matrix::times_matrix">;
def : LLVM_Computed<SPIRV_MatrixTimesScalarOp, "matrix::times_scalar">;
def : LLVM_Computed<SPIRV_OuterProductOp, "matrix::outer_product">;
def : LLVM_Computed<SPIRV_TransposeOp, "matrix::transpose">;
def : Pat<(SPIRV_VectorTimesMatrixOp $vector, $matrix),
          (Helper<"matrix::times_vector"> (Helper<"matrix::transpose"> $matrix), $vector)>;
