//! Random kernels with nested control flow over every integer width, compiled and checked against an evaluation of
//! their source. `OPWRIGHT_SEEDS` sets how many there are.

use super::*;
use std::fmt::Write;

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const INVOCATIONS: usize = 16;
const BINARY: [&str; 20] = [
    "addi",
    "subi",
    "muli",
    "andi",
    "ori",
    "xori",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
    "shli",
    "shrui",
    "shrsi",
    "divui",
    "remui",
    "ceildivui",
    "divsi",
    "remsi",
    "ceildivsi",
    "floordivsi",
];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// A value: its number and its width.
#[derive(Clone, Copy)]
struct Id(usize, u32);

/// Statements, and the value that they give.
struct Block(Vec<(Id, Node)>, Id);

enum Node {
    Constant(u64),
    Binary(&'static str, Id, Id),
    Compare(&'static str, Id, Id),
    /// `extsi`, `extui`, `trunci`, or a count of bits from `math`.
    Unary(&'static str, Id),
    Select(Id, Id, Id),
    If(Id, Block, Block),
    /// The trips, the start, the carried value, the body, and whether it is written as an `scf.while`.
    Loop(Id, Id, Id, Block, bool),
}

struct Generator {
    state: u64,
    count: usize,
    visible: Vec<Id>,
}

impl Generator {
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.state ^ self.state >> 33
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.next() >> 20) as usize % items.len()]
    }

    fn edge_value(&mut self, width: u32) -> u64 {
        let (least, any) = (1u64 << (width - 1), self.next());
        self.choose(&[0, 1, u64::MAX, least, least - 1, any, any, any % 10])
    }

    fn fresh(&mut self, width: u32) -> Id {
        self.count += 1;
        self.visible.push(Id(self.count, width));
        Id(self.count, width)
    }

    fn pick(&mut self, width: u32) -> Id {
        let recent: Vec<_> = self.visible.iter().rev().filter(|id| id.1 == width).take(4).copied().collect();
        self.choose(&recent)
    }

    fn add(&mut self, width: u32, node: Node, into: &mut Vec<(Id, Node)>) -> Id {
        into.push((self.fresh(width), node));
        into[into.len() - 1].0
    }

    fn with_constant(&mut self, op: &'static str, value: Id, constant: u64, into: &mut Vec<(Id, Node)>) -> Id {
        let constant = self.add(value.1, Node::Constant(constant), into);
        self.add(value.1, Node::Binary(op, value, constant), into)
    }

    /// A right operand for which `op` is defined: a shift within the width, a divisor that is neither 0 nor -1.
    fn right_operand(&mut self, op: &str, width: u32, into: &mut Vec<(Id, Node)>) -> Id {
        let value = self.pick(width);
        match op {
            _ if op.starts_with("sh") => self.with_constant("andi", value, u64::from(width) - 1, into),
            _ if op.contains("div") || op.contains("rem") => {
                let even = self.with_constant("andi", value, !2, into);
                self.with_constant("ori", even, 1, into)
            }
            _ => value,
        }
    }

    fn statement(&mut self, depth: u32, into: &mut Vec<(Id, Node)>) {
        let (mut width, other, kind) = (self.choose(&WIDTHS), self.choose(&WIDTHS), self.next() >> 40);
        let node = match kind % if depth < 3 { 12 } else { 10 } {
            0 => Node::Constant(self.edge_value(width)),
            1 => {
                width = 1;
                Node::Compare(self.choose(&PREDICATES), self.pick(other), self.pick(other))
            }
            2 | 3 if other < width => Node::Unary(self.choose(&["arith.extsi", "arith.extui"]), self.pick(other)),
            2 | 3 if other > width => Node::Unary("arith.trunci", self.pick(other)),
            2 | 3 => Node::Unary(self.choose(&["math.ctlz", "math.cttz", "math.ctpop", "math.absi"]), self.pick(width)),
            4 => Node::Select(self.pick(1), self.pick(width), self.pick(width)),
            10 => Node::If(self.pick(1), self.block(5, depth + 1, width), self.block(5, depth + 1, width)),
            11 => {
                let (any, start, outer) = (self.pick(other.max(8)), self.pick(width), self.visible.len());
                let trips = self.with_constant("andi", any, 3, into);
                let (carried, body) = (self.fresh(width), self.block(6, depth + 1, width));
                self.visible.truncate(outer);
                Node::Loop(trips, start, carried, body, kind & 64 == 0)
            }
            _ => {
                let (op, left) = (self.choose(&BINARY[..if width == 1 { 16 } else { 20 }]), self.pick(width));
                Node::Binary(op, left, self.right_operand(op, width, into))
            }
        };
        self.add(width, node, into);
    }

