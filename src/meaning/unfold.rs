//! Walks a meaning for one op.
//!
//! A primitive applies to each scalar of its composite operands, and a scalar operand stands for each. Its result is
//! poison where an operand is; only `ite` and `frozen` stop poison. What is undefined makes the whole op so, wherever it
//! stands, unless a condition that is known from the op alone passes it over.

use super::circuit::{Choice, Circuit, Precision, Term};
use super::datum::{Datum, Lane, MOST_LANES, Shapes, TOO_LARGE};
use super::primitive::Class;
use super::{Expr, Form, Meaning, Primitive, Sort, Unfolded};
use crate::ir::{AffineExpr, Arity, Attr, AttrKind, Body, Name, Op, OpDef, Type, Types, group_range};
use smallvec::SmallVec;

const NO_MEANING: &str = "its record states no meaning";

/// A few values.
pub(crate) type Data = SmallVec<[Datum; 3]>;

/// An op, without its operands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub def: &'static OpDef,
    pub attrs: SmallVec<[Option<Attr>; 2]>,
    pub attached: &'static [(Name, Attr)],
    pub operand_sizes: SmallVec<[u32; 4]>,
    pub results: Types,
}

impl Instance {
    #[inline]
    pub fn of(op: Op, body: &Body) -> Instance {
        let def = op.def(body);
        let attrs = (0..def.attrs.len()).map(|index| op.attr_or_default(index, body)).collect();
        Instance {
            def,
            attrs,
            attached: op.extra_attrs(body),
            operand_sizes: op.operand_sizes(body).into(),
            results: op.result_types(body),
        }
    }

    /// An op with one result, whose attributes have their defaults.
    pub fn plain(def: &'static OpDef, result: Type) -> Instance {
        let attrs = def.attrs.iter().map(|spec| spec.or_default(None)).collect();
        Instance { def, attrs, attached: &[], operand_sizes: SmallVec::new(), results: Types::from_slice(&[result]) }
    }
}

pub(crate) struct Unfolder<'a> {
    pub circuit: &'a mut Circuit,
    pub shapes: Shapes,
    instance: &'a Instance,
    operands: &'a [Datum],
    /// Whether flags such as `nsw` are taken to be absent, which any use of the result allows.
    pub ignores_promises: bool,
    /// When the behaviour is undefined.
    pub undefined: Term,
    locals: SmallVec<[Datum; 6]>,
    /// Where the current function's locals start.
    frame: usize,
}

impl<'a> Unfolder<'a> {
    #[inline]
    pub fn new(circuit: &'a mut Circuit, shapes: Shapes, instance: &'a Instance, operands: &'a [Datum]) -> Self {
        let locals = SmallVec::new();
        Unfolder {
            circuit,
            shapes,
            instance,
            operands,
            ignores_promises: false,
            undefined: Term::FALSE,
            locals,
            frame: 0,
        }
    }

    /// The value of each result, in the shape of its type.
    #[inline]
    pub fn results(&mut self) -> Unfolded<Data> {
        let value = self.value(Meaning::of(self.instance.def).ok_or(NO_MEANING)?.value)?;
        let (shapes, types) = (self.shapes, &self.instance.results);
        if let &[ty] = &types[..] {
            return Ok(Data::from_iter([shapes.fit(value, ty)?]));
        }
        let parts = if types.is_empty() { [].into() } else { shapes.parts(&value)? };
        if parts.len() != types.len() {
            return Err("its meaning does not give one value for each result");
        }
        parts.iter().zip(types).map(|(part, &ty)| shapes.fit(part.clone(), ty)).collect()
    }

