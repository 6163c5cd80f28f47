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

def LLVM_FAbsOp : LLVM_Float1<"fabs",
    "The float without its sign, also for a zero or an infinity."> { let meaning = (f_abs $a); }
def LLVM_CeilOp : LLVM_Float1<"ceil",
    "Rounds up to a whole float. An infinity or a NaN stays."> { let meaning = (f_ceil $a); }
def LLVM_FloorOp : LLVM_Float1<"floor",
    "Rounds down to a whole float. An infinity or a NaN stays."> { let meaning = (f_floor $a); }
def LLVM_FTruncOp : LLVM_Float1<"trunc",
    "Rounds towards zero to a whole float. An infinity or a NaN stays."> { let meaning = (f_trunc $a); }
def LLVM_RoundOp : LLVM_Float1<"round", "Rounds to nearest, ties away from zero."> { let meaning = (f_round $a); }
def LLVM_RoundEvenOp : LLVM_Float1<"roundeven", "Rounds to nearest, ties to even."> { let meaning = (f_round_even $a); }
def LLVM_SqrtOp : LLVM_Float1<"sqrt", "The square root; NaN below zero, and -0 for -0."> { let meaning = (f_sqrt $a); }
def LLVM_ExpOp : LLVM_Float1<"exp",
    "`e` to a power, which overflows to infinity and underflows to 0."> { let meaning = (f_exp $a); }
def LLVM_Exp2Op : LLVM_Float1<"exp2",
    "Two to a power, which overflows to infinity and underflows to 0."> { let meaning = (f_exp2 $a); }
def LLVM_LogOp : LLVM_Float1<"log",
    "The natural logarithm; minus infinity for 0, and NaN below."> { let meaning = (f_log $a); }
def LLVM_Log2Op : LLVM_Float1<"log2",
    "The logarithm to base two; minus infinity for 0, and NaN below."> { let meaning = (f_log2 $a); }
def LLVM_Log10Op : LLVM_Float1<"log10",
    "The logarithm to base ten; minus infinity for 0, and NaN below."> { let meaning = (f_log10 $a); }
def LLVM_SinOp : LLVM_Float1<"sin", "The sine of an angle in radians; NaN for an infinity."> { let meaning = (f_sin $a); }
def LLVM_CosOp : LLVM_Float1<"cos", "The cosine of an angle in radians; NaN for an infinity."> { let meaning = (f_cos $a); }
def LLVM_TanOp : LLVM_Float1<"tan",
    "The tangent of an angle in radians; NaN for an infinity."> { let meaning = (f_tan $a); }
def LLVM_ASinOp : LLVM_Float1<"asin",
    "The arc sine, from -pi/2 to pi/2; NaN beyond -1 and 1."> { let meaning = (f_asin $a); }
def LLVM_ACosOp : LLVM_Float1<"acos", "The arc cosine, from 0 to pi; NaN beyond -1 and 1."> { let meaning = (f_acos $a); }
def LLVM_ATanOp : LLVM_Float1<"atan", "The arc tangent, from -pi/2 to pi/2."> { let meaning = (f_atan $a); }
def LLVM_SinhOp : LLVM_Float1<"sinh", "The hyperbolic sine, which overflows to an infinity."> { let meaning = (f_sinh $a); }
def LLVM_CoshOp : LLVM_Float1<"cosh",
    "The hyperbolic cosine, which is at least 1 and overflows to infinity."> { let meaning = (f_cosh $a); }
def LLVM_TanhOp : LLVM_Float1<"tanh", "The hyperbolic tangent, from -1 to 1."> { let meaning = (f_tanh $a); }
def LLVM_PowOp : LLVM_Float2<"pow",
    "`a` to the power `b`, as C's `pow`: NaN for a negative base and a fractional power."> { let meaning = (f_pow $a, $b); }
def LLVM_CopySignOp : LLVM_Float2<"copysign", "The magnitude of `a` with the sign of `b`."> {
  let meaning = (f_copy_sign $a, $b);
}
def LLVM_MinNumOp : LLVM_Float2<"minnum",
    "The smaller float. With one NaN it is the other operand."> { let meaning = (f_min_number $a, $b); }
