//! Minifies GLSL ES 1.00 and 3.00. Internal to smidge; it knows nothing of JavaScript.
//!
//! ```text
//! pieces --lex--> tokens --macros--> parse --> (prune, inline, simplify)* --> rename --> print
//!                    +---- a fragment, or text that the preprocessor shapes ----> write tokens
//! ```
//! Names that other shaders or the host can see change only when the caller, who sees them all, says so.

mod builtins;
mod effects;
mod faults;
mod folding;
mod fragments;
mod inline;
mod lex;
mod macros;
mod number;
mod parse;
mod print;
mod prune;
mod rename;
mod simplify;
mod tree;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use faults::certain_error;
pub use fragments::{Macros, macros_of, words_spelt_by};
use lex::{Gap, Token, TokenKind};
pub use rename::short_names;
use tree::{Role, Tree};

/// How deep brackets may nest.
const MAX_NESTING: usize = 1000;
/// Each round can open the way for the next, but few shaders need more than three.
const ROUNDS: usize = 6;

pub type Words = BTreeSet<String>;
/// Old names and their new ones.
pub type Renames = BTreeMap<String, String>;

/// What is put between two pieces of a shader's text at run time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    Number,
    /// Text whose names are all in [`Options::outside_words`].
    Code,
    Unknown,
}

/// Text with holes: `texts` has one more item than `holes`.
#[derive(Debug, Clone, Copy)]
pub struct Template<'a> {
    pub texts: &'a [String],
    pub holes: &'a [Hole],
    /// What may be put before or after it.
    pub neighbours: Option<Hole>,
}

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// The names in the text that is joined with this one. They are neither changed nor given out.
    pub outside_words: &'a Words,
    pub outside_macros: &'a Macros,
    /// Whether constants, variables and functions are inlined.
    pub inline: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    /// In bytes, for a text without holes.
    pub offset: usize,
    /// The text is past a limit, and may well be correct.
    pub is_limit: bool,
}

impl Error {
    fn syntax(message: impl Into<String>, offset: usize) -> Self {
        Self { message: message.into(), offset, is_limit: false }
    }

