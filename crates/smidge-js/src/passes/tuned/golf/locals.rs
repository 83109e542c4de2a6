//! Does with fewer `let`s for the variables that must stay local: `let a = f(); g(a); let b = h()` becomes
//! `let a = f(); g(a); a = h()`.

use std::collections::BTreeMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{Statement, VariableDeclaration, VariableDeclarationKind as Keyword};
use oxc::semantic::{NodeId, SymbolId};

use super::events::Events;
use super::lives::Life;
use crate::passes::tuned::rewrite::{Rewrite, pieces, with_commas};
use crate::passes::tuned::view::{View, is_list, is_top};
use crate::syntax::{declared_names, statements_of};

pub(super) fn share(view: &View<'_>, rewrite: &mut Rewrite) {
    let Some(events) = view.golfs("locals").then(|| Events::as_written(view)).flatten() else { return };
    // The variables that keep their declarations, each with the time from which it is free.
    let mut hosts: BTreeMap<SymbolId, u32> = BTreeMap::new();
    let mut kept: Vec<(NodeId, &VariableDeclaration<'_>)> = Vec::new();
    let life_of = |symbol| Some((symbol, private_life(symbol, &events)?));
    for (node, kind) in view.all() {
        let declaration = match kind {
            AstKind::FormalParameter(it) if !view.names_arguments(owner(node, view)) => {
                let lives = it.pattern.get_binding_identifier().and_then(|name| life_of(name.symbol_id()));
                hosts.extend(lives.map(|(symbol, life)| (symbol, life.end)));
                continue;
            }
            AstKind::VariableDeclaration(it) if it.kind == Keyword::Let && is_entered_first(node, view) => it,
            _ => continue,
        };
        let lives: Vec<_> = declared_names(declaration).map(|name| life_of(name.symbol_id())).collect();
        let movable = lives.iter().copied().collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
        let reaches = |other: NodeId| {
            owner(other, view) == owner(node, view)
                && view.span(other).end <= declaration.span.start
                && view.scoping().scope_ancestors(view.scope(node)).any(|scope| scope == view.scope(other))
        };
        let (mut taken, mut renamed, mut hoisted) = (hosts.clone(), Vec::new(), Vec::new());
        for &(symbol, life) in movable.iter().flatten() {
            let is_free = |(host, end): &(&SymbolId, &mut u32)| {
                **end < life.start && reaches(view.scoping().symbol_declaration(**host))
            };
            match taken.iter_mut().rfind(is_free) {
                Some((&host, end)) => {
                    *end = life.end;
                    renamed.push((symbol, host));
                }
                None => hoisted.push((symbol, life)),
            }
        }
        let home = kept.iter().rfind(|(other, _)| reaches(*other));
        let by_rule = hoisted.is_empty() || hoisted.len() == 1 && is_cause_of_braces(node, view);
        let goes = movable
            .is_some_and(|all| (hoisted.is_empty() || home.is_some()) && view.decides("share", all[0].0, by_rule));
        if !goes {
            hosts.extend(lives.into_iter().flatten().map(|(symbol, life)| (symbol, life.end)));
            kept.push((node, declaration));
            continue;
        }
        hosts = taken;
        for (symbol, host) in renamed {
            let places = view.uses(symbol).map(|user| view.span(user)).chain([view.scoping().symbol_span(symbol)]);
            places.for_each(|place| rewrite.replace(place, pieces![view.name(host)]));
        }
        for ((symbol, _), (_, home)) in hoisted.into_iter().zip(home.into_iter().cycle()) {
            rewrite.insert(home.declarations[0].span.start, pieces![view.name(symbol), ","]);
        }
        let values = declaration.declarations.iter().filter(|it| it.init.is_some());
        let values = with_commas(values.map(|it| pieces!["(", it.span, ")"]));
        rewrite.replace(declaration.span, pieces![values, if is_list(view.parent_kind(node)) { ";" } else { "" }]);
    }
}

/// That of a variable which only its own function's plain code uses.
fn private_life(symbol: SymbolId, events: &Events<'_, '_>) -> Option<Life> {
    let view = events.view;
    let is_private = view.is_declared_once(symbol)
        && view.placeholders().is_variable(view.name(symbol))
        && !view.is_captured(symbol)
        && !view.uses(symbol).any(|user| view.is_deleted(user));
    events.life(symbol).filter(|_| is_private)
}

/// The function, the static block or the program that `node` is part of.
fn owner(node: NodeId, view: &View<'_>) -> NodeId {
    let is_owner = |&it: &NodeId| view.kind(it).is_function_like() || matches!(view.kind(it), AstKind::StaticBlock(_));
    view.semantic.nodes().ancestor_ids(node).find(is_owner).unwrap_or(NodeId::ROOT)
}

/// Whether a declaration has run before any later code of its scope does. A `switch` may jump over one.
fn is_entered_first(declaration: NodeId, view: &View<'_>) -> bool {
    let place = view.parent_kind(declaration);
    is_list(place) || matches!(place, AstKind::ForStatement(_))
}

fn is_cause_of_braces(declaration: NodeId, view: &View<'_>) -> bool {
    let list = view.parent_kind(declaration);
    is_list(list)
        && !is_top(list)
        && statements_of(list)
            .iter()
            .all(|it| it.node_id() == declaration || matches!(it, Statement::ExpressionStatement(_)))
}
