//! A project's two forms as sites whose places lead back to the author's files.

use std::path::{Path, PathBuf};

use smidge_check::{Files, Location, Resource, Site};

use crate::artefact::PAGE_NAME;
use crate::pipeline::Build;
use crate::project;
use crate::shim::ENTRY_NAME;
use crate::site::Unoptimised;

pub struct Source {
    pub root: PathBuf,
    pub site: Unoptimised,
}

impl Site for Source {
    fn get(&self, path: &str) -> Option<Resource> {
        Some(Resource { bytes: self.site.files.get(path)?.clone(), content_type: crate::dev::content_type(path) })
    }

    fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        self.site.locate(path, line, column).map(|place| in_project(&self.root, place))
    }
}

pub struct Built {
    pub root: PathBuf,
    pub files: Files,
    pub build: Build,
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

fn in_project(root: &Path, smidge_js::Location { path, line, column, excerpt }: smidge_js::Location) -> Location {
    Location { file: project::relative(root, &path), line, column, excerpt: excerpt.trim().to_owned() }
}
