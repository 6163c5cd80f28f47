//! opwright's whole command line, with the `toy` dialect, its pass and its SPIR-V op.

fn main() -> std::process::ExitCode {
    opwright::cli::Tool::default().with(&toy::EXTENSION).with_op(toy::SaturatingAdd::def()).main()
}
