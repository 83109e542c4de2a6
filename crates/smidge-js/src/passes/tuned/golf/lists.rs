//! Does without the commas of a list, and with them without its parentheses or braces.

use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, Expression, SequenceExpression};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use super::events::Events;
use super::forward::movable_events;
use super::types::TypeSet;
use crate::passes::tuned::rewrite::{Pieces, Rewrite, enclosed, pieces, with_commas};
use crate::passes::tuned::view::View;

/// Each operator takes the place of a comma that a repeat may hold, so a longer list seldom gains.
const LONGEST_CHAIN: usize = 3;

/// `a && (b = 1, f(c))` becomes `a && f(c, b = 1)`, and `a && (f(), g())` becomes `a && f() | g()`.
pub(super) fn dissolve(view: &View<'_>, rewrite: &mut Rewrite) {
    let Some(events) = view.golfs("respellings").then(|| movable_events(view)).flatten() else { return };
    for (node, list) in lists(view).filter(|&(node, _)| is_enclosed(node, view)) {
        let items = &list.expressions[..];
        if let Some(call) = host(items, &events).filter(|_| view.decides_at("stuff", node, true)) {
            rewrite.replace(list.span, stuffed(items, call));
        } else if view.is_discarded(node)
            && items.iter().all(|item| is_operand(item, &events))
            && view.decides_at("chain", node, items.len() <= LONGEST_CHAIN)
        {
            let chain = items.iter().map(enclosed).reduce(|chain, item| pieces![chain, "|", item]);
            rewrite.replace(list.span, pieces!["(", chain.unwrap_or_default(), ")"]);
        }
    }
}

/// `a = 1, f()` becomes `f(a = 1)`.
pub(super) fn fill_calls(view: &View<'_>, rewrite: &mut Rewrite) {
    let Some(events) = view.golfs("respellings").then(|| movable_events(view)).flatten() else { return };
    for (_, list) in lists(view) {
        let mut done = 0;
        for pair in list.expressions.windows(2) {
            if let Some(call) = host(pair, &events).filter(|it| it.arguments.is_empty() && pair[0].span().start >= done)
                && view.decides_at("fill", pair[0].node_id(), true)
            {
                rewrite.replace(Span::new(pair[0].span().start, call.span.end), stuffed(pair, call));
                done = call.span.end;
            }
        }
    }
}

fn lists<'a>(view: &View<'a>) -> impl Iterator<Item = (NodeId, &'a SequenceExpression<'a>)> {
    view.all().filter_map(|(node, kind)| Some((node, kind.as_sequence_expression()?)))
}

/// Whether the list needs parentheses, or is all that stands between the braces of an arrow.
fn is_enclosed(list: NodeId, view: &View<'_>) -> bool {
    let statement = view.parent(list);
    match (view.kind(statement), view.parent_kind(statement)) {
        (AstKind::ExpressionStatement(_), AstKind::FunctionBody(body)) => {
            body.statements.len() == 1
                && matches!(view.parent_kind(view.parent(statement)), AstKind::ArrowFunctionExpression(_))
        }
        (kind, _) => matches!(
            kind,
            AstKind::LogicalExpression(_) | AstKind::ConditionalExpression(_) | AstKind::ArrowFunctionExpression(_)
        ),
    }
}

/// The call that ends `items`, if it can take the others as arguments that its function never sees.
fn host<'l, 'a>(items: &'l [Expression<'a>], events: &Events<'_, 'a>) -> Option<&'l CallExpression<'a>> {
    let view = events.view;
    let (Expression::CallExpression(call), [first, ..]) = items.split_last()? else { return None };
    let function = view.callable(events.calls.target(&call.callee)?)?;
    let given = view.call_of(call.callee.node_id())?.arguments.len();
    let is_blind = function.parameters.rest.is_none()
        && !view.names_arguments(function.node)
        && function.parameters.items.iter().skip(given).all(|parameter| {
            let symbol = parameter.pattern.get_binding_identifier().filter(|_| parameter.initializer.is_none());
            symbol.map(|it| it.symbol_id()).is_some_and(|it| view.use_count(it) == 0 && view.is_declared_once(it))
        });
    // The function and its own arguments are read first from now on.
    let (frame, from, to) = (events.frame(call.node_id()), events.start(first.node_id()), events.start(call.node_id()));
    let mut parts = call.arguments.iter().map(|it| it.node_id()).chain([call.callee.node_id()]);
    let can_lead = |part| {
        let acts = events.acts(part);
        acts.iter().all(|act| act.is_reading()) && events.can_wait(&acts, frame, from, to)
    };
    (is_blind && call.callee.is_identifier_reference() && parts.all(can_lead)).then_some(call)
}

fn stuffed(items: &[Expression<'_>], call: &CallExpression<'_>) -> Pieces {
    let arguments = call.arguments.iter().map(enclosed).chain(items[..items.len() - 1].iter().map(enclosed));
    pieces![call.callee.span(), "(", with_commas(arguments), ")"]
}

/// Whether it needs no parentheses beside a `|`, which can make a number of it without running code or throwing.
fn is_operand<'a>(item: &Expression<'a>, events: &Events<'_, 'a>) -> bool {
    let view = events.view;
    let is_primitive = events.types.is(item.node_id(), TypeSet::PRIMITIVE);
    match item {
        Expression::CallExpression(call) => {
            let is_on_context =
                call.callee.as_member_expression().is_some_and(|it| view.is_context(it.object().node_id()));
            is_primitive || is_on_context && view.built_in(&call.callee).is_some()
        }
        Expression::UpdateExpression(_) => is_primitive,
        _ => false,
    }
}
