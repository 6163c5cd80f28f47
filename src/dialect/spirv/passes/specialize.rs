//! `--spirv-specialize`: specialization constants, and all that is computed from them, become constants.
//!
//! That includes array lengths, initializers, `ExecutionModeId`, and a composite that is the `WorkgroupSize`.

use super::*;
use crate::dialect::spirv::grammar::Op as Core;
use crate::ir::{Attr, AttrKind, Diagnostic, Name, Op, Point, Type, TypeKind};
use crate::meaning::constant::{Purpose, of_instance, of_op};
use crate::meaning::datum::Shapes;
use rustc_hash::FxHashMap;

/// The value and the type of each symbol that is fixed.
type Fixed = FxHashMap<Name, (Attr, Type)>;

pub(in super::super) fn run(options: &SpecializeOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let mut given = FxHashMap::default();
    for pair in options.values.split(',').filter(|pair| !pair.is_empty()) {
        let parsed = pair.split_once('=').and_then(|(id, value)| Some((id.trim().parse::<u32>().ok()?, value.trim())));
        given.extend([parsed.ok_or_else(|| format!("cannot be specialized by '{pair}', which is not ID=VALUE"))?]);
    }
    let table = &*anchor.body;
    let ids: Vec<_> = table.top_ops().filter_map(|op| SpecConstantOp::cast(op, table)?.spec_id(table)).collect();
    if let Some(id) = given.keys().filter(|id| !ids.contains(id)).min() {
        return Err(format!("has no specialization constant with the id {id}").into());
    }
    fix(anchor, |id, default| match id.and_then(|id| given.get(&id)) {
        Some(text) => parse(text, default.ty().expect("the default of a constant with an id is a scalar")).map(Some),
        None => Ok(Some(default).filter(|_| !options.keep_others || id.is_none())),
    })
}

fn parse(text: &str, ty: Type) -> Result<Attr, Diagnostic> {
    let value = match text {
        "true" | "false" => (ty == Type::I1).then(|| Attr::bool(text == "true")),
        _ if ty.is_float() => text.parse().ok().and_then(|value| Attr::float(ty, value)),
        _ => text.parse().ok().and_then(|value| Attr::int(ty, value)),
    };
    Ok(value.ok_or_else(|| format!("cannot be set to '{text}', which is no value of the type '{ty}'"))?)
}

/// Fixes the specialization constants of a `spirv.module`. `choose` gets each one's id and default, and gives its
/// value, or none to leave it as it is.
pub fn fix(anchor: &mut Anchor<'_>, choose: impl Fn(Option<u32>, Attr) -> Result<Option<Attr>, Diagnostic>) -> Verdict {
    let table = &mut *anchor.body;
    let (mut fixed, mut pending) = (Fixed::default(), table.top_ops().collect::<Vec<_>>());
    // Declarations come before their uses, so one more round is needed only where the text says otherwise.
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, fixed.len()) != fixed.len() {
        for op in std::mem::take(&mut pending) {
            let value = match SpecConstantOp::cast(op, table) {
                Some(constant) => choose(constant.spec_id(table), constant.default_value(table))
                    .map_err(|error| error.or_at(op, table))?,
                None => computed(op, &fixed, table),
            };
            match (op.symbol_name(table), value.zip(symbol_type(op, table))) {
                (Some(name), Some(value)) => drop(fixed.insert(name, value)),
                _ => pending.extend(op.attr("type", table).filter(|_| !op.is::<GlobalVariableOp>(table)).map(|_| op)),
            }
        }
    }
    if fixed.is_empty() {
        return Ok(());
    }
    let mut decorated =
        anchor.op.attr(DECORATED_CONSTANTS, anchor.outer).and_then(Attr::as_array).unwrap_or(&[]).to_vec();
    let mut substitution = Substitution::new(&fixed);
    for op in table.top_ops().collect::<Vec<_>>() {
        let Some(name) = op.symbol_name(table).filter(|name| fixed.contains_key(name)) else {
            substitution.declaration(op, table);
            substitution.fault.take().map_or(Ok(()), |fault| Err(op.error(fault, table)))?;
            continue;
        };
        if let Some(built_in) = op.attr("built_in", table) {
            let constant = substitution.attr(Attr::symbol_ref(name));
            decorated.push(Attr::dictionary(&[(Name::new("built_in"), built_in), (Name::new("constant"), constant)]));
        }
        table.erase(op);
    }
    anchor.set_attr(UNUSED_TYPES, None);
    anchor.set_attr(DECORATED_CONSTANTS, (!decorated.is_empty()).then(|| Attr::array(&decorated)));
    anchor.for_each_nested(|function| Substitution::new(&fixed).function(function.body))
}

