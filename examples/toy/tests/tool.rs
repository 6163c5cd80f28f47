//! Runs the example's own tool on its example.

use std::process::Command;

fn toy(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_toy")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn canonicalizes_and_lowers() {
    let expected = "module {
  func.func @square_plus(%arg0: i32, %arg1: i32) -> i32 {
    %0 = spirv.IMul %arg0, %arg0 : i32
    %1 = spirv.Constant 8 : i32
    %2 = spirv.ShiftRightArithmetic %0, %1 : i32, i32
    %3 = spirv.IAdd %2, %arg1 : i32
    %4 = spirv.EXAMPLE.SaturatingAdd %3, %3 : i32
    return %4 : i32
  }
}
";
    assert_eq!(toy(&["opt", "--canonicalize", "--convert-toy-to-spirv", "example.mlir"]), expected);
}

#[test]
fn lists_where_its_items_are_defined() {
    let line_of = |kind, name: &str| toy(&["list", kind]).lines().find(|line| line.contains(name)).unwrap().to_owned();
    assert!(line_of("ops", "toy.mul").contains("defs/toy.td:"));
    assert!(line_of("passes", "convert-toy-to-spirv").contains("defs/toy.td:"));
    assert!(line_of("patterns", "ToyToSpirv").contains(" record defs/toy.td:"));
}
