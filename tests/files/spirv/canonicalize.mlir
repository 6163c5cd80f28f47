// RUN: opt --inline --spirv-canonicalize-gl --cse
!pair = !spirv.struct<(i32, i32)>
spirv.module Logical GLSL450 {
  spirv.func @carry_of_zero(%x: i32) -> !pair "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.IAddCarry %x, %zero : !pair
    spirv.ReturnValue %0 : !pair
  }
  spirv.func @modulo(%a: i32, %b: i32) -> i32 "None" attributes {sym_visibility = "private"} {
    %0 = spirv.SMod %a, %b : i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @takes_the_divisors_sign() -> i32 "None" {
    %a = spirv.Constant -7 : i32
    %b = spirv.Constant 3 : i32
    %0 = spirv.FunctionCall @modulo(%a, %b) : (i32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @keeps_its_signedness(%x: si32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %0 = "spirv.IAdd"(%x, %zero) : (si32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @overlapping_insert(%m: !spirv.array<1 x vector<2xf32>>, %v: vector<2xf32>, %x: f32) -> vector<2xf32> "None" {
    %0 = spirv.CompositeInsert %v, %m[0 : i32] : vector<2xf32> into !spirv.array<1 x vector<2xf32>>
    %1 = spirv.CompositeInsert %x, %0[0 : i32, 1 : i32] : f32 into !spirv.array<1 x vector<2xf32>>
    %2 = spirv.CompositeExtract %1[0 : i32] : !spirv.array<1 x vector<2xf32>>
    spirv.ReturnValue %2 : vector<2xf32>
  }
  spirv.func @equal_shuffles_stay(%x: i32) -> i32 "None" {
    %0 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : i32, i32
    %1 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : i32, i32
    %2 = spirv.IAdd %0, %1 : i32
    spirv.ReturnValue %2 : i32
  }
  spirv.func @clamp(%x: i32, %least: i32, %most: i32) -> i32 "None" {
    %0 = spirv.SLessThan %least, %x : i32
    %1 = spirv.Select %0, %x, %least : i1, i32
    %2 = spirv.SLessThan %1, %most : i32
    %3 = spirv.Select %2, %1, %most : i1, i32
    spirv.ReturnValue %3 : i32
  }
}
