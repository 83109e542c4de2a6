//! What a browser is served.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

pub struct Resource {
    pub bytes: Vec<u8>,
    pub content_type: String,
}

/// A game's files, by their paths from the top: `index.html`, `art/tiles.png`.
/// The game is served from a folder. A request that leaves it has a path from the server's root: `/tiles.png`.
pub trait Site: Send + Sync {
    fn get(&self, path: &str) -> Option<Resource>;

    /// Where a place in a served file was written. Lines and columns count from 1, columns in UTF-16 units.
    fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        Location::in_text(path, &String::from_utf8_lossy(&self.get(path)?.bytes), line, column)
    }

    /// The same for code that the page unpacked and ran, which has no file.
    fn locate_unpacked(&self, _line: usize, _column: usize) -> Option<Location> {
        None
    }

    /// For the URL of a library that the contest hosts: the file to serve in its place, or how to get one.
    fn library(&self, _url: &str) -> Option<Result<PathBuf, String>> {
        None
    }
}

/// Files served as a plain web server would, with no charset.
#[derive(Clone, Debug, Default)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Site for Files {
    fn get(&self, path: &str) -> Option<Resource> {
        let content_type = mime_guess::from_path(path).first_or_octet_stream().to_string();
        Some(Resource { bytes: self.0.get(path)?.clone(), content_type })
    }
}

/// A place in a file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line, cut down to the part around the column if it is long.
    pub excerpt: String,
}

impl Location {
    pub fn in_text(file: &str, text: &str, line: usize, column: usize) -> Option<Self> {
        let whole = text.lines().nth(line.checked_sub(1)?)?;
        let skipped = if whole.len() > 120 { column.saturating_sub(40) } else { 0 };
        let excerpt: String = whole.chars().skip(skipped).take(120).map(printable).collect();
        Some(Self { file: file.to_owned(), line, column, excerpt: excerpt.trim().to_owned() })
    }
}

/// Keeps a game's text from steering the terminal.
pub(crate) fn printable(character: char) -> char {
    if character.is_control() { ' ' } else { character }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}