def LLVM_MaxNumOp : LLVM_Float2<"maxnum",
    "The larger float. With one NaN it is the other operand."> { let meaning = (f_max_number $a, $b); }
def LLVM_FMAOp : LLVM_Float3<"fma", "`a * b + c`, rounded once."> { let meaning = (f_fma $a, $b, $c); }
def LLVM_FMulAddOp : LLVM_Float3<"fmuladd", "`a * b + c`, fused where that is faster."> {
  let meaning = (one_of (f_fma $a, $b, $c), (f_add (f_mul $a, $b), $c));
}

def LLVM_CtPopOp : LLVM_Int1<"ctpop", "The number of bits that are set in an integer."> { let meaning = (i_ones $a); }
def LLVM_BitReverseOp : LLVM_Int1<"bitreverse",
    "The bits of an integer in reverse order."> { let meaning = (i_reverse $a); }
def LLVM_SMinOp : LLVM_Int2<"smin", "The lesser of two integers, read as signed."> { let meaning = (s_min $a, $b); }
def LLVM_SMaxOp : LLVM_Int2<"smax", "The greater of two integers, read as signed."> { let meaning = (s_max $a, $b); }
def LLVM_UMinOp : LLVM_Int2<"umin", "The lesser of two integers, read as unsigned."> { let meaning = (u_min $a, $b); }
def LLVM_UMaxOp : LLVM_Int2<"umax", "The greater of two integers, read as unsigned."> { let meaning = (u_max $a, $b); }
def LLVM_SAddSatOp : LLVM_Int2<"sadd.sat",
    "The signed sum, or the least or greatest integer if it does not fit."> { let meaning = (s_add_saturated $a, $b); }
def LLVM_UAddSatOp : LLVM_Int2<"uadd.sat",
    "The unsigned sum, or all ones if it does not fit."> { let meaning = (u_add_saturated $a, $b); }
def LLVM_USubSatOp : LLVM_Int2<"usub.sat",
    "The unsigned difference, or 0 if it would be negative."> { let meaning = (u_sub_saturated $a, $b); }

class LLVM_CountOp<string name, string text>
    : LLVM_Op<"intr." # name, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Intrinsic">]> {
  let arguments = (ins LLVM_Ints:$a, BoolAttr:$is_zero_poison);
  let results = (outs LLVM_Ints:$res);
}

def LLVM_CtlzOp : LLVM_CountOp<"ctlz",
    "The number of leading zeros. For 0 it is the width, or poison with `is_zero_poison`."> {
  let meaning = (i_leading_zeros $a);
  let poisonIf = (breaks $is_zero_poison, (i_eq $a, 0));
}
def LLVM_CttzOp : LLVM_CountOp<"cttz",
    "The number of trailing zeros. For 0 it is the width, or poison with `is_zero_poison`."> {
  let meaning = (i_trailing_zeros $a);
  let poisonIf = (breaks $is_zero_poison, (i_eq $a, 0));
}

def LLVM_MaskedStoreOp : LLVM_Op<"intr.masked.store", "Stores the elements whose mask is set.",
    [BoolsShapedLike<"value", "mask">]> {
  let arguments = (ins LLVM_Vector:$value, LLVM_PointerType:$data, LLVM_Bools:$mask, U32Attr:$alignment);
  let assemblyFormat = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)";
}

def LLVM_PrefetchOp : LLVM_Op<"intr.prefetch", "Asks for the cache line of an address, which need not be valid."> {
  let arguments = (ins LLVM_PointerType:$addr, I32Attr:$rw, I32Attr:$hint, I32Attr:$cache);
}

def LLVM_MemsetOp : LLVM_Op<"intr.memset", "Sets `len` bytes to one value. A length of 0 does nothing."> {
  let arguments = (ins LLVM_PointerType:$dst, I8:$val, AnySignlessInteger:$len, BoolAttr:$isVolatile);
}

#endif
