// Arithmetic, bit operations, integer dot products and matrices.
#ifndef OPWRIGHT_SPIRV_ARITHMETIC
#define OPWRIGHT_SPIRV_ARITHMETIC

include "spirv/types.td"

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

def SPIRV_FAddOp : SPIRV_BinaryOp<"FAdd", "Float sum.", SPIRV_FloatValues, [Commutative]>;
def SPIRV_FSubOp : SPIRV_BinaryOp<"FSub", "Float difference.", SPIRV_FloatValues>;
def SPIRV_FMulOp : SPIRV_BinaryOp<"FMul", "Float product.", SPIRV_FloatValues, [Commutative]>;
def SPIRV_FDivOp : SPIRV_BinaryOp<"FDiv", "Float quotient.", SPIRV_FloatValues>;
def SPIRV_FModOp : SPIRV_BinaryOp<"FMod", "Float remainder, with the divisor's sign.", SPIRV_Floats>;
def SPIRV_FRemOp : SPIRV_BinaryOp<"FRem", "Float remainder, with the dividend's sign.", SPIRV_Floats>;
def SPIRV_FNegateOp : SPIRV_UnaryOp<"FNegate", "Flips a float's sign.", SPIRV_FloatValues, SPIRV_ResultTypeFormat>;
def SPIRV_QuantizeToF16Op
    : SPIRV_UnaryOp<"QuantizeToF16", "Rounds to what an f16 can hold.", SPIRV_ScalarOrVectorOf<F32>>;

def SPIRV_IAddOp : SPIRV_BinaryOp<"IAdd", "Wrapping sum.", SPIRV_IntegerValues, [Commutative]>;
def SPIRV_ISubOp : SPIRV_BinaryOp<"ISub", "Wrapping difference.", SPIRV_IntegerValues>;
def SPIRV_IMulOp : SPIRV_BinaryOp<"IMul", "Wrapping product.", SPIRV_IntegerValues, [Commutative]>;
def SPIRV_SDivOp : SPIRV_BinaryOp<"SDiv", "Signed quotient, rounded toward zero.", SPIRV_IntegerValues>;
def SPIRV_UDivOp : SPIRV_BinaryOp<"UDiv", "Unsigned quotient.", SPIRV_IntegerValues>;
def SPIRV_SModOp : SPIRV_BinaryOp<"SMod", "Signed remainder, with the divisor's sign.", SPIRV_Integers>;
def SPIRV_SRemOp : SPIRV_BinaryOp<"SRem", "Signed remainder, with the dividend's sign.", SPIRV_Integers>;
def SPIRV_UModOp : SPIRV_BinaryOp<"UMod", "Unsigned remainder.", SPIRV_Integers>;
def SPIRV_SNegateOp : SPIRV_UnaryOp<"SNegate", "Subtracts from zero.", SPIRV_IntegerValues, SPIRV_ResultTypeFormat>;

class SPIRV_ExtendedOp<string name, string text, list<Trait> traits = []>
    : SPIRV_CoreOp<name, text, !listconcat(traits, [Pure, MixedSignedness, SameTypeOperands,
        TypesMatchWith<"the result is a struct of two members with the operands' type", "result", "operand1",
                       "arithmetic::half_of_pair">])> {
  let arguments = (ins SPIRV_Integers:$operand1, SPIRV_Integers:$operand2);
  let results = (outs SPIRV_StructType:$result);
  let assemblyFormat = "attr-dict operands `:` type($result)";
}

def SPIRV_IAddCarryOp : SPIRV_ExtendedOp<"IAddCarry", "A wrapping sum and its carry.", [Commutative]>;
def SPIRV_ISubBorrowOp : SPIRV_ExtendedOp<"ISubBorrow", "A wrapping difference and its borrow.">;
def SPIRV_SMulExtendedOp : SPIRV_ExtendedOp<"SMulExtended", "Both halves of a signed product.", [Commutative]>;
def SPIRV_UMulExtendedOp : SPIRV_ExtendedOp<"UMulExtended", "Both halves of an unsigned product.", [Commutative]>;

