//! Finds the code that strings may become: in `eval`, a timer, an attribute, markup or a blob.
//!
//! Code whose whole text is known is read like any other. Other code may use every name that its words can spell.

use std::collections::{BTreeMap, BTreeSet};

use oxc::syntax::identifier::is_identifier_part;
use smidge_source::is_among;

use super::Page;
use super::collect::Shared;
use super::graph::*;
use super::solver::Solver;
use super::solver::rows::Part;
use super::strings::{Spelt, Strings, starts_handler};
use crate::platform::Sink;
use crate::platform::members::{WINDOW_NAMES, is_handler, may_be_handler};
use crate::{Program, classic_text};

/// What stands for a gap in a row that is searched as one string.
const NUMBER_GAP: char = '\u{1}';
const GAP: char = '\u{2}';
/// What fills a number's gap in a handler. A whole number would pick one item of a list.
const ANY_NUMBER: &str = "0.5";
const MARKUP_READERS: &str = "innerHTML outerHTML getHTML serializeToString";
const MOST_HANDLERS: usize = 300;
/// How many words may be put together into one name.
const MOST_JOINED: usize = 3;

#[derive(Default)]
pub(crate) struct CodeInStrings {
    pub handlers: BTreeMap<String, (Program, At)>,
    /// Those of the code that is not read, in lower case too.
    pub words: BTreeMap<String, At>,
    /// The functions whose text is run, by their script and start.
    pub printed: BTreeMap<(usize, usize), At>,
    /// Where code may run of which not even the words are known.
    pub unknown: Option<At>,
    /// Where such code may look up any property of the window.
    pub searches_window: Option<At>,
    pub makes_frames: bool,
}

/// A handler sees the members of its element and of the document as variables. `None` if it does not parse.
pub(super) fn as_listener(code: &str) -> Option<Program> {
    let listener = format!("document.onclick=function(event){{with(this){{{code}\n}}}}");
    classic_text(&listener).ok()
}

fn whole(row: &[Part]) -> Option<&str> {
    if let [Part::Known(text)] = row { Some(text) } else { None }
}

fn flatten(row: &[Part]) -> String {
    let mut text = String::new();
    for part in row {
        match part {
            Part::Known(known) => text.push_str(known),
            Part::Number => text.push(NUMBER_GAP),
            Part::Unknown => text.push(GAP),
        }
    }
    text
}

impl CodeInStrings {
    /// It only ever grows, so this tells whether a search found anything new.
    pub fn size(&self) -> usize {
        let places = self.unknown.iter().chain(&self.searches_window).count();
        self.handlers.len() + self.words.len() + self.printed.len() + places
    }

    /// Where the text of the function is run, if it is.
    pub fn printed_at(&self, function: &Function) -> Option<At> {
        self.printed.get(&(function.script, function.range.start)).copied().filter(|_| !function.range.is_empty())
    }

    /// Where code that is not read may use `name`, as one word or as several that are put together.
    pub fn spells(&self, name: &str) -> Option<At> {
        self.unknown.or_else(|| self.words.get(name).copied()).or_else(|| {
            let name = Some(name.to_lowercase()).filter(|_| !self.words.is_empty())?;
            self.spells_from(&name, MOST_JOINED, true)
        })
    }

    fn spells_from(&self, name: &str, words: usize, is_start: bool) -> Option<At> {
        let ends = (2..=name.len()).chain([1]).filter(|&end| name.is_char_boundary(end) && words > 0);
        ends.into_iter().find_map(|end| {
            let (&at, rest) =
                (self.words.get(&name[..end])?, name[end..].trim_start_matches(|it: char| it.is_ascii_digit()));
            // Any name is a row of letters, so those count only before a number.
            let is_word = end > 1 || is_start && rest.is_empty();
            (is_word && (rest.is_empty() || self.spells_from(rest, words - 1, false).is_some())).then_some(at)
        })
    }

