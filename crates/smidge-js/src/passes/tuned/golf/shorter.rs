//! Shorter expressions that the types of their operands allow.

use oxc::ast::AstKind;
use oxc::ast::ast::{BinaryExpression, Expression, ForStatement, ForStatementInit};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator, UpdateOperator};

use super::events::Events;
use super::types::TypeSet;
use crate::passes::tuned::effects::Purity;

use crate::passes::tuned::rewrite::{Pieces, Rewrite, enclosed, pieces};
use crate::passes::tuned::view::View;

/// `document.body` becomes `b`.
pub(super) fn use_shim(view: &View<'_>, rewrite: &mut Rewrite) {
    let is_given =
        view.prepared.shim.is_some() && view.is_built_in("b") && !view.scoping().symbol_names().any(|it| it == "b");
    if !is_given || view.has_with() || view.effects().replaces_body || view.escapes().has_functions_as_text {
        return;
    }
    for member in view.all().filter_map(|(_, kind)| kind.as_static_member_expression()) {
        if view.is_free(member.object.node_id(), "document") && member.property.name == "body" {
            rewrite.replace(member.span, pieces!["b"]);
        }
    }
}

pub(super) fn shorten(view: &View<'_>, rewrite: &mut Rewrite) {
    let Some(events) = view.golfs("types").then(|| Events::of(view)).flatten() else { return };
    for (node, kind) in view.all() {
        if let Some((span, pieces)) = shorter(node, kind, &events) {
            rewrite.replace(span, pieces);
        }
    }
}

fn shorter<'a>(node: NodeId, kind: AstKind<'a>, events: &Events<'_, 'a>) -> Option<(Span, Pieces)> {
    let (view, types) = (events.view, &events.types);
    match kind {
        // `a * +b` becomes `a * b`.
        AstKind::UnaryExpression(it) if it.operator == UnaryOperator::UnaryPlus => {
            let is_needless =
                types.is(it.argument.node_id(), TypeSet::NUMBER) || is_converted(node, &it.argument, events);
            is_needless.then(|| (it.span, pieces!["(0,", enclosed(&it.argument), ")"]))
        }
        // `!0` becomes `1`.
        AstKind::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot && it.argument.is_number_literal() => {
            let is_argument = matches!(view.parent_kind(node), AstKind::CallExpression(call)
                if call.callee.as_member_expression().is_some_and(|it| view.is_context(it.object().node_id()) && it.static_property_name().is_some_and(takes_flags)));
            is_argument.then(|| (it.span, pieces![if it.argument.is_number_0() { "1" } else { "0" }]))
        }
        AstKind::BinaryExpression(it) => comparison(node, it, events),
        // `a < b && c < d` becomes `a < b & c < d`.
        AstKind::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
            let [left, right] = [&it.left, &it.right].map(|it| it.node_id());
            let is_set = |(_, kind)| match kind {
                AstKind::IdentifierReference(name) => view.symbol(name).is_some_and(|symbol| {
                    view.timeline().earliest[symbol.index()] >= view.scoping().symbol_span(symbol).end
                }),
                _ => true,
            };
            let is_same = view.is_tested(node)
                && [&it.left, &it.right].iter().all(|it| !matches!(it, Expression::LogicalExpression(_)))
                && types.is(left, TypeSet::BOOLEAN)
                && types.is(right, TypeSet::BOOLEAN)
                && view.purity(right) <= Purity::Reading
                && events.acts(right).iter().all(|act| matches!(act, super::events::Act::Read(_)))
                && view.tree(right).all(is_set);
            let operator = if it.operator == LogicalOperator::And { "&" } else { "|" };
            (is_same && view.decides_at("bitwise", node, true))
                .then(|| (it.span, pieces!["(", enclosed(&it.left), operator, enclosed(&it.right), ")"]))
        }
        // `a.forEach(f)` becomes `a.map(f)`.
        AstKind::CallExpression(call) if view.built_in(&call.callee) == Some("forEach") => {
            let Expression::StaticMemberExpression(member) = &call.callee else { return None };
            let is_same = types.is(member.object.node_id(), TypeSet::ARRAY)
                && !view.effects().own_members.has("map")
                && !view.effects().replaced_members.has("map")
                && view.is_discarded(node);
            is_same.then(|| (member.property.span, pieces!["map"]))
        }
        AstKind::ForStatement(each) => count_down(each, view),
        _ => None,
    }
}

