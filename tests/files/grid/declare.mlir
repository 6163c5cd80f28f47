// RUN: opt --grid-declare
// RUN: opt '--spirv-specialize=values=0=32' '--grid-declare=subgroup-size=8 prefix=my_'
// RUN: opt '--spirv-specialize=values=0=100000' --grid-declare
!data = !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @width spec_id(0) = 4 : i32
  spirv.GlobalVariable @unused bind(0, 0) : !data
  spirv.GlobalVariable @data bind(1, 2) : !data
  spirv.func @main() "None" {
    %data = spirv.mlir.addressof @data : !data
    %all = spirv.Load "StorageBuffer" %data : !spirv.struct<(i32 [0])>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionModeId @main "LocalSizeId" @width, 1 : i32, 1 : i32
}
