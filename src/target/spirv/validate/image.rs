//! The instructions that sample, read, write and query images.

use rspirv::spirv::{Dim, ImageOperands as Flags};

use super::*;

#[derive(Clone, Copy)]
struct Image {
    texel: Option<Number>,
    dim: Option<Dim>,
    is_arrayed: bool,
    is_multisampled: bool,
    /// 1 if it is used with a sampler, 2 if without, and else 0.
    sampled: u32,
}

impl Image {
    fn of(module: &Module<'_>, ty: u32, at: Instruction<'_>) -> Checked<Image> {
        let declaration = module.get(ty).filter(|found| found.op() == Some(Op::TypeImage));
        let ([_, texel, dim, _, arrayed, multisampled, sampled], _) =
            declaration.ok_or_else(|| at.error("it needs an image"))?.split()?;
        Ok(Image {
            texel: module.number(texel),
            dim: Dim::from_u32(dim),
            is_arrayed: arrayed == 1,
            is_multisampled: multisampled == 1,
            sampled,
        })
    }

    /// The number of coordinates within one layer.
    fn axes(self) -> u32 {
        match self.dim {
            Some(Dim::Dim1D | Dim::DimBuffer) => 1,
            Some(Dim::Dim3D | Dim::DimCube) => 3,
            _ => 2,
        }
    }
}

/// The image type in a sampled image type.
fn unsampled(module: &Module<'_>, ty: u32, at: Instruction<'_>) -> Checked<u32> {
    module
        .get(ty)
        .filter(|found| found.op() == Some(Op::TypeSampledImage))
        .ok_or_else(|| at.error("it needs a sampled image"))?
        .word(1)
}

/// Whether a value has this class, and a number of components in the range.
fn is(module: &Module<'_>, value: u32, class: Class, counts: std::ops::RangeInclusive<u32>) -> bool {
    module.number_of(value).is_some_and(|number| number.class == class && counts.contains(&number.count))
}

/// Checks the mask of image operands and the ids after it. `name` is the instruction's.
fn options(module: &Module<'_>, name: &str, image: Image, words: &[u32], at: Instruction<'_>) -> Checked {
    let (flags, mut ids) =
        (Flags::from_bits_truncate(words.first().copied().unwrap_or(0)), words.iter().skip(1).copied());
    let (is_explicit, samples, axes) =
        (name.contains("Explicit"), name.contains("Sample") || name.contains("Gather"), image.axes());
    require!(
        at,
        flags.contains(Flags::SAMPLE) == image.is_multisampled,
        "it has the operand Sample just if its image is multisampled"
    );
    require!(
        at,
        !is_explicit || flags.contains(Flags::LOD) != flags.contains(Flags::GRAD),
        "it needs either the operand Lod or Grad"
    );
    for flag in flags.iter().take_while(|flag| flag.bits() <= Flags::MIN_LOD.bits()) {
        let id = ids.next().unwrap_or(0);
        let fits = match flag {
            Flags::BIAS => samples && !is_explicit && is(module, id, Class::Float, 1..=1),
            Flags::LOD => {
                !name.contains("Implicit") && is(module, id, if samples { Class::Float } else { Class::Int }, 1..=1)
            }
            Flags::GRAD => {
                is_explicit && [id, ids.next().unwrap_or(0)].iter().all(|&id| is(module, id, Class::Float, axes..=axes))
            }
            Flags::CONST_OFFSET => module.is_constant(id) && is(module, id, Class::Int, axes..=axes),
            Flags::OFFSET => is(module, id, Class::Int, axes..=axes),
            Flags::CONST_OFFSETS => module.is_constant(id) && module.part_count(module.type_of(id)) == Some(4),
            Flags::SAMPLE => is(module, id, Class::Int, 1..=1),
            _ => is(module, id, Class::Float, 1..=1),
        };
        require!(at, fits, "its operand {flag:?} does not fit it");
    }
    Ok(())
}