def SPIRV_DotOp : SPIRV_CoreOp<"Dot", "The dot product of floats.",
    [Pure, SameTypeOperands, ElementTypeOf<"vector1", "result">]> {
  let arguments = (ins SPIRV_VectorOf<SPIRV_AnyFloat>:$vector1, SPIRV_VectorOf<SPIRV_AnyFloat>:$vector2);
  let results = (outs SPIRV_AnyFloat:$result);
  let assemblyFormat = "operands attr-dict `:` type($vector1) `->` type($result)";
}

def SPIRV_VectorTimesScalarOp : SPIRV_CoreOp<"VectorTimesScalar", "Scales a vector.",
    [Pure, AllTypesMatch<["vector", "result"]>, ElementTypeOf<"vector", "scalar">]> {
  let arguments = (ins SPIRV_VectorOf<SPIRV_Float>:$vector, SPIRV_Float:$scalar);
  let results = (outs SPIRV_VectorOf<SPIRV_Float>:$result);
  let assemblyFormat = "operands attr-dict `:` `(` type(operands) `)` `->` type($result)";
}

def SPIRV_BitwiseAndOp : SPIRV_BinaryOp<"BitwiseAnd", "The bits set in both.", SPIRV_Integers, [Commutative]>;
def SPIRV_BitwiseOrOp : SPIRV_BinaryOp<"BitwiseOr", "The bits set in either.", SPIRV_Integers, [Commutative]>;
def SPIRV_BitwiseXorOp : SPIRV_BinaryOp<"BitwiseXor", "The bits set in just one.", SPIRV_Integers, [Commutative]>;
def SPIRV_NotOp : SPIRV_UnaryOp<"Not", "Flips every bit.", SPIRV_Integers>;
def SPIRV_BitReverseOp : SPIRV_UnaryOp<"BitReverse", "Reverses the order of the bits.", SPIRV_Integers>;
def SPIRV_BitCountOp : SPIRV_CoreOp<"BitCount", "Counts the bits that are set.", [SPIRV_Elementwise, SPIRV_Narrow]> {
  let arguments = (ins SPIRV_Integers:$operand);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = SPIRV_UnaryFormat;
}

class SPIRV_ShiftOp<string name, string text> : SPIRV_CoreOp<name, text,
    [Pure, MixedSignedness, SameOperandsAndResultShape, AllTypesMatch<["operand1", "result"]>]> {
  let arguments = (ins SPIRV_Integers:$operand1, SPIRV_Integers:$operand2);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "operands attr-dict `:` type($operand1) `,` type($operand2)";
}

def SPIRV_ShiftLeftLogicalOp : SPIRV_ShiftOp<"ShiftLeftLogical", "Shifts left.">;
def SPIRV_ShiftRightLogicalOp : SPIRV_ShiftOp<"ShiftRightLogical", "Shifts right, filling with zeros.">;
def SPIRV_ShiftRightArithmeticOp : SPIRV_ShiftOp<"ShiftRightArithmetic", "Shifts right, filling with the sign.">;

class SPIRV_BitFieldOp<string name, string text, dag values, list<string> same>
    : SPIRV_CoreOp<name, text, [Pure, MixedSignedness, AllTypesMatch<same>]> {
  let arguments = !con(values, (ins SPIRV_Integer:$offset, SPIRV_Integer:$count));
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)";
}

def SPIRV_BitFieldInsertOp : SPIRV_BitFieldOp<"BitFieldInsert", "Replaces a run of bits.",
  (ins SPIRV_Integers:$base, SPIRV_Integers:$insert), ["base", "insert", "result"]>;
def SPIRV_BitFieldSExtractOp : SPIRV_BitFieldOp<"BitFieldSExtract", "A run of bits, sign-extended.",
  (ins SPIRV_Integers:$base), ["base", "result"]>;
