// RUN: compile -o -
gpu.module @m {
  gpu.func @k(%a: memref<4xf64>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %x = memref.load %a[%i] : memref<4xf64>
    %y = math.sin %x : f64
    memref.store %y, %a[%i] : memref<4xf64>
    gpu.return
  }
}
