//! The syntax of the target attributes, and the rules for the `spirv.*` attributes that any op may carry.

use super::*;
use crate::ensure;
use crate::ir::{self, Attr, Enum, Name, Op, Traits, Verdict};
use crate::text::{Parsed, Parser, Printer};

/// The name of the attribute that holds a [`TargetEnvAttr`].
pub const TARGET_ENV: &str = "spirv.target_env";
/// The name of the attribute that holds an [`EntryPointABIAttr`].
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The name of the argument attribute that holds an [`InterfaceVarABIAttr`].
pub const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";
/// On a parameter: one decoration without operands.
pub(crate) const ARGUMENT_DECORATION: &str = "spirv.decoration";
/// On a parameter: a dictionary of further decorations.
pub(crate) const ARGUMENT_DECORATIONS: &str = "spirv.decorations";

pub(super) fn verify_attached(op: Op, name: Name, attr: Attr, scope: &ir::Scope<'_>) -> Verdict {
    let (fits, expected) = match name.as_str() {
        TARGET_ENV => (TargetEnvAttr::cast(attr).is_some(), "#spirv.target_env"),
        ENTRY_POINT_ABI => (EntryPointABIAttr::cast(attr).is_some(), "#spirv.entry_point_abi"),
        INTERFACE_VAR_ABI => (InterfaceVarABIAttr::cast(attr).is_some(), "#spirv.interface_var_abi"),
        ARGUMENT_DECORATION => (Decoration::from_attr(attr).is_some(), "#spirv.decoration"),
        ARGUMENT_DECORATIONS => (attr.as_dictionary().is_some(), "dictionary"),
        _ => return Err(format!("has the attribute '{name}', which the spirv dialect does not define").into()),
    };
    ensure!(fits, "'{name}' must be a {expected}, but is {attr}");
    let lists = |name| op.attr(name, scope).and_then(Attr::as_array).unwrap_or(&[]).iter();
    let holds = |list: &Attr| list.entry(name.as_str()) == Some(attr);
    let on_result = op.has(Traits::FUNCTION, scope) && lists("res_attrs").any(holds);
    ensure!(!on_result || op.is::<GraphARMOp>(scope), "cannot have '{name}' on a result");
    if name.as_str() == TARGET_ENV || name.as_str() == ENTRY_POINT_ABI {
        ensure!(!lists("arg_attrs").any(holds), "cannot have '{name}' on an argument");
        return Ok(());
    }
    ensure!(op.attr(name.as_str(), scope).is_none(), "can only have '{name}' on an argument");
    if InterfaceVarABIAttr::cast(attr).is_some_and(|abi| abi.storage_class().is_some()) {
        let signature = op.attr("function_type", scope).and_then(|ty| ty.as_type()?.signature());
        let mut arguments = signature.unwrap_or_default().0.iter().zip(lists("arg_attrs"));
        let fits = arguments.all(|(ty, list)| ty.is_scalar() || !holds(list));
        ensure!(fits, "can only give a storage class in '{name}' for a scalar argument");
    }
    Ok(())
}

pub(super) fn parse_capabilities(p: &mut Parser<'_>) -> Parsed<Vec<Capability>> {
    p.list("[", "]", |p| p.enumerant())
}

pub(super) fn print_capabilities(capabilities: Vec<Capability>, p: &mut Printer<'_>) {
    p.text("[").list(capabilities, |capability, p| p.enumerant(capability)).text("]");
}

pub(super) fn parse_extensions(p: &mut Parser<'_>) -> Parsed<Vec<&'static str>> {
    p.list("[", "]", |p| {
        if p.peek_keyword().is_some_and(|word| !word.starts_with("SPV_")) {
            return Err(p.expected("an extension, whose name starts with 'SPV_'"));
        }
        Ok(Name::new(&if p.at("\"") { p.string()? } else { p.keyword()?.into() }).as_str())
    })
}

pub(super) fn print_extensions(extensions: Vec<&str>, p: &mut Printer<'_>) {
    p.text("[")
        .list(extensions, |name, p| if name.starts_with("SPV_") { p.keyword_or_string(name) } else { p.string(name) });
    p.text("]");
}

type Device = (Option<ClientAPI>, Option<DeviceVendor>, Option<DeviceType>, Option<u32>);

pub(super) fn parse_device(p: &mut Parser<'_>) -> Parsed<Device> {
    let mut device = (None, None, None, None);
    if p.eat("api") {
        p.expect("=")?;
        device.0 = Some(p.enumerant()?);
        p.expect(",")?;
    }
    if !p.at("#") {
        device.1 = Some(p.enumerant()?);
        device.2 = p.eat(":").then(|| p.enumerant()).transpose()?;
        device.3 = p.eat(":").then(|| p.integer()).transpose()?;
        p.expect(",")?;
    }
    Ok(device)
}

pub(super) fn print_device(
    api: ClientAPI,
    vendor: Option<DeviceVendor>,
    kind: Option<DeviceType>,
    id: Option<u32>,
    p: &mut Printer<'_>,
) {
    if api != ClientAPI::Unknown {
        p.text("api=").enumerant(api).text(if vendor.is_some() { ", " } else { "," });
    }
    if let Some(vendor) = vendor {
        p.enumerant(vendor);
        if let Some(kind) = kind {
            p.text(":").enumerant(kind);
            if let Some(id) = id {
                p.text(":").integer(id);
            }
        }
        p.text(",");
    }
}
