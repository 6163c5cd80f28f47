// RUN: opt --split-input-file
%0 = arith.constnt 1 : i32
// -----
spv.module Logical GLSL450 {}
// -----
%0 = tensor.empty() : tensor<4xf32>
// -----
#version 450
layout(local_size_x = 64) in;
// -----
@compute @workgroup_size(64)
fn main() {}
// -----
OpCapability Shader
// -----
%0 = arith.constant 256 : i8
// -----
func.func @f(%x: f32) -> i32 {
  %0 = arith.addi %x, %x : i32
}
// -----
func.func @f() -> i32 {
  %0 = arith.addi %1, %1 : i32
  %1 = arith.constant 1 : i32
  return %0 : i32
}
// -----
func.func @f(%x: i32) -> i32 {
  %0 = arith.cmpi less, %x, %x : i32
}
// -----
func.func private @f()
func.func private @f()
// -----
func.func @f() {
  cf.br ^missing
}
