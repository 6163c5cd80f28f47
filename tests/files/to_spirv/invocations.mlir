// RUN: opt --convert-gpu-to-spirv --split-input-file
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformBallot], []>, #spirv.resource_limits<subgroup_size = 32>>} {
  gpu.module @m {
    gpu.func @k(%x: f32, %n: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %1 = gpu.block_id y
      %2 = gpu.grid_dim y
      %3 = gpu.block_dim y
      %4 = gpu.global_id y
      %5 = gpu.subgroup_id : index
      %6 = gpu.num_subgroups : index
      %7 = gpu.subgroup_size : index
      %8 = gpu.lane_id
      gpu.barrier
      %all = arith.constant 32 : i32
      %9:2 = gpu.shuffle xor %x, %n, %all : f32
      %10:2 = gpu.shuffle idx %x, %n, %all : f32
      %11:2 = gpu.shuffle up %x, %n, %all : f32
      %12:2 = gpu.shuffle down %x, %n, %all : f32
      %13:2 = gpu.shuffle xor %x, %n, %n : f32
      %14:2 = gpu.shuffle idx %x, %n, %n : f32
      %15:2 = gpu.shuffle up %x, %n, %n : f32
      %16:2 = gpu.shuffle down %x, %n, %n : f32
      %17 = gpu.subgroup_broadcast %x, first_active_lane : f32
      %three = arith.constant 3 : i32
      %18 = gpu.subgroup_broadcast %x, specific_lane %three : f32
      %19 = gpu.subgroup_broadcast %x, specific_lane %n : f32
      gpu.return
    }
  }
}

// -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<subgroup_size = 32>>} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %0 = gpu.block_dim x
      gpu.barrier
      gpu.printf "%f\n", %x : f32
      gpu.return
    }
    gpu.func @same(%x: f32) -> f32 {
      gpu.return %x : f32
    }
  }
}
