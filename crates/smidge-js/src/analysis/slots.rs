//! Reads and writes of one property, inheritance, and what the language and the browser put in a property.

use super::Reason;
use super::graph::*;
use super::library::{self, Builtin, Member};
use super::solve::Solver;
use crate::platform::Traits;

/// The language calls these on any object that is converted.
const CONVERTERS: [&str; 4] = ["toString", "valueOf", "toLocaleString", "@@toPrimitive"];
/// The globals of the JS1k shim. A demo may use one, and then put something else in it.
const SHIM_GLOBALS: [&str; 5] = ["a", "b", "c", "d", "g"];

impl Solver {
    /// The value that stands for `value` where its properties are concerned.
    pub fn owner(&self, value: Value) -> Value {
        match self.graph.objects[value].kind {
            Kind::Text(_) => STRING,
            Kind::Builtin(builtin) if !builtin.has_members() => BROWSER,
            _ => value,
        }
    }

    pub fn slot(&mut self, object: Value, name: Name) -> SlotId {
        if let Some(&slot) = self.slot_ids.get(&(object, name)) {
            return slot;
        }
        let (id, values) = (self.graph.slots.len(), self.graph.var());
        self.graph.slots.push(Slot {
            object,
            name,
            values,
            is_builtin: false,
            is_own: false,
            is_read: false,
            is_guarded: false,
            first_used: self.graph.at,
            pin: None,
            sources: Vec::new(),
        });
        self.new_group();
        self.slot_ids.insert((object, name), id);
        self.graph.add(self.graph.objects[object].slots, id);
        if let Spelling::Containing(_) = self.graph.spellings[name] {
            self.sweep(object, Sweep::WriteMatching(name, values));
        } else {
            self.graph.rule(self.graph.objects[object].prototypes, Action::Provide(id));
            self.furnish(id);
        }
        id
    }

