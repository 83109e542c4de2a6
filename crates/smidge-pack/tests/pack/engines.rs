//! Runs packed scripts in real JavaScript engines.

use std::process::Command;

use serde_json::{Value, json};

/// What a packed script handed on and by which way, and the globals that it made or changed.
#[derive(Debug, serde::Deserialize)]
pub struct Outcome {
    pub way: String,
    pub text: String,
    pub globals: String,
}

/// `engine` is `node` (V8) or `jsc` (JavaScriptCore).
pub fn run(engine: &str, scripts: &[&str]) -> Vec<Outcome> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.js");
    std::fs::write(&path, format!("const SCRIPTS = {};\n{}", json!(scripts), include_str!("run.js"))).unwrap();
    let output =
        Command::new(engine).arg(&path).output().unwrap_or_else(|error| panic!("cannot run {engine}: {error}"));
    assert!(
        output.status.success(),
        "{engine} failed: {}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
    let outcomes: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(outcomes.len(), scripts.len());
    outcomes.into_iter().map(|outcome| serde_json::from_value(outcome).unwrap()).collect()
}
