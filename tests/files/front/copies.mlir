// RUN: opt --convert-to-kernels --canonicalize

// A file with nothing but a copy has a kernel too.
func.func @place(%part: memref<2x40xf32>, %all: memref<2x64xf32>) {
  %view = memref.subview %all[0, 8] [2, 40] [1, 1] : memref<2x64xf32> to memref<2x40xf32, strided<[64, 1], offset: 8>>
  memref.copy %part, %view : memref<2x40xf32> to memref<2x40xf32, strided<[64, 1], offset: 8>>
  return
}
