//! Notes what the program does to the objects that it did not make: the page, the window and the built-ins.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::is_among;

use super::Solver;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::platform::members::{
    EMPTIERS, LINK_OPTIONS, NODE_VALUES, SCRIPT_FILLERS, addresses, dashed, is_handler, may_be_handler, sink_of_member,
};
use crate::platform::{Builtin, Context, Interface, Sink, Traits};

/// Each name here may also be a pattern.
#[derive(Default)]
pub(crate) struct Contacts {
    /// The members of the browser's objects that are read or called, and where.
    pub reads: FxHashMap<Name, Vec<At>>,
    pub writes: FxHashMap<Name, At>,
    /// Where code sets a member that replaces all that is in an element.
    pub empties: Vec<At>,
    /// Where unknown code gets one of the browser's objects.
    pub page_exposed: Option<At>,
    /// The names that are used as properties of the window, and where.
    pub on_window: FxHashMap<Name, Vec<At>>,
    pub read_on_window: FxHashSet<Name>,
    /// Where the window's properties are listed, or unknown code gets it.
    pub window_exposed: Option<At>,
    /// The members of built-in objects and of their prototypes that are given a value.
    pub replaced: FxHashSet<Name>,
    pub assigned_globals: FxHashSet<Name>,
    /// The contexts that canvases are asked for.
    pub contexts: Vec<Context>,
    /// Where a member of a WebGL context is used by a name that is not known.
    pub webgl_exposed: Option<At>,
    /// Where unknown code gets a function that runs text.
    pub evaluator_exposed: Option<At>,
    /// A script element that the program makes may be given a text.
    pub fills_script: bool,
    /// What is assigned to a member that holds an attribute's value, if its object is an attribute.
    pub node_values: Vec<(Var, At)>,
    /// The program's own `toString`, `valueOf` and their kin.
    pub converters: Vec<(Var, At)>,
    /// Slots with their getters and setters.
    pub accessors: Vec<(SlotId, [Var; 2])>,
    /// The strings that are put in a message or in JSON.
    pub sent: BTreeSet<Value>,
    pub reads_constructors: bool,
    /// It may see in which order a class has its methods.
    pub lists_methods: bool,
}

fn add_place(places: &mut Vec<At>, at: At) {
    if places.last().is_none_or(|last| last.region != at.region) {
        places.push(at);
    }
}

impl Solver {
    /// Whether this member of one of the browser's objects is read or called by its name.
    pub fn reads_member(&self, word: &str) -> bool {
        self.graph.known_name(word).is_some_and(|name| self.contacts.reads.contains_key(&name))
    }

    /// Whether an element may have this `id`, whole or with a number in it, as `layer${n}` gives.
    pub fn may_name_element(&self, word: &str) -> bool {
        let mut parts = word.split(|it: char| it.is_ascii_digit()).filter(|part| !part.is_empty());
        self.element_names.contains(word) || parts.all(|part| self.element_names.contains(part))
    }

    pub(super) fn note_access(&mut self, value: Value, name: Name, access: Access) {
        let (at, is_read) = (self.graph.at, matches!(access, Access::Read(_) | Access::Invoke(_)));
        let is_pattern = self.graph.is_pattern(name);
        match self.graph.kind(value) {
            ValueKind::Host if value == GLOBAL => {
                add_place(self.contacts.on_window.entry(name).or_default(), at);
                self.contacts.read_on_window.extend(is_read.then_some(name));
            }
            ValueKind::Interface(Interface::EventTarget) => {
                let rule = Rule { subject: self.graph.just(GLOBAL), action: Action::Keyed(name, access), at };
                match is_pattern || self.slot_ids.contains_key(&(GLOBAL, name)) {
                    true => self.graph.rules.push(rule),
                    false => self.awaiting_window.entry(name).or_default().push(rule),
                }
            }
            ValueKind::Interface(Interface::Script) => {
                self.contacts.fills_script |= is_pattern || is_among(self.graph.word(name), SCRIPT_FILLERS);
            }
            // Its length is that of its text.
            ValueKind::Interface(Interface::Node) if self.graph.word(name) == "length" => {
                let text = self.graph.name("nodeValue");
                add_place(self.contacts.reads.entry(text).or_default(), at);
            }
            kind if is_pattern && kind.is_webgl_context() => {
                self.contacts.webgl_exposed.get_or_insert(at);
            }
            _ => {}
        }
        let may_be_node =
            matches!(self.graph.kind(value), ValueKind::Interface(Interface::EventTarget | Interface::Prototype))
                || value == BROWSER;
        if is_read && (may_be_node || !is_pattern && matches!(self.owner(value), BROWSER | GLOBAL | DATA)) {
            add_place(self.contacts.reads.entry(name).or_default(), at);
        }
    }

