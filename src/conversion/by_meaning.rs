//! The lowering of an op that has a meaning and no rule.
//!
//! The meaning is unfolded into primitives on scalars. Each becomes an op whose own meaning is that primitive, and
//! which the conversion can take further. A primitive that no op means is written with others.

use crate::dialect::spirv::{self, CompositeConstructOp, CompositeExtractOp};
use crate::ensure;
use crate::ir::{Arity, Attr, Dialect, Op, OpDef, OpState, Presence, Type, TypeKind, Types, Value, lean};
use crate::meaning::circuit::{Circuit, Node, Precision, Term};
use crate::meaning::datum::{Datum, Lane, Shapes};
use crate::meaning::unfold::{Data, Instance, Unfolder};
use crate::meaning::{Meaning, Primitive, Sort, Unfolded, tape};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{LazyLock, Mutex};

/// The `spirv` type that stands for one of the op's.
type SpirvType = fn(&Rewriter<'_>, Type) -> Outcome<Type>;

/// Replaces `op` with ops of `dialects`, of which the earlier are preferred.
pub(super) fn expand(op: Op, spirv_type: SpirvType, dialects: &[&'static Dialect], rw: &mut Rewriter<'_>) -> Outcome {
    let instance = Instance::of(op, rw);
    Meaning::of(instance.def).filter(|_| !rw.has_rules_for(instance.def)).ok_or(NoMatch::SILENT)?;
    let mut shapes = Shapes::of(instance.def.dialect);
    if let Ok(Some(width)) = spirv_type(rw, Type::INDEX).map(Type::width) {
        shapes.index_width = width as u8;
    }
    let (circuit, values, guarded) = Default::default();
    let mut expansion = Expansion { circuit, values, guarded, spirv_type, dialects, rw };
    let mut operands = Data::new();
    for value in op.operands(expansion.rw).to_vec() {
        operands.push(expansion.operand(value, shapes)?);
    }
    let results = Unfolder::new(&mut expansion.circuit, shapes, &instance, &operands).results()?;
    let mut replacements = Vec::new();
    for (result, &ty) in results.iter().zip(&instance.results) {
        let terms: Vec<_> = shapes.lanes(result)?.iter().map(|lane| lane.value).collect();
        replacements.push(expansion.result(&terms, ty)?);
    }
    rw.replace(op, &replacements)
}

/// A result of an op that is a primitive of its operands.
#[derive(Clone, Copy)]
struct Match {
    def: &'static OpDef,
    result: usize,
    /// Whether it is never poison or undefined.
    is_total: bool,
}

fn matches_in(dialect: &'static Dialect, primitive: Primitive, operands: &[Sort], to: Sort) -> Vec<Match> {
    type Key = (&'static str, Primitive, Vec<Sort>, Sort);
    static KNOWN: LazyLock<Mutex<FxHashMap<Key, Vec<Match>>>> = LazyLock::new(Default::default);
    let matched = |def: &'static OpDef| {
        let mut circuit = Circuit::default();
        let inputs: Vec<_> = operands.iter().map(|&sort| circuit.input(sort)).collect();
        let wanted = circuit.apply(primitive, &inputs, to).ok()?;
        let inputs: Data = inputs.into_iter().map(|input| Datum::Lane(Lane::of(input))).collect();
        let mut instance = Instance::plain(def, type_of(to).ok()?);
        instance.results = Types::from_elem(instance.results[0], def.results.len());
        let mut unfolder = Unfolder::new(&mut circuit, Shapes::of(dialect), &instance, &inputs);
        let (results, undefined) = (unfolder.results().ok()?, unfolder.undefined);
        let lanes = results.iter().map(|result| result.lane(to).ok()).collect::<Option<Vec<_>>>()?;
        let result = lanes.iter().position(|lane| lane.value == wanted)?;
        let is_total = [undefined, lanes[result].poison] == [Term::FALSE; 2];
        (!circuit.has_chosen && circuit.precision != Precision::Rough).then_some(Match { def, result, is_total })
    };
    let is_plain = |def: &&OpDef| {
        def.operands.len() == operands.len()
            && def.operands.iter().all(|operand| operand.arity == Arity::One)
            && def.attrs.iter().all(|attr| !matches!(attr.presence, Presence::Required))
    };
    let mut known = KNOWN.lock().expect("unfolding does not panic");
    let entry = known.entry((dialect.name, primitive, operands.to_vec(), to));
    entry.or_insert_with(|| dialect.ops.iter().copied().filter(is_plain).filter_map(matched).collect()).clone()
}

fn type_of(sort: Sort) -> Unfolded<Type> {
    match sort {
        Sort::Int(width) => Ok(Type::int(width.into())),
        Sort::Float(kind) => Ok(Type::get(TypeKind::Float(kind))),
        Sort::Opaque => Err("it has no rule, and its meaning is not one of numbers"),
    }
}

struct Expansion<'a, 'r> {
    circuit: Circuit,
    values: FxHashMap<Term, Value>,
    /// The divisions and shifts whose second operand is known to be in range.
    guarded: FxHashSet<Term>,
    spirv_type: SpirvType,
    dialects: &'a [&'static Dialect],
    rw: &'a mut Rewriter<'r>,
}

impl Expansion<'_, '_> {
    /// The type of a sort, which the target must hold as it is.
    fn scalar(&self, sort: Sort) -> Outcome<Type> {
        let ty = type_of(sort)?;
        ensure!((self.spirv_type)(self.rw, ty).ok() == Some(ty), "it has no rule, and its meaning needs '{ty}'");
        Ok(ty)
    }

    /// The same bits, with another signedness if need be.
    fn cast(&mut self, value: Value, ty: Type) -> Outcome<Value> {
        let own = value.ty(self.rw);
        ensure!(own.is_scalar() && own.width() == ty.width(), "it has no rule, and its meaning is not about '{own}'");
        Ok(if own == ty { value } else { self.rw.emit::<spirv::BitcastOp>(ty, &[value]) })
    }

    fn scatter(&mut self, whole: Value, scalars: &mut Vec<Value>) {
        let ty = whole.ty(self.rw);
        let Some(count) = spirv::part_count(ty) else { return scalars.push(whole) };
        for (index, part) in (0..count).filter_map(|index| spirv::part_type(ty, index)).enumerate() {
            let part = CompositeExtractOp::build(part, whole, &[index as i64], self.rw).component(self.rw);
            self.scatter(part, scalars);
        }
    }

    fn operand(&mut self, value: Value, shapes: Shapes) -> Outcome<Datum> {
        let (ty, mut inputs, mut scalars) = (value.ty(self.rw), Vec::new(), Vec::new());
        let datum = shapes.filled(ty, &mut |sort| {
            inputs.push(self.circuit.input(sort));
            Ok(Lane::of(inputs[inputs.len() - 1]))
        })?;
        let value = if (self.spirv_type)(self.rw, ty)? == ty { value } else { self.rw.converted(value)? };
        self.scatter(value, &mut scalars);
        ensure!(scalars.len() == inputs.len(), "it has no rule, and its meaning is not about '{ty}'");
        for (input, scalar) in inputs.into_iter().zip(scalars) {
            let scalar = self.cast(scalar, self.scalar(input.sort)?)?;
            self.values.insert(input, scalar);
        }
        Ok(datum)
    }

    fn result(&mut self, terms: &[Term], ty: Type) -> Outcome<Value> {
        // In the order of the nodes, so that `value` recurses no deeper than a formula.
        for (node, _) in tape::needed(&self.circuit, terms).into_iter().enumerate().filter(|node| node.1) {
            self.value(self.circuit.term(node))?;
        }
        self.gather((self.spirv_type)(self.rw, ty)?, &mut terms.iter())
    }

    fn gather(&mut self, ty: Type, terms: &mut std::slice::Iter<'_, Term>) -> Outcome<Value> {
        let Some(count) = spirv::part_count(ty) else {
            let value = self.value(*terms.next().ok_or(NoMatch::SILENT)?)?;
            return self.cast(value, ty);
        };
        let parts = (0..count).filter_map(|index| spirv::part_type(ty, index)).map(|part| self.gather(part, terms));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        Ok(CompositeConstructOp::build(ty, &parts, self.rw).result(self.rw))
    }

    fn value(&mut self, term: Term) -> Outcome<Value> {
        if let Some(&value) = self.values.get(&term) {
            return Ok(value);
        }
        let ty = self.scalar(term.sort)?;
        let value = match (term.bits(), term.node().map(|node| self.circuit.nodes[node].0)) {
            (Some(bits), _) => spirv::ConstantOp::build(ty, Attr::from_bits(ty, &[bits]), self.rw).constant(self.rw),
            (_, Some(Node::Apply(primitive, operands))) => self.applied(term, primitive, operands)?,
            _ => unreachable!("each input has its value"),
        };
        self.values.insert(term, value);
        Ok(value)
    }

    fn applied(&mut self, term: Term, primitive: Primitive, terms: [Term; 3]) -> Outcome<Value> {
        use Primitive::*;
        let operands = &terms[..primitive.arity()];
        let sorts: Vec<_> = operands.iter().map(|operand| operand.sort).collect();
        // A device gives some float for any floats, and what does not fit an integer has no meaning.
        let may_be_partial = self.guarded.contains(&term) || sorts[0].is_float();
        let matches = self.dialects.iter().flat_map(|dialect| matches_in(dialect, primitive, &sorts, term.sort));
        let mut matches: Vec<_> = matches.filter(|found| found.is_total || may_be_partial).collect();
        lean::sort_by_key(&mut matches, |found| !found.is_total);
        let values = operands.iter().map(|&operand| self.value(operand)).collect::<Outcome<Vec<_>>>()?;
        for Match { def, result, .. } in matches {
            let types = vec![type_of(term.sort)?; def.results.len()];
            let op = self.rw.insert(OpState::new(def).operands(&values).results(&types));
            let verifies = || def.verify.is_none_or(|verify| verify(op, &self.rw.scope()).is_ok());
            if op.check_declaration(self.rw).is_ok() && verifies() && self.rw.can_convert(op) {
                return Ok(op.result(result, self.rw));
            }
            self.rw.erase(op);
        }
        if primitive == BitsAs {
            let ty = self.scalar(term.sort)?;
            return self.cast(values[0], ty);
        }
        let was_guarded = self.guarded.contains(&term) && matches!(primitive, UDiv | URem | IShl | UShr | SShr);
        match self.formula(primitive, terms, term.sort) {
            Ok(other) if !was_guarded => self.value(other),
            _ => Err(format!(
                "it has no rule, and the target has no op for the {primitive:?} from '{}' to '{}' in its meaning",
                values[0].ty(self.rw),
                type_of(term.sort)?
            )
            .into()),
        }
    }

    fn guard(&mut self, primitive: Primitive, operands: [Term; 2]) -> Unfolded<Term> {
        let term = self.circuit.apply(primitive, &operands, operands[0].sort)?;
        self.guarded.insert(term);
        Ok(term)
    }

    /// A primitive in terms of others.
    fn formula(&mut self, primitive: Primitive, [a, b, c]: [Term; 3], to: Sort) -> Unfolded<Term> {
        use Primitive::*;
        let (sort, width) = (a.sort, a.sort.width());
        let bits = Sort::Int(width as u8);
        let number = |number: u64| Term::known(bits, number);
        macro_rules! f {
            ($primitive:expr, $($operand:expr),+ $(; $to:expr)?) => {{
                let operands = [$($operand),+];
                self.circuit.apply($primitive, &operands, [$($to,)? sort][0])?
            }};
        }
        let (zero, sign) = (number(0), number(1 << (width - 1)));
        Ok(match primitive {
            UResize if sort == Sort::BOOL => f!(Select, a, Term::known(to, 1), Term::known(to, 0)),
            SResize if sort == Sort::BOOL => f!(Select, a, Term::known(to, u64::MAX), Term::known(to, 0)),
            UResize | SResize if to == Sort::BOOL => f!(IEq, f!(IAnd, a, number(1)), number(1)),
            IXor | IAdd | ISub if sort == Sort::BOOL => f!(Select, a, f!(INot, b), b),
            IEq if sort == Sort::BOOL => f!(Select, a, b, f!(INot, b)),
            Select if b.sort == Sort::BOOL => f!(IOr, f!(IAnd, a, b), f!(IAnd, f!(INot, a), c)),
            UDiv | URem => {
                let is_zero = f!(IEq, b, zero);
                let divisor = f!(Select, is_zero, number(1), b);
                let by_zero = if primitive == UDiv { number(u64::MAX) } else { a };
                f!(Select, is_zero, by_zero, self.guard(primitive, [a, divisor])?)
            }
            SDiv | SRem => {
                let mut negated_if = |test: Term, x: Term| -> Unfolded<Term> {
                    Ok(f!(Select, f!(SLt, test, zero), f!(ISub, zero, x), x))
                };
                let sizes = [negated_if(a, a)?, negated_if(b, b)?];
                let (size, test) = match primitive {
                    SDiv => (f!(UDiv, sizes[0], sizes[1]), f!(IXor, a, b)),
                    _ => (f!(URem, sizes[0], sizes[1]), a),
                };
                f!(Select, f!(SLt, test, zero), f!(ISub, zero, size), size)
            }
            IShl | UShr | SShr => {
                let fits = f!(ULt, b, number(width.into()));
                let count = f!(Select, fits, b, number((width - 1).into()));
                let shifted = self.guard(primitive, [a, count])?;
                if primitive == SShr { shifted } else { f!(Select, fits, shifted, zero) }
            }
            IPow => (0..width).rev().try_fold(number(1), |power, bit| -> Unfolded<Term> {
                let is_clear = f!(IEq, f!(IAnd, b, number(1 << bit)), zero);
                Ok(f!(IMul, f!(IMul, power, power), f!(Select, is_clear, number(1), a)))
            })?,
            UMulHigh if width % 2 == 0 => {
                let (half, mask) = (number((width / 2).into()), number((1 << (width / 2)) - 1));
                let (a0, a1, b0, b1) = (f!(IAnd, a, mask), f!(UShr, a, half), f!(IAnd, b, mask), f!(UShr, b, half));
                let first = f!(IAdd, f!(IMul, a1, b0), f!(UShr, f!(IMul, a0, b0), half));
                let second = f!(IAdd, f!(IMul, a0, b1), f!(IAnd, first, mask));
                f!(IAdd, f!(IMul, a1, b1), f!(IAdd, f!(UShr, first, half), f!(UShr, second, half)))
            }
            SMulHigh => {
                let excess = f!(IAdd, f!(Select, f!(SLt, a, zero), b, zero), f!(Select, f!(SLt, b, zero), a, zero));
                f!(ISub, f!(UMulHigh, a, b), excess)
            }
            ILeadingZeros => {
                let mut smeared = a;
                for shift in (0..6).map(|step| 1 << step).filter(|&shift| shift < u64::from(width)) {
                    smeared = f!(IOr, smeared, f!(UShr, smeared, number(shift)));
                }
                f!(IOnes, f!(INot, smeared))
            }
            FCopySign => {
                let (size, other) = (f!(BitsAs, f!(FAbs, a); bits), f!(BitsAs, b; bits));
                f!(BitsAs, f!(IOr, size, f!(IAnd, other, sign)))
            }
            FIsSubnormal => {
                let Sort::Float(kind) = sort else { unreachable!("the sorts of a primitive are checked") };
                let least = number(sort.encode(kind.least_normal()) - 1);
                f!(ULt, f!(ISub, f!(BitsAs, f!(FAbs, a); bits), number(1)), least)
            }
            FNextUp => {
                let (own, is_negative) = (f!(BitsAs, a; bits), f!(ULt, sign, f!(BitsAs, a; bits)));
                let next = f!(
                    Select,
                    is_negative,
                    f!(ISub, own, number(1)),
                    f!(IAdd, f!(IAnd, own, f!(INot, sign)), number(1))
                );
                f!(Select, f!(FLt, a, Term::known(sort, sort.encode(f64::INFINITY))), f!(BitsAs, next), a)
            }
            _ => return Err("there is no formula"),
        })
    }
}
