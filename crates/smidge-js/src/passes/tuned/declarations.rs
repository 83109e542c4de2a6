//! The forms of declarations: one variable to each, and none at all where the source had none.

use oxc::ast::AstKind;
use oxc::ast::ast::{ClassElement, Statement, VariableDeclarator};
use oxc::semantic::NodeId;
use oxc::span::Span;
use smidge_source::Edit;

use super::rewrite::{Rewrite, pieces};
use super::view::{View, is_list};
use crate::Platform;
use crate::passes::choices::Keyword;
use crate::syntax::range;

/// `let a = 1, b = 2` becomes `let a = 1; let b = 2`, in which the model always knows what follows a semicolon.
pub(super) fn split(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all().filter(|_| view.choices.split_declarations) {
        let AstKind::VariableDeclaration(declaration) = kind else { continue };
        if !is_list(view.parent_kind(node)) && !matches!(view.parent_kind(node), AstKind::SwitchCase(_)) {
            continue;
        }
        let is_var = view.choices.keyword == Keyword::Var && super::keywords::can_be_var(node, declaration, view);
        let keyword = if is_var { "var" } else { declaration.kind.as_str() };
        for pair in declaration.declarations.windows(2).filter(|pair| pair.iter().any(|it| it.init.is_some())) {
            // A value may end in parentheses, but the comma is the last thing before the next name.
            rewrite.replace(Span::sized(pair[1].span.start - 1, 1), pieces![";", keyword, " "]);
        }
    }
}

/// The field of `class { a; }` goes if `a` is as undefined without it.
pub(super) fn drop_empty_fields(view: &View<'_>, rewrite: &mut Rewrite) {
    for (_, kind) in view.all() {
        let AstKind::Class(class) = kind else { continue };
        for element in &class.body.body {
            if let ClassElement::PropertyDefinition(field) = element
                && let Some(name) = field.key.static_name().filter(|_| field.value.is_none() && !field.r#static)
                && let Some(member) = view.members().get(&*name).filter(|_| view.marks().is_never_inherited(&name))
            {
                let inside = |node: &NodeId| class.span.contains_inclusive(view.span(*node));
                let is_in_constructor = |node: &NodeId| {
                    let function = view.accesses().owner(*node);
                    inside(node)
                        && view.parent_kind(function).as_method_definition().is_some_and(|it| it.kind.is_constructor())
                };
                // The parent's constructor may have given it a value.
                let is_first = class.heritage.is_none()
                    || member.definitions.len() == 1 && member.writes.iter().all(is_in_constructor);
                // So may the value of an earlier field.
                let mut earlier = view.tree(class.body.node_id()).filter_map(|(_, kind)| kind.as_property_definition());
                let is_reached = earlier.any(|it| it.span.end <= field.span.start && view.uses_context(it.node_id()));
                if is_first && !is_reached && member.definitions.iter().filter(|it| inside(it)).count() == 1 {
                    rewrite.replace(field.span, pieces![";"]);
                }
            }
        }
    }
}

/// A global that the source did not declare loses its declaration again. These edits come last, when no pass needs it.
pub(super) fn drop_implicit(view: &View<'_>) -> Vec<Edit> {
    let (program, escapes) = (view.semantic.nodes().program(), view.escapes());
    let is_unseen = !escapes.exposes_global_object && !escapes.has_functions_as_text && !view.effects().has_hooks;
    if !is_unseen || view.is_strict(NodeId::ROOT) || view.prepared.platform == Platform::Node {
        return Vec::new();
    }
    let can_go = |variable: &VariableDeclarator<'_>| {
        let Some(symbol) = variable.id.get_binding_identifier().filter(|_| variable.id.is_binding_identifier()) else {
            return false;
        };
        let symbol = symbol.symbol_id();
        variable.init.is_none()
            && escapes.undeclared.contains(view.name(symbol))
            && !view.uses(symbol).any(|user| view.is_written(user) && view.is_strict(user))
            && view.is_declared_once(symbol)
    };
    let mut edits = Vec::new();
    for statement in &program.body {
        let Statement::VariableDeclaration(declaration) = statement else { continue };
        let variables = &declaration.declarations;
        let going: Vec<bool> = variables.iter().map(can_go).collect();
        // One that stays keeps the commas in order.
        let Some(kept) = going.iter().position(|goes| !goes) else {
            edits.push((range(declaration.span), String::new()));
            continue;
        };
        for (index, variable) in variables.iter().enumerate().filter(|&(index, _)| going[index]) {
            let place = range(variable.span);
            let with_comma = if index < kept { place.start..place.end + 1 } else { place.start - 1..place.end };
            edits.push((with_comma, String::new()));
        }
    }
    edits
}
