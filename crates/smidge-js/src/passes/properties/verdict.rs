//! From the solved graph to what may be removed, what may be renamed, and why the rest may not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::Edit;

use super::KeptProperty;
use crate::analysis::graph::*;
use crate::analysis::solver::Solver;
use crate::analysis::{Analysis, LONGEST_NAME, Reason};
use crate::platform::Traits;
use crate::{Program, PropertyMode};

/// Names that the language gives a meaning on every object, or that a key which is not a string turns into.
const RESERVED: [&str; 8] =
    ["toString", "toLocaleString", "constructor", "prototype", "__proto__", "valueOf", "hasOwnProperty", "toJSON"];

/// All the places of one name that may be renamed. They get one new name, because alike text packs best.
#[derive(Default)]
pub(super) struct Property {
    pub name: String,
    pub places: Vec<SiteId>,
    /// The objects that it is looked up on. Properties that share one need different names.
    pub objects: Vec<Value>,
    /// The old name stays elsewhere in the text.
    pub is_also_kept: bool,
    /// The user asks for it. Nothing is known of its objects, so its new name is used for nothing else.
    pub is_forced: bool,
    /// The browser sees one of its objects, so the new name must not be one of the browser's.
    pub meets_browser: bool,
}

#[derive(Default)]
pub(super) struct Verdict {
    /// In the order of the text.
    pub properties: Vec<Property>,
    /// For each group of slots that may be renamed, its place among those.
    pub owners: FxHashMap<SlotId, usize>,
    /// The short names that each object has already.
    pub taken: FxHashMap<Value, BTreeSet<String>>,
    /// The short names that the page has anywhere, as properties, globals or words in strings.
    pub short_words: BTreeSet<String>,
    pub removals: Vec<(usize, Edit)>,
    pub kept: Vec<KeptProperty>,
}

/// Ranges of the scripts that do not overlap.
#[derive(Default)]
struct Stretches<T>(BTreeMap<(usize, usize), (usize, T)>);

impl<T> Stretches<T> {
    /// Keeps the outermost of ranges that nest.
    fn new(mut all: Vec<(usize, Range<usize>, T)>) -> Self {
        all.sort_by_key(|(script, range, _)| (*script, range.start, std::cmp::Reverse(range.end)));
        let mut stretches = Self(BTreeMap::new());
        for (script, range, value) in all {
            if stretches.at(script, range.start).is_none() {
                stretches.0.insert((script, range.start), (range.end, value));
            }
        }
        stretches
    }

    fn at(&self, script: usize, offset: usize) -> Option<&T> {
        let (_, (end, value)) = self.0.range((script, 0)..=(script, offset)).next_back()?;
        (offset < *end).then_some(value)
    }
}

struct Judge<'a> {
    solver: &'a Solver,
    graph: &'a Graph,
    /// For each slot.
    is_read: Vec<bool>,
    programs: &'a [Program],
    /// Functions whose text is used, and where.
    printed: Stretches<At>,
    /// Why each group, known by its leader, keeps its name.
    pins: FxHashMap<SlotId, Blame>,
    /// The groups that an object of the program's own has a property of.
    own_groups: FxHashSet<SlotId>,
}

