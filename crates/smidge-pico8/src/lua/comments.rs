//! What a cart's comments ask for: its title, and the names that shrinko8's hints preserve.

use std::collections::BTreeMap;

use super::lex::{Lexeme, LexemeKind, first_length};
use super::nodes::*;
use super::walk::{each_expression, each_statement};

pub struct Comment {
    pub text: Text,
    pub offset: usize,
    /// The offset of the statement that it is about.
    pub statement: usize,
}

/// In the order of their statements.
pub fn comments(code: &[u8], lexemes: &[Lexeme], chunk: &Chunk) -> Vec<Comment> {
    let mut statements = Vec::new();
    each_statement(&chunk.body, &mut |it| statements.push(it.at));
    statements.sort_unstable();
    let (mut comments, mut offset) = (Vec::new(), 0);
    for lexeme in lexemes {
        let (end, start) = (if lexeme.kind == LexemeKind::End { code.len() } else { lexeme.offset }, offset);
        while offset < end {
            let length = first_length(&code[offset..]).unwrap_or(1);
            let is_trailing = start > 0 && !code[start..offset].contains(&b'\n');
            let next = statements.partition_point(|&at| at < offset);
            let statement = statements.get(next.wrapping_sub(usize::from(is_trailing))).copied().unwrap_or(usize::MAX);
            comments.extend((length > 1).then(|| Comment {
                text: code[offset..][..length].trim_ascii_end().into(),
                offset,
                statement,
            }));
            offset += length;
        }
        offset = end + lexeme.text.len();
    }
    comments.sort_by_key(|comment| comment.statement);
    comments
}

impl Comment {
    /// What follows `--word`, `--$word` or `--[[word`.
    fn hint(&self, word: &str) -> Option<&[u8]> {
        let inside = self.text[2..]
            .strip_prefix(b"[[")
            .map_or(&self.text[2..], |it| it.strip_suffix(b"]]").unwrap_or(it))
            .trim_ascii();
        inside.strip_prefix(b"$").unwrap_or(inside).strip_prefix(word.as_bytes())
    }
}

/// The title and the author, which PICO-8 takes from the first two lines, and each `--keep:`. They are taken out of `comments`.
pub fn head(code: &[u8], comments: &mut Vec<Comment>) -> Vec<u8> {
    let second = code.iter().position(|&byte| byte == b'\n').map(|at| at + 1).filter(|_| code.starts_with(b"--"));
    let is_title = |it: &Comment| {
        (it.offset == 0 || Some(it.offset) == second) && it.text.starts_with(b"--") && !it.text.contains(&b'\n')
    };
    let kept = comments.extract_if(.., |it| is_title(it) || it.hint("keep:").is_some());
    // A bracket straight after the dashes could open a long comment.
    let line = |line: &[u8]| [if line.starts_with(b"[") { &b"-- "[..] } else { b"--" }, line, b"\n"].concat();
    let lines = |text: &[u8]| text.split(|&byte| byte == b'\n').flat_map(line).collect();
    kept.flat_map(|it| it.hint("keep:").map_or([&it.text[..], b"\n"].concat(), lines)).collect()
}

fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let mut parts = pattern.split(|&byte| byte == b'*').peekable();
    let mut rest = parts.next().and_then(|start| name.strip_prefix(start));
    while let Some((part, text)) = parts.next().zip(rest) {
        if parts.peek().is_none() {
            return text.ends_with(part);
        }
        rest = (0..=text.len()).find_map(|at| text[at..].strip_prefix(part));
    }
    rest.is_some_and(<[u8]>::is_empty)
}

/// The globals and fields that hints preserve, each with the offset of its hint.
pub fn preserved(comments: &[Comment], lexemes: &[Lexeme], chunk: &Chunk) -> BTreeMap<Text, usize> {
    // Each name, with the variable whose field it is. A global has none.
    let mut names: Vec<(Option<Text>, &Text)> = Vec::new();
    let mut tables = BTreeMap::new();
    let owner = |it: &Expression| match it.variable_or_field() {
        Some(Variable::Local(local)) => chunk.locals[local].clone(),
        Some(Variable::Global(name) | Variable::Field(name)) => name,
        None => Text::default(),
    };
    each_statement(&chunk.body, &mut |statement| {
        let (S::Local(_, values) | S::Assign(_, values)) = &statement.kind else { return };
        let owners = statement
            .declared()
            .iter()
            .map(|&it| chunk.locals[it].clone())
            .chain(statement.targets().iter().map(owner));
        tables.extend(values.iter().map(|value| value.at).zip(owners));
    });
    let mut keys: BTreeMap<usize, Vec<&Text>> = BTreeMap::new();
    each_expression(&chunk.body, &mut |it| match &it.kind {
        E::Global(name) => names.push((None, name)),
        E::Method(table, name, _) => names.push((Some(owner(table)), name)),
        E::Table(fields) => {
            let own =
                keys.entry(it.at).insert_entry(fields.iter().filter_map(|field| field.key.as_ref()?.word()).collect());
            names.extend(own.get().iter().map(|&name| (Some(tables.get(&it.at).cloned().unwrap_or_default()), name)));
        }
        _ => names.extend(it.field().map(|(table, name)| (Some(owner(table)).filter(|it| **it != *b"_ENV"), name))),
    });
    let mut preserved = BTreeMap::new();
    for comment in comments {
        let next = &lexemes[lexemes.partition_point(|it| it.offset < comment.offset).min(lexemes.len() - 1)];
        let patterns = match comment.hint("preserve") {
            Some([b':', list @ ..]) => {
                let names = list.split(|&byte| byte == b',' || byte.is_ascii_whitespace());
                names.filter(|it| !it.is_empty()).map(<[u8]>::to_vec).collect()
            }
            Some(b"-keys") => vec![[next.text, b".*"].concat()],
            Some(b"") => vec![next.text.to_vec(), [b"*.", next.text].concat()],
            _ => continue,
        };
        preserved.extend(
            keys.get(&next.offset)
                .into_iter()
                .flatten()
                .filter(|_| comment.hint("preserve-keys").is_some())
                .map(|&it| (it.clone(), comment.offset)),
        );
        for pattern in patterns {
            let (is_undone, pattern) = pattern.strip_prefix(b"!").map_or((false, &pattern[..]), |rest| (true, rest));
            let (table, field) = pattern
                .iter()
                .position(|&byte| byte == b'.')
                .map_or((None, pattern), |dot| (Some(&pattern[..dot]), &pattern[dot + 1..]));
            let is_meant = |(owner, name): &&(Option<Text>, &Text)| {
                matches(field, name)
                    && table
                        .zip(owner.as_ref())
                        .map_or(table.is_none() && owner.is_none(), |(table, owner)| matches(table, owner))
            };
            for (_, name) in names.iter().filter(is_meant) {
                if is_undone {
                    preserved.remove(*name)
                } else {
                    preserved.insert((*name).clone(), comment.offset)
                };
            }
        }
    }
    preserved
}
