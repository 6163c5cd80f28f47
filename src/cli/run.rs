//! `opwright run`: dispatches a kernel on buffers from files.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{OsStringValueParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};

use super::dtype::{self, Declared};
use super::values::{number, parse_groups, parse_spec};
use crate::output;
use crate::run::npy::{self, Layout};
use crate::run::{Address, Buffer, Device, Dispatch, Kernel, Options, Report, Slot};

const EXAMPLES: &str = "\
Examples:
  opwright run add.mlir --groups 16 --buffer 0=a.npy --buffer 1=b.npy --output 1=sum.npy
  opwright run blur.spv --device vulkan --groups 64,64 --buffer 1:0=image.npy --spec 0=2.5 --repeat 9
  opwright run reduce.spv --device check --groups 4 --buffer 0=in.npy --timeout 10
  opwright run program.mlir --function main --arg a.npy --arg b.npy --result r.npy";

/// Run a compute kernel on buffers from .npy or raw files, or a whole program.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct RunArgs {
    /// The kernel, as MLIR text or a SPIR-V binary
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// Where to run it
    #[arg(long, value_enum, default_value = "cpu")]
    device: DeviceName,
    /// The entry point, if the module has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The number of workgroups; a missing dimension is 1
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "1", value_parser = parse_groups)]
    groups: [u32; 3],
    /// Bind the bytes of a file; INDEX is for an array of buffers
    #[arg(long, value_name = "[SET:]BINDING[.INDEX]=FILE", value_parser = OsStringValueParser::new().try_map(parse_file))]
    buffer: Vec<(Slot, PathBuf)>,
    /// Save a buffer afterwards, with its input's dtype and shape
    #[arg(long, value_name = "[SET:]BINDING[.INDEX]=FILE", value_parser = OsStringValueParser::new().try_map(parse_file))]
    pub output: Vec<(Slot, PathBuf)>,
    /// The bytes of the push constants
    #[arg(long, value_name = "FILE")]
    push: Option<PathBuf>,
    /// Write the address of a --buffer at a byte of the push constants or of another buffer, as in push+8=2 or 0+16=1:3
    #[arg(long, value_name = "PLACE[+BYTE]=BINDING", value_parser = parse_address)]
    address: Vec<Address>,
    /// Stop a dispatch that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Set a specialization constant
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_spec)]
    spec: Vec<(u32, String)>,
    /// Require this subgroup size, a power of two
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// Dispatch N times from the same inputs, and print the median time
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    /// Trust a module with physical pointers, which can reach any memory of this process
    #[arg(long)]
    allow_physical_pointers: bool,
    #[command(flatten)]
    pub host: HostArgs,
    #[command(flatten)]
    pub kernels: super::compile::KernelArgs,
}

/// What runs a whole program.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For a whole program")]
pub(super) struct HostArgs {
    /// Interpret this function, and run the kernels that it launches on the device; --output N=FILE saves argument N
    #[arg(long, value_name = "NAME", conflicts_with_all = ["entry", "groups", "buffer", "push", "address", "spec", "repeat"])]
    pub function: Option<String>,
    /// The next argument, as a .npy file; a scalar has no dimensions, and bf16 goes as uint16
    #[arg(long, value_name = "FILE", requires = "function")]
    pub arg: Vec<PathBuf>,
    /// Save the next result as a .npy file; with no --result, the results are printed
    #[arg(long, value_name = "FILE", requires = "function")]
    pub result: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum DeviceName {
    /// All cores, through clang
    Cpu,
    /// The best Vulkan device
    Vulkan,
    /// An interpreter that reports races, stray accesses and undefined values
    Check,
}

fn parse_slot(text: &str) -> Result<Slot, String> {
    let (set, rest) = text.split_once(':').unwrap_or(("0", text));
    let (binding, index) = rest.split_once('.').unwrap_or((rest, "0"));
    Ok(Slot { set: number(set)?, binding: number(binding)?, index: number(index)? })
}

fn parse_address(text: &str) -> Result<Address, String> {
    let (place, target) = text.split_once('=').ok_or("expected a place and a binding, such as push+8=2")?;
    let (holder, offset) = place.split_once('+').unwrap_or((place, "0"));
    let (offset, target) = (number(offset)? as usize, parse_slot(target)?);
    Ok(match holder {
        "push" => Address::in_push_constants(offset, target),
        _ => Address::in_buffer(parse_slot(holder)?, offset, target),
    })
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|limit| !limit.is_zero()).ok_or_else(|| "expected a number of seconds above 0, such as 2.5".into())
}

fn parse_file(text: OsString) -> Result<(Slot, PathBuf), String> {
    let bytes = text.as_encoded_bytes();
    let equals = bytes.iter().position(|&byte| byte == b'=').filter(|equals| equals + 1 < bytes.len());
    let equals = equals.ok_or("expected a binding and a file, such as 0=in.npy")?;
    let slot = parse_slot(&String::from_utf8_lossy(&bytes[..equals]))?;
    // SAFETY: the bytes come from an `OsStr`, and are split just after an ASCII character.
    let path = unsafe { OsStr::from_encoded_bytes_unchecked(&bytes[equals + 1..]) };
    Ok((slot, path.into()))
}

