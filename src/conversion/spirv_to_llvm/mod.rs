//! `--convert-spirv-to-llvm`: SPIR-V functions as LLVM functions, each of which runs one invocation.
//!
//! The rules are in `defs/conversion/spirv_to_llvm`, and the modules here hold the helpers that they name. A value
//! never has padding: an explicit layout shows only in the addresses of loads and stores.

mod composite;
pub(super) mod constant;
pub(crate) mod constructs;
mod float;
mod group;
mod matrix;
mod memory;
mod number;
mod structure;
mod symbols;
pub(super) mod types;
pub(super) mod untyped;
pub(super) mod volatile;

use std::str::FromStr;

use crate::dialect::spirv::{self, ClientAPI, StorageClass};
use crate::ir::{Body, Enum, Op, Type, Verdict};
use crate::rewrite::{Anchor, Conversion, Legality, Outcome, Patterns, Rewriter, convert};

crate::generated!("conversion.spirv_to_llvm");

/// The API whose address spaces storage classes become.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ClientApi(ClientAPI);

impl FromStr for ClientApi {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        ClientAPI::from_spelling(text).map(ClientApi).ok_or("expected Unknown, Metal, OpenCL, Vulkan or WebGPU")
    }
}

impl ClientApi {
    fn address_space(self, class: StorageClass) -> u32 {
        match class {
            _ if self.0 != ClientAPI::OpenCL => 0,
            StorageClass::CrossWorkgroup | StorageClass::Input => 1,
            StorageClass::UniformConstant => 2,
            StorageClass::Workgroup => 3,
            StorageClass::Generic => 4,
            StorageClass::DeviceOnlyINTEL => 5,
            StorageClass::HostOnlyINTEL => 6,
            _ => 0,
        }
    }
}

impl Conversion for ClientApi {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        if std::ptr::eq(op.def(body).dialect, &spirv::DIALECT) { Legality::Illegal } else { Legality::Legal }
    }

    fn expand(&self, op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
        let families = [untyped::value, memory::instruction, group::instruction];
        families.iter().find_map(|family| family(op, rewriter).ok()).map_or_else(|| by_meaning(op, rewriter), Ok)
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(types::convert(ty, Some(crate::dialect::llvm::pointer()), &|class| self.address_space(class))?)
    }
}

pub(super) fn by_meaning(op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
    super::by_meaning::expand(op, |_, ty| Ok(ty), &[&spirv::DIALECT], rewriter)
}

fn run(options: &ConvertSpirvToLlvmOptions, anchor: &mut Anchor<'_>) -> Verdict {
    prepare(anchor, &symbols::Symbols::default())?;
    let patterns = Patterns::new(anchor.context(), &[&SPIRV_VALUES_TO_LLVM, &SPIRV_STRUCTURE_TO_LLVM]);
    convert(anchor, &options.client_api, &patterns)
}

/// Does what needs a whole module or a whole function, so that each rule needs only its op.
fn prepare(anchor: &mut Anchor<'_>, symbols: &symbols::Symbols) -> Verdict {
    let own = anchor.op.is::<spirv::ModuleOp>(anchor.outer).then(|| symbols::Symbols::resolve(anchor)).transpose()?;
    let symbols = own.as_ref().unwrap_or(symbols);
    symbols.apply(anchor.body);
    constructs::flatten(anchor.body);
    anchor.for_each_nested(|inner| prepare(inner, symbols))
}
