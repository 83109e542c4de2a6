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

/// The macros that they define, if one of them hides code. Any of the others may use that one.
pub fn hiding_macros(fragments: &[Template<'_>], all: &Words) -> Words {
    let (mut names, mut hides) = (Words::new(), false);
    for &fragment in fragments {
        let Ok((tokens, _)) = lex::tokens(fragment) else {
            if fragment.texts.iter().any(|text| text.contains("define")) {
                return words_spelt_by(fragments, all);
            }
            continue;
        };
        for definition in tokens.iter().filter(|token| token.directive() == Some("define")) {
            // One that stands for nothing hides nothing.
            let [name, _, ..] = definition.arguments() else { continue };
            hides |= parse::hides_code(definition);
            match name {
                Token { kind: TokenKind::Word, text, .. } => _ = names.insert(text.clone()),
                _ => names.extend(words_spelt_by(fragments, all)),
            }
        }
    }
    if hides { names } else { Words::new() }
}
