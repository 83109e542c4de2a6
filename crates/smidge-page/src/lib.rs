//! Pages and stylesheets: reading them, and writing them small. Internal to smidge.

pub mod css;
mod elements;
mod observer;
mod observers;
mod outline;
mod parse;
mod print;
pub mod quote;
mod spaces;
mod trim;
pub mod url;
mod vacancies;

use std::ops::Range;

use smidge_source::Place;

pub use css::{is_displayed_in_body, is_displayed_in_head};
pub use observer::Observer;
pub use observers::{DomEffects, Observers};
pub use outline::missing_ends;
pub use parse::{Token, TokenKind, declared_charset, parse, refresh_target};
pub use print::{Printer, start_tag};
pub use spaces::is_preformatted;
pub use trim::{starts_body, trim};
pub use vacancies::stray_script;

/// A page as a flat list. No tree is built: the browser builds the same one from the same tags.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Doctype(String),
    Start(Tag),
    End {
        name: String,
        /// It closes the innermost open element, and nothing else.
        tidy: bool,
    },
    Text {
        text: String,
        /// Inside `<pre>` or its kin.
        preformatted: bool,
    },
    /// The contents of an element in which nothing is escaped, such as a data block.
    Verbatim(String),
    /// One or more minified rules, inside a `<style>`.
    Css(Vec<Part>),
    /// With its marks, as it is written.
    Comment(String),
    /// The element of the site's script with this index.
    Script(usize),
    /// The source has a `<script>` or `<noscript>` element here.
    Vacancy,
}

#[derive(Clone, Debug, Default)]
pub struct Tag {
    pub name: String,
    pub attributes: Vec<Attribute>,
    /// An SVG or MathML element.
    pub foreign: bool,
    pub self_closing: bool,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    /// As written, with character references decoded.
    pub value: String,
    /// What is printed in its place, if it names assets or holds CSS.
    pub rewritten: Option<Vec<Part>>,
}

/// Text with holes for the URLs of assets, which the tuner chooses later.
#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Url(Link),
    /// A whole `url()`.
    CssUrl(Link),
}

#[derive(Clone, Debug)]
pub struct Link {
    pub asset: usize,
    /// The query or fragment that must stay after the name.
    pub suffix: String,
}

/// The contents of an element that holds no markup.
#[derive(Clone, Debug)]
pub struct RawElement {
    pub tag: Tag,
    pub contents: Range<usize>,
}

impl Node {
    /// If it is a start tag.
    pub fn tag(&self) -> Option<&Tag> {
        if let NodeKind::Start(tag) = &self.kind { Some(tag) } else { None }
    }

    /// Whether it is the start tag of an element with this name.
    pub fn starts(&self, name: &str) -> bool {
        self.tag().is_some_and(|tag| tag.name == name)
    }
}

impl Tag {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
    }

    /// Whether an attribute that is a list of keywords holds this one.
    pub fn lists(&self, name: &str, keyword: &str) -> bool {
        self.get(name).is_some_and(|list| list.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(keyword)))
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.attributes.retain(|attribute| !names.contains(&attribute.name.as_str()));
        self
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.attributes.push(Attribute { name: name.to_owned(), value: value.to_owned(), rewritten: None });
        self
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}
