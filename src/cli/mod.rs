//! The command line.

mod run;

use std::process::ExitCode;

use clap::Parser;

/// MLIR's GPU path in pure Rust.
#[derive(Parser)]
#[command(version)]
enum Command {
    Run(run::RunArgs),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Command::Run(args) = Command::parse();
    match std::fs::read(&args.input).map_err(Into::into).and_then(|binary| run::run(&args, &binary)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}: error: {error}", args.input.display());
            ExitCode::FAILURE
        }
    }
}
