#version 450
// A tiled product whose weights are blocks of 32 signed bytes with a scale.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_include_directive : require
#define Real float
#define Pair vec2
struct Block { float16_t scale; int8_t values[32]; };
layout(binding = 0) readonly buffer A { Block a[]; };
Pair weights(uint index) {
  return float(a[index / 32].scale) * vec2(a[index / 32].values[index % 32], a[index / 32].values[index % 32 + 1]);
}
#include "tiles.glsl"
