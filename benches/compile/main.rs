//! Times the `opwright` command beside MLIR's tools, and against itself on ten times the input.
//!
//! `cargo bench --bench compile -- [peer | growth] [NAME]...` prints Markdown tables. The names select jobs for `peer`
//! and shapes for `growth`. `peer` needs GNU `time`, and MLIR 22 in `$LLVM_BIN`.

mod kernels;
mod process;
mod shapes;

use process::{Outcome, Process, Time};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const KERNELS: usize = 200;
const RUNS: usize = 5;
const TO_SPIRV: &str = "--pass-pipeline=builtin.module(convert-math-to-spirv,convert-gpu-to-spirv,\
                        spirv.module(spirv-lower-abi-attrs,spirv-update-vce))";
const BARE: &str = "--no-implicit-module";

/// Its name, the subcommand and its arguments, and the input.
struct Job(&'static str, &'static [&'static str], &'static str);

const ONE_KERNEL: Job = Job("one-kernel", &["opt", TO_SPIRV], "one.mlir");
const LOWER: Job = Job("gpu-to-spirv", &["opt", TO_SPIRV], "gpu.mlir");
const SERIALIZE: Job = Job("serialize", &["translate", BARE, "--serialize-spirv"], "spirv.mlir");
const JOBS: [Job; 6] = [
    Job("parse-print", &["opt"], "spirv.mlir"),
    Job("canonicalize", &["opt", "--canonicalize", "--cse"], "gpu.mlir"),
    LOWER,
    Job("spirv-to-llvm", &["opt", "--convert-spirv-to-llvm"], "spirv.mlir"),
    SERIALIZE,
    Job("deserialize", &["translate", BARE, "--deserialize-spirv"], "module.spv"),
];
const TBLGEN: Job = Job("tblgen", &["tblgen", "--dump-json"], "mlir/Dialect/SPIRV/IR/SPIRVOps.td");

fn llvm_bin() -> PathBuf {
    std::env::var_os("LLVM_BIN").map_or("/usr/lib/llvm-22/bin".into(), PathBuf::from)
}

impl Job {
    fn ours(&self, folder: &Path) -> Process {
        let (mut arguments, mut input) = (Vec::from_iter(self.1.iter().map(|&word| word.into())), folder.join(self.2));
        if self.0 == TBLGEN.0 {
            let include = llvm_bin().with_file_name("include");
            arguments.extend(["-I".into(), include.display().to_string()]);
            input = include.join(self.2);
        }
        Process { program: env!("CARGO_BIN_EXE_opwright").into(), arguments, input, output: folder.join("ours") }
    }

    fn theirs(&self, folder: &Path) -> Process {
        let mut process = self.ours(folder);
        let subcommand = process.arguments.remove(0);
        let project = if self.0 == TBLGEN.0 { "llvm" } else { "mlir" };
        Process {
            program: llvm_bin().join(format!("{project}-{subcommand}")),
            output: folder.join("theirs"),
            ..process
        }
    }
}

/// A folder with `gpu`, and with the SPIR-V text and the binary that `tool` makes of it.
fn inputs(gpu: &str, tool: fn(&Job, &Path) -> Process) -> Outcome<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    let path = folder.path();
    std::fs::write(path.join(LOWER.2), gpu)?;
    let lower = tool(&LOWER, path);
    lower.time()?;
    let both = std::fs::read_to_string(&lower.output)?;
    let module = both.find("  spirv.module").map(|start| &both[start..]);
    let module = module.and_then(|rest| Some(&rest[..rest.find("\n  }")? + 4])).ok_or("nothing was lowered")?;
    std::fs::write(path.join(SERIALIZE.2), module)?;
    Process { output: path.join("module.spv"), ..tool(&SERIALIZE, path) }.time()?;
    Ok(folder)
}

