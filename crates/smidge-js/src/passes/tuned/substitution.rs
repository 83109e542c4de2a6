//! Replaces a call of a function that is one expression by that expression: `(a => a * 2)(b.c)` becomes `b.c * 2`.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, ObjectPropertyKind};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use super::blocks::names_keyword;
use super::callable::{Call, Callable};
use super::effects::Purity;
use super::rewrite::{Piece, Pieces, Rewrite, pieces};
use super::view::View;

/// A function that adds more than this to each call is never worth a try.
const LONGEST_TRIED: usize = 60;

/// What evaluating the body does, in order.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Parameter(usize),
    Read,
    /// What follows may not run.
    Branch,
    Effect,
}

struct Body<'v, 'a> {
    view: &'v View<'a>,
    function: Callable<'a>,
    result: &'a Expression<'a>,
    parameters: Vec<SymbolId>,
    events: Vec<Event>,
}

pub(super) fn inline(view: &View<'_>, rewrite: &mut Rewrite) {
    for function in view.callables() {
        let Some(body) = Body::of(function, view) else { continue };
        let Some(calls) = view.calls(function).filter(|calls| !calls.is_empty()) else { continue };
        let Some(results) = calls.iter().map(|call| body.at(call)).collect::<Option<Vec<_>>>() else { continue };
        if view.holder(function.node).map_or(view.choices.single_uses, |symbol| body.is_worth_repeating(symbol, &calls))
        {
            calls.iter().zip(results).for_each(|(call, result)| rewrite.replace(call.span, result));
        }
    }
}

impl<'v, 'a> Body<'v, 'a> {
    fn of(function: Callable<'a>, view: &'v View<'a>) -> Option<Self> {
        let result = function.result.filter(|_| function.is_plain && function.parameters.rest.is_none())?;
        let names = function.parameters.items.iter().map(|it| Some(it.pattern.get_binding_identifier()?.symbol_id()));
        let parameters: Vec<_> = names.collect::<Option<_>>()?;
        let is_replaceable = |&symbol: &SymbolId| {
            view.is_fixed(symbol)
                && view
                    .uses(symbol)
                    .all(|user| result.span().contains_inclusive(view.span(user)) && !view.is_deleted(user))
        };
        let is_direct_arrow = function.is_arrow && view.call_of(function.node).is_some();
        if !parameters.iter().all(is_replaceable)
            || names_keyword(function.node, view)
            || !is_direct_arrow && view.uses_context(function.node)
        {
            return None;
        }
        let mut body = Self { view, function, result, parameters, events: Vec::new() };
        body.trace(result);
        Some(body)
    }

