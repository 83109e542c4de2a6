//! The text that travels between the steps, and the ways to look back from it.

use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::semantic::Semantic;
use oxc::span::GetSpan;
use oxc_sourcemap::SourceMapBuilder;
use smidge_source::{Cause, Edit, Error, Lines, Mapped, relative};

use crate::depth::Depth;
use crate::{Goal, syntax};

/// Plain JavaScript text, with the original place of each of its tokens.
#[derive(Debug, Clone)]
pub struct Program {
    pub(crate) code: Arc<Mapped>,
    goal: Goal,
    pub(crate) platform: Platform,
    pub(crate) depth: Depth,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    Browser,
    /// Node's own modules stay external. The minified result is CommonJS.
    Node,
}

impl Program {
    pub(crate) fn new(code: Mapped, goal: Goal, platform: Platform) -> Self {
        Self { depth: Depth::of(&code.text), code: Arc::new(code), goal, platform }
    }

    pub(crate) fn edited(&self, edits: Vec<Edit>) -> Self {
        Self::new(self.code.edited(edits), self.goal, self.platform)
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

    /// The text, with the way back to its sources.
    pub fn mapped(&self) -> &Mapped {
        &self.code
    }

    /// The code at `offset` of the text, as the reason for something.
    pub fn cause(&self, offset: usize) -> Cause {
        Cause { place: self.code.origin(offset) }
    }

    /// A standard source map as JSON, with the sources' text, and their paths relative to `root`.
    pub fn source_map(&self, root: &Path) -> String {
        let urls: Vec<String> = self.code.sources.iter().map(|source| relative(root, source.path())).collect();
        let mut map = SourceMapBuilder::default();
        for (url, source) in urls.iter().zip(&self.code.sources) {
            map.set_source_and_content(url, source.text());
        }
        let lines = Lines::of(self.text());
        for mark in &self.code.marks {
            let (line, column) = lines.position(mark.start as usize);
            let origin = self.code.origin(mark.start as usize);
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

    /// Refuses the decorators and `accessor` fields that were not compiled, since no browser runs them.
    pub(crate) fn without_decorators(self) -> Result<Self, Error> {
        let is_unsupported = |kind: &AstKind<'_>| matches!(kind, AstKind::Decorator(_) | AstKind::AccessorProperty(_));
        let first = |semantic: &Semantic<'_>| {
            semantic.nodes().iter().map(|node| node.kind()).find(is_unsupported).map(|kind| kind.span().start as usize)
        };
        let message = "browsers have no decorators or `accessor` fields; smidge compiles only the decorators of a \
            TypeScript module whose tsconfig.json sets `experimentalDecorators`";
        self.study(first)?.map_or(Ok(()), |offset| Err(self.code.error(offset, message)))?;
        Ok(self)
    }
}

/// Plain JavaScript that comes from no file.
pub fn classic_text(text: &str) -> Result<Program, Error> {
    let script = crate::Script::whole(smidge_source::Source::new("text.js", text));
    syntax::check_syntax(&script, Goal::Classic)?;
    Program::new(script.mapped(), Goal::Classic, Platform::Browser).without_decorators()
}
