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

def LLVM_FAbsOp : LLVM_Float1<"fabs", "Magnitude.">;
def LLVM_CeilOp : LLVM_Float1<"ceil", "Rounds up.">;
def LLVM_FloorOp : LLVM_Float1<"floor", "Rounds down.">;
def LLVM_FTruncOp : LLVM_Float1<"trunc", "Rounds towards zero.">;
def LLVM_RoundOp : LLVM_Float1<"round", "Rounds to nearest, ties away from zero.">;
def LLVM_RoundEvenOp : LLVM_Float1<"roundeven", "Rounds to nearest, ties to even.">;
def LLVM_SqrtOp : LLVM_Float1<"sqrt", "Square root.">;
def LLVM_ExpOp : LLVM_Float1<"exp", "Power of e.">;
def LLVM_Exp2Op : LLVM_Float1<"exp2", "Power of two.">;
def LLVM_LogOp : LLVM_Float1<"log", "Natural logarithm.">;
def LLVM_Log2Op : LLVM_Float1<"log2", "Logarithm to base two.">;
def LLVM_Log10Op : LLVM_Float1<"log10", "Logarithm to base ten.">;
def LLVM_SinOp : LLVM_Float1<"sin", "Sine.">;
def LLVM_CosOp : LLVM_Float1<"cos", "Cosine.">;
def LLVM_TanOp : LLVM_Float1<"tan", "Tangent.">;
def LLVM_ASinOp : LLVM_Float1<"asin", "Inverse sine.">;
def LLVM_ACosOp : LLVM_Float1<"acos", "Inverse cosine.">;
def LLVM_ATanOp : LLVM_Float1<"atan", "Inverse tangent.">;
def LLVM_SinhOp : LLVM_Float1<"sinh", "Hyperbolic sine.">;
def LLVM_CoshOp : LLVM_Float1<"cosh", "Hyperbolic cosine.">;
def LLVM_TanhOp : LLVM_Float1<"tanh", "Hyperbolic tangent.">;
def LLVM_PowOp : LLVM_Float2<"pow", "Power.">;
def LLVM_CopySignOp : LLVM_Float2<"copysign", "The magnitude of `a` with the sign of `b`.">;
def LLVM_MinNumOp : LLVM_Float2<"minnum", "The smaller; a NaN loses.">;
def LLVM_MaxNumOp : LLVM_Float2<"maxnum", "The larger; a NaN loses.">;
def LLVM_FMAOp : LLVM_Float3<"fma", "`a * b + c`, rounded once.">;
def LLVM_FMulAddOp : LLVM_Float3<"fmuladd", "`a * b + c`, fused where that is faster.">;

def LLVM_CtPopOp : LLVM_Int1<"ctpop", "The number of set bits.">;
def LLVM_BitReverseOp : LLVM_Int1<"bitreverse", "The bits in reverse order.">;
def LLVM_SMinOp : LLVM_Int2<"smin", "Signed minimum.">;
def LLVM_SMaxOp : LLVM_Int2<"smax", "Signed maximum.">;
def LLVM_UMinOp : LLVM_Int2<"umin", "Unsigned minimum.">;
def LLVM_UMaxOp : LLVM_Int2<"umax", "Unsigned maximum.">;
def LLVM_SAddSatOp : LLVM_Int2<"sadd.sat", "Signed saturating sum.">;
def LLVM_UAddSatOp : LLVM_Int2<"uadd.sat", "Unsigned saturating sum.">;
def LLVM_USubSatOp : LLVM_Int2<"usub.sat", "Unsigned saturating difference.">;

class LLVM_CountOp<string name, string text>
    : LLVM_Op<"intr." # name, text, [Pure, SameOperandsAndResultType, LLVM_Form<"Intrinsic">]> {
  let arguments = (ins LLVM_Ints:$a, BoolAttr:$is_zero_poison);
  let results = (outs LLVM_Ints:$res);
}

def LLVM_CtlzOp : LLVM_CountOp<"ctlz", "The number of leading zeros.">;
def LLVM_CttzOp : LLVM_CountOp<"cttz", "The number of trailing zeros.">;

def LLVM_MaskedStoreOp : LLVM_Op<"intr.masked.store", "Stores the elements whose mask is set.",
    [BoolsShapedLike<"value", "mask">]> {
  let arguments = (ins LLVM_Vector:$value, LLVM_PointerType:$data, LLVM_Bools:$mask, U32Attr:$alignment);
  let assemblyFormat = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)";
}

def LLVM_MemsetOp : LLVM_Op<"intr.memset", "Fills bytes with one value."> {
  let arguments = (ins LLVM_PointerType:$dst, I8:$val, AnySignlessInteger:$len, BoolAttr:$isVolatile);
}

#endif