    fn block(&mut self, length: usize, depth: u32, width: u32) -> Block {
        let (outer, mut statements) = (self.visible.len(), Vec::new());
        (0..length).for_each(|_| self.statement(depth, &mut statements));
        let block = Block(statements, self.pick(width));
        self.visible.truncate(outer);
        block
    }
}

fn signed(bits: u64, width: u32) -> i128 {
    ((bits as i64) << (64 - width) >> (64 - width)).into()
}

fn binary_value(op: &str, (a, b): (u64, u64), width: u32) -> i128 {
    let (ua, ub, sa, sb) = (i128::from(a), i128::from(b), signed(a, width), signed(b, width));
    match op {
        "addi" => sa + sb,
        "subi" => sa - sb,
        "muli" => sa * sb,
        "andi" => ua & ub,
        "ori" => ua | ub,
        "xori" => ua ^ ub,
        "maxsi" => sa.max(sb),
        "maxui" => ua.max(ub),
        "minsi" => sa.min(sb),
        "minui" => ua.min(ub),
        "shli" => ua << ub,
        "shrui" => ua >> ub,
        "shrsi" => sa >> ub,
        "divui" => ua / ub,
        "remui" => ua % ub,
        "ceildivui" => (ua + ub - 1) / ub,
        "divsi" => sa / sb,
        "remsi" => sa % sb,
        "ceildivsi" => sa / sb + i128::from(sa % sb != 0 && (sa < 0) == (sb < 0)),
        _ => sa / sb - i128::from(sa % sb != 0 && (sa < 0) != (sb < 0)),
    }
}

fn evaluate(block: &Block, values: &mut Vec<u64>) -> u64 {
    for (Id(number, width), node) in &block.0 {
        let value: i128 = match *node {
            Node::Constant(bits) => bits.into(),
            Node::Binary(op, a, b) => binary_value(op, (values[a.0], values[b.0]), *width),
            Node::Compare(predicate, a, b) => {
                let read =
                    |id: Id| if predicate.starts_with('s') { signed(values[id.0], id.1) } else { values[id.0].into() };
                let order = read(a).cmp(&read(b));
                let tests = [
                    ("eq", order.is_eq()),
                    ("ne", order.is_ne()),
                    ("lt", order.is_lt()),
                    ("le", order.is_le()),
                    ("gt", order.is_gt()),
                ];
                tests.iter().find(|test| predicate.ends_with(test.0)).map_or(order.is_ge(), |test| test.1).into()
            }
            Node::Unary("arith.extsi", a) => signed(values[a.0], a.1),
            Node::Unary("math.absi", a) => signed(values[a.0], a.1).abs(),
            Node::Unary("math.ctlz", a) => (values[a.0].leading_zeros() - (64 - a.1)).into(),
            Node::Unary("math.cttz", a) => values[a.0].trailing_zeros().min(a.1).into(),
            Node::Unary("math.ctpop", a) => values[a.0].count_ones().into(),
            Node::Unary(_, a) => values[a.0].into(),
            Node::Select(condition, a, b) => values[if values[condition.0] == 1 { a.0 } else { b.0 }].into(),
            Node::If(condition, ref a, ref b) => evaluate(if values[condition.0] == 1 { a } else { b }, values).into(),
            Node::Loop(trips, start, carried, ref body, _) => {
                values[carried.0] = values[start.0];
                (0..values[trips.0]).for_each(|_| values[carried.0] = evaluate(body, values));
                values[carried.0].into()
            }
        };
        values[*number] = value as u64 & u64::MAX >> (64 - width);
    }
    values[block.1.0]
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "%v{}", self.0)
    }
}

fn text(block: &Block) -> String {
    let yielding = |block: &Block| format!("{{\n{}scf.yield {} : i{}\n}}", text(block), block.1, block.1.1);
    let line = |(id, node): &(Id, Node)| {
        let Id(n, w) = *id;
        match node {
            Node::Constant(bits) => format!("{id} = arith.constant {} : i{w}\n", signed(*bits, w)),
            Node::Binary(op, a, b) => format!("{id} = arith.{op} {a}, {b} : i{w}\n"),
            Node::Compare(predicate, a, b) => format!("{id} = arith.cmpi {predicate}, {a}, {b} : i{}\n", a.1),
            Node::Unary(op, a) if a.1 == w => format!("{id} = {op} {a} : i{w}\n"),
            Node::Unary(op, a) => format!("{id} = {op} {a} : i{} to i{w}\n", a.1),
            Node::Select(condition, a, b) => format!("{id} = arith.select {condition}, {a}, {b} : i{w}\n"),
            Node::If(condition, a, b) => {
                format!("{id} = scf.if {condition} -> i{w} {} else {}\n", yielding(a), yielding(b))
            }
            Node::Loop(trips @ Id(_, t), start, carried, body, false) => format!(
                "{id} = scf.for %k{n} = %zero{t} to {trips} step %one{t} iter_args({carried} = {start}) -> i{w} : i{t} {}\n",
                yielding(body)
            ),
            Node::Loop(trips @ Id(_, t), start, carried, body, true) => format!(
                "{id}, %end{n} = scf.while (%x{n} = {start}, %k{n} = {trips}) : (i{w}, i{t}) -> (i{w}, i{t}) {{
                   %more{n} = arith.cmpi sgt, %k{n}, %zero{t} : i{t}
                   scf.condition(%more{n}) %x{n}, %k{n} : i{w}, i{t}
                 }} do {{
                 ^bb0({carried}: i{w}, %left{n}: i{t}):\n{}%next{n} = arith.subi %left{n}, %one{t} : i{t}
                   scf.yield {}, %next{n} : i{w}, i{t}\n}}\n",
                text(body),
                body.1
            ),
        }
    };
    block.0.iter().map(line).collect()
}

