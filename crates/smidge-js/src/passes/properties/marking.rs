//! Gives each group of slots a name that no other has, until the tuned passes are done.
//!
//! Those passes can then tell from the text alone which uses of a member belong together, and one result of theirs
//! serves every way to name the properties.

use std::collections::{BTreeMap, BTreeSet};

use oxc::syntax::identifier::is_identifier_part;
use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::Edit;

use super::verdict::Verdict;
use crate::analysis::Analysis;
use crate::analysis::graph::*;

/// What is shown about the placeholders of members.
#[derive(Debug, Clone, Default)]
pub(crate) struct MemberMarks {
    prefix: String,
    /// Those of one script that nothing reads or writes, other than by the name.
    private: FxHashSet<String>,
    /// Those of them that each object has by the time that they are read.
    present: FxHashSet<String>,
    /// Those of them that no object gets from its prototype.
    never_inherited: FxHashSet<String>,
}

/// The names that the placeholders get at the end, by the property's own.
#[derive(Debug, Clone, Default)]
pub struct MemberNames(pub(super) BTreeMap<String, String>);

impl MemberMarks {
    /// Also gives the placeholder of each site, and of each group.
    pub(super) fn give(
        analysis: &Analysis,
        verdict: &Verdict,
    ) -> (Self, Vec<(SiteId, String)>, FxHashMap<SlotId, String>) {
        let (solver, graph) = (&analysis.solver, &analysis.solver.graph);
        let prefix = unused_prefix("$p$", analysis.programs.iter().map(|it| it.text()));
        let (mut marks, doubts) = (Self { prefix, ..Self::default() }, Doubts::of(analysis));
        let (mut of_sites, mut of_groups) = (Vec::new(), FxHashMap::default());
        for property in &verdict.properties {
            let mut groups: BTreeMap<Option<SlotId>, Vec<SiteId>> = BTreeMap::new();
            for &site in &property.places {
                groups.entry(solver.group_at(&graph.sites[site])).or_default().push(site);
            }
            // A place that seems to reach nothing may show a gap in the model.
            let is_lost = |&site: &SiteId| !graph.sites[site].subjects.is_empty();
            let is_sure = !property.is_forced && !groups.get(&None).is_some_and(|sites| sites.iter().any(is_lost));
            for (index, (group, sites)) in groups.into_iter().enumerate() {
                let name = format!("{}{}${index}", marks.prefix, property.name);
                let scripts: BTreeSet<usize> = sites.iter().map(|&site| graph.sites[site].script).collect();
                if is_sure && scripts.len() == 1 && group.is_some_and(|group| !doubts.shared.contains(&group)) {
                    marks.private.insert(name.clone());
                    marks
                        .never_inherited
                        .extend(group.filter(|it| !doubts.inherited.contains(it)).map(|_| name.clone()));
                    marks.present.extend(doubts.is_present(&sites, analysis).then(|| name.clone()));
                }
                of_sites.extend(sites.into_iter().map(|site| (site, name.clone())));
                of_groups.extend(group.map(|group| (group, name)));
            }
        }
        (marks, of_sites, of_groups)
    }

    pub fn is_private(&self, name: &str) -> bool {
        self.private.contains(name)
    }

    pub fn is_present(&self, name: &str) -> bool {
        self.present.contains(name)
    }

    pub fn is_never_inherited(&self, name: &str) -> bool {
        self.never_inherited.contains(name)
    }

    /// The property's own name, if this is a placeholder.
    pub fn written<'n>(&self, name: &'n str) -> Option<&'n str> {
        Some(name.strip_prefix(&self.prefix).filter(|_| !self.prefix.is_empty())?.rsplit_once('$')?.0)
    }

    /// The edits that put a name in the place of each placeholder.
    pub fn edits(&self, text: &str, names: &MemberNames) -> Vec<Edit> {
        let starts = text.match_indices(&self.prefix).take_while(|_| !self.prefix.is_empty());
        let edit = |(start, _): (usize, &str)| {
            let length = text[start..].find(|it| !is_identifier_part(it)).unwrap_or(text.len() - start);
            let written = self.written(&text[start..start + length])?;
            Some((start..start + length, names.0.get(written).map_or(written, String::as_str).to_owned()))
        };
        // The variable of a split object has its member's placeholder inside its own.
        starts.filter(|&(start, _)| !text[..start].ends_with(is_identifier_part)).filter_map(edit).collect()
    }
}

/// `start`, made longer until none of the `texts` contains it.
pub(in crate::passes) fn unused_prefix<'t>(start: &str, texts: impl Iterator<Item = &'t str> + Clone) -> String {
    let mut prefixes = (0..).map(|count| if count == 0 { start.to_owned() } else { format!("{start}{count}$") });
    prefixes.find(|prefix| !texts.clone().any(|text| text.contains(prefix))).unwrap_or_default()
}

struct Doubts {
    /// The groups that code may use without naming them, or that are more than a place for a value.
    shared: FxHashSet<SlotId>,
    /// The slots that get a value as their object is made.
    initial: FxHashSet<SlotId>,
    /// The groups that a prototype has a property of.
    inherited: FxHashSet<SlotId>,
}

impl Doubts {
    fn of(analysis: &Analysis) -> Self {
        let (solver, graph) = (&analysis.solver, &analysis.solver.graph);
        let accessors: FxHashSet<SlotId> = solver.contacts.accessors.iter().map(|it| solver.group(it.0)).collect();
        let mut shared = accessors.clone();
        // A setter may look at an instance that is not complete.
        let mut watched = FxHashSet::default();
        for (id, slot) in graph.slots.iter().enumerate() {
            if slot.is_keyed || slot.is_guarded || slot.is_written_blindly || slot.pin.is_some() {
                shared.insert(solver.group(id));
            }
            if slot.is_own && graph.kind(slot.object) == ValueKind::Instance && accessors.contains(&solver.group(id)) {
                watched.insert(slot.object);
            }
        }
        let initial = graph.sites.iter().filter(|site| site.is_initial).flat_map(|site| &site.slots).copied();
        let is_unwatched = |&slot: &SlotId| !watched.contains(&graph.slots[slot].object);
        let sources = graph.slots.iter().flat_map(|slot| &slot.sources).filter(|&&it| graph.slots[it].is_own);
        Self {
            shared,
            inherited: sources.map(|&it| solver.group(it)).collect(),
            initial: initial.filter(is_unwatched).collect(),
        }
    }

    fn is_present(&self, sites: &[SiteId], analysis: &Analysis) -> bool {
        let graph = &analysis.solver.graph;
        let is_object = |&value: &Value| graph.kind(value).is_plain();
        sites.iter().map(|&site| &graph.sites[site]).all(|site| {
            !graph.is_coarse
                && site.slots.iter().all(|slot| self.initial.contains(slot))
                && site.subjects.iter().all(|&(subject, _)| graph.values(subject).iter().all(is_object))
        })
    }
}
