// Arithmetic, bit operations, integer dot products and matrices.
#ifndef OPWRIGHT_SPIRV_ARITHMETIC
#define OPWRIGHT_SPIRV_ARITHMETIC

include "spirv/formulas.td"

class SPIRV_BinaryOp<string name, string text, TypeConstraint type, list<Trait> traits = []>
    : SPIRV_CoreOp<name, text, !listconcat(traits, [SPIRV_Elementwise])> {
  let arguments = (ins type:$operand1, type:$operand2);
  let results = (outs type:$result);
  let assemblyFormat = SPIRV_ResultTypeFormat;
}

class SPIRV_UnaryOp<string name, string text, TypeConstraint type, string format = SPIRV_UnaryFormat>
    : SPIRV_CoreOp<name, text, [SPIRV_Elementwise]> {
  let arguments = (ins type:$operand);
  let results = (outs type:$result);
  let assemblyFormat = format;
}

def SPIRV_FAddOp : SPIRV_BinaryOp<"FAdd",
    "The sum of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", SPIRV_FloatValues, [Commutative]> {
  let meaning = (f_add $operand1, $operand2);
}
def SPIRV_FSubOp : SPIRV_BinaryOp<"FSub",
    "The difference of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", SPIRV_FloatValues> {
  let meaning = (f_sub $operand1, $operand2);
}
def SPIRV_FMulOp : SPIRV_BinaryOp<"FMul",
    "The product of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", SPIRV_FloatValues, [Commutative]> {
  let meaning = (f_mul $operand1, $operand2);
}
def SPIRV_FDivOp : SPIRV_BinaryOp<"FDiv",
    "The quotient of floats. Zero over zero is NaN, and another number over zero an infinity.", SPIRV_FloatValues> {
  let meaning = (f_div $operand1, $operand2);
}
def SPIRV_FModOp : SPIRV_BinaryOp<"FMod",
    "Float remainder, with the divisor's sign. A divisor of zero gives poison.", SPIRV_Floats> {
  let meaning = (roughly (ite (f_lt (f_mul (f_rem:$rest $operand1, $operand2), (f_copy_sign 1, $operand2)), 0),
                              (f_add $rest, $operand2), (f_copy_sign $rest, $operand2)));
  let poisonIf = (f_eq $operand2, 0);
}
def SPIRV_FRemOp : SPIRV_BinaryOp<"FRem",
    "Float remainder, with the dividend's sign. A divisor of zero gives poison.", SPIRV_Floats> {
  let meaning = (roughly (f_rem $operand1, $operand2));
  let poisonIf = (f_eq $operand2, 0);
}
def SPIRV_FNegateOp : SPIRV_UnaryOp<"FNegate",
    "Flips a float's sign, also that of a zero.", SPIRV_FloatValues, SPIRV_ResultTypeFormat> {
  let meaning = (f_neg $operand);
}
def SPIRV_QuantizeToF16Op
    : SPIRV_UnaryOp<"QuantizeToF16", "Rounds to what an f16 can hold.", SPIRV_ScalarOrVectorOf<F32>> {
  let meaning = (ite (f_is_subnormal (f_convert:$half $operand, F16)),
                     (one_of (f_copy_sign:$zero 0, $operand), (f_neg $zero)), (f_convert $half, $operand));
}

// Whether an operation wraps in a way that a decoration rules out.
class SPIRV_Wraps<MeaningOperator signed, MeaningOperator unsigned, dag second = (u_resize $operand2, $operand1)> {
  dag test = (i_or (breaks (attached "no_signed_wrap"), (signed $operand1, second)),
                   (breaks (attached "no_unsigned_wrap"), (unsigned $operand1, second)));
}
class SPIRV_WrappingOp<string name, string text, MeaningOperator word, MeaningOperator signed, MeaningOperator unsigned,
                       list<Trait> traits = []> : SPIRV_BinaryOp<name, text, SPIRV_IntegerValues, traits> {
  let meaning = (word $operand1, $operand2);
  let poisonIf = SPIRV_Wraps<signed, unsigned>.test;
}
def SPIRV_IAddOp : SPIRV_WrappingOp<"IAdd",
    "The sum. It wraps, and is poison if a decoration rules that out.", i_add, s_add_wraps, u_add_wraps, [Commutative]>;
