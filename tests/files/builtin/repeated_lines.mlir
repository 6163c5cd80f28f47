// RUN: opt --split-input-file
// A line that repeats another but for its names is not interpreted again, and must say the same all the same.
func.func @branches(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^a(%x : i32), ^b(%y : i32)
^a(%p: i32):
  cf.br ^b(%p : i32)
^b(%q: i32):
  cf.cond_br %c, ^c(%q : i32), ^a(%x : i32)
^c(%r: i32):
  cf.cond_br %c, ^d(%y : i32), ^d(%r : i32)
^d(%s: i32):
  return %s : i32 // a } in a comment, and a " too
}
func.func @maps(%m: memref<4x4xf32>, %i: index, %j: index) attributes {note = "} // {"} {
  %0 = affine.load %m[%i, %j] : memref<4x4xf32>
  %1 = affine.load %m[%j, %j] : memref<4x4xf32>
  %2 = affine.load %m[%j, %i] : memref<4x4xf32>
  %a_long_name_of_a_value = arith.subf %0, %1 : f32
  %a_long_name_of_a_valuf = arith.subf %1, %a_long_name_of_a_value : f32
  %5 = arith.subf %a_long_name_of_a_valuf, %a_long_name_of_a_valuf : f32
  %6 = arith.subf %5, %2 : f32
  return
}

// -----
func.func @types(%x: i32, %y: i32, %z: f32) {
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %y, %x : i32
  %2 = arith.subi %y, %z : i32
  %3 = arith.subi %y, %x : i32
  return
}

// -----
func.func @names(%x: i32, %y: i32) {
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %y, %x : i32
  %1 = arith.subi %x, %y : i32
  %3 = arith.subi %y, %x : i32
  return
}

// -----
func.func @dominance(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  %0 = arith.subi %x, %x : i32
  cf.br ^b
^b:
  return %0 : i32
}
