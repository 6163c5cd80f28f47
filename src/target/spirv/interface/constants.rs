//! Evaluates the constants that array lengths and workgroup sizes can depend on.
//!
//! Constants follow their operands in a binary, so one pass does it. A constant that cannot be evaluated has no value,
//! which is an error only where the interface needs it.

use std::collections::HashMap;
use std::rc::Rc;

use rspirv::spirv::Op;

use super::ScalarType;

#[derive(Clone)]
enum Value {
    Scalar(ScalarType, u64),
    /// The elements, as indices into [`Constants::values`], so that deep nesting needs no recursion.
    Composite(Rc<[Option<usize>]>),
    /// Zero, however deeply it is indexed.
    Null,
}

/// The most elements of a composite that an operation builds, which bounds the work for one instruction.
const MAX_ELEMENTS: usize = 256;

/// The type of an operation's result, or of each of its components.
#[derive(Clone, Copy)]
pub(super) struct ResultType {
    pub(super) scalar: Option<ScalarType>,
    pub(super) components: Option<u32>,
}

#[derive(Default)]
pub(super) struct Constants {
    values: Vec<Value>,
    by_id: HashMap<u32, usize>,
}

impl Constants {
    pub(super) fn define_scalar(&mut self, id: u32, ty: ScalarType, bits: u64) {
        self.define(id, Value::Scalar(ty, ty.truncate(bits)));
    }

    pub(super) fn define_null(&mut self, id: u32) {
        self.define(id, Value::Null);
    }

    pub(super) fn define_composite(&mut self, id: u32, elements: &[u32]) {
        self.define(id, Value::Composite(elements.iter().map(|&element| self.find(element)).collect()));
    }

    /// Evaluates an `OpSpecConstantOp`.
    pub(super) fn define_operation(&mut self, id: u32, ty: ResultType, op: Op, operands: &[u32]) {
        let value = self.evaluate(ty, op, operands);
        self.by_id.extend(value.map(|value| (id, value)));
    }

    /// The value of an integer constant. A negative one has none, as no size is negative.
    pub(super) fn size(&self, id: u32) -> Option<u64> {
        self.size_at(self.find(id)?)
    }

    /// [`Constants::size`] of one component of a vector.
    pub(super) fn component_size(&self, id: u32, index: u32) -> Option<u64> {
        self.size_at(self.element(self.find(id)?, index)?)
    }

    fn size_at(&self, value: usize) -> Option<u64> {
        match self.scalar(value)? {
            (ty @ ScalarType::Signed(_), bits) => ty.sign_extend(bits).try_into().ok(),
            (_, bits) => Some(bits),
        }
    }

    fn define(&mut self, id: u32, value: Value) {
        let index = self.push(value);
        self.by_id.insert(id, index);
    }

    fn push(&mut self, value: Value) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }

    fn find(&self, id: u32) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    fn scalar(&self, value: usize) -> Option<(ScalarType, u64)> {
        match self.values[value] {
            Value::Scalar(ty, bits) => Some((ty, bits)),
            Value::Null => Some((ScalarType::Unsigned(64), 0)),
            Value::Composite(_) => None,
        }
    }

    /// An element of a composite. A scalar stands for each of its own elements, as `OpSelect`'s condition may.
    fn element(&self, value: usize, index: u32) -> Option<usize> {
        match &self.values[value] {
            Value::Composite(elements) => *elements.get(index as usize)?,
            Value::Null | Value::Scalar(..) => Some(value),
        }
    }

    fn elements(&self, value: usize) -> Option<Vec<Option<usize>>> {
        match &self.values[value] {
            Value::Composite(elements) if elements.len() <= MAX_ELEMENTS => Some(elements.to_vec()),
            _ => None,
        }
    }

    fn evaluate(&mut self, ty: ResultType, op: Op, operands: &[u32]) -> Option<usize> {
        let components = ty.components.filter(|&count| count as usize <= MAX_ELEMENTS);
        let elements = match (op, operands) {
            (Op::CompositeExtract, [composite, path @ ..]) => {
                return path.iter().try_fold(self.find(*composite)?, |value, &index| self.element(value, index));
            }
            (Op::CompositeInsert, &[object, composite, index]) => {
                let composite = self.find(composite)?;
                let of_vector = || Some((0..components?).map(|index| self.element(composite, index)).collect());
                let mut elements = self.elements(composite).or_else(of_vector)?;
                *elements.get_mut(index as usize)? = self.find(object);
                elements
            }
            (Op::VectorShuffle, [first, second, picks @ ..]) => {
                let both = [self.elements(self.find(*first)?)?, self.elements(self.find(*second)?)?].concat();
                picks.iter().map(|&pick| *both.get(pick as usize)?).collect()
            }
            _ if ty.components.is_some() => {
                (0..components?).map(|index| self.evaluate_component(ty.scalar?, op, operands, index)).collect()
            }
            _ => return self.evaluate_component(ty.scalar?, op, operands, 0),
        };
        Some(self.push(Value::Composite(elements.into())))
    }

    fn evaluate_component(&mut self, ty: ScalarType, op: Op, operands: &[u32], index: u32) -> Option<usize> {
        let operand = |position: usize| self.scalar(self.element(self.find(*operands.get(position)?)?, index)?);
        let bits = match op {
            Op::Select => operand(if operand(0)?.1 != 0 { 1 } else { 2 })?.1,
            _ => apply(op, operand(0)?, operand(usize::from(operands.len() > 1))?)?,
        };
        Some(self.push(Value::Scalar(ty, ty.truncate(bits))))
    }
}

/// An integer or logical operation. A unary one ignores its second operand. `None` if the result is undefined.
pub(super) fn apply(op: Op, (a_type, a): (ScalarType, u64), (b_type, b): (ScalarType, u64)) -> Option<u64> {
    let (signed_a, signed_b) = (a_type.sign_extend(a), b_type.sign_extend(b));
    let shift = || (b < a_type.bits().min(64).into()).then_some(b);
    Some(match op {
        Op::UConvert => a,
        Op::SConvert => signed_a as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)? as u64,
        Op::SRem => signed_a.checked_rem(signed_b)? as u64,
        Op::SMod => match signed_a.checked_rem(signed_b)? {
            remainder if remainder != 0 && (remainder < 0) != (signed_b < 0) => (remainder + signed_b) as u64,
            remainder => remainder as u64,
        },
        Op::ShiftLeftLogical => a << shift()?,
        Op::ShiftRightLogical => a >> shift()?,
        Op::ShiftRightArithmetic => (signed_a >> shift()?) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::LogicalNot => (a == 0).into(),
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
