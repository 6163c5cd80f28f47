// RUN: opt --convert-spirv-to-llvm
// A rounding mode also holds between the two floats of 16 bits.
spirv.func @toward_zero(%x: f16) -> bf16 "None" {
  %0 = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f16 to bf16
  spirv.ReturnValue %0 : bf16
}
