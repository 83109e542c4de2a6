//! Compiles oxc's tree to closures. What the evaluator does not know is refused here, before anything runs.

mod assignments;
mod calls;
mod expressions;
mod operators;
mod statements;

use oxc::ast::ast::{BindingIdentifier, ChainElement, Expression, IdentifierReference, Statement};
use oxc::semantic::{ScopeId, Scoping, SymbolFlags, SymbolId};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashMap;
use smidge_source::is_among;

use super::machine::{Machine, Slot, Stop};
use super::value::{TypedArray, Value, is_truthy};

/// The closures call each other, so their nesting is bounded.
const MAX_DEPTH: usize = 100;
/// The globals that the evaluator knows, and those that do more than keep a value, apart from event handlers.
const RESERVED: &str = "Array Function Infinity Math NaN String TextDecoder arguments document eval location name \
    opener self setInterval setTimeout status top undefined window";

type Compiled<T> = Result<T, Stop>;
type Closure<T> = Box<dyn Fn(&mut Machine) -> T>;

/// A statement, or one of the expressions that commas join into one.
#[derive(Clone, Copy)]
pub enum Unit<'t, 'a> {
    Statement(&'t Statement<'a>),
    Expression(&'t Expression<'a>),
}

impl GetSpan for Unit<'_, '_> {
    fn span(&self) -> Span {
        match self {
            Self::Statement(statement) => statement.span(),
            Self::Expression(expression) => expression.span(),
        }
    }
}

/// An expression, by what is known of its value. Most of a decoder is arithmetic, which then makes no [`Value`]s.
enum Code {
    Number(f64),
    Variable(Slot),
    Numeric(Closure<f64>),
    Test(Closure<bool>),
    Any(Closure<Value>),
}

impl Code {
    fn numeric(closure: impl Fn(&mut Machine) -> f64 + 'static) -> Self {
        Self::Numeric(Box::new(closure))
    }

    fn test(closure: impl Fn(&mut Machine) -> bool + 'static) -> Self {
        Self::Test(Box::new(closure))
    }

    fn any(closure: impl Fn(&mut Machine) -> Value + 'static) -> Self {
        Self::Any(Box::new(closure))
    }

    fn constant(value: Value) -> Self {
        Self::any(move |_| value.clone())
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Numeric(_))
    }

    /// Whether `+` and `<` take it as a number.
    fn is_arithmetic(&self) -> bool {
        self.is_number() || matches!(self, Self::Test(_))
    }

    #[inline(always)]
    fn value(&self, machine: &mut Machine) -> Value {
        match self {
            Self::Number(number) => Value::number(*number),
            Self::Variable(slot) => machine.read(*slot),
            Self::Numeric(closure) => Value::number(closure(machine)),
            Self::Test(closure) => Value::boolean(closure(machine)),
            Self::Any(closure) => closure(machine),
        }
    }

    #[inline(always)]
    fn number(&self, machine: &mut Machine) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Numeric(closure) => closure(machine),
            Self::Variable(slot) if let Some(number) = machine.slots[*slot].as_number() => number,
            Self::Any(closure) => {
                let value = closure(machine);
                machine.number(&value)
            }
            _ => self.converted(machine),
        }
    }

    #[inline(never)]
    fn converted(&self, machine: &mut Machine) -> f64 {
        let value = self.value(machine);
        machine.number(&value)
    }

    #[inline(always)]
    fn truth(&self, machine: &mut Machine) -> bool {
        match self {
            Self::Test(closure) => closure(machine),
            Self::Numeric(closure) => is_truthy(closure(machine)),
            _ => self.value(machine).is_truthy(),
        }
    }

    #[inline(always)]
    fn run(&self, machine: &mut Machine) {
        self.value(machine);
    }
}

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// Where a value is stored.
enum Target {
    Variable(Slot),
    Member(Code, Code),
    /// Destructuring: each key, with where its value goes and what stands in for `undefined`.
    Pattern(Vec<(Value, Target, Option<Code>)>),
}

pub struct Compiler<'c> {
    machine: &'c mut Machine,
    scoping: &'c Scoping,
    /// What is compiled, and the scope that it lies in.
    span: Span,
    scope: ScopeId,
    slots: FxHashMap<SymbolId, Slot>,
    /// The variables of the innermost function.
    locals: Vec<Slot>,
    /// Holds the object of the `with` around the code.
    with: Option<Slot>,
    /// How many loops and functions lie around the code, apart from those that are called where they stand.
    repeats: usize,
    depth: usize,
    /// The number of nodes so far. One of them run once is a step.
    nodes: usize,
    /// The code calls what may launch a text.
    pub may_launch: bool,
    pub longest_literal: usize,
}

/// Compiled statements, and then perhaps an expression for the code that they launch.
pub struct Program(Vec<Closure<Flow>>, Option<Code>);

impl Program {
    pub fn run(&self, machine: &mut Machine) {
        if self.0.iter().any(|step| !matches!(step(machine), Flow::Next)) {
            machine.refuse("jumps out of its statements");
        }
        if let Some(code) = &self.1 {
            let code = code.value(machine);
            machine.evaluate(&code);
        }
    }
}

