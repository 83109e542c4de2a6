//! The bundler inlines an enum's members by its name alone, and so into whatever else in the file has that name.

use oxc::semantic::{Semantic, SymbolFlags};
use oxc::span::GetSpan;
use smidge_source::{Edit, Error, Mapped};

use crate::syntax::guard_statement;

/// `Color.Sky` becomes `(0, Color).Sky` wherever the name is not its enum's alone.
pub(super) fn edits(semantic: &Semantic<'_>, code: &Mapped) -> Result<Vec<Edit>, Error> {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let enums: Vec<_> = scoping.symbol_ids().filter(|&it| scoping.symbol_flags(it).is_enum()).collect();
    let mut edits = Vec::new();
    for symbol in scoping.symbol_ids() {
        let (name, flags) = (scoping.symbol_name(symbol), scoping.symbol_flags(symbol));
        let has_namesake = enums.iter().any(|&other| other != symbol && scoping.symbol_name(other) == name);
        if !has_namesake
            || !flags.is_value()
            || flags.intersects(SymbolFlags::ConstEnum | SymbolFlags::EnumMember | SymbolFlags::Import)
        {
            continue;
        }
        let is_exported = |node| nodes.ancestor_kinds(node).take(3).any(|it| it.is_module_declaration());
        let uses = || scoping.get_resolved_references(symbol).map(|it| nodes.get_node(it.node_id()));
        let mut places = uses().map(|it| it.id()).chain([scoping.symbol_declaration(symbol)]);
        if scoping.symbol_scope_id(symbol) == scoping.root_scope_id()
            && places.any(|it| is_exported(it) && !nodes.parent_kind(it).is_member_expression_kind())
        {
            let message = format!("an enum inside this file is named `{name}` too; rename one");
            return Err(code.error(scoping.symbol_span(symbol).start as usize, message));
        }
        for node in uses().filter(|it| nodes.parent_kind(it.id()).is_member_expression_kind()) {
            let [start, end] = [node.span().start, node.span().end].map(|it| it as usize);
            edits.extend([
                (start..start, format!("{}(0, ", guard_statement(node, semantic))),
                (end..end, ")".to_owned()),
            ]);
        }
    }
    Ok(edits)
}
