// Intrinsics. `llvm.intr.x` is a call of `llvm.x`, and each exists in LLVM 19.
#ifndef OPWRIGHT_LLVM_INTRINSICS
#define OPWRIGHT_LLVM_INTRINSICS

include "llvm/base.td"

class LLVM_IntrinsicOp<string name, string text, TypeConstraint type, list<string> operands>
    : LLVM_Op<"intr." # name, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Intrinsic">]> {
  let arguments = !dag(ins, !listsplat(type, !size(operands)), operands);
  let results = (outs type:$res);
  let assemblyFormat = "`(` operands `)` attr-dict `:` functional-type(operands, results)";
}

class LLVM_Float1<string name, string text> : LLVM_IntrinsicOp<name, text, LLVM_Floats, ["a"]>;
class LLVM_Float2<string name, string text> : LLVM_IntrinsicOp<name, text, LLVM_Floats, ["a", "b"]>;
class LLVM_Float3<string name, string text> : LLVM_IntrinsicOp<name, text, LLVM_Floats, ["a", "b", "c"]>;
class LLVM_Int1<string name, string text> : LLVM_IntrinsicOp<name, text, LLVM_Ints, ["a"]>;
class LLVM_Int2<string name, string text> : LLVM_IntrinsicOp<name, text, LLVM_Ints, ["a", "b"]>;

def LLVM_FAbsOp : LLVM_Float1<"fabs", "Magnitude."> { let meaning = (f_abs $a); }
def LLVM_CeilOp : LLVM_Float1<"ceil", "Rounds up."> { let meaning = (f_ceil $a); }
def LLVM_FloorOp : LLVM_Float1<"floor", "Rounds down."> { let meaning = (f_floor $a); }
def LLVM_FTruncOp : LLVM_Float1<"trunc", "Rounds towards zero."> { let meaning = (f_trunc $a); }
def LLVM_RoundOp : LLVM_Float1<"round", "Rounds to nearest, ties away from zero."> { let meaning = (f_round $a); }
def LLVM_RoundEvenOp : LLVM_Float1<"roundeven", "Rounds to nearest, ties to even."> { let meaning = (f_round_even $a); }
def LLVM_SqrtOp : LLVM_Float1<"sqrt", "Square root."> { let meaning = (f_sqrt $a); }
def LLVM_ExpOp : LLVM_Float1<"exp", "Power of e."> { let meaning = (f_exp $a); }
def LLVM_Exp2Op : LLVM_Float1<"exp2", "Power of two."> { let meaning = (f_exp2 $a); }
def LLVM_LogOp : LLVM_Float1<"log", "Natural logarithm."> { let meaning = (f_log $a); }
def LLVM_Log2Op : LLVM_Float1<"log2", "Logarithm to base two."> { let meaning = (f_log2 $a); }
def LLVM_Log10Op : LLVM_Float1<"log10", "Logarithm to base ten."> { let meaning = (f_log10 $a); }
def LLVM_SinOp : LLVM_Float1<"sin", "Sine."> { let meaning = (f_sin $a); }
def LLVM_CosOp : LLVM_Float1<"cos", "Cosine."> { let meaning = (f_cos $a); }
def LLVM_TanOp : LLVM_Float1<"tan", "Tangent."> { let meaning = (f_tan $a); }
def LLVM_ASinOp : LLVM_Float1<"asin", "Inverse sine."> { let meaning = (f_asin $a); }
def LLVM_ACosOp : LLVM_Float1<"acos", "Inverse cosine."> { let meaning = (f_acos $a); }
def LLVM_ATanOp : LLVM_Float1<"atan", "Inverse tangent."> { let meaning = (f_atan $a); }
def LLVM_SinhOp : LLVM_Float1<"sinh", "Hyperbolic sine."> { let meaning = (f_sinh $a); }
def LLVM_CoshOp : LLVM_Float1<"cosh", "Hyperbolic cosine."> { let meaning = (f_cosh $a); }
def LLVM_TanhOp : LLVM_Float1<"tanh", "Hyperbolic tangent."> { let meaning = (f_tanh $a); }
def LLVM_PowOp : LLVM_Float2<"pow", "Power."> { let meaning = (f_pow $a, $b); }
def LLVM_CopySignOp : LLVM_Float2<"copysign", "The magnitude of `a` with the sign of `b`."> {
  let meaning = (f_copy_sign $a, $b);
}
def LLVM_MinNumOp : LLVM_Float2<"minnum", "The smaller; a NaN loses."> { let meaning = (f_min_number $a, $b); }
def LLVM_MaxNumOp : LLVM_Float2<"maxnum", "The larger; a NaN loses."> { let meaning = (f_max_number $a, $b); }
def LLVM_FMAOp : LLVM_Float3<"fma", "`a * b + c`, rounded once."> { let meaning = (f_fma $a, $b, $c); }
def LLVM_FMulAddOp : LLVM_Float3<"fmuladd", "`a * b + c`, fused where that is faster."> {
  let meaning = (one_of (f_fma $a, $b, $c), (f_add (f_mul $a, $b), $c));
}

