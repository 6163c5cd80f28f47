#version 450
// The order of each row's elements, by a bitonic network on their indices in shared memory.
layout(local_size_x = 256) in;
layout(push_constant) uniform Params { uint columns, padded; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Order { uint order[]; };
shared uint indices[256];

bool isAfter(uint a, uint b) {
  uint row = gl_WorkGroupID.x * columns;
  return a >= columns || (b < columns && x[row + a] > x[row + b]);
}

void main() {
  uint t = gl_LocalInvocationID.x;
  indices[t] = t;
  barrier();
  for (uint run = 2; run <= padded; run *= 2) {
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      uint other = t ^ gap;
      if (other > t) {
        uint a = indices[t], b = indices[other];
        if ((t & run) == 0 ? isAfter(a, b) : isAfter(b, a)) {
          indices[t] = b;
          indices[other] = a;
        }
      }
      barrier();
    }
  }
  if (t < columns) order[gl_WorkGroupID.x * columns + t] = indices[t];
}
