//! `opwright tblgen`: what the generator makes of a `.td` file.

use super::defs::failure;
use super::{Done, Failure, files, report};
use opwright_codegen::{Generator, ods};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  opwright tblgen toy.td                  the generated Rust
  opwright tblgen --gen-docs toy.td       the Markdown reference
  opwright tblgen -I include --dump-json toy.td";

/// Print the Rust, the reference or the records of a TableGen file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct TblgenArgs {
    /// The input file; it may include the prelude and the built-in defs, or be of MLIR's ODS
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a name for the preprocessor
    #[arg(short = 'D', value_name = "NAME")]
    define: Vec<String>,
    /// Print the generated Rust (the default)
    #[arg(long, group = "action")]
    gen_rust: bool,
    /// Print the Markdown reference
    #[arg(long, group = "action")]
    gen_docs: bool,
    /// Print a file of MLIR's ODS as defs of ours
    #[arg(long, group = "action")]
    gen_defs: bool,
    /// Print every record, as llvm-tblgen does
    #[arg(long, group = "action")]
    dump_json: bool,
    /// Generate the records of this `rustModule` alone
    #[arg(long, value_name = "PATH")]
    module: Option<String>,
}

pub(super) fn run(args: &TblgenArgs) -> Done {
    let loader = crate::defs::loader(&args.include.iter().map(PathBuf::as_path).collect::<Vec<_>>());
    let loader = args.define.iter().fold(loader, |loader, name| loader.define(name));
    let records = match args.input == Path::new("-") {
        true => files::read(&args.input).map(|input| loader.load_bytes(&input.name, &input.bytes))?,
        false => loader.load_file(&args.input),
    };
    let records = records.map_err(failure)?;
    records.notes().iter().for_each(|note| report(&format!("{}\n", note.trim_end())));
    if args.dump_json {
        // The process is about to end, which frees the records faster than dropping them does.
        let records = std::mem::ManuallyDrop::new(records);
        return files::write_with(&args.output, &|out| records.write_json(out));
    }
    let is_ods = ods::is_ods(&records);
    if args.gen_defs {
        let text = is_ods.then(|| ods::to_text(&records, &loader).map_err(failure));
        let text = text.ok_or_else(|| {
            Failure::Input(format!("{}: error: it has no dialect of MLIR's ODS\n", args.input.display()))
        });
        return files::write(&args.output, &[text??]);
    }
    let records = ods::translate(records, &loader).map_err(failure)?;
    let generator = Generator::new(&records).map_err(failure)?;
    if is_ods {
        let line = |each: &opwright_codegen::Warning| {
            format!("{}: note: {}\n", each.place().expect("it is of a record"), each.message())
        };
        let (ops, with_form) = generator.count_ops();
        report(
            &generator
                .skipped()
                .iter()
                .map(line)
                .chain([format!("{ops} op(s), {with_form} with their custom form\n")])
                .collect::<String>(),
        );
    }
    generator.warnings().iter().for_each(|warning| report(&format!("{warning}\n")));
    let mut modules = generator.modules();
    // A file of the user's own includes built-in defs without asking for their code.
    let has_own = modules.iter().any(|module| !module.starts_with("opwright::"));
    modules.retain(|module| {
        args.module.as_ref().map_or(!has_own || !module.starts_with("opwright::"), |wanted| wanted == module)
    });
    if modules.is_empty() {
        return Err(Failure::Input(format!(
            "{}: error: it has no dialect, pattern set or pass to generate\n",
            args.input.display()
        )));
    }
    match args.gen_docs {
        true => files::write(&args.output, &[generator.markdown(&modules)]),
        false => files::write(
            &args.output,
            &modules.iter().map(|module| generator.rust(module)).collect::<Result<Vec<_>, _>>().map_err(failure)?,
        ),
    }
}
