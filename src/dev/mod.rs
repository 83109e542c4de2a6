//! `smidge dev`.
//!
//! ```text
//! watch --save--> load the site --> server --reload--> page
//!                       +--> sizer (fast, then default) --> badge
//!                 load a cart --> sizer (fast, then default) --> dist/, and a page of its counts
//! ```

mod before;
mod cart;
mod hosted;
mod relay;
mod server;
mod sizer;
mod watch;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use log::warn;
use smidge_source::{Result, Vfs};

use crate::output::cart::CartJob;
use crate::project::config::{self, Target};
use crate::project::defines::ENV_FILES;
use crate::project::libraries::Copies;
use crate::project::{Project, lock};
use crate::site::shim::Policy;
use crate::site::{Site, content_type};
use before::Before;
use server::Board;
use sizer::{Job, Sizer};
use watch::{Snapshot, Watcher};

/// A failed build is tried again after this many times as long as it took.
const RETRY_PAUSE: u32 = 10;

/// Serves until it fails. `announce` hears the address once the first page is there.
pub fn serve(path: &Path, target: Option<Target>, port: Option<u16>, announce: fn(SocketAddr)) -> Result<Infallible> {
    let path = Vfs::default().real_path(path)?;
    let root = match Project::open(&path) {
        Ok(project) => project.root,
        Err(_) => path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path).to_owned(),
    };
    let listener = server::listen(port)?;
    let board = Board::default();
    let mut session = Session {
        sizer: Sizer::start(board.clone())?,
        watcher: Watcher::new(&root)?,
        board: board.clone(),
        target,
        inputs: BTreeSet::new(),
        before: Before::default(),
        retry: None,
        served: None,
        cart_sources: None,
    };
    let mut seen = session.refresh(&path, None);
    let (address, _server) = server::serve(listener, board, root)?;
    announce(address);
    loop {
        if !session.before.is_due() {
            session.watcher.wait_for_change(&session.inputs, &seen, session.retry)?;
        }
        seen = session.refresh(&path, Some(&seen));
    }
}

struct Session {
    board: Board,
    target: Option<Target>,
    sizer: Sizer,
    watcher: Watcher,
    /// What the last good build read, and what a failed `before` has named since.
    inputs: BTreeSet<PathBuf>,
    before: Before,
    /// A build that failed does not tell which files it read or missed, and they may be anywhere. So it is tried again.
    retry: Option<Duration>,
    /// The state of the inputs that the page on show was made from.
    served: Option<Snapshot>,
    /// The hash of what the last cart was made from.
    cart_sources: Option<u128>,
}

impl Session {
    /// Builds the page again. Gives the state of the files that this build has taken into account.
    fn refresh(&mut self, path: &Path, last: Option<&Snapshot>) -> Snapshot {
        let mut seen = self.watcher.snapshot(&self.inputs);
        let is_saved = self.before.is_due() || last != Some(&seen);
        if Some(self.of_inputs(&seen)) != self.served {
            // At once, as the search for the last size would compete with the reload.
            self.sizer.cancel();
            self.served = None;
        }
        self.retry = None;
        let loaded = self.open(path, &mut seen, is_saved).and_then(|project| {
            let start = Instant::now();
            self.load(project, &mut seen).inspect_err(|_| self.retry = Some(start.elapsed() * RETRY_PAUSE))
        });
        if let Err(error) = loaded {
            self.sizer.cancel();
            self.served = None;
            self.board.show_error(&error);
        }
        seen
    }

    fn of_inputs(&self, snapshot: &Snapshot) -> Snapshot {
        let mut inputs = snapshot.clone();
        inputs.retain(|file, _| self.inputs.contains(file) && !self.before.writes(file));
        inputs
    }

    /// Opens the project, and after a save runs its `before`.
    fn open(&mut self, path: &Path, seen: &mut Snapshot, is_saved: bool) -> Result<Project> {
        let project = Project::open(path).map(|project| project.for_target(self.target));
        match &project {
            Ok(project) if project.config.before.is_some() && is_saved => self.run_before(project, seen)?,
            Ok(project) if project.config.before.is_some() => {}
            _ => self.before = Before::default(),
        }
        project
    }

    fn run_before(&mut self, project: &Project, seen: &mut Snapshot) -> Result<()> {
        let outcome = before::run(project);
        let after = self.watcher.snapshot(&self.inputs);
        self.before.compare(seen, &after, outcome.is_ok());
        *seen = after;
        if let Err(error) = &outcome {
            let known = self.inputs.clone();
            self.inputs.extend(before::files_named(error, project));
            self.see_new_inputs(&known, seen);
        }
        outcome
    }

    /// Those outside the project are only known once they have been read. One that was `known` and is not in `seen`
    /// has appeared during the build, which may have missed it.
    fn see_new_inputs(&mut self, known: &BTreeSet<PathBuf>, seen: &mut Snapshot) {
        for (input, stamp) in self.watcher.snapshot(&self.inputs) {
            if self.inputs.contains(&input) && !known.contains(&input) {
                seen.entry(input).or_insert(stamp);
            }
        }
    }

    /// Watches what a build of `project` has read. Gives the state of those files.
    fn adopt(&mut self, project: &Project, inputs: &BTreeSet<PathBuf>, seen: &mut Snapshot) -> Option<Snapshot> {
        let known = std::mem::replace(&mut self.inputs, inputs.clone());
        self.inputs.extend(ENV_FILES.iter().chain(&[config::FILE_NAME]).map(|name| project.root.join(name)));
        self.inputs.extend(project.finished.iter().map(|zip| zip.path.clone()).chain([lock::path(project)]));
        self.see_new_inputs(&known, seen);
        Some(self.of_inputs(seen))
    }

    fn load_cart(&mut self, project: &Project, path: &Path, seen: &mut Snapshot) -> Result<()> {
        let job = CartJob::new(project, path, None)?;
        let used = self.adopt(project, &job.site.inputs, seen);
        // What `before` writes is not among `used`.
        if used != self.served || self.cart_sources != Some(job.sources) {
            (self.served, self.cart_sources) = (used, Some(job.sources));
            self.sizer.cancel();
            self.board.await_cart();
            self.sizer.measure(Job::Cart(Box::new(job)));
        }
        Ok(())
    }

    fn load(&mut self, project: Project, seen: &mut Snapshot) -> Result<()> {
        if let Some(path) = crate::project::cart::find(&project, self.target)? {
            return self.load_cart(&project, &path, seen);
        }
        let site = Site::load(&project)?;
        let libraries = Copies::of(&project)?;
        let mut files = site.unoptimised(Policy::Open)?.files;
        for (_, bytes) in files.iter_mut().filter(|(name, _)| content_type(name).starts_with("text/")) {
            if let Ok(text) = str::from_utf8(bytes) {
                *bytes = hosted::with_local_libraries(text, &libraries).into_bytes();
            }
        }
        let used = self.adopt(&project, &site.inputs, seen);
        if used != self.served || !self.board.is_showing(&files) {
            self.served = used;
            site.warnings.iter().for_each(|warning| warn!("{warning}"));
            self.sizer.cancel();
            self.board.show_page(files, libraries);
            self.sizer.measure(Job::Zip(Box::new(site)));
        }
        Ok(())
    }
}
