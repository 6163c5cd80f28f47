#version 450
// The functions that the CPU computes without the C library.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec2 inputs[]; };
layout(binding = 1) writeonly buffer Outputs { float outputs[][19]; };

void main() {
  float x = inputs[gl_GlobalInvocationID.x].x, y = inputs[gl_GlobalInvocationID.x].y;
  outputs[gl_GlobalInvocationID.x] = float[](
    exp(x), exp2(x), log(x), log2(x), sin(x), cos(x), tan(x), asin(x), acos(x), atan(x),
    sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x), atan(x, y), pow(x, y), mod(x, y * 0.3));
}
