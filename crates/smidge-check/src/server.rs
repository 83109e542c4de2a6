//! Serves a [`Site`] on loopback, for `check` and for `dev`.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use smidge_source::Vfs;

use crate::Site;
use crate::harness::MODULE_WATCH;

/// Serves for as long as it lives.
pub struct Server(tokio::runtime::Runtime);

/// Listens on a port that the system picks.
pub fn any_port() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
}

impl Server {
    pub fn start() -> io::Result<Self> {
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().map(Self)
    }

    pub fn answer<F: Future<Output = Response> + Send + 'static>(
        &self,
        listener: TcpListener,
        answer: impl Fn(Request) -> F + Clone + Send + Sync + 'static,
    ) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let listener = self.0.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        self.0.spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        Ok(())
    }
}

/// `None` unless `url` is that of a library which the contest hosts. `advise` hears what to do if it has no copy.
pub fn library(site: &dyn Site, url: &str, advise: impl FnOnce(String)) -> Option<Response> {
    let headers =
        [(header::CONTENT_TYPE, "text/javascript; charset=utf-8"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    let copy = site.library(url)?.and_then(|path| Vfs::default().bytes(&path).map_err(|error| error.message));
    let found = copy.map(|bytes| bytes.to_vec()).map_err(advise).map_err(|()| StatusCode::NOT_FOUND);
    Some((headers, found).into_response())
}

/// With `is_harnessed`, a page is made to report the modules that it loads.
pub fn file(site: &dyn Site, path: &str, request: &HeaderMap, is_harnessed: bool) -> Option<Response> {
    let Some(file) = site.get(path) else {
        // Browsers ask for this one by themselves.
        return (path == "/favicon.ico").then(|| StatusCode::NO_CONTENT.into_response());
    };
    let is_watched = is_harnessed && file.content_type.contains("html");
    let policy = is_watched.then_some([(header::CONTENT_SECURITY_POLICY_REPORT_ONLY, MODULE_WATCH)]);
    let (kind, length) = ([(header::CONTENT_TYPE, file.content_type)], file.bytes.len());
    let Some((first, last)) = wanted_range(request, length) else {
        return Some((kind, policy, file.bytes).into_response());
    };
    let range = [(header::CONTENT_RANGE, format!("bytes {first}-{last}/{length}"))];
    Some((StatusCode::PARTIAL_CONTENT, kind, range, file.bytes[first..=last].to_vec()).into_response())
}

/// A browser seeks in a sound only if the server answers such a request. It may answer any other with the whole file.
fn wanted_range(request: &HeaderMap, length: usize) -> Option<(usize, usize)> {
    let (first, last) = request.get(header::RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')?;
    let (first, last) = (first.parse().ok()?, if last.is_empty() { usize::MAX } else { last.parse().ok()? });
    Some((first, last.min(length.checked_sub(1)?))).filter(|(first, last)| first <= last)
}
