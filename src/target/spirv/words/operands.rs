//! Divides an instruction's words into operands, by the grammar.
//!
//! The walk is flat: a pair is two operands, and an enumerant's parameters follow it. The operands' words, joined,
//! are exactly the instruction's. Whatever follows an unknown opcode, or an unknown enumerant that may have
//! parameters, is one opaque operand.

use std::borrow::Cow;

use rspirv::grammar::{LogicalOperand, OperandKind as Kind, OperandQuantifier as Quantifier};

use super::binary::string_bytes;
use super::grammar::{self, Parameters};
use super::{BinaryError, ExtSet, Instruction};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operand<'a> {
    /// Never a pair kind. `None` for opaque words, which may hold ids.
    pub(crate) kind: Option<Kind>,
    /// At least one. Only strings, wide numbers and opaque operands have more.
    pub(crate) words: &'a [u32],
}

impl<'a> Operand<'a> {
    /// The id, enumerant, mask or 32-bit literal.
    pub(crate) fn word(&self) -> u32 {
        self.words[0]
    }

    /// The id that this operand refers to. The result is a definition, so it gives `None`.
    pub(crate) fn used_id(&self) -> Option<u32> {
        matches!(self.kind?, Kind::IdRef | Kind::IdResultType | Kind::IdScope | Kind::IdMemorySemantics)
            .then(|| self.word())
    }

    /// The bytes of a `LiteralString`, which need not be UTF-8.
    pub(crate) fn string(&self) -> Cow<'a, [u8]> {
        string_bytes(self.words)
    }
}

/// An iterator over operands, which ends after its first error.
#[derive(Clone)]
pub(crate) struct Operands<'a> {
    instruction: Instruction<'a>,
    rest: &'a [u32],
    expected: &'static [LogicalOperand],
    /// Of the last enumerant or mask bit. They come before `expected`.
    parameters: &'static [LogicalOperand],
    /// The bits of the last mask whose parameters are still to come.
    mask: Option<(&'static Parameters, u32)>,
    second_of_pair: Option<Kind>,
    opaque: bool,
    case_words: usize,
    set: Option<ExtSet>,
}

impl<'a> Operands<'a> {
    pub(super) fn new(instruction: Instruction<'a>) -> Self {
        let entry = instruction.grammar();
        Self {
            instruction,
            rest: instruction.words,
            expected: entry.map_or(&[], |entry| entry.operands),
            parameters: &[],
            mask: None,
            second_of_pair: None,
            opaque: entry.is_none(),
            case_words: 1,
            set: None,
        }
    }

    /// For `OpSwitch`: the selector's width in bits, which decides the size of each case. The default is 32.
    pub(crate) fn with_selector_width(mut self, bits: u32) -> Self {
        self.case_words = bits.div_ceil(32).max(1) as usize;
        self
    }

    /// For `OpExtInst`: the set that it names. Without one, the instruction's operands are all ids.
    pub(crate) fn with_set(mut self, set: Option<ExtSet>) -> Self {
        self.set = set;
        self
    }

    /// The kind of the next operand, or `None` where the grammar has no more to say.
    #[inline]
    fn next_kind(&mut self) -> Option<Kind> {
        if let Some(kind) = self.second_of_pair.take() {
            return Some(kind);
        }
        while !self.opaque {
            if let (Some((table, bits @ 1..)), []) = (self.mask, self.parameters) {
                self.mask = Some((table, bits & (bits - 1)));
                self.expect_parameters(table.get(bits.trailing_zeros()));
                continue;
            }
            let list = if self.parameters.is_empty() { &mut self.expected } else { &mut self.parameters };
            let (first, later) = list.split_first()?;
            if first.quantifier != Quantifier::ZeroOrMore || self.rest.is_empty() {
                *list = later;
            }
            if first.quantifier == Quantifier::One || !self.rest.is_empty() {
                return Some(first.kind);
            }
        }
        None
    }

    fn expect_parameters(&mut self, parameters: Option<&'static [LogicalOperand]>) {
        self.parameters = parameters.unwrap_or_default();
        self.opaque = parameters.is_none();
    }

    #[inline]
    fn take(&mut self, kind: Kind) -> Result<Operand<'a>, BinaryError> {
        let mut pair = |first, count, second| {
            self.second_of_pair = Some(second);
            (first, count)
        };
        let (kind, count) = match kind {
            Kind::PairLiteralIntegerIdRef => pair(Kind::LiteralInteger, self.case_words, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => pair(Kind::IdRef, 1, Kind::LiteralInteger),
            Kind::PairIdRefIdRef => pair(Kind::IdRef, 1, Kind::IdRef),
            Kind::LiteralString if !self.rest.is_empty() => (kind, self.instruction.string_words(self.rest)?),
            Kind::LiteralContextDependentNumber => (kind, self.rest.len().max(1)),
            _ => (kind, 1),
        };
        let Some((words, rest)) = self.rest.split_at_checked(count) else {
            return Err(self.instruction.error(format_args!("the instruction ends before its {kind:?} operand")));
        };
        self.rest = rest;
        self.follow(kind, words[0]);
        Ok(Operand { kind: Some(kind), words })
    }

    /// Expects the operands that the value of the last one calls for.
    #[inline]
    fn follow(&mut self, kind: Kind, value: u32) {
        match kind {
            Kind::IdRef | Kind::IdResult | Kind::IdResultType => {}
            Kind::LiteralSpecConstantOpInteger => {
                // The wrapped instruction shares the wrapper's result type and result.
                let wrapped = u16::try_from(value).ok().and_then(grammar::core).and_then(|e| e.operands.get(2..));
                self.expected = wrapped.unwrap_or_default();
                self.opaque = wrapped.is_none();
            }
            Kind::LiteralExtInstInteger => {
                if let Some(entry) = self.set.and_then(|set| set.instruction(value)) {
                    self.expected = entry.operands;
                }
            }
            _ => match Parameters::of(kind) {
                Some(table) if table.is_mask => self.mask = Some((table, value)),
                Some(table) => self.expect_parameters(table.get(value)),
                None => {}
            },
        }
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Result<Operand<'a>, BinaryError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let operand = match self.next_kind() {
            Some(kind) => self.take(kind),
            None if self.rest.is_empty() => return None,
            None if self.opaque => Ok(Operand { kind: None, words: std::mem::take(&mut self.rest) }),
            None => Err(self.instruction.error(format_args!("{} word(s) follow the last operand", self.rest.len()))),
        };
        if operand.is_err() {
            (self.rest, self.second_of_pair, self.opaque) = (&[], None, true);
        }
        Some(operand)
    }
}
