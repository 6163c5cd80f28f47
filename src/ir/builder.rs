//! Making ops at a point in a body.
//!
//! Generated builders and accessors take the builder last, so that their calls nest:
//! `MulOp::build(AddOp::build(x, y, b).result(b), z, b)`.

use super::lean;
use super::{
    Attr, Block, Body, Dialect, Location, Op, OpClass, OpDef, OpState, Region, Type, Value, ValueOwner, Values,
};
use std::ops::{Deref, DerefMut};

/// Where the next op goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    /// Just before this op.
    Before(Op),
    /// At the end of this block.
    End(Block),
}

impl Point {
    /// Before the ops that `block` has now.
    pub fn start(block: Block, body: &Body) -> Point {
        block.first_op(body).map_or(Point::End(block), Point::Before)
    }

    /// Just after `op`, which must be in a block.
    pub fn after(op: Op, body: &Body) -> Point {
        op.next(body).map_or_else(|| Point::End(op.block(body).expect("the op is in a block")), Point::Before)
    }

    /// The first point at which `value` is available.
    pub fn after_value(value: Value, body: &Body) -> Option<Point> {
        match value.owner(body) {
            ValueOwner::Op(op) => op.block(body).map(|_| Point::after(op, body)),
            ValueOwner::Block(block) => Some(Point::start(block, body)),
            ValueOwner::Nothing => None,
        }
    }

    /// The block that it lies in.
    pub fn block(self, body: &Body) -> Option<Block> {
        match self {
            Point::Before(op) => op.block(body),
            Point::End(block) => Some(block),
        }
    }
}

/// A body, a point in it, and the location that new ops get. It dereferences to the body.
pub struct Builder<'a> {
    body: &'a mut Body,
    /// Where the next op goes.
    pub point: Point,
    /// What the next op is said to come from.
    pub location: Location,
}

impl<'a> Builder<'a> {
    /// A builder at `point`.
    pub fn new(body: &'a mut Body, point: Point, location: Location) -> Builder<'a> {
        Builder { body, point, location }
    }

    /// A builder just before `op`, with its location.
    pub fn before(op: Op, body: &'a mut Body) -> Builder<'a> {
        Builder { point: Point::Before(op), location: op.location(body), body }
    }

    /// Makes an op at the point.
    pub fn insert(&mut self, state: &mut OpState) -> Op {
        lean::apart(|| {
            let op = self.body.create(state, self.location);
            self.body.attach(op, self.point);
            op
        })
    }

    /// Makes an op that has no regions or successors, and no variable operands or results.
    #[doc(hidden)]
    #[inline(never)]
    pub fn plain(&mut self, def: &'static OpDef, operands: &[Value], attrs: &[Option<Attr>], results: &[Type]) -> Op {
        lean::apart(|| {
            let op = self.body.create_plain(def, operands, attrs, results, self.location);
            self.body.attach(op, self.point);
            op
        })
    }

    /// Likewise, with the result types that follow from its record.
    #[doc(hidden)]
    #[inline(never)]
    pub fn plain_inferred(&mut self, def: &'static OpDef, operands: &[Value], attrs: &[Option<Attr>]) -> Op {
        lean::apart(|| {
            if let Some(ty) = def.evident_result(operands, attrs, self.body) {
                return self.plain(def, operands, attrs, &[ty]);
            }
            let mut state = OpState::new(def);
            state.attrs[..attrs.len()].copy_from_slice(attrs);
            self.insert_inferred(state.operands(operands))
        })
    }

    /// Puts an op that is already made at the point.
    pub(super) fn put(&mut self, op: Op) {
        self.body.place(op, self.point);
    }

    /// Adds a block with arguments of these types to `region`, and runs `build` at its end with those arguments.
    pub fn fill<R>(
        &mut self,
        region: Region,
        arguments: &[Type],
        build: impl FnOnce(&mut Builder<'_>, &[Value]) -> R,
    ) -> R {
        let block = self.body.append_block(region, arguments);
        let arguments = Values::from_slice(block.arguments(self.body));
        build(&mut Builder::new(self.body, Point::End(block), self.location), &arguments)
    }

    /// Likewise for the region of `op`, which is isolated from above. `build` works in that op's own body, so it cannot
    /// use the values around the op.
    pub fn fill_nested<R>(
        &mut self,
        op: impl Into<Op>,
        arguments: &[Type],
        build: impl FnOnce(&mut Builder<'_>, &[Value]) -> R,
    ) -> R {
        let (op, location) = (op.into(), self.location);
        let name = op.name(self.body);
        let Some(body) = op.nested_mut(self.body) else { panic!("'{name}' is not isolated from above; use `fill`") };
        let block = body.append_block(Region::ROOT, arguments);
        let arguments = Values::from_slice(block.arguments(body));
        build(&mut Builder::new(body, Point::End(block), location), &arguments)
    }

    /// A region that no op holds yet, with one block. `build` fills that, and a `T` with the values that it gives ends it.
    /// Also returns their types.
    pub(crate) fn region_ending<T: OpClass, V: IntoIterator<Item = Value>>(
        &mut self,
        arguments: &[Type],
        build: impl FnOnce(&mut Builder<'_>, &[Value]) -> V,
    ) -> (Region, super::Types) {
        let region = self.body.new_region();
        (
            region,
            self.fill(region, arguments, |b, arguments| {
                let values = build(b, arguments);
                b.end::<T>(values)
            }),
        )
    }

    /// Makes a terminator that has only these operands, and returns their types.
    pub(crate) fn end<T: OpClass>(&mut self, values: impl IntoIterator<Item = Value>) -> super::Types {
        let values: Values = values.into_iter().collect();
        self.insert(T::state().operands(&values));
        self.body.types_of(&values)
    }

    /// Makes an op whose result types follow from its record.
    pub fn insert_inferred(&mut self, state: &mut OpState) -> Op {
        state.infer_results(self.body);
        self.insert(state)
    }

    /// Makes a `T` that has one result of type `ty`, these operands and no attributes, and returns the result.
    pub fn emit<T: OpClass>(&mut self, ty: Type, operands: &[Value]) -> Value {
        self.emit_kind(T::def(), ty, operands)
    }

    fn emit_kind(&mut self, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
        self.insert(OpState::new(def).operands(operands).results(&[ty])).result(0, self.body)
    }

    /// Makes the constant op that `dialect` uses for this value, if it has one.
    pub fn constant(&mut self, dialect: &Dialect, value: Attr, ty: Type) -> Option<Value> {
        dialect.materialize?(value, ty, self)
    }

    /// Zero, of any scalar or vector type.
    pub fn zero(&mut self, dialect: &Dialect, ty: Type) -> Option<Value> {
        self.constant(dialect, Attr::zero(ty)?, ty)
    }

    /// An integer, of any integer scalar or vector type that it fits.
    pub fn int(&mut self, dialect: &Dialect, ty: Type, value: i128) -> Option<Value> {
        self.constant(dialect, Attr::int(ty, value)?, ty)
    }
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}
