//! Where each string ends, and which strings end in each kind of place.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::is_among;

use super::graph::*;
use super::solver::Solver;
use super::solver::rows::{Part, Speller};
use crate::platform::Sink;
use crate::platform::members::{
    ANIMATED_VALUES, ATTRIBUTE_NODES, LAST_MATCH, PAINTING_ATTRIBUTES, is_handler, may_be_handler, sink_of_member,
};

/// The values of a variable reach a sink.
#[derive(Clone, Copy)]
struct Ending {
    var: Var,
    sink: Sink,
    at: At,
    /// The code that takes them is known to do nothing else.
    is_certain: bool,
    is_label: bool,
}

/// One way in which a text is used: a sink that it reaches.
#[derive(Clone, Copy)]
pub(crate) struct Fate {
    pub sink: Sink,
    /// As a part of a longer text.
    pub is_joined: bool,
    /// It is only told from other literals, so that one spelling does as well as another.
    pub is_label: bool,
    pub at: At,
}

#[derive(Default)]
pub(crate) struct Strings {
    endings: Vec<Ending>,
    fates: FxHashMap<Value, Vec<Fate>>,
    /// What a string that is not followed may be made of.
    pub stored: Vec<Value>,
    /// Their spellings, which many questions need.
    stored_spelt: OnceLock<StoredSpellings>,
    /// The program gives an element a handler as the text of an attribute.
    pub sets_handlers: bool,
    /// The attributes that it sets, in lower case. `None` may be any.
    pub set_attributes: Vec<(Option<String>, At)>,
}

pub(super) struct StoredSpellings {
    pub rows: Vec<(Value, Vec<Part>, At)>,
    functions: BTreeSet<FunctionId>,
}

/// The strings that may reach some sinks.
#[derive(Default)]
pub(crate) struct Spelt {
    /// Each with whether it is certain to be taken for that.
    pub rows: Vec<(Vec<Part>, At, bool)>,
    /// What their gaps are made of.
    pub fillers: Vec<(Vec<Part>, At)>,
    /// What the gaps may hold besides, whole or in pieces, after a way through strings that are not followed.
    pub stored: Vec<(Vec<Part>, At)>,
    pub meets_unknown: bool,
    /// The functions whose text may be in a gap: by a way that is followed, and by any.
    pub functions: BTreeSet<FunctionId>,
    pub stored_functions: BTreeSet<FunctionId>,
}

impl Spelt {
    pub fn all(&self) -> impl Iterator<Item = (&[Part], At)> {
        let rows = self.rows.iter().map(|(row, at, _)| (&row[..], *at));
        rows.chain(self.fillers.iter().chain(&self.stored).map(|(row, at)| (&row[..], *at)))
    }

    /// Where the first row with a gap reaches its sink.
    pub fn first_with_gap(&self) -> Option<At> {
        self.rows.iter().find(|(row, ..)| row.contains(&Part::Unknown)).map(|&(_, at, _)| at)
    }

    /// The known parts of all.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.all().flat_map(|(row, _)| row).filter_map(Part::known)
    }
}

