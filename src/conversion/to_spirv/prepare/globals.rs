//! Chooses the memory of each `memref.global` of a kernel module, since no host binds a buffer to it.

use super::super::SpirvConversion;
use super::super::storage::Client;
use crate::dialect::memref::{self, memory_space, with_memory_space};
use crate::dialect::spirv::StorageClass;
use crate::dialect::vector;
use crate::ir::{Attr, Body, Enum, Name, Op, OpClass, Verdict};
use rustc_hash::FxHashMap;

fn only_reads(op: Op, body: &Body) -> bool {
    op.is::<memref::LoadOp>(body) || op.is::<vector::LoadOp>(body) || op.is::<memref::DimOp>(body)
}

/// Views must have been folded, so that each access names the global itself.
pub(super) fn place(target: &SpirvConversion, module: &mut Body) -> Verdict {
    let globals: Vec<_> = module.ops_of::<memref::GlobalOp>().collect();
    if globals.is_empty() {
        return Ok(());
    }
    let mut users = FxHashMap::<Name, Vec<_>>::default();
    for function in module.isolated_ops() {
        let Some(body) = function.nested(module) else { continue };
        for get in body.ops_of::<memref::GetGlobalOp>() {
            let is_written = get.result(body).uses(body).any(|each| !only_reads(each.op, body));
            users.entry(get.name(body)).or_default().push((function, get, is_written));
        }
    }
    let client = Client::of(&target.env).unwrap_or(Client::Vulkan);
    for global in globals {
        let Some(users) = users.get(&global.sym_name(module)) else {
            module.erase(global.op());
            continue;
        };
        let refusal = |text: &str| Err(global.op().error(text, module));
        let (ty, has_value) =
            (global.r#type(module), global.initial_value(module).is_some_and(|it| it != Attr::unit()));
        let class = match client.class(memory_space(ty)) {
            Some(StorageClass::Workgroup) if has_value => {
                return refusal("is in workgroup memory, which has no initial value");
            }
            Some(StorageClass::Workgroup) => StorageClass::Workgroup,
            _ if global.initial_value(module).is_none() => {
                return refusal("is only declared, and a kernel is linked with nothing; pass it as an argument");
            }
            Some(StorageClass::Function | StorageClass::Private) if client == Client::Vulkan => StorageClass::Private,
            _ if users.iter().all(|user| !user.2) => match client {
                Client::Vulkan => StorageClass::Private,
                Client::OpenCl => StorageClass::UniformConstant,
            },
            Some(StorageClass::CrossWorkgroup) => StorageClass::CrossWorkgroup,
            _ => return refusal("is written by a kernel, so it needs a buffer; pass it as an argument"),
        };
        let ty = with_memory_space(ty, Some(class.attr()));
        global.set_type(ty, module);
        for &(function, get, _) in users {
            function.nested_mut(module).into_iter().for_each(|body| body.set_type(get.result(body), ty));
        }
    }
    Ok(())
}