def SPIRV_ISubOp : SPIRV_WrappingOp<"ISub",
    "The difference. It wraps, and is poison if a decoration rules that out.", i_sub, s_sub_wraps, u_lt>;
def SPIRV_IMulOp : SPIRV_WrappingOp<"IMul",
    "The product. It wraps, and is poison if a decoration rules that out.", i_mul, s_mul_wraps, u_mul_wraps, [Commutative]>;
def SPIRV_SDivOp : SPIRV_BinaryOp<"SDiv",
    "Signed quotient, rounded toward zero. A divisor of zero, or the least integer over -1, is undefined behaviour.", SPIRV_IntegerValues> {
  let meaning = (s_div $operand1, $operand2);
  let undefinedIf = (s_cannot_divide $operand1, $operand2);
}
def SPIRV_UDivOp : SPIRV_BinaryOp<"UDiv",
    "Unsigned quotient, rounded down. A divisor of zero is undefined behaviour.", SPIRV_IntegerValues> {
  let meaning = (u_div $operand1, $operand2);
  let undefinedIf = (i_eq $operand2, 0);
}
def SPIRV_SModOp : SPIRV_BinaryOp<"SMod",
    "Signed remainder, with the divisor's sign. A divisor of zero, or the least integer over -1, is undefined behaviour.", SPIRV_Integers> {
  let meaning = (ite (s_rounds_up $operand1, $operand2), (i_add (s_rem:$rest $operand1, $operand2), $operand2), $rest);
  let undefinedIf = (s_cannot_divide $operand1, $operand2);
}
def SPIRV_SRemOp : SPIRV_BinaryOp<"SRem",
    "Signed remainder, with the dividend's sign. A divisor of zero, or the least integer over -1, is undefined behaviour.", SPIRV_Integers> {
  let meaning = (s_rem $operand1, $operand2);
  let undefinedIf = (s_cannot_divide $operand1, $operand2);
}
def SPIRV_UModOp : SPIRV_BinaryOp<"UMod", "Unsigned remainder. A divisor of zero is undefined behaviour.", SPIRV_Integers> {
  let meaning = (u_rem $operand1, $operand2);
  let undefinedIf = (i_eq $operand2, 0);
}
def SPIRV_SNegateOp : SPIRV_UnaryOp<"SNegate",
    "Subtracts from zero. The least integer wraps to itself.", SPIRV_IntegerValues, SPIRV_ResultTypeFormat> {
  let meaning = (i_neg $operand);
}

class SPIRV_ExtendedOp<string name, string text, list<Trait> traits = []>
    : SPIRV_CoreOp<name, text, !listconcat(traits, [Pure, MixedSignedness, SameTypeOperands,
        TypesMatchWith<"the result is a struct of two members with the operands' type", "result", "operand1",
                       "arithmetic::half_of_pair">])> {
  let arguments = (ins SPIRV_Integers:$operand1, SPIRV_Integers:$operand2);
  let results = (outs SPIRV_StructType:$result);
  let assemblyFormat = "attr-dict operands `:` type($result)";
}

def SPIRV_IAddCarryOp : SPIRV_ExtendedOp<"IAddCarry", "A wrapping sum and its carry.", [Commutative]> {
  let meaning = (v_parts (i_add $operand1, $operand2), (u_resize (u_add_wraps $operand1, $operand2), $operand1));
}
def SPIRV_ISubBorrowOp : SPIRV_ExtendedOp<"ISubBorrow", "A wrapping difference and its borrow."> {
  let meaning = (v_parts (i_sub $operand1, $operand2), (u_resize (u_lt $operand1, $operand2), $operand1));
}
def SPIRV_SMulExtendedOp : SPIRV_ExtendedOp<"SMulExtended", "Both halves of a signed product.", [Commutative]> {
  let meaning = (v_parts (i_mul $operand1, $operand2), (s_mul_high $operand1, $operand2));
}
def SPIRV_UMulExtendedOp : SPIRV_ExtendedOp<"UMulExtended", "Both halves of an unsigned product.", [Commutative]> {
  let meaning = (v_parts (i_mul $operand1, $operand2), (u_mul_high $operand1, $operand2));
}

