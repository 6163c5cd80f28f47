// C = A * transpose(B) through shared tiles of 64 rows, with 8 by 4 sums in each invocation. The including shader
// defines `Real` and `Pair`, and `Pair weights(uint index)`, two elements of A.
layout(local_size_x = 128) in;
layout(constant_id = 0) const uint DOWN = 8;
layout(constant_id = 1) const uint ACROSS = 4;
layout(push_constant) uniform Params { uint rows, columns, depth; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
const uint SIDE = 64, PAIRS = 16, PITCH = PAIRS + 1;
shared Pair tileA[SIDE * PITCH], tileB[SIDE * PITCH];

void main() {
  uint t = gl_LocalInvocationID.x, top = gl_WorkGroupID.x * SIDE, left = gl_WorkGroupID.y * SIDE;
  uint row = t % 8 * DOWN, column = t / 8 * ACROSS;
  Real sums[DOWN * ACROSS];
  Pair ownA[DOWN];
  [[unroll]] for (uint i = 0; i < DOWN * ACROSS; i++) sums[i] = Real(0);
  for (uint base = 0; base < depth; base += 2 * PAIRS) {
    [[unroll]] for (uint step = 0; step < SIDE; step += 16) {
      uint line = step + t / 8, k = t % 8 * 2;
      uint from = (top + line) * depth + base + 2 * k;
      tileA[line * PITCH + k] = weights(from);
      tileA[line * PITCH + k + 1] = weights(from + 2);
      vec4 four = left + line < columns ? b[((left + line) * depth + base) / 4 + t % 8] : vec4(0);
      tileB[line * PITCH + k] = Pair(four.xy);
      tileB[line * PITCH + k + 1] = Pair(four.zw);
    }
    barrier();
    [[unroll]] for (uint k = 0; k < PAIRS; k++) {
      [[unroll]] for (uint i = 0; i < DOWN; i++) ownA[i] = tileA[(row + i) * PITCH + k];
      [[unroll]] for (uint j = 0; j < ACROSS; j++) {
        Pair ownB = tileB[(column + j) * PITCH + k];
        [[unroll]] for (uint i = 0; i < DOWN; i++) {
          sums[j * DOWN + i] = fma(ownA[i].x, ownB.x, fma(ownA[i].y, ownB.y, sums[j * DOWN + i]));
        }
      }
    }
    barrier();
  }
  [[unroll]] for (uint j = 0; j < ACROSS; j++) {
    [[unroll]] for (uint i = 0; i < DOWN; i++) {
      if (top + row + i < rows && left + column + j < columns) {
        c[(left + column + j) * rows + top + row + i] = float(sums[j * DOWN + i]);
      }
    }
  }
}
