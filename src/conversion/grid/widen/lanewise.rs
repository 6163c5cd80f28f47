//! An access by one lane, with its bounds check, and the functions that repeat it for each active lane.
//!
//! These are right for any access. Every faster way falls back to them, so they stay out of line.

use super::atomic;
use super::blocks::Blocks;
use super::frame::size_of;
use super::route::scaled;
use super::transpose::Address;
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
    /// Whether its region has a size, so that a check makes it safe for idle lanes to read.
    pub is_checked: bool,
    /// If it has parts: one bit for the first byte of each, and one for the last.
    pub parts: Option<[u64; 2]>,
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
        let (element, count) = op.scalars(body);
        let bits =
            |parts: &[i64], end: usize| parts.chunks(2).fold(0, |bits, part| bits | 1 << (part[end] - end as i64));
        Effect {
            action: op.action(body),
            update: op.update(body),
            element,
            count,
            parts: op.parts(body).map(|parts| [bits(parts, 0), bits(parts, 1)]),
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

    /// A bundle's words lie wherever its first part does.
    pub fn alignment(self) -> i64 {
        if self.parts.is_some() { 1 } else { size_of(self.element) }
    }

    pub fn load(self, ty: Type, (base, offset): Address, out: &mut Builder<'_>) -> Value {
        let load = LoadOp::build(ty, out.offset_by(base, offset), out);
        load.set_alignment(self.parts.map(|_| 1), out);
        load.res(out)
    }

    pub fn store(self, value: Value, (base, offset): Address, out: &mut Builder<'_>) {
        StoreOp::build(value, out.offset_by(base, offset), out).set_alignment(self.parts.map(|_| 1), out);
    }

    /// Does it at an address that is known to be good.
    pub fn at(self, address: Value, values: &[Value], out: &mut Builder<'_>) -> Values {
        let offsets = (0..self.count as i64).map(|index| index * size_of(self.element));
        match self.action {
            Action::Load => offsets.map(|offset| self.load(self.element, (address, offset), out)).collect(),
            Action::Store => {
                offsets.zip(values).for_each(|(offset, &value)| self.store(value, (address, offset), out));
                Values::new()
            }
            _ => [atomic::perform(self, address, values, out)].into_iter().collect(),
        }
    }

    /// Does it unless it strays. It must have no parts.
    pub fn checked(self, place: Place, values: &[Value], out: &mut Builder<'_>) -> Values {
        self.if_inside(place, values, out, |out| {
            let yes = out.integer(Type::I1, 1);
            self.mark(place, yes, out);
            (0..self.results()).map(|_| out.null(self.element)).collect()
        })
    }

    pub fn if_inside<'a>(
        self,
        place: Place,
        values: &[Value],
        out: &mut Builder<'a>,
        otherwise: impl FnOnce(&mut Builder<'a>) -> Values,
    ) -> Values {
        let is_inside =
            if self.is_checked { fits(place.offset, self.bytes(), place.size, out) } else { out.each_of(&[]) };
        let inside = |out: &mut Builder<'_>| {
            let address = out.offset(place.base, place.offset);
            self.at(address, values, out)
        };
        out.mostly(is_inside, inside, otherwise)
    }

    fn mark(self, place: Place, strays: Value, out: &mut Builder<'_>) {
        let (known, bit) = (out.load(Type::I32, place.flag), out.convert::<ZExtOp>(strays, Type::I32));
        let bit = out.with::<ShlOp>(bit, (!is_read(self.action)).into());
        let marked = out.apply::<OrOp>(&[known, bit]);
        out.store(marked, place.flag);
    }

    /// Moves, byte by byte through `words`, the parts that lie in the region. Those follow each other.
    fn partly(
        self,
        place: Place,
        [starts, ends]: [Value; 2],
        words: Value,
        values: &[Value],
        out: &mut Builder<'_>,
    ) -> Values {
        let zeros = vec![out.i32(0); self.count];
        Effect { action: Action::Store, ..self }.at(words, if values.is_empty() { &zeros } else { values }, out);
        let (zero, all) = (out.i64(0), out.i64(-1));
        // One bit for each of the 64 bytes from the offset that lies before `limit`.
        let before = |limit: Value, out: &mut Builder<'_>| {
            let count = out.apply::<SubOp>(&[limit, place.offset]);
            let count = out.with::<SMaxOp>(count, 0);
            let (is_all, shift) = (out.icmp_with(ICmpPredicate::Sge, count, 64), out.with::<AndOp>(count, 63));
            let beyond = out.apply::<ShlOp>(&[all, shift]);
            let bits = out.not(beyond);
            out.select(is_all, all, bits)
        };
        let sides = [before(place.size, out), before(zero, out)];
        let (inside, edges) = (out.apply::<XOrOp>(&sides), out.apply::<OrOp>(&[starts, ends]));
        let [starts, ends, kept] = [starts, ends, edges].map(|bits| out.apply::<AndOp>(&[bits, inside]));
        let strays = out.icmp(ICmpPredicate::Ne, kept, edges);
        self.mark(place, strays, out);
        let (first, unused) = (out.trailing_zeros(starts), out.leading_zeros(ends));
        let end = out.i64(64);
        let end = out.apply::<SubOp>(&[end, unused]);
        let address = out.offset(place.base, place.offset);
        out.for_each_in(first, end, |out, byte| {
            let [from, to] =
                if values.is_empty() { [address, words] } else { [words, address] }.map(|at| out.offset(at, byte));
            let moved = out.load(Type::I8, from);
            out.store(moved, to);
        });
        if values.is_empty() { self.at(words, &[], out) } else { Values::new() }
    }
}

