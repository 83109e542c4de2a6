//! What happens to a whole object: it is listed, copied, indexed by an unknown key, or handed to other code.

use smidge_source::is_among;

use super::Solver;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::platform::contexts::members_of;
use crate::platform::members::RESULT_GIVERS;
use crate::platform::{Builtin, Interface, Sink, Traits};

/// What the other methods of a regular expression or a date call, in a subclass too.
const OVERRIDDEN: &str = "exec toISOString";

impl Solver {
    pub fn sweep(&mut self, value: Value, sweep: Sweep) {
        let object = self.owner(value);
        let is_plain = matches!(self.graph.kind(value), ValueKind::Host | ValueKind::Interface(_));
        if sweep == Sweep::Expose && self.is_closed && is_plain && matches!(object, BROWSER | GLOBAL) {
            return self.escape(value);
        }
        if let Sweep::Serialise(reason) = sweep {
            self.sweep(value, Sweep::Keys(NOTHING, reason));
        }
        self.note_sweep(value, sweep);
        let sweep = if sweep == Sweep::Schedule { Sweep::Lend } else { sweep };
        if value == NUMBER && self.graph.extended.is_empty() || !self.swept.insert((object, sweep)) {
            return;
        }
        let Object { kind, slots, own, enumerable, prototypes, .. } = self.graph.objects[object];
        let is_host = object <= FOREIGN;
        let is_native = is_host || matches!(kind, ValueKind::Builtin(_) | ValueKind::Prototype(_));
        let swept = match sweep {
            Sweep::Lend | Sweep::Schedule if is_native => return,
            Sweep::Lend | Sweep::Schedule => {
                self.lend(object);
                slots
            }
            Sweep::Expose if is_native => own,
            Sweep::Expose => {
                self.expose(object);
                slots
            }
            Sweep::Freeze => slots,
            Sweep::Pin(_) | Sweep::CopyMatching(..) => own,
            Sweep::Serialise(_) => enumerable,
            Sweep::Keys(to, _) | Sweep::AllKeys(to) => {
                let is_complete = matches!(sweep, Sweep::AllKeys(_));
                if object == STRING {
                    let index = self.graph.named_text(Text::OddKey, ELEMENTS);
                    self.graph.add(to, index);
                } else if kind == ValueKind::Builtin(Builtin::Math) {
                    for word in members_of("Math").filter(|_| is_complete) {
                        let name = self.graph.name(word);
                        self.list_key(name, to);
                    }
                } else if is_host || matches!(kind, ValueKind::Builtin(_)) || is_complete {
                    self.graph.add(to, STRING);
                }
                if let (ValueKind::Function(function), true) = (kind, is_complete) {
                    self.graph.functions[function].name_is_read = Some(self.graph.at);
                    self.graph.functions[function].is_constructed = true;
                }
                self.contacts.lists_methods |= is_complete && kind == ValueKind::Instance;
                if is_complete { own } else { enumerable }
            }
            Sweep::Values(to) => {
                if is_host {
                    self.graph.add(to, object);
                }
                enumerable
            }
            Sweep::CopyTo(target) => {
                if is_host {
                    let (key, copied) = (if object == STRING { ELEMENTS } else { ANY_KEY }, self.graph.just(object));
                    let target = self.graph.just(target);
                    self.graph.rule(target, Action::Keyed(key, Access::Write(copied)));
                }
                enumerable
            }
            Sweep::ReadMatching(pattern, to) => {
                self.read_unknown_builtin(object, pattern, to);
                own
            }
            Sweep::WriteMatching(..) => {
                self.slot(object, ELEMENTS);
                slots
            }
        };
        self.graph.rule(swept, Action::EachSlot(sweep));
        match sweep {
            Sweep::Lend | Sweep::Pin(_) | Sweep::ReadMatching(..) => self.graph.sweep(prototypes, sweep),
            Sweep::CopyMatching(copy, pattern) => self.graph.rule(prototypes, Action::CopyMatching(copy, pattern)),
            Sweep::Expose => self.graph.rule(prototypes, Action::ExposeInherited(false)),
            // The key may be that of a setter.
            Sweep::WriteMatching(pattern, _) => self.graph.sweep(prototypes, Sweep::ReadMatching(pattern, NOTHING)),
            _ => {}
        }
    }

