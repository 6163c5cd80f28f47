//! `opwright compile --emit llvm` and `--emit header`, as a user calls them.

use super::clang;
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
    let mut clang = clang();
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
    assert!(ir.contains("@my_scale = dllexport constant") && ir.contains("fmul <32 x float>"), "{ir}");

    let signed = with("dlti.dl_spec = #dlti.dl_spec<si64 = dense<64> : vector<2xi64>>");
    let clock = example().replace("%new = ", "%now = spirv.ReadClockKHR %zero : (i32) -> i64\n%new = ");
    let clock = clock.replace("[Shader], []", "[Shader, Int64, ShaderClockKHR], [SPV_KHR_shader_clock]");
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

#[test]
#[ignore = "needs clang"]
fn a_function_goes_from_arith_through_spirv_to_native_code() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let function = "func.func @mix(%a: i32, %b: i32, %x: f32) -> f32 {
      %product = arith.muli %a, %b : i32
      %rest = arith.remsi %product, %b : i32
      %less = arith.cmpi slt, %a, %rest : i32
      %chosen = arith.select %less, %product, %a : i32
      %float = arith.sitofp %chosen : i32 to f32
      %sum = arith.addf %float, %x : f32
      return %sum : f32
    }";
    let host = r#"#include <stdio.h>
      float mix(int, int, float);
      int main(void) { printf("%g %g", mix(-3, 7, 0.5f), mix(4, 7, 0.25f)); }"#;
    fs::write(folder.join("mix.mlir"), function).unwrap();
    fs::write(folder.join("main.c"), host).unwrap();
    for arguments in [
        "opt mix.mlir --std-to-spirv --convert-func-to-spirv --convert-spirv-to-llvm -o lowered.mlir",
        "translate lowered.mlir --mlir-to-llvmir -o mix.ll",
    ] {
        call(Command::new(env!("CARGO_BIN_EXE_opwright")).args(arguments.split(' ')), folder).unwrap();
    }
    call(clang().args("main.c mix.ll -Wno-override-module -o mix".split(' ')), folder).unwrap();
    assert_eq!(call(&mut Command::new(folder.join("mix")), folder).unwrap(), "-20.5 4.25");
}

#[test]
#[ignore = "needs clang"]
fn a_windows_dll_exports_the_kernel() {
    let folder = tempfile::tempdir().unwrap();
    compile(&example(), "-o scale.ll", folder.path()).unwrap();
    let arguments = "scale.ll --target=x86_64-pc-windows-msvc -Wno-override-module -S -o -".split(' ');
    let assembly = call(clang().args(arguments), folder.path()).unwrap();
    assert!(assembly.contains("/EXPORT:opwright_kernel_scale,DATA"), "{assembly}");
}

#[test]
fn a_volatile_buffer_is_accessed_between_fences() {
    let folder = tempfile::tempdir().unwrap();
    let fences = |source: &str| compile(source, "--emit llvm", folder.path()).unwrap().matches("fence").count();
    assert_eq!(fences(&example()), 0);
    assert_eq!(fences(&example().replace("bind(0, 0)", "bind(0, 0) {coherent}")), 2);
}