/// Runs the kernel of `args.input`. No output is written unless the dispatch succeeds.
pub(super) fn run(
    args: &RunArgs,
    declared: &Declared,
    kernel: impl FnOnce(&Options) -> Result<Kernel, crate::run::Error>,
) -> Result<(), Box<dyn Error>> {
    check_unique("--buffer", args.buffer.iter().map(|(slot, _)| slot))?;
    check_unique("--spec", args.spec.iter().map(|(id, _)| id))?;
    let kernel = kernel(&args.options())?;

    let mut dispatch = Dispatch::new(args.groups);
    (dispatch.repeat, dispatch.addresses) = (args.repeat, args.address.clone());
    let mut layouts = BTreeMap::new();
    for (slot, path) in &args.buffer {
        let (layout, buffer) = read_buffer(path)?;
        let element = declared.element(kernel.entry_point(), *slot);
        warn(dtype::misfit(path, layout.as_ref(), &format!("binding {slot}"), element));
        layouts.insert(slot, layout);
        dispatch.buffers.insert(*slot, buffer);
    }
    if let Some(path) = &args.push {
        let (layout, buffer) = read_buffer(path)?;
        let element = kernel.entry_point().push_constant_element.map(dtype::Element::Reflected);
        warn(dtype::misfit(path, layout.as_ref(), "the block of push constants", element));
        dispatch.push_constants = buffer.to_vec();
    }
    dispatch.check(&kernel)?;
    if let Some((slot, _)) = args.output.iter().find(|(slot, _)| !layouts.contains_key(slot)) {
        let message = format!("--output {slot} needs a --buffer {slot}, which gives its size and first content");
        return Err(crate::run::Error::Mismatch { message, interface: Box::new(kernel.interface().clone()) }.into());
    }

    // It draws only on a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} workgroups").expect("it is well formed");
    let bar = ProgressBar::no_length().with_style(style);
    let outcome = kernel.load(args.device())?.run_with_progress(&mut dispatch, |ended, total| {
        if bar.length().is_none() {
            bar.set_length(total);
        }
        bar.set_position(ended);
    });
    bar.finish_and_clear();
    if let Ok(Report { printed, .. }) | Err(crate::run::Error::Findings { printed, .. }) = &outcome {
        io::stdout().write_all(printed.as_bytes())?;
    }
    let report = outcome?;
    warn(&report.stray_accesses);
    for (slot, path) in &args.output {
        write_buffer(path, layouts[slot].as_ref(), &dispatch.buffers[slot])
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    if args.repeat.get() > 1 {
        writeln!(io::stdout(), "median dispatch: {:.3} ms", report.median.as_secs_f64() * 1e3)?;
    }
    Ok(())
}

fn warn(warnings: impl IntoIterator<Item: Display>) {
    warnings.into_iter().for_each(|warning| super::report(&format!("warning: {warning}\n")));
}

impl RunArgs {
    pub(super) fn device(&self) -> Device {
        match self.device {
            DeviceName::Cpu => Device::Cpu,
            DeviceName::Vulkan => Device::Vulkan,
            DeviceName::Check => Device::Check,
        }
    }

    pub(super) fn options(&self) -> Options {
        let mut options = self.spec.iter().fold(Options::new(), |options, (id, value)| options.spec(*id, value));
        if let Some(name) = &self.entry {
            options = options.entry(name);
        }
        if let Some(size) = self.subgroup_size {
            options = options.subgroup_size(size);
        }
        if let Some(limit) = self.timeout {
            options = options.timeout(limit);
        }
        if self.device() == Device::Check {
            options = options.check_physical_pointers();
        }
        if self.allow_physical_pointers {
            // SAFETY: the user vouches for the kernel by passing the flag.
            options = unsafe { options.allow_physical_pointers() };
        }
        options
    }
}

fn check_unique<T: Ord + Display + Copy>(flag: &str, mut keys: impl Iterator<Item = T>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    keys.find(|&key| !seen.insert(key)).map_or(Ok(()), |key| Err(format!("{flag} {key} is given twice")))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The layout is `None` for a raw file.
fn read_buffer(path: &Path) -> Result<(Option<Layout>, Buffer), String> {
    let failed = |cause: &dyn Display| format!("cannot read {}: {cause}", path.display());
    let bytes = std::fs::read(path).map_err(|error| failed(&error))?;
    let is_numpy = has_extension(path, "npy") || has_extension(path, "npz");
    if is_numpy && bytes.starts_with(b"PK") {
        Err(failed(&"it is a .npz archive: save one array with numpy.save"))
    } else if is_numpy || npy::is_npy(&bytes) {
        npy::read(&bytes).map(|(layout, buffer)| (Some(layout), buffer)).map_err(|cause| failed(&cause))
    } else {
        Ok((None, Buffer::from_slice(&bytes)))
    }
}

/// Writes the format that the extension names, or else that of the input.
fn write_buffer(path: &Path, layout: Option<&Layout>, bytes: &[u8]) -> io::Result<()> {
    let (header, data) = match layout {
        Some(layout) if !has_extension(path, "bin") && !has_extension(path, "raw") => layout.encode(bytes),
        None if has_extension(path, "npy") => Layout::bytes(bytes.len()).encode(bytes),
        _ => (Vec::new(), bytes.into()),
    };
    output::write(path, &[&header, &data])
}
