//! `smidge dev`.
//!
//! ```text
//! watch --save--> load the site --> server --reload--> page
//!                       +--> sizer (fast, then default) --> badge
//! ```

mod hosted;
mod relay;
mod server;
mod sizer;
mod watch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cli::{self, Verdict};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::libraries::Copies;
use crate::project::Project;
use crate::shim::Policy;
use crate::site::Site;
use crate::{config, lock};
use server::Board;
pub use server::content_type;
use sizer::Sizer;
use watch::{Snapshot, Watcher};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page or a script
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The rules to build for [default: js13k, or the project's own]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// The port to serve on; 0 picks any [default: the first free one from 1313]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let path = dunce::canonicalize(&arguments.path).map_err(|error| Error::file("open", &arguments.path, error))?;
    let root = match Project::open(&path) {
        Ok(project) => project.root,
        Err(_) => path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path).to_owned(),
    };
    let listener = server::listen(arguments.port)?;
    let board = Board::default();
    let mut session = Session {
        sizer: Sizer::start(board.clone())?,
        watcher: Watcher::new(&root)?,
        board: board.clone(),
        target: arguments.target,
        inputs: BTreeSet::new(),
        written_by_before: BTreeSet::new(),
        served: None,
    };
    let mut seen = session.refresh(&path);
    let (address, _runtime) = server::serve(listener, board, root)?;
    cli::print(format!("serving http://{address}/"));
    loop {
        session.watcher.wait_for_change(&session.inputs, &seen)?;
        seen = session.refresh(&path);
    }
}

struct Session {
    board: Board,
    target: Option<Target>,
    sizer: Sizer,
    watcher: Watcher,
    /// What the last good build read.
    inputs: BTreeSet<PathBuf>,
    written_by_before: BTreeSet<PathBuf>,
    /// The state of the inputs that the page on show was made from.
    served: Option<Snapshot>,
}

impl Session {
    /// Builds the page again. Gives the state of the files that this build has taken into account.
    fn refresh(&mut self, path: &Path) -> Snapshot {
        let mut seen = self.watcher.snapshot(&self.inputs);
        if Some(self.of_inputs(&seen)) != self.served {
            // At once, as the search for the last size would compete with the reload.
            self.sizer.cancel();
            self.served = None;
        }
        if let Err(error) = self.load(path, &mut seen) {
            self.sizer.cancel();
            self.served = None;
            self.board.show_error(&error);
        }
        seen
    }

    fn of_inputs(&self, snapshot: &Snapshot) -> Snapshot {
        let mut inputs = snapshot.clone();
        inputs.retain(|file, _| self.inputs.contains(file) && !self.written_by_before.contains(file));
        inputs
    }

    fn load(&mut self, path: &Path, seen: &mut Snapshot) -> Result<()> {
        let project = Project::open(path)?.for_target(self.target);
        project.budget()?;
        if project.config.before.is_some() {
            self.run_before(&project, seen)?;
        }
        let site = Site::load(&project)?;
        let libraries = Copies::of(&project)?;
        let mut files = site.unoptimised(Policy::Open)?.files;
        for (_, bytes) in files.iter_mut().filter(|(name, _)| content_type(name).starts_with("text/")) {
            if let Ok(text) = str::from_utf8(bytes) {
                *bytes = hosted::with_local_libraries(text, &libraries).into_bytes();
            }
        }
        self.inputs = site.inputs.clone();
        self.inputs.extend([config::FILE_NAME, lock::FILE_NAME].map(|name| project.root.join(name)));
        // Inputs outside the project are only known now.
        for (input, stamp) in self.watcher.snapshot(&self.inputs) {
            if self.inputs.contains(&input) {
                seen.entry(input).or_insert(stamp);
            }
        }

        let used = Some(self.of_inputs(seen));
        if used != self.served || !self.board.is_showing(&files) {
            self.served = used;
            site.warnings.iter().for_each(|warning| cli::tell(format!("warning: {warning}")));
            self.sizer.cancel();
            self.board.show_page(files, libraries);
            self.sizer.measure(project, site);
        }
        Ok(())
    }

    /// What `before` writes must not count as a save, or it would run for ever. A file that changes during one run
    /// and did not during the last may be a save after all, so it earns one more run.
    fn run_before(&mut self, project: &Project, seen: &mut Snapshot) -> Result<()> {
        for _ in 0..2 {
            let outcome = project.run_before();
            let after = self.watcher.snapshot(&self.inputs);
            let is_changed = |file: &&PathBuf| seen.get(*file) != after.get(*file);
            let changed: BTreeSet<PathBuf> = after.keys().filter(is_changed).cloned().collect();
            let may_hold_a_save = !self.inputs.is_empty() && !changed.is_subset(&self.written_by_before);
            (*seen, self.written_by_before) = (after, changed);
            if !may_hold_a_save || outcome.is_err() {
                return outcome;
            }
        }
        Ok(())
    }
}
