//! The one error type: a message that is ready to print.

use std::fmt::Display;
use std::path::Path;

use smidge_js::{ErrorKind, Source};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// An error that shows `file:line:column` and the source line.
    pub fn at(source: &Source, offset: usize, message: impl Into<String>) -> Self {
        let location = Some(source.location(source.text().floor_char_boundary(offset)));
        smidge_js::Error { kind: ErrorKind::Setting, message: message.into(), location }.into()
    }

    /// "cannot `verb` `path`: `cause`".
    pub fn file(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl From<smidge_js::Error> for Error {
    fn from(error: smidge_js::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<smidge_pack::Error> for Error {
    fn from(error: smidge_pack::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<smidge_bits::Error> for Error {
    fn from(error: smidge_bits::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<smidge_pico8::Error> for Error {
    fn from(error: smidge_pico8::Error) -> Self {
        Self(error.to_string())
    }
}