/// Checks every value of the kernel's outermost block, in every invocation.
fn check(seed: u64, device: Device) {
    let mut generator = Generator { state: seed, count: 0, visible: Vec::new() };
    let inputs: Vec<Id> = [WIDTHS, WIDTHS].concat().into_iter().map(|width| generator.fresh(width)).collect();
    let block = generator.block(40, 0, 64);
    let shape = |rows: usize| format!("memref<{rows}x{INVOCATIONS}xi64>");
    let (input, output, mut body) = (shape(inputs.len()), shape(block.0.len()), String::new());
    for width in &WIDTHS[1..] {
        writeln!(body, "%zero{width} = arith.constant 0 : i{width}\n%one{width} = arith.constant 1 : i{width}")
            .unwrap();
    }
    (0..block.0.len()).for_each(|row| writeln!(body, "%row{row} = arith.constant {row} : index").unwrap());
    let cast = |op: &str, width: u32| if width == 64 { "bitcast".to_owned() } else { op.to_owned() };
    for (row, id) in inputs.iter().enumerate() {
        writeln!(body, "%in{row} = memref.load %in[%row{row}, %i] : {input}").unwrap();
        writeln!(body, "{id} = arith.{} %in{row} : i64 to i{}", cast("trunci", id.1), id.1).unwrap();
    }
    body += &text(&block);
    for (row, (id, _)) in block.0.iter().enumerate() {
        writeln!(body, "%out{row} = arith.{} {id} : i{} to i64", cast("extui", id.1), id.1).unwrap();
        writeln!(body, "memref.store %out{row}, %out[%row{row}, %i] : {output}").unwrap();
    }
    let capabilities = if seed.is_multiple_of(2) { ", Int64" } else { ", Int8, Int16, Int64" };
    let mut source = kernel(capabilities, INVOCATIONS as u32, &format!("%in: {input}, %out: {output}"), &body, "");
    if seed.is_multiple_of(3) {
        source = optimized(&source);
    }
    let data: Vec<u64> =
        inputs.iter().flat_map(|id| [id.1; INVOCATIONS]).map(|width| generator.edge_value(width)).collect();
    let buffers = [Buffer::from_slice(&data), Buffer::zeroed(8 * INVOCATIONS * block.0.len())];
    let got: Vec<u64> = run(&binary(&source), device, dispatch([1, 1, 1], buffers), 1);
    for invocation in 0..INVOCATIONS {
        let mut values = vec![0; generator.count + 1];
        inputs
            .iter()
            .zip(data.chunks(INVOCATIONS))
            .for_each(|(id, row)| values[id.0] = row[invocation] & u64::MAX >> (64 - id.1));
        evaluate(&block, &mut values);
        for ((id, _), row) in block.0.iter().zip(got.chunks(INVOCATIONS)) {
            assert_eq!(
                row[invocation], values[id.0],
                "seed {seed}, {device:?}, invocation {invocation}, {id} of\n{body}"
            );
        }
    }
}

/// The optimizations must not change a result either.
fn optimized(source: &str) -> String {
    let (context, passes) =
        (context(), "builtin.module(canonicalize, cse, int-range-optimizations, arith-unsigned-when-equivalent)");
    let mut module = parse(&context, "kernel.mlir", source, ParseOptions::default()).unwrap();
    let pipeline = opwright::pass::Pipeline::parse(passes, &opwright::pipeline::registry()).unwrap();
    pipeline.run(&mut module, &context).unwrap_or_else(|error| panic!("{}", context.render(&error)));
    opwright::text::print(&context, &module, Default::default())
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("OPWRIGHT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
#[ignore = "needs a Vulkan device"]
fn compute_what_their_source_says_on_vulkan() {
    seeds(24).for_each(|seed| check(seed, Device::Vulkan));
}

#[test]
#[ignore = "needs clang"]
fn compute_what_their_source_says_on_the_cpu() {
    seeds(3).for_each(|seed| check(seed, Device::Cpu));
}
