//! Functions, and calls to them and to the built-in ones.

use std::cell::RefCell;
use std::rc::Rc;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Argument, Expression, FormalParameters, Function, FunctionBody, Statement, TaggedTemplateExpression,
};
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{GetSpan, SourceType};

use super::expressions::Items;
use super::{Code, Compiled, Compiler, Flow, Target, builtin_name};
use crate::evaluator::builtins::{self, Builtin};
use crate::evaluator::machine::{Machine, Stop};
use crate::evaluator::value::{Contents, TypedArray, Value};

const UNKNOWN_CALL: Stop = Stop::Unknown("calls a function that decoders do not");
const UNKNOWN_FUNCTION: Stop = Stop::Unknown("has a kind of function that decoders lack");
const MAX_FUNCTIONS: usize = 1000;

fn is_function_literal(expression: &Expression<'_>) -> bool {
    expression.without_parentheses().is_function()
}

fn builtin_call(builtin: Builtin, this: Code, arguments: Items) -> Code {
    Code::any(move |machine| {
        let this = this.value(machine);
        if let [(only, false)] = &arguments.0[..] {
            let only = only.value(machine);
            return builtin(machine, &this, &[only]);
        }
        let arguments = arguments.values(machine);
        builtin(machine, &this, &arguments)
    })
}

impl Compiler<'_> {
    fn arguments(&mut self, arguments: &[Argument<'_>]) -> Compiled<Items> {
        let items = arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => Ok((self.expression(&spread.argument)?, true)),
            plain => Ok((self.expression(plain.to_expression())?, false)),
        });
        items.collect::<Compiled<_>>().map(Items)
    }

    pub(super) fn call(&mut self, callee: &Expression<'_>, arguments: &[Argument<'_>]) -> Compiled<Code> {
        // Only a function that is called where it stands, or by `map`, is sure not to outlive its variables.
        if let [callback] = arguments
            && let Some(callback) = callback.as_expression().filter(|it| is_function_literal(it))
            && let Some(member) = callee.without_parentheses().as_member_expression()
            && let Some(name @ ("map" | "forEach")) = member.static_property_name()
        {
            let (this, callback) = (self.expression(member.object())?, self.function_literal(callback, true)?);
            return Ok(builtin_call(builtins::method(name).ok_or(UNKNOWN_CALL)?, this, Items(vec![(callback, false)])));
        }
        if let [Argument::StringLiteral(name)] = arguments
            && let Some(element) = self.script_element(callee, &name.value)
        {
            return Ok(element);
        }
        let arguments = self.arguments(arguments)?;
        self.call_with(callee.without_parentheses(), arguments)
    }

    /// A built-in function turns the list of a template's strings into the one string that it holds.
    pub(super) fn tagged(&mut self, tagged: &TaggedTemplateExpression<'_>) -> Compiled<Code> {
        let [quasi] = &tagged.quasi.quasis[..] else { return Err(UNKNOWN_CALL) };
        let text = quasi.value.cooked.ok_or(UNKNOWN_CALL)?;
        if let Some(element) = self.script_element(&tagged.tag, &text) {
            return Ok(element);
        }
        let strings = Value::array(vec![self.literal(&text, quasi.lone_surrogates)]);
        self.call_with(tagged.tag.without_parentheses(), Items(vec![(Code::constant(strings), false)]))
    }

    fn script_element(&mut self, callee: &Expression<'_>, name: &str) -> Option<Code> {
        (name == "script" && builtin_name(callee, self.scoping)? == "document.createElement")
            .then(|| Code::any(|_| Value::new(Contents::ScriptElement(RefCell::default()))))
    }

    fn call_with(&mut self, callee: &Expression<'_>, mut arguments: Items) -> Compiled<Code> {
        let name = builtin_name(callee, self.scoping).unwrap_or_default();
        let is_plain = arguments.0.iter().all(|(_, is_spread)| !is_spread);
        if let Some(function) = builtins::unary_math(&name).filter(|_| is_plain && arguments.0.len() == 1) {
            let (operand, _) = arguments.0.remove(0);
            return Ok(Code::numeric(move |machine| function(operand.number(machine))));
        }
        if let Some(function) = builtins::binary_math(&name).filter(|_| is_plain && arguments.0.len() == 2) {
            let ((left, _), (right, _)) = (arguments.0.remove(0), arguments.0.remove(0));
            return Ok(Code::numeric(move |machine| function(left.number(machine), right.number(machine))));
        }
        if let Some(function) = if name == "Function" { Some(function_of_text as _) } else { builtins::function(&name) }
        {
            self.may_launch |= name == "Function" || name.starts_with("document.");
            return Ok(builtin_call(function, Code::Number(0.0), arguments));
        }
        if let Some(member) = callee.as_member_expression() {
            let method = member.static_property_name().ok_or(UNKNOWN_CALL)?;
            if let Expression::NewExpression(new) = member.object().without_parentheses()
                && builtin_name(&new.callee, self.scoping).is_some_and(|it| it == "TextDecoder")
                && new.arguments.is_empty()
                && method == "decode"
            {
                return Ok(builtin_call(builtins::decode_utf8, Code::Number(0.0), arguments));
            }
            let method = builtins::method(method).ok_or(UNKNOWN_CALL)?;
            return Ok(builtin_call(method, self.expression(member.object())?, arguments));
        }
        if let (Some(array), Expression::Identifier(name)) = (self.with, callee)
            && let Some(method) = builtins::array_method(&name.name)
        {
            return Ok(builtin_call(method, Code::Variable(array), arguments));
        }
        let callee =
            if is_function_literal(callee) { self.function_literal(callee, false)? } else { self.expression(callee)? };
        Ok(Code::any(move |machine| {
            let (callee, arguments) = (callee.value(machine), arguments.values(machine));
            machine.with_function(&callee, |machine, function| function(machine, &arguments))
        }))
    }

    pub(super) fn construction(&mut self, callee: &Expression<'_>, arguments: &[Argument<'_>]) -> Compiled<Code> {
        let name = builtin_name(callee, self.scoping).ok_or(UNKNOWN_CALL)?;
        if name == "Function" || name == "Array" {
            return self.call(callee, arguments);
        }
        let (Some(constructor), [source]) = (TypedArray::constructor(&name), arguments) else {
            return Err(UNKNOWN_CALL);
        };
        let source = self.expression(source.as_expression().ok_or(UNKNOWN_CALL)?)?;
        Ok(Code::any(move |machine| {
            let source = source.value(machine);
            builtins::typed_array(machine, constructor, &source)
        }))
    }

    /// A variable has one place, so a function that is kept must be made only once.
    pub(super) fn refuse_closure(&self) -> Compiled<()> {
        if self.repeats == 0 { Ok(()) } else { Err(Stop::Unknown("makes closures")) }
    }

    pub(super) fn function_literal(&mut self, literal: &Expression<'_>, may_repeat: bool) -> Compiled<Code> {
        match literal.without_parentheses() {
            Expression::FunctionExpression(function) => self.plain_function(function, may_repeat),
            Expression::ArrowFunctionExpression(arrow) if !arrow.r#async => {
                self.function(&arrow.params, may_repeat, |this| match arrow.body.as_function_body() {
                    Some(body) => this.body(body),
                    None => this.expression(arrow.body.to_expression()),
                })
            }
            _ => Err(UNKNOWN_FUNCTION),
        }
    }

    pub(super) fn plain_function(&mut self, function: &Function<'_>, may_repeat: bool) -> Compiled<Code> {
        let body = function.body.as_ref().filter(|_| !function.r#async && !function.generator);
        self.function(&function.params, may_repeat, |this| this.body(body.ok_or(UNKNOWN_FUNCTION)?))
    }

    fn body(&mut self, body: &FunctionBody<'_>) -> Compiled<Code> {
        let statements = self.statements(&body.statements)?;
        Ok(Code::any(
            move |machine| if let Flow::Return(value) = statements(machine) { value } else { Value::Undefined },
        ))
    }

    fn function(
        &mut self,
        parameters: &FormalParameters<'_>,
        may_repeat: bool,
        body: impl FnOnce(&mut Self) -> Compiled<Code>,
    ) -> Compiled<Code> {
        if parameters.rest.is_some() || self.machine.functions.len() == MAX_FUNCTIONS {
            return Err(UNKNOWN_FUNCTION);
        }
        let (around, nodes_before) = (std::mem::take(&mut self.locals), self.nodes);
        self.repeats += usize::from(may_repeat);
        let mut targets: Vec<(Target, Option<Code>)> = Vec::new();
        for parameter in &parameters.items {
            let default = parameter.initializer.as_ref().map(|it| self.expression(it)).transpose()?;
            targets.push((self.binding(&parameter.pattern)?, default));
        }
        self.locals.clear();
        let body = body(self)?;
        self.repeats -= usize::from(may_repeat);
        let (locals, steps) = (std::mem::replace(&mut self.locals, around), targets.len() + self.nodes - nodes_before);
        self.nodes = nodes_before;
        self.machine.functions.push(Rc::new(move |machine, arguments| {
            if !machine.spend(steps) {
                return Value::Undefined;
            }
            locals.iter().for_each(|&slot| machine.slots[slot] = Value::Unset);
            for (position, (target, default)) in targets.iter().enumerate() {
                let value = match (Value::or_undefined(arguments.get(position)), default) {
                    (Value::Undefined, Some(default)) => default.value(machine),
                    (value, _) => value,
                };
                target.store(machine, value);
            }
            body.value(machine)
        }));
        Ok(Code::constant(Value::new(Contents::Function(self.machine.functions.len() - 1))))
    }
}

