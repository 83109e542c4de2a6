//! Source code as its author wrote it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use oxc::span::SourceType;
use smidge_source::{Error, MAX_SOURCE_BYTES, Mapped, Source, extension, is_among};

/// The grammar and scoping that a text is meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Classic,
    Module,
}

impl Goal {
    pub(crate) fn source_type(self) -> SourceType {
        SourceType::mjs().with_script(self == Self::Classic)
    }
}

pub const SCRIPT_EXTENSIONS: &str = "js mjs cjs jsx ts mts cts tsx";

pub(crate) fn is_typescript(path: &Path) -> bool {
    is_among(&extension(path), "ts mts cts tsx")
}

pub(crate) fn check_size(bytes: u64, what: impl Display) -> Result<(), Error> {
    if bytes <= MAX_SOURCE_BYTES { Ok(()) } else { Err(Error::new(format!("{what} is past the limit of 32 MiB"))) }
}

/// A whole file, or the inside of a page's `<script>`.
#[derive(Debug, Clone)]
pub struct Script {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Script {
    pub fn whole(source: Arc<Source>) -> Self {
        Self { range: 0..source.text().len(), source }
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }

    pub(crate) fn mapped(&self) -> Mapped {
        Mapped::of(&self.source, self.range.clone())
    }

    pub(crate) fn source_type(&self, goal: Goal) -> SourceType {
        let path = self.source.path();
        goal.source_type().with_typescript(is_typescript(path)).with_jsx(is_among(&extension(path), "jsx tsx"))
    }

    /// An error at `offset` of the script's own text.
    pub(crate) fn error(&self, offset: usize, message: impl Display) -> Error {
        self.source.error(self.range.start + offset, message)
    }
}

pub(crate) fn is_declarations(path: &Path) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(".d.ts")
}

pub(crate) fn is_relative(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../")
}
