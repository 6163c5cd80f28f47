// RUN: opt --grid-guess
// Most batches are not at the edge, and there the clamped index is affine.
grid.kernel @clamp workgroup [16, 1, 1] subgroup 16 push 4 bindings 1
    inputs [<lane>, <data>, <size>, <pushed>] memories [] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64, %last: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %index = llvm.intr.smin(%lane, %last) : (i32, i32) -> i32
  grid.access store %data[%index] strides [4] offset 0 size %size flag %zero with %zero : (!llvm.ptr, i64, i32, i32, i32) -> ()
  llvm.return
}
