//! Equivalent forms of statements and expressions. They come after the compressor, which would undo them.

use std::collections::BTreeMap;

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator};

use smidge_source::is_among;

use super::effects::Purity;
use super::rewrite::{Pieces, Rewrite, enclosed, pieces, with_commas};
use super::view::{View, is_list, start_of};
use crate::Platform;
use crate::passes::choices::MathMembers;
use crate::platform::methods::IN_EVERY_WINDOW;

/// A member of `Math` that is used less often is not worth a variable.
const LEAST_MATH_USES: usize = 4;

pub(super) fn choose(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all() {
        if let Some((span, pieces)) = form(node, kind, view) {
            rewrite.replace(span, pieces);
        }
    }

    if view.choices.math == MathMembers::Destructured {
        destructure_math(view, rewrite);
    }
}

fn form<'a>(node: NodeId, kind: AstKind<'a>, view: &View<'a>) -> Option<(Span, Pieces)> {
    let choices = view.choices;
    match kind {
        // `++a;` becomes `a++;`.
        AstKind::UpdateExpression(update) if choices.postfix && update.prefix && view.is_discarded(node) => {
            Some((update.span, pieces!["(", enclosed(&update.argument), update.operator.as_str(), ")"]))
        }
        // `for (; a;)` becomes `while (a)`.
        AstKind::ForStatement(each) if choices.while_loops && each.init.is_none() && each.update.is_none() => Some((
            Span::new(each.span.start, each.body.span().start),
            pieces!["while(", each.test.as_ref()?.span(), ")"],
        )),
        // `a(), b();` becomes `a(); b();`.
        AstKind::ExpressionStatement(statement)
            if choices.if_statements
                && !choices.sequences
                && matches!(statement.expression, Expression::SequenceExpression(_)) =>
        {
            let Expression::SequenceExpression(list) = &statement.expression else { return None };
            let all: Pieces = list.expressions.iter().flat_map(|it| as_statement(it, view)).collect();
            Some((statement.span, if is_list(view.parent_kind(node)) { all } else { pieces!["{", all, "}"] }))
        }
        // `a && b();` becomes `if (a) b();`.
        AstKind::ExpressionStatement(statement) if choices.if_statements => {
            let code = as_statement(&statement.expression, view);
            // Elsewhere the new `if` could take an `else` that is not its own.
            let mut owners = view.semantic.nodes().ancestor_kinds(node).take_while(|&owner| !is_list(owner));
            let is_exposed = owners.any(|owner| {
                matches!(owner, AstKind::IfStatement(it) if it.alternate.as_ref().is_some_and(|other| other.span().start >= statement.span.end))
            });
            (!is_exposed).then_some((statement.span, code))
        }
        // `typeof a == "b"` becomes `typeof a === "b"`.
        AstKind::BinaryExpression(binary) if choices.strict_equality && binary.operator.is_equality() => {
            let is_type =
                matches!(&binary.left, Expression::UnaryExpression(it) if it.operator == UnaryOperator::Typeof);
            let operator = if binary.operator.as_str().starts_with('!') { "!==" } else { "===" };
            let is_same = is_type && crate::syntax::string_value(&binary.right).is_some();
            is_same.then(|| (binary.span, pieces!["(", enclosed(&binary.left), operator, enclosed(&binary.right), ")"]))
        }
        // `2 * a` becomes `a * 2`.
        AstKind::BinaryExpression(binary)
            if choices.constants_last
                && binary.left.is_number_literal()
                && is_among(binary.operator.as_str(), "* & | ^") =>
        {
            let is_short =
                !binary.right.is_number_literal() && !matches!(binary.right, Expression::BinaryExpression(_));
            is_short.then(|| {
                (binary.span, pieces!["(", enclosed(&binary.right), binary.operator.as_str(), binary.left.span(), ")"])
            })
        }
        // `window.innerWidth` becomes `innerWidth`.
        AstKind::StaticMemberExpression(member) if is_among(&member.property.name, IN_EVERY_WINDOW) => {
            let name = member.property.name;
            let is_bare = member.object.is_specific_id("window")
                && view.variable(&member.object).is_none()
                && view.prepared.platform == Platform::Browser
                && !view.hides_built_ins()
                && !view.is_deleted(node)
                && !view.is_written(node)
                && view.is_built_in("window")
                && view.is_built_in(&name)
                && view.scoping().find_binding(view.scope(node), name).is_none();
            is_bare.then(|| (member.span, pieces![name.as_str()]))
        }
        // `a > b` becomes `b < a`.
        AstKind::BinaryExpression(binary) if choices.less_than => {
            let operator = match binary.operator {
                BinaryOperator::GreaterThan => "<",
                BinaryOperator::GreaterEqualThan => "<=",
                _ => return None,
            };
            let [left, right] = [&binary.left, &binary.right].map(|operand| view.purity(operand.node_id()));
            let commutes = left.min(right) == Purity::Constant || left.max(right) <= Purity::Once;
            commutes
                .then(|| (binary.span, pieces!["(", enclosed(&binary.right), operator, enclosed(&binary.left), ")"]))
        }
        _ => None,
    }
}

