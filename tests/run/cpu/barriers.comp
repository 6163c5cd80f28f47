#version 450
// Barriers in a called function and a long loop, with a private array that must survive them.
layout(local_size_x = 20, local_size_y = 2) in;
layout(constant_id = 0) const uint ROUNDS = 1;
layout(constant_id = 1) const uint KEPT = 2;
layout(binding = 0) buffer Data { uint data[]; };
shared uint ring[40];

uint passOn(uint value) {
  ring[gl_LocalInvocationIndex] = value;
  barrier();
  value = ring[(gl_LocalInvocationIndex + 1) % 40];
  barrier();
  return value;
}

void main() {
  uint at = gl_WorkGroupID.x * 40 + gl_LocalInvocationIndex, kept[KEPT * 2 - 1];
  for (uint k = 0; k < kept.length(); k++) kept[k] = data[at] + k;
  for (uint round = 0; round < ROUNDS; round++) kept[round % kept.length()] = passOn(kept[round % kept.length()]);
  data[at] = 0;
  for (uint k = 0; k < kept.length(); k++) data[at] = data[at] * 31 + kept[k];
}
