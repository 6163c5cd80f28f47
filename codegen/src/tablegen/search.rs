//! Finding and reading the file that an `include` names.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::limits;

#[derive(Clone, Debug, Default)]
pub struct SearchPath {
    pub directories: Vec<PathBuf>,
    pub embedded: Vec<(&'static str, &'static str)>,
}

pub enum Found {
    Disk(PathBuf),
    Embedded(&'static str),
}

impl SearchPath {
    pub fn find(&self, name: &str, includer: &str) -> Option<Found> {
        let on_disk = |directory: &Path| Some(directory.join(name)).filter(|path| path.is_file()).map(Found::Disk);
        on_disk(Path::new(""))
            .or_else(|| self.directories.iter().find_map(|directory| on_disk(directory)))
            .or_else(|| self.embedded.iter().find(|(path, _)| *path == name).map(|(_, text)| Found::Embedded(text)))
            .or_else(|| on_disk(Path::new(includer).parent()?))
    }
}

/// Reads a file, or says why not. An endless one is cut just past the limit, which the preprocessor reports.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    Ok(bytes)
}
