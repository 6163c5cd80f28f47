// RUN: opt --convert-spirv-to-llvm
// RUN: opt --convert-spirv-to-llvm=client-api=OpenCL | translate --mlir-to-llvmir
spirv.module @m Logical OpenCL {
  spirv.SpecConstant @n spec_id(0) = 12 : si32
  spirv.GlobalVariable @data bind(1, 2) : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<4 x f32>, Workgroup>
  spirv.func @table() -> f32 "Const" {
    %all = spirv.Constant [1.0 : f32, 9.0 : f32] : !spirv.array<2 x f32>
    %one = spirv.CompositeExtract %all[1 : i32] : !spirv.array<2 x f32>
    spirv.ReturnValue %one : f32
  }
  spirv.func @count(%start: si32) -> si32 "DontInline" {
    %n = spirv.mlir.referenceof @n : si32
    %last = spirv.mlir.loop control(Unroll) -> si32 {
      spirv.Branch ^header(%start : si32)
    ^header(%i: si32):
      %more = spirv.SLessThan %i, %n : si32
      spirv.BranchConditional %more [9, 1], ^next, ^merge(%i : si32)
    ^next:
      %j = spirv.IAdd %i, %i : si32
      spirv.Branch ^header(%j : si32)
    ^merge(%found: si32):
      spirv.mlir.merge %found : si32
    }
    spirv.ReturnValue %last : si32
  }
  spirv.func @main(%x: i32) "None" {
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
    %zero = spirv.Constant 0 : i32
    %word = spirv.AccessChain %data[%zero] : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.mlir.selection control(Flatten) {
      %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
      spirv.Switch %sum : i32, [default: ^merge, 2: ^two]
    ^two:
      %old = spirv.AtomicUMax <Device> <AcquireRelease> %word, %x : !spirv.ptr<i32, StorageBuffer>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <WorkgroupMemory>
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
