//! What a page has, and what it leaves for a build script to fill in.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smidge_js::Library;
use smidge_page::url::{is_local, split_url};
use smidge_page::{NodeKind, RawElement, Token, TokenKind};
use smidge_source::{Result, Source, Vfs, is_among, normalise};

/// No one writes lines this long by hand, but for data.
const LONG_LINE_BYTES: usize = 500;

/// A place where code or styles are meant to go.
#[derive(Clone, Debug, Default)]
pub struct Hole {
    /// The whole element, or the placeholder in the page's text.
    pub span: Range<usize>,
    /// The URL in a tag that leads to no file.
    pub missing: Option<String>,
    /// Its code runs when the page has been parsed, or later.
    pub is_late: bool,
    pub is_module: bool,
    /// It stands in a handler of the window's `load`.
    pub awaits_load: bool,
    pub is_in_function: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub path: PathBuf,
    /// The files that its script tags name.
    pub scripts: Vec<PathBuf>,
    /// A tag asks for a module that does not exist.
    pub misses_module: bool,
    pub has_inline_code: bool,
    pub has_handlers: bool,
    pub has_library: bool,
    pub has_styles: bool,
    /// The files that its links to stylesheets name.
    pub sheets: Vec<PathBuf>,
    pub script_holes: Vec<Hole>,
    pub style_holes: Vec<Hole>,
    /// It looks like a tool's output, minified or packed.
    pub is_built: bool,
}

impl Page {
    /// In a charset that the page declares, its tags still read the same.
    pub fn text_of(vfs: &Vfs, path: &Path) -> Result<Arc<Source>> {
        vfs.text(path).or_else(|_| Ok(Source::new(path, String::from_utf8_lossy(&vfs.bytes(path)?))))
    }

    pub fn read(vfs: &Vfs, path: &Path, root: &Path) -> Option<Self> {
        let source = Self::text_of(vfs, path).ok()?;
        let find = |url: &str| {
            let (url, _) = split_url(url);
            let folders = [path.parent()?, root, &root.join("public")];
            folders.iter().map(|folder| normalise(&folder.join(url.trim_start_matches('/')))).find(|it| vfs.is_file(it))
        };
        Some(Self::of(vfs, &source, &smidge_page::parse(&source).ok()?, &find))
    }

