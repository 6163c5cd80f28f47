// Instructions that work on each element of a vector alone.
#ifndef OPWRIGHT_LLVM_ARITHMETIC
#define OPWRIGHT_LLVM_ARITHMETIC

include "llvm/base.td"

class LLVM_BinaryOp<string mnemonic, string text, TypeConstraint type>
    : LLVM_Op<mnemonic, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Arithmetic">]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$res);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($res)";
}

def LLVM_AddOp : LLVM_BinaryOp<"add",
    "The sum. It wraps, and is the same for signed and unsigned integers.", LLVM_Ints> { let meaning = (i_add $lhs, $rhs); }
def LLVM_SubOp : LLVM_BinaryOp<"sub",
    "The difference. It wraps, and is the same for signed and unsigned integers.", LLVM_Ints> { let meaning = (i_sub $lhs, $rhs); }
def LLVM_MulOp : LLVM_BinaryOp<"mul",
    "The product. It wraps, and is the same for signed and unsigned integers.", LLVM_Ints> { let meaning = (i_mul $lhs, $rhs); }
def LLVM_UDivOp : LLVM_BinaryOp<"udiv",
    "Unsigned quotient, rounded down. A divisor of zero is undefined behaviour.", LLVM_Ints> {
  let meaning = (u_div $lhs, $rhs);
  let undefinedIf = (i_eq $rhs, 0);
}
def LLVM_SDivOp : LLVM_BinaryOp<"sdiv",
    "Signed quotient, rounded towards zero. A divisor of zero, or the least integer over -1, is undefined behaviour.", LLVM_Ints> {
  let meaning = (s_div $lhs, $rhs);
  let undefinedIf = (s_cannot_divide $lhs, $rhs);
}
def LLVM_URemOp : LLVM_BinaryOp<"urem", "Unsigned remainder. A divisor of zero is undefined behaviour.", LLVM_Ints> {
  let meaning = (u_rem $lhs, $rhs);
  let undefinedIf = (i_eq $rhs, 0);
}
def LLVM_SRemOp : LLVM_BinaryOp<"srem",
    "Remainder with the sign of the dividend. A divisor of zero, or the least integer over -1, is undefined behaviour.", LLVM_Ints> {
  let meaning = (s_rem $lhs, $rhs);
  let undefinedIf = (s_cannot_divide $lhs, $rhs);
}
def LLVM_AndOp : LLVM_BinaryOp<"and",
    "The bits that are set in both integers.", LLVM_Ints> { let meaning = (i_and $lhs, $rhs); }
def LLVM_OrOp : LLVM_BinaryOp<"or",
    "The bits that are set in either integer.", LLVM_Ints> { let meaning = (i_or $lhs, $rhs); }
def LLVM_XOrOp : LLVM_BinaryOp<"xor",
    "The bits that are set in just one integer.", LLVM_Ints> { let meaning = (i_xor $lhs, $rhs); }
def LLVM_ShlOp : LLVM_BinaryOp<"shl", "Left shift. A shift by the width or more is poison.", LLVM_Ints> {
  let meaning = (i_shl $lhs, $rhs);
  let poisonIf = (i_shifts_out $lhs, $rhs);
}
def LLVM_LShrOp : LLVM_BinaryOp<"lshr",
    "Right shift that fills with zeros. A shift by the width or more is poison.", LLVM_Ints> {
  let meaning = (u_shr $lhs, $rhs);
  let poisonIf = (i_shifts_out $lhs, $rhs);
}
def LLVM_AShrOp : LLVM_BinaryOp<"ashr",
    "Right shift that fills with the sign. A shift by the width or more is poison.", LLVM_Ints> {
  let meaning = (s_shr $lhs, $rhs);
  let poisonIf = (i_shifts_out $lhs, $rhs);
}
def LLVM_FAddOp : LLVM_BinaryOp<"fadd",
    "The sum of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", LLVM_Floats> { let meaning = (f_add $lhs, $rhs); }
def LLVM_FSubOp : LLVM_BinaryOp<"fsub",
    "The difference of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", LLVM_Floats> { let meaning = (f_sub $lhs, $rhs); }
def LLVM_FMulOp : LLVM_BinaryOp<"fmul",
    "The product of floats, rounded to the nearest. IEEE 754 gives the infinities and NaNs.", LLVM_Floats> { let meaning = (f_mul $lhs, $rhs); }
def LLVM_FDivOp : LLVM_BinaryOp<"fdiv",
    "The quotient of floats. Zero over zero is NaN, and another number over zero an infinity.", LLVM_Floats> { let meaning = (f_div $lhs, $rhs); }
def LLVM_FRemOp : LLVM_BinaryOp<"frem", "Float remainder with the sign of the dividend.", LLVM_Floats> {
  let meaning = (f_rem $lhs, $rhs);
}

class LLVM_UnaryOp<string mnemonic, string text, TypeConstraint type>
    : LLVM_Op<mnemonic, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Arithmetic">]> {
  let arguments = (ins type:$operand);
  let results = (outs type:$res);
  let assemblyFormat = "$operand attr-dict `:` type($res)";
}

def LLVM_FNegOp : LLVM_UnaryOp<"fneg",
    "Flips the sign bit, also of a zero or a NaN.", LLVM_Floats> { let meaning = (f_neg $operand); }
def LLVM_FreezeOp : LLVM_UnaryOp<"freeze", "Turns poison into some fixed value.", LLVM_Any> {
  let meaning = (frozen $operand);
}

