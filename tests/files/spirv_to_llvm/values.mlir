// RUN: opt --split-input-file --convert-spirv-to-llvm
spirv.func @bit_field(%base: i32, %offset: i8, %count: i64) -> i32 "None" {
  %r = spirv.BitFieldSExtract %base, %offset, %count : i32, i8, i64
  spirv.ReturnValue %r : i32
}
spirv.func @shifts(%x: i32, %wide: i64, %narrow: ui8) -> i32 "None" {
  %a = spirv.ShiftLeftLogical %x, %wide : i32, i64
  %b = spirv.ShiftRightLogical %a, %narrow : i32, ui8
  spirv.ReturnValue %b : i32
}
spirv.func @modulus(%a: i32, %b: i32) -> i32 "None" {
  %r = spirv.SMod %a, %b : i32
  spirv.ReturnValue %r : i32
}
spirv.func @column_element(%m: !spirv.matrix<2 x vector<3xf32>>, %x: f32) -> !spirv.matrix<2 x vector<3xf32>> "None" {
  %r = spirv.CompositeInsert %x, %m[1 : i32, 2 : i32] : f32 into !spirv.matrix<2 x vector<3xf32>>
  spirv.ReturnValue %r : !spirv.matrix<2 x vector<3xf32>>
}
spirv.func @towards_zero(%x: f32) -> f16 "None" {
  %r = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
  spirv.ReturnValue %r : f16
}
// -----
spirv.func @no_rule() "None" {
  %now = spirv.ReadClockKHR : () -> i64
  spirv.Return
}
