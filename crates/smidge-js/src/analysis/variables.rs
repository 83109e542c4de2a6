//! Who may see a variable, a function's name or a function's text, other than the plain code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use oxc::ast::AstKind;
use rustc_hash::FxHashSet;
use smidge_source::{Cause, Error, Place, is_among};

use super::Analysis;
use super::graph::*;
use crate::Declaration;
use crate::platform::Traits;
use crate::syntax::symbol_of;

const NODE_GLOBALS: &str = "process global Buffer require module exports";

/// The globals that code may get at other than by a variable in one of the scripts.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// `window.score`. Only a `var` or a function is there.
    pub(crate) on_window: BTreeMap<String, At>,
    /// The known parts of computed names, as in `window["level" + n]`. An empty one stands for any name.
    pub(crate) parts_on_window: BTreeMap<String, At>,
    /// What handlers and code in strings use.
    pub(crate) in_code: BTreeMap<String, At>,
    /// Where code may run of which nothing is known.
    pub(crate) unknown_code: Option<At>,
    /// The globals that code may try to delete.
    deleted: BTreeSet<String>,
}

impl Reach {
    /// Whether it may get at globals whose names cannot be listed.
    pub fn is_open(&self) -> bool {
        self.unknown_code.is_some() || !self.parts_on_window.is_empty()
    }

    /// The names that can be listed.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.on_window.keys().chain(self.in_code.keys())
    }

    pub fn may_delete(&self, name: &str) -> bool {
        self.deleted.contains(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.on_window.contains_key(name) || self.in_code.contains_key(name)
    }

    /// Why a top-level name that is declared like this must stay, and where the cause is.
    pub(crate) fn cause(&self, name: &str, declaration: Declaration) -> Option<(&'static str, At)> {
        if let Some(at) = self.unknown_code {
            return Some(("code that smidge cannot read may use any global", at));
        }
        if let Some(&at) = self.in_code.get(name) {
            return Some(("a handler, or code in a string, may use it", at));
        }
        let computed = || self.parts_on_window.iter().find(|(part, _)| name.contains(*part)).map(|(_, at)| at);
        let at = self.on_window.get(name).or_else(computed).filter(|_| declaration != Declaration::Lexical)?;
        Some(("it may be used as a property of the window", *at))
    }
}

/// A place in an original file, which every edit keeps.
pub(crate) type SourcePlace = (usize, usize);

pub(crate) fn source_place(origin: Place) -> SourcePlace {
    (Arc::as_ptr(&origin.source) as usize, origin.offset)
}

/// What a script's functions are used for, besides being called.
#[derive(Debug, Clone, Default)]
pub(crate) struct FunctionUses {
    /// The variables that give a function a `name` which may be read.
    pub named: BTreeMap<String, At>,
    /// The `name` of some function may be read, if only an empty one.
    pub reads_names: bool,
    /// The variables that are used by a function whose text is run elsewhere.
    pub in_text: BTreeMap<String, At>,
    pub has_text: bool,
    /// Where the functions start that are never constructors.
    pub only_called: BTreeSet<SourcePlace>,
    /// In a program that catches errors, the tokens outside each function whose errors a caller may catch.
    pub uncaught: FxHashSet<SourcePlace>,
}

impl Analysis {
    pub(super) fn find_reach(&self, named: BTreeMap<String, At>) -> Reach {
        let (graph, contacts) = (&self.solver.graph, &self.solver.contacts);
        let unknown_code = self.code.unknown.or(graph.defeated_at());
        let mut reach = Reach { in_code: named, unknown_code, ..Reach::default() };
        for (&name, places) in &contacts.on_window {
            match &graph.spellings[name] {
                Spelling::Word(word) => reach.on_window.insert(word.clone(), places[0]),
                Spelling::Containing(part) => reach.parts_on_window.insert(part.clone(), places[0]),
                Spelling::Unspelt(_) => None,
            };
        }
        reach.parts_on_window.extend(contacts.window_exposed.map(|at| (String::new(), at)));
        let spelt = self.shared.globals.keys().filter(|_| self.code.unknown.is_none());
        reach.in_code.extend(spelt.filter_map(|name| Some((name.clone(), self.code.spells(name)?))));
        reach.in_code.extend(self.code.words.clone());
        let deleted = &self.shared.deleted;
        let by_key =
            reach.on_window.keys().filter(|_| deleted.contains("") || graph.known_name("deleteProperty").is_some());
        reach.deleted = by_key.chain(deleted.iter().filter(|it| reach.on_window.contains_key(*it))).cloned().collect();
        reach
    }

