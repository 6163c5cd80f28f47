//! The parts of an op that is not yet made, and the inference of the types that they leave out.

use super::op::group_range;
use super::{Arity, Attr, Block, Body, Name, Op, OpDef, Region, Relation, Slot, Type, Types, Value, Values};
use smallvec::{SmallVec, smallvec};

/// Everything that an op is made from. Generated builders fill one in, with the types checked.
#[derive(Clone)]
pub struct OpState {
    pub(crate) def: &'static OpDef,
    pub(crate) operands: Values,
    pub(crate) operand_sizes: SmallVec<[u32; 4]>,
    pub(crate) results: Types,
    pub(crate) result_sizes: SmallVec<[u32; 4]>,
    pub(crate) attrs: SmallVec<[Option<Attr>; 4]>,
    pub(crate) extra_attrs: Vec<(Name, Attr)>,
    pub(crate) regions: SmallVec<[Region; 4]>,
    pub(crate) successors: SmallVec<[Block; 4]>,
    pub(crate) nested: Option<Box<Body>>,
}

impl OpState {
    /// An op of this kind, with nothing yet.
    pub fn new(def: &'static OpDef) -> OpState {
        OpState {
            def,
            operands: SmallVec::new(),
            operand_sizes: SmallVec::new(),
            results: SmallVec::new(),
            result_sizes: SmallVec::new(),
            attrs: match def.attrs.len() {
                count @ 0..=4 => SmallVec::from_buf_and_len([None; 4], count),
                count => smallvec![None; count],
            },
            extra_attrs: Vec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
            nested: None,
        }
    }

    /// Everything of `op` but its regions.
    pub fn of(op: Op, body: &Body) -> OpState {
        let def = op.def(body);
        OpState {
            operands: op.operands(body).into(),
            operand_sizes: op.operand_sizes(body).into(),
            results: op.result_types(body),
            result_sizes: op.result_sizes(body).into(),
            attrs: (0..def.attrs.len()).map(|index| op.attr_at(index, body)).collect(),
            extra_attrs: op.extra_attrs(body).to_vec(),
            successors: op.successors(body).into(),
            ..OpState::new(def)
        }
    }

    /// Adds the next declared operand. Where at most one is variable, one call may add them all.
    pub fn operands(&mut self, values: &[Value]) -> &mut OpState {
        values.iter().for_each(|&value| self.operands.push(value));
        if self.def.sized_operands {
            self.operand_sizes.push(values.len() as u32);
        }
        self
    }

    /// Adds the next declared result. Where at most one is variable, one call may add them all.
    pub fn results(&mut self, types: &[Type]) -> &mut OpState {
        types.iter().for_each(|&ty| self.results.push(ty));
        if self.def.sized_results {
            self.result_sizes.push(types.len() as u32);
        }
        self
    }

    /// All the operands so far, to change them.
    pub fn operands_mut(&mut self) -> &mut [Value] {
        &mut self.operands
    }

    /// All the result types so far, to change them.
    pub fn results_mut(&mut self) -> &mut [Type] {
        &mut self.results
    }

    /// Sets the declared attribute at this position.
    #[inline]
    pub fn attr_at(&mut self, index: usize, attr: impl Into<Option<Attr>>) -> &mut OpState {
        self.attrs[index] = attr.into();
        self
    }

    /// Sets or removes the attribute with this name, declared or not.
    pub fn attr(&mut self, name: &str, attr: impl Into<Option<Attr>>) -> &mut OpState {
        if let Some(index) = self.def.attr_index(name) {
            return self.attr_at(index, attr);
        }
        self.extra_attrs.retain(|entry| entry.0.as_str() != name);
        self.extra_attrs.extend(attr.into().map(|attr| (Name::new(name), attr)));
        self
    }

    /// Adds successors.
    pub fn successors(&mut self, blocks: &[Block]) -> &mut OpState {
        self.successors.extend_from_slice(blocks);
        self
    }

    /// Adds regions that no op holds yet. The declared ones that are never added start empty.
    pub fn regions(&mut self, regions: &[Region]) -> &mut OpState {
        self.regions.extend_from_slice(regions);
        self
    }

    /// Sets the body of an op that is isolated from above.
    pub fn nested(&mut self, body: Body) -> &mut OpState {
        self.nested = Some(Box::new(body));
        self
    }

    /// Gives the variable groups one size, on each side where the op's record says so, for these totals.
    pub(crate) fn share_equally(&mut self, operands: usize, results: usize) {
        let def = self.def;
        let shares = |specs: &[super::ValueSpec], total: usize| {
            let variable = specs.iter().filter(|spec| spec.arity != Arity::One).count();
            let share = (total + variable).saturating_sub(specs.len()) / variable;
            specs.iter().map(|spec| if spec.arity == Arity::One { 1 } else { share as u32 }).collect()
        };
        let is_equal = |is_sized: bool, flag, stated| is_sized && def.has(flag) && !def.has(stated);
        if is_equal(def.sized_operands, super::Traits::EQUAL_OPERAND_SIZES, super::Traits::STATED_OPERAND_SIZES) {
            self.operand_sizes = shares(def.operands, operands);
        }
        if is_equal(def.sized_results, super::Traits::EQUAL_RESULT_SIZES, super::Traits::STATED_RESULT_SIZES) {
            self.result_sizes = shares(def.results, results);
        }
    }

