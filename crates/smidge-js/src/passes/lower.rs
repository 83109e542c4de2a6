//! Rewrites a bundled module as a classic script, which `eval` can run and which works from `file://`.

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    Expression, ImportDeclaration, ImportDeclarationSpecifier as Specifier, VariableDeclaration, VariableDeclarator,
};
use oxc::codegen::CodegenOptions;
use oxc::semantic::{AstNode, Semantic};

use super::Surroundings;
use super::pins::Pins;
use crate::analysis::facts::Reach;
use crate::analysis::strict;
use crate::mapped::{Edit, Mapped};
use crate::syntax::{self, quoted, range};
use crate::{Error, Goal, Platform, Program};

/// What Node gives to a CommonJS file. A module is free to declare these names itself.
const COMMONJS_NAMES: [&str; 5] = ["require", "module", "exports", "__filename", "__dirname"];

pub(super) fn to_script(program: &Program, surroundings: &Surroundings) -> Result<Mapped, Error> {
    let renamed = (program.platform == Platform::Node).then(|| without_commonjs_names(&program.code)).transpose()?;
    let code = renamed.as_ref().unwrap_or(&program.code);
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let semantic = syntax::analyse(&tree);

    let mut script = Mapped::generated(if strict::depends_on_strict_mode(&semantic) { "\"use strict\";" } else { ";" });
    let facts = Reach::within(&semantic, surroundings).facts;
    let pins = Pins::of(&semantic, surroundings, Goal::Module);
    let scoping = semantic.scoping();
    // Top-level variables become globals. That is harmless only if they all get fresh names that nothing looks for.
    let has_kept_name =
        scoping.iter_bindings_in(scoping.root_scope_id()).any(|symbol| pins.keeps_name(symbol, scoping));
    let wrapper = match () {
        () if facts.top_level_await => Some("(async()=>{"),
        () if facts.dynamic || surroundings.open || has_kept_name => Some("(()=>{"),
        () => None,
    };
    script.push_generated(wrapper.unwrap_or_default());

    let mut edits = Vec::new();
    for node in semantic.nodes().iter() {
        match node.kind() {
            AstKind::ImportDeclaration(import) => {
                script.push_generated(&require(import));
                edits.push((range(import.span), ";".to_owned()));
            }
            AstKind::ExportNamedDeclaration(export) => edits.push((range(export.span), ";".to_owned())),
            AstKind::VariableDeclarator(variable) if pins.reads_function_names => {
                edits.extend(restore_class_name(variable, code, &semantic).into_iter().flatten());
            }
            AstKind::VariableDeclaration(declaration) if is_bundlers_var(declaration, node, code, &semantic) => {
                let start = declaration.span.start as usize;
                edits.push((start..start + "var".len(), "let".to_owned()));
            }
            AstKind::ImportMeta(_) => edits.push(import_meta(node, &semantic, program.platform)),
            _ => {}
        }
    }
    script.append(&code.edited(edits));
    script.push_generated(if wrapper.is_some() { "\n})()" } else { "" });
    Ok(script)
}

/// Whether it is the `var` that the bundler writes for a class, a default export or JSON. That may as well be a
/// `let` like its neighbours. Enums and helpers are calls, and need hoisting.
fn is_bundlers_var(
    declaration: &VariableDeclaration<'_>,
    node: &AstNode<'_>,
    code: &Mapped,
    semantic: &Semantic<'_>,
) -> bool {
    let ([variable], true) = (declaration.declarations.as_slice(), declaration.kind.is_var()) else { return false };
    let (Some(name), Some(value)) = (variable.id.get_binding_identifier(), &variable.init) else { return false };
    let origin = code.place(declaration.span.start as usize).map(|place| code.resolve(place));
    let written = origin.map_or("", |origin| &origin.source.text()[origin.offset..]);
    let was_var = written.trim_start_matches("export").trim_start().starts_with("var");
    matches!(semantic.nodes().parent_kind(node.id()), AstKind::Program(_))
        && !was_var
        && !matches!(value, Expression::CallExpression(_))
        && semantic.scoping().symbol_redeclarations(name.symbol_id()).is_empty()
}

