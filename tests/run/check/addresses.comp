#version 450
// Sums a list of nodes, and prints on the way.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; uint values[]; };
layout(push_constant) uniform Push { Node first; uint nodes, shift; };
layout(binding = 0) buffer Result { uint result[]; };

void main() {
  uint g = gl_GlobalInvocationID.x;
  Node node = first;
  for (uint i = 0; i < nodes; i++) {
    result[g] += node.values[g + shift];
    debugPrintfEXT("%u: %v2u %.1f", g, uvec2(i, result[g]), -0.5 * g);
    node = node.next;
  }
}
