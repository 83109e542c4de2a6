//! A loopback server that is also the browser's only proxy. It forwards nothing, so a request for any other
//! origin ends here.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use parking_lot::Mutex;

use crate::Site;
use crate::server::{self, Server};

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

/// The port that a request came to: [`Proxy::address`] or [`Proxy::back_door`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Door {
    Front,
    Back,
}

pub struct Proxy {
    /// The game's origin, and the proxy of its tab.
    pub address: SocketAddr,
    /// The proxy for what the browser asks on its own behalf, which is refused too but is not the game's doing.
    /// Firefox 140 gives no tab a proxy of its own, so there the game's requests come this way as well.
    pub back_door: SocketAddr,
    shared: Arc<Mutex<Shared>>,
    _server: Server,
}

impl Proxy {
    /// Starts with no site, refusing everything.
    pub fn start() -> std::io::Result<Self> {
        let (server, front, back) = (Server::start()?, server::any_port()?, server::any_port()?);
        let (address, back_door) = (front.local_addr()?, back.local_addr()?);
        let shared = Arc::new(Mutex::new(Shared { address, site: None, log: Log::default() }));
        for (listener, door) in [(front, Door::Front), (back, Door::Back)] {
            let shared = shared.clone();
            server.answer(listener, move |request| std::future::ready(answer(&mut shared.lock(), door, &request)))?;
        }
        Ok(Self { address, back_door, shared, _server: server })
    }

    /// Serves `site` from now on, and gives what the previous one was asked for.
    pub fn switch(&self, site: Option<Arc<dyn Site>>) -> Log {
        let mut shared = self.shared.lock();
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

fn answer(Shared { address, site, log }: &mut Shared, door: Door, request: &Request) -> Response {
    let note = |set: &mut BTreeSet<String>, entry| set.len() < MAX_LOGGED && set.insert(entry);
    let uri = request.uri();
    let address = address.to_string();
    let is_outside = request.method() == Method::CONNECT || uri.authority().is_some_and(|host| *host != *address);
    let url = if is_outside { uri.to_string() } else { uri.path().to_owned() };
    let site = site.as_deref();
    if let Some(library) =
        site.and_then(|site| server::library(site, &url, |advice| _ = note(&mut log.lacking, advice)))
    {
        return library;
    }
    if is_outside {
        let names_game =
            |name| request.headers().get(name).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(&address));
        if door == Door::Front || names_game(header::REFERER) || names_game(header::ORIGIN) {
            note(&mut log.outside, url);
        }
        return StatusCode::FORBIDDEN.into_response();
    }
    let path = file_of(uri.path());
    let Some(file) = site.and_then(|site| server::file(site, &path, request.headers(), true)) else {
        note(&mut log.missing, path);
        // Without a body a browser shows its own error page, where the harness does not run.
        return (StatusCode::NOT_FOUND, Html("Not found")).into_response();
    };
    log.has_served |= file.status() == StatusCode::OK;
    file
}
