//! Reads a zip from any tool, in memory, and judges what needs no browser.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Files, Finding, Rule};

pub const MAX_ZIP_BYTES: u64 = 32 << 20;

pub struct Archive {
    /// The zip itself.
    pub bytes: Vec<u8>,
    /// What those bytes are: "zip", or "script" for a target that has none.
    pub noun: &'static str,
    pub files: Files,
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
        let files = Files(smidge_unpack::unzip(zip).map_err(Error::Zip)?);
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
