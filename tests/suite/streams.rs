//! What the command does when its output cannot be written.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

const KERNEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kernels/vector_add.mlir");

fn status_and_errors(arguments: &[&str], output: impl Into<Stdio>) -> (Option<i32>, String) {
    let done = Command::new(env!("CARGO_BIN_EXE_opwright")).args(arguments).stdout(output).output().unwrap();
    (done.status.code(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    // More than a pipe holds, so it fails even if a process that another test starts has the reader for a moment.
    let (_, writer) = std::io::pipe().unwrap();
    let (status, errors) = status_and_errors(&["list", "patterns"], writer);
    assert!(status == Some(1) && !errors.contains("error"), "{status:?} {errors}");
}

#[test]
fn a_full_disk_is_an_error() {
    for command in ["opt", "compile"] {
        let (status, errors) = status_and_errors(&[command, KERNEL, "-o", "/dev/full"], Stdio::null());
        assert_eq!(status, Some(1));
        assert!(errors.starts_with("/dev/full: error: cannot write it"), "{errors}");
    }
}

#[test]
fn a_failure_leaves_the_old_output() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("an old file.spv");
    std::fs::write(&old, "old").unwrap();
    let arguments = ["compile", KERNEL, "--module", "absent", "-o", old.to_str().unwrap()];
    assert_eq!(status_and_errors(&arguments, Stdio::null()).0, Some(1));
    assert_eq!(std::fs::read(&old).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}
