//! `opwright completions`: a script that completes subcommands, flags and passes in a shell.

use super::{Command, Done, files, opt};
use crate::pass::Registry;
use clap::CommandFactory;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  source <(opwright completions bash)
  opwright completions zsh > ~/.zfunc/_opwright
  opwright completions fish > ~/.config/fish/completions/opwright.fish";

/// Print a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &CompletionsArgs, registry: &Registry) -> Done {
    let mut command = Command::command().mut_subcommand("opt", |command| command.args(opt::arguments(registry)));
    // A tool that adds dialects has a name of its own. It goes into shell code, so it must be a plain word.
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let is_word =
        |name: &&str| !name.contains("__") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let name = program.file_stem().and_then(|name| name.to_str()).filter(is_word).unwrap_or("opwright");
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    files::write(Path::new("-"), &[script])
}