    fn read_unknown_builtin(&mut self, object: Value, pattern: Name, to: Var) {
        let function = match (object, self.graph.kind(object)) {
            (BROWSER | GLOBAL, _) if pattern != ANY_KEY => {
                let Spelling::Containing(part) = &self.graph.spellings[pattern] else { return };
                let traits = Traits::of_names_containing(part);
                self.hold_by_traits(to, traits, pattern, false);
                if traits.has(Traits::IS_FUNCTION) { Builtin::Unnamed(traits.signature("")) } else { Builtin::Inert }
            }
            (BROWSER | GLOBAL, _) => Builtin::Unnamed(Traits::ANY_FUNCTION),
            (DATA, _) => return self.graph.flow(self.anything, to),
            (_, ValueKind::Builtin(Builtin::Math)) => Builtin::Random,
            (FOREIGN, _) => return self.graph.add(to, FOREIGN),
            (_, ValueKind::Builtin(_)) => {
                self.open_page();
                return self.graph.add(to, FOREIGN);
            }
            (_, ValueKind::Function(function)) if to != NOTHING && self.graph.may_be(pattern, "name") => {
                self.graph.functions[function].name_is_read.get_or_insert(self.graph.at);
                // The constructors of async functions and generators have no other way to them.
                let is_deferred = self.graph.regions[self.graph.functions[function].region].defers_errors;
                if !is_deferred || pattern != ANY_KEY {
                    return;
                }
                Builtin::Function
            }
            _ => return,
        };
        let function = self.graph.constant(ValueKind::Builtin(function));
        self.graph.add(to, function);
        self.graph.add(to, NUMBER);
        if object <= GLOBAL {
            self.graph.flow(self.platform_objects, to);
        }
    }

    pub fn sweep_slot(&mut self, id: SlotId, sweep: Sweep) {
        let Slot { name, values, is_builtin, object, .. } = self.graph.slots[id];
        let is_browsers = is_builtin && object == BROWSER;
        match sweep {
            Sweep::Lend | Sweep::Schedule => self.lend_slot(id),
            Sweep::Expose => {
                self.pin(id, Reason::UnknownCode);
                self.contacts.reads_constructors |= self.graph.word(name) == "constructor";
                // Code that is given an object can get at the built-in functions anyway.
                self.graph.rule(values, Action::ExposeInherited(!is_builtin && object > FOREIGN));
                if !is_builtin && object != BROWSER && object != DATA {
                    self.graph.slots[id].is_written_blindly = true;
                    self.graph.add(values, FOREIGN);
                }
            }
            Sweep::Freeze => self.graph.slots[id].is_guarded = true,
            Sweep::Pin(reason) => self.pin(id, reason),
            Sweep::Keys(to, reason) => {
                self.pin(id, reason);
                // What the browser itself has is no text of the program's.
                if name != KEYS && !is_browsers && (to != NOTHING || reason != Reason::Logged && !is_builtin) {
                    self.list_key(name, to);
                }
            }
            Sweep::AllKeys(to) => {
                self.pin(id, Reason::Listed);
                self.list_key(name, to);
            }
            Sweep::Serialise(_) => {
                self.graph.slots[id].is_keyed = true;
                self.mark_read(id);
                let held = if is_browsers { self.graph.derive(values, Action::Objects) } else { values };
                self.graph.sweep(held, sweep);
            }
            Sweep::CopyMatching(copy, pattern) if self.may_match(name, pattern) => {
                let KeyCopy { to, result, .. } = self.graph.key_copies[copy];
                self.pin(id, Reason::ComputedKey);
                self.graph.rule(to, Action::Keyed(name, Access::Write(values)));
                self.graph.flow(values, result);
            }
            Sweep::Values(to) => {
                self.graph.slots[id].is_keyed = true;
                self.mark_read(id);
                // A string in such a member is the browser's by then, and the host's own value stands for it.
                let action = if is_browsers { Action::Objects(to) } else { Action::FlowTo(to) };
                self.graph.rule(values, action);
            }
            Sweep::CopyTo(target) => {
                if self.owner(target) > STRING {
                    let copy = self.slot(self.owner(target), name);
                    self.note_access(target, name, Access::Write(values));
                    self.write(target, copy, values, true);
                    self.graph.slots[copy].sources.push(id);
                    self.graph.slots[copy].is_keyed = true;
                    self.tie(copy, id);
                    self.mark_used(id);
                }
            }
            Sweep::ReadMatching(pattern, to) if self.may_match(name, pattern) => {
                self.pin(id, Reason::ComputedKey);
                if is_browsers && self.context_matches.contains(&to) {
                    self.graph.rule(values, Action::Objects(to));
                } else {
                    self.graph.flow(values, to);
                }
            }
            Sweep::WriteMatching(pattern, from) if self.may_match(name, pattern) && !is_builtin => {
                self.pin(id, Reason::ComputedKey);
                self.graph.slots[id].is_written_blindly = true;
                self.graph.flow(from, values);
            }
            Sweep::ReadMatching(..) | Sweep::WriteMatching(..) | Sweep::CopyMatching(..) => {}
        }
    }

