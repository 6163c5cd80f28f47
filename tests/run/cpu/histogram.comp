#version 450
// Atomics whose results are unused, on more addresses than a thread keeps pending.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Counts { uint odd, counts[]; };
layout(binding = 2) buffer Least { uint least[3]; };

void main() {
  uint key = keys[gl_GlobalInvocationID.x];
  atomicAdd(counts[key], 1);
  if (key % 2 == 1) atomicAdd(odd, 1);
  atomicMin(least[key % 3], key);
}
