//! oxc's peephole compressor, told what it cannot see for itself.

use oxc::ast::ast::{ArrowFunctionExpression, Function, IdentifierReference, Statement};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::minifier::{CompressOptions, CompressOptionsKeepNames, Compressor};
use oxc::semantic::{NodeId, Reference, ScopeFlags, Scoping, SymbolId};

use super::Unit;
use super::pins::Pins;
use crate::front::random;
use crate::syntax;

const MAX_ROUNDS: u8 = 12;
const ANCHOR: &str = "__smidge_anchor";
const PIN: &str = "__smidge_pin";
const USES_PER_PIN: usize = 3;

pub(super) fn compress(unit: &mut Unit<'_>) {
    if unit.is_tall {
        return;
    }
    drop_parentheses(unit);
    let pinned = add_anchor(unit);
    let mut scoping = unit.scoping();
    let anchored = pinned.iter().flat_map(|&symbol| [symbol; USES_PER_PIN]).rev().collect();
    Preparation { pins: &unit.pins, scoping: &mut scoping, anchored }.visit_program(&mut unit.tree);

    let keeps_names = unit.pins.reads_function_names;
    let options = CompressOptions {
        sequences: unit.choices.sequences,
        join_vars: unit.choices.join_declarations,
        keep_names: CompressOptionsKeepNames { function: keeps_names, class: keeps_names },
        max_iterations: Some(MAX_ROUNDS),
        ..CompressOptions::smallest()
    };
    // To oxc, CommonJS is a sloppy script whose top level is private, which is what a closed page is.
    let script = unit.tree.source_type;
    unit.tree.source_type = script.with_commonjs(true);
    random::Rename { from: random::NAME, to: random::DISGUISE }.visit_program(&mut unit.tree);
    Compressor::new(unit.allocator).build_with_scoping(&mut unit.tree, scoping, options);
    random::Rename { from: random::DISGUISE, to: random::NAME }.visit_program(&mut unit.tree);
    unit.tree.source_type = script;
    unit.tree
        .body
        .retain(|statement| !matches!(statement, Statement::WithStatement(with) if with.object.is_specific_id(ANCHOR)));
}

/// oxc decides by references, so each pinned variable gets two reads and a write in a statement that oxc will
/// neither drop nor merge. [`Preparation`] binds them to the variables that this returns, whatever their scopes.
fn add_anchor(unit: &mut Unit<'_>) -> Vec<SymbolId> {
    let scoping = unit.scoping();
    let pinned: Vec<_> = scoping.symbol_ids().filter(|&symbol| unit.pins.keeps_declaration(symbol, &scoping)).collect();
    if !pinned.is_empty() {
        let uses = format!("{PIN},{PIN},{PIN}={ANCHOR},").repeat(pinned.len());
        let code = unit.allocator.alloc_str(&format!("with({ANCHOR}){ANCHOR}({uses})"));
        let statement = syntax::parse(unit.allocator, code, unit.tree.source_type).program.body.remove(0);
        unit.tree.body.insert(0, statement);
    }
    pinned
}

struct Preparation<'p> {
    pins: &'p Pins,
    scoping: &'p mut Scoping,
    /// The variables for the anchor's references, last first.
    anchored: Vec<SymbolId>,
}

impl<'a> VisitMut<'a> for Preparation<'_> {
    fn visit_identifier_reference(&mut self, name: &mut IdentifierReference<'a>) {
        let id = name.reference_id();
        if name.name == PIN
            && let Some(symbol) = self.anchored.pop()
        {
            self.scoping.get_reference_mut(id).set_symbol_id(symbol);
            self.scoping.add_resolved_reference(symbol, id);
        } else if self.pins.unsure_references.contains(&name.span.start)
            && let Some(symbol) = syntax::symbol_of(name, self.scoping)
        {
            // oxc assumes nothing about an unknown global: it may throw, and may have any value.
            let resolved = self.scoping.get_reference(id);
            let unresolved = Reference::new(NodeId::DUMMY, resolved.scope_id(), resolved.flags());
            name.set_reference_id(self.scoping.create_reference(unresolved));
            self.scoping.delete_resolved_reference(symbol, id);
        }
    }
}

/// The printer keeps parentheses around a function, as a hint to engines that costs two bytes.
pub(super) fn drop_parentheses(unit: &mut Unit<'_>) {
    Unhinter.visit_program(&mut unit.tree);
}

struct Unhinter;

impl<'a> VisitMut<'a> for Unhinter {
    fn visit_function(&mut self, function: &mut Function<'a>, flags: ScopeFlags) {
        function.pife = false;
        walk_mut::walk_function(self, function, flags);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &mut ArrowFunctionExpression<'a>) {
        arrow.pife = false;
        walk_mut::walk_arrow_function_expression(self, arrow);
    }
}
