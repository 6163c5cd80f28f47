//! The one lowering of SPIR-V's memory instructions. It turns an access chain into an offset, and each other
//! instruction into reads, writes and atomic steps. A [`Memory`] says only how those reach their bytes:
//! `--convert-spirv-to-llvm` takes the address on trust, and the CPU device checks it against a region.

use crate::dialect::llvm::{AtomicBinOp, Emit, ICmpPredicate, SDivOp, SExtOp, SubOp};
use crate::dialect::spirv::layout::{Laid, Step};
use crate::dialect::spirv::{grammar::Op as Core, pointee, view::CoreView};
use crate::ir::{Builder, Type, Types, Value};

/// Where accesses are checked, an offset or a 64-bit index is clamped to this, so that none wraps round into its region.
pub(crate) const FARTHEST: i64 = 1 << 40;

/// What lies `offset` bytes after some address, plus each signed index times its stride.
#[derive(Clone)]
pub(super) struct Place {
    pub laid: Laid,
    pub offset: i64,
    pub terms: Vec<(Value, i64)>,
}

impl Place {
    pub fn of(laid: Laid) -> Place {
        Place { laid, offset: 0, terms: Vec::new() }
    }

    /// Moves on by `index` strides. `known` is its value, if it is a constant.
    pub fn advance(&mut self, index: Value, known: Option<i64>, stride: i64) {
        match known {
            Some(index) => self.offset = self.offset.saturating_add(index.saturating_mul(stride)),
            None => self.terms.push((index, stride)),
        }
    }

    /// Moves into the part that `index` chooses.
    pub fn descend(&mut self, index: Value, known: Option<i64>) -> Result<(), String> {
        let step;
        (step, self.laid) = self.laid.step(known)?;
        match step {
            Step::Member(offset) => self.offset = self.offset.saturating_add(offset),
            Step::Element(stride) => self.advance(index, known, stride),
        }
        Ok(())
    }
}

/// One indivisible access. It gives what the memory held.
#[derive(Clone, Copy)]
pub(super) enum Atomic {
    Load,
    Update(AtomicBinOp, Value),
    CompareExchange { expected: Value, value: Value },
}

/// Makes the accesses of one instruction. Each `Value` that is called a source is one of that instruction's operands.
pub(super) trait Memory<'a> {
    /// What a load gives and a store takes.
    type Held;
    type Error: From<String>;

    fn builder(&mut self) -> &mut Builder<'a>;
    fn source_type(&self, source: Value) -> Type;
    /// The lowered type of a number.
    fn number_type(&mut self, ty: Type) -> Result<Type, Self::Error>;
    fn number(&mut self, source: Value) -> Result<Value, Self::Error>;
    fn held(&mut self, source: Value) -> Result<Self::Held, Self::Error>;
    fn hold(number: Value) -> Self::Held;
    /// A pointer as an `i64`.
    fn address(&mut self, source: Value) -> Result<Value, Self::Error>;
    fn load(&mut self, source: Value) -> Result<Self::Held, Self::Error>;
    fn store(&mut self, source: Value, held: Self::Held) -> Result<(), Self::Error>;
    fn atomic(&mut self, source: Value, ty: Type, atomic: Atomic) -> Result<Value, Self::Error>;
}

pub(super) enum Lowered<Held> {
    /// It is no memory instruction.
    Not,
    Done(Option<Held>),
}