    pub fn search(&mut self, solver: &Solver, strings: &Strings, page: &Page, shared: &Shared, scripts: &[Program]) {
        let spell = |sinks: &[Sink]| strings.spell(solver, sinks, &page.texts);
        let mut search = Search { found: self, solver, scripts, page, shared, read_functions: BTreeSet::new() };
        search.evaluated(&spell(&[Sink::Code]), strings);
        search.handlers(&spell(&[Sink::Handler]), strings.sets_handlers);
        let (markup, tags) = (spell(&[Sink::Markup, Sink::Link, Sink::Unknown]), spell(&[Sink::Tag]));
        search.markup(&markup);
        let is_frame = |word: &str| word.eq_ignore_ascii_case("iframe");
        let is_embedding = |tag: &str| is_among(&tag.to_ascii_lowercase(), "embed object");
        let tags_in_markup =
            markup.pieces().flat_map(|piece| piece.split('<').skip(1).filter_map(|it| words(it).next()));
        search.found.makes_frames |= markup.pieces().chain(tags.pieces()).flat_map(words).any(is_frame)
            || tags_in_markup.chain(tags.rows.iter().filter_map(|it| whole(&it.0))).any(is_embedding);
        if search.found.makes_frames {
            search.markup(&spell(&[Sink::Blob]));
        }

        let is_script = |text: &str| text.trim().eq_ignore_ascii_case("script");
        let may_be_cut = |text: &str| words(text).any(is_script);
        let makes_scripts = tags.rows.iter().find(|(row, ..)| match &row[..] {
            [Part::Known(tag)] => is_script(tag),
            _ => row.contains(&Part::Unknown) && tags.pieces().any(may_be_cut),
        });
        let loads = strings.vars(Sink::Script).next().map(|(_, at)| at);
        if let Some(&(_, at, _)) = makes_scripts {
            let sinks: &[Sink] =
                if solver.contacts.fills_script { &[Sink::Content, Sink::Markup, Sink::Blob] } else { &[Sink::Blob] };
            search.all_words(&spell(sinks), at);
            search.data_urls(&spell(&[Sink::Url]));
        } else if let Some(at) = loads.filter(|_| shared.has_dynamic_import) {
            search.all_words(&spell(&[Sink::Blob]), at);
        }
        if let Some((_, at)) = strings.vars(Sink::Blob).next() {
            search.print(&spell(&[Sink::Blob]).functions, at);
        }
        if let Some(at) = loads {
            let sources = spell(&[Sink::Blob, Sink::Script]);
            search.print(&sources.stored_functions, at);
            shared.has_dynamic_import.then(|| search.data_urls(&sources));
        }
        search.told_apart(strings);
        self.unknown = self.unknown.or(solver.contacts.evaluator_exposed);
    }
}

struct Search<'s> {
    found: &'s mut CodeInStrings,
    solver: &'s Solver,
    scripts: &'s [Program],
    page: &'s Page,
    shared: &'s Shared,
    /// Those whose words have been taken.
    read_functions: BTreeSet<FunctionId>,
}