    /// With no variable to take it, the key goes into a string that is not followed.
    fn list_key(&mut self, name: Name, to: Var) {
        let key = match self.graph.word(name).to_owned() {
            word if word.is_empty() => self.graph.named_text(Text::OddKey, name),
            word => self.graph.literal(&word, None),
        };
        if to == NOTHING {
            return self.note_string(key, Sink::Stored);
        }
        self.listed.insert(name);
        let key = self.graph.holding(key);
        self.graph.flow(key, to);
    }

    fn may_match(&self, name: Name, pattern: Name) -> bool {
        match (&self.graph.spellings[name], &self.graph.spellings[pattern]) {
            (Spelling::Word(word), Spelling::Containing(part)) => {
                word.contains(part) && !word.starts_with('@') && word != "constructor"
            }
            _ => name != KEYS,
        }
    }

    fn lend(&mut self, object: Value) {
        let holder = self.graph.just(object);
        let ValueKind::Function(function) = self.graph.kind(object) else {
            let items = self.graph.derive(holder, Action::Iterate);
            return self.graph.sweep(items, Sweep::Lend);
        };
        let (target, number) = (self.graph.interface(Interface::EventTarget), self.graph.just(NUMBER));
        let target = self.graph.just(target);
        let this = self.graph.union(&[self.platform_objects, target]);
        let spread = self.graph.union(&[self.platform_objects, number]);
        // A callback gets no `this`, and a handler its target. Either may be the window.
        let call = Call { spread, ..Call::on(this, Timing::Later) };
        self.graph.functions[function].may_lack_this = true;
        let is_new = self.graph.functions[function].is_class;
        let result = self.graph.call(holder, Call { is_new, ..call });
        if RESULT_GIVERS.split(' ').any(|word| self.graph.known_name(word).is_some()) {
            let outcome = self.graph.derive(result, Action::Await);
            self.graph.flow(outcome, self.platform_objects);
        }
        // What a handler returns is ignored, and `event => hero = new Hero` is common.
        if is_new {
            self.graph.sweep(result, Sweep::Lend);
        } else {
            self.graph.rule(result, Action::CallBack);
        }
    }

    fn lend_slot(&mut self, id: SlotId) {
        let Slot { object, name, values, is_builtin, .. } = self.graph.slots[id];
        self.lent.entry(id).or_insert(self.graph.at);
        let word = self.graph.word(name);
        if word.is_empty() {
            self.mark_read(id);
            return self.graph.sweep(values, Sweep::Lend);
        }
        if is_builtin || matches!(word, "constructor" | "prototype") {
            return;
        }
        let is_hook = is_among(word, OVERRIDDEN) && self.graph.kind(object) == ValueKind::Instance;
        let traits = Traits::of(word).filter(|traits| traits.has(Traits::IS_OPTION));
        let traits = traits.or(is_hook.then_some(Traits::IS_CALLBACK));
        self.note_option(name, values);
        self.options.extend((self.graph.kind(object) == ValueKind::Literal).then_some(values));
        let Some(traits) = traits else { return };
        if traits.has(Traits::IS_OPEN_OPTION) {
            self.graph.sweep(values, Sweep::Serialise(Reason::GivenToBrowser));
            // An event gives its options back under the same names.
            let echo = self.slot(BROWSER, name);
            self.graph.flow(values, self.graph.slots[echo].values);
        }
        self.pin(id, Reason::GivenToBrowser);
        if traits.has(Traits::IS_CALLBACK) {
            let call = Call::on(self.graph.objects[object].heirs, Timing::Later);
            let result = self.graph.call(values, Call { spread: self.platform_objects, ..call });
            self.graph.sweep(result, Sweep::Lend);
        }
        self.graph.rule(values, Action::LendUnlessFunction);
    }