/// Where two modules have a class `Orc`, the bundler calls one `Orc$1`. `var Orc$1 = class Orc {}` keeps its `name`.
fn restore_class_name(variable: &VariableDeclarator<'_>, code: &Mapped, semantic: &Semantic<'_>) -> Option<Vec<Edit>> {
    let Some(Expression::ClassExpression(class)) = &variable.init else { return None };
    let bundled_name = variable.id.get_identifier_name()?;
    let (name, _) = bundled_name.as_str().rsplit_once('$')?;
    let origin = code.resolve(code.place(variable.span.start as usize)?);
    let words = |text| str::split(text, |c| !oxc::syntax::identifier::is_identifier_part(c));
    let was_renamed = words(origin.source.text().get(origin.offset..)?).next() == Some(name);
    // Inside the class, the name must not already mean the other one.
    let is_free = !words(class.span.source_text(&code.text)).any(|word| word == name);
    if !was_renamed || !is_free {
        return None;
    }
    let Some(id) = &class.id else {
        let after_keyword = class.span.start as usize + "class".len();
        return Some(vec![(after_keyword..after_keyword, format!(" {name}"))]);
    };
    let uses = semantic.symbol_references(id.symbol_id()).map(|reference| semantic.reference_span(reference));
    (id.name == bundled_name).then(|| uses.chain([id.span]).map(|span| (range(span), name.to_owned())).collect())
}

fn without_commonjs_names(code: &Mapped) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let mut scoping = syntax::analyse(&tree).into_scoping();
    for symbol in scoping.symbol_ids().collect::<Vec<_>>() {
        if COMMONJS_NAMES.contains(&scoping.symbol_name(symbol)) {
            let name = format!("{}$own", scoping.symbol_name(symbol));
            scoping.set_symbol_name(symbol, name.as_str().into());
        }
    }
    Ok(syntax::print(code, &tree, CodegenOptions::default(), Some(scoping)))
}

/// `import fs, { open as begin } from "fs"` becomes `let fs = require("fs"), { "open": begin } = require("fs");`.
fn require(import: &ImportDeclaration<'_>) -> String {
    let module = format!("require({})", quoted(&import.source.value));
    let (mut patterns, mut members) = (Vec::new(), Vec::new());
    for specifier in import.specifiers.iter().flatten() {
        match specifier {
            Specifier::ImportSpecifier(named) if named.imported.name() != "default" => {
                members.push(format!("{}:{}", quoted(&named.imported.name()), named.local.name));
            }
            _ => patterns.push(specifier.local().name.to_string()),
        }
    }
    patterns.extend((!members.is_empty()).then(|| format!("{{{}}}", members.join(","))));
    if patterns.is_empty() {
        return format!("{module};");
    }
    patterns.iter().map(|pattern| format!("let {pattern}={module};")).collect()
}

fn import_meta(node: &AstNode<'_>, semantic: &Semantic<'_>, platform: Platform) -> Edit {
    let members: &[(&str, &str)] = match platform {
        Platform::Browser => &[("url", "document.baseURI")],
        Platform::Node => &[
            ("url", "require(\"url\").pathToFileURL(__filename).href"),
            ("filename", "__filename"),
            ("dirname", "__dirname"),
            ("main", "(require.main==module)"),
        ],
    };
    if let AstKind::StaticMemberExpression(member) = semantic.nodes().parent_kind(node.id())
        && let Some((_, value)) = members.iter().find(|(name, _)| member.property.name == *name)
    {
        return (range(member.span), (*value).to_owned());
    }
    let object: String = members.iter().map(|(name, value)| format!("{name}:{value},")).collect();
    (range(oxc::span::GetSpan::span(node)), format!("({{{object}}})"))
}
