//! Generates the built-in dialects, patterns and passes from the defs, one file for each module.

use opwright_codegen::Generator;
use opwright_codegen::tablegen::Loader;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

fn generate() -> Result<(), Box<dyn Error>> {
    // The defs are embedded in a build dependency, so an edit of one reruns this script.
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let records = Loader::new().embedded(opwright_defs::FILES).load_text("build.rs", "include \"opwright.td\"")?;
    let generator = Generator::new(&records)?;
    for module in generator.modules() {
        let name = module.trim_start_matches("opwright::").replace("::", ".");
        std::fs::write(out.join(format!("{name}.rs")), generator.rust(module)?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    generate().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
