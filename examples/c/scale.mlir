// Multiplies each element of a buffer by a push constant.
!data = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
!factor = !spirv.ptr<!spirv.struct<(f32 [0]), Block>, PushConstant>

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @ids built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @data bind(0, 0) : !data
  spirv.GlobalVariable @factor : !factor

  spirv.func @scale() "None" {
    %zero = spirv.Constant 0 : i32
    %ids = spirv.mlir.addressof @ids : !spirv.ptr<vector<3xi32>, Input>
    %xyz = spirv.Load "Input" %ids : vector<3xi32>
    %x = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi32>

    %block = spirv.mlir.addressof @factor : !factor
    %member = spirv.AccessChain %block[%zero] : !factor, i32 -> !spirv.ptr<f32, PushConstant>
    %factor = spirv.Load "PushConstant" %member : f32

    %data = spirv.mlir.addressof @data : !data
    %element = spirv.AccessChain %data[%zero, %x] : !data, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %old = spirv.Load "StorageBuffer" %element : f32
    %new = spirv.FMul %old, %factor : f32
    spirv.Store "StorageBuffer" %element, %new : f32
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @scale, @ids
  spirv.ExecutionMode @scale "LocalSize", 64, 1, 1
}
