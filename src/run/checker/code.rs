//! An entry point as a list of steps on registers, with its calls inlined.
//!
//! A register holds one scalar for each invocation of a workgroup. Blocks lie in an order that puts each merge block
//! after its construct, so running the earliest step that has invocations makes them reconverge there.

use super::builtin::Builtin;
use super::fold::Fold;
use super::order::Ordering;
use super::subgroup::Collective;
use crate::dialect::spirv::layout::Laid;
use crate::ir::Location;
use crate::meaning::{Primitive, Sort};

pub(super) type Register = u32;

#[derive(Default)]
pub(super) struct Code {
    /// What gives the global variables their first values. It has no branches.
    pub prologue: Vec<Step>,
    pub steps: Vec<Step>,
    /// The position in `steps` of each label.
    pub labels: Vec<usize>,
    pub sites: Vec<Site>,
    pub variables: Vec<Variable>,
    /// The size in bytes of each piece of workgroup memory, and whether it starts as zeros.
    pub shared: Vec<(i64, bool, Usage)>,
    /// By binding of the entry point.
    pub bindings: Vec<Usage>,
    /// What is done through pointers that are chosen at run time.
    pub anywhere: Usage,
    pub constants: Vec<(Register, u64)>,
    pub registers: u32,
    pub workgroup: [u32; 3],
    pub subgroup: u32,
    /// Whether an invocation can learn anything from an atomic.
    pub observes_atomics: bool,
    /// Whether the memory model lets an atomic read acquire without saying so, as GLSL's does.
    pub atomics_acquire: bool,
}

impl Code {
    pub fn invocations(&self) -> u32 {
        self.workgroup.iter().product()
    }
}

/// How a kernel treats some memory, which says how finely its accesses must be remembered.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub is_written: bool,
    /// The bytes of the smallest access, or 4.
    pub granule: u8,
}

impl Default for Usage {
    fn default() -> Usage {
        Usage { is_written: false, granule: 4 }
    }
}

impl Usage {
    pub fn and(self, other: Usage) -> Usage {
        Usage { is_written: self.is_written || other.is_written, granule: self.granule.min(other.granule) }
    }
}

/// An op of the module.
pub(super) struct Site {
    pub location: Location,
    pub name: &'static str,
    /// Whether its poison stands for a variable that was never written.
    pub is_undef: bool,
}

pub(super) struct Variable {
    /// Empty if it has none.
    pub name: String,
    pub laid: Laid,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub(super) enum Home {
    /// These registers. Offsets in such a variable count scalars.
    Own {
        first: Register,
        count: u32,
    },
    Shared(usize),
    Pushed,
    Binding(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Own,
    Shared,
    Outside,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Variable(usize),
    /// The address in this register.
    Address(Register),
}

/// `offset` after its base, plus each index times its stride.
#[derive(Clone)]
pub(super) struct Pointer {
    pub base: Base,
    pub space: Space,
    pub laid: Laid,
    pub offset: i64,
    pub indices: Vec<Index>,
    /// The indices that choose one of an array of buffers.
    pub choice: Vec<Index>,
    /// How many levels it has gone into its base.
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Index {
    pub register: Register,
    pub sort: Sort,
    pub stride: i64,
    /// The least and the greatest that its array allows.
    pub bounds: (i64, i64),
    /// The `offset` and the `depth` of the pointer to its array.
    pub array: (i64, usize),
}

/// One scalar of a load or a store.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub offset: i64,
    pub size: u8,
    pub register: Register,
}

pub(super) struct Transfer {
    pub pointer: Pointer,
    pub parts: Vec<Part>,
    /// Up to the end of the last part.
    pub span: i64,
    /// For a word of which only a field is used: the field's shift and mask.
    pub field: Option<(Register, u64)>,
}

#[derive(Clone, Copy)]
pub(super) enum Update {
    Load,
    Store,
    Exchange,
    /// With the value that memory must hold.
    CompareExchange(Register),
    Fold(Fold),
}

pub(super) struct Atomic {
    pub pointer: Pointer,
    pub sort: Sort,
    pub update: Update,
    pub value: Register,
    /// `None` if nothing uses it.
    pub result: Option<Register>,
    pub ordering: Ordering,
}

pub(super) struct Edge {
    pub label: usize,
    /// From and to, in order.
    pub copies: Vec<(Register, Register)>,
}

pub(super) struct Step {
    pub site: u32,
    pub action: Action,
}

pub(super) enum Action {
    Apply {
        primitive: Primitive,
        from: Sort,
        to: Sort,
        operands: [Register; 3],
        result: Register,
    },
    /// A copy that is poison where the condition holds.
    Poison {
        condition: Register,
        value: Register,
        result: Register,
    },
    Copy {
        from: Register,
        to: Register,
    },
    Builtin {
        builtin: Builtin,
        component: usize,
        sort: Sort,
        result: Register,
    },
    /// Makes the registers of a variable unwritten.
    Declare {
        first: Register,
        count: u32,
    },
    /// Reads one scalar of an invocation's own variable.
    Fetch {
        variable: usize,
        cell: Register,
        result: Register,
    },
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    Address {
        pointer: Box<Pointer>,
        result: Register,
    },
    /// How many elements fit after the pointer.
    Length {
        pointer: Box<Pointer>,
        stride: i64,
        result: Register,
    },
    Fence(Ordering),
    /// One of the workgroup is the first step of its block.
    Barrier {
        of_workgroup: bool,
        ordering: Ordering,
    },
    Collective(Box<Collective>),
    Print {
        mark: u64,
        values: Vec<Register>,
    },
    /// The behaviour is undefined unless the condition holds.
    Assume(Register),
    Jump(Edge),
    /// Takes the edge of the selector's case, or else the last.
    Switch {
        selector: Register,
        cases: Vec<u64>,
        edges: Vec<Edge>,
    },
    End,
}
