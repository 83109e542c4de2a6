//! Notes which sources the artefact in `dist/` was built from, so that `check` can tell whether it is current.

use std::fs;
use std::hash::Hash;
use std::path::PathBuf;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::error::Result;
use crate::lock;
use crate::project::{Project, relative};
use crate::site::Site;

pub struct Stamp {
    path: PathBuf,
    lock: PathBuf,
    sources: u128,
}

impl Stamp {
    /// Take it ahead of a search, during which the files may be edited.
    pub fn of(project: &Project, site: &Site) -> Self {
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), site.shim.is_some(), site.page.text()).hash(&mut hasher);
        for input in &site.inputs {
            (relative(&project.root, input), fs::read(input).ok()).hash(&mut hasher);
        }
        // These also hold what comes from no input, such as the effect of a `tsconfig.json`.
        site.scripts.iter().for_each(|script| script.program.text().hash(&mut hasher));
        site.extras.iter().for_each(|extra| extra.program.text().hash(&mut hasher));
        let (path, lock) = (project.dist().join(".smidge-sources"), project.root.join(lock::FILE_NAME));
        Self { path, lock, sources: hasher.digest128() }
    }

    /// The lock file is read last, since the build may write it.
    fn text(&self) -> String {
        format!("{:032x} {:016x}\n", self.sources, xxh3_64(&fs::read(&self.lock).unwrap_or_default()))
    }

    pub fn is_written(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|stored| stored == self.text())
    }

    pub fn write(&self) -> Result<()> {
        super::write(&self.path, self.text().as_bytes())
    }
}
