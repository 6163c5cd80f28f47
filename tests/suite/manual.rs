//! Runs the commands that the manual shows. Its Rust examples are doctests.

use std::process::Command;

#[test]
fn the_commands_of_the_manual_succeed() {
    let folder = tempfile::tempdir().unwrap();
    let page = include_str!("../../docs/command-line.md");
    let lines: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("$ opwright ")).collect();
    assert!(lines.len() > 5);
    for line in lines {
        let in_package = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/");
        let arguments = line.split(' ').map(|word| word.replace("examples/", in_package));
        let output =
            Command::new(env!("CARGO_BIN_EXE_opwright")).args(arguments).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
