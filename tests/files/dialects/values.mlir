// RUN: opt
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
func.func private @outside(i32 {llvm.signext}) -> (f32, f32)

func.func @numbers(%a: i32, %x: f32, %v: vector<4xf32>, %i: index) -> i1 {
  %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %1 = arith.divsi %0, %a exact : i32
  %2:2 = arith.addui_extended %1, %a : i32, i1
  %3 = arith.truncf %x toward_zero fastmath<nnan,ninf> : f32 to f16
  %4 = arith.cmpf ult, %v, %v : vector<4xf32>
  %5 = arith.select %4, %v, %v : vector<4xi1>, vector<4xf32>
  %6 = math.fpowi %x, %a : f32, i32
  %7 = math.clampf %x to [%x, %6] : f32
  %8 = index.ceildivs %i, %i
  %9 = index.cmp ule(%8, %i)
  %10 = ub.poison : f32
  %11:2 = call @outside(%a) : (i32) -> (f32, f32)
  cf.cond_br %9 weights([3, 1]), ^bb1(%2#1 : i1), ^bb2
^bb1(%flag: i1):
  return %flag : i1
^bb2:
  cf.switch %a : i32, [default: ^bb1(%9 : i1), -4: ^bb2, 7: ^bb1(%2#1 : i1)]
}

func.func @memory(%m: memref<4x8xf32>, %v: vector<4xf32>, %i: index, %x: f32) {
  %0 = memref.subview %m[%i, 2] [1, 4] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %1 = memref.reinterpret_cast %m to offset: [0], sizes: [32], strides: [1] : memref<4x8xf32> to memref<32xf32>
  %2 = memref.expand_shape %1 [[0, 1]] output_shape [2, 16] : memref<32xf32> into memref<2x16xf32>
  %3 = memref.alloca(%i) {alignment = 16} : memref<?xf32>
  %4 = memref.atomic_rmw maxnumf %x, %3[%i] : (f32, memref<?xf32>) -> f32
  %5 = memref.get_global @table : memref<2xi32>
  %6 = vector.load %0[%i] {nontemporal = true} : memref<4xf32, strided<[1], offset: ?>>, vector<2xf32>
  %7 = vector.shuffle %v, %6 [5, -1, 0] : vector<4xf32>, vector<2xf32>
  %8 = vector.insert %4, %v [%i] : f32 into vector<4xf32>
  %9:2 = vector.deinterleave %8 : vector<4xf32> -> vector<2xf32>
  %10:2 = vector.to_elements %9#1 : vector<2xf32>
  %11 = vector.reduction <minimumf>, %7, %10#0 : vector<3xf32> into f32
  %12 = scf.while (%y = %11) : (f32) -> f32 {
    %go = math.isnan %y : f32
    scf.condition(%go) %y : f32
  } do {
  ^bb0(%y: f32):
    %z = scf.index_switch %i -> f32
    case 2 { scf.yield %y : f32 }
    default { scf.yield %x : f32 }
    scf.yield %z : f32
  }
  return
}

func.func @host(%x: f32, %v: vector<4xf32>, %bytes: memref<?xi8>, %i: index, %any: memref<*xf32>) {
  %sin, %cos = math.sincos %x fastmath<fast> : f32
  vector.print %sin : f32
  vector.print %v : vector<4xf32> punctuation <comma>
  vector.print str "done"
  vector.print punctuation <no_punctuation>
  %rank = memref.rank %any : memref<*xf32>
  %view = memref.view %bytes[%i][%rank] : memref<?xi8> to memref<?x4xf32>
  return
}
