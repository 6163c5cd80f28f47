//! Constants, which LLVM IR writes where they are used.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::spelling::{List, Symbol, Ty, brackets};
use crate::dialect::llvm::*;
use crate::ir::{Attr, AttrKind, Body, Diagnostic, Op, OpClass, Type, Value, Verdict};

/// The most parts that an initializer may spell out in one array.
const MAX_PARTS: i64 = 1 << 24;

fn check_known(value: Attr, op: Op, body: &Body) -> Verdict {
    match value.kind() {
        AttrKind::Opaque { .. } => Err(op.error(format!("has {value} as a value, whose bits are not known"), body)),
        _ => Ok(()),
    }
}

/// Refuses a constant in `body` whose data the input left out, or gave in the terms of an unknown dialect.
pub(super) fn check_all(body: &Body) -> Verdict {
    body.ops_of::<ConstantOp>().try_for_each(|op| check_known(op.value(body), op.op(), body))
}

/// The text of `op`'s result, if that is a constant.
pub(super) fn text(op: Op, body: &Body) -> Option<String> {
    if let Some(constant) = ConstantOp::cast(op, body) {
        return Some(Numbers { value: constant.value(body), ty: constant.res(body).ty(body), first: 0 }.to_string());
    }
    if let Some(address) = AddressOfOp::cast(op, body) {
        return Some(Symbol(address.global_name(body)).to_string());
    }
    let words = [(UndefOp::def(), "undef"), (PoisonOp::def(), "poison"), (ZeroOp::def(), "zeroinitializer")];
    words.iter().find(|(def, _)| *def == op.def(body)).map(|(_, word)| word.to_string())
}

/// The numbers of `value` from `first` on, as a `ty`.
#[derive(Clone, Copy)]
struct Numbers {
    value: Attr,
    ty: Type,
    first: usize,
}

/// The type and the number of the parts of a vector or an array.
fn elements(ty: Type) -> Option<(Type, usize)> {
    let array = || ArrayType::cast(ty).map(|array| (array.element(), array.length() as usize));
    ty.vector_length().map(|length| (ty.element(), length)).or_else(array)
}

fn number_count(ty: Type) -> usize {
    elements(ty).map_or(1, |(element, length)| length * number_count(element))
}

impl Display for Numbers {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Numbers { value, ty, first } = *self;
        if let Some((element, length)) = elements(ty) {
            if value.splat_bits() == Some(0) {
                return f.write_str("zeroinitializer");
            }
            let (step, (open, close)) = (number_count(element), brackets(ty));
            let part =
                |index| format!("{} {}", Ty(element), Numbers { value, ty: element, first: first + index * step });
            return write!(f, "{open}{}{close}", List((0..length).map(part)));
        }
        if let Some(wide) = value.as_int().filter(|_| value.bits_at(0).is_none() && ty != Type::I1) {
            return write!(f, "{wide}");
        }
        let bits = value.bits_at(first).or(value.as_int().map(|wide| wide as u64)).expect("each number is known");
        match ty {
            Type::I1 => f.write_str(if bits & 1 == 0 { "false" } else { "true" }),
            Type::F16 => write!(f, "0xH{bits:04X}"),
            Type::BF16 => write!(f, "0xR{bits:04X}"),
            Type::F32 => write!(f, "0x{:016X}", as_double(bits as u32)),
            Type::F64 => write!(f, "0x{bits:016X}"),
            _ => write!(f, "{}", value.element_at(first).and_then(Attr::as_int).expect("LLVM has no other float")),
        }
    }
}

/// LLVM spells a float as the double of the same value. A cast would quiet a signalling NaN.
fn as_double(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}

/// A constant that an initializer builds part by part.
#[derive(Clone)]
enum Tree {
    Whole(String),
    Parts(Vec<Tree>),
}

impl Tree {
    fn insert(&mut self, ty: Type, position: &[i64], part: Tree) -> Option<()> {
        let Some((&index, rest)) = position.split_first() else {
            *self = part;
            return Some(());
        };
        if let Tree::Whole(word) = self {
            let count = elements(ty).map(|(_, length)| length).or(StructType::cast(ty).map(|ty| ty.members().len()))?;
            let is_filler = ["undef", "poison", "zeroinitializer"].contains(&word.as_str());
            *self = (is_filler && count as i64 <= MAX_PARTS).then(|| Tree::Parts(vec![self.clone(); count]))?;
        }
        let Tree::Parts(parts) = self else { return None };
        parts.get_mut(usize::try_from(index).ok()?)?.insert(part_of(ty, index as usize), rest, part)
    }

    fn text(&self, ty: Type) -> String {
        match self {
            Tree::Whole(text) => text.clone(),
            Tree::Parts(parts) => {
                let part = |(index, part): (usize, &Tree)| {
                    format!("{} {}", Ty(part_of(ty, index)), part.text(part_of(ty, index)))
                };
                let (open, close) = brackets(ty);
                format!("{open}{}{close}", List(parts.iter().enumerate().map(part)))
            }
        }
    }
}

fn part_of(ty: Type, index: usize) -> Type {
    part_type(ty, &[index as i64]).unwrap_or(ty.element())
}

/// The value of a global that is not a declaration.
pub(super) fn initializer(global: GlobalOp, outer: &Body) -> Result<String, Diagnostic> {
    let (ty, body) = (global.global_type(outer), global.initializer(outer));
    if let Some(value) = global.value(outer) {
        return check_known(value, global.op(), outer).map(|()| Numbers { value, ty, first: 0 }.to_string());
    }
    check_all(body)?;
    let mut trees: HashMap<Value, Tree> = HashMap::new();
    for op in body.top_ops() {
        // Taking a value that has no other use keeps a chain of insertions linear.
        let mut take =
            |value: Value| if value.has_one_use(body) { trees.remove(&value) } else { trees.get(&value).cloned() };
        let mut inserted = |container: Value, position: &[i64], part| {
            let mut tree = take(container)?;
            tree.insert(container.ty(body), position, take(part)?).map(|()| tree)
        };
        let tree = if let Some(insert) = InsertValueOp::cast(op, body) {
            inserted(insert.container(body), insert.position(body), insert.value(body))
        } else if let Some(insert) = InsertElementOp::cast(op, body) {
            let position = insert.position(body).constant(body).and_then(Attr::as_int);
            position.and_then(|position| inserted(insert.vector(body), &[position as i64], insert.value(body)))
        } else if let Some(tree) = ReturnOp::cast(op, body).and_then(|end| take(end.arg(body)?)) {
            return Ok(tree.text(ty));
        } else {
            text(op, body).map(Tree::Whole)
        };
        let tree = tree.ok_or_else(|| op.error("cannot be part of the constant that initializes a global", body))?;
        trees.insert(op.result(0, body), tree);
    }
    Ok("undef".into())
}
