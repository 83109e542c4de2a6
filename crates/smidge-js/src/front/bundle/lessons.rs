//! What one run of the bundler hands on to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::Part;

/// A module, and an offset in it.
pub(super) type Place = (PathBuf, usize);

#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Lessons {
    /// The analysis has no more to tell, so the program needs no tags for it.
    pub are_complete: bool,
    /// For each computed `import()` that may run.
    pub candidates: BTreeMap<Place, Candidates>,
    /// The computed imports whose specifier may have a query.
    pub with_queries: BTreeSet<Place>,
    /// The modules that load their own URL, as one does that is its own worker.
    pub loading_themselves: BTreeSet<PathBuf>,
    /// The files that `import()` makes modules of, although nothing in them says so.
    pub modules: BTreeSet<String>,
    /// The modules that are imported with several queries. A browser makes a copy for each.
    pub copied: BTreeSet<String>,
}

/// A computed `import()`.
#[derive(Debug, Clone)]
pub(super) struct Import {
    /// As it is written.
    pub row: Vec<Part>,
    /// The start of that, up to its last `/`, and the folder that this leads to.
    pub prefix: String,
    pub folder: PathBuf,
    /// The importing module, if it is no candidate.
    pub own: Option<PathBuf>,
    /// Its last gap follows a whole file name.
    pub ends_early: bool,
    pub has_options: bool,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Candidates {
    /// Each specifier that the code may give, with one that the bundler can follow.
    pub modules: BTreeSet<(String, String)>,
    /// The modules of subfolders that would fit, but that no string names.
    pub passed_over: BTreeSet<String>,
    /// The whole specifiers that name no file.
    pub missing: BTreeSet<String>,
}
