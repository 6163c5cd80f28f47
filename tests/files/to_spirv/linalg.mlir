// RUN: opt --convert-linalg-to-spirv --split-input-file
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  func.func @sum(%in: memref<16xi32>, %out: memref<1xi32>)
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
    linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>], iterator_types = ["reduction"]}
        ins(%in : memref<16xi32>) outs(%out : memref<1xi32>) {
    ^bb0(%x: i32, %so_far: i32):
      %sum = arith.addi %x, %so_far : i32
      linalg.yield %sum : i32
    }
    return
  }
}
// -----
func.func @too_long(%in: memref<64xi32>, %out: memref<i32>)
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%in : memref<64xi32>) outs(%out : memref<i32>) {
  ^bb0(%x: i32, %so_far: i32):
    %most = arith.maxsi %so_far, %x : i32
    linalg.yield %most : i32
  }
  return
}
