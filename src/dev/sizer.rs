//! Builds in the background, first at fast effort and then at the default: a zip for its size alone, a cart to keep.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use log::info;
use smidge_pack::{Effort, Monitor};
use smidge_source::{Error, Result, grouped, signed};

use super::cart;
use super::server::{Board, Size};
use crate::build::{self, Format, PageChoices, Settings};
use crate::output::cart::CartJob;
use crate::site::Site;

/// A search takes every core, so it lets the browser reload the page first.
const HEAD_START: Duration = Duration::from_millis(500);

/// Set by the next save.
#[derive(Clone, Default)]
struct Outdated(Arc<AtomicBool>);

impl Monitor for Outdated {
    fn stopped(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    fn abandoned(&self) -> bool {
        self.stopped()
    }
}

pub enum Job {
    Zip(Box<Site>),
    Cart(Box<CartJob>),
}

pub struct Sizer {
    jobs: Sender<(Job, Outdated)>,
    current: Outdated,
}

impl Sizer {
    pub fn start(board: Board) -> Result<Self> {
        let (jobs, queue) = channel::<(Job, Outdated)>();
        let work = move || {
            // A change is only meaningful between builds of the same effort.
            let mut last_sizes = [Effort::Fast, Effort::Default].map(|effort| (effort, None, None));
            let mut page = None;
            for (job, outdated) in queue {
                let (is_current, start) = (|| !outdated.stopped(), Instant::now());
                for (effort, last_bytes, last_cart) in last_sizes.iter_mut().take_while(|_| is_current()) {
                    if *effort > Effort::Fast && matches!(job, Job::Zip(_)) {
                        std::thread::sleep(HEAD_START.saturating_sub(start.elapsed()));
                    }
                    let shown = match &job {
                        Job::Zip(site) => measure(site, *effort, *last_bytes, &mut page, &outdated).map(|size| {
                            if is_current() {
                                *last_bytes = Some(size.bytes);
                                info!("{}", in_words(&size));
                                board.show_size(size, is_current);
                            }
                        }),
                        Job::Cart(job) => job.build(*effort).and_then(|built| {
                            if is_current() {
                                board.show_cart(cart::publish(job, &built, *effort, last_cart)?, is_current);
                            }
                            Ok(())
                        }),
                    };
                    if let Some(error) = shown.err().filter(|_| is_current()) {
                        board.show_error(&error);
                        break;
                    }
                }
            }
        };
        let started = std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(work);
        started.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        Ok(Self { jobs, current: Outdated::default() })
    }

    pub fn cancel(&self) {
        self.current.0.store(true, Ordering::SeqCst);
    }

    pub fn measure(&mut self, job: Job) {
        self.current = Outdated::default();
        let _ = self.jobs.send((job, self.current.clone()));
    }
}

fn measure(
    site: &Site,
    effort: Effort,
    last: Option<usize>,
    page: &mut Option<PageChoices>,
    monitor: &Outdated,
) -> Result<Size> {
    let bytes = match effort {
        Effort::Fast => build::estimate(site, page, monitor)?,
        _ => {
            let build = build::build(site, Settings::new(Format::Zip, effort), monitor)?;
            *page = Some(build.recipe.choices.page);
            build.artefact.counted().1
        }
    };
    let change = last.map(|last| bytes as i64 - last as i64);
    Ok(Size { bytes, budget: site.project.budget()?, change, fast: effort == Effort::Fast })
}

fn in_words(size: &Size) -> String {
    let change = size.change.map(|change| format!(" ({})", signed(change))).unwrap_or_default();
    let mark = if size.fast { ", estimate" } else { "" };
    format!("{} of {} bytes{change}{mark}", grouped(size.bytes), grouped(size.budget))
}