def SPIRV_DotOp : SPIRV_CoreOp<"Dot", "The dot product of floats. A device may sum the products in any order.",
    [Pure, SameTypeOperands, ElementTypeOf<"vector1", "result">]> {
  let arguments = (ins SPIRV_VectorOf<SPIRV_AnyFloat>:$vector1, SPIRV_VectorOf<SPIRV_AnyFloat>:$vector2);
  let results = (outs SPIRV_AnyFloat:$result);
  let assemblyFormat = "operands attr-dict `:` type($vector1) `->` type($result)";
  let meaning = (SPIRV_DotProduct $vector1, $vector2);
}

def SPIRV_VectorTimesScalarOp : SPIRV_CoreOp<"VectorTimesScalar", "Multiplies each element of a vector by one float.",
    [Pure, AllTypesMatch<["vector", "result"]>, ElementTypeOf<"vector", "scalar">]> {
  let arguments = (ins SPIRV_VectorOf<SPIRV_Float>:$vector, SPIRV_Float:$scalar);
  let results = (outs SPIRV_VectorOf<SPIRV_Float>:$result);
  let assemblyFormat = "operands attr-dict `:` `(` type(operands) `)` `->` type($result)";
  let meaning = (f_mul $vector, $scalar);
}

def SPIRV_BitwiseAndOp : SPIRV_BinaryOp<"BitwiseAnd",
    "The bits that are set in both integers.", SPIRV_Integers, [Commutative]> {
  let meaning = (i_and $operand1, $operand2);
}
def SPIRV_BitwiseOrOp : SPIRV_BinaryOp<"BitwiseOr",
    "The bits that are set in either integer.", SPIRV_Integers, [Commutative]> {
  let meaning = (i_or $operand1, $operand2);
}
def SPIRV_BitwiseXorOp : SPIRV_BinaryOp<"BitwiseXor", "The bits set in just one.", SPIRV_Integers, [Commutative]> {
  let meaning = (i_xor $operand1, $operand2);
}
def SPIRV_NotOp : SPIRV_UnaryOp<"Not",
    "Flips every bit of an integer, so 0 becomes -1.", SPIRV_Integers> { let meaning = (i_not $operand); }
def SPIRV_BitReverseOp : SPIRV_UnaryOp<"BitReverse", "Reverses the order of the bits.", SPIRV_Integers> {
  let meaning = (i_reverse $operand);
}
def SPIRV_BitCountOp : SPIRV_CoreOp<"BitCount", "Counts the bits that are set.", [SPIRV_Elementwise, SPIRV_Narrow]> {
  let arguments = (ins SPIRV_Integers:$operand);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = SPIRV_UnaryFormat;
  let meaning = (i_ones $operand);
}

class SPIRV_ShiftOp<string name, string text> : SPIRV_CoreOp<name, text,
    [Pure, MixedSignedness, SameOperandsAndResultShape, AllTypesMatch<["operand1", "result"]>]> {
  let arguments = (ins SPIRV_Integers:$operand1, SPIRV_Integers:$operand2);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "operands attr-dict `:` type($operand1) `,` type($operand2)";
}

class SPIRV_Shift<string name, string text, MeaningOperator word>
    : SPIRV_ShiftOp<name, text # " A shift by the width or more is poison."> {
  let meaning = (word $operand1, (u_resize $operand2, $operand1));
  let poisonIf = (i_shifts_out $operand1, $operand2);
}
def SPIRV_ShiftLeftLogicalOp : SPIRV_Shift<"ShiftLeftLogical", "Shifts left.", i_shl> {
  let poisonIf = (i_or (i_shifts_out $operand1, $operand2), SPIRV_Wraps<s_shl_wraps, u_shl_wraps>.test);
}
def SPIRV_ShiftRightLogicalOp : SPIRV_Shift<"ShiftRightLogical", "Shifts right, filling with zeros.", u_shr>;
def SPIRV_ShiftRightArithmeticOp : SPIRV_Shift<"ShiftRightArithmetic", "Shifts right, filling with the sign.", s_shr>;

class SPIRV_BitFieldOp<string name, string text, dag values, list<string> same>
    : SPIRV_CoreOp<name, text, [Pure, MixedSignedness, AllTypesMatch<same>]> {
  let arguments = !con(values, (ins SPIRV_Integer:$offset, SPIRV_Integer:$count));
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)";
}

