//! Finds values for the names that a build script would have filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use smidge_js::{Outline, SCRIPT_EXTENSIONS, Script};
use smidge_source::{Source, extension, file_name, is_among, relative, some_of};

use super::Trust;
use super::settings::Settings;
use crate::project::survey::{Survey, is_for_debugging};

/// Names by which projects mark text for their own minifiers.
const USUAL_MARKERS: &str = "nomangle evaluate glsl css html";

pub struct Constants {
    /// Each with the file that gives it.
    values: BTreeMap<String, (Value, String)>,
    /// The project's JSON objects.
    files: Vec<(String, serde_json::Map<String, Value>)>,
}

impl Constants {
    pub fn of(survey: &Survey, root: &Path, trust: Trust) -> Self {
        let object = |path: &Path| survey.vfs.text(path).ok()?.json().ok();
        let data =
            survey.others.iter().filter(|path| extension(path) == "json" && !path.ends_with("package-lock.json"));
        let is_named = |path: &Path| survey.tools.iter().any(|tool| tool.text().contains(&file_name(path)));
        let data = data.filter(|path| trust == Trust::AnyFile || is_named(path));
        let files: Vec<(String, serde_json::Map<_, _>)> =
            data.filter_map(|path| Some((relative(root, path), object(path)?))).collect();
        let numbers = files.iter().flat_map(|(_, members)| members).filter(|(_, value)| value.is_number());
        let known = numbers.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut values = BTreeMap::new();
        for tool in &survey.tools {
            let script = match extension(tool.path()).as_str() {
                "json" | "jsonc" => Some(Source::new("settings.js", format!("({}\n)", tool.text())))
                    .filter(|_| !tool.path().ends_with("package.json")),
                kind => is_among(kind, SCRIPT_EXTENSIONS).then(|| tool.clone()),
            };
            let named = script.and_then(|script| smidge_js::named_constants(&Script::whole(script), &known).ok());
            let mut own = BTreeMap::<String, Option<Value>>::new();
            for (name, value) in named.into_iter().flatten().chain(on_command_lines(tool)) {
                // Nothing tells which of two values is that of a release. A flag for debugging is off either way.
                let known = own.entry(name.clone()).or_insert(Some(value.clone()));
                known.take_if(|known| *known != value && !is_for_debugging(&name) && !name.ends_with("NODE_ENV"));
            }
            for (name, value) in own.into_iter().filter_map(|(name, value)| Some((name, value?))) {
                values.entry(name).or_insert((value, relative(root, tool.path())));
            }
        }
        Self { values, files }
    }

    pub fn value(&self, name: &str) -> Option<&(Value, String)> {
        self.values.get(name)
    }

    /// Adds a line for each name that is new, and gives whether any of them has an effect.
    pub fn define(&self, names: &[String], loaded: &[&Outline], settings: &mut Settings) -> bool {
        let is_new = |name: &&String| !settings.defines.contains_key(*name) && !settings.identity.contains(*name);
        // The analysis cannot tell what is undefined inside `with`, or in a program that is too large to follow.
        let is_declared =
            |name: &String| loaded.iter().any(|it| it.declares.contains(name) || it.assigns.contains(name));
        let has_value =
            |name: &String| self.values.contains_key(name) || self.files.iter().any(|(_, it)| it.contains_key(name));
        let is_constant =
            |name: &String| !name.contains(char::is_lowercase) && (name.contains('_') || is_for_debugging(name));
        let is_filled_in = |name: &&String| {
            !is_declared(name)
                && (is_among(name, USUAL_MARKERS) || (is_constant(name) && (has_value(name) || is_for_debugging(name))))
        };
        let spelt = loaded.iter().flat_map(|it| &it.free).filter(is_filled_in);
        let mut names = Vec::from_iter(names.iter().chain(spelt).filter(is_new).collect::<BTreeSet<_>>());
        let mut has_effect = false;
        let given_by =
            |members: &serde_json::Map<_, _>, name: &str| members.contains_key(name.split('.').next().unwrap_or(name));
        let count = |members| names.iter().filter(|name| given_by(members, name)).count();
        let fullest = self.files.iter().max_by_key(|(_, members)| count(members));
        if let Some((file, members)) = fullest.filter(|(_, members)| count(members) > 1) {
            has_effect = settings.define_from.insert(file.clone());
            settings.findings.extend(has_effect.then(|| format!("{file} holds constants that the code reads")));
            names.retain(|name| !given_by(members, name) || is_for_debugging(name));
        }
        let (mut defined, mut open) = (Vec::new(), Vec::new());
        for name in names {
            let is_called = loaded
                .iter()
                .flat_map(|it| it.bodies.values().chain([&it.loading]))
                .any(|uses| uses.calls.contains(name));
            if is_called && is_among(name, USUAL_MARKERS) {
                settings.found(format!("nothing declares {name}(), so it is taken to only mark its argument"));
                has_effect |= settings.identity.insert(name.clone());
                continue;
            }
            let advice = "a function; if it only gives back its argument, list it under `identity`";
            let (value, origin) = if is_called { (None, advice.to_owned()) } else { self.value_for(name) };
            if value.is_some() { &mut defined } else { &mut open }.push(name.as_str());
            settings.defines.insert(name.clone(), (value, origin));
        }
        for (names, outcome) in [(&defined, "defined"), (&open, "found no value for")] {
            settings.findings.extend((!names.is_empty()).then(|| format!("{outcome} {}", some_of(names, 6, ", "))));
        }
        has_effect || !defined.is_empty()
    }

