//! Applies the rules until nothing changes: an inclusion-based points-to analysis that tells properties apart, and
//! looks only at code that can run.

mod calls;
mod contacts;
mod furnish;
mod gaps;
pub(super) mod rows;
mod slots;
mod sweeps;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use contacts::Contacts;

use super::Reason;
use super::graph::*;
use crate::platform::{Builtin, Class, Context, Sink};

/// The work that a program may take: a fixed part, and a part for each of its rules. That keeps the time linear.
const FREE_STEPS: usize = 4_000_000;
const STEPS_PER_RULE: usize = 300;
/// Passing a value on to another variable is this much less work than any other step.
const FLOWS_PER_STEP: usize = 16;
/// Where strings share variables with numbers, every sum may seem to be a string. Only so many are followed.
const MOST_SUMS: usize = 150;

#[derive(Default)]
pub(crate) struct Solver {
    pub graph: Graph,
    pub contacts: Contacts,
    pub slot_ids: FxHashMap<(Value, Name), SlotId>,
    /// For each slot, one that must have the same name. Following these ends at the leader of its group.
    leaders: Vec<SlotId>,
    /// For each leader, whether anything but a definition of an accessor touches its group.
    pub is_used: Vec<bool>,
    watching: FxHashSet<(Var, Action)>,
    /// The `this` of each callee of each call, by whether it is found as a member.
    linked: FxHashMap<(CallId, Value, bool), Var>,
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
    /// Those of them whose object is a WebGL context, which has none of the other browser objects' strings.
    pub context_matches: FxHashSet<Var>,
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
    /// The names of the globals that the scripts use as variables, and what each of them holds.
    pub variables: FxHashSet<Name>,
    pub variable_values: FxHashSet<Var>,
    /// The context of the JS1k shim, if the page is one.
    pub shim: Option<Context>,
    /// Code that is not read may have given the browser's objects members of its own.
    pub has_libraries: bool,
    /// All the code that can run is read, at least as words. What is not known is then the browser's, or the program's own.
    pub is_closed: bool,
    /// In such a page, the browser's objects that an unknown value may be.
    escaped: Var,
    /// The program gives a collection, a primitive or one of the browser's objects an iterator of its own.
    pub has_own_iterators: bool,
    exposed_functions: Vec<(FunctionId, At)>,
    /// The names that the program gives to the prototypes of the browser's classes.
    extensions: FxHashSet<Name>,
    /// The built-in prototypes that have been seen to change.
    pub extended: BTreeSet<Class>,
    /// The regions of the functions that are called at other times than [`Timing::Now`].
    pub entries: Vec<(Timing, RegionId)>,
    /// The program does something when a promise is rejected.
    pub handles_rejections: bool,
    /// The sums that are followed as texts of their own.
    sums: BTreeSet<Value>,
    /// The results of `Object.assign` that hold a boxed string.
    boxes: FxHashSet<Var>,
    /// Those that may give a string which is not followed.
    unknown_sums: BTreeSet<Value>,
    copied_keys: FxHashSet<(usize, Name)>,
    noted_strings: FxHashSet<(Value, Sink)>,
    /// By name, what is done to an object that may be the window. It counts once the window is known to have the name.
    awaiting_window: FxHashMap<Name, Vec<Rule>>,
    /// Assignments that may be meant for code outside the page.
    exports: Vec<(SiteId, At)>,
    /// Globals that a function declaration replaces.
    pub replaced_globals: FxHashSet<Name>,
    /// Slots of the browser and the window that the list does not explain.
    pub unexplained: Vec<SlotId>,
    /// What the browser's members that only hold strings may give.
    string_members: Vec<Var>,
    /// Calls and writes that have been seen to reach nothing so far.
    unanswered: Vec<Rule>,
    /// The same for any use of a member.
    unmet: Vec<Rule>,
    /// The keys that are put together, each with the objects that it is used on.
    pieced_keys: Vec<(Value, Var, Access, At)>,
    /// The calls of a member whose name is not known, each with a receiver and that name.
    blind_calls: Vec<(CallId, Value, Name, At)>,
    owners: FxHashMap<Name, Var>,
    /// What options hold. The list of the browser's callbacks may have holes.
    pub options: Vec<Var>,
    steps: usize,
    flows: usize,
}

impl Solver {
    pub fn new(mut graph: Graph) -> Self {
        let (platform_objects, anything, escaped) = (graph.var(), graph.var(), graph.var());
        graph.add(platform_objects, BROWSER);
        graph.add(anything, DATA);
        Self { graph, platform_objects, anything, escaped, ..Self::default() }
    }

