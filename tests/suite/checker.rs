//! The checking device, and what it shares with the CPU: printing, timeouts, addresses and cooperative matrices.
//!
//! Each `tests/run/check/NAME.spv` is `glslang -V --target-env vulkan1.2` of `NAME.comp`, with `-gVS` for `values` and
//! `-g` for the others, so that both forms of debug information are read.

use std::process::Command;
use std::time::Duration;

use opwright::run::{Address, Buffer, Device, Dispatch, Error, Finding, FindingKind, Kernel, Options, Report, Slot};

const ORDERING: &[u8] = include_bytes!("../run/check/ordering.spv");
const VALUES: &[u8] = include_bytes!("../run/check/values.spv");
const ADDRESSES: &[u8] = include_bytes!("../run/check/addresses.spv");
const MATRICES: &[u8] = include_bytes!("../run/check/matrices.spv");

fn slot(binding: u32) -> Slot {
    Slot::new(0, binding)
}

fn findings(outcome: Result<Report, Error>) -> Vec<Finding> {
    match outcome {
        Ok(_) => Vec::new(),
        Err(Error::Findings { findings, .. }) => findings,
        Err(error) => panic!("{error}"),
    }
}

/// What is found in one case of a shader, and its `result` array.
fn run_case(binary: &[u8], case: u32, options: Options, device: Device) -> (Vec<Finding>, Vec<u32>) {
    let kernel = Kernel::new(binary, &options.spec(0, case).subgroup_size(8)).unwrap();
    let mut dispatch = Dispatch::new([4, 1, 1]);
    dispatch.buffers.extend([(slot(0), Buffer::zeroed(512)), (slot(1), Buffer::zeroed(516))]);
    let found = findings(kernel.load(device).unwrap().run(&mut dispatch));
    (found, dispatch.buffers[&slot(1)].as_slice()[1..].to_vec())
}

fn only(binary: &[u8], case: u32, kind: FindingKind, parts: &[&str]) -> Finding {
    let (mut found, _) = run_case(binary, case, Options::new(), Device::Check);
    assert!(found.len() == 1 && found[0].kind == kind, "case {case}: {found:#?}");
    let text = found[0].to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "case {case} lacks {part:?}:\n{text}"));
    found.remove(0)
}

#[test]
fn right_kernels_give_their_results_and_no_findings() {
    let check = |binary, case, expected: fn(u32) -> u32| {
        let expected: Vec<_> = (0..128).map(expected).collect();
        assert_eq!(run_case(binary, case, Options::new(), Device::Check), (vec![], expected), "case {case}");
    };
    check(ORDERING, 0, |g| g ^ 31);
    check(ORDERING, 2, |g| g ^ 31);
    check(ORDERING, 4, |g| if g == 0 { 4 } else { 0 });
    check(ORDERING, 6, |_| 4);
    check(ORDERING, 8, |g| g % 32);
    check(ORDERING, 10, |g| g / 32);
    check(VALUES, 0, |g| if g % 8 < 7 && g % 2 == 1 { g % 32 + 9 } else { 0 });
}

#[test]
fn races_follow_scopes_and_semantics() {
    let race = |case, parts: &[&str]| only(ORDERING, case, FindingKind::DataRace, parts);
    let found =
        race(1, &["ordering.comp:22:5: error: data race", "`data[31]`", "ordering.comp:19:5: note: invocation 31"]);
    assert_eq!(found.count, 128);
    // Its example depends on which workgroup ends last.
    race(3, &["comp:31:", "comp:26:"]);
    race(5, &["`result[0]`", "      result[0] += 1;", "different workgroups"]);
    race(7, &["`flag`", "the scopes of the atomics"]);
    race(9, &["comp:64:", "comp:63:", "atomically writes `lock`"]);
}

