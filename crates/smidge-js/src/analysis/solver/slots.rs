//! Reads and writes of one property, and inheritance.

use smidge_source::is_among;

use super::Solver;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::platform::{Class, Interface, Sink, library};

/// The language calls these on any object that is converted.
const CONVERTERS: [&str; 4] = ["toString", "valueOf", "toLocaleString", "@@toPrimitive"];

impl Solver {
    /// The value that stands for `value` where its properties are concerned.
    pub fn owner(&self, value: Value) -> Value {
        match self.graph.kind(value) {
            ValueKind::Text(_) => STRING,
            ValueKind::Interface(_) => BROWSER,
            ValueKind::Builtin(builtin) if !builtin.has_members() => BROWSER,
            _ => value,
        }
    }

    pub fn slot(&mut self, object: Value, name: Name) -> SlotId {
        if let Some(&slot) = self.slot_ids.get(&(object, name)) {
            return slot;
        }
        let (id, values) = (self.graph.slots.len(), self.graph.var());
        self.graph.slots.push(Slot { object, name, values, first_used: self.graph.at, ..Slot::default() });
        self.leaders.push(id);
        self.is_used.push(false);
        self.slot_ids.insert((object, name), id);
        self.graph.add(self.graph.objects[object].slots, id);
        if self.graph.is_pattern(name) {
            self.sweep(object, Sweep::WriteMatching(name, values));
        } else {
            self.graph.rule(self.graph.objects[object].prototypes, Action::Provide(id));
            self.furnish(id);
        }
        if object == GLOBAL {
            self.graph.rules.extend(self.awaiting_window.remove(&name).unwrap_or_default());
        }
        id
    }

    pub fn pin(&mut self, slot: SlotId, reason: Reason) {
        self.graph.slots[slot].pin.get_or_insert(Blame { reason, at: self.graph.at });
        self.graph.slots[slot].is_keyed |=
            matches!(reason, Reason::ComputedKey | Reason::UnknownCode | Reason::GivenToBrowser);
        self.mark_read(slot);
    }

    pub fn mark_read(&mut self, slot: SlotId) {
        self.graph.slots[slot].is_read = true;
        self.mark_used(slot);
    }

    pub fn access_at(&mut self, site: SiteId, value: Value, access: Access) {
        let Some(slot) = self.access(value, self.graph.sites[site].name, access) else { return };
        if !self.graph.sites[site].is_accessor {
            self.mark_used(slot);
        }
        self.graph.sites[site].slots.push(slot);
        self.tie(self.graph.sites[site].slots[0], slot);
    }

    pub fn access_pinned(&mut self, value: Value, name: Name, access: Access, reason: Reason) {
        if let Some(slot) = self.access(value, name, access) {
            self.graph.slots[slot].is_unnamed = true;
            self.pin(slot, reason);
        }
    }

    fn access(&mut self, value: Value, name: Name, access: Access) -> Option<SlotId> {
        let mut object = self.owner(value);
        let is_write = matches!(access, Access::Write(_) | Access::Define(_) | Access::Attach(..));
        if let Access::Invoke(call) = access
            && self.graph.is_pattern(name)
        {
            self.blind_calls.push((call, value, name, self.graph.at));
        }
        if object <= STRING && (is_write || !self.is_on_primitive(value, name)) {
            return None;
        }
        match (self.graph.word(name), access) {
            ("__proto__", Access::Read(to)) => self.prototypes(object, to),
            ("__proto__", Access::Write(prototypes)) => self.graph.rule(prototypes, Action::PrototypeOf(object)),
            // Generators and typed arrays inherit from functions that have no name in the language.
            ("prototype", Access::Read(to)) if self.graph.kind(object) == ValueKind::Prototype(Class::Function) => {
                for class in [Class::Iterator, Class::List] {
                    let prototype = self.graph.prototype(class);
                    self.graph.add(to, prototype);
                }
            }
            ("constructor", Access::Read(_) | Access::Invoke(_)) => {
                self.contacts.reads_constructors = true;
                if let ValueKind::Builtin(_) = self.graph.kind(value) {
                    object = self.graph.prototype(Class::Function);
                }
            }
            _ => {}
        }
        self.note_access(value, name, access);
        let (slot, values) = if self.graph.is_pattern(name) && !is_write {
            (None, self.matching(if self.graph.kind(value).is_webgl_context() { value } else { object }, name))
        } else {
            let slot = self.slot(object, name);
            (Some(slot), self.graph.slots[slot].values)
        };
        match (access, slot) {
            (Access::Write(from) | Access::Define(from), Some(slot)) => {
                self.write(value, slot, from, matches!(access, Access::Write(_)));
                return Some(slot);
            }
            (Access::Attach(getter, setter), Some(slot)) => {
                self.contacts.accessors.push((slot, [getter, setter]));
                return Some(slot);
            }
            (Access::Read(to), _) => self.graph.flow(values, to),
            (Access::Invoke(call), _) => self.graph.rule(values, Action::CallOn(call, value)),
            _ => {}
        }
        slot.inspect(|&slot| self.mark_read(slot))
    }

