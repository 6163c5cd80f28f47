//! The per-user cache of compiled kernels.
//!
//! Its files are loaded as code, so a folder is used only if no other user can change it or anything above it. An entry
//! appears by renaming, so processes can race, and it ends in its own digest, so a damaged one is built again.

use std::env::{self, consts};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::run::Error;

/// Past this, the oldest entries are removed.
const MAX_ENTRIES: usize = 1024;
/// What the name of a folder starts with in which an entry is being built.
const WORKSPACE: &str = "opwright-";
/// The file that each process locks while it may have such a folder.
const LOCK: &str = ".lock";

pub(super) struct Cache {
    folder: PathBuf,
    /// Removes `folder` at the end, if it stands in for a cache that cannot be used.
    _temporary: Option<TempDir>,
}

impl Cache {
    pub(super) fn for_user() -> Result<Self, Error> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let base =
            || variable("XDG_CACHE_HOME").or(variable("LOCALAPPDATA")).or(variable("HOME").map(|h| h.join(".cache")));
        let root =
            variable("OPWRIGHT_CACHE_DIR").or_else(|| Some(base().filter(|b| b.is_absolute())?.join("opwright")));
        Self::at(root.map(|root| root.join("kernels")).as_deref())
    }

    /// The cache in `folder`, or a temporary one if that is missing, read-only or open to others.
    pub(super) fn at(folder: Option<&Path>) -> Result<Self, Error> {
        if let Some(folder) = folder.and_then(|folder| private_folder(folder).ok()) {
            return Ok(Self { folder, _temporary: None });
        }
        let temporary = workspace(&env::temp_dir())
            .map_err(|error| Error::Device(format!("there is no folder to compile the kernel in: {error}")))?;
        Ok(Self { folder: temporary.path().into(), _temporary: Some(temporary) })
    }

    /// The path of the entry for `key`. If there is none, `build` makes a file in the empty folder that it is given.
    pub(super) fn get_or_build(
        &self,
        key: &[&[u8]],
        build: impl FnOnce(&Path) -> Result<PathBuf, Error>,
    ) -> Result<PathBuf, Error> {
        let hash =
            key.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part.len().to_le_bytes()).chain_update(part));
        let entry = self.folder.join(format!("{:x}{}", hash.finalize(), consts::DLL_SUFFIX));
        let _presence = self.join();
        if is_intact(&entry) {
            return Ok(entry);
        }
        let failed = |error| Error::Device(format!("cannot write to {}: {error}", self.folder.display()));
        let workspace = workspace(&self.folder).map_err(failed)?;
        let built = build(workspace.path())?;
        self.evict();
        seal(&built).and_then(|()| fs::rename(&built, &entry)).map_err(failed)?;
        Ok(entry)
    }

    /// Tells other processes, until the result is dropped, that a workspace may be in use. If no other says so, those
    /// that are there were left by processes that were killed. Where files cannot be locked, they stay.
    fn join(&self) -> Option<fs::File> {
        let lock = fs::File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .read(true)
            .open(self.folder.join(LOCK))
            .ok()?;
        if FileExt::try_lock(&lock).is_ok() {
            let is_workspace =
                |file: &fs::DirEntry| file.file_name().as_encoded_bytes().starts_with(WORKSPACE.as_bytes());
            for left in fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(is_workspace) {
                // The clang of a killed process may still be writing there, and then a later run succeeds.
                let _ = fs::remove_dir_all(left.path());
            }
            FileExt::unlock(&lock).ok()?;
        }
        FileExt::lock_shared(&lock).ok().map(|()| lock)
    }

    fn evict(&self) {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(|file| file.file_name() != LOCK);
        let mut files: Vec<_> = files.filter_map(|f| Some((f.metadata().ok()?.modified().ok()?, f.path()))).collect();
        files.sort_unstable();
        for (_, path) in files.iter().rev().skip(MAX_ENTRIES) {
            // Another process may have got there first.
            let _ = fs::remove_file(path);
        }
    }
}

/// Appends the file's digest, which loaders ignore.
fn seal(path: &Path) -> io::Result<()> {
    let digest = Sha256::digest(fs::read(path)?);
    fs::File::options().append(true).open(path)?.write_all(&digest)
}

fn is_intact(path: &Path) -> bool {
    let bytes = fs::read(path).unwrap_or_default();
    bytes.split_last_chunk::<32>().is_some_and(|(content, digest)| Sha256::digest(content)[..] == digest[..])
}

/// A new folder in `parent` that only this user can enter.
fn workspace(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(WORKSPACE).tempdir_in(parent)
}

/// Creates `folder` if need be, and returns its real path if this user, and no other, can write to it.
#[cfg(unix)]
fn private_folder(folder: &Path) -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let folder = fs::canonicalize(folder)?;
    // A file of our own shows both that we can write here and who we are.
    let own = tempfile::tempfile_in(&folder)?.metadata()?;
    for (depth, path) in folder.ancestors().enumerate() {
        let found = fs::metadata(path)?;
        let (mode, is_ours) = (found.mode(), found.uid() == own.uid());
        let is_safe = if depth == 0 {
            is_ours && mode & 0o022 == 0
        } else {
            // In a sticky folder, others cannot rename what is ours. A group with the user's number is the user's own.
            let shared = if found.gid() == own.uid() { 0o002 } else { 0o022 };
            (is_ours || found.uid() == 0) && (mode & shared == 0 || mode & 0o1000 != 0)
        };
        if !is_safe {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    Ok(folder)
}

/// The user's local application data is private by default.
#[cfg(not(unix))]
fn private_folder(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    std::path::absolute(folder)
}
