// RUN: opt --grid-bundle
// The scale and the two bytes of each lane's block are one word.
grid.kernel @fields workgroup [16, 1, 1] subgroup 16 push 0 bindings 1
    inputs [<lane>, <data>, <size>] memories [] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %scale = grid.access load %data[%lane] strides [18] offset 0 size %size flag %zero : (!llvm.ptr, i64, i32, i32) -> i16
  %low = grid.access load %data[%lane] strides [18] offset 2 size %size flag %zero : (!llvm.ptr, i64, i32, i32) -> i8
  %high = grid.access load %data[%lane] strides [18] offset 3 size %size flag %zero : (!llvm.ptr, i64, i32, i32) -> i8
  %both = llvm.add %low, %high : i8
  %wide = llvm.zext %both : i8 to i16
  %product = llvm.mul %wide, %scale : i16
  grid.access store %data[%lane] strides [18] offset 0 size %size flag %zero with %product : (!llvm.ptr, i64, i32, i32, i16) -> ()
  llvm.return
}
