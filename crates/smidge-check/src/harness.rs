//! Joins the modules in `harness/` into the script that runs ahead of a page's own.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::Timed;
use crate::play::{MAX_FRAMES, Replies};

/// In the order in which their top-level code must run.
const MODULES: &[&str] = &[
    include_str!("harness/natives.js"),
    include_str!("harness/state.js"),
    include_str!("harness/clock.js"),
    include_str!("harness/loads.js"),
    include_str!("harness/imports.js"),
    include_str!("harness/workers.js"),
    include_str!("harness/record.js"),
    include_str!("harness/painting.js"),
    include_str!("harness/graphics.js"),
    include_str!("harness/audio.js"),
    include_str!("harness/media.js"),
    include_str!("harness/elements.js"),
    include_str!("harness/animations.js"),
    include_str!("harness/document.js"),
    include_str!("harness/relay.js"),
    include_str!("harness/services.js"),
    include_str!("harness/devices.js"),
    include_str!("harness/headset.js"),
    include_str!("harness/input.js"),
    include_str!("harness/gauges.js"),
    include_str!("harness/sights.js"),
    include_str!("harness/veil.js"),
    include_str!("harness/main.js"),
];
const WORKER_MODULES: &[&str] = &[
    include_str!("harness/worker-scope.js"),
    include_str!("harness/natives.js"),
    include_str!("harness/state.js"),
    include_str!("harness/clock.js"),
    include_str!("harness/loads.js"),
    include_str!("harness/relay.js"),
    include_str!("harness/gauges.js"),
    include_str!("harness/worker.js"),
];

/// A page's `Content-Security-Policy-Report-Only`, for `imports.js`. Its reports quote [`MODULE_WATCH_MARK`].
pub const MODULE_WATCH: &str = "script-src 'unsafe-inline' 'unsafe-eval' smidge-harness; worker-src * blob: data:";
pub const MODULE_WATCH_MARK: &str = "smidge-harness";
/// The harness's property of `window`, and the start of the errors that it throws on purpose.
pub const NAME: &str = "smidge harness";
/// The global function of `gauges.js`.
pub const GAUGE: &str = "smidgeGauge";

/// How much of what a game draws in every frame is really drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Drawing {
    /// Everything, since a person is playing.
    #[default]
    Live,
    /// All that is 2D, and WebGL once a second.
    Full,
    /// What a screenshot or a comparison of pixels needs.
    Sparse,
    /// The search only notes where things are drawn.
    None,
}

/// `Settings` in `state.js`.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub first_frame: u32,
    pub frames: u32,
    pub seed: u32,
    pub storage: BTreeMap<String, String>,
    pub headset: bool,
    pub touch: bool,
    pub skipped: f64,
    pub is_activated: bool,
    pub drawing: Drawing,
    pub highlight: Option<u32>,
    pub replies: Replies,
    pub recording: bool,
    pub compares_console: bool,
    pub detail_frame: Option<u32>,
}

/// `settings` is an expression.
fn join(modules: &[&'static str], settings: &str) -> String {
    let after_imports = |module: &'static str| module.rsplit_once(".js\";").map_or(module, |(_, rest)| rest);
    let lines = modules.iter().flat_map(|module| after_imports(module).lines());
    let body: Vec<&str> = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
    format!("\"use strict\";\n{}\n", body.join("\n").replacen(r#"JSON.parse("SETTINGS")"#, settings, 1))
}

fn with_worker_script(body: &str) -> String {
    let worker = format!("(start) => {{{}startWorker(start);}}", join(WORKER_MODULES, "start.settings"));
    body.replacen(r#"JSON.parse("WORKER_SCRIPT")"#, &json!(worker).to_string(), 1)
}

pub fn script(settings: Settings) -> String {
    format!("() => {{{}}}", with_worker_script(&join(MODULES, &json!(settings).to_string())))
}

/// A script to put ahead of a page's own, under which a person plays and is recorded.
pub fn recorder() -> String {
    let (natives, rest) = MODULES.split_at(1);
    // The recorder's listeners must come ahead of the harness's, and its names stay in a block.
    let (start, recorder) = (include_str!("harness/recorder-start.js"), include_str!("harness/recorder.js"));
    let (main, rest) = rest.split_last().expect("there are modules");
    let modules = [natives, &[start], rest, &["{", recorder, "}", main]].concat();
    let settings = json!(Settings { frames: MAX_FRAMES, ..Settings::default() });
    let body = join(&modules, &format!("{{ ...{settings}, ...recorded.settings }}"));
    format!("(() => {{{}}})();\n//# sourceURL=harness\n", with_worker_script(&body))
}

/// An expression that lets the page be painted, until the next step.
pub fn unveil() -> String {
    format!("this[{NAME:?}]?.setVeil(false)")
}

/// An expression that plays towards frame `until`. It gives no string while the page is not there yet.
pub fn step(until: u32, inputs: &[Timed]) -> String {
    format!("this[{NAME:?}]?.step({until}, {})", json!(inputs))
}
