//! Reads types. One that the dialect has no type for, or whose decorations that type cannot hold, becomes opaque.

use super::declarations::decoration_values;
use super::*;
use crate::ir::{DYNAMIC, Signedness};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many types may be read again, in all, to unroll recursive structs.
const MOST_REREADS: u32 = 200_000;

#[derive(Default)]
pub(super) struct State {
    /// The structs whose members are being read.
    open: Vec<u32>,
    /// The types that reach a recursive struct. What they look like depends on the structs around them.
    cyclic: FxHashSet<u32>,
    /// Rises whenever the type being read meets a cycle.
    cycles_met: u32,
    names: FxHashMap<u32, &'static str>,
    taken: FxHashSet<&'static str>,
    unnamed: FxHashSet<Type>,
    pub has_opaque: bool,
}

impl State {
    pub fn must_reread(&mut self, id: u32) -> bool {
        let is_cyclic = !self.cyclic.is_empty() && self.cyclic.contains(&id);
        self.cycles_met += u32::from(is_cyclic);
        is_cyclic && !self.open.is_empty()
    }

    fn name(&mut self, id: u32, given: Option<&'static str>) -> &'static str {
        self.names.entry(id).or_insert_with(|| {
            let mut name = given.unwrap_or_else(|| Name::new(&format!("struct_{id}")).as_str());
            while !self.taken.insert(name) {
                name = Name::new(&format!("{name}_{id}")).as_str();
            }
            name
        })
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn read_type(&mut self, id: u32, slot: usize, instruction: Instruction<'a>) -> Read<Type> {
        let before = self.types.cycles_met;
        if before > MOST_REREADS + self.index.binary.words().len() as u32 {
            return Err(instruction.error("the recursive structs are too entangled to write out"));
        }
        let ty = match self.known_type(id, instruction)?.filter(|&ty| is_sound(ty)) {
            Some(ty) => ty,
            None => {
                self.types.has_opaque = true;
                let literals = plan::literals(instruction, "", 1, |used| self.id_attr(used, instruction))?;
                let decorations =
                    Some(self.decorations(id)?).filter(|all| !all.is_empty()).map(|all| Attr::dictionary(&all));
                OpaqueType::get(
                    instruction.opcode.into(),
                    Some(&literals[..]).filter(|all| !all.is_empty()),
                    decorations,
                )
                .ty()
            }
        };
        Self::check_extent(ty.into(), instruction)?;
        if self.types.cycles_met != before {
            self.types.cyclic.insert(id);
        }
        if self.types.cycles_met == before || self.types.open.is_empty() {
            self.entities[slot] = Entity::Type(ty);
        }
        Ok(ty)
    }

    fn number(&mut self, id: u32, user: Instruction<'_>) -> Read<Option<u32>> {
        Ok(self.constant(id, user)?.and_then(|(value, _)| value.as_uint()?.try_into().ok()))
    }

    fn value_type(&mut self, id: u32, user: Instruction<'_>) -> Read<Type> {
        let ty = self.ty(id, user)?;
        if is_spirv_type(ty) { Ok(ty) } else { Err(user.error(format_args!("no value has the type %{id}"))) }
    }

    fn known_type(&mut self, id: u32, at: Instruction<'a>) -> Read<Option<Type>> {
        use Core::*;
        let (Some(op), operands) = (at.op(), at.split::<1>()?.1) else { return Ok(None) };
        if op == TypeStruct {
            return self.structure(id, operands, at).map(Some);
        }
        let (mut stride, takes_stride) = (0, matches!(op, TypeArray | TypeRuntimeArray | TypePointer));
        for each in self.index.decorations_of(id).iter() {
            match each.instruction.words[each.first..] {
                [decoration, value] if value != 0 && decoration == Decoration::ArrayStride.0 && takes_stride => {
                    stride = value
                }
                _ => return Ok(None),
            }
        }
        Ok(match (op, operands) {
            (TypeVoid, []) => Some(Type::NONE),
            (TypeBool, []) => Some(Type::I1),
            (TypeInt, &[width @ (8 | 16 | 32 | 64), sign @ (0 | 1)]) => {
                Some(Type::integer(width, if sign == 1 { Signedness::Signed } else { Signedness::Signless }))
            }
            (TypeFloat, [16]) => Some(Type::F16),
            (TypeFloat, [32]) => Some(Type::F32),
            (TypeFloat, [64]) => Some(Type::F64),
            (TypeFloat, &[16, encoding]) if encoding == grammar::FPEncoding::BFloat16KHR as u32 => Some(Type::BF16),
            (TypeVector, &[element, length]) => {
                Some(Type::vector(length as usize, self.ty(element, at)?)).filter(|&ty| is_spirv_type(ty))
            }
            (TypeMatrix, &[column, columns]) => Some(MatrixType::get(self.ty(column, at)?, columns).ty()),
            (TypeRuntimeArray, &[element]) => Some(RuntimeArrayType::get(self.value_type(element, at)?, stride).ty()),
            (TypeArray, &[element, length]) => {
                let element = self.value_type(element, at)?;
                match self.number(length, at)? {
                    Some(length) => Some(ArrayType::get(element, length, stride).ty()),
                    None => self
                        .id_attr(length, at)?
                        .as_symbol_ref()
                        .map(|length| SpecArrayType::get(element, length, stride).ty()),
                }
            }
            (TypePointer, &[class, pointee]) => Some(
                PointerType::get(self.ty(pointee, at)?, StorageClass(class), Some(stride).filter(|&n| n != 0)).ty(),
            ),
            (TypeFunction, &[result, ref inputs @ ..]) => {
                let inputs = inputs.iter().map(|&input| self.value_type(input, at)).collect::<Read<Vec<_>>>()?;
                Some(Type::function(&inputs, Some(self.ty(result, at)?).filter(|&ty| ty != Type::NONE).as_slice()))
            }
            (TypeGraphARM, &[inputs, ref types @ ..]) => {
                let types = types.iter().map(|&ty| self.value_type(ty, at)).collect::<Read<Vec<_>>>()?;
                types.split_at_checked(inputs as usize).map(|(inputs, results)| Type::function(inputs, results))
            }
            (TypeImage, &[element, dim, depth @ 0..3, arrayed @ 0..2, sampling @ 0..2, sampled @ 0..3, format]) => {
                let (depth, arrayed) = (ImageDepthInfo(depth), ImageArrayedInfo(arrayed));
                let (sampling, sampled) = (ImageSamplingInfo(sampling), ImageSamplerUseInfo(sampled));
                Some(
                    ImageType::get(
                        self.ty(element, at)?,
                        Dim(dim),
                        depth,
                        arrayed,
                        sampling,
                        sampled,
                        ImageFormat(format),
                    )
                    .ty(),
                )
            }
            (TypeSampledImage, &[image]) => Some(SampledImageType::get(self.ty(image, at)?).ty()),
            (TypeSampler, []) => Some(SamplerType::get().ty()),
            (TypeCooperativeMatrixKHR, &[element, ref numbers @ ..]) => {
                match numbers
                    .iter()
                    .map(|&number| self.number(number, at))
                    .collect::<Read<Option<Vec<_>>>>()?
                    .as_deref()
                {
                    Some(&[scope, rows, columns, usage @ 0..3]) => {
                        let (element, usage) = (self.ty(element, at)?, CooperativeMatrixUseKHR(usage));
                        Some(
                            CooperativeMatrixType::get(&[rows.into(), columns.into()], element, Scope(scope), usage)
                                .ty(),
                        )
                    }
                    _ => None,
                }
            }
            (TypeTensorARM, &[element, ref rest @ ..]) => {
                let shape = match *rest {
                    [] => Some(Vec::new()),
                    [rank] => self
                        .number(rank, at)?
                        .filter(|rank| (1..=64).contains(rank))
                        .map(|rank| vec![DYNAMIC; rank as usize]),
                    [_, sizes] => self.constant(sizes, at)?.and_then(|(sizes, _)| {
                        sizes.as_array()?.iter().map(|size| size.as_uint().map(|size| size as i64)).collect()
                    }),
                    _ => None,
                };
                let element = self.ty(element, at)?;
                shape.map(|shape| TensorArmType::get(&shape, element).ty())
            }
            _ => None,
        })
    }

    fn structure(&mut self, id: u32, members: &[u32], at: Instruction<'a>) -> Read<Type> {
        let given = self.index.names.get(&id).copied().filter(|name| !name.is_empty());
        if self.types.open.contains(&id) {
            self.types.cycles_met += 1;
            return Ok(StructType::get(Some(self.types.name(id, given)), None, None, None).ty());
        }
        let (before, mut parts) = (self.types.cycles_met, StructParts::default());
        self.types.open.push(id);
        parts.members = members.iter().map(|&member| self.value_type(member, at)).collect::<Read<_>>()?;
        self.types.open.pop();
        let is_unfinished = |ty| {
            let by_value =
                std::iter::successors(Some(ty), |&ty| part_type(ty, 0).filter(|_| StructType::cast(ty).is_none()));
            by_value
                .filter_map(StructType::cast)
                .any(|inner| inner.stored_members().is_none() && inner.name() == self.types.names.get(&id).copied())
        };
        if parts.members.iter().copied().any(is_unfinished) {
            return Err(at.error("the struct holds itself"));
        }
        for (member, decoration, value) in
            decoration_values(&self.index.decorations_of(id), |used, user| self.id_attr(used, user))?
        {
            if member.is_some_and(|member| member as usize >= members.len()) {
                return Err(at.error(format_args!("{decoration} decorates a member that the struct lacks")));
            }
            let built_in =
                value.as_str().filter(|_| decoration == Decoration::BuiltIn).and_then(BuiltIn::from_spelling);
            let word = value.as_uint().or(built_in.map(|built_in| built_in.0.into()));
            let value =
                word.map_or(Some(value).filter(|&value| value != Attr::unit()), |word| Some(Attr::i64(word as i64)));
            parts.decorations.push(StructDecoration { member, decoration, value });
        }
        let offset = |entry: &StructDecoration| {
            entry.member.filter(|_| entry.decoration == Decoration::Offset).and(entry.value?.as_int())
        };
        if parts.decorations.iter().filter_map(offset).count() == members.len() {
            parts.offsets = parts.decorations.iter().filter_map(offset).map(|offset| offset as i64).collect();
            parts.decorations.retain(|entry| offset(entry).is_none());
        }
        // Without a name, it could not refer to itself or be told from an equal struct.
        if given.is_some() || self.types.cycles_met != before || !self.types.unnamed.insert(parts.build().ty()) {
            parts.name = Some(self.types.name(id, given));
        }
        Ok(parts.build().ty())
    }
}

/// Whether a type passes the checks of its record.
fn is_sound(ty: Type) -> bool {
    if let ir::TypeKind::Dialect { def, params } = *ty.kind() { def.check(ty.into(), params).is_ok() } else { true }
}
