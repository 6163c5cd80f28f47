//! The rules and syntax of variables, access chains, loads, stores and atomics.

use super::*;
use crate::ensure;
use crate::ir::{self, Attr, Body, Enum, Name, OpClass, Type, Value, Verdict};
use crate::text::{Parsed, Parser, Printer};

type Dictionary = Vec<(Name, Attr)>;
type Access = (Option<MemoryAccess>, Option<u32>);

pub(super) fn storage_class(pointer: Value, body: &Body) -> Option<StorageClass> {
    PointerType::cast(pointer.ty(body)).map(PointerType::storage_class)
}

/// Whether `ty` is a physical buffer pointer, or an array of them. SPIR-V wants their aliasing to be declared.
pub(super) fn holds_buffer_pointer(ty: Type) -> bool {
    let ty = ArrayType::cast(ty).map_or(ty, ArrayType::element);
    PointerType::cast(ty).is_some_and(|pointer| pointer.storage_class() == StorageClass::PhysicalStorageBuffer)
}

pub(super) fn parse_decorations(p: &mut Parser<'_>) -> Parsed<Dictionary> {
    let mut attrs = Vec::new();
    if p.eat("bind") {
        for (before, name) in [("(", "descriptor_set"), (",", "binding")] {
            p.expect(before)?;
            attrs.push((Name::new(name), p.number(Type::I32)?));
        }
        p.expect(")")?;
    }
    if p.eat("built_in") {
        p.expect("(")?;
        attrs.push((Name::new("built_in"), Attr::string(&p.string()?)));
        p.expect(")")?;
    }
    attrs.extend(p.attr_dict()?);
    Ok(attrs)
}

pub(super) fn print_decorations(attrs: &[(Name, Attr)], p: &mut Printer<'_>) {
    let find = |name: &str| attrs.iter().find(|entry| entry.0.as_str() == name).map(|entry| entry.1);
    let mut rest = attrs.to_vec();
    if let (Some(set), Some(binding)) = (find("descriptor_set"), find("binding")) {
        p.text(" bind(").number(set).text(", ").number(binding).text(")");
        rest.retain(|entry| !matches!(entry.0.as_str(), "descriptor_set" | "binding"));
    }
    if let Some(name) = find("built_in").and_then(Attr::as_str) {
        p.text(" built_in(").string(name).text(")");
        rest.retain(|entry| entry.0.as_str() != "built_in");
    }
    p.attr_dict(&rest);
}

pub(super) fn parse_variable_type(p: &mut Parser<'_>) -> Parsed<(Type, StorageClass)> {
    let (at, ty) = (p.location(), p.ty()?);
    let pointer = PointerType::cast(ty)
        .ok_or_else(|| ir::Diagnostic::new(at, format!("expected a !spirv.ptr, but found '{ty}'")))?;
    Ok((ty, pointer.storage_class()))
}

pub(super) fn print_variable_type(ty: Type, _: StorageClass, p: &mut Printer<'_>) {
    p.ty(ty);
}

impl VariableOp {
    /// Whether one with this pointer type needs `aliased_pointer` or `restrict_pointer`.
    pub(crate) fn must_state_aliasing(pointer: Type) -> bool {
        pointee(pointer).is_some_and(holds_buffer_pointer)
    }
}

pub(super) fn verify_variable(op: VariableOp, s: &ir::Scope<'_>) -> Verdict {
    let local = op.storage_class(s) == StorageClass::Function
        && storage_class(op.pointer(s), s) == Some(StorageClass::Function);
    ensure!(local, "needs the storage class Function; for any other, use spirv.GlobalVariable");
    let ty = pointee(op.pointer(s).ty(s)).expect("its record asks for a pointer");
    if let Some(value) = op.initializer(s) {
        let fits = constant::is_constant(value, s) || AddressOfOp::defining(value, s).is_some();
        ensure!(fits, "needs a constant or a global variable as its initializer");
        ensure!(value.ty(s) == ty, "holds '{ty}', but its initializer has the type '{}'", value.ty(s));
    }
    let has = |name| op.op().attr(name, s).is_some();
    for name in ["descriptor_set", "binding", "built_in"] {
        ensure!(!has(name), "cannot have '{name}', which is for spirv.GlobalVariable");
    }
    let declared = has("aliased_pointer") != has("restrict_pointer");
    ensure!(
        declared || !holds_buffer_pointer(ty),
        "holds a physical pointer, so it needs 'aliased_pointer' or 'restrict_pointer'"
    );
    Ok(())
}

fn parse_pointer(p: &mut Parser<'_>) -> Parsed<(StorageClass, Value)> {
    Ok((parse_quoted(p)?, p.operand()?))
}

