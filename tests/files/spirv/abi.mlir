// RUN: opt --spirv-lower-abi-attrs --spirv-update-vce
!data = !spirv.ptr<!spirv.struct<(vector<3xf32>, f32, !spirv.array<4 x vector<3xf16>>)>, StorageBuffer>
!half3 = !spirv.ptr<!spirv.array<4 x vector<3xf16>>, StorageBuffer>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.5, [Shader, StorageBuffer16BitAccess, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @subgroup built_in("SubgroupId") : !spirv.ptr<i32, Input>
  spirv.func @helper() "None" {
    %0 = spirv.mlir.addressof @subgroup : !spirv.ptr<i32, Input>
    spirv.Return
  }
  spirv.func @kernel(%n: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>},
                     %data: !data {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1]>} {
    %two = spirv.Constant 2 : i32
    %0 = spirv.AccessChain %data[%two] : !data, i32 -> !half3
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
}
