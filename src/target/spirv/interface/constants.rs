//! Evaluates the constants that array lengths and workgroup sizes can depend on, by the meanings of their ops.
//!
//! Constants follow their operands in a binary, so one pass does it. A constant that cannot be evaluated has no value,
//! which is an error only where the interface needs it.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::ScalarType;
use crate::dialect::spirv::{DIALECT, operation};
use crate::ir::Type;
use crate::meaning::Sort;
use crate::meaning::constant::{Purpose, bits_of, results};
use crate::meaning::datum::{Datum, Shapes};

/// The most parts of a composite that is inserted into, and its greatest depth. These bound the work for one instruction.
const MOST_PARTS: usize = 256;
const DEEPEST: usize = 32;
/// The most scalars of an operand that is computed with, and not only taken apart.
const MOST_COMPUTED: usize = 16;

/// What reflection knows of the type of a constant.
#[derive(Clone, Copy, Default)]
pub(super) struct ResultType {
    pub(super) scalar: Option<ScalarType>,
    pub(super) components: Option<u32>,
}

impl ResultType {
    /// A scalar or a vector. Any other is `none`, of which nothing is known.
    fn in_ir(self) -> Type {
        let element = match self.scalar {
            Some(ScalarType::Bool) => Type::I1,
            Some(ScalarType::Signed(width @ 1..=64) | ScalarType::Unsigned(width @ 1..=64)) => Type::int(width),
            Some(ScalarType::Float(16)) => Type::F16,
            Some(ScalarType::Float(32)) => Type::F32,
            Some(ScalarType::Float(64)) => Type::F64,
            Some(ScalarType::BFloat16) => Type::BF16,
            _ => return Type::NONE,
        };
        match self.components.map(|count| count as usize) {
            None => element,
            Some(count @ 1..=MOST_COMPUTED) => Type::vector(count, element),
            Some(_) => Type::NONE,
        }
    }
}

struct Constant {
    value: Datum,
    ty: ResultType,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Constants(HashMap<u32, Constant>);

fn shapes() -> Shapes {
    Shapes::of(&DIALECT)
}

impl Constants {
    pub(super) fn define_scalar(&mut self, id: u32, ty: ScalarType, bits: u64) {
        let ty = ResultType { scalar: Some(ty), components: None };
        if let Ok(sort @ (Sort::Int(_) | Sort::Float(_))) = shapes().sort_of_type(ty.in_ir()) {
            self.0.insert(id, Constant { value: Datum::known(sort, bits), ty, depth: 0 });
        }
    }

    pub(super) fn define_null(&mut self, id: u32, ty: ResultType) {
        self.0.extend(null(ty).map(|value| (id, Constant { value, ty, depth: 1 })));
    }

    pub(super) fn define_composite(&mut self, id: u32, ty: ResultType, parts: &[u32]) {
        let parts: Vec<_> = parts.iter().map(|part| self.0.get(part)).collect();
        let depth = 1 + parts.iter().flatten().map(|part| part.depth).max().unwrap_or(0);
        if depth <= DEEPEST {
            // A part with no value is one that no operation takes.
            let value = |part: &Option<&Constant>| part.map_or(Datum::Type(Type::NONE), |part| part.value.clone());
            self.0.insert(id, Constant { value: Datum::Parts(parts.iter().map(value).collect()), ty, depth });
        }
    }

    /// Evaluates an `OpSpecConstantOp`.
    pub(super) fn define_operation(&mut self, id: u32, ty: ResultType, opcode: u32, words: &[u32]) {
        let constant = self.evaluate(ty, opcode, words);
        self.0.extend(constant.map(|constant| (id, constant)));
    }

