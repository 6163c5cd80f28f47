//! Generating from a build script.

use crate::tablegen::Loader;
use crate::{Error, Generator, Warning, derive};
use std::path::{Path, PathBuf};

/// Generates the Rust of a `.td` file into `OUT_DIR`, for an `include!`.
///
/// The file may include the prelude and the built-in defs, or else MLIR's ODS.
/// Cargo reruns the script when any file that was read changes.
///
/// ```no_run
/// opwright_codegen::Build::new("defs/toy.td").write("toy.rs");
/// ```
pub struct Build {
    file: PathBuf,
    loader: Loader,
    module: String,
    derived: Vec<PathBuf>,
}

impl Build {
    /// Generates from `file`, which is relative to the package.
    pub fn new(file: impl Into<PathBuf>) -> Build {
        Build {
            file: file.into(),
            loader: Loader::new().embedded(opwright_defs::FILES),
            module: String::new(),
            derived: Vec::new(),
        }
    }

    /// Looks for included files here too.
    pub fn include_dir(self, directory: impl Into<PathBuf>) -> Build {
        Build { loader: self.loader.include_dir(directory), ..self }
    }

    /// Generates the records with this `rustModule`, and not those with none.
    pub fn module(self, path: impl Into<String>) -> Build {
        Build { module: path.into(), ..self }
    }

    /// Lets the records name each struct `Name` of this Rust file that derives `SpirvOp`, as `Derived_NameOp`. The code
    /// must be included in the module of those structs, or in one that imports all of it.
    pub fn derived_in(mut self, file: impl Into<PathBuf>) -> Build {
        self.derived.push(file.into());
        self
    }

    /// The code, and the files that were read for it.
    pub fn generate(&self) -> Result<(String, Vec<PathBuf>), Error> {
        self.generate_and(|_| ())
    }

    fn generate_and(&self, warn: impl Fn(&Warning)) -> Result<(String, Vec<PathBuf>), Error> {
        let loader =
            self.derived.iter().try_fold(self.loader.clone(), |loader, file| derive::with_ops_of(loader, file))?;
        let records = crate::ods::translate(loader.load_file(&self.file)?, &loader)?;
        let generator = Generator::new(&records)?.naming_hooks();
        generator.warnings().iter().for_each(warn);
        Ok((generator.rust(&self.module)?, records.files().to_vec()))
    }

    /// Writes the code to the file `name` in `OUT_DIR`. Cargo shows any warnings. On an error it prints that and ends the
    /// script.
    pub fn write(&self, name: impl AsRef<Path>) {
        let warn = |warning: &Warning| warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        let written = self.generate_and(warn).and_then(|(code, files)| {
            files.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
            let folder = std::env::var_os("OUT_DIR")
                .ok_or_else(|| Error::new("OUT_DIR is not set; call this from a build script"))?;
            let path = Path::new(&folder).join(name);
            std::fs::write(&path, code).map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
        });
        if let Err(error) = written {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }
}
