//! Notes which sources the artefact in `dist/` was built from, so that `check` can tell whether it is current,
//! and with which choices, so that it can make the same text again.

use std::fs;
use std::hash::Hash;
use std::path::PathBuf;

use smidge_source::{Result, relative};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::build::{Build, Recipe};
use crate::project::lock::{self, Lock};
use crate::project::record::checksum;
use crate::project::writing;
use crate::site::Site;

pub struct Stamp {
    path: PathBuf,
    lock: PathBuf,
    sources: u128,
}

impl Stamp {
    /// By the bytes that the site was read from, whatever has been saved since.
    pub fn of(site: &Site) -> Self {
        let (project, mut hasher) = (&site.project, Xxh3::new());
        (env!("CARGO_PKG_VERSION"), site.shim.is_some(), site.page.text()).hash(&mut hasher);
        for input in &site.inputs {
            (relative(&project.root, input), project.vfs.bytes(input).ok()).hash(&mut hasher);
        }
        // These also hold what comes from no input, such as the effect of a `tsconfig.json`.
        site.scripts.iter().for_each(|script| script.program.text().hash(&mut hasher));
        site.extras.iter().for_each(|extra| extra.program.text().hash(&mut hasher));
        let (path, lock) = (project.dist().join(".smidge-sources"), lock::path(project));
        Self { path, lock, sources: hasher.digest128() }
    }

    /// The lock file is read last, since the build may write it.
    fn text(&self) -> String {
        format!("{:032x} {:016x}\n", self.sources, xxh3_64(&fs::read(&self.lock).unwrap_or_default()))
    }

    /// What the build chose, and the checksum of what it wrote, if the stamp on disk is this one.
    pub fn choices(&self) -> Option<(Recipe, Lock, String)> {
        serde_json::from_str(fs::read_to_string(&self.path).ok()?.strip_prefix(&self.text())?).ok()
    }

    pub fn write(&self, build: &Build) -> Result<()> {
        let choices = serde_json::json!([build.recipe, build.lock, checksum(&build.artefact.file)]);
        writing::write(&self.path, format!("{}{choices}\n", self.text()).as_bytes())
    }
}
