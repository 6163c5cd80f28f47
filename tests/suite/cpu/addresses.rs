//! Seeded random shaders whose indices have the forms that the CPU device takes short cuts for: affine, clamped,
//! divided, in blocks of neighbouring bytes, and stepped by loops. Some of them stray. Each piece of a shader is made
//! together with a closure that does the same for one invocation.

use super::{glsl, run};
use opwright::run::{Buffer, Device, Options};

const GROUPS: u32 = 3;
/// No multiple of a word, so that a bundle of bytes can lie partly outside.
const BYTES: usize = 1022;

#[derive(Clone, Default)]
struct Invocation {
    local: u32,
    global: u32,
    counter: u32,
    hash: u32,
    own: [u32; 8],
}

impl Invocation {
    fn add(&mut self, value: u32) {
        self.hash = self.hash.wrapping_mul(31).wrapping_add(value);
    }
}

type Index = (String, Box<dyn Fn(&Invocation) -> u32>);
type Operator = fn(u32, u32) -> u32;
type Statement = (String, Box<dyn Fn(&mut Invocation)>);

fn byte(at: usize) -> u8 {
    (at * 89 + at / 7 + 1) as u8
}

/// An element of the input, or zero if it strays.
fn element(index: u32, size: usize) -> u32 {
    let bytes = index as usize * size..(index as usize + 1) * size;
    if bytes.end > BYTES { 0 } else { bytes.rev().fold(0, |word, at| word << 8 | u32::from(byte(at))) }
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    fn index(&mut self, depth: u32) -> Index {
        let number = [1, 2, 3, 4, 7, 16, 18, 32, 50, 200][self.below(10) as usize];
        if depth == 0 {
            return match self.below(8) {
                0..=2 => ("local".into(), Box::new(|it| it.local)),
                3 | 4 => ("global".into(), Box::new(|it| it.global)),
                5 | 6 => ("counter".into(), Box::new(|it| it.counter)),
                _ => ("(hash >> 24)".into(), Box::new(|it| it.hash >> 24)),
            };
        }
        let (left, shallow) = (self.index(depth - 1), self.below(depth));
        let right: Index = match self.below(3) {
            0 => self.index(shallow),
            _ => (format!("{number}u"), Box::new(move |_| number)),
        };
        let forms: [(&str, Operator); 9] = [
            ("(A + B)", u32::wrapping_add),
            ("(A - B)", u32::wrapping_sub),
            ("(A * B)", u32::wrapping_mul),
            ("(A / max(B, 1u))", |a, b| a / b.max(1)),
            ("(A % max(B, 1u))", |a, b| a % b.max(1)),
            ("(A & (B - 1u))", |a, b| a & b.wrapping_sub(1)),
            ("(A ^ B)", |a, b| a ^ b),
            ("min(A, B)", u32::min),
            ("uint(max(int(A - B), 0))", |a, b| (a.wrapping_sub(b) as i32).max(0) as u32),
        ];
        let (form, apply) = forms[self.below(9) as usize];
        (form.replace('A', &left.0).replace('B', &right.0), Box::new(move |it| apply(left.1(it), right.1(it))))
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let size = self.below(3) + 1;
        let ((at, index), number) = (self.index(size), self.below(40) + 1);
        match self.below(if depth == 0 { 4 } else { 7 }) {
            0 | 1 => {
                let (name, size) = [("bytes", 1), ("halves", 2), ("words", 4)][self.below(3) as usize];
                let fields: Vec<_> = (0..=self.below(5)).map(|_| self.below(7)).collect();
                let read = |field| format!("hash = hash * 31u + uint({name}[at + {field}u]);");
                let text = format!("{{ uint at = {at}; {} }}", fields.iter().map(read).collect::<String>());
                let apply = move |it: &mut Invocation| {
                    let at = index(it);
                    fields.iter().for_each(|&field| it.add(element(at.wrapping_add(field), size)));
                };
                (text, Box::new(apply))
            }
            2 => (format!("own[{at} % 8u] = hash;"), Box::new(move |it| it.own[index(it) as usize % 8] = it.hash)),
            3 => (
                format!("hash = hash * 31u + own[{at} % 8u];"),
                Box::new(move |it| it.add(it.own[index(it) as usize % 8])),
            ),
            5 | 6 if !in_loop => {
                let ((inner, body), step) = (self.block(depth - 1, true), [1, 3, 16][self.below(3) as usize]);
                // Either all lanes make the same few trips, or each starts where it likes.
                let (spread, end) = if self.below(2) == 0 { (1, number % 6) } else { (64, 2 * number) };
                let apply = move |it: &mut Invocation| {
                    it.counter = index(it) % spread;
                    while it.counter < end {
                        body(it);
                        it.counter += step;
                    }
                };
                let start = if spread == 1 { "0u".into() } else { format!("{at} % {spread}u") };
                (format!("for (counter = {start}; counter < {end}u; counter += {step}u) {inner}"), Box::new(apply))
            }
            _ => {
                let (inner, body) = self.block(depth - 1, in_loop);
                let apply = move |it: &mut Invocation| {
                    if index(it) < number {
                        body(it)
                    }
                };
                (format!("if ({at} < {number}u) {inner}"), Box::new(apply))
            }
        }
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> Statement {
        let (texts, all): (String, Vec<_>) = (0..=self.below(3)).map(|_| self.statement(depth, in_loop)).unzip();
        (format!("{{\n{texts}\n}}\n"), Box::new(move |it| all.iter().for_each(|statement| statement(it))))
    }
}

/// A shader, and the hash that each invocation ends with.
fn shader(seed: u64) -> (String, Vec<u32>) {
    let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let width = [16, 40, 64, 128][random.below(4) as usize];
    let start = |global| Invocation { local: global % width, global, hash: global, ..Invocation::default() };
    let (mut all, mut text): (Vec<_>, _) = ((0..GROUPS * width).map(start).collect(), String::new());
    for _ in 0..4 {
        let ((code, block), (at, index)) = (random.block(2, false), random.index(2));
        text += &code;
        all.iter_mut().for_each(block);
        if random.below(2) == 0 {
            text += &format!("ours[local] = hash; barrier(); hash = hash * 31u + ours[{at} % {width}u]; barrier();\n");
            let before = all.clone();
            all.iter_mut().for_each(|it| it.add(before[(it.global - it.local + index(it) % width) as usize].hash));
        }
    }
    let text = format!(
        "layout(local_size_x = {width}) in;
        layout(binding = 0) buffer Bytes {{ uint8_t bytes[]; }};
        layout(binding = 0) buffer Halves {{ uint16_t halves[]; }};
        layout(binding = 0) buffer Words {{ uint words[]; }};
        layout(binding = 1) buffer Hashes {{ uint hashes[]; }};
        shared uint ours[{width}];
        void main() {{
        uint local = gl_LocalInvocationID.x, global = gl_GlobalInvocationID.x, counter = 0u, hash = global;
        uint own[8] = uint[](0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u);
        {text} hashes[global] = hash; }}"
    );
    (text, all.iter().map(|it| it.hash).collect())
}

#[test]
#[ignore = "needs clang and glslang"]
fn random_indices_reach_the_right_elements() {
    for seed in crate::seeds(16) {
        let (text, expected) = shader(seed);
        let input = Buffer::from_slice(&(0..BYTES).map(byte).collect::<Vec<_>>());
        let options = Options::new().subgroup_size([16, 16, 8, 32][seed as usize % 4]);
        let (buffers, _) =
            run(&glsl(&text), &options, Device::Cpu, GROUPS, vec![input, Buffer::zeroed(4 * expected.len())]);
        assert!(buffers[1].as_slice::<u32>() == expected, "seed {seed}:\n{text}");
    }
}

#[test]
#[ignore = "needs clang and glslang"]
fn rows_that_a_kernel_divides_itself_reach_the_right_elements() {
    for run_length in [4, 8] {
        let binary = glsl(&format!(
            "layout(local_size_x = 64) in;
            layout(binding = 0) buffer Bytes {{ uint8_t bytes[]; }};
            layout(binding = 0) buffer Words {{ uint words[]; }};
            layout(binding = 1) buffer Pitch {{ uint pitch; }};
            layout(binding = 2) buffer Hashes {{ uint hashes[]; }};
            void main() {{
            uint row = gl_LocalInvocationID.x / {run_length}, column = gl_LocalInvocationID.x % {run_length};
            uint at = row * pitch + 4 * column, hash = words[at / 4] * 31 + words[at / 32] + uint(bytes[at % 32 + row]);
            if (row % 3 != 0 && column != 0) hash = hash * 31 + uint(bytes[at]);
            hashes[row * (pitch % 2 + 8) + column] = hash; }}"
        ));
        // Aligned, so that the guesses hold; not aligned; and past the end from some row on.
        for pitch in [64, 37, BYTES as u32 - 32] {
            let mut expected = vec![0; 16 * 9];
            for (row, column) in (0..64).map(|id| (id / run_length, id % run_length)) {
                let at = row * pitch + 4 * column;
                let parts = [element(at / 4, 4).wrapping_mul(31), element(at / 32, 4), element(at % 32 + row, 1)];
                let hash = parts.into_iter().fold(0, u32::wrapping_add);
                expected[(row * (pitch % 2 + 8) + column) as usize] =
                    if row % 3 != 0 && column != 0 { hash.wrapping_mul(31).wrapping_add(element(at, 1)) } else { hash };
            }
            let input = Buffer::from_slice(&(0..BYTES).map(byte).collect::<Vec<_>>());
            let buffers = vec![input, Buffer::from_slice(&[pitch]), Buffer::zeroed(4 * expected.len())];
            let (buffers, _) = run(&binary, &Options::new(), Device::Cpu, 1, buffers);
            assert_eq!(buffers[2].as_slice::<u32>(), expected, "runs of {run_length}, {pitch} apart");
        }
    }
}

#[test]
#[ignore = "needs clang and glslang"]
fn small_tables_give_the_right_entries() {
    for (ty, entries, invocations) in [
        ("float", 16, 64),
        ("float16_t", 32, 40),
        ("uint8_t", 5, 8),
        ("int", 19, 16),
        ("int16_t", 2, 24),
        ("int", 33, 16),
    ] {
        let numbers: Vec<_> = (0..entries).map(|at| format!("{ty}({})", 3 * at + 1)).collect();
        let binary = glsl(&format!(
            "layout(local_size_x = {invocations}) in;
            layout(binding = 0) buffer Picks {{ uint picks[]; }};
            const {ty} stated[{entries}] = {{ {} }};
            shared {ty} copied[{entries}];
            void main() {{
            uint id = gl_LocalInvocationID.x, pick = picks[id];
            for (uint at = id; at < {entries}; at += {invocations}) copied[at] = stated[{entries} - 1 - at];
            barrier();
            uint found = uint(stated[pick % {entries}]);
            if (id % 5 != 0) found += 100 * uint(copied[pick]);
            picks[id] = found; }}",
            numbers.join(", ")
        ));
        // Only idle lanes stray, and then some others too.
        for (bound, strays) in [(entries, false), (entries + 1, true)] {
            let pick = |id: u32| if id.is_multiple_of(5) { 1000 + id } else { (7 * id + bound - 8 % bound) % bound };
            let copied = |id: u32| if pick(id) < entries { 3 * (entries - 1 - pick(id)) + 1 } else { 0 };
            let expected: Vec<_> = (0..invocations).map(|id| pick(id) % entries * 3 + 1 + 100 * copied(id)).collect();
            let picks = Buffer::from_slice(&(0..invocations).map(pick).collect::<Vec<_>>());
            let (buffers, report) = run(&binary, &Options::new(), Device::Cpu, 1, vec![picks]);
            assert_eq!(buffers[0].as_slice::<u32>(), expected, "{entries} of {ty}");
            assert_eq!(!report.stray_accesses.is_empty(), strays, "{entries} of {ty}");
        }
    }
}

#[test]
#[ignore = "needs clang and glslang"]
fn tensors_of_any_strides_are_copied() {
    const COUNT: u32 = 250;
    for (ty, size) in [("uint8_t", 1), ("uint", 4), ("u16vec2", 4)] {
        let binary = glsl(&format!(
            "layout(local_size_x = 64) in;
            layout(binding = 0) buffer From {{ {ty} from[]; }};
            layout(binding = 1) buffer Shape {{ uint width, steps[4]; }};
            layout(binding = 2) buffer To {{ {ty} to[]; }};
            void main() {{
            uint id = gl_GlobalInvocationID.x, row = id / width, column = id % width;
            if (id < {COUNT}) to[row * steps[2] + column * steps[3]] = from[row * steps[0] + column * steps[1]]; }}"
        ));
        // Dense, with gaps between rows, transposed, repeated, and past the end of the input.
        for shape in
            [[50, 50, 1, 50, 1], [25, 25, 1, 40, 1], [25, 1, 10, 25, 1], [32, 0, 1, 32, 1], [50, 256, 1, 50, 1]]
        {
            let (mut expected, [width, steps @ ..]) = (vec![0; 400 * size], shape);
            for (row, column) in (0..COUNT).map(|id| (id / width, id % width)) {
                let bytes = element(row * steps[0] + column * steps[1], size).to_le_bytes();
                expected[(row * steps[2] + column * steps[3]) as usize * size..][..size]
                    .copy_from_slice(&bytes[..size]);
            }
            let input = Buffer::from_slice(&(0..BYTES).map(byte).collect::<Vec<_>>());
            let buffers = vec![input, Buffer::from_slice(&shape), Buffer::zeroed(expected.len())];
            let (buffers, _) = run(&binary, &Options::new(), Device::Cpu, 4, buffers);
            assert!(buffers[2].as_slice::<u8>() == expected, "{ty}, {shape:?}");
        }
    }
}
