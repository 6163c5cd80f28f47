// RUN: opt --convert-spirv-to-llvm | translate --mlir-to-llvmir
// What only other invocations or the host can answer is a call. Debug information goes.
!data = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!element = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.mlir.global @none = "NonSemantic.Shader.DebugInfo.100" 0
  spirv.GlobalVariable @texture : !spirv.ptr<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, UniformConstant>
  spirv.GlobalVariable @padded {initial_value = [1 : i32, 2 : i32]} : !spirv.ptr<!spirv.array<2 x i32, stride=12>, Private>
  spirv.func @f(%data: !data, %p: !element, %q: !element) -> i32 "None" {
    spirv.mlir.instruction "NonSemantic.Shader.DebugInfo.100" 24() : () -> ()
    %length = spirv.ArrayLength %data[0] : !data -> i32
    %same = spirv.PtrEqual %p, %q : (!element, !element) -> i1
    %apart = spirv.PtrDiff %p, %q : (!element, !element) -> i32
    %votes = spirv.GroupNonUniformBallot <Subgroup> %same : vector<4xi32>
    %other = spirv.GroupNonUniformShuffle <Subgroup> %length, %apart : i32, i32
    spirv.ReturnValue %other : i32
  }
}
