// What the lowerings to SPIR-V share.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_BASE
#define OPWRIGHT_CONVERSION_TO_SPIRV_BASE

include "arith/ops.td"
include "spirv/spirv.td"

defvar ToSpirvModule = "opwright::conversion::to_spirv";

// Where a target lacks an op that a rule builds, the rule of the next lower benefit is tried.
class ToSpirvSet<string dialect> : PatternSet<"Lowers `" # dialect # "` to SPIR-V."> {
  let rustModule = ToSpirvModule;
  let targetDependent = true;
}

class ScalarOrVector<TypeConstraint scalar> : AnyTypeOf<[scalar, VectorOf<[scalar]>]>;
def Bools : ScalarOrVector<I1>;
def Ints : ScalarOrVector<ConfinedType<AnySignlessIntegerOrIndex, [Neg<I1>], "an integer other than i1">>;
def Floats : ScalarOrVector<AnyFloat>;
// GLSL's transcendental functions stop at 32 bits.
def ShortFloats : ScalarOrVector<FloatOfWidths<[16, 32]>>;

// Constants, of a type or of the type of a value.
class Int<int value> : PatternFragment<["x"], (SPIRV_ConstantOp (typedAs:$k value, $x), (returnType $k))>;
class Float<string value> : PatternFragment<["x"], (SPIRV_ConstantOp (typedAs:$k value, $x), (returnType $k))>;
// (Shaped<I32> value): the type with the shape of the value and this element.
class Shaped<TypeConstraint element> : PatternFragment<["x"], (withElement $x, element)>;

// An integer that the target lacks is held in 32 bits, of which the upper ones mean nothing. An op that looks at them
// reads its operand through one of these, which take `(source $x)`.
def Wrapping : PatternFragment<["x"], (converted $x)>;
def SpareBitsOf : PatternFragment<["x"], (typedAs (Arith_SubIOp (widthOf $x), (widthOf (source $x))), $x)>;
defvar IsEmulated = (narrower $x, (typeOf $x));
let rustModule = ToSpirvModule in {
  def Signed : PatternChoice<[
    // A constant is converted with its sign.
    ChoiceCase<(args (constant:$x $_)), (converted $x)>,
    ChoiceCase<(args $x), (SPIRV_ShiftRightArithmeticOp (SPIRV_ShiftLeftLogicalOp $x, (SPIRV_ConstantOp:$spare
        (SpareBitsOf $x), (returnType $x))), $spare), [IsEmulated]>,
    ChoiceCase<(args $x), (converted $x)>]>;
  def Unsigned : PatternChoice<[
    ChoiceCase<(args (constant:$x IntMinValue<0>)), (converted $x)>,
    ChoiceCase<(args $x), (SPIRV_BitwiseAndOp $x, (SPIRV_ConstantOp
        (typedAs (Arith_ShRUIOp -1, (SpareBitsOf $x)), $x), (returnType $x))), [IsEmulated]>,
    ChoiceCase<(args $x), (converted $x)>]>;
}

def IsNative : Where<"values::is_native">;
class TargetHas<string capability> : Where<"values::target_has", (args Case<SPIRV_Capability, capability>)>;
class TargetLacks<string capability> : Where<"values::target_lacks", (args Case<SPIRV_Capability, capability>)>;
class FastMath<string flag> : HasEnumFlags<Arith_FastMathFlags, flag>;

class UnaryConversion<Op from, Op to, TypeConstraint type = Floats, int extra = 0> : Pat<(from type:$a), (to $a), [], extra>;
class BinaryConversion<Op from, Op to, TypeConstraint type = Floats, int extra = 0>
    : Pat<(from type:$a, $b), (to $a, $b), [], extra>;
class IntConversion<Op from, Op to, ResultOperator left = Wrapping, ResultOperator right = left, int extra = 0>
    : Pat<(from Ints:$a, $b), (to (left (source $a)), (right (source $b))), [], extra>;

#endif
