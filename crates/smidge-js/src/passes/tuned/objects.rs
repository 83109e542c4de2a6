//! Splits an object that is only used member by member: `let a = { b: 1 }; f(a.b)` becomes `let a_b = 1; f(a_b)`.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, ObjectExpression, ObjectProperty, ObjectPropertyKind, PropertyKey, PropertyKind};
use oxc::semantic::{NodeId, SymbolId};

use super::rewrite::{Rewrite, enclosed, pieces, with_commas};
use super::view::View;
use crate::passes::choices::Objects;

pub(super) fn split(view: &View<'_>, rewrite: &mut Rewrite) {
    for symbol in view.scoping().symbol_ids().filter(|_| view.choices.objects != Objects::Whole) {
        if let Some(node) = view.value(symbol)
            && let AstKind::ObjectExpression(object) = view.kind(node)
            && view.takes_declarations(view.parent_kind(view.parent(view.parent(node))))
        {
            split_one(symbol, object, view, rewrite);
        }
    }
}

fn split_one<'a>(
    symbol: SymbolId,
    object: &'a ObjectExpression<'a>,
    view: &View<'a>,
    rewrite: &mut Rewrite,
) -> Option<()> {
    let members: Vec<_> =
        object.properties.iter().map(|property| plain_member(property, view)).collect::<Option<_>>()?;
    let by_key: BTreeMap<&str, &ObjectProperty<'_>> = members.iter().copied().collect();
    let access = |user: NodeId| match view.parent_kind(user) {
        AstKind::StaticMemberExpression(member) if !member.optional && !view.is_deleted(view.parent(user)) => {
            let key = member.property.name.as_str();
            by_key.contains_key(key).then_some((view.parent(user), key))
        }
        _ => None,
    };
    let accesses: Vec<_> = view.uses(symbol).map(access).collect::<Option<_>>()?;
    if accesses.is_empty() || by_key.len() < members.len() {
        return None;
    }

    let written: BTreeSet<_> = accesses.iter().filter(|it| view.is_written(it.0)).map(|it| it.1).collect();
    // The other variables of its list may keep that from becoming `let`.
    if !written.is_empty() && view.scoping().symbol_flags(symbol).is_const_variable() {
        return None;
    }
    for &(node, key) in &accesses {
        // A call would lose its `this`, and any other use of a function could read its `name`.
        let value = view.kind(by_key[key].value.node_id());
        let is_callable = value.is_function_like() && !written.contains(key);
        if view.is_callee(node) != is_callable
            || matches!(view.parent_kind(node), AstKind::AssignmentExpression(it) if it.right.is_anonymous_function_definition())
        {
            return None;
        }
    }
    if !view.decides("split", symbol, written.is_empty() || view.choices.objects == Objects::Split) {
        return None;
    }

    let name = |key| view.placeholders().member(view.name(symbol), key);
    let declarators = members.iter().map(|&(key, property)| {
        let value = match &property.value {
            Expression::FunctionExpression(method) if property.method => {
                let keyword = if method.generator { "function*" } else { "function" };
                pieces![if method.r#async { "async " } else { "" }, keyword, method.span]
            }
            value => enclosed(value),
        };
        pieces![name(key).as_str(), "=", value]
    });
    rewrite.replace(view.span(view.scoping().symbol_declaration(symbol)), with_commas(declarators));
    accesses.iter().for_each(|&(node, key)| rewrite.replace(view.span(node), pieces![name(key).as_str()]));
    Some(())
}

fn plain_member<'a>(
    property: &'a ObjectPropertyKind<'a>,
    view: &View<'a>,
) -> Option<(&'a str, &'a ObjectProperty<'a>)> {
    let ObjectPropertyKind::ObjectProperty(property) = property else { return None };
    let PropertyKey::StaticIdentifier(key) = &property.key else { return None };
    let is_bound = match &property.value {
        Expression::FunctionExpression(function) => view.uses_context(function.node_id()),
        value => matches!(value, Expression::ClassExpression(_)),
    };
    (property.kind == PropertyKind::Init && key.name != "__proto__" && !is_bound)
        .then_some((key.name.as_str(), property))
}
