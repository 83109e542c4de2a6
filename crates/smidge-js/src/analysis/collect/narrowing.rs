//! Follows `typeof x == "number"`. Without that, a function like `vec2(numberOrVector)` would put vectors in every
//! variable that holds a number.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::{ScopeId, Scoping, SymbolId};
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};
use rustc_hash::FxHashSet;

use super::Collector;
use crate::analysis::graph::Var;
use crate::syntax::{string_value, symbol_of};

impl<'a> Collector<'_, 'a> {
    /// Collects the code that runs when `test` has had this `outcome`. What the test shows holds until the variable
    /// is assigned, or a loop or a function starts.
    pub(super) fn in_branch<T>(
        &mut self,
        test: &Expression<'a>,
        outcome: bool,
        gather: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(number) = self.shown_number(test, outcome) else { return gather(self) };
        self.numbers.push(number);
        let result = gather(self);
        self.numbers.retain(|&var| var != number);
        result
    }

    fn may_write_arguments(&self) -> bool {
        let (scoping, nodes) = (self.semantic.scoping(), self.semantic.nodes());
        scoping.root_unresolved_references().get("arguments").into_iter().flatten().any(|&it| {
            let node = scoping.get_reference(it).node_id();
            let is_read = !matches!(nodes.parent_kind(nodes.parent_id(node)), AstKind::AssignmentExpression(_));
            !(nodes.parent_kind(node).is_member_expression_kind() && is_read)
        })
    }

    fn shown_number(&mut self, test: &Expression<'a>, outcome: bool) -> Option<Var> {
        let Expression::BinaryExpression(comparison) = test else { return None };
        let is_equal = matches!(comparison.operator, BinaryOperator::Equality | BinaryOperator::StrictEquality);
        if !comparison.operator.is_equality() || is_equal != outcome {
            return None;
        }
        let (left, right) = (&comparison.left, &comparison.right);
        let (_, other) = [(left, right), (right, left)].into_iter().find(|it| string_value(it.0) == Some("number"))?;
        let Expression::UnaryExpression(unary) = other else { return None };
        let (UnaryOperator::Typeof, Expression::Identifier(name)) = (unary.operator, &unary.argument) else {
            return None;
        };
        let scoping = self.semantic.scoping();
        let symbol = symbol_of(name, scoping)?;
        let function = function_of(scoping.get_reference(name.reference_id()).scope_id(), scoping);
        let is_local = function != scoping.root_scope_id()
            && function == function_of(scoping.symbol_scope_id(symbol), scoping)
            && !self.shared_with_closures.contains(&symbol)
            && !self.blurred.contains(name.name.as_str())
            && self.with_objects.is_empty()
            // In sloppy code, that may assign to a parameter.
            && (scoping.scope_flags(function).is_strict_mode() || !self.may_write_arguments());
        is_local.then(|| self.variable(symbol))
    }
}

pub(super) fn assigned_in_closures(scoping: &Scoping) -> FxHashSet<SymbolId> {
    let is_shared = |&symbol: &SymbolId| {
        let mut writes = scoping.get_resolved_references(symbol).filter(|reference| reference.is_write());
        writes.any(|it| function_of(it.scope_id(), scoping) != function_of(scoping.symbol_scope_id(symbol), scoping))
    };
    scoping.symbol_ids().filter(is_shared).collect()
}

pub(super) fn function_of(scope: ScopeId, scoping: &Scoping) -> ScopeId {
    scoping.scope_ancestors(scope).find(|&scope| scoping.scope_flags(scope).is_var()).unwrap_or(scope)
}
