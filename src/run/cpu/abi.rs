//! The kernel ABI as Rust types. `src/target/abi/opwright.h` documents each field.

pub(super) use crate::target::abi::VERSION;

pub(super) const STRAY_READ: u32 = 1;
pub(super) const STRAY_WRITE: u32 = 2;

#[repr(C)]
pub(super) struct Buffer {
    pub(super) data: *mut u8,
    pub(super) size: u64,
}

#[repr(C)]
pub(super) struct Binding {
    pub(super) buffers: *const Buffer,
    pub(super) count: u64,
}

#[repr(C)]
pub(super) struct Dispatch {
    pub(super) bindings: *const Binding,
    pub(super) push_constants: *const u8,
    pub(super) group_count: [u32; 3],
    pub(super) flags: u32,
}

// SAFETY: the ABI lets several threads run one dispatch, and Rust never follows these pointers.
unsafe impl Sync for Dispatch {}

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(super) struct Kernel {
    pub(super) abi_version: u32,
    pub(super) binding_count: u32,
    pub(super) push_constant_size: u32,
    pub(super) subgroup_size: u32,
    pub(super) workgroup_size: [u32; 3],
    pub(super) flags: u32,
    pub(super) scratch_size: u64,
    pub(super) run: unsafe extern "C" fn(*const Dispatch, first: u64, end: u64, scratch: *mut u8, stray: *mut u32),
}
