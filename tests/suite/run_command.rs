//! `opwright run`, as a user calls it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The command that runs `add.spv` in `folder`, where it finds `in.bin` and `push.bin`.
fn add_command(folder: &Path, device: &str, arguments: &str) -> Command {
    fs::write(folder.join("in.bin"), [1u32, 2, 3].map(u32::to_ne_bytes).as_flattened()).unwrap();
    fs::write(folder.join("push.bin"), 10u32.to_ne_bytes()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
    command.args(["run", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run/add.spv"), "--device", device]);
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

/// Runs it on Vulkan, and returns the exit code and all that was printed.
fn run_add(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let output = add_command(folder, "vulkan", arguments).output().unwrap();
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
fn the_caller_works_alone_if_no_thread_starts() {
    let folder = tempfile::tempdir().unwrap();
    let mut command =
        add_command(folder.path(), "check", "--groups 1,2 --buffer 0=in.bin --push push.bin --output 0=out.bin");
    let output = command.env("RUST_MIN_STACK", (usize::MAX / 2).to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), [11u32, 12, 3].map(u32::to_ne_bytes).concat());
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

#[test]
fn a_file_of_another_dtype_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let opwright = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
        String::from_utf8(command.args(arguments.split(' ')).current_dir(&folder).output().unwrap().stderr).unwrap()
    };
    for (element, descr, size, input, warning) in [
        ("f32", "<f8", 8, "k.mlir", Some("a.npy holds float64, but binding 0:0 holds f32")),
        ("f32", "<i4", 4, "k.spv", Some("a.npy holds int32, but binding 0:0 holds f32")),
        ("i32", "<i8", 8, "k.spv", Some("a.npy holds int64, but binding 0:0 holds u32")),
        ("i8", "<i4", 4, "k.mlir", Some("convert it to int8")),
        ("index", "<i8", 8, "k.mlir", Some("convert it to int32")),
        ("i8", "|i1", 1, "k.spv", None),
        ("i32", "<u4", 4, "k.mlir", None),
        ("f32", "|u1", 1, "k.mlir", None),
    ] {
        let kernel = format!(
            "gpu.module @m {{ gpu.func @k(%a: memref<4x{element}>, %x: {element}) kernel {{
               %i = gpu.thread_id x
               memref.store %x, %a[%i] : memref<4x{element}>
               gpu.return }} }}"
        );
        let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': (16,), }}\n");
        let file = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &vec![0; 16 * size]].concat();
        fs::write(folder.path().join("k.mlir"), kernel).unwrap();
        fs::write(folder.path().join("a.npy"), file).unwrap();
        assert_eq!(opwright("compile k.mlir --workgroup-size 4 --target-env vulkan1.1 -o k.spv"), "");
        // The second buffer is missing, so no device is needed.
        let said = opwright(&format!("run {input} --workgroup-size 4 --target-env vulkan1.1 --buffer 0=a.npy"));
        assert!(said.contains("no buffer was given for binding 0:1"), "{said}");
        assert!(warning.map_or(!said.contains("warning"), |words| said.contains(words)), "{element}, {descr}: {said}");
    }
}
