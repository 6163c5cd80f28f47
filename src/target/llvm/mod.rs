//! Writes the `llvm` dialect as the text of LLVM IR, which LLVM 19 to 22 read.
//!
//! The input must have passed the verifier. Nested modules are written into the one output, and any op that LLVM IR
//! cannot hold is an error: nothing is left out. Functions are written in parallel.

mod constant;
mod function;
mod instruction;
mod layout;
mod spelling;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use crate::builtin::ModuleOp;
use crate::dialect::llvm::{FuncOp, GlobalOp, Linkage};
use crate::ir::{Attr, Body, Context, Diagnostic, Module, Name, Op, OpClass, Verdict};
use spelling::{Quoted, Symbol, Ty};

/// The LLVM IR of `module`, a `builtin.module` of `llvm` functions and globals.
///
/// The attributes `llvm.target_triple`, and `llvm.data_layout` or else `dlti.dl_spec`, name the target.
pub fn write(context: &Context, module: &Module) -> Result<String, Diagnostic> {
    let mut contents = Contents::default();
    contents.add(module.root, &module.holder)?;
    let mut text = String::new();
    for (key, value) in [("datalayout", &contents.layout), ("triple", &contents.triple)] {
        if let Some(value) = value {
            _ = writeln!(text, "target {key} = {}", Quoted(value));
        }
    }
    let work = contents.symbols.iter().filter_map(|&(op, body)| op.nested(body)).map(Body::op_bound).sum();
    let pieces = context.map(contents.symbols, work, |(op, body)| match FuncOp::cast(op, body) {
        Some(function) => function::write(function, body),
        None => Ok((write_global(op, body)?, BTreeSet::new())),
    });
    let mut intrinsics = BTreeSet::new();
    for piece in pieces {
        let (piece, used) = piece?;
        text.push_str(if text.is_empty() { "" } else { "\n" });
        text.push_str(&piece);
        intrinsics.extend(used);
    }
    intrinsics.iter().for_each(|declaration| _ = write!(text, "\n{declaration}"));
    Ok(text + if intrinsics.is_empty() { "" } else { "\n" })
}

/// What a module and the modules in it hold.
#[derive(Default)]
struct Contents<'a> {
    triple: Option<String>,
    layout: Option<String>,
    symbols: Vec<(Op, &'a Body)>,
    positions: HashMap<Name, usize>,
}

impl<'a> Contents<'a> {
    fn add(&mut self, op: Op, body: &'a Body) -> Verdict {
        if op.is::<FuncOp>(body) || op.is::<GlobalOp>(body) {
            return self.add_symbol(op, body);
        }
        let Some(module) = ModuleOp::cast(op, body) else {
            return Err(op.error("cannot be written as LLVM IR: lower it to the llvm dialect first", body));
        };
        self.add_target(op, body).map_err(|error| error.or_at(op, body))?;
        let inner = module.body(body);
        inner.top_ops().try_for_each(|op| self.add(op, inner))
    }

    fn add_target(&mut self, module: Op, body: &Body) -> Verdict {
        let text = |name| {
            let read =
                |attr: Attr| attr.as_str().map(String::from).ok_or_else(|| format!("needs a string as '{name}'"));
            module.attr(name, body).map(read).transpose()
        };
        let described = module.attr("dlti.dl_spec", body).map(layout::describe).transpose()?;
        let stated = [text("llvm.target_triple")?, text("llvm.data_layout")?.or(described)];
        for (known, stated) in [&mut self.triple, &mut self.layout].into_iter().zip(stated) {
            if let Some(stated) = stated {
                let known = known.get_or_insert_with(|| stated.clone());
                crate::ensure!(
                    *known == stated,
                    "is for the target \"{stated}\", but another module is for \"{known}\""
                );
            }
        }
        Ok(())
    }

    /// Symbols of different modules may share a name if they agree, and at most one is a definition.
    fn add_symbol(&mut self, op: Op, body: &'a Body) -> Verdict {
        let name = op.symbol_name(body).ok_or_else(|| op.error("needs a name", body))?;
        let position = *self.positions.entry(name).or_insert(self.symbols.len());
        let Some(&(other, outer)) = self.symbols.get(position) else {
            self.symbols.push((op, body));
            return Ok(());
        };
        let agree = ["function_type", "global_type", "addr_space"]
            .iter()
            .all(|key| op.attr(key, body) == other.attr(key, outer));
        let is_local = |op: Op, body| !is_declaration(op, body) && !is_external(op, body);
        if !agree
            || is_local(op, body)
            || is_local(other, outer)
            || !is_declaration(op, body) && !is_declaration(other, outer)
        {
            let message = format!("clashes with '@{name}' of another module: LLVM IR has one namespace");
            return Err(op.error(message, body).with_note(other.location(outer), "the other is here"));
        }
        if !is_declaration(op, body) {
            self.symbols[position] = (op, body);
        }
        Ok(())
    }
}

fn is_external(symbol: Op, body: &Body) -> bool {
    let linkage = symbol.attr("linkage", body).and_then(<Linkage as crate::ir::Enum>::from_attr);
    matches!(linkage, Some(Linkage::External | Linkage::ExternWeak))
}

fn is_declaration(symbol: Op, body: &Body) -> bool {
    is_external(symbol, body)
        && symbol.nested(body).and_then(Body::entry).is_none()
        && symbol.attr("value", body).is_none()
}

fn write_global(op: Op, body: &Body) -> Result<String, Diagnostic> {
    let global = GlobalOp::cast(op, body).ok_or_else(|| op.error("is not a global", body))?;
    let (ty, linkage) = (global.global_type(body), global.linkage(body));
    let mut text = format!("{} = ", Symbol(global.sym_name(body)));
    if linkage != Linkage::External || is_declaration(op, body) {
        _ = write!(text, "{} ", spelling::case(linkage));
    }
    text += spelling::visibility(global.visibility_(body));
    if linkage == Linkage::External && op.attr(crate::dialect::llvm::DLL_EXPORT, body).is_some() {
        text += "dllexport ";
    }
    if let Some(space @ 1..) = global.addr_space(body) {
        _ = write!(text, "addrspace({space}) ");
    }
    _ = write!(text, "{} {}", if global.constant(body) { "constant" } else { "global" }, Ty(ty));
    if !is_declaration(op, body) {
        _ = write!(text, " {}", constant::initializer(global, body)?);
    }
    if let Some(alignment) = global.alignment(body) {
        _ = write!(text, ", align {alignment}");
    }
    Ok(text + "\n")
}
