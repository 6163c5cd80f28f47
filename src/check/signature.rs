//! The types and attributes with which an op verifies, found from its descriptor by trying candidates.
//!
//! One operand or result leads: it takes each type of a fixed list in turn. The op's relations then give some of the
//! others, and the rest are chosen among the types that their constraints admit.

use super::inputs::{Chooser, edges};
use crate::dialect::{func, llvm, spirv};
use crate::ir::codec::{Codec, DenseArray, IntArray};
use crate::ir::{Arity, Attr, AttrSpec, Body, Builder, Context, DYNAMIC, Location, Name, Op, OpDef, OpState, Point};
use crate::ir::{Presence, Scope, Signedness, SlotTypes, Traits, Type, TypeKind, Value, ValueSpec};
use crate::meaning::Meaning;
use crate::meaning::datum::Shapes;
use smallvec::smallvec;

/// How many candidates are tried for one leading type, and how many of those with lists in them are kept.
const ATTEMPTS: usize = 2500;
const KEPT: usize = 10;

#[derive(Clone, PartialEq)]
pub(super) struct Signature {
    pub def: &'static OpDef,
    pub lead: Type,
    /// The types of each declared operand and result.
    pub operands: Vec<Vec<Type>>,
    pub results: Vec<Vec<Type>>,
    pub attrs: Vec<(&'static str, Attr)>,
}

impl Signature {
    /// `operands` has the values of each declared one.
    pub fn build(&self, operands: &[Vec<Value>], builder: &mut Builder<'_>) -> Op {
        let mut state = OpState::new(self.def);
        operands.iter().fold(&mut state, |state, values| state.operands(values));
        self.results.iter().fold(&mut state, |state, types| state.results(types));
        builder.insert(self.attrs.iter().fold(&mut state, |state, &(name, attr)| state.attr(name, attr)))
    }

    /// Whether it has an attribute that it could do without.
    pub fn is_flagged(&self) -> bool {
        let is_required = |name| {
            self.def.attr_index(name).is_some_and(|at| matches!(self.def.attrs[at].presence, Presence::Required))
        };
        self.attrs.iter().any(|&(name, _)| !is_required(name))
    }

    /// With the scalars of the leading type replaced by those of `lead`.
    fn led_by(&self, lead: Type) -> Signature {
        let own = |ty: &Type| if ty.element() == self.lead.element() { ty.with_element(lead.element()) } else { *ty };
        let all = |groups: &[Vec<Type>]| groups.iter().map(|types| types.iter().map(own).collect()).collect();
        Signature {
            lead,
            operands: all(&self.operands),
            results: all(&self.results),
            attrs: self.attrs.clone(),
            def: self.def,
        }
    }
}

fn shaped(shape: &[i64], element: Type) -> Type {
    if shape.is_empty() { element } else { Type::get(TypeKind::Vector { shape, scalable: 0, element }) }
}

const SHAPES: [&[i64]; 8] = [&[], &[4], &[1], &[2], &[3], &[8], &[16], &[2, 3]];
/// What ops make of those.
const OTHER_SHAPES: [&[i64]; 9] = [&[1, 1], &[3, 2], &[6], &[2, 6], &[1, 3], &[2, 2], &[4, 3], &[2, 4], &[32]];

/// Affine maps, and the maps and loops of contractions.
const MAPS: [&str; 12] = [
    "affine_map<(d0, d1) -> (d0 * 4 - d1 + 2)>",
    "affine_map<(d0)[s0] -> (d0 floordiv s0)>",
    "affine_map<(d0)[s0] -> (d0 ceildiv s0)>",
    "affine_map<(d0)[s0] -> (d0 mod s0)>",
    "affine_map<(d0) -> (d0 mod 7 + d0 ceildiv 8 + d0 floordiv 3)>",
    "affine_map<(d0)[s0] -> (d0, 5, s0 + 1)>",
    "[affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]",
    "[affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]",
    "[affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>]",
    "[#vector.iterator_type<reduction>]",
    "[#vector.iterator_type<parallel>, #vector.iterator_type<reduction>]",
    "[#vector.iterator_type<parallel>, #vector.iterator_type<parallel>, #vector.iterator_type<reduction>]",
];

/// Finds signatures.
pub(super) struct Finder<'a> {
    context: &'a Context,
    elements: Vec<Type>,
    composites: Vec<Type>,
    /// Values for the attributes that are no lists.
    attrs: Vec<Attr>,
}

