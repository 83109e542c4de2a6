//! The arena example: its zip, its server, its protocol, and games between real browsers.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A copy of the example, and of the scripts that test it, at the same paths.
fn project() -> Folder {
    fn copy(folder: &Folder, path: &str) {
        let source = Path::new(ROOT).join(path);
        if source.is_file() {
            folder.write(path, fs::read(source).unwrap());
        } else if !path.ends_with("/dist") {
            for entry in fs::read_dir(source).unwrap() {
                copy(folder, &format!("{path}/{}", entry.unwrap().file_name().to_str().unwrap()));
            }
        }
    }
    let folder = Folder::of(&[]);
    copy(&folder, "examples/arena");
    copy(&folder, "tests/arena");
    folder
}

#[track_caller]
fn run(folder: &Folder, command: &mut Command) {
    let output = command.current_dir(folder.path("")).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
}

/// Runs a script that imports the game's TypeScript.
#[track_caller]
fn run_bundled(script: &str, arguments: &[&str]) {
    let folder = project();
    folder.smidge(&format!("minify tests/arena/{script} -o bundle.js --effort fast"), 0);
    run(&folder, Command::new("node").arg("bundle.js").args(arguments));
}

/// Runs a driver in a network that has loopback alone, because WebRTC offers every interface that it finds.
/// The user namespace lets any user make one.
#[track_caller]
fn drive(folder: &Folder, script: &str, arguments: &[&str]) {
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "--net", "sh", "-c", r#"ip link set lo up && exec node "$@""#, "sh"]);
    run(folder, command.arg(Path::new(ROOT).join("tests/arena").join(script)).args(arguments));
}

#[test]
fn the_release_fits_passes_the_check_and_plays_online() {
    let folder = project();
    let build = folder.smidge("build examples/arena -o release.zip --json", 0).json();
    assert!(build["bytes"].as_u64().unwrap() <= 13_312, "{build}");
    assert_eq!(folder.entries("release.zip").into_keys().collect::<Vec<_>>(), ["index.html", "server.js"]);
    folder.smidge("check examples/arena --effort fast --steps 0", 0);

    folder.unzip("release.zip");
    drive(&folder, "server.mjs", &["release.zip.files"]);
    drive(&folder, "release.mjs", &["release.zip.files"]);
    drive(&folder, "relay.mjs", &["release.zip.files"]);
}

#[test]
fn peers_and_engines_agree_on_every_tick() {
    let folder = project();
    folder.smidge("build examples/arena/debug -o debug.zip --effort fast", 0);
    folder.smidge("minify tests/arena/replay.js -o replay.js --effort fast", 0);
    folder.unzip("debug.zip");
    drive(&folder, "online.mjs", &["debug.zip.files", "recording.json"]);
    drive(&folder, "engines.mjs", &["replay.js", "recording.json"]);
}

#[test]
fn the_protocol_holds_on_a_simulated_network() {
    run_bundled("protocol.js", &["6"]);
}

#[test]
fn the_rules_hold() {
    run_bundled("rules.js", &[]);
}
