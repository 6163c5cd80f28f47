//! Constant-time lookup in `rspirv`'s grammar, whose own lookups scan or allocate.
//!
//! Each index is built on first use, in one pass over its table.

use std::sync::{LazyLock, OnceLock};

use rspirv::dr::Operand;
use rspirv::grammar::{self, ExtendedInstruction, Instruction, LogicalOperand, OperandKind};
use rspirv::spirv;

/// Every enumerant that takes parameters is below this; a test checks it against the grammar.
pub(crate) const ENUMERANT_LIMIT: u32 = 1 << 13;

/// A map from small, scattered numbers.
struct Index<T> {
    slots: Vec<u16>,
    entries: Vec<T>,
}

impl<T> Index<T> {
    fn get(&self, key: u32) -> Option<&T> {
        self.entries.get(usize::from(*self.slots.get(key as usize)?))
    }
}

impl<T> FromIterator<(u32, T)> for Index<T> {
    fn from_iter<I: IntoIterator<Item = (u32, T)>>(pairs: I) -> Self {
        let mut index = Self { slots: Vec::new(), entries: Vec::new() };
        for (key, entry) in pairs {
            let key = key as usize;
            index.slots.resize(index.slots.len().max(key + 1), u16::MAX);
            index.slots[key] = index.entries.len() as u16;
            index.entries.push(entry);
        }
        index
    }
}

/// The grammar of a core instruction. Its `opname` has no `Op` prefix.
#[inline]
pub(crate) fn core(opcode: u16) -> Option<&'static Instruction<'static>> {
    static INDEX: LazyLock<Index<&Instruction>> =
        LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|entry| (entry.opcode as u32, entry)).collect());
    INDEX.get(opcode.into()).copied()
}

/// What every pass over a binary asks about an opcode.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Outline {
    /// `None` for one that the grammar lacks.
    pub op: Option<spirv::Op>,
    /// How many of its first words are a result type and a result. One is a result alone.
    pub defining_words: u8,
}

impl Outline {
    #[inline(never)]
    pub fn of(opcode: u16) -> Outline {
        let defining_words = match core(opcode).and_then(|entry| entry.operands.first()).map(|first| first.kind) {
            Some(OperandKind::IdResultType) => 2,
            Some(OperandKind::IdResult) => 1,
            _ => 0,
        };
        Outline { op: core(opcode).map(|entry| entry.opcode), defining_words }
    }

    /// Those of the lowest opcodes, among which are all but the extensions'.
    pub fn first() -> &'static [Outline; 512] {
        static FIRST: LazyLock<[Outline; 512]> = LazyLock::new(|| std::array::from_fn(|at| Outline::of(at as u16)));
        &FIRST
    }
}

/// An extended instruction set whose operands are decoded by its own grammar. In any other set, they are all ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ExtSet {
    Glsl,
    OpenCl,
    DebugInfo,
    OpenClDebugInfo,
}

impl ExtSet {
    /// The set that an `OpExtInstImport` of `name` imports.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        [Self::Glsl, Self::OpenCl, Self::DebugInfo, Self::OpenClDebugInfo].into_iter().find(|set| set.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL.std.450",
            Self::OpenCl => "OpenCL.std",
            Self::DebugInfo => "DebugInfo",
            Self::OpenClDebugInfo => "OpenCL.DebugInfo.100",
        }
    }

    /// The grammar of one of the set's instructions. Its operands are those after the instruction number.
    pub(crate) fn instruction(self, number: u32) -> Option<&'static ExtendedInstruction<'static>> {
        static INDICES: [OnceLock<Index<&ExtendedInstruction>>; 4] = [const { OnceLock::new() }; 4];
        let build = || {
            let entries = grammar::ext_inst_table(self.name()).into_iter().flat_map(|table| table.iter());
            entries.map(|entry| (entry.opcode.into(), entry)).collect()
        };
        INDICES[self as usize].get_or_init(build).get(number).copied()
    }
}

/// The operands that follow each enumerant of one operand kind.
pub(crate) struct Parameters {
    /// Whether the kind is a set of bits, whose parameters follow from the lowest bit up.
    pub(crate) is_mask: bool,
    index: LazyLock<Index<Vec<LogicalOperand>>>,
}

impl Parameters {
    /// The table for `kind`, if any of its enumerants has parameters.
    pub(crate) fn of(kind: OperandKind) -> Option<&'static Self> {
        macro_rules! table {
            ($kind:ident, $is_mask:literal, $keys:expr, $decode:expr) => {{
                static TABLE: Parameters = Parameters {
                    is_mask: $is_mask,
                    index: LazyLock::new(|| {
                        $keys
                            .filter_map(|key| Some((key, Operand::$kind($decode(key)?).additional_operands())))
                            .collect()
                    }),
                };
                Some(&TABLE)
            }};
        }
        macro_rules! tables {
            (values: $($value:ident),*; masks: $($mask:ident),*) => {
                match kind {
                    $(OperandKind::$value => table!($value, false, (0..ENUMERANT_LIMIT), spirv::$value::from_u32),)*
                    $(OperandKind::$mask => table!($mask, true, (0..32), |bit: u32| spirv::$mask::from_bits(1 << bit)),)*
                    _ => None,
                }
            };
        }
        tables! {
            values: Decoration, ExecutionMode;
            masks: ImageOperands, LoopControl, MemoryAccess, TensorAddressingOperands, TensorOperands
        }
    }

    /// The parameters of an enumerant, or of a mask's bit by its position. `None` if the grammar lacks it.
    pub(crate) fn get(&'static self, key: u32) -> Option<&'static [LogicalOperand]> {
        self.index.get(key).map(Vec::as_slice)
    }
}
