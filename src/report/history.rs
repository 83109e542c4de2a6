//! The last two different builds, kept in `dist/` for the report to compare with.

use std::path::PathBuf;

use super::Ledger;
use crate::error::{Error, Result};
use crate::output;
use crate::project::Project;

pub struct History {
    path: PathBuf,
    /// The latest first.
    ledgers: Vec<Ledger>,
}

impl History {
    /// Empty if there is none, or if another version of smidge wrote it.
    pub fn read(project: &Project) -> Self {
        let path = project.dist().join(".smidge-history");
        let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<(String, _)>(&bytes).ok());
        let ledgers = stored.filter(|(version, _)| version == env!("CARGO_PKG_VERSION")).map(|(_, ledgers)| ledgers);
        Self { path, ledgers: ledgers.unwrap_or_default() }
    }

    /// The latest build that differs from `current`, so that a report straight after a build shows what that changed.
    pub fn before(&self, current: &Ledger) -> Option<&Ledger> {
        self.ledgers.iter().find(|ledger| !ledger.is_same_build(current)).or(self.ledgers.first())
    }

    pub fn record(mut self, ledger: Ledger) -> Result<()> {
        self.ledgers.retain(|old| !old.is_same_build(&ledger));
        self.ledgers.insert(0, ledger);
        self.ledgers.truncate(2);
        let bytes = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), &self.ledgers));
        output::write(&self.path, &bytes.map_err(|error| Error::file("write", &self.path, error))?)
    }
}
