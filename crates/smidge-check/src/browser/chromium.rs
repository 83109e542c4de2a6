//! Chromium, Chrome and Edge, over the DevTools protocol.

use std::collections::HashMap;
use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Value, json};

use super::process::{Process, new_profile};
use super::{Connection, Driver, Event, EventKind, HOUSEKEEPING, Launched, read_frame, read_stack, stack_frame, text};
use crate::coverage::{OWN_URL, Script, Text};
use crate::{Error, Screen};

/// Without this, requests for loopback addresses go around the proxy.
const NO_BYPASS: &str = "<-loopback>";

/// A game may compile a new script in every frame. Past this many, only long ones are read.
const MAX_TEXTS: usize = 300;
const LONG_SCRIPT: usize = 2000;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    // On Windows, Chrome would start itself again to shed an administrator's rights, and Edge a compatibility mode.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // Nothing leaves but through the proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The browser itself stays quiet and cheap.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--disable-features=AutofillServerCommunication,MediaRouter,OptimizationHints,Translate,\
     SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
    // The page runs at full speed, and draws the same pixels each time, with or without a graphics card.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-accelerated-2d-canvas",
    "--disable-gpu-compositing",
    "--enable-unsafe-swiftshader",
    "--force-color-profile=srgb",
    // Smooth scrolling goes by the real clock.
    "--disable-smooth-scrolling",
];

struct Chromium {
    connection: Connection,
    context: Value,
    session: String,
    preload: Option<Value>,
    /// Of the page's scripts, by their ids.
    texts: HashMap<String, Option<Arc<Text>>>,
}

/// Chromium refuses to sandbox itself for root. The owner of a folder that we just made is us.
#[cfg(unix)]
fn is_root(profile: &Path) -> bool {
    fs::metadata(profile).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == 0)
}

