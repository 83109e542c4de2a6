//! Minifies CSS, and finds the URLs in it.

use std::ops::Range;

use lightningcss::rules::CssRule;
use lightningcss::rules::font_face::{FontFaceProperty, FontFormat, Source as FontSource};
use lightningcss::rules::import::ImportRule;
use lightningcss::stylesheet::{MinifyOptions, ParserOptions, PrinterOptions, StyleAttribute, StyleSheet};
use lightningcss::traits::ToCss;
use smidge_js::MAX_NESTING;

use super::is_among;

/// lightningcss counts its indentation in a byte, even when it prints none.
const MAX_PRINTED_NESTING: usize = 100;

/// One top-level rule, minified.
pub struct Rule {
    pub text: String,
    /// A place on its first line in the sheet.
    pub offset: usize,
    pub import: Option<Import>,
}

pub struct Import {
    pub url: String,
    /// The at-rules that give the imported rules the import's conditions, each without its `{`.
    pub conditions: Vec<String>,
}

/// The offset of the first bracket past the nesting limit.
pub fn too_deep(css: &str) -> Option<usize> {
    deeper_than(MAX_NESTING, css)
}

fn deeper_than(limit: usize, css: &str) -> Option<usize> {
    let mut depth = 0usize;
    tokens(css).find_map(|token| {
        match &css[token.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth > limit).then_some(token.start)
    })
}

fn minified() -> PrinterOptions<'static> {
    PrinterOptions { minify: true, ..PrinterOptions::default() }
}

/// The rules of a sheet. lightningcss recovers from errors differently from browsers, so such a sheet is only squeezed.
/// So is one that must stay `as_written`.
pub fn minify_sheet(css: &str, as_written: bool) -> Vec<Rule> {
    let line_starts: Vec<usize> = [0].into_iter().chain(css.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let print = |rule: &mut CssRule| {
        drop_dead_font_formats(rule);
        let import = if let CssRule::Import(import) = rule { Some(read_import(import)?) } else { None };
        let offset = line_starts.get(line_of(rule)).copied().unwrap_or(0);
        Some(Rule { text: rule.to_css_string(minified()).ok()?.replace("</", "<\\/"), offset, import })
    };
    let parsed = || {
        let mut sheet = StyleSheet::parse(css, ParserOptions::default()).ok()?;
        sheet.minify(MinifyOptions::default()).ok()?;
        sheet.rules.0.iter_mut().map(print).collect()
    };
    (!as_written && suits_lightningcss(css)).then(parsed).flatten().unwrap_or_else(|| {
        let sheet = StyleSheet::parse(css, ParserOptions { error_recovery: true, ..Default::default() });
        let mut rules = sheet.map(|sheet| sheet.rules.0).unwrap_or_default();
        let imports = rules.iter_mut().filter(|rule| matches!(rule, CssRule::Import(_))).filter_map(print);
        imports.chain(squeeze(css)).collect()
    })
}

pub fn minify_attribute(css: &str, as_written: bool) -> String {
    let parsed = || {
        let mut style = StyleAttribute::parse(css, ParserOptions::default()).ok()?;
        style.minify(MinifyOptions::default());
        Some(style.to_css(minified()).ok()?.code)
    };
    let squeezed = || squeeze(css).into_iter().map(|rule| rule.text).collect();
    (!as_written && suits_lightningcss(css)).then(parsed).flatten().unwrap_or_else(squeezed)
}

fn suits_lightningcss(css: &str) -> bool {
    !has_bare_length(css) && deeper_than(MAX_PRINTED_NESTING, css).is_none()
}

/// Whether a length lacks its unit, as in `width: 100`. It counts in quirks mode only, but lightningcss adds `px`.
fn has_bare_length(css: &str) -> bool {
    const LENGTHS: &str = "width height top right bottom left inset margin padding gap size radius spacing border";
    css.split([';', '{', '}']).filter_map(|declaration| declaration.split_once(':')).any(|(property, value)| {
        let property = property.split_ascii_whitespace().last().unwrap_or_default();
        let is_length = is_among(property.rsplit('-').next().unwrap_or_default(), LENGTHS);
        let is_bare = |word: &str| word.parse::<f32>().is_ok_and(|number| number != 0.0);
        is_length
            && !property.starts_with("--")
            && !is_among(property, "line-height tab-size")
            && value.split('(').next().unwrap_or_default().split_ascii_whitespace().any(is_bare)
    })
}

/// The rules other than imports, without comments and spare white space, and otherwise as written.
fn squeeze(css: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    let (mut text, mut offset, mut depth, mut spaced) = (String::new(), 0, 0, false);
    let mut end_rule = |text: String, offset| {
        if !text.is_empty() && !text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("@import")) {
            rules.push(Rule { text: text.replace("</", "<\\/"), offset, import: None });
        }
    };
    for range in tokens(css) {
        let token = &css[range.clone()];
        if token.starts_with("/*") || token.trim_ascii().is_empty() {
            let parts_words =
                text.ends_with(char::is_alphanumeric) && css[range.end..].starts_with(char::is_alphanumeric);
            spaced |= parts_words || !token.starts_with("/*");
            continue;
        }
        if text.is_empty() {
            offset = range.start;
        } else if spaced && !text.ends_with(['{', '}', ';', ',', ':']) && !is_among(token, "{ } ; ,") {
            text.push(' ');
        }
        text.push_str(token);
        spaced = false;
        depth = (depth + usize::from(token == "{")).saturating_sub(usize::from(token == "}"));
        if depth == 0 && (token == "}" || token == ";") {
            end_rule(std::mem::take(&mut text), offset);
        }
    }
    // The end of a file closes its blocks, but here another file may follow.
    end_rule(text + &"}".repeat(depth), offset);
    rules
}

