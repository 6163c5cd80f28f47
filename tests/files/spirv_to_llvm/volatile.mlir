// RUN: opt --convert-spirv-to-llvm
// The variable, the member or the access may say that memory is volatile. A pointer of unknown origin may point there.
!block = !spirv.ptr<!spirv.struct<(i32 [0], i32 [4, Coherent])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @whole {volatile} : !spirv.ptr<i32, Workgroup>
  spirv.GlobalVariable @plain : !spirv.ptr<i32, Workgroup>
  spirv.GlobalVariable @block : !block
  spirv.func @f(%unknown: !spirv.ptr<i32, Workgroup>) "None" {
    %whole = spirv.mlir.addressof @whole : !spirv.ptr<i32, Workgroup>
    %plain = spirv.mlir.addressof @plain : !spirv.ptr<i32, Workgroup>
    %a = spirv.Load "Workgroup" %whole : i32
    %b = spirv.Load "Workgroup" %plain : i32
    %c = spirv.Load "Workgroup" %unknown : i32
    %block = spirv.mlir.addressof @block : !block
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %first = spirv.AccessChain %block[%zero] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
    %second = spirv.AccessChain %block[%one] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %first, %a : i32
    spirv.Store "StorageBuffer" %second, %a : i32
    spirv.Return
  }
}