fn as_statement(expression: &Expression<'_>, view: &View<'_>) -> Pieces {
    let branch = |expression: &Expression<'_>| match expression {
        Expression::SequenceExpression(list) if !view.choices.sequences => {
            pieces!["{", list.expressions.iter().flat_map(|it| as_statement(it, view)).collect::<Pieces>(), "}"]
        }
        _ => pieces![enclosed(expression), ";"],
    };
    match expression {
        Expression::LogicalExpression(both) if both.operator == LogicalOperator::And => {
            pieces!["if(", both.left.span(), ")", branch(&both.right)]
        }
        Expression::LogicalExpression(either) if either.operator == LogicalOperator::Or => {
            let test = match &either.left {
                Expression::BinaryExpression(it) if it.operator.is_equality() => {
                    let inverse = it.operator.equality_inverse_operator().unwrap_or(it.operator);
                    pieces![enclosed(&it.left), inverse.as_str(), enclosed(&it.right)]
                }
                other => pieces!["!", enclosed(other)],
            };
            pieces!["if(", test, ")", branch(&either.right)]
        }
        Expression::ConditionalExpression(choice) => {
            let otherwise = match &choice.alternate {
                Expression::SequenceExpression(_) => branch(&choice.alternate),
                other => as_statement(other, view),
            };
            pieces!["if(", choice.test.span(), ")", branch(&choice.consequent), "else ", otherwise]
        }
        _ => pieces![enclosed(expression), ";"],
    }
}

/// `Math.sin(a)` becomes `let { sin } = Math; sin(a)`.
fn destructure_math(view: &View<'_>, rewrite: &mut Rewrite) {
    let program = view.kind(NodeId::ROOT);
    let has_eval = view.scoping().root_scope_flags().contains_direct_eval();
    let is_safe = view.takes_declarations(program) && !has_eval && !view.escapes().has_functions_as_text;
    let Some(start) = start_of(program, 0).filter(|_| is_safe) else { return };
    let mut uses: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for (_, kind) in view.all() {
        view.math_member(kind).into_iter().for_each(|name| uses.entry(name).or_default().push(kind.span()));
    }
    uses.retain(|_, spans| spans.len() >= LEAST_MATH_USES);
    let variable = |name| view.placeholders().member("Math", name);
    if !uses.is_empty() {
        let members = with_commas(uses.keys().map(|&name| pieces![name, ":", variable(name).as_str()]));
        rewrite.insert(start, pieces!["let{", members, "}=Math;"]);
    }
    for (name, spans) in uses {
        spans.into_iter().for_each(|span| rewrite.replace(span, pieces![variable(name).as_str()]));
    }
}
