// SPIR-V to LLVM.
#ifndef OPWRIGHT_SPIRV_TO_LLVM
#define OPWRIGHT_SPIRV_TO_LLVM

include "conversion/spirv_to_llvm/tables.td"

let set = SpirvValuesToLlvm in {
  include "conversion/spirv_to_llvm/arithmetic.td"
  include "conversion/spirv_to_llvm/logical.td"
  include "conversion/spirv_to_llvm/cast.td"
  include "conversion/spirv_to_llvm/composite.td"
  include "conversion/spirv_to_llvm/extended.td"
}

let set = SpirvStructureToLlvm in {
  include "conversion/spirv_to_llvm/structure.td"
  include "conversion/spirv_to_llvm/memory.td"
  include "conversion/spirv_to_llvm/group.td"
}

def ConvertSpirvToLlvm : Pass<"convert-spirv-to-llvm", "Lowers SPIR-V to the llvm dialect, one invocation at a time.", "run"> {
  let rustModule = "opwright::conversion::spirv_to_llvm";
  let options = [Option<"client-api", "ClientApi", "Unknown", "OpenCL gives storage classes their address spaces.">];
}

#endif
