//! What evaluating code may do, by the names of properties and globals. Those outlive every edit that a pass makes.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::is_among;

use super::graph::*;
use super::{Analysis, Reason};
use crate::platform::members::{BODY_REPLACERS, ELEMENT_FINDERS, EMPTIERS, ITERATOR_MAKERS, LAST_MATCH, is_handler};
use crate::platform::methods::{BIG_INTEGERS, INPUT_DISPATCHERS, MUTABLE_TEXTS, URL_PARTS};
use crate::platform::methods::{NAVIGATING, REPLACING};
use crate::platform::{Builtin, Class, Conduct, Sink};

/// A set of names that may also be all of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Names {
    is_all: bool,
    words: BTreeSet<String>,
    /// It has every name that contains one of these.
    parts: Vec<String>,
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.is_all || self.words.contains(name) || self.parts.iter().any(|part| name.contains(part))
    }

    fn add(&mut self, graph: &Graph, name: Name) {
        match &graph.spellings[name] {
            Spelling::Word(word) => _ = self.words.insert(word.clone()),
            Spelling::Containing(part) => self.parts.push(part.clone()),
            Spelling::Unspelt(_) => {}
        }
    }
}

/// Each answer is what may happen, so where nothing is known, every one is yes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Effects {
    /// To read a member or a global of one of these names may run code that has effects.
    pub getters: Names,
    /// The same for a member whose name is computed.
    pub has_computed_getter: bool,
    /// To turn an object into a number or a string may run code that has effects.
    pub has_converter: bool,
    /// That may also throw, where the program catches it.
    pub catches_conversions: bool,
    /// An operator may take an array, a date or a URL, whose text changes with what it holds.
    pub converts_mutables: bool,
    /// Any code at all may run where the text shows no call.
    pub has_hidden_calls: bool,
    /// A member of one of these names may be something other than the language's or the browser's.
    pub own_members: Names,
    /// A member of one of these names may hold something other than a number, a boolean or `undefined`.
    pub non_numeric_members: Names,
    /// The members of built-in objects and prototypes, and the globals, that may be given another value.
    pub replaced_members: Names,
    pub replaced_globals: Names,
    /// The handlers, such as `onclick`, that may be read, and so called by the program itself.
    pub read_handlers: Names,
    /// A handler of input may run while other code is running.
    pub dispatches_input: bool,
    /// It may have iterators, whose `map` calls its callback later.
    pub has_iterators: bool,
    pub has_big_integers: bool,
    /// It may catch an error, and so see in which order things fail.
    pub catches: bool,
    /// An instance may lead back to its class.
    pub reads_constructors: bool,
    /// It may see in which order a class has its methods.
    pub lists_methods: bool,
    /// An object may get another prototype, and so other members, with no assignment to them.
    pub swaps_prototypes: bool,
    /// The document may get another body.
    pub replaces_body: bool,
    /// The members that may have a getter or a setter, with effects or without.
    pub accessors: Names,
    pub has_computed_accessor: bool,
    /// To turn an object into a number or a string may run the program's code, which reads anything.
    pub has_idle_converter: bool,
    /// To go through an object may run the program's code.
    pub has_own_iterators: bool,
    /// The program's code may run wherever the browser or a library is used, or an operator has a hook.
    pub has_hooks: bool,
    /// The browser may call the program back from inside any change to the page.
    has_reactions: bool,
    /// The members that may be read from the browser or a library.
    pub browser_members: Names,
    /// A member of one of the browser's objects may be set by a computed name.
    writes_browser_blindly: bool,
    /// What the functions do that the members and globals of each name hold. `None` is anything.
    pub conducts: FxHashMap<String, Option<Conduct>>,
}

/// Whether the browser may run a handler inside an assignment to this member.
fn is_reacted_to(member: &str) -> bool {
    is_among(member, REPLACING) || is_among(member, NAVIGATING)
}

impl Effects {
    /// Whether the browser may, inside an assignment to this member, or to a computed one.
    pub fn write_may_run_code(&self, member: Option<&str>) -> bool {
        self.has_reactions || member.map_or(self.writes_browser_blindly, is_reacted_to)
    }
}

