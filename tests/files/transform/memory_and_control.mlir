// RUN: opt --canonicalize
func.func @branches(%c: i1, %a: i32, %b: i32) -> i32 {
  %yes = arith.constant true
  %no = arith.constant false
  cf.assert %yes, "holds"
  cf.cond_br %yes, ^second, ^wrong
^second:
  cf.cond_br %no, ^wrong, ^third
^third:
  cf.cond_br %c, ^end(%a : i32), ^end(%a : i32)
^wrong:
  return %b : i32
^end(%result: i32):
  return %result : i32
}

func.func @regions(%c: i1, %a: i32, %b: i32) -> (i32, i32, i32, i32, i32, i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %unused, %used = scf.if %c -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  } else {
    scf.yield %a, %b : i32, i32
  }
  %once = scf.for %i = %c1 to %c2 step %c1 iter_args(%x = %a) -> i32 {
    %y = arith.addi %x, %b : i32
    scf.yield %y : i32
  }
  %never = scf.for %i = %c2 to %c1 step %c1 iter_args(%x = %a) -> i32 {
    scf.yield %b : i32
  }
  %case = scf.index_switch %c2 -> i32
  case 2 {
    scf.yield %b : i32
  }
  default {
    scf.yield %a : i32
  }
  %inner = scf.execute_region -> i32 {
    scf.yield %b : i32
  }
  %yes = arith.constant true
  scf.if %yes {
    cf.assert %c, "taken"
  }
  %c9 = arith.constant 9 : index
  %kept = scf.for %i = %c1 to %c9 step %c1 iter_args(%x = %a) -> i32 {
    scf.yield %x : i32
  }
  return %used, %once, %never, %case, %inner, %kept : i32, i32, i32, i32, i32, i32
}

func.func @memory(%m: memref<4xi32>, %at: index) -> (index, index, memref<4xi32>, memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %size = memref.dim %m, %c0 : memref<4xi32>
  %rank = memref.rank %m : memref<4xi32>
  %same = memref.cast %m : memref<4xi32> to memref<4xi32>
  %here = memref.memory_space_cast %m : memref<4xi32> to memref<4xi32>
  %any = memref.cast %m : memref<4xi32> to memref<?xi32>
  %value = memref.load %any[%at] : memref<?xi32>
  memref.store %value, %any[%c0] : memref<?xi32>
  %heap = memref.alloc(%c8) : memref<?xi32>
  %stack = memref.alloca(%c8) : memref<?xi32>
  memref.store %value, %heap[%at] : memref<?xi32>
  memref.store %value, %stack[%at] : memref<?xi32>
  return %size, %rank, %same, %here : index, index, memref<4xi32>, memref<4xi32>
}

func.func @cluster_of_one(%x: i32) -> i32 {
  %sum = gpu.subgroup_reduce add %x cluster(size = 1) : (i32) -> i32
  return %sum : i32
}

spirv.func @chains(%grid: !spirv.ptr<!spirv.array<2 x !spirv.array<2 x i32>>, Function>, %i: i32, %c: i1) "None" {
  %row = spirv.AccessChain %grid[%i] : !spirv.ptr<!spirv.array<2 x !spirv.array<2 x i32>>, Function>, i32 -> !spirv.ptr<!spirv.array<2 x i32>, Function>
  %cell = spirv.AccessChain %row[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  %zero = spirv.Constant 0 : i32
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %cell, %i : i32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %cell, %zero : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