impl Search<'_> {
    fn evaluated(&mut self, code: &Spelt, strings: &Strings) {
        for (var, at) in strings.vars(Sink::Code) {
            self.run_functions(&self.solver.graph.functions_in(var).collect(), at);
        }
        let Some(at) = code.first_with_gap().or(code.rows.first().map(|&(_, at, _)| at)) else {
            return;
        };
        // A shim has no markup and no files that the text could come from.
        if code.meets_unknown && self.page.shim.is_none() {
            self.found.unknown.get_or_insert(at);
        }
        self.all_words(code, at);
        // What such code gives back is not followed, and it may be the window or an evaluator.
        for text in code.rows.iter().map(|it| &it.0).chain(code.fillers.iter().map(|it| &it.0)).map(|row| flatten(row))
        {
            for (word, after) in words_with_rests(&text) {
                if is_window(word) && !after.starts_with(['.', ':']) {
                    self.found.searches_window.get_or_insert(at);
                } else if is_evaluator(word) {
                    self.found.unknown.get_or_insert(at);
                }
            }
        }
    }

    fn handlers(&mut self, code: &Spelt, in_attributes: bool) {
        for (row, at, _) in &code.rows {
            self.handler(&flatten(row), *at, code);
        }
        let Some(at) = code.first_with_gap() else { return };
        if code.meets_unknown {
            self.function_names(at);
        }
        if code.meets_unknown && in_attributes {
            self.edited(code, at);
        }
        // The code may be any part of what was stored, such as one string of some JSON.
        for text in code.stored.iter().map(|(row, _)| flatten(row)).filter(|text| may_act(text)) {
            self.words(&text, at);
        }
    }

    /// `around` has what its gaps are made of.
    fn handler(&mut self, code: &str, at: At, around: &Spelt) {
        let joins_name = code.split(NUMBER_GAP).rev().skip(1).any(|before| before.ends_with(is_identifier_part));
        let whole = code.replace(NUMBER_GAP, ANY_NUMBER);
        if self.found.handlers.contains_key(&whole) && !joins_name {
            return;
        }
        let is_known = !code.contains(GAP) && !joins_name && self.found.handlers.len() < MOST_HANDLERS;
        // In a string, the stand-in would be taken for the text itself.
        let is_unquoted = |program: &Program| {
            !code.contains(NUMBER_GAP)
                || program.literals().is_ok_and(|all| all.iter().all(|it| !it.value.contains(ANY_NUMBER)))
        };
        if let Some(program) = is_known.then(|| as_listener(&whole)).flatten().filter(is_unquoted) {
            self.found.handlers.insert(whole, (program, at));
            return;
        }
        self.words(code, at);
        if code.contains(GAP) {
            around.fillers.iter().for_each(|(row, _)| self.words(&flatten(row), at));
            self.run_functions(&around.functions, at);
        }
    }

    fn markup(&mut self, markup: &Spelt) {
        let names_handler = markup.pieces().any(starts_handler);
        let unknown = markup.first_with_gap().filter(|_| markup.meets_unknown);
        let reads_markup = MARKUP_READERS.split(' ').any(|member| self.solver.reads_member(member));
        let mut is_open = unknown.filter(|_| reads_markup && !self.page.handlers.is_empty());
        let followed = markup.rows.len() + markup.fillers.len();
        for (place, (row, at)) in markup.all().enumerate() {
            // What was stored may have been cut up or filled in on its way.
            let (text, is_stored) = (flatten(row), place >= followed);
            let at = unknown.filter(|_| at == At::NOWHERE).unwrap_or(at);
            let lower = text.to_ascii_lowercase();
            if lower.contains("<script") || lower.contains("javascript:") {
                self.words(&text, at);
                let is_whole =
                    !is_stored && !text.contains(GAP) && (lower.contains("</script") || !lower.contains("<script"));
                is_open = is_open.or((!is_whole).then_some(at));
            }
            for (equals, _) in lower.match_indices('=') {
                let is_in_name = |it: char| it.is_ascii_alphabetic() || it == GAP;
                let name = lower[..equals].trim_end().rsplit(|it| !is_in_name(it)).next().unwrap_or_default();
                let is_computed =
                    name.contains(GAP) && (name.starts_with("on") || name.starts_with(GAP) && names_handler);
                let is_in_tag = || lower[..equals].rfind('<') > lower[..equals].rfind('>');
                if is_handler(name) || is_computed || !is_stored && may_be_handler(name) && is_in_tag() {
                    let (code, is_ended) = attribute_value(&text[equals + 1..]);
                    // A character reference may stand for any sign.
                    if may_have_reference(code) {
                        self.words(code, at)
                    } else {
                        self.handler(code, at, markup)
                    }
                    is_open = is_open.or((is_stored || !is_ended || code.contains(GAP)).then_some(at));
                }
            }
            // The rest of the attribute may come from another string.
            let is_name = is_stored && text.chars().all(is_identifier_part);
            if !is_name && starts_handler(&text) && !markup.rows.iter().any(|it| it.0 == row) && lower.trim() != "on" {
                is_open = is_open.or(Some(at));
            }
        }
        if let Some(at) = is_open {
            self.edited(markup, at);
        }
    }

    /// Code may be put together from any of the pieces, and from the page's own handlers.
    fn edited(&mut self, text: &Spelt, at: At) {
        text.fillers.iter().chain(&text.stored).for_each(|(row, _)| self.words(&flatten(row), at));
        self.run_functions(&text.functions, at);
        if text.meets_unknown {
            for handler in &self.page.handlers {
                // `showMap` may become `hideMap`.
                let humps = handler.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it]));
                self.words(&format!("{handler} {}", humps.collect::<String>()), at);
            }
            self.function_names(at);
        }
    }

    /// A function's text may serve as its key in a cache. It then needs its name, to differ from its like.
    fn told_apart(&mut self, strings: &Strings) {
        let graph = &self.solver.graph;
        let function = |&value: &Value| graph.function_of(value);
        for (value, made) in (0..graph.objects.len()).filter_map(|value| Some((value, graph.made(value)?))) {
            if strings.fates(value).iter().any(|fate| matches!(fate.sink, Sink::Key | Sink::Inspected | Sink::Stored)) {
                let all = made.holes.iter().filter_map(|&hole| graph.values(hole).iter().map(function).collect());
                all.for_each(|functions: BTreeSet<FunctionId>| self.print(&functions, made.at));
            }
        }
    }

    /// The `name` of a global function is a word that calls it.
    fn function_names(&mut self, at: At) {
        let graph = &self.solver.graph;
        let is_named = |function: FunctionId| graph.functions[function].is_named_in_text;
        for (name, _) in self.shared.globals.iter().filter(|(_, it)| graph.functions_in(it.var).any(is_named)) {
            self.found.words.entry(name.clone()).or_insert(at);
        }
    }

    fn data_urls(&mut self, urls: &Spelt) {
        let is_data = |row: &[Part]| matches!(row.first(), Some(Part::Known(it)) if it.starts_with("data:") && it.contains("script"));
        if let Some((_, at)) = urls.all().find(|(row, _)| is_data(row)) {
            self.all_words(urls, at);
        }
    }

    fn all_words(&mut self, code: &Spelt, at: At) {
        code.all().for_each(|(row, _)| self.words(&flatten(row), at));
        self.run_functions(&code.stored_functions, at);
        if code.meets_unknown {
            self.function_names(at);
        }
    }

    fn words(&mut self, code: &str, at: At) {
        for (word, after) in words_with_rests(code) {
            // To set a handler gives no hold on the one that was there.
            if is_handler(word) && after.starts_with('=') && !after.starts_with("==") {
                continue;
            }
            for word in [word.to_owned(), word.to_lowercase()] {
                self.found.words.entry(word).or_insert(at);
            }
            if is_window(word) && after.trim_start_matches("?.").starts_with('[') {
                self.found.searches_window.get_or_insert(at);
            } else if is_evaluator(word) && after.starts_with(['(', '`']) {
                self.found.unknown.get_or_insert(at);
            }
        }
    }

    /// Their text runs in the page, where it finds the globals.
    fn run_functions(&mut self, functions: &BTreeSet<FunctionId>, at: At) {
        self.print(functions, at);
        let unread: Vec<FunctionId> = functions.iter().copied().filter(|&id| self.read_functions.insert(id)).collect();
        for function in unread.into_iter().map(|id| &self.solver.graph.functions[id]) {
            let text = self.scripts.get(function.script).map_or("", |script| &script.text()[function.range.clone()]);
            self.words(text, at);
        }
    }

    fn print(&mut self, functions: &BTreeSet<FunctionId>, at: At) {
        let functions = functions.iter().map(|&id| &self.solver.graph.functions[id]);
        for function in functions.filter(|it| it.script < self.scripts.len() && !it.range.is_empty()) {
            self.found.printed.entry((function.script, function.range.start)).or_insert(at);
        }
    }
}

