//! The parts of composite types, and the rules of the ops that reach them.

use super::*;
use crate::ensure;
use crate::ir::codec::{Codec, IntArray};
use crate::ir::{self, Type, TypeKind, Value, Verdict};
use crate::meaning::Composites;
use crate::text::{Parsed, Parser, Printer};

pub(super) static COMPOSITES: Composites = Composites::new(part_count, part_type, constant_part);

/// The type of the part at `index` of a composite. Only a struct looks at the index.
pub fn part_type(ty: Type, index: usize) -> Option<Type> {
    if let Some(ty) = StructType::cast(ty) {
        return ty.members().get(index).copied();
    }
    (ArrayType::cast(ty).map(ArrayType::element))
        .or_else(|| RuntimeArrayType::cast(ty).map(RuntimeArrayType::element))
        .or_else(|| MatrixType::cast(ty).map(MatrixType::column_type))
        .or_else(|| SpecArrayType::cast(ty).map(SpecArrayType::element))
        .or_else(|| {
            (matches!(ty.kind(), TypeKind::Vector { .. } | TypeKind::Dialect { .. }) && ty.element() != ty)
                .then(|| ty.element())
        })
}

/// The number of parts of a composite, if the type alone says.
pub fn part_count(ty: Type) -> Option<usize> {
    (ty.vector_length())
        .or_else(|| StructType::cast(ty).map(|ty| ty.members().len()))
        .or_else(|| ArrayType::cast(ty).map(|ty| ty.length() as usize))
        .or_else(|| MatrixType::cast(ty).map(|ty| ty.columns() as usize))
}

fn part_at(whole: Type, indices: &[i64]) -> Result<Type, String> {
    ensure!(!indices.is_empty(), "needs at least one index");
    indices.iter().try_fold(whole, |ty, &index| {
        let position = usize::try_from(index).ok().filter(|&index| part_count(ty).is_none_or(|count| index < count));
        let position = position.ok_or_else(|| format!("index {index} is out of bounds for '{ty}'"))?;
        part_type(ty, position).ok_or_else(|| format!("index {index} goes into '{ty}', which is no composite"))
    })
}

pub(super) fn part_is(whole: Value, indices: Vec<i64>, part: Value, s: &ir::Scope<'_>) -> Verdict {
    let (expected, found) = (part_at(whole.ty(s), &indices)?, part.ty(s));
    ensure!(expected == found, "reaches a part of type '{expected}', not '{found}'");
    Ok(())
}

type Part = (Vec<i64>, Vec<(ir::Name, ir::Attr)>, Type, Type);

pub(super) fn parse_part(p: &mut Parser<'_>) -> Parsed<Part> {
    let error = {
        let at = p.location();
        move |message: &str| ir::Diagnostic::new(at, message)
    };
    let indices = IntArray::<32>::decode(p.attr()?).ok_or_else(|| error("expected indices, as in '[1 : i32]'"))?;
    let attrs = p.attr_dict()?;
    p.expect(":")?;
    let whole = p.ty()?;
    let part = part_at(whole, &indices).map_err(|message| error(&message))?;
    Ok((indices, attrs, whole, part))
}

pub(super) fn print_part(indices: Vec<i64>, attrs: &[(ir::Name, ir::Attr)], whole: Type, _: Type, p: &mut Printer<'_>) {
    p.text("[")
        .list(indices, |index, p| p.integer(index).text(" : i32"))
        .text("]")
        .attr_dict(attrs)
        .text(" : ")
        .ty(whole);
}

pub(super) fn verify_construct(op: CompositeConstructOp, s: &ir::Scope<'_>) -> Verdict {
    let (whole, parts) = (op.result(s).ty(s), op.constituents(s));
    let mut count = 0;
    for (index, part) in parts.iter().map(|part| part.ty(s)).enumerate() {
        let (found, length) = if whole.is_vector() { (part.element(), part.vector_length()) } else { (part, None) };
        if let Some(expected) = part_type(whole, index) {
            ensure!(found == expected, "operand #{index} must have the type '{expected}', but has '{part}'");
        }
        count += length.unwrap_or(1);
    }
    let expected = constant::constituent_count(whole).unwrap_or(count);
    ensure!(count == expected, "has {count} parts, but '{whole}' takes {expected}");
    Ok(())
}

pub(super) fn verify_shuffle(op: VectorShuffleOp, s: &ir::Scope<'_>) -> Verdict {
    let length = |value: Value| value.ty(s).vector_length().unwrap_or(0);
    let (components, total) = (op.components(s), (length(op.vector1(s)) + length(op.vector2(s))) as i64);
    ensure!(
        components.len() == length(op.result(s)),
        "picks {} elements for '{}'",
        components.len(),
        op.result(s).ty(s)
    );
    for component in components {
        ensure!((-1..total).contains(&component), "picks element {component}, but the vectors have {total}");
    }
    Ok(())
}

pub(super) fn verify_select(op: SelectOp, s: &ir::Scope<'_>) -> Verdict {
    let (condition, result) = (op.condition(s).ty(s), op.result(s).ty(s));
    let fits = !condition.is_vector() || condition.vector_length() == result.vector_length();
    ensure!(fits, "has a condition of type '{condition}', so its result must be a vector of that length");
    Ok(())
}

pub(super) fn verify_copy_logical(op: CopyLogicalOp, s: &ir::Scope<'_>) -> Verdict {
    fn alike(from: Type, to: Type) -> bool {
        let kind = |ty: Type| if let TypeKind::Dialect { def, .. } = *ty.kind() { Some(def) } else { None };
        let distinct = StructType::cast(from).map_or(1, |ty| ty.members().len());
        let parts_alike = |index| part_type(from, index).zip(part_type(to, index)).is_some_and(|(a, b)| alike(a, b));
        from == to
            || kind(from).is_some()
                && kind(from) == kind(to)
                && part_count(from) == part_count(to)
                && (0..distinct).all(parts_alike)
    }
    let (from, to) = (op.operand(s).ty(s), op.result(s).ty(s));
    ensure!(alike(from, to), "requires the same parts in '{from}' and '{to}'");
    Ok(())
}