impl<'a> Finder<'a> {
    pub fn new(context: &'a Context) -> Finder<'a> {
        let plain = [
            Type::I32,
            Type::I8,
            Type::F32,
            Type::I1,
            Type::INDEX,
            Type::I16,
            Type::I64,
            Type::F16,
            Type::BF16,
            Type::F64,
        ];
        let elements =
            [&plain[..], &[Type::integer(32, Signedness::Unsigned), Type::integer(16, Signedness::Signed)]].concat();
        let matrix = |(columns, rows)| spirv::MatrixType::get(Type::vector(rows, Type::F32), columns).ty();
        let pair = spirv::StructType::new(&[Type::I32, Type::vector(2, Type::F32)], &[]).ty();
        let in_llvm = llvm::StructType::get(false, &[Type::I32, Type::vector(2, Type::F32)]).ty();
        let arrays = [spirv::ArrayType::get(Type::I32, 3, 0).ty(), spirv::ArrayType::get(pair, 2, 0).ty()];
        let others =
            [pair, in_llvm, llvm::ArrayType::get(2, in_llvm).ty(), spirv::ArrayType::get(Type::I32, 3, 4).ty()];
        let composites =
            [(2, 2), (3, 3), (4, 4), (2, 3), (3, 2)].map(matrix).into_iter().chain(arrays).chain(others).collect();

        let mut attrs = vec![Attr::unit(), Attr::bool(false), Attr::bool(true)];
        for number in [0, 1, 2, 3, 7, 8, -1] {
            attrs.extend([Type::I32, Type::I64, Type::INDEX].map(|ty| Attr::int_wrapping(ty, number)));
            attrs.extend([Type::F32, Type::F64].into_iter().filter_map(|ty| Attr::float(ty, number as f64)));
        }
        for def in context.dialects().iter().flat_map(|dialect| dialect.enums).filter(|def| def.cases.len() <= 64) {
            let all = def.cases().fold(0, |all, case| all | case.1);
            let values = def.cases().map(|case| case.1).chain((!def.separator.is_empty()).then_some(all));
            for attr in values.map(|value| def.encode(value)) {
                attrs.extend((!attrs.contains(&attr)).then_some(attr));
            }
        }
        attrs.extend(MAPS.into_iter().filter_map(|text| crate::text::parse_attr(context, text).ok()));
        Finder { context, elements, composites, attrs }
    }

    /// The leading types in the order in which they are tried.
    fn leads(&self) -> impl Iterator<Item = Type> {
        let numbers = SHAPES.iter().flat_map(|shape| self.elements.iter().map(|&element| shaped(shape, element)));
        numbers.chain(self.composites.iter().copied())
    }

    fn candidates(&self, spec: &ValueSpec, lead: Type, is_shaping: bool) -> Vec<Type> {
        let scalar = if lead.element().is_scalar() { lead.element() } else { Type::F32 };
        let pairs =
            [lead, lead.with_element(Type::I32)].map(|second| spirv::StructType::new(&[lead, second], &[]).ty());
        let alike = SHAPES.iter().chain(&OTHER_SHAPES).map(|shape| shaped(shape, scalar));
        let near = self.elements.iter().flat_map(|&element| [lead.with_element(element), element]);
        let mut types = Vec::new();
        let all = [lead].into_iter().chain(alike).chain(near).chain(pairs).chain(self.composites.iter().copied());
        for ty in all.chain(self.leads().filter(|_| !is_shaping)).filter(|&ty| spec.constraint.admits(ty)) {
            let is_far = is_shaping && ty.is_vector() && ty.element() != scalar;
            types.extend((!is_far && !types.contains(&ty)).then_some(ty));
        }
        types
    }

    /// Every signature of an op with a meaning, by leading type.
    pub fn all(&self, def: &'static OpDef) -> Vec<Signature> {
        let attached = Meaning::of(def).map(Meaning::attached).unwrap_or_default();
        let mut search = Search {
            finder: self,
            def,
            attached,
            options: Vec::new(),
            candidates: Vec::new(),
            scratch: Scratch::new(),
        };
        search.options = def.attrs.iter().map(|spec| self.options(spec)).collect();
        let (mut found, mut exhausted) = (Vec::<Signature>::new(), Vec::new());
        let leading = search.lead();
        for lead in self.leads().filter(|&lead| leading.is_some_and(|(_, spec)| spec.constraint.admits(lead))) {
            let is_like = |other: Type| {
                other.shape() == lead.shape() && other.element().is_scalar() && lead.element().is_scalar()
            };
            // A search at random is made once for each shape.
            let known = found.iter().filter(|known| exhausted.contains(&known.lead) && is_like(known.lead));
            let mut own: Vec<_> = known.map(|known| known.led_by(lead)).collect();
            own.retain(|signature| search.scratch.verifies(signature, self.context));
            if own.is_empty() && !search.run(lead, &mut own) {
                exhausted.push(lead);
            }
            let takes_flags = lead.vector_length().is_none_or(|length| length == 4)
                && lead.shape().is_none_or(|shape| shape.len() == 1);
            if !takes_flags && own.iter().any(|signature| !signature.is_flagged()) {
                own.retain(|signature| !signature.is_flagged());
            }
            found.extend(own);
        }
        found
    }

    fn options(&self, spec: &AttrSpec) -> Options {
        let lists: [fn(&[i64]) -> Attr; 4] =
            [DenseArray::<64>::encode, DenseArray::<32>::encode, IntArray::<32>::encode, IntArray::<64>::encode];
        if let Some(&encode) = lists.iter().find(|encode| spec.admits(encode(&[0]))) {
            return Options::List(encode);
        }
        let absent = (!matches!(spec.presence, Presence::Required)).then_some(None);
        let present = self.attrs.iter().filter(|&&attr| spec.admits(attr) && spec.or_default(None) != Some(attr));
        Options::OneOf(absent.into_iter().chain(present.take(24).copied().map(Some)).collect())
    }
}

enum Options {
    OneOf(Vec<Option<Attr>>),
    List(fn(&[i64]) -> Attr),
}

/// The search for the signatures of one op.
struct Search<'a> {
    finder: &'a Finder<'a>,
    def: &'static OpDef,
    attached: Vec<(&'static str, Vec<Attr>)>,
    options: Vec<Options>,
    /// For each declared operand, and then each result.
    candidates: Vec<Vec<Type>>,
    scratch: Scratch,
}

impl Search<'_> {
    fn specs(&self) -> impl Iterator<Item = &'static ValueSpec> + use<> {
        self.def.operands.iter().chain(self.def.results)
    }

    /// The first single operand that can be a vector, or else the first single one of operands and results.
    fn lead(&self) -> Option<(usize, &'static ValueSpec)> {
        let single = || self.specs().enumerate().filter(|(_, spec)| spec.arity == Arity::One);
        let is_condition =
            |spec: &ValueSpec| !self.finder.leads().any(|ty| ty.element() != Type::I1 && spec.constraint.admits(ty));
        let is_whole = |spec: &ValueSpec| !self.finder.elements.iter().any(|&ty| spec.constraint.admits(ty));
        let mut operands = single().take_while(|slot| slot.0 < self.def.operands.len());
        operands
            .find(|slot| is_whole(slot.1))
            .or_else(|| single().find(|slot| !is_condition(slot.1)))
            .or_else(|| single().next())
    }

    /// Returns whether all candidates were tried.
    fn run(&mut self, lead: Type, found: &mut Vec<Signature>) -> bool {
        let has_lists = self.options.iter().any(|options| match options {
            Options::List(_) => true,
            Options::OneOf(attrs) => attrs.iter().flatten().all(|attr| attr.as_array().is_some()) && attrs.len() > 1,
        });
        let is_shaping = has_lists || self.specs().any(|spec| spec.arity == Arity::Variadic);
        self.candidates = self.specs().map(|spec| self.finder.candidates(spec, lead, is_shaping)).collect();
        let slot = self.lead().expect("an op with no leading value has no signatures").0;
        // Few maps fit the shapes of a contraction.
        let has_maps = self.def.attr_index("indexing_maps").is_some() && matches!(lead.shape(), Some([4] | [2, 3]));
        let is_complete = Chooser::each(if has_maps { 16 * ATTEMPTS } else { ATTEMPTS }, 1, |chooser| {
            let signature = self.choose(slot, lead, chooser).filter(|signature| !found.contains(signature));
            found.extend(signature.filter(|signature| self.scratch.verifies(signature, self.finder.context)));
            !is_shaping || found.len() < KEPT
        });
        is_complete && !is_shaping
    }

    fn choose(&self, lead_slot: usize, lead: Type, chooser: &mut Chooser) -> Option<Signature> {
        let (def, count) = (self.def, self.def.operands.len());
        let mut known = SlotTypes { operands: smallvec![None; count], results: smallvec![None; def.results.len()] };
        let no_attrs = vec![None; def.attrs.len()];
        // A result may decide the types of operands, and seldom the other way round, once the leading one is known.
        for slot in [lead_slot].into_iter().chain((0..self.candidates.len()).rev()) {
            let own = if slot < count { &mut known.operands[slot] } else { &mut known.results[slot - count] };
            if own.is_none() {
                *own = Some(if slot == lead_slot { lead } else { chooser.pick(&self.candidates[slot])? });
                known.infer(def, &no_attrs);
            }
        }
        let whole = Shapes::of(def.dialect).shape(lead).ok().map(|shape| shape.count());
        let mut groups = known.operands.iter().chain(&known.results).zip(self.specs()).map(|(ty, spec)| {
            let lengths = match spec.arity {
                Arity::One => vec![1],
                Arity::Optional => vec![0, 1],
                Arity::Variadic => vec![lead.element_count().or(whole)?, 0, 0, 1, 2],
            };
            Some(vec![(*ty)?; chooser.pick(&lengths)?])
        });
        let operands: Vec<_> = groups.by_ref().take(count).collect::<Option<_>>()?;
        let results: Vec<_> = groups.collect::<Option<_>>()?;
        let result = *results.first()?.first()?;
        let mut attrs = Vec::new();
        for (index, (spec, options)) in def.attrs.iter().zip(&self.options).enumerate() {
            let attr = match options {
                _ if index == 0 && def.has(Traits::CONSTANT) => Some(constant(result, chooser)?),
                Options::OneOf(attrs) => chooser.pick(attrs)?,
                Options::List(encode) => Some(encode(&list(lead, result, chooser))),
            };
            attrs.extend(attr.map(|attr| (spec.name, attr)));
        }
        for (name, values) in &self.attached {
            attrs.extend(values.get(chooser.below(values.len() + 1).wrapping_sub(1)).map(|&attr| (*name, attr)));
        }
        Some(Signature { def, lead, operands, results, attrs })
    }
}

