// cargo run -p toy -- opt --canonicalize --convert-toy-to-spirv examples/toy/example.mlir
func.func @square_plus(%x: i32, %y: i32) -> i32 {
  %none = arith.constant 0 : i32
  %zero = toy.from_bits %none : i32 to !toy.fixed<8>
  %a = toy.from_bits %x : i32 to !toy.fixed<8>
  %b = toy.from_bits %y : i32 to !toy.fixed<8>
  %square = toy.mul %a, %a : !toy.fixed<8>
  %same = toy.add %zero, %square : !toy.fixed<8>
  %sum = toy.add %same, %b : !toy.fixed<8>
  %bits = toy.to_bits %sum : !toy.fixed<8> to i32
  %clamped = spirv.EXAMPLE.SaturatingAdd %bits, %bits : i32
  return %clamped : i32
}
