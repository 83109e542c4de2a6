//! Tells smidge's own outputs from the user's files, by a hidden list of checksums in the output's folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use log::info;
use smidge_source::{Error, Result, Vfs, file_name, real, relative};

use super::{Project, writing};

const FILE_NAME: &str = ".smidge-written";

pub struct Record {
    vfs: Vfs,
    folder: PathBuf,
    checksums: BTreeMap<String, String>,
}

pub fn checksum(data: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(data))
}

impl Record {
    /// That of the folder which holds `output`, as it is on the disk now; empty if there is none.
    pub fn beside(output: &Path) -> Self {
        Self::read(Vfs::default(), output)
    }

    fn read(vfs: Vfs, output: &Path) -> Self {
        let folder = real(output.parent().unwrap_or(output));
        let stored = vfs.text(&folder.join(FILE_NAME)).and_then(|stored| stored.json());
        Self { vfs, folder, checksums: stored.unwrap_or_default() }
    }

    fn key(&self, path: &Path) -> String {
        relative(&self.folder, &real(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default()))
    }

    /// Whether the file is as smidge wrote it.
    pub fn holds(&self, path: &Path) -> bool {
        self.checksums
            .get(&self.key(path))
            .is_some_and(|sum| self.vfs.bytes(path).is_ok_and(|data| checksum(&data) == *sum))
    }

    /// Notes the files as they now are.
    pub fn add<'a>(mut self, files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
        for (path, data) in files {
            self.checksums.insert(self.key(path), checksum(data));
        }
        writing::write(&self.folder.join(FILE_NAME), serde_json::json!(self.checksums).to_string().as_bytes())
    }
}

/// Whether any folder from the file's own up to `top` records it as an output.
pub fn is_output(vfs: &Vfs, path: &Path, top: &Path) -> bool {
    let mut places = path.ancestors().take_while(|place| place.parent().is_some_and(|folder| folder.starts_with(top)));
    places.any(|place| vfs.is_file(&place.with_file_name(FILE_NAME)) && Record::read(vfs.clone(), place).holds(path))
}

/// Makes room at a path that smidge chose itself. Another tool's file there, such as an earlier zip, gets a new name.
pub fn set_aside(path: &Path, new: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old != new) || Record::beside(path).holds(path) {
        return Ok(());
    }
    let name = file_name(path);
    let places = (1..=u32::MAX).map(|number| path.with_file_name(format!("old{number}-{name}")));
    let free = places.into_iter().find(|place| place.symlink_metadata().is_err()).unwrap_or_default();
    writing::rename(path, &free).map_err(|error| Error::file("set aside", path, error))?;
    info!("note: smidge has no record of writing {}, so that file is now {}", path.display(), free.display());
    Ok(())
}

/// Where an output goes.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub path: &'a Path,
    /// The user gave this path, and so agreed to replace the file there.
    pub is_named: bool,
    /// The next build would take it for its entry, or for a file to ship.
    pub is_among_sources: bool,
}

impl<'a> Destination<'a> {
    pub fn of(project: &Project, path: &'a Path, is_named: bool) -> Self {
        Self { path, is_named, is_among_sources: project.takes_for_source(&real(path)) }
    }

    /// A path that smidge chose itself.
    pub fn chosen(path: &'a Path) -> Self {
        Self { path, is_named: false, is_among_sources: false }
    }

    pub fn write(self, data: &[u8]) -> Result<()> {
        if !self.is_named {
            set_aside(self.path, data)?;
        }
        writing::write(self.path, data)?;
        let record = Record::beside(self.path);
        if self.needs(&record) { record.add([(self.path, data)]) } else { Ok(()) }
    }

    /// A folder that the user names gets no record for nothing.
    pub fn needs(self, record: &Record) -> bool {
        !self.is_named || self.is_among_sources || !record.checksums.is_empty()
    }
}
