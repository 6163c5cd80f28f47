//! Interprets the source side of a pattern, test for test as `emit/pattern.rs` of the generator writes it.

use super::Result;
use super::hooks::values;
use super::rewriting::{Action, Term};
use super::tables::{Tables, needs_rust};
use crate::ir::{Attr, Block, Op, Type, Types, Values, predicate};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use opwright_codegen::model::field::{Arity, Field};
use opwright_codegen::model::hook::Pred;
use opwright_codegen::model::pattern::{Bound, Condition, Node, OpMatch, Pattern, Rewrite, Shape};
use opwright_codegen::tablegen::Record;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// What a variable is bound to.
#[derive(Clone, PartialEq)]
pub(super) enum Held {
    Op(Op),
    Values(Values),
    Attr(Option<Attr>),
    Types(Types),
    Blocks(Vec<Block>),
}

impl Held {
    pub fn op(&self) -> Op {
        if let Held::Op(op) = *self { op } else { unreachable!("the model has checked what each name stands for") }
    }

    fn values(&self) -> &[crate::ir::Value] {
        if let Held::Values(values) = self { values } else { &[] }
    }
}

/// One entry for each variable. That of a rule's root is the first.
pub(super) type Frame = [Held];

type Question = Box<dyn Fn(&mut Frame, &mut Rewriter<'_>) -> Outcome<bool> + Send + Sync>;

enum Test {
    /// May bind variables.
    Holds(Question),
    /// What follows is tried with these two variables as they are, and then swapped.
    EitherOrder(usize, usize),
}

/// A pattern, or a case of a choice.
pub(super) struct Program {
    variables: usize,
    /// The variables that are given.
    parameters: Vec<usize>,
    tests: Vec<Test>,
    steps: Vec<(usize, Action)>,
    replacement: Vec<Term>,
}

fn passes(tests: &[Test], frame: &mut Frame, rw: &mut Rewriter<'_>) -> Outcome<bool> {
    for (position, test) in tests.iter().enumerate() {
        match *test {
            Test::Holds(ref holds) if !holds(frame, rw)? => return Ok(false),
            Test::Holds(_) => {}
            Test::EitherOrder(a, b) => {
                if passes(&tests[position + 1..], frame, rw)? {
                    return Ok(true);
                }
                frame.swap(a, b);
                let has_passed = passes(&tests[position + 1..], frame, rw)?;
                if !has_passed {
                    frame.swap(a, b);
                }
                return Ok(has_passed);
            }
        }
    }
    Ok(true)
}

impl Program {
    /// `None` if it does not match.
    fn run(&self, given: &[Held], rw: &mut Rewriter<'_>) -> Outcome<Option<Values>> {
        let mut frame = vec![Held::Attr(None); self.variables];
        self.parameters.iter().zip(given).for_each(|(&variable, held)| frame[variable] = held.clone());
        if !passes(&self.tests, &mut frame, rw)? {
            return Ok(None);
        }
        for (variable, action) in &self.steps {
            frame[*variable] = action(&frame, rw)?;
        }
        Term::joined(&self.replacement, &frame, rw).map(Some)
    }

    pub fn apply(&self, root: Op, rw: &mut Rewriter<'_>) -> Outcome {
        let values = self.run(&[Held::Op(root)], rw)?.ok_or(NoMatch::SILENT)?;
        rw.replace_alike(root, &values)
    }
}

pub(super) struct Choice(Vec<Program>);

impl Choice {
    pub fn choose(&self, given: &[Held], rw: &mut Rewriter<'_>) -> Outcome<Values> {
        self.0.iter().find_map(|case| case.run(given, rw).transpose()).unwrap_or(Err(NoMatch::SILENT))
    }
}

/// The choices that have been compiled, by their index in the model.
pub(super) type Choices = RefCell<FxHashMap<usize, Arc<Choice>>>;

pub(super) struct Compiler<'a, 'm, 'r> {
    pub tables: &'a Tables<'m, 'r>,
    pub record: Record<'r>,
    pub variables: &'a [Bound<'r>],
    pub choices: &'a Choices,
}

