//! Which function a call runs, and when each function may run.

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, CallExpression, Expression};
use oxc::semantic::{NodeId, SymbolId};
use smidge_source::is_among;

use crate::passes::tuned::view::{View, is_list};
use crate::platform::methods::{INPUT, ITERATING, TIMERS};

/// What is done with a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Called,
    /// It is handed to one of [`ITERATING`].
    Iterated,
    Timer,
    /// It runs on input, while no other code does.
    Handler,
    Unknown,
}

/// Which argument of one of [`ITERATING`] is its callback.
pub(super) fn callback_place(method: &str) -> usize {
    usize::from(method == "from" || method.starts_with("replace"))
}

pub(super) struct Calls<'v, 'a> {
    pub view: &'v View<'a>,
    /// For each variable, the function that it always holds.
    held: Vec<Option<NodeId>>,
}

impl<'v, 'a> Calls<'v, 'a> {
    pub fn of(view: &'v View<'a>) -> Self {
        let mut calls = Self { view, held: Vec::new() };
        calls.held = view.scoping().symbol_ids().map(|symbol| calls.only_function_of(symbol)).collect();
        calls
    }

    fn only_function_of(&self, symbol: SymbolId) -> Option<NodeId> {
        let (view, declaration) = (self.view, self.view.scoping().symbol_declaration(symbol));
        let mut writes = view.uses(symbol).filter(|&user| view.is_written(user));
        let value = match (view.kind(declaration), writes.next(), writes.next()) {
            _ if !view.is_declared_once(symbol) => return None,
            (_, Some(write), None) if view.is_implicit(symbol) => view.parent(write),
            (AstKind::Function(it), None, _) if it.is_declaration() && is_list(view.parent_kind(declaration)) => {
                declaration
            }
            (AstKind::VariableDeclarator(it), None, _) if it.id.is_binding_identifier() => it.init.as_ref()?.node_id(),
            _ => return None,
        };
        let value = view.assigned_value(value);
        view.kind(value).is_function_like().then_some(value)
    }

    /// The function that the expression surely is.
    pub fn target(&self, expression: &Expression<'a>) -> Option<NodeId> {
        match expression {
            Expression::Identifier(name) => self.held[self.view.symbol(name)?.index()],
            Expression::AssignmentExpression(it) if it.operator.is_assign() => self.target(&it.right),
            _ => expression.is_function().then(|| expression.node_id()),
        }
    }

    pub fn iterates(&self, call: &CallExpression<'a>) -> bool {
        call.callee.is_member_expression()
            && !self.view.effects().has_iterators
            && self.view.built_in(&call.callee).is_some_and(|name| is_among(name, ITERATING))
    }

    /// Each place that the function gets to, and what is done with it there.
    pub fn roles(&self, function: NodeId) -> Vec<(NodeId, Role)> {
        let (view, mut roles) = (self.view, Vec::new());
        let holders = view.scoping().symbol_ids().filter(|symbol| self.held[symbol.index()] == Some(function));
        let mut places: Vec<NodeId> = holders.flat_map(|it| view.uses(it)).filter(|&it| !view.is_written(it)).collect();
        match view.kind(function) {
            _ if view.uses_arguments(function) => return vec![(function, Role::Unknown)],
            AstKind::Function(it) if it.is_declaration() && self.held.contains(&Some(function)) => {}
            _ if view.callable(function).is_none_or(|it| it.names_itself) => {
                return vec![(function, Role::Unknown)];
            }
            _ => places.push(function),
        }
        let is_holder = |symbol: Option<SymbolId>| symbol.is_some_and(|it| self.held[it.index()] == Some(function));
        while let Some(place) = places.pop() {
            let role = match view.parent_kind(place) {
                _ if view.is_discarded(place) => continue,
                AstKind::VariableDeclarator(it)
                    if is_holder(it.id.get_binding_identifier().map(|it| it.symbol_id())) =>
                {
                    continue;
                }
                AstKind::AssignmentExpression(it) if it.operator.is_assign() => {
                    places.push(view.parent(place));
                    match &it.left {
                        AssignmentTarget::AssignmentTargetIdentifier(name) if is_holder(view.symbol(name)) => continue,
                        target => self.handler(view.handler(target).and_then(|name| name.strip_prefix("on"))),
                    }
                }
                AstKind::CallExpression(call) if call.callee.node_id() == place => Role::Called,
                AstKind::CallExpression(call) => self.role_of_argument(call, place),
                _ => Role::Unknown,
            };
            roles.push((place, role));
        }
        roles
    }

    fn role_of_argument(&self, call: &CallExpression<'a>, place: NodeId) -> Role {
        let index = call.arguments.iter().position(|it| it.node_id() == place);
        match (self.view.built_in(&call.callee), index) {
            (Some(name), Some(index)) if self.iterates(call) && index == callback_place(name) => Role::Iterated,
            (Some(name), Some(0)) if is_among(name, TIMERS) => Role::Timer,
            (Some("addEventListener"), Some(1)) => {
                self.handler(call.arguments[0].as_expression().and_then(crate::syntax::string_value))
            }
            _ => Role::Unknown,
        }
    }

    fn handler(&self, event: Option<&str>) -> Role {
        let is_input = event.is_some_and(|event| INPUT.split(' ').any(|start| event.starts_with(start)));
        if is_input && !self.view.effects().dispatches_input { Role::Handler } else { Role::Unknown }
    }

    /// Whether the function runs where it stands, like the body of a loop.
    pub fn is_inline(&self, function: NodeId) -> bool {
        let view = self.view;
        matches!(view.parent_kind(function), AstKind::CallExpression(_))
            && view.callable(function).is_some_and(|it| it.is_plain)
            && matches!(self.roles(function)[..], [(_, Role::Called | Role::Iterated)])
    }
}