/// Positions, sizes or strides for an op from `lead` to `result`.
fn list(lead: Type, result: Type, chooser: &mut Chooser) -> Vec<i64> {
    let (from, to) = (lead.shape().unwrap_or(&[2]), result.shape().unwrap_or(&[]));
    let (length, kind) = (
        [from.len(), from.len(), 1, to.len(), to.first().map_or(2, |&size| size as usize)][chooser.below(5)],
        chooser.below(7),
    );
    let entry = |index: usize| match kind {
        0 => 0,
        1 => 1,
        2 => to.get(index).copied().unwrap_or(1),
        3 => (length - 1 - index) as i64,
        4 => [DYNAMIC, 0][chooser.below(2)],
        5 => chooser.below(from[0] as usize) as i64,
        _ => chooser.below(2 * from[0] as usize + 1) as i64 - 1,
    };
    (0..length).map(entry).collect()
}

/// A number or a vector of numbers: mostly the same in each element.
pub(super) fn constant(ty: Type, chooser: &mut Chooser) -> Option<Attr> {
    let sort = Shapes::of(&crate::builtin::DIALECT).sort_of_type(ty).ok().filter(|_| ty.element().is_scalar())?;
    let (edges, count) = (edges(sort), ty.element_count().unwrap_or(1));
    let choices = edges.len().min(14);
    let choice = chooser.below(choices + if count > 1 { 2 } else { 0 });
    let at = |index: usize| {
        if choice < choices { edges[choice] } else { edges[(index * (choice - choices + 1) + 1) % edges.len()] }
    };
    Some(Attr::from_bits(ty, &(0..count).map(at).collect::<Vec<_>>()))
}

/// A function in which an op is built, to see whether it verifies.
struct Scratch {
    holder: Body,
    function: Op,
}

impl Scratch {
    fn new() -> Scratch {
        let (mut holder, block) = Body::with_block();
        let builder = &mut Builder::new(&mut holder, Point::End(block), Location::UNKNOWN);
        let function = func::FuncOp::build(Name::new("scratch"), Type::function(&[], &[]), builder).into();
        Scratch { holder, function }
    }

    fn verifies(&self, signature: &Signature, context: &Context) -> bool {
        let mut body = Body::default();
        let block = body.append_block(crate::ir::Region::ROOT, &signature.operands.concat());
        let mut arguments = block.arguments(&body).iter().copied();
        let operands: Vec<Vec<_>> =
            signature.operands.iter().map(|types| arguments.by_ref().take(types.len()).collect()).collect();
        let op = signature.build(&operands, &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN));
        let outer = Scope { context, body: &self.holder, owner: None };
        let scope = Scope { context, body: &body, owner: Some((self.function, &outer)) };
        op.check_declaration(&body).is_ok() && signature.def.verify.is_none_or(|verify| verify(op, &scope).is_ok())
    }
}
