//! opwright's whole command line, with the `arr` dialect and its pass.

fn main() -> std::process::ExitCode {
    opwright::cli::Tool::default().with(&arrays::EXTENSION).main()
}
