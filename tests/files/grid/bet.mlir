// RUN: opt --grid-bet
// The lanes leave the loop at different trips, but only at its end.
grid.kernel @stride workgroup [16, 1, 1] subgroup 16 push 4 bindings 1
    inputs [<lane>, <data>, <size>, <pushed>] memories [] {
^bb0(%lane: i32, %data: !llvm.ptr, %size: i64, %count: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(16 : i32) : i32
  llvm.br ^test(%lane : i32)
^test(%i: i32):
  %more = llvm.icmp "slt" %i, %count : i32
  llvm.cond_br %more, ^body, ^done
^body:
  grid.access store %data[%i] strides [4] offset 0 size %size flag %zero with %i : (!llvm.ptr, i64, i32, i32, i32) -> ()
  %next = llvm.add %i, %step : i32
  llvm.br ^test(%next : i32)
^done:
  llvm.return
}
