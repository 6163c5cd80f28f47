// c = a * b for 64x64 matrices, through 8x8 tiles in workgroup memory. Launch it with 8x8 workgroups.
!matrix = memref<64x64xf32>
!tile = memref<8x8xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @tiled_matmul(%a: !matrix, %b: !matrix, %c: !matrix) workgroup(%a_tile: !tile, %b_tile: !tile)
      kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 8, 1]>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y
    %total = scf.for %start = %c0 to %c64 step %c8 iter_args(%so_far = %zero) -> f32 {
      %a_column = arith.addi %start, %x : index
      %b_row = arith.addi %start, %y : index
      %from_a = memref.load %a[%row, %a_column] : !matrix
      %from_b = memref.load %b[%b_row, %column] : !matrix
      memref.store %from_a, %a_tile[%y, %x] : !tile
      memref.store %from_b, %b_tile[%y, %x] : !tile
      gpu.barrier
      %with_tile = scf.for %k = %c0 to %c8 step %c1 iter_args(%sum = %so_far) -> f32 {
        %left = memref.load %a_tile[%y, %k] : !tile
        %right = memref.load %b_tile[%k, %x] : !tile
        %next = math.fma %left, %right, %sum : f32
        scf.yield %next : f32
      }
      gpu.barrier
      scf.yield %with_tile : f32
    }
    memref.store %total, %c[%row, %column] : !matrix
    gpu.return
  }
}
