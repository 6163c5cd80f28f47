#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  uint at = gl_GlobalInvocationID.x;
  float left = a[at], right = b[at], sum = left * right + left;
  y[at] = sum * sum - right;
}
