//! The program as the analysis sees it: variables that hold sets of abstract values, and rules that watch them.

mod entities;
mod rules;
mod set;
mod texts;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use entities::*;
pub(crate) use rules::*;
use set::Set;
pub(crate) use texts::*;

use super::Reason;
use crate::platform::{Builtin, Class, Context, Interface, Sink, Traits};

/// A set of values. `null` and `undefined` are not values: any variable may hold them.
pub(crate) type Var = usize;
/// All the objects that one place in the code makes, or one of the constants below.
pub(crate) type Value = usize;
pub(crate) type Name = usize;
/// One property of one value.
pub(crate) type SlotId = usize;
/// A property's name in the text.
pub(crate) type SiteId = usize;
pub(crate) type CallId = usize;
pub(crate) type FunctionId = usize;
pub(crate) type RegionId = usize;
pub(crate) type TextId = usize;

/// The variable that stays empty.
pub(crate) const NOTHING: Var = 0;

/// How many arguments a function that only passes them on keeps in their places.
pub(crate) const FORWARDED_PARAMETERS: usize = 8;

/// Every number, boolean and big integer.
pub(crate) const NUMBER: Value = 0;
/// Every string that is not known better.
pub(crate) const STRING: Value = 1;
/// Every object of the browser, and its strings. It has the listed names, and those that the program adds.
pub(crate) const BROWSER: Value = 2;
pub(crate) const GLOBAL: Value = 3;
/// Parsed JSON, a message, storage: it may have any name, but runs no code.
pub(crate) const DATA: Value = 4;
/// Whatever code that cannot be read has made or has been given.
pub(crate) const FOREIGN: Value = 5;

/// Indices, and every other key that is not the name of any property in the text.
pub(crate) const ELEMENTS: Name = 0;
/// The keys of a `Map`, and what is sent into a generator.
pub(crate) const KEYS: Name = 1;
/// A key about which nothing is known.
pub(crate) const ANY_KEY: Name = 2;

