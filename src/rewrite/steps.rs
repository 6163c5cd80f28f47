//! The steps that generated rules are made of. They are calls, since a thousand rules would each hold a copy.

use super::{Outcome, Rewriter};
use crate::ir::{Attr, Op, OpDef, Type, Value};

#[doc(hidden)]
impl Rewriter<'_> {
    #[inline(never)]
    pub fn operand_of(&self, op: Op, index: usize) -> Value {
        op.operand(index, self)
    }

    #[inline(never)]
    pub fn result_of(&self, op: Op, index: usize) -> Value {
        op.result(index, self)
    }

    #[inline(never)]
    pub fn attr_of(&self, op: Op, index: usize) -> Option<Attr> {
        op.attr_or_default(index, self)
    }

    /// Its type as it stands, whatever it becomes.
    #[inline(never)]
    pub fn own_type_of(&self, value: Value) -> Type {
        value.ty(self)
    }

    #[inline(never)]
    pub fn constant_of(&self, value: Value) -> Option<Attr> {
        value.constant(self)
    }

    /// The op that defines `value`, if it is of this kind.
    #[inline(never)]
    pub fn definer_of(&self, value: Value, def: &'static OpDef) -> Option<Op> {
        value.defining_op(self).filter(|op| op.def(self) == def)
    }

    /// Makes a plain op, with what the result types of `root` become.
    #[inline(never)]
    pub fn plain_like(
        &mut self,
        def: &'static OpDef,
        operands: &[Value],
        attrs: &[Option<Attr>],
        root: Op,
    ) -> Outcome<Op> {
        let types = self.result_types_of(root)?;
        Ok(self.plain(def, operands, attrs, &types))
    }
}
