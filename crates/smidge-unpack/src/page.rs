//! Finds a zip's page, and takes the decoders out of its scripts until none is left.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use smidge_page::url::{is_local, site_path, split_url};
use smidge_page::{NodeKind, Tag, Token, TokenKind, start_tag};
use smidge_source::{Error, Result, Source, extension, fits_inline, grouped, is_among};

use crate::archive::{Files, unzip};
use crate::decoders::{Failure, Search};
use crate::evaluator::{NestingCheck, Stop};
use crate::names::Names;
use crate::splice::{Part, Setting, splice};

/// In all, side by side or one inside another. A decoder may give itself back.
const MAX_DECODERS: usize = 16;
const MOST_STRAY_CONTROLS: usize = 8;
/// It makes a file UTF-8, whatever the page declares.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Unpacked {
    pub files: Files,
    /// The path of the page among them.
    pub page: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// A `<script>` that runs.
struct Script {
    tag: Tag,
    element: Range<usize>,
    /// The name of its file, unless it is inline.
    file: Option<String>,
    /// Where its code starts.
    place: (Arc<Source>, usize),
    code: String,
}

struct Unpacker<'a> {
    /// The zip. In messages it stands for the folder of its files.
    path: &'a Path,
    result: Unpacked,
    charset: String,
    search: Search,
    /// The scripts that have no decoder, or none that can be run.
    settled: BTreeSet<String>,
}

/// `path` is only for messages.
pub fn unpack(path: &Path, zip: &[u8], is_shallow: NestingCheck) -> Result<Unpacked> {
    let unusable = |cause: String| Error::file("build", path, cause);
    let files = unzip(zip).map_err(unusable)?;
    if let Some(name) = files.keys().find(|name| name.split('/').any(|part| part == ".." || part.contains(':'))) {
        return Err(unusable(format!("the path {name:?} leads out of the zip's folder")));
    }
    let page = find_page(&files).ok_or_else(|| unusable("it holds no index.html".to_owned()))?;
    let bytes = &files[&page];
    let declared = smidge_page::declared_charset(bytes);
    let charset = if declared.is_empty() && str::from_utf8(bytes).is_err() { "windows-1252".into() } else { declared };
    let mut markup = Source::decode(&path.join(&page), bytes, &charset)?;
    let result = Unpacked { files, page, notes: Vec::new(), warnings: Vec::new() };
    let mut unpacker = Unpacker { path, result, charset, search: Search::new(is_shallow), settled: BTreeSet::new() };
    let has_doctype = doctype(&markup)?.is_some();
    for count in 0.. {
        let Some(text) = unpacker.without_a_decoder(&markup)? else { break };
        if count == MAX_DECODERS {
            return Err(unusable(format!("it holds more than {MAX_DECODERS} decoders")));
        }
        markup = Source::new(markup.path(), text);
        // A doctype that a script writes comes too late to count.
        if let Some(span) = doctype(&markup)?.filter(|_| !has_doctype) {
            markup = Source::new(markup.path(), format!("<html>{}", &markup.text()[span.end..]));
        }
    }
    if holds_binary(&markup)? {
        return Err(unusable("its page holds binary data for a script that reads the page's own file".to_owned()));
    }
    let page = unpacker.result.page.clone();
    unpacker.store(page, markup.text());
    Ok(unpacker.result)
}

/// The `index.html` nearest the top, or else the only page.
pub fn find_page(files: &Files) -> Option<String> {
    let is_page = |name: &&String| is_among(&extension(name), "html htm") && !name.starts_with("__MACOSX/");
    let pages: Vec<&String> = files.keys().filter(is_page).collect();
    let is_index = |name: &&&String| Path::new(name).file_stem().is_some_and(|it| it.eq_ignore_ascii_case("index"));
    let index = pages.iter().filter(is_index).min_by_key(|name| (name.matches('/').count(), !name.ends_with(".html")));
    index.or(pages.first().filter(|_| pages.len() == 1)).map(|name| (*name).clone())
}

/// Whether there are more control characters outside the scripts and the tags than any text has by accident.
fn holds_binary(markup: &Source) -> Result<bool> {
    let is_text = |it: &Token| matches!(it.kind, TokenKind::Plain(NodeKind::Comment(_) | NodeKind::Text { .. }));
    let texts = smidge_page::parse(markup)?.into_iter().filter(is_text).map(|token| &markup.text()[token.span]);
    let is_binary = |it: &char| it.is_ascii_control() && !it.is_ascii_whitespace();
    Ok(texts.flat_map(str::chars).filter(is_binary).count() > MOST_STRAY_CONTROLS)
}

fn doctype(markup: &Source) -> Result<Option<Range<usize>>> {
    let mut tokens = smidge_page::parse(markup)?.into_iter();
    Ok(tokens.find(|token| matches!(token.kind, TokenKind::Plain(NodeKind::Doctype(_)))).map(|token| token.span))
}