    /// Whether the record lets an op with this result be folded.
    #[inline]
    pub fn fold_condition(&mut self, result: &Datum) -> Unfolded<Term> {
        let Some(condition) = Meaning::of(self.instance.def).ok_or(NO_MEANING)?.folds_if else { return Ok(Term::TRUE) };
        let own = std::mem::replace(&mut self.undefined, Term::FALSE);
        let holds = self.with_locals([result.clone()], condition)?;
        // A condition that is poison or undefined does not hold.
        let is_defined = self.circuit.not(std::mem::replace(&mut self.undefined, own));
        self.shapes.leaves(&holds)?.iter().try_fold(is_defined, |all, leaf| {
            let Lane { value, poison } = leaf.lane(Sort::BOOL)?;
            let is_value = self.circuit.not(poison);
            let all = self.circuit.and(all, is_value);
            self.circuit.apply(Primitive::IAnd, &[all, value], Sort::BOOL)
        })
    }

    fn value(&mut self, expr: &Expr) -> Unfolded<Datum> {
        let Instance { def, attrs, attached, operand_sizes, results } = self.instance;
        match *expr {
            Expr::Operand(index) => self.operands.get(usize::from(index)).cloned().ok_or("it has too few operands"),
            Expr::Group(index) => {
                let values =
                    &self.operands[group_range(def.operands, operand_sizes, self.operands.len(), index.into())];
                Ok(match (def.operands[usize::from(index)].arity, values) {
                    (Arity::One, [only]) => only.clone(),
                    _ => Datum::Parts(values.into()),
                })
            }
            Expr::Attr(index) => attrs[usize::from(index)].map_or(Ok(Datum::Number(0)), |attr| self.attr(attr)),
            Expr::Attached(name, _) => attached
                .iter()
                .find(|entry| entry.0.as_str() == name)
                .map_or(Ok(Datum::Number(0)), |entry| self.attr(entry.1)),
            Expr::Result(index) => results.get(usize::from(index)).map(|&ty| Datum::Type(ty)).ok_or("it has no result"),
            Expr::Local(index) => Ok(self.locals[self.frame + usize::from(index)].clone()),
            Expr::Constant => self.shapes.constant(attrs[0].ok_or("it has no value")?, results[0]),
            Expr::Int(number) => Ok(Datum::Number(number)),
            Expr::Real(bits) => Ok(Datum::Real(f64::from_bits(bits))),
            Expr::Type(ty) => Ok(Datum::Type(ty)),
            Expr::Apply(primitive, operands) => {
                let operands = self.values(operands)?;
                self.apply(primitive, &operands)
            }
            Expr::Form(form, operands) => self.form(form, operands),
            Expr::Call(body, arguments) => {
                let arguments = self.values(arguments)?;
                let outer = std::mem::replace(&mut self.frame, self.locals.len());
                let value = self.with_locals(arguments, body);
                self.frame = outer;
                value
            }
            Expr::Cases(values, arms) => {
                let case = self.number(&arms[0])?;
                let arm = values.iter().position(|&value| i64::from(value) == case);
                self.value(&arms[1 + arm.ok_or("its meaning does not cover this case")?])
            }
        }
    }

    #[inline]
    fn values(&mut self, exprs: &[Expr]) -> Unfolded<Data> {
        let mut values = Data::new();
        for expr in exprs {
            values.push(self.value(expr)?);
        }
        Ok(values)
    }

    fn number(&mut self, expr: &Expr) -> Unfolded<i64> {
        match self.value(expr)? {
            Datum::Number(number) => Ok(number),
            _ => Err("its meaning takes a count or a case from an operand"),
        }
    }

    fn with_locals(&mut self, locals: impl IntoIterator<Item = Datum>, body: &Expr) -> Unfolded<Datum> {
        let count = self.locals.len();
        self.locals.extend(locals);
        let value = self.value(body);
        self.locals.truncate(count);
        value
    }

