// RUN: opt | opt --mlir-print-op-generic | opt
// RUN: translate --mlir-to-llvmir
llvm.mlir.global internal constant @table(dense<[1, -2]> : tensor<2xi32>) {alignment = 16} : !llvm.array<2 x i32>
llvm.mlir.global external @outside() {addr_space = 1 : i32} : !llvm.struct<packed (i8, array<3 x ptr<2>>)>
llvm.mlir.global private @pair() : !llvm.struct<(f32, ptr)> {
  %0 = llvm.mlir.zero : !llvm.struct<(f32, ptr)>
  %1 = llvm.mlir.addressof @table : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(f32, ptr)>
  llvm.return %2 : !llvm.struct<(f32, ptr)>
}
llvm.func spir_funccc @"two words"(i32) -> f16 attributes {convergent}

llvm.func internal @memory(%p: !llvm.ptr {llvm.noalias}, %i: i32, %mask: vector<4xi1>, %v: vector<4xf32>) {
  %slot = llvm.alloca %i x f64 {alignment = 8} : (i32) -> !llvm.ptr
  %part = llvm.getelementptr %p[0, 1, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i32>)>
  %old = llvm.atomicrmw _and %part, %i monotonic : !llvm.ptr, i32
  %both = llvm.cmpxchg %p, %i, %old acq_rel monotonic : !llvm.ptr, i32
  %seen = llvm.load volatile %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
  llvm.store %v, %p {nontemporal} : vector<4xf32>, !llvm.ptr
  llvm.intr.masked.store %v, %p, %mask {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.fence seq_cst
  llvm.return
}

llvm.func @values(%i: i32, %v: vector<2xf32>) -> vector<3xf32> attributes {passthrough = ["readnone", ["key", "value"]]} {
  %signalling = llvm.mlir.constant(0x7F800001 : f32) : f32
  %w = llvm.insertelement %signalling, %v[%i : i32] : vector<2xf32>
  %root = llvm.intr.sqrt(%w) : (vector<2xf32>) -> vector<2xf32>
  %less = llvm.fcmp "ult" %v, %root : vector<2xf32>
  %least = llvm.select %less, %v, %root : vector<2xi1>, vector<2xf32>
  %zeros = "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %half = llvm.call spir_funccc @"two words"(%zeros) : (i32) -> f16
  %three = llvm.shufflevector %least, %v [3, -1, 0] : vector<2xf32>
  llvm.return %three : vector<3xf32>
}

// Two edges to one block pass different values, which one phi cannot tell apart.
llvm.func @edges(%c: i1, %a: i8, %b: i8) -> i8 {
  llvm.cond_br %c weights([1, 9]), ^choose(%a : i8), ^choose(%b : i8)
^choose(%x: i8):
  llvm.switch %x : i8, ^end(%a : i8) [-1: ^end(%b : i8), 2: ^never]
^never:
  llvm.unreachable
^end(%y: i8):
  llvm.return %y : i8
}
