//! Gives variables, fields and labels their new names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Choices, Context, Rewrite};
use crate::lua::analysis::flow::Flow;
use crate::lua::builtins::is_system_name;
use crate::lua::nodes::*;
use crate::lua::walk::*;

/// The letters of Lua's keywords and PICO-8's functions come first: PXA spends least on what it has seen lately.
pub const LETTERS: &[u8] = b"entoldrfiacshupmxybgwv_kjqzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// A global with one of the first letters would keep it from most functions' locals.
const KEPT_FOR_LOCALS: usize = 4;
const FEW_LETTERS: usize = 16;
pub const SMALL_LETTERS: usize = 27;

pub type Names = FxHashMap<Variable, Text>;

/// Whether the global may also be reached as a field.
pub fn is_exposed(flow: &Flow, name: &Text) -> bool {
    flow.exposed.contains(name) || flow.open_globals.is_some() && !is_generated(name)
}

/// While a table may fall back on the globals, no field may have a global's name.
pub fn is_one_space(flow: &Flow) -> bool {
    flow.open_globals.is_some() || flow.exposed.iter().any(|name| !is_system_name(name))
}

/// Short names, the best first.
fn short_names(choices: Choices) -> impl Iterator<Item = Text> {
    let count = match [Rewrite::SmallLetters, Rewrite::FewLetters].map(|it| choices.has(it)) {
        [_, true] => FEW_LETTERS,
        [true, _] => SMALL_LETTERS,
        _ => LETTERS.len(),
    };
    let letters = &LETTERS[..count];
    let singles = letters.iter().map(|&letter| vec![letter]);
    let pairs = (0..count).flat_map(move |last| {
        (0..=last).flat_map(move |other| [[last, other], [other, last]].into_iter().take(1 + usize::from(other < last)))
    });
    let longer = (0..).map(|serial: usize| format!("e{serial}").into_bytes());
    let names = singles.chain(pairs.map(|pair| pair.map(|it| letters[it]).to_vec())).chain(longer);
    names.filter(|name| is_name(name) && !is_system_name(name)).map(Text::from)
}

/// `name`, `name_2`, `name_3` and so on.
fn readable_names(name: &[u8]) -> impl Iterator<Item = Text> {
    let stem = name.split(|&byte| byte == b'#').next().filter(|it| !it.is_empty()).unwrap_or(b"helper").to_vec();
    let numbered = (1..).map(move |serial| {
        Text::from(
            [&stem[..], format!("_{serial}").as_bytes().get(..).filter(|_| serial > 1).unwrap_or_default()].concat(),
        )
    });
    numbered.filter(|name| is_name(name) && (!is_system_name(name) || **name == *b"t"))
}

/// The new names of fields and globals. A global that is also reached as a field is named with the fields.
/// Those in `names` stay as they are.
pub fn for_fields_and_globals(context: &Context, mut names: Names) -> Names {
    let (facts, shortens) = (&context.facts, context.choices.has(Rewrite::Names));
    let is_exposed = |name: &Text| is_exposed(facts.flow, name);
    let mut weights: BTreeMap<Variable, usize> = BTreeMap::new();
    for (variable, count) in &facts.uses.named {
        let variable = match variable {
            Variable::Global(name) if is_exposed(name) => Variable::Field(name.clone()),
            _ => variable.clone(),
        };
        *weights.entry(variable).or_default() += count.reads + count.writes;
    }
    let is_kept = |variable: &Variable| match variable {
        Variable::Field(name) => {
            let is_foreign = is_exposed(name)
                && (is_system_name(name)
                    || facts.uses.get(&Variable::Global(name.clone())).writes + facts.uses.get(variable).writes == 0);
            !shortens
                || facts.flow.pinned.contains_key(name)
                || is_foreign
                || is_system_name(name) && !facts.seen_by_system.is_empty()
        }
        Variable::Global(name) => !is_generated(name) && (!shortens || !facts.is_private(variable)),
        Variable::Local(_) => true,
    };
    let (kept, mut renamed): (Vec<_>, Vec<_>) =
        weights.into_iter().partition(|(variable, _)| names.contains_key(variable) || is_kept(variable));
    renamed.sort_by_key(|&(_, weight)| Reverse(weight));
    let (mut taken_fields, mut taken_globals) =
        (BTreeSet::from_iter(facts.flow.pinned.keys().cloned()), facts.flow.exposed.clone());
    for (variable, _) in kept {
        let (Variable::Field(name) | Variable::Global(name)) = &variable else { continue };
        names.entry(variable.clone()).or_insert(name.clone());
    }
    for (variable, name) in &names {
        if matches!(variable, Variable::Field(_)) { &mut taken_fields } else { &mut taken_globals }
            .insert(name.clone());
    }
    let is_shared = is_one_space(facts.flow);
    let (mut fields, mut globals) = (short_names(context.choices), short_names(context.choices).skip(KEPT_FOR_LOCALS));
    for (variable, _) in renamed {
        let (Variable::Field(old) | Variable::Global(old)) = &variable else { continue };
        let is_field = matches!(variable, Variable::Field(_));
        let is_free = |name: &Text| {
            !((is_field || is_shared) && taken_fields.contains(name)
                || (!is_field || is_shared) && taken_globals.contains(name))
        };
        let name = match (shortens, is_field) {
            (false, _) => readable_names(old).filter(|name| !is_system_name(name)).find(is_free),
            (_, true) => fields.find(is_free),
            _ => globals.find(is_free),
        };
        let name = name.expect("there is no end to names");
        if is_field { &mut taken_fields } else { &mut taken_globals }.insert(name.clone());
        if is_field && is_exposed(old) {
            names.insert(Variable::Global(old.clone()), name.clone());
        }
        names.insert(variable, name);
    }
    names
}

