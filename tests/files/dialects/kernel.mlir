// RUN: opt
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @main(%x: f32, %in: memref<8xi32>, %out: memref<1xi32>) workgroup(%w: memref<4xf32, 3>)
        private(%p: memref<2xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %0 = gpu.thread_id y upper_bound 4
      %1 = gpu.subgroup_reduce mul %x uniform cluster(size = 4, stride = 2) : (f32) -> f32
      %2 = gpu.all_reduce %1 {
      ^bb0(%a: f32, %b: f32):
        gpu.yield %a : f32
      } : (f32) -> f32
      gpu.printf "%f\n", %2 : f32
      linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>], iterator_types = ["reduction"]}
          ins(%in : memref<8xi32>) outs(%out : memref<1xi32>) {
      ^bb0(%a: i32, %b: i32):
        %sum = arith.addi %a, %b : i32
        linalg.yield %sum : i32
      }
      gpu.return
    }
  }
  func.func @host(%n: index, %x: f32, %out: memref<1xi32>) {
    %start = gpu.wait async
    %in, %ready = gpu.alloc async [%start] () : memref<8xi32>
    %done = gpu.launch_func async [%ready] @kernels::@main blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%x : f32, %in : memref<8xi32>, %out : memref<1xi32>)
    gpu.wait [%done]
    gpu.dealloc %in : memref<8xi32>
    return
  }
}
