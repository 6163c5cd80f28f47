// RUN: opt --convert-math-to-spirv --convert-index-to-spirv --convert-vector-to-spirv --convert-scf-to-spirv --reconcile-unrealized-casts
!buffer = memref<8xi32, #spirv.storage_class<StorageBuffer>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @narrow_quotient(%a: i8, %b: i8) -> i8 {
    %0 = arith.divsi %a, %b : i8
    return %0 : i8
  }
  func.func @remainder(%a: i32, %b: i32) -> i32 {
    %0 = arith.remsi %a, %b : i32
    return %0 : i32
  }
  func.func @rounded_down(%a: index, %b: index) -> index {
    %0 = index.floordivs %a, %b
    return %0 : index
  }
  func.func @minimum(%x: f32, %y: f32) -> f32 {
    %0 = arith.minimumf %x, %y : f32
    return %0 : f32
  }
  func.func @near_zero(%x: f32) -> f32 {
    %0 = math.expm1 %x : f32
    return %0 : f32
  }
  func.func @perhaps_no_trips(%n: i32, %start: i32) -> i32 {
    %0 = scf.for %i = %start to %n step %n iter_args(%x = %start) -> i32 : i32 {
      scf.yield %i : i32
    }
    return %0 : i32
  }
  func.func @memory(%m: !buffer, %i: index, %x: i32) -> vector<2xi32> {
    %0 = memref.atomic_rmw addi %x, %m[%i] : (i32, !buffer) -> i32
    %1 = vector.load %m[%i] : !buffer, vector<2xi32>
    return %1 : vector<2xi32>
  }
}