    fn into_limit(self) -> Self {
        Self { is_limit: true, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A name that other shaders or the host can see.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Export {
    pub name: String,
    pub kind: ExportKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportKind {
    /// It goes from one shader to the next.
    Varying,
    /// The host may ask for it by name.
    Visible,
    /// A uniform or attribute that is of no use unless the host asks for it by name.
    Wanted,
}

/// An optimised shader or fragment of one, ready to be given names.
#[derive(Debug)]
pub struct Shader {
    tokens: Vec<Token>,
    /// The gap after the last token.
    end: Gap,
    is_spliced: bool,
    /// Whether nothing but white space stands before the first directive, and after the last.
    has_directive_at: [bool; 2],
    /// Without a tree, only white space, comments and numbers change.
    tree: Option<Tree>,
}

impl Shader {
    /// Fails for text that is not GLSL. A fragment need only consist of GLSL's tokens.
    pub fn new(template: Template<'_>, options: Options<'_>) -> Result<Self, Error> {
        let (tokens, end) = lex::tokens(template)?;
        if let Some(token) = lex::flatten(&tokens).find(|token| token.is("__LINE__")) {
            return Err(Error::syntax("a shader that uses `__LINE__` cannot be minified", token.offset).into_limit());
        }
        let is_spliced = template.neighbours.is_some();
        let has_unknown_text = template.holes.iter().chain(&template.neighbours).any(|&hole| hole == Hole::Unknown);
        let is_open = is_spliced || template.holes.iter().any(|&hole| hole != Hole::Number);
        let no_words = Words::new();
        let defined = if is_open { &options.outside_macros.names } else { &no_words };
        let Macros { hide_code, starts_declaration, opens_comment, .. } = *options.outside_macros;
        if is_open && opens_comment {
            return Err(Error::syntax("a comment of another text may end in this one", 0).into_limit());
        }
        let mut befores = std::iter::once(None).chain(tokens.iter().map(Some)).zip(&tokens);
        let follows_other = |before: Option<&Token>| before.is_none_or(|it| it.kind == TokenKind::Hole(Hole::Code));
        let ends_declaration = befores.any(|(before, token)| token.is(";") && follows_other(before));
        let is_hidden = hide_code && lex::words(&tokens).any(|word| defined.contains(word))
            || is_open && (starts_declaration || ends_declaration);
        let outside = if is_open { options.outside_words } else { &no_words };
        let (expanded, own_macros) = macros::expand(tokens.clone(), outside);
        let tree = match parse::tree(&expanded, outside, defined, own_macros) {
            Ok(tree) => Some(tree).filter(|tree| tree.has_main() && !has_unknown_text && !is_hidden),
            Err(error) if error.is_limit || is_open || !template.holes.is_empty() => None,
            Err(_) if expanded.iter().any(Token::can_reshape_code) => None,
            Err(error) => return Err(error),
        };
        let tree = tree.map(|tree| optimise(tree, options.inline));
        let text = template.texts.join(" ").replace("\\\n", "");
        let last_line = text.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
        let mut has_directive_at = [&*text, last_line].map(|it| it.trim_start().starts_with('#'));
        // A comment on its line does not part it from the text before.
        has_directive_at[0] |= tokens.first().is_some_and(|it| it.directive().is_some() && it.gap != Gap::Line);
        Ok(Self { tokens, end, is_spliced, has_directive_at, tree })
    }

    /// Whether it is joined with others, and has its `main` under an `#if`. One of those may then have a `main` too.
    pub fn may_lack_main(&self) -> bool {
        let mut symbols = self.tree.iter().flat_map(|tree| &tree.symbols);
        self.is_spliced && symbols.any(|it| it.name == "main" && it.is_ambiguous)
    }

    /// Whether it is a complete shader whose every name is understood.
    pub fn is_whole(&self) -> bool {
        self.tree.is_some()
    }

    /// Whether a hole completes a name, as in `light${n}`, so that [`Self::fixed_words`] cannot list them all.
    pub fn builds_names(&self) -> bool {
        lex::flatten(&self.tokens).any(|token| token.kind == TokenKind::Hole(Hole::Unknown) && token.has_letters())
    }

    /// The names that [`Self::print`] can change on request.
    pub fn exports(&self) -> Vec<Export> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let symbols = tree.symbols.iter().filter_map(|symbol| match symbol.role {
            Role::Export(kind) => Some(Export { name: symbol.name.clone(), kind }),
            _ => None,
        });
        symbols.chain(tree.fields.iter().map(|name| Export { name: name.clone(), kind: ExportKind::Visible })).collect()
    }

    /// The names that stay whatever is asked.
    pub fn fixed_words(&self) -> Words {
        match &self.tree {
            Some(tree) => tree.fixed.clone(),
            None => lex::words(&self.tokens).map(String::from).collect(),
        }
    }

    /// The texts around the holes. `letters` gives the order in which new names are made.
    pub fn print(&self, exports: &Renames, letters: &str) -> Vec<String> {
        let mut writer = write::Writer::default();
        if self.is_spliced {
            writer.gap(self.tokens.first().map_or(self.end, |token| token.gap));
        }
        match &self.tree {
            Some(tree) => print::tree(tree, &rename::choose(tree, exports, letters), &mut writer),
            None => writer.tokens(&self.tokens, self.is_spliced),
        }
        if self.is_spliced {
            writer.shield_directives(self.has_directive_at.map(|it| !it));
        }
        let last = self.tokens.last();
        let is_continued = self.is_spliced || last.is_some_and(|token| matches!(token.kind, TokenKind::Hole(_)));
        writer.finish(if is_continued { self.end } else { Gap::None })
    }
}

/// A uniform or an attribute that loses its last use is no longer active. The host can tell, and the locations of other
/// attributes may move.
fn optimise(tree: Tree, inline: bool) -> Tree {
    let in_use = |tree: &Tree| {
        let effects = effects::Effects::of(tree);
        (tree.exports_in_use(), tree.attributes.iter().filter(|&&symbol| effects.symbols[symbol].mentions > 1).count())
    };
    let active = in_use(&tree);
    let tries = [true, false].into_iter().filter(|&inlines| inline || !inlines);
    tries.map(|inlines| to_fixed_point(tree.clone(), inlines)).find(|it| in_use(it) == active).unwrap_or(tree)
}

fn to_fixed_point(mut tree: Tree, inline: bool) -> Tree {
    for _ in 0..ROUNDS {
        let before = tree.items.clone();
        simplify::run(&mut tree);
        prune::run(&mut tree);
        if inline {
            inline::run(&mut tree);
        }
        if tree.items == before {
            break;
        }
    }
    prune::run(&mut tree);
    simplify::run(&mut tree);
    tree
}

/// Minifies a file on its own: uniforms, attributes and varyings keep their names.
pub fn minify(text: &str) -> Result<String, Error> {
    let template = Template { texts: &[text.to_owned()], holes: &[], neighbours: None };
    let shader = Shader::new(
        template,
        Options { outside_words: &Words::new(), outside_macros: &Macros::default(), inline: true },
    )?;
    Ok(shader.print(&Renames::new(), "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ").concat())
}
