//! A running browser. Chromium speaks its DevTools protocol and Firefox WebDriver BiDi; both hide behind [`Driver`].

mod chromium;
mod connection;
mod find;
mod firefox;
mod hosted;
mod process;

use std::fmt;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::proxy::Proxy;
use crate::site::StackFrame;
use crate::{Error, Screen, coverage};
pub(crate) use connection::{Connection, parse};
use process::Process;

/// How long the browser may take over anything that runs none of the game's code.
pub(crate) const HOUSEKEEPING: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Chromium,
    Firefox,
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Exception,
    ConsoleError,
    Request,
}

/// Something that the browser reports of a page.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub kind: EventKind,
    /// The message, or the URL of a request.
    pub text: String,
    pub stack: Vec<StackFrame>,
}

/// One protocol. It has at most one tab open at a time.
pub(crate) trait Driver: Send {
    fn connection(&mut self) -> &mut Connection;
    /// Opens a tab with empty storage and cache, all of whose requests go to `proxy`.
    fn open_tab(&mut self, proxy: SocketAddr, screen: Screen) -> Result<(), Error>;
    /// Starts loading `url`, with the function `preload` called ahead of the scripts of each document.
    fn load(&mut self, url: &str, preload: &str, timeout: Duration) -> Result<(), Error>;
    /// The awaited value of `expression`, if that is a string.
    fn evaluate(&mut self, expression: &str, timeout: Duration) -> Result<Option<String>, Error>;
    /// A PNG of the viewport, in base64.
    fn screenshot(&mut self) -> Result<Value, Error>;
    /// Starts noting which code runs, if the browser can.
    fn start_coverage(&mut self) -> Result<(), Error> {
        Ok(())
    }
    /// What has run since the start, or since the last call.
    fn take_coverage(&mut self) -> Result<Vec<coverage::Script>, Error> {
        Ok(Vec::new())
    }
    fn close_tab(&mut self) -> Result<(), Error>;
    fn read_event(&self, message: &Value) -> Option<Event>;
    /// Asks the browser to exit, without waiting.
    fn quit(&mut self);
}

struct Running {
    driver: Box<dyn Driver>,
    // Dropped after `Running::drop` has asked it to exit.
    process: Process,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.driver.quit();
        self.process.wait_for_exit(Duration::from_secs(3));
    }
}

/// A headless browser with a profile of its own. Dropping it ends its processes and deletes the profile.
/// It must not outlive the thread that uses it.
pub struct Browser {
    engine: Engine,
    program: PathBuf,
    version: String,
    interrupted: Arc<AtomicBool>,
    running: Option<Running>,
    /// The proxy, and the game's origin.
    pub(crate) server: Proxy,
}

impl Browser {
    /// Once `interrupted` is set, whatever the browser is doing ends in [`Error::Interrupted`].
    pub fn launch(engine: Engine, program: &Path, interrupted: Arc<AtomicBool>) -> Result<Self, Error> {
        let (server, program) = (Proxy::start()?, program.to_owned());
        let mut browser = Self { engine, program, version: String::new(), interrupted, running: None, server };
        browser.driver()?;
        Ok(browser)
    }

    /// What launches another of the same kind.
    pub(crate) fn launcher(&self, interrupted: Arc<AtomicBool>) -> impl FnOnce() -> Result<Self, Error> + use<> {
        let (engine, program) = (self.engine, self.program.clone());
        move || Self::launch(engine, &program, interrupted)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(std::sync::atomic::Ordering::Relaxed)
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Starts the browser if it is not running.
    pub(crate) fn driver(&mut self) -> Result<&mut dyn Driver, Error> {
        let running = match self.running.take() {
            Some(running) => running,
            None => self.start().map_err(|error| match error {
                Error::Interrupted => error,
                _ => Error::Launch { engine: self.engine, program: self.program.clone(), cause: error.to_string() },
            })?,
        };
        Ok(self.running.insert(running).driver.as_mut())
    }

    /// Ends a browser whose page hangs or has crashed.
    pub(crate) fn stop(&mut self) {
        self.running = None;
    }

    fn start(&mut self) -> Result<Running, Error> {
        let launch = match self.engine {
            Engine::Chromium => chromium::launch,
            Engine::Firefox => firefox::launch,
        };
        let (process, mut driver, version) = launch(&self.program, self.server.back_door, &self.interrupted)?;
        let (method, params) = hosted::intercept(self.engine);
        driver.connection().call(None, method, params, HOUSEKEEPING)?;
        self.version = version;
        Ok(Running { driver, process })
    }
}

/// A browser's process, its driver and its version.
type Launched = (Process, Box<dyn Driver>, String);

/// Both protocols list a stack as `callFrames`, counted from 0.
fn read_stack(trace: &Value) -> Vec<StackFrame> {
    trace["callFrames"].as_array().into_iter().flatten().filter_map(read_frame).collect()
}

fn read_frame(frame: &Value) -> Option<StackFrame> {
    stack_frame(frame["url"].as_str()?, &frame["lineNumber"], &frame["columnNumber"])
}

fn stack_frame(url: &str, line: &Value, column: &Value) -> Option<StackFrame> {
    Some(StackFrame { url: url.to_owned(), line: line.as_u64()? as usize + 1, column: column.as_u64()? as usize + 1 })
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
