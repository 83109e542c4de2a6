//! Applies the rules until nothing changes: an inclusion-based points-to analysis that tells properties apart,
//! does not tell calls of one function apart, and looks only at code that can run.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reason;
use super::graph::*;
use super::library::Builtin;

/// The work that a program may take: a fixed part, and a part for each of its rules. That keeps the time linear.
const FREE_STEPS: usize = 4_000_000;
const STEPS_PER_RULE: usize = 300;

pub(crate) struct Solver {
    pub graph: Graph,
    pub slot_ids: FxHashMap<(Value, Name), SlotId>,
    /// For each slot, one that must have the same name. Following these ends at the leader of its group.
    leaders: Vec<SlotId>,
    /// For each leader, whether anything but a definition of an accessor touches its group.
    pub is_used: Vec<bool>,
    watching: FxHashSet<(Var, Action)>,
    pub linked: FxHashSet<(CallId, Value)>,
    pub has_callee: FxHashSet<CallId>,
    pub models: FxHashMap<(CallId, Builtin), Frame>,
    /// What iterating each object gives.
    pub items: FxHashMap<Value, Var>,
    pub swept: FxHashSet<(Value, Sweep)>,
    /// The slots of objects that the browser was given, and where.
    pub lent: FxHashMap<SlotId, At>,
    /// What each object that has a `then` method may settle with.
    pub outcomes: FxHashMap<Value, Var>,
    /// What a key that fits a pattern may read from an object.
    pub matches: FxHashMap<(Value, Name), Var>,
    /// What the browser gives where it gives an object: its own, and instances of classes that extend its own.
    pub platform_objects: Var,
    /// What the browser gives where it may give anything: data, and what it was given to keep.
    pub anything: Var,
    /// Names that elements may have, which makes them properties of the window, the document and forms.
    pub element_names: BTreeSet<String>,
    /// Names that the user keeps. Code that was not read may use them.
    pub kept_names: FxHashSet<Name>,
    /// The names that the program may find by listing keys.
    pub listed: FxHashSet<Name>,
    /// The names of the globals that the scripts use as variables.
    pub variables: FxHashSet<Name>,
    /// The program has a means to run a string as code.
    pub may_run_text: bool,
    /// Globals that a function declaration replaces.
    pub replaced_globals: FxHashSet<Name>,
    /// Slots of the browser and the window that the list does not explain.
    pub unexplained: Vec<SlotId>,
    /// Calls and writes that have been seen to reach nothing so far.
    unanswered: Vec<Rule>,
    /// The `this` of calls to sloppy functions, each with the function's own. If it stays empty, the latter is the window.
    pub sloppy_calls: Vec<(Var, Var)>,
    /// What options hold. The list of the browser's callbacks may have holes.
    pub options: Vec<Var>,
    steps: usize,
}

impl Solver {
    pub fn new(mut graph: Graph, element_names: BTreeSet<String>) -> Self {
        let (platform_objects, anything) = (graph.var(), graph.var());
        graph.add(platform_objects, BROWSER);
        graph.add(anything, DATA);
        Self {
            graph,
            slot_ids: FxHashMap::default(),
            leaders: Vec::new(),
            is_used: Vec::new(),
            watching: FxHashSet::default(),
            linked: FxHashSet::default(),
            has_callee: FxHashSet::default(),
            models: FxHashMap::default(),
            items: FxHashMap::default(),
            swept: FxHashSet::default(),
            lent: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            matches: FxHashMap::default(),
            platform_objects,
            anything,
            element_names,
            kept_names: FxHashSet::default(),
            listed: FxHashSet::default(),
            variables: FxHashSet::default(),
            may_run_text: false,
            replaced_globals: FxHashSet::default(),
            unexplained: Vec::new(),
            unanswered: Vec::new(),
            sloppy_calls: Vec::new(),
            options: Vec::new(),
            steps: 0,
        }
    }

    pub fn solve(&mut self) {
        let in_functions: usize = self.graph.functions.iter().map(|function| function.rules.len()).sum();
        let limit = FREE_STEPS + STEPS_PER_RULE * (self.graph.rules.len() + in_functions);
        while self.graph.defeat.is_none() {
            if self.steps > limit {
                self.graph.give_up(Reason::TooComplex);
            } else if let Some(rule) = self.graph.rules.pop() {
                self.install(rule);
            } else if let Some(var) = self.graph.changed.pop() {
                self.notify(var);
            } else if !(self.wake_accessors()
                || self.default_to_window()
                || self.distrust_unexplained()
                || self.answer_the_unanswered())
            {
                break;
            }
        }
    }