#[test]
fn faults_name_their_line_element_and_invocation() {
    use FindingKind::*;
    only(VALUES, 1, Uninitialized, &["values.comp:22:", "decides an address", "`own[1]`", "(64 times)"]);
    only(VALUES, 2, OutOfBounds, &["comp:25:", "invocation (5, 1) of workgroup 0 writes element 4 of `rows[2].cells`"]);
    only(VALUES, 3, Undefined, &["comp:28:", "is stored in `result[31]`", "spirv.ShiftLeftLogical"]);
    only(VALUES, 4, DivergentBarrier, &["comp:31:", "16 of 32 invocations"]);
    only(VALUES, 5, OutOfBounds, &["comp:34:", "writes `result[128]`, but binding 0:1 has 516 bytes"]);
}

fn stops_in_time(device: Device) {
    let (found, _) = run_case(VALUES, 6, Options::new().timeout(Duration::from_millis(300)), device);
    assert!(found.len() == 1 && found[0].kind == FindingKind::Timeout, "{found:?}");
    assert!(found[0].to_string().starts_with("values.comp:37:"), "{}", found[0]);
    assert_eq!(run_case(ORDERING, 0, Options::new().timeout(Duration::from_secs(600)), device).1[0], 31);
}

fn list(shift: u32) -> Dispatch {
    let mut dispatch = Dispatch::new([2, 1, 1]);
    let node = |scale: u32| Buffer::from_slice(&[0, 0, 1, 2, 3, 4].map(|value| value * scale));
    dispatch.buffers.extend([(slot(0), Buffer::zeroed(16)), (slot(1), node(1)), (slot(2), node(10))]);
    dispatch.push_constants = [0, 0, 2, shift].map(u32::to_ne_bytes).concat();
    dispatch.addresses = vec![Address::in_push_constants(0, slot(1)), Address::in_buffer(slot(1), 0, slot(2))];
    dispatch
}

fn follows_addresses_and_prints(device: Device) {
    // SAFETY: the kernel follows only the two addresses that it is given.
    let kernel = Kernel::new(ADDRESSES, &unsafe { Options::new().allow_physical_pointers() }).unwrap();
    let mut dispatch = list(0);
    dispatch.repeat = 2.try_into().unwrap();
    let report = kernel.load(device).unwrap().run(&mut dispatch).unwrap();
    assert_eq!(dispatch.buffers[&slot(0)].as_slice::<u32>(), [11, 22, 33, 44]);
    assert_eq!(dispatch.buffers[&slot(1)].as_slice::<u32>(), [0, 0, 1, 2, 3, 4]);
    let lines: Vec<_> = report.printed.lines().skip(2).collect();
    assert_eq!(
        lines,
        ["1: 0, 2 -0.5", "1: 1, 22 -0.5", "2: 0, 3 -1.0", "2: 1, 33 -1.0", "3: 0, 4 -1.5", "3: 1, 44 -1.5"]
    );
}

fn multiplies_matrices(device: Device) {
    for [m, n, k, lanes] in [[8, 4, 16, 16], [4, 16, 8, 8]] {
        let options = Options::new().spec(0, m).spec(1, n).spec(2, k).spec(3, lanes).subgroup_size(lanes as u32);
        let numbers = |count, step| (0..count).map(|at: usize| (at * step % 23) as i8 - 11).collect::<Vec<_>>();
        let (a, b, mut dispatch) = (numbers(m * k, 5), numbers(k * n, 7), Dispatch::new([1, 1, 1]));
        let buffers = [Buffer::from_slice(&a), Buffer::from_slice(&b), Buffer::zeroed(4 * m * n)];
        dispatch.buffers.extend((0..).map(slot).zip(buffers));
        Kernel::new(MATRICES, &options).unwrap().load(device).unwrap().run(&mut dispatch).unwrap();
        let product =
            |at: usize| (0..k).map(|i| f32::from(a[at / n * k + i]) * f32::from(b[at % n * k + i])).sum::<f32>();
        let expected: Vec<_> = (0..m * n).map(|at| 2.0 * (product(at) + 1.0)).collect();
        assert_eq!(dispatch.buffers[&slot(2)].as_slice::<f32>(), expected);
    }
}

#[test]
fn the_checker_stops_prints_follows_addresses_and_multiplies() {
    [stops_in_time, follows_addresses_and_prints, multiplies_matrices].iter().for_each(|test| test(Device::Check));
}

