//! Packs constants into strings, each of which is one token, for `split` to take apart.

use rustc_hash::FxHashMap;

use super::Context;
use super::assignments::are_independent;
use crate::lua::analysis::Facts;
use crate::lua::cost::{block_cost, is_bare_argument};
use crate::lua::nodes::*;
use crate::lua::walk::*;
use crate::lua::{number, parse, spell};

const SEPARATORS: &[u8] = b",|;/";
const UNPACK: &str = "return function(text) return unpack(split(text)) end";
const FILL: &str = "return function(text, fields)
    local items = split(text)
    fields = fields or {}
    for index = 1, #items, 2 do fields[items[index]] = items[index + 1] end
    return fields
end";

/// Digits that `split` and `tonum` read as this number.
pub fn numeral(value: i32) -> Option<Vec<u8>> {
    // Which way a negative fraction is cut off is not known.
    let is_exact = value >= 0 || value % (ONE / 16) == 0;
    Some(spell::decimal(value)?)
        .filter(|digits| is_exact && value != i32::MIN && number::from_text(digits) == Some(value))
}

/// What `split` turns into this constant.
fn piece(constant: &Expression, separator: u8) -> Option<Vec<u8>> {
    match &constant.kind {
        E::Number(value) => numeral(*value),
        E::String(string) => {
            let is_text = string
                .trim_ascii_start()
                .first()
                .is_some_and(|first| !first.is_ascii_digit() && !b".-+".contains(first));
            (is_text
                && !string.contains(&separator)
                && !string.contains(&0)
                && string[0] > b'\r'
                && number::from_text(string).is_none())
            .then(|| string.to_vec())
        }
        _ => None,
    }
}

fn packed<'e>(constants: impl IntoIterator<Item = &'e Expression>, separator: u8, at: usize) -> Option<Expression> {
    let pieces: Vec<_> = constants.into_iter().map(|it| piece(it, separator)).collect::<Option<_>>()?;
    Some(E::String(pieces.join(&separator).into()).at(at))
}

/// The name by which a built-in can be reached everywhere. If the cart replaces it, it is saved first.
fn builtin(name: &str, facts: &Facts, prelude: &mut Block, locals: &mut Vec<Text>) -> Text {
    if facts.flow.is_pristine(name.as_bytes()) {
        return text(name);
    }
    let saved = new_global(locals, b"");
    prelude.push(assign(E::Global(saved.clone()).at(0), E::Global(text(name)).at(0)).at(0));
    saved
}

/// Defines the function that `source` returns.
fn helper(source: &str, facts: &Facts, prelude: &mut Block, locals: &mut Vec<Text>) -> Text {
    let mut chunk = parse(source.as_bytes()).expect("it is our own");
    let first = locals.len();
    locals.extend(chunk.locals);
    each_statement_mut(&mut chunk.body, &mut |it| {
        it.at = 0;
        it.declared_mut().iter_mut().for_each(|local| *local += first);
    });
    each_expression_mut(&mut chunk.body, &mut |it| {
        it.at = 0;
        match &mut it.kind {
            E::Local(local) => *local += first,
            E::Function(function) => function.parameters.iter_mut().for_each(|local| *local += first),
            E::Global(name) => *name = builtin(&String::from_utf8_lossy(name), facts, prelude, locals),
            _ => {}
        }
    });
    let name = new_global(locals, b"");
    prelude.push(assign(E::Global(name.clone()).at(0), chunk.body[0].expressions()[0].clone()).at(0));
    name
}

/// Keeps what `rewrite` does, with the definitions that it asks for, only if the whole is then shorter.
fn if_shorter(chunk: &mut Chunk, context: &Context, rewrite: impl FnOnce(&mut Chunk, &mut Block)) {
    let (mut trial, mut prelude, left) = (chunk.clone(), Block::new(), context.allowance.left.get());
    rewrite(&mut trial, &mut prelude);
    trial.body.splice(..0, prelude);
    if block_cost(&trial.body) < block_cost(&chunk.body) { *chunk = trial } else { context.allowance.left.set(left) }
}