impl Verdict {
    pub fn of(analysis: &Analysis, foreign_words: &BTreeSet<String>) -> Self {
        let (solver, programs, rules) = (&analysis.solver, &analysis.programs[..], &analysis.page.rules);
        let graph = &solver.graph;
        let printed =
            graph.functions.iter().filter_map(|it| Some((it.script, it.range.clone(), analysis.code.printed_at(it)?)));
        let own = graph.slots.iter().enumerate().filter(|(_, slot)| slot.is_own && slot.object > FOREIGN);
        let mut judge = Judge {
            solver,
            graph,
            is_read: graph.slots.iter().map(|slot| slot.is_read || slot.is_guarded).collect(),
            programs,
            printed: Stretches::new(printed.collect()),
            pins: FxHashMap::default(),
            own_groups: own.map(|(id, _)| solver.group(id)).collect(),
        };
        judge.pin_by_text();
        judge.spread_reads();
        judge.pin_groups();
        judge.spread_reads();
        let is_proved = judge.defeat().is_none() && rules.mode != PropertyMode::Off;
        let removed = Stretches::new(if is_proved { judge.removals() } else { Vec::new() });

        let mut by_name: BTreeMap<Name, Vec<SiteId>> = BTreeMap::new();
        for (id, site) in graph.sites.iter().enumerate() {
            if removed.at(site.script, site.range.start).is_none() {
                by_name.entry(site.name).or_default().push(id);
            }
        }
        let mut verdict = Self::default();
        for (name, sites) in by_name {
            let word = graph.word(name).to_owned();
            let is_wanted = rules.renames(&word)
                || rules.mode == PropertyMode::All && Traits::of(&word).is_none() && !analysis.is_quoted(&word);
            let is_forced = is_wanted
                && !foreign_words.contains(&word)
                && judge.blame_on_name(name).is_none()
                && sites.iter().all(|&site| graph.sites[site].script < programs.len());
            if !is_proved && !is_forced && judge.defeat().is_none() {
                continue;
            }
            let blames: Vec<Option<Blame>> = sites.iter().map(|&site| judge.blame(site)).collect();
            let is_forced = is_forced && (!is_proved || blames.iter().any(Option::is_some));
            let mut property = Property { name: word, is_forced, ..Property::default() };
            let (mut kept, mut groups) = (Vec::new(), Vec::new());
            for (id, blame) in sites.into_iter().zip(blames) {
                if let Some(blame) = blame.filter(|_| !is_forced) {
                    kept.push((id, blame));
                    continue;
                }
                groups.extend(judge.group(id));
                property.places.push(id);
            }
            property.is_also_kept = !kept.is_empty();
            verdict.kept.extend(judge.explain(&property.name, &kept));
            if !property.places.is_empty() {
                verdict.owners.extend(groups.into_iter().map(|group| (group, verdict.properties.len())));
                verdict.properties.push(property);
            }
        }
        verdict.find_objects(solver);
        let words = (0..graph.spellings.len()).map(|name| graph.word(name));
        let words = words.chain(solver.element_names.iter().map(String::as_str)).chain(analysis.words_in_strings());
        verdict.short_words = words.filter(|word| word.len() <= LONGEST_NAME).map(str::to_owned).collect();
        verdict.kept.sort_by_key(|kept| std::cmp::Reverse(kept.origins.len() * (kept.name.len() - 1)));
        let removals = removed.0.into_iter();
        verdict.removals = removals.map(|((script, start), (end, text))| (script, (start..end, text.into()))).collect();
        verdict
    }

    fn find_objects(&mut self, solver: &Solver) {
        for id in 0..solver.graph.slots.len() {
            let Slot { object, name, .. } = solver.graph.slots[id];
            if let Some(&owner) = self.owners.get(&solver.group(id)) {
                self.properties[owner].objects.push(object);
                self.properties[owner].meets_browser |= object == BROWSER || solver.lent.contains_key(&id);
            }
            let word = solver.graph.word(name);
            if (1..=LONGEST_NAME).contains(&word.len()) {
                self.taken.entry(object).or_default().insert(word.to_owned());
            }
        }
    }
}

