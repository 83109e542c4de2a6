//! PICO-8's dialect of Lua: its syntax, and its count of tokens.

mod analysis;
pub mod builtins;
mod comments;
mod cost;
mod draft;
pub(crate) mod lex;
pub(crate) mod literals;
mod nodes;
pub mod number;
mod optimiser;
mod parse;
mod passes;
mod polish;
mod print;
mod spell;
pub mod tree;
mod walk;

use std::collections::BTreeSet;

pub use lex::SyntaxError;
use lex::{Lexeme, LexemeKind};
pub use optimiser::{Hindrance, Optimiser};
pub use passes::{Choices, Rewrite};
pub use print::Printed;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub offset: usize,
}

/// What valid code is made of.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Those with a name, in order.
    pub functions: Vec<Function>,
    /// The offset of each token that counts, and the innermost of `functions` that it lies in.
    pub tokens: Vec<(usize, Option<usize>)>,
}

/// Checks the syntax, and finds the owner of each token.
pub fn outline(code: &[u8]) -> Result<Outline, SyntaxError> {
    let lexemes = lex::lex(code)?;
    let (_, mut functions) = parse::parse(&lexemes)?;
    functions.sort_by_key(|(_, range)| range.start);
    let (mut open, mut next) = (Vec::<usize>::new(), 0);
    let with_owner = |index: usize| {
        let offset = lexemes[index].offset;
        open.retain(|&function| offset < functions[function].1.end);
        if functions.get(next).is_some_and(|(_, range)| range.start == offset) {
            open.push(next);
            next += 1;
        }
        (offset, open.last().copied())
    };
    let tokens = (0..lexemes.len()).filter(|&index| counts(&lexemes, index)).map(with_owner).collect();
    Ok(Outline {
        tokens,
        functions: functions.into_iter().map(|(name, at)| Function { name, offset: at.start }).collect(),
    })
}

pub fn parse(code: &[u8]) -> Result<tree::Chunk, SyntaxError> {
    parse::parse(&lex::lex(code)?).map(|(chunk, _)| chunk)
}

/// The tokens in `code`, which need not be a whole program.
pub fn count_tokens(code: &[u8]) -> Result<usize, SyntaxError> {
    let lexemes = lex::lex(code)?;
    Ok((0..lexemes.len()).filter(|&index| counts(&lexemes, index)).count())
}

/// Every name that `code` uses, and every word in its strings, which `_ENV[...]` may turn into a name.
pub fn words(code: &[u8]) -> Result<BTreeSet<String>, SyntaxError> {
    let lexemes = lex::lex(code)?;
    let worded = lexemes.iter().filter(|lexeme| matches!(lexeme.kind, LexemeKind::Name | LexemeKind::String));
    let words = worded.flat_map(|lexeme| lexeme.text.split(|&byte| !lex::is_in_name(byte)));
    Ok(words.map(crate::p8scii::to_text).collect())
}

fn counts(lexemes: &[Lexeme], index: usize) -> bool {
    let lexeme = &lexemes[index];
    match lexeme.text {
        b"" | b"," | b"." | b":" | b";" | b"::" | b")" | b"]" | b"}" | b"end" | b"local" => false,
        // The sign of a number is a part of it.
        b"-" | b"~" if index > 0 => {
            let (before, after) = (&lexemes[index - 1], &lexemes[index + 1]);
            let follows_value = matches!(before.kind, LexemeKind::Name | LexemeKind::Number | LexemeKind::String)
                || matches!(before.text, b")" | b"]" | b"}" | b";" | b"end");
            follows_value || after.kind != LexemeKind::Number || after.offset != lexeme.offset + 1
        }
        _ => true,
    }
}
