//! Finds the files that a path made at run time may lead to. One too many may be private; one too few breaks the game.
//! So a file ships where the program gives a reason, and a doubt is a warning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use smidge_js::Part;
use smidge_page::NodeKind;
use smidge_source::{Result, extension, is_among, relative, some_of};

use super::Loader;
use super::files::{self, Base, Found, MAX_NAME_BYTES, MEDIA};
use super::mentions::is_extension;
use super::requests::{Request, Requests};
use super::words::{Words, is_number, is_sentence};

const CASE_CHANGES: &str = "toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase";
/// Fewer letters start too many words.
const SHORTEST_STEM: usize = 4;
const NAMED_IN_WARNING: usize = 3;

/// A file's name as a part of a URL.
fn escaped(name: &str) -> String {
    name.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}

/// A request with gaps, without its query.
struct Pattern {
    /// The known folder that it starts with, and what follows that.
    folder: String,
    rest: Vec<Part>,
}

impl Pattern {
    fn of(parts: &[Part]) -> Self {
        let mut rest = Vec::new();
        for part in parts {
            let Part::Known(text) = part else {
                rest.push(part.clone());
                continue;
            };
            let path = text.split(['?', '#']).next().unwrap_or_default();
            rest.push(Part::Known(percent_decode_str(path).decode_utf8_lossy().into_owned()));
            if path != text {
                break;
            }
        }
        let mut folder = String::new();
        if let Some(Part::Known(start)) = rest.first_mut() {
            folder = start.drain(..start.rfind('/').map_or(0, |slash| slash + 1)).collect();
        }
        rest.retain(|part| *part != Part::Known(String::new()));
        Self { folder, rest }
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        self.rest.iter().filter_map(Part::known)
    }

    fn has_extension(&self) -> bool {
        matches!(self.rest.last(), Some(Part::Known(end)) if end.rsplit_once('.').is_some_and(|(_, kind)| is_extension(kind)))
    }

    /// Whether it gives a folder or a part of the name, as `art/*` and `level*.json` do and `*.json` does not.
    fn has_name(&self) -> bool {
        let known = self.known().fold(self.folder.clone(), |all, part| all + part);
        known
            .rsplit_once('.')
            .filter(|_| self.has_extension())
            .map_or(&*known, |(name, _)| name)
            .contains(char::is_alphanumeric)
    }

    /// Whether `name`, a path from the folder, fits. Without `words`, a gap holds anything but a `/`.
    fn fits(&self, name: &str, words: Option<&Words>) -> bool {
        self.fits_if(name, |start, end| words.map_or(!name[start..end].contains('/'), |it| it.has(name, start, end)))
    }

    /// Whether it fits by more than chance, which `secrets.json` does not with `s*.json`, nor `server/a.json` with
    /// `*/a.json`.
    fn singles_out(&self, name: &str) -> bool {
        if self.folder.is_empty()
            && matches!(&self.rest[..], [Part::Unknown, Part::Known(it), ..] if it.starts_with('/'))
        {
            // The browser gives such a name for its language.
            return name.split(['/', '-', '_']).next().is_some_and(|code| code.len() == 2);
        }
        let known: String = self.known().collect();
        let is_in_word =
            |at: usize| name[..at].ends_with(char::is_lowercase) && name[at..].starts_with(char::is_lowercase);
        self.folder.contains(char::is_alphanumeric)
            || known.rfind('.').is_some_and(|stem| stem >= SHORTEST_STEM)
            || self
                .fits_if(name, |start, end| !(name[start..end].contains('/') || is_in_word(start) || is_in_word(end)))
    }

