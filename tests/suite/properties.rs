//! What must hold of every input, checked on the file tests and on seeded mutations of them.

use opwright::ir::{Context, Module};
use opwright::pass::Pipeline;
use opwright::pipeline::{CompileOptions, compile, context, registry};
use opwright::target::spirv::{deserialize, serialize};
use opwright::text::{ParseOptions, PrintOptions, decode, parse, print};
use std::path::Path;

const MATMUL: &str = include_str!("../../examples/kernels/tiled_matmul.mlir");

/// Every part of every file test and example kernel.
fn texts() -> Vec<String> {
    fn collect(path: &Path, texts: &mut Vec<String>) {
        if path.is_dir() {
            std::fs::read_dir(path).unwrap().for_each(|entry| collect(&entry.unwrap().path(), texts));
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            texts.extend(std::fs::read_to_string(path).unwrap().split("// -----\n").map(str::to_owned));
        }
    }
    let mut texts = Vec::new();
    ["tests/files", "examples/kernels"]
        .iter()
        .for_each(|folder| collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut texts));
    texts.sort();
    texts
}

fn read(context: &Context, text: &str) -> Option<Module> {
    parse(context, "input", text, ParseOptions::default()).ok()
}

fn binary(context: &Context, module: Module) -> Option<Vec<u8>> {
    serialize(context, &compile(context, module, &CompileOptions::default()).ok()?).ok()
}

#[test]
fn printing_then_parsing_changes_nothing() {
    let (context, mut generic) = (&context(), PrintOptions::default());
    generic.generic = true;
    let modules: Vec<_> = texts().iter().filter_map(|text| read(context, text)).collect();
    assert!(modules.len() > 20);
    for (module, options) in modules.iter().flat_map(|module| [(module, generic), (module, PrintOptions::default())]) {
        let text = print(context, module, options);
        let again = read(context, &text).unwrap_or_else(|| panic!("this does not parse:\n{text}"));
        assert_eq!(print(context, &again, generic), print(context, module, generic));
    }
}

#[test]
fn trips_through_a_binary_are_stable() {
    let context = &context();
    let trip = |binary: &[u8]| serialize(context, &deserialize(context, "input", binary).unwrap()).unwrap();
    let binaries: Vec<_> = texts().iter().filter_map(|text| binary(context, read(context, text)?)).collect();
    assert!(binaries.len() > 5);
    for once in binaries.iter().map(|binary| &binary[..]).chain([crate::spirv::CONTROL]).map(trip) {
        let twice = trip(&once);
        assert_eq!(twice.len(), once.len());
        assert_eq!(trip(&twice), twice);
    }
}

#[test]
fn mutated_text_never_panics() {
    let (context, texts, mut state, mut accepted) = (&context(), texts(), 1u64, 0);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let pipeline = Pipeline::parse("builtin.module(canonicalize, cse, int-range-optimizations)", &registry()).unwrap();
    for _ in crate::seeds(3000) {
        let mut tokens: Vec<_> =
            texts[below(texts.len())].split_inclusive([' ', '\n', '<', '>', '[', ']', '(', ')', ',', 'x']).collect();
        let (at, from) = (below(tokens.len().max(1)), below(tokens.len().max(1)));
        let replacement =
            [tokens.get(from).copied().unwrap_or(""), "", "0 ", "-1 ", "9223372036854775807 ", "?x", "i1 "]
                [below(10).saturating_sub(3)];
        tokens.get_mut(at).into_iter().for_each(|token| *token = replacement);
        if let Some(mut module) = read(context, &tokens.concat()) {
            accepted += 1;
            binary(context, module.clone());
            pipeline.run(&mut module, context).unwrap_or_else(|error| panic!("{}", context.render(&error)));
            print(context, &module, PrintOptions::default());
        }
    }
    assert!(accepted > 0);
}

#[test]
fn the_number_of_threads_never_shows() {
    let (head, rest) = MATMUL.split_once("  gpu.func @tiled_matmul").unwrap();
    let function = rest.trim_end().strip_suffix('}').unwrap();
    let text =
        format!("{head}{}}}", (0..150).map(|number| format!("gpu.func @kernel{number}{function}")).collect::<String>());
    let [one, two, many] = [1, 2, 7].map(|threads| {
        let mut context = context();
        context.set_threads(threads);
        let binary = binary(&context, read(&context, &text).unwrap()).unwrap();
        let mut module = deserialize(&context, "input", &binary).unwrap();
        let printed = print(&context, &module, PrintOptions::default());
        Pipeline::parse("any(canonicalize, cse)", &registry()).unwrap().run(&mut module, &context).unwrap();
        (binary, printed, print(&context, &module, PrintOptions::default()))
    });
    assert!(one == two && one == many);
}

#[test]
fn the_encoding_of_a_file_never_shows() {
    let (context, windows) =
        (&context(), format!("// größe\r\n{}", MATMUL.trim_end().replace('\n', "\r\n").replace("  ", "\t")));
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| std::iter::once(0xFEFF).chain(windows.encode_utf16()).flat_map(unit).collect();
    for bytes in [format!("\u{FEFF}{windows}").into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let module = read(context, &decode(bytes).unwrap()).unwrap();
        assert_eq!(
            print(context, &module, PrintOptions::default()),
            print(context, &read(context, MATMUL).unwrap(), PrintOptions::default())
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: String = (1..40).map(|level| format!("!t{level} = tuple<!t{0}, !t{0}>\n", level - 1)).collect();
    let cases = [
        ("module {".repeat(100_000), "nest at most"),
        (format!("#a = {}", "[".repeat(100_000)), "nest at most"),
        (format!("!t0 = i1\n{doubling}"), "too large"),
    ];
    let check = move || {
        for (text, words) in cases {
            assert!(parse(&context(), "input", text, ParseOptions::default()).err().unwrap().message().contains(words));
        }
    };
    // The stack of a main thread. That of a test is smaller, and an unoptimized parser needs more than it.
    std::thread::Builder::new().stack_size(8 << 20).spawn(check).unwrap().join().unwrap();
}
