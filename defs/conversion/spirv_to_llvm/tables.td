// The rule sets, the classes of their tables, and the helpers that rules share.
#ifndef OPWRIGHT_SPIRV_TO_LLVM_TABLES
#define OPWRIGHT_SPIRV_TO_LLVM_TABLES

include "llvm/llvm.td"
include "spirv/spirv.td"

let rustModule = "opwright::conversion::spirv_to_llvm" in {
  def SpirvValuesToLlvm : PatternSet<"Ops that compute a value from values. Kernels for the CPU use these too.">;
  def SpirvStructureToLlvm : PatternSet<"Modules, functions, constants, branches, memory and group ops.">;
}

// One name for each argument of `op`.
class LLVM_Arguments<Op op> {
  list<string> names = !foreach(i, !range(!size(op.arguments)), "x" # i);
}

class DirectConversionPattern<Op from, Op to>
    : Pat<!dag(from, ?, LLVM_Arguments<from>.names), !dag(to, ?, LLVM_Arguments<from>.names)>;
class IComparePattern<Op from, string predicate> : Pat<(from $a, $b), (LLVM_ICmpOp predicate, $a, $b)>;
class FComparePattern<Op from, string predicate> : Pat<(from $a, $b), (LLVM_FCmpOp predicate, $a, $b)>;

// Calls `function` with the converted operands.
class LLVM_Computed<Op from, string function>
    : Pat<!dag(from, ?, LLVM_Arguments<from>.names), !dag(Helper<function>, ?, LLVM_Arguments<from>.names)>;

// (LLVM_Int<0> $x), (LLVM_Real<"0.5"> $x), (LLVM_Width $x): a constant with the type of `$x`.
class LLVM_Int<int value> : PatternFragment<["x"], (LLVM_ConstantOp (typedAs:$k value, $x), (returnType $k))>;
class LLVM_Real<string value> : PatternFragment<["x"], (LLVM_ConstantOp (typedAs:$k value, $x), (returnType $k))>;
def LLVM_Width : PatternFragment<["x"], (LLVM_ConstantOp (typedAs:$k (widthOf $x), $x), (returnType $k))>;
// (LLVM_Splat $scalar, $like): the scalar in every element of a value like the second.
def LLVM_Splat : Helper<"number::splat_like">;
// (LLVM_Unsigned $x, $like): integers at the width of the second.
class LLVM_Resize<Op extend> : PatternChoice<[
  ChoiceCase<(args $x, $like), (extend $x, (returnType (withElement $x, $like))), [(narrower $x, $like)]>,
  ChoiceCase<(args $x, $like), (LLVM_TruncOp $x, (returnType (withElement $x, $like))), [(narrower $like, $x)]>,
  ChoiceCase<(args $x, $_), (converted $x)>]> {
  let rustModule = "opwright::conversion::spirv_to_llvm";
}
def LLVM_Unsigned : LLVM_Resize<LLVM_ZExtOp>;
def LLVM_Signed : LLVM_Resize<LLVM_SExtOp>;
// The elements of a vector, combined from the first to the last. A scalar is its own.
class LLVM_Reduce<Op combine> : Helper<"number::reduce", (args combine)>;
// (LLVM_Pair type, $first, $second): a struct.
def LLVM_Pair : Helper<"composite::pair">;
// (LLVM_Factors<extend> $x, type): the elements of a vector, or the bytes of a scalar, widened to the type.
class LLVM_Factors<Op extend> : Helper<"number::factors", (args extend)>;
// (LLVM_Log1p $x): log(1 + x), accurate for a small x.
def LLVM_Log1p : Helper<"float::log1p">;
def LLVM_Significand : Helper<"float::significand">;
def LLVM_Exponent : Helper<"float::exponent">;
def LLVM_Ordering : Helper<"memory::ordering">;
class LLVM_Reduction<string name> : Helper<"group::reduction", (args name)>;

class NotPattern<Op from> : Pat<(from $x), (LLVM_XOrOp $x, (LLVM_Int<-1> $x))>;
class ErasePattern<Op from> : Pattern<!dag(from, ?, LLVM_Arguments<from>.names), []>;

multiclass IndirectCastPattern<Op from, Op extend, Op truncate> {
  def : Pat<(from:$root $x), (extend $x), [(narrower $x, $root)]>;
  def : Pat<(from $x), (truncate $x)>;
}

// The amount may have any width.
multiclass ShiftPattern<Op from, Op to> {
  def : Pat<(from $x, Like<AnyUnsignedInteger>:$amount), (to $x, (LLVM_Unsigned $amount, $x))>;
  def : Pat<(from $x, $amount), (to $x, (LLVM_Signed $amount, $x))>;
}

#endif
