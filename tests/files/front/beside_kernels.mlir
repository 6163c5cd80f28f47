// RUN: compile - --print-interface

// Beside a kernel, `linalg.generic` and `scf.for` give no further entry point.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @only() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      gpu.return
    }
  }
  func.func @host(%a: memref<8xf32>) {
    linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<8xf32>) {
    ^bb0(%x: f32):
      %y = arith.negf %x : f32
      linalg.yield %y : f32
    }
    return
  }
  module {
    func.func @inner(%a: memref<8xindex>, %n: index) {
      scf.for %i = %n to %n step %n {
        memref.store %i, %a[%i] : memref<8xindex>
      }
      return
    }
  }
}
