// RUN: opt --convert-to-kernels --canonicalize

// Each trip needs the one before.
func.func @shift(%a: memref<8xf32>) {
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i - 1] : memref<8xf32>
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}
