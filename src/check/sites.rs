//! A game's forms as sites whose places lead back to the author's files.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use smidge_check::{Archive, Files, Resource, Site};
use smidge_page::url::site_path;
use smidge_source::{Error, Location, Result, relative};

use crate::build::Build;
use crate::project::{PAGE_NAME, Project};
use crate::site::shim::{ENTRY_NAME, Policy};
use crate::site::{Unoptimised, content_type};

/// The search would take a lower number in the code for a key.
const PAST_KEY_CODES: usize = 256;

/// The project as a development server would serve it: with URLs that start at the root, and with every file.
pub struct Original {
    project: Project,
    site: Unoptimised,
    /// Where a file that the build did not find may lie.
    folders: [PathBuf; 3],
}

impl Original {
    pub fn of(site: &crate::site::Site) -> Result<Self> {
        let project = &site.project;
        let beside_page = site.page.path().parent().unwrap_or(&project.root).to_owned();
        let folders = [beside_page, project.public(), project.root.clone()];
        Ok(Self { project: project.clone(), site: site.unoptimised(Policy::Contest)?, folders })
    }

    /// The same game for the search, which then learns how near each comparison comes to its other outcome.
    pub fn with_gauges(mut self) -> Result<Self> {
        self.site.add_gauges(smidge_check::GAUGE, PAST_KEY_CODES)?;
        Ok(self)
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let is_plain = |part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
        // The page may neither climb out of the project nor read what is hidden in it.
        if !Path::new(name).components().all(is_plain) {
            return None;
        }
        let mut places = self.folders.iter().map(|folder| self.project.aliased(&folder.join(name)));
        Some(self.project.vfs.bytes(&places.find(|place| self.project.vfs.is_file(place))?).ok()?.to_vec())
    }
}

impl Site for Original {
    fn get(&self, path: &str) -> Option<Resource> {
        let name = path.trim_start_matches('/');
        let bytes = self.site.files.get(name).cloned().or_else(|| self.read(name))?;
        Some(Resource { bytes, content_type: content_type(name) })
    }

    fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        self.site.locate(path.trim_start_matches('/'), line, column).map(|place| in_project(&self.project.root, place))
    }
}

/// A finished entry as a build reads it: from the folder of its page, and as UTF-8 where it can be.
pub struct Unzipped {
    files: Files,
    page: String,
}

impl Unzipped {
    pub fn open(path: &Path) -> Result<Self> {
        let files = Archive::open(path)?.files;
        let page = smidge_unpack::find_page(&files.0);
        Ok(Self { page: page.ok_or_else(|| Error::file("play", path, "it holds no index.html"))?, files })
    }
}

impl Site for Unzipped {
    fn get(&self, path: &str) -> Option<Resource> {
        let name = if path == PAGE_NAME { self.page.clone() } else { site_path(&format!("{}/../{path}", self.page)) };
        let mut resource = self.files.get(&name)?;
        if str::from_utf8(&resource.bytes).is_ok() && smidge_page::declared_charset(&resource.bytes).is_empty() {
            resource.content_type = content_type(&name);
        }
        Some(resource)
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

pub fn in_project(root: &Path, mut location: Location) -> Location {
    location.path = relative(root, &location.path).into();
    location
}