impl Strings {
    pub fn of(solver: &Solver) -> Self {
        let (graph, mut strings, mut seen) = (&solver.graph, Self::default(), FxHashSet::default());
        let mut uses = graph.uses.clone();
        uses.retain(|it| {
            graph.is_live(it.at.region) && !graph.values(it.var).is_empty() && seen.insert((it.var, it.purpose))
        });
        let caches = caches(solver, &uses);
        // A pattern leaves the text that it was tried on in `RegExp.$1` and its like.
        let keeps_matches = graph.slots.iter().any(|slot| is_among(graph.word(slot.name), LAST_MATCH));
        let mut attributes = Vec::new();
        for Use { var, purpose, at } in uses {
            let sink = match purpose {
                Purpose::For(Sink::Inspected) if keeps_matches => Sink::Stored,
                Purpose::For(Sink::Inserted) => {
                    strings.add(solver, Ending { var, sink: Sink::Link, at, is_certain: true, is_label: false });
                    Sink::Markup
                }
                Purpose::For(sink) => sink,
                // A proxy's trap gets the key.
                Purpose::KeyOf(objects) if graph.values(objects).contains(&FOREIGN) => Sink::Stored,
                Purpose::KeyOf(objects) if graph.values(objects).iter().all(|object| caches.contains(object)) => {
                    Sink::Key
                }
                Purpose::KeyOf(_) | Purpose::ComparedWith(_) => Sink::Inspected,
                Purpose::Attribute(names) => {
                    attributes.push((var, names, at));
                    continue;
                }
            };
            let is_label = sink == Sink::Key
                || matches!(purpose, Purpose::ComparedWith(other) if holds_only_labels(other, solver));
            strings.add(solver, Ending { var, sink, at, is_certain: sink != Sink::Unknown, is_label });
        }
        // What an object gives for its text goes wherever that text does.
        strings.add(
            solver,
            Ending { var: graph.converted, sink: Sink::Stored, at: At::NOWHERE, is_certain: true, is_label: false },
        );
        // A node does not tell which attribute it is.
        if ATTRIBUTE_NODES.split(' ').any(|member| solver.reads_member(member)) {
            for &(var, at) in solver.contacts.node_values.iter().filter(|(_, at)| graph.is_live(at.region)) {
                strings.sets_handlers = true;
                strings.set_attributes.push((None, at));
                for sink in [Sink::Unknown, Sink::Handler] {
                    strings.add(solver, Ending { var, sink, at, is_certain: false, is_label: false });
                }
            }
        }
        for (var, names, at) in attributes {
            let names = strings.spell_vars(solver, &[(names, At::NOWHERE, true)], &[]);
            strings.set_attributes.extend(names.rows.iter().filter_map(|(row, ..)| match &row[..] {
                [Part::Known(name)] => Some((Some(name.to_ascii_lowercase()), at)),
                [Part::Known(start), ..] if start.contains('-') => None,
                _ => Some((None, at)),
            }));
            let sinks = sinks_of_attribute(&names);
            strings.sets_handlers |= sinks.contains(&Sink::Handler);
            for &sink in &sinks {
                // A link promises no load, so it needs no certainty.
                strings.add(
                    solver,
                    Ending { var, sink, at, is_certain: sinks.len() == 1 || sink == Sink::Link, is_label: false },
                );
            }
        }
        strings
    }

    fn add(&mut self, solver: &Solver, ending: Ending) {
        let graph = &solver.graph;
        self.endings.push(ending);
        let fate = Fate { sink: ending.sink, is_joined: false, is_label: ending.is_label, at: ending.at };
        let mut pending: Vec<(Value, Fate)> = graph.values(ending.var).iter().map(|&value| (value, fate)).collect();
        while let Some((value, fate)) = pending.pop() {
            let has_text = match graph.kind(value) {
                ValueKind::Text(_) | ValueKind::List => true,
                ValueKind::Function(_) => fate.is_joined || fate.sink == Sink::Stored,
                _ => false,
            };
            if !has_text || !self.note(value, fate) {
                continue;
            }
            let joined = Fate { is_joined: true, is_label: false, ..fate };
            match (graph.kind(value), graph.made(value)) {
                (_, Some(made)) => {
                    let is_same = made.shape != Shape::Repeated && made.pieces == ["", ""];
                    for (&hole, before) in made.holes.iter().zip(&made.pieces) {
                        let is_url = fate.sink == Sink::Style && before.trim_end_matches(['"', '\'']).ends_with("url(");
                        let own = if is_url { Fate { sink: Sink::Url, is_joined: false, ..fate } } else { joined };
                        let fate_of = |part| if is_same && graph.made(part).is_some() { fate } else { own };
                        pending.extend(graph.values(hole).iter().map(|&part| (part, fate_of(part))));
                    }
                }
                // An array that is compared, sorted or used as a key may turn into text, but that goes no further.
                (ValueKind::List, _) if !fate.is_joined && matches!(fate.sink, Sink::Inspected | Sink::Key) => {
                    let inspected = Fate { sink: Sink::Inspected, is_label: false, ..fate };
                    pending.extend(solver.elements(value).iter().map(|&part| (part, inspected)));
                }
                (ValueKind::List, _) => pending.extend(solver.elements(value).iter().map(|&part| (part, joined))),
                (ValueKind::Text(text), _) if matches!(graph.texts[text], Text::OddKey(_)) => {
                    pending.extend(graph.values(graph.odd_keys).iter().map(|&key| (key, fate)));
                }
                _ => {}
            }
        }
    }

