//! Names the globals and elements whose lack would make the game throw: a build script used to fill them in.

use std::collections::BTreeMap;

use smidge_js::{Analysis, Cause, Choices, Program, Renamed, Surroundings};

use super::{Loader, Site, lookups};
use crate::error::Result;
use crate::page::is_among;
use crate::survey::is_for_debugging;

/// What the libraries that the contest hosts define.
const LIBRARY_GLOBALS: &str = "AFRAME THREE BABYLON pc";
/// A build script may fill in dozens, and one command settles them all.
const NAMED_ONE_BY_ONE: usize = 8;

/// What the code needs and the page does not have.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Global,
    Declaration,
    Element,
}

impl Site {
    fn lacks(&self, analysis: &Analysis) -> Result<Vec<(Lack, String, Cause)>> {
        let is_provided = |name: &str| {
            (self.outside.libraries && is_among(name, LIBRARY_GLOBALS))
                || self.libraries.iter().any(|library| library.global() == name)
        };
        let mut undefined = Vec::new();
        for (name, cause) in analysis.undefined_globals().into_iter().filter(|(name, _)| !is_provided(name)) {
            let members: Vec<_> =
                analysis.programs().iter().filter(|_| name == "process").flat_map(environment).collect();
            undefined.extend(if members.is_empty() { vec![(name, cause)] } else { members });
        }
        let all = [
            (Lack::Global, undefined),
            (Lack::Declaration, analysis.undeclared_in_strict_code()?),
            (Lack::Element, lookups::in_vain(self, analysis)),
        ];
        Ok(all.into_iter().flat_map(|(lack, all)| all.into_iter().map(move |(name, at)| (lack, name, at))).collect())
    }

    /// The analysis takes both sides of every branch. The minifier knows which of them a constant switches off.
    fn without_dead_branches(&self) -> Result<Analysis> {
        let (renamed, choices) = (Renamed::untouched(self.analysis.clone()), Choices::default());
        let mut programs = self.analysis.programs().to_vec();
        for index in 0..programs.len() {
            let mut surroundings = Surroundings { reserved: self.outside.ids.clone(), ..Surroundings::default() };
            for other in programs[..index].iter().chain(&programs[index + 1..]) {
                surroundings.add(&other.facts()?);
            }
            programs[index] = renamed.prepare(index, &BTreeMap::new(), &surroundings, &choices)?.finish(&choices)?.program;
        }
        Ok(Analysis::of(&programs, &self.surroundings())?)
    }
}

impl Loader<'_> {
    pub(super) fn warn_of_lacks(&mut self) -> Result<()> {
        let suspects = self.site.lacks(&self.site.analysis)?;
        if suspects.is_empty() {
            return Ok(());
        }
        let mut live = self.site.lacks(&self.site.without_dead_branches()?)?;
        live.retain(|(lack, name, _)| suspects.iter().any(|(kind, suspect, _)| (kind, suspect) == (lack, name)));
        let of_kind = |wanted: Lack| -> BTreeMap<String, Cause> {
            let all = live.iter().rev().filter(|(lack, ..)| *lack == wanted);
            all.map(|(_, name, cause)| (name.clone(), cause.clone())).collect()
        };
        self.warn_of_undefined(of_kind(Lack::Global));
        for (name, cause) in of_kind(Lack::Declaration) {
            let message = format!("nothing declares {name}, so this assignment throws in a module or other strict code");
            self.warn_at(&cause, &format!("{message}; add `let {name};`, or write `globalThis.{name}`"));
        }
        let elements = of_kind(Lack::Element);
        if let Some((first, cause)) = elements.first_key_value() {
            let more = if elements.len() > 1 { format!(" and {} more", elements.len() - 1) } else { String::new() };
            let advice = match self.site.page_is_generated {
                true => "list a page under `entry`",
                false => "if a build script edits the page, the code must use the names of the source",
            };
            self.warn_at(cause, &format!("the code looks for `{first}`{more}, which the page does not have; {advice}"));
            self.site.lacks_elements = true;
        }
        Ok(())
    }

    fn warn_of_undefined(&mut self, undefined: BTreeMap<String, Cause>) {
        for (name, cause) in undefined.iter().take(NAMED_ONE_BY_ONE) {
            let key = if name.contains(['.', '$']) || !name.is_ascii() { format!("\"{name}\"") } else { name.clone() };
            let value = if name.ends_with("NODE_ENV") {
                "\"production\""
            } else if is_for_debugging(name) {
                "false"
            } else {
                "VALUE"
            };
            let advice = match self.project.config.globals.values().any(|global| global.split('.').next() == Some(name))
            {
                true => "add the tag that loads it".to_owned(),
                false => format!("if the build should, add `{key} = {value}` under [define] in smidge.toml"),
            };
            self.warn_at(cause, &format!("nothing defines {name}; {advice}"));
        }
        let further: Vec<&str> = undefined.keys().skip(NAMED_ONE_BY_ONE).map(String::as_str).collect();
        if !further.is_empty() {
            self.site
                .warnings
                .push(format!("nothing defines {} either; `smidge init` looks for their values", further.join(", ")));
        }
        self.site.undefined = undefined.into_keys().collect();
    }
}

/// Each `process.env.NAME`, since that is what a define replaces.
fn environment(program: &Program) -> Vec<(String, Cause)> {
    const START: &str = "process.env.";
    let member = |(offset, _): (usize, &str)| {
        let name = program.text()[offset + START.len()..].split(|it: char| !it.is_alphanumeric() && it != '_').next();
        let place = program.origin(offset).map(|origin| (origin.source.clone(), origin.offset));
        (format!("{START}{}", name.unwrap_or_default()), Cause { place })
    };
    program.text().match_indices(START).map(member).collect()
}
