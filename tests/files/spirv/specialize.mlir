// RUN: opt --spirv-specialize=values=0=8,1=true
// RUN: opt '--spirv-specialize=values=1=true keep-others=true'
// RUN: opt --spirv-specialize=values=0=0
// RUN: opt --spirv-specialize=values=7=1
spirv.module Logical GLSL450 {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  spirv.SpecConstant @fast spec_id(1) = false
  spirv.mlir.global @twice = OpSpecConstantOp {literals = [array<i32: 132>, @n, 2 : i32]} : i32
  spirv.SpecConstantComposite @size (@n, 1 : i32, 1 : i32) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.spec_array<@twice x f32>, Workgroup>
  spirv.GlobalVariable @count initializer(@n) : !spirv.ptr<i32, Private>
  spirv.func @f() -> i32 "None" {
    %tile = spirv.mlir.addressof @tile : !spirv.ptr<!spirv.spec_array<@twice x f32>, Workgroup>
    %n = spirv.mlir.referenceof @n : i32
    %twice = spirv.mlir.referenceof @twice : i32
    %fast = spirv.mlir.referenceof @fast : i1
    %picked = spirv.SpecConstantOperation wraps "spirv.Select"(%fast, %twice, %n) : (i1, i32, i32) -> i32
    spirv.ReturnValue %picked : i32
  }
  spirv.ExecutionModeId @f "LocalSizeId" @n, 1 : i32, 1 : i32
}
