//! Declares types.

use super::*;
use crate::ir::{DYNAMIC, Enum};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct Types {
    ids: FxHashMap<Type, u32>,
    /// The structs whose members are being declared.
    open: Vec<Type>,
    /// The pointers that are declared ahead, and wait for their pointee.
    forward: Vec<(PointerType, u32)>,
    /// The undecorated structs that a buffer pointer points to, and whether that is a variable.
    buffers: Vec<(u32, bool)>,
    /// The types that are part of another.
    parts: FxHashSet<u32>,
    /// Whether any struct says that it is a block.
    states_blocks: bool,
}

fn is_block(ty: StructType) -> bool {
    ty.decorations().any(|entry| matches!(entry.decoration, Decoration::Block | Decoration::BufferBlock))
}

impl ModuleWriter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Written<u32> {
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        let id = self.nested(|writer| writer.declare_type(ty))?;
        self.types.ids.insert(ty, id);
        Ok(id)
    }

    pub(super) fn variable_type(&mut self, pointer: PointerType) -> Written<u32> {
        let id = self.ty(pointer.ty())?;
        self.note_buffer(pointer, true).map(|()| id)
    }

    fn note_buffer(&mut self, pointer: PointerType, is_variable: bool) -> Verdict {
        if layout::is_explicit(pointer.storage_class())
            && StructType::cast(pointer.pointee()).is_some_and(|ty| !is_block(ty))
        {
            let id = self.ty(pointer.pointee())?;
            self.types.buffers.push((id, is_variable));
        }
        Ok(())
    }

    /// A module need not say which structs are blocks. If it does, only variables are assumed to be.
    pub(super) fn decorate_blocks(&mut self) {
        let Types { buffers, parts, states_blocks, .. } = &self.types;
        let mut done = FxHashSet::default();
        for &(id, is_variable) in buffers {
            if (is_variable || !states_blocks && !parts.contains(&id)) && done.insert(id) {
                self.out.annotations.instruction(Core::Decorate as u16, &[id, Decoration::Block.0]);
            }
        }
    }

    /// Declares a type or a constant, unless an equal one is declared. `at` is the position of its id.
    pub(super) fn unique(&mut self, opcode: u16, at: usize, operands: &[u32]) -> u32 {
        let id = *self.unique.entry([opcode.into()].iter().chain(operands).copied().collect()).or_insert(self.bound);
        if id == self.bound {
            self.bound += 1;
            self.out.globals.begin(opcode).words(&operands[..at]).word(id).words(&operands[at..]).end();
        }
        id
    }

    fn distinct(&mut self, opcode: u16, operands: &[u32], stride: Option<u32>) -> u32 {
        let id = self.fresh();
        self.out.globals.begin(opcode).word(id).words(operands).end();
        self.stride(id, stride);
        id
    }

    fn stride(&mut self, id: u32, stride: Option<u32>) {
        if let Some(stride) = stride {
            self.out.annotations.instruction(Core::Decorate as u16, &[id, Decoration::ArrayStride.0, stride]);
        }
    }

    fn part(&mut self, ty: Type) -> Written<u32> {
        let id = self.ty(ty)?;
        self.types.parts.insert(id);
        Ok(id)
    }

    fn array(&mut self, element: Type, length: Option<u32>, stride: u32) -> Written<u32> {
        let operands: Words = [self.part(element)?].into_iter().chain(length).collect();
        let opcode = if length.is_some() { Core::TypeArray } else { Core::TypeRuntimeArray };
        Ok(self.distinct(opcode as u16, &operands, Some(stride).filter(|&stride| stride != 0)))
    }

    /// Declares what a composite holds first, and says whether that has declared the composite too, through a cycle.
    fn declared_by_parts(&mut self, ty: Type) -> Written<Option<u32>> {
        if StructType::cast(ty).is_none() {
            part_type(ty, 0).map(|part| self.ty(part)).transpose()?;
        }
        Ok(self.types.ids.get(&ty).copied())
    }

    fn declare_type(&mut self, ty: Type) -> Written<u32> {
        if let Some(id) = self.declared_by_parts(ty)? {
            return Ok(id);
        }
        let words = Words::from_slice;
        let (opcode, operands) = if ty == Type::NONE {
            (Core::TypeVoid, Words::new())
        } else if let Some((inputs, results)) = ty.signature() {
            let types = [results.first().unwrap_or(&Type::NONE)].into_iter().chain(inputs);
            (Core::TypeFunction, types.map(|&ty| self.ty(ty)).collect::<Written<_>>()?)
        } else if !is_spirv_type(ty) {
            return Err(format!("has the type '{ty}', which SPIR-V lacks").into());
        } else if let Some(width) = ty.width() {
            match ty {
                _ if width == 1 => (Core::TypeBool, Words::new()),
                Type::BF16 => (Core::TypeFloat, words(&[width, grammar::FPEncoding::BFloat16KHR as u32])),
                _ if ty.is_float() => (Core::TypeFloat, words(&[width])),
                _ => (Core::TypeInt, words(&[width, ty.is_signed().into()])),
            }
        } else if let Some(length) = ty.vector_length() {
            (Core::TypeVector, words(&[self.ty(ty.element())?, length as u32]))
        } else if let Some(pointer) = PointerType::cast(ty) {
            return self.pointer(pointer);
        } else if let Some(ty) = StructType::cast(ty) {
            return self.structure(ty);
        } else if let Some(array) = ArrayType::cast(ty) {
            let length = self.word(array.length())?;
            return self.array(array.element(), Some(length), array.stride());
        } else if let Some(array) = SpecArrayType::cast(ty) {
            let length = self.symbol(array.length())?;
            return self.array(array.element(), Some(length), array.stride());
        } else if let Some(array) = RuntimeArrayType::cast(ty) {
            return self.array(array.element(), None, array.stride());
        } else if let Some(matrix) = MatrixType::cast(ty) {
            (Core::TypeMatrix, words(&[self.ty(matrix.column_type())?, matrix.columns()]))
        } else if let Some(matrix) = CooperativeMatrixType::cast(ty) {
            let numbers = [matrix.scope().0, matrix.shape()[0] as u32, matrix.shape()[1] as u32, matrix.usage().0];
            let element = self.ty(matrix.element());
            (
                Core::TypeCooperativeMatrixKHR,
                [element].into_iter().chain(numbers.map(|n| self.word(n))).collect::<Written<_>>()?,
            )
        } else if let Some(tensor) = TensorArmType::cast(ty) {
            (Core::TypeTensorARM, self.tensor(tensor)?)
        } else if let Some(it) = ImageType::cast(ty) {
            let element = self.ty(it.element())?;
            let traits = [it.dim().0, it.depth().0, it.arrayed().0, it.sampling().0, it.sampler_use().0, it.format().0];
            (Core::TypeImage, [element].into_iter().chain(traits).collect())
        } else if let Some(sampled) = SampledImageType::cast(ty) {
            (Core::TypeSampledImage, words(&[self.ty(sampled.image())?]))
        } else if let Some(opaque) = OpaqueType::cast(ty) {
            let mut operands = Words::new();
            self.literals(opaque.literals().unwrap_or(&[]), &mut std::iter::empty(), &mut operands)?;
            let id = self.distinct(opaque.opcode() as u16, &operands, None);
            return self
                .decorate_all(id, opaque.decorations().and_then(Attr::as_dictionary).unwrap_or(&[]))
                .map(|()| id);
        } else {
            ensure!(SamplerType::cast(ty).is_some(), "has the type '{ty}', which has no encoding");
            (Core::TypeSampler, Words::new())
        };
        Ok(self.unique(opcode as u16, 0, &operands))
    }

    fn tensor(&mut self, ty: TensorArmType) -> Written<Words> {
        let (shape, mut words) = (ty.shape(), Words::from_slice(&[self.ty(ty.element())?]));
        if let Some(&first) = shape.first() {
            words.push(self.word(shape.len() as u32)?);
            if first != DYNAMIC {
                let sizes: Vec<_> = shape.iter().map(|&size| Attr::i32(size as i32)).collect();
                words.push(self.constant(Attr::array(&sizes), ArrayType::get(Type::I32, shape.len() as u32, 0).ty())?);
            }
        }
        Ok(words)
    }

    /// Whether `ty` is, or holds by value, a struct that is still being declared.
    fn is_incomplete(&self, ty: Type, seen: &mut FxHashSet<Type>) -> bool {
        if self.types.open.is_empty() || self.types.ids.contains_key(&ty) || !seen.insert(ty) {
            return false;
        }
        match StructType::cast(ty) {
            Some(inner) => {
                self.types.open.contains(&ty) || inner.members().iter().any(|&part| self.is_incomplete(part, seen))
            }
            None => part_type(ty, 0).is_some_and(|part| self.is_incomplete(part, seen)),
        }
    }

    fn pointer(&mut self, pointer: PointerType) -> Written<u32> {
        let class = pointer.storage_class().value();
        if self.is_incomplete(pointer.pointee(), &mut FxHashSet::default()) {
            let id = self.fresh();
            self.out.globals.instruction(Core::TypeForwardPointer as u16, &[id, class]);
            self.types.forward.push((pointer, id));
            return Ok(id);
        }
        let pointee = self.ty(pointer.pointee())?;
        self.note_buffer(pointer, false)?;
        Ok(match (self.types.ids.get(&pointer.ty()), pointer.stride()) {
            (Some(&id), _) => id,
            (None, None) => self.unique(Core::TypePointer as u16, 0, &[class, pointee]),
            (None, stride) => self.distinct(Core::TypePointer as u16, &[class, pointee], stride),
        })
    }

    fn structure(&mut self, ty: StructType) -> Written<u32> {
        ensure!(!self.types.open.contains(&ty.ty()), "has the type '{}', which holds itself", ty.ty());
        self.types.open.push(ty.ty());
        let members = ty.members().iter().map(|&member| self.part(member)).collect::<Written<Words>>()?;
        self.types.open.pop();
        let id = self.distinct(Core::TypeStruct as u16, &members, None);
        self.types.ids.insert(ty.ty(), id);
        self.types.states_blocks |= is_block(ty);
        if let Some(name) = ty.name() {
            self.out.names.begin(Core::Name as u16).word(id).string(name).end();
        }
        for (member, &offset) in (0..).zip(ty.offsets().unwrap_or(&[])) {
            self.out
                .annotations
                .instruction(Core::MemberDecorate as u16, &[id, member, Decoration::Offset.0, offset as u32]);
        }
        for entry in ty.decorations() {
            self.decorate(id, entry.member, entry.decoration, entry.value.unwrap_or_else(Attr::unit))?;
        }
        for (pointer, id) in std::mem::take(&mut self.types.forward) {
            if self.is_incomplete(pointer.pointee(), &mut FxHashSet::default()) {
                self.types.forward.push((pointer, id));
                continue;
            }
            let pointee = self.ty(pointer.pointee())?;
            self.out.globals.instruction(Core::TypePointer as u16, &[id, pointer.storage_class().0, pointee]);
            self.stride(id, pointer.stride());
            self.note_buffer(pointer, false)?;
        }
        Ok(id)
    }
}
