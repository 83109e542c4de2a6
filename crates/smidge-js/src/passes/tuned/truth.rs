//! Writes `1` and `0` for `true`, `false`, `null` and `undefined`, where nothing that they reach can tell.

use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, PropertyKey};
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator};
use rustc_hash::FxHashMap;

use super::rewrite::{Rewrite, pieces};
use super::view::View;

/// What a use can tell from a number.
const BOOLEANS: u8 = 1;
const ABSENCE: u8 = 2;
const ALL: u8 = BOOLEANS | ABSENCE;

/// Where values wait for their uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell<'a> {
    Variable(SymbolId),
    Member(&'a str),
    Result(NodeId),
}

/// What becomes of one expression's value.
#[derive(Default)]
struct Fate<'a> {
    shows: u8,
    cells: Vec<Cell<'a>>,
}

pub(super) fn use_numbers(view: &View<'_>, rewrite: &mut Rewrite) {
    if !view.choices.numbers_for_booleans {
        return;
    }
    let shown = solve(view);
    for (node, kind) in view.all() {
        let (number, difference) = match kind {
            AstKind::NullLiteral(_) => ("0", ABSENCE),
            AstKind::UnaryExpression(_) => match view.text(node) {
                "!0" => ("1", BOOLEANS),
                "!1" => ("0", BOOLEANS),
                "void 0" => ("0", ABSENCE),
                _ => continue,
            },
            _ => continue,
        };
        let Fate { shows, cells } = fate(node, view);
        if cells.iter().fold(shows, |all, cell| all | shown.get(cell).copied().unwrap_or(ALL)) & difference == 0 {
            rewrite.replace(view.span(node), pieces!["(", number, ")"]);
        }
    }
}

/// What the uses of each cell can tell. One that is left out may have any use.
fn solve<'a>(view: &View<'a>) -> FxHashMap<Cell<'a>, u8> {
    let mut readers: Vec<(Cell<'a>, Vec<NodeId>)> = Vec::new();
    for symbol in view.scoping().symbol_ids().filter(|&symbol| view.is_declared_once(symbol)) {
        readers.push((Cell::Variable(symbol), view.uses(symbol).collect()));
    }
    for (&name, member) in view.members().iter().filter(|(_, member)| !member.has_other_uses) {
        readers.push((Cell::Member(name), [&member.reads[..], &member.writes].concat()));
    }
    for family in view.families().into_iter().filter(|it| it.calls.iter().all(|call| !call.is_new)) {
        let calls: Vec<NodeId> = family.calls.iter().map(|call| view.parent(call.callee.node_id())).collect();
        let functions = family.functions.iter().filter(|function| function.is_plain);
        readers.extend(functions.map(|function| (Cell::Result(function.node), calls.clone())));
    }
    let mut shown: FxHashMap<Cell<'a>, u8> = readers.iter().map(|(cell, _)| (*cell, 0)).collect();
    let (mut sources, mut changed) = (FxHashMap::<Cell<'a>, Vec<Cell<'a>>>::default(), Vec::new());
    for (cell, nodes) in &readers {
        for Fate { shows, cells } in nodes.iter().map(|&node| fate(node, view)) {
            changed.push((*cell, if cells.iter().all(|it| shown.contains_key(it)) { shows } else { ALL }));
            cells.into_iter().for_each(|target| sources.entry(target).or_default().push(*cell));
        }
    }
    while let Some((cell, shows)) = changed.pop() {
        let known = shown.entry(cell).or_default();
        if *known | shows != *known {
            *known |= shows;
            changed.extend(sources.get(&cell).into_iter().flatten().map(|&source| (source, shows)));
        }
    }
    shown
}

