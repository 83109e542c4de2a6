//! The one source of knowledge about a page's code: a points-to analysis of all its scripts, over a model of the platform.
//!
//! ```text
//! scripts --collect--> rules --solver, models--> what each variable and slot may hold --> answers
//!    ^------------------------ code found in strings ------------------------'
//! ```
//! A *value* stands for all the objects that one place in the code makes, or for one text. A *slot* is one property of
//! a value. What goes to code that cannot be read is *exposed*: anything may then be done to it.
//!
//! Every answer says what may happen, and where the cause is. What is not understood may do anything.

mod call_graph;
mod code;
mod collect;
mod data;
mod effects;
pub(crate) mod globals;
pub(crate) mod graph;
mod loading;
mod models;
mod page;
mod private_globals;
mod property_rules;
mod reason;
mod rounds;
pub(crate) mod solver;
pub(crate) mod strings;
mod undeclared;
mod variables;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use smidge_source::{Cause, Error, LeftAlone};

use crate::Program;
use crate::platform::members::{CALLING_BACK, dashed};
use crate::platform::{Context, Sink};
use call_graph::CallGraph;
use code::CodeInStrings;
use collect::Shared;
pub(crate) use effects::Effects;
use globals::GlobalNames;
use graph::{At, Manner, Name, Text, ValueKind};
pub(crate) use loading::Loading;
pub use page::Page;
pub use property_rules::{PropertyMode, PropertyRules};
pub use reason::Reason;
use solver::Solver;
pub use solver::rows::Part;
use strings::Strings;
pub use variables::Reach;
pub(crate) use variables::{FunctionUses, source_place};

/// No new name of a property is longer, so a longer string cannot meet one by chance.
pub(crate) const LONGEST_NAME: usize = 2;

/// One of the strings that may reach a sink.
#[derive(Debug, Clone)]
pub struct Row {
    pub parts: Vec<Part>,
    /// If not, it goes to code or to a member that is not known, which may take it for this or for anything else.
    pub is_certain: bool,
    pub cause: Cause,
}

/// The strings that may reach a sink.
#[derive(Debug, Clone, Default)]
pub struct Texts {
    pub rows: Vec<Row>,
    /// What the gaps are made of, in any number and order.
    pub fillers: Vec<Vec<Part>>,
    /// A gap may also hold a string that is not followed: input, text from the page or a file, or pieces of `stored`.
    pub meets_unknown: bool,
    pub stored: Vec<Vec<Part>>,
    /// Code that was not read may give the sink any string at all.
    pub unknown: Option<Cause>,
}

/// What the program does with a literal that may be a URL.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// The browser is asked to load it.
    pub loaded: bool,
    /// It may become a `URL`, or a link's target.
    pub is_linked: bool,
    /// It is a key of a cache, so it must stay unlike the others.
    pub is_key: bool,
    /// Where its spelling may matter.
    pub read_at: Option<Cause>,
    /// A handler, or a script that ships as it is, spells it too.
    pub is_in_unchanged_code: bool,
}

pub struct Analysis {
    pub(crate) programs: Vec<Program>,
    pub(crate) page: Page,
    pub(crate) solver: Solver,
    pub(crate) strings: Strings,
    /// Of each of the programs.
    pub(crate) global_names: Vec<GlobalNames>,
    /// For each of the programs, where it depends on being strict.
    pub(crate) strictness: Vec<Option<At>>,
    shared: Shared,
    pub(crate) code: CodeInStrings,
    pub(crate) calls: CallGraph,
    reach: Reach,
    /// Those that a script assigns to without declaring them.
    written_globals: FxHashSet<Name>,
}

impl Analysis {
    fn new(programs: &[Program], page: &Page, round: rounds::Round, strings: Strings, code: CodeInStrings) -> Self {
        let rounds::Round { mut solver, shared, global_names, named } = round;
        let is_spelt = code.spells("name").is_some() || shared.strings.contains("name");
        solver.spread_name_reads(is_spelt || page.has_unread_code(&shared));
        if has_reactions(&solver.graph, &code) {
            solver.graph.regions.iter_mut().for_each(|region| region.dispatches |= region.has_effects);
        }
        let globals = solver.graph.regions.iter().flat_map(|region| &region.globals);
        let written_globals = globals.filter(|it| it.manner == Manner::Written).map(|it| it.name).collect();
        let (programs, page, calls) = (programs.to_vec(), page.clone(), CallGraph::of(&solver));
        let (strictness, reach) = Default::default();
        let mut analysis = Self {
            programs,
            page,
            solver,
            strings,
            global_names,
            strictness,
            shared,
            code,
            calls,
            reach,
            written_globals,
        };
        (analysis.strictness, analysis.reach) = (analysis.find_strictness(), analysis.find_reach(named));
        analysis
    }

