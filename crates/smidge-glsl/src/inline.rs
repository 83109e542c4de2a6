//! Puts constants, variables and functions where they are used. What is left unused is pruned afterwards.

use std::collections::{BTreeMap, BTreeSet};

use crate::effects::Effects;
use crate::folding::hazards;
use crate::tree::{Declaration, Expression, Statement, SymbolId, Tree, Variable, rewrite_expressions, rewrite_lists};

/// Larger values stay where they are, which bounds the height of the tree.
const MAX_NODES: usize = 48;
/// How many statements a value may pass, which keeps the search linear.
const MAX_DISTANCE: usize = 16;

pub(crate) fn run(tree: &mut Tree) {
    constants(tree);
    crate::prune::run(tree);
    let effects = Effects::of(tree);
    rewrite_lists(&mut tree.items, &mut |list| variables(list, &effects));
    calls(tree);
}

/// The variable and its value, if it is a scalar, vector or matrix that keeps that value.
fn settled<'v>(variable: &'v Variable, effects: &Effects) -> Option<(SymbolId, &'v Expression)> {
    let (symbol, value) = (variable.target.symbol()?, variable.value.as_ref()?);
    let info = &effects.symbols[symbol];
    let is_settled = info.is_private && !info.is_written && !effects.has_odd_precision(&variable.target);
    (is_settled && value.nodes().count() <= MAX_NODES && effects.can_move(value)).then_some((symbol, value))
}

/// `const float a = 2.; b * a` becomes `b * 2.`, for a number that is short or a constant that is used once.
fn constants(tree: &mut Tree) {
    let effects = Effects::of(tree);
    let mut values = BTreeMap::new();
    for statement in tree.statements() {
        let Statement::Declaration(Declaration { kind, variables }) = statement else { continue };
        for (symbol, value) in variables.iter().filter_map(|variable| settled(variable, &effects)) {
            let info = &effects.symbols[symbol];
            let uses = info.mentions - 1;
            let is_short = matches!(value, Expression::Number(text) if text.len() * uses <= text.len() + 8 + 2 * uses);
            // As a constant, an integer could become an index that the compiler finds out of range.
            if (kind.has("const") || info.is_float) && value.symbols().next().is_none() && (uses == 1 || is_short) {
                values.insert(symbol, value.clone());
            }
        }
    }
    let mut needed = BTreeSet::new();
    for statement in tree.statements() {
        if let Statement::For { start, .. } = statement
            && let [Statement::Declaration(counters)] = &start[..]
        {
            needed.extend(counters.symbols());
        }
        for expression in statement.expressions() {
            let is_target = expression.symbol().is_some();
            if !is_target && (expression.is_opaque() || effects.has_odd_precision(expression)) {
                needed.extend(
                    expression.symbols().filter(|&symbol| expression.is_opaque() || effects.symbols[symbol].is_float),
                );
            }
            // A compiler has folded what is `const` anyway.
            let variables = || expression.symbols().filter(|&symbol| !effects.symbols[symbol].is_const);
            if !is_target
                && variables().any(|symbol| values.contains_key(&symbol))
                && hazards(&substituted(expression, &values), &effects) > hazards(expression, &effects)
            {
                needed.extend(variables());
            }
        }
    }
    values.retain(|symbol, _| !needed.contains(symbol));
    rewrite_lists(&mut tree.items, &mut |list| {
        list.retain_mut(|statement| {
            let Statement::Declaration(Declaration { variables, .. }) = statement else { return true };
            let count = variables.len();
            variables.retain(|variable| variable.target.symbol().is_none_or(|symbol| !values.contains_key(&symbol)));
            count == 0 || !variables.is_empty()
        });
    });
    rewrite_expressions(&mut tree.items, &mut |expression| substitute(expression, &values));
}

fn substitute(expression: &mut Expression, values: &BTreeMap<SymbolId, Expression>) {
    expression.rewrite(&mut |node| {
        if let Some(value) = node.symbol().and_then(|symbol| values.get(&symbol)) {
            *node = value.clone();
        }
    });
}

fn substituted(expression: &Expression, values: &BTreeMap<SymbolId, Expression>) -> Expression {
    let mut copy = expression.clone();
    substitute(&mut copy, values);
    copy
}

/// `float a = b * c; d = a + e;` becomes `d = b * c + e;`.
fn variables(list: &mut Vec<Statement>, effects: &Effects) {
    let mut emptied = BTreeSet::new();
    for index in 0..list.len() {
        let (done, later) = list.split_at_mut(index + 1);
        let Statement::Declaration(Declaration { variables, .. }) = &mut done[index] else { continue };
        let mut kept = Vec::new();
        let mut rest = std::mem::take(variables).into_iter();
        let had_variables = rest.len() > 0;
        while let Some(variable) = rest.next() {
            let siblings = rest.as_mut_slice().iter_mut().filter_map(|sibling| sibling.value.as_mut());
            if !move_to_use(&variable, siblings, later, effects) {
                kept.push(variable);
            }
        }
        *variables = kept;
        if had_variables && variables.is_empty() {
            emptied.insert(index);
        }
    }
    let mut indices = 0..;
    list.retain(|_| indices.next().is_some_and(|index| !emptied.contains(&index)));
}