    pub(crate) fn function_uses(&self, script: usize) -> Result<FunctionUses, Error> {
        let (graph, program) = (&self.solver.graph, &self.programs[script]);
        let (unknown, mut uses) = (graph.defeated_at(), FunctionUses::default());
        let (mut constructed, mut printed) = (BTreeSet::new(), Vec::new());
        for function in graph.functions.iter().filter(|it| it.script == script && !it.range.is_empty()) {
            let name_is_read = function.name_is_read.or(unknown);
            uses.reads_names |= name_is_read.is_some();
            uses.named.extend(function.variable.clone().zip(name_is_read));
            let place = program.code.origin(function.range.start).map(source_place);
            if function.is_constructed || unknown.is_some() { &mut constructed } else { &mut uses.only_called }
                .extend(place);
            printed.extend(self.code.printed_at(function).or(unknown).map(|at| (function.range.clone(), at)));
        }
        uses.only_called.retain(|place| !constructed.contains(place));
        uses.uncaught = self.uncaught_tokens(script);
        uses.has_text = !printed.is_empty();
        if !printed.is_empty() {
            uses.in_text = program.study(|semantic| {
                let outer = semantic.nodes().iter().filter_map(|node| {
                    let AstKind::IdentifierReference(name) = node.kind() else { return None };
                    let home = semantic.scoping().symbol_span(symbol_of(name, semantic.scoping())?).start as usize;
                    let (_, at) = printed
                        .iter()
                        .find(|(it, _)| it.contains(&(name.span.start as usize)) && !it.contains(&home))?;
                    Some((name.name.to_string(), *at))
                });
                outer.collect()
            })?;
        }
        Ok(uses)
    }

    fn uncaught_tokens(&self, script: usize) -> FxHashSet<SourcePlace> {
        let (graph, code) = (&self.solver.graph, &self.programs[script].code);
        if !self.calls.is_caught.contains(&true) || self.reach.unknown_code.is_some() {
            return FxHashSet::default();
        }
        let functions = graph.functions.iter().filter(|it| it.script == script && self.calls.is_caught[it.region]);
        let mut ranges: Vec<_> = functions.map(|it| (it.range.start, it.range.end)).collect();
        ranges.sort_unstable();
        let (mut ranges, mut caught_until) = (ranges.into_iter().peekable(), 0);
        let (mut caught, mut others) = (FxHashSet::default(), FxHashSet::default());
        for start in code.marks.iter().map(|mark| mark.start as usize) {
            while let Some((_, end)) = ranges.next_if(|range| range.0 <= start) {
                caught_until = caught_until.max(end);
            }
            if start < caught_until { &mut caught } else { &mut others }.extend(code.origin(start).map(source_place));
        }
        &others - &caught
    }

    /// Each global that live code reads and that nothing defines, with its first use.
    pub fn undefined_globals(&self) -> Vec<(String, Cause)> {
        let (graph, contacts) = (&self.solver.graph, &self.solver.contacts);
        let is_blind = contacts.assigned_globals.iter().any(|&name| graph.is_pattern(name));
        // Code that computes names, or that is not read, defines what the program's strings or built-in objects name.
        let is_blind = is_blind || self.reach.unknown_code.is_some();
        let is_spelt = |word: &str| Traits::of(word).is_some() || self.words_in_strings().any(|it| it == word);
        let (mut first, mut tested) = (BTreeMap::new(), BTreeSet::new());
        for region in (0..graph.regions.len()).filter(|&id| graph.is_live(id)).map(|id| &graph.regions[id]) {
            for global in region.globals.iter().filter(|_| region.script < self.programs.len()) {
                // A `try` may be a test for a browser's feature, and none of those is named in capitals.
                let may_test = region.is_tried && graph.word(global.name).contains(char::is_lowercase);
                match global.manner == Manner::Read && !may_test {
                    true => _ = first.entry(global.name).or_insert(global.at),
                    false => _ = tested.insert(global.name),
                }
            }
        }
        // One test for a build's constant does not cover a read elsewhere.
        let unguarded = self.unguarded_constants();
        first.retain(|&name, _| {
            let is_tested = tested.contains(&name) || contacts.on_window.contains_key(&name);
            let is_bare = unguarded.contains(graph.word(name)) && !contacts.assigned_globals.contains(&name);
            (!is_tested || is_bare) && !graph.used_in_with.contains(&name)
        });
        first.retain(|&name, _| !(self.may_be_defined(graph.word(name)) || is_blind && is_spelt(graph.word(name))));
        first.into_iter().map(|(name, at)| (graph.word(name).to_owned(), self.cause(at))).collect()
    }

    fn may_be_defined(&self, name: &str) -> bool {
        // The list does not say which of the names that no standard has are globals.
        let is_unstandardised =
            Traits::of(name).is_some_and(|it| it.has(Traits::IS_FUNCTION) && it.has(Traits::HOLDS_OBJECT));
        let sets_ids =
            ["id", "name"].into_iter().any(|it| self.writes(it).is_some()) || self.reads("setAttribute").is_some();
        let makes_element = |text: &String| {
            let is_it = |id: &str| id == name || id == name.trim_end_matches(|it: char| it.is_ascii_digit());
            sets_ids && is_it(text) || text.split("id=").skip(1).any(|rest| words(rest).next().is_some_and(is_it))
        };
        self.shared.globals.get(name).is_some_and(|global| global.is_assigned)
            || Traits::is_global(name) && !is_among(name, NODE_GLOBALS)
            || is_unstandardised && name.contains(char::is_lowercase) && !is_among(name, NODE_GLOBALS)
            || self.page.ids.contains(name)
            || self.page.shim.is_some_and(|context| is_among(name, "a b") || name == context.variable())
            || self.code.words.contains_key(name)
            || self.shared.strings.iter().any(makes_element)
    }
}