pub fn launch(program: &Path, proxy: SocketAddr, interrupted: &Arc<AtomicBool>) -> Result<Launched, Error> {
    let profile = new_profile(program)?;
    let mut command = Command::new(program);
    command.args(FLAGS);
    #[cfg(unix)]
    command.args(is_root(profile.path()).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", profile.path().display()));
    command.arg(format!("--proxy-server={proxy}")).arg(format!("--proxy-bypass-list={NO_BYPASS}"));
    let mut process = Process::spawn(&mut command, profile)?;
    let endpoint = process.endpoint(interrupted, |profile| {
        let lines = fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
        let (port, path) = lines.split_once('\n')?;
        Some(format!("127.0.0.1:{}{}", port.trim(), path.trim()))
    })?;
    let mut connection = Connection::open(&endpoint, interrupted)?;
    let product = text(&connection.call(None, "Browser.getVersion", json!({}), HOUSEKEEPING)?["product"]);
    let version = product.rsplit('/').next().unwrap_or_default().to_owned();
    let chromium =
        Chromium { connection, context: Value::Null, session: String::new(), preload: None, texts: HashMap::new() };
    Ok((process, Box::new(chromium), version))
}

impl Chromium {
    fn ask_browser(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.connection.call(None, method, params, HOUSEKEEPING)
    }

    fn ask_tab(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.connection.call(Some(&self.session), method, params, HOUSEKEEPING)
    }

    fn read_script(&mut self, script: &Script) -> Result<Option<Text>, Error> {
        if self.texts.is_empty() {
            // It stays on, since turning it off would drop the coverage. A `debugger` statement must not stop the page.
            self.ask_tab("Debugger.enable", json!({}))?;
            self.ask_tab("Debugger.setBreakpointsActive", json!({ "active": false }))?;
        }
        let code = match self.ask_tab("Debugger.getScriptSource", json!({ "scriptId": script.script_id })) {
            Err(Error::Refused { .. }) => return Ok(None),
            answer => text(&answer?["scriptSource"]),
        };
        let mut parsed = self.connection.events.iter().filter(|event| event["method"] == "Debugger.scriptParsed");
        let start = parsed
            .find(|event| event["params"]["scriptId"] == script.script_id)
            .and_then(|event| stack_frame(&script.url, &event["params"]["startLine"], &event["params"]["startColumn"]));
        Ok(Some(Text { code, start }))
    }
}

impl Driver for Chromium {
    fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    fn open_tab(&mut self, proxy: SocketAddr, screen: Screen) -> Result<(), Error> {
        let settings = json!({ "proxyServer": proxy.to_string(), "proxyBypassList": NO_BYPASS });
        self.context = self.ask_browser("Target.createBrowserContext", settings)?["browserContextId"].take();
        let tab = json!({ "url": "about:blank", "browserContextId": self.context });
        let target = self.ask_browser("Target.createTarget", tab)?["targetId"].take();
        let attached = self.ask_browser("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))?;
        self.session = text(&attached["sessionId"]);
        self.preload = None;
        for method in ["Page.enable", "Runtime.enable", "Log.enable", "Network.enable"] {
            self.ask_tab(method, json!({}))?;
        }
        // Animations move only when the harness moves them.
        self.ask_tab("Animation.setPlaybackRate", json!({ "playbackRate": 0 }))?;
        let Screen { width, height, touch } = screen;
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch });
        self.ask_tab("Emulation.setTouchEmulationEnabled", json!({ "enabled": touch }))?;
        self.ask_tab("Emulation.setDeviceMetricsOverride", metrics)?;
        self.ask_tab("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })).map(drop)
    }

    fn load(&mut self, url: &str, preload: &str, timeout: Duration) -> Result<(), Error> {
        self.texts.clear();
        if let Some(previous) = self.preload.take() {
            self.ask_tab("Page.removeScriptToEvaluateOnNewDocument", previous)?;
        }
        let script = json!({ "source": format!("({preload})()\n//# sourceURL={OWN_URL}") });
        self.preload = Some(self.ask_tab("Page.addScriptToEvaluateOnNewDocument", script)?);
        self.connection.call(Some(&self.session), "Page.navigate", json!({ "url": url }), timeout).map(drop)
    }

    fn evaluate(&mut self, expression: &str, timeout: Duration) -> Result<Option<String>, Error> {
        let params = json!({ "expression": format!("{expression}\n//# sourceURL={OWN_URL}"), "awaitPromise": true });
        let answer = self.connection.call(Some(&self.session), "Runtime.evaluate", params, timeout)?;
        if let Some(details) = answer.get("exceptionDetails") {
            return Err(Error::Harness(text(&details["exception"]["description"])));
        }
        Ok(answer["result"]["value"].as_str().map(str::to_owned))
    }

    fn screenshot(&mut self) -> Result<Value, Error> {
        Ok(self.ask_tab("Page.captureScreenshot", json!({}))?["data"].take())
    }

    fn start_coverage(&mut self) -> Result<(), Error> {
        self.ask_tab("Profiler.enable", json!({}))?;
        self.ask_tab("Profiler.startPreciseCoverage", json!({ "callCount": true, "detailed": true })).map(drop)
    }

    fn take_coverage(&mut self) -> Result<Vec<Script>, Error> {
        let scripts = self.ask_tab("Profiler.takePreciseCoverage", json!({}))?["result"].take();
        let mut scripts: Vec<Script> = serde_json::from_value(scripts).map_err(std::io::Error::from)?;
        for script in scripts.iter_mut().filter(|script| script.is_games()) {
            let has_room = self.texts.len() < MAX_TEXTS || script.extent() >= LONG_SCRIPT;
            if has_room && !self.texts.contains_key(&script.script_id) {
                let text = self.read_script(script)?;
                self.texts.insert(script.script_id.clone(), text.map(Arc::new));
            }
            script.text = self.texts.get(&script.script_id).cloned().flatten();
        }
        Ok(scripts)
    }

    fn close_tab(&mut self) -> Result<(), Error> {
        self.ask_browser("Target.disposeBrowserContext", json!({ "browserContextId": self.context })).map(drop)
    }

    fn read_event(&self, message: &Value) -> Option<Event> {
        let params = &message["params"];
        let (kind, text, stack) = match message["method"].as_str()? {
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let mut stack = read_stack(&details["stackTrace"]);
                // A syntax error has a place and no stack. A rejection by the browser has neither, and says 1:1.
                stack.extend(read_frame(details).filter(|frame| (frame.line, frame.column) != (1, 1)));
                let thrown = details.get("exception").map_or_else(|| text(&details["text"]), describe);
                (EventKind::Exception, thrown, stack)
            }
            "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let words: Vec<String> = params["args"].as_array()?.iter().map(describe).collect();
                (EventKind::ConsoleError, words.join(" "), read_stack(&params["stackTrace"]))
            }
            "Log.entryAdded" if params["entry"]["level"] == "error" => {
                let entry = &params["entry"];
                // The server reports failed loads, and interventions answer the scripted input, not the game.
                if entry["source"] == "network" || entry["source"] == "intervention" {
                    return None;
                }
                (EventKind::ConsoleError, text(&entry["text"]), read_stack(&entry["stackTrace"]))
            }
            "Network.requestWillBeSent" => {
                let mut stack = read_stack(&params["initiator"]["stack"]);
                stack.extend(read_frame(&params["initiator"]));
                (EventKind::Request, text(&params["request"]["url"]), stack)
            }
            _ => return None,
        };
        Some(Event { kind, text, stack })
    }

    fn quit(&mut self) {
        let _ = self.connection.send(None, "Browser.close", json!({}));
    }
}

/// A remote object in words; for an error, without its stack.
fn describe(object: &Value) -> String {
    let words = text(object.get("value").or(object.get("description")).unwrap_or(&object["type"]));
    words.split("\n    at ").next().unwrap_or_default().to_owned()
}
