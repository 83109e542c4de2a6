//! What the texts that are joined with a shader can do to it.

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

/// The macros that they define.
#[derive(Debug, Default)]
pub struct Macros {
    pub(crate) names: Words,
    /// One of them stands for more than an expression or a type, and any of the others may use that one.
    pub(crate) hide_code: bool,
}

impl Macros {
    /// Says whether that adds anything.
    pub fn extend(&mut self, more: Self) -> bool {
        let is_news = !more.names.is_subset(&self.names) || more.hide_code && !self.hide_code;
        self.names.extend(more.names);
        self.hide_code |= more.hide_code;
        is_news
    }
}

pub fn macros_of(fragments: &[Template<'_>], all: &Words) -> Macros {
    let (mut names, mut hide_code) = (Words::new(), false);
    for &fragment in fragments {
        let Ok((tokens, _)) = lex::tokens(fragment) else {
            if fragment.texts.iter().any(|text| text.contains("define")) {
                return Macros { names: words_spelt_by(fragments, all), hide_code: true };
            }
            continue;
        };
        for definition in tokens.iter().filter(|token| token.directive() == Some("define")) {
            match definition.arguments() {
                [Token { kind: TokenKind::Word, text, .. }, ..] => _ = names.insert(text.clone()),
                // One that stands for nothing is only there to be tested.
                [] | [_] => continue,
                _ => names.extend(words_spelt_by(fragments, all)),
            }
            hide_code |= parse::hides_code(definition);
        }
    }
    Macros { names, hide_code }
}
