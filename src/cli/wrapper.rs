//! The private line to the npm package's `process.cjs` and to the playground, which ship with this very version.
//!
//! With `--wrapper` as the first argument, messages and progress go to standard error as records: the character RS,
//! a JSON object and a line feed. What a `before` command prints lies between them. Closing standard input ends a
//! search as Ctrl-C does, since Windows has no signal to send.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static ATTACHED: AtomicBool = AtomicBool::new(false);

/// Takes the wrapper's flag out of a command line, and says whether it was there.
pub fn attach(arguments: &mut Vec<OsString>) -> bool {
    let has_flag = arguments.get(1).is_some_and(|first| first == "--wrapper");
    if has_flag {
        arguments.remove(1);
    }
    ATTACHED.store(has_flag, Ordering::Relaxed);
    has_flag
}

pub fn is_attached() -> bool {
    ATTACHED.load(Ordering::Relaxed)
}

pub fn send(kind: &str, value: impl serde::Serialize) {
    let _ = io::stderr().write_all(format!("\x1e{}\n", serde_json::json!({ kind: value })).as_bytes());
}

/// Calls `stop` when the wrapper asks for that, or has gone.
pub fn on_stop(stop: fn()) {
    static LISTENING: Once = Once::new();
    if is_attached() {
        LISTENING.call_once(|| {
            std::thread::spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                stop();
            });
        });
    }
}
