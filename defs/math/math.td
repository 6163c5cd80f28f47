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

// The Rust name, the mnemonic, the summary, and the method of `f64` that folds it.
foreach row = [
    ["AbsF", "absf", "Magnitude.", "abs"], ["Acos", "acos", "Arc cosine.", "acos"],
    ["Acosh", "acosh", "Inverse hyperbolic cosine.", "acosh"], ["Asin", "asin", "Arc sine.", "asin"],
    ["Asinh", "asinh", "Inverse hyperbolic sine.", "asinh"], ["Atan", "atan", "Arc tangent.", "atan"],
    ["Atanh", "atanh", "Inverse hyperbolic tangent.", "atanh"], ["Cbrt", "cbrt", "Cube root.", ""],
    ["Ceil", "ceil", "Rounds up.", "ceil"], ["Cos", "cos", "Cosine.", "cos"], ["Cosh", "cosh", "Hyperbolic cosine.", "cosh"],
    ["Erf", "erf", "The error function.", ""], ["Erfc", "erfc", "One minus the error function.", ""],
    ["Exp", "exp", "e to this power.", "exp"], ["Exp2", "exp2", "2 to this power.", "exp2"],
    ["ExpM1", "expm1", "`exp(x) - 1`, precise near zero.", "exp_m1"], ["Floor", "floor", "Rounds down.", "floor"],
    ["Log", "log", "Natural logarithm.", "ln"], ["Log10", "log10", "Logarithm to base 10.", "log10"],
    ["Log1p", "log1p", "`log(1 + x)`, precise near zero.", "ln_1p"], ["Log2", "log2", "Logarithm to base 2.", "log2"],
    ["Round", "round", "Rounds to the nearest, halves away from zero.", "round"],
    ["RoundEven", "roundeven", "Rounds to the nearest, halves to even.", "round_ties_even"],
    ["Rsqrt", "rsqrt", "One over the square root.", ""], ["Sin", "sin", "Sine.", "sin"],
    ["Sinh", "sinh", "Hyperbolic sine.", "sinh"], ["Sqrt", "sqrt", "Square root.", "sqrt"], ["Tan", "tan", "Tangent.", "tan"],
    ["Tanh", "tanh", "Hyperbolic tangent.", "tanh"], ["Trunc", "trunc", "Rounds towards zero.", "trunc"]] in {
  def Math_#row[0]#Op : Math_FloatOp<row[1], row[2], ["operand"]>;
  if !not(!empty(row[3])) then
    def : Fold<(!cast<Op>("Math_" # row[0] # "Op") (constant $a)),
               (constant (Helper<"evaluate", (args RustPath<"f64::" # row[3]>)> $a))>;
}

def Math_Atan2Op : Math_FloatOp<"atan2", "The angle of the point (rhs, lhs).", ["lhs", "rhs"]>;
def Math_CopySignOp : Math_FloatOp<"copysign", "The magnitude of one with the sign of the other.", ["lhs", "rhs"]>;
def Math_PowFOp : Math_FloatOp<"powf", "Power.", ["lhs", "rhs"]>;
def Math_FmaOp : Math_FloatOp<"fma", "`a * b + c`.", ["a", "b", "c"]>;
def Math_ClampFOp : Math_FloatOp<"clampf", "Brings a value between two bounds.", ["value", "min", "max"]> {
  let assemblyFormat = !strconcat("$value `to` ` ` `[` $min `,` $max `]`", Arith_FastMathFormat, "attr-dict `:` type($result)");
}
def Math_SincosOp : Math_FloatOp<"sincos", "Sine and cosine.", ["operand"]> {
  let results = (outs FloatLike:$sin, FloatLike:$cos);
  let assemblyFormat = !strconcat("$operand", Arith_FastMathFormat, "attr-dict `:` type($operand)");
}
def Math_FPowIOp : Math_Op<"fpowi", "Power, with a signed integer exponent.",
  !con((ins FloatLike:$lhs, Arith_Integers:$rhs), Arith_FastMath), FloatLike,
  !strconcat("$lhs `,` $rhs", Arith_FastMathFormat, "attr-dict `:` type($lhs) `,` type($rhs)"),
  [AllTypesMatch<["lhs", "result"]>, SameOperandsAndResultShape]>;

def Math_AbsIOp : Math_IntOp<"absi", "Magnitude of a signed integer.">;
def Math_CountLeadingZerosOp : Math_IntOp<"ctlz", "The number of zeros above the highest one.">;
def Math_CountTrailingZerosOp : Math_IntOp<"cttz", "The number of zeros below the lowest one.">;
def Math_CtPopOp : Math_IntOp<"ctpop", "The number of ones.">;
def Math_IPowIOp : Math_IntOp<"ipowi", "Power of signed integers.", ["lhs", "rhs"]>;

foreach row = [["IsFinite", "neither infinite nor NaN"], ["IsInf", "infinite"], ["IsNaN", "NaN"],
               ["IsNormal", "finite, and neither zero nor subnormal"]] in
  def Math_#row[0]#Op : Math_Op<!tolower(row[0]), "Whether it is " # row[1] # ".",
    !con((ins FloatLike:$operand), Arith_FastMath), BoolLike, "$operand attr-dict `:` type($operand)",
    [BoolsShapedLike<"operand", "result">]>;

def : FoldUnary<Math_AbsIOp, "magnitude">;
def : FoldUnary<Math_CountLeadingZerosOp, "leading_zeros">;
def : FoldUnary<Math_CountTrailingZerosOp, "trailing_zeros">;
def : FoldUnary<Math_CtPopOp, "ones">;
def : FoldBinary<Math_CopySignOp, "copy_sign">;
def : FoldBinary<Math_PowFOp, "power">;

#endif
