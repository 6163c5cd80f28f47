//! Constants, and the ops that have a meaning. Each primitive of its circuit becomes a step.

use std::rc::Rc;

use super::{Call, Item, Planner, Result, Scalars};
use crate::dialect::spirv::{self, grammar::Op as Core, *};
use crate::ir::{Attr, Op, OpClass, Type};
use crate::meaning::circuit::{Circuit, Node, Term, operand_sort};
use crate::meaning::datum::{Lane, Shapes};
use crate::meaning::tape::needed;
use crate::meaning::unfold::{Instance, Unfolder};
use crate::meaning::{Meaning, Primitive, Sort};
use crate::run::checker::code::{Action, Register};

fn unevaluated(cause: &str) -> String {
    format!("cannot be evaluated: {cause}")
}

impl Planner<'_> {
    pub(super) fn sorts(&mut self, ty: Type) -> Result<Rc<[Sort]>> {
        if let Some(known) = self.sorts.get(&ty) {
            return Ok(known.clone());
        }
        let mut sorts = Vec::new();
        let mut note = |sort| {
            sorts.push(sort);
            Ok(Lane::of(Term::known(sort, 0)))
        };
        Shapes::of(&spirv::DIALECT).filled(ty, &mut note).map_err(unevaluated)?;
        Ok(self.sorts.entry(ty).or_insert(sorts.into()).clone())
    }

    fn poison(&mut self, condition: Register, value: Register) -> Register {
        let result = self.register();
        self.emit(Action::Poison { condition, value, result });
        result
    }

    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<Vec<Register>> {
        let (value, count) = (ConstantAttr::cast(value).map_or(value, ConstantAttr::value), self.sorts(ty)?.len());
        if NullAttr::cast(value).is_some() {
            return Ok(vec![self.number(0); count]);
        } else if UndefAttr::cast(value).is_some() {
            let (always, zero) = (self.number(1), self.number(0));
            return Ok(vec![self.poison(always, zero); count]);
        }
        let misfit = || format!("has a {ty} that is not made of numbers");
        let Some(parts) = value.as_array() else {
            return (0..count).map(|index| Ok(self.number(value.bits_at(index).ok_or_else(misfit)?))).collect();
        };
        let part = |(index, &part)| self.constant(part, part_type(ty, index).ok_or_else(misfit)?);
        Ok(parts.iter().enumerate().map(part).collect::<Result<Vec<_>>>()?.concat())
    }

    pub(super) fn apply(&mut self, primitive: Primitive, from: Sort, to: Sort, operands: [Register; 3]) -> Register {
        if let (Primitive::IXor, Some([old, new, mask])) = (primitive, self.blend(operands[0], operands[1])) {
            let zero = self.number(0);
            let rest = self.apply(Primitive::INot, to, to, [mask, zero, zero]);
            let [kept, put] = [[old, rest, zero], [new, mask, zero]].map(|it| self.apply(Primitive::IAnd, to, to, it));
            return self.apply(Primitive::IOr, to, to, [kept, put, zero]);
        }
        let result = self.register();
        self.emit(Action::Apply { primitive, from, to, operands, result });
        self.applied.insert(result, (primitive, operands));
        result
    }

    /// The parts of `old ^ ((old ^ new) & mask)`, whose masked bits are defined even where those of `old` are not.
    fn blend(&self, a: Register, b: Register) -> Option<[Register; 3]> {
        let pairs = |register, wanted| {
            let found = self.applied.get(&register).filter(|applied| applied.0 == wanted);
            found.into_iter().flat_map(|&(_, [a, b, _])| [(a, b), (b, a)])
        };
        [(a, b), (b, a)].into_iter().find_map(|(old, masked)| {
            pairs(masked, Primitive::IAnd).find_map(|(changes, mask)| {
                pairs(changes, Primitive::IXor).find(|pair| pair.0 == old).map(|(_, new)| [old, new, mask])
            })
        })
    }

    /// The scalars of the one result. Undefined behaviour becomes poison, so it is reported only where it matters.
    pub(super) fn unfold(&mut self, instance: &Instance, operands: &[(Type, Scalars)]) -> Result<Vec<Register>> {
        let (shapes, mut circuit, mut inputs) = (Shapes::of(&spirv::DIALECT), Circuit::default(), Vec::new());
        let datum = |(ty, scalars): &(Type, Scalars)| {
            let mut scalars = scalars.iter();
            shapes.filled(*ty, &mut |sort| {
                let &register = scalars.next().ok_or("an operand lacks a part")?;
                let known = self.known.get(&register).map(|&bits| Term::known(sort, bits));
                inputs.extend(known.is_none().then_some(register));
                Ok(Lane::of(known.unwrap_or_else(|| circuit.input(sort))))
            })
        };
        let data = operands.iter().map(datum).collect::<std::result::Result<Vec<_>, _>>().map_err(unevaluated)?;
        let mut unfolder = Unfolder::new(&mut circuit, shapes, instance, &data);
        let (results, undefined) = (unfolder.results().map_err(unevaluated)?, unfolder.undefined);
        let mut lanes = shapes.lanes(results.first().ok_or("needs a result")?).map_err(unevaluated)?;
        lanes.iter_mut().for_each(|lane| lane.poison = circuit.or(lane.poison, undefined));

        let needed = needed(&circuit, &lanes.iter().flat_map(|lane| [lane.value, lane.poison]).collect::<Vec<_>>());
        let mut places = vec![0; needed.len()];
        let place = |this: &mut Self, term: Term, places: &[Register]| match term.bits() {
            Some(bits) => this.number(bits),
            None => places[term.node().expect("a term is known or a node")],
        };
        for (number, &(node, to)) in circuit.nodes.iter().enumerate().filter(|node| needed[node.0]) {
            places[number] = match node {
                Node::Input(input) => inputs[input],
                Node::Apply(primitive, terms) => {
                    let operands = terms.map(|term| place(self, term, &places));
                    self.apply(primitive, operand_sort(primitive, &terms), to, operands)
                }
            };
        }
        let result = |lane: Lane| {
            let [value, poison] = [lane.value, lane.poison].map(|term| place(self, term, &places));
            if lane.poison == Term::FALSE { value } else { self.poison(poison, value) }
        };
        Ok(lanes.into_iter().map(result).collect())
    }

    pub(super) fn value_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let (body, Ok(ty)) = (call.body, call.result_type(op)) else { return Ok(None) };
        let repeated = |part: &[Register], count| part.iter().copied().cycle().take(count).collect::<Scalars>();
        if let Some(value) = op.result(0, body).constant(body).filter(|_| !op.is::<UndefOp>(body)) {
            return Ok(Some(self.constant(value, ty)?.into()));
        } else if let Some(replicate) = EXTConstantCompositeReplicateOp::cast(op, body) {
            let part = replicate.levels(body).and_then(|mut levels| levels.pop()).expect("it was verified");
            let part = self.constant(replicate.value(body), part)?;
            return Ok(Some(repeated(&part, self.sorts(ty)?.len()).into()));
        }
        let untyped = derived::untyped(op, body).map(|(opcode, _)| opcode);
        let opcode = untyped.or(Opcode::of(op.def(body)));
        let core = opcode.filter(|opcode| opcode.set.is_empty()).and_then(|opcode| Core::from_u32(opcode.number));
        let is_pointer = |value: &crate::ir::Value| pointee(value.ty(body)).is_some();
        let retypes = core == Some(Core::Bitcast) && pointee(ty).is_some() && op.operands(body).iter().all(is_pointer);
        if retypes || matches!(core, Some(Core::CopyObject | Core::ExpectKHR)) {
            return call.item(*op.operands(body).first().ok_or("needs an operand")?).cloned().map(Some);
        }
        // To arithmetic, a pointer is its address.
        let is_arithmetic = matches!(core, Some(Core::Bitcast | Core::ConvertPtrToU | Core::ConvertUToPtr))
            || matches!(core, Some(Core::PtrEqual | Core::PtrNotEqual | Core::PtrDiff));
        let plain = |ty| if is_arithmetic && PointerType::cast(ty).is_some() { Type::I64 } else { ty };
        let operand = |&value: &crate::ir::Value| Ok((plain(value.ty(body)), self.scalars(value, call)?));
        let operands = op.operands(body).iter().map(operand).collect::<Result<Vec<_>>>()?;
        let like = |def| Instance::plain(def, plain(ty));
        let instance = match (core, &operands[..]) {
            (Some(Core::CompositeConstructReplicateEXT), [(_, part)]) => {
                return Ok(Some(repeated(part, self.sorts(ty)?.len()).into()));
            }
            (Some(Core::PtrDiff), [_, _]) => {
                let pointer = op.operands(body)[0].ty(body);
                let stride =
                    self.stride(pointer, layout::Laid::pointee(pointer).ok_or("needs a typed pointer")?).max(1);
                let wide = |def| Instance::plain(def, Type::I64);
                let bytes = self.unfold(&wide(ISubOp::def()), &operands)?;
                let parts = [(Type::I64, bytes.into()), (Type::I64, [self.number(stride as u64)].into())];
                let count = self.unfold(&wide(SDivOp::def()), &parts)?;
                return Ok(Some(self.unfold(&like(SConvertOp::def()), &[(Type::I64, count.into())])?.into()));
            }
            (Some(Core::PtrEqual), _) => like(IEqualOp::def()),
            (Some(Core::PtrNotEqual), _) => like(INotEqualOp::def()),
            (Some(Core::ConvertPtrToU | Core::ConvertUToPtr), _) => like(UConvertOp::def()),
            (Some(Core::Bitcast), _) => like(BitcastOp::def()),
            (Some(Core::FmaKHR), _) => like(GLFmaOp::def()),
            (Some(Core::BitCount), [(own, _)]) if *own != ty => {
                let count = self.unfold(&Instance::plain(BitCountOp::def(), *own), &operands)?;
                return Ok(Some(self.unfold(&like(UConvertOp::def()), &[(*own, count.into())])?.into()));
            }
            _ if Meaning::of(op.def(body)).is_some() => Instance::of(op, body),
            _ => match untyped
                .and_then(derived::recorded)
                .filter(|def| Meaning::of(def).is_some() && def.attrs.is_empty())
            {
                Some(def) => like(def),
                None => return Ok(None),
            },
        };
        Ok(Some(self.unfold(&instance, &operands)?.into()))
    }
}
