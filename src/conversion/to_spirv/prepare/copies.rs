//! Writes each `memref.copy` as loops over its elements.

use super::views;
use crate::dialect::memref::{self, shape_of};
use crate::dialect::{arith, scf};
use crate::ir::{Body, Builder, OpClass, Point, Type};

pub(crate) fn expand(body: &mut Body) {
    for copy in body.ops_of::<memref::CopyOp>().collect::<Vec<_>>() {
        let (source, target) = (copy.source(body), copy.target(body));
        if source.ty(body).shape().is_none() || target.ty(body).shape().is_none() {
            continue;
        }
        let b = &mut Builder::before(copy.op(), body);
        let [zero, one] = [0, 1].map(|number| arith::int(Type::INDEX, number, b));
        // Of the two shapes, which are equal, one may be known where the other is not.
        let sized = |axis: usize| if shape_of(target, b)[axis] >= 0 { target } else { source };
        let sized: Vec<_> = (0..shape_of(source, b).len()).map(sized).collect();
        let sizes: Vec<_> = sized.into_iter().enumerate().map(|(axis, view)| views::size(view, axis, b)).collect();
        let mut indices = Vec::new();
        for size in sizes {
            let region = scf::ForOp::build(&[], zero, size, one, &[], b).region(b);
            let block = b.append_block(region, &[Type::INDEX]);
            b.point = Point::End(block);
            b.point = Point::Before(scf::YieldOp::build(&[], b).op());
            indices.push(block.arguments(b)[0]);
        }
        memref::StoreOp::build(memref::LoadOp::build(source, &indices, b).result(b), target, &indices, b);
        body.erase(copy.op());
    }
}
