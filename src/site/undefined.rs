//! Names the globals that would make the game throw: a build script used to fill them in.

use std::collections::BTreeMap;

use smidge_js::{Cause, Program};

use super::Loader;
use crate::page::is_among;
use crate::survey::is_for_debugging;

/// What the libraries that the contest hosts define.
const LIBRARY_GLOBALS: &str = "AFRAME THREE BABYLON pc";
/// A build script may fill in dozens, and one command settles them all.
const NAMED_ONE_BY_ONE: usize = 8;

impl Loader<'_> {
    pub(super) fn warn_of_undefined(&mut self) {
        let (site, analysis) = (&self.site, &self.site.analysis);
        let is_provided = |name: &str| {
            (site.outside.libraries && is_among(name, LIBRARY_GLOBALS))
                || site.libraries.iter().any(|library| library.global() == name)
        };
        let mut undefined = BTreeMap::new();
        for (name, cause) in analysis.undefined_globals().into_iter().filter(|(name, _)| !is_provided(name)) {
            let members: Vec<_> =
                analysis.programs().iter().filter(|_| name == "process").flat_map(environment).collect();
            if members.is_empty() {
                undefined.insert(name, cause);
            }
            undefined.extend(members.into_iter().rev());
        }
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
