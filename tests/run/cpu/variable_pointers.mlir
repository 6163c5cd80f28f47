// Invocation i copies element i + 1 of buffer 0 if i is even, and of buffer 1 if it is odd, to buffer 2.
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer, stride=4>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, VariablePointers], []> {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @even bind(0, 0) : !buffer
  spirv.GlobalVariable @odd bind(0, 1) : !buffer
  spirv.GlobalVariable @out bind(0, 2) : !buffer
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %i = spirv.Load "Input" %index : i32
    %even = spirv.mlir.addressof @even : !buffer
    %odd = spirv.mlir.addressof @odd : !buffer
    %out = spirv.mlir.addressof @out : !buffer
    %first = spirv.AccessChain %even[%zero, %i] : !buffer, i32, i32 -> !word
    %second = spirv.AccessChain %odd[%zero, %i] : !buffer, i32, i32 -> !word
    %parity = spirv.BitwiseAnd %i, %one : i32
    %is_even = spirv.IEqual %parity, %zero : i32
    %chosen = spirv.Select %is_even, %first, %second : i1, !word
    %next = spirv.PtrAccessChain %chosen[%one] : !word, i32 -> !word
    %value = "spirv.Load"(%next) : (!word) -> i32
    %target = spirv.AccessChain %out[%zero, %i] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %target, %value : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @index
  spirv.ExecutionMode @main "LocalSize", 6, 1, 1
}