fn parse_quoted<E: Enum>(p: &mut Parser<'_>) -> Parsed<E> {
    if p.at("\"") { p.enumerant() } else { Err(p.expected(&format!("a case of '{}', in quotes", E::def().name))) }
}

fn print_pointer<'p, 'a>(pointer: Value, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
    let class = PointerType::cast(p.type_of(pointer)).expect("its record asks for a pointer").storage_class();
    p.text("\"").enumerant(class).text("\" ").value(pointer)
}

fn parse_access(p: &mut Parser<'_>) -> Parsed<Access> {
    if !p.eat("[") {
        return Ok((None, None));
    }
    let access: MemoryAccess = parse_quoted(p)?;
    let alignment =
        access.contains(MemoryAccess::Aligned).then(|| p.expect(",").and_then(|()| p.integer())).transpose()?;
    p.expect("]").map(|()| (Some(access), alignment))
}

fn print_access<'p, 'a>((access, alignment): Access, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
    let Some(access) = access else { return p };
    p.text(" [\"").enumerant(access).text("\"");
    if let Some(alignment) = alignment {
        p.text(", ").integer(alignment);
    }
    p.text("]")
}

/// Reads `: type`. A pointer is spelled by its storage class and its pointee, so any stride is its own.
fn parse_pointee((class, pointer): (StorageClass, Value), p: &mut Parser<'_>) -> Parsed<Type> {
    p.expect(":")?;
    let ty = p.ty()?;
    pointer_type(class, pointer, ty, p)
}

fn pointer_type(class: StorageClass, pointer: Value, ty: Type, p: &mut Parser<'_>) -> Parsed<Type> {
    let known = PointerType::cast(p.type_of(pointer));
    let same = known.filter(|known| known.pointee() == ty && known.storage_class() == class);
    let ty = same.unwrap_or_else(|| PointerType::to(ty, class)).ty();
    p.expect_type(pointer, ty).map(|()| ty)
}

fn print_pointee(pointer: Type, p: &mut Printer<'_>) {
    p.text(" : ").ty(pointee(pointer).expect("its record asks for a pointer"));
}

type Load = (Value, Option<MemoryAccess>, Option<u32>, Dictionary, Type);

pub(super) fn parse_load(p: &mut Parser<'_>) -> Parsed<Load> {
    let (pointer, (access, alignment), attrs) = (parse_pointer(p)?, parse_access(p)?, p.attr_dict()?);
    Ok((pointer.1, access, alignment, attrs, parse_pointee(pointer, p)?))
}

pub(super) fn print_load(
    pointer: Value,
    access: Option<MemoryAccess>,
    alignment: Option<u32>,
    attrs: &[(Name, Attr)],
    ty: Type,
    p: &mut Printer<'_>,
) {
    print_pointee(ty, print_access((access, alignment), print_pointer(pointer, p)).attr_dict(attrs));
}

type Store = (Value, Value, Option<MemoryAccess>, Option<u32>, Type);

pub(super) fn parse_store(p: &mut Parser<'_>) -> Parsed<Store> {
    let pointer = parse_pointer(p)?;
    p.expect(",")?;
    let (value, (access, alignment)) = (p.operand()?, parse_access(p)?);
    Ok((pointer.1, value, access, alignment, parse_pointee(pointer, p)?))
}

pub(super) fn print_store(
    pointer: Value,
    value: Value,
    access: Option<MemoryAccess>,
    alignment: Option<u32>,
    ty: Type,
    p: &mut Printer<'_>,
) {
    print_pointee(ty, print_access((access, alignment), print_pointer(pointer, p).text(", ").value(value)));
}

type Copy = (Value, Value, Option<MemoryAccess>, Option<u32>, Option<MemoryAccess>, Option<u32>);

pub(super) fn parse_copy(p: &mut Parser<'_>) -> Parsed<Copy> {
    let target = parse_pointer(p)?;
    p.expect(",")?;
    let (source, first) = (parse_pointer(p)?, parse_access(p)?);
    let second = if p.eat(",") { parse_access(p)? } else { (None, None) };
    let ty = pointee(parse_pointee(target, p)?).expect("a pointer was read");
    pointer_type(source.0, source.1, ty, p)?;
    Ok((target.1, source.1, first.0, first.1, second.0, second.1))
}

pub(super) fn print_copy(
    target: Value,
    source: Value,
    access: Option<MemoryAccess>,
    alignment: Option<u32>,
    source_access: Option<MemoryAccess>,
    source_alignment: Option<u32>,
    p: &mut Printer<'_>,
) {
    print_access((access, alignment), print_pointer(source, print_pointer(target, p).text(", ")));
    // A single memory operand holds for both sides, and MLIR spells that out.
    let source = if source_access.is_some() { (source_access, source_alignment) } else { (access, alignment) };
    print_access(source, p.text(if source.0.is_some() { "," } else { "" }));
    print_pointee(p.type_of(target), p);
}