    pub fn pin(&mut self, slot: SlotId, reason: Reason) {
        self.graph.slots[slot].pin.get_or_insert(Blame { reason, at: self.graph.at });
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
            self.pin(slot, reason);
        }
    }

    fn access(&mut self, value: Value, name: Name, access: Access) -> Option<SlotId> {
        let object = self.owner(value);
        let is_pattern = matches!(self.graph.spellings[name], Spelling::Containing(_));
        let is_write = matches!(access, Access::Write(_) | Access::Define(_));
        if object == STRING && (is_write || name != ELEMENTS && !library::is_on_strings(self.graph.word(name))) {
            return None;
        }
        if self.graph.word(name) == "__proto__" {
            match access {
                Access::Read(to) => self.prototypes(object, to),
                Access::Write(prototypes) => self.graph.rule(prototypes, Action::PrototypeOf(object)),
                Access::Define(_) | Access::Invoke(_) => {}
            }
        }
        let (slot, values) = if is_pattern && !is_write {
            (None, self.matching(object, name))
        } else {
            let slot = self.slot(object, name);
            (Some(slot), self.graph.slots[slot].values)
        };
        match (access, slot) {
            (Access::Write(from) | Access::Define(from), Some(slot)) => {
                self.write(slot, from, matches!(access, Access::Write(_)));
                return Some(slot);
            }
            (Access::Read(to), _) => self.graph.flow(values, to),
            (Access::Invoke(call), _) => self.graph.rule(values, Action::CallOn(call, value)),
            _ => {}
        }
        slot.inspect(|&slot| self.mark_read(slot))
    }

    /// What a key that fits `pattern` may read from `object`.
    fn matching(&mut self, object: Value, pattern: Name) -> Var {
        if let Some(&values) = self.matches.get(&(object, pattern)) {
            return values;
        }
        let values = self.graph.var();
        self.matches.insert((object, pattern), values);
        self.sweep(object, Sweep::ReadMatching(pattern, values));
        values
    }

    pub fn write(&mut self, id: SlotId, from: Var, is_enumerable: bool) {
        let Slot { object, name, values, is_own, .. } = self.graph.slots[id];
        if object == FOREIGN {
            return self.graph.sweep(from, Sweep::Expose);
        }
        let Object { kind, own, enumerable, heirs, .. } = self.graph.objects[object];
        if self.graph.is_constant(object) && !matches!(kind, Kind::Builtin(_)) {
            self.graph.give_up(Reason::BuiltinPrototype);
        }
        self.graph.flow(from, values);
        if let Some(tuple) = self.graph.tuples.get(&object)
            && from != tuple.all
            && self.graph.word(name).is_empty()
        {
            let places = tuple.places.clone();
            let elements = self.slot(object, ELEMENTS);
            places.into_iter().for_each(|place| self.graph.flow(self.graph.slots[elements].values, place));
        }
        self.graph.slots[id].is_own = true;
        self.graph.add(own, id);
        if is_enumerable {
            self.graph.add(enumerable, id);
        }
        if self.kept_names.contains(&name) {
            self.pin(id, Reason::Configured);
            if !is_own {
                self.graph.call(values, Call { this: Some(heirs), spread: self.anything, ..Call::default() });
            }
        }
        let word = self.graph.word(name);
        if matches!(object, BROWSER | GLOBAL | DATA) {
            let traits = Traits::of(word).filter(|traits| object != GLOBAL || traits.has(Traits::IS_GLOBAL));
            let is_pattern = matches!(self.graph.spellings[name], Spelling::Containing(_));
            if is_pattern || crate::analysis::facts::is_handler_name(word) {
                self.graph.rule(from, Action::CallBack);
            } else if object != DATA && traits.is_some_and(|traits| traits.has(Traits::USES_ASSIGNED)) {
                self.graph.sweep(from, Sweep::Lend);
            }
        } else if !is_own && CONVERTERS.contains(&word) {
            self.pin(id, Reason::Builtin);
            let hint = self.graph.just(STRING);
            self.graph.call(values, Call { this: Some(heirs), arguments: vec![hint], ..Call::default() });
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
        if heir == STRING || prototype == STRING {
            return;
        }
        let heirs = self.graph.objects[heir].heirs;
        let is_collection = |kind| matches!(kind, Kind::List | Kind::Map | Kind::Set | Kind::Iterator | Kind::Promise);
        // The models of collections know nothing of subclasses.
        if prototype == FOREIGN || is_collection(self.graph.objects[prototype].kind) {
            self.sweep(prototype, Sweep::Expose);
            return self.graph.sweep(heirs, Sweep::Expose);
        }
        if heir == FOREIGN {
            return self.sweep(prototype, Sweep::Expose);
        }
        if prototype == BROWSER && !matches!(self.graph.objects[heir].kind, Kind::Function(_)) {
            self.graph.sweep(heirs, Sweep::Lend);
            self.graph.flow(heirs, self.platform_objects);
        }
        self.graph.add(self.graph.objects[heir].prototypes, prototype);
        self.graph.flow(heirs, self.graph.objects[prototype].heirs);
    }

    pub fn prototypes(&mut self, value: Value, to: Var) {
        let object = self.owner(value);
        self.graph.flow(self.graph.objects[object].prototypes, to);
        let builtin = match self.graph.objects[object].kind {
            Kind::Host => object,
            Kind::Instance | Kind::Function(_) => return,
            Kind::Text(_) | Kind::Builtin(_) => self.graph.constant(Kind::Literal),
            kind => self.graph.constant(kind),
        };
        self.graph.add(to, builtin);
    }

    /// Fills a new slot with what is there before the program runs.
    fn furnish(&mut self, id: SlotId) {
        let Slot { object, name, values, .. } = self.graph.slots[id];
        let (kind, word) = (self.graph.objects[object].kind, self.graph.word(name).to_owned());
        if object == FOREIGN {
            self.graph.add(values, FOREIGN);
            return self.pin(id, Reason::UnknownCode);
        }
        if let Kind::Function(function) = kind {
            self.furnish_function(id, function, &word);
        }
        let members = match kind {
            Kind::Host if object == GLOBAL && self.replaced_globals.contains(&name) => Vec::new(),
            _ => library::members(object, kind, &word),
        };
        let mut is_builtin = !members.is_empty();
        for member in members {
            let value = match member {
                Member::Number => continue,
                Member::Value(value) => value,
                Member::Constant(kind) => self.graph.constant(kind),
                Member::Symbol => {
                    let symbol = self.graph.name(&format!("@@{word}"));
                    self.graph.constant(Kind::Text(symbol))
                }
                Member::Unsupported => return self.graph.give_up(Reason::Symbol),
            };
            self.graph.add(values, value);
        }
        let traits = Traits::of(&word);
        match kind {
            Kind::Host => is_builtin |= self.furnish_host(id, &word, is_builtin),
            Kind::Text(_) if name == ELEMENTS => self.graph.add(values, STRING),
            Kind::Literal | Kind::Instance | Kind::Function(_) => {}
            // A static function that has no model, such as `Object.groupBy`.
            Kind::Builtin(builtin) if builtin != Builtin::Math && !is_builtin && traits.is_some() => {
                self.graph.add(values, FOREIGN);
            }
            _ if is_builtin || word.is_empty() || word.starts_with('@') || self.graph.defined.contains(&name) => {}
            // A method that is newer than the tables.
            Kind::Builtin(_) => self.graph.add(values, FOREIGN),
            _ if traits.is_none() => self.graph.add(values, FOREIGN),
            _ => {}
        }
        self.graph.slots[id].is_builtin = is_builtin && object != DATA;
        match (object, kind) {
            (DATA, _) => self.pin(id, Reason::Data),
            (GLOBAL, _) => self.pin(id, Reason::Global),
            (BROWSER, _) if is_builtin => self.pin(id, Reason::Browser),
            (_, Kind::Builtin(_)) => self.pin(id, Reason::Builtin),
            _ if is_builtin => self.pin(id, Reason::Builtin),
            _ => {}
        }
    }

    fn furnish_function(&mut self, id: SlotId, function: FunctionId, word: &str) {
        let Slot { object, values, .. } = self.graph.slots[id];
        let function = &mut self.graph.functions[function];
        if word == "name" {
            function.name_is_read = Some(self.graph.at);
        } else if word == "prototype" && function.is_constructor && !function.is_class {
            let (prototype, constructor) = (self.graph.fresh(Kind::Instance), self.graph.just(object));
            let key = Key::Implied(self.graph.name("constructor"));
            self.graph.rule(prototype, Action::Member(key, Access::Define(constructor)));
            self.graph.flow(prototype, values);
        }
    }

    /// Returns whether the browser may have the property.
    fn furnish_host(&mut self, id: SlotId, word: &str, is_modelled: bool) -> bool {
        let Slot { object, name, values, .. } = self.graph.slots[id];
        let traits = Traits::of(word);
        if object == DATA {
            self.graph.flow(self.anything, values);
        }
        if (is_modelled || object == DATA) && library::is_fully_modelled(word) {
            return true;
        }
        if object == DATA {
            traits.into_iter().for_each(|traits| self.hold_by_traits(values, traits));
            return true;
        }
        if matches!(word, "error" | "reason") {
            self.graph.flow(self.graph.thrown, values);
        }
        if word.is_empty() || word.starts_with('@') {
            self.graph.flow(self.platform_objects, values);
            return false;
        }
        if object == GLOBAL && (is_modelled || self.replaced_globals.contains(&name)) {
            return false;
        }
        let is_element = self.element_names.contains(word) || object == GLOBAL && SHIM_GLOBALS.contains(&word);
        match traits.filter(|traits| object == BROWSER || traits.has(Traits::IS_GLOBAL)) {
            Some(traits) => self.hold_by_traits(values, traits),
            None if is_element || is_modelled => {}
            None => {
                self.unexplained.push(id);
                return false;
            }
        }
        if is_element {
            self.graph.flow(self.platform_objects, values);
        }
        object == BROWSER
    }

    pub fn hold_by_traits(&mut self, values: Var, traits: Traits) {
        if traits.has(Traits::HOLDS_STRING) {
            self.graph.add(values, STRING);
        }
        if traits.has(Traits::HOLDS_OBJECT) {
            self.graph.flow(self.platform_objects, values);
        }
        if traits.has(Traits::HOLDS_DATA) {
            self.graph.flow(self.anything, values);
        }
        if traits.has(Traits::IS_FUNCTION) {
            let function = self.graph.constant(Kind::Builtin(Builtin::Browser(traits.signature())));
            self.graph.add(values, function);
        }
    }
}