    pub fn programs(&self) -> &[Program] {
        &self.programs
    }

    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    /// Whether a script has an `import()` that the bundler has left to the browser.
    pub fn imports_at_run_time(&self) -> bool {
        self.shared.has_dynamic_import
    }

    /// Whether code may make an element that holds a document of its own.
    pub fn makes_frames(&self) -> bool {
        self.code.makes_frames
    }

    /// Whether code that was read may get a WebGL context.
    pub fn uses_webgl(&self) -> bool {
        self.solver.contacts.contexts.iter().chain(&self.page.shim).any(|&context| context != Context::Flat)
    }

    pub(crate) fn cause(&self, at: At) -> Cause {
        self.programs.get(at.script).map(|program| program.cause(at.offset)).unwrap_or_default()
    }

    pub(crate) fn left_alone(&self, what: String, why: &str, at: At) -> LeftAlone {
        LeftAlone { what, why: why.to_owned(), cause: self.cause(at), name: None }
    }

    /// Where the page first has this global.
    pub(crate) fn first_use(&self, global: &str) -> At {
        self.shared.globals.get(global).map_or(At::NOWHERE, |global| global.at)
    }

    /// Where unknown code may do anything to the page, or code in a string names `word`.
    fn unseen(&self, word: &str) -> Option<At> {
        self.reach.unknown_code.or(self.solver.contacts.page_exposed).or_else(|| self.code.words.get(word).copied())
    }

    /// Whether code may read or call this member of one of the browser's objects, or this global.
    pub fn reads(&self, member: &str) -> Option<Cause> {
        let (graph, reads) = (&self.solver.graph, &self.solver.contacts.reads);
        let places = reads.iter().filter(|(name, _)| graph.may_be(**name, member));
        let computed = places.map(|(_, places)| places[0]).min();
        self.reads_by_name(member).or_else(|| computed.or_else(|| self.unseen(member)).map(|at| self.cause(at)))
    }

    /// As [`Self::reads`], where the member's name is known: code that is not read, and computed names, do not count.
    pub fn reads_by_name(&self, member: &str) -> Option<Cause> {
        let by_member = self.solver.graph.known_name(member).and_then(|name| self.solver.contacts.reads.get(&name));
        let global =
            self.shared.globals.get(member).filter(|it| it.is_read && it.declaration.is_none()).map(|it| it.at);
        by_member.map(|places| places[0]).or(global).or(self.code.words.get(member).copied()).map(|at| self.cause(at))
    }

