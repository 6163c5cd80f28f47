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
class Int<int value> : Helper<"values::int", (args value)>;
class Float<string value> : Helper<"values::float", (args value)>;
// (Shaped<I32> value): the type with the shape of the value and this element.
class Shaped<TypeConstraint element> : Helper<"values::shaped", (args element.only)>;

// An integer that the target lacks is held in 32 bits, of which the upper ones mean nothing. An op that looks at them
// reads its operand through one of these, which take `(source $x)`.
def Wrapping : Helper<"values::wrapping">;
def Signed : Helper<"values::signed">;
def Unsigned : Helper<"values::unsigned">;

def IsNative : Where<"values::is_native">;
class TargetHas<string capability> : Where<"values::target_has", (args Case<SPIRV_Capability, capability>)>;
class TargetLacks<string capability> : Where<"values::target_lacks", (args Case<SPIRV_Capability, capability>)>;
class FastMath<string flag> : AttrConstraint<Test<"values::has_flag", (args Case<Arith_FastMathFlags, flag>)>, flag>;

class UnaryConversion<Op from, Op to, TypeConstraint type = Floats, int extra = 0> : Pat<(from type:$a), (to $a), [], extra>;
class BinaryConversion<Op from, Op to, TypeConstraint type = Floats, int extra = 0>
    : Pat<(from type:$a, $b), (to $a, $b), [], extra>;
class IntConversion<Op from, Op to, Helper left = Wrapping, Helper right = left, int extra = 0>
    : Pat<(from Ints:$a, $b), (to (left (source $a)), (right (source $b))), [], extra>;

#endif
