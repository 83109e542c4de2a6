//! Minifies CSS, finds the URLs in it, and tells what it may do to a page.
//!
//! ```text
//! text --token--> tokens --syntax--> rules --values, preludes, prune, order--> rules --> text
//!                                      +--effects--> StyleEffects
//! ```
//! No value is parsed into a meaning and written out again, so syntax that is not known here passes through.

mod colours;
mod effects;
mod module;
mod order;
mod preludes;
mod prune;
mod selectors;
mod syntax;
mod token;
mod values;

use std::ops::Range;

pub use effects::{Effect, StyleEffects, is_displayed_in_body, is_displayed_in_head};
pub use module::scope;
pub use selectors::Mutable;
use syntax::{Body, Item, KEYFRAMES};
pub use token::TooDeep;
use token::{Class, Token, descendants, print, tokenize};

/// How much of some CSS can be observed, and so must stay as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The computed values of the browser's properties.
    #[default]
    Computed,
    /// Also the text of custom properties.
    CustomProperties,
    /// Also each rule and declaration, as the CSSOM gives it.
    Cssom,
}

/// One top-level rule, minified.
pub struct Rule {
    pub text: String,
    /// Where it starts in the sheet.
    pub offset: usize,
    pub import: Option<Import>,
    /// It is valid only ahead of all style rules.
    pub leads: bool,
}

pub struct Import {
    pub url: String,
    /// The at-rules that give the imported rules the import's conditions, each without its `{`.
    pub conditions: Vec<String>,
}

pub fn minify_sheet(css: &str, fidelity: Fidelity) -> Result<Vec<Rule>, TooDeep> {
    let mut rules = syntax::rules(without_html_comment_marks(tokenize(css)?));
    // These are ignored after another rule, and must not come to life if that one goes.
    let (mut is_late, mut has_import) = (false, false);
    rules.retain(|rule| {
        is_late |= !matches!(rule.body, Body::None) || has_import && rule.is_at("layer");
        has_import |= rule.is_at("import");
        !(rule.is_at("charset") || (is_late && rule.is_at("import namespace")))
    });
    let mut items: Vec<Item> = rules.into_iter().map(Item::Rule).collect();
    let minifier = Minifier { css, fidelity };
    minifier.shorten(&mut items, false);
    let rules = items.iter().filter_map(|item| if let Item::Rule(rule) = item { Some(rule) } else { None });
    let finished = rules.map(|rule| Rule {
        text: within_style_element(&minifier.rule(rule)),
        offset: rule.prelude[0].range.start,
        import: read_import(rule),
        leads: rule.is_at("import namespace"),
    });
    Ok(finished.collect())
}

/// Code that sets an element's styles may also read them, so the CSSOM always stays the same.
pub fn minify_attribute(css: &str) -> Result<String, TooDeep> {
    let tokens = tokenize(css)?;
    // Browsers differ in where they take up again after a block.
    if tokens.iter().any(|token| matches!(token.class, Class::Braces | Class::AtKeyword | Class::Bad)) {
        return Ok(css.to_owned());
    }
    let (minifier, mut items) = (Minifier { css, fidelity: Fidelity::Cssom }, syntax::items(tokens));
    minifier.shorten(&mut items, false);
    Ok(minifier.items(&items))
}

/// Between the rules of a sheet, `<!--` and `-->` are ignored.
fn without_html_comment_marks(mut tokens: Vec<Token>) -> Vec<Token> {
    let (mut is_between, mut is_at_rule) = (true, false);
    tokens.retain(|token| {
        if is_between && token.is("<!-- -->") {
            return false;
        }
        is_at_rule = if is_between { token.class == Class::AtKeyword } else { is_at_rule };
        is_between = token.class == Class::Braces || (is_at_rule && token.is(";"));
        true
    });
    tokens
}

fn within_style_element(css: &str) -> String {
    let ends_element = |rest: &str| rest.get(..5).is_some_and(|name| name.eq_ignore_ascii_case("style"));
    let mut pieces = css.split("</");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, rest| text + if ends_element(rest) { "<\\/" } else { "</" } + rest)
}

struct Minifier<'a> {
    css: &'a str,
    fidelity: Fidelity,
}

