//! Serves the unoptimised site from memory, so nothing but a build's inputs can be reached, and tells the page's
//! client what has changed.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::{hosted, relay};
use crate::artefact::PAGE_NAME;
use crate::cli;
use crate::error::{Error, Result};
use crate::libraries::Copies;

const USUAL_PORTS: std::ops::Range<u16> = 1313..1333;
const CLIENT_PATH: &str = ".smidge/client.js";
/// With `?seen=N`, answers once the revision is another than N.
const STATUS_PATH: &str = ".smidge/status";
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Serialize)]
pub struct Size {
    pub bytes: usize,
    pub budget: usize,
    pub change: Option<i64>,
    pub fast: bool,
}

/// `Status` in `client.js`.
#[derive(Clone, Default, Serialize)]
struct Status {
    /// Changes with everything below.
    revision: u64,
    /// The revision that brought the current files.
    page: u64,
    error: Option<String>,
    size: Option<Size>,
    /// Whether `size` is that of an earlier page.
    stale: bool,
    #[serde(skip)]
    files: Arc<Files>,
    #[serde(skip)]
    libraries: Copies,
}

/// What the page should show.
#[derive(Clone)]
pub struct Board(watch::Sender<Status>);

impl Default for Board {
    fn default() -> Self {
        // Starting from the time makes an open page reload when the server is started again.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        Self(watch::Sender::new(Status { revision: now, page: now, ..Status::default() }))
    }
}

impl Board {
    fn update(&self, change: impl FnOnce(&mut Status)) {
        self.0.send_modify(|status| {
            status.revision += 1;
            change(status);
        });
    }

    pub fn is_showing(&self, files: &Files) -> bool {
        *self.0.borrow().files == *files
    }

    pub fn show_page(&self, files: Files, libraries: Copies) {
        self.update(|status| {
            (status.files, status.libraries) = (Arc::new(files), libraries);
            (status.page, status.error, status.stale) = (status.revision, None, true);
        });
    }

    /// The last good page stays beneath the error.
    pub fn show_error(&self, error: &Error) {
        let message = cli::shorten_paths(&error.to_string());
        if self.0.borrow().error.as_ref() != Some(&message) {
            cli::tell(format!("error: {message}"));
            self.update(|status| (status.error, status.stale) = (Some(message), true));
        }
    }

    /// `is_current` is asked under the lock, so that a size never lands on a newer page.
    pub fn show_size(&self, size: Size, is_current: impl FnOnce() -> bool) {
        self.update(|status| {
            if is_current() {
                (status.size, status.stale) = (Some(size), false);
            }
        });
    }
}

/// Sources are UTF-8, whether or not they say so.
pub fn content_type(path: &str) -> String {
    // Sass is served compiled, under its own name.
    let is_sass = crate::page::is_among(&crate::project::extension(path), "scss sass");
    let kind = mime_guess::from_path(if is_sass { "sheet.css" } else { path }).first_or_octet_stream();
    if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}

pub fn listen(port: Option<u16>) -> Result<TcpListener> {
    let ports: Vec<u16> = port.map_or_else(|| USUAL_PORTS.collect(), |port| vec![port]);
    let addresses: Vec<SocketAddr> = ports.iter().map(|&port| (Ipv4Addr::LOCALHOST, port).into()).collect();
    TcpListener::bind(addresses.as_slice())
        .map_err(|error| Error::new(format!("cannot serve on port {}: {error}; choose another with --port", ports[0])))
}

/// Serves for as long as the runtime lives.
pub fn serve(listener: TcpListener, board: Board) -> Result<(SocketAddr, Runtime)> {
    let start = || {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let address = listener.local_addr()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let router = axum::Router::new().fallback(answer).with_state((board, relay::start(address.port())?));
        runtime.spawn(axum::serve(listener, router).into_future());
        std::io::Result::Ok((address, runtime))
    };
    start().map_err(|error| Error::new(format!("cannot start the server: {error}")))
}

/// A web site can point its own name at this machine; its requests then carry that name.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.split(':').next().unwrap_or_default().to_ascii_lowercase();
    name == "localhost" || name.ends_with(".localhost") || name.parse::<Ipv4Addr>().is_ok()
}

async fn answer(State((board, relay_port)): State<(Board, u16)>, request: Request) -> Response {
    if !is_for_loopback(&request) {
        return (StatusCode::FORBIDDEN, "smidge dev answers only to localhost and 127.0.0.1").into_response();
    }
    let path = percent_encoding::percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8_lossy();
    let status = board.0.borrow().clone();
    let (content_type, body) = match &*path {
        STATUS_PATH => {
            let seen = request.uri().query().and_then(|query| query.strip_prefix("seen=")?.parse().ok());
            let mut changes = board.0.subscribe();
            let _ = tokio::time::timeout(LONGEST_WAIT, changes.wait_for(|status| Some(status.revision) != seen)).await;
            ("application/json".to_owned(), serde_json::json!(*changes.borrow()).to_string().into_bytes())
        }
        CLIENT_PATH => (content_type(CLIENT_PATH), include_bytes!("client.js").to_vec()),
        "" | PAGE_NAME => {
            let page = status.files.get(PAGE_NAME).map(|page| String::from_utf8_lossy(page)).unwrap_or_default();
            (content_type(PAGE_NAME), with_client(&page, status.page, relay_port).into_bytes())
        }
        other => match status.files.get(other) {
            Some(bytes) => (content_type(other), bytes.clone()),
            None if other == "favicon.ico" => return StatusCode::NO_CONTENT.into_response(),
            None if let Some(copy) = status.libraries.find(&hosted::url_at(&format!("/{other}"))) => {
                match copy.and_then(|copy| {
                    std::fs::read(&copy).map_err(|error| Error::file("read", &copy, error).to_string())
                }) {
                    Ok(bytes) => (content_type(other), bytes),
                    Err(advice) => {
                        cli::tell(format!("warning: {advice}"));
                        return (StatusCode::NOT_FOUND, advice).into_response();
                    }
                }
            }
            None => {
                let hint = "The build does not include this file. If the game loads it, add it to `include`.";
                return (StatusCode::NOT_FOUND, hint).into_response();
            }
        },
    };
    ([(header::CONTENT_TYPE, content_type.as_str()), (header::CACHE_CONTROL, "no-store")], body).into_response()
}

/// Puts the client ahead of the game's scripts, but after the doctype, which must come first. No line moves.
fn with_client(page: &str, revision: u64, relay_port: u16) -> String {
    let mut rest = page.trim_start_matches('\u{feff}').trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype")) {
        rest = rest.split_once('>').map_or("", |(_, after)| after);
    }
    let start = &page[..page.len() - rest.len()];
    format!("{start}<script src=/{CLIENT_PATH} data-page={revision} data-relay={relay_port}></script>{rest}")
}
