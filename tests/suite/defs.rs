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
    assert!(fresh.contains("### `arith.addi`"), "{fresh}");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &fresh).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == fresh, "docs/reference.md is stale; run this test with BLESS=1");
}

#[test]
fn two_thirds_of_the_rules_are_pure() {
    let rules = opwright(&["list", "patterns"]);
    let count = |kind| rules.lines().filter(|line| line.split_whitespace().last() == Some(kind)).count();
    let counts = ["pure", "mixed", "wrapper", "native"].map(count);
    assert_eq!(counts.iter().sum::<usize>(), rules.lines().count());
    assert!(counts[0] * 3 >= rules.lines().count() * 2 && counts[3] * 5 <= rules.lines().count(), "{counts:?}");
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn llvm_reads_the_defs() {
    assert!(output(Command::new("llvm-tblgen").args(["-I", "defs", "defs/opwright.td"])).contains("def SPIRV_IAddOp"));
}
