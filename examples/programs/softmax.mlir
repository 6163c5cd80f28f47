// The softmax of each row of a matrix, as outlining leaves such a program: host code that allocates and launches,
// beside one `gpu.module` for each kernel.
module attributes {gpu.container_module} {
  func.func @softmax(%x: memref<4x25xf32>) -> memref<4x25xf32> {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c25 = arith.constant 25 : index
    %sums = gpu.alloc() : memref<4xf32>
    %y = memref.alloc() : memref<4x25xf32>
    gpu.launch_func @rows::@kernel blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%x : memref<4x25xf32>, %sums : memref<4xf32>, %c25 : index)
    gpu.launch_func @elements::@kernel blocks in (%c4, %c1, %c1) threads in (%c25, %c1, %c1)
        args(%x : memref<4x25xf32>, %sums : memref<4xf32>, %y : memref<4x25xf32>)
    gpu.dealloc %sums : memref<4xf32>
    return %y : memref<4x25xf32>
  }

  // The softmax of two numbers, with no kernel.
  func.func @on_the_host() -> vector<2xf32> {
    %x = arith.constant dense<[0.0, 1.0986123]> : vector<2xf32>
    %powers = math.exp %x : vector<2xf32>
    %sum = vector.reduction <add>, %powers : vector<2xf32> into f32
    %sums = vector.broadcast %sum : f32 to vector<2xf32>
    %y = arith.divf %powers, %sums : vector<2xf32>
    return %y : vector<2xf32>
  }

  gpu.module @rows {
    gpu.func @kernel(%x: memref<4x25xf32>, %sums: memref<4xf32>, %length: index) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0.0 : f32
      %row = gpu.thread_id x
      %sum = scf.for %column = %c0 to %length step %c1 iter_args(%so_far = %zero) -> f32 {
        %value = memref.load %x[%row, %column] : memref<4x25xf32>
        %power = math.exp %value : f32
        %next = arith.addf %so_far, %power : f32
        scf.yield %next : f32
      }
      memref.store %sum, %sums[%row] : memref<4xf32>
      gpu.return
    }
  }

  gpu.module @elements {
    gpu.func @kernel(%x: memref<4x25xf32>, %sums: memref<4xf32>, %y: memref<4x25xf32>) kernel {
      %row = gpu.block_id x
      %column = gpu.thread_id x
      %value = memref.load %x[%row, %column] : memref<4x25xf32>
      %sum = memref.load %sums[%row] : memref<4xf32>
      %power = math.exp %value : f32
      %share = arith.divf %power, %sum : f32
      memref.store %share, %y[%row, %column] : memref<4x25xf32>
      gpu.return
    }
  }
}
