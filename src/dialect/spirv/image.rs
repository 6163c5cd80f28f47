//! The rules of image ops. The image is always the first operand, and the coordinate the second.

use super::*;
use crate::ensure;
use crate::ir::{self, Enum, Op, Type, Value, Verdict};

/// How an op chooses its level of detail.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lod {
    Implicit,
    Explicit,
    Fetch,
    None,
}

pub(super) fn unsampled(ty: Type) -> Option<Type> {
    SampledImageType::cast(ty).map(SampledImageType::image)
}

fn image_of(op: Op, s: &ir::Scope<'_>) -> Result<ImageType, &'static str> {
    let ty = op.operands(s)[0].ty(s);
    ImageType::cast(unsampled(ty).unwrap_or(ty)).ok_or("needs an image")
}

fn has_levels(image: ImageType) -> bool {
    matches!(image.dim(), Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
}

fn components(ty: Type) -> usize {
    ty.vector_length().unwrap_or(1)
}

pub(super) fn dim_is_not(op: Op, dims: &[Dim], s: &ir::Scope<'_>) -> Verdict {
    let dim = image_of(op, s)?.dim();
    ensure!(!dims.contains(&dim), "cannot work on a {dim} image");
    Ok(())
}

pub(super) fn sampler_use_is_not(op: Op, uses: &[ImageSamplerUseInfo], s: &ir::Scope<'_>) -> Verdict {
    let found = image_of(op, s)?.sampler_use();
    ensure!(!uses.contains(&found), "cannot work on a {found} image");
    Ok(())
}

pub(super) fn single_sampled(op: Op, s: &ir::Scope<'_>) -> Verdict {
    ensure!(image_of(op, s)?.sampling() == ImageSamplingInfo::SingleSampled, "cannot work on a MultiSampled image");
    Ok(())
}

pub(super) fn texel_is(op: Op, texel: Value, s: &ir::Scope<'_>) -> Verdict {
    let (expected, found) = (image_of(op, s)?.element(), texel.ty(s).element());
    ensure!(expected == Type::NONE || expected == found, "has texels of '{found}', but the image holds '{expected}'");
    Ok(())
}

pub(super) fn operands(
    op: Op,
    mask: Option<ImageOperands>,
    arguments: &[Value],
    lod: Lod,
    s: &ir::Scope<'_>,
) -> Verdict {
    use ImageOperands as Mask;
    let (image, mask) = (image_of(op, s)?, mask.unwrap_or(Mask::None));
    let has = |flag: Mask| mask.contains(flag);
    ensure!(!(has(Mask::Lod) && has(Mask::Grad)), "cannot have both Lod and Grad");
    ensure!(lod != Lod::Explicit || has(Mask::Lod) || has(Mask::Grad), "needs Lod or Grad");
    let single =
        [Mask::Bias, Mask::Lod, Mask::ConstOffset, Mask::Offset, Mask::ConstOffsets, Mask::Sample, Mask::MinLod];
    let single = single.into_iter().chain([Mask::MakeTexelAvailable, Mask::MakeTexelVisible, Mask::Offsets]);
    let count = single.filter(|&flag| has(flag)).count() + 2 * usize::from(has(Mask::Grad));
    ensure!(arguments.len() == count, "has {} arguments for its image operands, which take {count}", arguments.len());

    let level = |index: usize| arguments[index].ty(s);
    if has(Mask::Bias) || has(Mask::Lod) {
        let fits = has_levels(image) && image.sampling() == ImageSamplingInfo::SingleSampled;
        ensure!(fits, "can only have Bias or Lod for a SingleSampled image that is 1D, 2D, 3D or a cube");
    }
    if has(Mask::Bias) {
        ensure!(lod == Lod::Implicit, "cannot have Bias, since it does not choose the level itself");
        ensure!(level(0).is_float(), "needs a float as its Bias, but has '{}'", level(0));
    } else if has(Mask::Lod) {
        ensure!(matches!(lod, Lod::Explicit | Lod::Fetch), "cannot have Lod, which is for explicit levels and fetches");
        let fits = if lod == Lod::Fetch { level(0).is_integer() } else { level(0).is_float() };
        ensure!(fits, "needs a float as the Lod of a sample, or an integer for a fetch, but has '{}'", level(0));
    }
    if has(Mask::Grad) {
        ensure!(lod == Lod::Explicit, "cannot have Grad, which is for explicit levels");
        let layers = usize::from(image.arrayed() == ImageArrayedInfo::Arrayed);
        let expected = components(op.operands(s)[1].ty(s)) - layers;
        let fits = |ty: Type| ty.element().is_float() && components(ty) == expected;
        ensure!(fits(level(0)) && fits(level(1)), "needs Grad arguments of {expected} floats each");
    }
    Ok(())
}

pub(super) fn verify_query_size(op: ImageQuerySizeOp, s: &ir::Scope<'_>) -> Verdict {
    let image = image_of(op.into(), s)?;
    let sampled =
        image.sampling() == ImageSamplingInfo::SingleSampled && image.sampler_use() == ImageSamplerUseInfo::NeedSampler;
    ensure!(!(has_levels(image) && sampled), "cannot work on an image that may have several levels");
    let sizes = match image.dim() {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim2D | Dim::Cube | Dim::Rect => 2,
        Dim::Dim3D => 3,
        dim => return Err(format!("cannot work on a {dim} image").into()),
    };
    let (expected, found) = (sizes + usize::from(image.arrayed() == ImageArrayedInfo::Arrayed), op.result(s).ty(s));
    ensure!(components(found) == expected, "gives {expected} sizes, not '{found}'");
    Ok(())
}