    /// Leaving out what is not there keeps a stray number or string from tying together the names that it meets.
    fn is_on_primitive(&mut self, value: Value, name: Name) -> bool {
        let class = self.graph.kind(value).class();
        if value != NUMBER && (name == ELEMENTS || self.graph.word(name) == "length") {
            self.note_string(value, if name == ELEMENTS { Sink::Stored } else { Sink::Inspected });
            return true;
        }
        library::has(class, self.graph.word(name))
            || self.graph.extended.iter().any(|&it| it == class || it == Class::Object)
    }

    /// What a key that fits `pattern` may read from `object`.
    fn matching(&mut self, object: Value, pattern: Name) -> Var {
        if let Some(&values) = self.matches.get(&(object, pattern)) {
            return values;
        }
        let values = self.graph.var();
        self.matches.insert((object, pattern), values);
        self.context_matches.extend(self.graph.kind(object).is_webgl_context().then_some(values));
        self.sweep(object, Sweep::ReadMatching(pattern, values));
        values
    }

    /// `receiver` is the value whose properties the slot's object stands for.
    pub fn write(&mut self, receiver: Value, id: SlotId, from: Var, is_enumerable: bool) {
        let Slot { object, name, values, is_own, .. } = self.graph.slots[id];
        if object == FOREIGN {
            return self.graph.sweep(from, Sweep::Expose);
        }
        let Object { kind, own, enumerable, heirs, .. } = self.graph.objects[object];
        if let ValueKind::Prototype(class) = kind {
            self.extended.insert(class);
            // The models of built-ins know only the standard hooks.
            if self.graph.word(name).starts_with("@@") && self.graph.slots[id].is_builtin {
                self.graph.give_up(Reason::Symbol);
            }
        }
        // Constructors and `Promise.all` call these in their turn.
        let is_called = match kind {
            ValueKind::Promise | ValueKind::Prototype(Class::Promise) => self.graph.word(name) == "then",
            ValueKind::Prototype(Class::Map | Class::Set) => is_among(self.graph.word(name), "add set"),
            _ => false,
        };
        if is_called {
            self.graph.give_up(Reason::Builtin);
        }
        self.note_write(receiver, name, from);
        self.graph.flow(from, values);
        if let Some(tuple) = self.graph.tuples.get(&object)
            && from != tuple.all
            && self.graph.word(name).is_empty()
        {
            let places = tuple.places.clone();
            let elements = self.slot(object, ELEMENTS);
            places.into_iter().for_each(|place| self.graph.flow(self.graph.slots[elements].values, place));
        }
        if !std::mem::replace(&mut self.graph.slots[id].is_own, true) {
            self.note_owner(object, name);
        }
        self.graph.add(own, id);
        if is_enumerable {
            self.graph.add(enumerable, id);
        }
        if self.kept_names.contains(&name) {
            self.pin(id, Reason::Configured);
            if !is_own {
                self.graph.call(values, Call { spread: self.anything, ..Call::on(heirs, Timing::Foreign) });
            }
        }
        if self.graph.word(name).strip_prefix("@@").is_some_and(|symbol| is_among(symbol, library::HOOKS)) {
            self.graph.keep_properties(Reason::Symbol);
            self.graph.sweep(heirs, Sweep::Expose);
        }
        let word = self.graph.word(name);
        let is_step =
            matches!(word, "next" | "return") && matches!(kind, ValueKind::Iterator | ValueKind::Prototype(_));
        let joins_list = word == "join" && matches!(kind, ValueKind::List | ValueKind::Prototype(Class::List));
        if is_step || matches!(word, "@@iterator" | "@@asyncIterator") && !kind.is_plain() {
            self.allow_for_own_iterators();
        }
        if !is_own && (joins_list || CONVERTERS.contains(&self.graph.word(name))) {
            self.pin(id, Reason::Builtin);
            let arguments = vec![self.graph.just(STRING)];
            let call = Call { arguments, ..Call::on(heirs, Timing::Implicit) };
            // A built-in method is no code of the program's, and would take every heir for an operand.
            let functions = self.graph.derive(values, Action::OwnFunctions);
            let result = self.graph.call(functions, call);
            self.graph.flow(result, self.graph.converted);
            self.contacts.converters.push((functions, self.graph.at));
        }
    }

