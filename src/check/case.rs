//! Builds a function from a sketch: its free operands are the arguments, and one result of its root is returned.

use super::inputs::Chooser;
use super::job::Shared;
use super::signature::{Signature, constant};
use super::sketch::Sketch;
use crate::dialect::{arith, func};
use crate::ir::{Attr, Block, Body, Builder, Dialect, Location, Op, Point, Region, Type, Value};

/// The body of a function.
#[derive(Clone)]
pub(super) struct Case {
    pub body: Body,
    /// The constants that the sketch left open.
    pub constants: Vec<Attr>,
    /// Whether its root has an attribute that it could do without.
    pub is_flagged: bool,
}

struct Maker<'a, 'b> {
    shared: &'a Shared<'a>,
    chooser: &'a mut Chooser,
    builder: Builder<'b>,
    block: Block,
    named: Vec<(usize, Vec<Value>)>,
    constants: Vec<Attr>,
}

impl Case {
    /// `None` if the choices do not fit together.
    pub fn new(sketch: &Sketch, root: &Signature, shared: &Shared<'_>, chooser: &mut Chooser) -> Option<Case> {
        let Sketch::Op(_, operands) = sketch else { return None };
        let mut body = Body::default();
        let block = body.append_block(Region::ROOT, &[]);
        let builder = Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
        let mut maker = Maker { shared, chooser, builder, block, named: Vec::new(), constants: Vec::new() };
        let op = maker.op(root, operands)?;
        let results: Vec<_> = op.results(&maker.builder).collect();
        func::ReturnOp::build(&[maker.chooser.pick(&results)?], &mut maker.builder);
        let constants = maker.constants;
        Some(Case { body, constants, is_flagged: root.is_flagged() })
    }

    pub fn ty(&self) -> Type {
        let block = self.body.entry().expect("a case has a block");
        let results = block.last_op(&self.body).expect("a case returns").operands(&self.body);
        Type::function(&self.body.types_of(block.arguments(&self.body)), &self.body.types_of(results))
    }
}

impl Maker<'_, '_> {
    fn op(&mut self, signature: &Signature, sketches: &[Sketch]) -> Option<Op> {
        let groups = sketches.iter().zip(&signature.operands);
        let operands: Vec<_> =
            groups.map(|(sketch, types)| self.values(sketch, types, signature.def.dialect)).collect::<Option<_>>()?;
        Some(signature.build(&operands, &mut self.builder))
    }

    /// Values of these types. A constant is of `dialect`, if that has one.
    fn values(&mut self, sketch: &Sketch, types: &[Type], dialect: &Dialect) -> Option<Vec<Value>> {
        match sketch {
            Sketch::Named(number, inner) => {
                let values = self.values(inner, types, dialect)?;
                self.named.push((*number, values.clone()));
                Some(values)
            }
            Sketch::Same(number) => {
                let values = &self.named.iter().find(|named| named.0 == *number)?.1;
                (self.builder.types_of(values)[..] == *types).then(|| values.clone())
            }
            Sketch::List(items) if items.len() == types.len() => {
                items.iter().zip(types).map(|(item, &ty)| self.values(item, &[ty], dialect)?.pop()).collect()
            }
            Sketch::List(_) => None,
            _ => types.iter().map(|&ty| self.value(sketch, ty, dialect)).collect(),
        }
    }

    fn value(&mut self, sketch: &Sketch, ty: Type, dialect: &Dialect) -> Option<Value> {
        let attr = match sketch {
            Sketch::Op(def, operands) => {
                let giving = self.shared.signatures_giving(def, ty);
                let signature = &giving[(!giving.is_empty()).then(|| self.chooser.below(giving.len()))?];
                let op = self.op(signature, operands)?;
                return op.results(&self.builder).find(|result| result.ty(&self.builder) == ty);
            }
            Sketch::Int(number) => Attr::int(ty, 0).map(|_| Attr::int_wrapping(ty, (*number).into()))?,
            Sketch::Constant => {
                self.constants.push(constant(ty, self.chooser)?);
                *self.constants.last()?
            }
            _ => {
                let count = self.block.arguments(&self.builder).len();
                return Some(self.builder.insert_argument(self.block, count, ty));
            }
        };
        self.builder.constant(dialect, attr, ty).or_else(|| self.builder.constant(&arith::DIALECT, attr, ty))
    }
}
