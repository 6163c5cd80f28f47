// RUN: opt --convert-math-to-spirv --convert-arith-to-spirv --split-input-file
// The exponent of a power has more digits than an f16.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16], []>, #spirv.resource_limits<>>} {
  func.func @power(%x: f16, %n: i32) -> f16 {
    %0 = math.fpowi %x, %n : f16, i32
    return %0 : f16
  }
}

// -----
// An f16 that is held in an f32 is not rounded here, so a direction cannot be kept.
func.func @down(%x: f32) -> f16 {
  %0 = arith.truncf %x downward : f32 to f16
  return %0 : f16
}
