//! Whether two memrefs may be the same memory.

use crate::dialect::memref;
use crate::ir::{Body, Name, OpClass, Traits, Value};

/// What is known of the memrefs of one function.
#[derive(Clone, Copy)]
pub(super) struct Aliasing {
    /// Whether the program calls it. The arguments of any other function are taken not to overlap.
    pub is_called: bool,
}

#[derive(PartialEq)]
enum Origin {
    Allocation(Value),
    Argument(Value),
    Global(Name),
    Unknown,
}

/// The memref that `view` is a view of.
pub(super) fn source_of(view: Value, body: &Body) -> Option<Value> {
    let op =
        view.defining_op(body).filter(|op| *op.def(body).dialect == memref::DIALECT && op.has(Traits::PURE, body))?;
    op.operands(body).first().copied()
}

fn origin(mut view: Value, body: &Body) -> Origin {
    while let Some(source) = source_of(view, body) {
        view = source;
    }
    match (view.defining_op(body), memref::GetGlobalOp::defining(view, body)) {
        (_, Some(global)) => Origin::Global(global.name(body)),
        (Some(op), _) if op.has(Traits::ALLOCATES, body) => Origin::Allocation(view),
        (None, _) if view.block(body) == body.entry() => Origin::Argument(view),
        _ => Origin::Unknown,
    }
}

impl Aliasing {
    pub(super) fn may_overlap(self, a: Value, b: Value, body: &Body) -> bool {
        match (origin(a, body), origin(b, body)) {
            (Origin::Unknown, _) | (_, Origin::Unknown) => true,
            (a, b) if a == b => true,
            (Origin::Allocation(_), _) | (_, Origin::Allocation(_)) | (Origin::Global(_), Origin::Global(_)) => false,
            _ => self.is_called,
        }
    }
}