/// The expressions that a statement begins with, and whether it then goes straight on to the next.
fn opening(statement: &mut Statement) -> (Vec<&mut Expression>, bool) {
    match statement {
        Statement::Declaration(declaration) => {
            (declaration.variables.iter_mut().filter_map(|variable| variable.value.as_mut()).collect(), true)
        }
        Statement::Expression(value) => (vec![value], true),
        Statement::If(value, ..) | Statement::Jump(_, Some(value)) => (vec![value], false),
        _ => (Vec::new(), false),
    }
}

/// Puts the value of a variable that is used once in place of that use, if nothing on the way could change it.
fn move_to_use<'e>(
    variable: &Variable,
    siblings: impl Iterator<Item = &'e mut Expression>,
    later: &'e mut [Statement],
    effects: &Effects,
) -> bool {
    let Some((symbol, value)) = settled(variable, effects) else { return false };
    let inputs: BTreeSet<SymbolId> = value.symbols().collect();
    // Without a float variable it has no precision of its own, and is a matter for `constants`.
    if effects.symbols[symbol].mentions != 2 || !inputs.iter().any(|&input| effects.symbols[input].is_float) {
        return false;
    }
    let mut goes_on = true;
    let openings = later.iter_mut().map_while(|statement| {
        let (expressions, next) = opening(statement);
        std::mem::replace(&mut goes_on, next).then_some(expressions)
    });
    for expression in siblings.chain(openings.flatten()).take(MAX_DISTANCE) {
        let disturbs = |part: &Expression| {
            effects.calls_impure(part) && inputs.iter().any(|&input| effects.symbols[input].is_written)
                || part.is_opaque()
                || effects.written(part).iter().filter_map(|target| target.symbol()).any(|id| inputs.contains(&id))
        };
        if expression.symbols().any(|used| used == symbol) {
            // The outermost assignment happens after all of its operands are read.
            let is_disturbed = if expression.is_assignment() {
                expression.children().iter().any(disturbs)
            } else {
                disturbs(expression)
            };
            let joined = substituted(expression, &BTreeMap::from([(symbol, value.clone())]));
            // A derivative needs the neighbouring pixels to compute the value, whichever way they go.
            let is_choice =
                |it: &Expression| matches!(it, Expression::Conditional(_) | Expression::Binary("&&" | "||", _));
            let may_lack_neighbours = expression.nodes().any(|it| is_choice(it) && effects.samples(it));
            if is_disturbed
                || may_lack_neighbours
                || hazards(&joined, effects) > hazards(expression, effects) + hazards(value, effects)
            {
                return false;
            }
            *expression = joined;
            return true;
        }
        if disturbs(expression) {
            return false;
        }
    }
    false
}

/// `float f(float a) { return a * a; }` and its only call, `f(b)`, become `b * b`.
fn calls(tree: &mut Tree) {
    let effects = Effects::of(tree);
    let mut bodies = BTreeMap::new();
    for function in tree.functions() {
        let Some([Statement::Jump("return", Some(value))]) = function.body.as_deref() else { continue };
        let info = &effects.symbols[function.symbol];
        let parameters = function.parameters.iter().map(|parameter| {
            let target = &parameter.variables.first()?.target;
            target.symbol().filter(|_| !effects.has_odd_precision(target))
        });
        if let Some(parameters) = parameters.collect::<Option<Vec<_>>>()
            && info.is_private
            && info.mentions == 1
            && value.nodes().count() <= MAX_NODES
            && effects.can_move(value)
        {
            bodies.insert(function.symbol, (parameters, value.clone()));
        }
    }
    // A body that is copied must not hold the only call of another, or that one would be inlined into the original.
    let candidates: BTreeSet<SymbolId> = bodies.keys().copied().collect();
    bodies.retain(|_, (_, value)| !value.symbols().any(|symbol| candidates.contains(&symbol)));
    let is_variable = |argument: &Expression| argument.symbol().is_some();
    rewrite_expressions(&mut tree.items, &mut |whole| {
        if bodies.is_empty() || whole.is_opaque() || effects.has_odd_precision(whole) {
            return;
        }
        let original = whole.clone();
        whole.rewrite(&mut |node| {
            let Expression::Call(parts) = &*node else { return };
            let Some((parameters, body)) = parts[0].symbol().and_then(|symbol| bodies.get(&symbol)) else { return };
            let fits = |(&parameter, argument): (&SymbolId, &Expression)| {
                let info = &effects.symbols[parameter];
                is_variable(argument) || info.is_float && info.mentions <= 2
            };
            if parameters.len() == parts.len() - 1
                && node.nodes().count() <= MAX_NODES
                && effects.can_move(node)
                && parameters.iter().zip(&parts[1..]).all(fits)
            {
                let arguments = parameters.iter().copied().zip(parts[1..].iter().cloned()).collect();
                *node = body.clone();
                substitute(node, &arguments);
            }
        });
        if hazards(whole, &effects) > hazards(&original, &effects) {
            *whole = original;
        }
    });
}
