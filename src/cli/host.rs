//! `opwright run --function`: interprets a host function on arrays from files.

use super::dtype::dtypes;
use super::run::RunArgs;
use super::{Done, Failure, files, report};
use crate::interpret::Array;
use crate::ir::{Context, Diagnostic, Type};
use crate::run::npy::{self, Layout};
use crate::run::{self, Slot};
use std::path::{Path, PathBuf};

/// An error follows what names the argument.
fn read_argument(path: &Path, ty: Type) -> Result<Array, String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("cannot be read from {}: {cause}", path.display());
    let bytes = std::fs::read(path).map_err(|error| unreadable(&error))?;
    let (layout, data) = npy::read(&bytes).map_err(|cause| unreadable(&cause))?;
    let element = ty.element().element();
    let (kinds, size) = dtypes(element).ok_or_else(|| format!("has the type '{ty}', which no array holds"))?;
    if !layout.number().is_some_and(|(kind, own)| kinds.contains(kind) && own == size) {
        let (found, wanted) = (layout.dtype_name(), Layout::of_numbers(kinds, size, &[]).dtype_name());
        return Err(format!("is a '{ty}', which takes {wanted}, but {} holds {found}", path.display()));
    }
    Array::new(element, layout.shape(), &data).map_err(|error| unreadable(&error))
}

/// No file is written unless the function returns.
pub(super) fn run(args: &RunArgs, name: &str, context: &Context) -> Done {
    let (host, input) = (&args.host, files::read(&args.input)?);
    if crate::target::spirv::words::is_spirv(&input.bytes) {
        return Err(Failure::Usage("a SPIR-V binary has no host function; choose a kernel of it with --entry".into()));
    }
    let (mut module, failed) = (input.parse(context, false)?, |error: Diagnostic| Failure::of(&error, context));
    crate::pipeline::lower_program(context, &mut module).map_err(failed)?;
    let mut interpreter = run::interpreter(context, &module, args.device(), &args.kernels.options(), &args.options());
    let (function, table) = interpreter.function(name).map_err(failed)?;
    let refused = |message: String| failed(function.error(message, table));
    let signature = function.attr("function_type", table).and_then(|ty| ty.as_type()?.signature());
    let (inputs, outputs) = signature.ok_or_else(|| refused("is no host function".into()))?;
    if host.arg.len() != inputs.len() {
        return Err(refused(format!(
            "takes {} argument(s), but {} were given with --arg",
            inputs.len(),
            host.arg.len()
        )));
    } else if !host.result.is_empty() && host.result.len() != outputs.len() {
        let (wanted, given) = (outputs.len(), host.result.len());
        return Err(refused(format!("has {wanted} result(s), but {given} were named with --result")));
    }
    let is_argument = |slot: &Slot| *slot == Slot::new(0, slot.binding) && (slot.binding as usize) < inputs.len();
    if let Some((slot, _)) = args.output.iter().find(|(slot, _)| !is_argument(slot)) {
        return Err(refused(format!("has no argument #{} for --output", slot.binding)));
    }
    let read = |(index, (path, &ty)): (usize, (&PathBuf, &Type))| {
        read_argument(path, ty).map_err(|message| refused(format!("argument #{index} {message}")))
    };
    let mut arguments = host.arg.iter().zip(inputs).enumerate().map(read).collect::<Done<Vec<_>>>()?;

    let results = interpreter.call(name, &mut arguments);
    for warning in interpreter.warnings() {
        report(&context.render(warning).replacen(": error: ", ": warning: ", 1));
    }
    let results = results.map_err(failed)?;
    let saved = args.output.iter().map(|(slot, path)| (path, &arguments[slot.binding as usize]));
    let encode = |(path, array): (_, &Array)| {
        let (kinds, size) = dtypes(array.element()).expect("an array holds numbers");
        (path, Layout::of_numbers(kinds, size, array.shape()).encode(array.bytes()).0)
    };
    let saved: Vec<_> = host.result.iter().zip(&results).chain(saved).collect();
    let headers: Vec<(&PathBuf, _)> = saved.iter().copied().map(encode).collect();
    let files: Vec<_> = headers
        .iter()
        .zip(&saved)
        .map(|((path, header), (_, array))| (path.as_path(), [&header[..], array.bytes()]))
        .collect();
    crate::output::write_all(&files).map_err(|(path, error)| files::unwritten(path, &error))?;
    let printed: Vec<_> = results.iter().filter(|_| host.result.is_empty()).map(|array| format!("{array}\n")).collect();
    files::write(Path::new("-"), &printed)
}
