//! The pass over a binary that gathers its interface, and the walk from each entry point to the variables it uses.

use crate::ir::lean;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use rspirv::spirv::{AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::constants::Constants;
use super::decorations::Decorations;
use super::types::Types;
use super::{Binding, BindingKind, EntryPoint, Interface, SpecConstant};
use crate::target::spirv::words::{Binary, BinaryError, Instruction, OperandContext};

struct Variable<'a> {
    instruction: Instruction<'a>,
    class: Option<StorageClass>,
    data_type: u32,
}

#[derive(Default)]
struct Module<'a> {
    names: HashMap<u32, Cow<'a, str>>,
    decorations: Decorations,
    types: Types,
    constants: Constants,
    spec_constants: BTreeMap<u32, SpecConstant>,
    variables: HashMap<u32, Variable<'a>>,
    entry_points: Vec<Instruction<'a>>,
    /// The `LocalSize` or `LocalSizeId` execution mode of each function.
    local_sizes: HashMap<u32, Instruction<'a>>,
    /// The constant that is the `WorkgroupSize` builtin, which overrides every execution mode.
    workgroup_size: Option<Instruction<'a>>,
    /// The functions and variables that each function, or each variable's initializer, refers to.
    references: HashMap<u32, Vec<u32>>,
}

pub(super) fn reflect(binary: &Binary, values: &BTreeMap<u32, u64>) -> Result<Interface, BinaryError> {
    let mut interface = Interface {
        version: binary.header().version,
        capabilities: Vec::new(),
        extensions: Vec::new(),
        physical_pointers: false,
        spec_constants: Vec::new(),
        entry_points: Vec::new(),
        empty_array: None,
    };
    let (mut module, mut context) = (Module::default(), OperandContext::default());
    let mut function: Option<(Instruction, Vec<u32>)> = None;
    for instruction in binary.instructions() {
        let operands = context.operands(instruction)?;
        interface.physical_pointers |= makes_physical_pointers(instruction)?;
        match (instruction.op(), &mut function) {
            (Some(Op::Function), None) => function = Some((instruction, Vec::new())),
            (Some(Op::Function), Some(_)) => break,
            (Some(Op::FunctionEnd), Some((start, references))) => {
                module.references.insert(start.word(1)?, std::mem::take(references));
                function = None;
            }
            (op, Some((_, references))) => {
                if op == Some(Op::Variable) && module.has_empty_array(instruction.word(0)?) {
                    let id = instruction.word(1)?;
                    interface.empty_array =
                        Some(module.name(id).map_or_else(|| format!("%{id}"), |name| format!("{name:?}")));
                }
                if op == Some(Op::FunctionCall) {
                    references.push(instruction.word(2)?);
                }
                for operand in operands {
                    let operand = operand?;
                    let ids = if operand.kind.is_none() || operand.used_id().is_some() { operand.words } else { &[] };
                    references.extend(ids.iter().filter(|id| module.variables.contains_key(id)));
                }
            }
            (Some(Op::Capability), _) => {
                interface.capabilities.push(name_of(instruction.word(0)?, Capability::from_u32))
            }
            (Some(Op::Extension), _) => interface.extensions.push(instruction.string(0)?.0.into_owned()),
            (Some(op), _) => module.declare(op, instruction, values)?,
            (None, _) => {}
        }
    }
    if let Some((start, _)) = function {
        return Err(start.error("the function has no OpFunctionEnd"));
    }
    interface.entry_points = module.entry_points.iter().map(|e| module.entry_point(*e)).collect::<Result<_, _>>()?;
    interface.spec_constants = module.spec_constants.into_values().collect();
    Ok(interface)
}

/// A module that calls itself `Logical` may hold such pointers all the same, and a device would follow them.
fn makes_physical_pointers(instruction: Instruction) -> Result<bool, BinaryError> {
    Ok(match instruction.op() {
        Some(Op::MemoryModel) => instruction.word(0)? != AddressingModel::Logical as u32,
        Some(Op::TypePointer | Op::TypeForwardPointer | Op::TypeUntypedPointerKHR) => {
            instruction.word(1)? == StorageClass::PhysicalStorageBuffer as u32
        }
        op => op == Some(Op::ConvertUToPtr),
    })
}

fn name_of<T: Debug>(value: u32, decode: fn(u32) -> Option<T>) -> String {
    decode(value).map_or_else(|| value.to_string(), |enumerant| format!("{enumerant:?}"))
}