pub(super) fn parse_block_write(p: &mut Parser<'_>) -> Parsed<(Value, Value)> {
    let (class, pointer) = parse_pointer(p)?;
    p.expect(",")?;
    let value = p.operand()?;
    p.expect(":")?;
    let ty = p.ty()?;
    pointer_type(class, pointer, ty.element(), p)?;
    p.expect_type(value, ty).map(|()| (pointer, value))
}

pub(super) fn print_block_write(pointer: Value, value: Value, p: &mut Printer<'_>) {
    print_pointer(pointer, p).text(", ").value(value).text(" : ").types_of(&[value]);
}

pub(super) fn aligned(access: Option<MemoryAccess>, alignment: Option<u32>, _: &ir::Scope<'_>) -> Verdict {
    let is_aligned = access.is_some_and(|access| access.contains(MemoryAccess::Aligned));
    ensure!(is_aligned == alignment.is_some(), "needs an alignment if, and only if, its access is Aligned");
    Ok(())
}

pub(super) fn verify_copy(op: CopyMemoryOp, s: &ir::Scope<'_>) -> Verdict {
    let (target, source) = (op.target(s).ty(s), op.source(s).ty(s));
    ensure!(pointee(target) == pointee(source), "requires one pointee for '{target}' and '{source}'");
    Ok(())
}

pub(super) fn chain(base: Value, indices: &[Value], result: Value, s: &ir::Scope<'_>) -> Verdict {
    let (Some(base), Some(result)) = (PointerType::cast(base.ty(s)), PointerType::cast(result.ty(s))) else {
        return Ok(());
    };
    let mut ty = base.pointee();
    for (position, &index) in indices.iter().enumerate() {
        let mut member = 0;
        if StructType::cast(ty).is_some() {
            let known = ConstantOp::defining(index, s).and_then(|constant| constant.value(s).as_uint());
            member =
                known.ok_or_else(|| format!("index #{position} goes into a struct, so it must be a spirv.Constant"))?;
        }
        ty = part_type(ty, member as usize).ok_or_else(|| format!("index #{position} reaches no part of '{ty}'"))?;
    }
    let fits = result.pointee() == ty && result.storage_class() == base.storage_class();
    ensure!(fits, "gives a '{}', not a '{}'", PointerType::to(ty, base.storage_class()).ty(), result.ty());
    Ok(())
}

pub(super) fn verify_array_length(op: ArrayLengthOp, s: &ir::Scope<'_>) -> Verdict {
    let members = pointee(op.structure(s).ty(s)).and_then(StructType::cast).map_or(&[][..], StructType::members);
    let is_last = op.array_member(s) as usize + 1 == members.len();
    let is_array = members
        .last()
        .is_some_and(|&last| is_composite(last) && part_count(last).is_none() || OpaqueType::cast(last).is_some());
    ensure!(is_last && is_array, "needs a pointer to a struct, and the position of the runtime array that ends it");
    Ok(())
}

pub(super) fn cooperative(
    pointer: Value,
    access: Option<MemoryAccess>,
    forbidden: MemoryAccess,
    s: &ir::Scope<'_>,
) -> Verdict {
    let ty = pointee(pointer.ty(s)).ok_or("needs a pointer")?;
    ensure!(ty.is_scalar() || ty.is_vector(), "needs a pointer to a scalar or a vector, not to '{ty}'");
    ensure!(!access.is_some_and(|access| access.contains(forbidden)), "cannot have the memory operand {forbidden}");
    Ok(())
}

pub(super) fn block_of(pointer: Value, value: Value, s: &ir::Scope<'_>) -> Verdict {
    let element = value.ty(s).element();
    ensure!(pointee(pointer.ty(s)) == Some(element), "needs a pointer to '{element}', but has '{}'", pointer.ty(s));
    Ok(())
}

pub(super) fn one_ordering(semantics: MemorySemantics, _: &ir::Scope<'_>) -> Verdict {
    use MemorySemantics as Order;
    let orderings = [Order::Acquire, Order::Release, Order::AcquireRelease, Order::SequentiallyConsistent];
    let count = orderings.into_iter().filter(|&ordering| semantics.contains(ordering)).count();
    ensure!(count <= 1, "may have only one of Acquire, Release, AcquireRelease and SequentiallyConsistent");
    Ok(())
}

pub(super) fn verify_mesh_payload(op: EXTEmitMeshTasksOp, s: &ir::Scope<'_>) -> Verdict {
    let class = op.payload(s).and_then(|payload| storage_class(payload, s));
    ensure!(
        class.is_none_or(|class| class == StorageClass::TaskPayloadWorkgroupEXT),
        "needs a TaskPayloadWorkgroupEXT payload"
    );
    Ok(())
}
