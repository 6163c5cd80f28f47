// Variables, pointers, loads, stores and atomics.

def : NativePattern<SPIRV_VariableOp, "memory::variable">;

// The CPU device lowers these by the same function.
foreach from = [
    SPIRV_LoadOp, SPIRV_StoreOp, SPIRV_CopyMemoryOp, SPIRV_AtomicLoadOp, SPIRV_AtomicStoreOp, SPIRV_AtomicExchangeOp,
    SPIRV_AtomicCompareExchangeOp, SPIRV_AtomicCompareExchangeWeakOp, SPIRV_AtomicIAddOp, SPIRV_AtomicISubOp,
    SPIRV_AtomicIIncrementOp, SPIRV_AtomicIDecrementOp, SPIRV_AtomicAndOp, SPIRV_AtomicOrOp, SPIRV_AtomicXorOp,
    SPIRV_AtomicSMaxOp, SPIRV_AtomicSMinOp, SPIRV_AtomicUMaxOp, SPIRV_AtomicUMinOp, SPIRV_EXTAtomicFAddOp,
    SPIRV_EXTAtomicFMaxOp, SPIRV_EXTAtomicFMinOp] in
  def : NativePattern<from, "memory::instruction">;

foreach from = [SPIRV_AccessChainOp, SPIRV_InBoundsAccessChainOp] in
  def : Pat<(from $base, $indices), (Helper<"memory::chain"> (source $base), ?, $indices)>;
foreach from = [SPIRV_PtrAccessChainOp, SPIRV_InBoundsPtrAccessChainOp] in
  def : Pat<(from $base, $element, $indices), (Helper<"memory::stepped_chain"> (source $base), $element, $indices)>;

def : Pat<(SPIRV_MemoryBarrierOp), (LLVM_FenceOp "seq_cst")>;

// For further atomics, with a value or without.
class LLVM_AtomicPattern<Op from, string update>
    : Pat<(from $pointer, $_, $semantics, $value), (LLVM_AtomicRMWOp update, $pointer, $value, (LLVM_Ordering $semantics))>;
class LLVM_AtomicStep<Op from, string update> : Pat<(from:$root $pointer, $_, $semantics),
  (LLVM_AtomicRMWOp update, $pointer, (LLVM_Int<1> $root), (LLVM_Ordering $semantics))>;