/// Each word, and the code that follows it.
fn words_with_rests(code: &str) -> impl Iterator<Item = (&str, &str)> {
    words(code).map(|word| (word, code[word.as_ptr() as usize - code.as_ptr() as usize + word.len()..].trim_start()))
}

fn is_window(word: &str) -> bool {
    is_among(word, WINDOW_NAMES) || word == "this"
}

fn is_evaluator(word: &str) -> bool {
    matches!(word, "eval" | "Function")
}

/// Code that calls, assigns and returns nothing has no effect, and most strings are of that kind.
fn may_act(code: &str) -> bool {
    code.contains(['(', '=', '`']) || ["++", "--", "new ", "delete ", "return "].iter().any(|sign| code.contains(sign))
}

/// The value of the attribute whose `=` stood before `text`, and whether its end is in `text` too.
fn attribute_value(text: &str) -> (&str, bool) {
    let text = text.trim_start();
    let (text, end) = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => (&text[1..], text[1..].find(quote)),
        // The quotes of markup that lies in JSON are escaped.
        Some('\\') => (text, None),
        _ => (text, text.find([' ', '>'])),
    };
    (&text[..end.unwrap_or(text.len())], end.is_some())
}

/// Whether the value of an attribute may hold a character reference. Four that stand for signs need no semicolon.
fn may_have_reference(value: &str) -> bool {
    value.split('&').skip(1).any(|rest| {
        let (name, after) = rest.split_at(rest.find(|it: char| !it.is_ascii_alphanumeric()).unwrap_or(rest.len()));
        let is_ended = after.starts_with([';', GAP]);
        rest.starts_with(['#', GAP]) || !name.is_empty() && is_ended || is_among(&name.to_lowercase(), "lt gt amp quot")
    })
}