    /// Says whether the fate is a new one.
    fn note(&mut self, value: Value, fate: Fate) -> bool {
        let fates = self.fates.entry(value).or_default();
        if fates
            .iter()
            .any(|known| (known.sink, known.is_joined, known.is_label) == (fate.sink, fate.is_joined, fate.is_label))
        {
            return false;
        }
        if fate.sink.may_give_back() && !fates.iter().any(|known| known.sink.may_give_back()) {
            self.stored.push(value);
            self.stored_spelt.take();
        }
        fates.push(fate);
        true
    }

    pub fn fates(&self, value: Value) -> &[Fate] {
        self.fates.get(&value).map_or(&[], Vec::as_slice)
    }

    /// The variables whose values reach `sink`.
    pub fn vars(&self, sink: Sink) -> impl Iterator<Item = (Var, At)> {
        self.endings.iter().filter(move |ending| ending.sink == sink).map(|ending| (ending.var, ending.at))
    }

    /// `page` is the text that the page's markup holds.
    pub fn spell(&self, solver: &Solver, sinks: &[Sink], page: &[String]) -> Spelt {
        let endings = self.endings.iter().filter(|ending| sinks.contains(&ending.sink));
        let vars: Vec<_> = endings.map(|it| (it.var, it.at, it.is_certain && it.sink == sinks[0])).collect();
        self.spell_vars(solver, &vars, page)
    }

    pub(super) fn stored_spelt(&self, solver: &Solver) -> &StoredSpellings {
        self.stored_spelt.get_or_init(|| {
            let mut speller = Speller::new(solver);
            speller.add_fillers(&self.stored);
            StoredSpellings { rows: speller.fillers(), functions: speller.functions }
        })
    }

    /// The spellings of the strings that are put in a message or in JSON.
    pub(super) fn sent(solver: &Solver) -> Vec<Vec<Part>> {
        let mut speller = Speller::new(solver);
        speller.add_fillers(&Vec::from_iter(solver.contacts.sent.iter().copied()));
        speller.fillers().into_iter().map(|(_, row, _)| row).collect()
    }

    fn spell_vars(&self, solver: &Solver, vars: &[(Var, At, bool)], page: &[String]) -> Spelt {
        let (mut speller, mut spelt, mut seen) = (Speller::new(solver), Spelt::default(), FxHashSet::default());
        for &(var, at, is_certain) in vars {
            // A function that is given as it is gets called, or is shown.
            let is_text = |value: &&Value| !matches!(solver.graph.kind(**value), ValueKind::Function(_));
            for &value in solver.graph.values(var).iter().filter(is_text).filter(|&&it| seen.insert((it, is_certain))) {
                spelt.rows.extend(speller.of_value(value, 0).iter().map(|row| (row.clone(), at, is_certain)));
            }
        }
        spelt.fillers = speller.fillers().into_iter().map(|(_, row, at)| (row, at)).collect();
        spelt.functions = speller.functions.clone();
        spelt.meets_unknown = speller.meets_unknown;
        if spelt.meets_unknown {
            let stored = self.stored_spelt(solver);
            let others = stored.rows.iter().filter(|(value, ..)| !speller.is_filler(*value));
            spelt.stored = others.map(|(_, row, at)| (row.clone(), *at)).collect();
            speller.functions.extend(&stored.functions);
            spelt.stored.extend(page.iter().map(|text| (vec![Part::Known(text.clone())], At::NOWHERE)));
        }
        Spelt { stored_functions: speller.functions, ..spelt }
    }
}

