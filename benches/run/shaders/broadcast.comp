#version 450
// The product of two tensors of three dimensions, whose strides are given at run time. The second is repeated to fit.
layout(local_size_x = 256) in;
layout(push_constant) uniform Params { uint count, width, height, extents[3], strides[3]; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Product { float product[]; };

uint wrapped(uint index, uint extent) { return (extent & (extent - 1)) == 0 ? index & (extent - 1) : index % extent; }

void main() {
  uint id = gl_GlobalInvocationID.x, x = id % width, y = id / width % height, z = id / (width * height);
  if (id >= count) return;
  uint own = x * strides[0] + y * strides[1] + z * strides[2];
  uint other = (wrapped(z, extents[2]) * extents[1] + wrapped(y, extents[1])) * extents[0] + wrapped(x, extents[0]);
  product[own] = a[own] * b[other];
}
