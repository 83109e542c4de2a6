//! What each built-in function does with objects, written in the same rules as the program's own code.

use super::Reason;
use super::graph::*;
use super::library::Builtin;
use crate::platform::Traits;

pub(crate) struct Model<'a> {
    pub graph: &'a mut Graph,
    pub frame: &'a Frame,
    pub origin: CallId,
    /// The number of arguments, if it is known.
    pub given: Option<usize>,
    pub platform_objects: Var,
    pub anything: Var,
}

impl Graph {
    /// The `resolve` and `reject` functions of a promise that settles with `outcome`.
    pub fn resolvers(&mut self, outcome: Var) -> [Var; 2] {
        let (resolve, reject) = (self.frame(1), self.frame(1));
        self.rule(resolve.parameters[0], Action::Await(outcome));
        self.flow(reject.parameters[0], self.thrown);
        [resolve, reject].map(|frame| self.function(Function { frame, ..Function::default() }))
    }

    /// Lists the keys of `root` and of all that it holds, and returns all of those objects.
    pub fn serialise(&mut self, root: Var, reason: Reason) -> Var {
        let all = self.derive(root, Action::FlowTo);
        self.sweep(all, Sweep::Keys(NOTHING, reason));
        self.sweep(all, Sweep::Values(all));
        all
    }

    pub fn promise(&mut self, value: Var) -> Var {
        let outcome = self.derive(value, Action::Await);
        self.collection(Kind::Promise, outcome)
    }
}

