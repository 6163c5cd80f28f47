//! Reads affine maps.

use super::{Parsed, Parser};
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind};

/// An expression is a tree of boxes, so its size is what bounds the recursion over it.
const MOST_TERMS: usize = 1000;

struct Inputs<'a> {
    dims: Vec<&'a str>,
    symbols: Vec<&'a str>,
    terms: usize,
}

fn binary(op: AffineOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
    AffineExpr::Binary(op, Box::new(left), Box::new(right))
}

fn negated(expr: AffineExpr) -> AffineExpr {
    match expr {
        AffineExpr::Constant(value) => AffineExpr::Constant(value.wrapping_neg()),
        other => binary(AffineOp::Mul, other, AffineExpr::Constant(-1)),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let dims = self.list("(", ")", Self::keyword)?;
        let symbols = if self.at("[") { self.list("[", "]", Self::keyword)? } else { Vec::new() };
        let mut inputs = Inputs { dims, symbols, terms: 0 };
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.affine_sum(&mut inputs))?;
        self.expect(">")?;
        let map = AffineMap { dims: inputs.dims.len() as u32, symbols: inputs.symbols.len() as u32, results };
        Ok(Attr::get(AttrKind::AffineMap(&map)))
    }

    fn affine_sum(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        loop {
            sum = match () {
                () if self.eat("+") => binary(AffineOp::Add, sum, self.affine_product(inputs)?),
                () if self.eat("-") => binary(AffineOp::Add, sum, negated(self.affine_product(inputs)?)),
                () => return Ok(sum),
            };
        }
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        let operators = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut product = self.affine_term(inputs)?;
        while let Some(&(_, op)) = operators.iter().find(|operator| self.eat(operator.0)) {
            product = binary(op, product, self.affine_term(inputs)?);
        }
        Ok(product)
    }

    fn affine_term(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        inputs.terms += 1;
        if inputs.terms > MOST_TERMS {
            return Err(self.error(format!("an affine map may have at most {MOST_TERMS} terms")));
        }
        if self.at_integer() {
            return self.integer().map(AffineExpr::Constant);
        }
        if self.eat("-") {
            return self.nest(|p| p.affine_term(inputs)).map(negated);
        }
        if self.eat("(") {
            let inner = self.nest(|p| p.affine_sum(inputs))?;
            return self.expect(")").map(|()| inner);
        }
        let (at, name) = (self.position, self.keyword()?);
        let find = |names: &[&str]| names.iter().position(|&own| own == name).map(|position| position as u32);
        let input = find(&inputs.dims).map(AffineExpr::Dim).or_else(|| find(&inputs.symbols).map(AffineExpr::Symbol));
        input.ok_or_else(|| self.error_at(at, format!("'{name}' is no dimension or symbol of this map")))
    }
}
