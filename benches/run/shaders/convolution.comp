#version 450
// A convolution of each channel with a filter of its own, with zeros round the image. An invocation has one pixel.
layout(local_size_x = 512) in;
layout(push_constant) uniform Params { uint count, width, height, side; };
layout(binding = 0) readonly buffer Filters { float filters[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) return;
  uint channel = i / (width * height), within = i - channel * width * height, row = within / width, column = within - row * width;
  float sum = 0.0;
  for (uint down = 0; down < side; down++) {
    uint line = row + down - side / 2;
    if (line >= height) continue;
    for (uint across = 0; across < side; across++) {
      uint place = column + across - side / 2;
      if (place >= width) continue;
      sum = fma(x[(channel * height + line) * width + place], filters[(channel * side + down) * side + across], sum);
    }
  }
  y[i] = sum;
}
