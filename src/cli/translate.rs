//! `opwright translate`: between MLIR text and other formats.

use super::{Done, Failure, files};
use crate::ir::Context;
use crate::target::spirv;
use crate::text;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  opwright translate --deserialize-spirv shader.spv -o shader.mlir
  opwright translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv
  opwright opt --convert-spirv-to-llvm shader.mlir | opwright translate --mlir-to-llvmir
  opwright translate --cfg-to-dot kernel.mlir | dot -Tsvg -o kernel.svg";

/// Translate between MLIR text, SPIR-V binaries and LLVM IR, with mlir-translate's flags.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("translation").required(true))]
pub(super) struct TranslateArgs {
    /// The input file
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// From a spirv.module to a SPIR-V binary
    #[arg(long, group = "translation")]
    serialize_spirv: bool,
    /// From a SPIR-V binary to a spirv.module
    #[arg(long, group = "translation")]
    deserialize_spirv: bool,
    /// From the llvm dialect to LLVM IR
    #[arg(long, group = "translation")]
    mlir_to_llvmir: bool,
    /// From MLIR text to a Graphviz graph of each function's control flow
    #[arg(long, group = "translation")]
    cfg_to_dot: bool,
    /// Put no module around the text, which must be one op
    #[arg(long)]
    no_implicit_module: bool,
    /// Accept unknown dialects in their generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Use this many threads, and not one for each core
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: u16,
}

pub(super) fn run(args: &TranslateArgs, context: &mut Context) -> Done {
    context.allow_unregistered(args.allow_unregistered_dialect).set_threads(args.threads.into());
    // The process is about to end, which frees a large module faster than dropping it does.
    if args.deserialize_spirv {
        let input = files::read(&args.input)?;
        let module = spirv::deserialize(context, &input.name, &input.bytes);
        let module = ManuallyDrop::new(module.map_err(|error| Failure::of(&error, context))?);
        return files::write_with(&args.output, &|out| text::write(out, context, &module, Default::default()));
    }
    let module = ManuallyDrop::new(files::read_mlir(&args.input, context)?.parse(context, args.no_implicit_module)?);
    if args.cfg_to_dot {
        return files::write(&args.output, &[text::control_flow_graph(&module)]);
    }
    let output = match args.serialize_spirv {
        true => spirv::serialize(context, &module),
        false => crate::target::llvm::write(context, &module).map(String::into_bytes),
    };
    files::write(&args.output, &[output.map_err(|error| Failure::of(&error, context))?])
}
