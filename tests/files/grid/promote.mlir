// RUN: opt --grid-promote
// RUN: opt --grid-promote --grid-promote
// RUN: opt --grid-widen
// The counter becomes a block argument, and so does the value that leaves the loop.
grid.kernel @count workgroup [4, 1, 1] subgroup 4 push 0 bindings 1
    inputs [<lane>, <data>, <size>] memories [] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop
^loop:
  %i = grid.get 4000000000 : i32
  %next = llvm.add %i, %one : i32
  grid.set 4000000000, %next : i32
  %more = llvm.icmp "slt" %next, %lane : i32
  llvm.cond_br %more, ^loop, ^done
^done:
  grid.access store %data[%lane] strides [4] offset 0 size %size flag %zero with %next : (!llvm.ptr, i64, i32, i32, i32) -> ()
  llvm.return
}