// The lowest `b` bits, in the type of `a`.
def SPIRV_LowBits : MeaningOfTwo<(i_not (i_shl (typed_like -1, $a), (u_resize $b, $a)))>;
def SPIRV_FieldOverruns : MeaningOfThree<(u_gt (u_add_saturated (u_resize $b, I64), (u_resize $c, I64)), (width_of $a))>;
def SPIRV_BitFieldInsertOp : SPIRV_BitFieldOp<"BitFieldInsert",
    "`base`, with `count` bits from `offset` on replaced by the lowest of `insert`. A run that ends beyond the width is poison.",
  (ins SPIRV_Integers:$base, SPIRV_Integers:$insert), ["base", "insert", "result"]> {
  let meaning = (i_xor $base, (i_and (i_xor $base, (i_shl $insert, (u_resize:$by $offset, $base))),
                                     (i_shl (SPIRV_LowBits $base, $count), $by)));
  let poisonIf = (SPIRV_FieldOverruns $base, $offset, $count);
}
def SPIRV_BitFieldSExtractOp : SPIRV_BitFieldOp<"BitFieldSExtract",
    "`count` bits from `offset` on, sign-extended; 0 for none. A run that ends beyond the width is poison.",
  (ins SPIRV_Integers:$base), ["base", "result"]> {
  let meaning = (ite (i_eq $count, 0), 0, (s_shr (i_shl (u_shr $base, (u_resize $offset, $base)),
                                                         (i_sub:$spare (width_of $base), (u_resize $count, $base))), $spare));
  let poisonIf = (SPIRV_FieldOverruns $base, $offset, $count);
}
def SPIRV_BitFieldUExtractOp : SPIRV_BitFieldOp<"BitFieldUExtract",
    "`count` bits from `offset` on, zero-extended; 0 for none. A run that ends beyond the width is poison.",
  (ins SPIRV_Integers:$base), ["base", "result"]> {
  let meaning = (i_and (u_shr $base, (u_resize $offset, $base)), (SPIRV_LowBits $base, $count));
  let poisonIf = (SPIRV_FieldOverruns $base, $offset, $count);
}

class SPIRV_IntegerDotOp<string name, string text, dag more, list<Trait> traits> : SPIRV_CoreOp<name, text,
    !listconcat(traits, [Pure, MixedSignedness, AllTypesMatch<["vector1", "vector2"]>,
                         SPIRV_NeedsByType<"needs::for_dot_product">,
                         Verify<"arithmetic::integer_dot", (args $vector1, $format, $result)>])> {
  let arguments = !con((ins SPIRV_Integers:$vector1, SPIRV_Integers:$vector2), more,
                       (ins OptionalAttr<SPIRV_PackedVectorFormat>:$format));
  let results = (outs SPIRV_Integer:$result);
  let assemblyFormat = "$vector1 `,` $vector2 " # !if(!empty(more), "", "`,` $accumulator ")
                     # "(`,` $format^)? attr-dict `:` type($vector1) `->` type($result)";
}

// A scalar holds four bytes.
def SPIRV_Unpacked : MeaningOfOne<(ite (i_eq (v_count $a), 1), (v_regroup $a, I8), $a)>;

