//! Times compute shaders on the CPU device beside the Vulkan device, after checking that their results agree.
//!
//! `cargo bench --bench run -- [NAME]...` prints a Markdown table. It needs `glslang`, `clang` and a Vulkan driver.

mod cases;

use cases::{CASES, Case};
use opwright::run::{Buffer, Device, Kernel, Options};
use std::num::NonZeroU32;
use std::path::Path;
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

fn run(names: &[String]) -> Outcome<()> {
    println!("| Shader | Vulkan, ms | CPU, ms | Times faster | First result, ms | Cached, ms |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut logarithms = Vec::new();
    for case in CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| name == case.name)) {
        let folder = tempfile::tempdir()?;
        let source = format!("{}/benches/run/shaders/{}.comp", env!("CARGO_MANIFEST_DIR"), case.name);
        let binary = folder.path().join("shader.spv");
        finish(Command::new("glslang").args(["-V", "--target-env", "vulkan1.2", &source, "-o"]).arg(&binary))?;
        let kernel = Kernel::new(&std::fs::read(&binary)?, &Options::new())?;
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
    match flags.iter().any(|flag| flag == "--bench").then(|| run(&names)) {
        Some(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
