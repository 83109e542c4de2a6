//! Reads a zip from any tool, in memory, and judges what needs no browser.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use zip::result::ZipError;

use crate::{Error, Files, Finding, Rule};

pub const MAX_ZIP_BYTES: u64 = 32 << 20;
pub const MAX_UNZIPPED_BYTES: u64 = 64 << 20;

pub struct Archive {
    /// The zip itself.
    pub bytes: Vec<u8>,
    /// What those bytes are: "zip", or "script" for a target that has none.
    pub noun: &'static str,
    pub files: Files,
}

/// Of those that 7-Zip offers for a zip.
fn method_name(method: u16) -> String {
    let names = [(9, "Deflate64"), (12, "BZip2"), (14, "LZMA"), (98, "PPMd")];
    names
        .iter()
        .find(|(number, _)| *number == method)
        .map_or(format!("method {method}"), |(_, name)| (*name).to_owned())
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let named = |cause: &dyn std::fmt::Display| Error::Zip(format!("{}: {cause}", path.display()));
        let mut file = File::open(path).map_err(|error| named(&error))?;
        if file.metadata()?.len() > MAX_ZIP_BYTES {
            return Err(named(&"it is past the limit of 32 MiB for a zip"));
        }
        let mut zip = Vec::new();
        file.by_ref().take(MAX_ZIP_BYTES).read_to_end(&mut zip).map_err(|error| named(&error))?;
        Self::read(&zip).map_err(|error| named(&error))
    }

    pub fn read(zip: &[u8]) -> Result<Self, Error> {
        let mut archive = zip::ZipArchive::new(Cursor::new(zip))
            .map_err(|error| Error::Zip(format!("it is not a zip, or is damaged ({error})")))?;
        let mut files = Files::default();
        let mut room = MAX_UNZIPPED_BYTES;
        for index in 0..archive.len() {
            let listed = archive.name_for_index(index).unwrap_or_default().to_owned();
            let unreadable =
                |cause: &dyn std::fmt::Display| Error::Zip(format!("{listed:?} cannot be unzipped ({cause})"));
            let entry = archive.by_index(index).map_err(|error| match error {
                ZipError::CompressionMethodNotSupported(method) => unreadable(&format!(
                    "it is compressed with {}, which many tools cannot read either; zip it with Deflate",
                    method_name(method)
                )),
                error => unreadable(&error),
            })?;
            // Many tools write UTF-8 names without saying so, and some on Windows write backslashes.
            let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name()).replace('\\', "/");
            if name.ends_with('/') {
                continue;
            }
            let too_large = || Error::Zip("its files are past the limit of 64 MiB unzipped".into());
            if entry.size() > room {
                return Err(too_large());
            }
            let mut bytes = Vec::new();
            entry.take(room + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
            room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
            let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            files.0.insert(parts.join("/"), bytes);
        }
        Ok(Self { bytes: zip.to_vec(), noun: "zip", files })
    }

    pub fn is_playable(&self) -> bool {
        self.files.0.contains_key("index.html")
    }

    pub fn judge(&self, budget: usize) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.bytes.len() > budget {
            let message =
                format!("the {} is over the budget of {budget} bytes by {}", self.noun, self.bytes.len() - budget);
            findings.push(Finding::new(Rule::Size, message, None));
        }
        if !self.is_playable() {
            let is_index = |path: &&String| {
                let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
                name == "index.html" || name == "index.htm"
            };
            let hint = match self.files.0.keys().filter(is_index).min_by_key(|path| path.len()) {
                Some(path) if path.contains('/') => {
                    format!("; it has {path}, so zip the folder's contents, not the folder")
                }
                Some(path) => format!("; it has {path}, but the name must match exactly"),
                None => String::new(),
            };
            findings.push(Finding::new(Rule::Index, format!("the zip has no index.html at its top{hint}"), None));
        }
        findings
    }
}
