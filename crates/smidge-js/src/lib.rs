//! Bundles and minifies JavaScript and TypeScript. Internal to smidge; it knows nothing of HTML or zips.
//!
//! ```text
//! modules --bundle--> Program --+
//!                               +-- replace_literals --> minify --> Program (a classic script)
//! classic scripts --classic--> join
//! ```
//! Every step is a pure function, may be called from any thread (but not from inside an async task), and
//! keeps the way back to the original files.
#![allow(unused)]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes of source, in one file or in all together.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;
/// The deepest nesting of brackets, expressions or statements.
pub const MAX_NESTING: usize = 1000;

/// What went wrong, and where. `Display` gives `file:line:column: cause` and the source line.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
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

/// An original file: a script, or a page that holds scripts.
#[derive(Debug)]
pub struct Source {}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        todo!()
    }
    /// Refuses a file past [`MAX_SOURCE_BYTES`] before reading it. Drops a byte order mark.
    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        todo!()
    }
    pub fn path(&self) -> &Path {
        todo!()
    }
    pub fn text(&self) -> &str {
        todo!()
    }
    pub fn location(&self, offset: usize) -> Location {
        todo!()
    }
}

/// Source code as its author wrote it: a whole file, or the inside of a page's `<script>`.
#[derive(Debug, Clone)]
pub struct Script {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Script {
    pub fn whole(source: Arc<Source>) -> Self {
        todo!()
    }
    /// Whether it has `import`, `export`, `import.meta` or top-level `await`. For an entry that no tag describes.
    pub fn is_module(&self) -> Result<bool, Error> {
        todo!()
    }
}

/// The grammar and scoping that a text is meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Classic,
    Module,
}

/// Parses and nothing more, so that bad input fails at once. `bundle` and `classic` do this too.
pub fn check_syntax(script: &Script, goal: Goal) -> Result<(), Error> {
    todo!()
}

/// Compile-time constants: a name or dotted path, and the JavaScript expression that replaces it.
pub type Defines = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    Browser,
    /// Node's own modules stay external. The minified result is CommonJS.
    Node,
}

#[derive(Debug, Clone, Default)]
pub struct BundleOptions {
    /// The folder that `/src/x.ts` starts from, and that asset URLs are relative to.
    pub root: PathBuf,
    pub defines: Defines,
    /// Wherever the first file is imported, the second is used. Both are absolute, or relative to `root`.
    pub aliases: Vec<(PathBuf, PathBuf)>,
    pub platform: Platform,
}

#[derive(Debug, Clone)]
pub struct Bundle {
    /// A module with no imports or exports left (but Node's own). Serve it as `type="module"`, or minify it.
    pub program: Program,
    /// Every file that was read, sorted: modules, tsconfig.json, `.d.ts`, styles and assets.
    pub files: Vec<PathBuf>,
    /// Imported stylesheets, in the order in which they apply.
    pub styles: Vec<PathBuf>,
    pub assets: Vec<ImportedAsset>,
}

/// A file that an import or `new URL(.., import.meta.url)` names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportedAsset {
    pub path: PathBuf,
    /// The string literal that stands for it in the program: its path from the root, with `/` (and `../` if outside).
    pub url: String,
}

/// Joins the modules that `entries` import, which run in order, into one program.
pub fn bundle(entries: &[Script], options: &BundleOptions) -> Result<Bundle, Error> {
    todo!()
}

/// Prepares one classic script: strips TypeScript's types and applies `defines`.
pub fn classic(script: &Script, defines: &Defines) -> Result<Program, Error> {
    todo!()
}

/// A run of consecutive scripts as one program.
#[derive(Debug, Clone)]
pub struct Joined {
    pub program: Program,
    /// Which of the given programs it holds.
    pub parts: Range<usize>,
}

/// Joins consecutive classic scripts wherever that changes nothing. A module stays on its own.
pub fn join(programs: &[Program]) -> Result<Vec<Joined>, Error> {
    todo!()
}

/// Plain JavaScript text, with the original place of each of its tokens.
#[derive(Debug, Clone)]
pub struct Program {}

/// A place in an original file.
#[derive(Debug, Clone, Copy)]
pub struct Origin<'a> {
    pub source: &'a Arc<Source>,
    /// In bytes. `source.location(offset)` gives the line and column.
    pub offset: usize,
}

