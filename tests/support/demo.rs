//! Builds a copy of a demo from `examples/`, checks it, and drives it with a script from `tests/demos/`.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A copy of the demo, built at default effort from its lock file. It must fit `budget` and pass `smidge check`.
#[track_caller]
pub fn built(name: &str, budget: u64) -> Folder {
    let folder = Folder::of(&[]);
    for entry in fs::read_dir(Path::new(ROOT).join("examples").join(name)).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
    assert!(folder.path("smidge.lock").exists(), "{name} has no lock file");
    let build = folder.smidge("build --json", 0).json();
    assert_eq!(build["budget"], budget);
    assert!(build["bytes"].as_u64().unwrap() <= budget, "{build}");
    folder.smidge("check --steps 0", 0);
    folder
}

/// Runs `tests/demos/SCRIPT` on `page`, in the demo's folder. The script fails by throwing.
#[track_caller]
pub fn drive(folder: &Folder, script: &str, page: &str) {
    let mut node = Command::new("node");
    node.current_dir(folder.path("")).arg(Path::new(ROOT).join("tests/demos").join(script)).arg(page);
    let output = node.output().expect("tests need node");
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{script}\n{stdout}{stderr}");
}
