//! Lists the `.td` files of this folder for `lib.rs` to embed.

use std::io;
use std::path::{Path, PathBuf};

fn list(folder: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if name.ends_with(".td") {
            rows.push(format!("({:?}, include_str!({path:?}))", format!("{prefix}{name}")));
        } else if path.is_dir() && name != "target" {
            list(&path, &format!("{prefix}{name}/"), rows)?;
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let variable = |name| std::env::var_os(name).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let mut rows = Vec::new();
    list(&variable("CARGO_MANIFEST_DIR")?, "", &mut rows)?;
    rows.sort();
    std::fs::write(variable("OUT_DIR")?.join("files.rs"), format!("&[{}]", rows.join(",\n")))
}
