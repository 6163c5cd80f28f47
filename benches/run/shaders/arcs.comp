#version 450
// The length of each arc, by halving it on a private stack until it is flat.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Arcs { vec2 arcs[]; };
layout(binding = 1) writeonly buffer Lengths { float lengths[]; };

vec2 at(float angle) { return vec2(cos(angle), sin(angle)); }

void main() {
  vec2 arc = arcs[gl_GlobalInvocationID.x], stack[12];
  int depth = 0;
  stack[depth++] = vec2(arc.x, arc.x + 2.0 * arc.y);
  float total = 0.0;
  while (depth > 0) {
    vec2 span = stack[--depth];
    if (span.y - span.x > 0.05) {
      float middle = 0.5 * (span.x + span.y);
      stack[depth++] = vec2(middle, span.y);
      stack[depth++] = vec2(span.x, middle);
    } else {
      total += distance(at(span.x), at(span.y));
    }
  }
  lengths[gl_GlobalInvocationID.x] = total;
}
