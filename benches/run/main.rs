//! Times compute shaders on the CPU device beside the Vulkan device, after checking that their results agree.
//!
//! `cargo bench --bench run -- [NAME]...` prints a Markdown table. It needs `glslang`, `clang` and a Vulkan driver.
//! With `--check` it times the checking device instead, and with `--oclgrind` that beside `oclgrind-kernel`.

mod cases;

use cases::{CASES, Case};
use opwright::run::{Buffer, Device, Kernel, Options};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const RUNS: NonZeroU32 = NonZeroU32::new(7).unwrap();

/// Runs a command to its end, and returns the milliseconds that it took.
fn finish(command: &mut Command) -> Outcome<f64> {
    let (name, start) = (command.get_program().display().to_string(), Instant::now());
    let done = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if !done.status.success() {
        return Err(format!("{name} failed: {}", String::from_utf8_lossy(&[done.stdout, done.stderr].concat())).into());
    }
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// The median milliseconds of a dispatch, and its result.
fn time(case: &Case, kernel: &Kernel, device: Device) -> Outcome<(f64, Buffer)> {
    let mut dispatch = (case.dispatch)();
    dispatch.repeat = RUNS;
    let report = kernel.load(device)?.run(&mut dispatch)?;
    let (_, result) = dispatch.buffers.pop_last().ok_or("no buffer")?;
    Ok((report.median.as_secs_f64() * 1e3, result))
}

fn agree(case: &Case, ours: &Buffer, theirs: &Buffer) -> bool {
    if !case.floats {
        return ours.as_slice::<u32>() == theirs.as_slice::<u32>();
    }
    let close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-3 * b.abs() + 1e-5;
    ours.as_slice().iter().zip(theirs.as_slice()).all(close)
}

/// The milliseconds from the file to the result of one workgroup, as a process: with an empty cache, and again.
fn first_result(case: &Case, binary: &Path, folder: &Path) -> Outcome<[f64; 2]> {
    let dispatch = (case.dispatch)();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opwright"));
    command.arg("run").arg(binary).args(["--groups", "1"]).current_dir(folder);
    command.env("OPWRIGHT_CACHE_DIR", folder.join("cache"));
    for (slot, buffer) in &dispatch.buffers {
        let (file, bytes) = (format!("{}.bin", slot.binding), buffer.as_slice::<u8>());
        std::fs::write(folder.join(&file), &bytes[..bytes.len().min(1 << 16)])?;
        command.args(["--buffer", &format!("{}={file}", slot.binding)]);
    }
    if !dispatch.push_constants.is_empty() {
        std::fs::write(folder.join("push.bin"), &dispatch.push_constants)?;
        command.args(["--push", "push.bin"]);
    }
    Ok([finish(&mut command)?, finish(&mut command)?])
}

fn compile(case: &Case, folder: &Path) -> Outcome<(PathBuf, Kernel)> {
    let source = format!("{}/benches/run/shaders/{}.comp", env!("CARGO_MANIFEST_DIR"), case.name);
    let binary = folder.join("shader.spv");
    finish(Command::new("glslang").args(["-V", "--target-env", "vulkan1.2", &source, "-o"]).arg(&binary))?;
    let kernel = Kernel::new(&std::fs::read(&binary)?, &Options::new())?;
    Ok((binary, kernel))
}

fn check(names: &[String]) -> Outcome<()> {
    println!("| Shader | Vulkan, ms | Checked, ms | Times slower |\n|---|--:|--:|--:|");
    for case in CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| name == case.name)) {
        let (_, kernel) = compile(case, tempfile::tempdir()?.path())?;
        let ((theirs, expected), (ours, result)) =
            (time(case, &kernel, Device::Vulkan)?, time(case, &kernel, Device::Check)?);
        if !agree(case, &result, &expected) {
            return Err(format!("{}: the devices disagree", case.name).into());
        }
        println!("| {} | {theirs:.1} | {ours:.0} | {:.0} |", case.name, ours / theirs);
    }
    Ok(())
}

/// Whole processes, on a kernel that is written in both languages, looking for races and uninitialized values.
fn beside_oclgrind(_: &[String]) -> Outcome<()> {
    const NUMBERS: u32 = 1 << 19;
    println!("| Kernel | Oclgrind, ms | Checked, ms | Times faster |\n|---|--:|--:|--:|");
    for (name, groups) in [("saxpy", NUMBERS / 256), ("reduce", NUMBERS / 1024)] {
        let (folder, case) = (tempfile::tempdir()?, CASES.iter().find(|case| case.name == name).ok_or("no such case")?);
        let (folder, source) = (folder.path(), format!("{}/benches/run/shaders/{name}.cl", env!("CARGO_MANIFEST_DIR")));
        let buffers = format!("<size={} float fill=1>\n", 4 * NUMBERS).repeat(2);
        let plan = format!("kernel.cl\n{name}\n{} 1 1\n256 1 1\n{buffers}<size=4 uint> {NUMBERS}\n", groups * 256);
        std::fs::copy(source, folder.join("kernel.cl"))?;
        std::fs::write(folder.join("kernel.sim"), plan)?;
        std::fs::write(folder.join("ones.bin"), 1f32.to_ne_bytes().repeat(NUMBERS as usize))?;
        std::fs::write(folder.join("push.bin"), [NUMBERS.to_ne_bytes(), 1.5f32.to_ne_bytes()].concat())?;
        let (mut theirs, mut ours) = (Command::new("oclgrind-kernel"), Command::new(env!("CARGO_BIN_EXE_opwright")));
        theirs.args(["--data-races", "--uninitialized", "kernel.sim"]);
        ours.arg("run").arg(compile(case, folder)?.0).args(["--device", "check", "--groups", &groups.to_string()]);
        ours.args(["--buffer", "0=ones.bin", "--buffer", "1=ones.bin", "--push", "push.bin"]);
        let (theirs, ours) = (finish(theirs.current_dir(folder))?, finish(ours.current_dir(folder))?);
        println!("| {name} | {theirs:.0} | {ours:.0} | {:.0} |", theirs / ours);
    }
    Ok(())
}

fn run(names: &[String]) -> Outcome<()> {
    println!("| Shader | Vulkan, ms | CPU, ms | Times faster | First result, ms | Cached, ms |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut logarithms = Vec::new();
    for case in CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| name == case.name)) {
        let folder = tempfile::tempdir()?;
        let (binary, kernel) = compile(case, folder.path())?;
        let ((theirs, expected), (ours, result)) =
            (time(case, &kernel, Device::Vulkan)?, time(case, &kernel, Device::Cpu)?);
        if !agree(case, &result, &expected) {
            return Err(format!("{}: the devices disagree", case.name).into());
        }
        let [cold, cached] = first_result(case, &binary, folder.path())?;
        println!("| {} | {theirs:.1} | {ours:.1} | {:.1} | {cold:.0} | {cached:.0} |", case.name, theirs / ours);
        logarithms.push((theirs / ours).ln());
    }
    if logarithms.is_empty() {
        return Err(format!("the shaders are {}", CASES.map(|case| case.name).join(", ")).into());
    }
    println!("| Geometric mean | | | {:.1} | | |", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
    Ok(())
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, unoptimized and without the flag.
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let run = if has("--check") {
        check
    } else if has("--oclgrind") {
        beside_oclgrind
    } else {
        run
    };
    match has("--bench").then(|| run(&names)) {
        Some(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
