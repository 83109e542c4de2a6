//! What the user has switched off, and the names that can be kept one by one.

use std::collections::{BTreeMap, BTreeSet};

use oxc::semantic::Scoping;
use smidge_source::{Cause, Error};

use crate::Analysis;

/// A family of the optimiser's rewrites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rewriting {
    Shaders,
    WebglConstants,
    Hashing,
    Golfing,
    Strings,
    Enums,
    Objects,
    Constants,
    Parameters,
    TinyFunctions,
    SingleUses,
    Arrows,
    Order,
    Spellings,
    /// oxc's compressor.
    Peephole,
    /// Whatever renames, inlines or removes a variable.
    Variables,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Exemptions {
    pub disabled: BTreeSet<Rewriting>,
    /// The variables, in any scope, that stay as they are written.
    pub variables: BTreeSet<String>,
}

impl Exemptions {
    pub(super) fn allows(&self, rewriting: Rewriting) -> bool {
        !self.disabled.contains(&rewriting)
    }

    pub(super) fn kept_among<'s>(&'s self, scoping: &'s Scoping) -> impl Iterator<Item = &'s str> {
        let is_kept = |name: &&str| self.variables.contains(*name) || self.variables.contains(as_written(name));
        scoping.symbol_names().filter(move |name| !self.allows(Rewriting::Variables) || is_kept(name))
    }
}

/// The bundler calls the second `idle` of a program `idle$1`.
fn as_written(name: &str) -> &str {
    let is_count = |text: &str| text.parse::<u32>().is_ok();
    name.rsplit_once('$').filter(|(stem, count)| !stem.is_empty() && is_count(count)).map_or(name, |(stem, _)| stem)
}

/// Names, each with the places that give it.
pub type Named = BTreeMap<String, Vec<Cause>>;

impl Analysis {
    /// The variables of the page's scripts, with their declarations.
    pub fn declared_variables(&self) -> Result<Named, Error> {
        let mut named = Named::new();
        for program in &self.programs {
            let declarations = program.study(|semantic| {
                let scoping = semantic.scoping();
                let declaration = |it| (as_written(scoping.symbol_name(it)).to_owned(), scoping.symbol_span(it).start);
                scoping.symbol_ids().map(declaration).collect::<Vec<_>>()
            })?;
            for (name, offset) in declarations {
                named.entry(name).or_default().push(program.cause(offset as usize));
            }
        }
        Ok(named)
    }

    /// The properties that the page's scripts name, with the places where they do.
    pub fn named_properties(&self) -> Named {
        let (graph, mut named) = (&self.solver.graph, Named::new());
        for site in &graph.sites {
            named.entry(graph.word(site.name).to_owned()).or_default().push(self.cause(site.at()));
        }
        named
    }
}
