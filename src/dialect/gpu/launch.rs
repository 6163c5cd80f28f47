//! The hooks of kernels that stand inside host code.

use super::{AddressSpace, LaunchOp, TerminatorOp, WarpExecuteOnLane0Op};
use crate::dialect::memref::{memory_space, with_memory_space};
use crate::dialect::scf::syntax::{parse_typed_arguments, print_typed_arguments};
use crate::dialect::scf::yielded;
use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{Attr, Body, Builder, DYNAMIC, Enum, Name, OpClass, Region, Scope, Traits, Type, Value, Verdict};
use crate::text::{ArgumentName, Parsed, Parser, Printer};

pub(crate) const WORKGROUP_COUNT: &str = "workgroup_attributions";
/// The arguments that are ids and sizes, without those of clusters.
pub(crate) const IDS: usize = 12;

impl LaunchOp {
    /// Builds one with its region. `build` gets the ids of the block and the thread, and the sizes of the grid and the
    /// block, each as x, y and z.
    pub fn build_with(
        [x, y, z]: [Value; 3],
        block: [Value; 3],
        builder: &mut Builder<'_>,
        build: impl FnOnce(&mut Builder<'_>, &[Value]),
    ) -> LaunchOp {
        let op = LaunchOp::build(None, &[], x, y, z, block[0], block[1], block[2], None, None, None, None, builder);
        builder.set_attr(op.op(), WORKGROUP_COUNT, Attr::i64(0));
        builder.fill(op.region(builder), &[Type::INDEX; IDS], |b, ids| {
            build(b, ids);
            TerminatorOp::build(b);
        });
        op
    }

    /// The sizes of the grid, and of a block.
    pub(crate) fn sizes(self, body: &Body) -> [[Value; 3]; 2] {
        [
            [self.grid_size_x(body), self.grid_size_y(body), self.grid_size_z(body)],
            [self.block_size_x(body), self.block_size_y(body), self.block_size_z(body)],
        ]
    }

    /// Where the workgroup attributions start among the region's arguments, and where the private ones do.
    pub(crate) fn attribution_starts(self, body: &Body) -> [usize; 2] {
        let first = IDS + if self.cluster_size_x(body).is_some() { 6 } else { 0 };
        let count = self.op().attr(WORKGROUP_COUNT, body).and_then(Attr::as_uint).unwrap_or(0);
        [first, first.saturating_add(count as usize)]
    }
}

/// Reads `(%x, %y, %z) in (%a = %1, %b = %2, %c = %3)`.
fn parse_level(keyword: &str, p: &mut Parser<'_>) -> Parsed<(Vec<ArgumentName>, Vec<ArgumentName>, Vec<Value>)> {
    let ids = p.expect(keyword).and_then(|()| p.list("(", ")", Parser::argument_name))?;
    let (names, sizes): (Vec<_>, Vec<_>) =
        p.expect("in").and_then(|()| crate::dialect::scf::syntax::parse_assignments(p))?.into_iter().unzip();
    if ids.len() != 3 || sizes.len() != 3 {
        return Err(p.error(format!("'{keyword}' needs three ids and three sizes")));
    }
    Ok((ids, names, sizes))
}

type Maybe = Option<Value>;
type Grid = (Value, Value, Value, Value, Value, Value, Maybe, Maybe, Maybe, Maybe, Region, Vec<(Name, Attr)>);

pub(super) fn parse_grid(p: &mut Parser<'_>) -> Parsed<Grid> {
    let clusters = if p.at("clusters") { parse_level("clusters", p)? } else { Default::default() };
    let (blocks, threads) = (parse_level("blocks", p)?, parse_level("threads", p)?);
    let names = [blocks.0, threads.0, blocks.1, threads.1, clusters.0, clusters.1];
    names.into_iter().flatten().for_each(|name| p.declare_argument(name, Type::INDEX));
    let (shared, mut entries) = (p.eat("dynamic_shared_memory_size").then(|| p.operand()).transpose()?, Vec::new());
    for keyword in ["module", "function"] {
        if p.eat(keyword) {
            entries.push((Name::new(keyword), Attr::symbol_ref(p.expect("(").and_then(|()| p.symbol())?)));
            p.expect(")")?;
        }
    }
    let mut attributions = |keyword| if p.eat(keyword) { parse_typed_arguments(p) } else { Ok(0) };
    let (workgroup, _) = (attributions("workgroup")?, attributions("private")?);
    let region = p.region()?;
    entries.extend(p.attr_dict()?.into_iter().filter(|entry| entry.0.as_str() != WORKGROUP_COUNT));
    entries.push((Name::new(WORKGROUP_COUNT), Attr::i64(workgroup as i64)));
    let (grid, block, [x, y, z]) = (blocks.2, threads.2, [0, 1, 2].map(|axis| clusters.2.get(axis).copied()));
    Ok((grid[0], grid[1], grid[2], block[0], block[1], block[2], x, y, z, shared, region, entries))
}

#[allow(clippy::too_many_arguments, reason = "a directive gets each field that it spells")]
pub(super) fn print_grid(
    _: Value,
    _: Value,
    _: Value,
    _: Value,
    _: Value,
    _: Value,
    x: Maybe,
    y: Maybe,
    z: Maybe,
    shared: Maybe,
    region: Region,
    entries: &[(Name, Attr)],
    p: &mut Printer<'_>,
) {
    let (op, body) = (LaunchOp::wrap(p.current_op()), p.body());
    let ([grid, block], clusters) =
        (op.sizes(body), x.zip(y).zip(z).map(|((x, y), z)| (" clusters(", 12, 15, [x, y, z])));
    for (keyword, ids, names, sizes) in
        clusters.into_iter().chain([(" blocks(", 0, 6, grid), (" threads(", 3, 9, block)])
    {
        p.text(keyword).list(ids..ids + 3, |id, p| p.argument(region, id)).text(") in ");
        crate::dialect::scf::syntax::print_assignments(region, names, &sizes, p);
    }
    shared.into_iter().for_each(|size| _ = p.text(" dynamic_shared_memory_size ").value(size));
    for (keyword, name) in [(" module(", op.module(body)), (" function(", op.function(body))] {
        name.into_iter().for_each(|name| _ = p.text(keyword).symbol(name).text(")"));
    }
    let [workgroup, private] = op.attribution_starts(body);
    for (keyword, range) in [(" workgroup", workgroup..private), (" private", private..region.arguments(body).len())] {
        if !range.is_empty() {
            print_typed_arguments(region, range, p.text(keyword));
        }
    }
    let is_other = |entry: &(Name, Attr)| !["module", "function", WORKGROUP_COUNT].contains(&entry.0.as_str());
    p.text(" ").region(region).attr_dict(&entries.iter().copied().filter(is_other).collect::<Vec<_>>());
}

/// An attribution that names an address space of `gpu` must name its own.
pub(super) fn verify_attributions(workgroup: &[Value], private: &[Value], body: &Body) -> Verdict {
    for (values, space) in [(workgroup, AddressSpace::Workgroup), (private, AddressSpace::Private)] {
        for ty in body.types_of(values) {
            ensure!(ty.is_memref(), "must have only memrefs as attributions");
            let stated = memory_space(ty).and_then(AddressSpace::from_attr);
            ensure!(stated.is_none_or(|stated| stated == space), "has '{ty}' as a {space} attribution");
        }
    }
    Ok(())
}

pub(super) fn verify(op: LaunchOp, scope: &Scope<'_>) -> Verdict {
    let (region, [workgroup, private]) = (op.region(scope), op.attribution_starts(scope));
    let clusters = [op.cluster_size_x(scope), op.cluster_size_y(scope), op.cluster_size_z(scope)];
    ensure!(clusters.iter().all(|size| size.is_some() == clusters[0].is_some()), "needs three cluster sizes, or none");
    let arguments = region.arguments(scope);
    ensure!(arguments.len() >= private, "needs at least {private} region arguments");
    types_match(&arguments[..workgroup], vec![Type::INDEX; workgroup], "region argument", "the launch", scope)?;
    verify_attributions(&arguments[workgroup..private], &arguments[private..], scope)?;
    let mut ends = region.blocks(scope).filter_map(|block| block.last_op(scope));
    let stray = ends.find(|end| {
        end.has(Traits::TERMINATOR, scope) && end.successors(scope).is_empty() && !end.is::<TerminatorOp>(scope)
    });
    stray.map_or(Ok(()), |end| Err(end.error("cannot end a 'gpu.launch'; 'gpu.terminator' does", scope)))
}

pub(super) fn verify_shared(result: Value, scope: &Scope<'_>) -> Verdict {
    let bytes = with_memory_space(Type::memref(&[DYNAMIC], Type::I8), Some(AddressSpace::Workgroup.attr()));
    ensure!(result.ty(scope) == bytes, "must give a '{bytes}'");
    Ok(())
}

pub(super) fn verify_warp(op: WarpExecuteOnLane0Op, scope: &Scope<'_>) -> Verdict {
    let (region, results, lanes) = (op.warp_region(scope), op.results(scope), op.warp_size(scope));
    for (joined, parts) in [(region.arguments(scope), op.args(scope)), (yielded(region, scope), &results[..])] {
        ensure!(joined.len() == parts.len(), "has {} value(s) inside for {} outside", joined.len(), parts.len());
        for (whole, part) in scope.types_of(joined).into_iter().zip(scope.types_of(parts)) {
            let shapes = whole.shape().zip(part.shape()).filter(|(whole, part)| whole.len() == part.len());
            let factor = |all: i64, (&whole, &part): (&i64, &i64)| {
                (whole.checked_rem(part)? == 0).then(|| all.saturating_mul(whole / part))
            };
            let count = shapes.and_then(|(whole, part)| whole.iter().zip(part).try_fold(1, factor));
            let is_split = whole.is_vector() && part.is_vector() && whole.element() == part.element();
            ensure!(
                whole == part || is_split && count == Some(lanes),
                "cannot give each of {lanes} lanes a '{part}' of '{whole}'"
            );
        }
    }
    Ok(())
}
