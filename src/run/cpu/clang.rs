//! Finds the system's clang and compiles LLVM IR with it, for this very CPU.

use std::env::{self, consts};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::run::Error;

/// The first release that reads opaque pointers by default.
const OLDEST_VERSION: u32 = 15;

const COMPILE: &[&str] = &[
    "-c",
    // The IR is vectors already, and unrolled as far as that pays. More only takes longer.
    "-O1",
    if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { "-march=native" } else { "-mcpu=native" },
    // The IR's order keeps the halves of a batch side by side. The scheduler would run one long chain after another.
    #[cfg(target_arch = "x86_64")]
    "-mllvm",
    #[cfg(target_arch = "x86_64")]
    "-enable-misched=false",
    "-ffp-contract=off",
    "-Wno-override-module",
    #[cfg(unix)]
    "-fPIC",
];

const LINK: &[&str] = &[
    "-o",
    "kernel.out",
    "-shared",
    #[cfg(unix)]
    "-lm",
    // A missing symbol must fail the load, not kill the process at the first call.
    #[cfg(target_os = "linux")]
    "-Wl,-z,now",
];

pub(super) struct Clang(PathBuf);

impl Clang {
    /// `OPWRIGHT_CLANG` if it is set, or else the best clang on `PATH`.
    pub(super) fn find() -> Result<Self, Error> {
        let chosen = env::var_os("OPWRIGHT_CLANG").filter(|name| !name.is_empty());
        Self::find_in(&env::var_os("PATH").unwrap_or_default(), chosen.as_deref().map(Path::new))
    }

    pub(super) fn find_in(search_path: &OsStr, chosen: Option<&Path>) -> Result<Self, Error> {
        // A relative entry would run a program from whatever folder the user happens to be in.
        let folders = || env::split_paths(search_path).filter(|folder| folder.is_absolute());
        let on_path = |name: &Path| folders().map(|folder| folder.join(name)).find(|path| path.is_file());
        if let Some(chosen) = chosen {
            let is_name = chosen.parent() == Some(Path::new(""));
            let found =
                if is_name { on_path(chosen) } else { std::path::absolute(chosen).ok().filter(|p| p.is_file()) };
            let missing = || Error::Device(format!("OPWRIGHT_CLANG names {}, which was not found", chosen.display()));
            return found.map(Self).ok_or_else(missing);
        }
        let newest_versioned = || {
            let files = folders().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
            let versioned = files.filter_map(|file| Some((version_in_name(&file.file_name())?, file.path())));
            let usable = versioned.filter(|(version, path)| *version >= OLDEST_VERSION && path.is_file());
            usable.min_by_key(|(version, _)| std::cmp::Reverse(*version)).map(|(_, path)| path)
        };
        let plain = on_path(Path::new(&format!("clang{}", consts::EXE_SUFFIX)));
        let found = match plain {
            Some(plain) if !links_to_old_version(&plain) => Some(plain),
            _ => newest_versioned().or(plain),
        };
        found.map(Self).ok_or_else(|| {
            Error::Device(format!(
                "the CPU device needs clang {OLDEST_VERSION} or newer, and there is none on PATH: install it \
                 (`apt install clang`, `dnf install clang` or `xcode-select --install`), or name one in OPWRIGHT_CLANG; \
                 `--device check` needs none"
            ))
        })
    }

    /// Everything but the IR that decides what [`Clang::compile`] produces.
    pub(super) fn identity(&self) -> Vec<u8> {
        let file = fs::metadata(&self.0).ok().map(|file| (file.len(), file.modified().ok()));
        let path = fs::canonicalize(&self.0).ok();
        format!("{path:?} {file:?} {COMPILE:?} {LINK:?} {} {}", consts::ARCH, cpu_model()).into_bytes()
    }

    /// Builds a shared object from the files of `ir` in `folder`, and returns its path. Only our own names reach the
    /// command line.
    pub(super) fn compile(&self, ir: &[String], folder: &Path) -> Result<PathBuf, Error> {
        let clang = self.0.display();
        let output = (self.compile_and_link(ir, folder))
            .map_err(|error| Error::Device(format!("cannot run {clang} in {}: {error}", folder.display())))?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            let log = log.lines().take(20).collect::<Vec<_>>().join("\n");
            return Err(Error::Device(format!(
                "{clang} did not compile the kernel ({}); version {OLDEST_VERSION} or newer is needed\n{log}",
                output.status
            )));
        }
        Ok(folder.join("kernel.out"))
    }

    /// Compiles each file in a process of its own. Gives the output of a step that fails, or else of the last.
    ///
    /// Clang takes as long to start as to compile a small kernel. So the one that links starts with the others, and
    /// waits for the end of an empty file of arguments.
    fn compile_and_link(&self, ir: &[String], folder: &Path) -> io::Result<Output> {
        let command = |arguments: &[&str]| {
            let mut command = Command::new(&self.0);
            // Its own temporary files then go wherever the folder goes.
            command.current_dir(folder).args(arguments).env("TMPDIR", folder);
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
            command
        };
        let objects: Vec<_> = (0..ir.len()).map(|unit| format!("kernel{unit}.o")).collect();
        let start = |(text, object): (&String, &String)| {
            let source = Path::new(object).with_extension("ll");
            fs::write(folder.join(&source), text)?;
            command(COMPILE).arg(source).args(["-o", object]).spawn()
        };
        let link = [&objects.iter().map(String::as_str).collect::<Vec<_>>(), LINK].concat();
        let started: Vec<_> = ir.iter().zip(&objects).map(start).collect();
        let waiting = cfg!(unix).then(|| command(&link).arg("@/dev/stdin").stdin(Stdio::piped()).spawn());
        let compiled: Vec<_> = started.into_iter().map(|child| child?.wait_with_output()).collect();
        let linked = waiting.map(|child| child?.wait_with_output());
        let succeeded = |output: &io::Result<Output>| output.as_ref().is_ok_and(|output| output.status.success());
        // A script around clang may have kept it from waiting.
        let outcome = compiled.into_iter().find(|output| !succeeded(output)).or(linked.filter(succeeded));
        outcome.unwrap_or_else(|| command(&link).output())
    }

    #[cfg(test)]
    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

/// The version in a name such as `clang-22`.
fn version_in_name(name: &OsStr) -> Option<u32> {
    name.to_str()?.strip_prefix("clang")?.trim_start_matches('-').strip_suffix(consts::EXE_SUFFIX)?.parse().ok()
}

fn links_to_old_version(clang: &Path) -> bool {
    let version = fs::canonicalize(clang).ok().and_then(|target| version_in_name(target.file_name()?));
    version.is_some_and(|version| version < OLDEST_VERSION)
}

/// The model and features of the first core, since machines with different CPUs may share a home folder.
fn cpu_model() -> String {
    let lines =
        File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    let is_stable =
        |line: &String| ["model", "flags", "Features", "CPU ", "isa"].iter().any(|key| line.starts_with(key));
    lines.take_while(|line| !line.is_empty()).filter(is_stable).collect()
}
