//! Finds files whatever the letter case of their paths, as the disks of Windows and macOS do.
//!
//! A game that works on its author's disk then builds to the same bytes on any other, and one file has one path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use smidge_source::file_name;

use super::Project;

/// A folder's entries, by their names in lower case.
type Listing = BTreeMap<String, Vec<PathBuf>>;

/// Of each folder that has been read.
#[derive(Clone, Debug, Default)]
pub(super) struct Listings(Arc<Mutex<BTreeMap<PathBuf, Listing>>>);

impl Project {
    /// A normalised path as the disk spells it. An exact match wins, and a part that has no match stays as it is.
    pub fn as_on_disk(&self, path: &Path) -> PathBuf {
        let Some(start) = self.root.ancestors().find(|folder| path.starts_with(folder)) else { return path.to_owned() };
        let mut listings = self.listings.0.lock();
        path.components().skip(start.components().count()).fold(start.to_owned(), |folder, part| {
            let written = folder.join(part);
            let listing = listings.entry(folder).or_insert_with_key(|folder| {
                self.vfs.list(folder).into_iter().fold(Listing::new(), |mut listing, entry| {
                    listing.entry(file_name(&entry).to_lowercase()).or_default().push(entry);
                    listing
                })
            });
            let alike = listing.get(&file_name(&written).to_lowercase()).filter(|alike| !alike.contains(&written));
            alike.map_or(written, |alike| alike[0].clone())
        })
    }
}
