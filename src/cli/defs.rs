//! `--defs` and `-I`, which every command that reads IR takes.

use super::{Done, Failure, Tool};
use crate::pass::Extension;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
pub(super) struct DefsArgs {
    /// Load the dialects, rules and passes of this .td file, ours or MLIR's
    #[arg(long, value_name = "FILE")]
    pub defs: Vec<PathBuf>,
    /// Look for the files that --defs includes here too
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
}

// A doc comment would take the place of the command's own.
#[derive(clap::Args)]
pub(super) struct WithDefs<T: clap::Args> {
    #[command(flatten)]
    pub defs: DefsArgs,
    #[command(flatten)]
    pub own: T,
}

pub(super) fn failure(error: crate::defs::Error) -> Failure {
    Failure::Input(format!("{}\n", error.to_string().trim_end()))
}

impl DefsArgs {
    /// Adds each file to the tool, in order.
    pub fn load(&self, tool: &mut Tool) -> Done<Vec<&'static Extension>> {
        let include: Vec<&Path> = self.include.iter().map(PathBuf::as_path).collect();
        let load =
            |file| tool.context.load_defs(file, &include).inspect(|extension| extension.add_to(&mut tool.registry));
        self.defs.iter().map(load).collect::<Result<_, _>>().map_err(failure)
    }
}

impl<T: clap::Args> WithDefs<T> {
    pub fn load(self, tool: &mut Tool) -> Done<T> {
        self.defs.load(tool).map(|_| self.own)
    }
}