    /// Integers, cases and flags are numbers, and lists are composites of them.
    fn attr(&self, attr: Attr) -> Unfolded<Datum> {
        Ok(match *attr.kind() {
            AttrKind::Unit => Datum::Number(-1),
            AttrKind::Integer { value, .. } => Datum::Number(value as i64),
            AttrKind::Enum { value, .. } => Datum::Number(value.into()),
            AttrKind::Float { .. } => Datum::Real(attr.as_float().ok_or("only numbers of 1 to 64 bits are computed")?),
            AttrKind::Dense { ty, .. } => self.shapes.constant(attr, ty)?,
            AttrKind::Type(ty) => Datum::Type(ty),
            AttrKind::AffineMap(map) => Datum::Map(map),
            AttrKind::Array(items) => Datum::Parts(items.iter().map(|&item| self.attr(item)).collect::<Unfolded<_>>()?),
            AttrKind::DenseArray { element, values } if element.is_float() => {
                let sort = self.shapes.sort_of_type(element)?;
                Datum::Parts(values.iter().map(|&bits| Datum::known(sort, bits as u64)).collect())
            }
            AttrKind::DenseArray { values, .. } => Datum::Parts(values.iter().copied().map(Datum::Number).collect()),
            _ => return Err("its meaning uses an attribute that is no number"),
        })
    }

    fn form(&mut self, form: Form, operands: &[Expr]) -> Unfolded<Datum> {
        match (form, operands) {
            (Form::Ite, [condition, yes, no]) => match self.value(condition)? {
                Datum::Number(known) => self.value(if known != 0 { yes } else { no }),
                condition => {
                    let (yes, no) = (self.value(yes)?, self.value(no)?);
                    self.select(&condition, yes, no)
                }
            },
            (Form::Let, [value, body]) => self.value(value).and_then(|value| self.with_locals([value], body)),
            (Form::Breaks, [flags, mask, condition]) => {
                let is_promised = !self.ignores_promises && self.number(flags)? & self.number(mask)? != 0;
                if is_promised { self.value(condition) } else { Ok(Datum::Number(0)) }
            }
            (Form::VEach, [count, body]) => {
                let count = Some(self.number(count)?).filter(|&count| count <= MOST_LANES as i64).ok_or(TOO_LARGE)?;
                let parts = (0..count).map(|index| self.with_locals([Datum::Number(index)], body));
                parts.collect::<Unfolded<_>>().map(Datum::Parts)
            }
            (Form::VReduce, [step, whole]) => {
                let parts = self.value(whole).and_then(|whole| self.shapes.parts(&whole))?;
                let (first, rest) = parts.split_first().ok_or("its meaning reduces no elements")?;
                rest.iter().try_fold(first.clone(), |so_far, next| self.with_locals([so_far, next.clone()], step))
            }
            (Form::VAffine, [map, inputs, operators @ ..]) => {
                let Datum::Map(map) = self.value(map)? else { return Err("its meaning needs an affine map") };
                let inputs = self.value(inputs).and_then(|inputs| self.shapes.parts(&inputs))?;
                let results = map.results.iter().map(|expr| self.affine(expr, map.dims, &inputs, operators));
                results.collect::<Unfolded<_>>().map(Datum::Parts)
            }
            _ => self.values(operands).and_then(|values| self.strict_form(form, &values)),
        }
    }

    fn affine(&mut self, expr: &AffineExpr, dims: u32, inputs: &[Datum], operators: &[Expr]) -> Unfolded<Datum> {
        let input = |at: u32| inputs.get(at as usize).cloned().ok_or("it has too few operands");
        match expr {
            AffineExpr::Dim(dim) => input(*dim),
            AffineExpr::Symbol(symbol) => input(dims + symbol),
            AffineExpr::Constant(number) => Ok(Datum::Number(*number)),
            AffineExpr::Binary(op, a, b) => {
                let sides = [self.affine(a, dims, inputs, operators)?, self.affine(b, dims, inputs, operators)?];
                self.with_locals(sides, &operators[*op as usize])
            }
        }
    }

