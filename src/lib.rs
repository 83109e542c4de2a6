//! Readable source in, the smallest working js13k zip out.
//!
//! The interface of smidge is its command line, which [`run`] offers to other Rust programs.

mod artefact;
mod cart;
mod check;
mod cli;
mod commands;
mod config;
mod dev;
mod error;
mod libraries;
mod lock;
mod output;
mod page;
mod pipeline;
mod progress;
mod project;
mod quote;
mod recordings;
mod report;
mod schemas;
mod shim;
mod site;
mod survey;
mod traced;
mod transformation;
mod url;
mod wrapper;

use std::ffi::OsString;
use std::process::ExitCode;

/// Parsers recurse, and input may nest 1,000 levels deep. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs a `smidge` command line, whose first item is the program's name.
///
/// The exit code is 0 when the job is done, 1 when the result is over budget or fails a check, and 2 on an error.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    // This fails only when the calling program has set up the pool already.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES / 4).build_global();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || cli::run(arguments));
    match worker.map(|worker| worker.join()) {
        Ok(Ok(code)) => return ExitCode::from(code),
        Ok(Err(_)) => cli::tell("error: this is a bug in smidge; please report it with the message above"),
        Err(error) => cli::tell(format!("error: cannot start a thread: {error}")),
    }
    ExitCode::from(2)
}
