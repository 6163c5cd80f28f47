//! Reads a binary as a `spirv.module`.
//!
//! One pass indexes the ids. The declarations are then read in order, and the functions in parallel. An instruction
//! that its own op cannot hold is kept as a `spirv.mlir.instruction` or a `spirv.mlir.global`, so nothing is lost.

mod cfg;
mod declarations;
mod function;
mod index;
mod instruction;
mod plan;
mod regions;
mod types;
mod unused;
mod values;

use super::words::{self, Binary, BinaryError, Instruction};
use super::{DEBUG_NAME, decoration};
use crate::dialect::spirv::grammar::Op as Core;
use crate::dialect::spirv::*;
use crate::ir::{self, Attr, Body, Context, Diagnostic, Enum, Location, Module, Name, Op, OpClass, OpState, Type};
use declarations::{Declarations, Entity};
use index::Index;

type Read<T> = Result<T, BinaryError>;

/// About how many bytes an instruction takes.
const BYTES_PER_OP: usize = 16;

/// Reads and verifies a binary in either byte order. The root of the result is a `spirv.module`. `name` is the
/// file's, for diagnostics.
pub fn deserialize(context: &Context, name: &str, bytes: &[u8]) -> Result<Module, Diagnostic> {
    let source = context.add_source(name, None);
    let module = read(context, source, bytes)
        .map_err(|error| Diagnostic::new(source.at_offset(error.word_offset()), error.without_offset()))?;
    module.verify(context).map(|()| module)
}

fn read(context: &Context, source: Location, bytes: &[u8]) -> Read<Module> {
    let work = bytes.len() / BYTES_PER_OP;
    context.expect_ops(work);
    let binary = Binary::parse(bytes)?;
    let index = Index::new(&binary, context)?;
    let mut declarations = Declarations::new(&index, source);
    let (mut state, functions) = declarations.read()?;
    let table = std::mem::take(&mut declarations.table);
    let mut module = Module::build(source, |builder| builder.insert(state.nested(table)));

    let outer = ir::Scope::of(&module, context);
    let Some(table) = outer.enter(module.root) else { return Ok(module) };
    let jobs: Vec<_> = functions.iter().copied().enumerate().collect();
    let bodies = context.map(jobs, work, |(number, op)| function::read(&declarations, number, op, &table));
    let mut untyped = Vec::new();
    if let Some(table) = module.body_mut() {
        for (op, read) in functions.into_iter().zip(bodies) {
            let (body, offsets) = read?;
            table.set_nested(op, Box::new(body));
            untyped.extend(offsets);
        }
    }
    if !untyped.is_empty() {
        super::validate::check_types_at(&binary, &untyped)?;
    }
    let unused = unused::decorated_types(&declarations, &ir::Scope::of(&module, context), module.root);
    module.holder.set_attr(module.root, UNUSED_TYPES, (!unused.is_empty()).then(|| Attr::array(&unused)));
    Ok(module)
}
