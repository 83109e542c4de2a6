//! What the language and the browser put in a property before the program runs.

use smidge_source::is_among;

use super::Solver;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::platform::library::{self, Member, Receiver};
use crate::platform::members::{EVENT_TARGETS, MAP_LIKES, NODE_HOLDERS, TextArguments, addresses};
use crate::platform::{Builtin, Class, Interface, Traits};

/// The globals of the JS1k shim. A demo may use one, and then put something else in it.
const SHIM_GLOBALS: &str = "a b c g";

impl Solver {
    pub(super) fn furnish(&mut self, id: SlotId) {
        let Slot { object, name, values, .. } = self.graph.slots[id];
        let (kind, word) = (self.graph.kind(object), self.graph.word(name).to_owned());
        if object == FOREIGN {
            self.graph.add(values, FOREIGN);
            // It may be a promise, whose callbacks run as soon as the script has ended.
            if is_among(&word, "then catch finally") {
                self.hold(values, Member::Function(Builtin::Browser(Traits::QUEUES_MICROTASK)), &word);
                self.handles_rejections = true;
            }
            return self.pin(id, Reason::UnknownCode);
        }
        if let ValueKind::Function(function) = kind {
            self.furnish_function(id, function, &word);
        }
        let is_replaced = object == GLOBAL && self.replaced_globals.contains(&name);
        let members = if is_replaced { Vec::new() } else { library::members(receiver(object, kind), &word) };
        let mut is_builtin = !members.is_empty();
        members.into_iter().for_each(|member| self.hold(values, member, &word));
        let traits = Traits::of(&word);
        match kind {
            ValueKind::Host => is_builtin |= self.furnish_host(id, &word, is_builtin),
            ValueKind::Text(_) if name == ELEMENTS => self.graph.add(values, STRING),
            ValueKind::Number | ValueKind::Text(_) => {}
            _ if kind.is_plain() => {}
            // The table has all of its members.
            ValueKind::Builtin(Builtin::Number) => {}
            // A static function that has no model, such as `Object.groupBy`.
            ValueKind::Builtin(builtin) if builtin != Builtin::Math && !is_builtin && traits.is_some() => {
                self.graph.add(values, FOREIGN);
            }
            _ if is_builtin || word.is_empty() || word.starts_with('@') => {}
            // Browsers keep adding methods to iterators, and so do programs, by way of `Iterator`.
            ValueKind::Iterator => self.graph.add(values, FOREIGN),
            _ if self.graph.defined.contains(&name) => {}
            // A method that is newer than the tables.
            ValueKind::Builtin(_) => self.graph.add(values, FOREIGN),
            ValueKind::Prototype(_) => {}
            _ if traits.is_none() => self.graph.add(values, FOREIGN),
            _ => {}
        }
        if object != DATA && self.graph.sets[values].contains(FOREIGN) {
            self.open_page();
        }
        self.graph.slots[id].is_builtin = is_builtin && object != DATA;
        match (object, kind) {
            (DATA, _) => self.pin(id, Reason::Data),
            (GLOBAL, _) => self.pin(id, Reason::Global),
            (BROWSER, _) if is_builtin => self.pin(id, Reason::Browser),
            (_, ValueKind::Builtin(_)) => self.pin(id, Reason::Builtin),
            _ if is_builtin => self.pin(id, Reason::Builtin),
            _ => {}
        }
    }

    /// A built-in that has no model, such as `Proxy`, may use any name.
    pub(super) fn open_page(&mut self) {
        if std::mem::take(&mut self.is_closed) {
            self.graph.sweep(self.escaped, Sweep::Expose);
        }
    }

    fn hold(&mut self, values: Var, member: Member, word: &str) {
        let value = match member {
            Member::Present => return,
            Member::Number => NUMBER,
            Member::String => STRING,
            Member::Browser => BROWSER,
            Member::Window => GLOBAL,
            Member::Unknown => FOREIGN,
            Member::Interface(interface) => self.graph.interface(interface),
            Member::Function(builtin) => self.graph.constant(ValueKind::Builtin(builtin)),
            Member::Prototype(class) => self.graph.prototype(class),
            Member::Symbol => {
                let key = self.graph.name(&format!("@@{word}"));
                self.graph.named_text(Text::Symbol, key)
            }
        };
        self.graph.add(values, value);
    }

    fn furnish_function(&mut self, id: SlotId, function: FunctionId, word: &str) {
        let Slot { object, values, .. } = self.graph.slots[id];
        let function = &mut self.graph.functions[function];
        function.is_constructed |= word == "prototype";
        if word == "name" {
            (function.name_is_read, function.is_named_in_text) = (Some(self.graph.at), true);
        } else if is_among(word, "arguments caller") && function.is_sloppy {
            self.graph.give_up(Reason::Syntax);
        } else if word == "prototype" && !function.is_constructor && self.graph.regions[function.region].defers_errors {
            self.hold(values, Member::Prototype(Class::Iterator), word);
        } else if word == "prototype" && function.is_constructor && !function.is_class {
            let (prototype, constructor) = (self.graph.fresh(ValueKind::Instance), self.graph.just(object));
            self.graph.define_word(prototype, "constructor", constructor);
            self.graph.flow(prototype, values);
        }
    }

