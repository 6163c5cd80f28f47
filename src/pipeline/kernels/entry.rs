//! Makes entry points of kernels, each with its workgroup size.

use super::source::{Launch, Source, free_name};
use crate::dialect::gpu;
use crate::dialect::spirv::{Capability, ENTRY_POINT_ABI, EntryPointABIAttr, TargetEnv};
use crate::ir::{Attr, Body, Diagnostic, Mapping, Op, OpClass, Point, Verdict};

fn stated_abi(kernel: Op, body: &Body) -> Option<EntryPointABIAttr> {
    kernel.attr(ENTRY_POINT_ABI, body).and_then(EntryPointABIAttr::cast)
}

/// The workgroup size that `kernel` states itself.
pub(super) fn stated_size(kernel: gpu::FuncOp, body: &Body) -> Option<&'static [i64]> {
    stated_abi(kernel.op(), body).and_then(EntryPointABIAttr::workgroup_size).or(kernel.known_block_size(body))
}

pub(super) fn spelled(size: &[i64], separator: &str) -> String {
    size.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}

/// Gives `kernel` its `spirv.entry_point_abi`. Only OpenCL can leave the size open.
pub(super) fn mark(kernel: Op, size: Option<&[i64]>, env: &TargetEnv, body: &mut Body) -> Verdict {
    let is_valid = |size: &[i64]| size.len() == 3 && size.iter().all(|&each| (1..=i32::MAX.into()).contains(&each));
    if !size.map_or(env.has(Capability::Kernel), is_valid) {
        let advice = format!(
            "needs a workgroup size of three positive numbers; state it in '{ENTRY_POINT_ABI}', or pass --workgroup-size"
        );
        return Err(kernel.error(advice, body));
    }
    let stated = stated_abi(kernel, body);
    let abi = EntryPointABIAttr::get(
        size,
        stated.and_then(EntryPointABIAttr::subgroup_size),
        stated.and_then(EntryPointABIAttr::target_width),
    );
    body.set_attr(kernel, ENTRY_POINT_ABI, abi.attr());
    Ok(())
}

/// Each size that a kernel which states none is launched with, once.
fn launched_sizes(launches: &[Launch], option: Option<[i64; 3]>) -> Result<Vec<Option<[i64; 3]>>, Diagnostic> {
    let mut sizes = Vec::new();
    for launch in launches {
        if let Some((own, option)) = launch.size.zip(option).filter(|(own, option)| own != option) {
            let (own, option) = (spelled(&own, ","), spelled(&option, ","));
            let text = format!("this launch has the workgroup size {own}, but --workgroup-size is {option}");
            return Err(Diagnostic::new(launch.location, text));
        }
        let size = launch.size.or(option);
        sizes.extend((!sizes.contains(&size)).then_some(size));
    }
    Ok(if sizes.is_empty() { vec![option] } else { sizes })
}

/// Marks every kernel of `source`, and returns how many there are. One that is launched with several sizes is copied
/// for each after the first.
pub(super) fn mark_all(source: &mut Source, env: &TargetEnv, option: Option<[u32; 3]>) -> Result<usize, Diagnostic> {
    let body = &mut source.body;
    let kernels: Vec<_> = body.ops_of::<gpu::FuncOp>().filter(|function| function.is_kernel(body)).collect();
    for kernel in &kernels {
        let (stated, kernel) = (stated_size(*kernel, body), kernel.op());
        let Some(name) = kernel.symbol_name(body).filter(|_| stated.is_none()) else {
            mark(kernel, stated, env, body)?;
            continue;
        };
        let launches = source.launches.get(&name).map_or(&[][..], Vec::as_slice);
        let sizes = launched_sizes(launches, option.map(|sizes| sizes.map(i64::from)))?;
        for size in sizes[1..].iter().rev() {
            let (mut apart, block) = Body::with_block();
            let copy = Mapping::default().copy_op(kernel, body, &mut apart, Point::End(block));
            let suffix = size.map(|size| spelled(&size, "x")).unwrap_or_default();
            apart.set_attr(copy, "sym_name", Attr::string(free_name(format!("{name}_{suffix}"), &[body]).as_str()));
            let point = Point::after(kernel, body);
            let copy = Mapping::default().copy_op(copy, &apart, body, point);
            mark(copy, size.as_ref().map(|size| &size[..]), env, body)?;
        }
        mark(kernel, sizes[0].as_ref().map(|size| &size[..]), env, body)?;
    }
    Ok(kernels.len())
}
