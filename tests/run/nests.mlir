// Each function gives the same on a device as its loops do in order. The arguments hold small whole numbers, and a `?` is 37.

func.func @fused_matmul(%a: memref<19x5xf32>, %b: memref<5x70xf32>, %bias: memref<70xf32>, %y: memref<19x70xf32>) {
  %t = memref.alloc() : memref<19x70xf32>
  linalg.broadcast ins(%bias : memref<70xf32>) outs(%t : memref<19x70xf32>) dimensions = [0]
  linalg.matmul ins(%a, %b : memref<19x5xf32>, memref<5x70xf32>) outs(%t : memref<19x70xf32>)
  linalg.max ins(%t, %y : memref<19x70xf32>, memref<19x70xf32>) outs(%y : memref<19x70xf32>)
  memref.dealloc %t : memref<19x70xf32>
  return
}

func.func @wide_matmul(%a: memref<?x3xi32>, %b: memref<3x256xi32>, %c: memref<?x256xi32>) {
  linalg.matmul ins(%a, %b : memref<?x3xi32>, memref<3x256xi32>) outs(%c : memref<?x256xi32>)
  return
}

func.func @strided_convolution(%x: memref<2x9x23x2xf32>, %k: memref<2x3x2x33xf32>, %y: memref<2x4x10x33xf32>) {
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
    ins(%x, %k : memref<2x9x23x2xf32>, memref<2x3x2x33xf32>) outs(%y : memref<2x4x10x33xf32>)
  return
}

func.func @row_reductions(%x: memref<3x2x300xf32>, %most: memref<3x2xf32>, %n: memref<?x?xi32>, %sum: memref<i32>) {
  linalg.reduce { arith.maximumf } ins(%x : memref<3x2x300xf32>) outs(%most : memref<3x2xf32>) dimensions = [2]
  linalg.square ins(%most : memref<3x2xf32>) outs(%most : memref<3x2xf32>)
  linalg.reduce { arith.addi } ins(%n : memref<?x?xi32>) outs(%sum : memref<i32>) dimensions = [0, 1]
  return
}

func.func @two_outputs(%x: memref<5x200xi32>, %best: memref<5xi32>, %place: memref<5xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]} ins(%x : memref<5x200xi32>) outs(%best, %place : memref<5xi32>, memref<5xi32>) {
  ^bb0(%next: i32, %most: i32, %at: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sge, %next, %most : i32
    %value = arith.select %wins, %next, %most : i32
    %where = arith.select %wins, %here, %at : i32
    linalg.yield %value, %where : i32, i32
  }
  return
}

func.func @output_with_a_constant_index(%x: memref<7x9xf32>, %y: memref<1x9xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>], iterator_types = ["reduction", "parallel"]}
      ins(%x : memref<7x9xf32>) outs(%y : memref<1x9xf32>) {
  ^bb0(%next: f32, %sum: f32):
    %more = arith.addf %sum, %next : f32
    linalg.yield %more : f32
  }
  return
}

// Each of these needs what the one before gives at other points, or overwrites what it reads there.
func.func @not_fused(%a: memref<40x40xf32>, %b: memref<40x40xf32>) {
  linalg.negf ins(%a : memref<40x40xf32>) outs(%a : memref<40x40xf32>)
  linalg.transpose ins(%a : memref<40x40xf32>) outs(%b : memref<40x40xf32>) permutation = [1, 0]
  linalg.abs ins(%b : memref<40x40xf32>) outs(%a : memref<40x40xf32>)
  %turned = memref.transpose %a (i, j) -> (j, i) : memref<40x40xf32> to memref<40x40xf32, strided<[1, 40]>>
  linalg.add ins(%turned, %b : memref<40x40xf32, strided<[1, 40]>>, memref<40x40xf32>) outs(%b : memref<40x40xf32>)
  return
}

