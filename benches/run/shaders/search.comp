#version 450
// A binary search for each key: every lane loads from an address of its own.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Keys { float keys[]; };
layout(binding = 1) readonly buffer Sorted { float sorted[]; };
layout(binding = 2) writeonly buffer Places { uint places[]; };

void main() {
  float key = keys[gl_GlobalInvocationID.x];
  uint low = 0, high = sorted.length();
  while (low < high) {
    uint middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  places[gl_GlobalInvocationID.x] = low;
}
