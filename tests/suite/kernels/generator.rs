//! Seeded random code for one invocation: nested control flow over numbers of every width and vectors of them.
//!
//! It has only ops whose results are exact, and it guards each operand that could make one undefined.

use std::fmt::{self, Write};

pub(super) const SCALARS: [Scalar; 8] = [Int(1), Int(8), Int(16), Int(32), Int(64), Float(16), Float(32), Float(64)];
const SHAPES: [&[usize]; 8] = [&[1], &[2], &[3], &[4], &[8], &[16], &[2, 2], &[2, 3]];
const UNSIGNED: &str = "addi subi muli andi ori xori maxsi maxui minsi minui shli shrui shrsi divui remui ceildivui";
const SIGNED_DIVISIONS: &str = "divsi remsi ceildivsi floordivsi";
const FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 7.25, 100.0, 2047.0, f64::INFINITY, f64::NAN];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Int(u32),
    Float(u32),
}
use Scalar::{Float, Int};

/// A scalar, or a vector of this shape.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ty(pub Scalar, pub &'static [usize]);

#[derive(Clone, Copy)]
pub(super) struct Value(usize, pub Ty);

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ty(Int(width), []) => write!(f, "i{width}"),
            Ty(Float(width), []) => write!(f, "f{width}"),
            Ty(scalar, shape) => {
                let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
                write!(f, "vector<{sizes}{}>", Ty(scalar, &[]))
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.0)
    }
}

