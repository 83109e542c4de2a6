//! Cuts a page into tokens, with just enough of the tree builder's state to do so as a browser would.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};
use smidge_source::{MAX_NESTING, Result, Source, is_among};

use super::elements::{OPTIONAL_END, PREFORMATTED, VOID};
use super::{NodeKind, RawElement, Tag, is_blank};

/// What must be closed before a script can follow.
const SWALLOWING: &str = "svg math template textarea title select";

pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

pub enum TokenKind {
    Plain(NodeKind),
    /// A whole `<script>`, `<style>` or other element whose contents are not markup.
    Raw {
        element: RawElement,
        /// Inside a `<template>`, where scripts do not run.
        inert: bool,
    },
}

enum Event {
    Start(Tag),
    End(String),
    Text(String),
    Comment,
    Doctype { is_modern: bool },
}

pub fn parse(source: &Source) -> Result<Vec<Token>> {
    let text = source.text();
    let mut tokenizer = Tokenizer::new_with_emitter(text, CallbackEmitter::new(gather_events()));
    let mut tokens: Vec<Token> = Vec::new();
    let mut open = OpenElements::default();
    while let Some(Ok((event, mut span))) = tokenizer.next() {
        let kind = match event {
            Event::Start(mut tag) => {
                tag.foreign = open.is_foreign() || is_among(&tag.name, "svg math");
                tag.self_closing &= tag.foreign;
                if let Some(state) = raw_state(&tag) {
                    tokenizer.set_state(state);
                    let end = tokenizer.by_ref().flatten().find(|(event, _)| matches!(event, Event::End(_)));
                    let Some((_, end)) = end else {
                        return Err(source.error(span.start, format!("this <{}> is never closed", tag.name)));
                    };
                    let contents = span.end..text[..end.end].rfind("</").unwrap_or(span.end).max(span.end);
                    span.end = end.end;
                    let kind = TokenKind::Raw { element: RawElement { tag, contents }, inert: open.holds("template") };
                    tokens.push(Token { kind, span });
                    continue;
                }
                if !tag.foreign && is_among(&tag.name, "textarea title") {
                    tokenizer.set_state(State::RcData);
                }
                if open.push(&tag) > MAX_NESTING {
                    return Err(source.error(span.start, "elements nest deeper than the limit of 1,000 levels"));
                }
                NodeKind::Start(tag)
            }
            Event::End(name) => NodeKind::End { tidy: open.close(&name), name },
            Event::Text(text) => NodeKind::Text { text, preformatted: open.holds(PREFORMATTED) },
            Event::Comment => {
                match text[span.clone()].strip_prefix("<![CDATA[").and_then(|it| it.strip_suffix("]]>")) {
                    Some(data) if open.is_foreign() => NodeKind::Text { text: data.to_owned(), preformatted: false },
                    _ => NodeKind::Comment(text[span.clone()].to_owned()),
                }
            }
            // After anything else a doctype is ignored, and the page is in quirks mode.
            Event::Doctype { .. } if !tokens.iter().rev().all(is_ignorable) => continue,
            Event::Doctype { is_modern: true } => NodeKind::Doctype("<!doctypehtml>".to_owned()),
            Event::Doctype { .. } => NodeKind::Doctype(text[span.clone()].to_owned()),
        };
        tokens.push(Token { kind: TokenKind::Plain(kind), span });
    }
    for name in open.names.into_iter().rev().filter(|name| is_among(name, SWALLOWING)) {
        tokens
            .push(Token { kind: TokenKind::Plain(NodeKind::End { name, tidy: false }), span: text.len()..text.len() });
    }
    Ok(tokens)
}

/// The label in a page's `<meta>`. Empty if it has none, or a byte order mark, which outranks the tag.
pub fn declared_charset(page: &[u8]) -> String {
    let roughly = Source::new("", String::from_utf8_lossy(page));
    let declared = parse(&roughly).into_iter().flatten().find_map(|token| match token.kind {
        TokenKind::Plain(NodeKind::Start(tag)) if tag.name == "meta" => {
            let content = tag.get("content").filter(|_| tag.lists("http-equiv", "content-type")).map(str::to_lowercase);
            let in_content = content
                .and_then(|it| Some(it.split_once("charset")?.1.trim_matches([' ', '=', '"', '\'', ';']).to_owned()));
            tag.get("charset").map(str::to_owned).or(in_content)
        }
        _ => None,
    });
    let has_mark = roughly.text().starts_with(['\u{feff}', char::REPLACEMENT_CHARACTER]);
    declared.filter(|_| !has_mark).unwrap_or_default()
}

