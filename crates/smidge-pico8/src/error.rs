//! The crate's one error type.

use std::fmt;
use std::path::{Path, PathBuf};

/// A line of an original file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    pub text: String,
}

/// A message that is ready to print.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn reading(path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn at(Place { path, line, text }: &Place, cause: impl fmt::Display) -> Self {
        let excerpt: String = text.chars().take(160).collect();
        Self(format!("{}:{line}: {cause}\n  {line} | {excerpt}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
