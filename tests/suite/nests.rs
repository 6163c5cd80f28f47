//! Kernels from `linalg`, `affine` and parallel loops, and the passes on the way.

use opwright::interpret::{Array, Interpreter};
use opwright::ir::{DYNAMIC, Type};
use opwright::run::{self, Device};
use opwright::{pipeline, text};
use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

const OPWRIGHT: &str = env!("CARGO_BIN_EXE_opwright");
const NESTS: &str = include_str!("../run/nests.mlir");

fn tool(line: &str, input: &str) -> String {
    let mut words = line.split(' ').map(|word| word.replace("opwright", OPWRIGHT));
    let mut command = Command::new(words.next().unwrap());
    let mut child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

fn argument(ty: Type, seed: usize) -> Array {
    let shape: Vec<_> =
        ty.shape().unwrap().iter().map(|&size| if size == DYNAMIC { 37 } else { size as usize }).collect();
    let numbers = (0..shape.iter().product::<usize>()).map(|at| ((at + seed).pow(2) % 1009 % 9) as i32 - 3);
    match ty.element() {
        Type::F32 => Array::new(Type::F32, &shape, &numbers.map(|number| number as f32).collect::<Vec<_>>()),
        _ => Array::new(Type::I32, &shape, &numbers.collect::<Vec<_>>()),
    }
    .unwrap()
}

/// Calls `check` with the name of each public function, and what an interpreter leaves in its arguments.
fn each_function(source: &str, check: impl Fn(&str, &dyn Fn(Interpreter<'_>) -> Vec<Array>)) {
    let context = pipeline::context();
    let module = text::parse(&context, "nests.mlir", source, Default::default()).unwrap();
    let table = module.body().unwrap();
    for function in table.top_ops().filter(|function| function.attr("sym_visibility", table).is_none()) {
        let name = function.symbol_name(table).unwrap().as_str();
        let (inputs, _) = function.attr("function_type", table).unwrap().as_type().unwrap().signature().unwrap();
        check(name, &|mut interpreter| {
            let mut arguments: Vec<_> = inputs.iter().zip(1..).map(|(&ty, seed)| argument(ty, seed)).collect();
            interpreter.call(name, &mut arguments).unwrap_or_else(|error| panic!("{}", context.render(&error)));
            assert!(interpreter.warnings().is_empty(), "{name}");
            arguments
        });
    }
}

/// Only a softmax has results that depend on the order of a sum.
fn agree(name: &str, one: &Array, other: &Array) -> bool {
    let is_near = |(a, b): (f32, f32)| (a - b).abs() <= 1e-5 * a.abs();
    one.bytes() == other.bytes()
        || name.contains("softmax") && one.to_vec().into_iter().zip(other.to_vec()).all(is_near)
}

fn lowered_agrees(source: &str, devices: &[Device]) {
    let context = pipeline::context();
    let [direct, mut lowered] =
        [(); 2].map(|()| text::parse(&context, "nests.mlir", source, Default::default()).unwrap());
    pipeline::lower_program(&context, &mut lowered).unwrap();
    each_function(source, |name, after| {
        let expected = after(Interpreter::new(&context, &direct));
        for &device in devices {
            let got = after(run::interpreter(&context, &lowered, device, &Default::default(), &Default::default()));
            assert!(expected.iter().zip(&got).all(|(one, other)| agree(name, one, other)), "{name} on {device:?}");
        }
    });
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn kernels_give_what_the_interpreter_gives() {
    lowered_agrees(NESTS, &[Device::Cpu, Device::Vulkan]);
}

#[test]
fn the_rarer_ops_are_lowered_to_what_the_interpreter_gives() {
    lowered_agrees(include_str!("../run/rare.mlir"), &[Device::Check]);
}

#[test]
fn copies_and_dynamic_workgroup_memory_run() {
    let context = pipeline::context();
    let mut module =
        text::parse(&context, "dma.mlir", include_str!("../files/front/dma.mlir"), Default::default()).unwrap();
    pipeline::lower_program(&context, &mut module).unwrap();
    let mut interpreter = run::interpreter(&context, &module, Device::Check, &Default::default(), &Default::default());
    let cases = [("main", [0, 1, 2, 3, 4, 5, 6, 1, 2, 5, 6, 11]), ("mapped", [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 4, 5])];
    for (function, expected) in cases {
        let mut arguments = [Array::new(Type::I32, &[3, 4], &Vec::from_iter(0..12)).unwrap()];
        interpreter.call(function, &mut arguments).unwrap();
        assert_eq!(arguments[0].to_vec::<i32>(), expected, "{function}");
    }
}

#[test]
fn what_can_be_fused_is_one_kernel() {
    let lowered = tool("opwright opt --convert-to-kernels", NESTS);
    let launches = |name: &str| lowered.matches(&format!("gpu.launch_func @{name}_kernel")).count();
    let names = [
        "fused_matmul",
        "fused_producers",
        "tiles_at_the_edge",
        "row_reductions",
        "not_fused",
        "running_sums",
        "shift",
        "workgroups_in_steps",
        "softmax",
        "centred_rows",
        "rows_that_cross",
        "calls_a_formula",
    ];
    assert_eq!(names.map(launches), [1, 1, 1, 3, 4, 1, 0, 1, 1, 1, 2, 1]);
}

/// The ops that have effects or regions, each with the expressions that it uses written out.
fn normalized(text: &str) -> Vec<String> {
    let generic =
        tool("mlir-opt --lower-affine --canonicalize --cse --mlir-print-op-generic --mlir-print-local-scope", text);
    let (mut names, mut lines) = (HashMap::new(), Vec::new());
    for line in generic
        .replace(" <{overflowFlags = #arith.overflow<nsw>}>", "")
        .replace(" <{overflowFlags = #arith.overflow<none>}>", "")
        .lines()
    {
        let is_free = ["= \"arith.", "= \"memref.dim", "_id\"", "_dim\""].iter().any(|op| line.contains(op));
        let (own, rest) = line.trim().split_once(" = ").filter(|_| is_free).unwrap_or(("", line.trim()));
        let mut parts = rest.split('%');
        let mut pieces = vec![parts.next().unwrap().to_owned()];
        for part in parts {
            let (name, rest) = part.split_at(part.find(|c: char| !c.is_alphanumeric()).unwrap_or(part.len()));
            if rest.starts_with(':') || rest.starts_with(" =") {
                names.insert(name.to_owned(), format!("%{}.{}", lines.len(), pieces.len()));
            }
            pieces.extend([names.get(name).cloned().unwrap_or_default(), rest.to_owned()]);
        }
        if pieces.len() == 5 && pieces[0].contains("arith.addi") && pieces[1] > pieces[3] {
            pieces.swap(1, 3);
        }
        match own.strip_prefix('%') {
            Some(name) => drop(names.insert(name.to_owned(), format!("[{}]", pieces.concat()))),
            None => lines.push(pieces.concat()),
        }
    }
    lines
}

fn assert_agree(flags: &str, source: &str) {
    let [ours, theirs] = ["opwright opt", "mlir-opt"].map(|opt| normalized(&tool(&format!("{opt} {flags}"), source)));
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{flags}"));
    assert_eq!(ours.len(), theirs.len(), "{flags}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn the_passes_agree_with_mlir() {
    for name in ["dialects", "dma", "vectors"] {
        let source =
            std::fs::read_to_string(format!("{}/tests/files/front/{name}.mlir", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let generic = |text: &str| tool("mlir-opt --mlir-print-op-generic", text);
        for form in ["opwright opt", "opwright opt --mlir-print-op-generic"] {
            assert_eq!(generic(&tool(form, &source)), generic(&source));
        }
    }
    let passes = [
        "--lower-affine",
        "--convert-linalg-to-loops",
        "--convert-linalg-to-parallel-loops",
        "--fold-memref-alias-ops",
        "--expand-strided-metadata",
        "--loop-invariant-code-motion",
        "--symbol-dce",
    ];
    passes.iter().for_each(|flag| assert_agree(flag, include_str!("../files/front/passes.mlir")));
    let steps = [
        "--gpu-map-parallel-loops",
        "--convert-parallel-loops-to-gpu",
        "--gpu-launch-sink-index-computations",
        "--gpu-kernel-outlining",
    ];
    let mut source = include_str!("../files/front/launches.mlir").to_owned();
    for flag in steps {
        assert_agree(flag, &source);
        if flag.ends_with("outlining") {
            assert_agree(&format!("{flag}=data-layout-str=#dlti.dl_spec<#dlti.dl_entry<index,32:i32>>"), &source);
        }
        source = tool(&format!("mlir-opt {flag} --canonicalize"), &source);
    }
}

/// A function with the op on operands of the first ranks that it takes. It has no such if it needs attributes.
fn with_named_op(name: &str, context: &opwright::ir::Context) -> Option<String> {
    let element = if name.contains("unsigned") { "i32" } else { "f32" };
    let memref = |rank: usize| format!("memref<{}{element}>", "?x".repeat(rank));
    let ranks = (0..7).rev().flat_map(|a| (0..7).flat_map(move |b| (0..7).map(move |c| [a, b, c])));
    let unary = [vec![memref(2), memref(2)], vec!["f32".into(), memref(2)]];
    let zero_points =
        if name.ends_with("_q") || name.contains("quantized") { vec!["f32".to_owned(); 2] } else { vec![] };
    let binary = ranks.map(|[a, b, c]| [vec![memref(a), memref(b)], zero_points.clone(), vec![memref(c)]].concat());
    let function = |types: Vec<String>| {
        let (last, names) = (types.len() - 1, Vec::from_iter((0..types.len()).map(|index| format!("%a{index}"))));
        let places = ["_1d_", "_2d_", "_3d_"].iter().position(|part| name.contains(part)).map(|at| at + 1);
        let window = places
            .or(name.contains("pooling").then(|| types[1].matches('?').count()))
            .filter(|count| (1..4).contains(count));
        let window = window.map(|count| {
            let list = |numbers: [i32; 3]| format!("dense<{:?}> : tensor<{count}xi64>", &numbers[..count]);
            format!("{{strides = {}, dilations = {}}}", list([2, 3, 4]), list([5, 6, 7]))
        });
        let head = Vec::from_iter(names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}"))).join(", ");
        let (inputs, window) =
            (format!("{} : {}", names[..last].join(", "), types[..last].join(", ")), window.unwrap_or_default());
        format!(
            "func.func @{name}({head}) {{ {name} {window} ins({inputs}) outs(%a{last} : {}) return }}\n",
            types[last]
        )
    };
    unary.into_iter().chain(binary).map(function).find(|source| {
        text::parse(context, "named.mlir", source.clone(), Default::default())
            .is_ok_and(|module| module.verify(context).is_ok())
    })
}

#[test]
#[ignore = "needs mlir-opt"]
fn the_named_ops_agree_with_mlir() {
    let context = pipeline::context();
    let others = [
        "yield",
        "index",
        "generic",
        "map",
        "reduce",
        "broadcast",
        "transpose",
        "contract",
        "elementwise",
        "select",
        "softmax",
    ];
    let names =
        context.dialect("linalg").unwrap().ops.iter().map(|def| def.name).filter(|name| !others.contains(&&name[7..]));
    let source: String = names.map(|name| with_named_op(name, &context).expect(name)).collect();
    assert_agree("--convert-linalg-to-loops", &source);
}