    fn install(&mut self, rule: Rule) {
        let Rule { subject, action, at } = rule;
        self.graph.at = at;
        self.steps += 1;
        if !self.watching.insert((subject, action)) {
            return;
        }
        match action {
            Action::Member(Key::Computed(key), access) => {
                self.graph.rule(subject, Action::Keyed(ELEMENTS, access));
                return self.graph.rule(key, Action::KeyOf(subject, access));
            }
            Action::Member(Key::Written(site), access) => {
                self.graph.sites[site].is_live = true;
                self.use_extension(subject, self.graph.sites[site].name, access);
                self.unanswered.push(rule);
            }
            Action::Keyed(name, access) => self.use_extension(subject, name, access),
            _ => {}
        }
        self.graph.sets[subject].watchers.push((action, at));
        for index in 0..self.graph.sets[subject].seen {
            self.apply(action, self.graph.sets[subject].values[index]);
        }
    }

    fn notify(&mut self, var: Var) {
        let set = &mut self.graph.sets[var];
        let news = set.seen..set.values.len();
        set.seen = news.end;
        for watcher in 0..set.watchers.len() {
            let action;
            (action, self.graph.at) = self.graph.sets[var].watchers[watcher];
            for index in news.clone() {
                self.apply(action, self.graph.sets[var].values[index]);
            }
        }
    }

    fn apply(&mut self, action: Action, value: Value) {
        self.steps += 1;
        match action {
            Action::FlowTo(to) => self.graph.add(to, value),
            Action::Member(Key::Written(site), access) => self.access_at(site, value, access),
            Action::Member(Key::Implied(name), access) => self.access_pinned(value, name, access, Reason::Builtin),
            Action::Member(Key::Computed(_), _) => {}
            Action::Keyed(name, access) => self.access_pinned(value, name, access, Reason::ComputedKey),
            Action::KeyOf(objects, access) => {
                let name = if let Kind::Text(name) = self.graph.objects[value].kind { name } else { ANY_KEY };
                self.graph.rule(objects, Action::Keyed(name, access));
            }
            Action::Call(call) => self.call(call, value, None),
            Action::CallOn(call, receiver) => self.call(call, value, Some(receiver)),
            Action::Sweep(sweep) => self.sweep(value, sweep),
            Action::EachSlot(sweep) => self.sweep_slot(value, sweep),
            Action::Provide(slot) => self.provide(value, slot),
            Action::InheritFrom(prototypes) => self.graph.rule(prototypes, Action::PrototypeOf(value)),
            Action::PrototypeOf(heir) => self.inherit(heir, value),
            Action::Prototypes(to) => self.prototypes(value, to),
            Action::Heirs(to) => self.graph.flow(self.graph.objects[value].heirs, to),
            Action::CopyFrom(sources) => self.graph.sweep(sources, Sweep::CopyTo(value)),
            Action::Iterate(to) => self.iterate(value, to),
            Action::Item(place, to) | Action::Index(place, to) => {
                match self.graph.tuples.get(&value).and_then(|tuple| tuple.places.get(place)) {
                    Some(&item) => self.graph.flow(item, to),
                    None if action == Action::Item(place, to) => self.iterate(value, to),
                    None => self.access_pinned(value, ELEMENTS, Access::Read(to), Reason::Builtin),
                }
            }
            Action::Flatten(to) => {
                let kind = self.graph.objects[value].kind;
                if matches!(kind, Kind::List | Kind::Host) {
                    self.iterate(value, to);
                }
                if kind != Kind::List {
                    self.graph.add(to, value);
                }
            }
            Action::Await(to) => self.settle(value, to),
            Action::Stringify(to) => self.stringify(value, to),
            Action::Falsy(to) => {
                if let Kind::Text(_) = self.graph.objects[value].kind {
                    let empty = self.graph.constant(Kind::Text(ELEMENTS));
                    self.graph.add(to, empty);
                }
            }
            Action::CallBack | Action::LendUnlessFunction => {
                if matches!(self.graph.objects[value].kind, Kind::Function(_)) == (action == Action::CallBack) {
                    self.sweep(value, Sweep::Lend);
                }
            }
        }
    }

