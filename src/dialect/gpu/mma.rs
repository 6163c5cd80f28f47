//! The hooks of the matrices that a subgroup holds together.

use super::{MMAMatrixType, SubgroupMmaComputeOp};
use crate::ensure;
use crate::ir::{Scope, Type, Value, Verdict};
use crate::text::{Parsed, Parser, Printer};

pub(super) fn parse_shape(p: &mut Parser<'_>) -> Parsed<Vec<i64>> {
    p.dimensions()
}

pub(super) fn print_shape(shape: &[i64], p: &mut Printer<'_>) {
    shape.iter().fold(p, |p, &size| p.size(size).text("x"));
}

pub(super) fn verify_type(ty: MMAMatrixType) -> Result<(), String> {
    ensure!(matches!(ty.shape(), [(1..), (1..)]), "a matrix has two dimensions of known size");
    ensure!(ty.element().width().is_some(), "a matrix holds integers or floats, not '{}'", ty.element());
    ensure!(matches!(ty.operand(), "AOp" | "BOp" | "COp"), "a matrix is an \"AOp\", a \"BOp\" or a \"COp\"");
    Ok(())
}

pub(super) fn element(matrix: Type) -> Option<Type> {
    MMAMatrixType::cast(matrix).map(MMAMatrixType::element)
}

pub(super) fn verify_product(op: SubgroupMmaComputeOp, scope: &Scope<'_>) -> Verdict {
    let parts = |value: Value| MMAMatrixType::cast(value.ty(scope)).map(|ty| (ty.operand(), ty.shape()));
    let [Some(("AOp", &[m, k])), Some(("BOp", &[inner, n])), Some(("COp", result))] =
        [op.op_a(scope), op.op_b(scope), op.op_c(scope)].map(parts)
    else {
        return Err("needs an \"AOp\", a \"BOp\" and a \"COp\", in that order".into());
    };
    ensure!(k == inner && result == [m, n], "cannot multiply {m}x{k} by {inner}x{n} into this result");
    Ok(())
}
