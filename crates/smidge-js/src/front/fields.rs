//! Keeps the meaning of the fields that oxc moves into a TypeScript class's constructor.

use oxc::ast::AstKind;
use oxc::ast::ast::{Class, ClassElement, Function, PropertyDefinition};
use oxc::semantic::{AstNode, NodeId, Semantic};
use oxc::span::GetSpan;
use smidge_source::Edit;

use crate::syntax::symbol_of;

pub(crate) fn edits(semantic: &Semantic<'_>) -> Vec<Edit> {
    let classes = semantic.nodes().iter().filter_map(|node| node.kind().as_class());
    classes.flat_map(|class| idle_field(class, semantic).into_iter().chain(sheltered_values(class, semantic))).collect()
}

/// A value that uses a name which the constructor declares too gets a method of its own, out of that one's reach.
fn sheltered_values(class: &Class<'_>, semantic: &Semantic<'_>) -> Vec<Edit> {
    let Some(constructor) = constructors(class).last() else { return Vec::new() };
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let is_declared = |it: &AstNode<'_>| {
        it.kind()
            .as_identifier_reference()
            .is_some_and(|it| scoping.get_binding(constructor.scope_id(), it.name).is_some())
    };
    let mut edits = Vec::new();
    for (field, value) in fields(class).filter_map(|field| Some((field, field.value.as_ref()?))) {
        let inside = (value.node_id().index()..nodes.len()).map(|index| nodes.get_node(NodeId::from_usize(index)));
        let is_own = |it: &AstNode<'_>| {
            let symbol = it.kind().as_identifier_reference().and_then(|name| symbol_of(name, scoping));
            symbol.is_some_and(|it| value.span().contains_inclusive(scoping.symbol_span(it)))
        };
        if inside.take_while(|it| value.span().contains_inclusive(it.span())).any(|it| is_declared(it) && !is_own(it)) {
            edits.extend(into_method(field, semantic.source_text()).into_iter().flatten());
        }
    }
    edits
}

/// These replace the signs on either side of the value, so that they enclose what other edits add to it.
fn into_method(field: &PropertyDefinition<'_>, text: &str) -> Option<[Edit; 2]> {
    let name_end = field.type_annotation.as_ref().map_or(field.key.span(), |it| it.span).end as usize;
    let equals = name_end + text[name_end..].find('=')?;
    let end = field.span.end as usize - usize::from(field.span.source_text(text).ends_with(';'));
    let after = text[end..].chars().next()?;
    let opening = format!("= this.#value{equals}(); #value{equals}() {{ return (");
    Some([(equals..equals + 1, opening), (end..end + after.len_utf8(), format!(") }}{after}"))])
}

fn fields<'c, 'a>(class: &'c Class<'a>) -> impl Iterator<Item = &'c PropertyDefinition<'a>> + Clone {
    class.body.body.iter().filter_map(|element| match element {
        ClassElement::PropertyDefinition(field) => Some(&**field).filter(|it| !it.r#static && it.value.is_some()),
        _ => None,
    })
}

/// The overloads, and last the one with a body.
fn constructors<'c, 'a>(class: &'c Class<'a>) -> impl Iterator<Item = &'c Function<'a>> {
    class.body.body.iter().filter_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value),
        _ => None,
    })
}

/// TypeScript sets parameter properties ahead of private fields. oxc does so only in a class with a public field too,
/// so this gives it one that changes nothing.
fn idle_field(class: &Class<'_>, semantic: &Semantic<'_>) -> Option<Edit> {
    let fields = fields(class);
    let mut parameters = constructors(class).flat_map(|it| &it.params.items);
    let name = parameters.find(|it| it.has_modifier())?.pattern.get_binding_identifier()?.name;
    let uses_this = |field: &PropertyDefinition<'_>| {
        let mut uses = semantic.nodes().iter().filter(|it| matches!(it.kind(), AstKind::ThisExpression(_)));
        uses.any(|it| field.span.contains_inclusive(it.span()))
    };
    let start = class.body.span.start as usize + 1;
    let is_needed = fields.clone().all(|it| it.key.is_private_identifier()) && fields.clone().any(uses_this);
    is_needed.then(|| (start..start, format!("{name} = this.{name};")))
}