    fn strict_form(&mut self, form: Form, values: &[Datum]) -> Unfolded<Datum> {
        match (form, values) {
            (Form::PoisonIf, [condition, value]) => self.poison_if(condition, value),
            (Form::UndefinedIf, [condition, value]) => {
                let mut note = |this: &mut Self, scalars: &[Datum]| {
                    let lane = scalars[0].lane(Sort::BOOL)?;
                    let happens = this.circuit.or(lane.value, lane.poison);
                    this.undefined = this.circuit.or(this.undefined, happens);
                    Ok(Datum::Number(0))
                };
                self.lift(std::slice::from_ref(condition), &mut note).map(|_| value.clone())
            }
            (Form::Poisoned, &[Datum::Type(ty)]) => {
                self.shapes.filled(ty, &mut |sort| Ok(Lane { value: Term::known(sort, 0), poison: Term::TRUE }))
            }
            (Form::Poisoned, [value]) => self.poison_if(&Datum::Number(-1), value),
            (Form::Frozen, _) => self.lift(values, &mut |this, scalars| {
                let Datum::Lane(lane) = scalars[0] else { return Ok(scalars[0].clone()) };
                if lane.poison == Term::FALSE {
                    return Ok(Datum::Lane(lane));
                }
                let any = this.circuit.arbitrary(lane.value.sort);
                let value = this.circuit.apply(Primitive::Select, &[lane.poison, any, lane.value], Sort::BOOL)?;
                Ok(Datum::Lane(Lane::of(value)))
            }),
            (Form::OneOf, [first, _]) if self.circuit.choice == Choice::First => {
                self.circuit.has_chosen = true;
                Ok(first.clone())
            }
            (Form::OneOf, _) => self.lift(values, &mut |this, scalars| {
                let takes_second = Datum::Lane(Lane::of(this.circuit.arbitrary(Sort::BOOL)));
                this.select(&takes_second, scalars[1].clone(), scalars[0].clone())
            }),
            (Form::Roughly, [value]) => {
                self.circuit.precision = Precision::Rough;
                Ok(value.clone())
            }
            (Form::TypedLike, [literal, like]) => {
                let sort = self.target(like)?;
                self.lift(std::slice::from_ref(literal), &mut |_, scalars| scalars[0].lane(sort).map(Datum::Lane))
            }
            (Form::ResultCount, _) => Ok(Datum::Number(self.instance.results.len() as i64)),
            (Form::WidthOf, [like]) => Ok(Datum::Number(self.target(like)?.width().into())),
            (Form::HoldsFloats, [like]) => Ok(Datum::Number(-i64::from(self.target(like)?.is_float()))),
            _ => self.reshape(form, values),
        }
    }

    /// The sort of the scalars of a value or a type.
    #[inline]
    pub(super) fn target(&self, like: &Datum) -> Unfolded<Sort> {
        Ok(self.shapes.sort(like)?.unwrap_or(Sort::I64))
    }

    /// Applies `f` to the scalars that stand at the same place in each of `values`.
    pub(super) fn lift(
        &mut self,
        values: &[Datum],
        f: &mut dyn FnMut(&mut Self, &[Datum]) -> Unfolded<Datum>,
    ) -> Unfolded<Datum> {
        if !values.iter().any(Datum::is_composite) {
            return f(self, values);
        }
        let opened = values.iter().map(|value| value.is_composite().then(|| self.shapes.parts(value)).transpose());
        let opened = opened.collect::<Unfolded<SmallVec<[_; 3]>>>()?;
        let count = opened.iter().flatten().map(|parts| parts.len()).max().expect("one is a composite");
        if opened.iter().flatten().any(|parts| parts.len() != count) {
            return Err("its meaning combines values of different shapes");
        }
        let part = |index: usize| {
            let at =
                values.iter().zip(&opened).map(|(whole, parts)| parts.as_ref().map_or(whole, |parts| &parts[index]));
            self.lift(&at.cloned().collect::<Data>(), f)
        };
        (0..count).map(part).collect::<Unfolded<_>>().map(Datum::Parts)
    }

    /// The last operand of a conversion gives its target.
    #[inline]
    pub(super) fn apply(&mut self, primitive: Primitive, values: &[Datum]) -> Unfolded<Datum> {
        let (values, target) = match (primitive.class(), values) {
            (Class::Convert(..) | Class::Bits, [value, like]) => {
                (std::slice::from_ref(value), Some(self.target(like)?))
            }
            _ => (values, None),
        };
        self.lift(values, &mut |this, scalars| this.apply_to_scalars(primitive, scalars, target))
    }

