//! The static data that traits give an op: its SPIR-V encoding, its implicit terminator and the like.

use super::Result;
use super::hooks::texts;
use super::tables::{Tables, leak, needs_rust, text};
use crate::dialect::spirv::{AttrWords, Availability, Encodings, Instruction, Narrow, Opcode, derived};
use crate::ir::{BranchOperands, ImplicitTerminator, OpDef};
use crate::text::format::GenericOnly;
use crate::transform::inline;
use opwright_codegen::model::attr::Encoding;
use opwright_codegen::model::hook::{Call, Expr};
use opwright_codegen::model::op::Data;
use opwright_codegen::tablegen::Record;
use std::any::Any;

pub(super) type Datum = &'static (dyn Any + Sync);

fn opcode(call: &Call) -> Option<Opcode> {
    let extended = |set, name| Some(Opcode::extended(set, derived::extended_named(set, name)?));
    match (call.hook.path.strip_prefix("opwright::dialect::spirv::Opcode::")?, &call.arguments[..]) {
        ("vendor", &[Expr::Int(number)]) => Some(Opcode::vendor(number.try_into().ok()?)),
        ("extended", &[Expr::Text(ref set), Expr::Int(number)]) => {
            Some(Opcode::extended(text(set), number.try_into().ok()?))
        }
        ("core", [Expr::Path(path)]) => derived::core_named(path.rsplit("::").next()?).map(Opcode::core),
        ("glsl", [Expr::Path(path)]) => extended(Opcode::GLSL, path.rsplit("::").next()?),
        ("opencl", [Expr::Path(path)]) => extended(Opcode::OPENCL, path.rsplit("::").next()?),
        _ => None,
    }
}

impl Tables<'_, '_> {
    pub fn datum(&self, data: &Data<'_>, record: Record<'_>) -> Result<Datum> {
        let small = |index: Option<usize>| index.map(|index| index as u8);
        match data {
            Data::Struct(ty, fields) => self.structure(ty, fields).ok_or_else(|| needs_rust(record, ty)),
            Data::Branch(groups) => Ok(leak(BranchOperands(
                Vec::from_iter(groups.iter().map(|group| (small(group.0), small(group.1)))).leak(),
            ))),
            Data::Encodings(each) => {
                Ok(leak(Encodings(Vec::from_iter(each.iter().map(|each| (self.words(each), each.flags))).leak())))
            }
            Data::Interface(index, _) => Err(needs_rust(record, &self.model.interfaces[*index].path)),
        }
    }

    fn words(&self, encoding: &Encoding) -> AttrWords {
        match (encoding.words, encoding.enumeration.as_ref().and_then(|path| self.enumeration(path))) {
            ("Int32", _) => AttrWords::Int32,
            ("Int64", _) => AttrWords::Int64,
            ("Bool", _) => AttrWords::Bool,
            ("Float32", _) => AttrWords::Float32,
            ("Integers", _) => AttrWords::Integers,
            ("Text", _) => AttrWords::Text,
            ("Id", _) => AttrWords::Id,
            ("Absent", _) => AttrWords::Absent,
            ("Enum", Some(def)) => AttrWords::Enum(def),
            ("EnumById", Some(def)) => AttrWords::EnumById(def),
            _ => AttrWords::Unstated,
        }
    }

    fn structure(&self, ty: &str, fields: &[(&str, Expr)]) -> Option<Datum> {
        use Expr::{Int, List, Path, Text};
        let ops = |list: &[Expr]| -> Option<&'static [&'static OpDef]> {
            Some(list.iter().map(|op| self.op_in(op)).collect::<Option<Vec<_>>>()?.leak())
        };
        Some(match (ty.strip_prefix("opwright::")?, fields) {
            ("ir::ImplicitTerminator", [("op", op)]) => leak(ImplicitTerminator { op: self.op_in(op)? }),
            ("text::format::GenericOnly", [("reason", Text(reason))]) => leak(GenericOnly { reason: text(reason) }),
            ("dialect::spirv::Narrow", []) => &Narrow {},
            ("dialect::spirv::Instruction", [("opcode", Expr::Call(call))]) => {
                leak(Instruction { opcode: opcode(call)? })
            }
            (
                "dialect::spirv::Availability",
                [("minor_version", Int(minor)), ("capabilities", List(capabilities)), ("extensions", List(extensions))],
            ) => leak(Availability {
                minor_version: (*minor).try_into().ok()?,
                capabilities: texts(capabilities)?,
                extensions: texts(extensions)?,
            }),
            (
                "transform::inline::Call",
                [("returns", List(returns)), ("branch", List(branch)), ("allows", Path(allows))],
            ) if allows == "opwright::transform::inline::always" => {
                leak(inline::Call { returns: ops(returns)?, branch: ops(branch)?, allows: inline::always })
            }
            _ => return None,
        })
    }
}
