//! Firefox, over WebDriver BiDi.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Value, json};

use super::process::{Process, new_profile};
use super::{Connection, Driver, Event, EventKind, HOUSEKEEPING, Launched, read_stack, text};
use crate::{Error, Screen};

struct Firefox {
    connection: Connection,
    user_context: Value,
    tab: Value,
    preload: Option<Value>,
}

/// The profile's `user.js`. Firefox adds its own preferences for automation.
fn preferences(proxy: SocketAddr) -> String {
    let (host, port) = (proxy.ip().to_string(), proxy.port());
    let preferences = [
        // Nothing leaves but through the proxy.
        ("network.proxy.type", json!(1)),
        ("network.proxy.http", json!(host)),
        ("network.proxy.http_port", json!(port)),
        ("network.proxy.ssl", json!(host)),
        ("network.proxy.ssl_port", json!(port)),
        ("network.proxy.allow_hijacking_localhost", json!(true)),
        ("network.proxy.allow_bypass", json!(false)),
        ("network.proxy.failover_direct", json!(false)),
        ("network.dns.disabled", json!(true)),
        ("network.dns.disablePrefetch", json!(true)),
        ("network.trr.mode", json!(5)),
        ("network.http.http3.enable", json!(false)),
        ("network.http.speculative-parallel-limit", json!(0)),
        ("network.captive-portal-service.enabled", json!(false)),
        ("network.connectivity-service.enabled", json!(false)),
        ("media.peerconnection.ice.proxy_only", json!(true)),
        // The browser itself stays quiet and cheap.
        ("browser.newtab.preload", json!(false)),
        ("browser.newtabpage.enabled", json!(false)),
        ("browser.chrome.site_icons", json!(false)),
        ("dom.ipc.processPrelaunch.enabled", json!(false)),
        ("dom.ipc.keepProcessesAlive.web", json!(1)),
        ("dom.ipc.processCount", json!(1)),
        ("fission.webContentIsolationStrategy", json!(0)),
        ("toolkit.shutdown.fastShutdownStage", json!(3)),
        ("media.volume_scale", json!("0.0")),
        // The page gets what a player's browser has, and draws the same pixels each time.
        ("dom.navigation.webidl.enabled", json!(true)),
        ("dom.w3c_touch_events.enabled", json!(1)),
        ("webgl.force-enabled", json!(true)),
        ("gfx.canvas.accelerated", json!(false)),
        ("privacy.baselineFingerprintingProtection", json!(false)),
        // Smooth scrolling goes by the real clock.
        ("general.smoothScroll", json!(false)),
    ];
    preferences.iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n")).collect()
}

pub fn launch(program: &Path, proxy: SocketAddr, interrupted: &Arc<AtomicBool>) -> Result<Launched, Error> {
    let profile = new_profile(program)?;
    fs::write(profile.path().join("user.js"), preferences(proxy))?;
    let mut command = Command::new(program);
    command.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]).arg(profile.path());
    // On Windows the program is a launcher, which otherwise exits at once.
    command.args(cfg!(windows).then_some("--wait-for-browser"));
    command.arg("about:blank").env("MOZ_CRASHREPORTER_DISABLE", "1");
    let mut process = Process::spawn(&mut command, profile)?;
    let endpoint = process.endpoint(interrupted, |profile| {
        let server: Value = serde_json::from_slice(&fs::read(profile.join("WebDriverBiDiServer.json")).ok()?).ok()?;
        Some(format!("{}:{}/session", server["ws_host"].as_str()?, server["ws_port"]))
    })?;
    let connection = Connection::open(&endpoint, interrupted)?;
    let mut firefox = Firefox { connection, user_context: Value::Null, tab: Value::Null, preload: None };
    let session = firefox.ask("session.new", json!({ "capabilities": {} }))?;
    Ok((process, Box::new(firefox), text(&session["capabilities"]["browserVersion"])))
}

impl Firefox {
    fn ask(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.connection.call(None, method, params, HOUSEKEEPING)
    }

    fn remove_preload(&mut self) -> Result<(), Error> {
        self.preload.take().map_or(Ok(()), |script| self.ask("script.removePreloadScript", script).map(drop))
    }
}

impl Driver for Firefox {
    fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    fn open_tab(&mut self, proxy: SocketAddr, screen: Screen) -> Result<(), Error> {
        let proxy = json!({ "proxyType": "manual", "httpProxy": proxy.to_string(), "sslProxy": proxy.to_string() });
        self.user_context = self.ask("browser.createUserContext", json!({ "proxy": proxy }))?["userContext"].take();
        let tab = json!({ "type": "tab", "userContext": self.user_context });
        self.tab = self.ask("browsingContext.create", tab)?["context"].take();
        let events = ["log.entryAdded", "network.beforeRequestSent"];
        self.ask("session.subscribe", json!({ "events": events, "contexts": [self.tab] }))?;
        let viewport = json!({ "width": screen.width, "height": screen.height });
        self.ask("browsingContext.setViewport", json!({ "context": self.tab, "viewport": viewport })).map(drop)
    }

    fn load(&mut self, url: &str, preload: &str, timeout: Duration) -> Result<(), Error> {
        self.remove_preload()?;
        let script = json!({ "functionDeclaration": preload, "contexts": [self.tab] });
        self.preload = Some(self.ask("script.addPreloadScript", script)?);
        let params = json!({ "context": self.tab, "url": url, "wait": "none" });
        self.connection.call(None, "browsingContext.navigate", params, timeout).map(drop)
    }

    fn evaluate(&mut self, expression: &str, timeout: Duration) -> Result<Option<String>, Error> {
        let params = json!({ "expression": expression, "target": { "context": self.tab }, "awaitPromise": true });
        let answer = self.connection.call(None, "script.evaluate", params, timeout)?;
        if let Some(details) = answer.get("exceptionDetails") {
            return Err(Error::Harness(text(&details["text"])));
        }
        Ok(answer["result"]["value"].as_str().map(str::to_owned))
    }

    fn screenshot(&mut self) -> Result<Value, Error> {
        Ok(self.ask("browsingContext.captureScreenshot", json!({ "context": self.tab }))?["data"].take())
    }

    fn close_tab(&mut self) -> Result<(), Error> {
        self.remove_preload()?;
        self.ask("browser.removeUserContext", json!({ "userContext": self.user_context })).map(drop)
    }

    fn read_event(&self, message: &Value) -> Option<Event> {
        let params = &message["params"];
        let (kind, text) = match message["method"].as_str()? {
            "log.entryAdded" if params["level"] == "error" => {
                let kind = if params["type"] == "console" { EventKind::ConsoleError } else { EventKind::Exception };
                (kind, text(&params["text"]))
            }
            "network.beforeRequestSent" => (EventKind::Request, text(&params["request"]["url"])),
            _ => return None,
        };
        Some(Event { kind, text, stack: read_stack(&params["stackTrace"]) })
    }

    fn quit(&mut self) {
        let _ = self.connection.send(None, "browser.close", json!({}));
    }
}
