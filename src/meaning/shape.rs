//! The forms that move scalars about: they take composites apart, and put them together in other shapes.

use super::circuit::Term;
use super::datum::{Datum, Lane, MOST_LANES, Shape, TOO_LARGE};
use super::unfold::Unfolder;
use super::{Form, Primitive, Sort, Unfolded};
use crate::ir::{DYNAMIC, Type};

const MISSHAPEN: &str = "its meaning does not cover these shapes";

impl Unfolder<'_> {
    pub fn reshape(&mut self, form: Form, values: &[Datum]) -> Unfolded<Datum> {
        let shapes = self.shapes;
        let path = |steps: &[Datum]| shapes.leaves(&Datum::Parts(steps.into()));
        Ok(match (form, values) {
            (Form::VCount, &[Datum::Type(ty)]) => Datum::Number(shapes.shape(ty)?.count() as i64),
            (Form::VCount, [whole]) => Datum::Number(shapes.parts(whole)?.len() as i64),
            (Form::VPart, [whole, steps @ ..]) => {
                path(steps)?.iter().try_fold(whole.clone(), |whole, index| self.part(&whole, index))?
            }
            (Form::VWithPart, [whole, part, steps @ ..]) => self.with_part(whole, part, &path(steps)?)?,
            (Form::VWithout, [whole, Datum::Number(index)]) => {
                let parts = shapes.parts(whole)?;
                Datum::Parts(parts.iter().zip(0..).filter(|part| part.1 != *index).map(|part| part.0.clone()).collect())
            }
            (Form::VParts, _) => Datum::Parts(values.into()),
            (Form::VJoin, _) => Datum::Parts(
                values.iter().map(|each| shapes.parts(each)).collect::<Unfolded<Vec<_>>>()?.concat().into(),
            ),
            (Form::VFlat, _) => Datum::Parts(path(values)?.into()),
            (Form::VPosition, [dynamic, fixed]) => {
                let mut dynamic = shapes.leaves(dynamic)?.into_iter();
                let entry = |entry| if let Datum::Number(DYNAMIC) = entry { dynamic.next() } else { Some(entry) };
                Datum::Parts(shapes.leaves(fixed)?.into_iter().map(entry).collect::<Option<_>>().ok_or(MISSHAPEN)?)
            }
            (Form::VBroadcast, [source, Datum::Type(ty)]) => {
                let (own, sizes) = (self.sizes(source)?, self.sizes_of_type(*ty)?);
                let added = sizes.len().checked_sub(own.len()).ok_or(MISSHAPEN)?;
                tabulate(&sizes, &mut Vec::new(), &|at| {
                    self.at(source, at[added..].iter().zip(&own).map(|(&index, &size)| index.min(size - 1)))
                })?
            }
            (Form::VTranspose, [source, order @ ..]) => {
                let own = self.sizes(source)?;
                let order = if order.is_empty() { vec![1, 0] } else { self.numbers(&order[0])? };
                let sizes: Option<Vec<_>> = order.iter().map(|&axis| own.get(axis).copied()).collect();
                let inverse: Option<Vec<_>> =
                    (0..order.len()).map(|axis| order.iter().position(|&a| a == axis)).collect();
                let (sizes, inverse) = sizes.zip(inverse).ok_or(MISSHAPEN)?;
                tabulate(&sizes, &mut Vec::new(), &|at| self.at(source, inverse.iter().map(|&axis| at[axis])))?
            }
            (Form::VSlice, [source, offsets, Datum::Type(ty)]) => {
                let (sizes, mut offsets) = (self.sizes_of_type(*ty)?, self.numbers(offsets)?);
                offsets.resize(sizes.len(), 0);
                tabulate(&sizes, &mut Vec::new(), &|at| self.at(source, at.iter().zip(&offsets).map(|(a, b)| a + b)))?
            }
            (Form::VWithSlice, [whole, part, offsets]) => {
                let (sizes, own, mut offsets) = (self.sizes(whole)?, self.sizes(part)?, self.numbers(offsets)?);
                offsets.resize(sizes.len(), 0);
                let added = sizes.len().checked_sub(own.len()).ok_or(MISSHAPEN)?;
                let extents: Vec<_> = std::iter::repeat_n(1, added).chain(own).collect();
                tabulate(&sizes, &mut Vec::new(), &|at| {
                    let inner = || at.iter().zip(&offsets).map(|(index, &offset)| index.wrapping_sub(offset));
                    match inner().zip(&extents).all(|(index, &extent)| index < extent) {
                        true => self.at(part, inner().skip(added)),
                        false => self.at(whole, at.iter().copied()),
                    }
                })?
            }
            (Form::VRank, &[Datum::Type(ty)]) => Datum::Number(self.sizes_of_type(ty)?.len() as i64),
            (Form::VRank, [whole]) => Datum::Number(self.sizes(whole)?.len() as i64),
            (Form::VIota, &[Datum::Type(ty), Datum::Number(axis)]) => {
                // A vector of rank 0 is like one of one element.
                let index = |at: &[usize]| Ok(Datum::Number(at.get(axis as usize).map_or(0, |&index| index as i64)));
                tabulate(&self.sizes_of_type(ty)?, &mut Vec::new(), &index)?
            }
            (Form::VAlong, [whole, dims]) => {
                let (sizes, dims) = (self.sizes(whole)?, self.numbers(dims)?);
                let (all, kept): (Vec<_>, Vec<_>) =
                    ((0..sizes.len()).collect(), (0..sizes.len()).filter(|dim| !dims.contains(dim)).collect());
                self.trips(whole, &all, &kept, &sizes)?
            }
            (Form::VTerms, [maps, lhs, rhs]) => {
                let loops = |map: &Datum| if let Datum::Map(map) = map { map.picked() } else { None };
                let picked: Option<Vec<_>> = shapes.parts(maps)?.iter().map(loops).collect();
                let Some([left, right, kept]) = picked.as_deref() else { return Err(MISSHAPEN) };
                let mut sizes = vec![1; [left, right, kept].into_iter().flatten().max().map_or(0, |last| last + 1)];
                for (loops, factor) in [(left, lhs), (right, rhs)] {
                    loops.iter().zip(self.sizes(factor)?).for_each(|(&dim, size)| sizes[dim] = size);
                }
                Datum::Parts([self.trips(lhs, left, kept, &sizes)?, self.trips(rhs, right, kept, &sizes)?].into())
            }
            (Form::VRegroup, [source, like]) => self.regroup(source, self.target(like)?)?,
            _ => return Err(MISSHAPEN),
        })
    }

    /// In a nest of loops of these `sizes`, whose loops `picked` index `whole`: a part for each trip of the loops that
    /// are not `kept`, whose dimensions are those that are.
    fn trips(&self, whole: &Datum, picked: &[usize], kept: &[usize], sizes: &[usize]) -> Unfolded<Datum> {
        let count = sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        count.filter(|&count| count <= MOST_LANES).ok_or(TOO_LARGE)?;
        let others: Vec<_> = (0..sizes.len()).filter(|dim| !kept.contains(dim)).collect();
        let trips = others.iter().map(|&dim| sizes[dim]).product();
        let shape: Vec<_> = [trips].into_iter().chain(kept.iter().map(|&dim| sizes[dim])).collect();
        tabulate(&shape, &mut Vec::new(), &|at| {
            let (mut counters, mut rest) = (vec![0; sizes.len()], at[0]);
            kept.iter().zip(&at[1..]).for_each(|(&dim, &index)| counters[dim] = index);
            others.iter().rev().for_each(|&dim| (counters[dim], rest) = (rest % sizes[dim], rest / sizes[dim]));
            self.at(whole, picked.iter().map(|&dim| counters[dim]))
        })
    }

    fn numbers(&self, list: &Datum) -> Unfolded<Vec<usize>> {
        let number = |leaf: &Datum| if let Datum::Number(number) = *leaf { number.try_into().ok() } else { None };
        self.shapes.leaves(list)?.iter().map(number).collect::<Option<_>>().ok_or(MISSHAPEN)
    }

    /// The size of each dimension.
    fn sizes(&self, datum: &Datum) -> Unfolded<Vec<usize>> {
        let (mut sizes, mut inner) = (Vec::new(), datum.clone());
        while inner.is_composite() {
            let parts = self.shapes.parts(&inner)?;
            sizes.push(parts.len());
            inner = parts.first().ok_or(MISSHAPEN)?.clone();
        }
        Ok(sizes)
    }

    fn sizes_of_type(&self, mut ty: Type) -> Unfolded<Vec<usize>> {
        let mut sizes = Vec::new();
        while let Shape::Parts(count) = self.shapes.shape(ty)? {
            sizes.push(count);
            ty = self.shapes.part(ty, 0)?;
        }
        Ok(sizes)
    }

    fn at(&self, whole: &Datum, mut path: impl Iterator<Item = usize>) -> Unfolded<Datum> {
        path.try_fold(whole.clone(), |whole, index| self.shapes.parts(&whole)?.get(index).cloned().ok_or(MISSHAPEN))
    }

    /// Whether `index` is this number, and likewise whether it is not below `count`.
    fn tests(&mut self, index: &Datum, count: usize) -> Unfolded<(Vec<Datum>, Datum)> {
        let index = self.apply(Primitive::UResize, &[index.clone(), Datum::Type(Type::I64)])?;
        let equals = (0..count).map(|at| self.apply(Primitive::IEq, &[index.clone(), Datum::Number(at as i64)]));
        let equals = equals.collect::<Unfolded<_>>()?;
        Ok((equals, self.apply(Primitive::ULt, &[Datum::Number(count as i64 - 1), index])?))
    }

    /// Poison, if there is no such part.
    fn part(&mut self, whole: &Datum, index: &Datum) -> Unfolded<Datum> {
        if let (&Datum::Constant(attr, ty), &Datum::Number(index @ 0..)) = (whole, index) {
            return self.shapes.constant_part(attr, ty, index as usize);
        }
        let parts = self.shapes.parts(whole)?;
        let first = parts.first().ok_or(MISSHAPEN)?;
        if let Datum::Number(index) = *index {
            let part = usize::try_from(index).ok().and_then(|index| parts.get(index));
            return part.map_or_else(|| self.poison_if(&Datum::Number(-1), first), |part| Ok(part.clone()));
        }
        let (equals, is_beyond) = self.tests(index, parts.len())?;
        let mut others = parts.iter().zip(&equals).skip(1);
        let chosen =
            others.try_fold(first.clone(), |chosen, (part, is_it)| self.select(is_it, part.clone(), chosen))?;
        self.poison_if(&is_beyond, &chosen)
    }

    /// All poison, if there is no such part.
    fn with_part(&mut self, whole: &Datum, part: &Datum, path: &[Datum]) -> Unfolded<Datum> {
        let Some((index, rest)) = path.split_first() else { return Ok(part.clone()) };
        let mut parts = self.shapes.parts(whole)?.to_vec();
        if let Datum::Number(index) = *index {
            let Some(old) = usize::try_from(index).ok().and_then(|index| parts.get_mut(index)) else {
                return self.poison_if(&Datum::Number(-1), whole);
            };
            *old = self.with_part(old, part, rest)?;
            return Ok(Datum::Parts(parts.into()));
        }
        let (equals, is_beyond) = self.tests(index, parts.len())?;
        for (old, is_it) in parts.iter_mut().zip(&equals) {
            let new = self.with_part(old, part, rest)?;
            *old = self.select(is_it, new, old.clone())?;
        }
        self.poison_if(&is_beyond, &Datum::Parts(parts.into()))
    }

    /// The bits of all scalars, the first lowest, cut into scalars of the sort `to`.
    fn regroup(&mut self, source: &Datum, to: Sort) -> Unfolded<Datum> {
        let (lanes, from) = (self.shapes.lanes(source)?, self.target(source)?);
        let (old, new) = (from.width() as usize, to.width() as usize);
        let (old_bits, new_bits, circuit) = (Sort::Int(old as u8), Sort::Int(new as u8), &mut *self.circuit);
        let piece = |index: usize| {
            let mut whole = Lane::of(Term::known(new_bits, 0));
            for (at, lane) in lanes.iter().enumerate().take(((index + 1) * new).div_ceil(old)).skip(index * new / old) {
                let down = Term::known(old_bits, (index * new).saturating_sub(at * old) as u64);
                let up = Term::known(new_bits, (at * old).saturating_sub(index * new) as u64);
                let mut bits = circuit.apply(Primitive::BitsAs, &[lane.value], old_bits)?;
                bits = circuit.apply(Primitive::UShr, &[bits, down], old_bits)?;
                bits = circuit.apply(Primitive::UResize, &[bits], new_bits)?;
                bits = circuit.apply(Primitive::IShl, &[bits, up], new_bits)?;
                whole.value = circuit.apply(Primitive::IOr, &[whole.value, bits], new_bits)?;
                whole.poison = circuit.or(whole.poison, lane.poison);
            }
            Ok(Datum::Lane(Lane { value: circuit.apply(Primitive::BitsAs, &[whole.value], to)?, ..whole }))
        };
        (0..lanes.len() * old / new).map(piece).collect::<Unfolded<_>>().map(Datum::Parts)
    }
}

/// The composite of these sizes whose element at each position `element` gives. `at` is the position so far.
fn tabulate(sizes: &[usize], at: &mut Vec<usize>, element: &dyn Fn(&[usize]) -> Unfolded<Datum>) -> Unfolded<Datum> {
    let Some((&count, rest)) = sizes.split_first() else { return element(at) };
    let part = |index| {
        at.push(index);
        let part = tabulate(rest, at, element);
        at.pop();
        part
    };
    (0..count).map(part).collect::<Unfolded<_>>().map(Datum::Parts)
}
