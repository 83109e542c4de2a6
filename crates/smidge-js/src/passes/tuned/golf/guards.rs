//! Other ways to write `a && b` where nothing takes its value.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, LogicalExpression};
use oxc::semantic::NodeId;
use oxc::syntax::operator::{LogicalOperator, UnaryOperator};

use crate::passes::tuned::rewrite::{Pieces, Rewrite, enclosed, pieces};
use crate::passes::tuned::view::View;

pub(super) fn choose(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all().filter(|_| view.golfs("respellings")) {
        if let AstKind::LogicalExpression(guard) = kind
            && guard.operator != LogicalOperator::Coalesce
            && view.is_discarded(node)
            && let Some(pieces) = spelling(node, guard, view)
        {
            rewrite.replace(guard.span, pieces!["(", pieces, ")"]);
        }
    }
}

fn spelling<'a>(node: NodeId, guard: &LogicalExpression<'a>, view: &View<'a>) -> Option<Pieces> {
    let is_and = guard.operator == LogicalOperator::And;
    let is_either = |it: &Expression<'_>| matches!(it, Expression::LogicalExpression(it) if it.operator.is_or());
    let is_loose = |it: &Expression<'_>| {
        is_and && is_either(it)
            || matches!(it, Expression::AssignmentExpression(_) | Expression::ConditionalExpression(_))
    };
    let has_room = view.takes_assignment(node) || matches!(view.parent_kind(node), AstKind::ExpressionStatement(_));

    // `a && (b = c)` becomes `a ? b = c : 0`.
    let sheds_parentheses = is_and && is_either(&guard.left) || is_loose(&guard.right);
    if sheds_parentheses && has_room && view.decides_at("choice", node, is_and && is_either(&guard.left)) {
        let (test, action) = (enclosed(&guard.left), enclosed(&guard.right));
        return Some(if is_and { pieces![test, "?", action, ":0"] } else { pieces![test, "?0:", action] });
    }
    // `!a && b && c()` becomes `a || b && c()`.
    let mut first = guard;
    while let Expression::LogicalExpression(inner) = &first.left
        && inner.operator == LogicalOperator::And
    {
        first = inner;
    }
    let Expression::UnaryExpression(negation) = &first.left else { return None };
    let is_negated = is_and && negation.operator == UnaryOperator::LogicalNot;
    (is_negated && has_room && view.decides_at("unless", node, true)).then(|| {
        let mut rest = enclosed(&guard.right);
        let mut link = guard;
        while let Expression::LogicalExpression(inner) = &link.left
            && link.span != first.span
        {
            (rest, link) = (pieces![enclosed(&inner.right), "&&", rest], inner);
        }
        pieces![enclosed(&negation.argument), "||", rest]
    })
}
