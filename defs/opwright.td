// Everything that is built in.
#ifndef OPWRIGHT_ALL
#define OPWRIGHT_ALL

include "builtin/builtin.td"
include "transform.td"

// The dialects that kernels are written in.

// The SPIR-V dialect.
include "spirv/spirv.td"

// The LLVM dialect.
include "llvm/llvm.td"
include "llvm/dlti.td"

// The conversions to SPIR-V.

// The conversion to LLVM.
include "conversion/spirv_to_llvm/spirv_to_llvm.td"
include "conversion/grid/grid.td"

#endif
