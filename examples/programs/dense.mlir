// A dense layer, `tanh(x * weights + bias)`, for any number of rows. It becomes one kernel.
func.func @dense(%x: memref<?x128xf32>, %weights: memref<128x256xf32>, %bias: memref<256xf32>) -> memref<?x256xf32> {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %x, %c0 : memref<?x128xf32>
  %y = memref.alloc(%rows) : memref<?x256xf32>
  linalg.broadcast ins(%bias : memref<256xf32>) outs(%y : memref<?x256xf32>) dimensions = [0]
  linalg.matmul ins(%x, %weights : memref<?x128xf32>, memref<128x256xf32>) outs(%y : memref<?x256xf32>)
  linalg.tanh ins(%y : memref<?x256xf32>) outs(%y : memref<?x256xf32>)
  return %y : memref<?x256xf32>
}