impl<'a> Module<'a> {
    /// Records an instruction outside any function.
    fn declare(
        &mut self,
        op: Op,
        instruction: Instruction<'a>,
        values: &BTreeMap<u32, u64>,
    ) -> Result<(), BinaryError> {
        let word = |index| instruction.word(index);
        match op {
            Op::Name => {
                // A debug name is no reason to refuse a module.
                if let Some((name, _)) = instruction.string(1).ok().filter(|(name, _)| !name.is_empty()) {
                    self.names.insert(word(0)?, name);
                }
            }
            Op::EntryPoint => self.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => {
                if let Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) = ExecutionMode::from_u32(word(1)?) {
                    self.local_sizes.insert(word(0)?, instruction);
                }
            }
            Op::Variable | Op::UntypedVariableKHR => {
                let ([pointer, id, class], rest) = instruction.split()?;
                // An untyped variable names its data type, and id 0 is no type.
                let data_type = self.types.get(pointer).pointee.or(rest.first().copied()).unwrap_or(0);
                self.references.insert(id, rest.to_vec());
                self.variables.insert(id, Variable { instruction, class: StorageClass::from_u32(class), data_type });
            }
            Op::ConstantFalse | Op::SpecConstantFalse => self.scalar_constant(instruction, 0, values)?,
            Op::ConstantTrue | Op::SpecConstantTrue => self.scalar_constant(instruction, 1, values)?,
            Op::Constant | Op::SpecConstant => {
                let high = instruction.words.get(3).copied().unwrap_or(0);
                self.scalar_constant(instruction, u64::from(high) << 32 | u64::from(word(2)?), values)?;
            }
            Op::ConstantNull => self.constants.define_null(word(1)?, self.types.result_type(word(0)?)),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let ([ty, id], elements) = instruction.split()?;
                self.constants.define_composite(id, self.types.result_type(ty), elements);
            }
            Op::SpecConstantOp => {
                let ([ty, id, opcode], operands) = instruction.split()?;
                self.constants.define_operation(id, self.types.result_type(ty), opcode, operands);
            }
            _ => {
                self.decorations.add(op, instruction)?;
                self.types.add(op, instruction, &self.decorations, &self.constants)?;
            }
        }
        if matches!(op, Op::ConstantComposite | Op::SpecConstantComposite | Op::SpecConstantOp)
            && self.decorations.is_workgroup_size(word(1)?)
        {
            self.workgroup_size = Some(instruction);
        }
        Ok(())
    }

    fn scalar_constant(
        &mut self,
        instruction: Instruction,
        mut bits: u64,
        values: &BTreeMap<u32, u64>,
    ) -> Result<(), BinaryError> {
        let ([ty, id], _) = instruction.split()?;
        let Some(ty) = self.types.result_type(ty).scalar else {
            return Err(instruction.error("the type of the constant is not a scalar"));
        };
        if let Some(spec_id) = self.decorations.get(id, Decoration::SpecId) {
            let constant = SpecConstant { id: spec_id, name: self.name(id), ty, default: ty.truncate(bits) };
            self.spec_constants.entry(spec_id).or_insert(constant);
            bits = values.get(&spec_id).copied().unwrap_or(bits);
        }
        self.constants.define_scalar(id, ty, bits);
        Ok(())
    }

    /// Whether a pointer type leads to an array whose length is zero.
    fn has_empty_array(&self, pointer: u32) -> bool {
        let length = self.types.get(pointer).pointee.and_then(|pointee| self.types.get(pointee).bad_length);
        length.is_some_and(|length| self.constants.size(length) == Some(0))
    }

    fn name(&self, id: u32) -> Option<String> {
        self.names.get(&id).map(|name| name.to_string())
    }

    fn entry_point(&self, instruction: Instruction) -> Result<EntryPoint, BinaryError> {
        let ([model, function], _) = instruction.split()?;
        if !self.references.contains_key(&function) || self.variables.contains_key(&function) {
            return Err(instruction.error(format_args!("%{function} is not a function")));
        }
        let mut entry = EntryPoint {
            name: instruction.string(2)?.0.into_owned(),
            model: name_of(model, ExecutionModel::from_u32),
            workgroup_size: self.workgroup_size(function)?,
            bindings: Vec::new(),
            push_constant_size: 0,
            workgroup_memory_size: 0,
            push_constant_element: None,
        };
        let mut bindings = BTreeMap::new();
        for (id, variable) in self.variables_used_by(function) {
            let ty = self.types.get(variable.data_type);
            if let Some(length) = ty.bad_length {
                let message = format_args!("the array length %{length} does not evaluate to a positive integer");
                return Err(variable.instruction.error(message));
            }
            let memory = &mut entry.workgroup_memory_size;
            match variable.class {
                Some(StorageClass::PushConstant) => {
                    entry.push_constant_size = entry.push_constant_size.max(ty.size());
                    entry.push_constant_element = ty.element;
                }
                // Workgroup blocks all start at the same address.
                Some(StorageClass::Workgroup)
                    if self.decorations.get(variable.data_type, Decoration::Block).is_some() =>
                {
                    *memory = ty.size().max(*memory);
                }
                Some(StorageClass::Workgroup) => *memory = memory.saturating_add(ty.unpadded),
                _ => {
                    let Some(new) = self.binding(id, variable)? else { continue };
                    let old = bindings.entry((new.set, new.binding)).or_insert_with(|| new.clone());
                    old.element = old.element.filter(|_| old.element == new.element);
                    old.min_size = old.min_size.max(new.min_size);
                    old.count = old.count.zip(new.count).map(|(old, new)| old.max(new));
                }
            }
        }
        entry.bindings = bindings.into_values().collect();
        Ok(entry)
    }

    fn workgroup_size(&self, function: u32) -> Result<Option<[u32; 3]>, BinaryError> {
        let (instruction, sizes) = match (self.workgroup_size, self.local_sizes.get(&function)) {
            (Some(constant), _) => {
                let id = constant.word(1)?;
                (constant, [0, 1, 2].map(|axis| self.constants.component_size(id, axis)))
            }
            (None, Some(&instruction)) => {
                let ([_, mode, x, y, z], _) = instruction.split()?;
                let by_id = mode == ExecutionMode::LocalSizeId as u32;
                (instruction, [x, y, z].map(|word| if by_id { self.constants.size(word) } else { Some(word.into()) }))
            }
            (None, None) => return Ok(None),
        };
        match sizes.map(|size| u32::try_from(size?).ok()) {
            [Some(x), Some(y), Some(z)] => Ok(Some([x, y, z])),
            _ => Err(instruction.error("the workgroup size does not evaluate to three unsigned 32-bit integers")),
        }
    }

    /// In the order of their declarations.
    fn variables_used_by(&self, function: u32) -> Vec<(u32, &Variable<'a>)> {
        let (mut seen, mut pending) = (HashSet::from([function]), vec![function]);
        while let Some(id) = pending.pop() {
            pending.extend(self.references.get(&id).into_iter().flatten().filter(|&&id| seen.insert(id)));
        }
        let mut used: Vec<_> = seen.into_iter().filter_map(|id| Some((id, self.variables.get(&id)?))).collect();
        lean::sort_by_key(&mut used, |(_, variable)| variable.instruction.offset);
        used
    }

    fn binding(&self, id: u32, variable: &Variable) -> Result<Option<Binding>, BinaryError> {
        let (element_id, count) = self.types.get(variable.data_type).array.unwrap_or((variable.data_type, Some(1)));
        let element = self.types.get(element_id);
        let kind = match variable.class {
            Some(StorageClass::StorageBuffer) => BindingKind::StorageBuffer,
            Some(StorageClass::Uniform) => match self.decorations.get(element_id, Decoration::BufferBlock) {
                Some(_) => BindingKind::StorageBuffer,
                None => BindingKind::UniformBuffer,
            },
            _ => element.opaque_kind.unwrap_or(BindingKind::Other),
        };
        let binding = match self.decorations.get(id, Decoration::Binding) {
            Some(binding) => binding,
            None if kind.is_buffer() => return Err(variable.instruction.error("the buffer has no Binding decoration")),
            None => return Ok(None),
        };
        Ok(Some(Binding {
            set: self.decorations.get(id, Decoration::DescriptorSet).unwrap_or(0),
            binding,
            kind,
            count: count.map(|count| count.try_into().unwrap_or(u32::MAX)),
            name: self.name(id).or_else(|| self.name(element_id)),
            min_size: element.size(),
            element: element.element,
        }))
    }
}
