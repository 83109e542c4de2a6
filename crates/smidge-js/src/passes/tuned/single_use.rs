//! Moves a function, class or literal that is used once to where it is used.

use std::collections::BTreeMap;

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::GetSpan;

use super::blocks::names_keyword;
use super::effects::Purity;
use super::rewrite::{Rewrite, moved, pieces};
use super::timeline::is_inert;
use super::view::View;
use crate::syntax::callee_name;

/// How many moves may land inside each other in one round, so that a long chain of calls cannot nest too deeply.
const MOST_NESTED: usize = 12;

struct Move {
    value: NodeId,
    declaration: NodeId,
    user: NodeId,
}

pub(super) fn inline(view: &View<'_>, rewrite: &mut Rewrite) {
    let symbols = view.scoping().symbol_ids().filter(|&symbol| view.choices.single_uses && view.use_count(symbol) == 1);
    let moves: BTreeMap<NodeId, Move> =
        symbols.filter_map(|symbol| plan(symbol, view)).map(|it| (it.value, it)).collect();
    let around = |node| view.semantic.nodes().ancestor_ids(node).find_map(|ancestor| moves.get(&ancestor));
    for step in moves.values() {
        let hosts = || std::iter::successors(around(step.user), |host| around(host.user));
        if hosts().nth(MOST_NESTED).is_some() || !hosts().all(|host| view.can_move(step.value, host.user)) {
            continue;
        }
        let value = view.span(step.value);
        let copy = if step.declaration == step.value { moved(value) } else { pieces![value] };
        rewrite.replace(view.span(step.user), pieces!["(", copy, ")"]);
        match view.kind(step.declaration) {
            AstKind::VariableDeclarator(variable) => rewrite.replace(variable.span, pieces![variable.id.span(), "=0"]),
            _ => rewrite.replace(value, pieces![";"]),
        }
    }
}

fn plan(symbol: SymbolId, view: &View<'_>) -> Option<Move> {
    let (value, user) = (view.value(symbol)?, view.uses(symbol).next()?);
    let runs_once = view.runs_once(user, view.scoping().symbol_scope_id(symbol));
    let is_movable = match view.kind(value) {
        AstKind::Class(class) => {
            let parent = class.heritage.as_ref().map(|parent| parent.expression.node_id());
            runs_once && is_inert(class) && parent.is_none_or(|parent| view.purity(parent) == Purity::Fixed)
        }
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) => {
            view.is_plain_literal(value) && (runs_once || is_lookup(value, user, view))
        }
        _ => view.callable(value).is_some_and(|function| {
            // Each evaluation makes a new function, which only a caller does not notice.
            let is_listener = matches!(view.parent_kind(user), AstKind::CallExpression(call)
                if callee_name(&call.callee).is_some_and(|name| name.ends_with("Listener")));
            let is_called = matches!(view.parent_kind(user), AstKind::CallExpression(_))
                && (view.is_callee(user) || view.is_callback(user) && !is_listener);
            // A generator's objects inherit from its own `prototype`.
            let is_generator = matches!(view.kind(value), AstKind::Function(it) if it.generator);
            (runs_once || is_called && !is_generator && !function.names_itself && !view.uses_arguments(value))
                && !(function.is_arrow && view.uses_context(value))
        }),
    };
    let is_safe = is_movable
        && !view.span(value).contains_inclusive(view.span(user))
        && !view.is_deleted(user)
        && !names_keyword(value, view)
        && view.can_move(value, user);
    let declaration = view.scoping().symbol_declaration(symbol);
    (is_safe && view.decides("move", symbol, true)).then_some(Move { value, declaration, user })
}

/// Whether `user` only reads a primitive out of a table that is small enough to make again each time.
fn is_lookup(table: NodeId, user: NodeId, view: &View<'_>) -> bool {
    const MOST_NODES: usize = 40;
    let is_container = |kind| matches!(kind, AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_));
    let member = view.parent(user);
    matches!(view.kind(member), AstKind::ComputedMemberExpression(it) if it.object.node_id() == user)
        && !view.is_written(member)
        && !view.is_callee(member)
        && view.tree(table).count() <= MOST_NODES
        && !view.tree(table).skip(1).any(|(_, kind)| is_container(kind))
}
