//! Calls. A small helper is read again for each, so that `pick(sprites)` does not seem to give what `pick(nodes)` does.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression, IdentifierReference, MemberExpression};
use oxc::semantic::{NodeId, Scoping, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator};
use rustc_hash::FxHashMap;

use super::{Collector, Place};
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::syntax::{is_global, symbol_of, this_owner};

/// A function of more nodes than this is not copied.
const LARGEST_HELPER: usize = 60;
/// How many copies may lie within each other.
const DEEPEST_COPY: usize = 2;

/// A function that is being read again, and the variables that the copy has for its own.
pub(super) struct Copy {
    /// From its parameters to its end.
    inside: Span,
    pub variables: FxHashMap<SymbolId, Var>,
}

impl Copy {
    pub fn declares(&self, symbol: SymbolId, scoping: &Scoping) -> bool {
        self.inside.contains_inclusive(scoping.symbol_span(symbol))
    }
}

impl<'a> Collector<'_, 'a> {
    /// `expression` is `call`, perhaps as an optional chain.
    pub(super) fn call_in_text(&mut self, expression: &Expression<'a>, call: &CallExpression<'a>) -> Var {
        if let Some(value) = self.constant_text_call(expression) {
            return value;
        }
        let arguments = self.arguments(&call.arguments);
        self.call(&call.callee, arguments)
    }

    pub(super) fn arguments(&mut self, arguments: &[Argument<'a>]) -> Call {
        let mut call = Call::default();
        for argument in arguments {
            let value = match argument {
                Argument::SpreadElement(spread) => {
                    if call.spread == NOTHING {
                        call.spread = self.graph.var();
                    }
                    let iterable = self.value(&spread.argument);
                    self.graph.derive(iterable, Action::Iterate)
                }
                _ => self.value(argument.to_expression()),
            };
            match call.spread {
                NOTHING => {
                    if let Some(is_present) = call.has_argument.get_mut(call.arguments.len()) {
                        *is_present = self.is_present(argument.to_expression());
                    }
                    call.arguments.push(value);
                }
                spread => self.graph.flow(value, spread),
            }
        }
        call
    }

    pub(super) fn call(&mut self, callee: &Expression<'a>, mut call: Call) -> Var {
        let scoping = self.semantic.scoping();
        let member = match callee {
            Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
            _ => callee.as_member_expression(),
        };
        let is_dropped = |it: &MemberExpression<'a>| {
            is_global(it.object(), "console", scoping) && it.static_property_name().is_some()
        };
        if self.shared.drops_console && self.with_objects.is_empty() && member.is_some_and(is_dropped) {
            return NOTHING;
        }
        let function = match member.map(|member| self.member(member)) {
            Some(Place::Member(_, key)) if member.is_some_and(|member| member.object().is_super()) => {
                (call.this, call.has_this) = (Some(self.context.this), true);
                let prototypes = self.graph.derive(self.context.home, Action::Prototypes);
                let (method, inherited) = (self.graph.read(prototypes, key), self.graph.fresh(ValueKind::Instance));
                // A class without a parent still has the methods of every object.
                let builtin = self.graph.read(inherited, key);
                self.graph.union(&[method, builtin])
            }
            Some(Place::Member(object, key)) => {
                let (call, result) = self.graph.new_call(Call { origin: self.graph.calls.len(), ..call });
                self.graph.rule(object, Action::Member(key, Access::Invoke(call)));
                return result;
            }
            Some(place @ Place::Private(_, object)) => {
                (call.this, call.has_this) = (Some(object), true);
                self.get(place)
            }
            _ if callee.is_super() => {
                (call.this, call.has_this, call.origin) = (Some(self.context.this), true, self.graph.calls.len());
                // The parent's constructor may return another object, which then becomes `this`.
                let other = self.graph.call(self.context.parent, call);
                self.graph.flow(other, self.context.this);
                self.graph.flow(other, self.context.returned);
                return self.context.this;
            }
            _ => {
                let function = self.value(callee);
                if let Some(eval) = callee.get_identifier_reference().filter(|_| is_global(callee, "eval", scoping)) {
                    self.expose_scopes(eval);
                }
                call.copy = self.copy_helper(callee);
                if !self.with_objects.is_empty() {
                    let window = self.graph.just(GLOBAL);
                    call.this = Some(self.graph.union(&[&self.with_objects[..], &[window]].concat()));
                }
                function
            }
        };
        self.locate(callee.span());
        self.graph.call(function, Call { origin: self.graph.calls.len(), ..call })
    }

    /// Whether the value is shown to be neither `null` nor `undefined`.
    fn is_present(&self, expression: &Expression<'a>) -> bool {
        let (scoping, nodes) = (self.semantic.scoping(), self.semantic.nodes());
        let is_made = |value: &Expression<'a>| match value {
            Expression::ThisExpression(this) => {
                let this = nodes.get_node(this.node_id());
                matches!(nodes.parent_kind(this_owner(this, self.semantic).id()), AstKind::MethodDefinition(_))
                    || !scoping.scope_flags(this.scope_id()).is_strict_mode()
            }
            Expression::NewExpression(_) | Expression::ObjectExpression(_) | Expression::ArrayExpression(_) => true,
            _ => value.is_function(),
        };
        let Expression::Identifier(name) = expression else { return is_made(expression) };
        // A `var` is undefined until its declaration has run.
        let may_be_unset = |symbol: SymbolId| {
            let declarator = self.semantic.symbol_declaration(symbol);
            let around = nodes.parent_kind(nodes.parent_id(declarator.id()));
            scoping.symbol_flags(symbol).is_function_scoped_declaration()
                && matches!(declarator.kind(), AstKind::VariableDeclarator(_))
                && !(matches!(around, AstKind::Program(_) | AstKind::FunctionBody(_))
                    && declarator.span().end <= name.span.start)
        };
        self.always_holds(name, is_made) && !symbol_of(name, scoping).is_some_and(may_be_unset)
    }

    /// Whether the variable keeps its first value, and that is a function, a class or what passes `test`.
    pub(super) fn always_holds(&self, name: &IdentifierReference<'a>, test: impl Fn(&Expression<'a>) -> bool) -> bool {
        self.constant_symbol(name).is_some_and(|symbol| match self.semantic.symbol_declaration(symbol).kind() {
            AstKind::VariableDeclarator(it) => it.id.is_binding_identifier() && it.init.as_ref().is_some_and(test),
            kind => matches!(kind, AstKind::Function(_) | AstKind::Class(_)),
        })
    }

    pub(super) fn constant_symbol(&self, name: &IdentifierReference<'a>) -> Option<SymbolId> {
        let scoping = self.semantic.scoping();
        let is_constant =
            |symbol: &SymbolId| scoping.symbol_redeclarations(*symbol).is_empty() && !self.mutated.contains(symbol);
        symbol_of(name, scoping).filter(is_constant).filter(|_| self.with_objects.is_empty())
    }

    /// Reads the function that `callee` is declared as again, if it is a helper.
    fn copy_helper(&mut self, callee: &Expression<'a>) -> Option<FunctionId> {
        let symbol = self.constant_symbol(callee.get_identifier_reference()?)?;
        let function = match self.semantic.symbol_declaration(symbol).kind() {
            AstKind::VariableDeclarator(variable) => self.semantic.nodes().kind(variable.init.as_ref()?.node_id()),
            other => other,
        };
        let (node, parameters) = match function {
            AstKind::Function(it) if it.is_declaration() || it.id.is_none() => (it.node_id(), it.params.span),
            AstKind::ArrowFunctionExpression(it) => (it.node_id(), it.params.span),
            _ => return None,
        };
        let inside = Span::new(parameters.start, function.span().end);
        let is_helper = self.helpers.get(&symbol).copied().unwrap_or_else(|| self.is_helper(symbol, node));
        self.helpers.insert(symbol, is_helper);
        if !is_helper || self.graph.is_coarse || self.copies.len() >= DEEPEST_COPY {
            return None;
        }
        self.copies.push(Copy { inside, variables: FxHashMap::default() });
        let outer = (self.graph.at, self.last_function, std::mem::take(&mut self.numbers));
        let is_always_strict = std::mem::take(&mut self.is_always_strict);
        let copy = self.copy_of_function(function);
        (self.graph.at, self.last_function, self.numbers) = outer;
        self.is_always_strict = is_always_strict;
        self.copies.pop();
        copy
    }

    /// Whether the function only hands values on. One that makes objects or texts would make many more of them.
    fn is_helper(&self, symbol: SymbolId, function: NodeId) -> bool {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        let span = nodes.kind(function).span();
        let following = (function.index() + 1..nodes.len()).map(|id| nodes.kind(NodeId::from_usize(id)));
        let inside: Vec<_> =
            following.take_while(|it| span.contains_inclusive(it.span())).take(LARGEST_HELPER + 1).collect();
        let is_text = |it: &Expression<'a>| matches!(it, Expression::StringLiteral(_) | Expression::TemplateLiteral(_));
        let is_plain = |kind: &AstKind<'a>| match kind {
            AstKind::IdentifierReference(name) => !matches!(name.name.as_str(), "arguments" | "eval"),
            AstKind::BindingIdentifier(name) => !self.blurred.contains(name.name.as_str()),
            AstKind::BinaryExpression(it) => {
                it.operator != BinaryOperator::Addition || !(is_text(&it.left) || is_text(&it.right))
            }
            AstKind::AssignmentExpression(it) => it.operator != AssignmentOperator::Addition || !is_text(&it.right),
            AstKind::TemplateLiteral(it) => it.expressions.is_empty(),
            AstKind::ThisExpression(_) | AstKind::Super(_) | AstKind::NewTarget(_) | AstKind::WithStatement(_) => false,
            AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_) | AstKind::NewExpression(_) => false,
            _ => !kind.is_function_like() && !matches!(kind, AstKind::Class(_)),
        };
        let mut scopes = scoping.scope_ancestors(nodes.get_node(function).scope_id());
        inside.len() <= LARGEST_HELPER
            && inside.iter().all(is_plain)
            && inside.iter().any(|kind| matches!(kind, AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_)))
            && scoping.get_resolved_reference_ids(symbol).len() > 1
            && !scopes.any(|scope| scoping.scope_flags(scope).is_with())
    }

    /// A direct `eval` may do anything with every variable that it can see.
    fn expose_scopes(&mut self, eval: &IdentifierReference<'a>) {
        let scoping = self.semantic.scoping();
        let scopes = scoping.scope_ancestors(scoping.get_reference(eval.reference_id()).scope_id());
        let variables: Vec<Var> =
            scopes.flat_map(|it| scoping.iter_bindings_in(it)).map(|it| self.variable(it)).collect();
        let foreign = self.graph.just(FOREIGN);
        variables.iter().for_each(|&var| self.graph.flow(foreign, var));
        self.used_arguments.insert(self.context.arguments);
        let private = self.private_names.values().map(|name| name.values);
        let seen = variables.into_iter().chain(private).chain([self.context.this, self.context.arguments]);
        seen.chain(self.with_objects.clone()).for_each(|var| self.graph.sweep(var, Sweep::Expose));
        self.graph.keep_properties(Reason::Eval);
        self.show_mode();
    }
}
