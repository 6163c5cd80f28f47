//! The `opwright` command.

fn main() -> std::process::ExitCode {
    opwright::cli::main()
}
