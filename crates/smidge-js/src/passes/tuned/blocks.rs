//! Opens a function that is called where it stands: `(a => { f(a); g(a) })(b())` becomes `let a = b(); f(a); g(a)`.

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, Statement};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::LogicalOperator;

use super::callable::{Call, Callable};
use super::effects::Purity;
use super::rewrite::{Pieces, Rewrite, enclosed, pieces, with_commas};
use super::view::{View, is_list, is_top, variable_name};
use crate::syntax::statements_of;

/// Each early `return` that becomes an `else` nests the rest more deeply.
const MOST_GUARDS: usize = 4;

/// A function as statements.
struct Opened {
    /// The parameters as variables, and the body up to its last `return`.
    statements: Pieces,
    result: Option<Pieces>,
    returns_early: bool,
    /// It has a `var` or a function declaration, which a block would not contain.
    hoists: bool,
}

pub(super) fn open(view: &View<'_>, rewrite: &mut Rewrite) {
    for function in view.callables().filter(|_| view.choices.single_uses) {
        if let Some(call) = view.call_of(function.node)
            && let Some(opened) = statements(function, &call, view)
            && let Some((span, pieces)) = place(opened, view.parent(function.node), view)
        {
            rewrite.replace(span, pieces);
        }
    }
}

fn statements<'a>(function: Callable<'a>, call: &Call<'a>, view: &View<'a>) -> Option<Opened> {
    let scoping = view.scoping();
    let is_closed = !function.is_plain
        || function.names_itself
        || call.is_new
        || names_keyword(function.node, view)
        || view.escapes().reads_function_names && names_function(function, call)
        || !function.is_arrow && view.uses_context(function.node)
        || scoping.scope_flags(function.scope).contains_direct_eval()
        || scoping.iter_bindings_in(function.scope).any(|symbol| view.is_pinned(symbol));
    if is_closed {
        return None;
    }
    let mut opened =
        Opened { statements: parameters(function, call, view)?, result: None, returns_early: false, hoists: false };
    let Some(body) = function.body else { return Some(Opened { result: function.result.map(enclosed), ..opened }) };

    let mut end = body.span.end - 1;
    if let Some(Statement::ReturnStatement(last)) = body.statements.last() {
        (end, opened.result) = (last.span.start, last.argument.as_ref().map(enclosed));
    }
    let is_unused = view.is_discarded(view.parent(function.node)) && opened.result.is_none();
    let guards: Vec<_> =
        body.statements.iter().filter(|it| is_unused && it.span().end <= end).filter_map(guard).collect();
    let mut done = body.span.start + 1;
    // `if (a) return; b()` becomes `if (a); else { b() }`.
    for &(statement, exit) in &guards {
        let rest = Span::new(exit.end, statement.end);
        opened.statements.extend(pieces![Span::new(done, exit.start), ";", rest, "else{"]);
        done = statement.end;
    }
    opened.statements.extend(pieces![Span::new(done, end), ";", "}".repeat(guards.len()).as_str()]);
    opened.hoists = body.statements.iter().any(|statement| matches!(statement, Statement::FunctionDeclaration(_)));
    for (_, kind) in view.inside(body.node_id(), AstKind::is_function_like) {
        match kind {
            AstKind::ReturnStatement(exit) => {
                opened.returns_early |= exit.span.start < end && guards.iter().all(|it| it.1 != exit.span)
            }
            AstKind::VariableDeclaration(declaration) if declaration.kind.is_using() => return None,
            AstKind::VariableDeclaration(declaration) => opened.hoists |= declaration.kind.is_var(),
            AstKind::LabeledStatement(_) => return None,
            _ => {}
        }
    }
    // A function in a block of sloppy code would become a variable of the outer function.
    let has_block_function = view.tree(body.node_id()).any(|(node, kind)| {
        matches!(kind, AstKind::Function(inner) if inner.is_declaration()) && !is_top(view.parent_kind(node))
    });
    // What follows a guard moves into a block, where earlier code could not see it.
    let is_hidden = |symbol| {
        let block = guards.iter().map(|it| it.0.end).rfind(|&start| start <= scoping.symbol_span(symbol).start);
        block.is_some_and(|start| view.uses(symbol).any(|user| view.span(user).start < start))
    };
    let hides = !guards.is_empty()
        && (opened.hoists || guards.len() > MOST_GUARDS || scoping.iter_bindings_in(function.scope).any(is_hidden));
    (!has_block_function && !hides).then_some(opened)
}

/// For `if (a) return` and `if (a) { b(); return }`, the statement and its `return`.
fn guard(statement: &Statement<'_>) -> Option<(Span, Span)> {
    let Statement::IfStatement(test) = statement else { return None };
    let last =
        if let Statement::BlockStatement(block) = &test.consequent { block.body.last()? } else { &test.consequent };
    let Statement::ReturnStatement(exit) = last else { return None };
    (test.alternate.is_none() && exit.argument.is_none()).then_some((test.span, exit.span))
}

/// `{ { let a = b() } }` loses its inner braces.
pub(super) fn unwrap(view: &View<'_>, rewrite: &mut Rewrite) {
    for (_, kind) in
        view.all().filter(|(_, kind)| matches!(kind, AstKind::FunctionBody(_) | AstKind::BlockStatement(_)))
    {
        if let [Statement::BlockStatement(block)] = statements_of(kind)
            && view.scoping().iter_bindings_in(block.scope_id()).all(|symbol| !view.is_pinned(symbol))
            && !block.body.iter().any(|it| matches!(it, Statement::FunctionDeclaration(_)))
        {
            rewrite.replace(block.span, pieces![";", Span::new(block.span.start + 1, block.span.end - 1)]);
        }
    }
}

