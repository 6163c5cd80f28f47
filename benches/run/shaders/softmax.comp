#version 450
// One workgroup per row; the maximum and the sum are reduced within subgroups, then across them.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint columns; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
shared float peaks[64], sums[64];

void main() {
  uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * columns;
  float peak = -1e30;
  for (uint i = t; i < columns; i += 64) peak = max(peak, x[row + i]);
  peak = subgroupMax(peak);
  if (subgroupElect()) peaks[gl_SubgroupID] = peak;
  barrier();
  for (uint s = 0; s < gl_NumSubgroups; s++) peak = max(peak, peaks[s]);

  float sum = 0.0;
  for (uint i = t; i < columns; i += 64) sum += exp(x[row + i] - peak);
  sum = subgroupAdd(sum);
  if (subgroupElect()) sums[gl_SubgroupID] = sum;
  barrier();
  sum = 0.0;
  for (uint s = 0; s < gl_NumSubgroups; s++) sum += sums[s];

  float scale = 1.0 / sum;
  for (uint i = t; i < columns; i += 64) y[row + i] = exp(x[row + i] - peak) * scale;
}
