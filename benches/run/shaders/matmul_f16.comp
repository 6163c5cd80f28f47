#version 450
// A tiled product that sums in half precision.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_include_directive : require
#define Real float16_t
#define Pair f16vec2
layout(binding = 0) readonly buffer A { f16vec2 a[]; };
Pair weights(uint index) { return a[index / 2]; }
#include "tiles.glsl"
