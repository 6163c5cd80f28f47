//! The `opwright` command.

fn main() -> std::process::ExitCode {
    opwright::cli::Tool::default().main()
}