/// The value of a declaration whose operands are all known.
fn computed(op: Op, fixed: &Fixed, table: &Body) -> Option<Attr> {
    let known = |attr: Attr| match (attr.as_symbol_ref(), ConstantAttr::cast(attr)) {
        (Some(name), _) => fixed.get(&name).copied(),
        (_, Some(constant)) => Some((constant.value(), constant.value_type())),
        _ => Some((attr, attr.ty()?)),
    };
    let whole = |ty, parts: &[Attr]| {
        Some(composite_of(ty, &parts.iter().map(|&part| Some(known(part)?.0)).collect::<Option<Vec<_>>>()?))
    };
    let ty = Substitution::new(fixed).ty(symbol_type(op, table)?);
    let replicated = |part| whole(ty, &vec![part; constant::constituent_count(ty).filter(|&count| count < 1 << 16)?]);
    if let Some(composite) = SpecConstantCompositeOp::cast(op, table) {
        return whole(ty, composite.constituents(table));
    } else if let Some(replicate) = EXTSpecConstantCompositeReplicateOp::cast(op, table) {
        return replicated(Attr::symbol_ref(replicate.constituent(table)));
    }
    let global = GlobalInstructionOp::cast(op, table).filter(|global| global.set(table).is_none())?;
    let literals = global.literals(table)?;
    match (Core::from_u32(global.opcode(table))?, literals) {
        (Core::SpecConstantComposite | Core::ConstantComposite, _) => whole(ty, literals),
        (Core::SpecConstantCompositeReplicateEXT | Core::ConstantCompositeReplicateEXT, &[part]) => replicated(part),
        (Core::SpecConstantOp, _) => {
            let (mut words, mut operands) = (Vec::new(), Vec::new());
            for &literal in literals {
                match *literal.kind() {
                    AttrKind::DenseArray { values, .. } => words.extend(values),
                    _ => operands.push(known(literal)?),
                }
            }
            let (&opcode, words) = words.split_first()?;
            let instance = operation::specialized(opcode as u32, ty, words)?;
            Some(of_instance(instance, &operands, Shapes::of(&DIALECT), Purpose::Specialize)?[0])
        }
        _ => None,
    }
}

/// The constant of type `ty` with these parts.
fn composite_of(ty: Type, parts: &[Attr]) -> Attr {
    if ty.shape().is_none() {
        return Attr::array(parts);
    }
    // A null or an undefined scalar has no bits, and is zero.
    Attr::from_bits(ty, &parts.iter().map(|part| part.bits_at(0).unwrap_or(0)).collect::<Vec<_>>())
}

/// Replaces the types for which `new` gives another, wherever they stand in the body of a `spirv.module`.
pub(super) fn replace_types(table: &mut Body, new: &dyn Fn(Type) -> Option<Type>) -> Verdict {
    let fixed = Fixed::default();
    let mut substitution = Substitution { replaced: new, ..Substitution::new(&fixed) };
    for op in table.top_ops().collect::<Vec<_>>() {
        substitution.attrs(op, table);
        op.nested_mut(table).map_or(Ok(()), |body| substitution.function(body))?;
    }
    Ok(())
}

struct Substitution<'a> {
    fixed: &'a Fixed,
    replaced: &'a dyn Fn(Type) -> Option<Type>,
    types: FxHashMap<Type, Type>,
    fault: Option<String>,
}

