#version 450
// Escape counts in fixed point with 12 fraction bits: a divergent loop with an exact result.
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Params { ivec2 origin; int pitch; uint width, limit; };
layout(binding = 0) writeonly buffer Counts { uint counts[]; };

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  ivec2 c = origin + ivec2(pixel) * pitch, z = ivec2(0);
  uint n = 0;
  for (; n < limit; n++) {
    ivec2 square = z * z;
    if (square.x + square.y > (4 << 24)) break;
    z = ivec2((square.x - square.y) >> 12, (z.x * z.y) >> 11) + c;
  }
  counts[pixel.y * width + pixel.x] = n;
}
