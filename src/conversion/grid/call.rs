//! What the values of an inlined function have become.

use crate::ir::{Body, Diagnostic, Op, Value};

/// How many calls may be inlined inside one another.
pub(crate) const DEEPEST_CALL: usize = 200;

/// One call of a function that is being inlined.
pub(crate) struct Call<'a, Item> {
    pub body: &'a Body,
    /// By the index of each value.
    pub items: Vec<Option<Item>>,
}

impl<Item> Call<'_, Item> {
    pub fn item(&self, value: Value) -> Result<&Item, Diagnostic> {
        Ok(self.items[value.index()].as_ref().ok_or("uses a value that is not computed on every path to it")?)
    }

    pub fn define(&mut self, op: Op, item: Item) {
        if let Some(result) = op.results(self.body).next() {
            self.items[result.index()] = Some(item);
        }
    }
}