pub(super) struct Generator {
    state: u64,
    count: usize,
    /// That of all its vectors.
    pub shape: &'static [usize],
    /// It needs a value of each type here before its first statement.
    visible: Vec<Value>,
    pub text: String,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let shape = SHAPES[seed as usize % SHAPES.len()];
        Generator { state: seed, count: 0, shape, visible: Vec::new(), text: String::new() }
    }

    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.state ^ self.state >> 33
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.next() >> 20) as usize % items.len()]
    }

    fn word<'a>(&mut self, words: &'a str) -> &'a str {
        self.choose(&words.split(' ').collect::<Vec<_>>())
    }

    /// The bits of a value that is often at an edge of its type.
    pub fn edge_value(&mut self, scalar: Scalar) -> u64 {
        match scalar {
            Int(width) => {
                let (least, any) = (1u64 << (width - 1), self.next());
                self.choose(&[0, 1, u64::MAX, least, least - 1, any, any, any % 10]) & u64::MAX >> (64 - width)
            }
            Float(width) => {
                let kind = super::random::ir_type(Float(width)).float_kind().unwrap();
                kind.encode(self.choose(&FLOATS)).unwrap()
            }
        }
    }

    fn fresh(&mut self, ty: Ty) -> Value {
        self.count += 1;
        Value(self.count, ty)
    }

    /// Writes an op with one result, which no later statement picks.
    pub fn emit(&mut self, ty: Ty, op: impl fmt::Display) -> Value {
        let value = self.fresh(ty);
        writeln!(self.text, "{value} = {op}").unwrap();
        value
    }

    pub fn show(&mut self, value: Value) -> Value {
        self.visible.push(value);
        value
    }

    fn pick(&mut self, ty: Ty) -> Value {
        let recent: Vec<_> = self.visible.iter().rev().filter(|value| value.1 == ty).take(3).copied().collect();
        self.choose(&recent)
    }

    fn constant(&mut self, ty: Ty, literal: impl fmt::Display) -> Value {
        let literal = if ty.1.is_empty() { literal.to_string() } else { format!("dense<{literal}>") };
        self.emit(ty, format_args!("arith.constant {literal} : {ty}"))
    }

    fn with_constant(&mut self, op: &str, value: Value, constant: i64) -> Value {
        let constant = if value.1.0 == Int(1) { constant & 1 } else { constant };
        let constant = self.constant(value.1, constant);
        self.emit(value.1, format_args!("arith.{op} {value}, {constant} : {}", value.1))
    }

    fn binary(&mut self, ty: Ty) -> Value {
        let (left, mut right) = (self.pick(ty), self.pick(ty));
        let op = match ty.0 {
            Float(_) => self.word("addf subf mulf maximumf minimumf"),
            Int(width) if width > 1 && self.choose(&[true, false, false, false]) => self.word(SIGNED_DIVISIONS),
            Int(_) => self.word(UNSIGNED),
        };
        if let (Int(width), true) = (ty.0, op.starts_with("sh")) {
            right = self.with_constant("andi", right, i64::from(width) - 1);
        } else if op.contains("div") || op.contains("rem") {
            // Neither 0 nor -1.
            let even = self.with_constant("andi", right, !2);
            right = self.with_constant("ori", even, 1);
        }
        self.emit(ty, format_args!("arith.{op} {left}, {right} : {ty}"))
    }

    fn cast(&mut self, ty: Ty, from: Ty) -> Value {
        let mut operand = self.pick(from);
        let op = match (from.0, ty.0) {
            (Int(from), Int(to)) if from < to => self.word("arith.extsi arith.extui"),
            (Int(from), Int(to)) if from > to => "arith.trunci",
            (Float(from), Float(to)) if from < to => "arith.extf",
            (Float(from), Float(to)) if from > to => "arith.truncf",
            (Int(_), Float(_)) => self.word("arith.sitofp arith.uitofp"),
            (Float(_), Int(2..)) => {
                let (size, limit) =
                    (self.emit(from, format_args!("math.absf {operand} : {from}")), self.constant(from, "127.0"));
                let fits = self.emit(Ty(Int(1), ty.1), format_args!("arith.cmpf olt, {size}, {limit} : {from}"));
                let op = self.word("arith.fptosi arith.fptoui");
                let kept = if op == "arith.fptosi" { operand } else { size };
                operand = self.emit(from, format_args!("arith.select {fits}, {kept}, {limit} : {}, {from}", fits.1));
                op
            }
            _ => return self.unary(ty),
        };
        self.emit(ty, format_args!("{op} {operand} : {from} to {ty}"))
    }

    fn unary(&mut self, ty: Ty) -> Value {
        let op = self.word(match ty.0 {
            Int(_) => "math.ctlz math.cttz math.ctpop math.absi",
            Float(_) => "arith.negf math.absf math.floor math.ceil math.trunc math.round math.roundeven",
        });
        let operand = self.pick(ty);
        self.emit(ty, format_args!("{op} {operand} : {ty}"))
    }

    fn compare(&mut self, ty: Ty) -> Value {
        let (op, predicates) = match ty.0 {
            Int(_) => ("cmpi", "eq ne slt sle sgt sge ult ule ugt uge"),
            Float(_) => ("cmpf", "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno"),
        };
        let (predicate, left, right) = (self.word(predicates), self.pick(ty), self.pick(ty));
        self.emit(Ty(Int(1), ty.1), format_args!("arith.{op} {predicate}, {left}, {right} : {ty}"))
    }

    /// Goes between a scalar and a vector.
    fn lanes(&mut self, ty: Ty) -> Value {
        let (scalar, vector) = (self.pick(Ty(ty.0, &[])), self.pick(Ty(ty.0, self.shape)));
        let place: Vec<_> = self.shape.iter().map(|size| (self.next() >> 20) as usize % size).collect();
        let (types, kind) = ((scalar.1, vector.1), self.word("add mul and or xor minsi maxui"));
        let op = match (ty.1.is_empty(), self.choose(&[true, false])) {
            (true, true) if matches!((ty.0, self.shape), (Int(_), [_])) => {
                format!("vector.reduction <{kind}>, {vector} : {} into {ty}", types.1)
            }
            (true, _) => format!("vector.extract {vector}{place:?} : {ty} from {}", types.1),
            (false, true) => format!("vector.broadcast {scalar} : {} to {ty}", types.0),
            (false, false) => format!("vector.insert {scalar}, {vector}{place:?} : {} into {ty}", types.0),
        };
        self.emit(ty, op)
    }

    /// Writes statements that may use `carried`, and gives one of their values.
    fn block(&mut self, depth: u32, ty: Ty, carried: Option<Value>) -> Value {
        let outer = self.visible.len();
        self.visible.extend(carried);
        for _ in 0..3 {
            self.statement(depth + 1);
        }
        let last = self.statement_of(ty, depth + 1);
        self.visible.truncate(outer);
        last
    }

    fn branch(&mut self, ty: Ty, depth: u32) -> Value {
        let condition = self.pick(Ty(Int(1), &[]));
        let result = self.emit(ty, format_args!("scf.if {condition} -> {ty} {{"));
        for end in ["} else {", "}"] {
            let value = self.block(depth, ty, None);
            writeln!(self.text, "scf.yield {value} : {ty}\n{end}").unwrap();
        }
        result
    }

    /// An `scf.for` or an `scf.while` of at most three trips.
    fn cycle(&mut self, ty: Ty, depth: u32) -> Value {
        let t = Ty(self.choose(&SCALARS[1..5]), &[]);
        let (any, start, zero, one) = (self.pick(t), self.pick(ty), self.constant(t, 0), self.constant(t, 1));
        let (trips, result, carried, k) =
            (self.with_constant("andi", any, 3), self.fresh(ty), self.fresh(ty), self.fresh(t));
        if self.choose(&[true, false]) {
            let head = format!("scf.for {k} = {zero} to {trips} step {one} iter_args({carried} = {start})");
            writeln!(self.text, "{result} = {head} -> {ty} : {t} {{").unwrap();
            let value = self.block(depth, ty, Some(carried));
            writeln!(self.text, "scf.yield {value} : {ty}\n}}").unwrap();
        } else {
            writeln!(
                self.text,
                "{result}, {k}_end = scf.while ({carried} = {start}, {k} = {trips}) : ({ty}, {t}) -> ({ty}, {t}) {{
                   {k}_more = arith.cmpi sgt, {k}, {zero} : {t}
                   scf.condition({k}_more) {carried}, {k} : {ty}, {t}
                 }} do {{
                 ^bb0({carried}: {ty}, {k}: {t}):"
            )
            .unwrap();
            let (value, next) = (self.block(depth, ty, Some(carried)), self.with_constant("subi", k, 1));
            writeln!(self.text, "scf.yield {value}, {next} : {ty}, {t}\n}}").unwrap();
        }
        result
    }

    fn statement_of(&mut self, ty: Ty, depth: u32) -> Value {
        let other = Ty(self.choose(&SCALARS), ty.1);
        let value = match (self.next() >> 40) % if depth < 3 { 13 } else { 11 } {
            0 => {
                let bits = self.edge_value(ty.0);
                self.constant(ty, format_args!("{bits:#x}"))
            }
            1 | 2 if ty.0 == Int(1) => self.compare(other),
            1..=3 => self.cast(ty, other),
            4 => self.unary(ty),
            5 => {
                let shape = self.choose(&[&[], ty.1]);
                let (condition, first, second) = (self.pick(Ty(Int(1), shape)), self.pick(ty), self.pick(ty));
                self.emit(ty, format_args!("arith.select {condition}, {first}, {second} : {}, {ty}", condition.1))
            }
            6 => self.lanes(ty),
            11 => self.branch(ty, depth),
            12 => self.cycle(ty, depth),
            _ => self.binary(ty),
        };
        self.show(value)
    }

    /// Writes one statement inside `depth` constructs, and gives its value.
    pub fn statement(&mut self, depth: u32) -> Value {
        let ty = Ty(self.choose(&SCALARS), self.choose(&[&[], self.shape]));
        self.statement_of(ty, depth)
    }
}
