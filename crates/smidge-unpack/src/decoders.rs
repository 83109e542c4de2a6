//! Finds a script's first decoder, and runs it.
//!
//! The search starts from each statement that may launch a text, and takes in those before it for as long as the run
//! lacks a variable. A run that lacks none depends on nothing else, so it gives what it would give in a browser.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression, Statement};
use oxc::parser::Parser;
use oxc::semantic::{ScopeId, Scoping, Semantic, SemanticBuilder};
use oxc::span::{GetSpan, SourceType, Span};

use crate::evaluator::{Compiler, Effect, Machine, NestingCheck, Stop, Unit, builtin_name};

/// For all the decoders of a zip: about a minute. An entry of 13 kB takes a few seconds.
const MAX_STEPS: i64 = 20_000_000_000;
/// The most statements in a decoder. Roadroller's longest has about ten.
const MAX_UNITS: usize = 64;
/// Code with no string of this length holds no payload.
const LEAST_PAYLOAD: usize = 16;
/// Code with a string of this length is worth a warning if it cannot be run.
const SUSPECT_PAYLOAD: usize = 500;
/// How many statements away that string may be.
const PAYLOAD_REACH: usize = 2;

/// How a text is run as code.
pub enum Launcher {
    DirectEval,
    IndirectEval,
    /// `Function(text)()`
    Function,
    /// `setInterval` or `setTimeout`, with the source text before and after its first argument.
    Timer(String, String),
}

pub struct Decoder {
    /// Its statements, in the script.
    pub span: Range<usize>,
    /// Whether a comma joins it to the code before it, and to the code after it.
    pub is_joined: (bool, bool),
    pub is_top_level: bool,
    /// The script holds nothing else.
    pub is_whole: bool,
    pub is_strict: bool,
    /// What it has put into the page, in order.
    pub effects: Vec<Effect>,
    /// What it ends with.
    pub launch: Option<(Launcher, Vec<u16>)>,
    /// The variables that it leaves behind, each with its value as source text if that is short.
    pub leftovers: Vec<(String, Option<String>)>,
}

/// What seems to be a decoder, and could not be run.
pub struct Failure {
    pub offset: usize,
    pub stop: Stop,
}

pub struct Search {
    steps: i64,
    pub is_shallow: NestingCheck,
}

/// The statements of a script, a function or a block.
struct List<'t, 'a> {
    semantic: &'t Semantic<'a>,
    scope: ScopeId,
    is_top_level: bool,

    units: Vec<Unit<'t, 'a>>,
    follows_comma: Vec<bool>,
}

impl Search {
    pub fn new(is_shallow: NestingCheck) -> Self {
        Self { steps: MAX_STEPS, is_shallow }
    }

