//! What each type becomes, and how a memref's elements are held.

use super::SpirvConversion;
use crate::dialect::gpu::MMAMatrixType;
use crate::dialect::memref::{Strides, memory_space};
use crate::dialect::spirv::{self, ArrayType, Capability, PointerType, RuntimeArrayType, StorageClass, StructType};
use crate::ensure;
use crate::ir::{DYNAMIC, Enum, Type, TypeKind};
use crate::rewrite::{NoMatch, Outcome};

/// The most elements of a vector that is taken apart.
const MOST_WIDE: usize = 4096;

/// How the elements of a memref are held.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub class: StorageClass,
    /// What the array holds.
    pub word: Type,
    /// The bits of one element, if several share a word.
    pub packed: Option<u32>,
    /// What the memref becomes.
    pub pointer: PointerType,
}

fn unsupported(ty: Type) -> NoMatch {
    NoMatch::because(format!("SPIR-V has no type for '{ty}'"))
}

/// The size of a number, or of a vector or array of numbers.
fn bits(ty: Type) -> Option<u64> {
    if let Some(array) = ArrayType::cast(ty) {
        return Some(bits(array.element())? * u64::from(array.length()));
    }
    Some(u64::from(ty.element().width()?) * ty.element_count().unwrap_or(1) as u64)
}

fn stride(element: Type) -> Outcome<u32> {
    spirv::layout::stride(element).ok_or_else(|| unsupported(element))
}

pub(super) fn storage_class(memref: Type) -> Outcome<StorageClass> {
    let class = memory_space(memref).and_then(StorageClass::from_attr);
    class.ok_or_else(|| format!("'{memref}' has no storage class; run --map-memref-spirv-storage-class first").into())
}

/// How many elements an array needs to hold every position of the memref, if that is known.
fn extent(memref: Type, shape: &[i64]) -> Outcome<Option<u64>> {
    if shape.contains(&DYNAMIC) {
        return Ok(None);
    }
    let layout =
        Strides::of(memref).filter(Strides::is_static).ok_or_else(|| format!("'{memref}' has no static layout"))?;
    let steps = || shape.iter().zip(&layout.strides).map(|(&size, &stride)| (i128::from(size), i128::from(stride)));
    let last = steps().fold(0i128, |last, (size, stride)| last.saturating_add((size - 1) * stride.max(0)));
    let padded = steps().map(|(size, stride)| size * stride).max().unwrap_or(1);
    let count =
        if shape.contains(&0) { 0 } else { padded.max(last.saturating_add(1)).saturating_add(layout.offset.into()) };
    u64::try_from(count).ok().filter(|&count| count > 0).map(Some).ok_or_else(|| unsupported(memref))
}

impl SpirvConversion {
    fn scalar(&self, ty: Type, class: Option<StorageClass>) -> Outcome<Type> {
        let width = ty.width().ok_or_else(|| unsupported(ty))?;
        if ty.is_float() && width == 8 && self.options.emulate_unsupported_floats {
            return Ok(Type::I8);
        }
        let widened = ty.signedness().map_or(Type::F32, |sign| Type::integer(32, sign));
        if !spirv::is_spirv_type(ty) {
            return if ty.is_integer() && matches!(width, 2 | 4) { Ok(widened) } else { Err(unsupported(ty)) };
        }
        // Without the arithmetic type, narrow storage could be used only by ops that convert as they load.
        let in_values = || if self.whole && class.is_some() { self.env.check_type(ty, None) } else { Ok(()) };
        match self.env.check_type(ty, class).and_then(|()| in_values()) {
            Ok(()) => Ok(ty),
            Err(_) if width < 32 && self.options.emulate_narrow_scalars => Ok(widened),
            Err(lack) => Err(lack.into()),
        }
    }

