//! Other ways to write one expression. Most are no shorter, but may make a repeat.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, BinaryExpression, Expression, TemplateLiteral};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::BinaryOperator;
use oxc::syntax::precedence::GetPrecedence;
use smidge_source::is_among;

use super::events::Events;
use super::types::TypeSet;
use crate::passes::tuned::rewrite::{Pieces, Rewrite, enclosed, pieces};
use crate::passes::tuned::truth;
use crate::passes::tuned::view::View;
use crate::platform::methods::TAKE_TEXT;

pub(super) fn choose(view: &View<'_>, rewrite: &mut Rewrite) {
    if !view.golfs("respellings") || view.has_with() {
        return;
    }
    let events = Events::of(view);
    truth::use_numbers(view, rewrite);
    for (node, kind) in view.all() {
        if let Some(pieces) = spelling(node, kind, view, events.as_ref()) {
            rewrite.replace(kind.span(), pieces!["(", pieces, ")"]);
        }
    }
}

fn spelling<'a>(node: NodeId, kind: AstKind<'a>, view: &View<'a>, events: Option<&Events<'_, 'a>>) -> Option<Pieces> {
    match kind {
        // `++a;` becomes `a++;`.
        AstKind::UpdateExpression(it) if view.is_discarded(node) => {
            let (name, operator) = (enclosed(&it.argument), it.operator.as_str());
            Some(if view.choices.postfix { pieces![name, operator] } else { pieces![operator, name] })
        }
        // a.join("") becomes a.join``.
        AstKind::CallExpression(call) if events.is_some() => {
            let [Argument::TemplateLiteral(text)] = &call.arguments[..] else { return None };
            let is_chained =
                view.semantic.nodes().ancestor_kinds(node).any(|it| matches!(it, AstKind::ChainExpression(_)));
            // A stream's `write` hands on the very thing that it is given.
            let is_on_document = call
                .callee
                .as_member_expression()
                .is_some_and(|it| it.object().is_specific_id("document") && view.built_in(it.object()).is_some());
            let is_same = view
                .built_in(&call.callee)
                .is_some_and(|name| is_among(name, TAKE_TEXT) || name == "write" && is_on_document)
                && call.callee.is_member_expression()
                && text.expressions.is_empty()
                && !is_chained;
            (is_same && view.decides_at("tag", node, true)).then(|| pieces![enclosed(&call.callee), text.span])
        }
        AstKind::BinaryExpression(it) => swapped(node, it, view, events),
        // `a == b ? c : d` becomes `a != b ? d : c`.
        AstKind::ConditionalExpression(it) => {
            let Expression::BinaryExpression(test) = &it.test else { return None };
            let operator = test.operator.equality_inverse_operator()?.as_str();
            let test = pieces![enclosed(&test.left), operator, enclosed(&test.right)];
            view.decides_at("invert", node, false)
                .then(|| pieces![test, "?", enclosed(&it.alternate), ":", enclosed(&it.consequent)])
        }
        AstKind::TemplateLiteral(it) if !matches!(view.parent_kind(node), AstKind::TaggedTemplateExpression(_)) => {
            joined(node, it, events?)
        }
        _ => None,
    }
}

/// `a * b` becomes `b * a`.
fn swapped<'a>(
    node: NodeId,
    binary: &BinaryExpression<'a>,
    view: &View<'a>,
    events: Option<&Events<'_, 'a>>,
) -> Option<Pieces> {
    let [left, right] = [&binary.left, &binary.right].map(|it| it.node_id());
    let operator = match binary.operator {
        BinaryOperator::Addition if events?.types.is(node, TypeSet::NUMBER) => binary.operator,
        BinaryOperator::Multiplication
        | BinaryOperator::BitwiseAnd
        | BinaryOperator::BitwiseOR
        | BinaryOperator::BitwiseXOR => binary.operator,
        other if other.is_equality() => other,
        other => other.compare_inverse_operator()?,
    };
    // The left operand would need parentheses on the right.
    let is_chain = |it: &Expression<'_>| matches!(it, Expression::BinaryExpression(it) if it.operator.precedence() == operator.precedence());
    let commute = |events: &Events<'_, 'a>| {
        events.can_wait(&events.acts(left), events.frame(node), events.start(right), events.end(right))
            && (events.acts(left).iter().all(|act| act.is_reading()) || events.acts(right).is_empty())
            && (events.acts(right).iter().all(|act| act.is_reading()) || events.acts(left).is_empty())
    };
    let is_same = binary.left.is_number_literal() || binary.right.is_number_literal() || events.is_some_and(commute);
    (is_same
        && !is_chain(&binary.left)
        && view.text(left) != view.text(right)
        && view.decides_at("swap", node, is_chain(&binary.right)))
    .then(|| pieces![enclosed(&binary.right), operator.as_str(), enclosed(&binary.left)])
}

/// A hole at either end of a template becomes a sum: `${a}px` is a + `px`.
fn joined<'a>(node: NodeId, template: &TemplateLiteral<'a>, events: &Events<'_, 'a>) -> Option<Pieces> {
    let (view, holes, texts) = (events.view, &template.expressions, &template.quasis);
    let is_plain = |hole: &Expression<'a>| events.types.is(hole.node_id(), TypeSet::PRIMITIVE | TypeSet::ARRAY);
    // A sum makes a string of its left operand only after it has evaluated the right.
    let is_calm = events.acts(node).iter().all(|act| act.is_reading());
    let first = holes.first().filter(|it| texts[0].value.raw.is_empty() && is_plain(it) && is_calm);
    let last = holes.last().filter(|it| {
        texts[holes.len()].value.raw.is_empty() && is_plain(it) && holes.len() > usize::from(first.is_some())
    });
    let is_tight = |it: &&Expression<'a>| {
        !matches!(
            it,
            Expression::BinaryExpression(_)
                | Expression::ConditionalExpression(_)
                | Expression::LogicalExpression(_)
                | Expression::AssignmentExpression(_)
        )
    };
    first.or(last)?;
    let by_rule = view.takes_assignment(node) && first.iter().chain(&last).all(is_tight);
    let inside = Span::new(
        texts[usize::from(first.is_some())].span.start,
        texts[holes.len() - usize::from(last.is_some())].span.end,
    );
    let (before, after) = (first.map(|it| pieces![enclosed(it), "+"]), last.map(|it| pieces!["+", enclosed(it)]));
    view.decides_at("sum", node, by_rule)
        .then(|| pieces![before.unwrap_or_default(), "`", inside, "`", after.unwrap_or_default()])
}