    /// `holds` says whether a part of the name, by its start and end, may be one of the strings in a gap.
    fn fits_if(&self, name: &str, holds: impl Fn(usize, usize) -> bool) -> bool {
        let mut reached = BTreeSet::from([0]);
        for (index, part) in self.rest.iter().enumerate() {
            let ends = |start: usize| (start + 1..=name.len()).filter(move |&end| name.is_char_boundary(end));
            reached = match part {
                Part::Known(text) => {
                    // A gap at the start may be the page's own address.
                    let first = text
                        .strip_prefix('/')
                        .filter(|it| index == 1 && self.folder.is_empty() && name.starts_with(it));
                    reached
                        .iter()
                        .filter(|&&at| name[at..].starts_with(text))
                        .map(|at| at + text.len())
                        .chain(first.map(str::len))
                        .collect()
                }
                Part::Number => reached
                    .iter()
                    .flat_map(|&start| ends(start).filter(move |&end| is_number(&name[start..end])))
                    .collect(),
                Part::Unknown => {
                    for start in (0..name.len()).filter(|&start| name.is_char_boundary(start)) {
                        if reached.contains(&start) {
                            reached.extend(ends(start).filter(|&end| holds(start, end)));
                        }
                    }
                    reached
                }
            };
        }
        reached.contains(&name.len())
    }

    /// `name` in the letter case in which the code would ask for it, if only that keeps it from fitting.
    /// `words` holds the spellings of gaps by their lower case.
    fn respelled(&self, name: &str, words: &BTreeMap<String, &str>) -> Option<String> {
        let mut reached = BTreeMap::from([(0, String::new())]);
        for part in &self.rest {
            let spelling = |start: usize, end: usize| {
                let piece = name.get(start..end)?;
                match part {
                    Part::Known(text) => (piece.to_lowercase() == text.to_lowercase()).then_some(text.as_str()),
                    Part::Number => is_number(piece).then_some(piece),
                    Part::Unknown => words.get(&piece.to_lowercase()).copied().or(Some(piece)),
                }
            };
            let mut next = BTreeMap::new();
            for (&start, before) in &reached {
                let ends = part.known().map_or(start + 1..=name.len(), |text| start + text.len()..=start + text.len());
                for (end, piece) in ends.filter_map(|end| Some((end, spelling(start, end)?))) {
                    next.entry(end).or_insert_with(|| format!("{before}{piece}"));
                }
            }
            reached = next;
        }
        reached.remove(&name.len())
    }

    fn shown(&self) -> String {
        self.folder.clone() + &Part::join(&self.rest, "*", "*")
    }
}

