//! Short forms for code that writes many instructions, each from values to a value.

use super::*;
use crate::ir::{Attr, Block, Builder, OpClass, Type, Value};

/// Instructions at a builder's point. Operands that are vectors are worked on element by element.
pub(crate) trait Emit<'a> {
    fn builder(&mut self) -> &mut Builder<'a>;

    fn type_of(&mut self, value: Value) -> Type {
        value.ty(self.builder())
    }

    /// A number or a vector of them.
    fn number(&mut self, value: Attr) -> Value {
        let (b, ty) = (self.builder(), value.ty().expect("a number has a type"));
        ConstantOp::build(ty, value, b).res(b)
    }

    /// The low bits of `value`, in every element.
    fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.number(Attr::int_wrapping(ty, value.into()))
    }

    fn i32(&mut self, value: i64) -> Value {
        self.integer(Type::I32, value)
    }

    fn i64(&mut self, value: i64) -> Value {
        self.integer(Type::I64, value)
    }

    /// A vector of these integers.
    fn integers(&mut self, element: Type, values: impl IntoIterator<Item = i64>) -> Value {
        let bits: Vec<_> = values.into_iter().map(|value| value as u64).collect();
        self.number(Attr::from_bits(Type::vector(bits.len(), element), &bits))
    }

    fn float(&mut self, ty: Type, value: f64) -> Value {
        self.number(Attr::float(ty, value).expect("the type holds floats"))
    }

    /// All bits zero, of any type.
    fn null(&mut self, ty: Type) -> Value {
        match Attr::zero(ty) {
            Some(zero) => self.number(zero),
            None => self.builder().emit::<ZeroOp>(ty, &[]),
        }
    }

    /// An op whose result has the type of its first operand.
    fn apply<T: OpClass>(&mut self, operands: &[Value]) -> Value {
        let ty = self.type_of(operands[0]);
        self.builder().emit::<T>(ty, operands)
    }

    /// A binary op whose second operand is an integer constant.
    fn with<T: OpClass>(&mut self, lhs: Value, rhs: i64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.integer(ty, rhs);
        self.apply::<T>(&[lhs, rhs])
    }

    fn with_float<T: OpClass>(&mut self, lhs: Value, rhs: f64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.float(ty, rhs);
        self.apply::<T>(&[lhs, rhs])
    }

    /// The polynomial with these coefficients, from the constant one up.
    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let ty = self.type_of(x);
        let terms: Vec<_> = coefficients.iter().rev().map(|&coefficient| self.float(ty, coefficient)).collect();
        terms[1..].iter().fold(terms[0], |sum, &term| self.apply::<FMulAddOp>(&[sum, x, term]))
    }

    fn not(&mut self, value: Value) -> Value {
        self.with::<XOrOp>(value, -1)
    }

    /// A cast to elements of this type.
    fn convert<T: OpClass>(&mut self, value: Value, element: Type) -> Value {
        let ty = self.type_of(value).with_element(element);
        self.builder().emit::<T>(ty, &[value])
    }

    /// Integers at another width, if they do not have it. `T` is the extension.
    fn resize<T: OpClass>(&mut self, value: Value, element: Type) -> Value {
        match self.type_of(value).element().width().cmp(&element.width()) {
            std::cmp::Ordering::Less => self.convert::<T>(value, element),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.convert::<TruncOp>(value, element),
        }
    }

    fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.builder().emit::<BitcastOp>(ty, &[value]) }
    }

    fn icmp(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value {
        let b = self.builder();
        ICmpOp::build(predicate, lhs, rhs, b).res(b)
    }

    fn icmp_with(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: i64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.integer(ty, rhs);
        self.icmp(predicate, lhs, rhs)
    }

    fn fcmp(&mut self, predicate: FCmpPredicate, lhs: Value, rhs: Value) -> Value {
        let b = self.builder();
        FCmpOp::build(predicate, lhs, rhs, b).res(b)
    }

    fn fcmp_with(&mut self, predicate: FCmpPredicate, lhs: Value, rhs: f64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.float(ty, rhs);
        self.fcmp(predicate, lhs, rhs)
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let ty = self.type_of(yes);
        self.builder().emit::<SelectOp>(ty, &[condition, yes, no])
    }

    /// The width, if there is no set bit.
    fn trailing_zeros(&mut self, value: Value) -> Value {
        let b = self.builder();
        CttzOp::build(value, false, b).res(b)
    }

    /// The width, if there is no set bit.
    fn leading_zeros(&mut self, value: Value) -> Value {
        let b = self.builder();
        CtlzOp::build(value, false, b).res(b)
    }

    fn poison(&mut self, ty: Type) -> Value {
        self.builder().emit::<PoisonOp>(ty, &[])
    }

    /// One part of a vector, an array or a struct.
    fn part(&mut self, container: Value, index: usize) -> Value {
        let ty = self.type_of(container);
        if ty.is_vector() {
            let position = self.i32(index as i64);
            return self.builder().emit::<ExtractElementOp>(ty.element(), &[container, position]);
        }
        let (b, position) = (self.builder(), [index as i64]);
        ExtractValueOp::build(part_type(ty, &position).unwrap_or(Type::NONE), container, &position, b).res(b)
    }

    /// A vector, an array or a struct with one part replaced.
    fn with_part(&mut self, container: Value, index: usize, part: Value) -> Value {
        if self.type_of(container).is_vector() {
            let position = self.i32(index as i64);
            return self.apply::<InsertElementOp>(&[container, part, position]);
        }
        let b = self.builder();
        InsertValueOp::build(container, part, &[index as i64], b).res(b)
    }

    /// The vector, array or struct of these parts.
    fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        let empty = self.poison(ty);
        parts.iter().enumerate().fold(empty, |whole, (index, &part)| self.with_part(whole, index, part))
    }

    fn shuffle(&mut self, first: Value, second: Value, positions: impl IntoIterator<Item = i64>) -> Value {
        let (b, positions) = (self.builder(), positions.into_iter().collect::<Vec<_>>());
        let ty = Type::vector(positions.len(), first.ty(b).element());
        if ty == first.ty(b) && positions.iter().copied().eq(0..positions.len() as i64) {
            return first;
        }
        ShuffleVectorOp::build(ty, first, second, &positions, b).res(b)
    }

    /// A vector of `length` copies of a scalar.
    fn splat(&mut self, value: Value, length: usize) -> Value {
        let ty = Type::vector(length, self.type_of(value));
        if let Some(bits) = value.constant(self.builder()).and_then(Attr::splat_bits) {
            return self.number(Attr::from_bits(ty, &[bits]));
        }
        let first = self.compose(ty, &[value]);
        self.shuffle(first, first, (0..length).map(|_| 0))
    }

    /// The address `bytes` after `base`. Either may be a vector.
    fn offset(&mut self, base: Value, bytes: Value) -> Value {
        let b = self.builder();
        let ty = if base.ty(b).is_vector() { base.ty(b) } else { bytes.ty(b).with_element(base.ty(b)) };
        GEPOp::at(ty, base, Type::I8, &[GepIndex::Dynamic(bytes)], b)
    }

    fn offset_by(&mut self, base: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return base;
        }
        let bytes = self.i64(bytes);
        self.offset(base, bytes)
    }

    fn load(&mut self, ty: Type, address: Value) -> Value {
        self.builder().emit::<LoadOp>(ty, &[address])
    }

    fn store(&mut self, value: Value, address: Value) {
        StoreOp::build(value, address, self.builder());
    }

    fn jump(&mut self, target: Block, arguments: &[Value]) {
        BrOp::build(arguments, target, self.builder());
    }

    fn branch(&mut self, condition: Value, yes: Block, no: Block) -> CondBrOp {
        CondBrOp::build(condition, &[], &[], yes, no, self.builder())
    }

    /// A switch to `targets`: the default, and then one for each of `values`.
    fn switch(&mut self, selector: Value, values: &[u64], targets: &[(Block, &[Value])]) {
        let (b, ((default, passed), cases)) = (self.builder(), (targets[0], &targets[1..]));
        let sizes: Vec<_> = cases.iter().map(|case| case.1.len() as i64).collect();
        let operands: Vec<_> = cases.iter().flat_map(|case| case.1).copied().collect();
        let blocks: Vec<_> = cases.iter().map(|case| case.0).collect();
        let op = SwitchOp::build(selector, passed, &operands, &sizes, default, &blocks, b);
        if !values.is_empty() {
            op.set_case_values(Some(Attr::from_bits(Type::vector(values.len(), selector.ty(b)), values)), b);
        }
    }
}

impl<'a> Emit<'a> for Builder<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        self
    }
}
