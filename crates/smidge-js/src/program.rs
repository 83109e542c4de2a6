//! The text that travels between the steps, and the ways to look back from it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::semantic::Semantic;
use oxc_sourcemap::SourceMapBuilder;

use crate::depth::Depth;
use crate::lines::Lines;
use crate::mapped::Mapped;
use crate::source::relative_url;
use crate::{Error, Goal, Platform, Source, syntax};

/// Plain JavaScript text, with the original place of each of its tokens.
#[derive(Debug, Clone)]
pub struct Program {
    pub(crate) code: Arc<Mapped>,
    goal: Goal,
    pub(crate) platform: Platform,
    pub(crate) depth: Depth,
}

/// A place in an original file.
#[derive(Debug, Clone, Copy)]
pub struct Origin<'a> {
    pub source: &'a Arc<Source>,
    /// In bytes. `source.location(offset)` gives the line and column.
    pub offset: usize,
}

impl Program {
    pub(crate) fn new(code: Mapped, goal: Goal, platform: Platform) -> Self {
        Self { depth: Depth::of(&code.text), code: Arc::new(code), goal, platform }
    }

    pub fn text(&self) -> &str {
        &self.code.text
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    pub fn platform(&self) -> Platform {
        self.platform
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.code.sources
    }

    /// Where the byte at `offset` of the text came from; `None` for generated code.
    pub fn origin(&self, offset: usize) -> Option<Origin<'_>> {
        self.code.place(offset).map(|place| self.code.resolve(place))
    }

    /// The whole text, cut into consecutive byte ranges that have one origin each.
    pub fn pieces(&self) -> Vec<(Range<usize>, Option<Origin<'_>>)> {
        let cuts = self.code.marks.iter().map(|mark| mark.start as usize);
        let starts = std::iter::once(0).chain(cuts.clone());
        let ranges = starts.zip(cuts.chain([self.text().len()])).map(|(start, end)| start..end);
        ranges.filter(|range| !range.is_empty()).map(|range| (range.clone(), self.origin(range.start))).collect()
    }

    /// A standard source map as JSON, with the sources' text, and their paths relative to `root`.
    pub fn source_map(&self, root: &Path) -> String {
        let urls: Vec<String> = self.sources().iter().map(|source| relative_url(source.path(), root)).collect();
        let mut map = SourceMapBuilder::default();
        for (url, source) in urls.iter().zip(self.sources()) {
            map.set_source_and_content(url, source.text());
        }
        let lines = Lines::of(self.text());
        for mark in &self.code.marks {
            let (line, column) = lines.position(mark.start as usize);
            let origin = mark.place.map(|place| self.code.resolve(place));
            let (old_line, old_column) = origin.map_or((0, 0), |origin| origin.source.lines().position(origin.offset));
            map.add_token(line, column, old_line, old_column, mark.place.map(|place| place.source), None);
        }
        map.into_sourcemap().to_json_string()
    }

    /// Parses the text, and lets `look` study its nodes and scopes.
    pub(crate) fn study<T: Send>(&self, look: impl FnOnce(&Semantic<'_>) -> T + Send) -> Result<T, Error> {
        self.depth.run(|| {
            let allocator = Allocator::default();
            let tree = syntax::parse_own(&allocator, &self.code, self.goal)?;
            Ok(look(&syntax::analyse(&tree)))
        })
    }
}
