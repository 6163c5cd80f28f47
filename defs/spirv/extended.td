// The extended instruction sets: all of GLSL.std.450, and the common part of OpenCL.std.
#ifndef OPWRIGHT_SPIRV_EXTENDED
#define OPWRIGHT_SPIRV_EXTENDED

include "spirv/formulas.td"

// Operands and a result of one type.
class SPIRV_Signature<TypeConstraint type, list<string> names> {
  dag arguments = !dag(ins, !listsplat(type, !size(names)), names);
  dag results = (outs type:$result);
  list<string> operands = names;
  string format = !if(!eq(!size(names), 1), SPIRV_UnaryFormat, SPIRV_ResultTypeFormat);
}
class SPIRV_Unary<TypeConstraint type> : SPIRV_Signature<type, ["operand"]>;
class SPIRV_Binary<TypeConstraint type> : SPIRV_Signature<type, ["lhs", "rhs"]>;
class SPIRV_Ternary<TypeConstraint type> : SPIRV_Signature<type, ["x", "y", "z"]>;

// Each row is a name and a summary. The meaning of `Name` is the function `SPIRV_GL_Name` or `SPIRV_CL_Name`.
class SPIRV_Family<SPIRV_Signature shape, list<list<string>> all> {
  SPIRV_Signature signature = shape;
  list<list<string>> rows = all;
}

defvar SPIRV_ShortFloats = SPIRV_ScalarOrVectorOf<SPIRV_Float16or32>;
defvar SPIRV_Transcendental = [
  ["Sin", "Sine."], ["Cos", "Cosine."], ["Tan", "Tangent."], ["Asin", "Arc sine."], ["Acos", "Arc cosine."],
  ["Atan", "Arc tangent."], ["Sinh", "Hyperbolic sine."], ["Cosh", "Hyperbolic cosine."], ["Tanh", "Hyperbolic tangent."],
  ["Asinh", "Inverse hyperbolic sine."], ["Acosh", "Inverse hyperbolic cosine."],
  ["Atanh", "Inverse hyperbolic tangent."], ["Exp", "`e` to a power."], ["Log", "Natural logarithm."]];
defvar SPIRV_Exact = [["FAbs", "Magnitude."], ["Ceil", "Rounds up."], ["Floor", "Rounds down."], ["Sqrt", "Square root."]];
defvar SPIRV_Powers = [["Pow", "`lhs` to the power `rhs`."], ["Atan2", "The angle of the point (`rhs`, `lhs`)."]];
defvar SPIRV_FloatBounds = [["FMin", "The lesser float."], ["FMax", "The greater float."]];