foreach kind = [["S", "signed", "s", "s"], ["U", "unsigned", "u", "u"], ["SU", "signed by unsigned", "s", "u"]] in {
  defvar first = (!cast<MeaningOperator>(kind[2] # "_resize") (SPIRV_Unpacked $vector1), $result);
  defvar second = (!cast<MeaningOperator>(kind[3] # "_resize") (SPIRV_Unpacked $vector2), $result);
  def SPIRV_#kind[0]#DotOp : SPIRV_IntegerDotOp<kind[0] # "Dot", "The wrapping dot product of " # kind[1] # " integers.",
      (ins), !if(!eq(kind[0], "SU"), []<Trait>, [Commutative])> {
    let meaning = (v_reduce (i_add $so_far, $next), (i_mul first, second));
  }
  def SPIRV_#kind[0]#DotAccSatOp : SPIRV_IntegerDotOp<kind[0] # "DotAccSat",
      "Adds the dot product of " # kind[1] # " integers, saturating. It is poison if the product itself overflows.",
      (ins SPIRV_Integer:$accumulator), [AllTypesMatch<["accumulator", "result"]>]> {
    let meaning = (!cast<MeaningOperator>(kind[2] # "_add_saturated") $accumulator, (v_reduce
      (poison_if (!cast<MeaningOperator>(kind[2] # "_add_wraps") $so_far, $next), (i_add $so_far, $next)),
      (poison_if (!cast<MeaningOperator>(kind[2] # "_mul_wraps") first, second), (i_mul first, second))));
  }
}

// The first operand, as a row if it is a vector, times the second, as a column if it is a vector.
class SPIRV_ProductOp<string name, string text, dag factors, TypeConstraint type>
    : SPIRV_CoreOp<name, text, [Pure, Verify<"arithmetic::product">]> {
  let arguments = factors;
  let results = (outs type:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
}

defvar SPIRV_FloatVector = SPIRV_VectorOf<SPIRV_Float>;
def SPIRV_Transformed : MeaningOfTwo<(roughly (v_sum (v_each:$i (v_count $b), (f_mul (v_part $a, $i), (v_part $b, $i)))))>;
def SPIRV_MatrixTimesMatrixOp : SPIRV_ProductOp<"MatrixTimesMatrix",
    "The product of two matrices. Each sum may be taken in any order.",
  (ins SPIRV_MatrixType:$leftmatrix, SPIRV_MatrixType:$rightmatrix), SPIRV_MatrixType> {
  let meaning = (v_each:$i (v_count $rightmatrix), (SPIRV_Transformed $leftmatrix, (v_part $rightmatrix, $i)));
}
def SPIRV_MatrixTimesVectorOp : SPIRV_ProductOp<"MatrixTimesVector",
    "A matrix times a column. Each sum may be taken in any order.",
  (ins SPIRV_MatrixType:$matrix, SPIRV_FloatVector:$vector), SPIRV_FloatVector> {
  let meaning = (SPIRV_Transformed $matrix, $vector);
}
def SPIRV_VectorTimesMatrixOp : SPIRV_ProductOp<"VectorTimesMatrix",
    "A row times a matrix. Each sum may be taken in any order.",
  (ins SPIRV_FloatVector:$vector, SPIRV_MatrixType:$matrix), SPIRV_FloatVector> {
  let meaning = (v_each:$i (v_count $matrix), (SPIRV_DotProduct $vector, (v_part $matrix, $i)));
}

def SPIRV_OuterProductOp : SPIRV_CoreOp<"OuterProduct", "The matrix that is a column times a row.", [Pure,
    TypeDerivedFrom<"the result has a column like 'vector1' for each element of 'vector2'", ["vector1", "vector2"],
                    "result", "arithmetic::outer_product">]> {
  let arguments = (ins SPIRV_FloatVector:$vector1, SPIRV_FloatVector:$vector2);
  let results = (outs SPIRV_MatrixType:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
  let meaning = (v_each:$i (v_count $vector2), (f_mul $vector1, (v_part $vector2, $i)));
}

def SPIRV_TransposeOp : SPIRV_CoreOp<"Transpose", "The matrix whose rows are the columns of the operand.",
    [Pure, TypesMatchWith<"the result has the transposed shape", "matrix", "result", "arithmetic::transposed">]> {
  let arguments = (ins SPIRV_MatrixType:$matrix);
  let results = (outs SPIRV_MatrixType:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
  let meaning = (v_transpose $matrix);
}

defvar SPIRV_AnyMatrix = AnyTypeOf<[SPIRV_MatrixType, SPIRV_CooperativeMatrixType]>;
def SPIRV_MatrixTimesScalarOp : SPIRV_CoreOp<"MatrixTimesScalar", "Multiplies each element of a matrix by one scalar.",
    [Pure, SPIRV_Narrow, AllTypesMatch<["matrix", "result"]>,
     TypesMatchWith<"'scalar' has the type of the matrix's elements", "matrix", "scalar", "arithmetic::component">]> {
  let arguments = (ins SPIRV_AnyMatrix:$matrix, SPIRV_Float:$scalar);
  let results = (outs SPIRV_AnyMatrix:$result);
  let assemblyFormat = "operands attr-dict `:` type($matrix) `,` type($scalar)";
  let meaning = (f_mul $matrix, $scalar);
}

#endif
