// RUN: opt --std-to-spirv
func.func @mix(%a: i32, %b: i32, %scale: f32) -> f32 {
  %c3 = arith.constant 3 : i32
  %quotient = arith.divsi %a, %b : i32
  %product = arith.muli %quotient, %c3 : i32
  %remainder = arith.remsi %a, %b : i32
  %sum = arith.addi %product, %remainder : i32
  %float = arith.sitofp %sum : i32 to f32
  %scaled = arith.mulf %float, %scale : f32
  %flipped = arith.negf %scaled : f32
  %halved = arith.mulf %flipped, %scale : f32
  %less = arith.cmpi slt, %a, %b : i32
  %result = arith.select %less, %halved, %scaled : f32
  return %result : f32
}
