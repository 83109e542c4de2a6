//! Gives TypeScript's meaning to what a namespace exports, where oxc would not: an exported `let` is a member of the
//! namespace and nothing else, and each block of a namespace sees the exports of its other blocks.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{Declaration, ExportDeclaration, Statement, VariableDeclaration};
use oxc::semantic::{AstNode, ScopeId, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Error, Mapped};

use crate::syntax::{declared_names, range, symbol_of};

/// The names that each namespace exports, by its path from the inside out.
pub(crate) type Exports = BTreeMap<Vec<String>, BTreeSet<String>>;

fn path_of(scope: ScopeId, semantic: &Semantic<'_>) -> Vec<String> {
    let scoping = semantic.scoping();
    let owners = scoping.scope_ancestors(scope).map(|it| semantic.nodes().kind(scoping.get_node_id(it)));
    owners.filter_map(|it| Some(it.as_ts_namespace_declaration()?.id.name.to_string())).collect()
}

/// What namespaces export that makes code, each with its namespace's path.
fn exported<'a>(semantic: &Semantic<'a>) -> impl Iterator<Item = (Vec<String>, &'a ExportDeclaration<'a>)> {
    semantic.nodes().iter().filter_map(|node| {
        let AstKind::ExportDeclaration(export) = node.kind() else { return None };
        let mut around = semantic.nodes().ancestor_kinds(node.id());
        let is_ambient = around.any(|it| it.as_ts_namespace_declaration().is_some_and(|it| it.declare));
        let path = path_of(node.scope_id(), semantic);
        (!path.is_empty() && !export.declaration.declare() && !is_ambient).then_some((path, export))
    })
}

pub(crate) fn add_exports(semantic: &Semantic<'_>, code: &Mapped, exports: &mut Exports) -> Result<(), Error> {
    // `namespace A.B` exports `B` from `A`.
    for node in semantic.nodes().iter() {
        if let (AstKind::TSNamespaceDeclaration(inner), AstKind::TSNamespaceDeclaration(outer)) =
            (node.kind(), semantic.nodes().parent_kind(node.id()))
            && !outer.declare
        {
            exports.entry(path_of(outer.scope_id(), semantic)).or_default().insert(inner.id.name.to_string());
        }
    }
    for (path, export) in exported(semantic) {
        let names = exports.entry(path).or_default();
        match &export.declaration {
            Declaration::VariableDeclaration(it) => names.extend(declared_names(it).map(|name| name.name.to_string())),
            Declaration::TSNamespaceDeclaration(inner) => _ = names.insert(inner.id.name.to_string()),
            Declaration::TSEnumDeclaration(it) => {
                let is_first_in_block = semantic.scoping().symbol_span(it.id.symbol_id()) == it.id.span;
                if !names.insert(it.id.name.to_string()) && is_first_in_block && !it.r#const {
                    let message = "another block of the namespace has this name too; write the enum in one place";
                    return Err(code.error(it.id.span.start as usize, message));
                }
            }
            Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_) => {}
            other => names.extend(other.id().map(|name| name.name.to_string())),
        }
    }
    Ok(())
}

/// `exports` are those of all the scripts that share its globals, if there are others.
pub(crate) fn edits(semantic: &Semantic<'_>, code: &Mapped, mut exports: Exports) -> Result<Vec<Edit>, Error> {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    if exports.is_empty() {
        add_exports(semantic, code, &mut exports)?;
    }
    let (mut variables, mut edits) = (BTreeSet::<SymbolId>::new(), Vec::new());
    for (_, export) in exported(semantic) {
        if let Declaration::VariableDeclaration(declaration) = &export.declaration
            && !declaration.kind.is_const()
        {
            variables.extend(declared_names(declaration).map(|name| name.symbol_id()));
            edits.extend(as_assignments(export.span, declaration));
        }
    }

    // oxc drops an alias that its own file does not use, but in a script that is a global.
    for statement in nodes.program().body.iter().filter(|_| !semantic.source_type().is_module()) {
        if let Statement::TSImportEqualsDeclaration(alias) = statement {
            let written = alias.module_reference.span().source_text(&code.text);
            let path: Vec<String> = written.rsplit('.').map(|name| name.trim().to_owned()).collect();
            if exports.contains_key(&path) || exports.get(&path[1..]).is_some_and(|names| names.contains(&path[0])) {
                edits.push((alias.span.start as usize..alias.id.span.start as usize, "var ".to_owned()));
            }
        }
    }

    for node in nodes.iter().filter(|_| !exports.is_empty()) {
        let (name, symbol) = match node.kind() {
            AstKind::IdentifierReference(name) => (name.name.as_str(), symbol_of(name, scoping)),
            AstKind::BindingIdentifier(name) => (name.name.as_str(), Some(name.symbol_id())),
            _ => continue,
        };
        let home = symbol.map(|it| scoping.symbol_scope_id(it));
        let passed = scoping.scope_ancestors(node.scope_id()).take_while(|&scope| Some(scope) != home);
        let own = home.filter(|_| symbol.is_some_and(|it| variables.contains(&it)));
        let mut owners = passed.chain(own).filter_map(|scope| {
            let namespace = nodes.kind(scoping.get_node_id(scope)).as_ts_namespace_declaration()?;
            exports.get(&path_of(scope, semantic))?.contains(name).then_some(namespace)
        });
        let is_binding = matches!(node.kind(), AstKind::BindingIdentifier(_));
        let Some(namespace) = owners.next().filter(|_| !is_binding || own.is_some()) else { continue };
        let owner = namespace.id.name;
        if scoping.find_binding(node.scope_id(), owner) != Some(namespace.id.symbol_id()) {
            let message = format!("another `{owner}` hides the namespace that `{name}` belongs to here; rename one");
            return Err(code.error(node.span().start as usize, message));
        }
        let key = if is_shorthand(node, semantic) { format!("{name}: ") } else { String::new() };
        edits.push((range(node.span()), format!("{key}{owner}.{name}")));
    }
    Ok(edits)
}

/// `export let a: number = 1, b` becomes `void (a = 1, b)`.
fn as_assignments(export: Span, declaration: &VariableDeclaration<'_>) -> Vec<Edit> {
    let (Some(first), Some(last)) = (declaration.declarations.first(), declaration.declarations.last()) else {
        return Vec::new();
    };
    let types = declaration.declarations.iter().filter_map(|variable| {
        Some((variable.id.span().end as usize..variable.type_annotation.as_ref()?.span.end as usize, String::new()))
    });
    let (start, end) = (export.start as usize..first.span.start as usize, last.span.end as usize..export.end as usize);
    types.chain([(start, "void (".to_owned()), (end, ");".to_owned())]).collect()
}

/// Whether the name at `node` is also the key, as in `{ a }` and `{ a = 1 }`.
fn is_shorthand(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    semantic.nodes().ancestor_kinds(node.id()).take(2).any(|kind| {
        kind.span().start == node.span().start
            && match kind {
                AstKind::ObjectProperty(property) => property.shorthand,
                AstKind::BindingProperty(property) => property.shorthand,
                _ => matches!(kind, AstKind::AssignmentTargetPropertyIdentifier(_)),
            }
    })
}
