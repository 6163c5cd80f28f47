#version 450
// y = W * x for blocks of 256 weights of 6 bits, with a signed scale for each 16. Sixteen invocations share a block.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
struct Block { uint16_t low[64], high[32]; int8_t scales[16]; float16_t scale; };
layout(push_constant) uniform Params { uint columns; };
layout(binding = 0) readonly buffer W { Block w[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
shared float partial[32];

vec4 weights(uint nibbles, uint pairs) { return vec4(unpack8((nibbles & 0x0f0f0f0f) | (pairs & 0x03030303) << 4)) - 32.0; }

void main() {
  uint t = gl_LocalInvocationID.x, side = t % 16 / 8, place = t % 8, blocks = columns / 256;
  uint at = 32 * side + 2 * place, scale = 8 * side + place / 4;
  float sum = 0.0;
  for (uint i = t / 16; i < blocks; i += 2) {
    uint block = gl_WorkGroupID.x * blocks + i, from = 64 * i + 32 * side + place;
    uint a = uint(w[block].low[at]) | uint(w[block].low[at + 1]) << 16;
    uint b = uint(w[block].low[at + 16]) | uint(w[block].low[at + 17]) << 16;
    uint top = uint(w[block].high[16 * side + 2 * place]) | uint(w[block].high[16 * side + 2 * place + 1]) << 16;
    vec4 parts[4] = {weights(a, top), weights(b, top >> 2), weights(a >> 4, top >> 4), weights(b >> 4, top >> 6)};
    float inner = 0.0;
    [[unroll]] for (uint k = 0; k < 4; k++) {
      vec4 given = x[from + 8 * k];
      float own = 0.0;
      [[unroll]] for (uint l = 0; l < 4; l++) own = fma(given[l], parts[k][l], own);
      inner = fma(own, float(w[block].scales[scale + 2 * k]), inner);
    }
    sum = fma(inner, float(w[block].scale), sum);
  }
  sum = subgroupAdd(sum);
  if (subgroupElect()) partial[gl_SubgroupID] = sum;
  barrier();
  if (t == 0) {
    for (uint s = 1; s < gl_NumSubgroups; s++) sum += partial[s];
    y[gl_WorkGroupID.x] = sum;
  }
}
