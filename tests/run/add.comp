// add.spv is `glslang -V --target-env vulkan1.1 add.comp -o add.spv`.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint amount; };

void main() {
  uvec3 at = gl_WorkGroupID, count = gl_NumWorkGroups;
  data[at.x + count.x * (at.y + count.y * at.z)] += amount;
}
