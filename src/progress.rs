//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use smidge_pack::Monitor;

use crate::cli;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Draws a search on standard error, if that is a terminal, and ends it at the first Ctrl-C.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn start() -> Self {
        // This fails only when a handler is in place already.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        let style = ProgressStyle::with_template("searching {bar:32} {percent:>3}%  Ctrl-C keeps the best so far");
        Self { bar: ProgressBar::new(1).with_style(style.expect("the template is valid")) }
    }
}

impl Monitor for Progress {
    fn progress(&self, done: usize, total: usize) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }

    fn stopped(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        if self.stopped() {
            cli::tell("interrupted: keeping the best result so far");
        }
    }
}

/// Shows one search as the stretch `from..to`, in percent, of a longer one.
pub struct Stretch<'a> {
    pub whole: &'a dyn Monitor,
    pub from: usize,
    pub to: usize,
}

impl Monitor for Stretch<'_> {
    fn progress(&self, done: usize, total: usize) {
        self.whole.progress(self.from + (self.to - self.from) * done.min(total) / total.max(1), 100);
    }

    fn stopped(&self) -> bool {
        self.whole.stopped()
    }
}
