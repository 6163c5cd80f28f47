#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_clustered : require
// What binaries hold that MLIR's regions and types cannot: early exits, specialization, mixed signs and recursion.
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int COUNT = 3;
const ivec2 PAIR = ivec2(COUNT, 7);
shared float tile[COUNT * 2 + 1];

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; float value; };
struct Left { int a; };
struct Right { int a; };
layout(binding = 0, std430) buffer Data { Node head; Left left; Right right; mat2x3 m; uint words[]; };
layout(binding = 1) uniform sampler2D picture;

int search(int limit) {
  for (int i = 0; i < limit && words[i] != 9u; i++) {
    if (words[i] == 1u) continue;
    if (words[i] == 2u) break;
    if (words[i] == 3u) return i;
    words[i] += i;
  }
  return -1;
}

void main() {
  const float table[3] = float[](1.0, 2.0, 4.0);
  int found = search(words.length()) + PAIR.x;
  switch (found) {
    case 0: left.a = 1;
    case 1: right.a += 2; break;
    default: if (found > 5) break; right.a = 3;
  }
  float sum = 0.0;
  for (Node node = head; uint64_t(node) != 0ul; node = node.next) sum += node.value;
  do { sum *= 0.5; } while (sum > 1.0);
  tile[gl_LocalInvocationIndex] = subgroupClusteredAdd(sum, 4) + table[found & 1];
  barrier();
  m = mat2x3(tile[0]) * textureLod(picture, vec2(sum), 0.0).x;
  atomicAdd(words[0], gl_WorkGroupSize.x);
}
