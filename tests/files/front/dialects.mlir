// RUN: opt
// RUN: opt --mlir-print-op-generic | opt

func.func @affine(%a: memref<4x4xf32>, %i: index, %x: f32) {
  %sum = affine.parallel (%p, %q) = (max(%i, 0), 0) to (symbol(%i), min(%i, 4)) step (2, 1) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  %last = affine.for %j = max affine_map<(d0)[s0] -> (d0, s0)>(%i)[%i] to %i step 2 iter_args(%carried = %x) -> f32 {
    affine.prefetch %a[%j, %j + 5], read, locality<3>, data : memref<4x4xf32>
    %row = affine.vector_load %a[%j floordiv 2, 0] : memref<4x4xf32>, vector<4xf32>
    affine.vector_store %row, %a[symbol(%i) - %j, 0] : memref<4x4xf32>, vector<4xf32>
    affine.yield %carried : f32
  }
  affine.if affine_set<(d0)[s0] : (d0 >= s0, d0 == 2, d0 <= 4)>(%i)[%i] {
    affine.store %x, %a[0, %i mod 4] : memref<4x4xf32>
  }
  %digits:2 = affine.delinearize_index %i into (%i, 4) : index, index
  %linear = affine.linearize_index disjoint [%i, %i] by (4) : index
  return
}

func.func @loops(%i: index, %x: f32) {
  scf.forall (%t) = (1) to (%i) step (2) {
  } {mapping = [#gpu.thread<linear_dim_0>]}
  %sum = scf.parallel (%t) = (%i) to (%i) step (%i) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%u: f32, %v: f32):
      scf.reduce.return %u : f32
    }
  } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %i, %gy = %i, %gz = %i) threads(%tx, %ty, %tz) in (%sx = %i, %sy = %i, %sz = %i)
      module(@a) function(@b) workgroup(%shared: memref<4xf32, 3>) private(%own: memref<1xf32, 5>) {
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %same = gpu.warp_execute_on_lane_0(%tx)[32] args(%x : f32) -> (f32) {
    ^bb0(%y: f32):
      gpu.yield %y : f32
    }
    gpu.terminator
  }
  return
}

func.func @linalg(%a: memref<4x4xf32>, %h: memref<4x4xi8>, %r: memref<4xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<4x4xf32>)
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_unsigned>} ins(%h, %h : memref<4x4xi8>, memref<4x4xi8>) outs(%a : memref<4x4xf32>)
  linalg.map { arith.addf } ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  linalg.reduce { arith.subf } ins(%a : memref<4x4xf32>) outs(%r : memref<4xf32>) dimensions = [1]
  linalg.broadcast ins(%r : memref<4xf32>) outs(%a : memref<4x4xf32>) dimensions = [0]
  linalg.elementwise kind = #linalg.elementwise_kind<max_unsigned> ins(%h, %h : memref<4x4xi8>, memref<4x4xi8>) outs(%h : memref<4x4xi8>)
  return
}

func.func @memref(%a: memref<4x4xf32>, %r: memref<4xf32>, %shape: memref<1xindex>, %i: index) {
  %all:6 = memref.extract_strided_metadata %a : memref<4x4xf32> -> memref<f32>, index, index, index, index, index
  memref.prefetch %a[%i, %i], write, locality<1>, instr : memref<4x4xf32>
  %turned = memref.transpose %a (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32, strided<[1, 4]>>
  %flat = memref.reshape %a(%shape) : (memref<4x4xf32>, memref<1xindex>) -> memref<16xf32>
  %grown = memref.realloc %r(%i) : memref<4xf32> to memref<?xf32>
  %old = memref.generic_atomic_rmw %r[%i] : memref<4xf32> {
  ^bb0(%value: f32):
    memref.atomic_yield %value : f32
  }
  %whole = vector.type_cast %r : memref<4xf32> to memref<vector<4xf32>>
  return
}