impl Program {
    pub fn text(&self) -> &str {
        todo!()
    }
    pub fn goal(&self) -> Goal {
        todo!()
    }
    pub fn sources(&self) -> &[Arc<Source>] {
        todo!()
    }
    /// Where the byte at `offset` of the text came from; `None` for generated code.
    pub fn origin(&self, offset: usize) -> Option<Origin<'_>> {
        todo!()
    }
    /// The whole text, cut into consecutive byte ranges that have one origin each.
    pub fn pieces(&self) -> Vec<(Range<usize>, Option<Origin<'_>>)> {
        todo!()
    }
    /// A standard source map as JSON, with the sources' text, and their paths relative to `root`.
    pub fn source_map(&self, root: &Path) -> String {
        todo!()
    }
    pub fn facts(&self) -> Result<Facts, Error> {
        todo!()
    }
    /// Every string literal and piece of an untagged template, in the order of the text.
    pub fn literals(&self) -> Result<Vec<Literal>, Error> {
        todo!()
    }
    /// Gives a new value to each literal whose value is a key of `values`, unless its role is [`Role::Key`].
    pub fn replace_literals(&self, values: &BTreeMap<String, String>) -> Result<Program, Error> {
        todo!()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Literal {
    pub value: String,
    pub role: Role,
    /// Its bytes in the program's text.
    pub range: Range<usize>,
}

/// What the code around a literal does with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Assigned, passed, returned or stored as it is.
    Whole,
    /// Part of a longer string: an operand of `+`, or a piece of a template with holes.
    Piece,
    /// A property name, a `case`, an operand of a comparison, or the receiver of a method such as `split`.
    Key,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Declaration {
    /// Keeps the value of an existing global of that name until it is assigned.
    Var,
    Function,
    /// `let`, `const` or `class`.
    Lexical,
}

/// How a program meets the global scope. For a module, ask the minified program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facts {
    /// Names that it uses and does not declare.
    pub free: BTreeSet<String>,
    /// Names that it adds to the global scope.
    pub declared: BTreeMap<String, Declaration>,
    /// Globals that it may reach by another way: `window.x`, or code in a string (`onclick="x()"`, `eval("x")`).
    pub indirect: BTreeSet<String>,
    /// It may reach globals whose names cannot be told: `window[key]`, `eval(text)`.
    pub dynamic: bool,
    /// It calls `document.write`, or reads `document.currentScript`.
    pub needs_parser: bool,
    pub top_level_await: bool,
}

impl Facts {
    /// The facts of an inline handler or `javascript:` URL. Code that does not parse reaches nothing.
    pub fn of_handler(code: &str) -> Facts {
        todo!()
    }
}

/// What else lives in the global scope of the program that is minified.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// Top-level names that must stay, and that no renamed variable may take.
    pub keep: BTreeSet<String>,
    /// Further names that no renamed top-level variable may take, such as element ids.
    pub reserved: BTreeSet<String>,
    /// Other code may reach any global.
    pub open: bool,
}

impl Surroundings {
    /// Adds a handler or a separate script of the same page. Two separately minified programs must not pick the
    /// same short names: give the later one the facts of the earlier one's minified text.
    pub fn add(&mut self, other: &Facts) {
        todo!()
    }
}

/// Equivalent ways to write the output. The default packs best on most programs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {}

impl Choices {
    /// How many independent choices there are.
    pub const COUNT: usize = 0;
    /// These choices with the one at `index` changed in each possible way, for a tuner to try in turn.
    pub fn alternatives(&self, index: usize) -> Vec<Choices> {
        todo!()
    }
}

/// Gives a classic script, also for a module: that gets a scope, `"use strict"` or an async wrapper if it needs one.
pub fn minify(program: &Program, surroundings: &Surroundings, choices: &Choices) -> Result<Program, Error> {
    todo!()
}

/// Whether `text` can stand between `<script>` and `</script>` as it is. What [`minify`] gives can, unless a
/// tagged template or a regular expression prevents it.
pub fn fits_inline(text: &str) -> bool {
    todo!()
}

/// A named function, method or class of an original file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    /// `update`, or `Player.update` for a method.
    pub name: String,
    /// Its bytes in the source's text.
    pub range: Range<usize>,
}

/// Lists them by their start, outer ones first. A text that is not JavaScript or TypeScript has none.
pub fn functions(script: &Script) -> Vec<Function> {
    todo!()
}