fn test(holds: impl Fn(&mut Frame, &mut Rewriter<'_>) -> bool + Send + Sync + 'static) -> Test {
    Test::Holds(Box::new(move |frame, rw| Ok(holds(frame, rw))))
}

/// Binds `variable` to what `find` gives, and fails if that is nothing.
fn binding(variable: usize, find: impl Fn(&Frame, &Rewriter<'_>) -> Option<Held> + Send + Sync + 'static) -> Test {
    test(move |frame, rw| find(frame, rw).map(|held| frame[variable] = held).is_some())
}

impl Compiler<'_, '_, '_> {
    pub fn pattern(&self, pattern: &Pattern<'_>) -> Result<Program> {
        let mut tests = Vec::new();
        self.op(&pattern.source, &mut tests)?;
        self.program(vec![pattern.source.variable], tests, &pattern.conditions, &pattern.rewrite)
    }

    pub fn choice(&self, index: usize) -> Result<Arc<Choice>> {
        if let Some(known) = self.choices.borrow().get(&index) {
            return Ok(known.clone());
        }
        let (choice, mut cases) = (&self.tables.model.choices[index], Vec::new());
        for case in &choice.cases {
            let (compiler, mut tests) =
                (Compiler { record: choice.record, variables: &case.variables, ..*self }, Vec::new());
            case.parameters.iter().try_for_each(|node| compiler.node(node, &mut tests))?;
            cases.push(compiler.program(
                case.parameters.iter().map(|node| node.variable).collect(),
                tests,
                &case.conditions,
                &case.rewrite,
            )?);
        }
        Ok(self.choices.borrow_mut().entry(index).or_insert(Arc::new(Choice(cases))).clone())
    }

    fn program(
        &self,
        parameters: Vec<usize>,
        mut tests: Vec<Test>,
        conditions: &[Condition],
        rewrite: &Rewrite,
    ) -> Result<Program> {
        tests.extend(conditions.iter().map(|condition| self.condition(condition)).collect::<Result<Vec<_>>>()?);
        let steps =
            rewrite.steps.iter().map(|(variable, step)| Ok((*variable, self.step(step)?))).collect::<Result<_>>()?;
        Ok(Program {
            variables: self.variables.len(),
            parameters,
            tests,
            steps,
            replacement: self.terms(&rewrite.replacement)?,
        })
    }

    fn op(&self, matched: &OpMatch, tests: &mut Vec<Test>) -> Result<()> {
        let (op, own) = (&self.tables.model.ops[matched.op], matched.variable);
        for &(field, Node { variable, .. }) in &matched.parts {
            let count = if op.arity(field) == Arity::One { 1 } else { usize::MAX };
            tests.push(binding(variable, move |frame, rw| {
                Some(match field {
                    Field::Attr(index) => Held::Attr(frame[own].op().attr_or_default(index, rw)),
                    Field::Successor(index) => {
                        Held::Blocks(frame[own].op().successors(rw).iter().skip(index).take(count).copied().collect())
                    }
                    _ => Held::Values(values(field, frame[own].op(), rw)),
                })
            }));
        }
        tests.extend(
            matched
                .swaps
                .iter()
                .map(|&(a, b)| Test::EitherOrder(matched.parts[a].1.variable, matched.parts[b].1.variable)),
        );
        matched.parts.iter().try_for_each(|(_, node)| self.node(node, tests))
    }

    fn node(&self, node: &Node, tests: &mut Vec<Test>) -> Result<()> {
        let own = node.variable;
        tests.extend(node.same_as.map(|earlier| {
            test(move |frame, rw| match (&frame[earlier], frame[own].values()) {
                (&Held::Op(op), [value]) => value.defining_op(rw) == Some(op),
                (other, _) => *other == frame[own],
            })
        }));
        tests.extend(node.test.as_ref().map(|pred| self.constrained(own, pred)).transpose()?);
        match (&node.shape, &self.variables[own]) {
            (Shape::Op(inner), _) => {
                let def = self.tables.op(inner.op)?;
                tests.push(binding(inner.variable, move |frame, rw| {
                    frame[own].values()[0].defining_op(rw).filter(|op| op.def(rw) == def).map(Held::Op)
                }));
                self.op(inner, tests)?;
            }
            (Shape::Constant(inner), _) => {
                tests.push(binding(inner.variable, move |frame, rw| {
                    frame[own].values()[0].constant(rw).map(|attr| Held::Attr(Some(attr)))
                }));
                self.node(inner, tests)?;
            }
            (&Shape::Int(value), _) => tests.push(test(
                move |frame, _| matches!(frame[own], Held::Attr(Some(attr)) if predicate::is_int(attr, value.into())),
            )),
            (Shape::Equals(value), Bound::Attr(ty)) => {
                let expected = Held::Attr(self.tables.literal(value, ty, self.record)?);
                tests.push(test(move |frame, _| frame[own] == expected));
            }
            (Shape::List(items), _) => {
                let count = items.len();
                tests.push(test(move |frame, _| frame[own].values().len() == count));
                for (index, item) in items.iter().enumerate() {
                    tests.push(binding(item.variable, move |frame, _| {
                        Some(Held::Values(frame[own].values()[index..=index].into()))
                    }));
                }
                items.iter().try_for_each(|item| self.node(item, tests))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether an attribute, or the type of each value, passes.
    fn constrained(&self, variable: usize, pred: &Pred) -> Result<Test> {
        if matches!(self.variables[variable], Bound::Attr(_) | Bound::Constant) {
            let holds = self.tables.test::<Attr>(pred, self.record)?;
            return Ok(test(move |frame, _| matches!(frame[variable], Held::Attr(Some(attr)) if holds(attr))));
        }
        let (holds, term) = (self.tables.test::<Type>(pred, self.record)?, Term::Variable(variable, false));
        Ok(Test::Holds(Box::new(move |frame, rw| Ok(term.types(frame, rw)?.into_iter().all(&holds)))))
    }

    fn condition(&self, condition: &Condition) -> Result<Test> {
        let (a, b) = match condition {
            Condition::Type(pred, variable) | Condition::Attr(pred, variable) => {
                return self.constrained(*variable, pred);
            }
            Condition::SameType(a, b) | Condition::Narrower(a, b) => (self.term(a)?, self.term(b)?),
            Condition::Where(call, terms) => match (&*call.hook.path, &terms[..]) {
                ("opwright::rewrite::constant::same_type", [a, b]) => (self.term(a)?, self.term(b)?),
                (path, _) => return Err(needs_rust(self.record, path)),
            },
        };
        Ok(Test::Holds(match condition {
            Condition::Narrower(..) => Box::new(move |frame, rw| Ok(a.width(frame, rw)? < b.width(frame, rw)?)),
            _ => Box::new(move |frame, rw| Ok(a.ty(frame, rw)? == b.ty(frame, rw)?)),
        }))
    }
}