foreach family = [
  SPIRV_Family<SPIRV_Unary<SPIRV_ShortFloats>, !listconcat(SPIRV_Transcendental, [
    ["Exp2", "Two to a power."], ["Log2", "Logarithm to base two."], ["Radians", "Degrees to radians."],
    ["Degrees", "Radians to degrees."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Floats>, !listconcat(SPIRV_Exact, [
    ["Round", "Rounds to nearest, ties either way."], ["RoundEven", "Rounds to nearest, ties to even."],
    ["Trunc", "Rounds toward zero."], ["FSign", "-1, 0 or 1, by the sign."], ["Fract", "`x - floor(x)`"],
    ["InverseSqrt", "One over the square root."], ["Normalize", "Scales to length one."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Integers>, [
    ["SAbs", "Magnitude."], ["SSign", "-1, 0 or 1, by the sign."], ["FindILsb", "The lowest bit that is set, or -1."]]>,
  SPIRV_Family<SPIRV_Unary<SPIRV_ScalarOrVectorOf<SPIRV_Int32>>, [
    ["FindSMsb", "The highest bit that differs from the sign, or -1."],
    ["FindUMsb", "The highest bit that is set, or -1."]]>,
  SPIRV_Family<SPIRV_Binary<SPIRV_ShortFloats>, SPIRV_Powers>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Floats>, !listconcat(SPIRV_FloatBounds, [
    ["NMin", "The lesser float, ignoring a NaN."], ["NMax", "The greater float, ignoring a NaN."],
    ["Step", "0 where `rhs < lhs`, else 1."], ["Cross", "Cross product."],
    ["Reflect", "`lhs`, reflected at the normal `rhs`."]])>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Integers>, [
    ["SMin", "Signed minimum."], ["SMax", "Signed maximum."], ["UMin", "Unsigned minimum."],
    ["UMax", "Unsigned maximum."]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Floats>, [
    ["FClamp", "`x`, kept between `y` and `z`."], ["NClamp", "`x`, kept between `y` and `z`, ignoring a NaN."],
    ["Fma", "`x * y + z`"], ["SmoothStep", "A smooth rise from 0 to 1 as `z` goes from `x` to `y`."],
    ["FaceForward", "`x` if `dot(z, y) < 0`, else `-x`."]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Integers>, [
    ["SClamp", "`x`, kept between `y` and `z`, signed."], ["UClamp", "`x`, kept between `y` and `z`, unsigned."],
    ["IMix", "Reserved by the instruction set."]]>
] in
  foreach row = family.rows in
    def SPIRV_GL#row[0]#Op : SPIRV_GLOp<row[0], row[1], [SPIRV_Elementwise, SPIRV_Narrow]> {
      let meaning = SPIRV_Formula<"GL_" # row[0], family.signature.operands>.value;
      let arguments = family.signature.arguments;
      let results = family.signature.results;
      let assemblyFormat = family.signature.format;
    }

// A row's third entry, if any, is the instruction's name; otherwise that is the first in lower case.
foreach family = [
  SPIRV_Family<SPIRV_Unary<SPIRV_Floats>, !listconcat(SPIRV_Transcendental, SPIRV_Exact, [
    ["Cbrt", "Cube root."], ["Erfc", "One minus the error function."], ["Exp2", "2 to this power."],
      ["Expm1", "`exp(x) - 1`"], ["Log1p", "`log(1 + x)`"], ["Trunc", "Rounds towards zero."],
      ["Erf", "The error function."], ["Rint", "Rounds to nearest, ties to even."],
    ["Round", "Rounds to nearest, ties away from zero."], ["Rsqrt", "One over the square root."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Integers>, [["SAbs", "Magnitude.", "s_abs"]]>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Floats>, !listconcat(SPIRV_Powers, SPIRV_FloatBounds)>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Integers>, [
    ["SMin", "Signed minimum.", "s_min"], ["SMax", "Signed maximum.", "s_max"],
    ["UMin", "Unsigned minimum.", "u_min"], ["UMax", "Unsigned maximum.", "u_max"]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Floats>, [["Fma", "`x * y + z`, rounded once."], ["Mix", "`x + (y - x) * z`"]]>
] in
  foreach row = family.rows in
    def SPIRV_CL#row[0]#Op : SPIRV_CLOp<!tolower(row[!if(!eq(!size(row), 3), 2, 0)]), row[1], [SPIRV_Elementwise]> {
      let meaning = SPIRV_Formula<"CL_" # row[0], family.signature.operands>.value;
      let arguments = family.signature.arguments;
      let results = family.signature.results;
      let assemblyFormat = family.signature.format;
    }

def SPIRV_CLPrintfOp : SPIRV_CLOp<"printf", "Prints, as C does."> {
  let arguments = (ins SPIRV_PointerType:$format, Variadic<SPIRV_Type>:$arguments);
  let results = (outs SPIRV_Integer:$result);
  let assemblyFormat = "$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)? `->` type($result)";
}

class SPIRV_GLFunction<string name, string text, dag operands, TypeConstraint type, list<Trait> traits = [Pure]>
    : SPIRV_GLOp<name, text, traits> {
  let arguments = operands;
  let results = (outs type:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
}

def SPIRV_GLLengthOp : SPIRV_GLFunction<"Length", "The length of a vector.", (ins SPIRV_Floats:$operand), SPIRV_Float,
  [Pure, ElementTypeOf<"operand", "result">]> { let meaning = (SPIRV_Length $operand); }
def SPIRV_GLDistanceOp : SPIRV_GLFunction<"Distance", "The distance between two points.",
  (ins SPIRV_Floats:$p0, SPIRV_Floats:$p1), SPIRV_Float, [Pure, SameTypeOperands, ElementTypeOf<"p0", "result">]> {
  let meaning = (SPIRV_Length (f_sub $p0, $p1));
}
def SPIRV_GLRefractOp : SPIRV_GLFunction<"Refract", "`i`, refracted at the normal `n`.",
  (ins SPIRV_Floats:$i, SPIRV_Floats:$n, SPIRV_Float:$eta), SPIRV_Floats, [Pure, AllTypesMatch<["i", "n", "result"]>]> {
  let meaning = (ite (f_lt (f_sub:$k 1, (f_mul (f_mul (f_convert:$ratio $eta, $i), $ratio),
                                                (f_sub 1, (f_mul (SPIRV_DotProduct:$cosine $n, $i), $cosine)))), 0),
                     0, (f_sub (f_mul $ratio, $i), (f_mul (f_add (f_mul $ratio, $cosine), (f_sqrt $k)), $n)));
}

def SPIRV_Square : Verify<"arithmetic::square", (args $operand)>;
def SPIRV_GLDeterminantOp : SPIRV_GLFunction<"Determinant", "The determinant.", (ins SPIRV_MatrixType:$operand), SPIRV_Float,
  [Pure, SPIRV_Square, TypesMatchWith<"the result has the elements' type", "operand", "result", "arithmetic::component">]> {
  let meaning = (SPIRV_Determinant $operand);
}
def SPIRV_GLMatrixInverseOp : SPIRV_GLFunction<"MatrixInverse", "The inverse.", (ins SPIRV_MatrixType:$operand),
  SPIRV_MatrixType, [Pure, SPIRV_Square, SameOperandsAndResultType]> {
  let meaning = (v_each:$column (v_count $operand), (v_each:$row (v_count $operand), (f_div
    (SPIRV_Alternating (SPIRV_Determinant (SPIRV_Minor $operand, $row, $column)), (i_add $row, $column)),
    (SPIRV_Determinant $operand))));
  let poisonIf = (f_eq (SPIRV_Determinant $operand), 0);
}

def SPIRV_GLModfOp : SPIRV_GLFunction<"Modf", "The fraction; stores the whole part.",
  (ins SPIRV_Floats:$x, SPIRV_PointerType:$whole), SPIRV_Floats,
  [AllTypesMatch<["x", "result"]>, SPIRV_PointeeOf<"whole", "x">]>;
def SPIRV_GLModfStructOp : SPIRV_GLFunction<"ModfStruct", "The fraction and the whole part.", (ins SPIRV_Floats:$operand),
  SPIRV_StructType, [Pure, TypesMatchWith<"the result is a struct of two members with the operand's type", "result",
                                          "operand", "arithmetic::half_of_pair">]> {
  let meaning = (v_parts (f_copy_sign (ite (f_is_infinite $operand), 0, (f_sub $operand, (f_trunc:$whole $operand))),
                                      $operand), $whole);
}
def SPIRV_GLFrexpOp : SPIRV_GLFunction<"Frexp", "The significand; stores the exponent.",
  (ins SPIRV_Floats:$x, SPIRV_PointerType:$exp), SPIRV_Floats,
  [AllTypesMatch<["x", "result"]>, Verify<"arithmetic::stores_exponent", (args $x, $exp)>]>;
def SPIRV_GLFrexpStructOp : SPIRV_GLFunction<"FrexpStruct", "The significand and the exponent.",
  (ins SPIRV_Floats:$operand), SPIRV_StructType,
  [Pure, SPIRV_Narrow, Verify<"arithmetic::splits_exponent", (args $operand, $result)>]> {
  let meaning = (v_parts (poison_if (i_not:$lacks (f_is_finite $operand)),
                                    (f_scale $operand, (i_neg (f_exponent:$exponent $operand, I32)))),
                         (poison_if $lacks, $exponent));
}

def SPIRV_GLLdexpOp : SPIRV_GLOp<"Ldexp", "`x` times two to the power `exp`.",
    [Pure, AllTypesMatch<["x", "y"]>, SameOperandsAndResultShape]> {
  let arguments = (ins SPIRV_Floats:$x, SPIRV_Integers:$exp);
  let results = (outs SPIRV_Floats:$y);
  let assemblyFormat = "attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($y)";
  let meaning = (ite (f_is_normal (f_scale (typed_like 1, $x), (s_min $exp, 0))), (f_scale:$exact $x, $exp),
                     (one_of $exact, (f_copy_sign 0, $x)));
  let poisonIf = (i_or (f_is_infinite $y), (f_is_infinite (f_scale (typed_like "0.5", $x), $exp)));
}

def SPIRV_GLFMixOp : SPIRV_GLFunction<"FMix", "`x * (1 - a) + y * a`",
    (ins SPIRV_Floats:$x, SPIRV_Floats:$y, SPIRV_Floats:$a), SPIRV_Floats, [SPIRV_Elementwise]> {
  let assemblyFormat = "attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)";
  let meaning = (roughly (f_add (f_mul $x, (f_sub 1, $a)), (f_mul $y, $a)));
}

class SPIRV_Packing<string format, string words, TypeConstraint many, TypeConstraint one = SPIRV_Int32> {
  string name = format;
  string text = words;
  TypeConstraint unpacked = many;
  TypeConstraint packed = one;
}

foreach row = [SPIRV_Packing<"Half2x16", "two f16", SPIRV_Vec<2, F32>>,
               SPIRV_Packing<"Snorm2x16", "two signed fractions", SPIRV_Vec<2, F32>>,
               SPIRV_Packing<"Unorm2x16", "two unsigned fractions", SPIRV_Vec<2, F32>>,
               SPIRV_Packing<"Snorm4x8", "four signed fractions", SPIRV_Vec<4, F32>>,
               SPIRV_Packing<"Unorm4x8", "four unsigned fractions", SPIRV_Vec<4, F32>>,
               SPIRV_Packing<"Double2x32", "the halves of an f64", SPIRV_Vec<2, SPIRV_Int32>, F64>] in {
  def SPIRV_GLPack#row.name#Op : SPIRV_GLFunction<"Pack" # row.name, "Packs " # row.text # ", the first in the lowest bits.",
                                                  (ins row.unpacked:$operand), row.packed> {
    let meaning = (v_regroup SPIRV_Formula<"GL_Pack" # row.name, ["operand"]>.value, $result);
  }
  def SPIRV_GLUnpack#row.name#Op : SPIRV_GLFunction<"Unpack" # row.name,
      "Unpacks " # row.text # ", the first from the lowest bits.", (ins row.packed:$operand), row.unpacked> {
    let meaning = SPIRV_Formula<"GL_Unpack" # row.name, ["operand"]>.value;
  }
}

class SPIRV_InterpolateOp<string place, string text, dag more> : SPIRV_GLFunction<"InterpolateAt" # place, text,
  !con((ins SPIRV_PointerType:$interpolant), more), SPIRV_Floats, [SPIRV_Narrow, SPIRV_PointeeOf<"interpolant", "result">]>;
def SPIRV_GLInterpolateAtCentroidOp : SPIRV_InterpolateOp<"Centroid", "An input at the centroid.", (ins)>;
def SPIRV_GLInterpolateAtSampleOp : SPIRV_InterpolateOp<"Sample", "An input at a sample.", (ins SPIRV_Int32:$sample)>;
def SPIRV_GLInterpolateAtOffsetOp
    : SPIRV_InterpolateOp<"Offset", "An input at an offset from the centre.", (ins SPIRV_Vec<2, SPIRV_Float>:$offset)>;

#endif
