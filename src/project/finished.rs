//! A finished entry as a project: the files of its zip, in memory, with the packing taken off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use smidge_source::{Result, Vfs};

use super::Project;

/// The zip that a project came out of.
#[derive(Clone, Debug)]
pub struct Finished {
    pub path: PathBuf,
    pub bytes: usize,
}

impl Finished {
    /// Where its results go: `moth-smidge` beside `moth.zip`.
    pub fn dist(&self) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push("-smidge");
        self.path.with_file_name(name)
    }
}

impl Project {
    /// The zip's path stands for the folder of its files. No settings are read from it, since they can run a command.
    pub(super) fn of_zip(vfs: &Vfs, path: &Path) -> Result<Self> {
        let zip = vfs.bytes(path)?;
        let unpacked = smidge_unpack::unpack(path, &zip, smidge_js::is_shallow)?;
        let inside = |name: &str| name.split('/').fold(path.to_owned(), |folder, part| folder.join(part));
        let files: BTreeMap<_, _> = unpacked.files.into_iter().map(|(name, data)| (inside(&name), data)).collect();
        let page = inside(&unpacked.page);
        let root = page.parent().unwrap_or(path).to_owned();
        Ok(Self {
            vfs: Vfs::new(files),
            // As with a bundler's results, every file ships, and nothing is guessed.
            bundled: Some(root.clone()),
            root,
            named_entry: Some(page),
            finished: Some(Finished { path: path.to_owned(), bytes: zip.len() }),
            notes: unpacked.notes,
            warnings: unpacked.warnings,
            ..Self::default()
        })
    }
}