/// Whether no value of the variable can be equal to a word, other than by being that very literal.
fn holds_only_labels(var: Var, solver: &Solver) -> bool {
    solver.graph.values(var).iter().all(|&value| match solver.graph.kind(value) {
        ValueKind::Literal | ValueKind::Instance => solver.contacts.converters.is_empty(),
        _ => value == NUMBER || solver.graph.made(value).is_some_and(|made| made.literal().is_some()),
    })
}

fn sinks_of_attribute(names: &Spelt) -> Vec<Sink> {
    let mut sinks = Vec::new();
    for (row, ..) in &names.rows {
        let start = row.first().and_then(Part::known).unwrap_or_default().to_ascii_lowercase();
        let own: &[Sink] = match &row[..] {
            [Part::Known(_)] if may_be_handler(&start) => &[Sink::Handler],
            [Part::Known(_)] if is_among(&start, PAINTING_ATTRIBUTES) => &[Sink::Style, Sink::Stored],
            [Part::Known(_)] if is_among(&start, ANIMATED_VALUES) => &[Sink::Link, Sink::Stored],
            [Part::Known(_)] => &[sink_of_member(&start), Sink::Stored][..1 + usize::from(start.contains("href"))],
            _ if start.starts_with("on") || start == "o" => &[Sink::Handler],
            [] | [Part::Known(_) | Part::Number, ..] => &[Sink::Stored],
            _ if names.pieces().any(starts_handler) => &[Sink::Unknown, Sink::Handler],
            _ => &[Sink::Unknown],
        };
        sinks.extend(own.iter().filter(|sink| !sinks.contains(*sink)).collect::<Vec<_>>());
    }
    sinks
}

/// The objects and maps whose keys are all whole literals and go nowhere else, so that one name does as well as another.
fn caches(solver: &Solver, uses: &[Use]) -> FxHashSet<Value> {
    let graph = &solver.graph;
    let (mut keyed, mut spoilt) = (FxHashSet::default(), FxHashSet::default());
    for &Use { var: keys, purpose, .. } in uses {
        let Purpose::KeyOf(objects) = purpose else { continue };
        let is_literal = |&key: &Value| graph.made(key).is_some_and(|made| made.literal().is_some() && !made.is_fixed);
        if graph.values(keys).iter().all(is_literal) { &mut keyed } else { &mut spoilt }.extend(graph.values(objects));
    }
    let has_names = |&object: &Value| {
        graph.values(graph.objects[object].own).iter().any(|&slot| !graph.word(graph.slots[slot].name).is_empty())
    };
    for &(object, sweep) in &solver.swept {
        match sweep {
            // A key that the program lists is followed further.
            Sweep::Keys(to, _) if to != NOTHING => {}
            Sweep::Values(_) | Sweep::Freeze => {}
            Sweep::CopyTo(target) => spoilt.extend([object, target]),
            _ => _ = spoilt.insert(object),
        }
    }
    let shares_keys = |&object: &Value| {
        let Object { prototypes, heirs, .. } = graph.objects[object];
        graph.values(heirs).iter().any(|&heir| heir != object)
            || graph.values(prototypes).iter().any(|&it| !matches!(graph.kind(it), ValueKind::Prototype(_)))
    };
    keyed.retain(|object| {
        matches!(graph.kind(*object), ValueKind::Literal | ValueKind::Map | ValueKind::Set)
            && !shares_keys(object)
            && !spoilt.contains(object)
            && !has_names(object)
    });
    keyed
}

/// Whether the name of a handler could be this text, or start with it.
pub(super) fn starts_handler(text: &str) -> bool {
    let last = text.rsplit(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
    text.trim_start().eq_ignore_ascii_case("on") || is_handler(&last.to_ascii_lowercase())
}
