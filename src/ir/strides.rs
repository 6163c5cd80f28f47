//! Where the elements of a memref lie.

use super::{AffineExpr, AffineOp, Attr, AttrKind, DYNAMIC, Type, TypeKind};

/// The position of an element is the offset plus each index times its stride. Either may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Strides {
    /// One for each dimension, in elements.
    pub strides: Vec<i64>,
    /// The position of the first element.
    pub offset: i64,
}

pub(crate) fn product(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_mul(b).unwrap_or(DYNAMIC) }
}

fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

impl Strides {
    /// Those of a ranked memref whose layout is linear.
    pub fn of(memref: Type) -> Option<Strides> {
        let TypeKind::MemRef { shape: Some(shape), layout, .. } = *memref.kind() else { return None };
        let mut found = Strides { strides: vec![0; shape.len()], offset: 0 };
        match layout.map(Attr::kind) {
            None => {
                let mut step = 1;
                for (stride, &size) in found.strides.iter_mut().zip(shape).rev() {
                    (*stride, step) = (step, product(step, size));
                }
            }
            Some(&AttrKind::Strided { strides, offset }) => found = Strides { strides: strides.to_vec(), offset },
            Some(AttrKind::AffineMap(map)) if map.results.len() == 1 => found.add(&map.results[0], 1)?,
            _ => return None,
        }
        Some(found)
    }

    fn add(&mut self, expr: &AffineExpr, factor: i64) -> Option<()> {
        let scalar = |expr: &AffineExpr| match *expr {
            AffineExpr::Constant(value) => Some(value),
            AffineExpr::Symbol(_) => Some(DYNAMIC),
            _ => None,
        };
        match expr {
            AffineExpr::Dim(dim) => self.strides[*dim as usize] = sum(self.strides[*dim as usize], factor),
            AffineExpr::Binary(AffineOp::Add, left, right) => {
                self.add(left, factor).and_then(|()| self.add(right, factor))?
            }
            AffineExpr::Binary(AffineOp::Mul, left, right) => match scalar(right) {
                Some(scale) => self.add(left, product(factor, scale))?,
                None => self.add(right, product(factor, scalar(left)?))?,
            },
            _ => self.offset = sum(self.offset, product(factor, scalar(expr)?)),
        }
        Some(())
    }

    /// Whether all is known.
    pub fn is_static(&self) -> bool {
        self.offset != DYNAMIC && !self.strides.contains(&DYNAMIC)
    }
}