func.func @carried_through_a_temporary(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %t = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %c3 step %c1 {
    linalg.add ins(%t, %x : memref<?xf32>, memref<?xf32>) outs(%t : memref<?xf32>)
    linalg.add ins(%t, %x : memref<?xf32>, memref<?xf32>) outs(%x : memref<?xf32>)
  }
  return
}

func.func @dynamic_views(%a: memref<?x?xi32>, %b: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %n = %c0 to %c3 step %c1 {
    %from = memref.subview %a[%n, 2] [%n, 9] [2, %c3] : memref<?x?xi32> to memref<?x9xi32, strided<[?, ?], offset: ?>>
    %to = memref.subview %b[30, %n] [%n, 9] [1, 1] : memref<?x?xi32> to memref<?x9xi32, strided<[?, 1], offset: ?>>
    linalg.copy ins(%from : memref<?x9xi32, strided<[?, ?], offset: ?>>) outs(%to : memref<?x9xi32, strided<[?, 1], offset: ?>>)
  }
  return
}

// Only the inner loop is parallel.
func.func @running_sums(%a: memref<6x50xi32>) {
  affine.for %i = 1 to 6 {
    affine.for %j = 0 to 50 {
      %above = affine.load %a[%i - 1, %j] : memref<6x50xi32>
      %own = affine.load %a[%i, %j] : memref<6x50xi32>
      %sum = arith.addi %above, %own : i32
      affine.store %sum, %a[%i, %j] : memref<6x50xi32>
    }
  }
  return
}

func.func private @shift(%from: memref<50xi32>, %to: memref<50xi32>) {
  affine.for %i = 1 to 50 {
    %x = affine.load %from[%i - 1] : memref<50xi32>
    affine.store %x, %to[%i] : memref<50xi32>
  }
  return
}

func.func @overlapping_arguments(%a: memref<50xi32>) {
  call @shift(%a, %a) : (memref<50xi32>, memref<50xi32>) -> ()
  return
}

