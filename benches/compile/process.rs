//! Runs whole processes, and measures them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A command that reads one file and writes another.
pub struct Process {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub input: PathBuf,
    pub output: PathBuf,
}

/// Milliseconds.
#[derive(Clone, Copy)]
pub struct Time {
    pub wall: f64,
    /// In all threads, the kernel's share included. Other work on the machine disturbs it least.
    pub cpu: f64,
}

impl Time {
    pub fn median(times: &[Time]) -> Time {
        let of = |part: fn(&Time) -> f64| {
            let mut parts: Vec<_> = times.iter().map(part).collect();
            parts.sort_by(f64::total_cmp);
            parts[parts.len() / 2]
        };
        Time { wall: of(|time| time.wall), cpu: of(|time| time.cpu) }
    }
}

/// The CPU time of all children that have ended.
#[cfg(unix)]
fn cpu_of_children() -> f64 {
    // SAFETY: `rusage` holds only integers, so zeros are valid, and the call writes nothing but it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3).sum()
}

#[cfg(not(unix))]
fn cpu_of_children() -> f64 {
    f64::NAN
}

impl Process {
    /// Returns the standard error.
    fn finish(&self, command: &mut Command) -> Outcome<String> {
        let name = Path::new(command.get_program()).display().to_string();
        let done = command.args(&self.arguments).arg(&self.input).arg("-o").arg(&self.output).output();
        let done = done.map_err(|error| format!("cannot run {name}: {error}"))?;
        let errors = String::from_utf8_lossy(&done.stderr).into_owned();
        if done.status.success() { Ok(errors) } else { Err(format!("{name} failed: {errors:.500}").into()) }
    }

    pub fn time(&self) -> Outcome<Time> {
        let (cpu, start) = (cpu_of_children(), Instant::now());
        self.finish(&mut Command::new(&self.program))?;
        Ok(Time { wall: start.elapsed().as_secs_f64() * 1e3, cpu: cpu_of_children() - cpu })
    }

    /// The peak resident size, from GNU `time`. A direct child would be charged with this process's own peak.
    pub fn megabytes(&self) -> Outcome<f64> {
        let report = self.finish(Command::new("time").args(["-f", "%M"]).arg(&self.program))?;
        Ok(report.lines().last().unwrap_or("").parse::<f64>()? / 1024.0)
    }
}