    pub(super) fn note_write(&mut self, receiver: Value, name: Name, from: Var) {
        let (object, kind) = (self.owner(receiver), self.graph.kind(receiver));
        if kind == ValueKind::Interface(Interface::Prototype) {
            self.extend_hosts(name);
        }
        if object == GLOBAL {
            self.contacts.assigned_globals.insert(name);
        } else if object != BROWSER && matches!(kind, ValueKind::Builtin(_) | ValueKind::Prototype(_)) {
            self.contacts.replaced.insert(name);
        }
        if !matches!(object, BROWSER | GLOBAL | DATA) {
            return;
        }
        let (word, is_pattern) = (self.graph.word(name).to_owned(), self.graph.is_pattern(name));
        let traits = Traits::of(&word).filter(|traits| object != GLOBAL || traits.has(Traits::IS_GLOBAL));
        if is_pattern || may_be_handler(&word) {
            self.graph.rule(from, Action::CallBack);
        } else if object != DATA && traits.is_some_and(|traits| traits.has(Traits::USES_ASSIGNED)) {
            let objects = self.graph.derive(from, Action::Objects);
            self.graph.sweep(objects, Sweep::Lend);
        }
        // Such as `Date.now`.
        if object == BROWSER && traits.is_some_and(|traits| traits.has(Traits::IS_FUNCTION)) {
            self.contacts.replaced.insert(name);
        }
        if object == BROWSER || !is_pattern && traits.is_some() {
            self.contacts.writes.entry(name).or_insert(self.graph.at);
        }
        if is_among(&word, EMPTIERS) {
            add_place(&mut self.contacts.empties, self.graph.at);
        }
        if is_among(&word, NODE_VALUES) {
            self.contacts.node_values.push((from, self.graph.at));
        }
        // That of an `<object>` is a link, and that of a text node its text.
        if object == BROWSER && word == "data" {
            self.graph.use_as(from, Sink::Content);
        }
        match object {
            _ if word == "filter" && matches!(kind, ValueKind::Interface(Interface::Context(_))) => {
                let text = self.declaration(name, from);
                self.graph.use_as(text, Sink::Style);
                self.graph.use_as(from, Sink::Stored);
            }
            _ if kind == ValueKind::Interface(Interface::Style) && word != "cssText" => {
                let text = self.declaration(name, from);
                self.graph.use_as(text, Sink::Style);
            }
            BROWSER if is_pattern => self.graph.use_as(from, Sink::Unknown),
            DATA => {
                self.graph.use_as(from, Sink::Stored);
                self.graph.use_as(from, sink_of_member(&word));
            }
            // A member that only the program knows gives back just what it was given.
            _ if traits.is_none() && !word.is_empty() || is_handler(&word) => {}
            GLOBAL if word != "location" && word != "name" => {}
            _ => self.graph.use_as(from, sink_of_member(&word)),
        }
    }

    /// An object that the browser is given may hold keyframes.
    pub(super) fn note_option(&mut self, name: Name, values: Var) {
        self.contacts.writes.entry(name).or_insert(self.graph.at);
        let text = self.declaration(name, values);
        self.graph.use_as(text, Sink::Option);
        if self.graph.word(name) == "method" {
            self.graph.use_as(values, Sink::Verb);
        }
        if is_among(self.graph.word(name), LINK_OPTIONS) {
            self.graph.use_as(values, Sink::Link);
        }
    }

    /// `whiteSpace` and its values as the text `white-space:` and a hole.
    fn declaration(&mut self, name: Name, values: Var) -> Var {
        let property = dashed(self.graph.word(name));
        let text = if property.is_empty() {
            let key = if self.graph.is_pattern(name) { self.graph.just(STRING) } else { self.graph.odd_keys };
            self.graph.compose(&["", ":", ""], &[key, values], Shape::Row)
        } else {
            self.graph.compose(&[&format!("{property}:"), ""], &[values], Shape::Row)
        };
        self.graph.just(text)
    }

    pub(super) fn escape(&mut self, value: Value) {
        self.graph.add(self.escaped, value);
        self.contacts.fills_script |= self.graph.kind(value) == ValueKind::Interface(Interface::Script);
        if self.graph.kind(value).is_webgl_context() {
            self.contacts.webgl_exposed.get_or_insert(self.graph.at);
        }
    }