impl<'c> Compiler<'c> {
    pub fn new(machine: &'c mut Machine, scoping: &'c Scoping, scope: ScopeId, span: Span) -> Self {
        Self {
            machine,
            scoping,
            span,
            scope,
            slots: FxHashMap::default(),
            locals: Vec::new(),
            with: None,
            repeats: 0,
            depth: 0,
            nodes: 0,
            may_launch: false,
            longest_literal: 0,
        }
    }

    pub fn program(&mut self, units: &[Unit<'_, '_>], result: Option<&Expression<'_>>) -> Compiled<Program> {
        let steps = units.iter().map(|unit| match unit {
            Unit::Statement(statement) => self.statement(statement),
            Unit::Expression(expression) => self.expression_statement(expression),
        });
        Ok(Program(steps.collect::<Compiled<_>>()?, result.map(|result| self.expression(result)).transpose()?))
    }

    fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        if self.depth == MAX_DEPTH {
            return Err(Stop::Unknown("nests very deeply"));
        }
        (self.depth, self.nodes) = (self.depth + 1, self.nodes + 1);
        let compiled = compile(self);
        self.depth -= 1;
        compiled
    }

    fn symbol_of(&self, reference: &IdentifierReference<'_>) -> Option<SymbolId> {
        self.scoping.get_reference(reference.reference_id()).symbol_id()
    }

    fn variable(&mut self, reference: &IdentifierReference<'_>) -> Compiled<Slot> {
        if self.with.is_some() && reference.name == "length" {
            return Err(Stop::Unknown("reads a property through `with`"));
        }
        self.slot(self.symbol_of(reference), &reference.name)
    }

    fn declared(&mut self, binding: &BindingIdentifier<'_>) -> Compiled<Slot> {
        let slot = self.slot(Some(binding.symbol_id()), &binding.name)?;
        self.locals.push(slot);
        Ok(slot)
    }

    fn slot(&mut self, symbol: Option<SymbolId>, name: &str) -> Compiled<Slot> {
        let scoping = self.scoping;
        let is_outer = |symbol| scoping.scope_ancestors(self.scope).any(|it| it == scoping.symbol_scope_id(symbol));
        if let Some(local) = symbol.filter(|&symbol| !is_outer(symbol)) {
            return Ok(*self.slots.entry(local).or_insert_with(|| self.machine.new_slot(name)));
        }
        let is_global_var = |symbol| {
            scoping.symbol_scope_id(symbol) == scoping.root_scope_id()
                && scoping.symbol_flags(symbol) == SymbolFlags::FunctionScopedVariable
        };
        // The code around it could use such a variable unseen.
        if symbol.is_some_and(|it| !self.span.contains_inclusive(scoping.symbol_span(it)) && !is_global_var(it)) {
            return Err(Stop::Needs(name.to_owned()));
        }
        if is_among(name, RESERVED)
            || name.len() > 4 && name.starts_with("on")
            || TypedArray::constructor(name).is_some()
        {
            return Err(Stop::Unknown("uses a global of the browser's"));
        }
        Ok(self.machine.outer_slot(name))
    }
}

fn as_statement(code: Code) -> Closure<Flow> {
    Box::new(move |machine| {
        code.run(machine);
        Flow::Next
    })
}

/// For a global or a chain of its members, such as `Math.exp` or `window["eval"]`: the path, without `window.`.
pub fn builtin_name(expression: &Expression<'_>, scoping: &Scoping) -> Option<String> {
    let (mut parts, mut expression) = (Vec::new(), expression.without_parentheses());
    while let Some(member) = expression.as_member_expression() {
        parts.push(member.static_property_name()?);
        expression = member.object().without_parentheses();
    }
    let Expression::Identifier(global) = expression else { return None };
    parts.extend((!is_among(&global.name, "window self globalThis")).then_some(global.name.as_str()));
    parts.reverse();
    scoping.get_reference(global.reference_id()).symbol_id().is_none().then(|| parts.join("."))
}

/// The argument of a call that runs it in the global scope: `eval?.(text)`, `(0, eval)(text)` or `window.eval(text)`.
fn indirect_eval<'t, 'a>(expression: &'t Expression<'a>, scoping: &Scoping) -> Option<&'t Expression<'a>> {
    let call = match expression.without_parentheses() {
        Expression::CallExpression(call) => call,
        Expression::ChainExpression(chain) if let ChainElement::CallExpression(call) = &chain.expression => call,
        _ => return None,
    };
    let callee = match call.callee.without_parentheses() {
        Expression::SequenceExpression(sequence) => match &sequence.expressions[..] {
            [zero, callee] if zero.is_literal() => callee,
            _ => return None,
        },
        Expression::Identifier(_) if !call.optional => return None,
        callee => callee,
    };
    let [text] = &call.arguments[..] else { return None };
    text.as_expression().filter(|_| builtin_name(callee, scoping).is_some_and(|name| name == "eval"))
}
