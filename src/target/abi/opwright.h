#ifndef OPWRIGHT_ABI_VERSION
#define OPWRIGHT_ABI_VERSION 1

/* Bits of an out-of-bounds flag. */
#define OPWRIGHT_STRAY_READ 1u
#define OPWRIGHT_STRAY_WRITE 2u

typedef struct opwright_buffer {
  void *data;    /* Aligned to 16 bytes. May be null if size is 0. */
  uint64_t size; /* In bytes. The kernel touches nothing beyond it. */
} opwright_buffer;

typedef struct opwright_binding {
  const opwright_buffer *buffers;
  uint64_t count; /* At least 1, and more only for an array of buffers. */
} opwright_binding;

typedef struct opwright_dispatch {
  const opwright_binding *bindings; /* binding_count of them, by set and then by binding. */
  const void *push_constants;       /* push_constant_size bytes, aligned to 16. */
  uint32_t group_count[3];
  uint32_t flags; /* Must be 0. */
} opwright_dispatch;

typedef struct opwright_kernel {
  uint32_t abi_version;
  uint32_t binding_count;
  uint32_t push_constant_size;
  uint32_t subgroup_size;
  uint32_t workgroup_size[3];
  uint32_t flags; /* Always 0. */
  uint64_t scratch_size;
  /* Runs the workgroups first <= i < end, where i = x + group_count[0] * (y + group_count[1] * z).
     Calls may run at once on different ranges, each with its own scratch and out_of_bounds.
     scratch: scratch_size bytes aligned to 64, with any content.
     out_of_bounds: binding_count + 1 flags, into which bits are ORed. The last is for all other memory. */
  void (*run)(const opwright_dispatch *dispatch, uint64_t first, uint64_t end, void *scratch,
              uint32_t *out_of_bounds);
} opwright_kernel;
#elif OPWRIGHT_ABI_VERSION != 1
#error "kernels compiled for different versions of the opwright ABI"
#endif
