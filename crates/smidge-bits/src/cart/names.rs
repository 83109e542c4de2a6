//! The names of a schema that a cart uses, misspells or takes for itself.

use std::collections::BTreeSet;

use smidge_pico8::lua::builtins::is_builtin;
use smidge_pico8::{Listing, p8scii};
use smidge_source::{Result, is_among};

use super::survey::{Survey, Variable};
use crate::{Schema, sort, state};
const VERBS: &str = "get set fill each count clear add remove";
/// A shorter word in a string is not taken for the start of a computed name.
const SHORTEST_STEM: usize = 4;

/// Whether `name` is likely meant for one of the schema's.
fn is_misspelt(schema: &Schema, name: &str, nearest: &str) -> bool {
    let starts_with =
        |text: &str, stem: &str| text.strip_prefix(stem).is_some_and(|it| it.is_empty() || it.starts_with('_'));
    let is_accessor = name.split_once('_').is_some_and(|(verb, rest)| {
        is_among(verb, VERBS) && schema.states.iter().any(|state| starts_with(rest, &state.name))
    });
    let is_member = schema.enums.iter().any(|choices| name != choices.name && starts_with(name, &choices.name));
    // JavaScript's spelling of a name is no edit away.
    let bare = |text: &str| text.replace('_', "").to_ascii_lowercase();
    let edits = strsim::osa_distance(&bare(name), &bare(nearest));
    is_accessor || is_member || edits <= (nearest.len() / 5).min(2)
}

/// The schema's names that the cart uses.
pub fn used(schema: &Schema, survey: &Survey, listing: &Listing) -> Result<BTreeSet<String>> {
    let (mut offered, computed) = (schema.lua_names()?, survey.computed_names());
    // A cart may keep a pool with functions of its own, which are likely to have the same names.
    for function in state::pools(schema, &state::planes(schema)?).iter().flat_map(state::Pool::functions) {
        if survey.definitions.contains_key(&function) {
            offered.remove(&function);
        }
    }
    let taken = survey.definitions.iter().filter(|(name, _)| offered.contains(*name));
    if let Some((name, &at)) = taken.min_by_key(|(_, at)| **at) {
        return Err(listing.place(at).error(format!("the schema already defines `{name}`; rename one of the two")));
    }

    let may_be_defined = |name: &str| {
        is_builtin(name.as_bytes())
            || survey.origins.contains_key(&Variable::Global(name.to_owned()))
            || computed.iter().any(|word| name == word || word.len() >= SHORTEST_STEM && name.starts_with(word))
    };
    let mut undefined =
        Vec::from_iter(survey.reads.iter().filter(|(it, _)| !offered.contains(*it) && !may_be_defined(it)));
    sort::by_number(&mut undefined, |(_, at)| **at as u64);
    for (name, &at) in undefined {
        let nearest = offered.iter().min_by_key(|known| strsim::osa_distance(&name.to_ascii_lowercase(), known));
        if let Some(nearest) = nearest.filter(|nearest| is_misspelt(schema, name, nearest)) {
            return Err(listing.place(at).error(format!("nothing defines `{name}`; did you mean `{nearest}`?")));
        }
    }
    // `_ENV["level"..n]` spells only a part of the name.
    let parts = survey.strings.iter().filter(|_| survey.handles_env).map(|(text, _)| p8scii::to_text(text));
    let shortest = if survey.lookup.is_some() { 2 } else { SHORTEST_STEM };
    let parts: BTreeSet<String> = parts.filter(|part| part.len() >= shortest).collect();
    let may_be_joined = |name: &str| parts.iter().any(|part| name.starts_with(part) || name.ends_with(part));
    offered.retain(|name| survey.reads.contains_key(name) || computed.contains(name) || may_be_joined(name));
    Ok(offered)
}

/// The built-ins that the cart has its own of, each with the first place that may define it.
pub fn replaced<'a>(survey: &'a Survey) -> impl Iterator<Item = (String, usize)> + 'a {
    let own = survey.definitions.iter().filter(|(name, _)| is_builtin(name.as_bytes()));
    own.map(|(name, &at)| (name.clone(), at))
}

/// The cart's own names that start with `_`, as those do that generated code keeps to itself.
pub fn private<'a>(survey: &'a Survey) -> impl Iterator<Item = (String, usize)> + 'a {
    let own = survey.definitions.iter().filter(|(name, _)| name.starts_with('_'));
    own.map(|(name, &at)| (name.clone(), at))
}