    fn evaluate(&self, ty: ResultType, opcode: u32, words: &[u32]) -> Option<Constant> {
        let op = Op::from_u32(opcode)?;
        let count = match op {
            Op::CompositeExtract => 1,
            Op::CompositeInsert | Op::VectorShuffle => 2,
            _ => words.len(),
        };
        let (ids, literals) = words.split_at_checked(count).filter(|_| words.len() <= 2 + DEEPEST)?;
        let operands: Vec<_> = ids.iter().map(|id| self.0.get(id)).collect::<Option<_>>()?;
        let is_scalar = |operand: &Constant| matches!(operand.value, Datum::Lane(_));
        let only_moves = matches!(op, Op::CompositeExtract | Op::CompositeInsert)
            || op == Op::Select && operands.iter().map(|operand| is_scalar(operand)).eq([true, false, false]);
        let is_small = |operand: &&Constant| match &operand.value {
            Datum::Parts(parts) => parts.len() <= MOST_COMPUTED && !parts.iter().any(Datum::is_composite),
            _ => true,
        };
        let inserted = if op == Op::CompositeInsert { literals.len() + operands[0].depth } else { 0 };
        let depth = operands.iter().map(|operand| operand.depth).max()?.max(inserted);
        if depth > DEEPEST || !only_moves && !operands.iter().all(is_small) {
            return None;
        }
        let literals: Vec<_> = literals.iter().map(|&word| word.into()).collect();
        let mut values: Vec<_> = operands.iter().map(|operand| operand.value.clone()).collect();
        if op == Op::CompositeInsert {
            values[1] = opened(&values[1], &literals)?;
        } else if op == Op::CompositeExtract && is_null_at(&values[0], &literals)? {
            return Some(Constant { value: null(ty)?, ty, depth: 1 });
        }
        let instance = operation::specialized(opcode, ty.in_ir(), &literals)?;
        let value = results(&instance, &values, shapes(), Purpose::Specialize)?.pop()?;
        Some(Constant { value: without_poison(value), ty, depth })
    }

    /// The value of an integer constant. A negative one has none, as no size is negative.
    pub(super) fn size(&self, id: u32) -> Option<u64> {
        let constant = self.0.get(&id)?;
        size_of(&constant.value, constant.ty)
    }

    /// [`Constants::size`] of one component of a vector.
    pub(super) fn component_size(&self, id: u32, index: u32) -> Option<u64> {
        let constant = self.0.get(&id)?;
        size_of(shapes().parts(&constant.value).ok()?.get(index as usize)?, constant.ty)
    }
}

fn size_of(value: &Datum, ty: ResultType) -> Option<u64> {
    let bits = bits_of(value, Purpose::Specialize)?;
    if let Some(ty @ ScalarType::Signed(_)) = ty.scalar { ty.sign_extend(bits).try_into().ok() } else { Some(bits) }
}

/// A null struct or array is the number zero, which stands for each of its parts too.
fn null(ty: ResultType) -> Option<Datum> {
    if ty.in_ir() == Type::NONE { Some(Datum::Number(0)) } else { shapes().fit(Datum::Number(0), ty.in_ir()).ok() }
}

/// Whether the part at `path` lies in a null. `None` if there is no such part.
fn is_null_at(whole: &Datum, path: &[i64]) -> Option<bool> {
    match (whole, path) {
        (Datum::Number(_), _) => Some(true),
        (Datum::Parts(parts), [index, rest @ ..]) => is_null_at(parts.get(*index as usize)?, rest),
        _ => path.is_empty().then_some(false),
    }
}

/// `whole`, with the nulls along `path` written out. `None` if there is no such part, or too much to copy.
fn opened(whole: &Datum, path: &[i64]) -> Option<Datum> {
    let Some((&index, rest)) = path.split_first() else { return Some(whole.clone()) };
    let mut parts = match whole {
        Datum::Number(_) => vec![whole.clone(); MOST_PARTS],
        Datum::Parts(parts) if parts.len() <= MOST_PARTS => parts.to_vec(),
        _ => return None,
    };
    let part = parts.get_mut(index as usize)?;
    *part = opened(part, rest)?;
    Some(Datum::Parts(parts.into()))
}

/// Specialization gives zero for poison, and what is computed from it starts from that.
fn without_poison(value: Datum) -> Datum {
    let scalar = |datum: &Datum| match (datum, bits_of(datum, Purpose::Specialize)) {
        (Datum::Lane(lane), Some(bits)) => Datum::known(lane.value.sort, bits),
        _ => datum.clone(),
    };
    match &value {
        Datum::Parts(parts) if parts.len() <= MOST_COMPUTED => Datum::Parts(parts.iter().map(scalar).collect()),
        _ => scalar(&value),
    }
}
