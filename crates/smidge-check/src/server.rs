//! A loopback server that is also the browser's only proxy. It forwards nothing, so a request for any other
//! origin ends here.

use std::collections::BTreeSet;
use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

use crate::Site;
use crate::harness::MODULE_WATCH;

/// The contest serves each game from a folder, where a URL that starts with `/` finds nothing.
pub const FOLDER: &str = "js13k-entry/";
/// More than this many different faulty requests say nothing new.
const MAX_LOGGED: usize = 1000;

/// What a site was asked for.
#[derive(Debug, Default)]
pub struct Log {
    pub has_served: bool,
    pub missing: BTreeSet<String>,
    /// URLs, or just `host:port` for a tunnel.
    pub outside: BTreeSet<String>,
    /// For each hosted library that has no copy here, what to do about it.
    pub lacking: BTreeSet<String>,
}

struct Shared {
    address: SocketAddr,
    site: Option<Arc<dyn Site>>,
    log: Log,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Door {
    Front,
    Back,
}

pub struct Server {
    shared: Arc<Mutex<Shared>>,
    back_door: SocketAddr,
    _runtime: tokio::runtime::Runtime,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// Starts with no site, refusing everything.
    pub fn start() -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listen = || runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let (front, back) = (listen()?, listen()?);
        let (address, back_door) = (front.local_addr()?, back.local_addr()?);
        let shared = Arc::new(Mutex::new(Shared { address, site: None, log: Log::default() }));
        for (listener, door) in [(front, Door::Front), (back, Door::Back)] {
            let router = axum::Router::new().fallback(answer).with_state((shared.clone(), door));
            runtime.spawn(axum::serve(listener, router).into_future());
        }
        Ok(Self { shared, back_door, _runtime: runtime })
    }

    /// The proxy for what the browser asks on its own behalf, which is refused too but is not the game's doing.
    /// Firefox 140 gives no tab a proxy of its own, so there the game's requests come this way as well.
    pub fn back_door(&self) -> SocketAddr {
        self.back_door
    }

    pub fn address(&self) -> SocketAddr {
        lock(&self.shared).address
    }

    /// Serves `site` from now on, and gives what the previous one was asked for.
    pub fn switch(&self, site: Option<Arc<dyn Site>>) -> Log {
        let mut shared = lock(&self.shared);
        shared.site = site;
        std::mem::take(&mut shared.log)
    }
}

/// The file that a URL's path names, as [`Site`] has it.
pub fn file_of(url_path: &str) -> String {
    let path = url_path.split(['?', '#']).next().unwrap_or_default().trim_start_matches('/');
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let path = path.strip_prefix(FOLDER).map_or_else(|| format!("/{path}"), str::to_owned);
    if path.is_empty() || path.ends_with('/') { path + "index.html" } else { path }
}

async fn answer(State((shared, door)): State<(Arc<Mutex<Shared>>, Door)>, request: Request) -> Response {
    let mut shared = lock(&shared);
    let note = |set: &mut BTreeSet<String>, entry| set.len() < MAX_LOGGED && set.insert(entry);
    let uri = request.uri();
    let address = shared.address.to_string();
    let is_outside = request.method() == Method::CONNECT || uri.authority().is_some_and(|host| *host != *address);
    let url = if is_outside { uri.to_string() } else { uri.path().to_owned() };
    if let Some(copy) = shared.site.as_ref().and_then(|site| site.library(&url)) {
        let read = |path: PathBuf| fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()));
        let headers =
            [(header::CONTENT_TYPE, "text/javascript; charset=utf-8"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
        return match copy.and_then(read) {
            Ok(bytes) => (headers, bytes).into_response(),
            Err(advice) => {
                note(&mut shared.log.lacking, advice);
                (StatusCode::NOT_FOUND, headers).into_response()
            }
        };
    }
    if is_outside {
        let names_game =
            |name| request.headers().get(name).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(&address));
        if door == Door::Front || names_game(header::REFERER) || names_game(header::ORIGIN) {
            note(&mut shared.log.outside, url);
        }
        return StatusCode::FORBIDDEN.into_response();
    }
    let path = file_of(uri.path());
    match shared.site.as_ref().and_then(|site| site.get(&path)) {
        Some(file) => {
            shared.log.has_served = true;
            let policy = file
                .content_type
                .contains("html")
                .then_some([(header::CONTENT_SECURITY_POLICY_REPORT_ONLY, MODULE_WATCH)]);
            ([(header::CONTENT_TYPE, file.content_type)], policy, file.bytes).into_response()
        }
        // Browsers ask for this one by themselves.
        None if path == "/favicon.ico" => StatusCode::NO_CONTENT.into_response(),
        None => {
            note(&mut shared.log.missing, path);
            // Without a body a browser shows its own error page, where the harness does not run.
            (StatusCode::NOT_FOUND, Html("Not found")).into_response()
        }
    }
}
