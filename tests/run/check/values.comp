#version 450
// Undefined values and stray accesses. CASE chooses one.
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 8, local_size_y = 4) in;
layout(constant_id = 0) const int CASE = 0;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Result { uint flag, result[]; };
struct Row { uint cells[4]; uint sum; };
shared Row rows[8];

void main() {
  uint t = gl_LocalInvocationIndex, g = gl_WorkGroupID.x * 32 + t, word, own[4];
  switch (CASE) {
  case 0: // Undefined bits that are replaced or passed over.
    word = bitfieldInsert(word, t, 0, 16) & 0xffff;
    own[t % 4] = word;
    uint above = subgroupShuffleDown(own[t % 4], 1), quotient = 8 / (t % 2);
    result[g] = t % 8 < 7 && t % 2 == 1 ? above + quotient : 0;
    break;
  case 1:
    own[0] = 1;
    result[g] = data[own[t % 2]];
    break;
  case 2:
    if (t == 13) rows[2].cells[t / 3] = 1;
    break;
  case 3:
    result[g] = 1u << (t + 1);
    break;
  case 4:
    for (uint i = 0; i < 2; i++) if (i == t % 2) barrier();
    break;
  case 5:
    result[g + 1] = 1;
    break;
  case 6:
    for (uint i = 0; data[0] == 0; i++) result[g] = i;
    break;
  }
}