impl Minifier<'_> {
    fn shorten(&self, items: &mut Vec<Item>, holds_keyframes: bool) {
        let may_restructure = self.fidelity < Fidelity::Cssom;
        for item in items.iter_mut() {
            match item {
                Item::Declaration(declaration) if self.is_seen_as_written(declaration) => {}
                Item::Declaration(declaration) => values::shorten(declaration, may_restructure),
                Item::Rule(rule) => {
                    // The CSSOM gives a condition as it is written.
                    if may_restructure || !rule.is_at_rule() {
                        preludes::shorten(rule, holds_keyframes);
                    }
                    let (is_keyframes, is_face) = (rule.is_at(KEYFRAMES), rule.is_at("font-face"));
                    if let Body::Items(inner) = &mut rule.body {
                        self.shorten(inner, is_keyframes);
                        if is_face && may_restructure {
                            prune::drop_dead_font_formats(inner);
                        }
                    }
                }
            }
        }
        if may_restructure {
            prune::prune(items, holds_keyframes);
            order::sort(items);
        }
    }

    fn is_seen_as_written(&self, declaration: &syntax::Declaration) -> bool {
        match self.fidelity {
            Fidelity::Computed => false,
            Fidelity::CustomProperties => declaration.is_custom(),
            Fidelity::Cssom => declaration.is_custom() || values::has_substitution(&declaration.value),
        }
    }

    /// The source of these tokens, unless the end of the file left something in it open.
    fn as_written(&self, tokens: &[Token]) -> String {
        let source = tokens.first().zip(tokens.last()).map_or("", |(a, z)| &self.css[a.range.start..z.range.end]);
        let is_closed = tokenize(&format!("{source};")).is_ok_and(|all| all.last().is_some_and(|last| last.is(";")));
        if is_closed { source.to_owned() } else { print(tokens) }
    }

    fn items(&self, items: &[Item]) -> String {
        let mut text = String::new();
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Rule(rule) => text += &self.rule(rule),
                Item::Declaration(it) => {
                    let value = if self.is_seen_as_written(it) { self.as_written(&it.value) } else { print(&it.value) };
                    text.extend([it.name.text.as_str(), ":", &value, if it.is_important { "!important" } else { "" }]);
                    text.extend((index + 1 < items.len()).then_some(';'));
                }
            }
        }
        text
    }

    fn rule(&self, rule: &syntax::Rule) -> String {
        let prelude = print(&rule.prelude);
        match &rule.body {
            Body::None => prelude + ";",
            Body::Items(items) => format!("{prelude}{{{}}}", self.items(items)),
            Body::Opaque(block) if self.fidelity > Fidelity::Computed => {
                prelude + &self.as_written(std::slice::from_ref(block))
            }
            Body::Opaque(block) => prelude + &print(&[without_spare_spaces(block.clone())]),
        }
    }
}

/// In any grammar, white space next to a block or a semicolon means nothing.
fn without_spare_spaces(mut block: Token) -> Token {
    token::tighten(&mut block.children, |before, after| before.ends_item() || after.ends_item());
    let inner = |token: Token| if token.class == Class::Braces { without_spare_spaces(token) } else { token };
    block.children = block.children.into_iter().map(inner).collect();
    block
}

/// `@import url layer(name) supports(condition) media`, of which only the URL is required.
fn read_import(rule: &syntax::Rule) -> Option<Import> {
    let [_, url, rest @ ..] = &rule.prelude[..] else { return None };
    if !rule.is_at("import") || !matches!(rule.body, Body::None) {
        return None;
    }
    let url = if url.class == Class::String { &url.value } else { url.url()? };
    let mut rest = rest;
    let mut take = |name| {
        let is_it = |first: &&Token| first.is_named(Class::Function, name) || first.is_named(Class::Ident, name);
        rest.first().filter(is_it).inspect(|_| rest = &rest[1..]).map(|token| print(&token.children))
    };
    let layer = take("layer").map(|name| format!("@layer {name}"));
    let supports = take("supports").map(|condition| format!("@supports ({condition})"));
    let media = (!rest.is_empty()).then(|| format!("@media {}", print(rest)));
    Some(Import { url: url.to_owned(), conditions: [media, supports, layer].into_iter().flatten().collect() })
}

/// Each `url()`, and each string of an `image-set()` or an `@import`, with the URL that it holds.
pub fn urls(css: &str) -> Vec<(Range<usize>, String)> {
    let tokens = tokenize(css).unwrap_or_default();
    let rules = tokens.split_inclusive(Token::ends_item);
    // A namespace is only a name.
    let all = rules.filter(|rule| !rule[0].is_named(Class::AtKeyword, "namespace")).flat_map(|rule| {
        let imported = rule.get(1).filter(|_| rule[0].is_named(Class::AtKeyword, "import"));
        let sets = descendants(rule).filter(|token| token.is_named(Class::Function, "image-set -webkit-image-set"));
        let strings = sets.flat_map(|set| &set.children).chain(imported).filter(|token| token.class == Class::String);
        descendants(rule).filter_map(|token| Some((token, token.url()?))).chain(strings.map(|it| (it, &*it.value)))
    });
    let mut found: Vec<_> = all.map(|(token, url)| (token.range.clone(), url.to_owned())).collect();
    found.sort_by_key(|(range, _)| range.start);
    found
}
