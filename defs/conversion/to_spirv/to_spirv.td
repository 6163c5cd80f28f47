// The conversions to SPIR-V, and their passes.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_TO_SPIRV
#define OPWRIGHT_CONVERSION_TO_SPIRV_TO_SPIRV

include "conversion/to_spirv/arith.td"
include "conversion/to_spirv/double.td"
include "conversion/to_spirv/gpu.td"
include "conversion/to_spirv/ieee.td"
include "conversion/to_spirv/math.td"
include "conversion/to_spirv/memref.td"
include "conversion/to_spirv/std.td"
include "conversion/to_spirv/vector.td"
include "linalg/linalg.td"

def LinalgToSpirv : ToSpirvSet<"linalg">;
let set = LinalgToSpirv, converts = false in
  def : NativePattern<Linalg_GenericOp, "reduce::generic">;

defvar Use64BitIndex = Option<"use-64bit-index", "bool", "false", "Make `index` an i64, and not an i32.">;
defvar Emulation = [
  Option<"emulate-lt-32-bit-scalar-types", "bool", "true", "Hold narrower scalars that the target lacks in 32 bits.">,
  Option<"emulate-unsupported-float-types", "bool", "true", "Hold 8-bit floats as integers.">];

class ToSpirvPass<string from, list<Option> all = []>
    : Pass<"convert-" # from # "-to-spirv", "Lower `" # from # "` to SPIR-V.", "passes::" # from> {
  let options = all;
}

let rustModule = ToSpirvModule in {
  def ConvertArith : ToSpirvPass<"arith", Emulation>;
  def ConvertCf : ToSpirvPass<"cf", Emulation>;
  def ConvertFunc : ToSpirvPass<"func", Emulation>;
  def ConvertIndex : ToSpirvPass<"index", [Use64BitIndex]>;
  def ConvertMath : ToSpirvPass<"math">;
  def ConvertMemref : ToSpirvPass<"memref", [Option<"bool-num-bits", "u32", "8", "The bits of an i1 in memory.">, Use64BitIndex]>;
  def ConvertUb : ToSpirvPass<"ub">;
  def ConvertVector : ToSpirvPass<"vector">;
  def ConvertScf : ToSpirvPass<"scf"> {
    let summary = "Lower `scf` to SPIR-V, together with `arith`, `func`, `index` and `memref`.";
  }
  def ConvertGpu : ToSpirvPass<"gpu", [Use64BitIndex]> {
    let summary = "Make a `spirv.module` of each `gpu.module`, lowering all that is in it.";
  }
  def ConvertLinalg : ToSpirvPass<"linalg"> {
    let summary = "Lower entry functions in which a `linalg.generic` reduces a memref that fits one workgroup.";
  }
  def RewriteStd : Pass<"std-to-spirv", "Replace ops of `arith` by their twins in SPIR-V, greedily, in each function.", "passes::std">;
  def MapMemrefStorageClass
      : Pass<"map-memref-spirv-storage-class", "Give each memref the storage class for its memory space.", "storage::run"> {
    let options = [Option<"client-api", "storage::Client", "vulkan", "vulkan or opencl; a target environment overrides it.">];
  }
}

#endif
