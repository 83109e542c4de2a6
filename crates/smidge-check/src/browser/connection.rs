//! JSON commands over a WebSocket, in the shape that both protocols share.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{HOUSEKEEPING, hosted, text};
use crate::Error;

/// How often a wait looks at the clock and for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

pub struct Connection {
    socket: WebSocket<TcpStream>,
    interrupted: Arc<AtomicBool>,
    next_id: u64,
    /// What arrived while waiting for answers.
    pub events: Vec<Value>,
}

impl Connection {
    /// `endpoint` is `host:port/path`.
    pub fn open(endpoint: &str, interrupted: &Arc<AtomicBool>) -> Result<Self, Error> {
        let stream = TcpStream::connect(endpoint.split('/').next().unwrap_or_default())?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(HOUSEKEEPING))?;
        let config = tungstenite::protocol::WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let (socket, _) = tungstenite::client::client_with_config(format!("ws://{endpoint}"), stream, Some(config))
            .map_err(|error| io::Error::other(error.to_string()))?;
        socket.get_ref().set_read_timeout(Some(POLL))?;
        Ok(Self { socket, interrupted: interrupted.clone(), next_id: 0, events: Vec::new() })
    }

    /// Sends a command without waiting for its answer. `session` is Chromium's name for a tab or worker.
    pub fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> Result<u64, Error> {
        self.next_id += 1;
        let mut command = json!({ "id": self.next_id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        self.socket.send(Message::text(command.to_string())).map_err(|_| self.lost())?;
        Ok(self.next_id)
    }

    pub fn call(
        &mut self,
        session: Option<&str>,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> Result<Value, Error> {
        let id = self.send(session, method, params)?;
        let start = Instant::now();
        while start.elapsed() < timeout {
            let Some(mut message) = self.receive()? else { continue };
            if message["id"] == id {
                if message["error"].is_null() {
                    return Ok(message["result"].take());
                }
                let cause = message["error"].get("message").unwrap_or(&message["message"]);
                return Err(Error::Refused { method: method.to_owned(), cause: text(cause) });
            } else if message["method"] == "Inspector.targetCrashed" && message["sessionId"].as_str() == session {
                return Err(Error::Crashed);
            } else if message["method"].is_string() {
                if let Some((method, response)) = hosted::redirect(&message) {
                    self.send(None, method, response)?;
                }
                self.events.push(message);
            }
        }
        Err(Error::Timeout)
    }

    fn receive(&mut self) -> Result<Option<Value>, Error> {
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        match self.socket.read() {
            Ok(Message::Text(json)) => Ok(parse(&json)),
            Ok(_) => Ok(None),
            Err(tungstenite::Error::Io(error)) if is_timeout(&error) => Ok(None),
            Err(_) => Err(self.lost()),
        }
    }

    /// A terminal's Ctrl-C reaches the browser too.
    fn lost(&self) -> Error {
        if self.interrupted.load(Ordering::Relaxed) { Error::Interrupted } else { Error::Crashed }
    }
}

/// Windows may report a read that timed out as `ERROR_IO_PENDING`. No other system has an error of that number.
fn is_timeout(error: &io::Error) -> bool {
    const ERROR_IO_PENDING: i32 = 997;
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
        || error.raw_os_error() == Some(ERROR_IO_PENDING)
}

/// A page's strings may hold lone surrogates, which serde refuses. Such a message gets stand-ins for its surrogates.
pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::from_str(json)
        .or_else(|_| serde_json::from_str(&json.replace("\\ud", "\\u2").replace("\\uD", "\\u2")))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pending_read_is_no_lost_connection() {
        assert!(is_timeout(&io::Error::from_raw_os_error(997)));
        assert!(!is_timeout(&ErrorKind::ConnectionReset.into()));
    }
}
