#version 450
// Accesses that leave their memory in each way that the CPU tells apart, and divisions that would trap.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { int source[]; };
layout(binding = 1) buffer Target { int target[]; };
layout(binding = 2) buffer Results { int results[][8]; };
shared int tile[32];

void main() {
  int i = int(gl_LocalInvocationID.x), zero = source[0] - 1, own[2] = {5, 6};
  tile[i] = 7;
  barrier();
  results[i][0] = source[i];
  results[i][1] = source[(i * i) % 41 - 3];
  results[i][2] = source[zero + 0x40000000];
  results[i][3] = tile[i + 20];
  own[i % 3] += i;
  results[i][4] = own[i % 3];
  results[i][5] = atomicAdd(target[zero + 99], 1);
  results[i][6] = i / zero + i % zero + int(uint(i) / uint(zero));
  results[i][7] = (zero - 0x7FFFFFFF - 1) / (zero - 1);
  target[i - 4] = i;
}