/// An instruction that reaches texels. Its name says how.
fn access(module: &Module<'_>, op: Op, name: &str, at: Instruction<'_>) -> Checked {
    let (samples, compares) = (name.contains("Sample") || name.contains("Gather"), name.contains("Dref"));
    let operands = at.words.get(if op == Op::ImageWrite { 0 } else { 2 }..).unwrap_or_default();
    let [source, coordinate, ref rest @ ..] = *operands else { return Ok(()) };
    let ty = module.type_of(source);
    let image = Image::of(module, if samples { unsampled(module, ty, at)? } else { ty }, at)?;
    let is_storage = name.contains("Read") || op == Op::ImageWrite;
    require!(at, image.sampled != if is_storage { 1 } else { 2 }, "its image is declared for another use");
    let least = match image.dim {
        Some(Dim::DimCube) if is_storage => 3,
        _ => image.axes() + u32::from(image.is_arrayed) + u32::from(name.contains("Proj")),
    };
    let class = if samples { Class::Float } else { Class::Int };
    require!(
        at,
        is(module, coordinate, class, least..=4) || module.has(Capability::Kernel),
        "it needs {least} coordinates of the class {class:?}"
    );
    let (extra, rest) =
        rest.split_at(usize::from(compares || name.contains("Gather") || op == Op::ImageWrite).min(rest.len()));
    let texel = match extra {
        &[written] if op == Op::ImageWrite => module.type_of(written),
        _ if name.contains("Sparse") => module.part_type(at.word(0)?, 1).unwrap_or(0),
        _ => at.word(0)?,
    };
    let count = if is_storage { None } else { Some(if compares && !name.contains("Gather") { 1 } else { 4 }) };
    let fits = |own: Number| {
        count.is_none_or(|count| own.count == count) && image.texel.is_none_or(|texel| texel.scalar == own.scalar)
    };
    require!(
        at,
        module.number(texel).is_some_and(fits),
        "its texel does not have the image's sampled type, or the right size"
    );
    let extra_class = if compares { Class::Float } else { Class::Int };
    require!(
        at,
        op == Op::ImageWrite || extra.iter().all(|&extra| is(module, extra, extra_class, 1..=1)),
        "its third operand must be one {extra_class:?}"
    );
    options(module, name, image, rest, at)
}

/// Returns whether `op` is one of this file's.
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    let ([result, id, ..], Some(entry)) = (at.words, at.grammar()) else { return Ok(false) };
    let ty = |index: usize| at.words.get(2 + index).map_or(0, |&operand| module.type_of(operand));
    match op {
        Op::SampledImage => {
            let (own, held) = (Image::of(module, ty(0), at)?, Image::of(module, unsampled(module, *result, at)?, at)?);
            let is_alike = own.texel == held.texel
                && own.dim == held.dim
                && own.is_arrayed == held.is_arrayed
                && own.sampled == held.sampled;
            require!(
                at,
                is_alike && module.op_of(ty(1)) == Some(Op::TypeSampler),
                "it joins the image of its result's type with a sampler"
            );
        }
        Op::Image => {
            require!(at, unsampled(module, ty(0), at)? == *result, "its result must have the type of the image")
        }
        Op::ImageTexelPointer => {
            let image = Image::of(module, memory::pointer(module, at.word(2)?, at)?.1, at)?;
            let is_texel = module.pointer(*result).is_some_and(|(class, texel)| {
                class == Some(StorageClass::Image)
                    && module.number(texel).map(|it| it.scalar) == image.texel.map(|it| it.scalar)
            });
            require!(at, is_texel, "its result must point to a texel");
            let count = (image.axes() + u32::from(image.is_arrayed)).min(3);
            require!(
                at,
                is(module, at.word(3)?, Class::Int, count..=count) && is(module, at.word(4)?, Class::Int, 1..=1),
                "it needs {count} integer coordinates and a sample"
            );
        }
        Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
            let image = Image::of(module, ty(0), at)?;
            let count = match op {
                Op::ImageQueryLevels | Op::ImageQuerySamples => 1,
                _ => image.axes() - u32::from(image.dim == Some(Dim::DimCube)) + u32::from(image.is_arrayed),
            };
            require!(at, is(module, *id, Class::Int, count..=count), "its result must be {count} integers");
            require!(
                at,
                at.words.iter().skip(3).all(|&level| is(module, level, Class::Int, 1..=1)),
                "its level must be one integer"
            );
        }
        Op::ImageQueryLod => {
            let axes = Image::of(module, unsampled(module, ty(0), at)?, at)?.axes();
            require!(
                at,
                is(module, *id, Class::Float, 2..=2) && is(module, at.word(3)?, Class::Float, axes..=4),
                "it takes {axes} floats and gives two"
            );
        }
        _ if (Op::ImageSampleImplicitLod as u32..=Op::ImageWrite as u32).contains(&(op as u32))
            || (Op::ImageSparseSampleImplicitLod as u32..=Op::ImageSparseDrefGather as u32).contains(&(op as u32))
            || op == Op::ImageSparseRead =>
        {
            access(module, op, entry.opname, at)?
        }
        _ => return Ok(false),
    }
    Ok(true)
}