    /// Sets the result types from the record's constraints and relations. One that cannot be derived becomes
    /// `none`, for the verifier to report.
    pub fn infer_results(&mut self, body: &Body) -> &mut OpState {
        let def = self.def;
        if !def.sized_operands
            && let Some(ty) = def.evident_result(&self.operands, &self.attrs, body)
        {
            return self.results(&[ty]);
        }
        let operand = |group| {
            let range = group_range(def.operands, &self.operand_sizes, self.operands.len(), group);
            self.operands[range].first().map(|value| value.ty(body))
        };
        let mut known = SlotTypes {
            operands: (0..def.operands.len()).map(operand).collect(),
            results: smallvec![None; def.results.len()],
        };
        known.infer(def, &self.attrs);
        for (spec, ty) in def.results.iter().zip(known.results) {
            let ty = [ty.unwrap_or(Type::NONE)];
            self.results(if spec.arity == Arity::One { &ty } else { &[] });
        }
        self
    }
}

impl OpDef {
    /// The type of its only result, where one step of [`SlotTypes::infer`] gives that from one value for each operand.
    #[inline]
    pub(super) fn evident_result(&self, operands: &[Value], attrs: &[Option<Attr>], body: &Body) -> Option<Type> {
        let [result] = self.results else { return None };
        if result.arity != Arity::One || operands.len() != self.operands.len() {
            return None;
        }
        let known = |&slot: &Slot| match slot {
            Slot::Operand(index) => Some(operands[usize::from(index)].ty(body)),
            Slot::Attr(index) => attrs.get(usize::from(index)).copied().flatten().and_then(type_in),
            Slot::Result(_) => None,
        };
        result.constraint.only_type().or_else(|| {
            let gives_result = |relation: &&Relation| match **relation {
                Relation::Same(slots) => slots.contains(&Slot::Result(0)),
                Relation::Derived { target, .. } => target == Slot::Result(0),
            };
            match self.relations.iter().find(gives_result)? {
                Relation::Same(slots) => slots.iter().find_map(known),
                relation @ Relation::Derived { sources: [only], .. } => self.derive(relation, &[known(only)?]),
                Relation::Derived { .. } => None,
            }
        })
    }
}

/// The type of each declared operand and result, where known.
pub(crate) struct SlotTypes {
    pub operands: SmallVec<[Option<Type>; 4]>,
    pub results: SmallVec<[Option<Type>; 4]>,
}

impl SlotTypes {
    #[inline]
    fn get(&self, slot: Slot, attrs: &[Option<Attr>]) -> Option<Type> {
        match slot {
            Slot::Operand(index) => self.operands[usize::from(index)],
            Slot::Result(index) => self.results[usize::from(index)],
            Slot::Attr(index) => attrs[usize::from(index)].and_then(type_in),
        }
    }

    /// Returns whether the type was unknown before.
    #[inline]
    fn learn(&mut self, slot: Slot, ty: Type) -> bool {
        let known = match slot {
            Slot::Operand(index) => &mut self.operands[usize::from(index)],
            Slot::Result(index) => &mut self.results[usize::from(index)],
            Slot::Attr(_) => return false,
        };
        known.is_none() && known.replace(ty).is_none()
    }

    /// Fills in what follows from the known types.
    pub fn infer(&mut self, def: &OpDef, attrs: &[Option<Attr>]) {
        let operands = self.operands.iter_mut().zip(def.operands);
        for (known, spec) in operands.chain(self.results.iter_mut().zip(def.results)) {
            if known.is_none() {
                *known = spec.constraint.only_type();
            }
        }
        let mut progress = true;
        while std::mem::take(&mut progress) && self.operands.iter().chain(&self.results).any(Option::is_none) {
            for relation in def.relations {
                match *relation {
                    Relation::Same(slots) => {
                        if let Some(ty) = slots.iter().find_map(|&slot| self.get(slot, attrs)) {
                            slots.iter().for_each(|&slot| progress |= self.learn(slot, ty));
                        }
                    }
                    Relation::Derived { sources, target, .. } if self.get(target, attrs).is_none() => {
                        let sources: Option<Types> = sources.iter().map(|&slot| self.get(slot, attrs)).collect();
                        if let Some(ty) = sources.and_then(|sources| def.derive(relation, &sources)) {
                            progress |= self.learn(target, ty);
                        }
                    }
                    Relation::Derived { .. } => {}
                }
            }
        }
    }
}

/// The type by which an attribute takes part in a relation.
pub(super) fn type_in(attr: Attr) -> Option<Type> {
    attr.ty().or_else(|| attr.as_type())
}
