//! A project's two forms as sites whose places lead back to the author's files.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use smidge_check::{Files, Location, Resource, Site};

use crate::artefact::PAGE_NAME;
use crate::error::Result;
use crate::pipeline::Build;
use crate::project::{self, Project};
use crate::shim::{ENTRY_NAME, Policy};
use crate::site::Unoptimised;

/// The project as a development server would serve it: with URLs that start at the root, and with every file.
pub struct Source {
    project: Project,
    site: Unoptimised,
    /// Where a file that the build did not find may lie.
    folders: [PathBuf; 3],
}

impl Source {
    pub fn of(project: &Project, site: &crate::site::Site) -> Result<Self> {
        let beside_page = site.page.path().parent().unwrap_or(&project.root).to_owned();
        let folders = [beside_page, project.public(), project.root.clone()];
        Ok(Self { project: project.clone(), site: site.unoptimised(Policy::Contest)?, folders })
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let is_plain = |part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
        // The page may neither climb out of the project nor read what is hidden in it.
        if !Path::new(name).components().all(is_plain) {
            return None;
        }
        let mut places = self.folders.iter().map(|folder| self.project.aliased(&folder.join(name)));
        std::fs::read(places.find(|place| place.is_file())?).ok()
    }
}

impl Site for Source {
    fn get(&self, path: &str) -> Option<Resource> {
        let name = path.trim_start_matches('/');
        let bytes = self.site.files.get(name).cloned().or_else(|| self.read(name))?;
        Some(Resource { bytes, content_type: crate::dev::content_type(name) })
    }

    fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        self.site.locate(path.trim_start_matches('/'), line, column).map(|place| in_project(&self.project.root, place))
    }
}

pub struct Built {
    pub root: PathBuf,
    pub files: Files,
    pub build: Arc<Build>,
}

impl Site for Built {
    fn get(&self, path: &str) -> Option<Resource> {
        self.files.get(path)
    }

    fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        let main = if self.build.artefact.script_bytes.is_some() { ENTRY_NAME } else { PAGE_NAME };
        if path == main { self.locate_unpacked(line, column) } else { self.files.locate(path, line, column) }
    }

    fn locate_unpacked(&self, line: usize, column: usize) -> Option<Location> {
        self.build.locate(line, column).map(|place| in_project(&self.root, place))
    }
}

pub fn in_project(root: &Path, smidge_js::Location { path, line, column, excerpt }: smidge_js::Location) -> Location {
    Location { file: project::relative(root, &path), line, column, excerpt: excerpt.trim().to_owned() }
}