impl Judge<'_> {
    fn defeat(&self) -> Option<Blame> {
        self.graph.defeat.or(self.graph.keeps_properties)
    }

    fn group(&self, site: SiteId) -> Option<SlotId> {
        self.solver.group_at(&self.graph.sites[site])
    }

    fn pin_site(&mut self, site: SiteId, blame: Blame) {
        for &slot in &self.graph.sites[site].slots {
            self.pins.entry(self.solver.group(slot)).or_insert(blame);
            self.is_read[slot] = true;
        }
    }

    /// Pins what is written in text that must not change, and the keys that name functions.
    fn pin_by_text(&mut self) {
        for site in 0..self.graph.sites.len() {
            if let Some(blame) = self.blame_on_text(site) {
                self.pin_site(site, blame);
            }
        }
        for function in &self.graph.functions {
            if let (Some(site), Some(at)) = (function.named_by, function.name_is_read) {
                self.pin_site(site, Blame { reason: Reason::FunctionName, at });
            }
        }
    }

    fn blame_on_text(&self, site: SiteId) -> Option<Blame> {
        let (name, at) = (self.graph.sites[site].name, self.graph.sites[site].at());
        if at.script >= self.programs.len() {
            return Some(Blame { reason: Reason::Handler, at });
        }
        let printed = self.printed.at(at.script, at.offset).map(|&at| Blame { reason: Reason::FunctionText, at });
        printed.or_else(|| self.blame_on_name(name).map(|reason| Blame { reason, at }))
    }

    fn blame_on_name(&self, name: Name) -> Option<Reason> {
        let word = self.graph.word(name);
        if self.solver.kept_names.contains(&name) {
            return Some(Reason::Configured);
        }
        RESERVED.contains(&word).then_some(Reason::Builtin)
    }

    /// A read of a slot is a read of each that it may get its value from.
    fn spread_reads(&mut self) {
        let slots = &self.graph.slots;
        let mut pending: Vec<SlotId> = (0..slots.len()).filter(|&id| self.is_read[id]).collect();
        while let Some(id) = pending.pop() {
            let sources = slots[id].sources.iter();
            pending.extend(sources.filter(|&&source| !std::mem::replace(&mut self.is_read[source], true)));
        }
    }

    fn pin_groups(&mut self) {
        let (slots, own) = (&self.graph.slots, &self.own_groups);
        let read: FxHashSet<SlotId> =
            (0..slots.len()).filter(|&id| self.is_read[id]).map(|id| self.solver.group(id)).collect();
        for (id, slot) in slots.iter().enumerate() {
            let leader = self.solver.group(id);
            // The list of the browser's names may have holes. A name that the program only sets in options that
            // the browser sees, or only uses on the browser's objects, is taken to be one of them.
            let is_options = self.graph.kind(slot.object) == ValueKind::Literal;
            let lent = self.solver.lent.get(&id).filter(|_| is_options && !read.contains(&leader));
            let lent = lent.map(|&at| Blame { reason: Reason::GivenToBrowser, at });
            let is_browsers = slot.object == BROWSER && !(own.contains(&leader) && read.contains(&leader));
            let browsers = is_browsers.then_some(Blame { reason: Reason::Browser, at: slot.first_used });
            if let Some(blame) = slot.pin.or(lent).or(browsers) {
                self.is_read[id] = true;
                self.pins.entry(leader).or_insert(blame);
            }
        }
        // A property that is not enumerable hides an inherited one from `for`-`in`.
        for (id, slot) in slots.iter().enumerate() {
            self.is_read[id] |=
                self.pins.contains_key(&self.solver.group(id)) && self.solver.listed.contains(&slot.name);
        }
    }

    /// Why the name at `site` must stay, if it must.
    fn blame(&self, site: SiteId) -> Option<Blame> {
        let (name, at) = (self.graph.sites[site].name, self.graph.sites[site].at());
        if let Some(blame) = self.defeat().or_else(|| self.blame_on_text(site)) {
            return Some(blame);
        }
        let group = self.group(site);
        if let Some(&blame) = group.and_then(|group| self.pins.get(&group)) {
            return Some(blame);
        }
        // It is never there. Any name would do, but one of the browser's is more likely to show a gap in the model.
        let is_absent = group.is_none_or(|group| !self.own_groups.contains(&group));
        let is_suspect = self.graph.traits(name).is_some() || !self.graph.defined.contains(&name);
        (is_absent && is_suspect).then_some(Blame { reason: Reason::Browser, at })
    }

    fn removals(&self) -> Vec<(usize, Range<usize>, &'static str)> {
        let mut removals = Vec::new();
        // These two members tell a strict function from a sloppy one, and the directive is part of the body.
        let tells_mode =
            self.graph.sites.iter().any(|site| matches!(self.graph.word(site.name), "arguments" | "caller"));
        for function in self.graph.functions.iter().filter(|it| !it.is_live && (it.is_sloppy || !tells_mode)) {
            removals.extend(function.body.clone().map(|(range, text)| (function.script, range, text)));
        }
        for site in &self.graph.sites {
            let is_used = self.solver.group_at(site).is_some_and(|group| self.solver.is_used[group]);
            let is_unread = match site.is_accessor {
                true => !is_used && !site.slots.iter().any(|&slot| self.pins.contains_key(&self.solver.group(slot))),
                false => !site.slots.iter().any(|&slot| self.is_read[slot]),
            };
            let is_certain = site.subjects.is_empty() || !site.slots.is_empty();
            if let Some((range, text)) = site.removal.clone().filter(|_| is_unread && is_certain)
                && self.blame_on_name(site.name).is_none()
            {
                removals.push((site.script, range, text));
            }
        }
        removals.retain(|(script, range, _)| {
            *script < self.programs.len() && self.printed.at(*script, range.start).is_none()
        });
        removals
    }

    /// The report's entry for the places of `word` that stay, if the program's own objects have it.
    fn explain(&self, word: &str, kept: &[(SiteId, Blame)]) -> Option<KeptProperty> {
        let name = self.graph.sites[kept.first()?.0].name;
        let is_defeated = self.defeat().is_some() && self.graph.defined.contains(&name) && Traits::of(word).is_none();
        if word.len() <= LONGEST_NAME || self.blame_on_name(name) == Some(Reason::Builtin) {
            return None;
        }
        let mut own = kept.to_vec();
        own.retain(|&(site, _)| {
            self.graph.sites[site].script < self.programs.len()
                && (is_defeated || self.group(site).is_some_and(|group| self.own_groups.contains(&group)))
        });
        let &(_, Blame { reason, at }) = own.first()?;
        let origins = own.iter().filter_map(|&(site, _)| {
            let site = &self.graph.sites[site];
            self.programs[site.script].code.origin(site.range.start)
        });
        let cause = self.programs.get(at.script).and_then(|program| program.cause(at.offset).location());
        Some(KeptProperty { name: word.to_owned(), reason, cause, origins: origins.collect() })
    }
}
