//! The typing rules of the bang operators.

use super::Evaluator;
use super::print::described;
use super::resolve::Stage;
use super::term::Term;
use super::types::Type;
use crate::diagnostic::Error;
use crate::tablegen::Result;
use crate::tablegen::ast::{Expression, ExpressionKind, Operator};

/// What an operand may be: its description, and the test of its type.
#[derive(Clone, Copy)]
struct Expect(&'static str, fn(Type) -> bool);

const ANYTHING: Expect = Expect("anything", |_| true);
const TYPED: Expect = Expect("a value", |ty| ty != Type::Any);
const NUMBER: Expect = Expect("a number", |ty| ty.is_numeric());
const STRING: Expect = Expect("a string", |ty| ty == Type::String);
const DAG: Expect = Expect("a dag", |ty| ty == Type::Dag);
const LIST: Expect = Expect("a list", |ty| matches!(ty, Type::List(_)));
const RECORD: Expect = Expect("a record", |ty| matches!(ty, Type::Record(_)));
const KEY: Expect = Expect("an index or a name", |ty| ty.is_numeric() || ty == Type::String);
const LABEL: Expect = Expect("a string or `?`", |ty| matches!(ty, Type::String | Type::Any));
const LABELS: Expect = Expect("a list of strings or `?`", |ty| matches!(ty, Type::List(Type::String) | Type::Any));
const ARGUMENTS: Expect = Expect("a list or `?`", |ty| matches!(ty, Type::List(_) | Type::Any));
const SEQUENCE: Expect = Expect("a list or a dag", |ty| matches!(ty, Type::List(_) | Type::Dag));
const SIZED: Expect = Expect("a string, a list or a dag", |ty| matches!(ty, Type::String | Type::List(_) | Type::Dag));
const ORDERED: Expect = Expect("a number or a string", KEY.1);
const COMPARABLE: Expect = Expect("a number, a string or a record", |ty| KEY.1(ty) || RECORD.1(ty));
const PRINTABLES: Expect = Expect("a list of strings or numbers", |ty| ty.element().is_some_and(KEY.1));
const BOUND: Expect = Expect("a number or a list", |ty| ty.is_numeric() || LIST.1(ty));

/// What the operands must be, the last entry standing for any further ones, and the result type where it is fixed.
fn signature<'a>(operator: Operator, written: Type<'a>) -> (&'static [Expect], Type<'a>) {
    use Operator::*;
    match operator {
        Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl | Not | LogTwo => (&[NUMBER], Type::Int),
        Eq | Ne => (&[COMPARABLE], Type::Bit),
        Lt | Le | Gt | Ge => (&[ORDERED], Type::Bit),
        Match => (&[STRING], Type::Bit),
        StrConcat | ToLower | ToUpper => (&[STRING], Type::String),
        Substr => (&[STRING, NUMBER], Type::String),
        Find => (&[STRING, STRING, NUMBER], Type::Int),
        Interleave => (&[PRINTABLES, STRING], Type::String),
        Repr => (&[ANYTHING], Type::String),
        Size | Empty => (&[SIZED], Type::Int),
        IsA | Initialized => (&[ANYTHING], Type::Int),
        Exists => (&[STRING], Type::Int),
        Cast => (&[ANYTHING], written),
        Range => (&[BOUND, NUMBER], Type::INT_LIST),
        Con => (&[DAG], Type::Dag),
        Dag => (&[ANYTHING, ARGUMENTS, LABELS], Type::Dag),
        GetDagOp => (&[DAG], if written == Type::Any { Type::ANY_RECORD } else { written }),
        GetDagOpName => (&[DAG], Type::String),
        GetDagArg => (&[DAG, KEY], written),
        GetDagName => (&[DAG, NUMBER], Type::String),
        SetDagOp => (&[DAG, RECORD], Type::Dag),
        SetDagOpName => (&[DAG, LABEL], Type::Dag),
        SetDagArg => (&[DAG, KEY, ANYTHING], Type::Dag),
        SetDagName => (&[DAG, KEY, LABEL], Type::Dag),
        Instances => (&[STRING], Type::Any),
        Head | Tail | ListFlatten | ListConcat | ListRemove => (&[LIST], Type::Any),
        ListSplat => (&[TYPED, NUMBER], Type::Any),
        Subst => (&[ANYTHING, ANYTHING, TYPED], Type::Any),
        If | Cond | Foreach | Filter | Foldl | Element | Slice | Span => (&[ANYTHING], Type::Any),
    }
}