/// What is known of the letters of a key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Spelling {
    Unspelt(Name),
    Word(String),
    /// Any key that contains this text.
    Containing(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct At {
    pub script: usize,
    pub offset: usize,
    pub region: RegionId,
}

impl At {
    /// For what the page's markup or settings are the cause of.
    pub const NOWHERE: Self = Self { script: usize::MAX, offset: 0, region: 0 };
}

/// Why something must be left alone, and the code that is the cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Blame {
    pub reason: Reason,
    pub at: At,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ValueKind {
    Number,
    /// A string or a symbol.
    Text(TextId),
    /// [`BROWSER`], [`GLOBAL`], [`DATA`] or [`FOREIGN`].
    Host,
    /// An object of the browser that is told from the others, but shares their properties.
    Interface(Interface),
    Literal,
    /// An instance of a constructor, or a prototype.
    Instance,
    Function(FunctionId),
    Builtin(Builtin),
    List,
    Map,
    Set,
    Iterator,
    Promise,
    Prototype(Class),
}

impl ValueKind {
    /// Whether it is an object of the program's own that is no collection.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Literal | Self::Instance | Self::Function(_))
    }

    pub fn is_webgl_context(self) -> bool {
        matches!(self, Self::Interface(Interface::Context(Context::Webgl | Context::Webgl2)))
    }

    /// The built-in prototype that such a value starts with.
    pub fn class(self) -> Class {
        match self {
            Self::Number => Class::Number,
            Self::Text(_) => Class::String,
            Self::Function(_) | Self::Builtin(_) => Class::Function,
            Self::List => Class::List,
            Self::Map => Class::Map,
            Self::Set => Class::Set,
            Self::Iterator => Class::Iterator,
            Self::Promise => Class::Promise,
            Self::Host | Self::Interface(_) | Self::Literal | Self::Instance | Self::Prototype(_) => Class::Object,
        }
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pub sets: Vec<Set>,
    pub objects: Vec<Object>,
    pub slots: Vec<Slot>,
    pub sites: Vec<Site>,
    pub calls: Vec<Call>,
    pub functions: Vec<Function>,
    pub regions: Vec<Region>,
    pub accessors: Vec<Accessor>,
    pub constant_reads: Vec<ConstantRead>,
    pub key_copies: Vec<KeyCopy>,
    pub texts: Vec<Text>,
    literals: FxHashMap<String, Value>,
    named_texts: FxHashMap<(std::mem::Discriminant<Text>, Name), Value>,
    /// Where strings end. They change no set, so they are looked at once the rules are solved.
    pub uses: Vec<Use>,
    /// The strings that have been keys, and that are not names.
    pub odd_keys: Var,
    /// What the program's own `toString` and `valueOf` give.
    pub converted: Var,
    /// The URLs whose files the code gets as data, as from `fetch`.
    pub requested: Var,
    /// The lists that are known to be typed, and so are not spread by `concat` or `flat`.
    pub typed_arrays: FxHashSet<Value>,
    pub tuples: FxHashMap<Value, Tuple>,
    pub spellings: Vec<Spelling>,
    names: FxHashMap<Spelling, Name>,
    constants: FxHashMap<ValueKind, Value>,
    holders: FxHashMap<Value, Var>,
    /// Rules that are yet to come into force, or to be given to their function.
    pub rules: Vec<Rule>,
    /// Variables with values that their watchers have not seen.
    pub changed: VecDeque<Var>,
    /// The place that new rules and pins are blamed on.
    pub at: At,
    /// Why nothing can be known about the program.
    pub defeat: Option<Blame>,
    /// Why no property may change, though the rest is known.
    pub keeps_properties: Option<Blame>,
    /// All objects of one kind are one value, and so are all strings. That is quick on any program.
    pub is_coarse: bool,
    /// The built-in prototypes that the program changes. Only those take part in inheritance.
    pub extended: Vec<Class>,
    /// Names that the text gives a value anywhere.
    pub defined: FxHashSet<Name>,
    /// The names of the variables that are used inside `with`.
    pub used_in_with: FxHashSet<Name>,
    pub thrown: Var,
}

impl Graph {
    pub fn new(is_coarse: bool, extended: Vec<Class>) -> Self {
        let mut graph = Self { is_coarse, ..Self::default() };
        graph.var();
        (graph.thrown, graph.odd_keys, graph.converted) = (graph.var(), graph.var(), graph.var());
        graph.requested = graph.var();
        for spelling in [Spelling::Unspelt(ELEMENTS), Spelling::Unspelt(KEYS), Spelling::Containing(String::new())] {
            graph.intern(spelling);
        }
        // For what no code is the cause of.
        graph.region(None);
        graph.object(ValueKind::Number);
        graph.texts.extend([Text::Unknown, Text::Digits]);
        graph.constant(ValueKind::Text(UNKNOWN_TEXT));
        for _ in [BROWSER, GLOBAL, DATA, FOREIGN] {
            graph.object(ValueKind::Host);
        }
        graph.extended = extended;
        for class in graph.extended.clone() {
            let prototype = graph.prototype(class);
            let primitives = [(Class::Number, NUMBER), (Class::String, STRING)].into_iter();
            let primitives = primitives.filter(|&(own, _)| class == own || class == Class::Object).map(|(_, it)| it);
            // Arrays, strings and functions come from the browser and from data, too.
            primitives.chain([BROWSER, GLOBAL, DATA]).for_each(|heir| graph.add_prototype(heir, prototype));
        }
        let exception = graph.interface(Interface::Exception);
        graph.add(graph.thrown, exception);
        // The origin of the calls that the language makes by itself.
        graph.new_call(Call::default());
        graph
    }

    pub fn region(&mut self, function: Option<FunctionId>) -> RegionId {
        self.regions.push(Region { script: self.at.script, function, ..Region::default() });
        self.regions.len() - 1
    }

    /// The code that is being read, or that the rule at work stems from.
    pub fn here(&mut self) -> &mut Region {
        &mut self.regions[self.at.region]
    }

    pub fn is_live(&self, region: RegionId) -> bool {
        self.defeat.is_some() || self.regions[region].function.is_none_or(|function| self.functions[function].is_live)
    }

    pub fn values(&self, var: Var) -> &[Value] {
        &self.sets[var].values
    }

    pub fn kind(&self, value: Value) -> ValueKind {
        self.objects[value].kind
    }

    pub fn function_of(&self, value: Value) -> Option<FunctionId> {
        if let ValueKind::Function(function) = self.kind(value) { Some(function) } else { None }
    }

    /// The program's own functions among what `var` holds.
    pub fn functions_in(&self, var: Var) -> impl Iterator<Item = FunctionId> {
        self.values(var).iter().filter_map(|&value| self.function_of(value))
    }

    /// Whether there are rules or values that the solver has yet to see.
    pub fn is_unsettled(&self) -> bool {
        !(self.changed.is_empty() && self.rules.is_empty())
    }

    pub fn defeated_at(&self) -> Option<At> {
        self.defeat.map(|blame| blame.at)
    }

    pub fn add_prototype(&mut self, heir: Value, prototype: Value) {
        self.add(self.objects[heir].prototypes, prototype);
        self.flow(self.objects[heir].heirs, self.objects[prototype].heirs);
    }

    pub fn var(&mut self) -> Var {
        self.sets.push(Set::default());
        self.sets.len() - 1
    }

    pub fn object(&mut self, kind: ValueKind) -> Value {
        let value = self.objects.len();
        let shares_properties = matches!(kind, ValueKind::Text(_)) && value != STRING;
        let [slots, own, enumerable, prototypes, heirs] =
            [(); 5].map(|()| if shares_properties { NOTHING } else { self.var() });
        self.objects.push(Object { kind, slots, own, enumerable, prototypes, heirs });
        self.add(heirs, value);
        for class in self.extended.clone().into_iter().filter(|&it| it == Class::Object || it == kind.class()) {
            if !shares_properties && kind != ValueKind::Prototype(class) {
                let prototype = self.prototype(class);
                // It outlasts the function whose text is being read.
                self.add(prototypes, prototype);
                self.link(heirs, self.objects[prototype].heirs);
            }
        }
        value
    }

    /// The one value of this kind.
    pub fn constant(&mut self, kind: ValueKind) -> Value {
        if let Some(&value) = self.constants.get(&kind) {
            return value;
        }
        let value = self.object(kind);
        self.constants.insert(kind, value);
        value
    }

    /// A variable that holds `value` alone. Nothing may flow into it.
    pub fn just(&mut self, value: Value) -> Var {
        if let Some(&var) = self.holders.get(&value) {
            return var;
        }
        let var = self.var();
        self.add(var, value);
        self.holders.insert(value, var);
        var
    }

    pub fn fresh(&mut self, kind: ValueKind) -> Var {
        let object = if self.is_coarse { self.constant(kind) } else { self.object(kind) };
        self.just(object)
    }

    pub fn interface(&mut self, interface: Interface) -> Value {
        self.constant(ValueKind::Interface(interface))
    }

    pub fn prototype(&mut self, class: Class) -> Value {
        self.constant(ValueKind::Prototype(class))
    }

    pub fn list(&mut self, elements: Var) -> Var {
        self.collection(ValueKind::List, elements)
    }

    /// A new collection of `elements`.
    pub fn collection(&mut self, kind: ValueKind, elements: Var) -> Var {
        let collection = self.fresh(kind);
        self.store(collection, ELEMENTS, elements);
        collection
    }

    pub fn tuple(&mut self, items: &[Var]) -> Var {
        if self.is_coarse {
            let all = self.union(items);
            return self.list(all);
        }
        let places: Vec<Var> = items.iter().map(|&item| self.derive(item, Action::FlowTo)).collect();
        let (all, object) = (self.union(&places), self.object(ValueKind::List));
        self.tuples.insert(object, Tuple { places, all });
        let tuple = self.just(object);
        self.store(tuple, ELEMENTS, all);
        tuple
    }

    pub fn intern(&mut self, spelling: Spelling) -> Name {
        *self.names.entry(spelling).or_insert_with_key(|spelling| {
            self.spellings.push(spelling.clone());
            self.spellings.len() - 1
        })
    }

    pub fn name(&mut self, word: &str) -> Name {
        self.intern(Spelling::Word(word.to_owned()))
    }

    pub fn known_name(&self, word: &str) -> Option<Name> {
        self.names.get(&Spelling::Word(word.to_owned())).copied()
    }

    /// Empty for a name that is not a word.
    pub fn word(&self, name: Name) -> &str {
        if let Spelling::Word(word) = &self.spellings[name] { word } else { "" }
    }

    /// Whether `name` is `word`, or a pattern that `word` fits.
    pub fn may_be(&self, name: Name, word: &str) -> bool {
        match &self.spellings[name] {
            Spelling::Word(own) => own == word,
            Spelling::Containing(part) => word.contains(part),
            Spelling::Unspelt(_) => false,
        }
    }

    pub fn is_pattern(&self, name: Name) -> bool {
        matches!(self.spellings[name], Spelling::Containing(_))
    }

    pub fn traits(&self, name: Name) -> Option<Traits> {
        Traits::of(self.word(name))
    }

    pub fn add(&mut self, var: Var, value: usize) {
        let set = &mut self.sets[var];
        let was_settled = set.seen == set.values.len();
        if var != NOTHING && set.insert(value) && was_settled {
            self.changed.push_back(var);
        }
    }

    /// Lets all that `from` holds, now and later, flow to `to`. Gives the number of steps that this took.
    pub fn link(&mut self, from: Var, to: Var) -> usize {
        self.sets[from].targets.push(to);
        let seen = self.sets[from].seen;
        (0..seen).for_each(|index| self.add(to, self.sets[from].values[index]));
        seen
    }

    pub fn rule(&mut self, subject: Var, action: Action) {
        self.rules.push(Rule { subject, action, at: self.at });
    }

    /// The variable that `action` fills from `subject`.
    pub fn derive(&mut self, subject: Var, action: impl FnOnce(Var) -> Action) -> Var {
        let result = self.var();
        self.rule(subject, action(result));
        result
    }

    pub fn flow(&mut self, from: Var, to: Var) {
        if from != NOTHING && to != NOTHING && from != to {
            self.rule(from, Action::FlowTo(to));
        }
    }

    pub fn union(&mut self, parts: &[Var]) -> Var {
        let mut parts: Vec<Var> = parts.iter().copied().filter(|&part| part != NOTHING).collect();
        parts.dedup();
        if parts.len() < 2 {
            return parts.first().copied().unwrap_or(NOTHING);
        }
        let all = self.var();
        parts.into_iter().for_each(|part| self.flow(part, all));
        all
    }

    pub fn sweep(&mut self, subject: Var, sweep: Sweep) {
        self.rule(subject, Action::Sweep(sweep));
    }

    pub fn read(&mut self, object: Var, key: Key) -> Var {
        self.derive(object, |result| Action::Member(key, Access::Read(result)))
    }

    pub fn load(&mut self, object: Var, name: Name) -> Var {
        self.read(object, Key::Implied(name))
    }

    pub fn load_word(&mut self, object: Var, word: &str) -> Var {
        let name = self.name(word);
        self.load(object, name)
    }

    pub fn store(&mut self, object: Var, name: Name, value: Var) {
        self.rule(object, Action::Member(Key::Implied(name), Access::Write(value)));
    }

    pub fn store_word(&mut self, object: Var, word: &str, value: Var) {
        let name = self.name(word);
        self.store(object, name, value);
    }

    /// As [`Self::store_word`], for a property that is not enumerable.
    pub fn define_word(&mut self, object: Var, word: &str, value: Var) {
        let key = Key::Implied(self.name(word));
        self.rule(object, Action::Member(key, Access::Define(value)));
    }

    pub fn copy_member(&mut self, KeyCopy { from, to, result }: KeyCopy, name: Name) {
        let value = self.derive(from, |value| Action::Keyed(name, Access::Read(value)));
        self.rule(to, Action::Keyed(name, Access::Write(value)));
        self.flow(value, result);
    }

    /// Enters `call`, with a new variable for its result.
    pub fn new_call(&mut self, call: Call) -> (CallId, Var) {
        let result = self.var();
        self.calls.push(Call { result, region: self.at.region, ..call });
        (self.calls.len() - 1, result)
    }

    pub fn call(&mut self, callee: Var, call: Call) -> Var {
        let (call, result) = self.new_call(call);
        self.rule(callee, Action::Call(call));
        result
    }

    pub fn invoke(&mut self, object: Var, word: &str, call: Call) -> Var {
        let (name, (call, result)) = (self.name(word), self.new_call(call));
        self.rule(object, Action::Member(Key::Implied(name), Access::Invoke(call)));
        result
    }

    pub fn frame(&mut self, parameters: usize) -> Frame {
        let parameters = (0..parameters).map(|_| self.var()).collect();
        Frame { this: self.var(), parameters, rest: self.var(), result: self.var() }
    }

    /// Enters a function without rules, and returns it and its value.
    pub fn function(&mut self, function: Function) -> (FunctionId, Var) {
        let id = self.functions.len();
        let (region, value) = (self.region(Some(id)), self.fresh(ValueKind::Function(id)));
        self.functions.push(Function { value, region, ..function });
        (id, value)
    }

    /// Makes `getter` and `setter` the accessors of `key` in `object`.
    pub fn attach_accessors(&mut self, object: Var, key: Key, getter: Var, setter: Var) {
        let heirs = self.derive(object, Action::Heirs);
        let call = Call::on(heirs, Timing::Implicit);
        let got = self.call(getter, call.clone());
        self.rule(object, Action::Member(key, Access::Define(got)));
        self.rule(object, Action::Member(key, Access::Attach(getter, setter)));
        // This also keeps a write that has no setter to go to, and may throw.
        let assigned = self.read(heirs, key);
        self.call(setter, Call { arguments: vec![assigned], ..call });
    }

    pub fn keep_properties(&mut self, reason: Reason) {
        self.keeps_properties.get_or_insert(Blame { reason, at: self.at });
    }

    pub fn give_up(&mut self, reason: Reason) {
        self.defeat.get_or_insert(Blame { reason, at: self.at });
    }
}
