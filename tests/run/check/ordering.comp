#version 450
// Ways to hand data from one invocation to another, right and wrong. CASE chooses one.
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const int CASE = 0;
layout(binding = 0) coherent buffer Data { uint data[]; };
layout(binding = 1) coherent buffer Result { uint flag, result[]; };
shared uint tile[32], lock;
shared uint8_t bytes[32];
shared bool is_last;

void main() {
  uint t = gl_LocalInvocationID.x, g = gl_GlobalInvocationID.x, group = gl_WorkGroupID.x;
  switch (CASE) {
  case 0: // A barrier orders buffers only after a fence.
  case 1:
    data[g] = g;
    if (CASE == 0) memoryBarrierBuffer();
    barrier();
    result[g] = data[g ^ 31];
    break;
  case 2: // The last workgroup to end reads what all have written.
  case 3:
    data[g] = g;
    if (CASE == 2) memoryBarrierBuffer();
    barrier();
    if (t == 0) is_last = atomicAdd(flag, 1) == gl_NumWorkGroups.x - 1;
    barrier();
    if (is_last) for (uint i = t; i < 128; i += 32) result[i] = data[i ^ 31];
    break;
  case 4: // Each waits for the one before.
  case 5:
    if (t == 0) {
      while (atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) != group) {}
      result[0] += 1;
      if (CASE == 4) atomicStore(flag, group + 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
      else atomicStore(flag, group + 1, gl_ScopeDevice, 0, 0);
    }
    break;
  case 6: // Subgroups take turns under a lock.
    if (t == 0) lock = tile[0] = 0;
    barrier();
    if (subgroupElect()) {
      while (atomicCompSwap(lock, 0, 1) != 0) {}
      memoryBarrierShared();
      tile[0] += 1;
      memoryBarrierShared();
      atomicExchange(lock, 0);
    }
    barrier();
    result[g] = tile[0];
    break;
  case 7: // The scope of an atomic is too small.
    atomicAdd(flag, 1, gl_ScopeWorkgroup, 0, 0);
    break;
  case 8: // Neighbouring bytes are apart.
    bytes[t] = uint8_t(t);
    result[g] = uint(bytes[t]);
    break;
  case 9: // A plain store before atomics needs a barrier.
    if (t == 0) lock = 0;
    atomicAdd(lock, 1);
    break;
  case 10: // All store the same.
    flag = 7;
    tile[0] = group;
    result[g] = tile[0];
    break;
  }
}
