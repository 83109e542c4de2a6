//! Drops code that changes nothing, and the variables and members whose values go nowhere but into themselves.

use oxc::ast::AstKind;
use oxc::semantic::NodeId;
use oxc::span::GetSpan;

use super::effects::Purity;
use super::rewrite::{Pieces, Rewrite, enclosed, pieces};
use super::view::View;

/// `Math.PI * 2;` and `new Colour(1, 0, 0);` are what the compressor leaves of unused constants.
pub(super) fn drop_statements(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all() {
        let is_candidate = kind.is_member_expression_kind()
            || matches!(kind, AstKind::CallExpression(_) | AstKind::NewExpression(_))
            || matches!(kind, AstKind::BinaryExpression(_) | AstKind::UnaryExpression(_) | AstKind::ChainExpression(_));
        if is_candidate && view.is_discarded(node) && (view.purity(node) == Purity::Constant || view.is_idle(node)) {
            rewrite.replace(kind.span(), pieces!["0"]);
        }
    }
}

/// `count++` goes if nothing else reads `count`.
pub(super) fn drop_variables(view: &View<'_>, rewrite: &mut Rewrite) {
    let scoping = view.scoping();
    for symbol in scoping.symbol_ids() {
        let is_variable =
            scoping.symbol_flags(symbol).is_variable() && !scoping.symbol_flags(symbol).is_const_variable();
        if !is_variable || !view.is_declared_once(symbol) || !view.uses(symbol).all(|user| view.is_written(user)) {
            continue;
        }
        // To read one that was never assigned is an error.
        let is_sure = !view.is_implicit(symbol) || !view.effects().catches;
        let edits: Option<Vec<_>> = view.uses(symbol).map(|user| without_write(user, Pieces::new(), view)).collect();
        for (node, pieces) in edits.into_iter().flatten().filter(|_| is_sure) {
            rewrite.replace(view.span(node), pieces);
        }
    }
}

/// The same for members, which lose their last readers to the other passes.
pub(super) fn drop_members(view: &View<'_>, rewrite: &mut Rewrite) {
    for member in view.members().values().filter(|it| it.reads.is_empty() && !it.has_other_uses) {
        let edits: Option<Vec<_>> = member.writes.iter().map(|&target| without_member_write(target, view)).collect();
        let Some(edits) = edits else { continue };
        edits.into_iter().for_each(|(node, pieces)| rewrite.replace(view.span(node), pieces));
        member.definitions.iter().for_each(|&node| drop_definition(node, view, rewrite));
    }
}

fn drop_definition(node: NodeId, view: &View<'_>, rewrite: &mut Rewrite) {
    let mut span = view.span(node);
    match view.kind(node) {
        AstKind::MethodDefinition(_) => rewrite.replace(span, pieces![";"]),
        AstKind::PropertyDefinition(it) if it.value.as_ref().is_none_or(|value| view.is_idle(value.node_id())) => {
            rewrite.replace(span, pieces![";"]);
        }
        AstKind::ObjectProperty(it) if view.is_idle(it.value.node_id()) => {
            let AstKind::ObjectExpression(object) = view.parent_kind(node) else { return };
            let next = object.properties.partition_point(|other| other.span().start < span.end);
            span.end = object.properties.get(next).map_or(object.span.end - 1, |next| next.span().start);
            rewrite.replace(span, Pieces::new());
        }
        _ => {}
    }
}

fn without_member_write(target: NodeId, view: &View<'_>) -> Option<(NodeId, Pieces)> {
    let AstKind::StaticMemberExpression(member) = view.kind(target) else { return None };
    let is_safe = !member.object.is_super() && !view.may_be_caught(target);
    without_write(target, pieces![enclosed(&member.object), ","], view).filter(|_| is_safe)
}

/// The assignment or update of `target`, and what is left of it after `start`.
fn without_write(target: NodeId, start: Pieces, view: &View<'_>) -> Option<(NodeId, Pieces)> {
    let (write, effects) = (view.parent(target), view.effects());
    let is_unseen = view.is_discarded(write) && !effects.has_converter && !effects.catches_conversions;
    let value = match view.kind(write) {
        AstKind::AssignmentExpression(it) if it.operator.is_assign() => enclosed(&it.right),
        AstKind::AssignmentExpression(it) if is_unseen && !it.operator.is_logical() => enclosed(&it.right),
        AstKind::UpdateExpression(_) if is_unseen => pieces!["0"],
        _ => return None,
    };
    Some((write, pieces!["(0,", start, value, ")"]))
}
