//! Modules, functions, globals, execution modes, and the branches whose attributes change form.

use super::{constant, memory};
use crate::dialect::llvm::{self, Emit, FuncType, Linkage};
use crate::dialect::spirv::layout::Laid;
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Attr, Body, Builder, Enum, Location, Name, OpClass, OpState, Point, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// The most bytes of an initial value that LLVM would lay out otherwise.
const LARGEST_IMAGE: i64 = 1 << 23;

pub(super) fn module(op: ModuleOp, rw: &mut Rewriter<'_>) -> Outcome {
    let mut state = OpState::new(crate::builtin::ModuleOp::def());
    for name in llvm::TARGET_ATTRIBUTES.into_iter().chain(["sym_name"]) {
        state.attr(name, op.op().attr(name, rw));
    }
    let module = rw.insert(&mut state);
    rw.move_body(op, module);
    rw.replace(op, &[])
}

pub(super) fn function(op: FuncOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (inputs, results) = op.function_type(rw).signature().expect("a verified function has a function type");
    let signature = FuncType::of(&rw.convert_types(inputs)?, rw.convert_types(results)?.first().copied());
    let function = llvm::FuncOp::build(op.sym_name(rw), signature.ty(), rw);
    let control = op.function_control(rw);
    function.set_no_inline(control.contains(FunctionControl::DontInline), rw);
    function.set_always_inline(
        control.contains(FunctionControl::Inline) && !control.contains(FunctionControl::DontInline),
        rw,
    );
    let effects = [(FunctionControl::Const, "readnone"), (FunctionControl::Pure, "readonly")];
    if let Some((_, word)) = effects.into_iter().find(|row| control.contains(row.0)) {
        function.set_passthrough(Some(&[Attr::string(word)]), rw);
    }
    rw.move_body(op, function);
    rw.replace(op, &[])
}

pub(super) fn no_bundles(_: &Body) -> Option<Vec<i64>> {
    Some(Vec::new())
}

