//! What `check` and `dev` do for the contest's categories, and the plays that `dev` records for `check`.

mod categories;
mod recordings;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::support::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SMIDGE: &str = env!("CARGO_BIN_EXE_smidge");

/// What `program` prints. It runs in a network that has loopback alone, since the pages name the contest's hosts.
#[track_caller]
fn offline(
    folder: &Folder,
    program: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    code: i32,
) -> String {
    let mut command = Command::new("unshare");
    command.args([
        "--user",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
        program,
    ]);
    let output = command.args(arguments).current_dir(folder.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{said}");
    said
}

#[track_caller]
fn check(folder: &Folder, arguments: &str, code: i32) -> String {
    offline(
        folder,
        SMIDGE,
        format!("check --effort fast --steps 0 --seconds 1 --timeout 120 {arguments}").split_whitespace(),
        code,
    )
}

/// Runs a script of this folder, which starts `smidge dev` and fails by throwing.
#[track_caller]
fn drive(folder: &Folder, script: &str) {
    offline(folder, "node", [Path::new(ROOT).join("tests/contest").join(script).as_os_str(), SMIDGE.as_ref()], 0);
}
