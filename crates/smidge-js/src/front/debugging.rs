//! Finds the code of an original file that looks meant for debugging. It goes by names, so it is only good for advice.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::AstNode;
use oxc::span::{GetSpan, Span};

use super::functions::{self, Function};
use crate::Script;
use crate::syntax::string_value;

/// Each function with "debug" or "cheat" in its name, and each branch that runs only under such a flag, with that name.
pub fn debugging_code(script: &Script) -> Vec<Function> {
    functions::list(script, |node, semantic| {
        guarded(node).or_else(|| functions::name(node, semantic).filter(|(name, _)| is_telling(name)))
    })
}

fn is_telling(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("debug") || name.contains("cheat")
}

fn guarded(node: &AstNode<'_>) -> Option<(String, Span)> {
    let (test, branch) = match node.kind() {
        AstKind::IfStatement(it) => (&it.test, it.consequent.span()),
        AstKind::ConditionalExpression(it) => (&it.test, it.consequent.span()),
        AstKind::LogicalExpression(it) if it.operator.is_and() => (&it.left, it.right.span()),
        _ => return None,
    };
    Some((flag(test)?.to_owned(), Span::new(node.span().start, branch.end)))
}

/// As in `DEBUG`, `settings.debug && a`, `hash == "#debug"` or `query.has("debug")`.
fn flag<'e>(test: &'e Expression<'_>) -> Option<&'e str> {
    let text = |it: &'e Expression<'_>| string_value(it).filter(|text| is_telling(text));
    match test.without_parentheses() {
        Expression::Identifier(it) => Some(it.name.as_str()).filter(|name| is_telling(name)),
        Expression::StaticMemberExpression(it) => Some(it.property.name.as_str()).filter(|name| is_telling(name)),
        Expression::LogicalExpression(it) if it.operator.is_and() => flag(&it.right).or_else(|| flag(&it.left)),
        Expression::BinaryExpression(it) if matches!(it.operator.as_str(), "==" | "===") => {
            text(&it.right).or(text(&it.left))
        }
        Expression::CallExpression(it) => flag(&it.callee).or_else(|| text(it.arguments.first()?.as_expression()?)),
        _ => None,
    }
}
