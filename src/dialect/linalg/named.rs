//! Reads the rows of the named ops: their indexing maps, and their bodies.

use super::{DIALECT, ElementwiseKind};
use crate::dialect::arith;
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attr, Body, Builder, Enum, Op, OpClass, OpDef, OpState, Type, Value};

type Built = Result<Value, String>;

/// Static data: a row of `defs/linalg/named.td`, which explains the letters.
pub(super) struct Named {
    pub loops: &'static str,
    pub operands: &'static str,
    pub body: fn(&Scalars<'_>, &mut Builder<'_>) -> Built,
    pub ops: &'static [&'static OpDef],
    pub is_unsigned: bool,
}

/// The kinds of `linalg.elementwise` that no named op computes.
static UNSIGNED: [Named; 2] = {
    const fn row(ops: &'static [&'static OpDef]) -> Named {
        Named { loops: "*", operands: "* * *", body: applied, ops, is_unsigned: true }
    }
    [row(&[&arith::MaximumFOp_DEF, &arith::MaxUIOp_DEF]), row(&[&arith::MinimumFOp_DEF, &arith::MinUIOp_DEF])]
};

impl Named {
    /// The row of `def`, or that of its `kind`.
    pub(super) fn of(def: &OpDef, kind: Option<Attr>) -> Option<&'static Named> {
        def.data().or_else(|| match ElementwiseKind::from_attr(kind?)? {
            ElementwiseKind::MaxUnsigned => Some(&UNSIGNED[0]),
            ElementwiseKind::MinUnsigned => Some(&UNSIGNED[1]),
            kind => DIALECT.op(kind.spelling().trim_end_matches("_signed"))?.data(),
        })
    }

    pub(super) fn check_counts(&self, inputs: usize, outputs: usize) -> Result<(), String> {
        let wanted = self.operands.split(' ').count() - 1;
        if (inputs, outputs) == (wanted, 1) { Ok(()) } else { Err(format!("needs {wanted} input(s) and one output")) }
    }

    /// The maps of `op`, if it states none. `rank` is that of its output.
    pub(super) fn maps(&self, op: Op, rank: usize, body: &Body) -> Result<Vec<AffineMap>, String> {
        let dims = if self.loops == "*" { rank } else { self.loops.len() };
        let places: Vec<_> = self.loops.chars().filter(|letter| "dhw".contains(*letter)).collect();
        let factors = |name: &str| {
            let Some(attr) = op.attr(name, body) else { return Ok(vec![1; places.len()]) };
            let fits =
                attr.ty().is_some_and(|ty| ty.element() == Type::I64 && ty.shape() == Some(&[places.len() as i64]));
            let numbers = (0..places.len()).map(|at| attr.bits_at(at).filter(|_| fits).map(|bits| bits as i64));
            numbers.collect::<Option<Vec<_>>>().ok_or_else(|| format!("needs {} of i64 in '{name}'", places.len()))
        };
        let (strides, dilations) = (factors("strides")?, factors("dilations")?);
        let scaled = |letter: char, factor: i64| {
            let dim = AffineExpr::Dim(self.loops.find(letter).expect("a row names its loops") as u32);
            if factor == 1 { dim } else { AffineExpr::binary(AffineOp::Mul, dim, AffineExpr::Constant(factor)) }
        };
        let index = |letter: char| {
            let Some(axis) = "DHW".find(letter) else { return scaled(letter, 1) };
            let (place, offset) = (letter.to_ascii_lowercase(), char::from(b"pqr"[axis]));
            let at = places.iter().position(|&own| own == place).expect("a row names its loops");
            AffineExpr::binary(AffineOp::Add, scaled(place, strides[at]), scaled(offset, dilations[at]))
        };
        let map = |letters: &str| match letters {
            "*" => AffineMap::picking(dims, 0..dims),
            "-" => AffineMap::picking(dims, []),
            _ => AffineMap { dims: dims as u32, symbols: 0, results: letters.chars().map(index).collect() },
        };
        Ok(self.operands.split(' ').map(map).collect())
    }
}

/// What a body is built from: an element of each input, and of the output.
pub(super) struct Scalars<'a> {
    pub row: &'static Named,
    pub arguments: &'a [Value],
    pub is_unsigned: bool,
}

impl Scalars<'_> {
    fn output(&self) -> Value {
        self.arguments[self.arguments.len() - 1]
    }

    /// An input, in the type of the output.
    fn input(&self, index: usize, b: &mut Builder<'_>) -> Built {
        let (value, ty) = (self.arguments[index], self.output().ty(b));
        arith::convert(value, ty, self.is_unsigned, b)
            .ok_or_else(|| format!("cannot convert '{}' to '{ty}'", value.ty(b)))
    }
}

/// That of `ops` which is for the type of the last operand.
fn compute(ops: &[&'static OpDef], operands: &[Value], b: &mut Builder<'_>) -> Built {
    let ty = operands[operands.len() - 1].ty(b);
    let def = if ty.is_float() { ops.first() } else { ops.get(2).filter(|_| ty == Type::I1).or(ops.get(1)) };
    let def = def.ok_or_else(|| format!("cannot compute with '{ty}'"))?;
    Ok(b.insert(OpState::new(def).operands(operands).results(&[ty])).result(0, b))
}

pub(super) fn converted(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    scalars.input(0, b)
}

pub(super) fn applied(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    compute(scalars.row.ops, &scalars.arguments[..scalars.arguments.len() - 1], b)
}

pub(super) fn square(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    compute(scalars.row.ops, &[scalars.arguments[0]; 2], b)
}

pub(super) fn reciprocal(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    let (value, ty) = (scalars.arguments[0], scalars.arguments[0].ty(b));
    let one = Attr::float(ty, 1.0).ok_or_else(|| format!("cannot compute with '{ty}'"))?;
    compute(scalars.row.ops, &[arith::ConstantOp::build(one, b).result(b), value], b)
}

pub(super) fn pooled(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    compute(scalars.row.ops, &[scalars.output(), scalars.input(0, b)?], b)
}

pub(super) fn products(scalars: &Scalars<'_>, b: &mut Builder<'_>) -> Built {
    let mut factor = |index: usize| {
        let value = scalars.input(index, b)?;
        if scalars.arguments.len() == 3 {
            return Ok(value);
        }
        compute(&[arith::SubFOp::def(), arith::SubIOp::def()], &[value, scalars.input(index + 2, b)?], b)
    };
    let (factors, (add, multiply)) = ([factor(0)?, factor(1)?], scalars.row.ops.split_at(3));
    compute(add, &[scalars.output(), compute(multiply, &factors, b)?], b)
}
