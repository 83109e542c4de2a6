//! Which functions a call may reach, and what the browser's own do with their arguments.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Class, ClassElement, Expression, Function, PropertyKey};
use oxc::semantic::{AstNode, SymbolId};

use super::{Callee, Flow, HOST_MEMBERS, LOOKUPS, SHADER_SOURCE, value};
use crate::passes::webgl::graph::{Origin, Sink, Slot, Step};
use crate::syntax::{callee_name, string_value};

fn function_callee<'a>(function: &'a Function<'a>) -> Option<Callee<'a>> {
    (!function.generator).then_some(Callee { span: function.span, parameters: &function.params })
}

fn constructor<'a>(class: &'a Class<'a>) -> Option<Callee<'a>> {
    class.body.body.iter().find_map(|member| match member {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => function_callee(&method.value),
        _ => None,
    })
}

fn callee_of<'a>(expression: &'a Expression<'a>) -> Option<Callee<'a>> {
    match expression {
        // Under its own name it could call itself unseen.
        Expression::FunctionExpression(function) if function.id.is_none() => function_callee(function),
        Expression::ArrowFunctionExpression(arrow) => Some(Callee { span: arrow.span, parameters: &arrow.params }),
        Expression::ClassExpression(class) if class.id.is_none() => constructor(class),
        _ => None,
    }
}

