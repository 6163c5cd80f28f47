//! The static data that ties an op to its instruction. Ops defined outside this crate carry the same.

use super::grammar::{GlslStd450Op, Op, OpenclStd100Op};
use crate::ir::{EnumDef, OpDef};

/// Names an instruction: a core opcode, or a number in an extended instruction set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Opcode {
    /// The name by which the set is imported; empty for a core instruction.
    pub set: &'static str,
    /// The opcode, or the number in the set.
    pub number: u32,
}

impl Opcode {
    pub(crate) const GLSL: &'static str = "GLSL.std.450";
    pub(crate) const OPENCL: &'static str = "OpenCL.std";
    pub(crate) const DEBUG_PRINTF: Opcode = Opcode::extended("NonSemantic.DebugPrintf", 1);

    #[doc(hidden)]
    pub const fn core(op: Op) -> Opcode {
        Opcode::vendor(op as u32)
    }

    #[doc(hidden)]
    pub const fn glsl(op: GlslStd450Op) -> Opcode {
        Opcode::extended(Opcode::GLSL, op as u32)
    }

    #[doc(hidden)]
    pub const fn opencl(op: OpenclStd100Op) -> Opcode {
        Opcode::extended(Opcode::OPENCL, op as u32)
    }

    /// The core instruction with this opcode, which the grammar need not know.
    pub const fn vendor(number: u32) -> Opcode {
        Opcode { set: "", number }
    }

    /// An instruction of an extended set.
    pub const fn extended(set: &'static str, number: u32) -> Opcode {
        Opcode { set, number }
    }

    /// The instruction that ops of this kind are written as.
    pub fn of(def: &OpDef) -> Option<Opcode> {
        def.data::<Instruction>().map(|instruction| instruction.opcode)
    }

    /// Whether removing the instruction cannot change what a module does.
    pub fn is_non_semantic(self) -> bool {
        self.set.starts_with("NonSemantic.") || self.set.contains("DebugInfo")
    }
}

/// Static data: the op is one instruction, whose operands are the op's arguments in the order of their declaration.
///
/// An operand is its id, and an attribute is what the `spirvWords` of its record says.
pub struct Instruction {
    /// Which instruction.
    pub opcode: Opcode,
}

/// The `spirvWords` of an attribute's record, or those that its class implies.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum AttrWords {
    Int32,
    Int64,
    Bool,
    Float32,
    Integers,
    Text,
    Id,
    Absent,
    Enum(&'static EnumDef),
    EnumById(&'static EnumDef),
    Unstated,
}

/// Static data: the `spirvWords` and `spirvFlags` of each attribute of an [`Instruction`].
#[doc(hidden)]
pub struct Encodings(pub &'static [(AttrWords, u32)]);

/// Static data: what an op needs of its target. An empty list leaves the grammar's in force.
pub struct Availability {
    /// The least version is `1.minor_version`.
    pub minor_version: u32,
    /// One of these capabilities, by name or as a decimal number.
    pub capabilities: &'static [&'static str],
    /// One of these extensions.
    pub extensions: &'static [&'static str],
}

/// Static data: some valid instructions do not fit the op. The reader keeps those in a `spirv.mlir.instruction`.
pub struct Narrow {}