/// The methods of contexts whose every parameter is a number, a flag or a list, never text.
fn takes_flags(method: &str) -> bool {
    matches!(method, "arc" | "ellipse" | "vertexAttribPointer" | "depthMask" | "colorMask")
        || method.starts_with("uniform")
}

/// Whether the operator around `node` would make the same number of `value` by itself.
fn is_converted<'a>(node: NodeId, value: &Expression<'a>, events: &Events<'_, 'a>) -> bool {
    let (view, types) = (events.view, &events.types);
    let is_numeric = |node| types.is(node, TypeSet::NUMERIC);
    match view.parent_kind(node) {
        AstKind::BinaryExpression(it) => {
            let other = if it.left.node_id() == node { &it.right } else { &it.left };
            // An object must be asked for its value before the other operand can change it.
            let is_in_time = it.right.node_id() == node
                || types.is(value.node_id(), TypeSet::PRIMITIVE)
                || events.acts(other.node_id()).iter().all(|act| act.is_reading());
            match it.operator {
                BinaryOperator::Addition => is_numeric(value.node_id()) && is_numeric(other.node_id()),
                operator => (operator.is_arithmetic() || operator.is_bitwise()) && is_in_time,
            }
        }
        AstKind::AssignmentExpression(it) => match it.operator.to_binary_operator() {
            Some(BinaryOperator::Addition) => is_numeric(value.node_id()) && is_numeric(it.left.node_id()),
            operator => operator.is_some(),
        },
        _ => false,
    }
}

fn comparison<'a>(node: NodeId, binary: &BinaryExpression<'a>, events: &Events<'_, 'a>) -> Option<(Span, Pieces)> {
    let (view, left, right) = (events.view, &binary.left, &binary.right);
    let both_are = |kind| events.types.is(left.node_id(), kind) && events.types.is(right.node_id(), kind);
    let is_alike = [TypeSet::NUMBER, TypeSet::STRING, TypeSet::BOOLEAN]
        .into_iter()
        .any(|kind| both_are(kind | TypeSet::UNDEFINED));
    let with = |operator| Some((binary.span, pieces!["(", enclosed(left), operator, enclosed(right), ")"]));
    match binary.operator {
        BinaryOperator::StrictEquality if is_alike => with("=="),
        BinaryOperator::StrictInequality if is_alike => with("!="),
        // `a * .5` becomes `a / 2`.
        BinaryOperator::Multiplication
            if view.text(right.node_id()) == ".5" && view.decides_at("halve", node, true) =>
        {
            Some((binary.span, pieces!["(", enclosed(left), "/2)"]))
        }
        _ => None,
    }
}

/// `for (let i = 0; i < 9; i++)` becomes `for (let i = 9; i--;)`, if the body has no use for `i`.
fn count_down<'a>(each: &ForStatement<'a>, view: &View<'a>) -> Option<(Span, Pieces)> {
    let (
        Some(ForStatementInit::VariableDeclaration(start)),
        Some(Expression::BinaryExpression(test)),
        Some(Expression::UpdateExpression(step)),
    ) = (&each.init, &each.test, &each.update)
    else {
        return None;
    };
    let ([variable], Expression::NumericLiteral(count)) = (&start.declarations[..], &test.right) else { return None };
    let symbol = variable.id.get_binding_identifier()?.symbol_id();
    let is_counter = variable.init.as_ref()?.is_number_0()
        && view.variable(&test.left) == Some(symbol)
        && test.operator == BinaryOperator::LessThan
        && step.operator == UpdateOperator::Increment
        && view.symbol_at(view.kind(step.argument.node_id())) == Some(symbol)
        && view.use_count(symbol) == 2
        && view.is_declared_once(symbol)
        && count.value.fract() == 0.0;
    let name = view.name(symbol);
    (is_counter && view.decides("count", symbol, true))
        .then(|| (Span::new(variable.span.start, step.span.end), pieces![name, "=", count.span(), ";", name, "--;"]))
}
