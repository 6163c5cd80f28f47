//! Times the kernels that are made from `linalg` beside those of MLIR's stock passes, a handwritten shader, and NumPy.
//!
//! `cargo bench --bench programs -- [NAME]...` prints a Markdown table. It needs `mlir-opt`, `glslang`, `clang`, a Vulkan
//! driver and `python3` with NumPy. A program repeats its work as often as its first argument says, and its last is the result.

use opwright::interpret::Array;
use opwright::ir::Type;
use opwright::run::{self, Buffer, Device, Dispatch, Kernel, Options, Slot};
use opwright::{pipeline, text};
use std::process::{Command, ExitCode};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const STOCK: &str = "--pass-pipeline=builtin.module(func.func(convert-linalg-to-parallel-loops,gpu-map-parallel-loops),\
    convert-parallel-loops-to-gpu,canonicalize,gpu-launch-sink-index-computations,gpu-kernel-outlining,lower-affine,canonicalize,cse)";

struct Case {
    name: &'static str,
    shapes: &'static [&'static [usize]],
    /// The shader, its workgroups and its push constants.
    shader: (&'static str, [u32; 3], &'static [u32]),
    /// On the arrays `a` and `b`.
    numpy: &'static str,
}

const CASES: [Case; 4] = [
    Case {
        name: "matmul",
        shapes: &[&[1024, 1024], &[1024, 1024], &[1024, 1024]],
        shader: ("shaders/matmul", [4, 128, 1], &[]),
        numpy: "a @ b",
    },
    Case {
        name: "softmax",
        shapes: &[&[4096, 4096], &[4096, 4096]],
        shader: ("../run/shaders/softmax", [4096, 1, 1], &[4096]),
        numpy: "(e := np.exp(a - a.max(1, keepdims=True))) / e.sum(1, keepdims=True)",
    },
    Case {
        name: "convolution",
        shapes: &[&[1, 58, 58, 64], &[3, 3, 64, 64], &[1, 56, 56, 64]],
        shader: ("shaders/convolution", [7, 56, 1], &[]),
        numpy: "np.tensordot(np.lib.stride_tricks.sliding_window_view(a, (3, 3), (1, 2)), b, ((4, 5, 3), (0, 1, 2)))",
    },
    Case {
        name: "chain",
        shapes: &[&[2048, 2048], &[2048, 2048], &[2048, 2048]],
        shader: ("shaders/chain", [16384, 1, 1], &[]),
        numpy: "np.square(a * b + a) - b",
    },
];

fn output(command: &mut Command) -> Outcome<String> {
    let name = command.get_program().display().to_string();
    let done = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if !done.status.success() {
        return Err(format!("{name} failed: {}", String::from_utf8_lossy(&[done.stdout, done.stderr].concat())).into());
    }
    Ok(String::from_utf8(done.stdout)?)
}

/// The milliseconds that one more trip takes, and the result.
fn program(source: &str, arrays: &[Array], device: Device) -> Outcome<(f64, Vec<f32>)> {
    let context = pipeline::context();
    let mut module = text::parse(&context, "program.mlir", source, Default::default())?;
    pipeline::lower_program(&context, &mut module)?;
    let mut interpreter = run::interpreter(&context, &module, device, &Default::default(), &Options::new());
    let mut arguments = [&arrays[..1], arrays].concat();
    let mut time = |trips: i64| -> Outcome<f64> {
        arguments[0] = Array::new(Type::INDEX, &[], &[trips])?;
        let start = Instant::now();
        interpreter.call("main", &mut arguments)?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    // The first call compiles. Beside a trip of seconds, that and the copies are nothing.
    let mut each = time(1)?;
    if each < 5e3 {
        let once = time(1)?.min(time(1)?);
        let more = (1e3 / once).clamp(2.0, 20.0).round();
        each = (time(1 + more as i64)?.min(time(1 + more as i64)?) - once) / more;
    }
    Ok((each, arguments[arrays.len()].to_vec()))
}

fn shader(case: &Case, binary: &[u8], arrays: &[Array], device: Device) -> Outcome<(f64, Vec<f32>)> {
    let mut dispatch = Dispatch::new(case.shader.1);
    dispatch.push_constants = case.shader.2.iter().flat_map(|word| word.to_ne_bytes()).collect();
    dispatch.buffers.extend((0..).zip(arrays).map(|(at, array)| (Slot::new(0, at), Buffer::from_slice(array.bytes()))));
    dispatch.repeat = 5.try_into()?;
    let report = Kernel::new(binary, &Options::new())?.load(device)?.run(&mut dispatch)?;
    Ok((report.median.as_secs_f64() * 1e3, dispatch.buffers.pop_last().ok_or("no buffer")?.1.as_slice().to_vec()))
}

fn run(names: &[String]) -> Outcome<()> {
    println!(
        "| Program | Device | Ours, ms | MLIR's stock route, ms | Shader, ms | NumPy, ms |\n|---|---|--:|--:|--:|--:|"
    );
    for case in CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| name == case.name)) {
        let (root, folder) = (concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs"), tempfile::tempdir()?);
        let (path, binary) = (format!("{root}/linalg/{}.mlir", case.name), folder.path().join("shader.spv"));
        let sources = [std::fs::read_to_string(&path)?, output(Command::new("mlir-opt").args([STOCK, &path]))?];
        let glsl = format!("{root}/{}.comp", case.shader.0);
        output(Command::new("glslang").args(["-V", "--target-env", "vulkan1.2", &glsl, "-o"]).arg(&binary))?;
        let script = format!(
            "import numpy as np, timeit\na, b = (np.random.rand(*shape).astype('f4') for shape in {:?})\n\
             print(round(min(timeit.repeat(lambda: {}, number=1)) * 1e3, 1))",
            &case.shapes[..2],
            case.numpy
        );
        let numpy = output(Command::new("python3").args(["-c", &script]))?;
        let array = |shape: &&[usize]| {
            let numbers = (0..shape.iter().product::<usize>()).map(|at| (at.wrapping_mul(at) % 1009) as f32 / 1009.0);
            Array::new(Type::F32, shape, &numbers.collect::<Vec<_>>())
        };
        let arrays = case.shapes.iter().map(array).collect::<Result<Vec<_>, _>>()?;
        for device in [Device::Cpu, Device::Vulkan] {
            let (ours, stock) = (program(&sources[0], &arrays, device)?, program(&sources[1], &arrays, device)?);
            let by_hand = shader(case, &std::fs::read(&binary)?, &arrays, device)?;
            let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-3 * b.abs() + 1e-6;
            if ![&stock.1, &by_hand.1].iter().all(|other| ours.1.iter().zip(*other).all(is_close)) {
                return Err(format!("{}: the results differ on {device:?}", case.name).into());
            }
            println!(
                "| {} | {device:?} | {:.1} | {:.0} | {:.1} | {} |",
                case.name,
                ours.0,
                stock.0,
                by_hand.0,
                numpy.trim()
            );
        }
    }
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
