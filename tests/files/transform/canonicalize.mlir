// RUN: opt --canonicalize
// RUN: opt --cse
func.func @arithmetic(%x: i32, %y: i32) -> (i32, i32, i1) {
  %c2 = arith.constant 2 : i32
  %c5 = arith.constant 5 : i32
  %0 = arith.addi %c2, %x : i32
  %1 = arith.addi %0, %c5 : i32
  %2 = arith.xori %y, %x : i32
  %3 = arith.xori %x, %y : i32
  %4 = arith.xori %x, %3 : i32
  %5 = arith.cmpi slt, %c5, %x : i32
  return %1, %4, %5 : i32, i32, i1
}

func.func @control(%p: i1, %x: f32, %y: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.if %p -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
  %1 = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %x) -> f32 {
    %b = arith.mulf %a, %y : f32
    scf.yield %b : f32
  }
  return %0, %1 : f32, f32
}
