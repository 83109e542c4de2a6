//! The constructors and methods of arrays, maps, sets and iterators.

use super::Model;
use crate::analysis::graph::*;
use crate::platform::{Builtin, Sink};

impl Model<'_> {
    pub(super) fn of_collection(&mut self, builtin: Builtin) -> Var {
        use Builtin::*;
        let result = self.of_untyped(builtin);
        if !matches!(builtin, Of | From | Slice | Filter | Transform) {
            return result;
        }
        // What is made of a typed array is one too.
        let (typed, all) = (self.typed_array(), self.graph.var());
        self.graph.flow(result, all);
        self.graph.rule(self.frame.this, Action::Typed(typed, all));
        all
    }

    fn typed_array(&mut self) -> Var {
        let number = self.graph.just(NUMBER);
        let list = self.graph.list(number);
        let made = self.graph.values(list).to_vec();
        self.graph.typed_arrays.extend(made);
        list
    }

    fn of_untyped(&mut self, builtin: Builtin) -> Var {
        let (this, [first, second]) = (self.frame.this, [0, 1].map(|place| self.frame.parameters[place]));
        let (elements, number) = (self.elements(this), self.graph.just(NUMBER));
        if matches!(builtin, Builtin::Shift | Builtin::Sort | Builtin::Reverse) {
            // The elements change places.
            self.graph.store(this, ELEMENTS, NOTHING);
        }
        match builtin {
            Builtin::Array | Builtin::Of => {
                let all = self.arguments_from(0);
                self.graph.list(all)
            }
            Builtin::TypedArray => {
                self.items(first);
                self.typed_array()
            }
            Builtin::Map => {
                let [keys, values] = self.parts_of_pairs(first);
                let map = self.graph.collection(ValueKind::Map, values);
                self.graph.store(map, KEYS, keys);
                self.graph.use_for(keys, Purpose::KeyOf(map));
                map
            }
            Builtin::Set => {
                let items = self.graph.derive(first, Action::Iterate);
                let set = self.graph.collection(ValueKind::Set, items);
                self.graph.store(set, KEYS, items);
                self.graph.use_for(items, Purpose::KeyOf(set));
                set
            }
            Builtin::From => {
                let items = self.items(first);
                let mapped = self.graph.call(second, self.with_this_from(2, self.passing(&[items, number])));
                let all = self.graph.union(&[items, mapped]);
                self.graph.list(all)
            }
            Builtin::Push | Builtin::Splice => {
                let added = self.arguments_from(if builtin == Builtin::Push { 0 } else { 2 });
                self.graph.store(this, ELEMENTS, added);
                if builtin == Builtin::Push { number } else { self.graph.list(elements) }
            }
            Builtin::Fill | Builtin::With => {
                self.graph.store(this, ELEMENTS, if builtin == Builtin::Fill { first } else { second });
                this
            }
            Builtin::Pick | Builtin::Shift => elements,
            Builtin::MapGet | Builtin::MapHas => {
                self.graph.use_for(first, Purpose::KeyOf(this));
                if builtin == Builtin::MapGet { elements } else { number }
            }
            Builtin::Search | Builtin::Overwrite => {
                self.elements(first);
                self.graph.use_as(first, Sink::Inspected);
                self.graph.use_as(elements, Sink::Inspected);
                number
            }
            Builtin::Slice => self.graph.list(elements),
            Builtin::Reverse => this,
            Builtin::Concat | Builtin::Flat => {
                let added = self.arguments_from(0);
                let all = self.graph.var();
                self.graph.flow(elements, all);
                self.graph.rule(if builtin == Builtin::Flat { all } else { added }, Action::Flatten(all));
                self.graph.list(all)
            }
            Builtin::Join => {
                let parts = self.graph.union(&[elements, first]);
                self.text(parts, Shape::Repeated)
            }
            Builtin::Sort => {
                self.graph.use_as(elements, Sink::Inspected);
                self.graph.call(first, self.passing(&[elements, elements]));
                this
            }
            Builtin::Visit | Builtin::Find | Builtin::Filter | Builtin::Transform | Builtin::FlatMap => {
                let results = self.graph.call(first, self.with_this_from(1, self.passing(&[elements, number, this])));
                match builtin {
                    Builtin::Visit => number,
                    Builtin::Find => elements,
                    Builtin::Filter => self.graph.list(elements),
                    Builtin::Transform => self.graph.list(results),
                    _ => {
                        let flat = self.graph.derive(results, Action::Flatten);
                        self.graph.list(flat)
                    }
                }
            }
            Builtin::Reduce => {
                let total = self.graph.var();
                let result = self.graph.call(first, self.passing(&[total, elements, number, this]));
                let start = if self.given == Some(2) { NOTHING } else { elements };
                [result, second, start].into_iter().for_each(|part| self.graph.flow(part, total));
                total
            }
            Builtin::IterateKeys => self.graph.collection(ValueKind::Iterator, number),
            Builtin::IterateValues => self.graph.collection(ValueKind::Iterator, elements),
            Builtin::MapKeys => {
                let keys = self.graph.load(this, KEYS);
                self.graph.collection(ValueKind::Iterator, keys)
            }
            Builtin::IterateEntries => {
                let keys = self.graph.load(this, KEYS);
                let keys = self.graph.union(&[keys, number]);
                let pair = self.graph.tuple(&[keys, elements]);
                self.graph.collection(ValueKind::Iterator, pair)
            }
            Builtin::Next => {
                self.graph.store(this, KEYS, first);
                self.graph.flow(first, self.graph.thrown);
                let awaited = self.graph.derive(first, Action::Await);
                let (step, value) =
                    (self.graph.fresh(ValueKind::Literal), self.graph.union(&[elements, first, awaited]));
                self.graph.store_word(step, "value", value);
                self.graph.store_word(step, "done", number);
                let later = self.graph.promise(step);
                self.graph.union(&[step, later])
            }
            Builtin::MapSet | Builtin::SetAdd => {
                self.graph.use_for(first, Purpose::KeyOf(this));
                self.graph.store(this, KEYS, first);
                self.graph.store(this, ELEMENTS, if builtin == Builtin::MapSet { second } else { first });
                this
            }
            Builtin::MapVisit => {
                let keys = self.graph.load(this, KEYS);
                self.graph.call(first, self.with_this_from(1, self.passing(&[elements, keys, this])));
                NOTHING
            }
            _ => self.graph.just(FOREIGN),
        }
    }
}
