//! The `arith` dialect.

use super::range::{IntRange, RangeQuery};
use crate::ensure;
use crate::ir::{Attr, Body, Builder, Enum, Scope, Type, Value, Verdict};
use crate::rewrite::Rewriter;
use crate::text::{Parsed, Parser, Printer};
use std::cmp::Ordering;

crate::generated!("dialect.arith");

fn is_constant_type(ty: Type) -> bool {
    !ty.element().is_signed() && !ty.element().is_unsigned()
}

/// Builds the `arith.constant` of `value`, if that has the type `ty`. Other dialects' folds may use it too.
pub fn materialize(value: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<Value> {
    (value.ty() == Some(ty) && is_constant_type(ty)).then(|| ConstantOp::build(value, builder).result(builder))
}

/// The constant with the low bits of `value`, of an integer or index type or a vector of one.
pub(crate) fn int(ty: Type, value: i128, builder: &mut Builder<'_>) -> Value {
    ConstantOp::build(Attr::int_wrapping(ty, value), builder).result(builder)
}

fn verify_constant(op: ConstantOp, scope: &Scope<'_>) -> Verdict {
    let ty = op.result(scope).ty(scope);
    ensure!(!ty.is_integer() || is_constant_type(ty), "must give a signless integer, not '{ty}'");
    Ok(())
}

fn verify_widths(input: Value, output: Value, expected: Ordering, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (input.ty(scope), output.ty(scope));
    let relation = match expected {
        Ordering::Less => "narrower than",
        Ordering::Equal => "as wide as",
        Ordering::Greater => "wider than",
    };
    ensure!(
        to.element().width().cmp(&from.element().width()) == expected,
        "result '{to}' must be {relation} the operand '{from}'"
    );
    Ok(())
}

pub(crate) fn verify_index_cast(input: Value, output: Value, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (input.ty(scope), output.ty(scope));
    ensure!(
        (from.element() == Type::INDEX) != (to.element() == Type::INDEX),
        "must cast to or from index, not '{from}' to '{to}'"
    );
    Ok(())
}

fn verify_select(op: SelectOp, scope: &Scope<'_>) -> Verdict {
    let (condition, result) = (op.condition(scope).ty(scope), op.result(scope).ty(scope));
    ensure!(
        condition == Type::I1 || condition == result.with_element(Type::I1),
        "cannot choose among '{result}' by '{condition}'"
    );
    Ok(())
}

fn parse_select_types(parser: &mut Parser<'_>) -> Parsed<(Type, Type)> {
    let first = parser.ty()?;
    Ok(if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) })
}

fn print_select_types(condition: Type, result: Type, printer: &mut Printer<'_>) {
    if condition != Type::I1 {
        printer.ty(condition).text(", ");
    }
    printer.ty(result);
}

fn parse_rounding(parser: &mut Parser<'_>) -> Parsed<Option<RoundingMode>> {
    parser.peek_keyword().filter(|&word| word != "fastmath").map(|_| parser.enumerant()).transpose()
}

fn print_rounding(mode: Option<RoundingMode>, printer: &mut Printer<'_>) {
    mode.into_iter().fold(printer, |printer, mode| printer.enumerant(mode));
}

fn is_variable(value: Value, rewriter: &Rewriter<'_>) -> bool {
    value.constant(rewriter).is_none()
}

impl CmpIPredicate {
    pub(crate) fn is_signed(self) -> bool {
        (Self::Slt.value()..=Self::Sge.value()).contains(&self.value())
    }

    pub(crate) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            _ => order.is_ge(),
        }
    }
}

fn compare_ranges(predicate: CmpIPredicate, _: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
    let &[a, b] = query.operands else { return None };
    let decide = |a: (i128, i128), b: (i128, i128)| {
        let possible =
            [(Ordering::Less, a.0 < b.1), (Ordering::Equal, a.0 <= b.1 && b.0 <= a.1), (Ordering::Greater, a.1 > b.0)];
        let mut answers = possible.into_iter().filter(|order| order.1).map(|order| predicate.holds(order.0));
        answers.next().filter(|&first| answers.all(|answer| answer == first))
    };
    let is_equality = matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne);
    let signed = decide(a.signed(), b.signed()).filter(|_| predicate.is_signed() || is_equality);
    let answer = signed.or_else(|| decide(a.unsigned(), b.unsigned()).filter(|_| !predicate.is_signed()))?;
    Some(IntRange::wrapping(1, answer.into(), answer.into()))
}

/// The number `value` as a `ty`. `None` if no one op converts so.
pub(crate) fn convert(value: Value, ty: Type, is_unsigned: bool, b: &mut Builder<'_>) -> Option<Value> {
    use crate::ir::{OpClass, OpState};
    let from = value.ty(b);
    let either = |unsigned, signed| if is_unsigned { unsigned } else { signed };
    let def = match (from.is_float(), ty.is_float()) {
        _ if from == ty => return Some(value),
        (false, false) if from == Type::INDEX || ty == Type::INDEX => IndexCastOp::def(),
        (false, false) if from.width()? < ty.width()? => either(ExtUIOp::def(), ExtSIOp::def()),
        (false, false) if from.width()? > ty.width()? => TruncIOp::def(),
        (true, true) if from.width()? < ty.width()? => ExtFOp::def(),
        (true, true) if from.width()? > ty.width()? => TruncFOp::def(),
        (false, true) if from.is_integer() => either(UIToFPOp::def(), SIToFPOp::def()),
        (true, false) if ty.is_integer() => either(FPToUIOp::def(), FPToSIOp::def()),
        _ => return None,
    };
    Some(b.insert(OpState::new(def).operands(&[value]).results(&[ty])).result(0, b))
}

/// The value that changes nothing when `def` combines it with another.
pub(crate) fn neutral(def: &crate::ir::OpDef, ty: Type) -> Option<Attr> {
    use crate::ir::OpClass;
    let least = -1i128 << (ty.element().storage_width()?.clamp(1, 128) - 1);
    let floats = [
        (AddFOp::def(), -0.0),
        (MulFOp::def(), 1.0),
        (MaximumFOp::def(), f64::NEG_INFINITY),
        (MinimumFOp::def(), f64::INFINITY),
        (MaxNumFOp::def(), f64::NAN),
        (MinNumFOp::def(), f64::NAN),
    ];
    let integers = [
        (MulIOp::def(), 1),
        (AndIOp::def(), -1),
        (MinUIOp::def(), -1),
        (MaxSIOp::def(), least),
        (MinSIOp::def(), !least),
    ];
    Some(match floats.iter().find(|row| row.0 == def) {
        Some(row) => Attr::float(ty, row.1)?,
        None => Attr::int_wrapping(ty, integers.iter().find(|row| row.0 == def).map_or(0, |row| row.1)),
    })
}