    fn apply_to_scalars(&mut self, primitive: Primitive, scalars: &[Datum], target: Option<Sort>) -> Unfolded<Datum> {
        let class = primitive.class();
        let alike = if class == Class::Scale { &scalars[..1] } else { scalars };
        let typed =
            alike.iter().find_map(|each| if let Datum::Lane(lane) = each { Some(lane.value.sort) } else { None });
        let takes_floats = matches!(class, Class::Float | Class::FloatTest | Class::Scale | Class::Convert(true, _));
        let sort = typed.unwrap_or(if takes_floats { Sort::Float(crate::ir::FloatKind::F64) } else { Sort::I64 });
        let (mut terms, mut poison) = ([Term::FALSE; 3], Term::FALSE);
        for (index, scalar) in scalars.iter().enumerate() {
            let lane = scalar.lane(if index < alike.len() { sort } else { Sort::I64 })?;
            (terms[index], poison) = (lane.value, self.circuit.or(poison, lane.poison));
        }
        if class == Class::Scale {
            terms[1] = self.circuit.apply(Primitive::SResize, &terms[1..2], Sort::I64)?;
        }
        let value = self.circuit.apply(primitive, &terms[..scalars.len()], target.unwrap_or(sort))?;
        let is_literal = target.is_none() && !scalars.iter().any(|each| matches!(each, Datum::Lane(_)));
        Ok(match value.bits().filter(|_| is_literal) {
            Some(bits) if value.sort.is_float() => Datum::Real(f64::from_bits(bits)),
            Some(bits) => Datum::Number(value.sort.signed(bits)),
            None => Datum::Lane(Lane { value, poison }),
        })
    }

    /// Of two literals, the result has the type of the op's.
    pub(super) fn select(&mut self, condition: &Datum, yes: Datum, no: Datum) -> Unfolded<Datum> {
        if let (Datum::Lane(Lane { value, poison: Term::FALSE }), true) = (condition, yes.is_composite())
            && let (Some(bits), true) = (value.bits(), no.is_composite())
        {
            return Ok(if bits != 0 { yes } else { no });
        }
        self.lift(&[condition.clone(), yes, no], &mut |this, scalars| {
            let sort = match (&scalars[1], &scalars[2]) {
                (Datum::Lane(lane), _) | (_, Datum::Lane(lane)) => lane.value.sort,
                _ => this.shapes.sort_of_type(*this.instance.results.first().ok_or("it has no result")?)?,
            };
            let (test, yes, no) = (scalars[0].lane(Sort::BOOL)?, scalars[1].lane(sort)?, scalars[2].lane(sort)?);
            let value = this.circuit.apply(Primitive::Select, &[test.value, yes.value, no.value], sort)?;
            let poison = this.circuit.apply(Primitive::Select, &[test.value, yes.poison, no.poison], Sort::BOOL)?;
            Ok(Datum::Lane(Lane { value, poison: this.circuit.or(test.poison, poison) }))
        })
    }

    pub(super) fn poison_if(&mut self, condition: &Datum, value: &Datum) -> Unfolded<Datum> {
        if matches!(condition, Datum::Number(0) | Datum::Lane(Lane { value: Term::FALSE, poison: Term::FALSE })) {
            return Ok(value.clone());
        }
        self.lift(&[condition.clone(), value.clone()], &mut |this, scalars| {
            let (test, lane) = (scalars[0].lane(Sort::BOOL)?, scalars[1].lane(Sort::I64)?);
            if test.value.sort != Sort::BOOL {
                return Err("its meaning does not cover these types");
            }
            let happens = this.circuit.or(test.value, test.poison);
            Ok(Datum::Lane(Lane { poison: this.circuit.or(lane.poison, happens), ..lane }))
        })
    }
}
