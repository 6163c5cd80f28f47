//! Draws the control flow of each function for Graphviz: a cluster for a function, a box for a block.
//!
//! A solid edge is a branch, and a dashed one leads into a region. Nodes are identified by numbers alone, so what
//! the user wrote appears only in labels, where it is escaped.

use super::Printer;
use super::op::Names;
use crate::ir::{Block, Body, Module, Region, Traits};
use std::fmt::Write;
use std::sync::Arc;

/// A longer line is cut, since a large constant would make its box unreadable.
const WIDTH: usize = 120;

/// The graph of a verified module, in the DOT language.
pub(crate) fn control_flow_graph(module: &Module) -> String {
    let mut graph = Graph { out: "digraph {\n  node [shape=box, fontname=monospace];\n".to_owned(), functions: 0 };
    graph.functions_in(&module.holder, &Names::new(&module.holder, None), "");
    graph.out + "}\n"
}

/// `text` as the inside of a label. Graphviz reads HTML entities there, as well as backslashes.
fn escaped(text: &str) -> String {
    let end = text.char_indices().nth(WIDTH).map(|(at, _)| at);
    let shown = text[..end.unwrap_or(text.len())].replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    if end.is_some() { shown + "..." } else { shown }
}

struct Graph {
    out: String,
    /// How many have been begun, which is the number of the current one.
    functions: usize,
}

impl Graph {
    fn functions_in(&mut self, body: &Body, names: &Names, scope: &str) {
        for op in body.walk() {
            let Some(inner) = op.nested(body) else { continue };
            let names = Arc::new(Names::new(inner, Some(names)));
            let path = match op.symbol_name(body) {
                Some(name) if scope.is_empty() => Printer::plain().symbol(name).out.as_str().to_owned(),
                Some(name) => Printer::plain().text(scope).text("::").symbol(name).out.as_str().to_owned(),
                None => scope.to_owned(),
            };
            if op.has(Traits::FUNCTION, body) && inner.entry().is_some() {
                self.functions += 1;
                let _ =
                    writeln!(self.out, "  subgraph cluster_{} {{\n    label=\"{}\";", self.functions, escaped(&path));
                self.region(Region::ROOT, inner, &names);
                self.out += "  }\n";
            }
            self.functions_in(inner, &names, &path);
        }
    }

    fn node(&self, block: Block) -> String {
        format!("f{}b{}", self.functions, block.index())
    }

    fn region(&mut self, region: Region, body: &Body, names: &Arc<Names>) {
        for block in region.blocks(body) {
            let node = self.node(block);
            let _ = writeln!(self.out, "    {node} [label=\"{}\"];", label(block, body, names));
            let successors = block.successors(body);
            for (index, &successor) in successors.iter().enumerate() {
                let label = if successors.len() > 1 { format!(" [label={index}]") } else { String::new() };
                let _ = writeln!(self.out, "    {node} -> {}{label};", self.node(successor));
            }
            for op in block.ops(body) {
                for (index, &inner) in op.regions(body).iter().enumerate() {
                    let Some(entry) = inner.entry(body) else { continue };
                    let (entry, name) =
                        (self.node(entry), escaped(Printer::plain().keyword_or_string(op.name(body)).out.as_str()));
                    let _ = writeln!(self.out, "    {node} -> {entry} [style=dashed, label=\"{name} #{index}\"];");
                    self.region(inner, body, names);
                }
            }
        }
    }
}

/// The header of a block and a line for each op, without the op's regions.
fn label(block: Block, body: &Body, names: &Arc<Names>) -> String {
    let printer = || Printer { body, names: Some(names.clone()), ..Printer::plain() };
    let mut header = printer();
    header.successor(block);
    if !block.arguments(body).is_empty() {
        header
            .text("(")
            .list(block.arguments(body), |&value, p| p.value(value).text(": ").ty(value.ty(body)))
            .text(")");
    }
    let mut label = escaped(header.out.as_str()) + ":\\l";
    for op in block.ops(body) {
        let mut printer = printer();
        printer.op(op);
        let line = match printer.out.as_str().split_once('\n') {
            Some((first, _)) => format!("{first}...}}"),
            None => printer.out.as_str().to_owned(),
        };
        let _ = write!(label, "  {}\\l", escaped(&line));
    }
    label
}
