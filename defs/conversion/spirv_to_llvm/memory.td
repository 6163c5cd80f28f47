// Variables, pointers, loads, stores and atomics.

def : NativePattern<SPIRV_VariableOp, "memory::variable">;
def : Pat<(SPIRV_LoadOp $pointer, $access, $alignment), (Helper<"memory::load"> (source $pointer), $access, $alignment)>;
def : Pattern<(SPIRV_StoreOp $pointer, $value, $access, $alignment),
              [(Helper<"memory::store"> (source $pointer), $value, $access, $alignment)]>;
def : Pattern<(SPIRV_CopyMemoryOp $target, $from, $access, $alignment, $read, $aligned), [
  (Helper<"memory::store"> (source $target), (Helper<"memory::load"> (source $from), $read, $aligned), $access, $alignment)]>;

foreach from = [SPIRV_AccessChainOp, SPIRV_InBoundsAccessChainOp] in
  def : Pat<(from $base, $indices), (Helper<"memory::chain"> (source $base), ?, $indices)>;
foreach from = [SPIRV_PtrAccessChainOp, SPIRV_InBoundsPtrAccessChainOp] in
  def : Pat<(from $base, $element, $indices), (Helper<"memory::stepped_chain"> (source $base), $element, $indices)>;

class LLVM_AtomicPattern<Op from, string update>
    : Pat<(from $pointer, $_, $semantics, $value), (LLVM_AtomicRMWOp update, $pointer, $value, (LLVM_Ordering $semantics))>;
def : LLVM_AtomicPattern<SPIRV_AtomicExchangeOp, "xchg">;
def : LLVM_AtomicPattern<SPIRV_AtomicIAddOp, "add">;
def : LLVM_AtomicPattern<SPIRV_AtomicISubOp, "sub">;
def : LLVM_AtomicPattern<SPIRV_AtomicAndOp, "_and">;
def : LLVM_AtomicPattern<SPIRV_AtomicOrOp, "_or">;
def : LLVM_AtomicPattern<SPIRV_AtomicXorOp, "_xor">;
def : LLVM_AtomicPattern<SPIRV_AtomicSMaxOp, "max">;
def : LLVM_AtomicPattern<SPIRV_AtomicSMinOp, "min">;
def : LLVM_AtomicPattern<SPIRV_AtomicUMaxOp, "umax">;
def : LLVM_AtomicPattern<SPIRV_AtomicUMinOp, "umin">;
def : LLVM_AtomicPattern<SPIRV_EXTAtomicFAddOp, "fadd">;
def : LLVM_AtomicPattern<SPIRV_EXTAtomicFMaxOp, "fmax">;
def : LLVM_AtomicPattern<SPIRV_EXTAtomicFMinOp, "fmin">;
def : LLVM_AtomicPattern<SPIRV_AtomicStoreOp, "xchg">;

class LLVM_AtomicStep<Op from, string update> : Pat<(from:$root $pointer, $_, $semantics),
  (LLVM_AtomicRMWOp update, $pointer, (LLVM_Int<1> $root), (LLVM_Ordering $semantics))>;
def : LLVM_AtomicStep<SPIRV_AtomicIIncrementOp, "add">;
def : LLVM_AtomicStep<SPIRV_AtomicIDecrementOp, "sub">;

def : Pat<(SPIRV_AtomicLoadOp $pointer, $_, $_), (LLVM_LoadOp $pointer, ?, ?, ?, "seq_cst")>;
foreach from = [SPIRV_AtomicCompareExchangeOp, SPIRV_AtomicCompareExchangeWeakOp] in
  def : Pat<(from $pointer, $_, $_, $_, $value, $expected),
            (LLVM_ExtractValueOp (LLVM_CmpXchgOp $pointer, $expected, $value, "seq_cst", "seq_cst"), [0])>;
def : Pat<(SPIRV_MemoryBarrierOp), (LLVM_FenceOp "seq_cst")>;
