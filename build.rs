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

/// The generated tables hold tens of thousands of pointers. At a fixed address the loader need not rewrite them, which
/// is a sixth of the time that a small kernel takes. This touches the `opwright` command alone.
fn link_at_fixed_address() {
    let target = |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn main() -> ExitCode {
    link_at_fixed_address();
    generate().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
