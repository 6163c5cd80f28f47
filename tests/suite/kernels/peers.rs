//! Checks with outside tools: MLIR's results for the same passes, and the validator.

use super::*;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const OPWRIGHT: &str = env!("CARGO_BIN_EXE_opwright");

pub(super) fn tool(name: &str, arguments: &[&str], input: &[u8]) -> String {
    let mut child = Command::new(name).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name} {arguments:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)).unwrap()
}

/// The generic form, with each constant and cast written where it is used, since their places are free.
fn normalized(text: &str) -> Vec<String> {
    let generic = tool("mlir-opt", &["--mlir-print-op-generic", "--mlir-print-local-scope"], text.as_bytes());
    let (mut names, mut lines) = (std::collections::HashMap::new(), Vec::new());
    for line in generic.lines().map(str::trim) {
        let mut parts = line.split('%');
        let mut spelled = parts.next().unwrap().to_owned();
        let is_free = [".constant\"", ".Constant\"", "_conversion_cast\""].iter().any(|op| line.contains(op));
        let own = is_free.then(|| parts.next().unwrap().split_once(" = ").unwrap());
        spelled.extend(own.map(|own| own.1));
        for part in parts {
            let (name, rest) = part.split_at(part.find(|c: char| !c.is_alphanumeric()).unwrap_or(part.len()));
            let next = format!("%{}", lines.len() * 100 + spelled.matches('%').count());
            spelled += names.entry(name).or_insert(next).as_str();
            spelled += rest;
        }
        match own {
            Some((name, _)) => drop(names.insert(name, format!("[{spelled}]"))),
            None => lines.push(spelled),
        }
    }
    lines
}

#[test]
#[ignore = "needs mlir-opt"]
fn passes_agree_with_mlir() {
    let cases = [
        ("to_spirv/rotate.mlir", "--convert-gpu-to-spirv"),
        ("to_spirv/mma.mlir", "--convert-gpu-to-spirv"),
        ("transform/int_ranges.mlir", "--int-range-optimizations"),
        ("transform/int_ranges.mlir", "--arith-unsigned-when-equivalent"),
        ("transform/canonicalize.mlir", "--canonicalize"),
        ("dialects/kernel.mlir", "--mlir-print-local-scope"),
        ("dialects/values.mlir", "--mlir-print-local-scope"),
        ("dialects/values.mlir", "--mlir-print-op-generic"),
        ("dialects/kernel.mlir", "--mlir-print-op-generic"),
    ];
    for (name, flag) in cases {
        let (ours, theirs) = (
            normalized(&tool(OPWRIGHT, &["opt", flag], &file(name))),
            normalized(&tool("mlir-opt", &[flag], &file(name))),
        );
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{flag} on {name}"));
        assert_eq!(ours.len(), theirs.len(), "{flag} on {name}");
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn each_named_target_gives_a_valid_binary() {
    for (target, environment) in
        [("vulkan1.1", "vulkan1.1"), ("vulkan1.2", "vulkan1.2"), ("vulkan1.3", "vulkan1.3"), ("opencl", "opencl2.2")]
    {
        let mut options = CompileOptions::default();
        options.target = target.parse().unwrap();
        let binary = try_compile(include_str!("../../../examples/kernels/tiled_matmul.mlir"), &options).unwrap();
        assert_eq!(tool("spirv-val", &["--target-env", environment, "-"], &binary), "");
    }
}