    /// Any value, even a number, may inherit what the program has added to a built-in prototype.
    fn use_extension(&mut self, receiver: Var, name: Name, access: Access) {
        let Some(&extension) = self.graph.extensions.get(&name) else { return };
        match access {
            Access::Read(to) => self.graph.flow(extension, to),
            Access::Invoke(call) => {
                let call = self.graph.calls[call].clone();
                let result = self.graph.call(extension, Call { this: Some(receiver), ..call });
                self.graph.flow(result, call.result);
            }
            Access::Write(_) | Access::Define(_) => {}
        }
    }

    pub fn new_group(&mut self) {
        self.leaders.push(self.leaders.len());
        self.is_used.push(false);
    }

    pub fn leader(&mut self, mut slot: SlotId) -> SlotId {
        while self.leaders[slot] != slot {
            self.leaders[slot] = self.leaders[self.leaders[slot]];
            slot = self.leaders[slot];
        }
        slot
    }

    /// Two slots must have the same name.
    pub fn tie(&mut self, one: SlotId, other: SlotId) {
        let (one, other) = (self.leader(one), self.leader(other));
        self.leaders[one.max(other)] = one.min(other);
        self.is_used[one.min(other)] |= self.is_used[one.max(other)];
    }

    pub fn mark_used(&mut self, slot: SlotId) {
        let leader = self.leader(slot);
        self.is_used[leader] = true;
    }

    fn wake_accessors(&mut self) -> bool {
        self.steps += self.graph.accessors.len();
        for accessor in std::mem::take(&mut self.graph.accessors) {
            let slot = self.graph.sites[accessor.site].slots.first().copied();
            if slot.map(|slot| self.leader(slot)).is_some_and(|leader| self.is_used[leader]) {
                self.graph.rules.extend(accessor.rules);
            } else {
                self.graph.accessors.push(accessor);
            }
        }
        !self.graph.rules.is_empty()
    }

    fn default_to_window(&mut self) -> bool {
        for (given, this) in std::mem::take(&mut self.sloppy_calls) {
            if self.graph.sets[given].values.is_empty() {
                self.graph.add(this, GLOBAL);
            }
        }
        !self.graph.changed.is_empty()
    }

    /// The leaders of the groups that an object of the program's own has a property of.
    pub fn groups_with_own_definition(&mut self) -> FxHashSet<SlotId> {
        self.steps += self.graph.slots.len() / 16;
        let own = self.graph.slots.iter().enumerate().filter(|(_, slot)| slot.is_own && slot.object > FOREIGN);
        let own: Vec<SlotId> = own.map(|(id, _)| id).collect();
        own.into_iter().map(|slot| self.leader(slot)).collect()
    }

    /// A name that is read from the browser, and that neither the list nor the program explains, belongs to a
    /// newer browser, an extension or another script.
    fn distrust_unexplained(&mut self) -> bool {
        if self.unexplained.is_empty() {
            return false;
        }
        let explained = self.groups_with_own_definition();
        for id in std::mem::take(&mut self.unexplained) {
            let leader = self.leader(id);
            let Slot { object, name, values, is_own, .. } = self.graph.slots[id];
            match self.graph.traits(name) {
                _ if is_own || explained.contains(&leader) && !self.variables.contains(&name) => {}
                _ if object == BROWSER && (explained.contains(&leader) || self.graph.used_in_with.contains(&name)) => {}
                Some(traits) => self.hold_by_traits(values, traits),
                None => self.graph.add(values, FOREIGN),
            }
        }
        !(self.graph.changed.is_empty() && self.graph.rules.is_empty())
    }

    /// A method call or a write that reaches nothing either throws or shows a gap in the model. In case it is the
    /// latter, the functions that it is given count as called. So do the unused functions in options.
    fn answer_the_unanswered(&mut self) -> bool {
        for Rule { subject, action, at } in std::mem::take(&mut self.unanswered) {
            self.graph.at = at;
            let given = match action {
                Action::Member(_, Access::Invoke(call)) if !self.has_callee.contains(&call) => {
                    self.graph.calls[call].arguments.clone()
                }
                Action::Member(_, Access::Write(value)) if self.graph.sets[subject].values.is_empty() => vec![value],
                _ => continue,
            };
            given.into_iter().for_each(|argument| self.graph.rule(argument, Action::CallBack));
        }
        for option in std::mem::take(&mut self.options) {
            for value in self.graph.sets[option].values.clone() {
                if matches!(self.graph.objects[value].kind, Kind::Function(id) if !self.graph.functions[id].is_live) {
                    self.sweep(value, Sweep::Lend);
                }
            }
        }
        !self.graph.rules.is_empty()
    }
}