impl<'a> Evaluator<'a> {
    fn operand(
        &mut self,
        operator: Operator,
        expression: &Expression<'a>,
        hint: Type<'a>,
        expect: Expect,
    ) -> Result<Term<'a>> {
        let value = self.value(expression, hint)?;
        if expect.1(value.ty) {
            return Ok(value);
        }
        let message = format!("`{}` expects {} here, found {}", operator.spelling(), expect.0, described(value));
        Err(self.error_at(expression.at, message))
    }

    /// The parser has checked the number of operands. `written` is the type in angle brackets.
    pub(super) fn operation(
        &mut self,
        operator: Operator,
        written: Type<'a>,
        operands: &[Expression<'a>],
        hint: Type<'a>,
    ) -> Result<Term<'a>> {
        use Operator::*;
        if matches!(operator, Foreach | Filter | Foldl) {
            return self.iteration(operator, operands, hint);
        }
        if matches!(operator, Exists | Instances | GetDagOp) && !matches!(written, Type::Record(_) | Type::Any) {
            return Err(self.error(format!("`{}` needs a class, found `{written}`", operator.spelling())));
        }
        let (expected, fixed) = signature(operator, written);
        let mut values: Vec<Term> = Vec::with_capacity(operands.len());
        for (index, operand) in operands.iter().enumerate() {
            let hint = match (operator, index) {
                (ListConcat | ListRemove, 1..) => values[0].ty,
                (If, 2) if hint == Type::Any => values[1].ty,
                (If, 1..) | (Cond | ListConcat | ListRemove | Subst | Tail, _) => hint,
                (ListSplat, 0) => hint.element().unwrap_or(Type::Any),
                _ => Type::Any,
            };
            values.push(self.operand(operator, operand, hint, expected[index.min(expected.len() - 1)])?);
        }
        self.fill_in_defaults(operator, &mut values)?;
        let ty = match operator {
            Eq | Ne | Lt | Le | Gt | Ge => self.unify(operator, values.iter()).map(|_| fixed)?,
            If => self.unify(operator, values[1..].iter())?,
            Cond => self.unify(operator, values.iter().skip(1).step_by(2))?,
            ListConcat | ListRemove => self.unify(operator, values.iter())?,
            Head => values[0].ty.element().unwrap_or(Type::Any),
            Tail => values[0].ty,
            ListFlatten => values[0].ty.element().filter(|inner| inner.element().is_some()).unwrap_or(values[0].ty),
            ListSplat => self.list_type(values[0].ty)?,
            Instances => self.list_type(written)?,
            Subst => values[2].ty,
            _ => fixed,
        };
        match operator {
            Add | Mul | And | Or | Xor | Con | ListConcat | StrConcat => self.chain_of(operator, &values, ty),
            IsA | Exists | Instances => self.apply(operator, written, &values, ty, Stage::Early),
            _ => self.apply_now(operator, &values, ty),
        }
    }

    fn fill_in_defaults(&mut self, operator: Operator, values: &mut Vec<Term<'a>>) -> Result<()> {
        match (operator, &values[..]) {
            (Operator::Substr, [_, _]) => values.push(self.terms.int(i64::MAX)),
            (Operator::Find, [_, _]) => values.push(self.terms.int(0)),
            (Operator::Instances, []) => values.push(self.terms.string(".*")),
            (Operator::Range, &[mut end]) => {
                if !end.ty.is_numeric() {
                    end = self.apply_now(Operator::Size, &[end], Type::Int)?;
                }
                *values = vec![self.terms.int(0), end, self.terms.int(1)];
            }
            (Operator::Range, [list, ..]) if !list.ty.is_numeric() => {
                return Err(self.error("`!range` of a list takes no other operands"));
            }
            (Operator::Range, [_, _]) => values.push(self.terms.int(1)),
            (Operator::Dag, [_, arguments, labels]) if arguments.is_unset() && labels.is_unset() => {
                return Err(self.error("`!dag` needs arguments or names: both are `?`"));
            }
            _ => {}
        }
        Ok(())
    }

    fn unify<'v>(&self, operator: Operator, mut values: impl Iterator<Item = &'v Term<'a>>) -> Result<Type<'a>>
    where
        'a: 'v,
    {
        let ty = values.try_fold(Type::Any, |ty, &value| {
            self.common_type(ty, value.ty).ok_or_else(|| self.mismatch(operator, ty, value))
        })?;
        if ty == Type::Any {
            return Err(
                self.error(format!("the type of this `{}` is unknown: every value is `?`", operator.spelling()))
            );
        }
        Ok(ty)
    }

    fn mismatch(&self, operator: Operator, ty: Type<'a>, value: Term<'a>) -> Error {
        self.error(format!("`{}` expects a value of type `{ty}`, found {}", operator.spelling(), described(value)))
    }

    /// A binary operator over one or more values, nested to the right.
    pub(super) fn chain_of(&mut self, operator: Operator, values: &[Term<'a>], ty: Type<'a>) -> Result<Term<'a>> {
        let (rest, last) = values.split_at(values.len() - 1);
        rest.iter().try_rfold(last[0], |right, &left| self.apply_now(operator, &[left, right], ty))
    }

    pub(super) fn apply_now(&mut self, operator: Operator, operands: &[Term<'a>], ty: Type<'a>) -> Result<Term<'a>> {
        let term = self.apply(operator, Type::Any, operands, ty, Stage::Early)?;
        self.check_term(term)?;
        Ok(term)
    }

    /// Brings a variable that an operator binds into scope.
    fn binder(&mut self, expression: &Expression<'a>, ty: Type<'a>) -> Result<Term<'a>> {
        let ExpressionKind::Identifier(name) = expression.kind else {
            return Err(self.error_at(expression.at, "expected the name of a variable"));
        };
        let is_field = self.current.is_some_and(|record| self.records[record].field(name).is_some());
        if is_field || self.scopes.last().is_some_and(|scope| scope.parameters.contains_key(&name)) {
            return Err(self.error_at(expression.at, format!("`{name}` is already defined: choose another name")));
        }
        let variable = self.introduce(name, ty);
        Ok(self.terms.variable(variable, ty))
    }

    fn iteration(&mut self, operator: Operator, operands: &[Expression<'a>], hint: Type<'a>) -> Result<Term<'a>> {
        let sequence = |this: &mut Self| {
            let expect = if operator == Operator::Foreach { SEQUENCE } else { LIST };
            this.operand(operator, &operands[1], Type::Any, expect).map(|it| (it, it.ty.element().unwrap_or(it.ty)))
        };
        if let [start, _, total, item, body] = operands {
            let start = self.operand(operator, start, Type::Any, TYPED)?;
            let (list, element) = sequence(self)?;
            let values = self.scoped(None, |this| {
                let (total, item) = (this.binder(total, start.ty)?, this.binder(item, element)?);
                Ok([start, list, total, item, this.operand(operator, body, start.ty, TYPED)?])
            })?;
            if !self.is_a(values[4].ty, start.ty) {
                return Err(self.mismatch(operator, start.ty, values[4]));
            }
            return self.apply_now(operator, &values, start.ty);
        }
        let (list, element) = sequence(self)?;
        let values = self.scoped(None, |this| {
            let item = this.binder(&operands[0], element)?;
            let expect = if operator == Operator::Filter { NUMBER } else { TYPED };
            Ok([item, list, this.operand(operator, &operands[2], hint.element().unwrap_or(Type::Any), expect)?])
        })?;
        let maps_list = operator == Operator::Foreach && list.ty != Type::Dag;
        let ty = if maps_list { self.list_type(values[2].ty)? } else { list.ty };
        self.apply_now(operator, &values, ty)
    }
}
