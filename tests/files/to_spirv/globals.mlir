// RUN: compile --emit mlir
// What only a whole kernel has: a global, and an update that no instruction does.
gpu.module @m {
  memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]>
  gpu.func @k(%out: memref<2xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
    %i = gpu.thread_id x
    %table = memref.get_global @table : memref<2xi32>
    %factor = memref.load %table[%i] : memref<2xi32>
    %old = memref.atomic_rmw muli %factor, %out[%i] : (i32, memref<2xi32>) -> i32
    gpu.return
  }
}
