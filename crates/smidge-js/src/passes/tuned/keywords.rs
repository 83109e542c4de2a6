//! Turns `var` into `let` and back, where that changes nothing.

use std::collections::BTreeMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{Statement, VariableDeclaration, VariableDeclarationKind};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use super::rewrite::{Rewrite, pieces};
use super::view::{View, is_list, is_top};
use crate::passes::choices::Keyword;
use crate::syntax::{declared_names, is_in_function};

fn symbols<'d>(declaration: &'d VariableDeclaration<'_>) -> impl Iterator<Item = SymbolId> + 'd {
    declared_names(declaration).map(|name| name.symbol_id())
}

fn declarations<'a>(
    view: &View<'a>,
    kind: VariableDeclarationKind,
) -> impl Iterator<Item = (NodeId, &'a VariableDeclaration<'a>)> {
    view.all().filter_map(move |(node, it)| match it {
        AstKind::VariableDeclaration(declaration) if declaration.kind == kind => Some((node, declaration)),
        _ => None,
    })
}

/// A `let` tells the other passes more, so they get one wherever they can.
pub(super) fn prefer_let(view: &View<'_>, rewrite: &mut Rewrite) {
    let all: Vec<_> = declarations(view, VariableDeclarationKind::Var).collect();
    let mut by_symbol: BTreeMap<SymbolId, Vec<usize>> = BTreeMap::new();
    for (index, (_, declaration)) in all.iter().enumerate() {
        symbols(declaration).for_each(|symbol| by_symbol.entry(symbol).or_default().push(index));
    }
    // A variable that must stay a `var` keeps all its declarations so, and with them their other variables.
    let mut pending: Vec<SymbolId> = by_symbol.keys().copied().filter(|&symbol| !can_be_let(symbol, view)).collect();
    let mut stays = vec![false; all.len()];
    while let Some(symbol) = pending.pop() {
        for index in by_symbol.remove(&symbol).unwrap_or_default() {
            if !std::mem::replace(&mut stays[index], true) {
                pending.extend(symbols(all[index].1));
            }
        }
    }
    // `if (a) var [] = b` has no variable to keep it a `var`.
    for ((_, declaration), _) in all.iter().zip(stays).filter(|((_, it), stays)| !stays && symbols(it).next().is_some())
    {
        rewrite.replace(Span::sized(declaration.span.start, 3), pieces!["let"]);
    }
}

fn can_be_let(symbol: SymbolId, view: &View<'_>) -> bool {
    let scoping = view.scoping();
    if view.is_pinned(symbol) {
        return false;
    }
    if view.is_declared_once(symbol) && view.is_ready(symbol) {
        return true;
    }
    // Otherwise each declaration must set it afresh for a block of its own, which holds the uses that follow.
    let mut regions: Vec<Span> = Vec::new();
    for node in scoping.symbol_declarations(symbol) {
        let AstKind::VariableDeclarator(variable) = view.kind(node) else { return false };
        let (block, reached) = (view.parent(view.parent(node)), regions.last().map_or(0, |region| region.end));
        let is_ahead_of = |body: &Statement<'_>| node < body.node_id();
        let start = match view.kind(block) {
            AstKind::ForInStatement(each) if is_ahead_of(&each.body) => each.body.span().start,
            AstKind::ForOfStatement(each) if is_ahead_of(&each.body) => each.body.span().start,
            AstKind::ForStatement(each) if is_ahead_of(&each.body) && variable.init.is_some() => variable.span.end,
            kind if is_list(kind) && variable.init.is_some() => variable.span.end,
            _ => return false,
        };
        if view.span(block).start < reached {
            return false;
        }
        regions.push(Span::new(start, view.span(block).end));
    }
    !view.is_captured(symbol)
        && view.uses(symbol).all(|user| {
            let region = regions.partition_point(|region| region.start <= view.span(user).start).checked_sub(1);
            region.is_some_and(|index| regions[index].contains_inclusive(view.span(user)))
        })
}

/// The chosen keyword, for the final text.
pub(super) fn prefer_var(view: &View<'_>, rewrite: &mut Rewrite) {
    let all = declarations(view, VariableDeclarationKind::Let);
    for (node, declaration) in all.filter(|_| view.choices.keyword == Keyword::Var) {
        if can_be_var(node, declaration, view) {
            rewrite.replace(Span::sized(declaration.span.start, 3), pieces!["var"]);
        }
    }
}

pub(super) fn can_be_var(node: NodeId, declaration: &VariableDeclaration<'_>, view: &View<'_>) -> bool {
    let place = view.parent_kind(node);
    let is_global = !is_in_function(view.scope(node), view.scoping());
    let is_head = matches!(place, AstKind::ForInStatement(_) | AstKind::ForOfStatement(_));
    // In a block it is bound anew each time: that must not show, in a closure or as a fresh `undefined`.
    let is_same = is_top(place)
        || (is_head || declaration.declarations.iter().all(|variable| variable.init.is_some()))
            && !symbols(declaration).any(|symbol| view.is_captured(symbol));
    is_same
        && declaration.kind == VariableDeclarationKind::Let
        && !(is_global && view.escapes().exposes_global_object)
        && symbols(declaration).all(|symbol| !view.is_pinned(symbol) && view.is_ready(symbol))
}