class LLVM_CompareOp<string mnemonic, string text, EnumAttr predicates, TypeConstraint type>
    : LLVM_Op<mnemonic, text, [Pure, SameTypeOperands, BoolsShapedLike<"lhs", "res">, LLVM_Form<"Compare">]> {
  let arguments = (ins predicates:$predicate, type:$lhs, type:$rhs);
  let results = (outs LLVM_Bools:$res);
  let assemblyFormat = "quoted($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def LLVM_ICmpOp : LLVM_CompareOp<"icmp",
    "Compares integers or addresses, as signed or unsigned by the predicate.", LLVM_ICmpPredicate,
    AnyTypeOf<[LLVM_Ints, LLVM_Pointers]>> { let meaning = (i_compare $predicate, $lhs, $rhs); }
def LLVM_FCmpOp : LLVM_CompareOp<"fcmp",
    "Compares floats. With a NaN, an `o` predicate is false and a `u` predicate true. The two zeros are equal.", LLVM_FCmpPredicate, LLVM_Floats> {
  let meaning = (f_compare $predicate, $lhs, $rhs);
}

def LLVM_SelectOp : LLVM_Op<"select", "One of two values, by a condition.",
    [Pure, AllTypesMatch<["true_value", "false_value", "res"]>, LLVM_Form<"Select">]> {
  let arguments = (ins LLVM_Bools:$condition, LLVM_Any:$true_value, LLVM_Any:$false_value);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "operands attr-dict `:` type($condition) `,` type($res)";
  let verifier = "arithmetic::verify_select";
  let meaning = (ite $condition, $true_value, $false_value);
}

class LLVM_CastOp<string mnemonic, string text, TypeConstraint from, TypeConstraint to,
                  list<Trait> checks = [Verify<"arithmetic::same_length", (args $arg, $res)>]>
    : LLVM_Op<mnemonic, text, !listconcat([Pure, LLVM_Form<"Cast">], checks)> {
  let arguments = (ins from:$arg);
  let results = (outs to:$res);
  let assemblyFormat = "$arg attr-dict `:` type($arg) `to` type($res)";
}

class LLVM_ExtendOp<string mnemonic, string text, TypeConstraint type>
    : LLVM_CastOp<mnemonic, text, type, type, [Verify<"arithmetic::narrower", (args $arg, $res)>]>;
class LLVM_TruncateOp<string mnemonic, string text, TypeConstraint type>
    : LLVM_CastOp<mnemonic, text, type, type, [Verify<"arithmetic::narrower", (args $res, $arg)>]>;

def LLVM_SExtOp : LLVM_ExtendOp<"sext",
    "The same signed number in a wider type. An `i1` that is true becomes -1.", LLVM_Ints> { let meaning = (s_resize $arg, $res); }
def LLVM_ZExtOp : LLVM_ExtendOp<"zext",
    "The same unsigned number in a wider type: the new bits are zeros.", LLVM_Ints> { let meaning = (u_resize $arg, $res); }
def LLVM_FPExtOp : LLVM_ExtendOp<"fpext",
    "The same float in a wider format, exactly. A NaN stays a NaN.", LLVM_Floats> { let meaning = (f_convert $arg, $res); }
def LLVM_TruncOp : LLVM_TruncateOp<"trunc",
    "An integer in a narrower type, which keeps its low bits.", LLVM_Ints> { let meaning = (u_resize $arg, $res); }
def LLVM_FPTruncOp : LLVM_TruncateOp<"fptrunc",
    "The nearest narrower float. What is too large for it becomes an infinity.", LLVM_Floats> {
  let meaning = (f_convert $arg, $res);
}
def LLVM_SIToFPOp : LLVM_CastOp<"sitofp", "A signed integer as a float.", LLVM_Ints, LLVM_Floats> {
  let meaning = (f_from_signed $arg, $res);
}
def LLVM_UIToFPOp : LLVM_CastOp<"uitofp", "An unsigned integer as a float.", LLVM_Ints, LLVM_Floats> {
  let meaning = (f_from_unsigned $arg, $res);
}
def LLVM_FPToSIOp : LLVM_CastOp<"fptosi", "A float as a signed integer, rounded towards zero.", LLVM_Floats, LLVM_Ints> {
  let meaning = (f_to_signed_or_poison $arg, $res);
}
def LLVM_FPToUIOp : LLVM_CastOp<"fptoui", "A float as an unsigned integer, rounded towards zero.", LLVM_Floats, LLVM_Ints> {
  let meaning = (f_to_unsigned_or_poison $arg, $res);
}
def LLVM_PtrToIntOp : LLVM_CastOp<"ptrtoint",
    "A pointer's address, widened with zeros or cut to its low bits.", LLVM_Pointers, LLVM_Ints> {
  let meaning = (u_resize $arg, $res);
}
def LLVM_IntToPtrOp : LLVM_CastOp<"inttoptr",
    "The pointer to an address, which is widened with zeros or cut to its low bits.", LLVM_Ints, LLVM_Pointers> {
  let meaning = (u_resize $arg, $res);
}
def LLVM_AddrSpaceCastOp : LLVM_CastOp<"addrspacecast", "A pointer in another address space.", LLVM_Pointers, LLVM_Pointers>;
def LLVM_BitcastOp : LLVM_CastOp<"bitcast", "The same bits as another type.", LLVM_Any, LLVM_Any,
    [Verify<"arithmetic::same_size", (args $arg, $res)>]> { let meaning = (v_regroup $arg, $res); }

#endif
