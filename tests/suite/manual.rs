//! Runs the commands, the defs and the MLIR that the manual shows. Its Rust examples are doctests.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// The code blocks of one language in a page, joined.
fn examples(page: &str, language: &str) -> String {
    let (page, start) = (read(page), format!("```{language}\n"));
    let blocks: String = page.split(&start).skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty());
    blocks
}

/// Runs a command that must succeed, and returns its output.
fn call(line: &str, folder: &Path) -> String {
    let mut words = line.split(' ').map(|word| word.replace("examples/", &format!("{ROOT}/examples/")));
    let program = words.next().unwrap().replace("opwright", env!("CARGO_BIN_EXE_opwright"));
    let output = Command::new(program).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

fn run_commands(page: &str, folder: &Path) {
    for line in examples(page, "console").lines() {
        call(line.strip_prefix("$ ").unwrap(), folder);
    }
}

#[test]
fn the_commands_succeed() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(Path::new(ROOT).join("tests/spirv/control.spv"), folder.path().join("shader.spv")).unwrap();
    run_commands("docs/command-line.md", folder.path());
    run_commands("docs/spirv.md", folder.path());
    run_commands("docs/cpu.md", folder.path());
    run_commands("docs/checking-rules.md", folder.path());
    run_commands("docs/kernels-from-loops.md", folder.path());
    run_commands("docs/porting.md", folder.path());
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn the_kernels_run() {
    let folder = tempfile::tempdir().unwrap();
    let header = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (100,), }");
    let data = |value: f32| value.to_le_bytes().repeat(100);
    for (name, value) in [("a.npy", 1.0), ("b.npy", 2.0), ("c.npy", 0.0)] {
        fs::write(folder.path().join(name), [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &data(value)].concat())
            .unwrap();
    }
    run_commands("docs/running.md", folder.path());
    assert!(fs::read(folder.path().join("c.npy")).unwrap().ends_with(&data(3.0)));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_whole_program_runs() {
    let folder = tempfile::tempdir().unwrap();
    let header = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (4, 25), }");
    fs::write(folder.path().join("x.npy"), [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &[0; 400]].concat()).unwrap();
    run_commands("docs/programs.md", folder.path());
    assert!(fs::read(folder.path().join("y.npy")).unwrap().ends_with(&0.04f32.to_le_bytes().repeat(100)));
}

#[test]
fn the_defs_and_the_mlir_are_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let defs = format!(
        "include \"opwright.td\"\n{}",
        examples("README.md", "tablegen") + &examples("docs/meanings.md", "tablegen")
    );
    fs::write(folder.path().join("mine.td"), defs).unwrap();
    assert!(call("opwright tblgen mine.td", folder.path()).contains("AverageOp"));

    fs::write(folder.path().join("flat.mlir"), examples("docs/spirv.md", "mlir")).unwrap();
    assert!(call("opwright opt flat.mlir", folder.path()).contains("{label = 4"));

    let rules = read("defs/conversion/spirv_to_llvm/extended.td");
    assert!(examples("docs/cpu.md", "tablegen").lines().all(|line| rules.contains(line)));
}
