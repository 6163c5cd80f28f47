//! An access by one lane, with its bounds check, and the functions that repeat it for each active lane.
//!
//! These are right for any access. Every faster way falls back to them, so they stay out of line.

use super::atomic;
use super::blocks::Blocks;
use super::frame::size_of;
use crate::conversion::grid::divergence::is_read;
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{Body, Builder, Location, Name, Point, Region, Type, Value, Values};

/// What an access does, wherever that is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Effect {
    pub action: Action,
    pub update: AtomicBinOp,
    pub element: Type,
    /// The number of consecutive scalars.
    pub count: usize,
    pub is_exclusive: bool,
    pub is_checked: bool,
    /// It is an update that can wait, and its last value is the table in which it does.
    pub is_deferred: bool,
}

/// Where one lane's access is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub base: Value,
    pub size: Value,
    /// The address of the out-of-bounds word.
    pub flag: Value,
    pub offset: Value,
}

/// Whether `bytes` bytes at `offset` lie within `size`. A negative offset counts as huge.
pub(super) fn fits(offset: Value, bytes: i64, size: Value, out: &mut Builder<'_>) -> Value {
    let limit = out.with::<USubSatOp>(size, bytes - 1);
    out.icmp(ICmpPredicate::Ult, offset, limit)
}

impl Effect {
    pub fn of(op: AccessOp, body: &Body) -> Effect {
        let (action, results) = (op.action(body), op.loaded(body));
        let scalars = if action == Action::Store { op.values(body) } else { &results[..] };
        Effect {
            action,
            update: op.update(body),
            element: scalars[0].ty(body),
            count: scalars.len(),
            is_exclusive: op.exclusive(body),
            is_checked: op.size(body).constant(body).and_then(|size| size.as_int()) != Some(-1),
            is_deferred: false,
        }
    }

    pub fn bytes(self) -> i64 {
        size_of(self.element) * self.count as i64
    }

    fn results(self) -> usize {
        if self.action == Action::Store { 0 } else { self.count }
    }

    /// Does it at an address that is known to be good.
    pub fn at(self, address: Value, values: &[Value], out: &mut Builder<'_>) -> Values {
        let offsets = (0..self.count as i64).map(|index| index * size_of(self.element));
        match self.action {
            Action::Load => offsets.map(|offset| out.load_at(self.element, address, offset)).collect(),
            Action::Store => {
                for (offset, &value) in offsets.zip(values) {
                    let address = out.offset_by(address, offset);
                    out.store(value, address);
                }
                Values::new()
            }
            _ => [atomic::perform(self, address, values, out)].into_iter().collect(),
        }
    }

    pub fn checked(self, place: Place, values: &[Value], out: &mut Builder<'_>) -> Values {
        let is_inside =
            if self.is_checked { fits(place.offset, self.bytes(), place.size, out) } else { out.each_of(&[]) };
        let inside = |out: &mut Builder<'_>| {
            let address = out.offset(place.base, place.offset);
            self.at(address, values, out)
        };
        out.mostly(is_inside, inside, |out| {
            let known = out.load(Type::I32, place.flag);
            let marked = out.with::<OrOp>(known, if is_read(self.action) { 1 } else { 2 });
            out.store(marked, place.flag);
            (0..self.results()).map(|_| out.null(self.element)).collect()
        })
    }
}

pub(super) struct Helpers {
    prefix: Name,
    made: Vec<(Effect, Name, FuncType, Body)>,
}

impl Helpers {
    pub fn new(prefix: Name) -> Helpers {
        Helpers { prefix, made: Vec::new() }
    }

    pub fn finish(self) -> Vec<(Name, FuncType, Body)> {
        self.made.into_iter().map(|(_, name, ty, body)| (name, ty, body)).collect()
    }

    /// Does `effect` in each lane of `mask`. The offsets and values are vectors, and the rest of `place` may be.
    pub fn call(
        &mut self,
        effect: Effect,
        place: Place,
        values: &[Value],
        mask: Value,
        out: &mut Builder<'_>,
    ) -> Values {
        let vector = Type::vector(mask.ty(out).vector_length().unwrap_or(1), effect.element);
        let bits = out.bits(mask);
        let bits = out.resize::<ZExtOp>(bits, Type::I64);
        let arguments: Vec<_> =
            [bits, place.base, place.size, place.flag, place.offset].iter().chain(values).copied().collect();
        let result = (effect.results() > 0).then(|| ArrayType::get(effect.count as i64, vector).ty());
        let ty = FuncType::of(&out.types_of(&arguments), result);
        let index = self.made.iter().position(|made| made.0 == effect && made.2 == ty).unwrap_or_else(|| {
            let name = Name::new(&format!("{}.lanewise.{}", self.prefix, self.made.len()));
            self.made.push((effect, name, ty, define(effect, ty, vector)));
            self.made.len() - 1
        });
        let loaded = CallOp::build(result, self.made[index].1, &arguments, &[], &[], out).res(out);
        loaded.map(|all| (0..effect.count).map(|index| out.part(all, index)).collect()).unwrap_or_default()
    }
}

fn define(effect: Effect, ty: FuncType, vector: Type) -> Body {
    let mut body = Body::default();
    let entry = body.append_block(Region::ROOT, ty.inputs());
    let out = &mut Builder::new(&mut body, Point::End(entry), Location::UNKNOWN);
    let parameters = out.enter(entry);
    let spill = |value: Value, out: &mut Builder<'_>| {
        let copy = out.alloca(value.ty(out), 64);
        out.store(value, copy);
        copy
    };
    let copies: Vec<_> = parameters.iter().map(|&value| value.ty(out).is_vector().then(|| spill(value, out))).collect();
    let zeros = out.null(vector);
    let results: Vec<_> = (0..effect.results()).map(|_| spill(zeros, out)).collect();
    out.for_each_bit(parameters[0], |out, lane| {
        let own = parameters.iter().zip(&copies).map(|(&value, copy)| {
            let (Some(copy), ty) = (*copy, value.ty(out).element()) else { return value };
            let address = out.element_at(copy, lane, size_of(ty));
            out.load(ty, address)
        });
        let own: Vec<_> = own.collect();
        let loaded = effect.checked(Place { base: own[1], size: own[2], flag: own[3], offset: own[4] }, &own[5..], out);
        for (value, &result) in loaded.into_iter().zip(&results) {
            let address = out.element_at(result, lane, size_of(effect.element));
            out.store(value, address);
        }
    });
    let loaded: Vec<_> = results.iter().map(|&result| out.load(vector, result)).collect();
    let result = ty.returned().map(|ty| out.compose(ty, &loaded));
    ReturnOp::build(result, out);
    body
}