    /// `find` gives the file for a URL.
    pub fn of(vfs: &Vfs, source: &Source, tokens: &[Token], find: &dyn Fn(&str) -> Option<PathBuf>) -> Self {
        let find = |url: &str| super::source_names(url).iter().find_map(|name| find(name));
        let mut page = Self { path: source.path().to_owned(), ..Self::default() };
        let (mut empty_scripts, mut empty_sheets) = (Vec::new(), Vec::new());
        for Token { kind, span } in tokens {
            let hole = |missing: Option<&str>| Hole {
                span: span.clone(),
                missing: missing.map(str::to_owned),
                ..Hole::default()
            };
            match kind {
                TokenKind::Raw { element: RawElement { tag, contents }, .. } if tag.name == "script" => {
                    let (kind, text) =
                        (tag.get("type").unwrap_or_default().to_lowercase(), source.text()[contents.clone()].trim());
                    let awaits_load =
                        unwrapped(text) != text && text.split('{').next().is_some_and(|it| it.contains("onload"));
                    let is_late = awaits_load || kind == "module" || tag.get("src").and(tag.get("defer")).is_some();
                    let (is_module, is_in_function) = (kind == "module", unwrapped(text) != text && text.contains('('));
                    let hole = |missing| Hole { is_late, awaits_load, is_module, is_in_function, ..hole(missing) };
                    match tag.get("src") {
                        _ if !(kind.is_empty() || kind == "module" || kind.ends_with("script"))
                            || tag.get("nomodule").is_some() => {}
                        Some(url) if Library::at(url).is_some() => page.has_library = true,
                        Some(url) if stands_for_bundle(url) => page.script_holes.push(hole(None)),
                        Some(url) if !is_local(url) || !placeholders(url).is_empty() => {}
                        Some(url) => match find(url).filter(|file| !super::is_build_script(vfs, file)) {
                            Some(file) => page.scripts.push(file),
                            None => {
                                page.misses_module |= kind == "module";
                                page.script_holes.push(hole(Some(url)));
                            }
                        },
                        None if is_placeholder(text) || is_placeholder(unwrapped(text)) => {
                            page.script_holes.push(hole(None))
                        }
                        None if is_only_a_comment(unwrapped(text)) => empty_scripts.push(hole(None)),
                        None => page.has_inline_code = true,
                    }
                }
                TokenKind::Raw { element: RawElement { tag, contents }, .. } if tag.name == "style" => {
                    let text = source.text()[contents.clone()].trim();
                    let is_rule =
                        text.starts_with(|it: char| it.is_alphabetic() || "#[".contains(it)) && text.ends_with('}');
                    if is_placeholder(text) && !is_rule {
                        page.style_holes.push(hole(None));
                    } else if is_only_a_comment(text)
                        && !text.is_empty()
                        && tag.attributes.iter().all(|it| it.name == "type")
                    {
                        let comment = text.trim_matches(['/', '*', ' ']).to_lowercase();
                        empty_sheets.push((
                            hole(None),
                            is_placeholder(&comment) && (comment.contains("css") || comment.contains("style")),
                        ));
                    } else {
                        page.has_styles = true;
                    }
                }
                TokenKind::Plain(NodeKind::Start(tag)) => {
                    let sheet = tag.get("href").filter(|_| tag.lists("rel", "stylesheet"));
                    page.has_styles |= sheet.is_some();
                    page.sheets.extend(sheet.filter(|url| is_local(url)).and_then(find));
                    page.style_holes
                        .extend(sheet.filter(|url| is_local(url) && find(url).is_none()).map(|url| hole(Some(url))));
                    page.has_handlers |= tag
                        .attributes
                        .iter()
                        .any(|it| it.name.starts_with("on") || it.value.starts_with("javascript:"));
                }
                TokenKind::Plain(NodeKind::Text { .. }) => {
                    for (range, name) in placeholders(&source.text()[span.clone()]) {
                        let hole = Hole { span: span.start + range.start..span.start + range.end, ..Hole::default() };
                        match name
                            .to_lowercase()
                            .split(|it: char| !it.is_alphabetic())
                            .find(|word| is_among(word, "js script scripts css styles"))
                        {
                            Some("css" | "styles") => page.style_holes.push(hole),
                            Some(_) => page.script_holes.push(hole),
                            None => {}
                        }
                    }
                }
                _ => {}
            }
        }
        if !page.has_code() && page.script_holes.is_empty() {
            page.script_holes.extend(empty_scripts.pop());
        }
        // In a page that works as it is, a comment is only that, unless it is one name such as `CSS`.
        let is_template = !page.has_code() || !page.script_holes.is_empty();
        for (hole, is_named) in empty_sheets {
            if is_template || is_named { page.style_holes.push(hole) } else { page.has_styles = true }
        }
        page.is_built =
            page.scripts.is_empty() && (page.has_inline_code || page.has_handlers) && is_dense(source.text());
        page
    }

    pub fn has_code(&self) -> bool {
        self.has_inline_code || !self.scripts.is_empty()
    }

    /// The lowest is the likeliest to be the game's. Those that differ only after the first part are a toss-up.
    pub(super) fn rank(&self) -> (([bool; 4], usize), usize) {
        let stem = super::stem(&self.path);
        let is_usual = ["index", "game", "main", "template"].iter().any(|name| stem.contains(name));
        let lies_in_source =
            self.path.parent().is_some_and(|folder| folder.ends_with("src") || folder.ends_with("source"));
        let doubts = [stem != "index", !is_usual, !(lies_in_source && stem == "index"), self.scripts.is_empty()];
        ((doubts, self.path.components().count()), stem.len())
    }
}