/// The URL in the `content` of a `<meta http-equiv=refresh>`, as in `5; url='next.html'`. Empty for the page itself.
pub fn refresh_target(content: &str) -> &str {
    let rest =
        content.trim_ascii_start().trim_start_matches(|it: char| it.is_ascii_digit() || it == '.').trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii();
    let labelled = rest.split_once('=').filter(|(label, _)| label.trim_ascii_end().eq_ignore_ascii_case("url"));
    let url = labelled.map_or(rest, |(_, url)| url.trim_ascii_start());
    match url.chars().next() {
        Some(quote @ ('"' | '\'')) => url[1..].split(quote).next().unwrap_or_default(),
        _ => url,
    }
}

fn is_ignorable(token: &Token) -> bool {
    match &token.kind {
        TokenKind::Plain(NodeKind::Comment(_)) => true,
        TokenKind::Plain(NodeKind::Text { text, .. }) => is_blank(text),
        _ => false,
    }
}

fn raw_state(tag: &Tag) -> Option<State> {
    match tag.name.as_str() {
        _ if tag.self_closing => None,
        "script" => Some(State::ScriptData),
        name => is_among(name, "style iframe xmp noembed noframes noscript").then_some(State::RawText),
    }
}

/// Joins the tokenizer's events into whole tags. Its own tokens would lose the order of attributes.
fn gather_events() -> impl FnMut(CallbackEvent<'_>, Span<usize>) -> Option<(Event, Range<usize>)> {
    let (mut tag, mut tag_start) = (Tag::default(), 0);
    move |event, span| {
        let string = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let event = match event {
            CallbackEvent::OpenStartTag { name } => {
                (tag, tag_start) = (Tag::named(&string(name)), span.start);
                return None;
            }
            CallbackEvent::AttributeName { name } => {
                tag = std::mem::take(&mut tag).with(&string(name), "");
                return None;
            }
            CallbackEvent::AttributeValue { value } => {
                tag.attributes.last_mut()?.value.push_str(&string(value));
                return None;
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                return Some((Event::Start(Tag { self_closing, ..std::mem::take(&mut tag) }), tag_start..span.end));
            }
            CallbackEvent::EndTag { name } => Event::End(string(name)),
            CallbackEvent::String { value } => Event::Text(string(value)),
            CallbackEvent::Comment { .. } | CallbackEvent::ProcessingInstruction { .. } => Event::Comment,
            CallbackEvent::Doctype { name, public_identifier, system_identifier, force_quirks } => Event::Doctype {
                is_modern: name == b"html" && public_identifier.or(system_identifier).is_none() && !force_quirks,
            },
            CallbackEvent::Error(_) => return None,
        };
        Some((event, span.start..span.end))
    }
}

#[derive(Default)]
struct OpenElements {
    names: Vec<String>,
}

impl OpenElements {
    fn holds(&self, names: &str) -> bool {
        self.names.iter().any(|name| is_among(name, names))
    }

    fn is_foreign(&self) -> bool {
        let boundary = self.names.iter().rfind(|name| is_among(name, "svg math foreignobject"));
        boundary.is_some_and(|name| name != "foreignobject")
    }

    /// Gives the new depth.
    fn push(&mut self, tag: &Tag) -> usize {
        if !tag.self_closing && !is_among(&tag.name, VOID) && !is_among(&tag.name, "html head body") {
            // `<li>` ends the `<li>` before it, so a long list is not a deep one.
            let mut endable = self.names.iter().rev().take_while(|name| is_among(name, OPTIONAL_END));
            if let Some(distance) = endable.position(|name| *name == tag.name) {
                self.names.truncate(self.names.len() - distance - 1);
            }
            self.names.push(tag.name.clone());
        }
        self.names.len()
    }

    /// Gives whether the element was the innermost one.
    fn close(&mut self, name: &str) -> bool {
        let Some(index) = self.names.iter().rposition(|open| open == name) else { return false };
        self.names.drain(index..).count() == 1
    }
}
