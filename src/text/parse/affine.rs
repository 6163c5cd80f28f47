//! Reads affine maps and sets.

use super::{Parsed, Parser};
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Type, Value};

/// An expression is a tree of boxes, so its size is what bounds the recursion over it.
const MOST_TERMS: usize = 1000;

/// What the expressions of one map name: declared words, or values as they are met.
#[derive(Default)]
pub(crate) struct Inputs<'a> {
    dims: Vec<&'a str>,
    symbols: Vec<&'a str>,
    /// The values that are dimensions, and those that are symbols.
    values: Option<[Vec<Value>; 2]>,
    terms: usize,
}

#[cfg(feature = "gpu")]
impl Inputs<'_> {
    /// For expressions such as `%i + symbol(%n)`.
    pub(crate) fn of_values() -> Self {
        Inputs { values: Some(Default::default()), ..Inputs::default() }
    }

    /// The map with these results, and its operands.
    pub(crate) fn finish(self, results: Vec<AffineExpr>) -> (Vec<Value>, Attr) {
        let [dims, symbols] = self.values.unwrap_or_default();
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results };
        ([dims, symbols].concat(), map.attr())
    }
}

fn negated(expr: AffineExpr) -> AffineExpr {
    match expr {
        AffineExpr::Constant(value) => AffineExpr::Constant(value.wrapping_neg()),
        other => AffineExpr::binary(AffineOp::Mul, other, AffineExpr::Constant(-1)),
    }
}

impl<'a> Parser<'a> {
    fn affine_inputs(&mut self) -> Parsed<(Inputs<'a>, AffineMap)> {
        let dims = self.list("(", ")", Self::keyword)?;
        let symbols = if self.at("[") { self.list("[", "]", Self::keyword)? } else { Vec::new() };
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results: Vec::new() };
        Ok((Inputs { dims, symbols, ..Inputs::default() }, map))
    }

    /// Reads `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn bare_affine_map(&mut self) -> Parsed<Attr> {
        let (mut inputs, mut map) = self.affine_inputs()?;
        self.expect("->")?;
        map.results = self.list("(", ")", |p| p.affine_sum(&mut inputs))?;
        Ok(map.attr())
    }

    pub(super) fn affine_map(&mut self) -> Parsed<Attr> {
        let map = self.expect("<").and_then(|()| self.bare_affine_map())?;
        self.expect(">").map(|()| map)
    }

    pub(super) fn affine_set(&mut self) -> Parsed<Attr> {
        let (mut inputs, map) = self.expect("<").and_then(|()| self.affine_inputs())?;
        self.expect(":")?;
        let constraints = self.list("(", ")", |p| {
            let left = p.affine_sum(&mut inputs)?;
            let relation = [">", "<", "="].into_iter().find(|sign| p.eat(sign)).filter(|_| p.eat("="));
            let relation = relation.ok_or_else(|| p.expected("'>=', '<=' or '=='"))?;
            let right = p.affine_sum(&mut inputs)?;
            let (more, less) = if relation == "<" { (right, left) } else { (left, right) };
            let is_zero = less == AffineExpr::Constant(0);
            Ok((if is_zero { more } else { AffineExpr::binary(AffineOp::Add, more, negated(less)) }, relation == "="))
        })?;
        self.expect(">")?;
        let (results, is_equality): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        Ok(Attr::get(AttrKind::IntegerSet { constraints: &AffineMap { results, ..map }, is_equality: &is_equality }))
    }

    pub(crate) fn affine_sum(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        loop {
            sum = match () {
                () if self.eat("+") => AffineExpr::binary(AffineOp::Add, sum, self.affine_product(inputs)?),
                () if self.eat("-") => AffineExpr::binary(AffineOp::Add, sum, negated(self.affine_product(inputs)?)),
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
            product = AffineExpr::binary(op, product, self.affine_term(inputs)?);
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
        if let Some(lists) = &mut inputs.values {
            let is_symbol = self.eat("symbol");
            is_symbol.then(|| self.expect("(")).transpose()?;
            let (value, list) = (self.operand()?, &mut lists[usize::from(is_symbol)]);
            self.expect_type(value, Type::INDEX)?;
            is_symbol.then(|| self.expect(")")).transpose()?;
            self.is_unrepeatable |= !list.is_empty();
            let position = list.iter().position(|&known| known == value).unwrap_or(list.len());
            list.extend((position == list.len()).then_some(value));
            return Ok(if is_symbol { AffineExpr::Symbol(position as u32) } else { AffineExpr::Dim(position as u32) });
        }
        let (at, name) = (self.position, self.keyword()?);
        let find = |names: &[&str]| names.iter().position(|&own| own == name).map(|position| position as u32);
        let input = find(&inputs.dims).map(AffineExpr::Dim).or_else(|| find(&inputs.symbols).map(AffineExpr::Symbol));
        input.ok_or_else(|| self.error_at(at, format!("'{name}' is no dimension or symbol of this map")))
    }
}
