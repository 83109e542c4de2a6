//! Puts a function's body in the place of its calls, where that is shorter. The function is then dead.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::returns::without_returns;
use crate::lua::analysis::Facts;
use crate::lua::analysis::order::Move;
use crate::lua::builtins::is_listed;
use crate::lua::cost::block_cost;
use crate::lua::nodes::*;
use crate::lua::walk::*;

fn declared_in(function: &Function) -> Vec<Local> {
    let mut locals = function.parameters.clone();
    each_statement(&function.body, &mut |it| locals.extend(it.declared()));
    each_expression(&function.body, &mut |it| locals.extend(it.function().iter().flat_map(|it| &it.parameters)));
    locals
}

/// A copy with locals of its own.
fn fresh(function: &Function, names: &mut Vec<Text>) -> Function {
    let new: FxHashMap<Local, Local> =
        declared_in(function).into_iter().map(|old| (old, new_local(names, names[old].clone()))).collect();
    let renew = |local: &mut Local| *local = new.get(local).copied().unwrap_or(*local);
    let mut copy = function.clone();
    copy.parameters.iter_mut().for_each(renew);
    each_statement_mut(&mut copy.body, &mut |it| it.declared_mut().iter_mut().for_each(renew));
    each_expression_mut(&mut copy.body, &mut |it| match &mut it.kind {
        E::Local(local) => renew(local),
        E::Function(inner) => inner.parameters.iter_mut().for_each(renew),
        _ => {}
    });
    copy
}

/// The functions whose code means the same wherever their name stands.
fn movable(chunk: &Chunk, facts: &Facts) -> FxHashMap<Variable, Expression> {
    let is_movable = |(variable, value): &(Variable, &Expression)| {
        let own: FxHashSet<Local> = value.function().map(declared_in).into_iter().flatten().collect();
        let is_tied = |it: &Expression| match it.kind {
            E::Local(local) if !own.contains(&local) && local != ROOT_ENV => {
                matches!(variable, Variable::Global(_)) || facts.is_racy(it)
            }
            _ => false,
        };
        !value.has(&|it| is_tied(it) || it.variable().as_ref() == Some(variable))
    };
    facts.functions(chunk).into_iter().filter(is_movable).map(|(variable, value)| (variable, value.clone())).collect()
}

/// What the function gives for these arguments, as one expression.
fn substituted(function: &Function, arguments: &[Expression], facts: &Facts) -> Option<Expression> {
    let [Statement { kind: S::Return(results), .. }] = &function.body[..] else { return None };
    let [result] = &results[..] else { return None };
    let is_spread =
        arguments.len() < function.parameters.len() && arguments.last().is_some_and(|it| !facts.gives_one(it));
    if function.has_varargs || is_spread || result.has_function() || arguments.iter().any(Expression::has_function) {
        return None;
    }
    let everything = facts.effects.expression(result) | facts.effects.list(arguments);
    let (mut result, nil) = (result.clone(), E::Nil.at(result.at));
    for index in (0..arguments.len().max(function.parameters.len())).rev() {
        let argument = arguments.get(index).unwrap_or(&nil).clone().closed();
        let (effects, parameter) = (facts.effects.expression(&argument), function.parameters.get(index));
        let is_goal = |it: &Expression| parameter.is_some_and(|&local| it.kind == E::Local(local));
        let reads = parameter.map_or(0, |&local| facts.uses.get(&Variable::Local(local)).reads);
        if argument.is_constant() || argument.variable().is_some() || reads == 0 {
            (effects.is_pure() && !everything.changes(&effects)).then_some(())?;
            result.each_mut(&mut |it| {
                if is_goal(it) {
                    *it = argument.clone();
                }
            });
        } else {
            let step =
                Move { summaries: &facts.effects, effects, may_be_skipped: effects.is_pure(), is_goal: &is_goal };
            // The later arguments that are in the result may stand anywhere in it.
            let is_clear = reads == 1 && !facts.effects.list(&arguments[index + 1..]).changes(&effects);
            *step.expression(&mut result, true).break_value().flatten().filter(|_| is_clear)? = argument;
        }
    }
    Some(result).filter(|it| !facts.may_race(it))
}

pub fn inline_expressions(chunk: &mut Chunk, context: &Context) {
    let facts = &context.facts;
    let mut functions = movable(chunk, facts);
    let inlined = |call: &Expression, functions: &FxHashMap<Variable, Expression>| {
        let E::Call(callee, arguments) = &call.kind else { return None };
        let variable = callee.variable()?;
        Some((substituted(functions.get(&variable)?.function()?, arguments, facts)?, variable))
    };
    // The calls that can be replaced, and what that adds. One more for brackets, which may be needed.
    let mut tally: FxHashMap<Variable, (usize, isize)> = FxHashMap::default();
    each_statement(&chunk.body, &mut |statement| {
        for expression in statement.evaluated() {
            expression.each(&mut |call| {
                if let Some((result, variable)) = inlined(call, &functions) {
                    let (count, added) = tally.entry(variable).or_default();
                    let brackets = isize::from(matches!(result.kind, E::Binary(..)) && *count % 2 == 0);
                    (*count, *added) = (*count + 1, *added + result.cost() as isize + brackets - call.cost() as isize);
                }
            });
        }
    });
    functions.retain(|variable, function| {
        let (count, added) = tally.get(variable).copied().unwrap_or_default();
        added <= if count == facts.uses.get(variable).reads { function.cost() as isize } else { -1 }
    });
    // A function that calls another of them waits for the next round, so that the tally stays true.
    let names: FxHashSet<Variable> = functions.keys().cloned().collect();
    functions.retain(|_, function| !function.has(&|it| it.variable().is_some_and(|it| names.contains(&it))));
    each_value_mut(&mut chunk.body, &mut |call| {
        if let Some((result, _)) = inlined(call, &functions) {
            *call = result;
        } else if let E::First(inside) = &mut call.kind {
            *call = inside.take().closed();
        }
    });
}

