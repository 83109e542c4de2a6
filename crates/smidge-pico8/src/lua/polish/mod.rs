//! Searches for the short names that compress best, by trying them in the printed code.

mod search;

use std::collections::BTreeMap;

use super::draft::Draft;
use super::lex::{LexemeKind, lex};
use super::nodes::*;
use super::passes::Rewrite;
use super::passes::names::{Conflicts, Names, is_exposed, is_one_space};
use super::walk::Scoped;
use search::{Search, Space, Symbol};

/// Each round prints the code again, since the search's prices drift.
const ROUNDS: usize = 3;
const FULL_LENGTH: usize = 10_000;
/// Longer names have a meaning, such as `self`.
const LONGEST_NAME: usize = 2;
/// Starts the name that stands for a symbol while its places are found.
const TAG: &[u8] = b"\xff\xff";

/// For each symbol, the variables that it names.
type Named = Vec<Vec<Variable>>;

/// Changes `names`. The time is in proportion to `work`, which a short cart does not use up.
pub fn polish(draft: &Draft, names: &mut Names, work: usize) {
    for round in 0..ROUNDS {
        let Some((code, variables, symbols)) = survey(draft, names) else { return };
        let mut search = Search::new(&code, symbols, round as u64);
        let steps = work / FULL_LENGTH * code.len().min(FULL_LENGTH) / ROUNDS;
        search.run(steps, round * steps, ROUNDS * steps);
        for (variables, symbol) in variables.into_iter().zip(search.symbols).filter(|it| !it.1.is_fixed) {
            names.extend(variables.into_iter().map(|variable| (variable, symbol.name.clone())));
        }
    }
}

fn tag(symbol: usize) -> Text {
    [TAG, symbol.to_string().as_bytes()].concat().into()
}

fn tagged(name: &[u8]) -> Option<usize> {
    std::str::from_utf8(name.strip_prefix(TAG)?).ok()?.parse().ok()
}

/// The fields and globals, each with the variables that it names, and the names that they may not take.
fn fields_and_globals(draft: &Draft, names: &Names) -> (Named, Vec<Symbol>) {
    let flow = draft.context.facts.flow;
    let globals = if is_one_space(flow) { Space::Fields } else { Space::Globals };
    // A record's keys already stand in a string.
    let is_settled = draft.context.choices.has(Rewrite::Records);
    let own = BTreeMap::from_iter(names).into_iter().filter_map(|(variable, name)| {
        let (space, old) = match variable {
            Variable::Field(old) => (Space::Fields, old),
            Variable::Global(old) if !is_exposed(flow, old) => (globals, old),
            _ => return None,
        };
        let twin = is_exposed(flow, old).then(|| Variable::Global(old.clone()));
        let is_fixed = is_settled || old == name || name.len() > LONGEST_NAME;
        Some((Vec::from_iter(twin.into_iter().chain([variable.clone()])), Symbol::new(name, Some(space), is_fixed)))
    });
    let kept = flow.pinned.keys().map(|name| (name, Space::Fields)).chain(flow.exposed.iter().map(|it| (it, globals)));
    own.chain(kept.map(|(name, space)| (Vec::new(), Symbol::new(name, Some(space), true)))).unzip()
}

/// The code, and its symbols. They are found by printing it once more, with a tag for each name.
fn survey(draft: &Draft, names: &Names) -> Option<(Vec<u8>, Named, Vec<Symbol>)> {
    let (mut variables, mut symbols) = fields_and_globals(draft, names);
    let mut tags = names.clone();
    for (index, variables) in variables.iter().enumerate().filter(|it| !symbols[it.0].is_fixed) {
        tags.extend(variables.iter().map(|variable| (variable.clone(), tag(index))));
    }
    let (named, mut twin) = (draft.named(names), draft.named(&tags));
    let mut conflicts = Conflicts::default();
    conflicts.scope(&[], &mut twin.body, None);

    let first = symbols.len();
    for (local, name) in named.locals.iter().enumerate() {
        let is_fixed = name.len() > LONGEST_NAME || draft.context.facts.seen_by_system.contains(&local);
        *twin.locals.get_mut(local)? = if is_fixed { name.clone() } else { tag(first + local) };
        variables.push(vec![Variable::Local(local)]);
        symbols.push(Symbol::new(name, None, is_fixed));
    }
    let mut rivalries: Vec<(usize, Local)> = Vec::new();
    for (local, others) in conflicts.locals {
        rivalries.extend(others.into_iter().filter(|&other| other < local).map(|other| (first + local, other)));
    }
    for (name, locals) in BTreeMap::from_iter(conflicts.free) {
        let symbol = tagged(&name).unwrap_or_else(|| {
            symbols.push(Symbol::new(&name, None, true));
            symbols.len() - 1
        });
        rivalries.extend(locals.into_iter().map(|local| (symbol, local)));
    }
    rivalries.sort_unstable();
    for (symbol, local) in rivalries {
        symbols.get_mut(symbol)?.rivals.push(first + local);
        symbols.get_mut(first + local)?.rivals.push(symbol);
    }

    let [code, twin] = [named, twin].map(|chunk| draft.print(&chunk).code);
    let (lexemes, twins) = (lex(&code).ok()?, lex(&twin).ok()?);
    for (place, (own, twin)) in lexemes.iter().zip(&twins).enumerate() {
        let Some(symbol) = tagged(twin.text) else { continue };
        let symbol = symbols.get_mut(symbol).filter(|it| *it.name == *own.text)?;
        symbol.offsets.push(own.offset);
        symbol.after_numbers += i32::from(!own.starts_line && lexemes[place - 1].kind == LexemeKind::Number);
    }
    Some((code, variables, symbols))
}
