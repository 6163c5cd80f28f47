//! `opwright compile --emit llvm` and `--emit header`, as a user calls them.

use std::fs;
use std::path::Path;
use std::process::Command;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/c");

/// Returns the standard output, or else the standard error.
fn call(command: &mut Command, folder: &Path) -> Result<String, String> {
    let output = command.current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn compile(source: &str, arguments: &str, folder: &Path) -> Result<String, String> {
    fs::write(folder.join("scale.mlir"), source).unwrap();
    call(
        Command::new(env!("CARGO_BIN_EXE_opwright")).args(["compile", "scale.mlir"]).args(arguments.split(' ')),
        folder,
    )
}

fn example() -> String {
    fs::read_to_string(Path::new(EXAMPLE).join("scale.mlir")).unwrap()
}

#[test]
#[ignore = "needs clang"]
fn the_c_example_links_its_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    compile(&example(), "-o scale.ll", folder).unwrap();
    compile(&example(), "-o scale.h", folder).unwrap();
    let mut clang = Command::new(std::env::var_os("OPWRIGHT_CLANG").unwrap_or("clang".into()));
    clang.arg(Path::new(EXAMPLE).join("main.c"));
    call(clang.args("scale.ll -I. -O2 -Wall -Werror -Wno-override-module -lm -o scale".split(' ')), folder).unwrap();
    assert_eq!(call(&mut Command::new(folder.join("scale")), folder).unwrap(), "0 0.5 511.5\n");
}

#[test]
fn the_target_and_the_options_reach_the_ir() {
    let folder = tempfile::tempdir().unwrap();
    let with = |attributes: &str| example().replace("[]> {", &format!("[]> attributes {{{attributes}}} {{"));
    let source = with(
        r#"llvm.target_triple = "aarch64-linux-gnu", dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>"#,
    );
    let ir = compile(&source, "--emit llvm --prefix my_ --subgroup-size 32", folder.path()).unwrap();
    assert!(ir.starts_with("target datalayout = \"i64:64\"\ntarget triple = \"aarch64-linux-gnu\"\n"), "{ir}");
    assert!(ir.contains("@my_scale = constant") && ir.contains("fmul <32 x float>"), "{ir}");

    let signed = with("dlti.dl_spec = #dlti.dl_spec<si64 = dense<64> : vector<2xi64>>");
    let clock = example().replace("%new = ", "%now = spirv.ReadClockKHR %zero : (i32) -> i64\n%new = ");
    for (source, arguments, cause) in [
        (&signed, "", "must be signless"),
        (&clock, "", "cannot run on the CPU (OpReadClockKHR)"),
        (&example(), " --subgroup-size 128", "from 1 to 64"),
        (&example(), " --entry absent", "no GLCompute entry point named \"absent\""),
        (&example(), " --spec 3=1", "no specialization constant 3"),
    ] {
        let error = compile(source, &format!("-o out.ll{arguments}"), folder.path()).unwrap_err();
        assert!(error.starts_with("scale.mlir:") && error.contains(cause), "{error}");
        assert!(!folder.path().join("out.ll").exists());
    }
}
