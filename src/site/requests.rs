//! The URLs that a program may ask for, taken from the analysis of where its strings end.

use std::collections::BTreeSet;

use smidge_js::{Analysis, Page, Part, Program, Row, Sink, classic_text};
use smidge_source::{Cause, Result, extension};

use super::files::{is_local, split_url};
use super::references::{self, References};

/// These stand for a row's gaps while it is read as markup or CSS. No program has a use for them.
const NUMBER: char = '\u{fdd0}';
const UNKNOWN: char = '\u{fdd1}';
/// This stands for them in code, where it is a name or part of a string.
const LETTER: &str = "\u{a7fb}";

#[derive(Clone, Default)]
pub struct Request {
    pub parts: Vec<Part>,
    /// If not, the string is only a link, or goes to code that was not read.
    pub is_certain: bool,
    /// It is loaded as a worker, a worklet or a module.
    pub is_script: bool,
    /// It goes to `import()`.
    pub is_module: bool,
    /// It was cut from a longer string, such as markup.
    pub is_embedded: bool,
    /// No one literal is all that spells it.
    pub is_repeated: bool,
    pub cause: Cause,
}

impl Request {
    /// For a URL that may start from another folder than the page's.
    pub fn within(folder: &str, url: &[Part]) -> Self {
        let parts = parts_of(&format!("{}/{}", folder.trim_end_matches('/'), written(url).trim_start_matches("./")));
        Self { parts, is_embedded: true, is_repeated: true, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Requests {
    pub all: Vec<Request>,
    /// What the program puts in the gaps.
    pub fillers: BTreeSet<String>,
    /// A gap may hold a string that is not followed, such as one from a file.
    pub meets_unknown: bool,
    /// Strings that the analysis lost sight of, and that could so turn up in a gap.
    pub stored: BTreeSet<String>,
    /// Those of them that code cuts up, edits or copies, and does not just load or show.
    pub handled: BTreeSet<String>,
    pub in_custom_properties: Vec<Vec<Part>>,
}

fn written(parts: &[Part]) -> String {
    Part::join(parts, &NUMBER.to_string(), &UNKNOWN.to_string())
}

fn parts_of(text: &str) -> Vec<Part> {
    let pieces = text.split_inclusive([NUMBER, UNKNOWN]).flat_map(|piece| {
        let known = piece.trim_end_matches([NUMBER, UNKNOWN]);
        let gap =
            piece[known.len()..].chars().next().map(|gap| if gap == NUMBER { Part::Number } else { Part::Unknown });
        [(!known.is_empty()).then(|| Part::Known(known.to_owned())), gap]
    });
    pieces.flatten().collect()
}

pub fn known_pieces(rows: &[Vec<Part>]) -> impl Iterator<Item = String> {
    rows.iter().flatten().filter_map(Part::known).map(str::to_owned)
}

/// A tag may end in a later piece, so there is one result for each way in which it can.
fn in_piece_of_markup(text: &str) -> Vec<References> {
    let ends: &[&str] = match text.rfind('<') {
        None => &[],
        open if open > text.rfind('>') => &["\u{fdd1}>", "\u{fdd1}\">", "\u{fdd1}'>"],
        _ => &[""],
    };
    ends.iter().map(|end| References::in_markup(&format!("{text}{end}"))).collect()
}

/// The URLs inside a string that ends in `sink`, each with whether it is certain to be loaded.
fn embedded(sink: Sink, text: &str) -> Vec<(String, bool)> {
    match sink {
        Sink::Markup if text.contains('<') => {
            in_piece_of_markup(text)
                .into_iter()
                .flat_map(|it| {
                    // A handler that is known whole has been read.
                    let unread = it.handlers.iter().filter(|code| code.contains(UNKNOWN)).chain(&it.scripts);
                    let linked: Vec<_> = unread.flat_map(|code| in_unread_code(code)).chain(it.linked).collect();
                    it.loaded.into_iter().map(|url| (url, true)).chain(linked.into_iter().map(|url| (url, false)))
                })
                .collect()
        }
        // A sheet takes its rules by `innerHTML` too.
        Sink::Markup | Sink::Style if text.contains(['(', '@']) => {
            let end = if text.rfind('(') > text.rfind(')') { "\u{fdd1}" } else { "" };
            references::in_css(&format!("{text}{end}")).into_iter().map(|url| (url, sink == Sink::Style)).collect()
        }
        Sink::Link if text.contains([',', ' ']) => {
            let has_sizes = text.split(',').any(|candidate| candidate.trim_end().ends_with(['x', 'w']));
            references::in_srcset(text).filter(|_| has_sizes).map(|url| (url, false)).collect()
        }
        _ => Vec::new(),
    }
}

/// The URLs in the code's markup for which a `data:` URL would not do.
pub fn immovable_urls(analysis: &Analysis) -> Vec<Vec<Part>> {
    let texts = analysis.texts(Sink::Markup);
    let rows = texts.rows.into_iter().map(|row| row.parts).chain(texts.fillers).chain(texts.stored);
    let found = rows.flat_map(|row| in_piece_of_markup(&written(&row)));
    found.flat_map(|it| it.linked.into_iter().chain(it.immovable)).map(|url| parts_of(&url)).collect()
}

/// `new URL(name, folder)` takes two links, and so may a library's loader.
fn within_folders(links: &[Row]) -> impl Iterator<Item = Request> {
    let folders = links.iter().filter_map(|row| match &row.parts[..] {
        [Part::Known(url)] if url.ends_with('/') && url != "./" && is_local(url) => Some(url),
        _ => None,
    });
    let is_name = |row: &&Row| {
        let url = written(&row.parts);
        (row.is_certain || !url.contains(UNKNOWN)) && is_local(&url) && !url.starts_with('/')
    };
    folders.flat_map(move |folder| {
        links
            .iter()
            .filter(is_name)
            .map(|row| Request { cause: row.cause.clone(), ..Request::within(folder, &row.parts) })
    })
}

/// Code with gaps, as a program that can be analysed.
pub fn as_program(code: &str) -> Result<Program> {
    classic_text(&format!("(async function (event) {{{}\n}})(event)", code.replace([NUMBER, UNKNOWN], LETTER)))
}

/// The URLs in code that the page's own analysis has not read.
fn in_unread_code(code: &str) -> Vec<String> {
    let is_file = |url: &String| !extension(split_url(url).0).is_empty();
    let quoted: Vec<String> = code.split(['"', '\'', '`']).skip(1).map(str::to_owned).filter(is_file).collect();
    let analysed = || -> Result<Vec<String>> {
        // The page's globals are as unknown to it as a library's.
        let page = Page { has_libraries: true, ..Page::default() };
        let requests = Requests::of(&Analysis::of(&[as_program(code)?], &page)?, false, &[])?;
        Ok(requests.all.iter().map(|it| written(&it.parts)).filter(is_file).collect())
    };
    if quoted.is_empty() { quoted } else { analysed().unwrap_or(quoted) }
}

/// Whether the text of a blob may be run.
pub fn runs_blobs(analysis: &Analysis) -> bool {
    analysis.reads_by_name("Worker").is_some() || analysis.texts(Sink::Script).rows.iter().any(|row| row.is_certain)
}

/// The texts that end in `sink` as code.
pub fn code_in(analysis: &Analysis, sink: Sink) -> Vec<String> {
    let texts = analysis.texts(sink);
    // The constructor may have been given to code that is not followed.
    let may_be_any =
        sink == Sink::Blob && analysis.reads_by_name("Blob").is_some() && texts.rows.iter().all(|row| !row.is_certain);
    let rows = texts.rows.iter().filter(|row| row.is_certain || may_be_any).map(|row| &row.parts);
    rows.chain(&texts.fillers).map(|row| written(row)).collect()
}

/// The URLs inside attributes that code sets: the `content` of a refresh, and the `values` of an animation.
fn in_attributes(analysis: &Analysis) -> Vec<Request> {
    let texts = |sink, is_meant: bool| {
        let rows = is_meant.then(|| analysis.texts(sink).rows).into_iter().flatten();
        rows.filter(|row| row.is_certain && !row.parts.contains(&Part::Unknown)).map(|row| written(&row.parts))
    };
    let has = |literal| analysis.usage(literal).read_at.is_some();
    let mut urls: Vec<String> = Vec::new();
    for content in texts(Sink::Stored, analysis.writes_by_name("httpEquiv") || has("http-equiv")) {
        urls.extend(content.contains(';').then(|| smidge_page::refresh_target(&content).to_owned()));
    }
    for animated in texts(Sink::Link, analysis.writes("values").is_some()) {
        urls.extend(animated.split(';').filter(|url| url.len() < animated.len()).map(|url| url.trim().to_owned()));
    }
    urls.iter().map(|url| Request { parts: parts_of(url), is_embedded: true, ..Request::default() }).collect()
}

/// What the code in strings and blobs may load.
fn of_unread_code(analysis: &Analysis) -> Vec<Request> {
    let sinks = [Sink::Code, Sink::Handler].into_iter().chain(runs_blobs(analysis).then_some(Sink::Blob));
    let urls: Vec<_> = sinks.flat_map(|sink| code_in(analysis, sink)).flat_map(|code| in_unread_code(&code)).collect();
    // What stands ahead of the name is most often the page's own address.
    let parts = urls.iter().map(|url| parts_of(url.trim_start_matches([UNKNOWN, '/'])));
    parts.map(|parts| Request { parts, is_embedded: true, ..Request::default() }).collect()
}

impl Requests {
    /// With `has_library`, a string that unknown code gets may be a list of a component's properties. Code
    /// may edit a URL in the page's markup, and give that to the `edited_sinks`.
    pub fn of(analysis: &Analysis, has_library: bool, edited_sinks: &[Sink]) -> Result<Self> {
        let handled = analysis.texts(Sink::Stored);
        let handled: Vec<_> = handled.rows.into_iter().map(|row| row.parts).chain(handled.fillers).collect();
        let mut requests = Self { handled: known_pieces(&handled).collect(), ..Self::default() };
        let imports = analysis.texts(Sink::Module).rows.into_iter().filter(|row| row.is_certain);
        let imported: BTreeSet<Vec<Part>> = imports.map(|row| row.parts).collect();
        for sink in [Sink::Url, Sink::Script, Sink::Link, Sink::Markup, Sink::Style] {
            let (texts, before) = (analysis.texts(sink), requests.all.len());
            let mut seen = BTreeSet::new();
            let mut add = |parts: Vec<Part>, is_certain, is_embedded, is_repeated, cause: &Cause| {
                let (is_script, cause) = (sink == Sink::Script, cause.clone());
                let is_module = is_script && imported.contains(&parts);
                requests.all.push(Request { parts, is_certain, is_script, is_module, is_embedded, is_repeated, cause });
            };
            for row in &texts.rows {
                let text = written(&row.parts);
                if sink == Sink::Url || row.is_certain && matches!(sink, Sink::Script | Sink::Link) {
                    let is_repeated = !seen.insert((text.clone(), row.is_certain));
                    add(row.parts.clone(), row.is_certain && sink != Sink::Link, false, is_repeated, &row.cause);
                }
                let properties = references::in_component(&text)
                    .filter(|it| has_library && sink == Sink::Url && !row.is_certain && *it != text);
                for (url, is_certain) in embedded(sink, &text).into_iter().chain(properties.map(|url| (url, false))) {
                    add(parts_of(&url), is_certain && row.is_certain, true, false, &row.cause);
                }
            }
            // Markup is often put together piece by piece, or kept in the page for a while.
            for (url, _) in texts.fillers.iter().chain(&texts.stored).flat_map(|row| embedded(sink, &written(row))) {
                add(parts_of(&url), false, true, false, &Cause::default());
            }
            // A URL in a text that is edited may become any other, as `icons/$1.png` does.
            let mut edited =
                handled.iter().filter(|_| texts.meets_unknown).flat_map(|row| embedded(sink, &written(row)));
            // Any element whose text is set may be a sheet.
            let is_meant = |row: &&Row| row.is_certain || sink == Sink::Style && edited_sinks.contains(&sink);
            if let Some(row) = texts.rows.iter().filter(is_meant).find(|row| row.parts.contains(&Part::Unknown))
                && (edited_sinks.contains(&sink) || edited.any(|(url, is_loaded)| is_loaded && is_local(&url)))
            {
                add(vec![Part::Unknown], true, true, false, &row.cause);
            }
            match sink {
                Sink::Link => requests.all.extend(within_folders(&texts.rows)),
                Sink::Markup | Sink::Style => {
                    let texts: Vec<String> = texts.rows.iter().map(|row| written(&row.parts)).collect();
                    let urls = texts.iter().flat_map(|text| references::in_custom_properties(text));
                    requests.in_custom_properties.extend(urls.map(|url| parts_of(&url)));
                }
                _ => {}
            }
            let may_be_file = |it: &&Request| it.parts.contains(&Part::Unknown) && is_local(&written(&it.parts));
            let mut gaps = requests.all[before..].iter().filter(may_be_file).peekable();
            requests.fillers.extend(known_pieces(&texts.fillers).filter(|_| gaps.peek().is_some()));
            // A link to a URL of which nothing is known gives no reason to ship any file but a sheet.
            let sheets = known_pieces(&texts.stored).filter(|text| extension(split_url(text).0) == "css");
            requests.stored.extend(sheets.filter(|_| gaps.peek().is_some()));
            if gaps.any(|request| sink != Sink::Link || request.is_certain || request.parts.len() > 1) {
                let in_markup = texts.stored.iter().map(|row| written(row)).filter(|text| text.contains('<'));
                let attributes: Vec<_> =
                    in_markup.flat_map(|text| References::in_markup(&text).data).map(|(_, it)| parts_of(&it)).collect();
                requests.stored.extend(known_pieces(&texts.stored).chain(known_pieces(&attributes)));
                requests.meets_unknown |= texts.meets_unknown;
                requests.stored.extend(analysis.names_of_functions().filter(|_| texts.meets_unknown));
            }
        }
        requests.all.extend(of_unread_code(analysis).into_iter().chain(in_attributes(analysis)));
        if analysis.reads_by_name("caches").is_some() {
            let cached = analysis.texts(Sink::Cached).rows.into_iter().filter(|row| row.parts != [Part::Unknown]);
            let request = |Row { parts, cause, .. }| Request { parts, is_repeated: true, cause, ..Request::default() };
            requests.all.extend(cached.map(request));
        }
        // Code that was not followed may load any of the program's strings.
        if let Some(cause) = analysis.texts(Sink::Url).unknown {
            requests.all.push(Request { parts: vec![Part::Unknown], is_certain: true, cause, ..Request::default() });
            requests.meets_unknown = true;
            for program in analysis.programs() {
                for text in program.literals()?.into_iter().map(|literal| literal.value) {
                    let inside = [Sink::Markup, Sink::Style].into_iter().flat_map(|sink| embedded(sink, &text));
                    requests.stored.extend(inside.map(|(url, _)| url).chain([text.clone()]));
                }
            }
        }
        for request in &mut requests.all {
            if request.parts.iter().filter_map(Part::known).any(|text| text.contains(LETTER)) {
                request.parts = parts_of(&written(&request.parts).replace(LETTER, &UNKNOWN.to_string()));
            }
            // A gap in the query leaves the file known.
            if let [Part::Known(start), _, ..] = &request.parts[..]
                && start.contains(['?', '#'])
            {
                request.parts.truncate(1);
                request.is_repeated = true;
            }
        }
        let saved = analysis.names_to_save_under()?;
        requests.stored.retain(|text| !saved.contains(text));
        requests
            .all
            .retain(|it| it.is_certain || !matches!(&it.parts[..], [Part::Known(text)] if saved.contains(text)));
        Ok(requests)
    }
}
