//! Serves the unoptimised site from memory, so nothing but a build's inputs can be reached, and tells the page's
//! client what has changed.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use log::{info, warn};
use serde::Serialize;
use smidge_check::server::{self, Server};
use smidge_check::{Resource, Site};
use smidge_source::{Error, Result, extension, relative, shortened};
use tokio::sync::watch;

use super::{hosted, relay};
use crate::project::libraries::Copies;
use crate::project::{PAGE_NAME, recordings};
use crate::site::content_type;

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
    /// The page shows a cart's counts, and is no game.
    cart: bool,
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
            status.cart = false;
            (status.page, status.error, status.stale, status.recorded) = (status.revision, None, true, None);
        });
    }

    /// The last cart's page stays until the next is built.
    pub fn await_cart(&self) {
        self.update(|status| (status.cart, status.error, status.size, status.stale) = (true, None, None, true));
    }

    /// `is_current` is asked under the lock, so that an old cart never hides a newer error.
    pub fn show_cart(&self, files: Files, is_current: impl FnOnce() -> bool) {
        self.update(|status| {
            if is_current() {
                (status.files, status.page, status.stale) = (Arc::new(files), status.revision, false);
            }
        });
    }

    /// The last good page stays beneath the error.
    pub fn show_error(&self, error: &Error) {
        let message = shortened(&error.to_string());
        if self.0.borrow().error.as_ref() != Some(&message) {
            log::error!("{}", error.report());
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

/// Recordings are saved in the project at `root`.
pub fn serve(listener: TcpListener, board: Board, root: PathBuf) -> Result<(SocketAddr, Server)> {
    let start = || {
        let (server, address, for_recording) = (Server::start()?, listener.local_addr()?, server::any_port()?);
        let (home, recording) = (address.port(), for_recording.local_addr()?.port());
        let ports = Ports { home, recording, relay: relay::start([home, recording])? };
        for (listener, is_recording) in [(listener, false), (for_recording, true)] {
            let context = Context { board: board.clone(), root: root.clone(), ports, is_recording };
            server.answer(listener, move |request| answer(context.clone(), request))?;
        }
        std::io::Result::Ok((address, server))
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
            let name = relative(&root, &path);
            info!("recorded {name}, which `smidge check` will replay");
            board.update(|status| status.recorded = Some(name));
            StatusCode::NO_CONTENT.into_response()
        }
        Err(error) => (StatusCode::BAD_REQUEST, shortened(&error.to_string())).into_response(),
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
        && (is_reload || extension(request.uri().path()).is_empty())
}

async fn answer(context: Context, request: Request) -> Response {
    if !is_for_loopback(&request) {
        return (StatusCode::FORBIDDEN, "smidge dev answers only to localhost and 127.0.0.1").into_response();
    }
    let path = percent_encoding::percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8_lossy();
    let Context { board, ports, is_recording, .. } = context.clone();
    let response = match &*path {
        STATUS_PATH => {
            let seen = request.uri().query().and_then(|query| query.strip_prefix("seen=")?.parse().ok());
            let mut changes = board.0.subscribe();
            let _ = tokio::time::timeout(LONGEST_WAIT, changes.wait_for(|status| Some(status.revision) != seen)).await;
            let status = serde_json::json!(*changes.borrow()).to_string();
            ([(header::CONTENT_TYPE, "application/json")], status).into_response()
        }
        RECORD_PATH if is_recording => ([("clear-site-data", "\"storage\"")], Redirect::to("/")).into_response(),
        RECORD_PATH => Redirect::to(&format!("http://127.0.0.1:{}/{RECORD_PATH}", ports.recording)).into_response(),
        SAVE_PATH if request.method() == Method::POST => save_recording(context, request).await,
        _ => {
            let mut site = Shown { status: board.0.borrow().clone(), ports, is_recording, is_moved: false };
            let (from_root, hint) = (
                format!("/{path}"),
                "The build does not include this file. If the game loads it, add it to `include`.",
            );
            let found = server::file(&site, &from_root, request.headers(), is_recording)
                .or_else(|| server::library(&site, &hosted::url_at(&from_root), |advice| warn!("{advice}")));
            site.is_moved = is_pushed_address(&request);
            let page = || server::file(&site, PAGE_NAME, request.headers(), is_recording);
            let found = found.or_else(|| page().filter(|_| site.is_moved));
            found.unwrap_or_else(|| (StatusCode::NOT_FOUND, hint).into_response())
        }
    };
    ([(header::CACHE_CONTROL, "no-store")], response).into_response()
}

/// The files as one request sees them, with the client in the page.
struct Shown {
    status: Status,
    ports: Ports,
    is_recording: bool,
    /// The page is asked for at an address that the game has moved to. Its URLs still start from the root.
    is_moved: bool,
}

impl Site for Shown {
    fn get(&self, path: &str) -> Option<Resource> {
        let name = Some(path.trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or(PAGE_NAME);
        let (content_type, file) = (content_type(name), self.status.files.get(name));
        let bytes = match name {
            CLIENT_PATH if self.is_recording => smidge_check::recorder().into_bytes(),
            CLIENT_PATH => include_bytes!("client.js").to_vec(),
            _ if name == PAGE_NAME || self.is_recording && file.is_some() && content_type.starts_with("text/html") => {
                let (page, Ports { home, relay, .. }) =
                    (String::from_utf8_lossy(file.map_or(&[], |it| it)), self.ports);
                let base = if self.is_moved && !page.contains("<base ") { "<base href=\"/\">" } else { "" };
                let data = format!("data-page={} data-home={home} data-relay={relay}", self.status.page);
                ahead_of_all(&page, &format!("<script src=/{CLIENT_PATH} {data}></script>{base}")).into_bytes()
            }
            _ => file?.clone(),
        };
        // A further page or sheet in another charset says so itself.
        let is_other = str::from_utf8(&bytes).is_err();
        let content_type = if is_other { content_type.replace("; charset=utf-8", "") } else { content_type };
        Some(Resource { bytes, content_type })
    }

    fn library(&self, url: &str) -> Option<Result<PathBuf, String>> {
        self.status.libraries.find(url)
    }
}

/// Puts `markup` ahead of the game's own, but after the doctype, which must come first. No line moves.
fn ahead_of_all(page: &str, markup: &str) -> String {
    let mut rest = page.trim_start_matches('\u{feff}').trim_start();
    // A parser takes `<?xml … ?>` for a comment too.
    let comments = [("<!--", "-->"), ("<?", ">")];
    while let Some((_, after)) = comments.iter().find_map(|(start, end)| rest.strip_prefix(start)?.split_once(end)) {
        rest = after.trim_start();
    }
    if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype")) {
        rest = rest.split_once('>').map_or("", |(_, after)| after);
    }
    let start = &page[..page.len() - rest.len()];
    format!("{start}{markup}{rest}")
}
