//! A library that looks for CommonJS finds none in a browser, and so must find none in the bundle.

use std::path::Path;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, ImportDeclarationSpecifier};
use oxc::semantic::{AstNode, NodeId, Semantic};
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Vfs, extension, is_among};

use crate::classic_text;
use crate::platform::Traits;
use crate::syntax::{range, string_value, variable_of};

const NAMES: [&str; 3] = ["module", "exports", "require"];
/// What Node and bundlers put on `module`.
const MODULE_MEMBERS: &str = "exports children filename hot id loaded parent path paths require";

pub(super) fn has_exports(semantic: &Semantic<'_>) -> bool {
    semantic.scoping().root_unresolved_references().keys().any(|name| ["module", "exports"].contains(&name.as_str()))
}

pub(super) fn is_test(kind: AstKind<'_>) -> bool {
    matches!(kind, AstKind::UnaryExpression(it) if it.operator.is_typeof()
        && NAMES.iter().any(|name| it.argument.is_specific_id(name)))
}

/// Hides its names from the bundler, in a module that tests for them or can do without.
pub(super) fn hidden(semantic: &Semantic<'_>) -> Vec<Edit> {
    let (nodes, scoping, mut edits) = (semantic.nodes(), semantic.scoping(), Vec::new());
    let free = scoping.root_unresolved_references().iter().filter(|(name, _)| NAMES.contains(&name.as_str()));
    let is_hidden =
        |name: &str| nodes.iter().any(|node| is_test(node.kind())) || name != "require" && !needs_commonjs(semantic);
    for (name, uses) in free.filter(|(name, _)| is_hidden(name)) {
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
    match node.kind() {
        AstKind::ImportDeclaration(import) => {
            let is_idle = |it: &ImportDeclarationSpecifier<'_>| {
                matches!(it, ImportDeclarationSpecifier::ImportNamespaceSpecifier(_))
                    && semantic.symbol_references(it.local().symbol_id()).next().is_none()
            };
            import.specifiers.iter().flatten().all(is_idle).then(|| import.source.value.as_str())
        }
        AstKind::ImportExpression(import) => string_value(&import.source).filter(|_| !takes_exports(node, semantic)),
        _ => None,
    }
}

/// Whether the module of an `import()` goes nowhere, as in `await Promise.all(names.map((name) => import(name)));`.
pub(super) fn is_dropped(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let passes_on = |kind: &AstKind<'_>| match kind {
        AstKind::CallExpression(call) => {
            let method = call.callee.as_member_expression().and_then(|it| it.static_property_name());
            method.is_some_and(|it| is_among(it, "all forEach map"))
        }
        _ => matches!(
            kind,
            AstKind::AwaitExpression(_) | AstKind::ArrowFunctionExpression(_) | AstKind::ParenthesizedExpression(_)
        ),
    };
    let end = semantic.nodes().ancestor_kinds(node.id()).find(|kind| !passes_on(kind));
    matches!(end, Some(AstKind::ExpressionStatement(_)))
}

/// Of an `import()`.
fn takes_exports(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let mut around =
        semantic.nodes().ancestor_kinds(node.id()).filter(|it| !matches!(it, AstKind::ParenthesizedExpression(_)));
    // A browser would give no exports, so code that plainly takes some was written for a bundler.
    match (around.next(), around.next()) {
        (Some(AstKind::AwaitExpression(_)), Some(user)) => {
            matches!(user, AstKind::VariableDeclarator(_) | AstKind::AssignmentExpression(_))
                || user.is_member_expression_kind()
        }
        (Some(AstKind::StaticMemberExpression(member)), Some(AstKind::CallExpression(call)))
            if member.property.name == "then" =>
        {
            call.arguments
                .first()
                .and_then(|it| it.as_expression())
                .is_some_and(|it| has_parameters(it, semantic, true))
        }
        _ => false,
    }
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

/// Whether it uses one of the names as CommonJS does, and outside any `try` or test by `typeof`.
fn needs_commonjs(semantic: &Semantic<'_>) -> bool {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    let tests = nodes.iter().filter(|it| matches!(it.kind(), AstKind::UnaryExpression(it) if it.operator.is_typeof()));
    let tests: Vec<Span> = tests.map(|it| it.span()).collect();
    let is_guard = |kind: AstKind<'_>| {
        let condition = match kind {
            AstKind::IfStatement(it) => &it.test,
            AstKind::ConditionalExpression(it) => &it.test,
            AstKind::LogicalExpression(it) => &it.left,
            _ => return matches!(kind, AstKind::TryStatement(_)),
        };
        tests.iter().any(|&test| condition.span().contains_inclusive(test))
    };
    let names_exports = nodes.iter().any(|node| match node.kind() {
        AstKind::IdentifierName(it) => it.name == "exports",
        AstKind::StringLiteral(it) => it.value == "exports",
        _ => false,
    });
    // A game may have a global of such a name itself.
    let is_games = |name: &str, node: NodeId| match (name, nodes.parent_kind(node)) {
        ("module", AstKind::StaticMemberExpression(member)) => !is_among(&member.property.name, MODULE_MEMBERS),
        ("module", _) => !names_exports,
        ("exports", AstKind::StaticMemberExpression(member)) => {
            Traits::of(&member.property.name).is_some()
                && !matches!(nodes.parent_kind(nodes.parent_id(node)), AstKind::AssignmentExpression(_))
        }
        _ => false,
    };
    let free = scoping.root_unresolved_references().iter().filter(|(name, _)| NAMES.contains(&name.as_str()));
    let mut uses =
        free.flat_map(|(name, uses)| uses.iter().map(move |&it| (name, scoping.get_reference(it).node_id())));
    uses.any(|(name, node)| !is_games(name, node) && !nodes.ancestor_kinds(node).any(is_guard))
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
        has_exports(semantic) && (kinds().any(is_test) || !needs_commonjs(semantic)) && !kinds().any(requires_package)
    };
    let library = || classic_text(vfs.text(file)?.text())?.study(looks_for_exports);
    extension(file) == "js" && library().unwrap_or(false)
}
