#version 450
// Divides each row by its root mean square, and multiplies it by a row of weights that may be shorter.
layout(local_size_x = 512) in;
layout(push_constant) uniform Params { uint columns, weights; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer W { float w[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
shared float partial[512];

void main() {
  uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * columns;
  partial[t] = 0.0;
  for (uint i = t; i < columns; i += 512) partial[t] += x[row + i] * x[row + i];
  barrier();
  for (uint half_ = 256; half_ > 0; half_ >>= 1) {
    if (t < half_) partial[t] += partial[t + half_];
    barrier();
  }
  float scale = inversesqrt(partial[0] / float(columns) + 1e-5);
  for (uint i = t; i < columns; i += 512) y[row + i] = scale * x[row + i] * w[i % weights];
}
