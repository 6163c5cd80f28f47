// RUN: opt --split-input-file
spirv.module Logical GLSL450 {
  spirv.SpecConstant @width = 8 : i32
  spirv.func @specialized_cluster(%x: i32) "None" {
    %width = spirv.mlir.referenceof @width : i32
    %0 = spirv.GroupNonUniformUMax <Subgroup> <ClusteredReduce> %x cluster_size(%width) : i32, i32 -> i32
    spirv.Return
  }
}
// -----
spirv.func @odd_cluster(%x: i32) "None" {
  %three = spirv.Constant 3 : i32
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%three) : i32, i32 -> i32
  spirv.Return
}
// -----
spirv.func @wide_scope() "None" {
  %0 = spirv.GroupNonUniformElect <Device> : i1
  spirv.Return
}
// -----
spirv.func @computed_id_in_1_0(%x: i32) "None" {
  %0 = spirv.GroupNonUniformBroadcast <Subgroup> %x, %x : i32, i32
  spirv.Return
}
// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [GroupNonUniformBallot], []> {
  spirv.func @computed_id_in_1_5(%x: i32) "None" {
    %0 = spirv.GroupNonUniformBroadcast <Subgroup> %x, %x : i32, i32
    spirv.Return
  }
}
// -----
spirv.func @signed_shuffle(%x: si32) "None" {
  %0 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : si32, si32
  spirv.Return
}
// -----
spirv.func @long_local_id(%x: vector<4xi32>) "None" {
  %0 = spirv.GroupBroadcast <Workgroup> %x, %x : vector<4xi32>, vector<4xi32>
  spirv.Return
}
// -----
spirv.func @operation_on_an_argument(%n: i32) "None" {
  %0 = spirv.SpecConstantOperation wraps "spirv.IMul"(%n, %n) : (i32, i32) -> i32
  spirv.Return
}
