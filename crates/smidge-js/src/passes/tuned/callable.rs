//! Functions and arrows alike, and the places that call them.

use oxc::ast::AstKind;
use oxc::ast::ast::{
    Argument, AssignmentTarget, Expression, FormalParameters, FunctionBody, MethodDefinitionKind, Statement,
};
use oxc::semantic::{NodeId, ScopeId, SymbolId};
use oxc::span::Span;
use smidge_source::is_among;

use super::facts::Member;
use super::view::View;
use crate::platform::members::is_handler;
use crate::platform::methods::CALLERS;
use crate::syntax::callee_name;

#[derive(Clone, Copy)]
pub(super) struct Callable<'a> {
    pub node: NodeId,
    pub scope: ScopeId,
    pub parameters: &'a FormalParameters<'a>,
    /// `None` for an arrow without braces.
    pub body: Option<&'a FunctionBody<'a>>,
    /// What it returns, if it does nothing else.
    pub result: Option<&'a Expression<'a>>,
    pub is_arrow: bool,
    /// It is not async, no generator, and has no directive.
    pub is_plain: bool,
    /// It is an expression that has a name, and uses it.
    pub names_itself: bool,
}

pub(super) struct Call<'a> {
    pub span: Span,
    pub callee: &'a Expression<'a>,
    pub arguments: Vec<&'a Expression<'a>>,
    pub is_new: bool,
}

/// Functions with all their calls. Each call may reach any of them.
pub(super) struct Family<'a> {
    pub functions: Vec<Callable<'a>>,
    pub calls: Vec<Call<'a>>,
}

impl<'a> View<'a> {
    pub fn callable(&self, node: NodeId) -> Option<Callable<'a>> {
        let (scope, parameters, body, expression, suspends, name) = match self.kind(node) {
            AstKind::Function(it) => {
                let name = it.id.as_ref().filter(|_| it.is_expression());
                (it.scope_id(), &*it.params, it.body.as_deref(), None, it.r#async || it.generator, name)
            }
            AstKind::ArrowFunctionExpression(it) => {
                (it.scope_id(), &*it.params, it.get_function_body(), it.get_expression(), it.r#async, None)
            }
            _ => return None,
        };
        let returned = match body.map(|body| body.statements.as_slice()) {
            Some([Statement::ReturnStatement(only)]) => only.argument.as_ref(),
            _ => None,
        };
        let is_used = |symbol| self.use_count(symbol) > 0 || self.is_pinned(symbol);
        Some(Callable {
            node,
            scope,
            parameters,
            body,
            result: expression.or(returned),
            is_arrow: matches!(self.kind(node), AstKind::ArrowFunctionExpression(_)),
            is_plain: !suspends && body.is_none_or(|body| body.directives.is_empty()),
            names_itself: name.is_some_and(|name| is_used(name.symbol_id())),
        })
    }

    pub fn callables(&self) -> impl Iterator<Item = Callable<'a>> {
        self.all().filter_map(|(node, _)| self.callable(node))
    }

    /// Whether the code uses `this`, `super`, `new.target` or `arguments`, other than those of functions inside it.
    pub fn uses_context(&self, node: NodeId) -> bool {
        self.uses_arguments(node) || self.in_context(node).any(|kind| matches!(kind, AstKind::ThisExpression(_)))
    }

    /// The same but for `this`.
    pub fn uses_arguments(&self, node: NodeId) -> bool {
        self.names_arguments(node)
            || self.in_context(node).any(|kind| matches!(kind, AstKind::Super(_) | AstKind::NewTarget(_)))
    }

    /// The same for `arguments` alone, which a direct `eval` may use too.
    pub fn names_arguments(&self, node: NodeId) -> bool {
        self.in_context(node)
            .any(|kind| kind.is_specific_id_reference("arguments") || kind.is_specific_id_reference("eval"))
    }