pub(super) struct Helpers {
    prefix: Name,
    made: Vec<((Effect, usize), Name, FuncType, Body)>,
}

impl Helpers {
    pub fn new(prefix: Name) -> Helpers {
        Helpers { prefix, made: Vec::new() }
    }

    pub fn finish(self) -> Vec<(Name, FuncType, Body)> {
        self.made.into_iter().map(|(_, name, ty, body)| (name, ty, body)).collect()
    }

    /// Does `effect` in each lane of `mask`, at the place's offset plus each index times its stride. The indices and
    /// values are vectors, and the rest of `place` may be.
    pub fn call(
        &mut self,
        effect: Effect,
        (place, terms): (Place, &[(Value, i64)]),
        values: &[Value],
        mask: Value,
        out: &mut Builder<'_>,
    ) -> Values {
        let vector = Type::vector(mask.ty(out).vector_length().expect("a mask is a vector"), effect.element);
        let bits = out.bits(mask);
        let mut arguments =
            vec![out.resize::<ZExtOp>(bits, Type::I64), place.base, place.size, place.flag, place.offset];
        terms.iter().for_each(|&(index, stride)| arguments.extend([index, out.i64(stride)]));
        arguments.extend(effect.parts.into_iter().flatten().map(|bits| out.i64(bits as i64)));
        arguments.extend(values);
        let effect = Effect { parts: effect.parts.map(|_| [0; 2]), ..effect };
        let result = (effect.results() > 0).then(|| ArrayType::get(effect.count as i64, vector).ty());
        let ty = FuncType::of(&out.types_of(&arguments), result);
        let index =
            self.made.iter().position(|made| made.0 == (effect, terms.len()) && made.2 == ty).unwrap_or_else(|| {
                let name = Name::new(&format!("{}.lanewise.{}", self.prefix, self.made.len()));
                self.made.push(((effect, terms.len()), name, ty, define(effect, terms.len(), ty, vector)));
                self.made.len() - 1
            });
        let loaded = CallOp::build(result, self.made[index].1, &arguments, &[], &[], out).res(out);
        loaded.map(|all| (0..effect.count).map(|index| out.part(all, index)).collect()).unwrap_or_default()
    }
}

fn define(effect: Effect, terms: usize, ty: FuncType, vector: Type) -> Body {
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
    let words = out.alloca(Type::vector(effect.count, effect.element), 4);
    out.for_each_bit(parameters[0], |out, lane| {
        let own = parameters.iter().zip(&copies).map(|(&value, copy)| {
            let (Some(copy), ty) = (*copy, value.ty(out).element()) else { return value };
            let address = out.element_at(copy, lane, size_of(ty));
            out.load(ty, address)
        });
        let own: Vec<_> = own.collect();
        let (terms, rest) = own[5..].split_at(2 * terms);
        let offset = terms.chunks(2).fold(own[4], |sum, term| {
            let bytes = scaled(term[0], term[1], out);
            out.apply::<AddOp>(&[sum, bytes])
        });
        let place = Place { base: own[1], size: own[2], flag: own[3], offset };
        let loaded = match (effect.parts, rest) {
            (Some(_), &[starts, ends, ref values @ ..]) => {
                effect.if_inside(place, values, out, |out| effect.partly(place, [starts, ends], words, values, out))
            }
            _ => effect.checked(place, rest, out),
        };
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