/// Lowers an instruction whose result has the type `result`. No verifier has checked the types of an untyped op.
pub(super) fn lower<'a, M: Memory<'a>>(
    view: &CoreView,
    result: Option<Type>,
    memory: &mut M,
) -> Result<Lowered<M::Held>, M::Error> {
    let types: Types = view.operands.iter().map(|&operand| memory.source_type(operand)).collect();
    let Some(held) = types.first().copied().and_then(pointee) else { return Ok(Lowered::Not) };
    let fits =
        |fits: bool| fits.then_some(()).ok_or_else(|| format!("has types that do not fit its pointer to {held}"));
    Ok(Lowered::Done(match (view.core, &view.operands[..]) {
        (Core::Load, &[source, ..]) => {
            fits(result == Some(held))?;
            Some(memory.load(source)?)
        }
        (Core::Store, &[target, value, ..]) => {
            fits(types[1] == held)?;
            let value = memory.held(value)?;
            memory.store(target, value).map(|()| None)?
        }
        (Core::CopyMemory, &[target, source, ..]) => {
            fits(pointee(types[1]) == Some(held))?;
            let value = memory.load(source)?;
            memory.store(target, value).map(|()| None)?
        }
        (Core::PtrEqual | Core::PtrNotEqual | Core::PtrDiff, &[first, second]) => {
            let is_difference = view.core == Core::PtrDiff;
            let ty = result.filter(|&ty| ty.is_integer() && is_difference != (ty == Type::I1));
            let ty = memory.number_type(ty.ok_or_else(|| "has a result of the wrong type".to_owned())?)?;
            fits(types[0] == types[1])?;
            let (addresses, b) = ([memory.address(first)?, memory.address(second)?], memory.builder());
            Some(M::hold(if is_difference {
                let bytes = b.apply::<SubOp>(&addresses);
                let elements = b.with::<SDivOp>(bytes, Laid::new(held).pointer_stride(types[0]).max(1));
                b.resize::<SExtOp>(elements, ty)
            } else {
                let predicate = if view.core == Core::PtrEqual { ICmpPredicate::Eq } else { ICmpPredicate::Ne };
                b.icmp(predicate, addresses[0], addresses[1])
            }))
        }
        (core, &[pointer, ref rest @ ..]) => {
            let exchanges = matches!(core, Core::AtomicCompareExchange | Core::AtomicCompareExchangeWeak);
            let update = update_of(core);
            if update.is_none() && !exchanges && core != Core::AtomicLoad {
                return Ok(Lowered::Not);
            }
            let is_float = matches!(update, Some(AtomicBinOp::Fadd | AtomicBinOp::Fmax | AtomicBinOp::Fmin));
            let only_moves = !exchanges && update.is_none_or(|update| update == AtomicBinOp::Xchg);
            let is_number = held.is_float() || held.is_integer() && held != Type::I1;
            fits(is_number && (only_moves || held.is_float() == is_float))?;
            fits(types[1..].iter().chain(&result).all(|&ty| ty == held))?;
            let ty = memory.number_type(held)?;
            let values = rest.iter().map(|&value| memory.number(value)).collect::<Result<Vec<_>, _>>()?;
            let steps = matches!(core, Core::AtomicIIncrement | Core::AtomicIDecrement);
            let atomic = match (update, &values[..]) {
                (Some(update), []) if steps => Atomic::Update(update, memory.builder().integer(ty, 1)),
                (Some(update), &[value]) if !steps => Atomic::Update(update, value),
                (None, &[value, expected]) if exchanges => Atomic::CompareExchange { expected, value },
                (None, []) if !exchanges => Atomic::Load,
                _ => return Err("has the wrong number of operands".to_owned().into()),
            };
            let old = memory.atomic(pointer, ty, atomic)?;
            result.map(|_| M::hold(old))
        }
        (_, []) => unreachable!("it has a pointer"),
    }))
}

fn update_of(core: Core) -> Option<AtomicBinOp> {
    Some(match core {
        Core::AtomicExchange | Core::AtomicStore => AtomicBinOp::Xchg,
        Core::AtomicIAdd | Core::AtomicIIncrement => AtomicBinOp::Add,
        Core::AtomicISub | Core::AtomicIDecrement => AtomicBinOp::Sub,
        Core::AtomicAnd => AtomicBinOp::And,
        Core::AtomicOr => AtomicBinOp::Or,
        Core::AtomicXor => AtomicBinOp::Xor,
        Core::AtomicSMax => AtomicBinOp::Max,
        Core::AtomicSMin => AtomicBinOp::Min,
        Core::AtomicUMax => AtomicBinOp::Umax,
        Core::AtomicUMin => AtomicBinOp::Umin,
        Core::AtomicFAddEXT => AtomicBinOp::Fadd,
        Core::AtomicFMaxEXT => AtomicBinOp::Fmax,
        Core::AtomicFMinEXT => AtomicBinOp::Fmin,
        _ => return None,
    })
}
