//! Functions and classes. The rules of a body wait in its function until something calls it.

use oxc::ast::AstKind;
use oxc::ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, BindingIdentifier, Class, ClassElement, Expression, FormalParameters,
    Function as FunctionNode, MethodDefinition, MethodDefinitionKind, PropertyDefinition, PropertyKey,
};
use oxc::ast_visit::Visit;
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use super::{Collector, Context};
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::syntax::range;

impl<'a> Collector<'_, 'a> {
    /// Enters a function without rules, and returns it and its value.
    fn declare(&mut self, span: Span, parameters: usize) -> (FunctionId, Var) {
        let (frame, script) = (self.graph.frame(parameters), self.graph.at.script);
        self.graph.function(Function { frame, script, range: range(span), ..Function::default() })
    }

    /// Gives a function or class its own name, or else that of the variable which it is assigned to.
    fn name(&mut self, id: FunctionId, node: NodeId, own: Option<&BindingIdentifier<'a>>) {
        let variable = || match self.semantic.nodes().parent_kind(node) {
            AstKind::VariableDeclarator(it) => it.id.get_identifier_name().map(|name| name.as_str()),
            AstKind::FormalParameter(it) => it.pattern.get_identifier_name().map(|name| name.as_str()),
            AstKind::AssignmentPattern(it) => it.left.get_identifier_name().map(|name| name.as_str()),
            AstKind::AssignmentExpression(it) if !it.left.is_member_expression() => it.left.get_identifier_name(),
            AstKind::AssignmentTargetWithDefault(it) if !it.binding.is_member_expression() => {
                it.binding.get_identifier_name()
            }
            AstKind::AssignmentTargetPropertyIdentifier(it) => Some(it.binding.name.as_str()),
            _ => None,
        };
        self.graph.functions[id].variable = own.map(|name| name.name.as_str()).or_else(variable).map(str::to_owned);
    }

    /// The copy has no value of its own, and nothing is removed from its text.
    pub(super) fn copy_of_function(&mut self, function: AstKind<'a>) -> Option<FunctionId> {
        match function {
            AstKind::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            AstKind::Function(function) => self.method(function, NOTHING),
            _ => return None,
        };
        self.graph.functions[self.last_function].body = None;
        Some(self.last_function)
    }

    /// Gives the rules that `gather` makes in `context` to the function `id`.
    fn inside(&mut self, id: FunctionId, context: Context, gather: impl FnOnce(&mut Self)) {
        let outer = (std::mem::replace(&mut self.context, context), std::mem::take(&mut self.graph.rules));
        let outside = (self.graph.at.region, self.is_always_strict);
        self.graph.at.region = self.graph.functions[id].region;
        self.numbers.clear();
        gather(self);
        (self.graph.at.region, self.is_always_strict) = outside;
        self.graph.functions[id].rules.append(&mut self.graph.rules);
        (self.context, self.graph.rules) = outer;
    }

    fn parameters(&mut self, parameters: &FormalParameters<'a>, frame: &Frame) {
        for (parameter, &argument) in parameters.items.iter().zip(&frame.parameters) {
            let value = self.or_default(argument, parameter.initializer.as_deref());
            self.bind(&parameter.pattern, value);
        }
        if let Some(rest) = &parameters.rest {
            let list = self.graph.list(frame.rest);
            self.bind(&rest.rest.argument, list);
        }
    }

    /// Leads what the body returns or yields to `result`, inside a promise or a generator if there is one.
    fn results(&mut self, result: Var, is_async: bool, is_generator: bool) {
        let returned = self.graph.var();
        self.context.returned = returned;
        self.graph.here().defers_errors = is_async || is_generator;
        self.graph.here().is_generator = is_generator;
        self.graph.here().has_effects |= is_async || is_generator;
        let value = if is_generator {
            let items = if is_async { self.graph.derive(returned, Action::Await) } else { returned };
            self.context.generator = self.graph.collection(ValueKind::Iterator, items);
            self.context.generator
        } else if is_async {
            self.graph.promise(returned)
        } else {
            returned
        };
        self.graph.flow(value, result);
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>) -> Var {
        let (id, value) = self.declare(arrow.span, arrow.params.items.len());
        self.name(id, arrow.node_id(), None);
        let frame = self.graph.functions[id].frame.clone();
        self.inside(id, self.context, |this| {
            this.is_always_strict |= arrow.has_use_strict_directive();
            this.parameters(&arrow.params, &frame);
            this.results(frame.result, arrow.r#async, false);
            if let ArrowFunctionBody::FunctionBody(body) = &arrow.body {
                this.graph.functions[id].body = Some((range(body.span), "{}"));
                this.visit_statements(&body.statements);
            } else {
                this.graph.functions[id].body = Some((range(arrow.body.span()), "0"));
                let value = this.value(arrow.body.to_expression());
                this.graph.flow(value, this.context.returned);
            }
        });
        self.last_function = id;
        value
    }

    pub(super) fn plain_function(&mut self, function: &FunctionNode<'a>) -> Var {
        let (id, value) = self.declare(function.span, function.params.items.len());
        self.graph.functions[id].is_constructor = !function.r#async && !function.generator;
        self.name(id, function.node_id(), function.id.as_ref());
        if let Some(name) = &function.id {
            self.locate(name.span);
            let var = self.variable(name.symbol_id());
            self.graph.flow(value, var);
        }
        self.body(function, id, Context { function: value, ..Context::default() });
        value
    }

    /// `home` is the object that the method is defined in.
    pub(super) fn method(&mut self, function: &FunctionNode<'a>, home: Var) -> Var {
        let (id, value) = self.declare(function.span, function.params.items.len());
        self.body(function, id, Context { home, function: value, ..Context::default() });
        value
    }

    fn body(&mut self, function: &FunctionNode<'a>, id: FunctionId, context: Context) {
        let frame = self.graph.functions[id].frame.clone();
        let is_sloppy = !self.semantic.scoping().scope_flags(function.scope_id()).is_strict_mode();
        self.graph.functions[id].is_sloppy = is_sloppy;
        self.graph.functions[id].body = function.body.as_ref().map(|body| (range(body.span), "{}"));
        let arguments = self.graph.var();
        let is_always_strict = self.is_always_strict || function.has_use_strict_directive();
        let owner = (!is_always_strict).then_some(id);
        self.inside(id, Context { this: frame.this, arguments, owner, ..context }, |this| {
            this.is_always_strict = is_always_strict;
            this.parameters(&function.params, &frame);
            this.results(frame.result, function.r#async, function.generator);
            function.body.iter().for_each(|body| this.visit_statements(&body.statements));
            if !this.used_arguments.remove(&arguments) {
                return;
            }
            let all = this.graph.union(&[&frame.parameters[..], &[frame.rest]].concat());
            let list = this.graph.list(all);
            this.graph.flow(list, arguments);
            this.graph.define_word(list, "callee", context.function);
            // In sloppy mode the elements are other names for the parameters.
            let names = function.params.items.iter().filter_map(|it| it.pattern.get_binding_identifier());
            for name in names.filter(|_| is_sloppy) {
                let var = this.variable(name.symbol_id());
                this.graph.store(list, ELEMENTS, var);
                this.graph.rule(list, Action::Iterate(var));
            }
        });
        self.last_function = id;
    }

    /// A function without a name takes that of its key. `value` is what was collected last.
    pub(super) fn name_after(&mut self, key: Key, value: &Expression<'a>) {
        if let (Key::Written(site), true) = (key, value.is_anonymous_function_definition()) {
            self.graph.functions[self.last_function].named_by = Some(site);
        }
    }

    pub(super) fn accessor(&mut self, object: Var, key: Key, function: Var, is_getter: bool) {
        let outer = std::mem::take(&mut self.graph.rules);
        let (getter, setter) = if is_getter { (function, NOTHING) } else { (NOTHING, function) };
        self.graph.attach_accessors(object, key, getter, setter);
        let rules = std::mem::replace(&mut self.graph.rules, outer);
        if let Key::Written(site) = key {
            self.graph.sites[site].is_accessor = true;
            self.graph.accessors.push(Accessor { site, rules });
        } else {
            self.graph.rules.extend(rules);
        }
    }

    pub(super) fn class(&mut self, class: &Class<'a>) -> Var {
        let constructor = class.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value),
            _ => None,
        });
        let parent = self.or_default(NOTHING, class.heritage.as_ref().map(|heritage| &heritage.expression));
        self.locate(class.span);
        let (id, value) = self.declare(class.span, constructor.map_or(0, |it| it.params.items.len()));
        (self.graph.functions[id].is_class, self.graph.functions[id].is_constructor) = (true, true);
        self.name(id, class.node_id(), class.id.as_ref());
        let was_always_strict = std::mem::replace(&mut self.is_always_strict, true);
        if let Some(name) = &class.id {
            let var = self.variable(name.symbol_id());
            self.graph.flow(value, var);
        }
        let prototype = self.graph.fresh(ValueKind::Instance);
        self.graph.define_word(value, "prototype", prototype);
        self.graph.define_word(prototype, "constructor", value);
        let parent_prototype = self.graph.load_word(parent, "prototype");
        self.graph.rule(prototype, Action::InheritFrom(parent_prototype));
        self.graph.rule(value, Action::InheritFrom(parent));

        let this = self.graph.functions[id].frame.this;
        let instances = Context { this, home: prototype, parent, function: value, ..Context::default() };
        let statics = Context { this: value, home: value, ..Context::default() };
        match constructor {
            Some(constructor) => self.body(constructor, id, instances),
            None if parent != NOTHING => self.pass_arguments_to_parent(id, instances),
            None => {}
        }
        for element in &class.body.body {
            match element {
                ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {}
                ClassElement::MethodDefinition(method) => {
                    self.class_method(method, if method.r#static { value } else { prototype });
                }
                ClassElement::PropertyDefinition(field) => {
                    let key = self.key(&field.key, false);
                    if field.r#static {
                        let outer = std::mem::replace(&mut self.context, statics);
                        self.field(field, key);
                        self.context = outer;
                    } else {
                        self.inside(id, instances, |this| this.field(field, key));
                    }
                }
                ClassElement::StaticBlock(block) => {
                    let outer = std::mem::replace(&mut self.context, statics);
                    self.visit_statements(&block.body);
                    self.context = outer;
                }
                _ => self.graph.give_up(Reason::Syntax),
            }
        }
        self.note_initial_members(class);
        (self.last_function, self.is_always_strict) = (id, was_always_strict);
        value
    }

    /// The constructor of a subclass that has none of its own.
    fn pass_arguments_to_parent(&mut self, id: FunctionId, context: Context) {
        let frame = Frame { this: context.this, ..self.graph.frame(FORWARDED_PARAMETERS) };
        self.graph.functions[id].frame = frame.clone();
        self.inside(id, context, |this| {
            let (arguments, origin) = (frame.parameters, this.graph.calls.len());
            let call = Call { arguments, spread: frame.rest, origin, ..Call::on(frame.this, Timing::Now) };
            let other = this.graph.call(context.parent, call);
            this.graph.flow(other, frame.this);
            this.graph.flow(other, frame.result);
        });
    }

    fn class_method(&mut self, method: &MethodDefinition<'a>, home: Var) {
        let key = self.key(&method.key, false);
        let function = self.method(&method.value, home);
        self.locate(method.span);
        let is_accessor = matches!(method.kind, MethodDefinitionKind::Get | MethodDefinitionKind::Set);
        if let PropertyKey::PrivateIdentifier(name) = &method.key {
            let name = self.private_name(&name.name);
            let call = Call { arguments: vec![name.values], ..Call::on(name.receivers, Timing::Implicit) };
            let value = if is_accessor { self.graph.call(function, call) } else { function };
            return self.graph.flow(value, name.values);
        }
        self.define(key, Some(range(method.span)), ";");
        if let Key::Written(site) = key {
            self.graph.functions[self.last_function].named_by = Some(site);
        }
        self.graph.rule(home, Action::Member(key, Access::Define(if is_accessor { NOTHING } else { function })));
        if is_accessor {
            self.accessor(home, key, function, method.kind == MethodDefinitionKind::Get);
        }
    }

    fn field(&mut self, field: &PropertyDefinition<'a>, key: Key) {
        let value = self.or_default(NOTHING, field.value.as_ref());
        self.locate(field.span);
        if let PropertyKey::PrivateIdentifier(name) = &field.key {
            let name = self.private_name(&name.name);
            return self.graph.flow(value, name.values);
        }
        let is_inert = field.value.as_ref().is_none_or(|value| self.is_inert(value));
        self.define(key, is_inert.then(|| range(field.span)), ";");
        field.value.iter().for_each(|value| self.name_after(key, value));
        self.graph.rule(self.context.this, Action::Member(key, Access::Write(value)));
    }
}
