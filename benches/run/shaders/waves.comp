#version 450
// Nothing but transcendental functions.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  float v = x[gl_GlobalInvocationID.x];
  y[gl_GlobalInvocationID.x] = sin(6.0 * v) * cos(3.0 * v) + pow(v + 0.5, 2.2);
}
