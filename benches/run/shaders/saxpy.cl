kernel void saxpy(global const float *x, global float *y, uint n) {
  uint i = get_global_id(0);
  if (i < n) y[i] += 1.5f * x[i];
}
