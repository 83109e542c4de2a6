//! Renames properties, and removes those that nothing reads, by a points-to analysis of all of a page's scripts.
//!
//! ```text
//! scripts --collect--> rules --solve--> slots, tied into groups --verdict--> what may go or be renamed --naming--> edits
//! ```
//! A *slot* is one property of the objects that one place in the code makes. A name in the text ties together all the
//! slots that it may reach, and a group of slots is renamed unless one of them is *pinned*: something other than the
//! text knows its name. The analysis runs once, ahead of the minifier; each way to name its groups is a few text edits.

mod naming;
mod rules;
mod verdict;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analysis::graph::Form;
use crate::analysis::{Reason, page};
use crate::mapped::Edit;
use crate::{Error, Location, Program, Source};
pub use naming::PropertyChoices;
pub use rules::{PropertyMode, PropertyRules};
use verdict::Verdict;

/// What else shares objects with the scripts.
#[derive(Debug, Clone, Default)]
pub struct Page {
    /// The code of inline handlers and `javascript:` URLs.
    pub handlers: Vec<String>,
    /// The `id`s and `name`s of elements.
    pub ids: BTreeSet<String>,
    /// Globals that code which is not given here uses.
    pub shared_globals: BTreeSet<String>,
    /// Code that is not given here may use any global.
    pub open: bool,
    /// The minifier will drop calls such as `console.log`.
    pub drops_console: bool,
    /// The words of other programs, such as a server. No rule forces them to be renamed.
    pub foreign_words: BTreeSet<String>,
}

/// A property of the program's own objects that keeps its long name.
#[derive(Debug, Clone)]
pub struct KeptProperty {
    pub name: String,
    pub reason: Reason,
    /// The code that prevents renaming it.
    pub cause: Option<Location>,
    /// The file and the byte of each place where it is written.
    pub origins: Vec<(Arc<Source>, usize)>,
}

/// What may be done to the properties of a page's scripts.
pub struct Properties {
    programs: Vec<Program>,
    verdict: Verdict,
}

impl Properties {
    /// `programs` are the page's scripts, not yet minified.
    pub fn find(programs: &[&Program], page: &Page, rules: &PropertyRules) -> Result<Self, Error> {
        let programs: Vec<Program> = programs.iter().map(|&program| program.clone()).collect();
        let verdict = match rules.mode {
            PropertyMode::Off if rules.rename.is_empty() => Verdict::default(),
            _ => Verdict::of(page::analyse(&programs, page, rules)?, &programs, page, rules),
        };
        Ok(Self { programs, verdict })
    }

    /// The scripts without their unused members, and with the names that `choices` gives.
    pub fn apply(&self, choices: &PropertyChoices) -> Vec<Program> {
        self.edited(&naming::assign(&self.verdict, choices), choices.removes_unused())
    }

    /// Those with the most text first.
    pub fn kept(&self) -> &[KeptProperty] {
        &self.verdict.kept
    }

    fn edited(&self, names: &[Option<String>], removes: bool) -> Vec<Program> {
        let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); self.programs.len()];
        let removals = if removes { &self.verdict.removals[..] } else { &[] };
        for (script, edit) in removals {
            edits[*script].push(edit.clone());
        }
        for (property, name) in self.verdict.properties.iter().zip(names) {
            let Some(name) = name else { continue };
            for (script, range, form) in &property.places {
                edits[*script].push((range.clone(), spell(name, &property.name, *form)));
            }
        }
        let edit = |(program, edits): (&Program, Vec<Edit>)| match edits.is_empty() {
            true => program.clone(),
            false => Program::new(program.code.edited(edits), program.goal(), program.platform),
        };
        self.programs.iter().zip(edits).map(edit).collect()
    }
}

fn spell(name: &str, old: &str, form: Form) -> String {
    match form {
        Form::Bare => name.to_owned(),
        Form::Quoted => format!("\"{name}\""),
        Form::Shorthand => format!("{name}:{old}"),
    }
}
