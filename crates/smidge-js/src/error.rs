//! The crate's one error type.

use std::fmt;
use std::path::PathBuf;

/// What went wrong, and where. `Display` gives `file:line:column: cause` and the source line.
#[derive(Debug, Clone, thiserror::Error)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub location: Option<Location>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    Syntax,
    Import,
    Read,
    Limit,
    Setting,
    Internal,
}

/// A place in an original file. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
    /// The source line, cut down to the part around the column if it is long.
    pub excerpt: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), location: None }
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("{cause} (this is a fault in smidge, not in your code)"))
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(Location { path, line, column, excerpt }) => {
                write!(f, "{}:{line}:{column}: {}\n  {line} | {excerpt}", path.display(), self.message)
            }
            None => f.write_str(&self.message),
        }
    }
}
