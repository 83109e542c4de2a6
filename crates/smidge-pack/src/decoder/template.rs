//! Reads `decoder.js`, whose head explains the markup.

use std::sync::LazyLock;

const SOURCE: &str = include_str!("decoder.js");
const RULER: &str = "// ----";

/// A run of word characters, or one other character.
pub type Token = &'static str;

pub struct Line {
    /// The line stays if any of these holds, or if there are none.
    pub conditions: Vec<&'static str>,
    pub tokens: Vec<Token>,
}

pub struct Template {
    pub script: Vec<Line>,
    /// The `name: expression,` lines below the script.
    definitions: Vec<Vec<Token>>,
}

pub static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
    let lines: Vec<_> = SOURCE.lines().collect();
    let parts: Vec<_> = lines.split(|line| line.starts_with(RULER)).collect();
    let read = |part: &[&'static str]| part.iter().map(|line| read_line(line)).collect::<Vec<_>>();
    Template { script: read(parts[1]), definitions: read(parts[2]).into_iter().map(|line| line.tokens).collect() }
});

impl Template {
    /// The expression of a value or a link.
    pub fn definition(&self, name: &str) -> &[Token] {
        let found = self.definitions.iter().find_map(|tokens| match tokens.as_slice() {
            [key, ":", expression @ .., ","] if *key == name => Some(expression),
            _ => None,
        });
        found.expect("decoder.js defines every value and link")
    }
}

pub fn is_word_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_' || char == '$'
}

fn read_line(line: &'static str) -> Line {
    let (code, comment) = line.split_once("//").unwrap_or((line, ""));
    let conditions = comment.strip_prefix(" if ").unwrap_or("").split_whitespace().collect();
    let mut tokens = Vec::new();
    for mut rest in code.split("/** @type {any} */") {
        while let Some(first) = rest.chars().next() {
            let length =
                if is_word_char(first) { rest.find(|char| !is_word_char(char)).unwrap_or(rest.len()) } else { 1 };
            tokens.extend((first != ' ').then(|| &rest[..length]));
            rest = &rest[length..];
        }
    }
    Line { conditions, tokens }
}
