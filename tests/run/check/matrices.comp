#version 450
// C = 2 * (A * B + 1), with sizes that are specialization constants. A is read through vectors of words.
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const uint M = 1;
layout(constant_id = 1) const uint N = 1;
layout(constant_id = 2) const uint K = 1;
layout(binding = 0) readonly buffer A { uvec2 a[]; };
layout(binding = 1) readonly buffer B { int8_t b[]; };
layout(binding = 2) buffer C { float c[]; };

void main() {
  coopmat<int8_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> p;
  coopmat<int8_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> q;
  coopmat<int, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator> sums[2];
  sums[0] = coopmat<int, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(0);
  coopMatLoad(p, a, 0, K / 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(q, b, 0, K, gl_CooperativeMatrixLayoutColumnMajor);
  sums[1] = coopMatMulAdd(p, q, sums[0]);
  for (int i = 0; i < sums[1].length(); i++) sums[1][i] += 1;
  coopMatStore(coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(sums[1]) * 2.0, c, 0, N,
               gl_CooperativeMatrixLayoutRowMajor);
}
