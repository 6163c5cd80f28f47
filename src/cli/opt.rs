//! `opwright opt`. Every pass is a flag, with one dash or two, so the arguments are read by hand.

use super::defs::DefsArgs;
use super::{Done, Failure, Tool, expected, files, report};
use crate::ir::{Context, Diagnostic, Module, did_you_mean, lean};
use crate::pass::{Event, Pipeline, Registry};
use crate::text::{self, Locations, ParseOptions, PrintOptions};
use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const FLAGS: [(&str, &str); 15] = [
    ("defs", "=FILE: load the dialects, rules and passes of a .td file, ours or MLIR's; -I DIR finds its includes"),
    ("pass-pipeline", "=PIPELINE: passes with their nesting, as in builtin.module(func.func(cse))"),
    ("allow-unregistered-dialect", "Accept unknown dialects in their generic form"),
    ("no-implicit-module", "Put no module around the input, which must be one op"),
    ("split-input-file", "Treat the parts between `// -----` lines separately"),
    ("verify-diagnostics", "Succeed if the errors are those of the `// expected-error {{...}}` comments"),
    ("mlir-print-op-generic", "Print every op in its generic form"),
    ("mlir-print-debuginfo", "Print locations"),
    ("mlir-print-ir-after-all", "Print the module to standard error after each pass"),
    ("mlir-timing", "Print the time of each step to standard error"),
    ("trace-patterns", "Show on standard error which rule fired where"),
    ("threads", "=N: use N threads; the default is one for each core"),
    ("mlir-disable-threading", "Use one thread"),
    ("mlir-print-local-scope", "Accepted for compatibility: no aliases are ever printed"),
    ("verify-each", "Accepted for compatibility: the module is always verified after each pass"),
];

#[derive(Default)]
struct Options {
    input: Option<PathBuf>,
    output: Option<PathBuf>,
    pipeline: Pipeline,
    parse: ParseOptions,
    print: PrintOptions,
    split: bool,
    verify_diagnostics: bool,
    print_after_all: bool,
    timing: bool,
    trace: bool,
}

fn help(registry: &Registry) -> String {
    let mut text = "Run passes on MLIR text, with mlir-opt's flags.\n\nUsage: opt [OPTIONS] [--PASS[=OPTIONS]]... [INPUT] [-o OUTPUT]\n\nOptions:\n".to_owned();
    for (name, summary) in FLAGS {
        let (value, summary) = summary.split_once(": ").filter(|_| summary.starts_with('=')).unwrap_or(("", summary));
        let _ = writeln!(text, "  --{:40} {summary}", format!("{name}{value}"));
    }
    text.push_str("\nPasses:\n");
    let mut passes = registry.passes().to_vec();
    lean::sort_by_key(&mut passes, |pass| pass.name);
    for pass in passes {
        let _ = writeln!(text, "  --{:40} {}", pass.name, pass.summary);
        for option in pass.options {
            let _ = writeln!(text, "      {:38} {}", format!("{}={}", option.name, option.default), option.summary);
        }
    }
    text + "\nExamples:\n  opwright opt --canonicalize --cse kernel.mlir\n  \
            opwright opt --convert-gpu-to-spirv=use-64bit-index=true kernel.mlir -o lowered.mlir\n"
}

/// The flags and passes as clap would declare them, for shell completions.
pub(super) fn arguments(registry: &Registry) -> Vec<clap::Arg> {
    let switch = |name, summary| clap::Arg::new(name).long(name).help(summary).action(clap::ArgAction::SetTrue);
    let flags = FLAGS.map(|(name, summary)| match summary.split_once(": ").filter(|_| summary.starts_with('=')) {
        Some((_, summary)) => switch(name, summary).action(clap::ArgAction::Set),
        None => switch(name, summary),
    });
    let file = |name| clap::Arg::new(name).value_hint(clap::ValueHint::FilePath);
    let files = [file("input"), file("output").short('o').long("output").help("The output file")];
    let passes = registry.passes().iter().map(|pass| switch(pass.name, pass.summary));
    files.into_iter().chain(flags).chain(passes).collect()
}

/// Takes out `--defs` and `-I`, whose files decide which flags are passes.
fn take_defs(arguments: impl Iterator<Item = OsString>) -> Result<(DefsArgs, Vec<OsString>), String> {
    let (mut arguments, mut defs, mut rest) = (arguments, DefsArgs::default(), Vec::new());
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().filter(|_| !rest.iter().any(|earlier| earlier == "--")).unwrap_or_default();
        let (name, inline) = text.split_once('=').unwrap_or((text, ""));
        let (list, inline) = match text.strip_prefix("-I") {
            Some(folder) => (&mut defs.include, folder.trim_start_matches('=')),
            None if matches!(name, "--defs" | "-defs") => (&mut defs.defs, inline),
            None => {
                rest.push(argument);
                continue;
            }
        };
        list.push(if inline.is_empty() {
            arguments.next().ok_or(format!("'{name}' needs a value"))?.into()
        } else {
            inline.into()
        });
    }
    Ok((defs, rest))
}

