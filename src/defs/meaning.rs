//! The trees of meanings.

use super::Result;
use super::tables::{Tables, all, leak, text};
use crate::meaning::{Expr, Form, Meaning, Primitive};
use opwright_codegen::model::formula::{self, Expr as Stated};
use opwright_codegen::tablegen::Record;
use std::fmt::Debug;

/// The primitive or the form whose def is named `word`.
fn named<T: Copy + Debug>(word: &str, known: &[T], record: Record<'_>) -> Result<T> {
    let found = known.iter().find(|each| format!("{each:?}").eq_ignore_ascii_case(&word.replace('_', "")));
    found.copied().ok_or_else(|| record.error(format!("'{word}' is not a built-in word of meanings")))
}

impl Tables<'_, '_> {
    pub fn meaning(&self, meaning: &formula::Meaning, record: Record<'_>) -> Result<Meaning> {
        let folds_if = meaning.folds_if.as_ref().map(|condition| self.tree(condition, record)).transpose()?;
        Ok(Meaning::new(
            leak(self.tree(&meaning.value, record)?),
            folds_if.map(leak),
            meaning.is_elementwise,
            meaning.folds,
        ))
    }

    fn tree(&self, expr: &Stated, record: Record<'_>) -> Result<Expr> {
        let list = |items: &[Stated]| all(items.iter().map(|item| self.tree(item, record)));
        let small = |index: &usize| {
            u8::try_from(*index).map_err(|_| record.error("a meaning may bind at most 256 names at once"))
        };
        Ok(match expr {
            Stated::Operand(index) => Expr::Operand(small(index)?),
            Stated::Group(index) => Expr::Group(small(index)?),
            Stated::Attr(index) => Expr::Attr(small(index)?),
            Stated::Attached(name, path) => {
                Expr::Attached(text(name), path.as_ref().and_then(|path| self.enumeration(path)))
            }
            Stated::Result(index) => Expr::Result(small(index)?),
            Stated::Local(index) => Expr::Local(small(index)?),
            Stated::Int(value) => Expr::Int(*value),
            Stated::Real(value) => Expr::Real(value.to_bits()),
            Stated::Type(ty) => Expr::Type(self.ty(ty, record)?),
            Stated::Apply(word, operands) => Expr::Apply(named(word, Primitive::ALL, record)?, list(operands)?),
            Stated::Form(word, operands) => Expr::Form(named(word, Form::ALL, record)?, list(operands)?),
            Stated::Call(body, arguments) => Expr::Call(leak(self.tree(body, record)?), list(arguments)?),
            Stated::Cases(values, arms) => Expr::Cases(values.clone().leak(), list(arms)?),
        })
    }
}