/// `{1, 2, 3}` becomes `split"1,2,3"`. A list that is only read is made once, if making it often costs too much.
pub fn lists(chunk: &mut Chunk, context: &Context) {
    if_shorter(chunk, context, |Chunk { body, locals }, prelude| {
        let split = builtin("split", &context.facts, prelude, locals);
        each_statement_mut(body, &mut |statement| {
            let at = statement.at;
            let mut pack = |table: &mut Expression| {
                let E::Table(fields) = &table.kind else { return };
                let items = || fields.iter().map(|field| &field.value);
                let found =
                    SEPARATORS.iter().find_map(|&separator| Some((packed(items(), separator, table.at)?, separator)));
                let Some((string, separator)) = found.filter(|_| fields.iter().all(|it| it.key.is_none())) else {
                    return;
                };
                let cut = (separator != b',').then(|| E::String([separator].into()).at(table.at));
                let list = call(&split, [string].into_iter().chain(cut).collect(), table.at);
                let saved = table.cost().saturating_sub(list.cost());
                if saved > 0 && fields.len() > 1 && context.allowance.spend(at, 3 + fields.len(), saved) {
                    *table = list;
                } else if saved > 3 && context.facts.flow.frozen.contains(&table.at) {
                    table.kind = E::Global(new_global(locals, b""));
                    prelude.push(assign(table.clone(), list).at(0));
                }
            };
            statement.evaluated_mut().into_iter().for_each(|it| it.each_mut(&mut pack));
        });
    });
}

/// `f(a, 1, 2, 3)` becomes `f(a, u"1,2,3")`, and so does the end of any other list of values.
pub fn tails(chunk: &mut Chunk, context: &Context) {
    if_shorter(chunk, context, |Chunk { body, locals }, prelude| {
        let unpack = helper(UNPACK, &context.facts, prelude, locals);
        let pack = |values: &mut Vec<Expression>, at: usize| {
            let count = values.iter().rev().take_while(|it| piece(it, b',').is_some()).count();
            if count > 2 && context.allowance.spend(at, 10 + 2 * count, count - 2) {
                let tail = values.split_off(values.len() - count);
                values.extend(packed(&tail, b',', tail[0].at).map(|string| call(&unpack, vec![string], tail[0].at)));
            }
        };
        each_statement_mut(body, &mut |statement| {
            let at = statement.at;
            statement.expressions_mut().into_iter().for_each(|it| {
                it.each_mut(&mut |it| match &mut it.kind {
                    E::Call(_, arguments) | E::Method(_, _, arguments) => pack(arguments, at),
                    E::Table(fields) if fields.iter().all(|field| field.key.is_none()) => {
                        let mut values = fields.drain(..).map(|field| field.value).collect();
                        pack(&mut values, at);
                        fields.extend(values.into_iter().map(|value| Field { key: None, value }));
                    }
                    _ => {}
                });
            });
            match &mut statement.kind {
                S::Local(_, values) | S::Assign(_, values) => {
                    let nils = values.split_off(crate::lua::cost::needed(values, 1).len());
                    let count = values.len();
                    pack(values, at);
                    values.extend(nils.into_iter().filter(|_| values.len() == count).collect::<Vec<_>>());
                }
                S::Return(values) => pack(values, at),
                _ => {}
            }
        });
    });
}

struct Filler<'a> {
    context: &'a Context<'a>,
    names: &'a FxHashMap<Variable, Text>,
    fill: Text,
}