    pub(super) fn note_sweep(&mut self, value: Value, sweep: Sweep) {
        let (at, is_exposed) = (self.graph.at, sweep == Sweep::Expose);
        let is_looked_through = match sweep {
            Sweep::Keys(_, Reason::Logged) | Sweep::Lend | Sweep::Schedule | Sweep::Freeze | Sweep::Pin(_) => false,
            Sweep::ReadMatching(..) | Sweep::WriteMatching(..) => return,
            _ => true,
        };
        match self.graph.kind(value) {
            ValueKind::Text(_) => match sweep {
                Sweep::Expose => self.note_string(value, Sink::Unknown),
                Sweep::Freeze | Sweep::Pin(_) => {}
                Sweep::Keys(_, Reason::Logged | Reason::Listed) | Sweep::Values(_) | Sweep::Serialise(_) => {
                    self.contacts.sent.extend((sweep == Sweep::Serialise(Reason::Serialised)).then_some(value));
                    self.note_string(value, Sink::Inspected);
                }
                _ => self.note_string(value, Sink::Stored),
            },
            ValueKind::Function(function) if sweep == Sweep::Lend => {
                let region = self.graph.functions[function].region;
                self.graph.here().callees.push(region);
            }
            ValueKind::Host if value == GLOBAL && is_looked_through => {
                _ = self.contacts.window_exposed.get_or_insert(at)
            }
            ValueKind::Host if value == BROWSER && is_exposed => _ = self.contacts.page_exposed.get_or_insert(at),
            ValueKind::Interface(Interface::EventTarget) if is_exposed => self.sweep(GLOBAL, sweep),
            ValueKind::Interface(Interface::Script) if is_exposed => self.contacts.fills_script = true,
            ValueKind::Interface(Interface::Style) if is_exposed => self.sweep(BROWSER, sweep),
            kind if is_exposed && kind.is_webgl_context() => _ = self.contacts.webgl_exposed.get_or_insert(at),
            ValueKind::Builtin(Builtin::Eval | Builtin::Function | Builtin::Timer) if is_exposed => {
                self.contacts.evaluator_exposed.get_or_insert(at);
            }
            ValueKind::Builtin(builtin) if is_exposed && builtin.has_members() => {
                _ = self.contacts.replaced.insert(ANY_KEY)
            }
            ValueKind::Prototype(class) if is_exposed => {
                self.contacts.replaced.insert(ANY_KEY);
                self.extended.insert(class);
                let (holder, foreign) = (self.graph.just(value), self.graph.just(FOREIGN));
                self.graph.store(holder, ANY_KEY, foreign);
            }
            _ => {}
        }
    }

    pub(super) fn make_element(&mut self, tag: Value, to: Var) {
        if self.graph.made(tag).and_then(Made::literal).is_none_or(|tag| tag.eq_ignore_ascii_case("script")) {
            let script = self.graph.interface(Interface::Script);
            self.graph.add(to, script);
        }
    }

    pub(super) fn get_context(&mut self, kind: Value, to: Var) {
        let name = self.graph.made(kind).and_then(Made::literal).map(|name| name.trim_start_matches("experimental-"));
        let contexts: Vec<Context> =
            Context::ALL.into_iter().filter(|it| name.is_none_or(|name| name == it.name())).collect();
        if contexts.len() != 1 {
            self.graph.add(to, BROWSER);
        }
        for context in contexts {
            let value = self.graph.interface(Interface::Context(context));
            self.graph.add(to, value);
            self.contacts.contexts.push(context);
        }
    }

    pub(super) fn get_attribute(&mut self, name: Value, to: Var) {
        let (name, at) = (self.key_of(name), self.graph.at);
        for member in addresses() {
            if self.graph.may_be(name, member) || member == "cssText" && self.graph.may_be(name, "style") {
                let member = self.graph.name(member);
                add_place(self.contacts.reads.entry(member).or_default(), at);
                let address = self.graph.named_text(Text::Address, member);
                self.graph.add(to, address);
            }
        }
    }

    /// What the page stores on the window and never reads can only be meant for someone else.
    pub(super) fn export_the_unread(&mut self) -> bool {
        for (site, at) in std::mem::take(&mut self.exports) {
            let Site { name, ref subjects, .. } = self.graph.sites[site];
            // With no other code in the page, a library's `exports` have no user. `window.best = …` is for the console.
            let is_meant = |subject| !self.is_closed || self.variable_values.contains(&subject);
            let is_on_window =
                subjects.iter().all(|&(subject, _)| self.graph.values(subject) == [GLOBAL] && is_meant(subject));
            let is_read = self.variables.contains(&name) || self.contacts.read_on_window.contains(&name);
            // A polyfill stands in for the browser, and exports nothing.
            let word = self.graph.word(name);
            if is_on_window && !is_read && !may_be_handler(word) && !Traits::is_global(word) {
                self.graph.at = at;
                let slot = self.slot(GLOBAL, name);
                self.sweep_slot(slot, Sweep::Expose);
            }
        }
        self.graph.is_unsettled()
    }
}
