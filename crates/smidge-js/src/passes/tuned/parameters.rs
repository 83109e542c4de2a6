//! Drops the parameters that are unused or always the same, and turns leading variables into parameters.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, FormalParameter, Statement};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashSet;

use super::callable::{Call, Callable, Family};
use super::effects::Purity;
use super::rewrite::{Piece, Pieces, Rewrite, enclosed, pieces, with_commas};
use super::view::View;
use crate::syntax::declared_names;

/// A longer value stays a parameter, unless it is used only once.
const LONGEST_REPEATED: usize = 8;

/// `let f = (a, b, c = 2) => a * c; f(1, 0); f(3, 0)` becomes `let f = a => a * 2; f(1); f(3)`.
pub(super) fn drop_needless(view: &View<'_>, rewrite: &mut Rewrite) {
    if !view.choices.parameters {
        return;
    }
    let mut done = FxHashSet::default();
    for Family { functions, calls } in view.families() {
        if functions.iter().any(|function| function.parameters.rest.is_some()) {
            continue;
        }
        let count = functions.iter().map(|function| function.parameters.items.len()).max().unwrap_or(0);
        let is_needed = |index: usize| {
            let parameters = functions.iter().filter_map(|function| function.parameters.items.get(index));
            let edits: Option<Vec<_>> = parameters.map(|it| without_parameter(it, index, &calls, view)).collect();
            edits.iter().flatten().flatten().for_each(|(span, value)| rewrite.replace(*span, value.clone()));
            edits.is_none()
        };
        let is_kept: Vec<bool> = (0..count).map(is_needed).collect();
        calls.iter().for_each(|call| drop_arguments(call, &is_kept, view, rewrite));
        functions.iter().for_each(|&function| keep_parameters(function, &is_kept, rewrite));
        done.extend(functions.iter().map(|function| function.node));
    }
    for function in view.callables().filter(|it| !done.contains(&it.node) && view.is_callback(it.node)) {
        if function.parameters.rest.is_none() && !function.names_itself && !view.names_arguments(function.node) {
            let parameters = &function.parameters.items;
            let is_unused = |parameter: &&FormalParameter<'_>| {
                parameter.initializer.is_none() && variable(parameter, view).is_some_and(|it| view.use_count(it) == 0)
            };
            let count = parameters.len() - parameters.iter().rev().take_while(is_unused).count();
            keep_parameters(function, &Vec::from_iter((0..parameters.len()).map(|index| index < count)), rewrite);
        }
    }
}

fn keep_parameters(function: Callable<'_>, is_kept: &[bool], rewrite: &mut Rewrite) {
    let kept = function.parameters.items.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept);
    if kept.clone().count() < function.parameters.items.len() {
        let list = with_commas(kept.map(|(it, _)| pieces![it.span]));
        rewrite.replace(function.parameters.span, pieces!["(", list, ")"]);
    }
}

fn variable(parameter: &FormalParameter<'_>, view: &View<'_>) -> Option<SymbolId> {
    Some(parameter.pattern.get_binding_identifier()?.symbol_id()).filter(|&symbol| view.is_declared_once(symbol))
}

/// The edits with which the function can do without the parameter.
fn without_parameter<'a>(
    parameter: &FormalParameter<'a>,
    index: usize,
    calls: &[Call<'a>],
    view: &View<'a>,
) -> Option<Vec<(Span, Pieces)>> {
    let symbol = variable(parameter, view)?;
    let default = parameter.initializer.as_ref().map(|value| value.node_id());
    let given = || calls.iter().map(|call| call.arguments.get(index).map(|argument| argument.node_id()));
    if view.use_count(symbol) == 0 {
        return given().chain([default]).flatten().all(|value| view.is_droppable(value)).then(Vec::new);
    }

    let text = |value: Option<NodeId>| value.map_or("void 0", |it| view.text(it));
    let received = |argument: Option<NodeId>| argument.filter(|_| text(argument) != "void 0").or(default);
    let value = received(given().next()?);
    let is_constant = value.is_none_or(|value| {
        view.purity(value) == Purity::Constant
            && (default.is_none() || Some(value) == default || view.is_defined(value))
            && (view.use_count(symbol) == 1 || view.length(value) <= LONGEST_REPEATED)
    });
    let is_same = given().all(|argument| text(received(argument)) == text(value));
    if !(is_constant && is_same && view.is_fixed(symbol)) || view.uses(symbol).any(|user| view.is_deleted(user)) {
        return None;
    }
    let written = value.map_or(pieces!["void 0"], |value| vec![Piece::Verbatim(view.span(value))]);
    Some(view.uses(symbol).map(|user| (view.span(user), pieces!["(", written.clone(), ")"])).collect())
}

fn drop_arguments<'a>(call: &Call<'a>, is_kept: &[bool], view: &View<'a>, rewrite: &mut Rewrite) {
    let stays = |index: usize| {
        is_kept.get(index).copied().unwrap_or_else(|| !view.is_droppable(call.arguments[index].node_id()))
    };
    let mut kept: Vec<&Expression<'a>> =
        (0..call.arguments.len()).filter(|&it| stays(it)).map(|it| call.arguments[it]).collect();
    while kept.pop_if(|last| view.text(last.node_id()) == "void 0").is_some() {}
    let kept: Vec<Pieces> = kept.into_iter().map(enclosed).collect();
    if kept.len() < call.arguments.len() {
        let keyword = if call.is_new { "new" } else { "" };
        rewrite.replace(call.span, pieces!["(", keyword, enclosed(call.callee), "(", with_commas(kept), "))"]);
    }
}

/// `a => { let b = a * 2; return b * b }` becomes `(a, b = a * 2) => b * b`, if no call passes a second argument.
pub(super) fn absorb_variables(view: &View<'_>, rewrite: &mut Rewrite) {
    for function in view.callables().filter(|_| view.choices.variables_as_parameters) {
        let (Some(body), parameters) = (function.body, function.parameters) else { continue };
        let Some((Statement::VariableDeclaration(first), rest)) = body.statements.split_first() else { continue };
        let is_expression =
            |it: &Statement<'_>| matches!(it, Statement::ExpressionStatement(_) | Statement::ReturnStatement(_));
        // A default value cannot see the variables of the body.
        let later = Span::new(first.span.end, body.span.end);
        let is_movable = |(_, kind): (_, AstKind<'_>)| {
            let used = kind.as_identifier_reference().and_then(|name| view.symbol(name));
            used.is_none_or(|symbol| !later.contains_inclusive(view.scoping().symbol_span(symbol)))
        };
        if function.is_plain
            && parameters.rest.is_none()
            && rest.iter().all(is_expression)
            && !first.kind.is_using()
            && !first.kind.is_const()
            && declared_names(first)
                .all(|name| view.is_declared_once(name.symbol_id()) && view.is_ready(name.symbol_id()))
            && view.tree(first.node_id()).all(is_movable)
            && !view.names_arguments(function.node)
            && view
                .calls(function)
                .is_some_and(|calls| calls.iter().all(|it| it.arguments.len() <= parameters.items.len()))
        {
            let spans = parameters.items.iter().map(GetSpan::span).chain(first.declarations.iter().map(GetSpan::span));
            rewrite.replace(parameters.span, pieces!["(", with_commas(spans.map(|span| pieces![span])), ")"]);
            rewrite.replace(first.span, Pieces::new());
        }
    }
}