    pub fn provide(&mut self, prototype: Value, heir: SlotId) {
        let inherited = self.slot(prototype, self.graph.slots[heir].name);
        self.graph.flow(self.graph.slots[inherited].values, self.graph.slots[heir].values);
        self.graph.slots[heir].sources.push(inherited);
        self.tie(heir, inherited);
    }

    pub fn inherit(&mut self, heir: Value, prototype: Value) {
        let (heir, prototype) = (self.owner(heir), self.owner(prototype));
        if heir <= STRING || prototype <= STRING {
            return;
        }
        let heirs = self.graph.objects[heir].heirs;
        let is_error = self.graph.kind(prototype) == ValueKind::Prototype(Class::Error);
        let is_collection = |kind| {
            let class = if let ValueKind::Prototype(class) = kind { class } else { ValueKind::class(kind) };
            matches!(class, Class::List | Class::Map | Class::Set | Class::Iterator | Class::Promise)
        };
        // The models of collections know nothing of subclasses.
        if prototype == FOREIGN || is_collection(self.graph.kind(prototype)) {
            if !matches!(self.graph.kind(prototype), ValueKind::Prototype(_)) {
                self.sweep(prototype, Sweep::Expose);
            }
            return self.graph.sweep(heirs, Sweep::Expose);
        }
        // Any of its members may be a global.
        if prototype == GLOBAL {
            self.open_page();
            self.sweep(GLOBAL, Sweep::Expose);
        }
        if heir == FOREIGN {
            return self.sweep(prototype, Sweep::Expose);
        }
        if prototype == BROWSER && !matches!(self.graph.kind(heir), ValueKind::Function(_)) {
            self.graph.sweep(heirs, Sweep::Lend);
            // What is assigned to it may be a member of the browser's, such as a handler.
            self.graph.sweep(heirs, Sweep::CopyTo(BROWSER));
            self.graph.flow(heirs, self.platform_objects);
        }
        // The text of an error is made of these.
        for word in ["name", "message"].into_iter().filter(|_| is_error) {
            let part = self.graph.load_word(heirs, word);
            self.graph.flow(part, self.graph.converted);
        }
        if let ValueKind::Prototype(class) = self.graph.kind(heir) {
            self.extended.insert(class);
        }
        self.graph.add_prototype(heir, prototype);
    }

    pub fn prototypes(&mut self, value: Value, to: Var) {
        let object = self.owner(value);
        self.graph.flow(self.graph.objects[object].prototypes, to);
        let builtin = match self.graph.kind(object) {
            ValueKind::Host if object == BROWSER => self.graph.interface(Interface::Prototype),
            ValueKind::Host => object,
            kind => self.graph.prototype(kind.class()),
        };
        self.graph.add(to, builtin);
    }
}
