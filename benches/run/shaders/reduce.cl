kernel void reduce(global const float *x, global float *sums, uint n) {
  local float partial[256];
  uint t = get_local_id(0);
  float sum = 0.0f;
  for (uint k = 0; k < 4; k++) {
    uint i = get_group_id(0) * 1024 + k * 256 + t;
    if (i < n) sum += x[i];
  }
  partial[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = 128; stride > 0; stride >>= 1) {
    if (t < stride) partial[t] += partial[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}
