//! What the styles and selectors that code makes may do.

use std::collections::BTreeMap;

use smidge_js::{Analysis, Part, Sink, Texts, dashed};
use smidge_page::css::StyleEffects;
use smidge_page::{NodeKind, Observer, RawElement, Tag, TokenKind, is_preformatted};
use smidge_source::Source;

use super::members::{cause, names, reads, writes};
use super::words::is_made_of;

/// Stands for a gap in a text. In a value it is taken for any value.
const GAP: &str = "var(--gap)";

/// The strings that may reach a sink, as text.
struct Strings {
    /// Each whole string, and each piece that a gap in one of them may hold.
    all: BTreeMap<String, Observer>,
    pieces: BTreeMap<String, Observer>,
    /// The strings that surely reach it, and have a gap that may hold text from outside the code.
    open: Vec<(String, Observer)>,
}

impl Strings {
    fn of(analysis: &Analysis, sink: Sink, what: &str) -> Self {
        let Texts { rows, fillers, meets_unknown, stored, .. } = analysis.texts(sink);
        let mut strings = Self { all: BTreeMap::new(), pieces: BTreeMap::new(), open: Vec::new() };
        for row in rows {
            let (text, cause) = (spelt(&row.parts), cause(what, &row.cause));
            if row.parts.contains(&Part::Unknown) {
                if strings.pieces.is_empty() {
                    strings.pieces = fillers.iter().chain(&stored).map(|parts| (spelt(parts), cause.clone())).collect();
                }
                strings.open.extend((row.is_certain && meets_unknown).then(|| (text.clone(), cause.clone())));
            }
            strings.all.entry(text).or_insert(cause);
        }
        strings.all.extend(strings.pieces.clone());
        strings
    }

    fn may_be(&self, name: &str) -> Option<&Observer> {
        let is_it = |(text, _): &(&String, &Observer)| text.eq_ignore_ascii_case(name);
        self.all.iter().find(is_it).map(|(_, cause)| cause).or_else(|| self.piece_together(name))
    }

    fn piece_together(&self, name: &str) -> Option<&Observer> {
        let pieces: Vec<String> = self.pieces.keys().map(|piece| piece.to_ascii_lowercase()).collect();
        self.pieces.values().next().filter(|_| is_made_of(name, &pieces))
    }
}

fn spelt(parts: &[Part]) -> String {
    Part::join(parts, "1", GAP)
}

pub(super) fn add_selectors(analysis: &Analysis, effects: &mut StyleEffects) {
    if let Some(unknown) = analysis.texts(Sink::Selector).unknown {
        effects.add_unknown_code(&cause("code that cannot be read", &unknown));
    }
    for (text, cause) in &Strings::of(analysis, Sink::Selector, "a selector in the code").all {
        effects.add_selectors(text, cause);
    }
}