    /// What is inside `node`, but for the functions with a `this` of their own.
    fn in_context(&self, node: NodeId) -> impl Iterator<Item = AstKind<'a>> {
        self.inside(node, |kind| matches!(kind, AstKind::Function(_))).map(|(_, kind)| kind)
    }

    /// The plain call or `new`, without a spread, of which `node` is the callee.
    pub fn call_of(&self, node: NodeId) -> Option<Call<'a>> {
        let (span, callee, arguments, is_new) = match self.parent_kind(node) {
            AstKind::CallExpression(call) if !call.optional => (call.span, &call.callee, &call.arguments, false),
            AstKind::NewExpression(new) => (new.span, &new.callee, &new.arguments, true),
            _ => return None,
        };
        if callee.node_id() != node {
            return None;
        }
        let arguments = arguments.iter().map(Argument::as_expression).collect::<Option<_>>()?;
        Some(Call { span, callee, arguments, is_new })
    }

    /// The fixed variable that holds the function or class at `node`.
    pub fn holder(&self, node: NodeId) -> Option<SymbolId> {
        let name = match (self.kind(node), self.parent_kind(node)) {
            (AstKind::Function(function), _) if function.is_declaration() => function.id.as_ref(),
            (AstKind::Class(class), _) if class.is_declaration() => class.id.as_ref(),
            (_, AstKind::VariableDeclarator(variable)) => variable.id.get_binding_identifier(),
            _ => None,
        };
        name.map(|name| name.symbol_id()).filter(|&symbol| self.value(symbol) == Some(node))
    }

    /// Every call of the function, if nothing else can get at it.
    pub fn calls(&self, function: Callable<'a>) -> Option<Vec<Call<'a>>> {
        let mut value = function.node;
        if let AstKind::MethodDefinition(method) = self.parent_kind(value) {
            value = self.parent(self.parent(self.parent(value)));
            let AstKind::Class(class) = self.kind(value) else { return None };
            let has_statics = class.body.body.iter().any(|element| element.r#static() || element.is_static_block());
            if method.kind != MethodDefinitionKind::Constructor
                || has_statics
                || class.is_expression() && class.id.is_some()
            {
                return None;
            }
        }
        let calls = match self.call_of(value) {
            Some(call) => vec![call],
            None => {
                let is_test = |&user: &NodeId| matches!(self.parent_kind(user), AstKind::BinaryExpression(test) if test.operator.is_instance_of() && test.right.node_id() == user);
                let users = self.uses(self.holder(value)?).filter(|user| !is_test(user));
                users.map(|user| self.call_of(user)).collect::<Option<_>>()?
            }
        };
        let leaks = function.names_itself || calls.iter().any(|call| call.is_new) && self.effects().reads_constructors;
        (!leaks).then_some(calls)
    }

    /// The functions and methods that nothing but plain calls can get at.
    pub fn families(&self) -> Vec<Family<'a>> {
        let alone = |function| Some(Family { functions: vec![function], calls: self.calls(function)? });
        let of_member = |member: &Member| {
            let functions =
                member.functions.as_ref()?.iter().map(|&node| self.callable(node).filter(|it| !it.names_itself));
            let calls =
                member.reads.iter().map(|&read| self.call_of(read).filter(|it| !it.is_new && !self.is_in_chain(read)));
            let is_closed =
                !member.has_other_uses && member.writes.iter().all(|&it| self.is_discarded(self.parent(it)));
            is_closed.then_some(Family {
                functions: functions.collect::<Option<_>>()?,
                calls: calls.collect::<Option<_>>()?,
            })
        };
        let all = self.callables().filter_map(alone).chain(self.members().values().filter_map(of_member));
        all.filter(|family| !family.functions.iter().any(|it| self.names_arguments(it.node))).collect()
    }

    /// Whether the member is a link of an optional chain.
    pub fn is_in_chain(&self, member: NodeId) -> bool {
        let mut around = self.semantic.nodes().ancestor_kinds(member);
        let is_link =
            |kind: &AstKind<'_>| kind.is_member_expression_kind() || matches!(kind, AstKind::CallExpression(_));
        matches!(around.find(|it| !is_link(it)), Some(AstKind::ChainExpression(_)))
    }

    /// The name of the function or method that is called, if that is surely the language's or the browser's.
    pub fn built_in(&self, callee: &Expression<'a>) -> Option<&'a str> {
        callee_name(callee).filter(|name| match callee {
            Expression::Identifier(it) => self.symbol(it).is_none() && self.is_built_in(name),
            _ => !self.effects().own_members.has(name),
        })
    }

    /// Whether the global `name` always means what the browser or the shim made it.
    pub fn is_built_in(&self, name: &str) -> bool {
        !self.effects().replaced_globals.has(name)
    }

    /// The name of the handler that is assigned to, if nothing but the browser gets at it.
    pub fn handler(&self, target: &AssignmentTarget<'a>) -> Option<&'a str> {
        let name = match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) if self.symbol(name).is_none() => name.name.as_str(),
            AssignmentTarget::StaticMemberExpression(member) => member.property.name.as_str(),
            _ => return None,
        };
        (is_handler(name) && !self.effects().read_handlers.has(name)).then_some(name)
    }

    /// Whether the function at `node` is handed to something that only calls it.
    pub fn is_callback(&self, node: NodeId) -> bool {
        match self.parent_kind(node) {
            AstKind::CallExpression(call) => {
                let is_first = |index: usize| call.arguments.get(index).is_some_and(|it| it.node_id() == node);
                let name = self.built_in(&call.callee).filter(|name| is_among(name, CALLERS));
                name.is_some_and(|name| is_first(usize::from(name.ends_with("Listener"))))
            }
            AstKind::AssignmentExpression(assignment) => {
                self.is_discarded(self.parent(node)) && self.handler(&assignment.left).is_some()
            }
            _ => false,
        }
    }
}
