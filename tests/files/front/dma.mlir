// RUN: opt --mlir-print-op-generic | opt

// Copies two pairs of elements, a row apart, to workgroup memory, and from there to the end of the memref.
func.func @main(%a: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %bytes = arith.constant 20 : i32
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1)
      dynamic_shared_memory_size %bytes {
    %all = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %tag = memref.view %all[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<1xi32, #gpu.address_space<workgroup>>
    %near = memref.view %all[%c4][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<4xi32, #gpu.address_space<workgroup>>
    memref.dma_start %a[%c0, %c1], %near[%c0], %c4, %tag[%c0], %c4, %c2
      : memref<3x4xi32>, memref<4xi32, #gpu.address_space<workgroup>>, memref<1xi32, #gpu.address_space<workgroup>>
    memref.dma_wait %tag[%c0], %c4 : memref<1xi32, #gpu.address_space<workgroup>>
    memref.alloca_scope {
      memref.dma_start %near[%c0], %a[%c1, %c3], %c4, %tag[%c0]
        : memref<4xi32, #gpu.address_space<workgroup>>, memref<3x4xi32>, memref<1xi32, #gpu.address_space<workgroup>>
    }
    gpu.terminator
  }
  return
}

// Each workgroup gathers two pairs, a row apart, through its own memory.
func.func @mapped(%a: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.forall (%group) in (1) {
    %tag = memref.alloc() : memref<1xi32, 2>
    %near = memref.alloc() : memref<4xi32, 2>
    memref.dma_start %a[%group, %c0], %near[%c0], %c4, %tag[%c0], %c4, %c2 : memref<3x4xi32>, memref<4xi32, 2>, memref<1xi32, 2>
    memref.dma_wait %tag[%c0], %c4 : memref<1xi32, 2>
    memref.dma_start %near[%c0], %a[%c2, %c0], %c4, %tag[%c0] : memref<4xi32, 2>, memref<3x4xi32>, memref<1xi32, 2>
    memref.dma_wait %tag[%c0], %c4 : memref<1xi32, 2>
  } {mapping = [#gpu.block<x>]}
  return
}
