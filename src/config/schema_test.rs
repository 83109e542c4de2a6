//! Holds the JSON Schema equal to the reader, with Ajv to say what the schema accepts.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::{Config, JSON_SCHEMA, Target};

const VALIDATE: &str = "
    const [schema, documents] = JSON.parse(require('fs').readFileSync(0, 'utf8'));
    const validate = new (require('ajv'))({ allowUnionTypes: true }).compile(schema);
    console.log(JSON.stringify(documents.map((document) => validate(document))));";

/// Every word that the reader or the schema quotes, so that a key or value which only one of them knows is tried.
fn words() -> BTreeSet<String> {
    let quoted = [include_str!("../config.rs"), include_str!("../transformation.rs"), JSON_SCHEMA]
        .into_iter()
        .flat_map(|text| text.split('"'));
    let is_word =
        |text: &&str| !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    let targets = Target::value_variants().iter().filter_map(Target::to_possible_value);
    quoted.filter(is_word).map(str::to_owned).chain(targets.map(|target| target.get_name().to_owned())).collect()
}

fn documents() -> Vec<Value> {
    let mut values = json!([
        true, 0, 1, -1, 13312, 1.5, "", "a.js", "_*", "größe", "a-b", "JS13K", "Pico8", "SAFE", "WebGL", "2D",
        [], ["a.js"], ["a", "b*"], [""], [1], [["a"]], [["a", "b"]], [["a", 1]], ["a", "b", "c"], [{}], {}, { "a.js": "b.js" }, { "a": 1 }, { "a": [1, ["b"]] },
        { "a": { "b": { "c": false } } }, { "a": [{}] }, { "Index.html": "a.js" }, { "a/index.html": "a.js" },
        { "../a": "a" }, { "a\\.\\b": "a" }, { "a\\b": "a" }, { "/a": "a" }, { "a/": "a" }, { "c:a": "a" },
        { "": "a" }, { "...": "a" }, { ".a": "a" },
    ]);
    let values = values.as_array_mut().unwrap();
    values.extend(words().into_iter().map(Value::from));
    let settings = words().into_iter().flat_map(|key| values.iter().map(move |value| json!({ &key: value })));
    settings.flat_map(|setting| [json!({ "props": setting }), json!({ "canvas": setting }), setting]).collect()
}

/// Not through serde, to which this build's JSON numbers are tables.
fn as_toml(value: &Value) -> String {
    match value {
        Value::Object(table) => format!("{{ {} }}", pairs(table).join(", ")),
        Value::Array(items) => format!("[{}]", items.iter().map(as_toml).collect::<Vec<_>>().join(", ")),
        plain => plain.to_string(),
    }
}

fn pairs(table: &Map<String, Value>) -> Vec<String> {
    table.iter().map(|(key, value)| format!("{} = {}", json!(key), as_toml(value))).collect()
}

#[test]
fn the_schema_accepts_what_the_reader_accepts() {
    let documents = documents();
    let mut node = Command::new("node");
    node.args(["--input-type=commonjs", "-e", VALIDATE]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("tests need node");
    node.stdin.take().unwrap().write_all(format!("[{JSON_SCHEMA},{}]", json!(documents)).as_bytes()).unwrap();
    let verdicts: Vec<bool> = serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(verdicts.len(), documents.len());
    assert!(verdicts.contains(&true) && verdicts.contains(&false));

    let folder = tempfile::tempdir().unwrap();
    for (index, (document, is_valid)) in documents.iter().zip(verdicts).enumerate() {
        let path = folder.path().join(format!("{index}.toml"));
        std::fs::write(&path, pairs(document.as_object().unwrap()).join("\n")).unwrap();
        let refusal = Config::read(&path).err();
        assert_eq!(refusal.is_none(), is_valid, "smidge.schema.json and config.rs differ on {document}: {refusal:?}");
    }
}
