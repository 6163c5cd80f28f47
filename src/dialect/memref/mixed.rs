//! Lists such as `[%i, 4, %j]`: an array of numbers in which [`DYNAMIC`] stands for the next of some operands.

use crate::ensure;
use crate::ir::{DYNAMIC, Scope, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};

/// One entry.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Mixed {
    Known(i64),
    Value(Value),
}

pub(crate) fn entries(values: &[Value], numbers: &[i64]) -> Vec<Mixed> {
    let mut values = values.iter();
    let entry = |&number| {
        (number == DYNAMIC).then(|| values.next()).flatten().map_or(Mixed::Known(number), |&value| Mixed::Value(value))
    };
    numbers.iter().map(entry).collect()
}

pub(crate) fn parse_list(p: &mut Parser<'_>) -> Parsed<(Values, Vec<i64>)> {
    parse_between("[", "]", p)
}

pub(crate) fn parse_between(open: &str, close: &str, p: &mut Parser<'_>) -> Parsed<(Values, Vec<i64>)> {
    let mut values = Values::new();
    let numbers = p.list(open, close, |p| {
        if p.at("%") { p.operand().map(|value| values.push(value)).map(|()| DYNAMIC) } else { p.integer() }
    })?;
    Ok((values, numbers))
}

pub(crate) fn print_list(values: &[Value], numbers: &[i64], p: &mut Printer<'_>) {
    print_between("[", "]", values, numbers, p);
}

pub(crate) fn print_between(open: &str, close: &str, values: &[Value], numbers: &[i64], p: &mut Printer<'_>) {
    p.text(open).list(entries(values, numbers), |entry, p| match entry {
        Mixed::Known(number) => p.integer(number),
        Mixed::Value(value) => p.value(value),
    });
    p.text(close);
}

pub(crate) fn verify(values: &[Value], numbers: &[i64], _: &Scope<'_>) -> Verdict {
    let wanted = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(values.len() == wanted, "has a list with {wanted} dynamic entries, but {} operand(s) for it", values.len());
    Ok(())
}