func.func @workgroups_in_steps(%a: memref<3x200xi32>, %counts: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c199 = arith.constant 199 : index
  scf.forall (%group) in (3) {
    %row = memref.subview %a[%group, 0] [1, 200] [1, 1] : memref<3x200xi32> to memref<200xi32, strided<[1], offset: ?>>
    %copy = memref.alloc() : memref<200xi32>
    scf.for %step = %c0 to %c3 step %c1 {
      memref.copy %row, %copy : memref<200xi32, strided<[1], offset: ?>> to memref<200xi32>
      %old = memref.load %counts[%group] : memref<3xi32>
      scf.forall (%i) in (200) {
        %back = arith.subi %c199, %i : index
        %x = memref.load %copy[%back] : memref<200xi32>
        %y = arith.addi %x, %old : i32
        memref.store %y, %row[%i] : memref<200xi32, strided<[1], offset: ?>>
      } {mapping = [#gpu.thread<x>]}
      %new = arith.addi %old, %old : i32
      memref.store %new, %counts[%group] : memref<3xi32>
    }
  } {mapping = [#gpu.block<x>]}
  return
}

func.func @fused_producers(%a: memref<200x6xf32>, %b: memref<6x200xf32>, %y: memref<6xf32>) {
  %zero = arith.constant 0.0 : f32
  %turned = memref.alloc() : memref<6x200xf32>
  %products = memref.alloc() : memref<6x200xf32>
  linalg.transpose ins(%a : memref<200x6xf32>) outs(%turned : memref<6x200xf32>) permutation = [1, 0]
  linalg.sub ins(%turned, %b : memref<6x200xf32>, memref<6x200xf32>) outs(%products : memref<6x200xf32>)
  linalg.fill ins(%zero : f32) outs(%y : memref<6xf32>)
  linalg.reduce { arith.addf } ins(%products : memref<6x200xf32>) outs(%y : memref<6xf32>) dimensions = [1]
  return
}

func.func @producer_of_what_changes(%a: memref<9x9xi32>, %b: memref<9x9xi32>) {
  %t = memref.alloc() : memref<9x9xi32>
  linalg.add ins(%a, %b : memref<9x9xi32>, memref<9x9xi32>) outs(%t : memref<9x9xi32>)
  linalg.transpose ins(%t : memref<9x9xi32>) outs(%a : memref<9x9xi32>) permutation = [1, 0]
  return
}

func.func @tiles_at_the_edge(%a: memref<21xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%group) in (3) {
    %first = affine.apply affine_map<(d0) -> (d0 * 8)>(%group)
    %size = affine.min affine_map<(d0) -> (21 - d0 * 8, 8)>(%group)
    %tile = memref.subview %a[%first] [%size] [1] : memref<21xi32> to memref<?xi32, strided<[1], offset: ?>>
    %copy = memref.alloc(%size) : memref<?xi32, #gpu.address_space<workgroup>>
    memref.copy %tile, %copy : memref<?xi32, strided<[1], offset: ?>> to memref<?xi32, #gpu.address_space<workgroup>>
    linalg.square ins(%copy : memref<?xi32, #gpu.address_space<workgroup>>) outs(%tile : memref<?xi32, strided<[1], offset: ?>>)
    memref.dealloc %copy : memref<?xi32, #gpu.address_space<workgroup>>
  } {mapping = [#gpu.block<x>]}
  return
}

func.func @split_reductions(%x: memref<2x9000xf32>, %sums: memref<2xf32>, %n: memref<900x11xi32>, %least: memref<i32>) {
  linalg.abs ins(%sums : memref<2xf32>) outs(%sums : memref<2xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<2x9000xf32>) outs(%sums : memref<2xf32>) dimensions = [1]
  linalg.reduce { arith.minsi } ins(%n : memref<900x11xi32>) outs(%least : memref<i32>) dimensions = [0, 1]
  return
}

func.func @softmax(%x: memref<2x3x150xf32>, %y: memref<2x3x150xf32>) {
  linalg.softmax dimension(2) ins(%x : memref<2x3x150xf32>) outs(%y : memref<2x3x150xf32>)
  return
}

func.func @softmax_of_any_size(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.softmax dimension(1) ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  linalg.softmax dimension(0) ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// With the dimensions of size 1 that importers keep.
func.func @centred_rows(%x: memref<5x200xi32>, %sums: memref<5x1xi32>, %most: memref<5xi32>) {
  %t = memref.alloc() : memref<5x200xi32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<5x200xi32>) outs(%sums : memref<5x1xi32>) {
  ^bb0(%next: i32, %sum: i32):
    %more = arith.addi %sum, %next : i32
    linalg.yield %more : i32
  }
  linalg.square ins(%sums : memref<5x1xi32>) outs(%sums : memref<5x1xi32>)
  %flat = memref.collapse_shape %sums [[0, 1]] : memref<5x1xi32> into memref<5xi32>
  linalg.broadcast ins(%flat : memref<5xi32>) outs(%t : memref<5x200xi32>) dimensions = [1]
  linalg.sub ins(%x, %t : memref<5x200xi32>, memref<5x200xi32>) outs(%x : memref<5x200xi32>)
  linalg.reduce { arith.maxsi } ins(%x : memref<5x200xi32>) outs(%most : memref<5xi32>) dimensions = [1]
  return
}

// Each row needs the sums of the others.
func.func @rows_that_cross(%x: memref<130x130xi32>, %sums: memref<130xi32>) {
  linalg.reduce { arith.addi } ins(%x : memref<130x130xi32>) outs(%sums : memref<130xi32>) dimensions = [1]
  linalg.broadcast ins(%sums : memref<130xi32>) outs(%x : memref<130x130xi32>) dimensions = [0]
  return
}

func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

func.func @calls_a_formula(%a: memref<70xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<70xi32>) {
  ^bb0(%x: i32):
    %y = func.call @twice(%x) : (i32) -> i32
    linalg.yield %y : i32
  }
  return
}
