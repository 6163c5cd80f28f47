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

def LLVM_AddOp : LLVM_BinaryOp<"add", "Wrapping sum.", LLVM_Ints>;
def LLVM_SubOp : LLVM_BinaryOp<"sub", "Wrapping difference.", LLVM_Ints>;
def LLVM_MulOp : LLVM_BinaryOp<"mul", "Wrapping product.", LLVM_Ints>;
def LLVM_UDivOp : LLVM_BinaryOp<"udiv", "Unsigned quotient.", LLVM_Ints>;
def LLVM_SDivOp : LLVM_BinaryOp<"sdiv", "Signed quotient, rounded towards zero.", LLVM_Ints>;
def LLVM_URemOp : LLVM_BinaryOp<"urem", "Unsigned remainder.", LLVM_Ints>;
def LLVM_SRemOp : LLVM_BinaryOp<"srem", "Remainder with the sign of the dividend.", LLVM_Ints>;
def LLVM_AndOp : LLVM_BinaryOp<"and", "Bitwise and.", LLVM_Ints>;
def LLVM_OrOp : LLVM_BinaryOp<"or", "Bitwise or.", LLVM_Ints>;
def LLVM_XOrOp : LLVM_BinaryOp<"xor", "Bitwise exclusive or.", LLVM_Ints>;
def LLVM_ShlOp : LLVM_BinaryOp<"shl", "Left shift.", LLVM_Ints>;
def LLVM_LShrOp : LLVM_BinaryOp<"lshr", "Right shift that fills with zeros.", LLVM_Ints>;
def LLVM_AShrOp : LLVM_BinaryOp<"ashr", "Right shift that fills with the sign.", LLVM_Ints>;
def LLVM_FAddOp : LLVM_BinaryOp<"fadd", "Float sum.", LLVM_Floats>;
def LLVM_FSubOp : LLVM_BinaryOp<"fsub", "Float difference.", LLVM_Floats>;
def LLVM_FMulOp : LLVM_BinaryOp<"fmul", "Float product.", LLVM_Floats>;
def LLVM_FDivOp : LLVM_BinaryOp<"fdiv", "Float quotient.", LLVM_Floats>;
def LLVM_FRemOp : LLVM_BinaryOp<"frem", "Float remainder with the sign of the dividend.", LLVM_Floats>;

class LLVM_UnaryOp<string mnemonic, string text, TypeConstraint type>
    : LLVM_Op<mnemonic, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Arithmetic">]> {
  let arguments = (ins type:$operand);
  let results = (outs type:$res);
  let assemblyFormat = "$operand attr-dict `:` type($res)";
}

def LLVM_FNegOp : LLVM_UnaryOp<"fneg", "Flips the sign.", LLVM_Floats>;
def LLVM_FreezeOp : LLVM_UnaryOp<"freeze", "Turns poison into some fixed value.", LLVM_Any>;

class LLVM_CompareOp<string mnemonic, string text, EnumAttr predicates, TypeConstraint type>
    : LLVM_Op<mnemonic, text, [Pure, SameTypeOperands, BoolsShapedLike<"lhs", "res">, LLVM_Form<"Compare">]> {
  let arguments = (ins predicates:$predicate, type:$lhs, type:$rhs);
  let results = (outs LLVM_Bools:$res);
  let assemblyFormat = "quoted($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def LLVM_ICmpOp : LLVM_CompareOp<"icmp", "Compares integers or pointers.", LLVM_ICmpPredicate,
    AnyTypeOf<[LLVM_Ints, LLVM_Pointers]>>;
def LLVM_FCmpOp : LLVM_CompareOp<"fcmp", "Compares floats.", LLVM_FCmpPredicate, LLVM_Floats>;

def LLVM_SelectOp : LLVM_Op<"select", "One of two values, by a condition.",
    [Pure, AllTypesMatch<["true_value", "false_value", "res"]>, LLVM_Form<"Select">]> {
  let arguments = (ins LLVM_Bools:$condition, LLVM_Any:$true_value, LLVM_Any:$false_value);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "operands attr-dict `:` type($condition) `,` type($res)";
  let verifier = "arithmetic::verify_select";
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

def LLVM_SExtOp : LLVM_ExtendOp<"sext", "Widens with the sign.", LLVM_Ints>;
def LLVM_ZExtOp : LLVM_ExtendOp<"zext", "Widens with zeros.", LLVM_Ints>;
def LLVM_FPExtOp : LLVM_ExtendOp<"fpext", "Widens a float.", LLVM_Floats>;
def LLVM_TruncOp : LLVM_TruncateOp<"trunc", "Keeps the low bits.", LLVM_Ints>;
def LLVM_FPTruncOp : LLVM_TruncateOp<"fptrunc", "Rounds to a narrower float.", LLVM_Floats>;
def LLVM_SIToFPOp : LLVM_CastOp<"sitofp", "A signed integer as a float.", LLVM_Ints, LLVM_Floats>;
def LLVM_UIToFPOp : LLVM_CastOp<"uitofp", "An unsigned integer as a float.", LLVM_Ints, LLVM_Floats>;
def LLVM_FPToSIOp : LLVM_CastOp<"fptosi", "A float as a signed integer, rounded towards zero.", LLVM_Floats, LLVM_Ints>;
def LLVM_FPToUIOp : LLVM_CastOp<"fptoui", "A float as an unsigned integer, rounded towards zero.", LLVM_Floats, LLVM_Ints>;
def LLVM_PtrToIntOp : LLVM_CastOp<"ptrtoint", "A pointer's address.", LLVM_Pointers, LLVM_Ints>;
def LLVM_IntToPtrOp : LLVM_CastOp<"inttoptr", "The pointer to an address.", LLVM_Ints, LLVM_Pointers>;
def LLVM_AddrSpaceCastOp : LLVM_CastOp<"addrspacecast", "A pointer in another address space.", LLVM_Pointers, LLVM_Pointers>;
def LLVM_BitcastOp : LLVM_CastOp<"bitcast", "The same bits as another type.", LLVM_Any, LLVM_Any,
    [Verify<"arithmetic::same_size", (args $arg, $res)>]>;

#endif
