// RUN: opt --convert-gpu-to-spirv
!a = !gpu.mma_matrix<16x8xf16, "AOp">
!b = !gpu.mma_matrix<8x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf16, "COp">
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, Float16, StorageBuffer16BitAccess], [SPV_KHR_cooperative_matrix]>,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @product(%m: memref<32x32xf16>, %i: index, %scale: f16)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %c1 = arith.constant 1 : index
      %a = gpu.subgroup_mma_load_matrix %m[%i, %c1] {leadDimension = 32 : index} : memref<32x32xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %m[%c1, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !b
      %c = gpu.subgroup_mma_constant_matrix %scale : !c
      %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      %e = gpu.subgroup_mma_elementwise mulf %d, %c : (!c, !c) -> !c
      %f = gpu.subgroup_mma_elementwise subf %e, %d : (!c, !c) -> !c
      %x = gpu.subgroup_mma_extract_thread_local %f[%c1] : !c -> f16
      %g = gpu.subgroup_mma_insert_thread_local %x, %e[%c1] : f16, !c -> !c
      gpu.subgroup_mma_store_matrix %g, %m[%i, %i] {leadDimension = 32 : index} : !c, memref<32x32xf16>
      gpu.return
    }
  }
}
