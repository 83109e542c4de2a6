//! Original files, and places in them.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Lines, Location, Result};

/// How deep brackets or elements may nest. Parsers recurse, so they need a bound.
pub const MAX_NESTING: usize = 1000;

#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    lines: OnceLock<Lines>,
}

/// Decodes as a browser does: by the byte order mark, or else by `charset` if that names one, or else as UTF-8.
/// Also gives the encoding, and whether some bytes were not valid in it.
pub fn decode<'a>(bytes: &'a [u8], charset: &str) -> (Cow<'a, str>, &'static Encoding, bool) {
    Encoding::for_label(charset.as_bytes()).map_or(UTF_8, Encoding::output_encoding).decode(bytes)
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), lines: OnceLock::new() })
    }

    /// Fails unless [`decode`] finds the text valid.
    pub fn decode(path: &Path, bytes: &[u8], charset: &str) -> Result<Arc<Self>> {
        let (text, encoding, is_malformed) = decode(bytes, charset);
        let (source, name) = (Self::new(path, text), encoding.name());
        match source.text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
            Some(offset) => Err(source.error(offset, format!("this line is not valid {name}; save the file as UTF-8"))),
            None => Ok(source),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }

    /// The number of the line that holds a byte, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines().position(self.text.floor_char_boundary(offset)).0 as usize + 1
    }

    pub fn location(&self, offset: usize) -> Location {
        let (offset, line) = (self.text.floor_char_boundary(offset), self.line_at(offset));
        Location::new(&self.path, line, &self.text[self.lines().start_of(line)..offset], &self.text[offset..])
    }

    /// The whole of a line, by its number from 1.
    pub fn line(&self, line: usize) -> Location {
        Location::of_line(&self.path, line, &self.text[self.lines().start_of(line)..])
    }

    pub fn error(&self, offset: usize, message: impl Display) -> Error {
        self.location(offset).error(message)
    }

    pub fn warning(&self, offset: usize, message: &str) -> String {
        format!("{}:{}: {message}", self.path.display(), self.line_at(offset))
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|cause| {
            let offset = self.lines().start_of(cause.line()) + cause.column().saturating_sub(1);
            self.error(offset, format!("bad JSON: {cause}"))
        })
    }
}

/// A byte of an original file.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub offset: usize,
}

impl Place {
    pub fn location(&self) -> Location {
        self.source.location(self.offset)
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.location().error(message)
    }
}

/// The code that is the reason for an answer of an analysis.
#[derive(Debug, Clone, Default)]
pub struct Cause {
    /// `None` if it has no line, as with a handler or a remote script.
    pub place: Option<Place>,
}

impl Cause {
    pub fn location(&self) -> Option<Location> {
        self.place.as_ref().map(Place::location)
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error { message: message.to_string(), location: self.location() }
    }

    pub fn warning(&self, message: &str) -> String {
        self.place.as_ref().map_or_else(|| message.to_owned(), |place| place.source.warning(place.offset, message))
    }
}

/// A missed optimisation, for the report.
#[derive(Debug, Clone)]
pub struct LeftAlone {
    pub what: String,
    pub why: String,
    pub cause: Cause,
    /// The name that stays long, if that is the cost.
    pub name: Option<String>,
}
