use std::fs;
use std::path::Path;
use std::process::Command;

use super::*;
use crate::run::{Buffer, Dispatch, Options, Slot};

const ADD_IR: &str = include_str!("../../../tests/run/add.ll");

fn add_kernel() -> Kernel {
    Kernel::new(include_bytes!("../../../tests/run/add.spv"), &Options::new()).unwrap()
}

#[test]
#[ignore = "needs clang"]
fn each_workgroup_runs_once_and_stray_accesses_are_reported() {
    let kernel = add_kernel();
    // SAFETY: add.ll implements add.spv.
    let program =
        unsafe { Program::load(&kernel, &[ADD_IR.into()], lower(&kernel).unwrap().1, &Cache::at(None).unwrap()) }
            .unwrap();
    for (groups, touched, is_stray) in
        [([0, 5, 5], 0, false), ([1, 1, 1], 1, false), ([7, 11, 13], 1001, false), ([2000, 1, 1], 1024, true)]
    {
        let mut dispatch = Dispatch::new(groups);
        dispatch.buffers.insert(Slot::new(0, 0), Buffer::from_slice(&[1u32; 1024]));
        dispatch.push_constants = 5u32.to_ne_bytes().into();
        dispatch.repeat = 3.try_into().unwrap();
        let report = program.run(&kernel, dispatch.bind(&kernel)).unwrap();

        let expected: Vec<u32> = (0..1024).map(|index| if index < touched { 6 } else { 1 }).collect();
        assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<u32>(), expected);
        let warning = "out-of-bounds access to binding 0:0 \"Data\": reads gave zero and writes were dropped";
        let warnings: Vec<_> = report.stray_accesses.iter().map(ToString::to_string).collect();
        assert_eq!(warnings, is_stray.then_some(warning).as_slice());
    }
}

#[test]
#[ignore = "needs clang"]
fn a_c_program_links_a_kernel_through_its_header() {
    let mut interface = add_kernel().interface().clone();
    interface.entry_points[0].bindings[0].name = Some("*/ not C ??/\n".into());
    let host = r#"
        #include "kernel.h"
        #include "kernel.h"
        int main(void) {
          _Alignas(64) uint32_t data[2] = {1, 2}, amount = 40, scratch, flags[2] = {0};
          opwright_buffer buffer = {data, sizeof data};
          opwright_binding binding = {&buffer, 1};
          opwright_dispatch dispatch = {&binding, &amount, {3, 1, 1}, 0};
          opwright_kernel_main.run(&dispatch, 1, 3, &scratch, flags);
          return !(data[0] == 1 && data[1] == 42 && flags[0] & OPWRIGHT_STRAY_WRITE && opwright_kernel_main.scratch_size == 4);
        }"#;
    let folder = tempfile::tempdir().unwrap();
    let header = crate::target::abi::header(&interface, DEFAULT_PREFIX);
    for (name, text) in [("host.c", host), ("kernel.h", &header), ("kernel.ll", ADD_IR)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let arguments = ["-Wall", "-Werror", "-Wno-override-module", "host.c", "kernel.ll", "-o", "host"];
    assert!(
        Command::new(Clang::find().unwrap().path()).current_dir(&folder).args(arguments).status().unwrap().success()
    );
    assert!(Command::new(folder.path().join("host")).status().unwrap().success());
}

#[test]
#[cfg(unix)]
fn the_newest_versioned_clang_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let find = || Clang::find_in(folder.path().as_os_str(), None).map(|clang| clang.path().to_owned());
    assert!(find().unwrap_err().to_string().contains("apt install clang"));
    for name in ["clang-9", "clang-22", "clang-18", "clang-format-23", "clangd-24"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    std::os::unix::fs::symlink("clang-9", folder.path().join("clang")).unwrap();
    assert_eq!(find().unwrap(), folder.path().join("clang-22"));
}

/// The entry for `key`, and whether it had to be built.
fn fetch(folder: &Path, key: &[u8]) -> (std::path::PathBuf, bool) {
    let mut built = false;
    let entry = Cache::at(Some(folder)).unwrap().get_or_build(&[key], |workspace| {
        built = true;
        fs::write(workspace.join("file"), "code").unwrap();
        Ok(workspace.join("file"))
    });
    (entry.unwrap(), built)
}

#[test]
#[cfg(unix)]
fn the_cache_reuses_only_intact_private_entries() {
    use std::os::unix::fs::PermissionsExt;

    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("cache");
    let (entry, built) = fetch(&folder, b"a");
    assert!(built && !fetch(&folder, b"a").1 && fetch(&folder, b"b").1);
    fs::write(&entry, "cod").unwrap();
    assert!(fetch(&folder, b"a").1 && !fetch(&folder, b"a").1);
    for open in [&folder, root.path()] {
        fs::set_permissions(open, PermissionsExt::from_mode(0o777)).unwrap();
        let (elsewhere, built) = fetch(&folder, b"a");
        assert!(built && !elsewhere.starts_with(&root));
        fs::set_permissions(open, PermissionsExt::from_mode(0o700)).unwrap();
    }
}

#[test]
fn the_folder_of_a_killed_compile_is_removed_and_that_of_a_running_one_is_not() {
    let root = tempfile::tempdir().unwrap();
    let (folder, left) = (root.path().join("cache"), root.path().join("cache/opwright-killed"));
    fetch(&folder, b"a");
    fs::create_dir(&left).unwrap();
    fs::write(left.join("kernel.ll"), "").unwrap();
    assert!(!fetch(&folder, b"a").1 && !left.exists());
    let outer = Cache::at(Some(&folder)).unwrap().get_or_build(&[b"b"], |workspace| {
        fetch(&folder, b"c");
        fs::write(workspace.join("file"), "code").unwrap();
        Ok(workspace.join("file"))
    });
    assert!(outer.unwrap().exists());
}
