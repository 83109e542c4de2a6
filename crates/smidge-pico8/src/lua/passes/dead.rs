//! Removes what never runs, and what is never read.

use rustc_hash::FxHashSet;

use super::Context;
use crate::lua::analysis::Facts;
use crate::lua::nodes::*;
use crate::lua::walk::*;

pub fn empty_uncalled(chunk: &mut Chunk, context: &Context) {
    each_expression_mut(&mut chunk.body, &mut |it| {
        if let E::Function(function) = &mut it.kind
            && !context.facts.flow.called.contains(&it.at)
        {
            **function = Function { parameters: Vec::new(), has_varargs: false, body: Block::new() };
        }
    });
}

/// A `+=` that must stay for its effects still needs the old value.
fn is_unread(variable: &Variable, facts: &Facts) -> bool {
    is_only_updated(variable, facts) && facts.uses.get(variable).updates == 0
}

fn is_only_updated(variable: &Variable, facts: &Facts) -> bool {
    facts.uses.get(variable).reads == 0 && facts.is_private(variable)
}

fn is_unused(local: Local, facts: &Facts) -> bool {
    is_unread(&Variable::Local(local), facts) && facts.uses.get(&Variable::Local(local)).writes == 0
}

/// Takes out each of `targets` that `is_dead`, with its value. What is left of the values is still to be evaluated.
fn drop_targets<T>(targets: &mut Vec<T>, values: &mut Vec<Expression>, is_dead: impl Fn(&T) -> bool, facts: &Facts) {
    let is_spread = values.len() < targets.len() && values.last().is_some_and(Expression::is_open);
    // With no target left, each value must be a statement or nothing.
    let can_stand = |values: &[Expression]| values.iter().all(|it| it.opened().is_call() || facts.is_pure(it));
    for index in (0..targets.len()).rev() {
        let is_shared = is_spread && index + 1 >= values.len();
        if !is_dead(&targets[index]) || targets.len() == 1 && !can_stand(values) {
            continue;
        }
        if !is_shared && values.get(index).is_some_and(|value| facts.is_pure(value)) {
            targets.remove(index);
            values.remove(index);
            if let Some(last) = values.get_mut(index.wrapping_sub(1)) {
                *last = last.take().closed();
            }
        } else if index + 1 == targets.len() {
            targets.pop();
        } else if !is_shared && index >= values.len() {
            targets.remove(index);
        }
    }
}

pub fn remove(chunk: &mut Chunk, context: &Context) {
    let facts = &context.facts;
    let mut wanted_labels = FxHashSet::default();
    each_statement(&chunk.body, &mut |it| {
        wanted_labels.extend(if let S::Goto(label) = &it.kind { Some(label.clone()) } else { None })
    });
    let is_dead = |target: &Expression, test: fn(&Variable, &Facts) -> bool| {
        target.variable_or_field().is_some_and(|it| test(&it, facts)) && facts.is_plain(target) && facts.is_pure(target)
    };
    each_expression_mut(&mut chunk.body, &mut |it| match &mut it.kind {
        E::Function(function) if !function.has_varargs => {
            while function.parameters.pop_if(|local| is_unused(*local, facts)).is_some() {}
        }
        E::Table(fields) => drop_fields(fields, facts),
        _ => {}
    });
    expand(&mut chunk.body, &mut |mut statement, block| {
        let is_unreached = block.last().is_some_and(Statement::is_jump) && !matches!(statement.kind, S::Local(..));
        let is_dropped = match &mut statement.kind {
            S::Label(label) => !wanted_labels.contains(label),
            _ if is_unreached => true,
            S::Local(locals, values) => {
                drop_targets(locals, values, |&local| is_unused(local, facts), facts);
                locals.is_empty()
            }
            S::Assign(targets, values) => {
                if let ([target], [value]) = (&targets[..], &values[..])
                    && target == value
                    && target.variable().is_some()
                    && facts.is_plain(target)
                {
                    return;
                }
                drop_targets(targets, values, |it| is_dead(it, is_unread), facts);
                if values.is_empty() {
                    values.push(E::Nil.at(statement.at));
                }
                targets.is_empty()
            }
            S::Update(target, _, value) => is_dead(target, is_only_updated) && facts.is_pure(value),
            S::ForIn(locals, ..) => {
                while locals.len() > 1 && locals.pop_if(|local| is_unused(*local, facts)).is_some() {}
                false
            }
            S::For(_, values, _) => {
                if values.len() == 3 && values[2].number() == Some(ONE) {
                    values.pop();
                }
                false
            }
            S::Call(call) => facts.is_pure(call),
            S::Do(body) => body.is_empty(),
            _ => false,
        };
        match statement.kind {
            _ if !is_dropped => block.push(statement),
            S::Local(_, values) | S::Assign(_, values) if !block.last().is_some_and(Statement::is_jump) => {
                let calls = values.iter().filter(|value| !facts.is_pure(value));
                block.extend(calls.map(|call| S::Call(call.opened().clone()).at(statement.at)));
            }
            _ => {}
        }
    });
}

