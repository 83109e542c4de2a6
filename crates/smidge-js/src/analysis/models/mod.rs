//! What each built-in function does with objects, written in the same rules as the program's own code.

mod browser;
mod collections;

use super::Reason;
use super::graph::*;
use crate::platform::{Builtin, Class, Sink};

pub(crate) struct Model<'a> {
    pub graph: &'a mut Graph,
    pub frame: &'a Frame,
    pub origin: CallId,
    /// The number of arguments, if it is known.
    pub given: Option<usize>,
    pub is_new: bool,
    /// Which of the first arguments are shown not to be `null` or `undefined`.
    pub has_argument: [bool; 3],
    pub platform_objects: Var,
    pub anything: Var,
    pub has_libraries: bool,
}

impl Graph {
    /// The `resolve` and `reject` functions of a promise that settles with `outcome`.
    pub fn resolvers(&mut self, outcome: Var) -> [Var; 2] {
        let (resolve, reject) = (self.frame(1), self.frame(1));
        self.rule(resolve.parameters[0], Action::Await(outcome));
        self.flow(reject.parameters[0], self.thrown);
        [resolve, reject].map(|frame| {
            let (id, function) = self.function(Function { frame, ..Function::default() });
            self.regions[self.functions[id].region].queues_microtask = Some(self.at);
            function
        })
    }

    pub fn promise(&mut self, value: Var) -> Var {
        let outcome = self.derive(value, Action::Await);
        self.collection(ValueKind::Promise, outcome)
    }
}

