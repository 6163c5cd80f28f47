//! The command line, for the `opwright` binary and for tools that add dialects and passes of their own.
//!
//! Exit status 0 is success, 1 bad input and 2 bad usage.

mod check;
mod compile;
mod completions;
mod defs;
mod dtype;
mod expected;
mod files;
mod host;
mod list;
mod opt;
mod run;
mod tblgen;
mod translate;
mod values;

use crate::ir::{Context, Diagnostic, OpDef};
use crate::pass::{Extension, Registry};
use crate::run::Kernel;
use clap::Parser;
use defs::WithDefs;
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

/// MLIR's GPU path in pure Rust.
#[derive(Parser)]
#[command(version)]
enum Command {
    Compile(WithDefs<compile::CompileArgs>),
    Run(WithDefs<run::RunArgs>),
    /// Run passes on MLIR text, with mlir-opt's flags.
    Opt,
    Translate(WithDefs<translate::TranslateArgs>),
    Tblgen(tblgen::TblgenArgs),
    CheckRules(WithDefs<check::CheckArgs>),
    List(WithDefs<list::ListArgs>),
    Completions(completions::CompletionsArgs),
}

/// Why a command failed, in the words to show.
enum Failure {
    Input(String),
    Usage(String),
    Arguments(clap::Error),
}

impl Failure {
    fn of(diagnostic: &Diagnostic, context: &Context) -> Failure {
        Failure::Input(context.render(diagnostic))
    }
}

type Done<T = ()> = Result<T, Failure>;

/// The command line, with the dialects and passes that it knows.
pub struct Tool {
    context: Context,
    registry: Registry,
}

impl Default for Tool {
    /// With everything that is built in.
    fn default() -> Tool {
        Tool { context: crate::pipeline::context(), registry: crate::pipeline::registry() }
    }
}

impl Tool {
    /// Adds what a module of generated code defines: pass its `EXTENSION`.
    pub fn with(mut self, extension: &Extension) -> Tool {
        extension.register(&mut self.context);
        extension.add_to(&mut self.registry);
        self
    }

    /// With exactly these dialects and passes.
    pub fn new(context: Context, registry: Registry) -> Tool {
        Tool { context, registry }
    }

    /// Adds a pass that has no record.
    pub fn with_pass(mut self, pass: crate::pass::PassDef) -> Tool {
        self.registry.add_pass(pass);
        self
    }

    /// Adds rules that have no records, for `list` to show and to [join](crate::rewrite::PatternSet::join) the built-in
    /// set of their name if there is one.
    pub fn with_rules(mut self, rules: &'static crate::rewrite::PatternSet) -> Tool {
        if ["canonicalize", "fold"].contains(&rules.name)
            || self.registry.pattern_sets().iter().any(|set| set.name == rules.name)
        {
            rules.join(&mut self.context);
        }
        self.registry.add_pattern_sets(&[rules]);
        self
    }

    /// Adds a derived op.
    pub fn with_op(mut self, def: &'static OpDef) -> Tool {
        self.context.register_op(def);
        self
    }

    /// Runs the subcommand that the process's arguments name.
    pub fn main(self) -> ExitCode {
        // The process is about to end, which frees the sources and the threads faster than dropping them does.
        exit(ManuallyDrop::new(self).dispatch(std::env::args_os().collect()))
    }

    /// Runs as `opt`: the process's arguments are its flags.
    pub fn opt_main(self) -> ExitCode {
        exit(opt::run(&mut ManuallyDrop::new(self), std::env::args_os().skip(1)))
    }

    fn dispatch(&mut self, mut arguments: Vec<OsString>) -> Done {
        match arguments.get(1).and_then(|name| name.to_str()) {
            Some("opt") => return opt::run(self, arguments.into_iter().skip(2)),
            Some("help") if arguments.get(2).is_some_and(|name| name == "opt") => {
                return opt::run(self, ["--help".into()].into_iter());
            }
            Some("translate" | "tblgen") => arguments.iter_mut().for_each(double_dash),
            _ => {}
        }
        match Command::try_parse_from(arguments).map_err(Failure::Arguments)? {
            Command::Compile(args) => compile::run(&args.load(self)?, &mut self.context),
            Command::Run(args) => {
                let args = args.load(self)?;
                args.kernels.configure(&mut self.context);
                if let Some(function) = &args.host.function {
                    return host::run(&args, function, &self.context);
                }
                let input = files::read(&args.input)?;
                let name = input.name.clone();
                let (binary, mut lowered) = compile::to_binary(input, &args.kernels, &self.context)?;
                let declared =
                    lowered.as_mut().map(|lowered| std::mem::take(&mut lowered.declared)).unwrap_or_default();
                let kernel = |options: &_| match lowered {
                    Some(lowered) => Kernel::from_module(&self.context, lowered.module, options),
                    None => Kernel::from_binary(&self.context, &name, &binary, options),
                };
                run::run(&args, &declared, kernel).map_err(|error| match error.downcast_ref() {
                    Some(crate::run::Error::Located(text)) => Failure::Input(format!("{text}\n")),
                    Some(crate::run::Error::Findings { .. }) => Failure::Input(format!("{error}\n")),
                    _ => Failure::Input(format!("{name}: error: {error}\n")),
                })
            }
            Command::Opt => Ok(()),
            Command::Translate(args) => translate::run(&args.load(self)?, &mut self.context),
            Command::Tblgen(args) => tblgen::run(&args),
            Command::CheckRules(args) => check::run(&args.own, &args.defs.load(self)?, self),
            Command::List(args) => list::run(&args.load(self)?, self),
            Command::Completions(args) => completions::run(&args, &self.registry),
        }
    }
}

/// LLVM's tools take a long flag with one dash too.
fn double_dash(argument: &mut OsString) {
    let Some(name) = argument.to_str().and_then(|text| text.strip_prefix('-')) else { return };
    let word = name.split('=').next().unwrap_or(name);
    if word.len() > 2
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    {
        *argument = format!("--{name}").into();
    }
}

/// Writes to standard error, in colour only on a terminal. There is nowhere to report a failure of that.
fn report(text: &str) {
    let mut stderr = std::io::stderr().lock();
    let coloured = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let text = if coloured {
        &text.replace("error:", "\x1b[1;31merror:\x1b[0m").replace(" note:", " \x1b[1;36mnote:\x1b[0m")
    } else {
        text
    };
    let _ = stderr.write_all(text.as_bytes());
}

fn exit(outcome: Done) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Input(text)) => {
            report(&text);
            ExitCode::FAILURE
        }
        Err(Failure::Usage(message)) => {
            report(&format!("error: {message}\n"));
            ExitCode::from(2)
        }
        Err(Failure::Arguments(error)) => {
            let _ = error.print();
            ExitCode::from(error.exit_code() as u8)
        }
    }
}
