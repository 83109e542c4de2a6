//! The functions of the browser.

use super::Model;
use crate::analysis::graph::*;
use crate::platform::members::TextArguments;
use crate::platform::{Builtin, Sink, Traits};

impl Model<'_> {
    pub(super) fn of_browser(&mut self, builtin: Builtin) -> Option<Var> {
        let (all, [first, second]) = (self.arguments_from(0), [0, 1].map(|place| self.frame.parameters[place]));
        Some(match builtin {
            Builtin::Browser(traits) => self.by_traits(traits, all),
            Builtin::Collate => {
                self.graph.use_as(self.frame.this, Sink::Inspected);
                self.by_traits(Traits::TAKES_OPTIONS, all)
            }
            Builtin::Unnamed(traits) => {
                self.graph.use_as(all, Sink::Unknown);
                self.by_traits(traits, all)
            }
            Builtin::TakesText(traits, text) => self.taking_text(traits, text),
            Builtin::GivesUrl(start) => {
                let rest = self.graph.just(STRING);
                let url = self.graph.compose(&[start, ""], &[rest], Shape::Row);
                self.graph.holding(url)
            }
            Builtin::GetContext => {
                self.graph.use_as(first, Sink::Inspected);
                self.graph.sweep(second, Sweep::Lend);
                self.graph.derive(first, Action::Context)
            }
            Builtin::SetAttribute(place) => {
                let [name, value] = [place, place + 1].map(|place| self.frame.parameters[place]);
                self.graph.use_as(name, Sink::Inspected);
                self.graph.use_for(value, Purpose::Attribute(name));
                NOTHING
            }
            Builtin::GetAttribute => {
                self.graph.use_as(first, Sink::Inspected);
                let result = self.graph.derive(first, Action::Attribute);
                self.graph.add(result, STRING);
                result
            }
            Builtin::GetStyle => {
                self.graph.use_as(first, Sink::Inspected);
                let member = self.graph.name("cssText");
                let address = self.graph.named_text(Text::Address, member);
                self.graph.just(address)
            }
            Builtin::SetStyle => {
                let declaration = self.graph.compose(&["", ":", ""], &[first, second], Shape::Row);
                let declaration = self.graph.just(declaration);
                self.graph.use_as(declaration, Sink::Style);
                NOTHING
            }
            _ => return None,
        })
    }

    fn taking_text(&mut self, traits: Traits, text: TextArguments) -> Var {
        let mut others = Vec::new();
        for (place, &argument) in self.frame.parameters.iter().chain([&self.frame.rest]).enumerate() {
            if text.sink == Sink::Cached {
                let lists = self.graph.derive(argument, Action::Objects);
                let items = self.graph.load(lists, ELEMENTS);
                let urls = self.graph.union(&[argument, items]);
                self.graph.use_as(urls, Sink::Cached);
                others.push(argument);
            } else if text.places.contains(&place) || text.takes_any_number() {
                self.graph.use_as(argument, text.sink);
                if text.sink == Sink::Url {
                    self.graph.flow(argument, self.graph.requested);
                }
                // A `Request` may stand for a URL, and a node for a text.
                others.push(self.graph.derive(argument, Action::Objects));
            } else if text.sink == Sink::Blob {
                // A `File`'s name is one to save it under.
                self.graph.use_as(argument, Sink::Inspected);
                others.push(self.graph.derive(argument, Action::Objects));
            } else {
                // A request's `open` has its method ahead of its URL.
                if place == 0 && text.sink == Sink::Url {
                    self.graph.use_as(argument, Sink::Verb);
                }
                others.push(argument);
            }
        }
        let others = self.graph.union(&others);
        let result = self.by_traits(traits, others);
        let more = match text.sink {
            Sink::Tag => self.graph.derive(self.frame.parameters[text.places[0]], Action::Element),
            // A `URL` gives its address wherever it is taken for text.
            Sink::Link => {
                let member = self.graph.name("href");
                let address = self.graph.named_text(Text::Address, member);
                self.graph.just(address)
            }
            _ => return result,
        };
        self.graph.union(&[result, more])
    }

    fn by_traits(&mut self, traits: Traits, arguments: Var) -> Var {
        match () {
            () if traits.has(Traits::SCHEDULES) => self.graph.sweep(arguments, Sweep::Schedule),
            () if traits.has(Traits::TAKES_OPTIONS) => self.graph.sweep(arguments, Sweep::Lend),
            () => self.graph.use_as(arguments, Sink::Stored),
        }
        if traits.has(Traits::TAKES_ANYTHING) {
            self.graph.sweep(arguments, Sweep::Expose);
        }
        if traits.has(Traits::KEEPS_ANYTHING) {
            self.graph.flow(arguments, self.anything);
        }
        let results = [
            (Traits::GIVES_STRING, self.graph.just(STRING)),
            (Traits::GIVES_OBJECT, self.platform_objects),
            (Traits::GIVES_DATA, self.anything),
        ];
        let mut results = results.map(|(sort, result)| if traits.has(sort) { result } else { NOTHING }).to_vec();
        results.push(self.graph.just(NUMBER));
        // A library may have replaced the function, as A-Frame does `setAttribute`.
        if self.has_libraries {
            let objects = self.graph.derive(arguments, Action::Objects);
            self.graph.sweep(objects, Sweep::Expose);
            results.push(self.graph.just(FOREIGN));
        }
        self.graph.union(&results)
    }
}
