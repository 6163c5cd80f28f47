//! Runs ops as MLIR lowers them and LLVM compiles them.

use super::{Code, Peer, Probe, probes, scalars};
use crate::check::signature::Signature;
use crate::ir::{Context, Type};
use crate::meaning::circuit::Precision;
use rayon::prelude::*;
use std::fs::File;
use std::path::Path;
use std::process::Command;

const LOWERING: &str = "--affine-expand-index-ops --lower-affine --lower-vector-multi-reduction \
    --convert-math-to-funcs=convert-ctlz --convert-scf-to-cf --convert-vector-to-llvm \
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

/// Runs the functions of the library that it is given. It reads the number of one, how many words go in and come out, and
/// those that go in. It writes whether the function has trapped, and those that come out.
const RUNNER: &str = r#"
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
static sigjmp_buf trap;
static void on_trap(int signal) { siglongjmp(trap, 1); }
int main(int count, char **arguments) {
  static uint64_t head[3], in[4096], out[4096];
  static char name[32];
  void *library = dlopen(arguments[1], RTLD_NOW);
  signal(SIGFPE, on_trap);
  while (library && fread(head, 8, 3, stdin) == 3 && fread(in, 8, head[1], stdin) == head[1]) {
    sprintf(name, "run%d", (int)head[0]);
    out[0] = sigsetjmp(trap, 1);
    if (!out[0]) ((void (*)(uint64_t *, uint64_t *))dlsym(library, name))(in, out + 1);
    fwrite(out, 8, head[2] + 1, stdout);
  }
  return !library;
}"#;

/// What the command prints, or else its complaint.
fn call(command: &str, input: &[u8], folder: &Path) -> Result<Vec<u8>, String> {
    std::fs::write(folder.join("input"), input).unwrap();
    let (words, input) = (command.split_whitespace().collect::<Vec<_>>(), File::open(folder.join("input")).unwrap());
    let output = Command::new(words[0]).args(&words[1..]).stdin(input).current_dir(folder).output().unwrap();
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).chars().take(500).collect())
    }
}

/// MLIR has no lowering of the first three, and its `clampf` gives the upper bound. The last may be any value.
const NOT_RUN: [&str; 5] = ["vector.scan", "math.isinf", "math.isnormal", "math.clampf", "llvm.mlir.undef"];

/// Whether MLIR's lowering or LLVM's code is no judge of this op on these inputs.
fn is_excused(line: &str, inputs: &[u64]) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
    let is_extreme = |input: &u64| [i64::MIN, i64::MAX].contains(&input.cast_signed());
    // The lowering overflows there, and may trap.
    has(&["index.ceildivs"]) && inputs.iter().any(is_extreme)
        // To LLVM, a rounding mode says what the processor is set to. It does not set it.
        || has(&["arith.truncf"]) && has(&["upward", "downward", "toward_zero", "to_nearest_away"])
        // The estimate that stands for the division is NaN at zero.
        || has(&["math.rsqrt"]) && has(&["arcp"])
        // LLVM 22 makes 1 of a zero that stands beside a lane that does not fit.
        || has(&["arith.fpto"]) && has(&["xi1>"])
        // The flag and the op each have a choice of zeros, and a probe makes both alike.
        || has(&["arith.maxnumf", "arith.minnumf", "vector.reduction"]) && has(&["nsz"])
}

fn complaints(probes: &[Probe], runner: &Path, context: &Context) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    let text: String = probes.iter().enumerate().map(|(number, probe)| function(number, probe, context)).collect();
    // The lowering of these to LLVM's own ops loses every digit near zero.
    let is_for_libm = ["math.expm1", "math.log1p"].iter().any(|name| probes[0].line.contains(name));
    let steps = [
        &format!("mlir-opt {} {LOWERING}", if is_for_libm { "--convert-math-to-libm" } else { "" }),
        "mlir-translate --mlir-to-llvmir",
        "clang -w -march=native -shared -fPIC -x ir - -lm -o ops.so",
    ];
    steps.into_iter().try_fold(text.into_bytes(), |text, command| call(command, &text, folder.path()))?;
    let rows = probes.iter().enumerate().flat_map(|(number, probe)| probe.rows.iter().map(move |row| (number, row)));
    let input: Vec<u64> = rows
        .flat_map(|(number, (inputs, results))| {
            [&[number, inputs.len(), results[0].len()].map(|word| word as u64), &inputs[..]].concat()
        })
        .collect();
    let output = call(&format!("{} ./ops.so", runner.display()), bytemuck::cast_slice(&input), folder.path())?;
    let mut words = output.chunks(8).map(bytemuck::pod_read_unaligned::<u64>);
    let check = |probe: &Probe| {
        let judge = |row: usize| match words
            .by_ref()
            .take(probe.rows[row].1[0].len() + 1)
            .collect::<Vec<_>>()
            .split_first()
            .unwrap()
        {
            _ if is_excused(&probe.line, &probe.rows[row].0) => None,
            (0, got) => probe.complaint(row, got),
            _ => Some(format!("{} traps on {:x?}", probe.line, probe.rows[row].0)),
        };
        (0..probe.rows.len()).filter_map(judge).collect::<Vec<_>>().into_iter().next()
    };
    Ok(probes.iter().filter_map(check).collect())
}

/// Not every C library has `bf16`, and MLIR lowers no type with a sign, and few contractions of mixed types.
fn is_lowered(signature: &Signature) -> bool {
    let is_plain = |ty: Type| ty.is_scalar() && ty != Type::BF16 && !ty.is_signed() && !ty.is_unsigned();
    let fits = |ty: Type| signature.def.name != "vector.contract" || ty == signature.lead.element();
    signature.operands.iter().chain(&signature.results).flatten().all(|ty| is_plain(ty.element()) && fits(ty.element()))
}

#[test]
#[ignore = "needs mlir-opt, mlir-translate and clang"]
fn meanings_agree_with_llvm() {
    let (context, folder) = (super::SHARED.context, tempfile::tempdir().unwrap());
    call("clang -x c - -ldl -o runner", RUNNER.as_bytes(), folder.path()).unwrap();
    let peer = Peer { takes: &is_lowered, tame_from: Precision::Rough, flushes_subnormals: false };
    let ops: Vec<_> = ["affine", "arith", "index", "math", "vector", "llvm"]
        .into_iter()
        .flat_map(|name| context.dialect(name).unwrap().ops)
        .filter(|def| !NOT_RUN.contains(&def.name))
        .collect();
    let all: Vec<_> = ops.par_iter().map(|def| probes(def, &peer)).filter(|probes| !probes.is_empty()).collect();
    // MLIR does not lower every op on every type.
    let judge = |probes: &Vec<Probe>| {
        let run = |probes: &[Probe]| complaints(probes, &folder.path().join("runner"), context);
        run(probes).unwrap_or_else(|error| {
            let each: Vec<_> =
                probes.chunks(1).step_by(probes.len().div_ceil(8)).filter_map(|probe| run(probe).ok()).collect();
            if each.is_empty() { vec![format!("{}: {error}", probes[0].line)] } else { each.concat() }
        })
    };
    let complaints: Vec<_> = all.par_iter().flat_map(judge).collect();
    println!("{} ops, {} functions", all.len(), all.iter().map(Vec::len).sum::<usize>());
    assert!(complaints.is_empty() && all.len() > 150, "{}", complaints.join("\n"));
}
