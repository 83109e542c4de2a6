//! A direct `eval` sees its module's names, which the bundle may spell otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use oxc::semantic::Semantic;
use smidge_source::{Cause, Error, Mapped};

use crate::analysis::graph::words;
use crate::syntax::is_global;
use crate::{Program, classic_text};

/// The top-level names of a module that calls `eval`, and where it does.
#[derive(Debug)]
pub(super) struct Scope {
    names: Vec<String>,
    cause: Cause,
}

impl Scope {
    pub fn of(semantic: &Semantic<'_>, code: &Mapped) -> Option<Self> {
        let scoping = semantic.scoping();
        let mut calls = semantic.nodes().iter().filter_map(|node| node.kind().as_call_expression());
        let call = calls.find(|call| is_global(&call.callee, "eval", scoping))?;
        let names = scoping.iter_bindings_in(scoping.root_scope_id());
        let names = names.filter(|&it| scoping.symbol_flags(it).is_value() || scoping.symbol_flags(it).is_import());
        let names = names.map(|it| scoping.symbol_name(it).to_owned()).collect();
        Some(Self { names, cause: Cause { place: code.origin(call.span.start as usize) } })
    }
}

/// A piece of code need not parse, but seldom has three plain words in a row.
fn is_prose(text: &str) -> bool {
    let is_plain = |word: &&str| word.trim_end_matches(['.', ',', '!', '?', ':']).chars().all(char::is_alphabetic);
    text.split_whitespace().collect::<Vec<_>>().windows(3).any(|it| it.iter().all(is_plain))
        && classic_text(text).is_err()
}

/// A warning for each such name that a string spells, and that the bundle lacks or has more than once.
pub(super) fn doubts(program: &Program, scopes: &BTreeMap<PathBuf, Scope>) -> Result<Vec<String>, Error> {
    if scopes.is_empty() {
        return Ok(Vec::new());
    }
    let (literals, declared) = (
        program.literals()?,
        program.study(|semantic| {
            let scoping = semantic.scoping();
            scoping
                .iter_bindings_in(scoping.root_scope_id())
                .map(|it| scoping.symbol_name(it).to_owned())
                .collect::<BTreeSet<_>>()
        })?,
    );
    let spelt: BTreeSet<&str> =
        literals.iter().filter(|it| !is_prose(&it.value)).flat_map(|it| words(&it.value)).collect();
    let is_lost = |name: &&String| {
        spelt.contains(name.as_str()) && (!declared.contains(*name) || declared.contains(&format!("{name}$1")))
    };
    let warning = |scope: &Scope| {
        let name = scope.names.iter().filter(is_lost).min()?;
        Some(scope.cause.warning(&format!("this `eval` may not find `{name}` in the bundle; give that one name in every module, which nothing else has")))
    };
    Ok(scopes.values().filter_map(warning).collect())
}
