//! Turns URLs into files, and reads files within the size limit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use smidge_page::url::{is_local, is_remote, site_path, split_url};
use smidge_source::{Error, MAX_SOURCE_BYTES, Result, Source, extension, file_name, is_among, normalise};

use crate::project::config::Named;
use crate::project::record::is_output;
use crate::project::{Project, lock};

/// No file system takes a longer name, so longer strings are not looked up.
pub const MAX_NAME_BYTES: usize = 255;
/// What a game shows or plays. No secret is kept in these, so a weaker reason will do to ship one. Any other file is
/// data that may name more, as an atlas or a level does.
pub(super) const MEDIA: &str =
    "png jpg jpeg gif webp avif bmp svg mp3 ogg opus wav m4a mp4 webm ttf otf woff woff2 glb";

/// The extensions that editors and merges give to their copies of a file.
const BACKUPS: &str = "bak backup old orig rej swp swo tmp temp autosave blend1";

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

    /// The URL of another's folder, such as `./js/`.
    pub fn way_to(&self, other: &Self) -> String {
        let depth = self.name.split('/').filter(|part| !part.is_empty()).count();
        match self.name == other.name {
            true => "./".to_owned(),
            false => format!("./{}{}/", "../".repeat(depth), other.name).replace("//", "/"),
        }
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
    /// Its path in the site: where a browser asks for it, when the page is at the root of its server. The letter case
    /// is the URL's, since a zip tells cases apart and the author's disk may not.
    pub name: String,
    /// `[alias]` put it in place of another.
    pub aliased: bool,
}

pub struct Files<'a> {
    project: &'a Project,
    sizes: BTreeMap<PathBuf, u64>,
    pub total_bytes: u64,
    pub excluded: BTreeSet<PathBuf>,
    /// The one that the page declares, which its classic scripts and stylesheets inherit.
    pub charset: String,
    /// A script that looks like the game's entry.
    pub expected: Option<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        let excluded = listed(project, &project.config.exclude)?.into_iter().collect();
        Ok(Self { project, sizes: BTreeMap::new(), total_bytes: 0, excluded, charset: String::new(), expected: None })
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.excluded.contains(path) || self.project.stale.contains(path)
    }

    pub fn find(&self, url: &str, base: &Base) -> Option<Found> {
        self.places(url, base).find(|found| self.project.vfs.is_file(&found.path))
    }

    /// The same for a script or stylesheet, where `a.js` may mean `a.ts`, and `a` may mean `a.css`.
    pub fn find_source(&self, url: &str, base: &Base) -> Option<Found> {
        crate::project::survey::source_names(url).iter().find_map(|name| self.find(name, base))
    }

    /// Every place where a URL's target may lie, the likeliest first.
    pub fn places(&self, url: &str, base: &Base) -> impl Iterator<Item = Found> {
        let (path, _) = split_url(url);
        let name = base.name_of(url);
        let root = self.project.root_for(&base.folder);
        let places = if path.starts_with('/') {
            [root.join(&name), self.project.public().join(&name), base.folder.join(&name)]
        } else {
            [base.folder.join(&path), self.project.public().join(&name), root.join(&name)]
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
            let place = self.project.as_on_disk(&normalise(&place));
            let path = self.project.aliased(&place);
            Found { aliased: path != place, path, name: name.clone() }
        })
    }

    pub fn is_read(&self, path: &Path) -> bool {
        self.sizes.contains_key(path)
    }

    /// Counts a file as an input, and refuses the one that takes the total past the limit.
    pub fn count(&mut self, path: &Path) -> Result<()> {
        let size = self.project.vfs.size(path)?;
        if self.sizes.insert(path.to_owned(), size).is_none() {
            self.total_bytes += size;
        }
        if self.total_bytes > MAX_SOURCE_BYTES {
            Err(Error::file("read", path, "with it, the sources together are past the limit of 32 MiB"))
        } else {
            Ok(())
        }
    }

    pub fn text(&mut self, path: &Path) -> Result<Arc<Source>> {
        self.count(path)?;
        self.project.vfs.text(path)
    }

    /// Reads the page, in the charset that it declares.
    pub fn page(&mut self, path: &Path) -> Result<Arc<Source>> {
        self.charset = smidge_page::declared_charset(&self.bytes(path)?);
        self.script(path, None)
    }

    /// Reads a classic script of the page.
    pub fn script(&mut self, path: &Path, own_charset: Option<&str>) -> Result<Arc<Source>> {
        Source::decode(path, &self.bytes(path)?, own_charset.unwrap_or(&self.charset))
    }

    pub fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.count(path)?;
        Ok(self.project.vfs.bytes(path)?.to_vec())
    }

    pub fn into_paths(self) -> BTreeSet<PathBuf> {
        self.sizes.into_keys().chain(self.project.settings.clone()).collect()
    }
}

/// The files that `include` or `exclude` stands for. Each item is a file, a folder, or has one `*` in its last part.
pub fn listed(project: &Project, items: &[Named]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for item in items {
        let path = project.as_on_disk(&normalise(&project.root.join(&item.path)));
        let paths = if let Some((start, end)) = file_name(&path).to_lowercase().split_once('*') {
            let matches = |file: &Path| {
                file_name(file).to_lowercase().strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
            };
            project
                .vfs
                .files(path.parent().unwrap_or(&path), 1, usize::MAX, &|it| matches(it) && is_wanted(project, it))
        } else if project.vfs.is_dir(&path) {
            walk(project, &path)
        } else {
            vec![project.existing(item)?]
        };
        if paths.is_empty() {
            return Err(project.config.error(item, format!("no file matches {}", item.path)));
        }
        files.extend(paths);
    }
    Ok(files)
}

/// The files in a folder and below it, sorted. It leaves out litter, packages, and smidge's own settings and results.
pub fn walk(project: &Project, folder: &Path) -> Vec<PathBuf> {
    walk_within(project, folder, usize::MAX, usize::MAX)
}

/// The same, as far as a path that is made at run time is looked for. A lone script may lie in a home folder.
pub fn nearby(project: &Project, folder: &Path) -> Vec<PathBuf> {
    walk_within(project, folder, 5, 10_000)
}

fn is_wanted(project: &Project, path: &Path) -> bool {
    let own = [project.dist(), lock::path(project), project.root.join("smidge.schema.json")];
    !is_litter(path) && !path.ends_with("node_modules") && own.iter().chain(&project.settings).all(|it| it != path)
}

fn walk_within(project: &Project, folder: &Path, depth: usize, count: usize) -> Vec<PathBuf> {
    let files = project.vfs.files(folder, depth, count, &|path| is_wanted(project, path));
    files.into_iter().filter(|path| !is_output(&project.vfs, path, folder)).collect()
}

/// Whether a path lies outside `folder`, or is hidden in it.
pub fn is_private(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder)
        .ok()
        .is_none_or(|inside| inside.iter().any(|part| part.to_string_lossy().starts_with('.')))
}

/// Hidden files, and what editors and file managers leave behind.
pub fn is_litter(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    name.starts_with(['.', '~'])
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || is_among(&name, "thumbs.db desktop.ini __macosx")
        || is_among(&extension(path), BACKUPS)
}
