//! `opwright compile`: from a kernel to what a device runs.

use super::{Done, Failure, files};
use crate::ir::{Context, Diagnostic, Module};
use crate::pipeline::{CpuOptions, carry_target, compile_for_cpu, cpu_header};
use crate::target::{abi, llvm, spirv};
use crate::text;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  opwright compile kernel.mlir -o kernel.spv
  opwright compile shader.spv -o shader.ll --subgroup-size 32 --spec 0=128
  opwright compile shader.spv -o shader.h";

/// Compile a kernel to SPIR-V, or to LLVM IR for the CPU.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct CompileArgs {
    /// The kernel, as MLIR text or a SPIR-V binary
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// What to write; by default as the output's extension says: .mlir, .ll, .h, or else SPIR-V
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    #[command(flatten)]
    cpu: CpuArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    Spirv,
    Mlir,
    Llvm,
    Header,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For --emit llvm and --emit header")]
struct CpuArgs {
    /// Compile only this entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Set a specialization constant
    #[arg(long, value_name = "ID=VALUE", value_parser = super::run::parse_spec)]
    spec: Vec<(u32, String)>,
    /// The subgroup size, a power of two from 1 to 64
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// What each exported symbol starts with [default: opwright_kernel_]
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
}

impl CpuArgs {
    fn options(&self) -> CpuOptions {
        CpuOptions {
            entry: self.entry.clone(),
            spec: self.spec.iter().cloned().collect(),
            subgroup_size: self.subgroup_size.unwrap_or(CpuOptions::default().subgroup_size),
            prefix: self.prefix.clone().unwrap_or_else(|| abi::DEFAULT_PREFIX.into()),
        }
    }
}

/// The input as a SPIR-V binary, and the module that it was made from if it was text.
pub(super) fn to_binary(input: files::Input, context: &Context) -> Done<(Vec<u8>, Option<Module>)> {
    if spirv::words::is_spirv(&input.bytes) {
        return Ok((input.bytes, None));
    }
    let module = input.parse(context, false)?;
    Ok((spirv::serialize(context, &module).map_err(|error| Failure::of(&error, context))?, Some(module)))
}

pub(super) fn run(args: &CompileArgs, context: &Context) -> Done {
    let emit = args.emit.unwrap_or(match args.output.extension().and_then(|extension| extension.to_str()) {
        Some("mlir") => Emit::Mlir,
        Some("ll") => Emit::Llvm,
        Some("h") => Emit::Header,
        _ => Emit::Spirv,
    });
    if matches!(emit, Emit::Spirv | Emit::Mlir) && args.cpu != CpuArgs::default() {
        return Err(Failure::Usage("--entry, --spec, --subgroup-size and --prefix need --emit llvm or header".into()));
    }
    let input = files::read(&args.input)?;
    let name = input.name.clone();
    let (binary, source) = to_binary(input, context)?;
    let written = match emit {
        Emit::Spirv => return files::write(&args.output, &[binary]),
        Emit::Mlir => {
            spirv::deserialize(context, &name, &binary).map(|module| text::print(context, &module, Default::default()))
        }
        Emit::Header => cpu_header(&binary, &args.cpu.options()),
        Emit::Llvm => compile_for_cpu(context, &name, &binary, &args.cpu.options()).and_then(|mut module| {
            source.iter().for_each(|source| carry_target(source, &mut module));
            llvm::write(context, &module)
        }),
    };
    let failure = |error: Diagnostic| match error.location() {
        crate::ir::Location::UNKNOWN => Failure::Input(format!("{name}:1:1: error: {error}\n")),
        _ => Failure::of(&error, context),
    };
    files::write(&args.output, &[written.map_err(failure)?])
}
