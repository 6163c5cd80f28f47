// RUN: opt --grid-simplify
// The loop is unrolled, after which constants index the private array, and it becomes values.
grid.kernel @sum workgroup [16, 1, 1] subgroup 16 push 0 bindings 1
    inputs [<lane>, <data>, <size>, <memory>] memories [#grid.memory<private, 128>] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64, %own: !llvm.ptr):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %room = llvm.mlir.constant(128 : i64) : i64
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %sum = llvm.add %lane, %i : i32
  grid.access store %own[%i, %lane] strides [64, 4] offset 0 size %room flag %one with %sum {exclusive}
      : (!llvm.ptr, i64, i32, i32, i32, i32) -> ()
  %next = llvm.add %i, %one : i32
  %more = llvm.icmp "slt" %next, %two : i32
  llvm.cond_br %more, ^loop(%next : i32), ^done
^done:
  %last = grid.access load %own[%lane] strides [4] offset 64 size %room flag %one {exclusive} : (!llvm.ptr, i64, i32, i32) -> i32
  grid.access store %data[%lane] strides [4] offset 0 size %size flag %zero with %last : (!llvm.ptr, i64, i32, i32, i32) -> ()
  llvm.return
}