    fn is_worth_repeating(&self, symbol: SymbolId, calls: &[Call<'a>]) -> bool {
        let (view, node) = (self.view, self.function.node);
        let is_copyable = view.tree(self.result.node_id()).all(|(_, kind)| match kind {
            AstKind::IdentifierReference(name) => view.symbol(name) != Some(symbol),
            // Each place in the code has a template object of its own.
            _ => !kind.is_function_like() && !matches!(kind, AstKind::Class(_) | AstKind::TaggedTemplateExpression(_)),
        });
        let added = view.length(self.result.node_id()).saturating_sub(2 * self.parameters.len() + 2);
        is_copyable
            && added <= LONGEST_TRIED
            && view.use_count(symbol) == calls.len()
            && calls.iter().all(|call| view.can_move(node, call.callee.node_id()))
            && view.decides("expand", symbol, added * (calls.len() - 1) < usize::from(view.choices.expansion))
    }

    fn trace(&mut self, expression: &'a Expression<'a>) {
        let (view, node) = (self.view, expression.node_id());
        let own = view.purity_alone(node, view.kind(node));
        match expression {
            Expression::Identifier(_) if self.parameter(node).is_some() => return self.note_parameters(node),
            Expression::LogicalExpression(either) => {
                self.trace(&either.left);
                self.events.push(Event::Branch);
                return self.trace(&either.right);
            }
            Expression::ConditionalExpression(choice) => {
                self.trace(&choice.test);
                self.events.push(Event::Branch);
                self.trace(&choice.consequent);
                return self.trace(&choice.alternate);
            }
            // Each hole is turned into text before the next is evaluated.
            Expression::TemplateLiteral(template) => {
                for hole in &template.expressions {
                    self.trace(hole);
                    self.events.push(if own == Purity::Effectful { Event::Effect } else { Event::Read });
                }
                return;
            }
            _ => {}
        }
        let Some(operands) = operands(expression) else {
            self.events.push(Event::Effect);
            return self.note_parameters(node);
        };
        let is_leaf = operands.is_empty();
        operands.into_iter().for_each(|operand| self.trace(operand));
        let is_inert = matches!(
            expression,
            Expression::ArrayExpression(_) | Expression::ObjectExpression(_) | Expression::SequenceExpression(_)
        ) || view.math_member(view.kind(node)).is_some();
        match own {
            _ if is_inert => {}
            Purity::Effectful => self.events.push(Event::Effect),
            Purity::Constant | Purity::Fixed if is_leaf => {}
            _ => self.events.push(Event::Read),
        }
    }

    fn parameter(&self, node: NodeId) -> Option<usize> {
        let AstKind::IdentifierReference(name) = self.view.kind(node) else { return None };
        self.parameters.iter().position(|&parameter| Some(parameter) == self.view.symbol(name))
    }

    fn note_parameters(&mut self, node: NodeId) {
        let used: Vec<_> = self.view.tree(node).filter_map(|(node, _)| self.parameter(node)).collect();
        self.events.extend(used.into_iter().map(Event::Parameter));
    }

    /// What each parameter receives; `None` is `undefined`.
    fn values(&self, call: &Call<'a>) -> Option<Vec<Option<NodeId>>> {
        let parameters = &self.function.parameters.items;
        let values = parameters.iter().enumerate().map(|(index, parameter)| {
            let argument = call.arguments.get(index).map(|it| it.node_id());
            match (argument, parameter.initializer.as_ref().map(|it| it.node_id())) {
                (_, None) => Some(argument),
                (Some(given), _) => self.view.is_defined(given).then_some(argument),
                (None, Some(default)) => (self.view.purity(default) == Purity::Constant).then_some(Some(default)),
            }
        });
        values.collect::<Option<_>>().filter(|_| !call.is_new && call.arguments.len() <= parameters.len())
    }

    /// Whether each value is the same when the body gets to it, and all that must run does so in the same order.
    fn keeps_order(&self, purities: &[Purity]) -> bool {
        let has_effects = purities.contains(&Purity::Effectful);
        let must_run = |index: usize| purities[index] >= if has_effects { Purity::Reading } else { Purity::Once };
        let mut waiting: Vec<usize> = (0..purities.len()).filter(|&index| must_run(index)).collect();
        let (mut has_read, mut has_branched, mut has_acted) = (false, false, false);
        for &event in &self.events {
            match event {
                Event::Read => has_read = true,
                Event::Branch => has_branched = true,
                Event::Effect => has_acted = true,
                Event::Parameter(index) if purities[index] <= Purity::Fixed => {}
                Event::Parameter(_) if has_acted => return false,
                Event::Parameter(index) if !must_run(index) => {}
                Event::Parameter(index) => match waiting.iter().position(|&other| other == index) {
                    _ if has_branched || has_read && purities[index] == Purity::Effectful => return false,
                    Some(place) if place == 0 || !has_effects => _ = waiting.remove(place),
                    _ => return false,
                },
            }
        }
        waiting.is_empty()
    }

    fn at(&self, call: &Call<'a>) -> Option<Pieces> {
        let (view, values) = (self.view, self.values(call)?);
        let purities: Vec<_> =
            values.iter().map(|value| value.map_or(Purity::Constant, |it| view.purity(it))).collect();
        let is_short = |(&symbol, value): (&SymbolId, &Option<NodeId>)| {
            view.use_count(symbol) <= 1 || value.is_none_or(|value| view.length(value) <= 4)
        };
        if !self.keeps_order(&purities) || !self.parameters.iter().zip(&values).all(is_short) {
            return None;
        }

        // `(0, a.b)` is a value, where `a.b` would be a reference to call, delete or ask the type of.
        let mut result = pieces!["(0,("];
        let mut done = self.result.span().start;
        for (node, kind) in view.tree(self.result.node_id()) {
            if let Some(index) = self.parameter(node) {
                result.push(Piece::Verbatim(Span::new(done, kind.span().start)));
                result
                    .extend(values[index].map_or(pieces!["(void 0)"], |value| pieces!["(0,(", view.span(value), "))"]));
                done = kind.span().end;
            }
        }
        result.push(Piece::Verbatim(Span::new(done, self.result.span().end)));
        Some(pieces![result, "))"])
    }
}

/// The operands of an expression that evaluates them all, from left to right, before it does anything itself.
fn operands<'a>(expression: &'a Expression<'a>) -> Option<Vec<&'a Expression<'a>>> {
    let arguments = |callee, arguments: &'a [oxc::ast::ast::Argument<'a>]| {
        std::iter::once(Some(callee)).chain(arguments.iter().map(|argument| argument.as_expression())).collect()
    };
    match expression {
        Expression::UnaryExpression(unary) => Some(vec![&unary.argument]),
        Expression::BinaryExpression(binary) => Some(vec![&binary.left, &binary.right]),
        Expression::StaticMemberExpression(member) => Some(vec![&member.object]),
        Expression::ComputedMemberExpression(member) => Some(vec![&member.object, &member.expression]),
        Expression::SequenceExpression(list) => Some(list.expressions.iter().collect()),
        Expression::CallExpression(call) => arguments(&call.callee, &call.arguments),
        Expression::NewExpression(new) => arguments(&new.callee, &new.arguments),
        Expression::ArrayExpression(array) => array.elements.iter().map(|element| element.as_expression()).collect(),
        Expression::ObjectExpression(object) => {
            let value = |property: &'a ObjectPropertyKind<'a>| match property {
                ObjectPropertyKind::ObjectProperty(property) if !property.computed => Some(&property.value),
                _ => None,
            };
            object.properties.iter().map(value).collect()
        }
        Expression::Identifier(_) | Expression::ThisExpression(_) => Some(Vec::new()),
        _ => expression.is_literal().then(Vec::new),
    }
}
