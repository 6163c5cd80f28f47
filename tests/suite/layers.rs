//! The imports of the handwritten code run one way, as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The code of a file, or of all in a folder, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    fs::read_to_string(path).unwrap().lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

/// For each module in `folder`, the others there that it names after `prefix`.
fn imports(folder: &str, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let paths = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|it| it.unwrap().path());
    let mut modules: BTreeMap<_, _> =
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path))).collect();
    modules.retain(|name, _| !["lib", "main", "mod"].contains(&&**name));
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let named = |rest: &str| -> Vec<String> {
        let Some(list) = rest.strip_prefix('{') else {
            return vec![rest.chars().take_while(|&c| is_word(c)).collect()];
        };
        list.split(';').next().unwrap().split(|c| !is_word(c)).map(str::to_owned).collect()
    };
    let used = |(name, code): (&String, &String)| {
        let all = code.split(prefix).skip(1).flat_map(named);
        (name.clone(), all.filter(|other| other != name && modules.contains_key(other)).collect())
    };
    modules.iter().map(used).collect()
}

#[test]
fn each_layer_uses_only_those_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let rows = page.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap().lines();
    let layers: Vec<_> = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let level =
        |name: &str| layers.iter().position(|&layer| layer == name).unwrap_or_else(|| panic!("no row for {name}"));
    let imports = imports("src", "crate::");
    assert_eq!(layers.len(), imports.len(), "{layers:?}");
    assert!(imports["cli"].contains("pipeline"));
    for (name, used) in &imports {
        used.iter().for_each(|other| assert!(level(other) < level(name), "{name} uses {other}"));
    }
}

#[test]
fn the_commands_and_the_model_have_no_cycles() {
    for folder in ["src/cli", "codegen/src/model"] {
        let mut left = imports(folder, "super::");
        assert!(left.values().any(|used| !used.is_empty()));
        while let Some(leaf) = left.keys().find(|&name| left[name].iter().all(|used| !left.contains_key(used))) {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "in {folder}, there is a cycle among {left:?}");
    }
}
