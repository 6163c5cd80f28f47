// RUN: opt --convert-spirv-to-llvm
spirv.module Physical64 OpenCL {
  spirv.func @atomics(%p: !spirv.ptr<i32, CrossWorkgroup>, %q: !spirv.ptr<f32, CrossWorkgroup>, %i: i32, %f: f32) "None" {
    %1 = spirv.AtomicExchange <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %2 = spirv.AtomicIAdd <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %3 = spirv.AtomicISub <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %4 = spirv.AtomicAnd <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %5 = spirv.AtomicOr <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %6 = spirv.AtomicXor <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %7 = spirv.AtomicSMax <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %8 = spirv.AtomicSMin <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %9 = spirv.AtomicUMin <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %10 = spirv.EXT.AtomicFAdd <Device> <None> %q, %f : !spirv.ptr<f32, CrossWorkgroup>
    %11 = spirv.EXT.AtomicFMax <Device> <None> %q, %f : !spirv.ptr<f32, CrossWorkgroup>
    %12 = spirv.EXT.AtomicFMin <Device> <None> %q, %f : !spirv.ptr<f32, CrossWorkgroup>
    %13 = spirv.AtomicIIncrement <Device> <None> %p : !spirv.ptr<i32, CrossWorkgroup>
    %14 = spirv.AtomicIDecrement <Device> <None> %p : !spirv.ptr<i32, CrossWorkgroup>
    %15 = spirv.AtomicLoad <Device> <None> %p : !spirv.ptr<i32, CrossWorkgroup>
    %16 = spirv.AtomicCompareExchange <Device> <None> <None> %p, %i, %i : !spirv.ptr<i32, CrossWorkgroup>
    %17 = spirv.AtomicCompareExchangeWeak <Device> <None> <None> %p, %i, %i : !spirv.ptr<i32, CrossWorkgroup>
    spirv.AtomicStore <Device> <None> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    spirv.MemoryBarrier <Device>, <AcquireRelease|CrossWorkgroupMemory>
    spirv.Return
  }
}
