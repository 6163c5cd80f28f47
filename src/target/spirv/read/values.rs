//! Reads constants, specialization constants and global variables.

use super::declarations::MOST_NODES;
use super::*;

/// A larger tree of `OpSpecConstantOp` becomes a symbol, and is not repeated at each use.
const MOST_REPEATED: u32 = 16;

impl<'a> Declarations<'a> {
    pub(super) fn read_value(&mut self, id: u32, instruction: Instruction<'a>) -> Read<Entity> {
        if instruction.op() == Some(Core::String) {
            let text = instruction.operands().nth(1).transpose()?.map(|text| text.string()).unwrap_or_default();
            return Ok(Entity::Text(Name::new(&String::from_utf8_lossy(&text)).as_str()));
        }
        let typed = match instruction.result()?.0 {
            Some(ty) => self.ty(ty, instruction).and_then(|ty| self.typed_value(id, ty, instruction))?,
            None => None,
        };
        if let Some(entity) = typed {
            Self::check_extent(
                if let Entity::Constant(value, _) = entity { value } else { Attr::unit() },
                instruction,
            )?;
            return Ok(entity);
        }
        if matches!(instruction.op(), Some(Core::ExtInstImport | Core::DecorationGroup)) {
            return Err(instruction.error(format_args!("%{id} is used as a value or a type")));
        }
        self.untyped(id, instruction).map(|(name, ty)| Entity::Symbol(name, ty))
    }

    /// `None` where only a `spirv.mlir.global` can hold the instruction.
    fn typed_value(&mut self, id: u32, ty: Type, instruction: Instruction<'a>) -> Read<Option<Entity>> {
        use Core::*;
        let (Some(op), operands) = (instruction.op(), instruction.split::<2>()?.1) else { return Ok(None) };
        let scalar = || match (op, operands, ty.width()) {
            (ConstantTrue | SpecConstantTrue, [], Some(1)) => Ok(Attr::bool(true)),
            (ConstantFalse | SpecConstantFalse, [], Some(1)) => Ok(Attr::bool(false)),
            (Constant | SpecConstant, &[low], Some(2..=32)) => Ok(Attr::from_bits(ty, &[low.into()])),
            (Constant | SpecConstant, &[low, high], Some(64)) => {
                Ok(Attr::from_bits(ty, &[u64::from(high) << 32 | u64::from(low)]))
            }
            _ => Err(instruction.error(format_args!("this is no value of the type '{ty}'"))),
        };
        Ok(Some(match (op, operands) {
            (Undef, []) => Entity::Constant(UndefAttr::get().attr(), ty),
            (ConstantNull, []) => Entity::Constant(Attr::zero(ty).unwrap_or_else(|| NullAttr::get().attr()), ty),
            _ if OpaqueType::cast(ty).is_some() => return Ok(None),
            (Constant | ConstantTrue | ConstantFalse, _) => Entity::Constant(scalar()?, ty),
            (SpecConstant | SpecConstantTrue | SpecConstantFalse, _) => Entity::Symbol(
                self.add_symbol(
                    crate::dialect::spirv::SpecConstantOp::def(),
                    id,
                    instruction,
                    &[("default_value", scalar()?)],
                )?,
                ty,
            ),
            (ConstantComposite, _) => {
                let parts =
                    operands.iter().map(|&part| self.constant(part, instruction)).collect::<Read<Option<Vec<_>>>>()?;
                let Some(parts) = parts else { return Ok(None) };
                Entity::Constant(
                    composite(ty, &parts)
                        .ok_or_else(|| instruction.error(format_args!("these are not the parts of a '{ty}'")))?,
                    ty,
                )
            }
            (ConstantCompositeReplicateEXT, &[part]) => match self.entity(part, instruction)? {
                Entity::Constant(value, _) | Entity::Replicate(value, _) => Entity::Replicate(value, ty),
                _ => return Ok(None),
            },
            (SpecConstantComposite, _) if part_count(ty).is_some() => {
                let parts = operands.iter().map(|&part| self.id_attr(part, instruction)).collect::<Read<Vec<_>>>()?;
                let attrs = [("type", ty.into()), ("constituents", Attr::array(&parts))];
                Entity::Symbol(self.add_symbol(SpecConstantCompositeOp::def(), id, instruction, &attrs)?, ty)
            }
            (SpecConstantCompositeReplicateEXT, &[part]) if self.constant(part, instruction)?.is_none() => {
                let attrs = [("type", ty.into()), ("constituent", self.id_attr(part, instruction)?)];
                Entity::Symbol(
                    self.add_symbol(EXTSpecConstantCompositeReplicateOp::def(), id, instruction, &attrs)?,
                    ty,
                )
            }
            (Core::SpecConstantOp, &[opcode, ..]) => {
                let mut size = 1;
                for operand in instruction.operands().skip(3) {
                    size += match operand?.used_id().map(|used| self.entity(used, instruction)).transpose()? {
                        Some(Entity::Operation(size, _)) => size,
                        Some(Entity::Constant(value, _)) if UndefAttr::cast(value).is_some() => MOST_REPEATED,
                        Some(Entity::Variable(..)) => MOST_REPEATED,
                        _ => 0,
                    };
                }
                let wraps = Core::from_u32(opcode).is_some_and(SpecConstantOperationOp::can_wrap);
                let is_plain = wraps && size <= MOST_REPEATED && !self.index.is_decorated(id) && !self.types.has_opaque;
                return Ok(is_plain.then_some(Entity::Operation(size, ty)));
            }
            (GraphConstantARM, &[number]) => Entity::GraphConstant(number, ty),
            (Variable, &[_, ref initializer @ ..]) if initializer.len() <= 1 => {
                let mut attrs = vec![("type", ty.into())];
                for &initializer in initializer {
                    attrs.push(match self.constant(initializer, instruction)? {
                        // Some storage classes allow no other initializer, not even a zero.
                        Some(_) if self.index.instruction(initializer, instruction)?.op() == Some(ConstantNull) => {
                            ("initial_value", NullAttr::get().attr())
                        }
                        Some((value, _)) => ("initial_value", value),
                        None => ("initializer", self.id_attr(initializer, instruction)?),
                    });
                }
                Entity::Variable(self.add_symbol(GlobalVariableOp::def(), id, instruction, &attrs)?, ty)
            }
            _ => return Ok(None),
        }))
    }
}