    fn number(&self, ty: Type, class: Option<StorageClass>) -> Outcome<Type> {
        let element = match *ty.element().kind() {
            TypeKind::Index if class.is_none() && !ty.is_vector() => return Ok(self.index_type()),
            TypeKind::Index => self.scalar(self.index_type(), class)?,
            TypeKind::Complex(part) if self.scalar(part, class)? == part => Type::vector(2, part),
            _ => self.scalar(ty.element(), class)?,
        };
        let TypeKind::Vector { shape, scalable, .. } = *ty.kind() else { return Ok(element) };
        let is_long = self.env.has(Capability::Vector16) || !self.whole;
        match (shape, ty.element_count().filter(|_| scalable == 0)) {
            ([] | [_], Some(1)) => Ok(element),
            ([_], Some(length @ 2..=4)) => Ok(Type::vector(length, element)),
            ([_], Some(length @ (8 | 16))) if is_long && spirv::is_spirv_type(ty.element()) => {
                Ok(Type::vector(length, element))
            }
            (_, Some(1)) if self.whole => Ok(element),
            (_, Some(count @ ..=MOST_WIDE)) if self.whole => {
                let stride = if class.is_some_and(spirv::layout::is_explicit) { stride(element)? } else { 0 };
                Ok(ArrayType::get(element, count as u32, stride).ty())
            }
            _ => Err(unsupported(ty)),
        }
    }

    pub(super) fn value_type(&self, ty: Type) -> Outcome<Type> {
        match *ty.kind() {
            TypeKind::MemRef { .. } => Ok(self.storage(ty)?.pointer.ty()),
            TypeKind::Tensor { element, .. } => {
                let element = self.number(element, None)?;
                let count = ty.element_count().and_then(|count| u32::try_from(count).ok());
                let count = count.filter(|&count| count > 0 && element.width().is_some_and(|width| width > 1));
                Ok(ArrayType::get(element, count.ok_or_else(|| unsupported(ty))?, 0).ty())
            }
            TypeKind::Dialect { .. } if spirv::is_spirv_type(ty) => Ok(ty),
            TypeKind::Dialect { .. } => {
                use spirv::CooperativeMatrixUseKHR as Use;
                let matrix = MMAMatrixType::cast(ty).ok_or_else(|| unsupported(ty))?;
                let usage = match matrix.operand() {
                    "AOp" => Use::MatrixA,
                    "BOp" => Use::MatrixB,
                    _ => Use::MatrixAcc,
                };
                Ok(spirv::CooperativeMatrixType::get(matrix.shape(), matrix.element(), spirv::Scope::Subgroup, usage)
                    .ty())
            }
            _ => self.number(ty, None),
        }
    }

    /// The word of a memref of `element`, and the bits of one element if that is narrower.
    fn word(&self, memref: Type, class: StorageClass) -> Outcome<(Type, Option<u32>)> {
        let mut element = memref.element();
        if self.held_as_bits.contains(&memref) {
            element = Type::int(element.width().ok_or("its elements are no numbers")?);
        }
        if self.whole && matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup) {
            return Ok((self.value_type(element)?, None));
        }
        if element == Type::I1 {
            ensure!(self.options.bool_bits == 8, "an i1 in memory must have 8 bits");
            element = Type::I8;
        }
        ensure!(element.element() != Type::I1 && !element.is_memref(), "SPIR-V cannot hold '{element}' in memory");
        let word = self.number(element, Some(class))?;
        let narrower = bits(element).filter(|&own| Some(own) < bits(word)).map(|own| own as u32);
        // Packed floats are reached with integer atomics.
        Ok((if self.whole && narrower.is_some() && !element.is_vector() { Type::I32 } else { word }, narrower))
    }

    pub(super) fn storage(&self, memref: Type) -> Outcome<Storage> {
        let (class, shape) = (storage_class(memref)?, memref.shape().ok_or_else(|| unsupported(memref))?);
        let (word, packed) = self.word(memref, class)?;
        let explicit = spirv::layout::is_explicit(class);
        let stride = if explicit { stride(word)? } else { 0 };
        let array = match extent(memref, shape)? {
            Some(count) => {
                let words =
                    packed.zip(bits(word)).map_or(count, |(own, all)| count.saturating_mul(own.into()).div_ceil(all));
                ArrayType::get(word, u32::try_from(words).map_err(|_| unsupported(memref))?, stride).ty()
            }
            None if self.is_kernel() => word,
            None => RuntimeArrayType::get(word, stride).ty(),
        };
        let pointee =
            if self.is_kernel() { array } else { StructType::new(&[array], if explicit { &[0] } else { &[] }).ty() };
        Ok(Storage { class, word, packed, pointer: PointerType::to(pointee, class) })
    }
}
