//! Declares constants and specialization constants, and writes the `literals` of untyped instructions.

use super::*;

/// An instruction holds at most 65,535 words, three of which are not constituents.
const MOST_PARTS: usize = 65532;

/// The opcode and the literal of a scalar, as a constant or as a specialization constant.
fn scalar(value: Attr, ty: Type, [yes, no, number]: [Core; 3]) -> Written<(u16, Words)> {
    let bits = if ty.is_signed() { value.as_int().map(|value| value as u64) } else { value.bits_at(0) };
    let bits = bits.ok_or_else(|| format!("has {value} as a value, whose bits are not known"))?;
    Ok(match ty.width() {
        Some(1) => (if bits != 0 { yes } else { no } as u16, Words::new()),
        Some(64) => (number as u16, Words::from_slice(&[bits as u32, (bits >> 32) as u32])),
        _ => (number as u16, Words::from_slice(&[bits as u32])),
    })
}

impl ModuleWriter<'_> {
    /// The id of a 32-bit constant.
    pub(super) fn word(&mut self, word: u32) -> Written<u32> {
        self.constant(Attr::i32(word as i32), Type::I32)
    }

    #[inline]
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Written<u32> {
        if let Some(&id) = self.constants.get(&(value, ty)) {
            return Ok(id);
        }
        let mut words = Words::from_slice(&[self.ty(ty)?]);
        let opcode = self.nested(|writer| writer.constant_operands(value, ty, &mut words))?;
        let id = self.unique(opcode, 1, &words);
        self.constants.insert((value, ty), id);
        Ok(id)
    }

    fn constant_operands(&mut self, value: Attr, ty: Type, words: &mut Words) -> Written<u16> {
        if UndefAttr::cast(value).is_some() {
            return Ok(Core::Undef as u16);
        }
        let count = part_count(ty).or(value.as_array().map(<[Attr]>::len)).unwrap_or(1);
        let is_zero = value.splat_bits() == Some(0);
        let tensor = TensorArmType::cast(ty);
        if NullAttr::cast(value).is_some() || is_zero && (tensor.is_some() || count > MOST_PARTS) {
            return Ok(Core::ConstantNull as u16);
        }
        if ty.is_scalar() {
            ensure!(value.ty() == Some(ty), "has {value} as the value of a '{ty}'");
            let (opcode, literal) = scalar(value, ty, [Core::ConstantTrue, Core::ConstantFalse, Core::Constant])?;
            words.extend(literal);
            return Ok(opcode);
        }
        // A tensor's constituents are the tensors of one rank less.
        let rows = tensor.and_then(|tensor| tensor.shape().split_first());
        let count = rows.map_or(count, |(&rows, _)| rows as usize);
        ensure!(count <= MOST_PARTS, "has a constant of {count} parts, but an instruction holds at most {MOST_PARTS}");
        for index in 0..count {
            let part = match (rows, value.kind()) {
                (Some((_, inner @ [_, ..])), &AttrKind::Dense { bits, .. }) => {
                    let (row, size) = (TensorArmType::get(inner, ty.element()).ty(), bits.len() / count);
                    Some((
                        Attr::from_bits(row, if bits.len() == 1 { bits } else { &bits[index * size..][..size] }),
                        row,
                    ))
                }
                _ => constant_part(value, ty, index).zip(part_type(ty, index)),
            };
            let (part, part_type) = part.ok_or_else(|| format!("has {value} as the value of a '{ty}'"))?;
            words.push(self.constant(part, part_type)?);
        }
        Ok(Core::ConstantComposite as u16)
    }

    pub(super) fn replicated(&mut self, op: EXTConstantCompositeReplicateOp, body: &Body) -> Written<u32> {
        let mut levels = op.levels(body).unwrap_or_default();
        let mut id = self.constant(op.value(body), levels.pop().ok_or("has a value that fits no part")?)?;
        for ty in levels.into_iter().rev() {
            let ty = self.ty(ty)?;
            id = self.unique(Core::ConstantCompositeReplicateEXT as u16, 1, &[ty, id]);
        }
        Ok(id)
    }

    pub(super) fn decorated_constant(&mut self, entry: Attr) -> Verdict {
        let constant =
            entry.entry("constant").ok_or_else(|| format!("needs a 'constant' in each of '{DECORATED_CONSTANTS}'"))?;
        let id = self.id_in(constant)?;
        let decorations = entry.as_dictionary().unwrap_or(&[]).iter().filter(|entry| entry.0.as_str() != "constant");
        self.decorate_all(id, &decorations.copied().collect::<Vec<_>>())
    }

    pub(super) fn spec_constant(&mut self, op: Op, id: u32) -> Written<(u16, Words)> {
        let table = self.table;
        let ty = symbol_type(op, table).ok_or("cannot be serialized")?;
        let mut words = Words::from_slice(&[self.ty(ty)?, id]);
        let opcode = if let Some(constant) = SpecConstantOp::cast(op, table) {
            let opcodes = [Core::SpecConstantTrue, Core::SpecConstantFalse, Core::SpecConstant];
            let (opcode, literal) = scalar(constant.default_value(table), ty, opcodes)?;
            words.extend(literal);
            opcode
        } else if let Some(composite) = SpecConstantCompositeOp::cast(op, table) {
            composite.constituents(table).iter().try_for_each(|&part| self.id_in(part).map(|id| words.push(id)))?;
            Core::SpecConstantComposite as u16
        } else {
            let replicate = EXTSpecConstantCompositeReplicateOp::cast(op, table).ok_or("cannot be serialized")?;
            words.push(self.symbol(replicate.constituent(table))?);
            Core::SpecConstantCompositeReplicateEXT as u16
        };
        Ok((opcode, words))
    }

    /// The id that an entry of `literals` stands for.
    pub(super) fn id_in(&mut self, attr: Attr) -> Written<u32> {
        if let Some(name) = attr.as_symbol_ref() {
            self.symbol(name)
        } else if let Some(ty) = attr.as_type() {
            self.ty(ty)
        } else if let Some(constant) = ConstantAttr::cast(attr) {
            self.constant(constant.value(), constant.value_type())
        } else if let Some(text) = StringAttr::cast(attr).map(StringAttr::text) {
            let id = *self.strings.entry(text).or_insert(self.bound);
            if id == self.bound {
                self.bound += 1;
                self.out.strings.begin(Core::String as u16).word(id).string(text).end();
            }
            Ok(id)
        } else {
            self.constant(attr, attr.ty().ok_or_else(|| format!("has {attr} where an id is needed"))?)
        }
    }

    pub(super) fn literals(
        &mut self,
        literals: &[Attr],
        operands: &mut dyn Iterator<Item = u32>,
        words: &mut Words,
    ) -> Verdict {
        for &literal in literals {
            match *literal.kind() {
                AttrKind::Unit => words.push(operands.next().ok_or("has more 'unit' literals than operands")?),
                AttrKind::DenseArray { values, .. } => words.extend(values.iter().map(|&value| value as u32)),
                AttrKind::String(text) => push_string(text.as_str(), words)?,
                _ => words.push(self.id_in(literal)?),
            }
        }
        words.extend(operands);
        Ok(())
    }
}
