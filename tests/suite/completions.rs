//! `opwright completions`.

use std::process::Command;

#[test]
fn every_shell_learns_subcommands_flags_and_passes() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let output = Command::new(env!("CARGO_BIN_EXE_opwright")).args(["completions", shell]).output().unwrap();
        assert!(output.status.success(), "{shell}: {}", String::from_utf8_lossy(&output.stderr));
        let script = String::from_utf8(output.stdout).unwrap();
        for word in ["tblgen", "workgroup-size", "split-input-file", "convert-gpu-to-spirv"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}