fn fate<'a>(mut node: NodeId, view: &View<'a>) -> Fate<'a> {
    let mut fate = Fate::default();
    loop {
        let (parent, is) = (view.parent(node), |part: NodeId| part == node);
        let mut ends_in = |cell: Option<Cell<'a>>| {
            fate.cells.extend(cell);
            if cell.is_some() { 0 } else { ALL }
        };
        fate.shows |= match view.kind(parent) {
            AstKind::AssignmentExpression(it) if is(it.left.node_id()) && it.operator.is_assign() => 0,
            AstKind::AssignmentExpression(it) if it.operator.is_assign() || it.operator.is_logical() => {
                let asks = if is(it.left.node_id()) && it.operator.as_str() == "??=" { ABSENCE } else { 0 };
                fate.shows |= asks | ends_in(cell_of(it.left.node_id(), view));
                node = parent;
                continue;
            }
            AstKind::LogicalExpression(it) => {
                fate.shows |=
                    if is(it.left.node_id()) && it.operator == LogicalOperator::Coalesce { ABSENCE } else { 0 };
                node = parent;
                continue;
            }
            AstKind::ConditionalExpression(it) if is(it.test.node_id()) => 0,
            AstKind::SequenceExpression(it) if it.expressions.last().is_some_and(|last| !is(last.node_id())) => 0,
            AstKind::ConditionalExpression(_) | AstKind::SequenceExpression(_) => {
                node = parent;
                continue;
            }
            AstKind::IfStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::DoWhileStatement(_)
            | AstKind::ForStatement(_)
            | AstKind::ExpressionStatement(_) => 0,
            AstKind::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => 0,
            AstKind::UnaryExpression(it) if it.operator.is_arithmetic() => ABSENCE,
            AstKind::BinaryExpression(it) => match it.operator {
                BinaryOperator::Addition | BinaryOperator::StrictEquality | BinaryOperator::StrictInequality => ALL,
                BinaryOperator::In | BinaryOperator::Instanceof => ALL,
                _ => ABSENCE,
            },
            // There `null` would throw.
            AstKind::StaticMemberExpression(it)
                if !it.optional && !view.may_be_caught(node) && !view.is_in_chain(parent) =>
            {
                BOOLEANS
            }
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => {
                ends_in(it.id.get_binding_identifier().map(|name| Cell::Variable(name.symbol_id())))
            }
            AstKind::FormalParameter(it) if it.pattern.is_binding_identifier() => {
                ends_in(it.pattern.get_binding_identifier().map(|name| Cell::Variable(name.symbol_id())))
            }
            AstKind::ObjectProperty(it) if !it.computed => ends_in(key_name(&it.key).map(Cell::Member)),
            AstKind::PropertyDefinition(it) if !it.computed => ends_in(key_name(&it.key).map(Cell::Member)),
            AstKind::ArrowFunctionExpression(_) => ends_in(Some(Cell::Result(parent))),
            AstKind::ReturnStatement(_) => {
                let mut around = view.semantic.nodes().ancestor_ids(parent);
                ends_in(around.find(|&it| view.kind(it).is_function_like()).map(Cell::Result))
            }
            AstKind::CallExpression(call) => as_argument(node, call, view, &mut fate.cells).unwrap_or(ALL),
            _ => ALL,
        };
        return fate;
    }
}

fn as_argument<'a>(node: NodeId, call: &CallExpression<'a>, view: &View<'a>, cells: &mut Vec<Cell<'a>>) -> Option<u8> {
    let mut earlier = call.arguments.iter().take_while(|argument| !argument.is_spread());
    let index = earlier.position(|argument| argument.node_id() == node)?;
    let functions = match cell_of(call.callee.node_id(), view)? {
        Cell::Variable(symbol) => vec![view.value(symbol)?],
        Cell::Member(name) => view.members().get(name)?.functions.clone()?,
        Cell::Result(_) => return None,
    };
    let mut shows = 0;
    for function in functions {
        let function = view.callable(function).filter(|it| it.is_arrow || !view.names_arguments(it.node))?;
        let parameter = function.parameters.items.get(index).filter(|it| it.pattern.is_binding_identifier())?;
        cells.push(Cell::Variable(parameter.pattern.get_binding_identifier()?.symbol_id()));
        shows |= if parameter.initializer.is_some() { ABSENCE } else { 0 };
    }
    Some(shows)
}

fn cell_of<'a>(node: NodeId, view: &View<'a>) -> Option<Cell<'a>> {
    match view.kind(node) {
        AstKind::IdentifierReference(name) => view.symbol(name).map(Cell::Variable),
        AstKind::StaticMemberExpression(member) => Some(Cell::Member(member.property.name.as_str())),
        _ => None,
    }
}

fn key_name<'a>(key: &PropertyKey<'a>) -> Option<&'a str> {
    if let PropertyKey::StaticIdentifier(name) = key { Some(name.name.as_str()) } else { None }
}
