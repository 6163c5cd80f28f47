// RUN: opt --convert-spirv-to-llvm
spirv.module Physical64 OpenCL {
  spirv.SpecConstant @size = 4 : i32
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @all (@size) : vector<3xi32>
  spirv.func @pointers(%p: !spirv.ptr<i32, CrossWorkgroup>, %array: !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, %i: i32, %b: i1) "None" {
    spirv.KHR.AssumeTrue %b
    %address = spirv.ConvertPtrToU %p : !spirv.ptr<i32, CrossWorkgroup> to i64
    %back = spirv.ConvertUToPtr %address : i64 to !spirv.ptr<i32, CrossWorkgroup>
    %generic = spirv.PtrCastToGeneric %p : !spirv.ptr<i32, CrossWorkgroup> to !spirv.ptr<i32, Generic>
    %global = spirv.GenericCastToPtr %generic : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, CrossWorkgroup>
    spirv.CopyMemory "CrossWorkgroup" %back, "CrossWorkgroup" %global : i32
    %third = spirv.InBoundsAccessChain %array[%i] : !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
    %next = spirv.PtrAccessChain %p[%i] : !spirv.ptr<i32, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
    %near = spirv.InBoundsPtrAccessChain %p[%i] : !spirv.ptr<i32, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
    spirv.Return
  }
  spirv.func @parts(%p: !spirv.ptr<i32, CrossWorkgroup>, %q: !spirv.ptr<f32, CrossWorkgroup>, %f: f32) "None" {
    %fraction = "spirv.GL.Modf"(%f, %q) : (f32, !spirv.ptr<f32, CrossWorkgroup>) -> f32
    %significand = "spirv.GL.Frexp"(%f, %p) : (f32, !spirv.ptr<i32, CrossWorkgroup>) -> f32
    %sevens = spirv.EXT.ConstantCompositeReplicate [7 : i32] : vector<2xi32>
    spirv.Return
  }
  spirv.func @stop() "None" {
    spirv.Return
  ^never:
    spirv.Unreachable
  }
  spirv.func @main() "None" {
    spirv.FunctionCall @stop() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
  spirv.ExecutionModeId @main "LocalSizeHintId" @size, @size, @size
}

// Outside a spirv.module nothing is specialized.
module {
  spirv.SpecConstant @size = 4 : i32
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @all (@size) : vector<3xi32>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.ExecutionModeId @main "LocalSizeHintId" @size, @size, @size
}
