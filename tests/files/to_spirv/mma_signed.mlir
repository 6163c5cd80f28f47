// RUN: compile --emit mlir
// A product of signed integers says so in its operands.
!a = !gpu.mma_matrix<16x16xsi8, "AOp">
!b = !gpu.mma_matrix<16x16xsi8, "BOp">
!c = !gpu.mma_matrix<16x16xi32, "COp">
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, VulkanMemoryModel, Int8, StorageBuffer8BitAccess], [SPV_KHR_cooperative_matrix]>,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @product(%in: memref<16x16xsi8>, %out: memref<16x16xi32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %c0 = arith.constant 0 : index
      %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xsi8> -> !a
      %b = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xsi8> -> !b
      %c = gpu.subgroup_mma_load_matrix %out[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xi32> -> !c
      %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      gpu.subgroup_mma_store_matrix %d, %out[%c0, %c0] {leadDimension = 16 : index} : !c, memref<16x16xi32>
      gpu.return
    }
  }
}
