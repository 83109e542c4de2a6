//! A rough view of a script that is not yet known to be part of a game: enough to suggest an entry and an order.
//! No rewrite rests on it.

use std::collections::{BTreeMap, BTreeSet};

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, MethodDefinitionKind};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::Error;

use crate::syntax::{self, callee_name, is_called, string_value, symbol_of};
use crate::{Goal, Script};

/// These keep the function that they are given for later.
const DEFERRING: [&str; 5] = ["addEventListener", "requestAnimationFrame", "setInterval", "setTimeout", "then"];

/// A global is written `name`, and a property `.name`.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub is_module: bool,
    /// It exports a value, and not just types.
    pub has_exports: bool,
    /// The specifiers that it imports or requires.
    pub imports: BTreeSet<String>,
    /// Its top-level names.
    pub declares: BTreeSet<String>,
    /// The globals and properties that it assigns while it loads.
    pub assigns: BTreeSet<String>,
    /// Every global that it names and does not declare.
    pub free: BTreeSet<String>,
    pub loading: Uses,
    /// What each function or method uses once it is called.
    pub bodies: BTreeMap<String, Uses>,
    pub comments: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Uses {
    pub names: BTreeSet<String>,
    /// Those of them that are called.
    pub calls: BTreeSet<String>,
}

impl Outline {
    pub fn of(script: &Script) -> Result<Self, Error> {
        let is_module = syntax::is_module(script)?;
        syntax::measure(script)?.run(|| {
            let allocator = Allocator::default();
            let goal = if is_module { Goal::Module } else { Goal::Classic };
            let parsed = syntax::parse(&allocator, script.text(), script.source_type(goal));
            let (tree, record) = (parsed.program, parsed.module_record);
            let exports = [&record.local_export_entries, &record.indirect_export_entries, &record.star_export_entries];
            let semantic = syntax::analyse(&tree);
            let scoping = semantic.scoping();
            let top_level = scoping.iter_bindings_in(scoping.root_scope_id());
            let mut outline = Self {
                is_module,
                has_exports: exports.into_iter().flatten().any(|export| !export.is_type),
                declares: top_level.map(|symbol| scoping.symbol_name(symbol).to_owned()).collect(),
                free: scoping.root_unresolved_references().keys().map(|name| name.to_string()).collect(),
                comments: tree.comments.iter().map(|it| it.span.source_text(script.text()).to_owned()).collect(),
                ..Self::default()
            };
            semantic.nodes().iter().for_each(|node| outline.add(node, &semantic));
            Ok(outline)
        })
    }

    fn add(&mut self, node: &AstNode<'_>, semantic: &Semantic<'_>) {
        let scoping = semantic.scoping();
        let is_global =
            |name| symbol_of(name, scoping).is_none_or(|it| scoping.symbol_scope_id(it) == scoping.root_scope_id());
        let name = match node.kind() {
            AstKind::IdentifierReference(name) if is_global(name) => name.name.to_string(),
            AstKind::StaticMemberExpression(member) => format!(".{}", member.property.name),
            kind => return self.imports.extend(specifier(kind).map(str::to_owned)),
        };
        let (owner, parent) = (owner(node, semantic), semantic.nodes().parent_kind(node.id()));
        if let AstKind::AssignmentExpression(assignment) = parent
            && assignment.operator.is_assign()
            && assignment.left.span() == node.span()
            && owner.is_none()
        {
            self.assigns.extend(assigned_name(&assignment.left));
            return;
        }
        if let AstKind::Class(class) = parent
            && let Some(id) = &class.id
        {
            self.bodies.entry(id.name.to_string()).or_default().calls.insert(name.clone());
        }
        let uses = owner.map_or(&mut self.loading, |owner| self.bodies.entry(owner).or_default());
        uses.calls.extend(is_called(node, semantic).then(|| name.clone()));
        uses.names.insert(name);
    }
}

fn specifier<'a>(kind: AstKind<'a>) -> Option<&'a str> {
    match kind {
        AstKind::ImportDeclaration(import) => Some(import.source.value.as_str()),
        AstKind::ExportFromDeclaration(export) => Some(export.source.value.as_str()),
        AstKind::ExportAllDeclaration(export) => Some(export.source.value.as_str()),
        AstKind::ImportExpression(import) => string_value(&import.source),
        AstKind::CallExpression(call) if call.callee.is_specific_id("require") => {
            string_value(call.arguments.first()?.as_expression()?)
        }
        _ => None,
    }
}

fn assigned_name(target: &AssignmentTarget<'_>) -> Option<String> {
    let Some(member) = target.as_member_expression() else { return Some(target.get_identifier_name()?.to_string()) };
    let is_window = ["window", "self", "globalThis"].iter().any(|name| member.object().is_specific_id(name));
    Some(format!("{}{}", if is_window { "" } else { "." }, member.static_property_name()?))
}

/// The name of the outermost function around `node` that does not run as the script loads; empty if it has none.
fn owner(node: &AstNode<'_>, semantic: &Semantic<'_>) -> Option<String> {
    let nodes = semantic.nodes();
    let class_name = |member: &AstNode<'_>| {
        let class = nodes.ancestors(member.id()).find(|it| matches!(it.kind(), AstKind::Class(_)));
        class.and_then(|class| name_of(class, semantic)).unwrap_or_default()
    };
    let owners = nodes.ancestors(node.id()).filter_map(|ancestor| match ancestor.kind() {
        AstKind::PropertyDefinition(field) if !field.r#static => Some(class_name(ancestor)),
        AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => match nodes.parent_kind(ancestor.id()) {
            AstKind::MethodDefinition(method) if method.kind == MethodDefinitionKind::Constructor => {
                Some(class_name(ancestor))
            }
            AstKind::CallExpression(call) => {
                callee_name(&call.callee).is_some_and(|name| DEFERRING.contains(&name)).then(String::new)
            }
            _ if is_called(ancestor, semantic) => None,
            _ => Some(name_of(ancestor, semantic).unwrap_or_default()),
        },
        _ => None,
    });
    owners.last()
}

fn name_of(node: &AstNode<'_>, semantic: &Semantic<'_>) -> Option<String> {
    match (semantic.nodes().parent_kind(node.id()), node.kind()) {
        (AstKind::VariableDeclarator(variable), _) => Some(variable.id.get_identifier_name()?.to_string()),
        (AstKind::AssignmentExpression(assignment), _) => assigned_name(&assignment.left),
        (AstKind::MethodDefinition(method), _) => Some(format!(".{}", method.key.static_name()?)),
        (AstKind::ObjectProperty(property), _) => Some(format!(".{}", property.key.static_name()?)),
        (_, AstKind::Function(function)) => Some(function.id.as_ref()?.name.to_string()),
        (_, AstKind::Class(class)) => Some(class.id.as_ref()?.name.to_string()),
        _ => None,
    }
}
