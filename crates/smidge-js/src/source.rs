//! Original files, and the scripts in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8};
use oxc::span::SourceType;

use crate::lines::Lines;
use crate::{Error, ErrorKind, Goal, Location};

/// The most bytes of source, in one file or in all together.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// How many characters of a long line are shown on each side of an error.
const EXCERPT_REACH: usize = 80;

/// An original file: a script, or a page that holds scripts.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    lines: OnceLock<Lines>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), lines: OnceLock::new() })
    }

    /// Refuses a file past [`MAX_SOURCE_BYTES`] before reading it. Drops a byte order mark.
    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        Self::read_as(path, "")
    }

    /// The same, for a file whose charset is declared.
    pub fn read_as(path: &Path, charset: &str) -> Result<Arc<Self>, Error> {
        check_size(fs::metadata(path).map_err(|cause| unreadable(path, &cause))?.len(), path.display())?;
        let bytes = fs::read(path).map_err(|cause| unreadable(path, &cause))?;
        Ok(Self::new(path, decode(&bytes, charset, path)?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn location(&self, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset);
        let (line, column) = self.lines().position(offset);
        let before = &self.text[self.lines().offset(line, 0)..offset];
        let shown = before.char_indices().nth_back(EXCERPT_REACH).map_or(before, |(start, _)| &before[start..]);
        let after = self.text[offset..].chars().take_while(|c| !matches!(c, '\n' | '\r')).take(EXCERPT_REACH);
        // It is shown in terminals, which would obey a control character.
        let printable = |it: char| if it.is_control() && it != '\t' { ' ' } else { it };
        let excerpt: String = shown.chars().chain(after).map(printable).collect();
        let (line, column) = (line as usize + 1, column as usize + 1);
        Location { path: self.path.clone(), line, column, excerpt: excerpt.trim_end().to_owned() }
    }

    pub(crate) fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// Decodes as a browser does: by the byte order mark, or else by `charset` if that names one, or else as UTF-8.
pub fn decode(bytes: &[u8], charset: &str, path: &Path) -> Result<String, Error> {
    let declared = Encoding::for_label(charset.as_bytes()).map_or(UTF_8, Encoding::output_encoding);
    let (text, encoding, is_malformed) = declared.decode(bytes);
    let Some(offset) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) else {
        return Ok(text.into_owned());
    };
    let message = format!("this line is not valid {}; save the file as UTF-8", encoding.name());
    Err(Error::new(ErrorKind::Read, message).at(Some(Source::new(path, text).location(offset))))
}

pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Read, format!("cannot read {}: {cause}", path.display()))
}

pub(crate) fn check_size(bytes: u64, what: impl std::fmt::Display) -> Result<(), Error> {
    if bytes <= MAX_SOURCE_BYTES {
        return Ok(());
    }
    let limit = MAX_SOURCE_BYTES >> 20;
    Err(Error::new(ErrorKind::Limit, format!("{what} is larger than the limit of {limit} MiB")))
}

/// The extension of `path` in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn is_typescript(path: &Path) -> bool {
    matches!(extension(path).as_str(), "ts" | "mts" | "cts" | "tsx")
}

/// `path` as seen from the folder `root`, with `/` between its parts.
pub(crate) fn relative_url(path: &Path, root: &Path) -> String {
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let (path, root) = (absolute(path), absolute(root));
    let shared = path.components().zip(root.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// Source code as its author wrote it: a whole file, or the inside of a page's `<script>`.
#[derive(Debug, Clone)]
pub struct Script {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Script {
    pub fn whole(source: Arc<Source>) -> Self {
        Self { range: 0..source.text.len(), source }
    }

    /// Whether it has `import`, `export`, `import.meta` or top-level `await`. For an entry that no tag describes.
    pub fn is_module(&self) -> Result<bool, Error> {
        crate::syntax::is_module(self)
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub(crate) fn source_type(&self, goal: Goal) -> SourceType {
        let path = self.source.path();
        let jsx = matches!(extension(path).as_str(), "jsx" | "tsx");
        goal.source_type().with_typescript(is_typescript(path)).with_jsx(jsx)
    }

    /// An error at `offset` of the script's own text.
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<String>, offset: usize) -> Error {
        Error::new(kind, message).at(Some(self.source.location(self.range.start + offset)))
    }
}
