// Each function gives the same when it is interpreted as when it is lowered first. The arguments hold small whole numbers.

func.func @affine_nests(%a: memref<6x8xi32>, %out: memref<4xi32>) {
  %two = arith.constant 2 : index
  %sum, %most = affine.parallel (%i, %j) = (1, max(0, 2)) to (6, min(9, 8)) step (2, 3) reduce ("addi", "maxs") -> (i32, i32) {
    %x = affine.load %a[%i, (%j + symbol(%two)) mod 8] : memref<6x8xi32>
    affine.yield %x, %x : i32, i32
  }
  %last = affine.for %i = 0 to 20 step 3 iter_args(%so_far = %sum) -> i32 {
    %row, %column = affine.delinearize_index %i into (6, 8) : index, index
    %x = memref.load %a[%row, %column] : memref<6x8xi32>
    %next = affine.if affine_set<(d0) : (d0 mod 2 == 0, d0 - 4 >= 0)>(%i) -> i32 {
      %more = arith.addi %so_far, %x : i32
      affine.yield %more : i32
    } else {
      %less = arith.subi %x, %so_far : i32
      affine.yield %less : i32
    }
    affine.yield %next : i32
  }
  %pair = affine.vector_load %a[3, symbol(%two)] : memref<6x8xi32>, vector<2xi32>
  affine.vector_store %pair, %out[2] : memref<4xi32>, vector<2xi32>
  affine.store %last, %out[0] : memref<4xi32>
  affine.store %most, %out[1] : memref<4xi32>
  return
}

func.func @parallel_sum(%a: memref<6x8xi32>, %out: memref<i32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %init = memref.load %out[] : memref<i32>
  %sum = scf.parallel (%i, %j) = (%c1, %c2) to (%c6, %c6) step (%c2, %c1) init (%init) -> i32 {
    %x = memref.load %a[%i, %j] : memref<6x8xi32>
    scf.reduce(%x : i32) {
    ^bb0(%p: i32, %q: i32):
      %r = arith.addi %p, %q : i32
      scf.reduce.return %r : i32
    }
  }
  memref.store %sum, %out[] : memref<i32>
  return
}

func.func @transfers(%a: memref<6x8xi32>, %b: memref<6x8xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant 9 : i32
  %mask = vector.create_mask %c4, %c2 : vector<3x4xi1>
  %turned = vector.transfer_read %a[%c4, %c1], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<6x8xi32>, vector<4x3xi32>
  %rows = vector.transfer_read %a[%c1, %c2], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, j)>}
    : memref<6x8xi32>, vector<4x3xi32>
  %sum = arith.addi %turned, %rows : vector<4x3xi32>
  %some = vector.constant_mask [4, 2] : vector<4x3xi1>
  vector.transfer_write %turned, %b[%c4, %c4] : vector<4x3xi32>, memref<6x8xi32>
  vector.mask %some { vector.transfer_write %sum, %b[%c1, %c1] : vector<4x3xi32>, memref<6x8xi32> } : vector<4x3xi1>
  return
}

func.func @lanes(%a: memref<20xi32>, %b: memref<20xi32>) {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %offsets = arith.constant dense<[4, 99, -2, 0]> : vector<4xi8>
  %other = arith.constant dense<7> : vector<4xi32>
  %x = vector.gather %a[%c3] [%offsets], %mask, %other : memref<20xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %y = vector.expandload %a[%c8], %mask, %x : memref<20xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %z = vector.maskedload %a[%c16], %mask, %y : memref<20xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.compressstore %b[%c8], %mask, %x : memref<20xi32>, vector<4xi1>, vector<4xi32>
  vector.maskedstore %b[%c16], %mask, %y : memref<20xi32>, vector<4xi1>, vector<4xi32>
  vector.scatter %b[%c3] [%offsets], %mask, %z : memref<20xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32>
  return
}

func.func @type_casts(%a: memref<2x4xi32>, %b: memref<2x4xi32>) {
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (1) {
    memref.alloca_scope {
      %from = vector.type_cast %a : memref<2x4xi32> to memref<vector<2x4xi32>>
      %to = vector.type_cast %b : memref<2x4xi32> to memref<vector<2x4xi32>>
      %own = memref.alloca() : memref<vector<2x4xi32>>
      %rows = vector.type_cast %own : memref<vector<2x4xi32>> to memref<2xvector<4xi32>>
      %all = memref.load %from[] : memref<vector<2x4xi32>>
      memref.store %all, %own[] : memref<vector<2x4xi32>>
      %row = memref.load %rows[%c1] : memref<2xvector<4xi32>>
      memref.store %row, %rows[%i] : memref<2xvector<4xi32>>
      %twice = memref.load %own[] : memref<vector<2x4xi32>>
      memref.store %twice, %to[] : memref<vector<2x4xi32>>
    }
  }
  return
}

func.func @through_a_numbered_space(%a: memref<40xf32>, %b: memref<40xf32>) {
  %near = memref.alloc() : memref<40xf32, 1>
  linalg.copy ins(%a : memref<40xf32>) outs(%near : memref<40xf32, 1>)
  %far = memref.alloc() : memref<40xf32, 3>
  affine.for %i = 0 to 40 {
    %x = affine.load %near[39 - %i] : memref<40xf32, 1>
    affine.store %x, %far[%i] : memref<40xf32, 3>
  }
  linalg.add ins(%a, %far : memref<40xf32>, memref<40xf32, 3>) outs(%b : memref<40xf32>)
  return
}
