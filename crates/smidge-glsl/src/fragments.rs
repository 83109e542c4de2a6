//! What the texts that are joined with a shader can do to it.

use crate::builtins::{self, STORAGE};
use crate::lex::{self, Token, TokenKind, is_word_part};
use crate::{Template, Words, parse};

/// Their words, and those among `all` that they may complete at a hole or an edge, as `level${n}` does `level1`.
pub fn words_spelt_by(fragments: &[Template<'_>], all: &Words) -> Words {
    let pieces = || fragments.iter().flat_map(|it| it.texts).map(|piece| piece.split(|it| !is_word_part(it)));
    let starts: Vec<&str> = pieces().filter_map(|mut it| it.next_back()).filter(|it| !it.is_empty()).collect();
    let ends: Vec<&str> = pieces().filter_map(|mut it| it.next()).filter(|it| !it.is_empty()).collect();
    let is_completed = |word: &&String| {
        starts.iter().any(|start| word.starts_with(start)) || ends.iter().any(|end| word.ends_with(end))
    };
    let own = pieces().flatten().filter(|it| !it.is_empty()).map(String::from);
    own.chain(all.iter().filter(is_completed).cloned()).collect()
}

/// The macros that they define, and what else of theirs changes the meaning of other text.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Macros {
    /// With the built-in functions that they overload.
    pub(crate) names: Words,
    /// One of them stands for more than an expression or a type, and any of the others may use that one.
    pub(crate) hide_code: bool,
    /// A text ends inside a declaration, as after `uniform`.
    pub(crate) starts_declaration: bool,
    pub(crate) opens_comment: bool,
}

impl Macros {
    /// Says whether that adds anything.
    pub fn extend(&mut self, more: Self) -> bool {
        let before = self.clone();
        self.names.extend(more.names);
        self.hide_code |= more.hide_code;
        self.starts_declaration |= more.starts_declaration;
        self.opens_comment |= more.opens_comment;
        *self != before
    }
}

pub fn macros_of(fragments: &[Template<'_>], all: &Words) -> Macros {
    let mut found = Macros::default();
    for &fragment in fragments {
        let Ok((tokens, _)) = lex::tokens(fragment) else {
            let text = fragment.texts.concat();
            found.opens_comment |= text.rfind("/*") > text.rfind("*/");
            if text.contains("define") {
                found.hide_code = true;
                found.names.extend(words_spelt_by(fragments, all));
            }
            continue;
        };
        let is_end = |token: &&Token| token.directive().is_some() || [";", "{", "}"].iter().any(|it| token.is(it));
        let mut last_item = tokens.iter().rev().take_while(|token| !is_end(token));
        found.starts_declaration |= last_item.any(|token| STORAGE.contains(&token.text.as_str()));
        found.names.extend(tokens.windows(3).filter(|it| is_overload(it)).map(|it| it[1].text.clone()));
        for definition in tokens.iter().filter(|token| token.directive() == Some("define")) {
            match definition.arguments() {
                [Token { kind: TokenKind::Word, text, .. }, ..] => _ = found.names.insert(text.clone()),
                // One that stands for nothing is only there to be tested.
                [] | [_] => continue,
                _ => found.names.extend(words_spelt_by(fragments, all)),
            }
            found.hide_code |= parse::hides_code(definition);
        }
    }
    found
}

/// As `void reflect(` is.
fn is_overload(tokens: &[Token]) -> bool {
    matches!(tokens, [kind, name, open] if kind.kind == TokenKind::Word
        && !["return", "else", "do"].iter().any(|it| kind.is(it))
        && builtins::is_function(&name.text)
        && open.is("("))
}
