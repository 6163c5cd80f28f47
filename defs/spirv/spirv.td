// The SPIR-V dialect. Instructions with no record here get an op from the grammar when they are first used.
#ifndef OPWRIGHT_SPIRV_SPIRV
#define OPWRIGHT_SPIRV_SPIRV

include "spirv/arithmetic.td"
include "spirv/atomic.td"
include "spirv/cast.td"
include "spirv/composite.td"
include "spirv/control_flow.td"
include "spirv/derived.td"
include "spirv/extended.td"
include "spirv/group.td"
include "spirv/image.td"
include "spirv/logical.td"
include "spirv/memory.td"
include "spirv/passes.td"
include "spirv/structure.td"

#endif