    fn expose(&mut self, object: Value) {
        let (holder, foreign) = (self.graph.just(object), self.graph.just(FOREIGN));
        for name in [ELEMENTS, KEYS, ANY_KEY] {
            self.graph.store(holder, name, foreign);
        }
        let ValueKind::Function(function) = self.graph.kind(object) else { return };
        self.exposed_functions.push((function, self.graph.at));
        let call = Call { this: Some(foreign), spread: foreign, timing: Timing::Foreign, ..Call::default() };
        for is_new in [false, true] {
            let result = self.graph.call(holder, Call { is_new, ..call.clone() });
            self.graph.sweep(result, Sweep::Expose);
        }
    }

    pub fn iterate(&mut self, value: Value, to: Var) {
        let object = self.owner(value);
        if object == STRING {
            self.note_string(value, Sink::Stored);
        }
        let items = self.items.get(&object).copied().unwrap_or_else(|| self.items_of(object));
        self.graph.flow(items, to);
    }

    fn items_of(&mut self, object: Value) -> Var {
        let (holder, items) = (self.graph.just(object), self.graph.var());
        self.items.insert(object, items);
        let elements = self.graph.load(holder, ELEMENTS);
        let kind = self.graph.kind(object);
        if kind == ValueKind::Map {
            let keys = self.graph.load(holder, KEYS);
            let pair = self.graph.tuple(&[keys, elements]);
            self.graph.flow(pair, items);
        } else if !kind.is_plain() {
            self.graph.flow(elements, items);
        }
        if kind.is_plain() || self.has_own_iterators {
            self.run_iterator(object, items);
        }
        items
    }

    pub(super) fn allow_for_own_iterators(&mut self) {
        if !std::mem::replace(&mut self.has_own_iterators, true) {
            let mut iterated: Vec<(Value, Var)> = self.items.iter().map(|(&object, &items)| (object, items)).collect();
            iterated.retain(|&(object, _)| !self.graph.kind(object).is_plain());
            iterated.sort_unstable();
            iterated.into_iter().for_each(|(object, items)| self.run_iterator(object, items));
        }
    }

    fn run_iterator(&mut self, object: Value, items: Var) {
        let (holder, call) = (self.graph.just(object), Call { timing: Timing::Implicit, ..Call::default() });
        let iterators = ["@@iterator", "@@asyncIterator"].map(|it| self.graph.invoke(holder, it, call.clone()));
        let iterator = self.graph.union(&iterators);
        for method in ["next", "return", "throw"] {
            let step = self.graph.invoke(iterator, method, call.clone());
            let step = self.graph.derive(step, Action::Await);
            self.graph.load_word(step, "done");
            let value = self.graph.load_word(step, "value");
            self.graph.flow(value, items);
        }
    }

    /// `await value`
    pub fn settle(&mut self, value: Value, to: Var) {
        let holder = self.graph.just(value);
        match self.graph.kind(value) {
            ValueKind::Promise => return self.access_pinned(value, ELEMENTS, Access::Read(to), Reason::Builtin),
            ValueKind::Literal | ValueKind::Instance | ValueKind::Function(_) | ValueKind::List => {
                let outcome = self.outcomes.get(&value).copied().unwrap_or_else(|| {
                    let outcome = self.graph.var();
                    let arguments = self.graph.resolvers(outcome).to_vec();
                    self.graph.invoke(holder, "then", Call { arguments, timing: Timing::Implicit, ..Call::default() });
                    outcome
                });
                self.outcomes.insert(value, outcome);
                self.graph.flow(outcome, to);
            }
            _ => {}
        }
        self.graph.add(to, value);
    }
}
