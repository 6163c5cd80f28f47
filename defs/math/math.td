// The `math` dialect.
#ifndef OPWRIGHT_MATH_MATH
#define OPWRIGHT_MATH_MATH

include "arith/ops.td"

def Math : Dialect<"math", "Mathematical functions of scalars, and of each element of vectors and tensors."> {
  let rustModule = "opwright::dialect::math";
  let constantMaterializer = "opwright::dialect::arith::materialize";
}

class Math_Op<string mnemonic, string text, dag operands, TypeConstraint type, string format,
              list<Trait> traits = [SameOperandsAndResultType]> : Op<Math, mnemonic, !listconcat([Pure], traits)> {
  let summary = text;
  let arguments = operands;
  let results = (outs type:$result);
  let assemblyFormat = format;
}
class Math_FloatOp<string mnemonic, string text, list<string> names>
    : Math_Op<mnemonic, text, !con(!dag(ins, !listsplat(FloatLike, !size(names)), names), Arith_FastMath), FloatLike,
              !strconcat("operands", Arith_FastMathFormat, "attr-dict `:` type($result)")>;
class Math_IntOp<string mnemonic, string text, list<string> names = ["operand"]>
    : Math_Op<mnemonic, text, !dag(ins, !listsplat(Arith_Integers, !size(names)), names), Arith_Integers,
              "operands attr-dict `:` type($result)">;

// A function of floats. Outside its domain it gives NaN, which is left to the device and not folded.
class Math_Function<string mnemonic, string text, list<string> names, MeaningOperator word, bit folds = true>
    : Math_FloatOp<mnemonic, text, names> {
  let meaning = (Arith_Relaxed $fastmath, MeaningOfNames<word, names>.value);
  let poisonIf = Arith_AnyRuledOut<!listconcat(names, ["result"])>.test;
  let foldsConstants = folds;
  let foldsIf = (i_not (f_is_nan $result));
}
class Math_Unary<string mnemonic, string text, MeaningOperator word, bit folds = true>
    : Math_Function<mnemonic, text, ["operand"], word, folds>;

def Math_AbsFOp : Math_Unary<"absf", "The magnitude: the float with its sign bit cleared.", f_abs>;
def Math_AcosOp : Math_Unary<"acos", "Arc cosine, from 0 to pi; NaN outside [-1, 1].", f_acos>;
def Math_AcoshOp : Math_Unary<"acosh", "Inverse hyperbolic cosine; NaN below 1.", f_acosh>;
def Math_AsinOp : Math_Unary<"asin", "Arc sine, from -pi/2 to pi/2; NaN outside [-1, 1].", f_asin>;
def Math_AsinhOp : Math_Unary<"asinh", "Inverse hyperbolic sine, which keeps zeros and infinities.", f_asinh>;
def Math_AtanOp : Math_Unary<"atan", "Arc tangent, from -pi/2 to pi/2, which the infinities give.", f_atan>;
def Math_AtanhOp : Math_Unary<"atanh", "Inverse hyperbolic tangent; infinite at -1 and 1, and NaN beyond.", f_atanh>;
def Math_CbrtOp : Math_Unary<"cbrt", "Cube root, which has the sign of its operand.", f_cbrt, false>;
def Math_CeilOp : Math_Unary<"ceil", "Rounds up to a whole number, keeping the sign.", f_ceil>;
def Math_CosOp : Math_Unary<"cos", "Cosine of an angle in radians; NaN for an infinity.", f_cos>;
def Math_CoshOp : Math_Unary<"cosh", "Hyperbolic cosine; infinite where it overflows.", f_cosh>;
def Math_ErfOp : Math_Unary<"erf", "The error function, from -1 to 1.", f_erf, false>;
def Math_ErfcOp : Math_Unary<"erfc", "One minus the error function, precise where that is small.", f_erfc, false>;
def Math_ExpOp : Math_Unary<"exp", "e to this power; zero for minus infinity.", f_exp>;
def Math_Exp2Op : Math_Unary<"exp2", "2 to this power; zero for minus infinity.", f_exp2>;
def Math_ExpM1Op : Math_Unary<"expm1", "`exp(x) - 1`, precise near zero.", f_expm1>;
def Math_FloorOp : Math_Unary<"floor", "Rounds down to a whole number, keeping the sign.", f_floor>;
def Math_LogOp : Math_Unary<"log", "Natural logarithm; minus infinity at zero, and NaN below.", f_log>;
def Math_Log10Op : Math_Unary<"log10", "Logarithm to base 10; minus infinity at zero, and NaN below.", f_log10>;
def Math_Log1pOp : Math_Unary<"log1p", "`log(1 + x)`, precise near zero; NaN below -1.", f_log1p>;
def Math_Log2Op : Math_Unary<"log2", "Logarithm to base 2; minus infinity at zero, and NaN below.", f_log2>;
def Math_RoundOp : Math_Unary<"round", "Rounds to the nearest, halves away from zero.", f_round>;
def Math_RoundEvenOp : Math_Unary<"roundeven", "Rounds to the nearest, halves to even.", f_round_even>;
def Math_RsqrtOp : Math_Unary<"rsqrt", "One over the square root; infinite at zero, and NaN below.", f_rsqrt, false>;
def Math_SinOp : Math_Unary<"sin", "Sine of an angle in radians; NaN for an infinity.", f_sin>;
def Math_SinhOp : Math_Unary<"sinh", "Hyperbolic sine; infinite where it overflows.", f_sinh>;
def Math_SqrtOp : Math_Unary<"sqrt", "The nearest float to the square root; NaN below zero.", f_sqrt>;
def Math_TanOp : Math_Unary<"tan", "Tangent of an angle in radians; NaN for an infinity.", f_tan>;
def Math_TanhOp : Math_Unary<"tanh", "Hyperbolic tangent, from -1 to 1, which the infinities give.", f_tanh>;
def Math_TruncOp : Math_Unary<"trunc", "Rounds towards zero to a whole number, keeping the sign.", f_trunc>;

