//! Renames properties, and removes those that nothing reads.
//!
//! ```text
//! analysis: slots, tied into groups --verdict--> what may go or be renamed --naming--> edits
//! ```
//! A name in the text ties together all the slots that it may reach, and a group of slots is renamed unless one of
//! them is *pinned*: something other than the text knows its name. Each way to name the groups is a few text edits.

mod marking;
mod naming;
mod verdict;

use std::collections::BTreeSet;
use std::sync::Arc;

use smidge_source::{Edit, Error, Location, Place};

use super::exemptions::Exemptions;
use super::globals::{NewGlobals, Takeover};
use crate::analysis::graph::SiteId;
use crate::analysis::{Analysis, Effects, Reason};
use crate::{Program, PropertyMode};
pub use marking::MemberNames;
pub(super) use marking::{MemberMarks, unused_prefix};
pub use naming::PropertyChoices;
use verdict::Verdict;

/// A property of the program's own objects that keeps its long name.
#[derive(Debug, Clone)]
pub struct KeptProperty {
    pub name: String,
    pub reason: Reason,
    /// The code that prevents renaming it.
    pub cause: Option<Location>,
    /// The file and the byte of each place where it is written.
    pub origins: Vec<Place>,
}

/// What may be done to the properties of a page's scripts.
pub struct Properties {
    analysis: Arc<Analysis>,
    verdict: Verdict,
}

/// A page's scripts with one way to name their properties: what the minifier starts from.
pub struct Renamed {
    pub(super) analysis: Arc<Analysis>,
    /// For each script.
    pub(super) edits: Vec<Vec<Edit>>,
    /// By the new names.
    pub(super) effects: Arc<Effects>,
    pub(super) marks: Arc<MemberMarks>,
    pub(super) new_globals: NewGlobals,
}

impl Properties {
    /// `foreign_words` are those of other programs, such as a server. No rule forces them to be renamed.
    pub fn of(analysis: Arc<Analysis>, foreign_words: &BTreeSet<String>) -> Self {
        let rules = &analysis.page.rules;
        let is_off = rules.mode == PropertyMode::Off && rules.rename.is_empty();
        Self { verdict: if is_off { Verdict::default() } else { Verdict::of(&analysis, foreign_words) }, analysis }
    }

    /// The scripts without their unused members, and with the names that `choices` gives.
    pub fn apply(&self, choices: &PropertyChoices) -> Renamed {
        let (verdict, names) = (&self.verdict, naming::assign(&self.verdict, choices));
        let named = verdict.properties.iter().zip(&names).filter_map(|(it, name)| Some((&it.places, name.as_ref()?)));
        let sites = named.flat_map(|(sites, name)| sites.iter().map(|&site| (site, name.clone())));
        let effects = self.analysis.effects(|group| names[*verdict.owners.get(&group)?].as_deref());
        self.renamed(sites.collect(), choices.removes_unused(), effects, MemberMarks::default())
    }

    /// The same with placeholders, which let the passes do more. They get their [`Self::names`] at the end.
    pub fn marked(&self) -> Renamed {
        let (marks, sites, groups) = MemberMarks::give(&self.analysis, &self.verdict);
        self.renamed(sites, true, self.analysis.effects(|group| groups.get(&group).map(String::as_str)), marks)
    }

    pub fn names(&self, choices: &PropertyChoices) -> MemberNames {
        let names = self.verdict.properties.iter().zip(naming::assign(&self.verdict, choices));
        MemberNames(names.filter_map(|(property, name)| Some((property.name.clone(), name?))).collect())
    }

    fn renamed(&self, names: Vec<(SiteId, String)>, removes: bool, effects: Effects, marks: MemberMarks) -> Renamed {
        let graph = &self.analysis.solver.graph;
        let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); self.analysis.programs.len()];
        for (script, edit) in self.verdict.removals.iter().filter(|_| removes) {
            edits[*script].push(edit.clone());
        }
        for (site, name) in names {
            let site = &graph.sites[site];
            edits[site.script].push((site.range.clone(), site.form.spell(&name, graph.word(site.name))));
        }
        Renamed {
            analysis: self.analysis.clone(),
            edits,
            effects: Arc::new(effects),
            marks: Arc::new(marks),
            new_globals: NewGlobals::default(),
        }
    }

    /// Those with the most text first.
    pub fn kept(&self) -> &[KeptProperty] {
        &self.verdict.kept
    }
}

impl Renamed {
    /// With every property as it was written.
    pub fn untouched(analysis: Arc<Analysis>) -> Self {
        Self {
            edits: vec![Vec::new(); analysis.programs.len()],
            effects: Arc::new(analysis.effects(|_| None)),
            marks: Arc::default(),
            new_globals: NewGlobals::default(),
            analysis,
        }
    }

    /// With the globals that only the scripts know taken over.
    pub fn with_own_globals(mut self, exemptions: &Exemptions) -> Result<Self, Error> {
        let mut takeover = Takeover::of(&self.analysis, exemptions)?;
        self.new_globals = std::mem::take(&mut takeover.names);
        takeover.add_to(&mut self.edits, &self.analysis);
        Ok(self)
    }

    pub fn programs(&self) -> Vec<Program> {
        (0..self.edits.len()).map(|script| self.program(script, Vec::new())).collect()
    }

    /// With further edits of the text that was analysed.
    pub(super) fn program(&self, script: usize, more: Vec<Edit>) -> Program {
        let (program, mut edits) = (&self.analysis.programs[script], [self.edits[script].clone(), more].concat());
        if edits.is_empty() {
            return program.clone();
        }
        // Of two that start together, the outer one applies. An insertion goes ahead of both.
        edits.sort_by_key(|(range, _)| (!range.is_empty(), std::cmp::Reverse(range.end)));
        program.edited(edits)
    }
}
