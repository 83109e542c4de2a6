//! Checks one module, and edits what the bundler would get wrong.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, ImportDeclaration, ImportExpression, ImportSpecifier};
use oxc::semantic::Semantic;
use oxc::span::GetSpan;
use smidge_source::{Edit, Error, Mapped, extension};

use super::loader::{Loader, is_text};
use super::{branches, commonjs, computed, constants, evaluators, namesakes, receivers, urls};
use crate::front::{fields, namespaces};
use crate::platform::Traits;
use crate::script::is_declarations;
use crate::syntax::{self, quoted, range, string_value};
use crate::{Goal, Platform, Script};

/// With `is_forced` it is a module, whatever it says of CommonJS.
pub(super) fn prepare(script: &Script, path: &Path, is_forced: bool, loader: &Loader) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let is_declarations = is_declarations(path);
    let source_type = script.source_type(Goal::Module).with_commonjs(extension(path) == "cjs");
    let source_type = source_type.with_typescript_definition(is_declarations);
    syntax::parse_script(&allocator, script, source_type)?;

    let code = script.mapped();
    let tree = syntax::parse(&allocator, &code.text, source_type).program;
    let semantic = syntax::analyse(&tree);
    let mut edits = namespaces::edits(&semantic, &code, Default::default())?;
    if source_type.is_typescript() {
        // What an enum's value is written over needs no other edit.
        let values = constants::edits(&semantic, path, loader);
        edits.extend(loader.ambient.edits(&semantic));
        edits.extend(namesakes::edits(&semantic, &code)?);
        edits.retain(|(edited, _)| values.iter().all(|(value, _)| !value.contains(&edited.start)));
        edits.extend(values.into_iter().chain(fields::edits(&semantic)));
    }
    let is_entry = loader.entries.iter().any(|entry| Path::new(entry) == path);
    let is_module = tree.body.iter().any(|it| it.is_module_declaration());
    let is_commonjs = extension(path) == "cjs" || commonjs::has_exports(&semantic);
    if loader.options.platform == Platform::Browser && (is_forced || is_module || !is_commonjs) {
        edits.extend(commonjs::hidden(&semantic));
    }
    if !is_entry && !is_module {
        if !is_commonjs {
            loader.state().plain_scripts.insert(path.to_owned());
        }
        let start = tree.body.first().map_or(0, |it| it.span().start as usize);
        edits.extend(implicit_globals(&semantic).into_iter().map(|code| (start..start, code)));
    }
    let dead = LazyCell::new(|| branches::dead(&semantic, &loader.defines));
    for node in semantic.nodes().iter() {
        let is_top_level = node.scope_id() == semantic.scoping().root_scope_id();
        edits.extend(super::external::edits(node, &semantic, &code, loader)?);
        edits.extend(super::glob::edits(node, &semantic, &code, path, loader)?);
        edits.extend(receivers::mark(node, &semantic).into_iter().flatten());
        let is_tried = || semantic.nodes().ancestor_kinds(node.id()).any(|it| matches!(it, AstKind::TryStatement(_)));
        if commonjs::is_test(node.kind()) || loads_module(node.kind()) && is_tried() {
            loader.state().guarding.insert(path.to_owned());
        }
        if let Some(specifier) = commonjs::bare_import(node, &semantic) {
            loader.state().bare_imports.insert((path.to_owned(), specifier.to_owned()));
        }
        match node.kind() {
            AstKind::Hashbang(line) => edits.push((range(line.span), String::new())),
            // Without `declare`, it has values that the bundler can inline, also into other modules.
            AstKind::TSEnumDeclaration(declaration) if declaration.r#const && declaration.declare && is_top_level => {
                edits.push((declaration.span.start as usize..declaration.id.span.start as usize, "const enum ".into()));
            }
            AstKind::VariableDeclaration(declaration) if is_declarations && !declaration.declare && is_top_level => {
                let start = declaration.span.start as usize;
                edits.push((start..start, "declare ".into()));
            }
            // The bundler would wrap that module, and all that it imports, to run them on demand.
            kind if loads_module(kind) && branches::around(&dead, kind.span()).is_some() => {
                edits.push((range(kind.span()), "Object()".into()));
            }
            AstKind::ImportDeclaration(import) if let Some(edit) = typed_import(import) => edits.push(edit),
            // A shader has nothing to export but its text, whatever a project's own plugin calls that.
            AstKind::ImportDeclaration(import) if is_text(Path::new(import.source.value.as_str())) => {
                if let Some([oxc::ast::ast::ImportDeclarationSpecifier::ImportSpecifier(only)]) =
                    import.specifiers.as_ref().map(|it| &it[..])
                {
                    edits.push((range(only.span), format!("default as {}", only.local.name)));
                }
            }
            // Other bundlers let it pass if the module has no such export.
            AstKind::ImportSpecifier(import) if is_unused(import, &semantic, path) => {
                let rest = &code.text[import.span.end as usize..];
                if let Some(after) =
                    rest.trim_start().strip_prefix(',').or(rest.trim_start().starts_with('}').then_some(rest))
                {
                    edits.push((import.span.start as usize..code.text.len() - after.len(), String::new()));
                }
            }
            AstKind::ImportExpression(import) if let Some(edit) = typed_late_import(import) => edits.push(edit),
            AstKind::ImportExpression(import) => {
                edits.extend(computed::edits(node, import, &semantic, &code, path, is_module && !is_entry, loader));
            }
            _ => {}
        }
    }
    loader.state().evaluating.extend(evaluators::Scope::of(&semantic, &code).map(|it| (path.to_owned(), it)));
    if loader.options.platform == Platform::Browser {
        edits.extend(urls::edits(&semantic, &code, path, loader)?);
    }
    // What is put ahead of a name stays when the name is replaced.
    edits.sort_by_key(|(range, _)| !range.is_empty());
    Ok(code.edited(edits))
}

