//! Names the functions of an original file, so that costs can be summed by function.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::AssignmentTarget;
use oxc::semantic::{AstNode, Semantic};
use oxc::span::{GetSpan, Span};

use crate::{Goal, Script, syntax};

/// A named function, method or class of an original file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    /// `update`, or `Player.update` for a method.
    pub name: String,
    /// Its bytes in the source's text.
    pub range: Range<usize>,
}

/// Lists them by their start, outer ones first. A text that is not JavaScript or TypeScript has none.
pub fn functions(script: &Script) -> Vec<Function> {
    list(script, name)
}

/// The same for whatever `name` gives a name and an extent.
pub(super) fn list(script: &Script, name: fn(&AstNode<'_>, &Semantic<'_>) -> Option<(String, Span)>) -> Vec<Function> {
    let list = || {
        let allocator = Allocator::default();
        let parse = |goal| syntax::parse_script(&allocator, script, script.source_type(goal));
        let tree = parse(Goal::Module).or_else(|_| parse(Goal::Classic))?;
        let semantic = syntax::analyse(&tree);
        let base = script.range.start;
        let named = semantic.nodes().iter().filter_map(|node| name(node, &semantic));
        Ok(named
            .map(|(name, span)| Function { name, range: base + span.start as usize..base + span.end as usize })
            .collect())
    };
    let mut functions: Vec<Function> = syntax::measure(script).and_then(|depth| depth.run(list)).unwrap_or_default();
    functions.sort_by_key(|function| (function.range.start, std::cmp::Reverse(function.range.end)));
    functions
}

/// The name of a function or class, and its extent together with whatever names it.
pub(super) fn name(node: &AstNode<'_>, semantic: &Semantic<'_>) -> Option<(String, Span)> {
    let own = match node.kind() {
        AstKind::Function(function) if function.body.is_some() => function.id.as_ref(),
        AstKind::Class(class) => class.id.as_ref(),
        AstKind::ArrowFunctionExpression(_) => None,
        _ => return None,
    };
    if let Some(id) = own {
        return Some((id.name.to_string(), node.span()));
    }
    let nodes = semantic.nodes();
    let parent = nodes.parent_node(node.id());
    let member = |key: Option<std::borrow::Cow<'_, str>>, owner: &AstNode<'_>| {
        let owner = match (owner.kind(), nodes.parent_kind(owner.id())) {
            (AstKind::Class(_), _) => name(owner, semantic).map(|(name, _)| name),
            (_, AstKind::VariableDeclarator(variable)) => {
                variable.id.get_identifier_name().map(|name| name.to_string())
            }
            _ => None,
        };
        key.map(|key| owner.map_or(key.to_string(), |owner| format!("{owner}.{key}")))
    };
    let class = || nodes.parent_node(nodes.parent_id(parent.id()));
    let name = match parent.kind() {
        AstKind::VariableDeclarator(variable) => variable.id.get_identifier_name()?.to_string(),
        AstKind::MethodDefinition(method) => member(method.key.name(), class())?,
        AstKind::PropertyDefinition(property) => member(property.key.name(), class())?,
        AstKind::ObjectProperty(property) => member(property.key.name(), nodes.parent_node(parent.id()))?,
        AstKind::AssignmentExpression(assignment) => match &assignment.left {
            AssignmentTarget::AssignmentTargetIdentifier(variable) => variable.name.to_string(),
            AssignmentTarget::StaticMemberExpression(target) => {
                target.span.source_text(semantic.source_text()).replace(".prototype.", ".")
            }
            _ => return None,
        },
        AstKind::ExportDefaultDeclaration(_) => "default".to_owned(),
        _ => return None,
    };
    Some((name, parent.span()))
}
