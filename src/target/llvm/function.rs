//! Functions: their heads, the names of their values, and the phis that block arguments become.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, Write};

use super::constant;
use super::spelling::{self, List, Quoted, Symbol, Ty};
use crate::dialect::llvm::{FuncOp, Linkage};
use crate::ir::{Attr, Block, Body, Diagnostic, Op, OpClass, Region, Value};

/// Attributes of a function that LLVM has a keyword for. Any other is written as a string.
const KEYWORDS: &str = "alwaysinline cold convergent hot inlinehint minsize mustprogress nofree noinline norecurse \
                        noreturn nosync nounwind optnone optsize readnone readonly speculatable willreturn writeonly";

/// What every instruction of one function refers to.
pub(super) struct Names<'a> {
    pub body: &'a Body,
    /// By value: its text if it is a constant, or else its number.
    values: Vec<Result<Box<str>, u32>>,
    blocks: Vec<u32>,
}

/// A value, with or without its type.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a>(&'a Names<'a>, Value, bool);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Operand(names, value, typed) = *self;
        if typed {
            write!(f, "{} ", Ty(value.ty(names.body)))?;
        }
        match &names.values[value.index()] {
            Ok(constant) => f.write_str(constant),
            Err(number) => write!(f, "%v{number}"),
        }
    }
}

impl<'a> Names<'a> {
    fn new(body: &'a Body) -> Self {
        let mut names = Names { body, values: vec![Err(0); body.value_bound()], blocks: vec![0; body.block_bound()] };
        let mut numbers = 0..;
        for (block, number) in Region::ROOT.blocks(body).zip(0..) {
            names.blocks[block.index()] = number;
            for value in block.arguments(body).iter().copied().chain(block.ops(body).flat_map(|op| op.results(body))) {
                let constant = value.defining_op(body).and_then(|op| constant::text(op, body));
                names.values[value.index()] =
                    constant.map(Into::into).ok_or_else(|| numbers.next().expect("the numbers never end"));
            }
        }
        names
    }

    pub fn bare(&self, value: Value) -> Operand<'_> {
        Operand(self, value, false)
    }

    pub fn typed(&self, value: Value) -> Operand<'_> {
        Operand(self, value, true)
    }

    pub fn all<'s>(&'s self, values: &'s [Value]) -> impl Display + 's {
        List(values.iter().map(|&value| self.typed(value)))
    }

    /// Whether the edge needs a block of its own: a phi has one value for each predecessor.
    fn is_split(&self, branch: Op, edge: usize) -> bool {
        let targets = branch.successors(self.body);
        !targets[edge].arguments(self.body).is_empty() && targets[..edge].contains(&targets[edge])
    }

    fn label(&self, block: Block) -> String {
        format!("b{}", self.blocks[block.index()])
    }

    /// The block from which an edge enters its target.
    fn source(&self, branch: Op, edge: usize) -> String {
        let own = branch.block(self.body).map(|block| self.label(block)).expect("a branch stands in a block");
        if self.is_split(branch, edge) { format!("{own}.{edge}") } else { own }
    }

    /// Where a branch goes for this successor.
    pub fn target(&self, branch: Op, edge: usize) -> String {
        let is_split = self.is_split(branch, edge);
        format!(
            "label %{}",
            if is_split { self.source(branch, edge) } else { self.label(branch.successors(self.body)[edge]) }
        )
    }
}

/// The flags of a function or a call, each after a space.
pub(super) fn flags(op: Op, body: &Body) -> String {
    let all = ["always_inline", "convergent", "no_inline", "no_unwind", "will_return"];
    all.iter().filter(|name| op.attr(name, body).is_some()).map(|name| format!(" {}", name.replace('_', ""))).collect()
}

fn passthrough(attr: Attr) -> Option<String> {
    match (attr.as_str(), attr.as_array()) {
        (Some(word), _) if KEYWORDS.split(' ').any(|keyword| keyword == word) => Some(word.into()),
        (Some(key), _) => Some(Quoted(key).to_string()),
        (_, Some([key, value])) => Some(format!("{}={}", Quoted(key.as_str()?), Quoted(value.as_str()?))),
        _ => None,
    }
}

