// RUN: opt --grid-widen --canonicalize --cse
// Neighbouring lanes store with one bounds check and one vector, and else lane by lane.
grid.kernel @fill workgroup [4, 1, 1] subgroup 4 push 0 bindings 1
    inputs [<lane>, <data>, <size>] memories [] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %square = llvm.mul %lane, %lane : i32
  grid.access store %data[%lane] strides [4] offset 0 size %size flag %zero with %square : (!llvm.ptr, i64, i32, i32, i32) -> ()
  llvm.return
}
