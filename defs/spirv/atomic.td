// Atomics and barriers.
#ifndef OPWRIGHT_SPIRV_ATOMIC
#define OPWRIGHT_SPIRV_ATOMIC

include "spirv/types.td"

class SPIRV_OneOrdering<dag semantics> : Verify<"memory::one_ordering", semantics>;

def SPIRV_AtomicNeeds : SPIRV_NeedsByType<"needs::for_atomic">;

// `values` are the operands after the semantics. They and the result have the pointee's type.
class SPIRV_AtomicOp<string name, string text, TypeConstraint type, list<string> values = ["value"],
                     string mnemonic = name, bit hasResult = 1>
    : SPIRV_CoreOp<name, text, !listconcat(
        [SPIRV_Narrow, SPIRV_AtomicNeeds, SPIRV_OneOrdering<(args $semantics)>]<Trait>,
        !foreach(value, !listconcat(values, !if(hasResult, ["result"], []<string>)), SPIRV_PointeeOf<"pointer", value>)),
        mnemonic> {
  let arguments = !con((ins SPIRV_PointerType:$pointer, SPIRV_Scope:$memory_scope, SPIRV_MemorySemantics:$semantics),
                       !dag(ins, !listsplat(type, !size(values)), values));
  let results = !if(hasResult, (outs type:$result), (outs));
  let assemblyFormat = "$memory_scope $semantics operands attr-dict `:` type($pointer)";
}

def SPIRV_AtomicLoadOp : SPIRV_AtomicOp<"AtomicLoad",
    "Reads a scalar, and never sees a part of another atomic write within the scope.", SPIRV_Numerical, []>;
def SPIRV_AtomicStoreOp
    : SPIRV_AtomicOp<"AtomicStore", "Writes a scalar, so that no atomic read within the scope sees a part of it.", SPIRV_Numerical, ["value"], "AtomicStore", 0>;
def SPIRV_AtomicExchangeOp : SPIRV_AtomicOp<"AtomicExchange", "Writes, and gives the old value.", SPIRV_Numerical>;

foreach row = [["IIncrement", "Adds one"], ["IDecrement", "Subtracts one"]] in
  def SPIRV_Atomic#row[0]#Op : SPIRV_AtomicOp<"Atomic" # row[0], row[1] # ", and gives the old value.", SPIRV_Integer, []>;

foreach row = [["IAdd", "sum"], ["ISub", "difference"], ["And", "bitwise and"], ["Or", "bitwise or"],
               ["Xor", "bitwise xor"], ["SMax", "signed maximum"], ["SMin", "signed minimum"],
               ["UMax", "unsigned maximum"], ["UMin", "unsigned minimum"]] in
  def SPIRV_Atomic#row[0]#Op
      : SPIRV_AtomicOp<"Atomic" # row[0], "Stores the " # row[1] # ", and gives the old value.", SPIRV_Integer>;

foreach row = [["FAdd", "sum"], ["FMin", "minimum"], ["FMax", "maximum"]] in
  def SPIRV_EXTAtomic#row[0]#Op : SPIRV_AtomicOp<"Atomic" # row[0] # "EXT",
    "Stores the float " # row[1] # ", and gives the old value.", SPIRV_Float, ["value"], "EXT.Atomic" # row[0]>;

class SPIRV_CompareExchangeOp<string name, string text> : SPIRV_CoreOp<name, text,
    [SPIRV_AtomicNeeds, TraitList<!foreach(value, ["value", "comparator", "result"], SPIRV_PointeeOf<"pointer", value>)>]> {
  let arguments = (ins SPIRV_PointerType:$pointer, SPIRV_Scope:$memory_scope, SPIRV_MemorySemantics:$equal_semantics,
                       SPIRV_MemorySemantics:$unequal_semantics, SPIRV_Integer:$value, SPIRV_Integer:$comparator);
  let results = (outs SPIRV_Integer:$result);
  let assemblyFormat = "$memory_scope $equal_semantics $unequal_semantics operands attr-dict `:` type($pointer)";
}

def SPIRV_AtomicCompareExchangeOp : SPIRV_CompareExchangeOp<"AtomicCompareExchange",
  "Stores `value` if memory holds `comparator`, and gives the old value.">;
def SPIRV_AtomicCompareExchangeWeakOp
    : SPIRV_CompareExchangeOp<"AtomicCompareExchangeWeak", "The same as `AtomicCompareExchange`. SPIR-V 1.4 removed it.">;

defvar SPIRV_BarrierOrdering = [SPIRV_Narrow, SPIRV_OneOrdering<(args $memory_semantics)>];
defvar SPIRV_BarrierArguments
    = (ins SPIRV_Scope:$execution_scope, SPIRV_Scope:$memory_scope, SPIRV_MemorySemantics:$memory_semantics);

def SPIRV_ControlBarrierOp
    : SPIRV_CoreOp<"ControlBarrier", "Waits for the other invocations, and orders memory.", SPIRV_BarrierOrdering> {
  let arguments = SPIRV_BarrierArguments;
  let assemblyFormat = "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict";
}

def SPIRV_MemoryBarrierOp : SPIRV_CoreOp<"MemoryBarrier",
    "Orders this invocation's accesses before it and after it, as the scope sees them. It waits for no one.", SPIRV_BarrierOrdering> {
  let arguments = (ins SPIRV_Scope:$memory_scope, SPIRV_MemorySemantics:$memory_semantics);
  let assemblyFormat = "$memory_scope `,` $memory_semantics attr-dict";
}

foreach row = [["Arrive", "first"], ["Wait", "second"]] in
  def SPIRV_INTELControlBarrier#row[0]#Op
      : SPIRV_VendorOp<"INTEL", "ControlBarrier" # row[0], "The " # row[1] # " half of a split barrier."> {
    let arguments = SPIRV_BarrierArguments;
    let assemblyFormat = "$execution_scope $memory_scope $memory_semantics attr-dict";
  }

#endif