/// Whether the code uses a name that is a keyword in an async function or a generator, and so cannot move into one.
pub(super) fn names_keyword(code: NodeId, view: &View<'_>) -> bool {
    view.tree(code).any(|(_, kind)| matches!(variable_name(kind), Some("await" | "yield")))
}

/// Whether a function without a name could come to be the value of a variable, which would give it one.
fn names_function<'a>(function: Callable<'a>, call: &Call<'a>) -> bool {
    let last = function.body.and_then(|body| body.statements.last());
    let result = if let Some(Statement::ReturnStatement(it)) = last { it.argument.as_ref() } else { function.result };
    call.arguments.iter().copied().chain(result).any(|value| value.is_anonymous_function_definition())
}

fn parameters<'a>(function: Callable<'a>, call: &Call<'a>, view: &View<'a>) -> Option<Pieces> {
    let parameters = &function.parameters.items;
    if function.parameters.rest.is_some() || call.arguments.len() > parameters.len() {
        return None;
    }
    let mut declarators = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        // A pattern now takes its argument apart before the later ones are evaluated.
        let is_in_order = parameter.pattern.is_binding_identifier()
            || call.arguments.iter().skip(index + 1).all(|later| view.purity(later.node_id()) <= Purity::Fixed);
        let names = parameter.pattern.get_binding_identifiers();
        if !is_in_order || !names.iter().all(|name| view.is_declared_once(name.symbol_id())) {
            return None;
        }
        let value = match (call.arguments.get(index), parameter.initializer.as_deref()) {
            (Some(given), Some(_)) if !view.is_defined(given.node_id()) => return None,
            (Some(&value), _) | (None, Some(value)) => enclosed(value),
            (None, None) => pieces!["void 0"],
        };
        declarators.push(pieces![parameter.pattern.span(), "=", value]);
    }
    Some(if declarators.is_empty() { Pieces::new() } else { pieces!["let ", with_commas(declarators), ";"] })
}

/// The edit that puts the statements where the call at `node` is.
fn place(opened: Opened, node: NodeId, view: &View<'_>) -> Option<(Span, Pieces)> {
    let Opened { statements, result, returns_early, hoists } = opened;
    let value = result.unwrap_or(pieces!["void 0"]);
    let (user, outer) = (view.parent(node), view.parent_kind(view.parent(node)));
    let in_place_of = |statement: NodeId, code: Pieces| {
        let list = view.parent_kind(statement);
        // In a block of their own, variables can reuse the short names. At the top there are too few of those.
        let is_most = view.span(statement).size() > list.span().size() / 2;
        let wants_block = !is_most && (matches!(list, AstKind::Program(_)) || view.choices.own_blocks);
        match view.takes_declarations(list) {
            true if is_top(list) && hoists || !hoists && !wants_block => {
                Some((view.span(statement), pieces![code, ";"]))
            }
            _ => (!hoists).then(|| (view.span(statement), pieces!["{", code, "}"])),
        }
    };
    match view.kind(user) {
        // There a `return` waits for its value, ahead of any `finally`.
        AstKind::ReturnStatement(_) if returns_early && is_in_async_generator(user, view) => None,
        AstKind::ReturnStatement(_) => in_place_of(user, pieces![statements, "return ", value]),
        AstKind::ArrowFunctionExpression(arrow) => {
            Some((Span::new(arrow.params.span.end, arrow.span.end), pieces!["=>{", statements, "return ", value, "}"]))
        }
        _ if returns_early => None,
        AstKind::ExpressionStatement(_) => in_place_of(user, pieces![statements, value]),
        AstKind::LogicalExpression(either) if matches!(outer, AstKind::ExpressionStatement(_)) => {
            let test = match either.operator {
                _ if hoists || either.right.node_id() != node => return None,
                LogicalOperator::And => enclosed(&either.left),
                LogicalOperator::Or => pieces!["!", enclosed(&either.left)],
                LogicalOperator::Coalesce => return None,
            };
            Some((outer.span(), pieces!["{if(", test, "){", statements, value, "}}"]))
        }
        AstKind::AssignmentExpression(assignment) if matches!(outer, AstKind::ExpressionStatement(_)) => {
            let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left else { return None };
            view.symbol(name).filter(|&symbol| assignment.operator.is_assign() && !view.is_pinned(symbol))?;
            in_place_of(view.parent(user), pieces![statements, name.span, "=", value])
        }
        // `let a, b = (() => { f(); return c })()` becomes `let a; f(); let b = c`.
        AstKind::VariableDeclarator(variable) => {
            let AstKind::VariableDeclaration(declaration) = outer else { return None };
            let list = view.parent_kind(view.parent(user));
            let is_crowded = matches!(list, AstKind::Program(_)) && !view.choices.opens_at_top;
            if !is_list(list) || !view.takes_declarations(list) || hoists && !is_top(list) || is_crowded {
                return None;
            }
            let index = declaration.declarations.partition_point(|other| other.span.start < variable.span.start);
            let start =
                index.checked_sub(1).map_or(declaration.span.start, |last| declaration.declarations[last].span.end);
            let code = pieces![";", statements, declaration.kind.as_str(), " ", variable.id.span(), "=", value];
            Some((Span::new(start, variable.span.end), code))
        }
        _ => None,
    }
}

fn is_in_async_generator(node: NodeId, view: &View<'_>) -> bool {
    let function = view.semantic.nodes().ancestor_kinds(node).find(|&kind| kind.is_function_like());
    matches!(function, Some(AstKind::Function(it)) if it.r#async && it.generator)
}
