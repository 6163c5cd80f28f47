//! The `llvm` dialect: the part of LLVM IR that SPIR-V lowers to, in MLIR's syntax.
//!
//! Each hook module is named after the file in `defs/llvm` whose records point to it.

mod aggregate;
mod arithmetic;
mod control;
pub mod dlti;
mod emit;
mod memory;
mod symbols;
mod types;

pub(crate) use aggregate::part_type;
pub(crate) use emit::Emit;
pub(crate) use memory::GepIndex;
pub use types::{is_pointer_like, is_value_type};
pub(crate) use types::{pointer, size_and_alignment};

use crate::ir::OpDef;

crate::generated!("dialect.llvm");

/// The attributes by which a module names its target.
pub(crate) const TARGET_ATTRIBUTES: [&str; 3] = ["llvm.target_triple", "llvm.data_layout", "dlti.dl_spec"];

/// How the ops of a family are written in LLVM IR. All but a `bitcast` work on each element of a vector alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `add i32 %a, %b`
    Arithmetic,
    /// `icmp eq i32 %a, %b`
    Compare,
    /// `select i1 %c, i32 %a, i32 %b`
    Select,
    /// `zext i8 %a to i32`
    Cast,
    /// `call float @llvm.sqrt.f32(float %a)`
    Intrinsic,
}

struct Family {
    form: Form,
}

impl Form {
    /// The form of an op, if it belongs to a family.
    pub(crate) fn of(def: &'static OpDef) -> Option<Form> {
        def.data::<Family>().map(|family| family.form)
    }
}

/// On a global: it is seen from outside a Windows DLL. Elsewhere every external symbol is.
pub(crate) const DLL_EXPORT: &str = "llvm.dllexport";
