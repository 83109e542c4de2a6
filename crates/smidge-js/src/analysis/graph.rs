//! The program as the analysis sees it: variables that hold sets of abstract values, and rules that watch them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reason;
use super::library::Builtin;
use crate::platform::Traits;

/// A set of values. Numbers, booleans, `null` and `undefined` are not values: they have no properties to rename.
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

/// The variable that stays empty.
pub(crate) const NOTHING: Var = 0;

/// How many arguments a function that only passes them on keeps in their places.
pub(crate) const FORWARDED_PARAMETERS: usize = 8;

/// Every string that is not known better.
pub(crate) const STRING: Value = 0;
/// Every object of the browser, and its strings. It has the listed names, and those that the program adds.
pub(crate) const BROWSER: Value = 1;
pub(crate) const GLOBAL: Value = 2;
/// Parsed JSON, a message, storage: it may have any name, but runs no code.
pub(crate) const DATA: Value = 3;
/// Whatever code that cannot be read has made or has been given.
pub(crate) const FOREIGN: Value = 4;

/// Indices, and every other key that is not the name of any property in the text.
pub(crate) const ELEMENTS: Name = 0;
/// The keys of a `Map`, and what is sent into a generator.
pub(crate) const KEYS: Name = 1;
/// A key about which nothing is known.
pub(crate) const ANY_KEY: Name = 2;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Spelling {
    Unspelt(Name),
    Word(String),
    /// Any key that contains this text.
    Containing(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct At {
    pub script: usize,
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Blame {
    pub reason: Reason,
    pub at: At,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A string or symbol, known by the key that it is.
    Text(Name),
    /// [`BROWSER`], [`GLOBAL`], [`DATA`] or [`FOREIGN`].
    Host,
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
    ErrorPrototype,
    /// That of strings or of functions.
    OtherPrototype,
}

pub(crate) struct Object {
    pub kind: Kind,
    /// Holds slots, not values: all that any code has asked for.
    pub slots: Var,
    /// Holds the slots that are written or defined on the object itself.
    pub own: Var,
    /// Holds the own slots that `for`-`in` lists.
    pub enumerable: Var,
    pub prototypes: Var,
    /// The object and all that inherit from it.
    pub heirs: Var,
}

pub(crate) struct Slot {
    pub object: Value,
    pub name: Name,
    pub values: Var,
    /// The language or the browser provides it.
    pub is_builtin: bool,
    pub is_own: bool,
    pub is_read: bool,
    /// Its object is frozen, so a write may throw.
    pub is_guarded: bool,
    pub first_used: At,
    pub pin: Option<Blame>,
    /// The slots that a read of this one may get its value from, through inheritance or a copy.
    pub sources: Vec<SlotId>,
}

/// How a name is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Bare,
    Quoted,
    /// `{speed}`, which also names a variable.
    Shorthand,
}

pub(crate) struct Site {
    pub name: Name,
    pub script: usize,
    pub range: Range<usize>,
    pub form: Form,
    pub slots: Vec<SlotId>,
    /// The code around it may run.
    pub is_live: bool,
    /// The text to replace, and with what, if nothing reads the property.
    pub removal: Option<(Range<usize>, &'static str)>,
    pub is_accessor: bool,
}

/// Where a function takes its arguments and leaves its result.
#[derive(Debug, Clone, Default)]
pub(crate) struct Frame {
    pub this: Var,
    pub parameters: Vec<Var>,
    /// The arguments after the parameters.
    pub rest: Var,
    pub result: Var,
}

#[derive(Default)]
pub(crate) struct Function {
    pub frame: Frame,
    /// They come into force with the first call.
    pub rules: Vec<Rule>,
    /// They come into force with the first `new`.
    pub rules_for_new: Vec<Rule>,
    pub is_live: bool,
    pub is_sloppy: bool,
    pub is_class: bool,
    pub is_constructor: bool,
    pub instance: Option<Value>,
    pub script: usize,
    pub range: Range<usize>,
    /// The text to replace, and with what, if it is never called.
    pub body: Option<(Range<usize>, &'static str)>,
    /// The key that gives it its `name`.
    pub named_by: Option<SiteId>,
    pub name_is_read: Option<At>,
    pub becomes_text: Option<At>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    /// `None` in a plain call, and where the receiver is bound one value at a time.
    pub this: Option<Var>,
    pub arguments: Vec<Var>,
    /// Any number of further arguments.
    pub spread: Var,
    pub result: Var,
    pub is_new: bool,
    /// The call in the text that this one stems from. A built-in function is modelled afresh for each.
    pub origin: CallId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Read(Var),
    Write(Var),
    /// Writes a property that is not enumerable.
    Define(Var),
    Invoke(CallId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Written(SiteId),
    /// A name that the language or a built-in function uses, and that must therefore stay.
    Implied(Name),
    Computed(Var),
}

/// Something that is done to all properties of an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sweep {
    /// The browser reads the names that it knows, and calls functions.
    Lend,
    /// Unknown code does anything.
    Expose,
    Freeze,
    Pin(Reason),
    Keys(Var, Reason),
    /// Also those that are not enumerable.
    AllKeys(Var),
    Values(Var),
    CopyTo(Value),
    ReadMatching(Name, Var),
    WriteMatching(Name, Var),
}

/// What happens for each value of the variable that a rule watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    FlowTo(Var),
    Member(Key, Access),
    /// The value is a key of the objects in this variable.
    KeyOf(Var, Access),
    /// A member whose name was a value.
    Keyed(Name, Access),
    Call(CallId),
    CallOn(CallId, Value),
    Sweep(Sweep),
    /// The value is a slot.
    EachSlot(Sweep),
    /// The value is a prototype of this slot's object.
    Provide(SlotId),
    InheritFrom(Var),
    PrototypeOf(Value),
    Prototypes(Var),
    Heirs(Var),
    CopyFrom(Var),
    Iterate(Var),
    /// What an array pattern gets in this place.
    Item(usize, Var),
    /// `list[2]`
    Index(usize, Var),
    /// The elements of an array, or any other value itself.
    Flatten(Var),
    Await(Var),
    /// The value becomes text; the variable gets a string.
    Stringify(Var),
    /// The left side of `&&`, of which only an empty string gets through.
    Falsy(Var),
    /// The value is a function that is called with the browser's arguments. Other values are left alone.
    CallBack,
    LendUnlessFunction,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub subject: Var,
    pub action: Action,
    pub at: At,
}

/// A short array literal. Its elements are told apart unless something writes to it or moves them.
pub(crate) struct Tuple {
    pub places: Vec<Var>,
    /// What the literal itself stores in the array.
    pub all: Var,
}

/// A getter or setter, which runs only if its property is used.
pub(crate) struct Accessor {
    pub site: SiteId,
    pub rules: Vec<Rule>,
}

#[derive(Default)]
pub(crate) struct Set {
    /// In the order of arrival.
    pub values: Vec<usize>,
    pub sorted: Vec<usize>,
    /// How many of the values the watchers have seen.
    pub seen: usize,
    pub watchers: Vec<(Action, At)>,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub sets: Vec<Set>,
    pub objects: Vec<Object>,
    pub slots: Vec<Slot>,
    pub sites: Vec<Site>,
    pub calls: Vec<Call>,
    pub functions: Vec<Function>,
    pub accessors: Vec<Accessor>,
    pub tuples: FxHashMap<Value, Tuple>,
    pub spellings: Vec<Spelling>,
    names: FxHashMap<Spelling, Name>,
    constants: FxHashMap<Kind, Value>,
    holders: FxHashMap<Value, Var>,
    /// Rules that are yet to come into force, or to be given to their function.
    pub rules: Vec<Rule>,
    /// Variables with values that their watchers have not seen.
    pub changed: Vec<Var>,
    /// The place that new rules and pins are blamed on.
    pub at: At,
    /// Why nothing can be known about the program.
    pub defeat: Option<Blame>,
    /// Names that the text gives a value anywhere.
    pub defined: FxHashSet<Name>,
    /// The names of the variables that are used inside `with`.
    pub used_in_with: FxHashSet<Name>,
    /// What the program adds to `Array.prototype` and its kin.
    pub extensions: FxHashMap<Name, Var>,
    pub thrown: Var,
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self::default();
        graph.var();
        graph.thrown = graph.var();
        for spelling in [Spelling::Unspelt(ELEMENTS), Spelling::Unspelt(KEYS), Spelling::Containing(String::new())] {
            graph.intern(spelling);
        }
        graph.constant(Kind::Text(ANY_KEY));
        for _ in [BROWSER, GLOBAL, DATA, FOREIGN] {
            graph.object(Kind::Host);
        }
        graph.add(graph.thrown, BROWSER);
        // The origin of the calls that the language makes by itself.
        graph.new_call(Call::default());
        graph
    }

    pub fn var(&mut self) -> Var {
        self.sets.push(Set::default());
        self.sets.len() - 1
    }

    pub fn object(&mut self, kind: Kind) -> Value {
        let [slots, own, enumerable, prototypes, heirs] = [(); 5].map(|()| self.var());
        self.objects.push(Object { kind, slots, own, enumerable, prototypes, heirs });
        self.add(heirs, self.objects.len() - 1);
        self.objects.len() - 1
    }

    /// The one value of this kind.
    pub fn constant(&mut self, kind: Kind) -> Value {
        if let Some(&value) = self.constants.get(&kind) {
            return value;
        }
        let value = self.object(kind);
        self.constants.insert(kind, value);
        value
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.constants.get(&self.objects[value].kind) == Some(&value)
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

    pub fn fresh(&mut self, kind: Kind) -> Var {
        let object = self.object(kind);
        self.just(object)
    }

    /// A new collection of `elements`.
    pub fn collection(&mut self, kind: Kind, elements: Var) -> Var {
        let collection = self.fresh(kind);
        self.store(collection, ELEMENTS, elements);
        collection
    }

    pub fn tuple(&mut self, items: &[Var]) -> Var {
        let places: Vec<Var> = items.iter().map(|&item| self.derive(item, Action::FlowTo)).collect();
        let (all, object) = (self.union(&places), self.object(Kind::List));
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

    pub fn traits(&self, name: Name) -> Option<Traits> {
        Traits::of(self.word(name))
    }

    pub fn add(&mut self, var: Var, value: usize) {
        let set = &mut self.sets[var];
        if var != NOTHING
            && let Err(place) = set.sorted.binary_search(&value)
        {
            if set.seen == set.values.len() {
                self.changed.push(var);
            }
            set.sorted.insert(place, value);
            set.values.push(value);
        }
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
        let parts: Vec<Var> = parts.iter().copied().filter(|&part| part != NOTHING).collect();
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

    /// Enters `call`, with a new variable for its result.
    pub fn new_call(&mut self, call: Call) -> (CallId, Var) {
        let result = self.var();
        self.calls.push(Call { result, ..call });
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

    pub fn function(&mut self, function: Function) -> Var {
        self.functions.push(function);
        self.fresh(Kind::Function(self.functions.len() - 1))
    }

    /// Makes `getter` and `setter` the accessors of `key` in `object`.
    pub fn attach_accessors(&mut self, object: Var, key: Key, getter: Var, setter: Var) {
        let heirs = self.derive(object, Action::Heirs);
        let got = self.call(getter, Call { this: Some(heirs), ..Call::default() });
        self.rule(object, Action::Member(key, Access::Define(got)));
        // This also keeps a write that has no setter to go to, and may throw.
        let assigned = self.read(heirs, key);
        self.call(setter, Call { this: Some(heirs), arguments: vec![assigned], ..Call::default() });
    }

    pub fn give_up(&mut self, reason: Reason) {
        self.defeat.get_or_insert(Blame { reason, at: self.at });
    }
}