impl Model<'_> {
    /// Adds the rules of `builtin`, and returns its result.
    pub fn of(&mut self, builtin: Builtin) -> Var {
        let (this, [first, second, third]) = (self.frame.this, [0, 1, 2].map(|place| self.frame.parameters[place]));
        let string = self.graph.just(STRING);
        match builtin {
            Builtin::Browser(traits) => self.of_browser(traits),
            Builtin::Inert | Builtin::Number | Builtin::Json | Builtin::Math | Builtin::Console => NOTHING,
            Builtin::GivesString => string,
            Builtin::Symbol | Builtin::GivesSymbol => {
                let symbol = self.graph.constant(Kind::Text(ELEMENTS));
                self.graph.just(symbol)
            }
            Builtin::GivesData => self.graph.just(DATA),
            Builtin::GivesThis => this,
            Builtin::String | Builtin::Raw | Builtin::Blob | Builtin::Function => {
                let all = self.arguments_from(0);
                self.graph.rule(all, Action::Stringify(NOTHING));
                match builtin {
                    Builtin::Raw => drop(self.graph.load_word(first, "raw")),
                    Builtin::Blob => return self.of_browser(Traits::of("Blob").unwrap_or(Traits::ANY_FUNCTION)),
                    Builtin::Function => return self.graph.just(FOREIGN),
                    _ => {}
                }
                string
            }
            Builtin::Split => self.graph.collection(Kind::List, string),
            Builtin::Replace => {
                let groups = self.graph.just(DATA);
                let call = Call { arguments: vec![string], spread: groups, origin: self.origin, ..Call::default() };
                self.graph.call(second, call);
                string
            }
            Builtin::Error => {
                let cause = self.graph.load_word(second, "cause");
                let (error, prototype) = (self.graph.fresh(Kind::Instance), self.graph.constant(Kind::ErrorPrototype));
                let prototype = self.graph.just(prototype);
                self.graph.rule(error, Action::InheritFrom(prototype));
                let key = Key::Implied(self.graph.name("cause"));
                self.graph.rule(error, Action::Member(key, Access::Define(cause)));
                error
            }
            Builtin::Timer => {
                let this = Some(self.graph.just(GLOBAL));
                self.graph.call(first, Call { this, ..self.passing_on(2) });
                NOTHING
            }
            Builtin::Log | Builtin::Assert => {
                let shown = self.arguments_from(usize::from(builtin == Builtin::Assert));
                self.graph.serialise(shown, Reason::Logged);
                NOTHING
            }
            Builtin::Clone => {
                self.graph.serialise(first, Reason::Serialised);
                let options = self.arguments_from(1);
                self.graph.sweep(options, Sweep::Lend);
                self.graph.just(DATA)
            }
            Builtin::Parse => {
                let data = self.graph.just(DATA);
                let revived = self.call(second, Some(data), &[string, data]);
                self.graph.store(data, ANY_KEY, revived);
                self.graph.union(&[data, revived])
            }
            Builtin::Stringify => {
                let all = self.graph.serialise(first, Reason::Serialised);
                let converted = self.graph.invoke(all, "toJSON", self.passing(None, &[string]));
                let replaced = self.call(second, Some(all), &[string, all]);
                self.graph.flow(converted, all);
                self.graph.flow(replaced, all);
                let allowed = self.graph.load(second, ELEMENTS);
                self.graph.rule(all, Action::Member(Key::Computed(allowed), Access::Read(all)));
                string
            }
            Builtin::Call => self.graph.call(this, Call { this: Some(first), ..self.passing_on(1) }),
            Builtin::Apply => {
                let spread = self.elements(second);
                self.graph.call(this, Call { spread, ..self.passing(Some(first), &[]) })
            }
            Builtin::Bind => self.bind(),
            Builtin::HasOwnProperty | Builtin::HasOwn => {
                let (object, key) = if builtin == Builtin::HasOwn { (first, second) } else { (this, first) };
                self.graph.read(object, Key::Computed(key));
                NOTHING
            }
            Builtin::Promise => {
                let outcome = self.graph.var();
                let resolvers = self.graph.resolvers(outcome);
                self.call(first, None, &resolvers);
                self.graph.collection(Kind::Promise, outcome)
            }
            Builtin::Then => {
                let outcome = self.graph.derive(this, Action::Await);
                let fulfilled = self.call(first, None, &[outcome]);
                let rejected = self.call(second, None, &[self.graph.thrown]);
                // If the first argument is not a function, the outcome is passed on.
                let all = self.graph.union(&[fulfilled, rejected, outcome]);
                self.graph.promise(all)
            }
            Builtin::Catch => {
                let handled = self.call(first, None, &[self.graph.thrown]);
                let all = self.graph.union(&[handled, this]);
                self.graph.promise(all)
            }
            Builtin::Resolve => self.graph.promise(first),
            Builtin::Reject => {
                self.graph.flow(first, self.graph.thrown);
                self.graph.promise(NOTHING)
            }
            Builtin::All | Builtin::Race => {
                let items = self.graph.derive(first, Action::Iterate);
                let outcomes = self.graph.derive(items, Action::Await);
                let list = self.graph.collection(Kind::List, outcomes);
                self.graph.promise(if builtin == Builtin::All { list } else { outcomes })
            }
            Builtin::DefineProperty => {
                let key = Key::Computed(second);
                let [value, getter, setter, ..] = ["value", "get", "set", "enumerable", "writable", "configurable"]
                    .map(|word| self.graph.load_word(third, word));
                self.graph.rule(first, Action::Member(key, Access::Write(value)));
                self.graph.attach_accessors(first, key, getter, setter);
                first
            }
            Builtin::DefineAccessor => {
                self.graph.rule(this, Action::Member(Key::Computed(first), Access::Write(NOTHING)));
                self.graph.attach_accessors(this, Key::Computed(first), second, second);
                NOTHING
            }
            _ => self.of_object(builtin).unwrap_or_else(|| self.of_collection(builtin)),
        }
    }

    fn of_browser(&mut self, traits: Traits) -> Var {
        let all = self.arguments_from(0);
        if traits.has(Traits::TAKES_OPTIONS) {
            self.graph.sweep(all, Sweep::Lend);
        }
        if traits.has(Traits::TAKES_ANYTHING) {
            self.graph.sweep(all, Sweep::Expose);
        }
        if traits.has(Traits::KEEPS_ANYTHING) {
            self.graph.flow(all, self.anything);
        }
        let results = [
            (Traits::GIVES_STRING, self.graph.just(STRING)),
            (Traits::GIVES_OBJECT, self.platform_objects),
            (Traits::GIVES_DATA, self.anything),
        ];
        self.graph.union(&results.map(|(sort, result)| if traits.has(sort) { result } else { NOTHING }))
    }

    /// The functions of `Object`.
    fn of_object(&mut self, builtin: Builtin) -> Option<Var> {
        let [first, second] = [0, 1].map(|place| self.frame.parameters[place]);
        Some(match builtin {
            Builtin::Object => {
                let made = self.graph.fresh(Kind::Literal);
                self.graph.union(&[made, first])
            }
            Builtin::Keys | Builtin::AllKeys | Builtin::Values | Builtin::Entries => {
                let items = self.graph.var();
                if builtin == Builtin::AllKeys {
                    self.graph.sweep(first, Sweep::AllKeys(items));
                }
                if matches!(builtin, Builtin::Keys | Builtin::Entries) {
                    self.graph.sweep(first, Sweep::Keys(items, Reason::Listed));
                }
                if matches!(builtin, Builtin::Values | Builtin::Entries) {
                    self.graph.sweep(first, Sweep::Values(items));
                }
                let list = self.graph.collection(Kind::List, items);
                if builtin == Builtin::Entries { self.graph.collection(Kind::List, list) } else { list }
            }
            Builtin::FromEntries => {
                let (object, parts) = (self.graph.fresh(Kind::Literal), self.parts_of_pairs(first));
                self.graph.rule(object, Action::Member(Key::Computed(parts), Access::Write(parts)));
                object
            }
            Builtin::Assign => {
                let sources = self.arguments_from(1);
                self.graph.rule(first, Action::CopyFrom(sources));
                first
            }
            Builtin::Create => {
                let object = self.graph.fresh(Kind::Instance);
                self.graph.rule(object, Action::InheritFrom(first));
                if self.given != Some(1) {
                    self.graph.sweep(object, Sweep::Expose);
                    self.graph.sweep(second, Sweep::Expose);
                }
                object
            }
            Builtin::Freeze => {
                self.graph.sweep(first, Sweep::Freeze);
                first
            }
            Builtin::GetPrototype => self.graph.derive(first, Action::Prototypes),
            Builtin::SetPrototype => {
                self.graph.rule(first, Action::InheritFrom(second));
                first
            }
            _ => return None,
        })
    }

    /// The constructors and methods of arrays, maps, sets and iterators.
    fn of_collection(&mut self, builtin: Builtin) -> Var {
        let (this, [first, second, third]) = (self.frame.this, [0, 1, 2].map(|place| self.frame.parameters[place]));
        let elements = self.elements(this);
        if matches!(builtin, Builtin::Shift | Builtin::Sort | Builtin::Reverse) {
            // The elements change places.
            self.graph.store(this, ELEMENTS, NOTHING);
        }
        match builtin {
            Builtin::Array | Builtin::Of => {
                let all = self.arguments_from(0);
                self.graph.collection(Kind::List, all)
            }
            Builtin::TypedArray => {
                self.items(first);
                self.graph.fresh(Kind::List)
            }
            Builtin::Map => {
                let parts = self.parts_of_pairs(first);
                let map = self.graph.collection(Kind::Map, parts);
                self.graph.store(map, KEYS, parts);
                map
            }
            Builtin::Set => {
                let items = self.graph.derive(first, Action::Iterate);
                let set = self.graph.collection(Kind::Set, items);
                self.graph.store(set, KEYS, items);
                set
            }
            Builtin::From => {
                let items = self.items(first);
                let mapped = self.call(second, Some(third), &[items]);
                let all = self.graph.union(&[items, mapped]);
                self.graph.collection(Kind::List, all)
            }
            Builtin::Push | Builtin::Splice => {
                let added = self.arguments_from(if builtin == Builtin::Push { 0 } else { 2 });
                self.graph.store(this, ELEMENTS, added);
                if builtin == Builtin::Push { NOTHING } else { self.graph.collection(Kind::List, elements) }
            }
            Builtin::Fill | Builtin::With => {
                self.graph.store(this, ELEMENTS, if builtin == Builtin::Fill { first } else { second });
                this
            }
            Builtin::Pick | Builtin::Shift | Builtin::MapGet => elements,
            Builtin::Search => {
                self.elements(first);
                NOTHING
            }
            Builtin::Slice => self.graph.collection(Kind::List, elements),
            Builtin::Reverse => this,
            Builtin::Concat | Builtin::Flat => {
                let added = self.arguments_from(0);
                let all = self.graph.var();
                self.graph.flow(elements, all);
                self.graph.rule(if builtin == Builtin::Flat { all } else { added }, Action::Flatten(all));
                self.graph.collection(Kind::List, all)
            }
            Builtin::Join => {
                self.graph.rule(this, Action::Stringify(NOTHING));
                // `toLocaleString` takes options.
                self.graph.sweep(second, Sweep::Lend);
                self.graph.just(STRING)
            }
            Builtin::Sort => {
                self.call(first, None, &[elements, elements]);
                this
            }
            Builtin::Visit | Builtin::Find | Builtin::Filter | Builtin::Transform | Builtin::FlatMap => {
                let results = self.call(first, Some(second), &[elements, NOTHING, this]);
                match builtin {
                    Builtin::Visit => NOTHING,
                    Builtin::Find => elements,
                    Builtin::Filter => self.graph.collection(Kind::List, elements),
                    Builtin::Transform => self.graph.collection(Kind::List, results),
                    _ => {
                        let flat = self.graph.derive(results, Action::Flatten);
                        self.graph.collection(Kind::List, flat)
                    }
                }
            }
            Builtin::Reduce => {
                let total = self.graph.var();
                let result = self.call(first, None, &[total, elements, NOTHING, this]);
                let start = if self.given == Some(2) { NOTHING } else { elements };
                [result, second, start].into_iter().for_each(|part| self.graph.flow(part, total));
                total
            }
            Builtin::IterateKeys => self.graph.fresh(Kind::Iterator),
            Builtin::IterateValues => self.graph.collection(Kind::Iterator, elements),
            Builtin::MapKeys => {
                let keys = self.graph.load(this, KEYS);
                self.graph.collection(Kind::Iterator, keys)
            }
            Builtin::IterateEntries => {
                let keys = self.graph.load(this, KEYS);
                let both = self.graph.union(&[keys, elements]);
                let pair = self.graph.collection(Kind::List, both);
                self.graph.collection(Kind::Iterator, pair)
            }
            Builtin::Next => {
                self.graph.store(this, KEYS, first);
                self.graph.flow(first, self.graph.thrown);
                let (step, value) = (self.graph.fresh(Kind::Literal), self.graph.union(&[elements, first]));
                self.graph.store_word(step, "value", value);
                self.graph.store_word(step, "done", NOTHING);
                let later = self.graph.promise(step);
                self.graph.union(&[step, later])
            }
            Builtin::MapSet | Builtin::SetAdd => {
                self.graph.store(this, KEYS, first);
                self.graph.store(this, ELEMENTS, if builtin == Builtin::MapSet { second } else { first });
                this
            }
            Builtin::MapVisit => {
                let keys = self.graph.load(this, KEYS);
                self.call(first, Some(second), &[elements, keys, this]);
                NOTHING
            }
            _ => self.graph.just(FOREIGN),
        }
    }

    fn bind(&mut self) -> Var {
        let frame = self.graph.frame(FORWARDED_PARAMETERS);
        let mut call = Call { this: Some(self.frame.parameters[0]), ..self.passing_on(1) };
        match self.given {
            Some(given) => {
                call.arguments.truncate(given.saturating_sub(1));
                call.arguments.extend(&frame.parameters);
                call.spread = frame.rest;
            }
            None => {
                let all = [&call.arguments[..], &frame.parameters, &[frame.rest, call.spread]].concat();
                (call.arguments, call.spread) = (Vec::new(), self.graph.union(&all));
            }
        }
        let outer = std::mem::take(&mut self.graph.rules);
        let result = self.graph.call(self.frame.this, call.clone());
        self.graph.flow(result, frame.result);
        let rules = std::mem::take(&mut self.graph.rules);
        let made = self.graph.call(self.frame.this, Call { is_new: true, this: None, ..call });
        self.graph.flow(made, frame.result);
        let rules_for_new = std::mem::replace(&mut self.graph.rules, outer);
        self.graph.function(Function { frame, rules, rules_for_new, ..Function::default() })
    }

    /// The elements of an array, or of an object with a `length`.
    fn elements(&mut self, list: Var) -> Var {
        self.graph.load_word(list, "length");
        self.graph.load(list, ELEMENTS)
    }

    fn items(&mut self, iterable_or_list: Var) -> Var {
        let items = self.elements(iterable_or_list);
        self.graph.rule(iterable_or_list, Action::Iterate(items));
        items
    }

    /// The keys and values in a list of pairs.
    fn parts_of_pairs(&mut self, pairs: Var) -> Var {
        let pairs = self.graph.derive(pairs, Action::Iterate);
        self.graph.load(pairs, ELEMENTS)
    }

    fn arguments_from(&mut self, place: usize) -> Var {
        self.graph.union(&[&self.frame.parameters[place..], &[self.frame.rest]].concat())
    }

    fn passing(&self, this: Option<Var>, arguments: &[Var]) -> Call {
        Call { this, arguments: arguments.to_vec(), origin: self.origin, ..Call::default() }
    }

    /// A call with the arguments from `place` on.
    fn passing_on(&self, place: usize) -> Call {
        Call { spread: self.frame.rest, ..self.passing(None, &self.frame.parameters[place..]) }
    }

    fn call(&mut self, callee: Var, this: Option<Var>, arguments: &[Var]) -> Var {
        self.graph.call(callee, self.passing(this, arguments))
    }
}
