// RUN: opt --split-input-file

func.func @shapes(%a: memref<2x3xf32>) {
  linalg.matmul ins(%a, %a : memref<2x3xf32>, memref<2x3xf32>) outs(%a : memref<2x3xf32>)
  return
}

// -----

func.func @counter(%a: memref<4xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %x = affine.load %a[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @mask(%a: memref<4x4xf32>, %i: index, %x: f32, %m: vector<4x2xi1>) {
  %v = vector.transfer_read %a[%i, %i], %x, %m : memref<4x4xf32>, vector<2x4xf32>
  return
}

// -----

func.func @tosa(%a: tensor<4xf32>) {
  %b = tosa.exp %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}
