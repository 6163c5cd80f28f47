// The `gpu` dialect.
#ifndef OPWRIGHT_GPU_GPU
#define OPWRIGHT_GPU_GPU

include "gpu/kernel.td"
include "gpu/mma.td"
include "gpu/host.td"
include "gpu/launch.td"

#endif