    pub fn solve(&mut self) {
        let in_functions: usize = self.graph.functions.iter().map(|function| function.rules.len()).sum();
        let limit = FREE_STEPS + STEPS_PER_RULE * (self.graph.rules.len() + in_functions);
        while self.graph.defeat.is_none() {
            if self.steps + self.flows / FLOWS_PER_STEP > limit {
                self.graph.give_up(Reason::TooComplex);
            } else if let Some(rule) = self.graph.rules.pop() {
                self.install(rule);
            } else if let Some(var) = self.graph.changed.pop_front() {
                self.notify(var);
            } else if !(self.wake_accessors() || self.fill_gaps()) {
                break;
            }
        }
        for sum in &self.unknown_sums - &self.sums {
            self.graph.at = self.graph.made(sum).map_or(At::NOWHERE, |made| made.at);
            self.note_string(sum, Sink::Stored);
        }
        (0..self.leaders.len()).for_each(|slot| self.leaders[slot] = self.leader(slot));
    }

    fn install(&mut self, rule: Rule) {
        let Rule { subject, action, at } = rule;
        self.graph.at = at;
        self.steps += 1;
        if !self.watching.insert((subject, action)) {
            return;
        }
        match action {
            Action::FlowTo(to) => return self.flows += self.graph.link(subject, to),
            Action::Member(Key::Computed(key), access) => {
                self.graph.use_for(key, Purpose::KeyOf(subject));
                self.graph.rule(subject, Action::Keyed(ELEMENTS, access));
                return self.graph.rule(key, Action::KeyOf(subject, access));
            }
            Action::Member(Key::Written(site), _) => {
                self.graph.sites[site].subjects.push((subject, at.region));
                self.exports.extend(self.graph.sites[site].is_assigned.then_some((site, at)));
                self.unanswered.push(rule);
                self.unmet.push(rule);
            }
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
        let (targets, watchers) = (set.targets.len(), set.watchers.len());
        self.flows += targets * news.len();
        for target in 0..targets {
            let target = self.graph.sets[var].targets[target];
            news.clone().for_each(|index| self.graph.add(target, self.graph.sets[var].values[index]));
        }
        for watcher in 0..watchers {
            let action;
            (action, self.graph.at) = self.graph.sets[var].watchers[watcher];
            for index in news.clone() {
                self.apply(action, self.graph.sets[var].values[index]);
            }
        }
    }

    fn apply(&mut self, action: Action, value: Value) {
        self.steps += 1;
        if value == FOREIGN && self.is_closed {
            self.apply_to_escaped(action);
        }
        match action {
            Action::FlowTo(to) => self.graph.add(to, value),
            Action::Member(Key::Written(site), access) => self.access_at(site, value, access),
            Action::Member(Key::Implied(name), access) => self.access_pinned(value, name, access, Reason::Builtin),
            Action::Member(Key::Computed(_), _) => {}
            Action::Keyed(name, access) => self.access_pinned(value, name, access, Reason::ComputedKey),
            Action::KeyOf(objects, access) => {
                let name = self.use_as_key(value);
                if self.graph.made(value).is_some_and(|made| made.literal().is_none()) {
                    self.pieced_keys.push((value, objects, access, self.graph.at));
                }
                self.graph.rule(objects, Action::Keyed(name, access));
            }
            Action::CopyKey(id) => {
                let (name, copy) = (self.use_as_key(value), self.graph.key_copies[id]);
                if self.graph.is_pattern(name) {
                    self.graph.rule(copy.to, Action::Keyed(name, Access::Write(NOTHING)));
                    self.graph.rule(copy.from, Action::CopyMatching(id, name));
                } else if self.copied_keys.insert((id, name)) {
                    self.graph.copy_member(copy, name);
                }
            }
            Action::CopyMatching(id, pattern) => match self.graph.kind(value) {
                ValueKind::Literal | ValueKind::Instance => self.sweep(value, Sweep::CopyMatching(id, pattern)),
                _ => {
                    let from = self.graph.just(value);
                    self.graph.copy_member(KeyCopy { from, ..self.graph.key_copies[id] }, pattern);
                }
            },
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
                let kind = self.graph.kind(value);
                if matches!(kind, ValueKind::List | ValueKind::Host) {
                    self.iterate(value, to);
                }
                if kind != ValueKind::List || self.graph.typed_arrays.contains(&value) {
                    self.graph.add(to, value);
                }
            }
            Action::Await(to) => self.settle(value, to),
            Action::Sum(text, to) => self.add_up(value, text, to),
            Action::ToString(text, to) => self.stringify(value, text, to),
            Action::Element(to) => self.make_element(value, to),
            Action::Context(to) => self.get_context(value, to),
            Action::Attribute(to) => self.get_attribute(value, to),
            Action::Falsy(to) => match self.graph.kind(value) {
                ValueKind::Number => self.graph.add(to, NUMBER),
                // Data, and what unknown code gives, may be a primitive.
                ValueKind::Host if value == DATA || value == FOREIGN => {
                    self.graph.add(to, NUMBER);
                    self.apply(action, STRING);
                }
                ValueKind::Text(_) if self.graph.made(value).is_none_or(|made| made.pieces.concat().is_empty()) => {
                    let empty = self.graph.literal("", None);
                    self.graph.add(to, empty);
                }
                _ => {}
            },
            Action::Typed(list, to) => {
                let is_maker = self.graph.kind(value) == ValueKind::Builtin(Builtin::TypedArray);
                if is_maker || self.graph.typed_arrays.contains(&value) {
                    self.graph.flow(list, to);
                }
            }
            Action::Boxed(sources, to) if self.graph.made(value).is_some() => {
                if self.boxes.insert(to) {
                    let boxed = self.graph.fresh(ValueKind::Literal);
                    self.graph.rule(boxed, Action::CopyFrom(sources));
                    self.graph.flow(boxed, to);
                }
            }
            Action::Promises(to) if self.graph.kind(value) == ValueKind::Promise => self.graph.add(to, value),
            Action::Boxed(..) | Action::Promises(_) => {}
            Action::OwnFunctions(to) => {
                if value == FOREIGN
                    || matches!(self.graph.kind(value), ValueKind::Function(_) | ValueKind::Builtin(Builtin::Join))
                {
                    self.graph.add(to, value);
                }
            }
            Action::ExposeInherited(is_put) => match self.graph.kind(value) {
                ValueKind::Builtin(Builtin::Eval | Builtin::Function) if is_put => self.sweep(value, Sweep::Expose),
                ValueKind::Builtin(_) => {}
                ValueKind::Prototype(_) => {
                    self.graph.rule(self.graph.objects[value].own, Action::EachSlot(Sweep::Expose))
                }
                _ => self.sweep(value, Sweep::Expose),
            },
            Action::Objects(to) => {
                if !matches!(self.graph.kind(value), ValueKind::Text(_) | ValueKind::Number) {
                    self.graph.add(to, value);
                }
            }
            Action::CallBack if self.graph.function_of(value).is_some() => self.sweep(value, Sweep::Schedule),
            Action::LendUnlessFunction if self.graph.function_of(value).is_none() => self.sweep(value, Sweep::Lend),
            Action::CallBack | Action::LendUnlessFunction => {}
        }
    }