impl<'a> Flow<'_, 'a> {
    pub(super) fn find_callees(&mut self, node: &AstNode<'a>) {
        let named = |id: SymbolId| Some(Slot::Variable(id));
        let key = |key: &PropertyKey<'a>| match key {
            PropertyKey::StaticIdentifier(name) => Some(Slot::Property(name.name.as_str())),
            other => other.as_expression().and_then(string_value).map(Slot::Property),
        };
        let (holder, callee) = match node.kind() {
            AstKind::Function(function) if function.is_declaration() => {
                (function.id.as_ref().and_then(|id| named(id.symbol_id())), function_callee(function))
            }
            AstKind::Class(class) if class.is_declaration() => {
                (class.id.as_ref().and_then(|id| named(id.symbol_id())), constructor(class))
            }
            AstKind::VariableDeclarator(variable) => {
                let Some(init) = &variable.init else { return };
                (variable.id.get_binding_identifier().and_then(|id| named(id.symbol_id())), callee_of(init))
            }
            AstKind::AssignmentExpression(assignment) => {
                let is_dropped =
                    matches!(self.semantic.nodes().parent_kind(node.id()), AstKind::ExpressionStatement(_));
                (self.target(&assignment.left), callee_of(&assignment.right).filter(|_| is_dropped))
            }
            AstKind::MethodDefinition(method) => {
                (key(&method.key), function_callee(&method.value).filter(|_| method.kind.is_method()))
            }
            AstKind::ObjectProperty(property) => (key(&property.key), callee_of(&property.value)),
            AstKind::PropertyDefinition(property) => (key(&property.key), property.value.as_ref().and_then(callee_of)),
            _ => return,
        };
        let Some(holder) = holder else { return };
        // A getter or setter is a way in and out.
        if matches!(node.kind(), AstKind::MethodDefinition(_)) {
            self.graph.expose(holder);
        }
        match callee {
            Some(callee) => {
                self.follow(callee);
                self.callees.entry(holder).or_default().push(callee);
            }
            None => self.unknowable.extend([holder]),
        }
    }

    fn follow(&mut self, callee: Callee<'a>) {
        self.followed.insert(callee.span);
        let names = callee.parameters.items.iter().filter_map(|parameter| parameter.pattern.get_binding_identifier());
        self.graph.declared.extend(names.map(|name| name.symbol_id()));
    }

    /// The functions in `holder` may be called from anywhere.
    pub(super) fn escape(&mut self, holder: Slot<'a>) {
        for callee in self.callees.get(&holder).into_iter().flatten() {
            self.graph.sinks.insert(Slot::Result(callee.span), Sink::Unknown);
            for name in callee.parameters.items.iter().filter_map(|item| item.pattern.get_binding_identifier()) {
                self.graph.origins.insert(Slot::Variable(name.symbol_id()), Origin::Unknown);
            }
        }
    }

    pub(super) fn look_at_call(&mut self, call: &'a CallExpression<'a>) {
        let argument = |index: usize| call.arguments.get(index).and_then(Argument::as_expression);
        let receiver = call.callee.as_member_expression().map(|member| member.object());
        let name = callee_name(&call.callee).unwrap_or_default();
        let is_own = self.callees.contains_key(&Slot::Property(name)) || call.arguments.iter().any(Argument::is_spread);
        let Some(receiver) = receiver.filter(|_| !is_own) else { return self.look_at_own_call(call) };
        let lookup = LOOKUPS.iter().find(|(lookup, _)| *lookup == name).map(|&(_, index)| (index, Sink::Lookup));
        if let Some((index, sink)) = lookup.or((name == SHADER_SOURCE).then_some((1, Sink::ShaderSource))) {
            return self.graph.sinks.extend(argument(index).map(|argument| (value(argument), sink)));
        }
        match name {
            "trim" | "trimStart" | "trimEnd" => self.copy(value(receiver), value(call)),
            "toFixed" | "toPrecision" => self.make(call, Origin::Number),
            "getContext" if argument(0).and_then(string_value).is_some_and(|kind| kind.contains("webgl")) => {
                self.make(call, Origin::WebglContext);
            }
            "forEach" | "map" => {
                let Some(callee) = argument(0).and_then(callee_of) else { return };
                if let ([first] | [first, _], None) = (callee.parameters.items.as_slice(), &callee.parameters.rest) {
                    self.graph.declared.extend(first.pattern.get_binding_identifier().map(|name| name.symbol_id()));
                    self.bind(value(receiver), &first.pattern, Step::OutOfArray);
                }
            }
            _ if receiver.is_specific_id("Math") => self.make(call, Origin::Number),
            _ if receiver.is_specific_id("console") => call.arguments.iter().for_each(|argument| self.ignore(argument)),
            _ => {}
        }
    }

    fn look_at_own_call(&mut self, call: &'a CallExpression<'a>) {
        let (callees, is_complete) = self.pass(&call.callee, &call.arguments);
        callees.iter().for_each(|callee| self.copy(Slot::Result(callee.span), value(call)));
        if !is_complete {
            self.make(call, Origin::Unknown);
        }
    }

    /// Hands the arguments to the functions that `callee` may be. Gives those, and whether they are all.
    pub(super) fn pass(&mut self, callee: &'a Expression<'a>, arguments: &[Argument<'a>]) -> (Vec<Callee<'a>>, bool) {
        let holder = match callee {
            Expression::Identifier(name) => self.variable(name),
            _ => callee.as_member_expression().and_then(|member| member.static_property_name()).map(Slot::Property),
        };
        let direct = callee_of(callee).inspect(|&callee| self.follow(callee));
        let callees: Vec<Callee<'a>> =
            holder.and_then(|holder| self.callees.get(&holder)).into_iter().flatten().copied().chain(direct).collect();
        let is_complete = holder.is_none_or(|holder| match holder {
            _ if self.unknowable.contains(&holder) => false,
            Slot::Property(name) => !HOST_MEMBERS.split(' ').any(|host| host == name),
            // A parameter may hold any function, besides one that is assigned to it.
            Slot::Variable(symbol) => {
                !matches!(self.semantic.symbol_declaration(symbol).kind(), AstKind::FormalParameter(_))
            }
            _ => true,
        });
        let known = arguments.iter().take_while(|argument| !argument.is_spread()).count();
        for callee in &callees {
            for (index, parameter) in callee.parameters.items.iter().enumerate() {
                match (arguments[..known].get(index), parameter.pattern.get_binding_identifier()) {
                    (Some(argument), _) => self.bind(value(argument), &parameter.pattern, Step::Same),
                    (None, Some(name)) if known < arguments.len() => {
                        self.graph.expose(Slot::Variable(name.symbol_id()))
                    }
                    _ => {}
                }
            }
        }
        let taken =
            callees.iter().map(|callee| callee.parameters.items.len()).min().filter(|_| is_complete).unwrap_or(0);
        self.graph.sinks.extend(arguments.iter().skip(taken).map(|argument| (value(argument), Sink::Unknown)));
        (callees, is_complete)
    }
}
