//! Writes a lowered kernel as files of LLVM IR that can be compiled side by side.

use crate::conversion::grid::PART_INFIX;
use crate::dialect::llvm::{FuncOp, GlobalOp, Linkage, Visibility};
use crate::ir::{Context, Diagnostic, Module, OpClass};
use crate::target::llvm;

/// Each has one of the kernel's parts, and only declares the others. The first has the external globals too, and all have
/// whatever else is internal.
pub(super) fn write(context: &Context, mut module: Module) -> Result<Vec<String>, Diagnostic> {
    let table = module.body_mut().expect("a kernel is lowered to a module");
    let is_part = |it: &FuncOp| it.sym_name(table).as_str().contains(PART_INFIX);
    let parts: Vec<_> = table.ops_of::<FuncOp>().filter(is_part).collect();
    let share =
        |part: FuncOp| part.set_linkage(Linkage::External, table).set_visibility_(Visibility::Hidden, table).op();
    let parts: Vec<_> = parts.into_iter().map(share).collect();
    if parts.is_empty() {
        return Ok(vec![llvm::write(context, &module)?]);
    }
    let bodies: Vec<_> = parts.iter().filter_map(|&part| table.take_nested(part)).collect();
    parts.iter().for_each(|&part| table.set_nested(part, Box::default()));
    let unit = |(part, body)| {
        let mut unit = module.clone();
        let table = unit.body_mut().expect("it is the same module");
        table.set_nested(part, body);
        let is_first_units = |it: &GlobalOp| part != parts[0] && it.linkage(table) == Linkage::External;
        let globals: Vec<_> = table.ops_of::<GlobalOp>().filter(is_first_units).collect();
        globals.into_iter().for_each(|global| table.erase(global.op()));
        llvm::write(context, &unit)
    };
    let work = bodies.iter().map(|body| body.op_bound()).sum();
    context.map(parts.iter().copied().zip(bodies).collect(), work, unit).into_iter().collect()
}
