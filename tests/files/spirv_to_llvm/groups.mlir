// RUN: opt --convert-spirv-to-llvm
spirv.module Physical64 OpenCL {
  spirv.func @groups(%i: i32, %f: f32, %b: i1) "None" {
    spirv.INTEL.ControlBarrierArrive <Workgroup> <Workgroup> <None>
    spirv.INTEL.ControlBarrierWait <Workgroup> <Workgroup> <None>
    %1 = spirv.GroupIAdd <Workgroup> <Reduce> %i : i32
    %2 = spirv.GroupFAdd <Workgroup> <Reduce> %f : f32
    %3 = spirv.GroupFMin <Workgroup> <Reduce> %f : f32
    %4 = spirv.GroupFMax <Workgroup> <Reduce> %f : f32
    %5 = spirv.GroupSMin <Workgroup> <Reduce> %i : i32
    %6 = spirv.GroupSMax <Workgroup> <Reduce> %i : i32
    %7 = spirv.GroupUMin <Workgroup> <Reduce> %i : i32
    %8 = spirv.GroupUMax <Workgroup> <Reduce> %i : i32
    %9 = spirv.KHR.GroupIMul <Workgroup> <Reduce> %i : i32
    %10 = spirv.KHR.GroupFMul <Workgroup> <Reduce> %f : f32
    %11 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %f : f32 -> f32
    %12 = spirv.GroupNonUniformFMin <Subgroup> <Reduce> %f : f32 -> f32
    %13 = spirv.GroupNonUniformFMax <Subgroup> <Reduce> %f : f32 -> f32
    %14 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %i : i32 -> i32
    %15 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %i : i32 -> i32
    %16 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %i : i32 -> i32
    %17 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %i : i32 -> i32
    %18 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %i : i32 -> i32
    %19 = spirv.GroupNonUniformFMul <Subgroup> <Reduce> %f : f32 -> f32
    %20 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %i : i32 -> i32
    %21 = spirv.GroupNonUniformLogicalAnd <Subgroup> <Reduce> %b : i1 -> i1
    %22 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %i : i32 -> i32
    %23 = spirv.GroupNonUniformLogicalOr <Subgroup> <Reduce> %b : i1 -> i1
    %24 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %i : i32 -> i32
    %25 = spirv.GroupNonUniformLogicalXor <Subgroup> <Reduce> %b : i1 -> i1
    spirv.Return
  }
}