impl Model<'_> {
    /// Adds the rules of `builtin`, and returns its result.
    pub fn of(&mut self, builtin: Builtin) -> Var {
        let result = self.of_unboxed(builtin);
        if !(self.is_new && matches!(builtin, Builtin::String | Builtin::Number)) {
            return result;
        }
        // Unlike the primitive in it, such an object keeps the properties that it is given.
        let boxed = self.graph.fresh(ValueKind::Literal);
        self.graph.union(&[result, boxed])
    }

    fn of_unboxed(&mut self, builtin: Builtin) -> Var {
        let (this, [first, second, third]) = (self.frame.this, [0, 1, 2].map(|place| self.frame.parameters[place]));
        let (string, number) = (self.graph.just(STRING), self.graph.just(NUMBER));
        let all = self.arguments_from(0);
        if !builtin.accounts_for_strings() {
            self.graph.use_as(all, Sink::Stored);
        }
        if matches!(
            builtin,
            Builtin::GivesString
                | Builtin::GivesData
                | Builtin::MatchAll
                | Builtin::Split
                | Builtin::IterateLetters
                | Builtin::Replace
        ) {
            self.graph.use_as(this, Sink::Stored);
        }
        match builtin {
            Builtin::Inert | Builtin::Number => {
                self.graph.use_as(all, Sink::Inspected);
                self.graph.use_as(this, Sink::Inspected);
                number
            }
            Builtin::IsArray
            | Builtin::Random
            | Builtin::Json
            | Builtin::Reflect
            | Builtin::Math
            | Builtin::Console => number,
            Builtin::GivesString => string,
            Builtin::GivesDigits => {
                let digits = self.graph.constant(ValueKind::Text(DIGITS));
                self.graph.just(digits)
            }
            Builtin::Symbol | Builtin::GivesSymbol => {
                let symbol = self.graph.named_text(Text::Symbol, ELEMENTS);
                self.graph.just(symbol)
            }
            Builtin::GivesData => self.graph.just(DATA),
            Builtin::MatchAll => {
                let data = self.graph.just(DATA);
                self.graph.collection(ValueKind::Iterator, data)
            }
            Builtin::Trim => self.text(this, Shape::Trimmed),
            Builtin::String | Builtin::ToString => {
                // `toLocaleString` takes options.
                self.graph.sweep(second, Sweep::Lend);
                let value = if builtin == Builtin::String { first } else { this };
                let text = self.graph.compose(&["", ""], &[value], Shape::Row);
                let result = self.graph.derive(value, |result| Action::ToString(text, result));
                // `null` and `undefined` have texts too.
                let digits = self.graph.constant(ValueKind::Text(DIGITS));
                self.graph.add(result, digits);
                result
            }
            Builtin::Raw => {
                let (raw, holes) = (self.graph.load_word(first, "raw"), self.arguments_from(1));
                let parts = [self.elements(raw), holes];
                let parts = self.graph.union(&parts);
                self.text(parts, Shape::Repeated)
            }
            Builtin::Eval | Builtin::Function => {
                self.graph.use_as(all, Sink::Code);
                self.graph.just(FOREIGN)
            }
            Builtin::GivesThis => this,
            Builtin::Split => self.graph.list(string),
            Builtin::IterateLetters => self.graph.collection(ValueKind::Iterator, string),
            Builtin::Replace => {
                let groups = self.graph.just(DATA);
                let replacement = self.graph.call(second, Call { spread: groups, ..self.passing(&[string]) });
                self.graph.use_as(replacement, Sink::Stored);
                string
            }
            Builtin::Error => {
                self.graph.use_as(first, Sink::Message);
                let cause = self.graph.load_word(second, "cause");
                let (error, prototype) = (self.graph.fresh(ValueKind::Instance), self.graph.prototype(Class::Error));
                let prototype = self.graph.just(prototype);
                self.graph.rule(error, Action::InheritFrom(prototype));
                // A clone has it too.
                self.graph.store_word(error, "cause", cause);
                error
            }
            Builtin::Timer => {
                self.graph.use_as(first, Sink::Handler);
                let this = Some(self.graph.just(GLOBAL));
                self.graph.call(first, Call { this, has_this: true, timing: Timing::Later, ..self.passing_on(2) });
                number
            }
            Builtin::Log => {
                self.graph.sweep(all, Sweep::Serialise(Reason::Logged));
                NOTHING
            }
            Builtin::Warn | Builtin::Assert => {
                let shown = self.arguments_from(usize::from(builtin == Builtin::Assert));
                self.graph.use_as(shown, Sink::Message);
                let objects = self.graph.derive(shown, Action::Objects);
                self.graph.sweep(objects, Sweep::Serialise(Reason::Logged));
                NOTHING
            }
            Builtin::Clone => {
                self.graph.sweep(first, Sweep::Serialise(Reason::Serialised));
                let options = self.arguments_from(1);
                self.graph.sweep(options, Sweep::Lend);
                self.graph.just(DATA)
            }
            Builtin::Parse => {
                let data = self.graph.just(DATA);
                let revived = self.call_on(second, data, &[string, data, data]);
                // A reviver is shown every key and value.
                let shown = if self.given == Some(1) { NOTHING } else { data };
                self.graph.sweep(shown, Sweep::Serialise(Reason::Serialised));
                self.graph.store(data, ANY_KEY, revived);
                self.graph.union(&[data, revived])
            }
            Builtin::Stringify => {
                let all = self.graph.derive(first, Action::FlowTo);
                self.graph.sweep(all, Sweep::Keys(NOTHING, Reason::Serialised));
                self.graph.sweep(all, Sweep::Values(all));
                let converted = self.graph.invoke(all, "toJSON", self.passing(&[string]));
                let replaced = self.call_on(second, all, &[string, all]);
                self.graph.flow(converted, all);
                self.graph.flow(replaced, all);
                let allowed = self.graph.load(second, ELEMENTS);
                self.graph.rule(all, Action::Member(Key::Computed(allowed), Access::Read(all)));
                string
            }
            Builtin::Call => self.graph.call(this, self.with_this_from(0, self.passing_on(1))),
            Builtin::Apply => {
                let spread = self.elements(second);
                self.graph.call(this, self.with_this_from(0, Call { spread, ..self.passing(&[]) }))
            }
            Builtin::ReflectApply => {
                let spread = self.elements(third);
                self.graph.call(first, self.with_this_from(1, Call { spread, ..self.passing(&[]) }))
            }
            Builtin::ReflectGet | Builtin::ReflectSet => self.reflect(builtin == Builtin::ReflectSet),
            Builtin::Bind => self.bind(),
            Builtin::HasOwnProperty | Builtin::HasOwn => {
                let (object, key) = if builtin == Builtin::HasOwn { (first, second) } else { (this, first) };
                self.graph.read(object, Key::Computed(key));
                number
            }
            Builtin::Promise => {
                let outcome = self.graph.var();
                let resolvers = self.graph.resolvers(outcome);
                self.settle_with(first, &resolvers);
                self.graph.collection(ValueKind::Promise, outcome)
            }
            Builtin::Then => {
                let outcome = self.graph.derive(this, Action::Await);
                let fulfilled = self.settle_with(first, &[outcome]);
                let rejected = self.settle_with(second, &[self.graph.thrown]);
                // If the first argument is not a function, the outcome is passed on.
                let all = self.graph.union(&[fulfilled, rejected, outcome]);
                self.graph.promise(all)
            }
            Builtin::Catch => {
                let handled = self.settle_with(first, &[self.graph.thrown]);
                let all = self.graph.union(&[handled, this]);
                self.graph.promise(all)
            }
            Builtin::Resolve => {
                let all = [self.graph.promise(first), self.graph.derive(first, Action::Promises)];
                self.graph.union(&all)
            }
            Builtin::Reject => {
                self.graph.flow(first, self.graph.thrown);
                self.graph.promise(NOTHING)
            }
            Builtin::All | Builtin::Race => {
                let items = self.graph.derive(first, Action::Iterate);
                let outcomes = self.graph.derive(items, Action::Await);
                let list = self.graph.list(outcomes);
                if builtin == Builtin::Race {
                    // `any` rejects with a list of all the errors.
                    let (error, errors) = (self.graph.fresh(ValueKind::Literal), self.graph.list(self.graph.thrown));
                    self.graph.store_word(error, "errors", errors);
                    self.graph.flow(error, self.graph.thrown);
                }
                self.graph.promise(if builtin == Builtin::All { list } else { outcomes })
            }
            Builtin::DefineProperty => {
                let key = Key::Computed(second);
                let [value, getter, setter, ..] = ["value", "get", "set", "enumerable", "writable", "configurable"]
                    .map(|word| self.graph.load_word(third, word));
                self.graph.rule(first, Action::Member(key, Access::Write(value)));
                self.graph.attach_accessors(first, key, getter, setter);
                self.graph.sweep(first, Sweep::Freeze);
                first
            }
            Builtin::DefineAccessor => {
                self.graph.rule(this, Action::Member(Key::Computed(first), Access::Write(NOTHING)));
                self.graph.attach_accessors(this, Key::Computed(first), second, second);
                NOTHING
            }
            _ => (self.of_browser(builtin).or_else(|| self.of_object(builtin)))
                .unwrap_or_else(|| self.of_collection(builtin)),
        }
    }

    fn reflect(&mut self, is_write: bool) -> Var {
        let [object, key, value] = [0, 1, 2].map(|place| self.frame.parameters[place]);
        // A last argument may stand in for the object, in its accessors.
        let usual = 2 + usize::from(is_write);
        if self.given != Some(usual) {
            let receiver = self.arguments_from(usual);
            let both = self.graph.union(&[object, receiver, value]);
            self.graph.sweep(both, Sweep::Expose);
        }
        if !is_write {
            return self.graph.read(object, Key::Computed(key));
        }
        self.graph.rule(object, Action::Member(Key::Computed(key), Access::Write(value)));
        self.graph.just(NUMBER)
    }

    /// The functions of `Object`.
    fn of_object(&mut self, builtin: Builtin) -> Option<Var> {
        let [first, second] = [0, 1].map(|place| self.frame.parameters[place]);
        Some(match builtin {
            Builtin::Object => {
                let made = self.graph.fresh(ValueKind::Literal);
                self.graph.union(&[made, first])
            }
            Builtin::Keys | Builtin::AllKeys | Builtin::Values | Builtin::Entries => {
                let (keys, values) = (self.graph.var(), self.graph.var());
                if builtin == Builtin::AllKeys {
                    self.graph.sweep(first, Sweep::AllKeys(keys));
                }
                if matches!(builtin, Builtin::Keys | Builtin::Entries) {
                    self.graph.sweep(first, Sweep::Keys(keys, Reason::Listed));
                }
                if matches!(builtin, Builtin::Values | Builtin::Entries) {
                    self.graph.sweep(first, Sweep::Values(values));
                }
                let items = match builtin {
                    Builtin::Entries => self.graph.tuple(&[keys, values]),
                    Builtin::Values => values,
                    _ => keys,
                };
                self.graph.list(items)
            }
            Builtin::FromEntries => {
                let (object, [keys, values]) = (self.graph.fresh(ValueKind::Literal), self.parts_of_pairs(first));
                self.graph.rule(object, Action::Member(Key::Computed(keys), Access::Write(values)));
                object
            }
            Builtin::Assign => {
                let sources = self.arguments_from(1);
                self.graph.rule(first, Action::CopyFrom(sources));
                let result = self.graph.derive(first, Action::FlowTo);
                self.graph.rule(first, Action::Boxed(sources, result));
                result
            }
            Builtin::Create => {
                let object = self.graph.fresh(ValueKind::Instance);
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

    fn bind(&mut self) -> Var {
        let frame = self.graph.frame(FORWARDED_PARAMETERS);
        let mut call = self.with_this_from(0, self.passing_on(1));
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
        let (id, bound) = self.graph.function(Function { frame: frame.clone(), ..Function::default() });
        let (outer, at) = (std::mem::take(&mut self.graph.rules), self.graph.at);
        self.graph.at.region = self.graph.functions[id].region;
        let result = self.graph.call(self.frame.this, call.clone());
        self.graph.flow(result, frame.result);
        self.graph.functions[id].rules = std::mem::take(&mut self.graph.rules);
        let made = self.graph.call(self.frame.this, Call { is_new: true, this: None, ..call });
        self.graph.flow(made, frame.result);
        self.graph.functions[id].rules_for_new = std::mem::replace(&mut self.graph.rules, outer);
        self.graph.functions[id].bound = self.frame.this;
        self.graph.at = at;
        bound
    }

    /// A string that is made of what `parts` holds.
    fn text(&mut self, parts: Var, shape: Shape) -> Var {
        let text = self.graph.compose(&["", ""], &[parts], shape);
        self.graph.holding(text)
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
    fn parts_of_pairs(&mut self, pairs: Var) -> [Var; 2] {
        let pairs = self.graph.derive(pairs, Action::Iterate);
        [0, 1].map(|place| self.graph.derive(pairs, |part| Action::Index(place, part)))
    }

    fn arguments_from(&mut self, place: usize) -> Var {
        self.graph.union(&[&self.frame.parameters[place..], &[self.frame.rest]].concat())
    }

    fn passing(&self, arguments: &[Var]) -> Call {
        Call { arguments: arguments.to_vec(), origin: self.origin, ..Call::default() }
    }

    /// A call with the arguments from `place` on.
    fn passing_on(&self, place: usize) -> Call {
        Call { spread: self.frame.rest, ..self.passing(&self.frame.parameters[place..]) }
    }

    /// `call`, with the argument at `place` as its `this`.
    fn with_this_from(&self, place: usize, call: Call) -> Call {
        Call { this: Some(self.frame.parameters[place]), has_this: self.has_argument[place], ..call }
    }

    fn call_on(&mut self, callee: Var, this: Var, arguments: &[Var]) -> Var {
        self.graph.call(callee, Call { this: Some(this), has_this: true, ..self.passing(arguments) })
    }

    /// Calls a function whose error would reject a promise.
    fn settle_with(&mut self, callee: Var, arguments: &[Var]) -> Var {
        self.graph.call(callee, Call { timing: Timing::Microtask, ..self.passing(arguments) })
    }
}
