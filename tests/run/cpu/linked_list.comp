#version 450
// Each invocation follows physical pointers from its own node to the end of a list.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 5) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint64_t value; };
layout(buffer_reference, buffer_reference_align = 8) buffer Words { uint64_t words[]; };
layout(binding = 0) readonly buffer Starts { Node starts[]; };
layout(binding = 1) writeonly buffer Sums { uint64_t sums[]; };

void main() {
  uint64_t sum = 0;
  for (Node node = starts[gl_LocalInvocationID.x]; uint64_t(node) != 0; node = node.next) sum += node.value;
  // The idle lanes have addresses far outside the list, which must not be read.
  if (sum > 120 && gl_LocalInvocationID.x < 4) sum += Words(starts[0]).words[1 + gl_LocalInvocationID.x * 10000000];
  sums[gl_LocalInvocationID.x] = sum;
}
