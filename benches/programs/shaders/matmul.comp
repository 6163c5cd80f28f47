#version 450
// An invocation keeps 8 rows of 4 columns in registers.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
const uint N = 1024;
#define ROWS(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define START(r) vec4 sum##r = vec4(0.0);
#define STEP(r) sum##r += a[(row + r) * N + k] * right;
#define END(r) at = (row + r) * N + column; c[at] = sum##r.x; c[at + 64] = sum##r.y; c[at + 128] = sum##r.z; c[at + 192] = sum##r.w;

void main() {
  uint column = gl_WorkGroupID.x * 256 + gl_LocalInvocationID.x, row = gl_WorkGroupID.y * 8, at;
  ROWS(START)
  for (uint k = 0; k < N; k++) {
    at = k * N + column;
    vec4 right = vec4(b[at], b[at + 64], b[at + 128], b[at + 192]);
    ROWS(STEP)
  }
  ROWS(END)
}