/// Whether nearly all of a text lies in very long lines.
fn is_dense(text: &str) -> bool {
    let long: usize = text.lines().map(str::len).filter(|&bytes| bytes >= LONG_LINE_BYTES).sum();
    long * 10 > text.len() * 7
}

/// Whether a page is little more than a packer's payload, which deflate hardly shrinks, and the code that runs it.
pub fn is_packed(text: &str) -> bool {
    is_dense(text)
        && ["eval", "document.write", "Function(", "`script`"].iter().any(|launch| text.contains(launch))
        && !text.contains("base64")
        && smidge_pack::deflate_roughly(text.as_bytes()).len() * 10 > text.len() * 6
}

/// Without what a template puts around its code: `"use strict"`, and a function that holds nothing else.
fn unwrapped(text: &str) -> &str {
    let strict = ["'use strict'", "\"use strict\""].iter().find_map(|directive| text.strip_prefix(directive));
    let text = strict.map_or(text, |rest| rest.trim_start_matches(';').trim());
    let inside = text.split_once('{').and_then(|(head, rest)| {
        let (body, tail) = rest.rsplit_once('}')?;
        let mut words = [head, tail].into_iter().flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
        words.all(|word| word.is_empty() || is_among(word, "async function window onload")).then_some(body.trim())
    });
    inside.unwrap_or(text)
}

/// Whether the whole of a tag's URL is a placeholder with a name such as `bundle`.
fn stands_for_bundle(url: &str) -> bool {
    let is_bundle = |(range, name): &(Range<usize>, &str)| {
        range.len() == url.len() && is_among(&name.to_lowercase(), "js script bundle app main game")
    };
    placeholders(url).first().is_some_and(is_bundle)
}

fn is_only_a_comment(text: &str) -> bool {
    let is_block = |(start, end): (&str, &str)| {
        text.strip_prefix(start).and_then(|it| it.split_once(end)).is_some_and(|(_, after)| after.is_empty())
    };
    text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with("//"))
        || [("/*", "*/"), ("<!--", "-->")].into_iter().any(is_block)
}

/// `{{{ JS }}}`, `<%= js %>`, `${code}` or `GAME_SOURCE`: a lone name does nothing as code, and is no CSS.
fn is_placeholder(text: &str) -> bool {
    let name = text.trim_matches(|it: char| it.is_whitespace() || "{}[]<>%$#@=;".contains(it));
    let is_name = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && name != "debugger";
    let is_template =
        [("<%", "%>"), ("<?", "?>")].iter().any(|(start, end)| text.starts_with(start) && text.ends_with(end));
    is_name || is_template || placeholders(text).first().is_some_and(|(range, _)| range.len() == text.len())
}

/// Each `{{{ name }}}`, `{{ name }}`, `<%= name %>` and `%NAME%`.
pub fn placeholders(text: &str) -> Vec<(Range<usize>, &str)> {
    const BRACKETS: [(&str, &str); 5] = [("{{{", "}}}"), ("{{", "}}"), ("<%=", "%>"), ("<%-", "%>"), ("%", "%")];
    let mut found: Vec<(Range<usize>, &str)> = Vec::new();
    for (start, _) in text.match_indices(['{', '<', '%']) {
        let placeholder = BRACKETS.iter().find_map(|&(open, close)| {
            let pad: &[char] = if open == "%" { &[] } else { &[' '] };
            let inside = text[start..].strip_prefix(open)?.trim_start_matches(pad);
            let (name, rest) =
                inside.split_at(inside.find(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it))?);
            let end = text.len() - rest.trim_start_matches(pad).strip_prefix(close)?.len();
            // `%C3%A9` is part of a URL.
            let is_name = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
                && (open != "%" || name.contains('_') || name == "MODE");
            is_name.then_some((start..end, name))
        });
        let is_new = found.last().is_none_or(|(last, _)| last.end <= start);
        found.extend(placeholder.filter(|_| is_new));
    }
    found
}
