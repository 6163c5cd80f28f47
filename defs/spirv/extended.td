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
// GLSL.std.450 promises the NaNs and infinities here only on a device that is told to keep those.
defvar SPIRV_Transcendental = [
  ["Sin", "The sine of an angle in radians; NaN for an infinity."],
  ["Cos", "The cosine of an angle in radians; NaN for an infinity."],
  ["Tan", "The tangent of an angle in radians; NaN for an infinity."],
  ["Asin", "The arc sine, from -pi/2 to pi/2; NaN beyond -1 and 1."],
  ["Acos", "The arc cosine, from 0 to pi; NaN beyond -1 and 1."],
  ["Atan", "The arc tangent, from -pi/2 to pi/2."],
  ["Sinh", "The hyperbolic sine, which overflows to an infinity."],
  ["Cosh", "The hyperbolic cosine, which is at least 1 and overflows to infinity."],
  ["Tanh", "The hyperbolic tangent, from -1 to 1."],
  ["Asinh", "The inverse hyperbolic sine, which every number has."],
  ["Acosh", "The inverse hyperbolic cosine; NaN below 1."],
  ["Atanh", "The inverse hyperbolic tangent; infinite at -1 and 1, and NaN beyond."],
  ["Exp", "`e` to a power, which overflows to infinity and underflows to 0."],
  ["Log", "The natural logarithm; minus infinity for 0, and NaN below."]];
defvar SPIRV_Exact = [
  ["FAbs", "The float without its sign, also for a zero or an infinity."],
  ["Ceil", "Rounds up to a whole float. An infinity or a NaN stays."],
  ["Floor", "Rounds down to a whole float. An infinity or a NaN stays."],
  ["Sqrt", "The square root; NaN below zero, and -0 for -0."]];
defvar SPIRV_Powers = [
  ["Pow", "`lhs` to the power `rhs`. GLSL's is poison for a base below 0, and for 0 with a power of at most 0."],
  ["Atan2", "The angle of the point (`rhs`, `lhs`), from -pi to pi. GLSL's is poison at the origin."]];
defvar SPIRV_FloatBounds = [
  ["FMin", "The lesser float. With a NaN, GLSL's gives either operand, and OpenCL's the other one."],
  ["FMax", "The greater float. With a NaN, GLSL's gives either operand, and OpenCL's the other one."]];

