// RUN: opt --convert-spirv-to-llvm
!natural = !spirv.ptr<!spirv.struct<(i8 [0], !spirv.rtarray<i32, stride=4> [4])>, StorageBuffer>
spirv.func @natural(%p: !natural, %i: i32) -> i32 "None" {
  %one = spirv.Constant 1 : i32
  %e = spirv.AccessChain %p[%one, %i] : !natural, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
  %v = spirv.Load "StorageBuffer" %e ["Aligned|Volatile", 4] : i32
  spirv.ReturnValue %v : i32
}

!wide = !spirv.ptr<!spirv.array<2 x i32, stride=16>, Uniform>
spirv.func @stride(%p: !wide, %i: i32) -> i32 "None" {
  %e = spirv.AccessChain %p[%i] : !wide, i32 -> !spirv.ptr<i32, Uniform>
  %v = spirv.Load "Uniform" %e : i32
  spirv.ReturnValue %v : i32
}

!tight = !spirv.struct<(vector<3xi32> [0], i32 [12])>
spirv.func @whole(%p: !spirv.ptr<!tight, StorageBuffer>, %v: !tight) "None" {
  spirv.Store "StorageBuffer" %p, %v : !tight
  spirv.Return
}

!rows = !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0, RowMajor, MatrixStride=16])>, Uniform>
spirv.func @column(%p: !rows) -> vector<2xf32> "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %e = spirv.AccessChain %p[%zero, %one] : !rows, i32, i32 -> !spirv.ptr<vector<2xf32>, Uniform>
  %v = spirv.Load "Uniform" %e : vector<2xf32>
  spirv.ReturnValue %v : vector<2xf32>
}
