//! Whether the stated offsets and strides of a type can describe memory. Vulkan's loosest rules hold: those of the
//! scalar block layout.

use super::*;
use crate::ir::lean;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// In bytes, unless a specialization constant or a matrix's stride decides it.
    size: Option<u64>,
    alignment: u32,
}

fn layout(module: &Module<'_>, ty: u32) -> Checked<Layout> {
    // Only a pointer can be used before it is declared.
    module.types.layouts.get(&ty).cloned().unwrap_or(Ok(Layout { size: Some(8), alignment: 8 }))
}

/// What a member of a struct states.
#[derive(Clone, Copy, Default)]
struct Member {
    offset: Option<u32>,
    matrix_stride: Option<u32>,
    is_row_major: Option<bool>,
}

fn structure(module: &Module<'_>, id: u32, types: &[u32], at: Instruction<'_>) -> Checked<Layout> {
    let mut members = vec![Member::default(); types.len()];
    for each in module.decorations_of(id) {
        let Some(member) = each.member.and_then(|index| members.get_mut(index as usize)) else { continue };
        match each.decoration {
            Some(Decoration::Offset) => member.offset = each.parameters.first().copied(),
            Some(Decoration::MatrixStride) => member.matrix_stride = each.parameters.first().copied(),
            Some(order @ (Decoration::RowMajor | Decoration::ColMajor)) => {
                member.is_row_major = Some(order == Decoration::RowMajor)
            }
            _ => {}
        }
    }
    let (mut spans, mut alignment) = (Vec::new(), 1);
    for (index, (member, &ty)) in members.into_iter().zip(types).enumerate() {
        let (mut own, offset) = (layout(module, ty)?, member.offset);
        let offset =
            offset.ok_or_else(|| at.error(format_args!("member {index} needs an Offset, since it is in a buffer")))?;
        let element = if let Ty::Array { element, .. } = module.ty(ty) { element } else { ty };
        if let Ty::Matrix { column, count } = module.ty(element) {
            let Some((stride, is_row_major)) = member.matrix_stride.zip(member.is_row_major) else {
                return Err(at.error(format_args!("member {index} needs a MatrixStride, and RowMajor or ColMajor")));
            };
            require!(
                at,
                !module.is_vulkan || stride % own.alignment == 0,
                "the MatrixStride of member {index} is not aligned"
            );
            let rows = module.part_count(column).unwrap_or(1);
            let (lines, length) = if is_row_major { (rows, count.into()) } else { (count.into(), rows) };
            let size = (lines - 1) * u64::from(stride) + length * u64::from(own.alignment);
            own.size = Some(size).filter(|_| element == ty);
        }
        require!(
            at,
            !module.is_vulkan || offset % own.alignment == 0,
            "member {index} is at {offset}, which is not aligned to {}",
            own.alignment
        );
        alignment = alignment.max(own.alignment);
        spans.push((u64::from(offset), own.size, index));
    }
    lean::sort_by_key(&mut spans, |span| span.0);
    let end = |span: &(u64, Option<u64>, usize)| span.1.map(|size| size.saturating_add(span.0));
    for pair in spans.windows(2).filter(|_| module.is_vulkan) {
        require!(
            at,
            end(&pair[0]).is_none_or(|end| end <= pair[1].0),
            "members {} and {} overlap",
            pair[0].2,
            pair[1].2
        );
    }
    Ok(Layout { size: spans.last().map_or(Some(0), end), alignment })
}

/// The layout of the type that `at` declares, or why it cannot be in a buffer.
pub(super) fn of(module: &Module<'_>, id: u32, at: Instruction<'_>) -> Checked<Layout> {
    Ok(match module.ty(id) {
        Ty::Number(Number { width, count, .. }) => {
            Layout { size: Some(u64::from(width.div_ceil(8)) * u64::from(count)), alignment: width.div_ceil(8).max(1) }
        }
        Ty::Matrix { column, .. } => Layout { size: None, ..layout(module, column)? },
        Ty::Array { element, length } => {
            let (own, stride) = (layout(module, element)?, module.decoration(id, Decoration::ArrayStride));
            let stride = stride
                .filter(|&stride| stride != 0)
                .ok_or_else(|| at.error("it needs an ArrayStride, since it is in a buffer"))?;
            let fits = stride % own.alignment == 0 && own.size.is_none_or(|size| size <= stride.into());
            require!(
                at,
                !module.is_vulkan || fits,
                "its stride, {stride}, is not aligned to its element or has no room for one"
            );
            let count = length.and(module.part_count(id));
            let size = count
                .zip(own.size)
                .map(|(count, size)| count.saturating_sub(1).saturating_mul(stride.into()).saturating_add(size));
            Layout { size, ..own }
        }
        Ty::Struct(members) => structure(module, id, members, at)?,
        Ty::Pointer { .. } => Layout { size: Some(8), alignment: 8 },
        _ => Layout { size: None, alignment: 1 },
    })
}

/// Checks a type that lies in a buffer.
pub(super) fn check(module: &Module<'_>, ty: u32) -> Checked {
    layout(module, ty).map(drop)
}