    pub fn first_decoder(&mut self, script: &str, is_module: bool) -> Result<Option<Decoder>, Failure> {
        if !(self.is_shallow)(script) {
            return Ok(None);
        }
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, script, SourceType::mjs().with_script(!is_module)).parse();
        if parsed.diagnostics.errors().next().is_some() {
            return Ok(None);
        }
        let semantic = SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic;
        let mut first_failure = None;
        for node in semantic.nodes().iter() {
            let (statements, scope) = match node.kind() {
                AstKind::Program(program) => (&program.body, program.scope_id()),
                AstKind::BlockStatement(block) => (&block.body, block.scope_id()),
                AstKind::FunctionBody(body) => (&body.statements, node.scope_id()),
                _ => continue,
            };
            let list = List::of(&semantic, statements, scope, matches!(node.kind(), AstKind::Program(_)));
            for last in 0..list.units.len() {
                match self.decoder_ending_at(&list, last) {
                    Ok(None) => {}
                    Err(failure) if !matches!(failure.stop, Stop::Limit(_)) => {
                        first_failure.get_or_insert(failure);
                    }
                    ended => return ended,
                }
            }
        }
        first_failure.map_or(Ok(None), Err)
    }

    fn decoder_ending_at(&mut self, list: &List<'_, '_>, last: usize) -> Result<Option<Decoder>, Failure> {
        if !list.may_launch(last, self.is_shallow) {
            return Ok(None);
        }
        let mut first = last;
        loop {
            let stop = match self.run(list, first, last) {
                Ok(decoder) => return Ok(decoder),
                Err(stop) => stop,
            };
            // A timer is mostly given a function.
            let is_timer = matches!(list.launcher(last), Some((Launcher::Timer(..), _)));
            let writer = if let Stop::Needs(name) = &stop { list.last_to_write(name, first) } else { None };
            match writer.filter(|writer| last - writer < MAX_UNITS) {
                Some(writer) => first = writer,
                None => {
                    // The payload may lie before the statement that could not be run.
                    let near = list.span(first.saturating_sub(PAYLOAD_REACH), last);
                    let is_suspect = matches!(stop, Stop::Limit(_)) || !is_timer && list.is_mostly_payload(near);
                    let offset = list.units[first].span().start as usize;
                    return if is_suspect { Err(Failure { offset, stop }) } else { Ok(None) };
                }
            }
        }
    }

    fn run(&mut self, list: &List<'_, '_>, first: usize, last: usize) -> Result<Option<Decoder>, Stop> {
        let (scoping, span) = (list.semantic.scoping(), list.span(first, last));
        let (launcher, text) = list.launcher(last).unzip();
        let mut machine = Machine::new(self.steps, self.is_shallow);
        let mut compiler = Compiler::new(&mut machine, scoping, list.scope, span);
        let program = compiler.program(&list.units[first..last + usize::from(text.is_none())], text)?;
        let has_payload = compiler.longest_literal >= LEAST_PAYLOAD;
        program.run(&mut machine);
        let text = machine.evaluated.take();
        self.steps = machine.steps_left();
        match machine.stop.take() {
            Some(Stop::Limit(_)) if !has_payload => return Ok(None),
            Some(stop) => return Err(stop),
            None => {}
        }
        let is_whole = list.is_top_level && first == 0 && last + 1 == list.units.len();
        // Without a loop it has only passed on a literal, and would be found again in whatever took its place.
        let stays_literal = !is_whole || matches!(launcher, Some(Launcher::Timer(..)));
        if !has_payload || text.is_none() && machine.effects.is_empty() || !machine.has_looped && stays_literal {
            return Ok(None);
        }
        Ok(Some(Decoder {
            span: span.start as usize..span.end as usize,
            is_joined: (list.follows_comma[first], list.follows_comma.get(last + 1) == Some(&true)),
            is_top_level: list.is_top_level,
            is_whole,
            is_strict: scoping.scope_flags(list.scope).is_strict_mode(),
            leftovers: machine.outer_variables().map(|(name, slot)| (name.to_owned(), machine.literal(slot))).collect(),
            effects: machine.effects,
            launch: text.map(|text| (launcher.unwrap_or(Launcher::IndirectEval), text)),
        }))
    }
}

