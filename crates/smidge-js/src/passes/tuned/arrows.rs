//! Writes functions as arrows or methods, where they have no use for a `this` or a `prototype` of their own.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, Function, PropertyKind};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use super::rewrite::{Pieces, Rewrite, pieces};
use super::view::{View, is_list, start_of};
use crate::passes::choices::Functions;

pub(super) fn convert(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all().filter(|_| view.choices.functions != Functions::AsWritten) {
        let AstKind::Function(function) = kind else { continue };
        let mut names = function.params.items.iter().flat_map(|parameter| parameter.pattern.get_binding_identifiers());
        if function.generator
            || view.callable(node).is_some_and(|it| it.names_itself)
            || !names.all(|name| view.scoping().symbol_redeclarations(name.symbol_id()).is_empty())
        {
            continue;
        }
        if function.is_declaration() {
            declaration(node, function, view, rewrite);
        } else {
            expression(node, function, view, rewrite);
        }
    }
}

fn arrow(function: &Function<'_>) -> Pieces {
    let body = Span::new(function.params.span.end, function.span.end);
    pieces![if function.r#async { "async" } else { "" }, function.params.span, "=>", body]
}

/// Whether nothing can tell that the function which `user` gives is no constructor.
fn is_never_constructed(user: NodeId, view: &View<'_>) -> bool {
    match view.parent_kind(user) {
        _ if view.is_callee(user) || view.is_callback(user) => true,
        AstKind::StaticMemberExpression(member) => match member.property.name.as_str() {
            "call" | "apply" => true,
            "bind" => !view.habits().constructs_values,
            _ => false,
        },
        AstKind::NewExpression(new) if new.callee.node_id() == user => false,
        AstKind::LogicalExpression(_) | AstKind::ConditionalExpression(_) => {
            is_never_constructed(view.parent(user), view)
        }
        AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier().is_some_and(|name| {
            let is_direct = matches!(view.kind(user), AstKind::Function(_));
            !view.is_pinned(name.symbol_id())
                && if is_direct {
                    view.uses(name.symbol_id()).all(|it| is_never_constructed(it, view))
                } else {
                    !view.habits().constructs_values
                }
        }),
        AstKind::CallExpression(call) if call.callee.is_specific_id("String") => false,
        // It may be turned into text there.
        AstKind::BinaryExpression(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::ComputedMemberExpression(_)
        | AstKind::Class(_) => false,
        _ => !view.habits().constructs_values,
    }
}

/// `function f() {}` becomes `let f = () => {}`, and moves up if something may use it earlier.
fn declaration(node: NodeId, function: &Function<'_>, view: &View<'_>, rewrite: &mut Rewrite) {
    let (Some(name), list) = (&function.id, view.parent_kind(node)) else { return };
    let symbol = name.symbol_id();
    let is_convertible = is_list(list)
        && view.is_declared_once(symbol)
        && !view.uses_context(node)
        && view.uses(symbol).all(|user| view.is_written(user) || is_never_constructed(user, view));
    if !is_convertible {
        return;
    }
    let code = pieces!["let ", name.span, "=", arrow(function), ";"];
    let first_use = view.timeline().earliest[symbol.index()];
    if first_use >= function.span.end {
        rewrite.replace(function.span, code);
    } else if let Some(start) = start_of(list, first_use) {
        rewrite.insert(start, code);
        rewrite.replace(function.span, pieces![";"]);
    }
}

fn expression(node: NodeId, function: &Function<'_>, view: &View<'_>, rewrite: &mut Rewrite) {
    match view.parent_kind(node) {
        AstKind::MethodDefinition(_) => {}
        // `{ a: function () {} }` becomes `{ a() {} }`.
        AstKind::ObjectProperty(property) => {
            let is_plain = property.kind == PropertyKind::Init && !property.method && !property.computed;
            if is_plain
                && !function.r#async
                && !property.key.is_specific_static_name("__proto__")
                && !view.habits().constructs_values
            {
                rewrite.replace(
                    property.span,
                    pieces![property.key.span(), Span::new(function.params.span.start, function.span.end)],
                );
            }
        }
        // `function () {}.bind(this)` becomes `() => {}`.
        AstKind::StaticMemberExpression(member) if member.property.name == "bind" => {
            if let Some(call) = view.call_of(view.parent(node))
                && matches!(call.arguments[..], [Expression::ThisExpression(_)])
                && !call.is_new
                && !view.uses_arguments(node)
                && is_never_constructed(view.parent(view.parent(node)), view)
            {
                rewrite.replace(call.span, pieces!["(", arrow(function), ")"]);
            }
        }
        _ => {
            if !view.uses_context(node) && is_never_constructed(node, view) {
                rewrite.replace(function.span, pieces!["(", arrow(function), ")"]);
            }
        }
    }
}
