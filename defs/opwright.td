// Everything that is built in.
#ifndef OPWRIGHT_ALL
#define OPWRIGHT_ALL

include "builtin/builtin.td"
include "transform.td"

// The dialects that kernels are written in.
include "affine/affine.td"
include "arith/arith.td"
include "cf/cf.td"
include "func/func.td"
include "gpu/gpu.td"
include "index/index.td"
include "linalg/linalg.td"
include "linalg/named.td"
include "math/math.td"
include "memref/memref.td"
include "scf/scf.td"
include "ub/ub.td"
include "vector/vector.td"
include "vector/masked.td"
include "vector/contract.td"
include "range/passes.td"

// The SPIR-V dialect.
include "spirv/spirv.td"

// The LLVM dialect.
include "llvm/llvm.td"
include "llvm/dlti.td"

// The conversions to kernels, and to SPIR-V.
include "conversion/to_kernels.td"
include "conversion/to_spirv/to_spirv.td"

// The conversion to LLVM.
include "conversion/spirv_to_llvm/spirv_to_llvm.td"
include "conversion/grid/grid.td"

#endif
