/* Links a kernel that was compiled ahead of time. The program needs nothing of opwright when it runs.

     opwright compile scale.mlir -o scale.ll
     opwright compile scale.mlir -o scale.h
     clang -O2 -march=native -Wno-override-module main.c scale.ll -lm -o scale
*/
#include <stdio.h>
#include <stdlib.h>

#include "scale.h"

enum { COUNT = 1024 };

int main(void) {
  const opwright_kernel *kernel = &opwright_kernel_scale;
  static _Alignas(16) float data[COUNT];
  _Alignas(16) float factor = 0.5f;
  for (int i = 0; i < COUNT; i++) data[i] = (float)i;

  opwright_buffer buffer = {data, sizeof data};
  opwright_binding binding = {&buffer, 1};
  uint32_t groups = COUNT / kernel->workgroup_size[0];
  opwright_dispatch dispatch = {&binding, &factor, {groups, 1, 1}, 0};

  /* To use several threads, give each a range of the workgroups, and its own scratch memory and flags. */
  void *scratch = aligned_alloc(64, kernel->scratch_size + 64);
  uint32_t out_of_bounds[2] = {0};
  if (!scratch) return 1;
  kernel->run(&dispatch, 0, groups, scratch, out_of_bounds);
  free(scratch);

  printf("%g %g %g\n", data[0], data[1], data[COUNT - 1]);
  return out_of_bounds[0] != 0;
}
