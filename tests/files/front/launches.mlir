// RUN: opt --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --gpu-launch-sink-index-computations --gpu-kernel-outlining --canonicalize

func.func @tiles(%a: memref<?x8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %rows = memref.dim %a, %c0 : memref<?x8xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %c8) step (%c1, %c4) {
    scf.parallel (%k) = (%c0) to (%c4) step (%c1) {
      %column = arith.addi %j, %k : index
      memref.store %x, %a[%i, %column] : memref<?x8xf32>
    }
  }
  return
}

func.func private @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}

func.func @calls(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %a, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %size, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<1xf32, #gpu.address_space<workgroup>>) {
    %y = func.call @twice(%x) : (f32) -> f32
    %back = arith.subi %size, %bx : index
    memref.store %y, %shared[%c0] : memref<1xf32, #gpu.address_space<workgroup>>
    memref.store %y, %a[%back] : memref<?xf32>
    gpu.terminator
  }
  return
}