/// `Function(...)`. A text that a loop has made is the game's own, and does not run.
fn function_of_text(machine: &mut Machine, _: &Value, texts: &[Value]) -> Value {
    let Some((body, parameters)) = texts.split_last().filter(|_| !machine.has_looped) else {
        return machine.refuse("calls the code that it has made");
    };
    let mut list = Vec::new();
    machine.join(&mut list, parameters, &[b','.into()]);
    let (Ok(list), Ok(body)) = (String::from_utf16(&list), String::from_utf16(&machine.units(body))) else {
        return machine.refuse("makes a function of a text with lone surrogates");
    };
    let (text, allocator) = (format!("(function({list}\n){{\n{body}\n}})"), Allocator::default());
    if !machine.spend(text.len().saturating_mul(100).min(1 << 30)) || !(machine.is_shallow)(&text) {
        return machine.refuse("nests very deeply");
    }
    let parsed = Parser::new(&allocator, &text, SourceType::script()).parse();
    let ([Statement::ExpressionStatement(only)], None) = (&parsed.program.body[..], parsed.diagnostics.errors().next())
    else {
        return machine.refuse("makes a function of a text that is none");
    };
    let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
    let mut compiler = Compiler::new(machine, &scoping, scoping.root_scope_id(), only.span());
    match compiler.function_literal(&only.expression, true) {
        Ok(function) => function.value(machine),
        Err(stop) => machine.halt(stop),
    }
}