def LLVM_CtPopOp : LLVM_Int1<"ctpop", "The number of set bits."> { let meaning = (i_ones $a); }
def LLVM_BitReverseOp : LLVM_Int1<"bitreverse", "The bits in reverse order."> { let meaning = (i_reverse $a); }
def LLVM_SMinOp : LLVM_Int2<"smin", "Signed minimum."> { let meaning = (s_min $a, $b); }
def LLVM_SMaxOp : LLVM_Int2<"smax", "Signed maximum."> { let meaning = (s_max $a, $b); }
def LLVM_UMinOp : LLVM_Int2<"umin", "Unsigned minimum."> { let meaning = (u_min $a, $b); }
def LLVM_UMaxOp : LLVM_Int2<"umax", "Unsigned maximum."> { let meaning = (u_max $a, $b); }
def LLVM_SAddSatOp : LLVM_Int2<"sadd.sat", "Signed saturating sum."> { let meaning = (s_add_saturated $a, $b); }
def LLVM_UAddSatOp : LLVM_Int2<"uadd.sat", "Unsigned saturating sum."> { let meaning = (u_add_saturated $a, $b); }
def LLVM_USubSatOp : LLVM_Int2<"usub.sat", "Unsigned saturating difference."> { let meaning = (u_sub_saturated $a, $b); }

class LLVM_CountOp<string name, string text>
    : LLVM_Op<"intr." # name, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Intrinsic">]> {
  let arguments = (ins LLVM_Ints:$a, BoolAttr:$is_zero_poison);
  let results = (outs LLVM_Ints:$res);
}

def LLVM_CtlzOp : LLVM_CountOp<"ctlz", "The number of leading zeros."> {
  let meaning = (i_leading_zeros $a);
  let poisonIf = (breaks $is_zero_poison, (i_eq $a, 0));
}
def LLVM_CttzOp : LLVM_CountOp<"cttz", "The number of trailing zeros."> {
  let meaning = (i_trailing_zeros $a);
  let poisonIf = (breaks $is_zero_poison, (i_eq $a, 0));
}

def LLVM_MaskedStoreOp : LLVM_Op<"intr.masked.store", "Stores the elements whose mask is set.",
    [BoolsShapedLike<"value", "mask">]> {
  let arguments = (ins LLVM_Vector:$value, LLVM_PointerType:$data, LLVM_Bools:$mask, U32Attr:$alignment);
  let assemblyFormat = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)";
}

def LLVM_MemsetOp : LLVM_Op<"intr.memset", "Fills bytes with one value."> {
  let arguments = (ins LLVM_PointerType:$dst, I8:$val, AnySignlessInteger:$len, BoolAttr:$isVolatile);
}

#endif
