//! Serves the unoptimised site from memory, so nothing but a build's inputs can be reached, and tells the page's
//! client what has changed.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Serialize;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::{hosted, relay};
use crate::artefact::PAGE_NAME;
use crate::error::{Error, Result};
use crate::libraries::Copies;
use crate::{cli, project, recordings};

const USUAL_PORTS: std::ops::Range<u16> = 1313..1333;
const CLIENT_PATH: &str = ".smidge/client.js";
/// With `?seen=N`, answers once the revision is another than N.
const STATUS_PATH: &str = ".smidge/status";
/// Starts a recording.
const RECORD_PATH: &str = ".smidge/record";
const SAVE_PATH: &str = ".smidge/recording";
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
    /// The recording that was saved last, until the next page.
    recorded: Option<String>,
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
            (status.page, status.error, status.stale, status.recorded) = (status.revision, None, true, None);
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

#[derive(Clone)]
struct Context {
    board: Board,
    root: PathBuf,
    ports: Ports,
    /// The request came to the port for recording.
    is_recording: bool,
}

#[derive(Clone, Copy)]
struct Ports {
    home: u16,
    /// Another origin, so that a recording starts with empty storage and the player keeps their saves.
    recording: u16,
    relay: u16,
}

/// Serves for as long as the runtime lives. Recordings are saved in the project at `root`.
pub fn serve(listener: TcpListener, board: Board, root: PathBuf) -> Result<(SocketAddr, Runtime)> {
    let start = || {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (address, for_recording) = (listener.local_addr()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let (home, recording) = (address.port(), for_recording.local_addr()?.port());
        let ports = Ports { home, recording, relay: relay::start([home, recording])? };
        for (listener, is_recording) in [(listener, false), (for_recording, true)] {
            listener.set_nonblocking(true)?;
            let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
            let context = Context { board: board.clone(), root: root.clone(), ports, is_recording };
            runtime
                .spawn(axum::serve(listener, axum::Router::new().fallback(answer).with_state(context)).into_future());
        }
        std::io::Result::Ok((address, runtime))
    };
    start().map_err(|error| Error::new(format!("cannot start the server: {error}")))
}

async fn save_recording(Context { board, root, ports, .. }: Context, request: Request) -> Response {
    let origin = request.headers().get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
    if !origin.is_some_and(|origin| relay::is_own(origin, ports.recording)) {
        return (StatusCode::FORBIDDEN, "only the page that records may save a recording").into_response();
    }
    let Ok(body) = axum::body::to_bytes(request.into_body(), recordings::MAX_BYTES).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, recordings::TOO_LARGE).into_response();
    };
    match recordings::save(&root, &body) {
        Ok(path) => {
            let name = project::relative(&root, &path);
            cli::tell(format!("recorded {name}, which `smidge check` will replay"));
            board.update(|status| status.recorded = Some(name));
            StatusCode::NO_CONTENT.into_response()
        }
        Err(error) => (StatusCode::BAD_REQUEST, cli::shorten_paths(&error.to_string())).into_response(),
    }
}

/// A web site can point its own name at this machine; its requests then carry that name.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.split(':').next().unwrap_or_default().to_ascii_lowercase();
    name == "localhost" || name.ends_with(".localhost") || name.parse::<Ipv4Addr>().is_ok()
}

/// Whether a tab asks for an address that `history.pushState` may have given it, and not for a page that is missing.
fn is_pushed_address(request: &Request) -> bool {
    let is_reload = request.headers().contains_key(header::CACHE_CONTROL);
    request.headers().get("sec-fetch-dest").is_some_and(|it| it == "document")
        && (is_reload || project::extension(request.uri().path()).is_empty())
}

async fn answer(State(context): State<Context>, request: Request) -> Response {
    if !is_for_loopback(&request) {
        return (StatusCode::FORBIDDEN, "smidge dev answers only to localhost and 127.0.0.1").into_response();
    }
    let path = percent_encoding::percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8_lossy();
    let Context { board, ports, is_recording, .. } = context.clone();
    let status = board.0.borrow().clone();
    let (content_type, body) = match &*path {
        STATUS_PATH => {
            let seen = request.uri().query().and_then(|query| query.strip_prefix("seen=")?.parse().ok());
            let mut changes = board.0.subscribe();
            let _ = tokio::time::timeout(LONGEST_WAIT, changes.wait_for(|status| Some(status.revision) != seen)).await;
            ("application/json".to_owned(), serde_json::json!(*changes.borrow()).to_string().into_bytes())
        }
        RECORD_PATH if is_recording => {
            return ([("clear-site-data", "\"storage\"")], Redirect::to("/")).into_response();
        }
        RECORD_PATH => {
            return Redirect::to(&format!("http://127.0.0.1:{}/{RECORD_PATH}", ports.recording)).into_response();
        }
        SAVE_PATH if request.method() == Method::POST => return save_recording(context, request).await,
        CLIENT_PATH if is_recording => (content_type(CLIENT_PATH), smidge_check::recorder().into_bytes()),
        CLIENT_PATH => (content_type(CLIENT_PATH), include_bytes!("client.js").to_vec()),
        "" | PAGE_NAME => {
            let page = status.files.get(PAGE_NAME).map(|page| String::from_utf8_lossy(page)).unwrap_or_default();
            (content_type(PAGE_NAME), with_client(&page, status.page, ports).into_bytes())
        }
        other => match status.files.get(other) {
            Some(bytes) if is_recording && content_type(other).starts_with("text/html") => {
                (content_type(other), with_client(&String::from_utf8_lossy(bytes), status.page, ports).into_bytes())
            }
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
            None if is_pushed_address(&request) => {
                let page = status.files.get(PAGE_NAME).map(|page| String::from_utf8_lossy(page)).unwrap_or_default();
                // Its URLs start from the root, as they did when the game moved here.
                let base = if page.contains("<base ") { "" } else { "<base href=\"/\">" };
                (content_type(PAGE_NAME), with_client(&ahead_of_all(&page, base), status.page, ports).into_bytes())
            }
            None => {
                let hint = "The build does not include this file. If the game loads it, add it to `include`.";
                return (StatusCode::NOT_FOUND, hint).into_response();
            }
        },
    };
    let policy = is_recording.then_some([(header::CONTENT_SECURITY_POLICY_REPORT_ONLY, smidge_check::MODULE_WATCH)]);
    ([(header::CONTENT_TYPE, content_type.as_str()), (header::CACHE_CONTROL, "no-store")], policy, body).into_response()
}

fn with_client(page: &str, revision: u64, Ports { home, relay, .. }: Ports) -> String {
    let tag = format!("<script src=/{CLIENT_PATH} data-page={revision} data-home={home} data-relay={relay}></script>");
    ahead_of_all(page, &tag)
}

/// Puts `markup` ahead of the game's own, but after the doctype, which must come first. No line moves.
fn ahead_of_all(page: &str, markup: &str) -> String {
    let mut rest = page.trim_start_matches('\u{feff}').trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype")) {
        rest = rest.split_once('>').map_or("", |(_, after)| after);
    }
    let start = &page[..page.len() - rest.len()];
    format!("{start}{markup}{rest}")
}
