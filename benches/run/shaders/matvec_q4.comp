#version 450
// y = W * x for blocks of 32 weights of 4 bits. A workgroup takes two rows, and its loop is unrolled by hand.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint ROWS = 2;
struct Block { float16_t scale; uint16_t quads[8]; };
layout(push_constant) uniform Params { uint columns, start; };
layout(binding = 0) readonly buffer W { Block w[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
shared float partial[ROWS][32];
float sums[ROWS];

void step(uint trip) {
  uint column = trip * 256 + 8 * gl_LocalInvocationID.x, within = column % 32 / 2, first = column - column % 32;
  vec4 low = x[(start + first + within) / 4], high = x[(start + first + within + 16) / 4];
  [[unroll]] for (uint row = 0; row < ROWS; row++) {
    uint block = ((gl_WorkGroupID.x * ROWS + row) * columns + column) / 32;
    uint a = uint(w[block].quads[within / 2]), b = uint(w[block].quads[within / 2 + 1]);
    vec4 below = vec4(a & 15, (a >> 8) & 15, b & 15, (b >> 8) & 15) - 8.0;
    vec4 above = vec4((a >> 4) & 15, a >> 12, (b >> 4) & 15, b >> 12) - 8.0;
    sums[row] += (dot(below, low) + dot(above, high)) * float(w[block].scale);
  }
}

void main() {
  uint t = gl_LocalInvocationID.x, trips = columns / 256, trip = 0;
  if (trips * 256 + 8 * t < columns) trips++;
  [[unroll]] for (uint row = 0; row < ROWS; row++) sums[row] = 0.0;
  while (trip < (trips & ~3u)) {
    [[unroll]] for (uint k = 0; k < 4; k++) step(trip++);
  }
  while (trip < trips) step(trip++);

  [[unroll]] for (uint row = 0; row < ROWS; row++) partial[row][t] = sums[row];
  barrier();
  [[unroll]] for (uint half_ = 16; half_ > 0; half_ >>= 1) {
    if (t < half_) {
      [[unroll]] for (uint row = 0; row < ROWS; row++) partial[row][t] += partial[row][t + half_];
    }
    barrier();
  }
  if (t == 0) {
    [[unroll]] for (uint row = 0; row < ROWS; row++) y[gl_WorkGroupID.x * ROWS + row] = partial[row][0];
  }
}
