//! Writes output files so that a failure leaves the old file whole.
//!
//! A regular file is written beside its destination and renamed over it. Anything that renaming would destroy or miss
//! (a device, a pipe, an open descriptor such as `/dev/stdout`) is written in place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Makes `parts`, joined, the content of `path`. `-` is standard output. Symbolic links are followed, not replaced.
pub(crate) fn write(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    write_with(path, &joined(parts))
}

/// What writes a file's content.
pub(crate) type Content<'a> = dyn Fn(&mut (dyn Write + Send)) -> io::Result<()> + 'a;

/// Like [`write()`], for content that is made as it is written.
pub(crate) fn write_with(path: &Path, content: &Content<'_>) -> io::Result<()> {
    prepare(path, content)?.map_or(Ok(()), Replacement::commit)
}

fn joined(parts: &[&[u8]]) -> impl Fn(&mut (dyn Write + Send)) -> io::Result<()> {
    // Larger writes make Linux look for large runs of free memory, which can be slow to come by.
    |sink| parts.iter().flat_map(|part| part.chunks(1 << 16)).try_for_each(|part| sink.write_all(part))
}

/// Likewise for several files. No regular one is replaced unless all could be written.
pub(crate) fn write_all<'a>(files: &[(&'a Path, [&[u8]; 2])]) -> Result<(), (&'a Path, io::Error)> {
    let prepared = files.iter().map(|&(path, parts)| prepare(path, &joined(&parts)).map_err(|error| (path, error)));
    let mut prepared = prepared.collect::<Result<Vec<_>, _>>()?.into_iter().zip(files);
    prepared.try_for_each(|(file, &(path, _))| file.map_or(Ok(()), Replacement::commit).map_err(|error| (path, error)))
}

/// A complete file beside its destination. It is removed unless it is committed.
struct Replacement {
    temporary: Option<PathBuf>,
    path: PathBuf,
}

impl Replacement {
    fn commit(mut self) -> io::Result<()> {
        self.temporary.iter().try_for_each(|temporary| fs::rename(temporary, &self.path))?;
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        // The error that led here is the one to report.
        self.temporary.iter().for_each(|temporary| drop(fs::remove_file(temporary)));
    }
}

/// Gives nothing if the file was written in place.
fn prepare(path: &Path, content: &Content<'_>) -> io::Result<Option<Replacement>> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        // Reopening these would lose the position and the append mode that the shell set up.
        match path.to_str() {
            Some("-" | "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1") => {
                return fill(io::stdout(), content);
            }
            Some("/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2") => return fill(io::stderr(), content),
            _ if path.starts_with("/dev/fd") || path.starts_with("/proc") => {
                return fill(File::options().append(true).open(&path)?, content);
            }
            _ => {}
        }
        match fs::symlink_metadata(&path) {
            Ok(old) if old.is_symlink() => path = path.with_file_name(fs::read_link(&path)?),
            Ok(old) => {
                // Opening also refuses a file that is write-protected, which renaming would not.
                let file = File::options().write(true).open(&path)?;
                if !old.is_file() {
                    return fill(file, content);
                }
                drop(file);
                return replace(&path, Some(old.permissions()), content);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return replace(&path, None, content),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn fill(sink: impl Write + Send, content: &Content<'_>) -> io::Result<Option<Replacement>> {
    let mut sink = io::BufWriter::new(sink);
    content(&mut sink)?;
    sink.flush().map(|()| None)
}

fn replace(
    path: &Path,
    permissions: Option<fs::Permissions>,
    content: &Content<'_>,
) -> io::Result<Option<Replacement>> {
    let (temporary, file) = create_beside(path)?;
    let replacement = Replacement { temporary: Some(temporary), path: path.to_owned() };
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    fill(file, content).map(|_| Some(replacement))
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0u32;
    loop {
        let temporary = path.with_file_name(format!(".opwright-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && attempt < 10_000 => attempt += 1,
            created => return Ok((temporary, created?)),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn replaces_the_file_behind_a_link_and_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        symlink("file", &link).unwrap();
        write(&link, &[b"old and long"]).unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        let old = File::open(&file).unwrap();
        write(&link, &[b"ne", b"w"]).unwrap();

        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(io::read_to_string(old).unwrap(), "old and long");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    #[test]
    fn writes_a_pipe_in_place() {
        let (reader, writer) = io::pipe().unwrap();
        write(Path::new(&format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&writer))), &[b"data"]).unwrap();
        drop(writer);
        assert_eq!(io::read_to_string(reader).unwrap(), "data");
    }

    #[test]
    fn a_failure_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        for name in ["loop", "missing/file", "new/", ""] {
            assert!(write(&folder.path().join(name), &[b"data"]).is_err(), "{name}");
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
