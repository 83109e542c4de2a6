//! Whether strict code can tell that it is strict.
//!
//! Most of strict mode only turns silent mistakes into errors. A program that runs without those errors, and shows
//! no sign of expecting them, does the same in sloppy mode.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, Program as Tree};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::UnaryOperator;

use crate::analysis::facts::is_handler_name;
use crate::syntax::{symbol_of, this_owner};

pub(crate) fn is_strict(tree: &Tree<'_>) -> bool {
    tree.source_type.is_module() || tree.has_use_strict_directive()
}

pub(crate) fn depends_on_strict_mode(semantic: &Semantic<'_>) -> bool {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    // Nodes come in the order of the text, so only the outermost `try` so far can hold the current one.
    let mut tried = Span::default();
    nodes.iter().any(|node| {
        let is_tried = tried.contains_inclusive(node.span());
        match node.kind() {
            AstKind::TryStatement(statement) if statement.handler.is_some() && !is_tried => {
                tried = statement.block.span;
                false
            }
            AstKind::ThisExpression(_) => is_in_plain_function(node, semantic) && !is_receiver(node, semantic),
            AstKind::Function(function) => function.is_declaration() && !scoping.scope_flags(node.scope_id()).is_var(),
            AstKind::IdentifierReference(name) => {
                let reference = scoping.get_reference(name.reference_id());
                let creates_global =
                    reference.symbol_id().is_none() && reference.is_write() && !is_handler_name(&name.name);
                creates_global
                    || name.name == "eval"
                    || name.name == "arguments" && is_in_plain_function(node, semantic)
            }
            AstKind::StaticMemberExpression(member) => {
                matches!(
                    member.property.name.as_str(),
                    "freeze" | "seal" | "preventExtensions" | "defineProperty" | "defineProperties"
                )
            }
            AstKind::AssignmentExpression(assignment) => is_tried && assignment.left.is_member_expression(),
            AstKind::UpdateExpression(update) => is_tried && update.argument.is_member_expression(),
            AstKind::UnaryExpression(unary) => is_tried && unary.operator == UnaryOperator::Delete,
            AstKind::CallExpression(call) => is_tried && may_be_own(&call.callee, scoping),
            AstKind::NewExpression(new) => is_tried && may_be_own(&new.callee, scoping),
            _ => false,
        }
    })
}

/// The code of a class is strict in any case.
fn is_in_plain_function(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let owner = this_owner(node, semantic);
    matches!(owner.kind(), AstKind::Function(_))
        && !matches!(semantic.nodes().parent_kind(owner.id()), AstKind::MethodDefinition(_))
}

/// `this.x` either throws in strict mode, or means the same in both.
fn is_receiver(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    match semantic.nodes().parent_kind(node.id()) {
        AstKind::StaticMemberExpression(member) => !member.optional,
        AstKind::ComputedMemberExpression(member) => !member.optional && member.object.span() == node.span(),
        _ => false,
    }
}

/// Whether `callee` may be the program's own function, unlike `JSON.parse` or `localStorage.getItem`.
fn may_be_own(mut callee: &Expression<'_>, scoping: &oxc::semantic::Scoping) -> bool {
    while let Some(member) = callee.as_member_expression() {
        callee = member.object();
    }
    !matches!(callee, Expression::Identifier(name) if symbol_of(name, scoping).is_none())
}
