// RUN: opt --split-input-file --grid-lower-values --grid-flatten
// The call is inlined, the vector becomes scalars, and the pointer a region with an index.
!data = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=8> [0])>, StorageBuffer>
grid.program {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @data bind(0, 3) : !data
  spirv.func @twice(%x: vector<2xf32>) -> vector<2xf32> "None" {
    %y = spirv.FAdd %x, %x : vector<2xf32>
    spirv.ReturnValue %y : vector<2xf32>
  }
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %i = spirv.Load "Input" %id : i32
    %data = spirv.mlir.addressof @data : !data
    %p = spirv.AccessChain %data[%zero, %i] : !data, i32, i32 -> !spirv.ptr<vector<2xf32>, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %p : vector<2xf32>
    %y = spirv.FunctionCall @twice(%x) : (vector<2xf32>) -> vector<2xf32>
    spirv.Store "StorageBuffer" %p, %y : vector<2xf32>
    spirv.Return
  }
  grid.entry @kernel = @main workgroup [4, 1, 1] subgroup 4 push 0 bindings [0, 3]
}

// -----
grid.program {
  spirv.func @main() "None" {
    %c = spirv.Constant 1 : i32
    %r = spirv.GroupNonUniformIAdd <Workgroup> <Reduce> %c : i32 -> i32
    spirv.Return
  }
  grid.entry @kernel = @main workgroup [4, 1, 1] subgroup 4 push 0 bindings []
}
