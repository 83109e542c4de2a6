//! Gathers the files of every folder in `examples/`, which `smidge new` embeds as its templates.
//!
//! It prints no `rerun-if-changed`, so Cargo watches what the manifest's `include` lists. Watching `examples/` itself
//! would compile smidge again whenever an example has been built into its `dist/`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let mut templates = String::new();
    for (name, path) in children(&folder("CARGO_MANIFEST_DIR").join("examples"))? {
        let files = if path.is_dir() { files(&path, "")? } else { String::new() };
        if !files.is_empty() {
            templates += &format!("Template {{ name: {name:?}, files: &[{files}] }},\n");
        }
    }
    fs::write(folder("OUT_DIR").join("templates.rs"), format!("&[{templates}]"))
}

/// Rust source for the items of a list: each file's path from the example's folder, and its bytes.
fn files(folder: &Path, prefix: &str) -> io::Result<String> {
    let item = |(name, path): (String, PathBuf)| {
        let name = format!("{prefix}{name}");
        if path.is_dir() {
            return files(&path, &format!("{name}/"));
        }
        Ok(format!("({name:?}, b\"{}\"),\n", fs::read(path)?.escape_ascii()))
    };
    children(folder)?.into_iter().map(item).collect()
}

/// In order, and without hidden files, what tools leave behind, and the pictures of the gallery.
fn children(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_left_behind = ["dist", "node_modules"].contains(&name.as_str());
        if !is_left_behind && !name.starts_with('.') && !name.starts_with("screenshot") {
            children.push((name, entry.path()));
        }
    }
    children.sort();
    Ok(children)
}