def SPIRV_BitFieldUExtractOp : SPIRV_BitFieldOp<"BitFieldUExtract", "A run of bits, zero-extended.",
  (ins SPIRV_Integers:$base), ["base", "result"]>;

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

foreach kind = [["S", "signed"], ["U", "unsigned"], ["SU", "signed by unsigned"]] in {
  def SPIRV_#kind[0]#DotOp : SPIRV_IntegerDotOp<kind[0] # "Dot", "The dot product of " # kind[1] # " integers.", (ins),
    !if(!eq(kind[0], "SU"), []<Trait>, [Commutative])>;
  def SPIRV_#kind[0]#DotAccSatOp : SPIRV_IntegerDotOp<kind[0] # "DotAccSat",
    "Adds the dot product of " # kind[1] # " integers, saturating.", (ins SPIRV_Integer:$accumulator),
    [AllTypesMatch<["accumulator", "result"]>]>;
}

// The first operand, as a row if it is a vector, times the second, as a column if it is a vector.
class SPIRV_ProductOp<string name, string text, dag factors, TypeConstraint type>
    : SPIRV_CoreOp<name, text, [Pure, Verify<"arithmetic::product">]> {
  let arguments = factors;
  let results = (outs type:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
}

defvar SPIRV_FloatVector = SPIRV_VectorOf<SPIRV_Float>;
def SPIRV_MatrixTimesMatrixOp : SPIRV_ProductOp<"MatrixTimesMatrix", "The product of two matrices.",
  (ins SPIRV_MatrixType:$leftmatrix, SPIRV_MatrixType:$rightmatrix), SPIRV_MatrixType>;
def SPIRV_MatrixTimesVectorOp : SPIRV_ProductOp<"MatrixTimesVector", "A matrix times a column.",
  (ins SPIRV_MatrixType:$matrix, SPIRV_FloatVector:$vector), SPIRV_FloatVector>;
def SPIRV_VectorTimesMatrixOp : SPIRV_ProductOp<"VectorTimesMatrix", "A row times a matrix.",
  (ins SPIRV_FloatVector:$vector, SPIRV_MatrixType:$matrix), SPIRV_FloatVector>;

def SPIRV_OuterProductOp : SPIRV_CoreOp<"OuterProduct", "A column times a row.", [Pure,
    TypeDerivedFrom<"the result has a column like 'vector1' for each element of 'vector2'", ["vector1", "vector2"],
                    "result", "arithmetic::outer_product">]> {
  let arguments = (ins SPIRV_FloatVector:$vector1, SPIRV_FloatVector:$vector2);
  let results = (outs SPIRV_MatrixType:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
}

def SPIRV_TransposeOp : SPIRV_CoreOp<"Transpose", "Swaps rows and columns.",
    [Pure, TypesMatchWith<"the result has the transposed shape", "matrix", "result", "arithmetic::transposed">]> {
  let arguments = (ins SPIRV_MatrixType:$matrix);
  let results = (outs SPIRV_MatrixType:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
}

defvar SPIRV_AnyMatrix = AnyTypeOf<[SPIRV_MatrixType, SPIRV_CooperativeMatrixType]>;
def SPIRV_MatrixTimesScalarOp : SPIRV_CoreOp<"MatrixTimesScalar", "Scales a matrix.",
    [Pure, SPIRV_Narrow, AllTypesMatch<["matrix", "result"]>,
     TypesMatchWith<"'scalar' has the type of the matrix's elements", "matrix", "scalar", "arithmetic::component">]> {
  let arguments = (ins SPIRV_AnyMatrix:$matrix, SPIRV_Float:$scalar);
  let results = (outs SPIRV_AnyMatrix:$result);
  let assemblyFormat = "operands attr-dict `:` type($matrix) `,` type($scalar)";
}

#endif
