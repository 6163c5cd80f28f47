// RUN: opt --lower-affine --convert-linalg-to-parallel-loops --fold-memref-alias-ops --loop-invariant-code-motion --symbol-dce --canonicalize --cse

func.func private @unused()

func.func @affine(%a: memref<?x8xindex>, %n: index) -> i32 {
  affine.for %i = max affine_map<()[s0] -> (0, s0 - 8)>()[%n] to %n step 2 {
    %x = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv 4 + s0 mod 3)>(%i)[%n]
    affine.if affine_set<(d0) : (d0 - 2 >= 0, d0 - 6 == 0)>(%i) {
      affine.store %x, %a[%i floordiv 2, 1] : memref<?x8xindex>
    }
  }
  %sum = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addi") -> i32 {
    %x = affine.min affine_map<(d0) -> (d0 * 3, 7)>(%i)
    %y = arith.index_cast %x : index to i32
    affine.yield %y : i32
  }
  return %sum : i32
}

func.func @linalg(%a: memref<4x?xf32>, %b: memref<?x6xf32>, %c: memref<4x6xf32>, %d: memref<6x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x?xf32>, memref<?x6xf32>) outs(%c : memref<4x6xf32>)
  linalg.transpose ins(%c : memref<4x6xf32>) outs(%d : memref<6x4xf32>) permutation = [1, 0]
  return
}

func.func @views(%a: memref<8x8xf32>, %i: index, %n: index) -> memref<2x2xf32, strided<[32, 16], offset: ?>> {
  %c1 = arith.constant 1 : index
  %part = memref.subview %a[1, %i] [4, 1] [2, 1] : memref<8x8xf32> to memref<4xf32, strided<[16], offset: ?>>
  scf.for %j = %i to %n step %c1 {
    %same = arith.muli %i, %n : index
    %risky = arith.divui %same, %n : index
    %x = memref.load %part[%risky] : memref<4xf32, strided<[16], offset: ?>>
    memref.store %x, %a[%j, %j] : memref<8x8xf32>
  }
  %square = memref.expand_shape %part [[0, 1]] output_shape [2, 2]
    : memref<4xf32, strided<[16], offset: ?>> into memref<2x2xf32, strided<[32, 16], offset: ?>>
  return %square : memref<2x2xf32, strided<[32, 16], offset: ?>>
}
