#version 450
// An invocation keeps one filter at 8 neighbouring places in registers.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer K { float k[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
#define PLACES(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define START(p) float sum##p = 0.0;
#define STEP(p) sum##p += x[((h + q) * 58 + w + p) * 64 + i] * weight;
#define END(p) y[(h * 56 + w + p) * 64 + f] = sum##p;

void main() {
  uint f = gl_LocalInvocationID.x, w = gl_WorkGroupID.x * 8, h = gl_WorkGroupID.y;
  PLACES(START)
  for (uint q = 0; q < 3; q++) {
    for (uint i = 0; i < 3 * 64; i++) {
      float weight = k[(q * 3 * 64 + i) * 64 + f];
      PLACES(STEP)
    }
  }
  PLACES(END)
}
