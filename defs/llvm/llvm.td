// The part of MLIR's `llvm` dialect that SPIR-V lowers to.
#ifndef OPWRIGHT_LLVM
#define OPWRIGHT_LLVM

include "llvm/base.td"
include "llvm/arithmetic.td"
include "llvm/intrinsics.td"
include "llvm/aggregate.td"
include "llvm/memory.td"
include "llvm/control.td"
include "llvm/symbols.td"

#endif
