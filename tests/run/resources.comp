// resources.spv is `glslang -V --target-env vulkan1.1 resources.comp -o resources.spv`.
#version 450
layout(local_size_x = 2, local_size_x_id = 0, local_size_y = 3) in;
layout(constant_id = 1) const int EXTRA = -1;
layout(constant_id = 2) const float SCALE = 0.5;
layout(constant_id = 3) const bool NEGATE = false;

layout(set = 2, binding = 1) uniform Matrices { layout(row_major) mat2x3 rows[2]; } matrices;
layout(binding = 0) buffer Result { float values[gl_WorkGroupSize.x * 2 + EXTRA]; };
layout(binding = 3) buffer Term { float first; float rest[]; } terms[2];
layout(binding = 4) buffer Unused { float unused; };

float sum() { return terms[0].first + terms[1].first + matrices.rows[1][1][2]; }

void main() {
  if (gl_LocalInvocationID.y == 0) values[gl_LocalInvocationID.x] = (NEGATE ? -SCALE : SCALE) * sum();
}