impl<'a> Substitution<'a> {
    fn new(fixed: &'a Fixed) -> Substitution<'a> {
        Substitution { fixed, replaced: &|_| None, types: FxHashMap::default(), fault: None }
    }

    fn ty(&mut self, ty: Type) -> Type {
        if !matches!(ty.kind(), TypeKind::Dialect { .. } | TypeKind::Function { .. } | TypeKind::Tuple(_)) {
            return ty;
        } else if let Some(known) = self.types.get(&ty).copied().or_else(|| (self.replaced)(ty)) {
            return known;
        }
        let sized =
            SpecArrayType::cast(ty).and_then(|array| Some((array, self.fixed.get(&array.length())?.0.as_int()?)));
        let new = match (*ty.kind(), sized) {
            (_, Some((array, length))) => {
                if !(1..=u32::MAX.into()).contains(&length) {
                    self.fault = Some(format!("has an array whose length, '@{}', is {length}", array.length()));
                }
                ArrayType::get(self.ty(array.element()), length as u32, array.stride()).ty()
            }
            (TypeKind::Dialect { def, params }, _) => {
                def.make_type(&params.iter().map(|param| param.map(|attr| self.attr(attr))).collect::<Vec<_>>())
            }
            (TypeKind::Function { inputs, results }, _) => {
                let [inputs, results] =
                    [inputs, results].map(|types| types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>());
                Type::function(&inputs, &results)
            }
            _ => structs::map_inner(ty, &mut |inner| self.ty(inner)),
        };
        self.types.insert(ty, new);
        new
    }

    /// `attr`, with each fixed symbol as the constant that stands for its id.
    fn attr(&mut self, attr: Attr) -> Attr {
        if let Some(&(value, ty)) = attr.as_symbol_ref().and_then(|name| self.fixed.get(&name)) {
            return if value.ty() == Some(ty) { value } else { ConstantAttr::get(value, self.ty(ty)).attr() };
        }
        match *attr.kind() {
            AttrKind::Type(ty) => self.ty(ty).into(),
            AttrKind::Array(items) => Attr::array(&items.iter().map(|&item| self.attr(item)).collect::<Vec<_>>()),
            AttrKind::Dictionary(entries) => {
                Attr::dictionary(&entries.iter().map(|&(name, item)| (name, self.attr(item))).collect::<Vec<_>>())
            }
            _ => ConstantAttr::cast(attr)
                .map_or(attr, |it| ConstantAttr::get(it.value(), self.ty(it.value_type())).attr()),
        }
    }

    fn attrs(&mut self, op: Op, body: &mut Body) {
        for (name, old) in op.attrs(body).collect::<Vec<_>>() {
            let new = self.attr(old);
            if new != old {
                body.set_attr(op, name, new);
            }
        }
    }

    fn declaration(&mut self, op: Op, table: &mut Body) {
        let initializer =
            GlobalVariableOp::cast(op, table).and_then(|variable| self.fixed.get(&variable.initializer(table)?));
        if let Some(&(value, _)) = initializer {
            table.set_attr(op, "initializer", None);
            table.set_attr(op, "initial_value", value);
        }
        self.attrs(op, table);
        let Some(mode) = ExecutionModeIdOp::cast(op, table) else { return };
        let literal = match mode.execution_mode(table) {
            ExecutionMode::LocalSizeId => ExecutionMode::LocalSize,
            ExecutionMode::LocalSizeHintId => ExecutionMode::LocalSizeHint,
            ExecutionMode::SubgroupsPerWorkgroupId => ExecutionMode::SubgroupsPerWorkgroup,
            _ => return,
        };
        if let Some(values) =
            mode.values(table).iter().map(|value| Some(value.as_int()? as i64)).collect::<Option<Vec<_>>>()
        {
            ExecutionModeOp::build(mode.r#fn(table), literal, &values, &mut Builder::before(op, table));
            table.erase(op);
        }
    }

    fn function(&mut self, body: &mut Body) -> Verdict {
        for op in body.walk() {
            let Some(block) = op.block(body) else { continue };
            let arguments = if op.prev(body).is_none() { block.arguments(body).to_vec() } else { Vec::new() };
            for value in arguments.into_iter().chain(op.results(body)) {
                body.set_type(value, self.ty(value.ty(body)));
            }
            let reference =
                ReferenceOfOp::cast(op, body).and_then(|reference| self.fixed.get(&reference.spec_const(body)));
            let wrapped = SpecConstantOperationOp::cast(op, body).and_then(|operation| operation.wrapped(body));
            let wrapped =
                wrapped.filter(|inner| inner.operands(body).iter().all(|operand| operand.constant(body).is_some()));
            let computed = |inner: Op| Some(of_op(inner, body, Purpose::Specialize, 64)?[0]);
            if let Some(value) = reference.map(|known| known.0).or_else(|| computed(wrapped?)) {
                let (old, location) = (op.result(0, body), op.location(body));
                let constant =
                    ConstantOp::build(old.ty(body), value, &mut Builder::new(body, Point::Before(op), location));
                body.replace_uses(old, constant.constant(body));
                body.erase(op);
            } else if !op.is::<ConstantOp>(body) {
                self.attrs(op, body);
            }
            if let Some(fault) = &self.fault {
                return Err(fault.clone().into());
            }
        }
        Ok(())
    }
}
