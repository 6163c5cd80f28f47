// RUN: opt --convert-gpu-to-spirv
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.4, [Shader, GroupNonUniformRotateKHR], [SPV_KHR_subgroup_rotate]>, #spirv.resource_limits<subgroup_size = 16>>} {
  gpu.module @kernels {
    gpu.func @rotate(%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %whole, %all = gpu.rotate %x, 5, 16 : f32
      %part, %some = gpu.rotate %whole, 1, 4 : f32
      %both = arith.andi %some, %all : i1
      gpu.return
    }
  }
}
