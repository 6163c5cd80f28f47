// Conversions between types.
#ifndef OPWRIGHT_SPIRV_CAST
#define OPWRIGHT_SPIRV_CAST

include "spirv/types.td"

class SPIRV_CastOp<string name, string text, dag from, TypeConstraint to, list<Trait> traits, string mnemonic = name>
    : SPIRV_CoreOp<name, text, !listconcat(traits, [SPIRV_Narrow]), mnemonic> {
  let arguments = from;
  let results = (outs to:$result);
  let assemblyFormat = "operands attr-dict `:` type(operands) `to` type($result)";
}

class SPIRV_NumberCastOp<string name, string text, TypeConstraint from, TypeConstraint to, bit resizes = 0>
    : SPIRV_CastOp<name, text, (ins from:$operand), to,
                   [Pure, Verify<"cast::numbers", (args $operand, $result, resizes)>]>;

defvar SPIRV_AnyFloatValues = SPIRV_OrCooperative<SPIRV_AnyFloat>;
def SPIRV_ConvertFToSOp : SPIRV_NumberCastOp<"ConvertFToS",
    "A float to a signed integer, toward zero; poison if it does not fit.",
  SPIRV_AnyFloatValues, SPIRV_IntegerValues> { let meaning = (f_to_signed_or_poison $operand, $result); }
def SPIRV_ConvertFToUOp : SPIRV_NumberCastOp<"ConvertFToU",
    "A float to an unsigned integer, toward zero; poison if it does not fit.",
  SPIRV_AnyFloatValues, SPIRV_IntegerValues> { let meaning = (f_to_unsigned_or_poison $operand, $result); }
def SPIRV_ConvertSToFOp : SPIRV_NumberCastOp<"ConvertSToF", "A signed integer to a float.",
  SPIRV_IntegerValues, SPIRV_AnyFloatValues> { let meaning = (f_from_signed $operand, $result); }
def SPIRV_ConvertUToFOp : SPIRV_NumberCastOp<"ConvertUToF", "An unsigned integer to a float.",
  SPIRV_IntegerValues, SPIRV_AnyFloatValues> { let meaning = (f_from_unsigned $operand, $result); }
def SPIRV_FConvertOp : SPIRV_NumberCastOp<"FConvert",
    "A float to another width. What is too large for it rounds to an infinity, unless a rounding mode says otherwise.",
  SPIRV_AnyFloatValues, SPIRV_AnyFloatValues, 1> { let meaning = (by_case (attached "fp_rounding_mode", SPIRV_FPRoundingMode), (f_convert $operand, $result):$RTE,
                         (f_convert_inwards $operand, $result):$RTZ, (f_convert_up $operand, $result):$RTP,
                         (f_convert_down $operand, $result):$RTN); }
def SPIRV_SConvertOp : SPIRV_NumberCastOp<"SConvert",
    "An integer to another width: it widens with the sign, and narrows to the low bits.",
  SPIRV_IntegerValues, SPIRV_IntegerValues, 1> { let meaning = (s_resize $operand, $result); }
def SPIRV_UConvertOp : SPIRV_NumberCastOp<"UConvert",
    "An integer to another width: it widens with zeros, and narrows to the low bits.",
  SPIRV_IntegerValues, SPIRV_IntegerValues, 1> { let meaning = (u_resize $operand, $result); }

defvar SPIRV_Bits = AnyTypeOf<[SPIRV_ScalarOrVector, SPIRV_PointerType]>;
def SPIRV_BitcastOp : SPIRV_CastOp<"Bitcast", "The same bits as another type.", (ins SPIRV_Bits:$operand), SPIRV_Bits,
    [Pure]> {
  let description = "A cast to the operand's own type, which binaries may hold, needs the unit attribute `same_type`.";
  let verifier = "cast::verify_bitcast";
  let meaning = (v_regroup $operand, $result);
}

def SPIRV_ConvertPtrToUOp : SPIRV_CastOp<"ConvertPtrToU",
    "A physical pointer's address, widened with zeros or cut to its low bits.",
  (ins SPIRV_PointerType:$pointer), SPIRV_Unsigned, [Verify<"cast::physical", (args $op, $pointer)>]>;
def SPIRV_ConvertUToPtrOp : SPIRV_CastOp<"ConvertUToPtr", "The physical pointer with an address.",
  (ins SPIRV_Integer:$operand), SPIRV_PointerType, [Verify<"cast::physical", (args $op, $result)>]>;

class SPIRV_GenericCastOp<string name, string text, dag specificAndGeneric> : SPIRV_CastOp<name, text,
  (ins SPIRV_PointerType:$pointer), SPIRV_PointerType, [Pure, Verify<"cast::generic", specificAndGeneric>]>;
def SPIRV_PtrCastToGenericOp
    : SPIRV_GenericCastOp<"PtrCastToGeneric", "The same pointer, in the `Generic` storage class.", (args $pointer, $result)>;
def SPIRV_GenericCastToPtrOp
    : SPIRV_GenericCastOp<"GenericCastToPtr", "Asserts a generic pointer's storage class.", (args $result, $pointer)>;
def SPIRV_GenericCastToPtrExplicitOp : SPIRV_GenericCastOp<"GenericCastToPtrExplicit",
  "Tests a generic pointer's storage class, giving null for another.", (args $result, $pointer)>;

class SPIRV_IntelCastOp<string name, string text, TypeConstraint from, TypeConstraint to>
    : SPIRV_CastOp<name # "INTEL", text, (ins SPIRV_ScalarOrVectorOf<from>:$operand), SPIRV_ScalarOrVectorOf<to>,
                   [SameOperandsAndResultShape], "INTEL." # name>;
def SPIRV_INTELConvertBF16ToFOp : SPIRV_IntelCastOp<"ConvertBF16ToF", "The bits of a bf16 to an f32.", SPIRV_Int16, F32> {
  let meaning = (f_convert (bits_as $operand, BF16), $result);
}
def SPIRV_INTELConvertFToBF16Op : SPIRV_IntelCastOp<"ConvertFToBF16", "An f32 to the bits of a bf16.", F32, SPIRV_Int16> {
  let meaning = (bits_as (f_convert $operand, BF16), $result);
}
def SPIRV_INTELRoundFToTF32Op : SPIRV_IntelCastOp<"RoundFToTF32", "Rounds to what a tf32 can hold.", F32, F32> {
  let meaning = (ite (f_is_nan $operand), "nan", (bits_as (i_and
    (i_add (i_add (bits_as:$bits $operand, I32), 0xfff), (i_and (u_shr $bits, 13), 1)), -8192), $result));
}

#endif