/// The attributes of a parameter or a result, each after a space.
fn parameter_attrs(lists: Option<&[Attr]>, index: usize) -> Result<String, String> {
    let entries = lists.and_then(|lists| lists.get(index)?.as_dictionary()).unwrap_or(&[]);
    let own = entries.iter().filter_map(|&(name, value)| Some((name.as_str().strip_prefix("llvm.")?, value)));
    own.map(|(name, value)| match (name, value.as_uint()) {
        ("noalias" | "nocapture" | "nonnull" | "noundef" | "readonly" | "writeonly" | "signext" | "zeroext", _) => {
            Ok(format!(" {name}"))
        }
        ("align", Some(bytes)) => Ok(format!(" align {bytes}")),
        ("dereferenceable", Some(bytes)) => Ok(format!(" dereferenceable({bytes})")),
        _ => Err(format!("has the parameter attribute 'llvm.{name}', which is not supported")),
    })
    .collect()
}

fn head(function: FuncOp, outer: &Body, names: &Names<'_>) -> Result<String, String> {
    let (signature, entry) = (function.signature(outer), names.body.entry());
    let mut text = String::from(if entry.is_some() { "define " } else { "declare " });
    if function.linkage(outer) != Linkage::External {
        _ = write!(text, "{} ", spelling::case(function.linkage(outer)));
    }
    text += spelling::visibility(function.visibility_(outer));
    text += spelling::convention(function.c_conv(outer));
    let result = format!("{} {}", parameter_attrs(function.res_attrs(outer), 0)?, Ty(signature.result()));
    let parameters = signature.inputs().iter().enumerate().map(|(index, &ty)| {
        let name = entry.map(|entry| format!(" {}", names.bare(entry.arguments(names.body)[index])));
        Ok(format!("{}{}{}", Ty(ty), parameter_attrs(function.arg_attrs(outer), index)?, name.unwrap_or_default()))
    });
    let parameters = parameters.collect::<Result<Vec<_>, String>>()?.join(", ");
    let (name, flags) = (Symbol(function.sym_name(outer)), flags(function.into(), outer));
    _ = write!(text, "{} {name}({parameters}){flags}", result.trim_start());
    for &attr in function.passthrough(outer).unwrap_or(&[]) {
        _ = write!(text, " {}", passthrough(attr).ok_or_else(|| format!("cannot pass {attr} through to LLVM"))?);
    }
    Ok(text)
}

/// The function's text, and the declarations of the intrinsics that it calls.
pub(super) fn write(function: FuncOp, outer: &Body) -> Result<(String, BTreeSet<String>), Diagnostic> {
    let body = function.body(outer);
    constant::check_all(body)?;
    let (names, mut intrinsics) = (Names::new(body), BTreeSet::new());
    let mut text = head(function, outer, &names).map_err(|message| function.op().error(message, outer))?;
    let Some(entry) = body.entry() else { return Ok((text + "\n", intrinsics)) };

    let mut incoming = vec![Vec::new(); body.block_bound()];
    for branch in Region::ROOT.blocks(body).filter_map(|block| block.last_op(body)) {
        let ranges = branch.successor_ranges(body).unwrap_or_default();
        for (edge, (target, range)) in
            branch.successors(body).iter().zip(ranges).enumerate().filter(|(_, e)| !e.1.is_empty())
        {
            incoming[target.index()].push((names.source(branch, edge), &branch.operands(body)[range]));
        }
    }

    text += " {\n";
    for block in Region::ROOT.blocks(body) {
        _ = writeln!(text, "{}:", names.label(block));
        for (index, &argument) in block.arguments(body).iter().enumerate().filter(|_| block != entry) {
            let (name, ty, edges) = (names.bare(argument), Ty(argument.ty(body)), &incoming[block.index()]);
            let sources =
                List(edges.iter().map(|(label, values)| format!("[{}, %{label}]", names.bare(values[index]))));
            _ = writeln!(text, "  {name} = phi {ty} {sources}");
        }
        for op in block.ops(body) {
            match op.results(body).next() {
                Some(result) if names.values[result.index()].is_ok() => continue,
                Some(result) => _ = write!(text, "  {} = ", names.bare(result)),
                None => text += "  ",
            }
            super::instruction::write(op, &names, &mut text, &mut intrinsics)?;
            text.push('\n');
            for (edge, &target) in op.successors(body).iter().enumerate().filter(|&(edge, _)| names.is_split(op, edge))
            {
                _ = writeln!(text, "{}:\n  br label %{}", names.source(op, edge), names.label(target));
            }
        }
    }
    Ok((text + "}\n", intrinsics))
}
