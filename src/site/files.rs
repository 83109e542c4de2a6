//! Turns URLs into files, and reads files within the size limit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use smidge_js::{MAX_SOURCE_BYTES, Source};

use crate::config::{self, Named};
use crate::error::{Error, Result};
use crate::project::{Project, normalise};

/// What a relative URL starts from: a folder on disk, and that folder's path in the site.
#[derive(Clone, Debug)]
pub struct Base {
    pub folder: PathBuf,
    name: String,
}

impl Base {
    /// The base of the URLs inside the file at `path`, which the site calls `name`.
    pub fn of(path: &Path, name: &str) -> Self {
        Self { folder: path.parent().unwrap_or(path).to_owned(), name: site_path(&format!("{name}/..")) }
    }

    /// Whether a URL starts at the server's root, or climbs above the page's folder.
    pub fn is_left_by(&self, url: &str) -> bool {
        let (path, _) = split_url(url);
        path.starts_with('/') || !site_path(&format!("\0/{}/{path}", self.name)).starts_with('\0')
    }

    /// The path in the site that a URL asks for.
    pub fn name_of(&self, url: &str) -> String {
        let (path, _) = split_url(url);
        if path.starts_with('/') { site_path(&path) } else { site_path(&format!("{}/{path}", self.name)) }
    }
}

/// A file or folder that a URL leads to.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Its path in the site: where a browser asks for it, when the page is at the root of its server.
    pub name: String,
    /// `[alias]` put it in place of another.
    pub aliased: bool,
}

/// Resolves `.` and `..`. As in a URL, nothing lies above the root.
pub fn site_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// A URL's decoded path, and its query and fragment.
pub fn split_url(url: &str) -> (String, &str) {
    let url = url.trim_ascii();
    let (path, suffix) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    (percent_decode_str(path).decode_utf8_lossy().replace('\\', "/"), suffix)
}

/// Whether a URL is a path, as opposed to `https:`, `data:`, `//host` or `#fragment`.
pub fn is_local(url: &str) -> bool {
    let (path, _) = split_url(url);
    !path.is_empty() && !path.starts_with("//") && !path.contains(':')
}

pub fn is_remote(url: &str) -> bool {
    let url = url.trim_ascii().to_ascii_lowercase();
    ["http:", "https:", "//"].iter().any(|start| url.starts_with(start))
}

pub struct Files<'a> {
    project: &'a Project,
    sizes: BTreeMap<PathBuf, u64>,
    total: u64,
    excluded: BTreeSet<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        let excluded = listed(project, &project.config.exclude)?.into_iter().collect();
        Ok(Self { project, sizes: BTreeMap::new(), total: 0, excluded })
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.excluded.contains(path) || self.project.is_by_product(path)
    }

    pub fn find(&self, url: &str, base: &Base) -> Option<Found> {
        self.places(url, base).find(|found| found.path.is_file())
    }

    /// Every place where a URL's target may lie, the likeliest first.
    pub fn places(&self, url: &str, base: &Base) -> impl Iterator<Item = Found> {
        let (path, _) = split_url(url);
        let name = base.name_of(url);
        let places = if path.starts_with('/') {
            [self.project.root.join(&name), self.project.public().join(&name), base.folder.join(&name)]
        } else {
            [base.folder.join(&path), self.project.public().join(&name), self.project.root.join(&name)]
        };
        // A path that climbs out of its folder means the file up there, and no other of that name.
        let count = if !is_local(url) {
            0
        } else if path.starts_with("../") {
            2
        } else {
            places.len()
        };
        places.into_iter().take(count).map(move |place| {
            let place = normalise(&place);
            let path = self.project.aliased(&place);
            Found { aliased: path != place, path, name: name.clone() }
        })
    }

    pub fn is_read(&self, path: &Path) -> bool {
        self.sizes.contains_key(path)
    }

    /// Counts a file as an input, and refuses the one that takes the total past the limit.
    pub fn count(&mut self, path: &Path) -> Result<()> {
        let size = path.metadata().map_err(|error| Error::file("read", path, error))?.len();
        if self.sizes.insert(path.to_owned(), size).is_none() {
            self.total += size;
        }
        if size > MAX_SOURCE_BYTES {
            Err(Error::file("read", path, "it is past the limit of 32 MiB for a source file"))
        } else if self.total > MAX_SOURCE_BYTES {
            Err(Error::file("read", path, "with it, the sources together are past the limit of 32 MiB"))
        } else {
            Ok(())
        }
    }

    pub fn text(&mut self, path: &Path) -> Result<Arc<Source>> {
        self.count(path)?;
        Ok(Source::read(path)?)
    }

    pub fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.count(path)?;
        std::fs::read(path).map_err(|error| Error::file("read", path, error))
    }

    pub fn total_bytes(&self) -> usize {
        self.total as usize
    }

    pub fn into_paths(self) -> BTreeSet<PathBuf> {
        let settings = Some(self.project.root.join(config::FILE_NAME)).filter(|path| path.exists());
        self.sizes.into_keys().chain(settings).collect()
    }
}

/// The files that `include` or `exclude` stands for. Each item is a file, a folder, or has one `*` in its last part.
pub fn listed(project: &Project, items: &[Named]) -> Result<Vec<PathBuf>> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut files = Vec::new();
    for item in items {
        let path = normalise(&project.root.join(&item.path));
        let paths = if let Some((start, end)) = name(&path).split_once('*') {
            let matches = |file: &PathBuf| name(file).strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
            list(path.parent().unwrap_or(&path)).into_iter().filter(|file| matches(file) && file.is_file()).collect()
        } else if path.is_dir() {
            walk(&path)
        } else {
            vec![project.existing(item)?]
        };
        if paths.is_empty() {
            return Err(item.error(format!("no file matches {}", item.path)));
        }
        files.extend(paths);
    }
    Ok(files)
}

/// The files in a folder and below it, sorted, without hidden ones or the litter of file managers.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending = vec![folder.to_owned()];
    // Symbolic links may form a loop.
    let mut seen = BTreeSet::new();
    while let Some(folder) = pending.pop() {
        if dunce::canonicalize(&folder).is_ok_and(|real| seen.insert(real)) {
            let (folders, others): (Vec<_>, Vec<_>) = list(&folder).into_iter().partition(|path| path.is_dir());
            pending.extend(folders);
            files.extend(others.into_iter().filter(|path| path.is_file()));
        }
    }
    files.sort();
    files
}

/// What lies directly in a folder, sorted, with the same exceptions as [`walk`].
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |name: String| !name.starts_with('.') && !["thumbs.db", "desktop.ini"].contains(&name.as_str());
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| is_wanted(entry.file_name().to_string_lossy().to_lowercase()));
    let mut paths: Vec<PathBuf> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
