// Adds every element of %values to %total. Each subgroup sums its own, and its first lane adds that atomically.
gpu.module @kernels {
  gpu.func @subgroup_sum(%values: memref<?xi32>, %total: memref<i32>)
      kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %value = memref.load %values[%i] : memref<?xi32>
    %sum = gpu.subgroup_reduce add %value : (i32) -> i32
    %lane = gpu.lane_id
    %is_first = arith.cmpi eq, %lane, %c0 : index
    scf.if %is_first {
      %old = memref.atomic_rmw addi %sum, %total[] : (i32, memref<i32>) -> i32
    }
    gpu.return
  }
}