def Math_Atan2Op : Math_Function<"atan2", "The angle of the point (rhs, lhs), from -pi to pi. The signs of zeros count.",
                                 ["lhs", "rhs"], f_atan2, false>;
def Math_CopySignOp
    : Math_Function<"copysign", "The magnitude of one with the sign of the other.", ["lhs", "rhs"], f_copy_sign> {
  let foldsIf = ?;
}
def Math_PowFOp : Math_Function<"powf", "Power, as C's `pow`: a negative base needs a whole exponent, or gives NaN.",
                                ["lhs", "rhs"], f_pow>;
def Math_FmaOp : Math_Function<"fma", "`a * b + c`, rounded once.", ["a", "b", "c"], f_fma, false>;
def Math_Clamp : MeaningOfThree<(poison_if (i_not (f_le $b, $c)),
                                           (one_of (f_maximum:$bounded (f_minimum $a, $c), $b), (ite (f_eq $bounded, 0), (f_neg $bounded), $bounded)))>;
def Math_ClampFOp : Math_Function<"clampf", "Brings a value between two bounds. A NaN stays, and a zero may have either sign. Bounds that are not in order give poison.",
                                  ["value", "min", "max"], Math_Clamp, false> {
  let assemblyFormat = !strconcat("$value `to` ` ` `[` $min `,` $max `]`", Arith_FastMathFormat, "attr-dict `:` type($result)");
}

let foldsConstants = false in {
  def Math_SincosOp : Math_FloatOp<"sincos", "Sine and cosine of an angle in radians.", ["operand"]> {
    let results = (outs FloatLike:$sin, FloatLike:$cos);
    let assemblyFormat = !strconcat("$operand", Arith_FastMathFormat, "attr-dict `:` type($operand)");
    let meaning = (v_parts (Math_SinOp $operand, $fastmath), (Math_CosOp $operand, $fastmath));
  }
  def Math_FPowIOp : Math_Op<"fpowi", "Power, with a signed integer exponent. An odd one keeps the sign.",
      !con((ins FloatLike:$lhs, Arith_Integers:$rhs), Arith_FastMath), FloatLike,
      !strconcat("$lhs `,` $rhs", Arith_FastMathFormat, "attr-dict `:` type($lhs) `,` type($rhs)"),
      [AllTypesMatch<["lhs", "result"]>, SameOperandsAndResultShape]> {
    let meaning = (f_copy_sign (f_convert (f_pow (f_convert (f_abs $lhs), F64), (f_from_signed $rhs, F64)), $lhs),
                               (ite (u_resize $rhs, I1), $lhs, 1));
    let poisonIf = Arith_AnyRuledOut<["lhs", "result"]>.test;
  }
  def Math_IPowIOp : Math_IntOp<"ipowi",
      "Wrapping power of signed integers. A negative exponent divides, which is undefined behaviour for a base of zero.",
      ["lhs", "rhs"]> {
    let meaning = (ite (i_and (s_lt $rhs, 0), (i_ne (s_abs $lhs), 1)), 0, (i_pow $lhs, $rhs));
    let undefinedIf = (i_and (s_lt $rhs, 0), (i_eq $lhs, 0));
  }

  foreach row = [["IsFinite", "neither infinite nor NaN", "finite"], ["IsInf", "infinite, of either sign", "infinite"],
                 ["IsNaN", "a NaN, of any sign and payload", "nan"],
                 ["IsNormal", "finite, and neither zero nor subnormal", "normal"]] in
    def Math_#row[0]#Op : Math_Op<!tolower(row[0]), "Whether it is " # row[1] # ".",
        !con((ins FloatLike:$operand), Arith_FastMath), BoolLike, "$operand attr-dict `:` type($operand)",
        [BoolsShapedLike<"operand", "result">]> {
      let meaning = (!cast<MeaningOperator>("f_is_" # row[2]) $operand);
      let poisonIf = Arith_AnyRuledOut<["operand"]>.test;
    }
}

class Math_IntFunction<string mnemonic, string text, MeaningOperator word> : Math_IntOp<mnemonic, text> {
  let meaning = (word $operand);
}
def Math_AbsIOp : Math_IntFunction<"absi", "Magnitude of a signed integer. The least one stays as it is.", s_abs>;
def Math_CountLeadingZerosOp
    : Math_IntFunction<"ctlz", "The number of zeros above the highest one; the width for zero.", i_leading_zeros>;
def Math_CountTrailingZerosOp
    : Math_IntFunction<"cttz", "The number of zeros below the lowest one; the width for zero.", i_trailing_zeros>;
def Math_CtPopOp : Math_IntFunction<"ctpop", "The number of bits that are set.", i_ones>;

#endif
