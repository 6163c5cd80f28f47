// RUN: opt --convert-to-kernels --canonicalize --cse
// RUN: compile - --print-interface

// One kernel, which never stores the sums.
func.func @mean(%x: memref<?x256xf32, strided<[?, 1], offset: ?>>, %rows: index, %y: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant 256.0 : f32
  %sums = memref.alloc(%rows) : memref<?xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<?xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<?x256xf32, strided<[?, 1], offset: ?>>) outs(%sums : memref<?xf32>) dimensions = [1]
  linalg.map ins(%sums : memref<?xf32>) outs(%y : memref<?xf32>) (%sum: f32, %old: f32) {
    %mean = arith.divf %sum, %count : f32
    linalg.yield %mean : f32
  }
  return
}
