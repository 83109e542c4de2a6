//! Writes the values of constants and aliases where they are used. The compressor then drops their declarations.

use oxc::ast::AstKind;
use oxc::ast::ast::{BindingPattern, PropertyKey, VariableDeclarator};
use oxc::semantic::{NodeId, SymbolId};

use super::effects::Purity;
use super::rewrite::{Piece, Pieces, Rewrite, pieces, with_commas};
use super::view::{View, is_list};
use crate::passes::choices::MathMembers;
use crate::syntax::this_owner;

/// Past this length a value that is used twice is never worth a try.
const LONGEST_TRIED: usize = 60;

pub(super) fn inline(view: &View<'_>, rewrite: &mut Rewrite) {
    for symbol in view.scoping().symbol_ids() {
        let node = view.scoping().symbol_declaration(symbol);
        // `let a = class b { f() { b } }` needs only one name.
        if let AstKind::Class(class) = view.kind(node)
            && let Some(holder) = view.holder(node).filter(|&holder| holder != symbol && view.choices.aliases)
            && class.heritage.is_none()
            && super::timeline::is_inert(class)
            && view.is_fixed(symbol)
        {
            view.uses(symbol).for_each(|user| rewrite.replace(view.span(user), pieces![view.name(holder)]));
        }
        let AstKind::VariableDeclarator(variable) = view.kind(node) else { continue };
        if is_list(view.parent_kind(view.parent(node)))
            && view.use_count(symbol) > 0
            && view.is_fixed(symbol)
            && !view.uses(symbol).any(|user| view.is_deleted(user))
            && let Some(value) = value(symbol, variable, view)
        {
            view.uses(symbol).for_each(|user| rewrite.replace(view.span(user), pieces!["(", value.clone(), ")"]));
        }
    }
}

fn value<'a>(symbol: SymbolId, variable: &VariableDeclarator<'a>, view: &View<'a>) -> Option<Pieces> {
    let inlines_math = view.choices.math == MathMembers::Spelled;
    let Some(value) = &variable.init else {
        // `let a; f(a)` becomes `f(void 0)`. A `var` at the top of a script may start with a value.
        let is_global = view.scoping().symbol_scope_id(symbol) == view.scoping().root_scope_id();
        let is_var = view.scoping().symbol_flags(symbol).is_function_scoped_declaration();
        return (!(is_global && is_var) && view.choices.constant_length > 0).then(|| pieces!["void 0"]);
    };
    let node = value.node_id();
    // `let { min } = Math; min(a, b)` becomes `Math.min(a, b)`.
    if let BindingPattern::ObjectPattern(pattern) = &variable.id {
        let is_own =
            |it: &BindingPattern<'_>| it.get_binding_identifier().is_some_and(|name| name.symbol_id() == symbol);
        let property = pattern.properties.iter().find(|property| is_own(&property.value))?;
        let PropertyKey::StaticIdentifier(key) = &property.key else { return None };
        let is_math = value.is_specific_id("Math") && !matches!(property.value, BindingPattern::AssignmentPattern(_));
        return (is_math && inlines_math && view.is_plain_math(&key.name)).then(|| pieces!["Math.", key.name.as_str()]);
    }
    let (uses, length) = (view.use_count(symbol), || view.length(node));
    let is_inlined = variable.id.is_binding_identifier()
        && match (view.kind(node), view.purity(node)) {
            // `let a = b; f(a)` becomes `f(b)`.
            (_, Purity::Fixed) => view.choices.aliases,
            (AstKind::ThisExpression(_), _) => view.choices.aliases && shares_this(symbol, node, view),
            (_, Purity::Constant) if view.choices.constant_length > 0 => {
                uses == 1
                    || length() <= LONGEST_TRIED
                        && view.decides("constant", symbol, length() <= usize::from(view.choices.constant_length))
            }
            (kind, _) => view.math_member(kind).is_some() && (inlines_math || uses == 1),
        };
    is_inlined.then(|| vec![Piece::Verbatim(view.span(node))])
}

/// Whether `this` is the same at every use of `symbol` as it is at `node`.
fn shares_this(symbol: SymbolId, node: NodeId, view: &View<'_>) -> bool {
    let owner = |node| this_owner(view.semantic.nodes().get_node(node), &view.semantic);
    let own = owner(node);
    matches!(own.kind(), AstKind::Function(_)) && view.uses(symbol).all(|user| owner(user).id() == own.id())
}

/// `let { min: a, PI: b } = Math` goes once nothing uses it, which the compressor cannot tell.
pub(super) fn drop_unused_math(view: &View<'_>, rewrite: &mut Rewrite) {
    for (_, kind) in view.all() {
        if let AstKind::VariableDeclarator(variable) = kind
            && let BindingPattern::ObjectPattern(pattern) = &variable.id
            && variable.init.as_ref().is_some_and(|value| value.is_specific_id("Math"))
            && pattern.rest.is_none()
        {
            let members = pattern.properties.iter().map(|property| match (&property.key, &property.value) {
                (PropertyKey::StaticIdentifier(key), BindingPattern::BindingIdentifier(name)) => {
                    let symbol = name.symbol_id();
                    let is_used = view.use_count(symbol) > 0 || view.is_pinned(symbol);
                    let is_kept = is_used || !view.is_plain_math(&key.name) && key.name != "random";
                    Some((is_kept, name.span, key.name.as_str()))
                }
                _ => None,
            });
            let Some(members) = members.collect::<Option<Vec<_>>>() else { continue };
            let kept = members.iter().filter(|(is_kept, ..)| *is_kept);
            match (kept.clone().count(), members.first()) {
                (count, _) if count == members.len() => {}
                (0, Some(&(_, name, _))) => rewrite.replace(variable.span, pieces![name, "=0"]),
                (1, _) => kept.for_each(|&(_, name, key)| rewrite.replace(variable.span, pieces![name, "=Math.", key])),
                _ => {
                    let list = with_commas(kept.map(|&(_, name, key)| pieces![key, ":", name]));
                    rewrite.replace(variable.span, pieces!["{", list, "}=Math"]);
                }
            }
        }
    }
}
