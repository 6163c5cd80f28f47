//! The rules that the check cannot judge, since their ops have no meaning, at least fire in the file tests.

use crate::check::Check;
use crate::check::driver::{TARGETS, identity, target};
use crate::conversion::to_spirv::{SpirvOptions, lower_module};
use crate::dialect::gpu;
use crate::ir::OpClass;
use crate::meaning::Meaning;
use crate::pass::{PassDef, Pipeline};
use crate::rewrite::Anchor;
use crate::{pipeline, text};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

fn inputs(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { inputs(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

/// The step of `compile` that applies rules.
fn lowering() -> Pipeline {
    let lower = |anchor: &mut Anchor<'_>| {
        let Some(stub) = anchor.body.ops_of::<gpu::ModuleOp>().next() else { return Ok(()) };
        let (body, env) =
            (std::mem::take(stub.op().nested_mut(anchor.body).unwrap()), target(TARGETS[0].1, anchor.context()));
        lower_module(stub, body, env, SpirvOptions { standalone: true, ..Default::default() }, anchor)?;
        anchor.body.erase(stub.op());
        Ok(())
    };
    let mut passes = Pipeline::default();
    passes.add(Box::leak(Box::new(PassDef::from_fn("lower", "", lower))), "").unwrap();
    passes
}

/// The passes of the `opt` commands at the start of a `RUN` line.
fn passes(line: &str) -> Pipeline {
    let (registry, mut passes) = (pipeline::registry(), Pipeline::default());
    let commands = line.split(" | ").map_while(|command| command.strip_prefix("opt "));
    for flag in
        commands.flat_map(|command| command.split(" --")).map(|flag| flag.trim_start_matches('-').replace('\'', ""))
    {
        let (name, options) = flag.split_once('=').unwrap_or((&flag, ""));
        if let (true, Ok(whole)) = (name == "pass-pipeline", Pipeline::parse(options, &registry)) {
            passes = whole;
        } else if let Ok(pass) = registry.pass(name) {
            // Some tests are of bad options.
            let _ = passes.add(pass, options);
        }
    }
    passes
}

#[test]
fn every_rule_of_an_op_with_no_meaning_fires_in_a_file_test() {
    let (mut context, mut fired) = (pipeline::context(), FxHashSet::default());
    context.allow_unregistered(true);
    for path in inputs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")) {
        let file = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        for line in file.lines().filter_map(|line| line.strip_prefix("// RUN: ")) {
            let passes = if line.starts_with("compile") { lowering() } else { passes(line) };
            for mut module in file
                .split("// -----")
                .filter_map(|part| text::parse(&context, "test.mlir", part, Default::default()).ok())
            {
                let mut trace = Vec::new();
                if passes.run_traced(&mut module, &context, &mut trace).is_ok() {
                    fired.extend(trace.iter().map(|firing| firing.rule));
                }
            }
        }
    }
    let all = Check::new(&context).everything(&pipeline::registry());
    let idle =
        all.rules.iter().filter(|(_, rule)| Meaning::of(rule.root).is_none() && !fired.contains(&identity(rule)));
    let idle: Vec<_> = idle.map(|(_, rule)| format!("{}: {}", rule.origin, rule.root.name)).collect();
    assert!(idle.is_empty(), "no file test fires these:\n{}", idle.join("\n"));
}
