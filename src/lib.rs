//! Readable source in, the smallest working js13k zip out.
//!
//! The interface of smidge is its command line, which [`run`] offers to other Rust programs.
//! `docs/architecture.md` follows a build through the modules. Each imports only those below it:
//!
//! ```text
//! cli  >  check, dev  >  output  >  report  >  build  >  tune  >  site  >  project
//! ```

// The playground's build has no `check` and no `dev`, and so no use for what only they call.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod build;
#[cfg(not(target_family = "wasm"))]
mod check;
mod cli;
#[cfg(not(target_family = "wasm"))]
mod dev;
mod output;
mod project;
mod report;
mod site;
mod tune;

use std::ffi::OsString;
use std::process::ExitCode;

/// Parsers recurse, and input may nest 1,000 levels deep. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs a `smidge` command line, whose first item is the program's name.
///
/// The exit code is 0 when the job is done, 1 when the result is over budget or fails a check, and 2 on an error.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    // This fails only when the calling program has a logger of its own.
    let _ = log::set_logger(&cli::Messages).map(|()| log::set_max_level(log::LevelFilter::Info));
    ExitCode::from(if cfg!(target_family = "wasm") { run_in_browser(arguments) } else { run_on_threads(arguments) })
}

fn run_on_threads(arguments: Vec<OsString>) -> u8 {
    // This fails only when the calling program has a pool of its own.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES / 4).build_global();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || cli::run(arguments));
    let ended = worker.map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    ended.inspect_err(|error| log::error!("error: cannot start a thread: {error}")).unwrap_or(2)
}

/// WASI has one thread, and no way to hand a program its current folder but a variable.
fn run_in_browser(arguments: Vec<OsString>) -> u8 {
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    let _ = std::env::var_os("PWD").map(std::env::set_current_dir);
    cli::run(arguments)
}
