//! The crate's one error type, and the files that errors point into.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_FILE_BYTES: u64 = 32 << 20;

pub type Result<T> = std::result::Result<T, Error>;

/// A message that is ready to print.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error(format!("cannot read {}: {cause}", path.display()))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(unreadable(path, "it is larger than the limit of 32 MiB"));
    }
    std::fs::read(path).map_err(|cause| unreadable(path, cause))
}

#[derive(Debug)]
pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let bytes = read_bytes(path)?;
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let file = Self { path: path.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") };
        match file.text.lines().position(|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER)) {
            Some(index) => {
                Err(file
                    .error(index + 1, format!("this line is not valid {}; save the file as UTF-8", encoding.name())))
            }
            None => Ok(Arc::new(file)),
        }
    }

    /// `line` counts from 1.
    pub fn error(&self, line: usize, cause: impl Display) -> Error {
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let excerpt: String = text.chars().take(160).collect();
        Error(format!("{}:{line}: {cause}\n  {line} | {excerpt}", self.path.display()))
    }
}

/// A line of a schema.
#[derive(Clone, Debug)]
pub struct Place(pub Arc<TextFile>, pub usize);

impl Place {
    pub fn error(&self, cause: impl Display) -> Error {
        self.0.error(self.1, cause)
    }
}
