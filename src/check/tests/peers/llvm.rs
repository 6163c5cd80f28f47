//! Runs ops as MLIR lowers them and LLVM compiles them.

use super::{Code, Probe, probes, scalars};
use crate::check::job::Shared;
use crate::check::signature::Signature;
use crate::ir::{Context, Type};
use crate::meaning::circuit::Precision;
use rayon::prelude::*;
use std::process::Command;

const LOWERING: &str = "--convert-math-to-funcs=convert-ctlz --arith-expand --convert-scf-to-cf --convert-vector-to-llvm \
    --convert-math-to-llvm --convert-math-to-libm --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

/// From a word to a scalar, or back.
fn converted(code: &mut Code, value: String, scalar: Type, is_loaded: bool) -> String {
    let bits = Type::int(scalar.width().unwrap_or(64));
    let mut steps = [
        (["trunci", "extui"], Type::I64, bits),
        ([if scalar == Type::INDEX { "index_cast" } else { "bitcast" }; 2], bits, scalar),
    ];
    if !is_loaded {
        steps.reverse();
    }
    steps.into_iter().filter(|step| step.1 != step.2).fold(value, |value, (ops, wide, own)| match is_loaded {
        true => code.value(format!("arith.{} {value} : {wide} to {own}", ops[0])),
        false => code.value(format!("arith.{} {value} : {own} to {wide}", ops[1])),
    })
}

/// `void runN(const uint64_t *in, uint64_t *out)`
fn function(number: usize, probe: &Probe, context: &Context) -> String {
    let (mut code, mut word, mut arguments) = (Code::default(), 0, Vec::new());
    let place = |code: &mut Code, base: &str, word: usize| {
        code.value(format!("llvm.getelementptr {base}[{word}] : (!llvm.ptr) -> !llvm.ptr, i64"))
    };
    for &ty in &probe.arguments {
        let mut whole = code.value(format!("ub.poison : {ty}"));
        for (scalar, path) in scalars(ty, context) {
            let address = place(&mut code, "%in", word);
            let loaded = code.value(format!("llvm.load {address} : !llvm.ptr -> i64"));
            let part = converted(&mut code, loaded, scalar, true);
            whole = if path.is_empty() {
                part
            } else {
                code.value(format!("vector.insert {part}, {whole}{path:?} : {scalar} into {ty}"))
            };
            word += 1;
        }
        arguments.push(whole);
    }
    let ((name, ty), types) = (&probe.result, probe.arguments.iter().map(Type::to_string).collect::<Vec<_>>());
    let result =
        code.value(format!("func.call @op{number}({}) : ({}) -> {ty}", arguments.join(", "), types.join(", ")));
    for (word, (scalar, path)) in scalars(*ty, context).into_iter().enumerate() {
        let part = if path.is_empty() {
            result.clone()
        } else {
            code.value(format!("vector.extract {result}{path:?} : {scalar} from {ty}"))
        };
        let (bits, address) = (converted(&mut code, part, scalar, false), place(&mut code, "%out", word));
        code.text += &format!("llvm.store {bits}, {address} : i64, !llvm.ptr\n");
    }
    let parameters =
        types.iter().enumerate().map(|(index, ty)| format!("%arg{index}: {ty}")).collect::<Vec<_>>().join(", ");
    format!(
        "func.func @op{number}({parameters}) -> {ty} {{\n{}\nreturn {name} : {ty}\n}}\n\
         func.func @run{number}(%in: !llvm.ptr, %out: !llvm.ptr) {{\n{}return\n}}\n",
        probe.line, code.text
    )
}

fn complaints(probes: &[Probe], context: &Context) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let text: String = probes.iter().enumerate().map(|(number, probe)| function(number, probe, context)).collect();
    std::fs::write(folder.path().join("a.mlir"), text).unwrap();
    for command in [
        &format!("mlir-opt a.mlir {LOWERING} -o b.mlir"),
        "mlir-translate b.mlir --mlir-to-llvmir -o c.ll",
        "clang -w -O0 -march=native -shared -fPIC c.ll -lm -o d.so",
    ] {
        let words: Vec<_> = command.split_whitespace().collect();
        let output = Command::new(words[0]).args(&words[1..]).current_dir(folder.path()).output().unwrap();
        if !output.status.success() {
            return vec![format!(
                "{}: {}",
                probes[0].line,
                String::from_utf8_lossy(&output.stderr).chars().take(600).collect::<String>()
            )];
        }
    }
    // SAFETY: the library has just been built from `function`, and has no initializers.
    let library = unsafe { libloading::Library::new(folder.path().join("d.so")) }.unwrap();
    let check = |(number, probe): (usize, &Probe)| {
        // SAFETY: that is the function's type.
        let run =
            unsafe { library.get::<unsafe extern "C" fn(*const u64, *mut u64)>(format!("run{number}").as_bytes()) }
                .unwrap();
        (0..probe.rows.len()).find_map(|row| {
            let mut got = vec![0; probe.rows[row].1[0].len()];
            // SAFETY: each list has a word for each scalar, and no row's behaviour is undefined.
            unsafe { run(probe.rows[row].0.as_ptr(), got.as_mut_ptr()) };
            probe.complaint(row, &got)
        })
    };
    probes.iter().enumerate().filter_map(check).collect()
}

/// Not every C library has `bf16`, and MLIR lowers no type with a sign.
fn is_lowered(signature: &Signature) -> bool {
    let is_plain = |ty: Type| ty.is_scalar() && ty != Type::BF16 && !ty.is_signed() && !ty.is_unsigned();
    signature.operands.iter().chain(&signature.results).flatten().all(|ty| is_plain(ty.element()))
}

#[test]
#[ignore = "needs mlir-opt, mlir-translate and clang"]
fn meanings_agree_with_llvm() {
    let context = crate::pipeline::context();
    let shared = Shared::new(&context, true, None);
    let ops =
        ["arith", "index", "math", "vector", "llvm"].into_iter().flat_map(|name| context.dialect(name).unwrap().ops);
    let all: Vec<_> = ops
        .collect::<Vec<_>>()
        .par_iter()
        .map(|def| probes(def, &shared, &is_lowered, |precision| precision == Precision::Rough))
        .collect();
    let all: Vec<_> = all.into_iter().filter(|probes| !probes.is_empty()).collect();
    let complaints: Vec<_> = all.par_iter().flat_map(|probes| complaints(probes, &context)).collect();
    println!("{} ops, {} functions", all.len(), all.iter().map(Vec::len).sum::<usize>());
    assert!(complaints.is_empty() && all.len() > 150, "{}", complaints.join("\n"));
}