    /// Whether code may assign to this member of one of the browser's objects, set its attribute, or name it in
    /// options or keyframes.
    pub fn writes(&self, member: &str) -> Option<Cause> {
        let (graph, writes) = (&self.solver.graph, &self.solver.contacts.writes);
        let places = writes.iter().filter(|(name, _)| graph.may_be(**name, member));
        let first = places.map(|(&name, &at)| (graph.is_pattern(name), at)).min().map(|(_, at)| at);
        let mut attributes = self.strings.set_attributes.iter();
        let attribute = attributes.find(|(name, _)| name.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(member)));
        first.or(attribute.map(|&(_, at)| at)).or_else(|| self.unseen(member)).map(|at| self.cause(at))
    }

    /// As [`Self::writes`], where the member's name is known.
    pub fn writes_by_name(&self, member: &str) -> bool {
        self.solver.graph.known_name(member).is_some_and(|name| self.solver.contacts.writes.contains_key(&name))
    }

    /// Whether the program has a member of this name on any value, also on a string.
    pub fn has_member(&self, member: &str) -> bool {
        let graph = &self.solver.graph;
        graph.known_name(member).is_some_and(|name| graph.slots.iter().any(|slot| slot.name == name))
    }

    /// The names that a proxy's traps may be given as strings: those that are read from what unknown code has made.
    pub fn keys_of_proxies(&self) -> BTreeSet<String> {
        let graph = &self.solver.graph;
        let has_proxies = self.reads_by_name("Proxy").is_some();
        let is_foreign = |&(subject, _): &(graph::Var, _)| graph.values(subject).contains(&graph::FOREIGN);
        let sites =
            graph.sites.iter().filter(|site| has_proxies && !site.is_assigned && site.subjects.iter().any(is_foreign));
        sites.map(|site| graph.word(site.name).to_owned()).collect()
    }

    /// The literals that only ever name a download. In a program that is too large to follow, every string is lost from
    /// sight, and such a name is often that of a large file in the project.
    pub fn names_to_save_under(&self) -> Result<BTreeSet<String>, Error> {
        let (mut saved, mut others) = (BTreeSet::new(), BTreeSet::new());
        for program in self.programs.iter().filter(|_| self.only_writes("download")) {
            for literal in program.literals()? {
                if literal.member.as_deref() == Some("download") { &mut saved } else { &mut others }
                    .insert(literal.value);
            }
        }
        Ok(&saved - &others)
    }

    /// Whether the program reads a member of this name back from nothing but the browser's objects.
    fn only_writes(&self, member: &str) -> bool {
        let graph = &self.solver.graph;
        let mut sites = graph.sites.iter().filter(|site| graph.word(site.name) == member);
        sites.all(|site| {
            site.is_assigned
                || site.removal.is_some()
                || site.slots.iter().all(|&it| graph.slots[it].object == graph::BROWSER)
        })
    }

    /// Whether code may look into the URL that this member, such as `src`, gives. To load it again does not count.
    pub fn inspects_address(&self, member: &str) -> Option<Cause> {
        let mut fates = self.fates_of_address(member);
        let looked_at = fates.find(|fate| match fate.sink {
            Sink::Url | Sink::Script | Sink::Module => fate.is_joined,
            sink => !matches!(sink, Sink::Markup | Sink::Style | Sink::Message | Sink::Key),
        });
        // A style answers to the name that CSS has for it as well. What that gives is not followed.
        let by_css_name = || {
            let (graph, name) = (&self.solver.graph, dashed(member));
            let mut keys = graph.values(graph.odd_keys).iter().filter_map(|&key| graph.made(key));
            let is_name = |key: &str| key.contains('-') && key == name;
            keys.find(|key| key.literal().is_some_and(is_name)).map(|key| key.at)
        };
        looked_at.map(|fate| fate.at).or_else(by_css_name).or_else(|| self.unseen(member)).map(|at| self.cause(at))
    }

    /// Whether code may cut or edit the text that this member gives.
    pub fn edits_address(&self, member: &str) -> bool {
        self.fates_of_address(member).any(|fate| matches!(fate.sink, Sink::Stored | Sink::Unknown))
    }

    /// Whether code may load that URL again, as it is.
    pub fn loads_address(&self, member: &str) -> bool {
        self.fates_of_address(member)
            .any(|fate| matches!(fate.sink, Sink::Url | Sink::Script | Sink::Module) && !fate.is_joined)
    }

    /// Whether `import()` may be given that URL.
    pub fn imports_address(&self, member: &str) -> bool {
        self.fates_of_address(member).any(|fate| fate.sink == Sink::Module)
    }

    fn fates_of_address(&self, member: &str) -> impl Iterator<Item = &strings::Fate> {
        let values = (0..self.solver.graph.objects.len()).filter(move |&value| self.is_address(value, member));
        values.flat_map(|value| self.strings.fates(value))
    }

    pub fn texts(&self, sink: Sink) -> Texts {
        let others: &[Sink] = match sink {
            // A sheet's `replace` has the name of `location`'s.
            Sink::Style if self.reads_by_name("CSSStyleSheet").is_some() => {
                &[Sink::Option, Sink::Content, Sink::Link, Sink::Unknown]
            }
            Sink::Style => &[Sink::Option, Sink::Content, Sink::Unknown],
            Sink::Unknown => &[],
            _ => &[Sink::Unknown],
        };
        // The `set` of a map of styles has the name of any other map's.
        let maps_styles = || ["attributeStyleMap", "styleMap"].iter().any(|it| self.reads_by_name(it).is_some());
        let stored: &[Sink] = if sink == Sink::Style && maps_styles() { &[Sink::Stored] } else { &[] };
        let spelt = self.strings.spell(&self.solver, &[&[sink], others, stored].concat(), &self.page.texts);
        let row = |(parts, at, is_certain)| Row { parts, is_certain, cause: self.cause(at) };
        let parts = |rows: Vec<(Vec<Part>, At)>| rows.into_iter().map(|(parts, _)| parts).collect();
        Texts {
            rows: spelt.rows.into_iter().map(row).collect(),
            fillers: parts(spelt.fillers),
            meets_unknown: spelt.meets_unknown,
            stored: parts(spelt.stored),
            unknown: self.reach.unknown_code.map(|at| self.cause(at)),
        }
    }

    /// Whether an edit of the programs changes a text wherever it arises.
    pub(crate) fn can_edit(&self, text: &graph::Made) -> bool {
        !text.is_fixed && text.spots.iter().all(|spot| spot.script < self.programs.len())
    }

    /// If not, the program was too much for it, and any string may be anywhere.
    pub(crate) fn follows_texts(&self) -> bool {
        !self.solver.graph.is_coarse && self.solver.graph.defeat.is_none()
    }

    /// The strings that go where they are not followed, such as to a worker.
    pub fn stored_texts(&self) -> Vec<Vec<Part>> {
        self.strings.stored_spelt(&self.solver).rows.iter().map(|(_, parts, _)| parts.clone()).collect()
    }

    /// Those of them that may be in a message.
    pub fn sent_texts(&self) -> Vec<Vec<Part>> {
        if self.follows_texts() { strings::Strings::sent(&self.solver) } else { self.stored_texts() }
    }

    /// The texts of the functions that may be run as text, as in a worker.
    pub fn printed_functions(&self) -> impl Iterator<Item = &str> {
        let printed = self.solver.graph.functions.iter().filter(|it| self.code.printed_at(it).is_some());
        printed.filter_map(|it| self.programs.get(it.script)?.text().get(it.range.clone()))
    }

    /// Those that the program reads, as `constructor.name` does.
    pub fn names_of_functions(&self) -> impl Iterator<Item = String> {
        let graph = &self.solver.graph;
        graph.functions.iter().filter(|it| it.is_named_in_text).filter_map(|function| {
            let key = function.named_by.map(|site| graph.word(graph.sites[site].name).to_owned());
            function.variable.clone().or(key)
        })
    }

    pub fn usage(&self, literal: &str) -> Usage {
        let graph = &self.solver.graph;
        let Some(value) = graph.known_literal(literal) else { return Usage::default() };
        let is_loading =
            |fate: &&strings::Fate| matches!(fate.sink, Sink::Url | Sink::Script | Sink::Module) && !fate.is_joined;
        let is_harmless =
            |fate: &&strings::Fate| fate.sink == Sink::Message || fate.sink == Sink::Key && !fate.is_joined;
        let fates = self.strings.fates(value);
        let read = fates.iter().find(|fate| !is_loading(fate) && !is_harmless(fate)).map(|fate| fate.at);
        let fixed = graph.made(value).filter(|made| made.is_fixed).map(|made| made.at);
        Usage {
            loaded: fates.iter().any(|fate| is_loading(&fate)),
            is_key: fates.iter().any(|fate| fate.sink == Sink::Key),
            is_linked: fates.iter().any(|fate| fate.sink == Sink::Link),
            is_in_unchanged_code: (graph.made(value).iter().flat_map(|made| &made.spots))
                .any(|spot| spot.script >= self.programs.len()),
            read_at: read.or(fixed).or(graph.defeated_at()).map(|at| self.cause(at)),
        }
    }

    /// Whether `fetch` or a request may be given this literal; for `None`, a URL that is no literal.
    pub fn may_request(&self, literal: Option<&str>) -> bool {
        let graph = &self.solver.graph;
        let as_literal = |&value| graph.made(value).and_then(|made| made.literal());
        graph.values(graph.requested).iter().any(|value| as_literal(value) == literal)
    }

    /// Whether they may be given the URL that an element or a style has.
    pub fn requests_address(&self) -> bool {
        let graph = &self.solver.graph;
        let is_address =
            |&value| matches!(graph.kind(value), ValueKind::Text(it) if matches!(graph.texts[it], Text::Address(_)));
        graph.values(graph.requested).iter().any(is_address)
    }

    /// Whether there are requests, and each is for a literal that passes, or for what the browser has if `or_browsers`.
    pub fn requests_only(&self, passes: impl Fn(&str) -> bool, or_browsers: bool) -> bool {
        let graph = &self.solver.graph;
        let is_browsers = |value| [graph::BROWSER, graph::NUMBER].contains(&value) || self.is_address(value, "href");
        let is_meant = |&value: &graph::Value| {
            graph.made(value).and_then(|made| made.literal()).is_some_and(&passes) || or_browsers && is_browsers(value)
        };
        !graph.values(graph.requested).is_empty() && graph.values(graph.requested).iter().all(is_meant)
    }

    fn is_address(&self, value: graph::Value, member: &str) -> bool {
        let graph = &self.solver.graph;
        let ValueKind::Text(text) = graph.kind(value) else { return false };
        matches!(graph.texts[text], Text::Address(name) if graph.word(name) == member)
    }

    pub(crate) fn words_in_strings(&self) -> impl Iterator<Item = &str> {
        self.shared.strings.iter().flat_map(|text| graph::words(text))
    }

    /// Whether `word` is a string in the code, or a global.
    pub(crate) fn is_quoted(&self, word: &str) -> bool {
        self.shared.strings.contains(word) || self.shared.globals.contains_key(word)
    }
}

/// Whether a callback that the browser has kept, or the `load` of an empty frame, may run inside any of its methods.
fn has_reactions(graph: &graph::Graph, code: &CodeInStrings) -> bool {
    CALLING_BACK.split(' ').any(|word| graph.known_name(word).is_some()) || code.makes_frames
}
