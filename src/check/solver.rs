//! A `z3` process, which is asked one question after another.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// Stops a question that the limit on work does not, in milliseconds.
const PATIENCE: u32 = 6_000;

pub(super) enum Answer {
    Never,
    /// The value of each name.
    Example(Vec<u64>),
    Unknown,
}

pub(super) struct Solver {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Solver {
    pub fn start(program: &str) -> io::Result<Solver> {
        let mut command = Command::new(program);
        let mut process = command
            .args(["-in", "-memory:1500"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Solver { process, output })
    }

    /// What the solver prints for these commands.
    fn ask(&mut self, commands: &str) -> io::Result<String> {
        let input = self.process.stdin.as_mut().expect("it is piped");
        input.write_all(format!("{commands}\n(echo \"done\")\n").as_bytes())?;
        let mut text = String::new();
        loop {
            let start = text.len();
            if self.output.read_line(&mut text)? == 0 {
                return Err(io::Error::other("it has ended"));
            } else if text[start..].trim().trim_matches('"') == "done" {
                return Ok(text[..start].trim().to_owned());
            }
        }
    }

    /// Whether `assertions` can hold. `effort` is in the solver's own steps, so the answer does not depend on the machine.
    pub fn solve(&mut self, assertions: &str, names: &[String], effort: u32) -> io::Result<Answer> {
        let options = format!("(reset)\n(set-option :rlimit {effort})\n(set-option :timeout {PATIENCE})");
        match self.ask(&format!("{options}\n{assertions}(check-sat)"))?.as_str() {
            "unsat" => Ok(Answer::Never),
            "sat" => {
                let evaluations: String = names.iter().map(|name| format!("(eval {name} :completion true)")).collect();
                let value = |word: &str| match word.split_at_checked(2)? {
                    ("#x", digits) => u64::from_str_radix(digits, 16).ok(),
                    (_, digits) => u64::from_str_radix(digits, 2).ok(),
                };
                let values: Option<Vec<_>> = self.ask(&evaluations)?.split_whitespace().map(value).collect();
                Ok(values.filter(|values| values.len() == names.len()).map_or(Answer::Unknown, Answer::Example))
            }
            answer if ["unknown", "canceled", "resource limit"].iter().any(|word| answer.contains(word)) => {
                Ok(Answer::Unknown)
            }
            answer => Err(io::Error::other(format!("it answered: {answer}"))),
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
