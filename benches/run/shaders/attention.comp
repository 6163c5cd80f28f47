#version 450
// softmax(Q * transpose(K)) * V with a running maximum. A workgroup takes four queries, and four invocations share a key.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint QUERIES = 4;
layout(constant_id = 1) const uint QUADS = 16;
const uint SPLIT = 4, OWN = QUADS / SPLIT, KEYS = 2;
layout(push_constant) uniform Params { uint keys, pitch; };
layout(binding = 0) readonly buffer Q { vec4 q[]; };
layout(binding = 1) readonly buffer K { f16vec4 k[]; };
layout(binding = 2) readonly buffer V { f16vec4 v[]; };
layout(binding = 3) writeonly buffer O { vec4 o[]; };
shared vec4 queries[QUERIES][QUADS], exchange[64];

vec4 across(vec4 own, bool greatest) {
  uint t = gl_LocalInvocationID.x;
  exchange[t] = own;
  barrier();
  [[unroll]] for (uint half_ = 32; half_ >= SPLIT; half_ >>= 1) {
    if (t < half_) exchange[t] = greatest ? max(exchange[t], exchange[t + half_]) : exchange[t] + exchange[t + half_];
    barrier();
  }
  own = exchange[t % SPLIT];
  barrier();
  return own;
}

void main() {
  uint t = gl_LocalInvocationID.x, part = t % SPLIT, key = t / SPLIT;
  queries[t / QUADS][t % QUADS] = q[gl_WorkGroupID.x * 64 + t] / 8.0;
  barrier();
  vec4 outputs[QUERIES][OWN], peaks = vec4(-1e30), totals = vec4(0);
  [[unroll]] for (uint r = 0; r < QUERIES; r++) {
    [[unroll]] for (uint d = 0; d < OWN; d++) outputs[r][d] = vec4(0);
  }
  for (uint base = 0; base < keys; base += 16 * KEYS) {
    vec4 scores[KEYS], before = peaks;
    [[unroll]] for (uint c = 0; c < KEYS; c++) {
      scores[c] = vec4(0);
      [[unroll]] for (uint d = 0; d < OWN; d++) {
        vec4 given = vec4(k[(base + 16 * c + key) * pitch / 4 + d * SPLIT + part]);
        [[unroll]] for (uint r = 0; r < QUERIES; r++) scores[c][r] += dot(queries[r][d * SPLIT + part], given);
      }
      [[unroll]] for (uint s = SPLIT / 2; s > 0; s >>= 1) scores[c] += subgroupShuffleXor(scores[c], s);
      peaks = max(peaks, scores[c]);
    }
    vec4 fade = exp(before - peaks);
    totals *= fade;
    [[unroll]] for (uint r = 0; r < QUERIES; r++) {
      [[unroll]] for (uint d = 0; d < OWN; d++) outputs[r][d] *= fade[r];
    }
    [[unroll]] for (uint c = 0; c < KEYS; c++) {
      vec4 shares = exp(scores[c] - peaks);
      totals += shares;
      [[unroll]] for (uint d = 0; d < OWN; d++) {
        vec4 given = vec4(v[(base + 16 * c + key) * pitch / 4 + d * SPLIT + part]);
        [[unroll]] for (uint r = 0; r < QUERIES; r++) outputs[r][d] += shares[r] * given;
      }
    }
    barrier();
  }
  vec4 fade = exp(peaks - across(peaks, true));
  totals = across(totals * fade, false);
  [[unroll]] for (uint r = 0; r < QUERIES; r++) {
    [[unroll]] for (uint d = 0; d < OWN; d++) {
      vec4 sum = across(outputs[r][d] * fade[r], false);
      if (key == 0) o[(gl_WorkGroupID.x * QUERIES + r) * QUADS + d * SPLIT + part] = sum / totals[r];
    }
  }
}
