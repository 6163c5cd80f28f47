func.func @main(%x: i32) -> (i32, i8) {
  %once = demo.flip %x : i32
  %twice = demo.flip %once : i32
  %five = arith.constant 5 : i8
  %flipped = demo.flip %five : i8
  return %twice, %flipped : i32, i8
}