/// A body that returns what `value` builds.
fn initializer(location: Location, value: impl FnOnce(&mut Builder<'_>) -> Outcome<Value>) -> Outcome<Body> {
    let (mut body, block) = Body::with_block();
    let b = &mut Builder::new(&mut body, Point::End(block), location);
    llvm::ReturnOp::build(Some(value(b)?), b);
    Ok(body)
}

/// The words of memory that hold `value`, which has the LLVM type `held`.
fn image(value: Attr, laid: Laid, held: Type) -> Outcome<Attr> {
    let mut scalars = Vec::new();
    ensure!(
        laid.size() <= LARGEST_IMAGE && constant::scalars(value, held, &mut scalars).is_some(),
        "its value is too large, or is not made of numbers"
    );
    let mut bytes = vec![0; (laid.size() as usize).next_multiple_of(8)];
    for ((offset, ty), bits) in laid.scalars().into_iter().zip(scalars) {
        let own = bytes.iter_mut().skip(offset as usize).take(Laid::new(ty).size() as usize);
        own.zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    }
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    Ok(Attr::from_bits(Type::vector(words.len(), Type::I64), &words))
}

pub(super) fn debug_information(op: GlobalInstructionOp, rw: &mut Rewriter<'_>) -> Outcome {
    let is_idle = op.set(rw).is_some_and(|set| Opcode::extended(set, op.opcode(rw)).is_non_semantic());
    if is_idle { rw.replace(op, &[]) } else { Err(NoMatch::SILENT) }
}

pub(super) fn global(op: GlobalVariableOp, rw: &mut Rewriter<'_>) -> Outcome {
    let pointer = PointerType::cast(op.r#type(rw)).ok_or("needs a pointer type")?;
    let (class, held) = (pointer.storage_class(), rw.convert_type(pointer.pointee())?);
    let storage = memory::storage(Laid::new(pointer.pointee()), held);
    let value = op.initial_value(rw).map(|value| {
        let is_direct = storage == held || NullAttr::cast(value).is_some();
        let value = if is_direct { value } else { image(value, Laid::new(pointer.pointee()), held)? };
        initializer(rw.location, |b| constant::build(value, storage, b))
    });
    let value = value.transpose()?;
    let space = llvm::PointerType::cast(rw.convert_type(pointer.ty())?).map_or(0, llvm::PointerType::address_space);
    let linkage = if matches!(class, StorageClass::Private | StorageClass::Workgroup) {
        Linkage::Private
    } else {
        Linkage::External
    };
    let global = llvm::GlobalOp::build(op.sym_name(rw), storage, linkage, rw);
    global.set_constant(matches!(class, StorageClass::Input | StorageClass::UniformConstant), rw);
    global.set_addr_space(Some(space), rw);
    let location = op.location(rw).map(|location| Attr::i32(location as i32));
    rw.set_attr(global.op(), "location", location);
    if let Some(body) = value {
        rw.set_nested(global.op(), Box::new(body));
    }
    rw.replace(op, &[])
}

/// A constant for the host to read: the mode's number, and then an array of its values if it has any.
pub(super) fn execution_mode(op: ExecutionModeOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (mode, values) = (op.execution_mode(rw).value(), op.values(rw));
    let module = rw.scope().owner.and_then(|(module, outer)| module.symbol_name(outer));
    let module = module.map(|name| format!("_{name}")).unwrap_or_default();
    let name = Name::new(&format!("__spv_{module}_{}_execution_mode_info_{mode}", op.r#fn(rw)));
    let members = [Type::I32, llvm::ArrayType::get(values.len() as i64, Type::I32).ty()];
    let ty = llvm::StructType::get(false, &members[..if values.is_empty() { 1 } else { 2 }]).ty();
    let body = initializer(rw.location, |b| {
        let mode = b.i32(mode.into());
        let start = b.compose(ty, &[mode]);
        Ok(values.iter().zip(0..).fold(start, |whole, (&value, index)| {
            let value = b.i32(value);
            llvm::InsertValueOp::build(whole, value, &[1, index], b).res(b)
        }))
    })?;
    let mut state = OpState::new(llvm::GlobalOp::def());
    state.attr("global_type", Attr::from(ty)).attr("linkage", Linkage::External.attr()).attr("constant", Attr::unit());
    state.attr("addr_space", Attr::i32(0)).nested(body);
    rw.add_global(name, state);
    rw.replace(op, &[])
}

pub(super) fn conditional(op: BranchConditionalOp, rw: &mut Rewriter<'_>) -> Outcome {
    let operands = op.adaptor(rw)?;
    let (yes, no) = (op.true_target(rw), op.false_target(rw));
    let (yes, no) = (rw.converted_block(yes)?, rw.converted_block(no)?);
    let branch = llvm::CondBrOp::build(
        operands.condition,
        &operands.true_target_operands,
        &operands.false_target_operands,
        yes,
        no,
        rw,
    );
    branch.set_branch_weights(op.branch_weights(rw).as_deref(), rw);
    rw.replace(op, &[])
}

pub(super) fn switch(op: SwitchOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (operands, blocks) = (Values::from_slice(op.op().operands(rw)), op.op().successors(rw).to_vec());
    let (operands, literals) = (rw.converted_all(operands)?, op.literals(rw));
    let ranges = op.op().successor_ranges(rw).expect("the sizes of a verified switch add up");
    let targets =
        blocks.into_iter().zip(ranges).map(|(block, range)| Ok((rw.converted_block(block)?, &operands[range])));
    let mut targets = targets.collect::<Outcome<Vec<_>>>()?;
    // LLVM refuses a repeated case, and in SPIR-V the first has its way.
    let (mut seen, mut values, mut index) = (rustc_hash::FxHashSet::default(), Vec::new(), 0usize..);
    targets.retain(|_| {
        let value = index.next().and_then(|index| literals?.bits_at(index.checked_sub(1)?));
        value.is_none_or(|value| seen.insert(value).then(|| values.push(value)).is_some())
    });
    rw.switch(operands[0], &values, &targets);
    rw.replace(op, &[])
}
