// RUN: translate --no-implicit-module --allow-unregistered-dialect --serialize-spirv
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @s = #other.number<3> : i32
}