    /// Returns whether the browser may have the property.
    fn furnish_host(&mut self, id: SlotId, word: &str, is_modelled: bool) -> bool {
        let Slot { object, name, values, .. } = self.graph.slots[id];
        let traits = Traits::of(word);
        if object != BROWSER && self.extensions.contains(&name) {
            self.provide(BROWSER, id);
        }
        if object != DATA && is_among(word, MAP_LIKES) {
            self.allow_for_maps();
        }
        // The list that it gives ends in the window.
        if word == "composedPath" {
            let items = self.slot(BROWSER, ELEMENTS);
            self.hold(self.graph.slots[items].values, Member::Interface(Interface::EventTarget), word);
        }
        if object == DATA {
            self.graph.flow(self.anything, values);
        }
        if (is_modelled || object == DATA) && library::is_fully_modelled(word) && !self.has_libraries {
            return true;
        }
        if object == DATA {
            traits.into_iter().for_each(|traits| self.hold_by_traits(values, traits.within_data(), name, false));
            return true;
        }
        if matches!(word, "error" | "reason") {
            self.graph.flow(self.graph.thrown, values);
        }
        if word.strip_prefix("@@").is_some_and(|symbol| is_among(symbol, library::HOOKS)) {
            self.graph.add(values, FOREIGN);
        }
        if word.is_empty() || word.starts_with('@') {
            self.graph.flow(self.platform_objects, values);
            self.graph.add(values, NUMBER);
            return false;
        }
        if object == GLOBAL && (is_modelled || self.replaced_globals.contains(&name)) {
            return false;
        }
        if let Some(context) = self.shim.filter(|context| object == GLOBAL && word == context.variable()) {
            self.hold(values, Member::Interface(Interface::Context(context)), word);
            self.contacts.contexts.push(context);
            return false;
        }
        let is_element = self.may_name_element(word) || object == GLOBAL && is_among(word, SHIM_GLOBALS);
        match traits.filter(|traits| object == BROWSER || traits.has(Traits::IS_GLOBAL)) {
            Some(traits) => self.hold_by_traits(values, traits, name, object == GLOBAL),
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

    fn allow_for_maps(&mut self) {
        for word in ["forEach", "keys", "entries"] {
            let name = self.graph.name(word);
            let slot = self.slot(BROWSER, name);
            let values = self.graph.slots[slot].values;
            library::members(Receiver::Of(Class::Map), word).into_iter().for_each(|it| self.hold(values, it, word));
        }
    }

    /// `Storage.prototype.save = …` gives `localStorage` a member, and `EventTarget.prototype` gives the window one.
    pub(super) fn extend_hosts(&mut self, name: Name) {
        if !self.extensions.insert(name) {
            return;
        }
        for host in [GLOBAL, DATA] {
            match self.slot_ids.get(&(host, name)) {
                _ if self.graph.is_pattern(name) => self.graph.add_prototype(host, BROWSER),
                Some(&slot) => self.provide(BROWSER, slot),
                None => {}
            }
        }
    }

    /// The list does not tell which members hold numbers, so any may.
    pub(super) fn hold_by_traits(&mut self, values: Var, traits: Traits, name: Name, is_on_window: bool) {
        let word = self.graph.word(name).to_owned();
        self.graph.add(values, NUMBER);
        if addresses().any(|member| member == word) {
            let address = self.graph.named_text(Text::Address, name);
            self.graph.add(values, address);
        } else if traits.has(Traits::HOLDS_STRING) {
            self.graph.add(values, STRING);
        }
        if is_among(&word, EVENT_TARGETS) {
            self.hold(values, Member::Interface(Interface::EventTarget), &word);
        }
        if is_among(&word, NODE_HOLDERS) {
            self.hold(values, Member::Interface(Interface::Node), &word);
        }
        if traits.has(Traits::HOLDS_OBJECT) {
            self.graph.flow(self.platform_objects, values);
        } else if traits.has(Traits::HOLDS_STRING) && !is_on_window {
            self.string_members.push(values);
        }
        if traits.has(Traits::HOLDS_DATA) {
            self.graph.flow(self.anything, values);
        }
        if traits.has(Traits::IS_FUNCTION) {
            let (signature, text) = (traits.signature(&word), TextArguments::of(&word, is_on_window));
            let builtin = text.map_or(Builtin::Browser(signature), |text| Builtin::TakesText(signature, text));
            self.hold(values, Member::Function(builtin), &word);
        }
    }
}

fn receiver(object: Value, kind: ValueKind) -> Receiver {
    match kind {
        ValueKind::Host if object == GLOBAL => Receiver::Window,
        ValueKind::Host if object == DATA => Receiver::Data,
        ValueKind::Host => Receiver::Browser,
        ValueKind::Instance => Receiver::Instance,
        ValueKind::Builtin(builtin) => Receiver::Builtin(builtin),
        ValueKind::Prototype(class) => Receiver::Of(class),
        _ => Receiver::Of(kind.class()),
    }
}
