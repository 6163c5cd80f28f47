//! `--grid-lower-values`: lowers what there is a rule for, and leaves memory, control and subgroup ops to `flatten`.

use super::ops::ProgramOp;
use crate::conversion::spirv_to_llvm::volatile::Volatile;
use crate::conversion::spirv_to_llvm::{SPIRV_VALUES_TO_LLVM, by_meaning, constructs, types, untyped};
use crate::dialect::llvm;
use crate::dialect::spirv::StorageClass;
use crate::ir::{Body, Op, OpClass, Traits, Type, Verdict};
use crate::rewrite::{Anchor, Conversion, Legality, NoMatch, Outcome, Patterns, Rewriter, convert};

/// The address space of pointers that have a region to stay in. No kernel has it any more.
pub(super) const LOGICAL: u32 = 1;

pub(super) fn lowered_type(ty: Type) -> Result<Type, String> {
    types::convert(ty, None, &|class| if class == StorageClass::PhysicalStorageBuffer { 0 } else { LOGICAL })
}

struct Values;

impl Conversion for Values {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        // `flatten` takes a constant of any dialect.
        if *op.def(body).dialect == llvm::DIALECT || op.has(Traits::CONSTANT, body) {
            Legality::Legal
        } else {
            Legality::Optional
        }
    }

    fn expand(&self, op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
        if op.attr(super::MARK, rewriter).is_some() {
            return Err(NoMatch::SILENT);
        }
        untyped::value(op, rewriter).or_else(|_| by_meaning(op, rewriter))
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(lowered_type(ty)?)
    }
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let patterns = Patterns::new(anchor.context(), &[&SPIRV_VALUES_TO_LLVM]);
    let programs: Vec<_> = anchor.body.ops_of::<ProgramOp>().map(OpClass::op).collect();
    anchor.for_each(&programs, |program| {
        let volatile = Volatile::of(program.body);
        program.for_each_nested(|function| {
            volatile.mark(function.body);
            constructs::unwrap_constants(function.body);
            convert(function, &Values, &patterns)
        })
    })
}
