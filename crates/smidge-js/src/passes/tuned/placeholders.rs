//! Gives every variable a name that no other has, so that code can move without a name changing its meaning.
//!
//! Each placeholder has a label that outlives edits to the source, under which its choices are kept.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::semantic::{Scoping, Semantic, SymbolId};
use oxc::span::GetSpan;
use smidge_source::{Mapped, file_name};

use crate::passes::escapes::Escapes;
use crate::passes::properties::unused_prefix;

#[derive(Debug)]
pub(super) struct Placeholders {
    prefix: String,
    labels: Vec<String>,
}

impl Placeholders {
    /// Also gives the scopes with the new names, for the printer, and lets those names escape as the old ones did.
    pub fn give(semantic: Semantic<'_>, code: &Mapped, escapes: &mut Escapes) -> (Self, Scoping) {
        let mut placeholders =
            Self { prefix: unused_prefix("$v$", std::iter::once(code.text.as_str())), labels: Vec::new() };
        let mut counts: HashMap<String, usize> = HashMap::new();
        let symbols: Vec<SymbolId> =
            semantic.scoping().symbol_ids().filter(|&symbol| !escapes.keeps_name(symbol, semantic.scoping())).collect();
        for &symbol in &symbols {
            let label = label(symbol, &semantic, code);
            let count = counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
            let label = if *count == 1 { label } else { format!("{label}#{count}") };
            placeholders.labels.push(label);
        }
        let mut scoping = semantic.into_scoping();
        for (index, &symbol) in symbols.iter().enumerate() {
            let name = format!("{}{index}", placeholders.prefix);
            if escapes.keeps_declaration(symbol, &scoping) {
                escapes.opaque.insert(name.clone());
            }
            if escapes.undeclared.contains(scoping.symbol_name(symbol)) {
                escapes.undeclared.insert(name.clone());
            }
            scoping.set_symbol_name(symbol, name.as_str().into());
        }
        (placeholders, scoping)
    }

    pub fn is_variable(&self, name: &str) -> bool {
        name.starts_with(&self.prefix)
    }

    /// The placeholder of a variable that stands for a member of `object`: a placeholder too, or a built-in object.
    pub fn member(&self, object: &str, key: &str) -> String {
        format!("{}{}_{key}", self.prefix, object.strip_prefix(&self.prefix).unwrap_or(object))
    }

    pub fn label(&self, name: &str) -> String {
        let rest = name.strip_prefix(&self.prefix).unwrap_or(name);
        let (index, member) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
        let known = index.parse().ok().and_then(|index: usize| self.labels.get(index));
        format!("{}{}", known.map_or(index, String::as_str), member.replacen('_', ".", 1))
    }
}

/// `game.js:update.speed`: the file, the nearest named function or method, and the variable.
fn label(symbol: SymbolId, semantic: &Semantic<'_>, code: &Mapped) -> String {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let origin = code.origin(scoping.symbol_span(symbol).start as usize);
    let file = origin.map(|origin| file_name(origin.source.path())).unwrap_or_default();
    let owner = scoping.scope_ancestors(scoping.symbol_scope_id(symbol)).find_map(|scope| {
        let node = scoping.get_node_id(scope);
        let key = match (nodes.kind(node), nodes.parent_kind(node)) {
            (AstKind::Function(function), _) if function.id.is_some() => function.id.as_ref()?.span,
            (_, AstKind::VariableDeclarator(variable)) => variable.id.get_binding_identifier()?.span,
            (_, AstKind::MethodDefinition(method)) => method.key.span(),
            (_, AstKind::ObjectProperty(property)) => property.key.span(),
            _ => return None,
        };
        // The span still covers the name as it was written, whatever a pass has made of it.
        code.text.get(crate::syntax::range(key)).filter(|name| name.len() < 60)
    });
    let owner = owner.map(|owner| format!("{owner}.")).unwrap_or_default();
    format!("{file}:{owner}{}", scoping.symbol_name(symbol))
}