/// `with { type: "css" }` and `"text"` become the queries that give the same.
fn typed_import(import: &ImportDeclaration<'_>) -> Option<Edit> {
    let clause = import.with_clause.as_ref()?;
    let kind = clause.with_entries.iter().find(|it| it.key.as_arena_str() == "type")?.value.value.as_str();
    Some((range(import.source.span.merge(clause.span)), typed_specifier(&import.source.value, kind)?))
}

fn typed_late_import(import: &ImportExpression<'_>) -> Option<Edit> {
    fn member<'e, 'a>(object: &'e Expression<'a>, name: &str) -> Option<&'e Expression<'a>> {
        let Expression::ObjectExpression(object) = object.get_inner_expression() else { return None };
        let mut members = object.properties.iter().filter_map(|it| it.as_property());
        Some(&members.find(|it| it.key.is_specific_static_name(name))?.value)
    }
    let (options, specifier) = (import.options.as_ref()?, string_value(&import.source)?);
    let written = || string_value(member(member(options, "with")?, "type")?);
    // A browser imports a sheet with no other options.
    let kind = written().or((extension(specifier) == "css").then_some("css"))?;
    Some((range(import.source.span().merge(options.span())), typed_specifier(specifier, kind)?))
}

fn typed_specifier(specifier: &str, kind: &str) -> Option<String> {
    let query = match kind {
        "css" => "sheet",
        "text" => "raw",
        _ => return None,
    };
    Some(quoted(&format!("{specifier}?{query}")))
}

fn is_unused(import: &ImportSpecifier<'_>, semantic: &Semantic<'_>, path: &Path) -> bool {
    let scoping = semantic.scoping();
    let is_of_text = matches!(semantic.nodes().parent_kind(import.node_id()), AstKind::ImportDeclaration(it) if is_text(Path::new(it.source.value.as_str())));
    matches!(extension(path).as_str(), "js" | "mjs")
        && !is_of_text
        && !scoping.root_scope_flags().contains_direct_eval()
        && scoping.get_resolved_reference_ids(import.local.symbol_id()).is_empty()
}

fn loads_module(kind: AstKind<'_>) -> bool {
    matches!(kind, AstKind::ImportExpression(_))
        || matches!(kind, AstKind::CallExpression(call) if call.callee.is_specific_id("require"))
}

/// A plain script that is imported may assign to names that it never declares, as ZzFX does. The bundle is strict, so
/// each must exist first.
fn implicit_globals(semantic: &Semantic<'_>) -> BTreeSet<String> {
    let scoping = semantic.scoping();
    let assigned = scoping.root_unresolved_references().iter().filter(|(name, references)| {
        references.iter().any(|&it| scoping.get_reference(it).is_write())
            && !Traits::is_global(name.as_str())
            && name.as_str() != "exports"
    });
    assigned.map(|(name, _)| format!("globalThis.{name} ??= void 0;")).collect()
}
