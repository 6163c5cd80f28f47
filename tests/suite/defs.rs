//! What holds of the built-in defs as a whole.

use std::process::Command;

fn output(command: &mut Command) -> String {
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn opwright(arguments: &[&str]) -> String {
    output(Command::new(env!("CARGO_BIN_EXE_opwright")).args(arguments))
}

#[test]
fn the_reference_is_fresh() {
    let (path, fresh) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md"),
        opwright(&["tblgen", "--gen-docs", "defs/opwright.td"]),
    );
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &fresh).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == fresh, "docs/reference.md is stale; run this test with BLESS=1");
}

#[test]
fn four_in_five_rules_are_records() {
    let rules = opwright(&["list", "patterns"]);
    assert!(rules.matches(" record defs/").count() * 5 >= rules.lines().count() * 4);
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn llvm_reads_the_defs() {
    assert!(output(Command::new("llvm-tblgen").args(["-I", "defs", "defs/opwright.td"])).contains("def SPIRV_IAddOp"));
}
