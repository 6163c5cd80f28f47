//! Constants and specialization constants: which values fit which types, and their syntax.

use super::grammar::Op as Core;
use super::*;
use crate::ensure;
use crate::ir::{self, Attr, AttrKind, Body, Builder, Name, Op, OpClass, OpState, Point, Region, Type, Verdict};
use crate::text::{Parsed, Parser, Printer};

pub(super) fn materialize(value: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<ir::Value> {
    (is_spirv_type(ty) && check_value(value, ty).is_ok())
        .then(|| ConstantOp::build(ty, value, builder).constant(builder))
}

/// How many constituents make a composite. A cooperative matrix takes one, for all its elements.
pub(super) fn constituent_count(ty: Type) -> Option<usize> {
    part_count(ty).or(CooperativeMatrixType::cast(ty).map(|_| 1))
}

/// The part at `index` of the constant `value`, whose type is `ty`.
pub fn constant_part(value: Attr, ty: Type, index: usize) -> Option<Attr> {
    let part = part_type(ty, index)?;
    let AttrKind::Dense { bits, .. } = *value.kind() else {
        let null = || NullAttr::cast(value).map(|_| Attr::zero(part).unwrap_or(value));
        return value
            .as_array()
            .map_or_else(|| null().or(UndefAttr::cast(value).map(|_| value)), |parts| parts.get(index).copied());
    };
    if part.is_scalar() {
        return value.element_at(index);
    }
    let (count, element) = flattened(part);
    let shape = Some(&[i64::try_from(count).ok()?][..]);
    let dense =
        if part.is_vector() { part } else { Type::get(ir::TypeKind::Tensor { shape, element, encoding: None }) };
    Some(Attr::from_bits(dense, if bits.len() == 1 { bits } else { bits.get(index * count..(index + 1) * count)? }))
}

/// The number of scalars in nested arrays, matrices and vectors, and their type.
fn flattened(mut ty: Type) -> (usize, Type) {
    let mut total = 1usize;
    while let (None, Some(count), Some(part)) = (StructType::cast(ty), part_count(ty), part_type(ty, 0)) {
        (total, ty) = (total.saturating_mul(count), part);
    }
    (total, ty)
}

pub(super) fn check_value(value: Attr, ty: Type) -> Verdict {
    match *value.kind() {
        _ if value.ty() == Some(ty) => {
            let fits = CooperativeMatrixType::cast(ty).is_none() || value.splat_bits().is_some();
            ensure!(fits, "needs one value for all elements of a cooperative matrix");
        }
        AttrKind::Dense { ty: own, .. } if !ty.is_vector() && part_count(ty).is_some() => {
            ensure!(
                Some(flattened(ty)) == own.element_count().zip(Some(own.element())),
                "has a '{own}' as the value of a '{ty}'"
            );
        }
        AttrKind::Array(parts) => {
            let fits = is_composite(ty) && !ty.is_vector() && RuntimeArrayType::cast(ty).is_none();
            ensure!(fits, "has an array as the value of a '{ty}'");
            let count = constituent_count(ty).unwrap_or(parts.len());
            ensure!(parts.len() == count, "has {} values for the {count} parts of a '{ty}'", parts.len());
            // Equal neighbours are checked once, so that shared parts cannot make this exponential.
            let mut last = None;
            for (index, &part) in parts.iter().enumerate() {
                let pair = part_type(ty, index).map(|ty| (part, ty));
                pair.filter(|_| pair != last).map_or(Ok(()), |(part, ty)| check_value(part, ty))?;
                last = pair;
            }
        }
        _ => {
            ensure!(
                NullAttr::cast(value).is_some() || UndefAttr::cast(value).is_some(),
                "has {value} as the value of a '{ty}'"
            );
        }
    }
    Ok(())
}

pub(super) fn verify_constant(op: ConstantOp, s: &ir::Scope<'_>) -> Verdict {
    check_value(op.value(s), op.constant(s).ty(s))
}

impl EXTConstantCompositeReplicateOp {
    /// The types from the result's down to that of the value, which is last.
    pub(crate) fn levels(self, body: &Body) -> Option<Vec<Type>> {
        let mut levels = vec![self.replicated_constant(body).ty(body)];
        loop {
            let part = part_type(*levels.last()?, 0)?;
            levels.push(part);
            let value = self.value(body);
            if value.ty().map_or_else(|| check_value(value, part).is_ok(), |ty| ty == part) {
                return Some(levels);
            }
        }
    }
}

pub(super) fn verify_replicate(op: EXTConstantCompositeReplicateOp, s: &ir::Scope<'_>) -> Verdict {
    ensure!(op.levels(s).is_some(), "has {}, which fits no part of '{}'", op.value(s), op.replicated_constant(s).ty(s));
    Ok(())
}

pub(super) fn parse_value(p: &mut Parser<'_>) -> Parsed<(Attr, Type)> {
    let value = p.attr()?;
    match value.ty().filter(|ty| !ty.is_tensor()) {
        Some(ty) if !p.at(":") => Ok((value, ty)),
        _ => p.expect(":").and_then(|()| Ok((value, p.ty()?))),
    }
}

pub(super) fn print_value(value: Attr, ty: Type, p: &mut Printer<'_>) {
    p.attr(value);
    if value.ty() != Some(ty) {
        p.text(" : ").ty(ty);
    }
}

impl SpecConstantOp {
    /// The number by which a pipeline sets it.
    pub fn spec_id(self, body: &Body) -> Option<u32> {
        self.op().attr("spec_id", body)?.as_uint()?.try_into().ok()
    }
}

pub(super) fn parse_default(p: &mut Parser<'_>) -> Parsed<(Attr, Vec<(Name, Attr)>)> {
    let mut attrs = Vec::new();
    if p.eat("spec_id") {
        p.expect("(")?;
        attrs.push((Name::new("spec_id"), p.number(Type::I32)?));
        p.expect(")")?;
    }
    p.expect("=")?;
    let value = p.attr()?;
    attrs.extend(p.attr_dict()?);
    Ok((value, attrs))
}

pub(super) fn print_default(value: Attr, attrs: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (ids, rest): (Vec<_>, Vec<_>) = attrs.iter().partition(|entry| entry.0.as_str() == "spec_id");
    for (_, id) in ids {
        p.text("spec_id(").number(id).text(") ");
    }
    p.text("= ").attr(value).attr_dict(&rest);
}

pub(super) fn verify_spec_constant(op: SpecConstantOp, s: &ir::Scope<'_>) -> Verdict {
    let id = op.op().attr("spec_id", s);
    ensure!(id.is_none_or(|id| id.as_int().is_some_and(|id| id >= 0)), "needs a spec_id that is not negative");
    let value = op.default_value(s);
    ensure!(value.ty().is_some_and(types::is_scalar), "needs a SPIR-V scalar as its default, but has {value}");
    Ok(())
}

/// The type of the value of a specialization constant or a `spirv.mlir.global`, or a global variable's pointer type.
pub fn symbol_type(symbol: Op, body: &Body) -> Option<Type> {
    match SpecConstantOp::cast(symbol, body) {
        Some(constant) => constant.default_value(body).ty(),
        None => symbol.attr("type", body)?.as_type(),
    }
}

pub(super) fn spec_constant_type(name: Name, s: &ir::Scope<'_>) -> Result<Type, String> {
    let found = s.lookup(name).filter(|(op, s)| !op.is::<GlobalVariableOp>(s));
    found
        .and_then(|(op, s)| symbol_type(op, s))
        .ok_or_else(|| format!("refers to '@{name}', which is no specialization constant"))
}

pub(super) fn verify_reference(op: ReferenceOfOp, s: &ir::Scope<'_>) -> Verdict {
    let (expected, found) = (spec_constant_type(op.spec_const(s), s)?, op.reference(s).ty(s));
    ensure!(expected == found, "has the type '{found}', but '@{}' has '{expected}'", op.spec_const(s));
    Ok(())
}

fn check_constituent(part: Attr, expected: Option<Type>, s: &ir::Scope<'_>) -> Verdict {
    let Some(expected) = expected else { return Ok(()) };
    let Some(name) = part.as_symbol_ref() else {
        return check_value(ConstantAttr::cast(part).map_or(part, ConstantAttr::value), expected);
    };
    let found = spec_constant_type(name, s)?;
    ensure!(found == expected, "needs a part of type '{expected}', but '@{name}' has '{found}'");
    Ok(())
}

pub(super) fn verify_spec_composite(op: SpecConstantCompositeOp, s: &ir::Scope<'_>) -> Verdict {
    let (ty, parts) = (op.r#type(s), op.constituents(s));
    let count = part_count(ty).ok_or_else(|| format!("cannot make a '{ty}', whose number of parts is not fixed"))?;
    ensure!(parts.len() == count, "has {} parts, but '{ty}' takes {count}", parts.len());
    parts.iter().enumerate().try_for_each(|(index, &part)| check_constituent(part, part_type(ty, index), s))
}

pub(super) fn verify_spec_replicate(op: EXTSpecConstantCompositeReplicateOp, s: &ir::Scope<'_>) -> Verdict {
    check_constituent(Attr::symbol_ref(op.constituent(s)), part_type(op.r#type(s), 0), s)
}

/// Whether a value is made by a constant instruction.
pub(super) fn is_constant(value: ir::Value, body: &Body) -> bool {
    value.defining_op(body).is_some_and(|op| {
        op.is::<ConstantOp>(body)
            || op.is::<ReferenceOfOp>(body)
            || op.is::<SpecConstantOperationOp>(body)
            || op.is::<EXTConstantCompositeReplicateOp>(body)
    })
}

impl SpecConstantOperationOp {
    /// Whether it can hold this instruction.
    pub(crate) fn can_wrap(op: Core) -> bool {
        use Core::*;
        let within = |first: Core, last: Core| (first as u32..=last as u32).contains(&(op as u32));
        matches!(op, SConvert | UConvert | FConvert | SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod)
            || matches!(op, VectorShuffle | CompositeExtract | CompositeInsert | QuantizeToF16)
            || within(LogicalEqual, SLessThanEqual)
            || within(ShiftRightLogical, Not)
    }

    /// Makes one around the op that `state` describes.
    pub(crate) fn wrap_state(state: &mut OpState, builder: &mut Builder<'_>) -> Op {
        let (ty, location) = (state.results[0], builder.location);
        let region = region_of(state, builder, location);
        builder.insert(OpState::new(Self::def()).results(&[ty]).regions(&[region]))
    }

    /// The op inside.
    pub fn wrapped(self, body: &Body) -> Option<Op> {
        self.body(body).ops(body).next()
    }
}

fn region_of(state: &mut OpState, body: &mut Body, location: ir::Location) -> Region {
    let region = body.new_region();
    let block = body.append_block(region, &[]);
    let builder = &mut Builder::new(body, Point::End(block), location);
    YieldOp::build(builder.insert(state).result(0, builder), builder);
    region
}

pub(super) fn verify_spec_operation(op: SpecConstantOperationOp, s: &ir::Scope<'_>) -> Verdict {
    let ops: Vec<_> = op.body(s).ops(s).collect();
    let &[inner, last] = &ops[..] else { return Err("must hold exactly one op and a yield".into()) };
    let core = Opcode::of(inner.def(s))
        .filter(|opcode| opcode.set.is_empty())
        .and_then(|opcode| Core::from_u32(opcode.number));
    ensure!(core.is_some_and(SpecConstantOperationOp::can_wrap), "cannot hold '{}'", inner.name(s));
    let yields = last.is::<YieldOp>(s) && last.operands(s) == [inner.result(0, s)];
    ensure!(yields && inner.result(0, s).ty(s) == op.result(s).ty(s), "must give the result of the op that it holds");
    for (index, &operand) in inner.operands(s).iter().enumerate() {
        ensure!(is_constant(operand, s), "needs constants, but operand #{index} of '{}' is none", inner.name(s));
    }
    Ok(())
}

pub(super) fn parse_wrapped(p: &mut Parser<'_>) -> Parsed<(Region, Type)> {
    let (at, name) = (p.location(), p.string()?);
    let def = p.context().op(&name).filter(|def| def.regions.is_empty());
    let mut state =
        OpState::new(def.ok_or_else(|| ir::Diagnostic::new(at, format!("'{name}' is no op that can be wrapped")))?);
    let operands = p.list("(", ")", |p| p.operand())?;
    let mut attrs = Vec::new();
    if p.eat("<") {
        attrs = p.attr_dict()?;
        p.expect(">")?;
    }
    for (name, attr) in attrs.into_iter().chain(p.attr_dict()?) {
        state.attr(name.as_str(), attr);
    }
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    if inputs.len() != operands.len() || results.len() != 1 {
        return Err(ir::Diagnostic::new(at, "a wrapped op has a type for each operand, and one result"));
    }
    operands.iter().zip(inputs).try_for_each(|(&value, ty)| p.expect_type(value, ty))?;
    Ok((region_of(state.operands(&operands).results(&results), p.body(), at), results[0]))
}

pub(super) fn print_wrapped(region: Region, ty: Type, p: &mut Printer<'_>) {
    let body = p.body();
    let Some(op) = region.ops(body).next() else { return };
    let attrs: Vec<_> = op.attrs(body).map(|(name, attr)| (Name::new(name), attr)).collect();
    p.string(op.name(body)).text("(").values(op.operands(body)).text(")").attr_dict(&attrs);
    p.text(" : ").functional_type(&body.types_of(op.operands(body)), &[ty]);
}
