//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use log::info;
use smidge_pack::Monitor;

use super::wrapper;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// npm and our own wrapper pass on a Ctrl-C that the terminal has sent here already. That is still the first one.
const ECHO: Duration = Duration::from_millis(300);

/// Calls `stop` at the first Ctrl-C, and quits at the second.
#[cfg(not(target_family = "wasm"))]
fn on_ctrl_c(stop: impl Fn() + Send + 'static) {
    let mut first = None;
    // This fails only when a handler is in place already.
    let _ = ctrlc::set_handler(move || {
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            std::process::exit(130);
        }
        stop();
    });
}

/// Draws a search on standard error, if that is a terminal, and ends it at the first Ctrl-C.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn start() -> Self {
        #[cfg(not(target_family = "wasm"))]
        {
            on_ctrl_c(|| INTERRUPTED.store(true, Ordering::Relaxed));
            wrapper::on_stop(|| INTERRUPTED.store(true, Ordering::Relaxed));
        }
        Self { bar: styled_bar("searching", "  Ctrl-C keeps the best so far") }
    }

    /// Draws nothing, and still heeds Ctrl-C.
    pub fn hidden() -> Self {
        let progress = Self::start();
        progress.bar.set_draw_target(ProgressDrawTarget::hidden());
        progress
    }
}

impl Monitor for Progress {
    fn progress(&self, done: usize, total: usize) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        if wrapper::is_attached() {
            wrapper::send("progress", done as f64 / total.max(1) as f64);
        }
    }

    fn stopped(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        if self.stopped() {
            info!("interrupted: keeping the best result so far");
        }
    }
}

/// A bar that is told the share of the work that is done. It goes when it is dropped.
pub fn bar(label: &'static str) -> impl Fn(f64) {
    let bar = styled_bar(label, "").with_finish(indicatif::ProgressFinish::AndClear);
    bar.tick();
    move |share| bar.set_position((share * 1000.0) as u64)
}

fn styled_bar(label: &str, hint: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{label} {{bar:32}} {{percent:>3}}%{hint}"));
    ProgressBar::new(1000).with_style(style.expect("the template is valid"))
}