impl Loader<'_> {
    pub(super) fn add_computed(&mut self, requests: &Requests, base: &Base) -> Result<()> {
        let has_gap = |request: &&Request| request.parts.iter().any(|part| !matches!(part, Part::Known(_)));
        let mut patterns = BTreeMap::new();
        for request in requests.all.iter().filter(has_gap) {
            let pattern = Pattern::of(&request.parts);
            if files::is_local(&pattern.shown()) && pattern.shown().len() <= MAX_NAME_BYTES {
                let known =
                    patterns.entry((pattern.folder.clone(), pattern.rest.clone())).or_insert((pattern, request));
                known.1 = if request.is_certain { request } else { known.1 };
            }
        }
        let mut listings = BTreeMap::new();
        let changes_case = CASE_CHANGES.split(' ').any(|method| self.site.analysis.has_member(method));
        let shown = self.site.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Text { text, .. } => Some(text),
            _ => None,
        });
        let is_read = ["textContent", "innerText"].iter().any(|it| self.site.analysis.reads_by_name(it).is_some());
        let labels =
            shown.clone().map(|text| text.trim().to_owned()).filter(|text| !text.contains(char::is_whitespace));
        let labels: Vec<String> = labels.filter(|_| is_read && requests.meets_unknown).collect();
        let copied = Words::of(requests.handled.iter().chain(shown));
        let slugs = Words::slugs(requests.handled.iter().filter(|_| requests.meets_unknown));
        let has = |member| self.site.analysis.has_member(member);
        let has_codes = has("toString") && (has("codePointAt") || has("charCodeAt"));
        let edits_links = self.site.analysis.edits_address("href");
        let trapped = self.site.analysis.keys_of_proxies();
        // A file that is found may be a list that names more.
        loop {
            let assets = self.site.assets.len();
            let names = if requests.meets_unknown { self.names_in_data() } else { Default::default() };
            let sure = Words::of(requests.fillers.iter().chain(&names.listed).chain(&labels));
            let may_be_cut = |text: &&String| requests.handled.contains(*text) || !is_sentence(text);
            let mut possible =
                Words::of(sure.all.iter().chain(&names.mentioned).chain(requests.stored.iter().filter(may_be_cut)));
            possible.all.extend(trapped.iter().cloned());
            possible.has_codes = has_codes;
            let mut edited = possible.edited();
            for words in [&mut possible, &mut edited] {
                words.all.extend(requests.stored.iter().filter(|it| it.len() <= MAX_NAME_BYTES).cloned());
            }
            let spellings = possible.all.iter().filter(|_| !changes_case);
            let spellings: BTreeMap<_, _> = spellings.map(|word| (word.to_lowercase(), word.as_str())).collect();
            let mut outside_prose = Words::of(sure.all.iter().chain(&requests.stored).chain(&trapped));
            outside_prose.has_codes = has_codes;
            let (outside_prose, edited_outside_prose) = (&outside_prose, &outside_prose.edited());
            let (mut doubts, mut answered) = (Vec::new(), BTreeSet::new());
            for (pattern, request) in patterns.values() {
                let listing =
                    listings.entry(pattern.folder.clone()).or_insert_with(|| self.listing(&pattern.folder, base));
                let (mut unsure, mut unspelt, mut is_found) = (Vec::new(), Vec::new(), false);
                let as_asked = |name: &String| {
                    let lower = name.to_lowercase();
                    let may_fit = pattern.known().all(|text| lower.contains(&text.to_lowercase()));
                    // Code may cut the name out of a longer string, whatever other words it has.
                    let stem = name.rsplit('/').next().and_then(|last| last.split('.').next()).unwrap_or_default();
                    let is_spelt = || {
                        pattern.fits(name, Some(&possible))
                            || pattern.fits(name, None) && possible.all.iter().any(|word| word.contains(stem))
                    };
                    let respelled = may_fit.then(|| pattern.respelled(name, &spellings)).flatten();
                    respelled.filter(|it| it != name && !is_spelt()).unwrap_or_else(|| name.clone())
                };
                // A map names its tiles from its own folder, which the code puts ahead.
                let climbs = |word: &&String| word.starts_with("../") && !pattern.folder.is_empty();
                let above = possible.all.iter().filter(climbs).cloned();
                let listing: BTreeSet<String> = listing.iter().map(as_asked).chain(above).collect();
                for name in listing
                    .iter()
                    .filter(|name| pattern.known().all(|text| name.contains(text.trim_start_matches('/'))))
                {
                    let fits = pattern.fits(name, None);
                    let is_edited = || {
                        pattern.fits(name, Some(&edited))
                            || fits
                                && pattern.has_extension()
                                && edited.has_initials(name, listing.iter().filter(|it| pattern.fits(it, None)))
                    };
                    let is_possible = pattern.fits(name, Some(&possible))
                        || (request.is_certain || pattern.has_extension()) && requests.meets_unknown && is_edited();
                    let url = format!("{}{}", pattern.folder, escaped(name));
                    let Some(found) = (is_possible || fits).then(|| self.files.find(&url, base)).flatten() else {
                        continue;
                    };
                    let is_plain = request.is_certain || is_extension(&extension(name));
                    // A whole URL that comes back from the browser is the one that the build has written.
                    let is_echo = || {
                        pattern.shown() == "*"
                            && !pattern.fits(name, Some(&sure))
                            && !(request.is_certain && pattern.fits(name, Some(&copied)))
                            && self
                                .site
                                .assets
                                .iter()
                                .any(|it| it.path == found.path && (!it.literals.is_empty() || it.uses > 0))
                    };
                    if self.is_compiled(&found) || !is_plain || is_echo() {
                        continue;
                    }
                    let is_sheet =
                        extension(name) == "css" && (possible.all.contains(&url) || edits_links && is_possible);
                    let is_media = is_sheet || is_among(&extension(name), MEDIA);
                    let is_named = (is_possible || fits && (is_media || pattern.singles_out(name)))
                        && pattern.has_name()
                        && pattern.has_extension();
                    let is_slug = fits && request.is_certain && pattern.has_extension() && slugs.has_slug(name);
                    if is_named || is_slug || (is_possible && (is_media || pattern.fits(name, Some(&sure)))) {
                        is_found = true;
                        let is_only_mentioned = !(is_named || is_slug)
                            && pattern.fits(name, Some(&possible))
                            && [outside_prose, edited_outside_prose].iter().all(|it| !pattern.fits(name, Some(it)));
                        if is_only_mentioned {
                            self.warn_of_mention(&found, request);
                        }
                        self.add_requested(&url, base, &found, request)?;
                    } else {
                        if is_possible { &mut unsure } else { &mut unspelt }.push(found);
                    }
                }
                answered.extend((is_found || !unspelt.is_empty() && pattern.has_extension()).then(|| pattern.shown()));
                let has_lost_sight = requests.meets_unknown && pattern.rest.contains(&Part::Unknown);
                let is_specific = pattern.has_name() || pattern.has_extension();
                unsure.extend(unspelt.into_iter().filter(|_| is_specific && (!is_found || has_lost_sight)));
                if request.is_certain && (!unsure.is_empty() || (!is_found && pattern.has_extension())) {
                    doubts.push((pattern, request, unsure));
                }
            }
            if self.site.assets.len() == assets {
                // A gap that may hold a number or a word gives two patterns, and one is enough.
                doubts.retain(|(pattern, _, files)| !files.is_empty() || !answered.contains(&pattern.shown()));
                doubts.into_iter().for_each(|(pattern, request, files)| self.warn_of_doubt(pattern, request, &files));
                return Ok(());
            }
        }
    }

    /// The paths of the files in and below the folder that a URL leads to.
    pub(super) fn listing(&self, folder: &str, base: &Base) -> BTreeSet<String> {
        let places: BTreeSet<PathBuf> =
            self.files.places(if folder.is_empty() { "." } else { folder }, base).map(|it| it.path).collect();
        let names = places
            .iter()
            .flat_map(|place| files::nearby(self.project, place).into_iter().map(move |path| relative(place, &path)));
        names.filter(|name| name.len() <= MAX_NAME_BYTES).collect()
    }

    /// A script for a story may name its pictures in sentences, and only its author can tell that from a remark.
    fn warn_of_mention(&mut self, found: &Found, request: &Request) {
        let is_settled = self.is_left_out(found) || self.listed_paths.contains(&found.path);
        if !is_settled && self.site.assets.iter().all(|asset| asset.path != found.path) {
            let advice = "list it under `include` or `exclude`";
            let cause = "a sentence or a comment in the game's data names it";
            self.warn_at(&request.cause, &format!("{} ships only because {cause}; {advice}", found.name));
        }
    }

    fn warn_of_doubt(&mut self, pattern: &Pattern, request: &Request, files: &[Found]) {
        let shown = if pattern.shown() == "*" { "a path that is made at run time".to_owned() } else { pattern.shown() };
        let is_settled =
            |found: &Found| self.is_left_out(found) || self.site.assets.iter().any(|asset| asset.path == found.path);
        let names: Vec<&str> =
            files.iter().filter(|found| !is_settled(found)).map(|found| found.name.as_str()).collect();
        // A project that lists one of them has decided.
        if files.iter().any(|found| self.listed_paths.contains(&found.path)) || (names.is_empty() && !files.is_empty())
        {
            return;
        }
        let message = if names.is_empty() {
            format!("cannot find {shown}, which the code loads")
        } else {
            let names = some_of(names, NAMED_IN_WARNING, ", ");
            format!("the code loads {shown}, which may be {names}; none of those ships unless `include` lists it")
        };
        if !self
            .site
            .hosted
            .keys()
            .any(|name| name.starts_with(pattern.folder.trim_start_matches(['.', '/'])) && !pattern.folder.is_empty())
        {
            self.warn_at(&request.cause, &message);
        }
    }
}
