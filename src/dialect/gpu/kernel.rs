//! The hooks of kernels and of the ops inside them.
//!
//! As in MLIR, the name of a `gpu.func` and its two marks are not declared attributes.

use super::{AllReduceOp, Dimension, FuncOp, ModuleOp, RotateOp, SubgroupReduceOp, YieldOp};
use crate::dialect::range::{IntRange, RangeQuery};
use crate::dialect::vector::verify_kind;
use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::codec::{Codec, DenseArray};
use crate::ir::{Attr, Body, Builder, Enum, Name, OpClass, Region, Scope, Type, Value, Verdict};
use crate::text::function::{self, AttrLists};
use crate::text::{Parsed, Parser, Printer};

const NAME: &str = "sym_name";
const KERNEL: &str = "gpu.kernel";
const WORKGROUP_COUNT: &str = "workgroup_attributions";
/// No launch is larger along one axis.
const LARGEST: i64 = u32::MAX as i64;

impl ModuleOp {
    /// Builds one whose functions `build` makes, and returns what that gives.
    pub fn build_with<R>(name: Name, builder: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>) -> R) -> R {
        let module = ModuleOp::build(name, builder);
        builder.fill_nested(module, &[], |b, _| build(b))
    }
}

impl FuncOp {
    /// Builds a kernel with this workgroup size. `build` gets the arguments and makes its ops but the last, and what it
    /// gives is returned.
    pub fn build_kernel<R>(
        name: Name,
        inputs: &[Type],
        workgroup_size: [u32; 3],
        builder: &mut Builder<'_>,
        build: impl FnOnce(&mut Builder<'_>, &[Value]) -> R,
    ) -> R {
        let kernel = FuncOp::build(Type::function(inputs, &[]), builder);
        kernel.set_known_block_size(Some(&workgroup_size.map(i64::from)), builder);
        builder.set_attr(kernel.op(), NAME, Attr::string(name.as_str()));
        builder.set_attr(kernel.op(), KERNEL, Attr::unit());
        builder.fill_nested(kernel, inputs, |b, arguments| {
            let given = build(b, arguments);
            super::ReturnOp::build(&[], b);
            given
        })
    }

    /// Whether the host can launch it.
    pub fn is_kernel(self, body: &Body) -> bool {
        self.op().attr(KERNEL, body).is_some()
    }

    /// The arguments after the parameters: the workgroup attributions, and the private ones.
    pub fn attributions(self, body: &Body) -> (&[Value], &[Value]) {
        let parameters = self.function_type(body).signature().map_or(0, |signature| signature.0.len());
        split_attributions(Region::ROOT.arguments(self.body(body)), parameters, self.op().attr(WORKGROUP_COUNT, body))
    }

    /// Whether an attribute only says what the op's own syntax does.
    pub(crate) fn is_own_attribute(name: &str) -> bool {
        [NAME, KERNEL, WORKGROUP_COUNT].contains(&name)
    }
}

fn split_attributions(arguments: &[Value], parameters: usize, count: Option<Attr>) -> (&[Value], &[Value]) {
    let extra = arguments.get(parameters..).unwrap_or(&[]);
    extra.split_at(count.and_then(Attr::as_uint).map_or(0, |count| extra.len().min(count as usize)))
}

pub(super) fn parse_targets(p: &mut Parser<'_>) -> Parsed<Option<Vec<Attr>>> {
    p.at("[").then(|| p.list("[", "]", Parser::attr)).transpose()
}

pub(super) fn print_targets(targets: Option<&[Attr]>, p: &mut Printer<'_>) {
    targets.into_iter().fold(p, |p, targets| p.attr(Attr::array(targets)));
}

type Header = (Type, AttrLists, AttrLists, AttrLists, AttrLists, Vec<(Name, Attr)>);

pub(super) fn parse_header(p: &mut Parser<'_>) -> Parsed<Header> {
    let name = p.symbol()?;
    let (ty, arguments, results) = function::parse_signature(p)?;
    let mut attributions = |keyword| if p.eat(keyword) { function::parse_arguments(p) } else { Ok(Default::default()) };
    let (workgroup, private) = (attributions("workgroup")?, attributions("private")?);
    let mut entries = vec![
        (Name::new(NAME), Attr::string(name.as_str())),
        (Name::new(WORKGROUP_COUNT), Attr::i64(workgroup.0.len() as i64)),
    ];
    entries.extend(p.eat("kernel").then(|| (Name::new(KERNEL), Attr::unit())));
    if p.eat("attributes") {
        let stated = p.attr_dict()?;
        entries.retain(|own| stated.iter().all(|entry| entry.0 != own.0));
        entries.extend(stated);
    }
    Ok((ty, arguments, results, workgroup.1, private.1, entries))
}

pub(super) fn print_header(
    ty: Type,
    arguments: Option<&[Attr]>,
    results: Option<&[Attr]>,
    workgroup_attrs: Option<&[Attr]>,
    private_attrs: Option<&[Attr]>,
    entries: &[(Name, Attr)],
    p: &mut Printer<'_>,
) {
    let find = |name: &str| entries.iter().find(|entry| entry.0.as_str() == name).map(|entry| entry.1);
    function::print_signature(
        ty,
        arguments,
        results,
        p.symbol(find(NAME).and_then(Attr::as_name).unwrap_or_else(|| Name::new(""))),
    );
    let (inner, mut first) = (p.region_body(), ty.signature().map_or(0, |signature| signature.0.len()));
    let (workgroup, private) = split_attributions(Region::ROOT.arguments(inner), first, find(WORKGROUP_COUNT));
    for (keyword, values, attrs) in [(" workgroup", workgroup, workgroup_attrs), (" private", private, private_attrs)] {
        if !values.is_empty() {
            function::print_arguments(first, &inner.types_of(values), attrs, p.text(keyword));
        }
        first += values.len();
    }
    let rest: Vec<_> = entries.iter().copied().filter(|entry| !FuncOp::is_own_attribute(entry.0.as_str())).collect();
    p.text(if find(KERNEL).is_some() { " kernel" } else { "" })
        .text(if rest.is_empty() { "" } else { " attributes" })
        .attr_dict(&rest);
}

pub(super) fn verify_function(op: FuncOp, scope: &Scope<'_>) -> Verdict {
    let (inner, (workgroup, private)) = (op.body(scope), op.attributions(scope));
    ensure!(op.op().symbol_name(scope).is_some(), "requires the string attribute '{NAME}'");
    ensure!(inner.entry().is_some(), "must have a body");
    let returns = op.function_type(scope).signature().is_some_and(|signature| !signature.1.is_empty());
    ensure!(!(op.is_kernel(scope) && returns), "is a kernel, so it cannot return a value");
    ensure!(
        workgroup.iter().chain(private).all(|value| value.ty(inner).is_memref()),
        "must have only memrefs as attributions"
    );
    Ok(())
}

pub(super) fn verify_all_reduce(op: AllReduceOp, scope: &Scope<'_>) -> Verdict {
    let (inner, ty) = (op.body(scope), op.value(scope).ty(scope));
    ensure!(op.op(scope).is_some() == inner.entry().is_none(), "needs either a named op or a region");
    if let Some(kind) = op.op(scope) {
        return verify_kind(kind.spelling(), ty);
    }
    types_match(Region::ROOT.arguments(inner), [ty, ty], "region argument", "the reduction", inner)?;
    let mut yields = inner.top_ops().filter_map(|last| YieldOp::cast(last, inner)).peekable();
    ensure!(yields.peek().is_some(), "must end its region with 'gpu.yield'");
    yields.try_for_each(|last| types_match(last.operands(inner), [ty], "yielded value", "the reduction", inner))
}

pub(super) fn verify_subgroup_reduce(op: SubgroupReduceOp, scope: &Scope<'_>) -> Verdict {
    ensure!(
        op.cluster_stride(scope) == 1 || op.cluster_size(scope).is_some(),
        "has a cluster stride, but no cluster size"
    );
    verify_kind(Enum::spelling(op.op(scope)), op.value(scope).ty(scope))
}

pub(super) fn verify_rotate(op: RotateOp, scope: &Scope<'_>) -> Verdict {
    ensure!(op.offset(scope) < op.width(scope), "must have an offset below its width");
    Ok(())
}

pub(super) fn bounded_range(
    stated: Option<i64>,
    largest: i128,
    is_size: bool,
    _: &Body,
    query: &RangeQuery<'_>,
) -> Option<IntRange> {
    let (bound, least) = (stated.filter(|&bound| bound > 0).map_or(largest, i128::from), i128::from(is_size));
    Some(IntRange::wrapping(query.width, least, bound - 1 + least))
}

/// `attribute` is that of the kernel which fixes the size, or nothing for the product of both.
pub(super) fn launch_range(
    axis: Dimension,
    stated: Option<i64>,
    attribute: &str,
    is_size: bool,
    body: &Body,
    query: &RangeQuery<'_>,
) -> Option<IntRange> {
    let known = |name: &str| {
        let (function, outer) = query.scope.owner?;
        let sizes = function.attr(name, outer).or_else(|| function.attr(&format!("gpu.{name}"), outer))?;
        DenseArray::<32>::decode(sizes)?.get(axis.value() as usize).copied().filter(|&size| size > 0)
    };
    match known(attribute) {
        Some(size) if is_size => Some(IntRange::wrapping(query.width, size.into(), size.into())),
        None if attribute.is_empty() => {
            let total = ["known_block_size", "known_grid_size"].map(|name| i128::from(known(name).unwrap_or(LARGEST)));
            bounded_range(stated, total[0] * total[1], false, body, query)
        }
        size => bounded_range(size.or(stated), LARGEST.into(), is_size, body, query),
    }
}
