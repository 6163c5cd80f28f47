// RUN: opt --split-input-file
grid.kernel @k workgroup [0, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [<data>] memories [] {
^bb0(%p: !llvm.ptr):
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  %v = llvm.mlir.zero : vector<2xi32>
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  llvm.unreachable
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  grid.barrier
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  %a = grid.get 0 : i32
  %b = grid.get 0 : f32
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  %p = llvm.mlir.zero : !llvm.ptr
  %n = llvm.mlir.zero : i64
  %f = llvm.mlir.zero : i32
  grid.access store %p[] strides [] offset 0 size %n flag %f : (!llvm.ptr, i64, i32) -> ()
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  %l = grid.lanes []
  llvm.return
}

// -----
grid.kernel @k workgroup [1, 1, 1] subgroup 4 push 0 bindings 0 inputs [] memories [] {
  %p = llvm.mlir.zero : !llvm.ptr
  %n = llvm.mlir.zero : i64
  %f = llvm.mlir.zero : i32
  %w = grid.access load %p[] strides [] offset 0 size %n flag %f {parts = array<i64: 0, 2, 3, 9>} : (!llvm.ptr, i64, i32) -> i32
  llvm.return
}