    pub fn value_for(&self, name: &str) -> (Option<Value>, String) {
        let last = name.rsplit('.').next().unwrap_or(name);
        let is_flag = |value: &Value| value.is_boolean() || value.as_str().is_some_and(|it| is_among(it, "true false"));
        let in_file = self.files.iter().find_map(|(file, members)| Some((members.get(name)?.clone(), file.clone())));
        let in_file =
            in_file.filter(|(value, _)| !value.is_object() && !value.is_null() && !name.contains(char::is_lowercase));
        match self.value(name).or_else(|| self.value(last)).or(in_file.as_ref()) {
            Some((value, _)) if is_for_debugging(last) && is_flag(value) => {
                (Some(false.into()), "off for a release".into())
            }
            _ if last == "NODE_ENV" => (Some("production".into()), "for a release".into()),
            Some((value, file)) => (Some(value.clone()), format!("as in {file}")),
            None if is_for_debugging(last) => (Some(false.into()), "off for a release".into()),
            None if last.to_lowercase().split('_').any(|word| is_among(word, "prod production release")) => {
                (Some(true.into()), "on for a release".into())
            }
            None => (None, "no value was found; fill one in".into()),
        }
    }
}

/// esbuild's `--define:NAME=value`, and terser's `--define NAME=value`.
fn on_command_lines(tool: &Arc<Source>) -> Vec<(String, Value)> {
    let package: Value = tool.json().unwrap_or_default();
    if let Some(scripts) = package["scripts"].as_object() {
        return in_package(scripts);
    }
    let words: Vec<String> = if is_among(&extension(tool.path()), SCRIPT_EXTENSIONS) {
        let literals =
            smidge_js::unbundled(&Script::whole(tool.clone())).and_then(|it| it.literals()).unwrap_or_default();
        let is_one_word = |text: &str| text.starts_with("--define:") && text.matches("--").count() == 1;
        literals
            .into_iter()
            .flat_map(|it| if is_one_word(&it.value) { vec![it.value] } else { shell_words(&it.value) })
            .collect()
    } else {
        tool.text().lines().flat_map(shell_words).collect()
    };
    defines_in(&words)
}

/// A script for a release has the last word, and then `build`.
fn in_package(scripts: &serde_json::Map<String, Value>) -> Vec<(String, Value)> {
    let rank = |name: &str| {
        (name.split([':', '-']).any(|it| is_among(it, "release prod production dist zip")), name == "build")
    };
    let mut all = Vec::new();
    for (script, command) in scripts {
        all.extend(
            defines_in(&shell_words(command.as_str().unwrap_or_default())).into_iter().map(|it| (rank(script), it)),
        );
    }
    let best = |name: &String| all.iter().filter(|(_, (other, _))| other == name).map(|(rank, _)| *rank).max();
    all.iter().filter(|(rank, (name, _))| Some(*rank) == best(name)).map(|(_, define)| define.clone()).collect()
}

fn shell_words(command: &str) -> Vec<String> {
    shlex::Shlex::new(command.trim_end().trim_end_matches('\\')).collect()
}

fn defines_in(words: &[String]) -> Vec<(String, Value)> {
    let define = |(index, word): (usize, &String)| {
        let pair = if word == "--define" { words.get(index + 1)? } else { word.strip_prefix("--define:")? };
        let (name, code) = pair.trim_end_matches(';').split_once('=')?;
        let value = code.parse::<Value>().unwrap_or_else(|_| code.trim_matches('\'').into());
        (!code.is_empty() && !code.contains('$')).then(|| (name.to_owned(), value))
    };
    words.iter().enumerate().filter_map(define).collect()
}
