// Addresses, loads, stores and atomics.
#ifndef OPWRIGHT_LLVM_MEMORY
#define OPWRIGHT_LLVM_MEMORY

include "llvm/base.td"

defvar LLVM_Alignment = OptionalAttr<ConfinedAttr<I64Attr, [IntPowerOf2, IntMaxValue<0x100000000>]>>;

def LLVM_AllocaOp : LLVM_Op<"alloca", "Memory on the stack, until the function returns.", [Allocates]> {
  let arguments = (ins AnySignlessInteger:$array_size, TypeAttrOf<LLVM_Any>:$elem_type, LLVM_Alignment:$alignment);
  let results = (outs LLVM_PointerType:$res);
  let assemblyFormat = "$array_size `x` $elem_type attr-dict `:` functional-type(operands, results)";
}

def LLVM_GEPOp : LLVM_Op<"getelementptr", "The address of a part of what a pointer points to.", [Pure]> {
  let description = "The least i32 among the constant indices stands for the next dynamic one.";
  let arguments = (ins LLVM_Pointers:$base, Variadic<LLVM_Ints>:$dynamic_indices,
                       DenseI32ArrayAttr:$rawConstantIndices, TypeAttrOf<LLVM_Any>:$elem_type);
  let results = (outs LLVM_Pointers:$res);
  let assemblyFormat = [{
    $base `` custom<memory::Indices>($dynamic_indices, $rawConstantIndices) attr-dict
    `:` functional-type(operands, results) `,` $elem_type
  }];
  let verifier = "memory::verify_gep";
}

defvar LLVM_Access = (ins LLVM_Alignment:$alignment, UnitAttr:$volatile_, UnitAttr:$nontemporal,
                          DefaultValuedAttr<LLVM_AtomicOrdering, "not_atomic">:$ordering);

def LLVM_LoadOp : LLVM_Op<"load",
    "Reads memory. An address that is invalid or lacks the alignment is undefined behaviour."> {
  let arguments = !con((ins LLVM_PointerType:$addr), LLVM_Access);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "(`volatile` $volatile_^)? $addr (`atomic` $ordering^)? attr-dict `:` type($addr) `->` type($res)";
}

def LLVM_StoreOp : LLVM_Op<"store",
    "Writes memory. An address that is invalid or lacks the alignment is undefined behaviour."> {
  let arguments = !con((ins LLVM_Any:$value, LLVM_PointerType:$addr), LLVM_Access);
  let assemblyFormat = [{
    (`volatile` $volatile_^)? $value `,` $addr (`atomic` $ordering^)? attr-dict `:` type($value) `,` type($addr)
  }];
}

def LLVM_AtomicRMWOp : LLVM_Op<"atomicrmw", "Changes memory in one step, and gives what it held.",
    [AllTypesMatch<["val", "res"]>]> {
  let arguments = (ins LLVM_AtomicBinOp:$bin_op, LLVM_PointerType:$ptr, LLVM_Any:$val, LLVM_AtomicOrdering:$ordering);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "$bin_op $ptr `,` $val $ordering attr-dict `:` type($ptr) `,` type($val)";
}

def LLVM_CmpXchgOp : LLVM_Op<"cmpxchg", "Writes `val` if memory holds `cmp`; gives what it held, and whether it wrote.",
    [AllTypesMatch<["cmp", "val"]>, TypesMatchWith<"'res' is 'val' and an i1", "val", "res", "memory::with_flag">]> {
  let arguments = (ins LLVM_PointerType:$ptr, LLVM_Any:$cmp, LLVM_Any:$val, LLVM_AtomicOrdering:$success_ordering,
                       LLVM_AtomicOrdering:$failure_ordering);
  let results = (outs LLVM_StructType:$res);
  let assemblyFormat = "$ptr `,` $cmp `,` $val $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)";
}

def LLVM_FenceOp : LLVM_Op<"fence", "Orders the accesses around it, as other threads see them through atomics."> {
  let arguments = (ins LLVM_AtomicOrdering:$ordering);
  let assemblyFormat = "$ordering attr-dict";
}

#endif
