//! A dispatch whose bindings may share buffers, as the launches of a host program do.

use super::Buffer;

/// The first `length` bytes of the buffer at this position in a list.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) buffer: usize,
    pub(super) length: usize,
}

pub(super) struct SharedDispatch {
    pub(super) groups: [u32; 3],
    /// One for each binding of the entry point, in order.
    pub(super) windows: Vec<Window>,
    /// The kernel's block, padded to whole words.
    pub(super) push_constants: Buffer,
}
