#version 450
// Every subgroup op, in a loop that lanes enter and leave at different times. The last subgroup is partial.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 7, local_size_y = 5, local_size_z = 3) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Outputs { uint outputs[][4][40]; };

void record(uint round, uint x) {
  uvec4 odd = subgroupBallot((x & 1) != 0);
  uint results[] = {
    gl_SubgroupID, gl_SubgroupInvocationID, gl_SubgroupSize, gl_NumSubgroups,
    subgroupAdd(x), subgroupInclusiveMul(x | 1), subgroupExclusiveAdd(x), subgroupMin(x),
    uint(subgroupMax(int(x) - 500)), subgroupInclusiveAnd(x), subgroupExclusiveOr(x), subgroupXor(x),
    uint(subgroupAdd(float(x))), uint(subgroupInclusiveMin(float(x))), subgroupClusteredAdd(x, 4), uint(subgroupElect()),
    uint(subgroupAll(x > 40)), uint(subgroupAny(x > 960)), uint(subgroupAllEqual(x / 900)), odd.x,
    odd.y, subgroupBallotBitCount(odd), subgroupBallotInclusiveBitCount(odd), subgroupBallotExclusiveBitCount(odd),
    subgroupBallotFindLSB(odd), subgroupBallotFindMSB(odd), uint(subgroupInverseBallot(odd)),
    uint(subgroupBallotBitExtract(odd, x % gl_SubgroupSize)),
    gl_SubgroupLtMask.x ^ gl_SubgroupLtMask.y, gl_SubgroupGeMask.x ^ gl_SubgroupGeMask.y,
    subgroupBroadcastFirst(x), subgroupBroadcast(x, 0), subgroupShuffle(x, x % gl_SubgroupSize), subgroupShuffleXor(x, 3),
    subgroupShuffleUp(x, 2), subgroupShuffleDown(x, 1), subgroupQuadBroadcast(x, 2), subgroupQuadSwapVertical(x),
    subgroupRotate(x, 5), 1,
  };
  outputs[gl_LocalInvocationIndex][round] = results;
}

void main() {
  uint x = inputs[gl_LocalInvocationIndex];
  for (uint round = 0; round < 4; round++) {
    if (round == 1 && x % 3 == 0) continue;
    record(round, x);
    if (round >= 1 && x % 4 < round) break;
  }
}