/// Refuses a comparison in which the two tools did different amounts of work.
fn check_alike(job: &Job, ours: &Path, theirs: &Path) -> Outcome<()> {
    let amount = |path: &Path| -> Outcome<usize> {
        let bytes = std::fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        // The first word of an `OpFMul`.
        let binary = bytes.chunks(4).filter(|word| *word == [133, 0, 5, 0]).count();
        let marks = ["arith.mulf", "spirv.FMul", "llvm.fmul", "\"!name\""];
        Ok(binary + marks.iter().map(|mark| text.matches(mark).count()).sum::<usize>())
    };
    match (amount(ours)?, amount(theirs)?) {
        (own, other) if other > 0 && own.abs_diff(other) * 50 <= other => Ok(()),
        (own, other) => {
            Err(format!("{}: our output has {own} multiplies or records, and MLIR's {other}", job.0).into())
        }
    }
}

fn peer(wanted: &dyn Fn(&str) -> bool) -> Outcome<()> {
    let folder = inputs(&kernels::mixed(KERNELS), Job::theirs)?;
    std::fs::write(folder.path().join(ONE_KERNEL.2), kernels::mixed(1))?;
    println!("| Job | MLIR, ms | opwright, ms | Times faster | By CPU time | MLIR, MB | opwright, MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for job in [&ONE_KERNEL].into_iter().chain(&JOBS).chain([&TBLGEN]).filter(|job| wanted(job.0)) {
        let (ours, theirs) = (job.ours(folder.path()), job.theirs(folder.path()));
        let (our_memory, their_memory) = (ours.megabytes()?, theirs.megabytes()?);
        check_alike(job, &ours.output, &theirs.output)?;
        let turns = (0..RUNS).map(|_| Ok((ours.time()?, theirs.time()?))).collect::<Outcome<(Vec<_>, Vec<_>)>>()?;
        let (ours, theirs) = (Time::median(&turns.0), Time::median(&turns.1));
        let (faster, by_cpu) = (theirs.wall / ours.wall, theirs.cpu / ours.cpu);
        println!(
            "| {} | {:.0} | {:.1} | {faster:.1} | {by_cpu:.1} | {their_memory:.0} | {our_memory:.0} |",
            job.0, theirs.wall, ours.wall
        );
    }
    Ok(())
}

fn growth(wanted: &dyn Fn(&str) -> bool) -> Outcome<()> {
    println!("CPU time at the full size, and how many times that at a tenth of it.\n");
    println!("| Shape | Size | {} |\n|---|--:|{}", JOBS.map(|job| job.0).join(" | "), "--:|".repeat(JOBS.len()));
    for shape in shapes::SHAPES.iter().filter(|shape| wanted(shape.name)) {
        let small = inputs(&(shape.text)(shape.size / 10), Job::ours)?;
        let large = inputs(&(shape.text)(shape.size), Job::ours)?;
        let cells = JOBS.iter().map(|job| {
            let (small, large) = (job.ours(small.path()), job.ours(large.path()));
            let turns = (0..RUNS).map(|_| Ok((small.time()?, large.time()?)));
            let (small, large): (Vec<_>, Vec<_>) = turns.collect::<Outcome<_>>()?;
            let (small, large) = (Time::median(&small).cpu, Time::median(&large).cpu);
            Ok(format!("{large:.0} ms, {:.1}x", large / small))
        });
        println!("| {} | {} | {} |", shape.name, shape.size, cells.collect::<Outcome<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn run(words: &[String]) -> Outcome<()> {
    let wanted = |name: &str| words.len() < 2 || words[1..].iter().any(|word| word == name);
    match words.first().map(String::as_str) {
        None => peer(&wanted).and_then(|()| growth(&wanted)),
        Some("peer") => peer(&wanted),
        Some("growth") => growth(&wanted),
        Some(other) => Err(format!("expected 'peer' or 'growth', but found '{other}'").into()),
    }
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, unoptimized and without the flag.
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    match flags.iter().any(|flag| flag == "--bench").then(|| run(&words)) {
        Some(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