/// The statements that `statement` becomes, if it holds the one call of `function` where that can be opened up.
fn opened(statement: &Statement, name: &Variable, mut function: Function, facts: &Facts) -> Option<Block> {
    let is_goal = |it: &Expression| matches!(&it.kind, E::Call(callee, _) if callee.variable().as_ref() == Some(name));
    let mut found = None;
    statement
        .expressions()
        .into_iter()
        .for_each(|it| it.each(&mut |it| found = found.or(Some(it).filter(|it| is_goal(it)))));
    let call @ Expression { kind: E::Call(_, arguments), .. } = found? else { return None };
    if function.has_varargs || function.parameters.is_empty() && !arguments.is_empty() {
        return None;
    }
    // Without its own name in it, a lone function is safely a `local function`.
    let binding =
        (!function.parameters.is_empty()).then(|| S::Local(function.parameters, arguments.clone()).at(statement.at));
    let mut after = [statement.clone()];
    let body = match &statement.kind {
        S::Call(whole) if is_goal(whole) => without_returns(&function.body, facts)?,
        S::Return(results) if matches!(&results[..], [only] if is_goal(only)) => {
            // A `goto` may pass a local only to the very end of its block.
            if function.body.last().is_some_and(Statement::is_label) {
                function.body = vec![S::Do(function.body).at(statement.at)];
            }
            function.body.extend(
                (!function.body.last().is_some_and(Statement::is_jump)).then(|| S::Return(Vec::new()).at(statement.at)),
            );
            function.body
        }
        _ => {
            let S::Return(mut results) = function.body.pop()?.kind else { return None };
            if function.body.iter().any(|it| it.may_jump() || it.is_label()) {
                return None;
            }
            if let S::Local(_, values) | S::Assign(_, values) = &mut after[0].kind
                && matches!(&values[..], [only] if is_goal(only))
                && statement.targets().iter().all(|it| it.variable().is_some())
                && !results.is_empty()
            {
                *values = results;
            } else {
                let effects = facts.effects.expression(call);
                let step = Move { summaries: &facts.effects, effects, may_be_skipped: false, is_goal: &is_goal };
                let result = results.pop().filter(|_| results.is_empty() && !matches!(statement.kind, S::Do(_)))?;
                let has_closures = function.body.iter().any(|it| it.has(&|it| it.function().is_some()));
                let may_race = facts.may_race(&result) || has_closures && matches!(result.kind, E::Local(_));
                if may_race {
                    return None;
                }
                *step.through(&mut after)? = result;
            }
            function.body.extend(after);
            function.body
        }
    };
    Some(binding.into_iter().chain(body).collect())
}

/// Those that are used once.
pub fn inline_bodies(chunk: &mut Chunk, context: &Context) {
    let facts = &context.facts;
    let mut functions = movable(chunk, facts);
    functions.retain(|variable, _| facts.uses.get(variable).reads == 1);
    // The inner ones first, so that no copy holds a call that is replaced elsewhere.
    let names: FxHashSet<Variable> = functions.keys().cloned().collect();
    let mut done = FxHashSet::default();
    let Chunk { body, locals } = chunk;
    each_block_mut(body, &mut |block| {
        let is_open = !has_label(block) && block.iter().map(|it| it.declared().len()).sum::<usize>() < 40;
        for mut statement in std::mem::take(block) {
            let mut named = Vec::new();
            statement
                .expressions()
                .into_iter()
                .for_each(|it| it.each(&mut |it| named.extend(it.variable().filter(|it| names.contains(it)))));
            let is_definition = statement.definition().is_some_and(|(_, value)| value.function().is_some());
            let inlined = named.iter().filter(|_| !is_definition).find_map(|name| {
                let value = functions
                    .get(name)
                    .filter(|value| !value.has(&|it| it.variable().is_some_and(|it| done.contains(&it))))?;
                let function = fresh(value.function()?, locals);
                // A function that is only handed to `foreach` may as well be made there.
                if let S::Call(call) = &mut statement.kind
                    && facts.builtin(call).is_some_and(|(builtin, _)| is_listed(builtin, "foreach cocreate"))
                    && let Some(argument) =
                        call.operands_mut().into_iter().skip(1).find(|it| it.variable().as_ref() == Some(name))
                    && context.allowance.spend(statement.at, 1, 2)
                {
                    *argument = E::Function(function.into()).at(value.at);
                    return Some((name, vec![statement.clone()]));
                }
                let inlined = opened(&statement, name, function, facts)?;
                let is_seen_later = matches!(statement.kind, S::Local(..));
                let needs_scope =
                    has_label(&inlined) || !is_open && inlined.iter().any(|it| matches!(it.kind, S::Local(..)));
                let inlined = if needs_scope { vec![S::Do(inlined).at(statement.at)] } else { inlined };
                let is_shorter = block_cost(&inlined) <= statement.cost() + value.cost() + 1;
                (is_shorter && !(needs_scope && is_seen_later)).then_some((name, inlined))
            });
            match inlined {
                Some((name, statements)) => {
                    block.extend(statements);
                    done.insert(name.clone());
                }
                None => block.push(statement),
            }
        }
    });
}