impl Analysis {
    /// `renamed` gives the new name of a group of slots, if it has one.
    pub(crate) fn effects<'n>(&self, renamed: impl Fn(SlotId) -> Option<&'n str>) -> Effects {
        let (solver, graph, contacts) = (&self.solver, &self.solver.graph, &self.solver.contacts);
        let is_unknown = graph.defeat.is_some() || self.code.unknown.is_some();
        let is_window_unknown = is_unknown || solver.swept.contains(&(GLOBAL, Sweep::Expose));
        let all = |is_all| Names { is_all, ..Names::default() };
        let in_code = |is_all| Names { is_all, words: self.code.words.keys().cloned().collect(), parts: Vec::new() };
        let has_foreign_calls = is_unknown || solver.entries.iter().any(|(timing, _)| *timing == Timing::Foreign);
        let catches = is_unknown || self.calls.is_caught.contains(&true);
        let mut effects = Effects {
            getters: all(is_window_unknown && has_foreign_calls),
            has_computed_getter: is_unknown
                || has_foreign_calls && solver.matches.keys().any(|&(object, _)| object == FOREIGN),
            has_converter: graph.defeat.is_some() || self.effectful_converter().is_some(),
            catches_conversions: catches && self.may_fail_to_convert(),
            converts_mutables: self.converts_mutables(),
            has_hidden_calls: has_foreign_calls || solver.entries.iter().any(|(timing, _)| *timing == Timing::Implicit)
                // Any string's method may leave its match there.
                || LAST_MATCH.split(' ').any(|name| self.has_member(name)),
            own_members: all(graph.defeat.is_some()),
            non_numeric_members: all(graph.defeat.is_some()),
            replaced_members: in_code(graph.defeat.is_some()),
            replaced_globals: in_code(is_window_unknown),
            read_handlers: in_code(is_window_unknown || contacts.page_exposed.is_some()),
            dispatches_input: is_unknown || INPUT_DISPATCHERS.split(' ').any(|name| self.reads(name).is_some()),
            has_iterators: graph.objects.iter().any(|object| object.kind == ValueKind::Iterator)
                || ITERATOR_MAKERS.split(' ').any(|name| self.reads(name).is_some())
                || self.has_member("matchAll")
                || self.is_read_on(STRING, "@@iterator"),
            has_big_integers: is_unknown || self.has_big_integers(),
            catches,
            reads_constructors: is_unknown || contacts.reads_constructors,
            lists_methods: is_unknown || contacts.lists_methods || has_foreign_calls,
            swaps_prototypes: graph.known_name("__proto__").is_some()
                || solver.models.keys().any(|(_, builtin)| *builtin == Builtin::SetPrototype),
            replaces_body: BODY_REPLACERS.split(' ').any(|name| self.reads_by_name(name).is_some())
                || ELEMENT_FINDERS.split(' ').any(|name| self.reads_by_name(name).is_some())
                    && EMPTIERS.split(' ').any(|name| self.writes(name).is_some())
                || ["body", "outerHTML", "outerText"].iter().any(|name| self.writes(name).is_some())
                || self.calls.may_run_later(graph, |region| region.writes_document.is_some()),
            accessors: all(is_window_unknown && has_foreign_calls),
            has_computed_accessor: false,
            has_idle_converter: !contacts.converters.is_empty(),
            has_own_iterators: has_foreign_calls
                || solver.has_own_iterators
                || graph.regions.iter().any(|region| region.is_generator)
                || graph.slots.iter().any(|slot| slot.is_own && graph.word(slot.name).starts_with("@@")),
            has_hooks: has_foreign_calls
                || contacts.fills_script
                || super::has_reactions(graph, &self.code)
                || graph.keeps_properties.is_some_and(|blame| blame.reason != Reason::TooComplex),
            browser_members: all(is_unknown),
            writes_browser_blindly: contacts.writes.keys().any(|&name| {
                let is_by_key = || solver.slot_ids.get(&(BROWSER, name)).is_some_and(|&it| graph.slots[it].is_unnamed);
                graph.is_pattern(name) || is_reacted_to(graph.word(name)) && is_by_key()
            }),
            has_reactions: super::has_reactions(graph, &self.code),
            conducts: self.conducts(),
        };
        contacts.reads.keys().for_each(|&name| effects.browser_members.add(graph, name));
        contacts.replaced.iter().for_each(|&name| effects.replaced_members.add(graph, name));
        contacts.assigned_globals.iter().for_each(|&name| effects.replaced_globals.add(graph, name));
        let declared = self.shared.globals.iter().filter(|(_, global)| global.declaration.is_some());
        effects.replaced_globals.words.extend(declared.map(|(name, _)| name.clone()));
        for &name in contacts.reads.keys().chain(contacts.read_on_window.iter()) {
            if graph.is_pattern(name) || is_handler(graph.word(name)) {
                effects.read_handlers.add(graph, name);
            }
        }
        let read = self.shared.globals.iter().filter(|(name, global)| global.is_read && is_handler(name));
        effects.read_handlers.words.extend(read.map(|(name, _)| name.clone()));
        self.add_slots(&mut effects, has_foreign_calls, renamed);
        effects
    }

    fn add_slots<'n>(
        &self,
        effects: &mut Effects,
        has_foreign_calls: bool,
        renamed: impl Fn(SlotId) -> Option<&'n str>,
    ) {
        let (solver, graph) = (&self.solver, &self.solver.graph);
        let getters =
            solver.contacts.accessors.iter().filter(|(_, [getter, _])| self.calls.may_have_effects(solver, *getter));
        let getters: FxHashSet<SlotId> = getters.map(|&(slot, _)| solver.group(slot)).collect();
        let accessors: FxHashSet<SlotId> = solver.contacts.accessors.iter().map(|it| solver.group(it.0)).collect();
        for (id, slot) in graph.slots.iter().enumerate() {
            let (group, values) = (solver.group(id), graph.values(slot.values));
            let is_exposed =
                slot.object == FOREIGN || !slot.is_builtin && solver.swept.contains(&(slot.object, Sweep::Expose));
            let has_getter = getters.contains(&group) || is_exposed && slot.object > STRING && has_foreign_calls;
            let is_numeric = values.iter().all(|&value| value == NUMBER);
            let is_own = slot.is_own && !(slot.is_builtin && is_numeric)
                || slot.is_written_blindly
                || values.iter().any(|&value| value == FOREIGN || matches!(graph.kind(value), ValueKind::Function(_)));
            effects.has_computed_getter |= has_getter && (slot.is_keyed || graph.word(slot.name).is_empty());
            // A key that is not known may have been any name.
            if graph.is_pattern(slot.name) && getters.contains(&group) {
                effects.getters.add(graph, slot.name);
            }
            if accessors.contains(&group) {
                effects.has_computed_accessor |= slot.is_keyed || graph.word(slot.name).is_empty();
                effects.accessors.add(graph, slot.name);
            }
            let name = renamed(group).unwrap_or(graph.word(slot.name));
            let sets = [
                (accessors.contains(&group), &mut effects.accessors),
                (slot.object == FOREIGN && !name.is_empty(), &mut effects.browser_members),
                (has_getter, &mut effects.getters),
                (is_own && slot.is_read, &mut effects.own_members),
                (!is_numeric && slot.is_read, &mut effects.non_numeric_members),
                (slot.object >= DATA && slot.is_read && is_handler(name), &mut effects.read_handlers),
            ];
            for (_, names) in sets.into_iter().filter(|(is_in, names)| *is_in && !names.words.contains(name)) {
                names.words.insert(name.to_owned());
            }
        }
    }

    fn conducts(&self) -> FxHashMap<String, Option<Conduct>> {
        let (graph, mut conducts) = (&self.solver.graph, FxHashMap::<String, Option<Conduct>>::default());
        let reads_matches = self.reads_by_name("RegExp").is_some();
        for slot in graph.slots.iter().filter(|slot| !graph.word(slot.name).is_empty()) {
            let name = graph.word(slot.name);
            for &value in graph.values(slot.values) {
                let own = match graph.kind(value) {
                    // Each use of a pattern sets `RegExp.$1` and its like.
                    ValueKind::Builtin(_) if reads_matches && is_among(name, "match matchAll search split") => None,
                    // One that the program has put there may be of any name.
                    ValueKind::Builtin(builtin) => builtin.conduct(name).filter(|_| !slot.is_own),
                    ValueKind::Function(_) => None,
                    _ if value == FOREIGN || value == DATA => None,
                    _ => continue,
                };
                let known = conducts.entry(name.to_owned()).or_insert(own);
                *known = known.zip(own).map(|(one, other)| Conduct {
                    writes: one.writes || other.writes,
                    calls_arguments: one.calls_arguments || other.calls_arguments,
                });
            }
        }
        conducts
    }

    /// Where a `valueOf` or `toString` is given that does more than give a value.
    pub(crate) fn effectful_converter(&self) -> Option<At> {
        let (solver, graph) = (&self.solver, &self.solver.graph);
        let own =
            solver.contacts.converters.iter().find(|&&(functions, _)| self.calls.may_have_effects(solver, functions));
        // A proxy runs the program's code for any conversion.
        let has_traps = graph.known_name("Proxy").is_some_and(|name| solver.slot_ids.contains_key(&(GLOBAL, name)));
        let proxied = || self.strings.vars(Sink::Inspected).find(|&(var, _)| graph.sets[var].contains(FOREIGN));
        own.map(|&(_, at)| at).or_else(|| has_traps.then(proxied)?.map(|(_, at)| at))
    }

    fn is_read_on(&self, object: Value, word: &str) -> bool {
        self.solver.graph.known_name(word).is_some_and(|name| self.solver.slot_ids.contains_key(&(object, name)))
    }

    fn converts_mutables(&self) -> bool {
        let graph = &self.solver.graph;
        let has_mutable_hosts = MUTABLE_TEXTS.split_whitespace().any(|name| self.reads_by_name(name).is_some())
            || URL_PARTS.split(' ').any(|name| self.writes(name).is_some());
        let has_errors = graph.objects.iter().any(|it| it.kind == ValueKind::Prototype(Class::Error));
        let is_part = |site: &Site| site.is_assigned && matches!(graph.word(site.name), "message" | "name");
        let changes_errors = has_errors && graph.sites.iter().any(is_part);
        let is_mutable = |&value: &Value| match graph.kind(value) {
            ValueKind::Host => value != BROWSER || has_mutable_hosts,
            ValueKind::Literal | ValueKind::Instance if changes_errors => true,
            kind => kind == ValueKind::List || changes_errors && kind.class() == Class::Error,
        };
        let holes = (0..graph.objects.len()).filter_map(|value| graph.made(value)).flat_map(|made| &made.holes);
        let mut operands = self.strings.vars(Sink::Inspected).map(|(var, _)| var).chain(holes.copied());
        operands.any(|var| graph.values(var).iter().any(is_mutable))
    }

    fn has_big_integers(&self) -> bool {
        let graph = &self.solver.graph;
        self.shared.has_big_integers
            || graph.slots.iter().any(|slot| slot.object <= FOREIGN && is_among(graph.word(slot.name), BIG_INTEGERS))
    }

    /// Symbols, big integers and objects without a prototype can make a conversion throw.
    fn may_fail_to_convert(&self) -> bool {
        let (solver, graph) = (&self.solver, &self.solver.graph);
        self.has_big_integers()
            || graph.defeat.is_some()
            || graph.texts.iter().any(|text| matches!(text, Text::Symbol(_)))
            || !solver.contacts.converters.is_empty()
            || graph.known_name("__proto__").is_some()
            || solver.extended.contains(&Class::Object)
            || solver.models.keys().any(|(_, builtin)| matches!(builtin, Builtin::Create | Builtin::SetPrototype))
    }
}
