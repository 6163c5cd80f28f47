//! The syntax and the checks of functions and globals.

use super::aggregate::value_fits;
use super::{
    AddressOfOp, CConv, FuncOp, FuncType, GlobalOp, Linkage, PointerType, UnnamedAddr, Visibility, is_value_type,
};
use crate::ensure;
use crate::ir::{Attr, Body, Enum, OpClass, Scope, Type, Verdict, check};
use crate::text::function::{self, AttrLists};
use crate::text::{Parsed, Parser, Printer};

fn optional_case<E: Enum>(parser: &mut Parser<'_>) -> Option<E> {
    E::def().cases().find(|(spelling, _)| parser.eat(spelling)).map(|(_, value)| E::from_value(value))
}

pub(super) fn parse_linkage(parser: &mut Parser<'_>) -> Parsed<Option<Linkage>> {
    Ok(optional_case(parser))
}

pub(super) fn print_linkage(linkage: Linkage, printer: &mut Printer<'_>) {
    if linkage != Linkage::External {
        printer.enumerant(linkage);
    }
}

pub(super) fn parse_stated_linkage(parser: &mut Parser<'_>) -> Parsed<Linkage> {
    Ok(optional_case(parser).unwrap_or(Linkage::External))
}

pub(super) fn print_stated_linkage(linkage: Linkage, printer: &mut Printer<'_>) {
    printer.enumerant(linkage);
}

pub(super) fn parse_exposure(parser: &mut Parser<'_>) -> Parsed<(Option<Visibility>, Option<UnnamedAddr>)> {
    Ok((optional_case(parser), optional_case(parser)))
}

pub(super) fn print_exposure(visibility: Visibility, address: UnnamedAddr, printer: &mut Printer<'_>) {
    let words = [visibility.spelling(), address.spelling()].into_iter().zip([visibility.value(), address.value()]);
    printer.text(&words.filter(|word| word.1 != 0).map(|word| word.0).collect::<Vec<_>>().join(" "));
}

pub(super) fn parse_convention(parser: &mut Parser<'_>) -> Parsed<Option<CConv>> {
    Ok(optional_case(parser))
}

pub(super) fn print_convention(convention: CConv, printer: &mut Printer<'_>) {
    if convention != CConv::Ccc {
        printer.enumerant(convention);
    }
}

pub(super) fn parse_signature(parser: &mut Parser<'_>) -> Parsed<(Type, AttrLists, AttrLists)> {
    let (ty, arg_attrs, res_attrs) = function::parse_signature(parser)?;
    match ty.signature().unwrap_or_default() {
        (inputs, results @ ([] | [_])) => {
            Ok((FuncType::of(inputs, results.first().copied()).ty(), arg_attrs, res_attrs))
        }
        _ => Err(parser.error("an llvm.func has at most one result")),
    }
}

pub(super) fn print_signature(ty: Type, args: Option<&[Attr]>, results: Option<&[Attr]>, printer: &mut Printer<'_>) {
    let builtin = FuncType::cast(ty).map(|ty| Type::function(ty.inputs(), ty.returned().as_slice()));
    function::print_signature(builtin.unwrap_or(ty), args, results, printer);
}

impl FuncOp {
    /// Its type. One that the verifier would refuse counts as `void ()`.
    pub fn signature(self, body: &Body) -> FuncType {
        let stated = self.op().attr("function_type", body).and_then(Attr::as_type);
        stated.and_then(FuncType::cast).unwrap_or_else(|| FuncType::of(&[], None))
    }
}

pub(super) fn verify_func(op: FuncOp, scope: &Scope<'_>) -> Verdict {
    let (signature, body) = (op.signature(scope), op.body(scope));
    if let Some(ty) = signature.inputs().iter().copied().chain(signature.returned()).find(|&ty| !is_value_type(ty)) {
        return Err(format!("has {ty} in its signature, which is not an LLVM type").into());
    }
    let Some(entry) = body.entry() else {
        let is_external = [Linkage::External, Linkage::ExternWeak].contains(&op.linkage(scope));
        ensure!(is_external, "needs a body, or external linkage");
        return Ok(());
    };
    check::types_match(
        entry.arguments(body),
        signature.inputs().iter().copied(),
        "entry argument",
        "the signature",
        body,
    )
}

pub(super) fn verify_global(op: GlobalOp, scope: &Scope<'_>) -> Verdict {
    let Some(value) = op.value(scope) else { return Ok(()) };
    let ty = op.global_type(scope);
    ensure!(op.initializer(scope).entry().is_none(), "has both a value and an initializer");
    ensure!(value_fits(value, ty), "cannot give the type {ty} to {value}");
    Ok(())
}

pub(super) fn verify_address_of(op: AddressOfOp, scope: &Scope<'_>) -> Verdict {
    let name = op.global_name(scope);
    let space = scope.lookup(name).and_then(|(symbol, outer)| match GlobalOp::cast(symbol, outer) {
        Some(_) => Some(symbol.attr("addr_space", outer).and_then(Attr::as_uint).unwrap_or(0) as u32),
        None => symbol.is::<FuncOp>(outer).then_some(0),
    });
    let ty = PointerType::get(space.ok_or_else(|| format!("names '@{name}', which is no global or function"))?).ty();
    ensure!(op.res(scope).ty(scope) == ty, "must give a {ty}");
    Ok(())
}