impl Unpacker<'_> {
    /// The page after its first decoder is gone, if it has one.
    fn without_a_decoder(&mut self, markup: &Arc<Source>) -> Result<Option<String>> {
        let tokens = smidge_page::parse(markup)?;
        let scripts: Vec<Script> = tokens.iter().filter_map(|token| self.script(markup, token)).collect();
        for script in &scripts {
            if self.settled.contains(&script.code) {
                continue;
            }
            let (source, start) = &script.place;
            let (is_module, is_shallow) = (script.tag.lists("type", "module"), self.search.is_shallow);
            let decoder = match self.search.first_decoder(&script.code, is_module) {
                Ok(decoder) => decoder,
                Err(Failure { offset, stop }) => {
                    let cause = match stop {
                        Stop::Limit(what) => return Err(source.error(start + offset, format!("this decoder {what}"))),
                        Stop::Unknown(what) => what.to_owned(),
                        Stop::Needs(name) => format!("uses `{name}`"),
                    };
                    let message = format!("this script seems packed, and stays so, since its decoder {cause}");
                    self.result.warnings.push(source.warning(start + offset, &message));
                    None
                }
            };
            let spliced = decoder.and_then(|decoder| {
                let mut others = Names::default();
                let neighbours = scripts.iter().filter(|it| it.element != script.element).map(|it| it.code.as_str());
                neighbours.chain(handlers(&tokens)).for_each(|code| others.add(Names::of(code, is_shallow)));
                let waits = script.file.is_some() && ["defer", "async"].iter().any(|it| script.tag.get(it).is_some());
                splice(
                    &decoder,
                    Setting { script: &script.code, is_blocking: !is_module && !waits, others, is_shallow },
                )
            });
            let Some(spliced) = spliced else {
                self.settled.insert(script.code.clone());
                continue;
            };
            for name in spliced.lost {
                let message = format!("the game may read `{name}`, which only its decoder had set");
                self.result.warnings.push(source.warning(*start, &message));
            }
            return Ok(Some(self.replace(markup.text(), script, spliced.parts)));
        }
        Ok(None)
    }

    fn script(&self, markup: &Arc<Source>, token: &Token) -> Option<Script> {
        let TokenKind::Raw { element, inert: false } = &token.kind else { return None };
        let (tag, kind) = (element.tag.clone(), element.tag.get("type").unwrap_or_default().to_ascii_lowercase());
        if tag.name != "script" || tag.foreign || !(kind.is_empty() || kind == "module" || kind.ends_with("script")) {
            return None;
        }
        let Some(url) = tag.get("src") else {
            // As the HTML parser hands it on.
            let code = markup.text()[element.contents.clone()].replace("\r\n", "\n").replace('\r', "\n");
            let (code, place) = (code.replace('\0', "\u{fffd}"), (markup.clone(), element.contents.start));
            return Some(Script { tag, element: token.span.clone(), file: None, place, code });
        };
        let name = self.beside_page(&split_url(url).0);
        let bytes = self.result.files.get(&name).filter(|_| is_local(url))?;
        let charset = if kind == "module" { "" } else { tag.get("charset").unwrap_or(&self.charset) };
        let source = Source::decode(&self.path.join(&name), bytes, charset).ok()?;
        Some(Script {
            code: source.text().into(),
            tag,
            element: token.span.clone(),
            file: Some(name),
            place: (source, 0),
        })
    }

    fn beside_page(&self, path: &str) -> String {
        site_path(&format!("{}/../{path}", self.result.page))
    }

    fn replace(&mut self, markup: &str, script: &Script, parts: Vec<Part>) -> String {
        let keeps_file = parts.iter().any(|part| matches!(part, Part::Same(_)));
        if let Some(name) = script.file.as_ref().filter(|_| !keeps_file) {
            self.result.files.remove(name);
        }
        let (mut replacement, mut bytes) = (String::new(), 0);
        for part in parts {
            let (Part::Same(text) | Part::Markup(text) | Part::Script { code: text, .. }) = &part;
            bytes += text.len();
            replacement += &match (part, &script.file) {
                (Part::Markup(written), _) => written,
                (Part::Same(code), Some(name)) => {
                    self.store(name.clone(), &code);
                    markup[script.element.clone()].to_owned()
                }
                (Part::Same(code), None) => self.element(script.tag.clone(), &code),
                (Part::Script { code, is_module: true }, _) => {
                    self.element(Tag::named("script").with("type", "module"), &code)
                }
                (Part::Script { code, .. }, _) => self.element(Tag::named("script"), &code),
            };
        }
        let (name, packed) = (script.file.as_ref().unwrap_or(&self.result.page), grouped(script.code.len()));
        self.result.notes.push(format!("a script of {packed} bytes in {name} unpacks to {}", grouped(bytes)));
        [&markup[..script.element.start], &replacement, &markup[script.element.end..]].concat()
    }

    /// Code that cannot stand in a page gets a file.
    fn element(&mut self, tag: Tag, code: &str) -> String {
        if fits_inline(code) {
            return format!("{}{code}</script>", start_tag(&tag));
        }
        let mut urls = (1..=u32::MAX).map(|number| format!("unpacked-{number}.js"));
        let url = urls.find(|url| !self.result.files.contains_key(&self.beside_page(url))).unwrap_or_default();
        self.store(self.beside_page(&url), code);
        // These do nothing on an inline script.
        let tag = tag.without(&["defer", "async", "integrity", "onload", "onerror"]);
        format!("{}</script>", start_tag(&tag.with("src", &url)))
    }

    /// A file that reads the same stays as it is, since other files may inherit the page's charset.
    fn store(&mut self, name: String, text: &str) {
        let is_page = name == self.result.page;
        let charset = if is_page { smidge_page::declared_charset(text.as_bytes()) } else { self.charset.clone() };
        let reads_as = |bytes: &[u8]| Source::decode(self.path, bytes, &charset).is_ok_and(|it| it.text() == text);
        if !self.result.files.get(&name).is_some_and(|old| reads_as(old)) {
            let mark = if reads_as(text.as_bytes()) { "" } else { BYTE_ORDER_MARK };
            self.result.files.insert(name, [mark, text].concat().into_bytes());
        }
    }
}

fn handlers(tokens: &[Token]) -> impl Iterator<Item = &str> {
    let tags = tokens.iter().filter_map(|token| match &token.kind {
        TokenKind::Plain(NodeKind::Start(tag)) => Some(tag),
        _ => None,
    });
    tags.flat_map(|tag| &tag.attributes).filter(|it| it.name.starts_with("on")).map(|it| it.value.as_str())
}
