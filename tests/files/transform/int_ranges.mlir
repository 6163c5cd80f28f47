// RUN: opt --int-range-optimizations
// RUN: opt --arith-unsigned-when-equivalent
gpu.module @kernels {
  gpu.func @ranges(%out: memref<?xindex>, %flags: memref<?xi1>, %any: i8) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c3 = arith.constant 3 : index
    %c64 = arith.constant 64 : index
    %thread = gpu.thread_id x
    %size = gpu.block_dim x
    %block = gpu.block_id x
    %wrapped = arith.remsi %thread, %c64 : index
    %third = arith.divsi %block, %c3 : index
    memref.store %wrapped, %out[%third] : memref<?xindex>
    %inside = arith.cmpi slt, %thread, %size : index
    memref.store %inside, %flags[%size] : memref<?xi1>
    %signed = arith.index_cast %any : i8 to index
    %least = arith.minsi %signed, %thread : index
    %early = arith.cmpi slt, %block, %thread : index
    memref.store %early, %flags[%least] : memref<?xi1>
    scf.for %i = %c3 to %c64 step %c3 {
      %lap = arith.divui %i, %c64 : index
      %most = arith.maxsi %i, %thread : index
      memref.store %lap, %out[%most] : memref<?xindex>
    }
    gpu.return
  }
}