impl Filler<'_> {
    /// The key, as it will be named, and the value, if both can be packed.
    fn pair(&self, key: &Expression, variable: Option<Variable>, value: &Expression) -> Option<[Expression; 2]> {
        let flow = &self.context.facts.flow;
        if key.word().map_or(flow.orders_other_keys, |name| flow.ordered.contains(name)) {
            return None;
        }
        let key = variable
            .as_ref()
            .and_then(|it| self.names.get(it))
            .map_or(key.clone(), |name| E::String(name.clone()).at(key.at));
        Some([key, value.clone()]).filter(|pair| pair.iter().all(|it| piece(it, b',').is_some()))
    }

    fn call(
        &self,
        pairs: &[[Expression; 2]],
        table: Option<Expression>,
        saved: usize,
        at: usize,
    ) -> Option<Expression> {
        let place = pairs.first()?[0].at;
        let arguments: Vec<_> = packed(pairs.iter().flatten(), b',', place).into_iter().chain(table).collect();
        let saved = saved.checked_sub(2 + if is_bare_argument(&arguments) { 0 } else { 2 }).filter(|&it| it > 0)?;
        self.context.allowance.spend(at, 14 + 7 * pairs.len(), saved).then(|| call(&self.fill, arguments, place))
    }

    fn table(&self, table: &mut Expression, at: usize) {
        let E::Table(fields) = &table.kind else { return };
        let is_alone = |key: &Expression| {
            fields.iter().filter_map(|it| it.key.as_ref()).filter(|it| *it == key || !it.is_constant()).count() == 1
        };
        let pair = |Field { key, value }: &Field| {
            let key = key
                .as_ref()
                .filter(|key| is_alone(key) && (key.word().is_some() || fields.iter().all(|it| it.key.is_some())))?;
            self.pair(key, key.word().cloned().map(Variable::Field), value)
        };
        // Number keys would go elsewhere in the table, which `#` may see.
        let pair = |field: &Field| pair(field).filter(|[key, _]| key.number().is_none());
        let pairs: Vec<_> = fields.iter().filter_map(pair).collect();
        let mut rest: Vec<Field> = fields.iter().filter(|field| pair(field).is_none()).cloned().collect();
        if let Some(last) = rest.last_mut().filter(|_| fields.last().is_some_and(|it| it.key.is_some())) {
            last.value = last.value.take().closed();
        }
        let rest = (!rest.is_empty()).then(|| E::Table(rest).at(table.at));
        if let Some(call) = self.call(&pairs, rest, 3 * pairs.len() + 1, at) {
            *table = call;
        }
    }

    /// Takes the constants that an assignment stores in one table out of it, and gives the statement that stores them.
    fn stores(&self, statement: &mut Statement) -> Option<Statement> {
        let facts = &self.context.facts;
        let S::Assign(targets, values) = &mut statement.kind else { return None };
        let effects = facts.effects.list(&*values) | targets.iter().map(|it| facts.effects.storing(it)).sum();
        let pair = |target: &Expression, value: &Expression| match &target.kind {
            E::Global(name) if !crate::lua::builtins::is_local_builtin(name) && facts.flow.open_globals.is_none() => {
                Some((
                    E::Local(ROOT_ENV).at(target.at),
                    self.pair(&E::String(name.clone()).at(target.at), target.variable(), value)?,
                ))
            }
            E::Index(table, key)
                if key.word().is_some()
                    && table.variable().is_some()
                    && !effects.changes(&facts.effects.expression(table)) =>
            {
                Some(((**table).clone(), self.pair(key, target.variable_or_field(), value)?))
            }
            _ => None,
        };
        let found: Vec<_> = targets.iter().zip(&*values).map(|(target, value)| pair(target, value)).collect();
        let count = |table: &Expression| found.iter().flatten().filter(|it| it.0 == *table).count();
        let table = found.iter().flatten().map(|it| &it.0).max_by_key(|table| count(table))?;
        if targets.len() != values.len() || !are_independent(targets, facts) {
            return None;
        }
        let is_taken = |index: usize| found[index].as_ref().is_some_and(|it| it.0 == *table);
        let pairs: Vec<_> = found.iter().flatten().filter(|it| it.0 == *table).map(|it| it.1.clone()).collect();
        // As they are, the targets may each get by with one token, and their values may share two.
        let saved = pairs.len() + pairs.len().min(2) + usize::from(pairs.len() == targets.len());
        let call = self.call(&pairs, Some(table.clone()), saved, statement.at)?;
        let kept = targets.drain(..).zip(values.drain(..)).enumerate().filter(|(index, _)| !is_taken(*index));
        (*targets, *values) = kept.map(|(_, (target, value))| (target, value.closed())).unzip();
        Some(S::Call(call).at(statement.at))
    }
}

/// `{x = 1, y = 2}` becomes `fill"x,1,y,2"`, and so do assignments of constants to fields. `names` are the new names.
pub fn records(chunk: &mut Chunk, context: &Context, names: &FxHashMap<Variable, Text>) {
    if_shorter(chunk, context, |Chunk { body, locals }, prelude| {
        let filler = Filler { context, names, fill: helper(FILL, &context.facts, prelude, locals) };
        expand(body, &mut |mut statement, block| {
            let (at, stores) = (statement.at, std::iter::from_fn(|| filler.stores(&mut statement)).collect::<Vec<_>>());
            statement.evaluated_mut().into_iter().for_each(|it| it.each_mut(&mut |it| filler.table(it, at)));
            block.extend(Some(statement).filter(|it| !matches!(&it.kind, S::Assign(targets, _) if targets.is_empty())));
            block.extend(stores);
        });
    });
}