impl<'t, 'a> List<'t, 'a> {
    fn of(semantic: &'t Semantic<'a>, statements: &'t [Statement<'a>], scope: ScopeId, is_top_level: bool) -> Self {
        let (mut units, mut follows_comma) = (Vec::new(), Vec::new());
        for statement in statements {
            let before = units.len();
            match statement {
                Statement::EmptyStatement(_) => {}
                Statement::ExpressionStatement(it) => match &it.expression {
                    Expression::SequenceExpression(sequence) => {
                        units.extend(sequence.expressions.iter().map(Unit::Expression));
                    }
                    only => units.push(Unit::Expression(only)),
                },
                other => units.push(Unit::Statement(other)),
            }
            follows_comma.extend((before..units.len()).map(|index| index > before));
        }
        Self { semantic, scope, is_top_level, units, follows_comma }
    }

    fn span(&self, first: usize, last: usize) -> Span {
        self.units[first].span().merge(self.units[last].span())
    }

    fn may_launch(&self, index: usize, is_shallow: NestingCheck) -> bool {
        let (unit, scoping) = (self.units[index], self.semantic.scoping());
        self.launcher(index).is_some() || {
            let mut machine = Machine::new(0, is_shallow);
            let mut compiler = Compiler::new(&mut machine, scoping, self.scope, self.span(0, index));
            compiler.program(&[unit], None).is_ok() && compiler.may_launch
        }
    }

    /// For a call that runs a text as code, and that the evaluator does not know: how, and the text's expression.
    fn launcher(&self, index: usize) -> Option<(Launcher, &'t Expression<'a>)> {
        let Unit::Expression(expression) = self.units[index] else { return None };
        let Expression::CallExpression(call) = expression.without_parentheses() else { return None };
        launcher_of(call, self.semantic.scoping(), self.semantic.source_text())
    }

    /// The last unit before `end` that declares or assigns `name`.
    fn last_to_write(&self, name: &str, end: usize) -> Option<usize> {
        let before = &self.units[..end];
        let writes = self.semantic.nodes().iter().filter_map(|node| match node.kind() {
            AstKind::BindingIdentifier(it) if it.name == name => {
                let scope = self.semantic.scoping().symbol_scope_id(it.symbol_id());
                self.semantic.scoping().scope_ancestors(self.scope).any(|around| around == scope).then_some(it.span)
            }
            AstKind::IdentifierReference(it) if it.name == name => {
                self.semantic.scoping().get_reference(it.reference_id()).is_write().then_some(it.span)
            }
            _ => None,
        });
        let units = writes.map(|write| (before.partition_point(|unit| unit.span().end < write.end), write));
        units
            .filter(|(at, write)| before.get(*at).is_some_and(|it| it.span().start <= write.start))
            .map(|it| it.0)
            .max()
    }

    /// Whether one long string makes up a third of the code.
    fn is_mostly_payload(&self, span: Span) -> bool {
        let least = SUSPECT_PAYLOAD.max(span.size() as usize / 3);
        self.semantic.nodes().iter().map(|node| node.kind()).any(|kind| {
            matches!(kind, AstKind::StringLiteral(_) | AstKind::TemplateElement(_))
                && span.contains_inclusive(kind.span())
                && kind.span().size() as usize >= least
        })
    }
}

fn launcher_of<'t, 'a>(
    call: &'t CallExpression<'a>,
    scoping: &Scoping,
    source: &str,
) -> Option<(Launcher, &'t Expression<'a>)> {
    let is_global = |callee: &Expression<'_>, name: &str| builtin_name(callee, scoping).is_some_and(|it| it == name);
    let only = |arguments: &'t [Argument<'a>]| if let [only] = arguments { only.as_expression() } else { None };
    // A literal is the decoder itself, which the evaluator runs.
    let function = |callee, arguments| {
        let text = only(arguments).filter(|text| !text.is_string_literal())?;
        (is_global(callee, "Function") && call.arguments.is_empty()).then_some((Launcher::Function, text))
    };
    match call.callee.without_parentheses() {
        Expression::CallExpression(maker) => function(&maker.callee, &maker.arguments),
        Expression::NewExpression(maker) => function(&maker.callee, &maker.arguments),
        callee @ Expression::Identifier(_) if is_global(callee, "eval") => {
            Some((Launcher::DirectEval, only(&call.arguments)?))
        }
        callee if is_global(callee, "setInterval") || is_global(callee, "setTimeout") => {
            let text = call.arguments.first()?.as_expression().filter(|it| it.is_identifier_reference())?;
            let before = Span::new(call.span.start, text.span().start).source_text(source);
            let after = Span::new(text.span().end, call.span.end).source_text(source);
            let has_plain_delay = call.arguments[1..].iter().all(|it| matches!(it, Argument::NumericLiteral(_)));
            has_plain_delay.then(|| (Launcher::Timer(before.to_owned(), after.to_owned()), text))
        }
        _ => None,
    }
}
