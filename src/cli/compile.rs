//! `opwright compile`: from a kernel to what a device runs.

use super::dtype::Declared;
use super::{Done, Failure, files};
use crate::conversion::to_kernels::{self, Caller, Described, Field};
use crate::dialect::spirv::{MemoryModel, ModuleOp};
use crate::ir::{Context, Diagnostic, Module, OpClass, OpState};
use crate::pipeline::{
    CompileOptions, CpuOptions, TargetName, carry_target, compile_for_cpu, compile_verified, cpu_header, lower_for_cpu,
};
use crate::target::spirv::Environment;
use crate::target::{abi, llvm, spirv};
use crate::text;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  opwright compile kernel.mlir -o kernel.spv
  opwright compile kernel.mlir --workgroup-size 64 --push-constants --print-interface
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
    /// Print each entry point's bindings, push constants, workgroup size and capabilities as JSON; the compiled
    /// module is then written only with -o
    #[arg(long)]
    print_interface: bool,
    #[command(flatten)]
    kernels: KernelArgs,
    #[command(flatten)]
    cpu: CpuArgs,
}

/// How `gpu` kernels are lowered.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "For gpu kernels")]
pub(super) struct KernelArgs {
    /// For input with no spirv.target_env: vulkan1.1, vulkan1.2, vulkan1.3, opencl or opencl32 [default: vulkan1.2]
    #[arg(long, value_name = "NAME")]
    target_env: Option<TargetName>,
    /// For kernels that state none, and whose launches give none; a missing dimension is 1
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = super::values::parse_groups)]
    workgroup_size: Option<[u32; 3]>,
    /// Pass scalar arguments as push constants, and not each in a buffer
    #[arg(long)]
    push_constants: bool,
    /// Make `index` 64 bits wide
    #[arg(long)]
    use_64bit_index: bool,
    /// Compile only this gpu.module
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// Give up IEEE's NaNs, infinities, signed zeros and unfused arithmetic, for speed
    #[arg(long)]
    fast_math: bool,
    /// Accept unknown dialects and ops outside the kernels, in their generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl KernelArgs {
    /// Whose rules SPIR-V that was given as such must keep.
    fn environment(&self) -> Environment {
        match self.target_env {
            Some(TargetName::Vulkan1_1) => Environment::Vulkan(1),
            Some(TargetName::Vulkan1_2) => Environment::Vulkan(2),
            Some(TargetName::Vulkan1_3) => Environment::Vulkan(3),
            _ => Environment::Portable,
        }
    }

    /// Sets what the context accepts.
    pub(super) fn configure(&self, context: &mut Context) {
        if self.allow_unregistered_dialect {
            context.allow_unregistered(true).add_data(&text::AllowUnknownOps);
        }
    }

    pub(super) fn options(&self) -> CompileOptions {
        CompileOptions {
            target: self.target_env.unwrap_or_default(),
            workgroup_size: self.workgroup_size,
            push_constants: self.push_constants,
            use_64bit_index: self.use_64bit_index,
            module: self.module.clone(),
            fast_math: self.fast_math,
        }
    }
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
    #[arg(long, value_name = "ID=VALUE", value_parser = super::values::parse_spec)]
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

/// What a text input has been compiled to.
pub(super) struct Lowered {
    pub module: Module,
    pub declared: Declared,
    described: Vec<Described>,
    /// An empty module with the target that the input names.
    target: Module,
}

/// The input as a valid SPIR-V binary, and if it was text, as a module with its locations.
pub(super) fn to_binary(
    input: files::Input,
    kernels: &KernelArgs,
    context: &Context,
) -> Done<(Vec<u8>, Option<Lowered>)> {
    if spirv::words::is_spirv(&input.bytes) {
        let refusal = |error| Failure::Input(format!("{}:1:1: error: {error}\n", input.name));
        spirv::validate_in(Some(context), &input.bytes, kernels.environment()).map_err(refusal)?;
        return Ok((input.bytes, None));
    }
    let mut module = input.parse(context, false)?;
    let described = to_kernels::lower(&mut module, Caller::Outside).map_err(|error| Failure::of(&error, context))?;
    let mut state = OpState::of(module.root, &module.holder);
    let mut root = Module::build(module.root.location(&module.holder), |builder| builder.insert(&mut state));
    carry_target(&module, &mut root);
    let declared = Declared::of(&module, &kernels.options());
    let module = compile_verified(context, module, &kernels.options()).map_err(|error| Failure::of(&error, context))?;
    if spirv::modules(&module.holder).is_empty() {
        let text =
            "has no kernel to compile: no gpu.module or spirv.module, and no loop or linalg op that a kernel can run";
        return Err(Failure::of(&module.root.error(text, &module.holder), context));
    }
    // Only lowered kernels are not inside a `builtin.module`.
    let environment = match ModuleOp::cast(module.root, &module.holder).map(|root| root.memory_model(&module.holder)) {
        Some(MemoryModel::OpenCL) => Environment::Portable,
        Some(_) => Environment::Vulkan(3),
        None => kernels.environment(),
    };
    let binary = spirv::serialize_valid(context, &module, environment).map_err(|error| Failure::of(&error, context))?;
    Ok((binary, Some(Lowered { module, declared, described, target: root })))
}

/// The arguments that hold a number of the layout of a memref, as JSON.
fn layouts(described: &[Described]) -> Vec<String> {
    let object = |Described { module, kernel, argument, memref, field }: &Described| {
        let [module, kernel] = [module, kernel].map(|name| serde_json::json!(name.as_str()));
        let holds = match field {
            Field::Offset => r#""offset""#.to_owned(),
            Field::Size(axis) => format!(r#""size", "dimension": {axis}"#),
            Field::Stride(axis) => format!(r#""stride", "dimension": {axis}"#),
        };
        format!(
            r#"{{"module": {module}, "kernel": {kernel}, "argument": {argument}, "of": {memref}, "holds": {holds}}}"#
        )
    };
    described.iter().map(object).collect()
}

pub(super) fn run(args: &CompileArgs, context: &mut Context) -> Done {
    args.kernels.configure(context);
    let context = &*context;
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
    let (binary, source) = to_binary(input, &args.kernels, context)?;
    if args.print_interface {
        let interface = spirv::interface::Interface::reflect(&binary);
        let interface = interface.map_err(|error| Failure::Input(format!("{name}:1:1: error: {error}\n")))?;
        files::write(
            Path::new("-"),
            &[interface.to_json_with(&layouts(source.as_ref().map_or(&[], |source| &source.described)))],
        )?;
        if args.output == Path::new("-") {
            return Ok(());
        }
    }
    let written = match emit {
        Emit::Spirv => return files::write(&args.output, &[binary]),
        Emit::Mlir => {
            spirv::deserialize(context, &name, &binary).map(|module| text::print(context, &module, Default::default()))
        }
        Emit::Header => cpu_header(&binary, &args.cpu.options()),
        Emit::Llvm => match source {
            Some(Lowered { module, target, .. }) => {
                lower_for_cpu(context, module, &args.cpu.options()).map(|mut module| {
                    carry_target(&target, &mut module);
                    module
                })
            }
            None => compile_for_cpu(context, &name, &binary, &args.cpu.options()),
        }
        .and_then(|module| llvm::write(context, &module)),
    };
    let failure = |error: Diagnostic| match error.location() {
        crate::ir::Location::UNKNOWN => Failure::Input(format!("{name}:1:1: error: {error}\n")),
        _ => Failure::of(&error, context),
    };
    files::write(&args.output, &[written.map_err(failure)?])
}
