//! `let a = 1` becomes `a = 1`, where one global can do for every instance of the variable.

use oxc::ast::AstKind;
use oxc::ast::ast::{VariableDeclarationKind as Keyword, VariableDeclarator};
use oxc::semantic::{NodeId, SymbolId};

use super::events::Events;
use crate::passes::tuned::rewrite::{Pieces, Rewrite, pieces, with_commas};
use crate::passes::tuned::view::{View, is_list};

/// Gives the names of the variables that are no longer declared.
pub(super) fn make(view: &View<'_>, rewrite: &mut Rewrite) -> Vec<String> {
    let mut names = Vec::new();
    if view.escapes().exposes_global_object || view.escapes().has_functions_as_text || !view.golfs("globals") {
        return names;
    }
    let (events, written) = (Events::of(view), Events::as_written(view));
    for (node, kind) in view.all() {
        let AstKind::VariableDeclaration(declaration) = kind else { continue };
        if declaration.kind != Keyword::Let || view.is_strict(node) {
            continue;
        }
        let place = view.parent_kind(node);
        let is_each = matches!(place, AstKind::ForInStatement(_) | AstKind::ForOfStatement(_));
        let is_zeroed = |variable: &VariableDeclarator<'_>| {
            let may_be_zero = |it| written.as_ref().is_some_and(|events| events.may_start_as_zero(it));
            let symbol = symbols(variable).next().filter(|_| variable.init.is_none() && is_list(place));
            symbol.is_some_and(|it| is_single(it, node, view) && may_be_zero(it) && view.decides("zero", it, false))
        };
        let goes = |variable: &VariableDeclarator<'_>| {
            let has_value = variable.init.is_some() || is_zeroed(variable);
            let is_set = |symbol| has_value || written.as_ref().is_some_and(|it| it.is_never_read_unset(symbol));
            let is_brief = |symbol| {
                events.as_ref().is_some_and(|it| it.life(symbol).is_some_and(|life| it.is_undisturbed(symbol, life)))
            };
            let can_go =
                |it| may_be_global(it, has_value, view) && (is_single(it, node, view) && is_set(it) || is_brief(it));
            symbols(variable).all(can_go) && symbols(variable).next().is_some_and(|it| view.decides("global", it, true))
        };
        let going: Vec<bool> = declaration.declarations.iter().map(goes).collect();
        if !going.contains(&true) || going.contains(&false) && !is_list(place) {
            continue;
        }
        let variables = || declaration.declarations.iter().zip(&going);
        let gone = variables().filter(|it| *it.1).flat_map(|(variable, _)| symbols(variable));
        names.extend(gone.map(|symbol| view.name(symbol).to_owned()));
        let spelt = |(variable, &goes): (&VariableDeclarator<'_>, &bool)| match goes {
            false => pieces!["let ", variable.span],
            true if is_each => pieces![variable.span],
            true if is_zeroed(variable) => pieces![variable.span, "=0"],
            true if variable.init.is_none() => pieces!["0"],
            true => pieces!["(", variable.span, ")"],
        };
        let code = match place {
            AstKind::ForStatement(_) => with_commas(variables().map(spelt)),
            _ if is_each => variables().flat_map(spelt).collect(),
            _ => {
                // One `let` serves all the variables that have no value yet.
                let (bare, others): (Vec<_>, Vec<_>) = variables().partition(|(it, goes)| !**goes && it.init.is_none());
                bare.into_iter().chain(others).flat_map(|it| pieces![spelt(it), ";"]).collect::<Pieces>()
            }
        };
        rewrite.replace(declaration.span, code);
    }
    names
}

fn symbols(variable: &VariableDeclarator<'_>) -> impl Iterator<Item = SymbolId> {
    variable.id.get_binding_identifiers().into_iter().map(|name| name.symbol_id())
}

/// Whether there is only ever one instance of the variable.
fn is_single(symbol: SymbolId, declaration: NodeId, view: &View<'_>) -> bool {
    // Each turn of a `for` loop copies the variables of its head, and a closure keeps the copy of its own turn.
    let is_copied = matches!(view.parent_kind(declaration), AstKind::ForStatement(_)) && view.is_captured(symbol);
    view.runs_once(declaration, view.scoping().root_scope_id()) && !is_copied && view.is_ready(symbol)
}

fn may_be_global(symbol: SymbolId, has_value: bool, view: &View<'_>) -> bool {
    // Strict code cannot make a global, and `delete` could take one away.
    let is_awkward = |user| view.is_deleted(user) || !has_value && view.is_strict(user);
    view.is_declared_once(symbol) && !view.is_hot(symbol) && !view.uses(symbol).any(is_awkward)
}