fn line_of(rule: &CssRule) -> usize {
    let location = match rule {
        CssRule::Style(rule) => rule.loc,
        CssRule::Media(rule) => rule.loc,
        CssRule::Import(rule) => rule.loc,
        CssRule::Keyframes(rule) => rule.loc,
        CssRule::FontFace(rule) => rule.loc,
        CssRule::Supports(rule) => rule.loc,
        CssRule::LayerBlock(rule) => rule.loc,
        CssRule::Container(rule) => rule.loc,
        CssRule::Property(rule) => rule.loc,
        _ => return 0,
    };
    location.line as usize
}

fn read_import(rule: &ImportRule) -> Option<Import> {
    let mut conditions = Vec::new();
    if !rule.media.media_queries.is_empty() {
        conditions.push(format!("@media {}", rule.media.to_css_string(minified()).ok()?));
    }
    if let Some(supports) = &rule.supports {
        conditions.push(format!("@supports ({})", supports.to_css_string(minified()).ok()?));
    }
    match &rule.layer {
        Some(Some(name)) => conditions.push(format!("@layer {}", name.to_css_string(minified()).ok()?)),
        Some(None) => conditions.push("@layer".to_owned()),
        None => {}
    }
    Some(Import { url: rule.url.to_string(), conditions })
}

/// Neither Chrome nor Firefox loads EOT or SVG fonts, and only the last `src` of a face counts.
fn drop_dead_font_formats(rule: &mut CssRule) {
    let CssRule::FontFace(face) = rule else { return };
    let is_dead = |source: &FontSource| matches!(source, FontSource::Url(it) if matches!(it.format, Some(FontFormat::EmbeddedOpenType | FontFormat::SVG)));
    let Some(last) = face.properties.iter().rposition(|it| matches!(it, FontFaceProperty::Source(_))) else { return };
    if let FontFaceProperty::Source(sources) = &mut face.properties[last]
        && !sources.iter().all(is_dead)
    {
        sources.retain(|source| !is_dead(source));
        let mut indices = 0..;
        face.properties.retain(|it| indices.next() == Some(last) || !matches!(it, FontFaceProperty::Source(_)));
    }
}

/// Each `url()`, and each string of an `image-set()`, with the URL that it holds.
pub fn urls(css: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    let mut functions: Vec<Range<usize>> = Vec::new();
    let mut previous = 0..0;
    for token in tokens(css) {
        let text = &css[token.clone()];
        let inside = functions.last().map_or("", |name| &css[name.clone()]);
        match text {
            "(" => functions.push(previous.clone()),
            ")" if inside.eq_ignore_ascii_case("url") => {
                let name = functions.pop().unwrap_or_default();
                found.push((name.start..token.end, unquote(css[name.end + 1..token.start].trim_ascii())));
            }
            ")" => drop(functions.pop()),
            _ if text.starts_with(['"', '\'']) && inside.ends_with("image-set") => {
                found.push((token.clone(), unquote(text)))
            }
            _ => {}
        }
        previous = token;
    }
    found
}

fn unquote(text: &str) -> String {
    let mut characters = text.trim_matches(['"', '\'']).chars();
    std::iter::from_fn(|| characters.next().and_then(|it| if it == '\\' { characters.next() } else { Some(it) }))
        .collect()
}

/// Cuts CSS into comments, strings, the insides of bare `url()`s, words and single characters.
fn tokens(css: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |character: char| character.is_alphanumeric() || "-_@\\".contains(character);
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &css[start..];
        let first = rest.chars().next()?;
        // The offset of the first character from `from` on that is not escaped and ends the token.
        let until = |from: usize, ends: &dyn Fn(char) -> bool| {
            let mut escaped = false;
            let end = rest[from..].char_indices().find(|&(_, character)| {
                let found = !escaped && ends(character);
                escaped = !escaped && character == '\\';
                found
            });
            end.map_or(rest.len(), |(offset, _)| from + offset)
        };
        let after_url = css.as_bytes()[start.saturating_sub(4)..start].eq_ignore_ascii_case(b"url(");
        let length = if first == '"' || first == '\'' {
            rest.len().min(until(1, &|it| it == first || it == '\n') + 1)
        } else if after_url && first != ')' && !rest.trim_ascii_start().starts_with(['"', '\'']) {
            until(0, &|it| it == ')')
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if is_word(first) {
            until(0, &|it| !is_word(it))
        } else {
            first.len_utf8()
        };
        start += length;
        Some(start - length..start)
    })
}