/// The first parameters of the functions that could be written `function a:b()`.
pub fn selves(chunk: &Chunk) -> FxHashSet<Local> {
    let mut selves = FxHashSet::default();
    each_statement(&chunk.body, &mut |it| {
        selves.extend(
            it.named_function().filter(|(name, _)| name.field().is_some()).and_then(|(_, it)| it.parameters.first()),
        );
    });
    selves
}

/// Finds which locals would hide each other, or a name that is no local's.
#[derive(Default)]
pub struct Conflicts {
    scope: Vec<Local>,
    starts: Vec<usize>,
    order: Vec<Local>,
    weights: FxHashMap<Local, usize>,
    pub locals: FxHashMap<Local, FxHashSet<Local>>,
    /// For each name that is no local's, the locals that would hide it.
    pub free: FxHashMap<Text, FxHashSet<Local>>,
    /// For each variable and free name, the innermost local in scope when it was last seen.
    last: FxHashMap<Variable, Option<Local>>,
}

impl Scoped for Conflicts {
    fn open(&mut self) {
        self.starts.push(self.scope.len());
    }

    fn declare(&mut self, local: Local) {
        self.scope.push(local);
        self.order.push(local);
    }

    fn close(&mut self, _: &mut Block) {
        self.scope.truncate(self.starts.pop().unwrap_or(0));
    }

    fn visit(&mut self, expression: &mut Expression) -> bool {
        let Some(variable) = expression.variable() else { return true };
        let is_news =
            self.last.insert(variable.clone(), self.scope.last().copied()) != Some(self.scope.last().copied());
        match variable {
            Variable::Local(local) => {
                *self.weights.entry(local).or_default() += 1;
                for &inner in self.scope.iter().rev().take_while(|&&it| is_news && it != local) {
                    self.locals.entry(local).or_default().insert(inner);
                    self.locals.entry(inner).or_default().insert(local);
                }
            }
            Variable::Global(name) if is_news => self.free.entry(name).or_default().extend(&self.scope),
            _ => {}
        }
        false
    }
}

/// The locals in `fixed` keep their names, as do those called `_ENV`. Others get that in `wished`, if it is free.
pub fn for_locals(chunk: &mut Chunk, choices: Choices, fixed: &[Local], wished: &Names) {
    let mut conflicts = Conflicts::default();
    conflicts.scope(&[], &mut chunk.body, None);
    let Conflicts { mut order, weights, locals, free, .. } = conflicts;
    let (selves, shortens) = (selves(chunk), choices.has(Rewrite::Names));
    let mut preferred: FxHashMap<Local, Text> = FxHashMap::default();
    preferred.extend(selves.into_iter().filter(|_| choices.has(Rewrite::Methods)).map(|local| (local, text("self"))));
    for statement in &chunk.body {
        if let S::Local(locals, values) = &statement.kind {
            // `?` calls whatever is called `print`.
            let prints = locals.iter().zip(values).filter(|(_, value)| value.kind == E::Global(text("print")));
            preferred.extend(
                prints.filter(|it| *chunk.locals[*it.0] == *b"print").map(|(&local, _)| (local, text("print"))),
            );
        }
    }
    preferred.extend(order.iter().filter_map(|&local| Some((local, wished.get(&Variable::Local(local))?.clone()))));
    let is_fixed = |local: &Local| fixed.contains(local) || *chunk.locals[*local] == *b"_ENV";
    let mut names: FxHashMap<Local, Text> =
        order.iter().copied().filter(is_fixed).map(|it| (it, chunk.locals[it].clone())).collect();
    order.retain(|local| !is_fixed(local));
    let top: FxHashSet<Local> = chunk.body.iter().flat_map(Statement::declared).copied().collect();
    if choices.has(Rewrite::NamesByPlace) {
        order.sort_by_key(|local| top.contains(local).then(|| Reverse(weights.get(local))));
    } else if shortens {
        order.sort_by_key(|local| (top.contains(local), Reverse(weights.get(local))));
    }
    let short: Vec<Text> = short_names(choices).take(order.len() + free.len() + names.len() + 1).collect();
    for local in order {
        let taken: FxHashSet<&Text> =
            locals.get(&local).into_iter().flatten().filter_map(|other| names.get(other)).collect();
        let is_free = |name: &Text| !taken.contains(name) && !free.get(name).is_some_and(|it| it.contains(&local));
        let own = Some(chunk.locals[local].clone())
            .filter(|name| !shortens && is_name(name) && !(top.contains(&local) && name.starts_with(b"_")));
        let candidates = short.iter().cloned().take_while(|_| shortens).chain(readable_names(&chunk.locals[local]));
        let name = preferred.get(&local).cloned().into_iter().chain(own).chain(candidates).find(is_free);
        names.insert(local, name.expect("there is no end to names"));
    }
    names.into_iter().for_each(|(local, name)| chunk.locals[local] = name);

    let (mut labels, mut unused) = (FxHashMap::default(), short_names(choices));
    each_statement_mut(&mut chunk.body, &mut |statement| {
        if let S::Goto(label) | S::Label(label) = &mut statement.kind
            && shortens
        {
            *label = labels.entry(label.clone()).or_insert_with(|| unused.next().unwrap_or_default()).clone();
        }
    });
}
