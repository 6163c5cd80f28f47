//! Affine maps, as memref layouts and indexing maps hold them.

use super::{Attr, AttrKind};

/// A binary operator of an affine expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs, reason = "each is named as in the text format")]
#[non_exhaustive]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// An expression over a map's dimensions and symbols.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator on two expressions.
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

/// `(dims)[symbols] -> (results)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// One expression for each result.
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    /// Whether each result is the dimension at its position.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims as usize
            && self.results.iter().zip(0..).all(|(result, position)| *result == AffineExpr::Dim(position))
    }
}

#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
impl AffineMap {
    /// The map from `dims` dimensions to those at `picked`.
    pub(crate) fn picking(dims: usize, picked: impl IntoIterator<Item = usize>) -> AffineMap {
        let results = picked.into_iter().map(|dim| AffineExpr::Dim(dim as u32)).collect();
        AffineMap { dims: dims as u32, symbols: 0, results }
    }

    pub(crate) fn of(attr: Attr) -> Option<&'static AffineMap> {
        if let AttrKind::AffineMap(map) = attr.kind() { Some(map) } else { None }
    }

    pub(crate) fn attr(&self) -> Attr {
        Attr::get(AttrKind::AffineMap(self))
    }

    pub(crate) fn inputs(&self) -> usize {
        (self.dims + self.symbols) as usize
    }

    /// Its results. The inputs are its dimensions, and then its symbols.
    pub(crate) fn evaluate(&self, inputs: &[i64]) -> Result<Vec<i64>, &'static str> {
        let (dims, symbols) = inputs.split_at(self.dims as usize);
        let results: Option<_> = self.results.iter().map(|result| result.evaluate_with(dims, symbols)).collect();
        results.ok_or("has undefined behaviour: its map overflows, divides by less than 1, or lacks a symbol")
    }

    /// The dimension that each result is, if each is another one.
    pub(crate) fn picked(&self) -> Option<Vec<usize>> {
        let dims: Vec<_> = self.results.iter().map(AffineExpr::dim).collect::<Option<_>>()?;
        dims.iter().enumerate().all(|(at, dim)| !dims[..at].contains(dim)).then_some(dims)
    }

    /// Whether a result depends on this dimension.
    pub(crate) fn uses(&self, dim: usize) -> bool {
        self.results.iter().any(|result| result.uses(dim))
    }
}

#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
impl AffineExpr {
    pub(crate) fn binary(op: AffineOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        AffineExpr::Binary(op, Box::new(left), Box::new(right))
    }

    pub(crate) fn dim(&self) -> Option<usize> {
        if let AffineExpr::Dim(dim) = *self { Some(dim as usize) } else { None }
    }

    pub(crate) fn uses(&self, dim: usize) -> bool {
        match self {
            AffineExpr::Binary(_, left, right) => left.uses(dim) || right.uses(dim),
            leaf => leaf.dim() == Some(dim),
        }
    }

    /// Its value at these dimensions. `None` if it has a symbol, overflows, or divides by less than 1.
    pub(crate) fn evaluate(&self, dims: &[i64]) -> Option<i64> {
        self.evaluate_with(dims, &[])
    }

    fn evaluate_with(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        let (op, left, right) = match self {
            AffineExpr::Dim(dim) => return dims.get(*dim as usize).copied(),
            AffineExpr::Symbol(symbol) => return symbols.get(*symbol as usize).copied(),
            AffineExpr::Constant(value) => return Some(*value),
            AffineExpr::Binary(op, left, right) => {
                (op, left.evaluate_with(dims, symbols)?, right.evaluate_with(dims, symbols)?)
            }
        };
        match op {
            AffineOp::Add => left.checked_add(right),
            AffineOp::Mul => left.checked_mul(right),
            _ if right < 1 => None,
            AffineOp::Mod => Some(left.rem_euclid(right)),
            AffineOp::FloorDiv => Some(left.div_euclid(right)),
            AffineOp::CeilDiv => Some(left.div_euclid(right) + i64::from(left.rem_euclid(right) != 0)),
        }
    }
}
