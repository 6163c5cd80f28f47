// RUN: opt --convert-gpu-to-spirv --split-input-file
// OpenCL has an instruction for each kind.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Kernel, Addresses, Groups, GroupNonUniformArithmetic, GroupUniformArithmeticKHR], [SPV_KHR_uniform_group_instructions]>, #spirv.resource_limits<subgroup_size = 32>>} {
  gpu.module @m {
    gpu.func @k(%i: i32, %f: f32, %b: i1) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %1 = gpu.subgroup_reduce add %i : (i32) -> i32
      %2 = gpu.all_reduce add %i {} : (i32) -> i32
      %3 = gpu.subgroup_reduce add %i uniform : (i32) -> i32
      %4 = gpu.all_reduce add %i uniform {} : (i32) -> i32
      %5 = gpu.subgroup_reduce mul %i : (i32) -> i32
      %6 = gpu.all_reduce mul %i {} : (i32) -> i32
      %7 = gpu.subgroup_reduce mul %i uniform : (i32) -> i32
      %8 = gpu.all_reduce mul %i uniform {} : (i32) -> i32
      %9 = gpu.subgroup_reduce minui %i : (i32) -> i32
      %10 = gpu.all_reduce minui %i {} : (i32) -> i32
      %11 = gpu.subgroup_reduce minui %i uniform : (i32) -> i32
      %12 = gpu.all_reduce minui %i uniform {} : (i32) -> i32
      %13 = gpu.subgroup_reduce maxui %i : (i32) -> i32
      %14 = gpu.all_reduce maxui %i {} : (i32) -> i32
      %15 = gpu.subgroup_reduce maxui %i uniform : (i32) -> i32
      %16 = gpu.all_reduce maxui %i uniform {} : (i32) -> i32
      %17 = gpu.subgroup_reduce minsi %i : (i32) -> i32
      %18 = gpu.all_reduce minsi %i {} : (i32) -> i32
      %19 = gpu.subgroup_reduce minsi %i uniform : (i32) -> i32
      %20 = gpu.all_reduce minsi %i uniform {} : (i32) -> i32
      %21 = gpu.subgroup_reduce maxsi %i : (i32) -> i32
      %22 = gpu.all_reduce maxsi %i {} : (i32) -> i32
      %23 = gpu.subgroup_reduce maxsi %i uniform : (i32) -> i32
      %24 = gpu.all_reduce maxsi %i uniform {} : (i32) -> i32
      %25 = gpu.subgroup_reduce add %f : (f32) -> f32
      %26 = gpu.all_reduce add %f {} : (f32) -> f32
      %27 = gpu.subgroup_reduce add %f uniform : (f32) -> f32
      %28 = gpu.all_reduce add %f uniform {} : (f32) -> f32
      %29 = gpu.subgroup_reduce mul %f : (f32) -> f32
      %30 = gpu.all_reduce mul %f {} : (f32) -> f32
      %31 = gpu.subgroup_reduce mul %f uniform : (f32) -> f32
      %32 = gpu.all_reduce mul %f uniform {} : (f32) -> f32
      %33 = gpu.subgroup_reduce minnumf %f : (f32) -> f32
      %34 = gpu.all_reduce minnumf %f {} : (f32) -> f32
      %35 = gpu.subgroup_reduce minnumf %f uniform : (f32) -> f32
      %36 = gpu.all_reduce minnumf %f uniform {} : (f32) -> f32
      %37 = gpu.subgroup_reduce maxnumf %f : (f32) -> f32
      %38 = gpu.all_reduce maxnumf %f {} : (f32) -> f32
      %39 = gpu.subgroup_reduce maxnumf %f uniform : (f32) -> f32
      %40 = gpu.all_reduce maxnumf %f uniform {} : (f32) -> f32
      %41 = gpu.subgroup_reduce and %i : (i32) -> i32
      %42 = gpu.all_reduce and %i {} : (i32) -> i32
      %43 = gpu.subgroup_reduce or %i : (i32) -> i32
      %44 = gpu.all_reduce or %i {} : (i32) -> i32
      %45 = gpu.subgroup_reduce xor %i : (i32) -> i32
      %46 = gpu.all_reduce xor %i {} : (i32) -> i32
      %47 = gpu.subgroup_reduce and %b : (i1) -> i1
      %48 = gpu.all_reduce and %b {} : (i1) -> i1
      %49 = gpu.subgroup_reduce mul %b : (i1) -> i1
      %50 = gpu.all_reduce mul %b {} : (i1) -> i1
      %51 = gpu.subgroup_reduce minui %b : (i1) -> i1
      %52 = gpu.all_reduce minui %b {} : (i1) -> i1
      %53 = gpu.subgroup_reduce maxsi %b : (i1) -> i1
      %54 = gpu.all_reduce maxsi %b {} : (i1) -> i1
      %55 = gpu.subgroup_reduce or %b : (i1) -> i1
      %56 = gpu.all_reduce or %b {} : (i1) -> i1
      %57 = gpu.subgroup_reduce maxui %b : (i1) -> i1
      %58 = gpu.all_reduce maxui %b {} : (i1) -> i1
      %59 = gpu.subgroup_reduce minsi %b : (i1) -> i1
      %60 = gpu.all_reduce minsi %b {} : (i1) -> i1
      %61 = gpu.subgroup_reduce xor %b : (i1) -> i1
      %62 = gpu.all_reduce xor %b {} : (i1) -> i1
      %63 = gpu.subgroup_reduce add %b : (i1) -> i1
      %64 = gpu.all_reduce add %b {} : (i1) -> i1
      gpu.return
    }
  }
}

// -----
// Vulkan has none for a workgroup, or for a cluster with a stride.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, GroupNonUniformArithmetic, GroupNonUniformShuffle], []>, #spirv.resource_limits<subgroup_size = 32>>} {
  gpu.module @m {
    gpu.func @k(%i: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %0 = gpu.all_reduce add %i uniform {} : (i32) -> i32
      %1 = gpu.subgroup_reduce add %i cluster(size = 2, stride = 4) : (i32) -> i32
      gpu.return
    }
  }
}
