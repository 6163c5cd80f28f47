//! `opwright run`, as a user calls it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs `add.spv` in `folder`, and returns the exit code and all that was printed.
fn run_add(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    fs::write(folder.join("in.bin"), [1u32, 2, 3].map(u32::to_ne_bytes).as_flattened()).unwrap();
    fs::write(folder.join("push.bin"), 10u32.to_ne_bytes()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
    command.args(["run", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run/add.spv"), "--device", "vulkan"]);
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
#[ignore = "needs a Vulkan device"]
fn repeats_start_from_the_same_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "--groups 1,2 --buffer 0=in.bin --push push.bin --output 0=out.bin --output 0:0=out.npy --repeat 3";
    let (code, printed) = run_add(folder.path(), arguments);
    assert!(code == Some(0) && printed.starts_with("median dispatch: "), "{printed}");
    let expected = [11u32, 12, 3].map(u32::to_ne_bytes).concat();
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), expected);
    let npy = fs::read(folder.path().join("out.npy")).unwrap();
    assert!(npy.starts_with(b"\x93NUMPY") && npy.ends_with(&expected));
}

#[test]
fn bad_arguments_are_named_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, code, cause) in [
        ("--buffer 0=in.bin --output 0=out.bin", 1, "needs 4 bytes of push constants"),
        ("--push push.bin --output 0=out.bin", 1, "no buffer was given for binding 0:0"),
        ("--buffer 0=in.bin --push push.bin --output 1=out.bin", 1, "needs a --buffer 0:1"),
        ("--buffer 0=in.bin --buffer 0:0=in.bin", 1, "given twice"),
        ("--buffer 0=absent.npy", 1, "cannot read absent.npy"),
        ("--buffer in.bin", 2, "such as 0=in.npy"),
        ("--groups 1,2,3,4", 2, "three dimensions"),
    ] {
        let (found, printed) = run_add(folder.path(), arguments);
        assert!(found == Some(code) && printed.contains(cause), "{arguments}: {printed}");
        assert!(!folder.path().join("out.bin").exists());
    }
}