/// With `reaches_sheets`, code may get hold of one of the page's own `<style>` elements.
pub(super) fn add_styles(analysis: &Analysis, reaches_sheets: bool, effects: &mut StyleEffects) {
    // The text of a constructed sheet is not always followed.
    if let Some(cause) = names(analysis, "CSSStyleSheet").or(names(analysis, "adoptedStyleSheets")) {
        effects.add_unknown(&cause);
    }
    // A slot gives its own styles to what it shows, and shows its default only if there is not even blank text.
    if let Some(cause) = reads(analysis, "attachShadow adoptedStyleSheets").or(writes(analysis, "selectorText")) {
        effects.add_unknown_declarations(&cause);
        effects.add_sheet(":empty::before,::after{}", &cause);
    }
    // No selector finds this one, but elements that are moved into it inherit from it.
    let made = Tag::named("");
    let tags = Strings::of(analysis, Sink::Tag, "an element that the code makes");
    for (name, cause) in &tags.all {
        if is_preformatted(&Tag::named(&name.to_ascii_lowercase())) && name != "textarea" {
            effects.add_declarations("white-space:pre", Some(&made), cause);
        }
    }
    // Its sheet may come from a blob or a `data:` URL.
    if let Some(cause) = tags.may_be("link") {
        effects.add_unknown(cause);
    }
    let mut makes_sheets = reaches_sheets || tags.may_be("style").is_some();
    let markup = Strings::of(analysis, Sink::Markup, "markup in the code");
    let mut has_sheet_in_markup = false;
    for (text, cause) in &markup.all {
        has_sheet_in_markup |= add_markup(text, &made, cause, effects);
    }
    makes_sheets |= has_sheet_in_markup;

    let what = "a style that the code sets";
    let styles = Strings::of(analysis, Sink::Style, what);
    let adds_rules = reads(analysis, "insertRule addRule").is_some();
    for (text, cause) in &styles.open {
        match is_open_outside_values(text) {
            true if adds_rules => effects.add_unknown(cause),
            true => effects.add_unknown_declarations(cause),
            false => {}
        }
    }
    if let Some(cause) = reads(analysis, "attributeStyleMap styleMap appendRule") {
        effects.add_unknown_declarations(&cause);
    }
    if makes_sheets {
        let contents = Strings::of(analysis, Sink::Content, what);
        // A sheet takes its rules by `innerHTML` too.
        let is_rules = |(text, _): &(&String, &Observer)| text.contains('{');
        markup.all.iter().filter(is_rules).for_each(|(text, cause)| effects.add_inline(text, true, cause));
        contents
            .open
            .iter()
            .chain(&markup.open)
            .filter(|(text, _)| text == GAP)
            .for_each(|(_, cause)| effects.add_unknown(cause));
    }
    // Without a sheet to stand in, a rule does nothing.
    let has_rules = makes_sheets || adds_rules;
    for (text, cause) in styles.all.iter().chain(markup.pieces.iter().filter(|_| has_sheet_in_markup)) {
        effects.add_inline(text, has_rules, cause);
        // A key that is not among the browser's names comes as it is written.
        if let Some((name, value)) = text.split_once(':').filter(|(name, _)| name.contains(char::is_uppercase)) {
            effects.add_inline(&format!("{}:{value}", dashed(name)), false, cause);
        }
    }
    if styles.all.keys().any(|text| text != GAP && is_open_outside_values(text)) {
        for (name, cause) in &styles.pieces {
            effects.add_inline(&format!("{}:{GAP}", dashed(name)), false, cause);
        }
    }
}

/// Whether markup that code makes may hold a `<link>` or an `@import`.
pub(super) fn may_link_sheet(analysis: &Analysis) -> bool {
    let markup = Strings::of(analysis, Sink::Markup, "");
    let mut texts = markup.all.keys().map(|text| text.to_ascii_lowercase());
    texts.any(|text| text.split(|it: char| !it.is_alphabetic()).any(|word| word == "link") || text.contains("@import"))
}

/// Whether a gap stands where the name of a property, or a whole declaration, would.
fn is_open_outside_values(text: &str) -> bool {
    text.split([';', '{', '}']).any(|declaration| declaration.split(':').next().is_some_and(|name| name.contains(GAP)))
}

/// Gives whether it has a `<style>`.
fn add_markup(text: &str, made: &Tag, cause: &Observer, effects: &mut StyleEffects) -> bool {
    // The text may stop anywhere, and other text finish the element.
    let closed = format!("{text}</style></script>");
    let Ok(tokens) = smidge_page::parse(&Source::new("", &closed)) else { return false };
    let mut has_sheet = false;
    for token in tokens {
        match token.kind {
            TokenKind::Raw { element: RawElement { tag, contents }, .. } if tag.name == "style" => {
                has_sheet = true;
                effects.add_inline(&closed[contents], true, cause);
            }
            TokenKind::Plain(NodeKind::Start(tag)) if tag.lists("rel", "stylesheet") => effects.add_unknown(cause),
            TokenKind::Plain(NodeKind::Start(tag)) => {
                let preserves = if is_preformatted(&tag) && tag.name != "textarea" { "white-space:pre;" } else { "" };
                effects.add_declarations(
                    &format!("{preserves}{}", tag.get("style").unwrap_or_default()),
                    Some(made),
                    cause,
                );
            }
            _ => {}
        }
    }
    has_sheet
}
