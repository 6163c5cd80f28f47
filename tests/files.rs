//! File tests: each `tests/files/**/NAME.mlir` is an input, and `NAME.out` is what the tool prints for it.
//!
//! Each `// RUN: arguments | arguments` line runs `opwright` on the file, through standard input; a `|` feeds one
//! run's output to the next. Errors and a failing exit status are part of the expected text. `BLESS=1` rewrites it.

use libtest_mimic::{Arguments, Failed, Trial};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn inputs(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { inputs(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

/// Splits at spaces, except between single quotes.
fn words(command: &str) -> Vec<&str> {
    let parts = command.split('\'').enumerate();
    parts
        .flat_map(|(index, part)| if index % 2 == 0 { part.split_whitespace().collect() } else { vec![part] })
        .collect()
}

fn run(line: &str, input: &str) -> Result<String, Failed> {
    let (mut data, mut messages) = (input.as_bytes().to_vec(), String::new());
    for command in line.split(" | ") {
        let mut tool = Command::new(env!("CARGO_BIN_EXE_opwright"));
        let mut child =
            tool.args(words(command)).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // A usage error ends the tool before it reads.
        let _ = child.stdin.take().ok_or("no pipe")?.write_all(&data);
        let output = child.wait_with_output()?;
        messages += &String::from_utf8_lossy(&output.stderr);
        data = output.stdout;
        match output.status.code() {
            Some(0) => {}
            Some(status @ (1 | 2)) => {
                return Ok(format!("{}{messages}exit status {status}\n", String::from_utf8_lossy(&data)));
            }
            _ => return Err(format!("`{command}` crashed:\n{messages}").into()),
        }
    }
    Ok(String::from_utf8(data)? + &messages)
}

fn check(path: &Path) -> Result<(), Failed> {
    let input = std::fs::read_to_string(path)?;
    let lines: Vec<_> = input.lines().filter_map(|line| line.strip_prefix("// RUN: ")).collect();
    if lines.is_empty() {
        return Err("it has no RUN line".into());
    }
    let outputs = lines.iter().map(|line| Ok(format!("// {line}\n{}", run(line, &input)?)));
    let (actual, expected_path) = (outputs.collect::<Result<String, Failed>>()?, path.with_extension("out"));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&expected_path, &actual)?;
    }
    let expected = std::fs::read_to_string(&expected_path)?;
    let ended = |text: &str| text.lines().map(str::to_owned).chain(["(the end)".to_owned()]).collect::<Vec<_>>();
    match ended(&expected)
        .into_iter()
        .zip(ended(&actual))
        .enumerate()
        .find(|(_, (expected, actual))| expected != actual)
    {
        Some((index, (expected, actual))) => Err(format!("line {}:\n- {expected}\n+ {actual}", index + 1).into()),
        None => Ok(()),
    }
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let mut paths = inputs(&root);
    paths.sort();
    let trial =
        |path: PathBuf| Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || check(&path));
    libtest_mimic::run(&Arguments::from_args(), paths.into_iter().map(trial).collect()).exit();
}
