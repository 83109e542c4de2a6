//! The names by which one script may meet another.

use std::collections::BTreeSet;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{Reference, SemanticBuilder, SymbolFlags};
use oxc::span::SourceType;

use crate::evaluator::NestingCheck;

#[derive(Default)]
pub struct Names {
    /// The globals that it uses or declares with `var`.
    pub globals: BTreeSet<String>,
    /// Those to which it gives a value of its own.
    pub assigned: BTreeSet<String>,
    /// What it declares at its top with `let`, `const` or `class`.
    pub lexical: BTreeSet<String>,
    /// What it declares anywhere.
    pub declared: BTreeSet<String>,
    pub is_strict: bool,
}

impl Names {
    /// Empty for code that cannot be parsed, of which the build will complain.
    pub fn of(code: &str, is_shallow: NestingCheck) -> Self {
        let mut names = Self::default();
        if !is_shallow(code) {
            return names;
        }
        let allocator = Allocator::default();
        // An event handler may return.
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let tree = Parser::new(&allocator, code, SourceType::unambiguous()).with_options(options).parse().program;
        let semantic = SemanticBuilder::new().with_build_nodes(true).build(&tree).semantic;
        let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
        let assigns = |reference: &Reference| {
            reference.is_write()
                && match nodes.parent_kind(reference.node_id()) {
                    AstKind::AssignmentExpression(assignment) => assignment.operator.is_assign(),
                    parent => !matches!(parent, AstKind::UpdateExpression(_)),
                }
        };
        let mut add_global = |name: &str, is_assigned: bool| {
            names.globals.insert(name.to_owned());
            names.assigned.extend(is_assigned.then(|| name.to_owned()));
        };
        for (name, references) in scoping.root_unresolved_references() {
            add_global(name, references.iter().any(|&id| assigns(scoping.get_reference(id))));
        }
        for symbol in scoping.symbol_ids() {
            let (name, flags) = (scoping.symbol_name(symbol), scoping.symbol_flags(symbol));
            names.declared.insert(name.to_owned());
            if scoping.symbol_scope_id(symbol) != scoping.root_scope_id() {
                continue;
            }
            if flags.intersects(SymbolFlags::BlockScopedVariable | SymbolFlags::Class) {
                names.lexical.insert(name.to_owned());
            } else {
                let is_bare = matches!(semantic.symbol_declaration(symbol).kind(),
                    AstKind::VariableDeclarator(declarator) if declarator.init.is_none());
                add_global(name, !is_bare || scoping.get_resolved_references(symbol).any(assigns));
            }
        }
        names.is_strict = tree.has_use_strict_directive();
        names
    }

    pub fn add(&mut self, other: Self) {
        self.globals.extend(other.globals);
        self.assigned.extend(other.assigned);
        self.lexical.extend(other.lexical);
        self.declared.extend(other.declared);
        self.is_strict |= other.is_strict;
    }
}
