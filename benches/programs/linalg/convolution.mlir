func.func @main(%trips: index, %x: memref<1x58x58x64xf32>, %k: memref<3x3x64x64xf32>, %y: memref<1x56x56x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %trip = %c0 to %trips step %c1 {
    linalg.fill ins(%zero : f32) outs(%y : memref<1x56x56x64xf32>)
    linalg.conv_2d_nhwc_hwcf ins(%x, %k : memref<1x58x58x64xf32>, memref<3x3x64x64xf32>) outs(%y : memref<1x56x56x64xf32>)
  }
  return
}
