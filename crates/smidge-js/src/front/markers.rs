//! What build scripts cut from the source: blocks between comments, and functions that only mark their argument.

use std::collections::BTreeSet;
use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::{Edit, Error, Source};

use crate::syntax::{self, range, symbol_of};
use crate::{Goal, Script};

#[derive(Debug, Clone, Default)]
pub struct Markers {
    /// Globals that give back their one argument, or as a tag their template.
    pub identity: BTreeSet<String>,
    /// The comment that opens a block for development only, and the one that closes it.
    pub dev_blocks: Vec<(String, String)>,
}

/// What a comment says, whatever its kind and spacing.
pub fn comment_words(comment: &str) -> String {
    let comment = comment.trim();
    let inside = if let Some(rest) = comment.strip_prefix("/*") {
        rest.strip_suffix("*/").unwrap_or(rest).trim_matches('*')
    } else if let Some(rest) = comment.strip_prefix("<!--") {
        rest.strip_suffix("-->").unwrap_or(rest)
    } else {
        comment.strip_prefix("//").map_or(comment, |rest| rest.trim_start_matches('/'))
    };
    inside.split_whitespace().collect()
}

impl Markers {
    /// The script with white space in place of what is cut, so that every offset still holds.
    pub fn apply(&self, script: &Script) -> Result<Script, Error> {
        if self.identity.is_empty() && self.dev_blocks.is_empty() {
            return Ok(script.clone());
        }
        syntax::measure(script)?.run(|| {
            let (allocator, source_type) =
                (Allocator::default(), script.source_type(Goal::Module).with_unambiguous(true));
            let tree = syntax::parse(&allocator, script.text(), source_type).program;
            let comments: Vec<_> = tree.comments.iter().map(|comment| range(comment.span)).collect();
            let blocks = self.blocks(script.text(), &comments);
            let blocks = blocks.map_err(|(offset, cause)| script.error(offset, cause))?;
            let script = blanked(script, blocks.into_iter().map(|block| (block, String::new())).collect());

            let tree = syntax::parse(&allocator, script.text(), source_type).program;
            let semantic = syntax::analyse(&tree);
            let edits = semantic.nodes().iter().filter_map(|node| self.unmark(node, &semantic));
            Ok(blanked(&script, edits.flatten().collect()))
        })
    }

    /// `mark(x)` becomes `(x)`.
    fn unmark(&self, node: &AstNode<'_>, semantic: &Semantic<'_>) -> Option<Vec<Edit>> {
        let (callee, tail) = match node.kind() {
            AstKind::CallExpression(call) if !call.optional && call.type_arguments.is_none() => {
                let [argument] = call.arguments.as_slice() else { return None };
                (&call.callee, argument.as_expression()?.span().end as usize..call.span.end as usize)
            }
            AstKind::TaggedTemplateExpression(tagged) => (&tagged.tag, 0..0),
            _ => return None,
        };
        // `source.nomangle(start)()` marks a property. Any other marker's name could be that of a real method.
        if let Expression::StaticMemberExpression(member) = callee
            && let AstKind::CallExpression(call) = node.kind()
            && let Some(Expression::Identifier(name)) = call.arguments[0].as_expression()
            && member.property.name.contains("mangle")
            && self.identity.contains(member.property.name.as_str())
        {
            return Some(vec![
                (member.property.span.start as usize..name.span.start as usize, String::new()),
                (tail, String::new()),
            ]);
        }
        let Expression::Identifier(name) = callee else { return None };
        let guard = syntax::guard_statement(node, semantic);
        if !self.identity.contains(name.name.as_str())
            || symbol_of(name, semantic.scoping()).is_some()
            || guard.len() > name.name.len()
        {
            return None;
        }
        // A comma may end a list of arguments, but not an expression in brackets.
        let comma = semantic.source_text()[tail.clone()]
            .find(',')
            .map(|at| (tail.start + at..tail.start + at + 1, String::new()));
        Some(comma.into_iter().chain([(range(name.span), guard.to_owned())]).collect())
    }

    /// The parts of `text` that are for development only; or the offset of a block that never ends, and a message.
    pub fn blocks(&self, text: &str, comments: &[Range<usize>]) -> Result<Vec<Range<usize>>, (usize, String)> {
        let mut blocks = Vec::new();
        for (opening, closing) in &self.dev_blocks {
            let (open, close) = (comment_words(opening), comment_words(closing));
            // `#endif` also ends other conditions, and has an `#else`.
            let sign = close.strip_suffix("endif");
            let (mut start, mut depth) = (None, 0);
            for comment in comments {
                let words = comment_words(&text[comment.clone()]);
                let directive = sign.and_then(|sign| words.strip_prefix(sign)).unwrap_or_default();
                match start {
                    None => start = (words == open).then_some(comment.start),
                    Some(first) if depth == 0 && (words == close || directive == "else") => {
                        blocks.push(first..comment.end);
                        start = None;
                    }
                    Some(_)
                        if depth == 0 && ["elif", "elseif", "else if"].iter().any(|it| directive.starts_with(it)) =>
                    {
                        return Err((
                            comment.start,
                            "smidge cannot tell whether this holds; use `else` and an `if`".into(),
                        ));
                    }
                    Some(_) if words == close => depth -= 1,
                    Some(_) if words == open || directive.starts_with("if") => depth += 1,
                    Some(_) => {}
                }
            }
            if let Some(start) = start {
                return Err((start, format!("no `{closing}` ends this block")));
            }
        }
        Ok(blocks)
    }
}

/// Each edit's text is padded to the length of what it replaces, whose line ends stay.
fn blanked(script: &Script, edits: Vec<Edit>) -> Script {
    if edits.is_empty() {
        return script.clone();
    }
    let mut bytes = script.source.text().as_bytes().to_vec();
    for (old, new) in edits {
        let mut new = new.bytes();
        for byte in bytes[script.range.start..][old].iter_mut().filter(|byte| !b"\r\n".contains(byte)) {
            *byte = new.next().unwrap_or(b' ');
        }
    }
    Script { source: Source::new(script.source.path(), String::from_utf8_lossy(&bytes)), range: script.range.clone() }
}