foreach family = [
  SPIRV_Family<SPIRV_Unary<SPIRV_ShortFloats>, !listconcat(SPIRV_Transcendental, [
    ["Exp2", "Two to a power, which overflows to infinity and underflows to 0."],
    ["Log2", "The logarithm to base two; minus infinity for 0, and NaN below."],
    ["Radians", "Degrees to radians: the operand times pi/180."],
    ["Degrees", "Radians to degrees: the operand times 180/pi."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Floats>, !listconcat(SPIRV_Exact, [
    ["Round", "Rounds to nearest, ties either way."], ["RoundEven", "Rounds to nearest, ties to even."],
    ["Trunc", "Rounds toward zero to a whole float. An infinity or a NaN stays."],
    ["FSign", "-1, 0 or 1, by the sign."],
    ["Fract", "`x - floor(x)`, which is never negative; NaN for an infinity."],
    ["InverseSqrt", "One over the square root; infinite for 0, and NaN below."],
    ["Normalize", "Scales a vector to length one; poison if its length is 0."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Integers>, [
    ["SAbs", "The magnitude of a signed integer. The least one keeps its bits."],
    ["SSign", "-1, 0 or 1, by the sign."],
    ["FindILsb", "The lowest bit that is set, or -1."]]>,
  SPIRV_Family<SPIRV_Unary<SPIRV_ScalarOrVectorOf<SPIRV_Int32>>, [
    ["FindSMsb", "The highest bit that differs from the sign, or -1."],
    ["FindUMsb", "The highest bit that is set, or -1."]]>,
  SPIRV_Family<SPIRV_Binary<SPIRV_ShortFloats>, SPIRV_Powers>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Floats>, !listconcat(SPIRV_FloatBounds, [
    ["NMin", "The lesser float, ignoring a NaN."], ["NMax", "The greater float, ignoring a NaN."],
    ["Step", "0 where `rhs < lhs`, else 1."], ["Cross", "The cross product of two vectors of three."],
    ["Reflect", "`lhs`, reflected at the normal `rhs`."]])>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Integers>, [
    ["SMin", "The lesser of two integers, read as signed."],
    ["SMax", "The greater of two integers, read as signed."],
    ["UMin", "The lesser of two integers, read as unsigned."],
    ["UMax", "The greater of two integers, read as unsigned."]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Floats>, [
    ["FClamp", "`x`, kept between `y` and `z`; poison if `y` is greater, or with a NaN."],
    ["NClamp", "`x`, kept between `y` and `z`, ignoring a NaN."],
    ["Fma", "`x * y + z`, rounded once or twice as the device chooses."],
    ["SmoothStep", "A smooth rise from 0 to 1 as `z` goes from `x` to `y`."],
    ["FaceForward", "`x` if `dot(z, y) < 0`, else `-x`."]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Integers>, [
    ["SClamp", "`x`, kept between `y` and `z`, signed; poison if `y` is greater."],
    ["UClamp", "`x`, kept between `y` and `z`, unsigned; poison if `y` is greater."],
    ["IMix", "Reserved by the instruction set, which gives it no meaning."]]>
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
    ["Cbrt", "The cube root, with the sign of the operand."],
    ["Erfc", "One minus the error function, from 2 to 0; accurate for a large operand."],
    ["Exp2", "Two to a power, which overflows to infinity and underflows to 0."],
      ["Expm1", "`exp(x) - 1`, and accurate near zero."],
      ["Log1p", "`log(1 + x)`, accurate near zero; minus infinity for -1, and NaN below."],
      ["Trunc", "Rounds toward zero to a whole float. An infinity or a NaN stays."],
      ["Erf", "The error function, from -1 to 1."], ["Rint", "Rounds to nearest, ties to even."],
    ["Round", "Rounds to nearest, ties away from zero."],
    ["Rsqrt", "One over the square root; infinite for 0, and NaN below."]])>,
  SPIRV_Family<SPIRV_Unary<SPIRV_Integers>, [["SAbs", "The magnitude of a signed integer. The least one keeps its bits.", "s_abs"]]>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Floats>, !listconcat(SPIRV_Powers, SPIRV_FloatBounds)>,
  SPIRV_Family<SPIRV_Binary<SPIRV_Integers>, [
    ["SMin", "The lesser of two integers, read as signed.", "s_min"],
    ["SMax", "The greater of two integers, read as signed.", "s_max"],
    ["UMin", "The lesser of two integers, read as unsigned.", "u_min"],
    ["UMax", "The greater of two integers, read as unsigned.", "u_max"]]>,
  SPIRV_Family<SPIRV_Ternary<SPIRV_Floats>, [["Fma", "`x * y + z`, rounded once."], ["Mix", "`x + (y - x) * z`"]]>
] in
  foreach row = family.rows in
    def SPIRV_CL#row[0]#Op : SPIRV_CLOp<!tolower(row[!if(!eq(!size(row), 3), 2, 0)]), row[1], [SPIRV_Elementwise]> {
      let meaning = SPIRV_Formula<"CL_" # row[0], family.signature.operands>.value;
      let arguments = family.signature.arguments;
      let results = family.signature.results;
      let assemblyFormat = family.signature.format;
    }

def SPIRV_CLPrintfOp : SPIRV_CLOp<"printf", "Prints, as C's `printf` does. It gives 0, or -1 if it fails."> {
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

def SPIRV_GLLengthOp : SPIRV_GLFunction<"Length",
    "The root of the sum of the squares, which may overflow on the way.", (ins SPIRV_Floats:$operand), SPIRV_Float,
  [Pure, ElementTypeOf<"operand", "result">]> { let meaning = (SPIRV_Length $operand); }
def SPIRV_GLDistanceOp : SPIRV_GLFunction<"Distance", "The length of the difference of two points.",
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
def SPIRV_GLDeterminantOp : SPIRV_GLFunction<"Determinant",
    "The determinant of a square matrix.", (ins SPIRV_MatrixType:$operand), SPIRV_Float,
  [Pure, SPIRV_Square, TypesMatchWith<"the result has the elements' type", "operand", "result", "arithmetic::component">]> {
  let meaning = (SPIRV_Determinant $operand);
}
def SPIRV_GLMatrixInverseOp : SPIRV_GLFunction<"MatrixInverse",
    "The inverse of a square matrix; poison if its determinant is 0.", (ins SPIRV_MatrixType:$operand),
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
def SPIRV_GLFrexpOp : SPIRV_GLFunction<"Frexp",
    "The significand, of a size from 0.5 to below 1, or 0. It stores the exponent. Both are poison unless the operand is finite.",
  (ins SPIRV_Floats:$x, SPIRV_PointerType:$exp), SPIRV_Floats,
  [AllTypesMatch<["x", "result"]>, Verify<"arithmetic::stores_exponent", (args $x, $exp)>]>;
def SPIRV_GLFrexpStructOp : SPIRV_GLFunction<"FrexpStruct",
    "The significand, of a size from 0.5 to below 1, or 0, and the exponent. Both are poison unless the operand is finite.",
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
def SPIRV_GLInterpolateAtCentroidOp : SPIRV_InterpolateOp<"Centroid",
    "A fragment's input, at a point within both the pixel and the primitive.", (ins)>;
def SPIRV_GLInterpolateAtSampleOp : SPIRV_InterpolateOp<"Sample",
    "A fragment's input, at one sample; undefined if there is no such sample.", (ins SPIRV_Int32:$sample)>;
def SPIRV_GLInterpolateAtOffsetOp
    : SPIRV_InterpolateOp<"Offset", "An input at an offset from the centre.", (ins SPIRV_Vec<2, SPIRV_Float>:$offset)>;

#endif