/// The constant of type `ty` with these parts. Vectors, cooperative matrices and tensors are dense.
fn composite(ty: Type, parts: &[(Attr, Type)]) -> Option<Attr> {
    if ty.shape().is_none() {
        let fits = parts.iter().enumerate().all(|(index, part)| part_type(ty, index) == Some(part.1));
        return fits.then(|| Attr::array(&parts.iter().map(|part| part.0).collect::<Vec<_>>()));
    }
    let total = if CooperativeMatrixType::cast(ty).is_some() {
        1
    } else {
        ty.element_count().filter(|&n| n <= MOST_NODES as usize)?
    };
    let mut bits = Vec::new();
    for &(value, part) in parts {
        let count = part.element_count().unwrap_or(1);
        (part.element() == ty.element() && count <= total - bits.len()).then_some(())?;
        // A null or an undefined part has no bits, and is zero.
        bits.extend((0..count).map(|index| value.bits_at(index).unwrap_or(0)));
    }
    (bits.len() == total).then(|| Attr::from_bits(ty, &bits))
}

/// The constant of type `ty` whose parts, at some depth, are all `value`.
pub(super) fn spread(value: Attr, ty: Type) -> Option<Attr> {
    if value.ty() == Some(ty) {
        return Some(value);
    }
    if ty.shape().is_some() {
        return Some(Attr::from_bits(ty, &[value.splat_bits()?]));
    }
    let count = part_count(ty).filter(|&count| count < 1 << 16 && value.ty().is_some())?;
    Some(Attr::array(&vec![spread(value, part_type(ty, 0)?)?; count]))
}