    /// What is done to an unknown value may be done to one of the browser's objects that went astray.
    fn apply_to_escaped(&mut self, action: Action) {
        let action = match action {
            Action::Member(Key::Written(site), access) => Action::Keyed(self.graph.sites[site].name, access),
            Action::Sweep(Sweep::Expose) => return,
            Action::Member(Key::Implied(_), _) | Action::Keyed(..) | Action::Sweep(_) => action,
            Action::CopyFrom(_) | Action::Iterate(_) | Action::Item(..) | Action::Index(..) | Action::Flatten(_) => {
                action
            }
            Action::Prototypes(_) | Action::PrototypeOf(_) | Action::Call(_) => action,
            _ => return,
        };
        self.graph.rule(self.escaped, action);
    }

    fn use_as_key(&mut self, value: Value) -> Name {
        let name = self.key_of(value);
        // Its text is the key, and its name is what tells that from the text of a similar one.
        if let ValueKind::Function(function) = self.graph.kind(value) {
            self.graph.functions[function].name_is_read = Some(self.graph.at);
        }
        if self.graph.word(name).is_empty() {
            self.graph.add(self.graph.odd_keys, value);
        }
        name
    }

    fn key_of(&mut self, value: Value) -> Name {
        match self.graph.kind(value) {
            ValueKind::Text(text) => self.graph.key_of(text),
            ValueKind::Number => ELEMENTS,
            _ => ANY_KEY,
        }
    }

    /// `value` is an operand of the sum `text`.
    fn add_up(&mut self, value: Value, text: Value, to: Var) {
        let has_room = self.sums.len() < MOST_SUMS || self.sums.contains(&text);
        if has_room && self.graph.made(value).is_some() && !self.graph.is_coarse {
            self.sums.insert(text);
            self.graph.add(to, text);
        } else if value != NUMBER {
            self.unknown_sums.insert(text);
            self.graph.add(to, STRING);
        }
    }

    /// `text` stands for whatever the value's own text is made of.
    fn stringify(&mut self, value: Value, text: Value, to: Var) {
        let string = match self.graph.kind(value) {
            ValueKind::Text(_) if value == STRING || self.graph.made(value).is_some() => self.graph.just(value),
            ValueKind::Text(_) | ValueKind::Function(_) | ValueKind::List => self.graph.holding(text),
            _ => self.graph.just(STRING),
        };
        self.graph.flow(string, to);
    }

    fn note_string(&mut self, value: Value, sink: Sink) {
        if self.noted_strings.insert((value, sink)) {
            let holder = self.graph.just(value);
            self.graph.use_as(holder, sink);
        }
    }

    pub fn leader(&mut self, mut slot: SlotId) -> SlotId {
        while self.leaders[slot] != slot {
            self.leaders[slot] = self.leaders[self.leaders[slot]];
            slot = self.leaders[slot];
        }
        slot
    }

    /// The leader of the slot's group, once the rules are solved.
    pub fn group(&self, slot: SlotId) -> SlotId {
        self.leaders[slot]
    }

    /// The same for the slots that a name in the text reaches. `None` if it reaches none.
    pub fn group_at(&self, site: &Site) -> Option<SlotId> {
        site.slots.first().map(|&slot| self.group(slot))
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
}