fn drop_fields(fields: &mut Vec<Field>, facts: &Facts) {
    if fields.iter().filter_map(|field| field.key.as_ref()?.word()).any(|name| facts.flow.ordered.contains(name)) {
        return;
    }
    // Without the fields after it, a call in the list would give all its values.
    let last_item = fields.iter().rposition(|field| field.key.is_none()).filter(|place| place + 1 < fields.len());
    if let Some(field) = last_item.map(|place| &mut fields[place]) {
        field.value = field.value.take().closed();
    }
    let keys: Vec<Expression> = fields.iter().filter_map(|field| field.key.clone()).collect();
    let is_alone = |key: &Expression| keys.iter().filter(|other| *other == key || !other.is_constant()).count() == 1;
    fields.retain(|Field { key, value }| {
        let Some((key, name)) = key.as_ref().and_then(|key| Some((key, key.word()?))) else { return true };
        !(is_unread(&Variable::Field(name.clone()), facts) && facts.is_pure(value) || value.is_nil() && is_alone(key))
    });
}

/// `false` becomes `nil`, which can often be left out, where no code can tell them apart.
pub fn false_to_nil(chunk: &mut Chunk, context: &Context) {
    let facts = &context.facts;
    let blur = |variable: Option<Variable>, value: &mut Expression| {
        let Some(variable) = variable.filter(|it| value.kind == E::Boolean(false) && facts.is_private(it)) else {
            return;
        };
        let count = facts.uses.get(&variable);
        // A field that is `nil` is looked for elsewhere.
        if count.reads == count.tests && !(matches!(variable, Variable::Field(_)) && facts.flow.has_metatables) {
            value.kind = E::Nil;
        }
    };
    let mut parameters = rustc_hash::FxHashMap::default();
    for (variable, function) in facts.functions(chunk) {
        parameters.extend(function.function().map(|it| (variable, it.parameters.clone())));
    }
    each_statement_mut(&mut chunk.body, &mut |statement| match &mut statement.kind {
        S::Local(locals, values) => {
            locals.iter().zip(values).for_each(|(&it, value)| blur(Some(Variable::Local(it)), value))
        }
        S::Assign(targets, values) => {
            targets.iter().zip(values).for_each(|(it, value)| blur(it.variable_or_field(), value))
        }
        _ => {}
    });
    each_expression_mut(&mut chunk.body, &mut |it| match &mut it.kind {
        E::Table(fields) => {
            for Field { key, value } in fields {
                blur(key.as_ref().and_then(Expression::word).cloned().map(Variable::Field), value);
            }
        }
        E::Call(callee, arguments) if let Some(locals) = callee.variable().and_then(|it| parameters.get(&it)) => {
            locals.iter().zip(arguments).for_each(|(&local, value)| blur(Some(Variable::Local(local)), value));
        }
        _ => {}
    });
}
