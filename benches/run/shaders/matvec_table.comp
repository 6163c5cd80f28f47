#version 450
// y = W * x for blocks of 32 weights, each of which picks with 4 bits one of 16 numbers. A workgroup takes two rows.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
struct Block { float16_t scale; uint16_t picks[8]; };
layout(push_constant) uniform Params { uint columns; };
layout(binding = 0) readonly buffer W { Block w[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) writeonly buffer Y { vec2 y[]; };
shared float numbers[16];
shared vec2 partial[64];

vec4 weights(uint picks) {
  return vec4(numbers[picks & 15], numbers[picks >> 4 & 15], numbers[picks >> 8 & 15], numbers[picks >> 12]);
}

void main() {
  uint t = gl_LocalInvocationID.x, pair = 2 * (t % 4);
  if (t < 16) numbers[t] = (t - 8.0) * abs(t - 8.0);
  barrier();
  vec2 sums = vec2(0);
  for (uint column = 8 * t; column < columns; column += 512) {
    vec4 low = x[column / 4], high = x[column / 4 + 1];
    [[unroll]] for (uint r = 0; r < 2; r++) {
      uint block = ((2 * gl_WorkGroupID.x + r) * columns + column) / 32;
      float sum = dot(low, weights(uint(w[block].picks[pair]))) + dot(high, weights(uint(w[block].picks[pair + 1])));
      sums[r] += sum * float(w[block].scale);
    }
  }
  partial[t] = sums;
  barrier();
  [[unroll]] for (uint half_ = 32; half_ > 0; half_ >>= 1) {
    if (t < half_) partial[t] += partial[t + half_];
    barrier();
  }
  if (t == 0) y[gl_WorkGroupID.x] = partial[0];
}
