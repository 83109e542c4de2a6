//! A library that looks for CommonJS finds none in a browser, and so must find none in the bundle.

use std::path::Path;

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::{Edit, Vfs, extension};

use crate::classic_text;
use crate::syntax::{range, string_value, variable_of};

const NAMES: [&str; 3] = ["module", "exports", "require"];

pub(super) fn has_exports(semantic: &Semantic<'_>) -> bool {
    semantic.scoping().root_unresolved_references().keys().any(|name| ["module", "exports"].contains(&name.as_str()))
}

pub(super) fn is_test(kind: AstKind<'_>) -> bool {
    matches!(kind, AstKind::UnaryExpression(it) if it.operator.is_typeof()
        && NAMES.iter().any(|name| it.argument.is_specific_id(name)))
}

/// Hides its names from the bundler, in a module that tests for them.
pub(super) fn hidden(semantic: &Semantic<'_>) -> Vec<Edit> {
    let (nodes, scoping, mut edits) = (semantic.nodes(), semantic.scoping(), Vec::new());
    let free = scoping.root_unresolved_references().iter().filter(|(name, _)| NAMES.contains(&name.as_str()));
    for (name, uses) in free.filter(|_| nodes.iter().any(|node| is_test(node.kind()))) {
        for node in uses.iter().map(|&it| scoping.get_reference(it).node_id()) {
            let is_shorthand = matches!(nodes.parent_kind(node), AstKind::ObjectProperty(it) if it.shorthand);
            let key = if is_shorthand { format!("{name}:") } else { String::new() };
            edits.push((range(nodes.kind(node).span()), format!("{key}globalThis.{name}")));
        }
    }
    edits
}

/// The specifier of an import that is not seen to take anything from its module.
pub(super) fn bare_import<'a>(node: &AstNode<'a>, semantic: &Semantic<'a>) -> Option<&'a str> {
    let import = match node.kind() {
        AstKind::ImportDeclaration(import) => return import.specifiers.is_none().then(|| import.source.value.as_str()),
        AstKind::ImportExpression(import) => import,
        _ => return None,
    };
    let mut around =
        semantic.nodes().ancestor_kinds(node.id()).filter(|it| !matches!(it, AstKind::ParenthesizedExpression(_)));
    // A browser would give no exports, so code that plainly takes some was written for a bundler.
    let takes_exports = match (around.next()?, around.next()?) {
        (AstKind::AwaitExpression(_), user) => {
            matches!(user, AstKind::VariableDeclarator(_) | AstKind::AssignmentExpression(_))
                || user.is_member_expression_kind()
        }
        (AstKind::StaticMemberExpression(member), AstKind::CallExpression(call)) if member.property.name == "then" => {
            call.arguments
                .first()
                .and_then(|it| it.as_expression())
                .is_some_and(|it| has_parameters(it, semantic, true))
        }
        _ => false,
    };
    string_value(&import.source).filter(|_| !takes_exports)
}

/// Whether it is a function with parameters, or with `follows` a variable that starts as one.
fn has_parameters(callback: &Expression<'_>, semantic: &Semantic<'_>, follows: bool) -> bool {
    let symbol = variable_of(callback, semantic.scoping()).filter(|_| follows);
    match (callback, symbol.map(|it| semantic.symbol_declaration(it).kind())) {
        (Expression::ArrowFunctionExpression(function), _) => !function.params.is_empty(),
        (Expression::FunctionExpression(function), _) => !function.params.is_empty(),
        (_, Some(AstKind::Function(function))) => !function.params.is_empty(),
        (_, Some(AstKind::VariableDeclarator(it))) => {
            it.init.as_ref().is_some_and(|it| has_parameters(it, semantic, false))
        }
        _ => false,
    }
}

/// Whether a file makes a global unless it finds CommonJS. One that requires an installed package
/// is a plug-in for that package.
pub(super) fn makes_global(file: &Path, vfs: &Vfs) -> bool {
    let requires_package = |kind: AstKind<'_>| {
        let AstKind::CallExpression(call) = kind else { return false };
        let name = call.arguments.first().and_then(|it| string_value(it.as_expression()?));
        name.filter(|name| call.callee.is_specific_id("require") && !name.starts_with('.'))
            .is_some_and(|name| file.ancestors().any(|folder| vfs.exists(&folder.join("node_modules").join(name))))
    };
    let looks_for_exports = |semantic: &Semantic<'_>| {
        let kinds = || semantic.nodes().iter().map(|node| node.kind());
        has_exports(semantic) && kinds().any(is_test) && !kinds().any(requires_package)
    };
    let library = || classic_text(vfs.text(file)?.text())?.study(looks_for_exports);
    extension(file) == "js" && library().unwrap_or(false)
}
