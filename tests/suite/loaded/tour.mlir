module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int64], []>, #spirv.resource_limits<>>} {
func.func @values(%a: i32, %b: i32, %v: vector<4xi8>, %i: index, %w: i64) -> (i32, i32, i32, vector<4xi8>, i64, i64) {
  %zero = arith.constant 0 : i32
  %ones = arith.constant -1 : i32
  %same = tour.mean %a, %a : i32
  %half = tour.mean %same, %zero : i32
  %known = tour.mean %zero, %ones : i32
  %not = arith.xori %ones, %b : i32
  %other = tour.mean %not, %known : i32
  %bytes = tour.mean %v, %v : vector<4xi8>
  %more = tour.mean %bytes, %v : vector<4xi8>
  %left = tour.pick left %half or %i : index : i32
  %red = tour.pick right %left or %i, %other : index, i32 marked "red|blue" : i32
  %blue = tour.pick right %left or %i, %b : index, i32 marked "blue" : i32
  %alone = tour.pick right %b : i32
  %three = arith.constant 3 : i64
  %once = arith.shrui %w, %three : i64
  %twice = arith.shrui %once, %three : i64
  %wide = tour.mean %w, %twice : i64
  return %red, %blue, %alone, %more, %twice, %wide : i32, i32, i32, vector<4xi8>, i64, i64
}

func.func @parts(%x: i32, %box: !tour.box<f32, left, 1>, %i: index) -> (i32, !tour.token) {
  %all = vector.broadcast %x : i32 to vector<4xi32>
  %part, %token = tour.first %all loud over <from = 2, names = ["a", "b"]> {note} : vector<4xi32>
  tour.scope %box : <f32, left> [%i, %i] <{level = 3 : i32}> {
  }
  tour.jump ^next with %part : i32
^next(%passed: i32):
  return %passed, %token : i32, !tour.token
}
}
