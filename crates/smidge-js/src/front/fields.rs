//! TypeScript sets a class's parameter properties ahead of its private fields. oxc does so only if it has a public field too.

use oxc::ast::AstKind;
use oxc::ast::ast::{Class, ClassElement, PropertyDefinition};
use oxc::semantic::Semantic;
use oxc::span::GetSpan;
use smidge_source::Edit;

/// Gives such a class a public field that changes nothing.
pub(crate) fn edits(semantic: &Semantic<'_>) -> Vec<Edit> {
    let classes = semantic.nodes().iter().filter_map(|node| node.kind().as_class());
    classes.filter_map(|class| idle_field(class, semantic)).collect()
}

fn idle_field(class: &Class<'_>, semantic: &Semantic<'_>) -> Option<Edit> {
    let fields = class.body.body.iter().filter_map(|element| match element {
        ClassElement::PropertyDefinition(field) => Some(&**field).filter(|it| !it.r#static && it.value.is_some()),
        _ => None,
    });
    let mut parameters = class.body.body.iter().flat_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => &method.value.params.items[..],
        _ => &[],
    });
    let name = parameters.find(|it| it.has_modifier())?.pattern.get_binding_identifier()?.name;
    let uses_this = |field: &PropertyDefinition<'_>| {
        let mut uses = semantic.nodes().iter().filter(|it| matches!(it.kind(), AstKind::ThisExpression(_)));
        uses.any(|it| field.span.contains_inclusive(it.span()))
    };
    let start = class.body.span.start as usize + 1;
    let is_needed = fields.clone().all(|it| it.key.is_private_identifier()) && fields.clone().any(uses_this);
    is_needed.then(|| (start..start, format!("{name} = this.{name};")))
}