#[test]
#[ignore = "needs clang"]
fn the_cpu_stops_prints_follows_addresses_and_multiplies() {
    [stops_in_time, follows_addresses_and_prints, multiplies_matrices].iter().for_each(|test| test(Device::Cpu));
}

#[test]
fn physical_pointers_stay_in_their_buffers() {
    let kernel = Kernel::new(ADDRESSES, &Options::new().check_physical_pointers()).unwrap();
    assert!(kernel.load(Device::Cpu).unwrap_err().to_string().contains("--allow-physical-pointers"));
    let mut program = kernel.load(Device::Check).unwrap();
    let found = findings(program.run(&mut list(1)));
    assert!(found[0].to_string().contains("reads byte 24 of binding 0:1"), "{}", found[0]);

    let mut dispatch = list(0);
    dispatch.addresses.pop();
    assert!(findings(program.run(&mut dispatch))[0].to_string().contains("which is in no buffer"));
    dispatch.addresses.push(Address::in_push_constants(12, slot(2)));
    assert!(program.run(&mut dispatch).unwrap_err().to_string().contains("does not fit the 16 bytes"));
}

/// The exit code, standard output and standard error.
fn opwright(arguments: &str, folder: &std::path::Path) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
    let output = command.args(arguments.split(' ')).current_dir(folder).env("PATH", "").env_remove("OPWRIGHT_CLANG");
    let (output, text) = (output.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_launched_kernel_prints_and_is_checked_without_clang() {
    let program = r#"func.func @main() {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %data = memref.alloc() : memref<2xindex>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %two, %gy = %one, %gz = %one)
             threads(%t, %ty, %tz) in (%sx = %two, %sy = %one, %sz = %one) {
    gpu.printf "%d.%d ", %b, %t : index, index
    memref.store %b, %data[%t] : memref<2xindex>
    gpu.terminator
  }
  return
}"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.mlir"), program).unwrap();
    let (code, printed, errors) = opwright("run p.mlir --function main --device check", folder.path());
    assert_eq!((code, &*printed), (Some(1), "0.0 0.1 1.0 1.1 "), "{errors}");
    assert!(errors.contains("p.mlir:8:5: error: data race"), "{errors}");
    assert!(opwright("run p.mlir --function main", folder.path()).2.contains("`--device check` needs none"));
}

#[test]
#[ignore = "needs clang"]
fn a_gpu_kernel_prints_on_the_cpu_though_an_argument_is_unused() {
    let text = r#"gpu.module @m {
  gpu.func @main(%unused: memref<4xi32>) kernel attributes {known_block_size = array<i32: 3, 1, 1>} {
    %t = gpu.thread_id x
    gpu.printf "<%d>", %t : index
    gpu.return
  }
}"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.mlir"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
    let output = command.args(["run", "k.mlir"]).current_dir(folder.path()).output().unwrap();
    assert_eq!(output.stdout, b"<0><1><2>", "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs glslang"]
fn the_manual_goes_from_a_race_to_its_fix() {
    let (page, folder) = (include_str!("../../docs/checking-kernels.md"), tempfile::tempdir().unwrap());
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    std::fs::write(folder.path().join("data.bin"), [1; 1024]).unwrap();
    let run = |shader: &str| {
        std::fs::write(folder.path().join("reverse.comp"), shader).unwrap();
        let lines: Vec<_> = block("console").lines().map(|line| line.split_once(' ').unwrap().1).collect();
        let mut glslang = Command::new("glslang");
        assert!(
            glslang.args(lines[0].split(' ').skip(1)).current_dir(folder.path()).output().unwrap().status.success()
        );
        opwright(lines[1].strip_prefix("opwright ").unwrap(), folder.path())
    };
    assert_eq!(run(block("glsl")), (Some(1), String::new(), block("text").into()));
    let fixed = block("glsl").replace("  data[g] =", "  barrier();\n  data[g] =");
    assert_eq!(run(&fixed), (Some(0), String::new(), String::new()));
}
