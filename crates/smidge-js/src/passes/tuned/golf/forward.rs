//! `let a = b * 2; f(); g(a)` becomes `f(); g(b * 2)`, if nothing in between bears on the value.

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use super::events::{Act, Events};
use crate::passes::tuned::rewrite::{Rewrite, pieces};
use crate::passes::tuned::view::{View, is_list};

/// Past this length a value that is used several times is never worth a try.
const LONGEST_COPIED: usize = 60;

pub(super) fn forward(view: &View<'_>, rewrite: &mut Rewrite) {
    let Some(events) = view.golfs("forwarding").then(|| movable_events(view)).flatten() else { return };
    // Code that holds a value that has moved must be looked at afresh.
    let (mut sources, mut targets): (Vec<Span>, Vec<Span>) = Default::default();
    for symbol in view.scoping().symbol_ids() {
        let AstKind::VariableDeclarator(variable) = view.kind(view.scoping().symbol_declaration(symbol)) else {
            continue;
        };
        let Some(value) = view.value(symbol) else { continue };
        let uses: Vec<Span> = view.uses(symbol).map(|user| view.span(user)).collect();
        if !targets.iter().any(|&it| variable.span.contains_inclusive(it))
            && !uses.iter().any(|&user| sources.iter().any(|it| it.contains_inclusive(user)))
            && let Some(by_rule) = is_worth_moving(symbol, value, &events)
            && view.decides("forward", symbol, by_rule)
        {
            uses.iter().for_each(|&user| rewrite.replace(user, pieces!["(0,(", view.span(value), "))"]));
            rewrite.replace(variable.span, pieces![variable.id.span(), "=0"]);
            sources.push(variable.span);
            targets.extend(uses);
        }
    }
}

/// `None` if the program may see in which order things fail.
pub(super) fn movable_events<'v, 'a>(view: &'v View<'a>) -> Option<Events<'v, 'a>> {
    let catches = view.effects().catches
        || view.all().any(|(_, kind)| matches!(kind, AstKind::TryStatement(_) | AstKind::ThrowStatement(_)));
    if catches { None } else { Events::of(view) }
}

/// Whether it may make the browser lay the page out, which starts transitions.
fn measures(value: NodeId, view: &View<'_>) -> bool {
    let is_browsers = |name: &str| view.effects().browser_members.has(name);
    view.tree(value).any(|(_, kind)| match kind {
        AstKind::StaticMemberExpression(it) => view.math_member(kind).is_none() && is_browsers(&it.property.name),
        AstKind::ComputedMemberExpression(_) => is_browsers(""),
        _ => false,
    })
}

/// `None` if it cannot move.
fn is_worth_moving(symbol: SymbolId, value: NodeId, events: &Events<'_, '_>) -> Option<bool> {
    let view = events.view;
    let (life, declaration) = (events.life(symbol)?, view.parent(value));
    let uses: Vec<NodeId> = view.uses(symbol).collect();
    let is_repeated = uses.iter().any(|&user| events.end_of_repeats(user, life.start).is_some());
    let is_copied = uses.len() > 1 || is_repeated;
    let acts = events.acts(value);
    let is_reading = acts.iter().all(|act: &Act| act.is_reading());
    let makes_object = view.tree(value).any(|(_, kind)| match kind {
        AstKind::CallExpression(call) => view.math_member(view.kind(call.callee.node_id())).is_none(),
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) | AstKind::RegExpLiteral(_) => true,
        AstKind::NewExpression(_) | AstKind::TaggedTemplateExpression(_) | AstKind::Class(_) => true,
        _ => kind.is_function_like(),
    });
    let is_possible = is_list(view.parent_kind(view.parent(declaration)))
        && uses.iter().all(|&user| !view.is_deleted(user) && view.can_move(value, user))
        && !(is_copied && (makes_object || !is_reading || view.length(value) > LONGEST_COPIED || view.is_hot(symbol)))
        && !(is_repeated && view.uses_context(declaration))
        && (is_reading && !measures(value, view) || events.run_together(declaration, *uses.first()?))
        && events.can_wait(&acts, life.frame, life.start, life.end);
    // A variable takes its value, two characters to set it, and one at each place.
    let is_shorter = view.length(value) * uses.len().checked_sub(1)? < 3 + uses.len();
    is_possible.then_some(is_shorter)
}