/// `None` if help was asked for.
fn read_options(mut arguments: impl Iterator<Item = OsString>, tool: &mut Tool) -> Result<Option<Options>, String> {
    let (mut options, mut has_passes, mut has_pipeline, mut only_files) = (Options::default(), false, false, false);
    while let Some(argument) = arguments.next() {
        let flag = argument
            .to_str()
            .filter(|_| !only_files)
            .and_then(|text| text.strip_prefix('-'))
            .filter(|flag| !flag.is_empty());
        let Some(flag) = flag.map(|flag| flag.strip_prefix('-').unwrap_or(flag)) else {
            if options.input.replace(argument.into()).is_some() {
                return Err("there is more than one input file".to_owned());
            }
            continue;
        };
        let (name, inline) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let mut value =
            || inline.map(OsString::from).or_else(|| arguments.next()).ok_or(format!("'--{name}' needs a value"));
        let on = !matches!(inline, Some("false" | "0"));
        match name {
            "" => only_files = true,
            "h" | "help" => return Ok(None),
            "o" | "output" => options.output = Some(value()?.into()),
            "p" | "pass-pipeline" => {
                options.pipeline = Pipeline::parse(&value()?.to_string_lossy(), &tool.registry)?;
                has_passes |= std::mem::replace(&mut has_pipeline, true);
            }
            "allow-unregistered-dialect" => drop(tool.context.allow_unregistered(on)),
            "no-implicit-module" => options.parse.no_implicit_module = on,
            "split-input-file" => options.split = on,
            "verify-diagnostics" => options.verify_diagnostics = on,
            "mlir-print-op-generic" => options.print.generic = on,
            "mlir-print-debuginfo" => options.print.locations = if on { Locations::All } else { Locations::None },
            "mlir-print-ir-after-all" => options.print_after_all = on,
            "mlir-timing" => options.timing = on,
            "trace-patterns" => options.trace = on,
            "threads" => {
                let threads = value()?.to_string_lossy().parse().ok().filter(|&threads| threads <= 1024);
                tool.context.set_threads(threads.ok_or("'--threads' needs a number up to 1024")?);
            }
            "mlir-disable-threading" => drop(tool.context.set_threads(on.into())),
            "mlir-print-local-scope" | "verify-each" => {}
            _ => {
                let known = tool.registry.passes().iter().map(|pass| pass.name).chain(FLAGS.map(|flag| flag.0));
                let unknown = |_| format!("unknown pass or option '--{name}'{}", did_you_mean(name, known));
                options.pipeline.add(tool.registry.pass(name).map_err(unknown)?, inline.unwrap_or(""))?;
                has_passes = true;
            }
        }
    }
    if has_passes && has_pipeline {
        return Err("'--pass-pipeline' cannot be combined with other passes".to_owned());
    }
    Ok(Some(options))
}

pub(super) fn run(tool: &mut Tool, arguments: impl Iterator<Item = OsString>) -> Done {
    let standard = || PathBuf::from("-");
    let (defs, arguments) = take_defs(arguments).map_err(Failure::Usage)?;
    defs.load(tool)?;
    let Some(options) = read_options(arguments.into_iter(), tool).map_err(Failure::Usage)? else {
        return files::write(&standard(), &[help(&tool.registry)]);
    };
    let (name, text) = files::read_mlir(&options.input.clone().unwrap_or_else(standard), &tool.context)?.text()?;
    let (context, output) = (&tool.context, options.output.clone().unwrap_or_else(standard));
    if !options.split && !options.verify_diagnostics {
        let write = |module: Module| {
            // The process is about to end, which frees a large module faster than dropping it does.
            let module = std::mem::ManuallyDrop::new(module);
            files::write_with(&output, &|out| text::write(out, context, &module, options.print))
        };
        return process(&name, text, 0, &options, context, write).map_err(|error| Failure::of(&error, context))?;
    }
    let (mut pieces, mut errors) = (Vec::new(), String::new());
    for (index, (part, skipped_lines)) in
        if options.split { files::split(&text) } else { vec![(text, 0)] }.into_iter().enumerate()
    {
        if index > 0 {
            pieces.push(format!("{}\n", files::SPLIT_MARKER));
        }
        let expectations = options.verify_diagnostics.then(|| part.clone());
        let print = |module| pieces.push(text::print(context, &module, options.print));
        let error = process(&name, part, skipped_lines, &options, context, print).err();
        let error = error.map(|error| context.render(&error));
        errors.extend(match expectations {
            Some(text) => expected::check(&name, &text, skipped_lines, error.as_deref()).err(),
            None => error,
        });
    }
    // A file is only replaced by a whole result, but the parts that did succeed are still worth seeing.
    if errors.is_empty() || options.output.is_none() {
        files::write(&output, &pieces)?;
    }
    if errors.is_empty() { Ok(()) } else { Err(Failure::Input(errors)) }
}

fn process<T>(
    name: &str,
    text: String,
    skipped_lines: usize,
    options: &Options,
    context: &Context,
    print: impl FnOnce(Module) -> T,
) -> Result<T, Diagnostic> {
    let start = Instant::now();
    let mut module = text::parse_part(context, name, text, skipped_lines, options.parse)?;
    let mut times = vec![("parse and verify", start.elapsed())];
    options.pipeline.run_observed(&mut module, context, options.trace, |event: Event<'_>| {
        let mut text = String::new();
        event.trace.iter().for_each(|(location, message)| context.render_at(*location, "note", message, &mut text));
        if let Some(module) = event.module.filter(|_| options.print_after_all) {
            let _ = writeln!(
                text,
                "// -----// IR Dump After {} //----- //\n{}",
                event.pass.name,
                text::print(context, module, options.print)
            );
        }
        report(&text);
        times.push((event.pass.name, event.time));
    })?;
    let printing = Instant::now();
    let printed = print(module);
    if options.timing {
        times.extend([("print", printing.elapsed()), ("total", start.elapsed())]);
        report(
            &times
                .iter()
                .map(|(step, time): &(_, Duration)| format!("{:10.3} ms  {step}\n", time.as_secs_f64() * 1e3))
                .collect::<String>(),
        );
    }
    Ok(printed)
}
