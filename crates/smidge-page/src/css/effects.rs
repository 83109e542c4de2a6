//! What a page's styles may do that would make a change to its markup visible.

use std::collections::BTreeMap;

use super::selectors::{Compound, Mutable, Subject, compounds};
use super::syntax::{self, Body, Declaration, GROUPS, Item, KEYFRAMES};
use super::token::{Class, Gap, Token, descendants, tokenize};
use super::values::has_substitution;
use crate::{Observer, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// White space in the element is drawn as it is written.
    PreservesSpaces,
    /// The element has a box, whatever its kind of element.
    Displays,
    /// It shares a line with its neighbours.
    InlineOutside,
    /// Its contents share a line with its neighbours.
    InlineInside,
    ContentBefore,
    ContentAfter,
    /// A selector tells an element with blank text from one with none.
    TestsEmpty,
    /// A selector depends on what is next to the element.
    TestsNeighbours,
    /// A selector depends on the element's place among its siblings.
    CountsSiblings,
    /// A condition compares the text of a custom property.
    QueriesStyle,
}

use Effect::*;

const BLOCK_DISPLAYS: &str = "block flex grid flow-root list-item table -webkit-box -webkit-flex -ms-flexbox -ms-grid";
const ATOMIC_DISPLAYS: &str = "inline-block inline-flex inline-grid inline-table table-cell";
const COLLAPSING: &str = "normal nowrap wrap collapse inherit initial unset revert";
/// Pseudo-classes and pseudo-elements that depend on no sibling or text, and add no content to a line.
const HARMLESS_PSEUDOS: &str = "root scope host hover active focus focus-visible focus-within link visited any-link \
    target checked disabled enabled required optional valid invalid indeterminate default placeholder-shown read-only \
    read-write in-range out-of-range open modal popover-open fullscreen defined lang dir is not where first-of-type \
    last-of-type only-of-type nth-of-type nth-last-of-type selection placeholder backdrop marker first-line \
    first-letter file-selector-button";
const NEIGHBOUR_PSEUDOS: &str = "first-child last-child only-child has -moz-first-node -moz-last-node";
/// At-rules that style no element.
const INERT_RULES: &str =
    "font-face property counter-style page font-feature-values font-palette-values view-transition";

#[derive(Clone, Debug, Default)]
pub struct StyleEffects {
    effects: BTreeMap<Effect, BTreeMap<Subject, Observer>>,
    /// The attributes whose values are tested or shown.
    attributes: BTreeMap<String, Observer>,
    /// The elements that selectors ask for.
    subjects: BTreeMap<Subject, Observer>,
    /// Those that rules name anywhere in their selectors.
    named: BTreeMap<Subject, Observer>,
    /// Styles that cannot be read, and so may do anything.
    unknown: Option<Observer>,
    unknown_lookups: Option<Observer>,
    pub has_custom_properties: bool,
}

/// Whether a rule such as `body>*{display:flex}` would show the text of a script or a stylesheet in the body.
pub fn is_displayed_in_body(styles: &StyleEffects, element: &Tag) -> bool {
    styles.find(Displays, |subject| subject.may_match_in("body", element)).is_some()
}

/// Whether a rule that can be read, such as `*{display:flex}`, would show the text of such an element in the head.
pub fn is_displayed_in_head(styles: &StyleEffects, name: &str) -> bool {
    let displays = |name| {
        let mut subjects = styles.effects.get(&Displays).into_iter().flatten();
        subjects.any(|(subject, _)| subject.may_match_in("head", &Tag::named(name)))
    };
    displays("head") && displays(name)
}

impl StyleEffects {
    fn find(&self, effect: Effect, applies: impl Fn(&Subject) -> bool) -> Option<&Observer> {
        let mut found = self.effects.get(&effect).into_iter().flatten().filter(|(subject, _)| applies(subject));
        found.next().map(|(_, cause)| cause).or(self.unknown.as_ref())
    }

    /// Why some element may have this effect.
    pub fn anywhere(&self, effect: Effect) -> Option<&Observer> {
        self.find(effect, |_| true)
    }

    pub fn on(&self, tag: &Tag, effect: Effect, mutable: Mutable) -> Option<&Observer> {
        self.find(effect, |subject| subject.may_match(tag, mutable))
    }

    pub fn reads_attribute(&self, name: &str) -> Option<&Observer> {
        self.tests_attribute(name).or(self.unknown.as_ref())
    }

    /// Why code may look up elements of this name.
    pub fn selects(&self, name: &str) -> Option<&Observer> {
        self.names_element(name).or(self.unknown_lookups.as_ref())
    }

    /// The same, by a selector that can be read.
    pub fn names_element(&self, name: &str) -> Option<&Observer> {
        self.subjects.iter().find(|(subject, _)| subject.names(name)).map(|(_, cause)| cause)
    }

    /// Why a style rule may depend on elements of this name.
    pub fn has_rule_for(&self, name: &str) -> Option<&Observer> {
        self.named.iter().find(|(subject, _)| subject.names(name)).map(|(_, cause)| cause)
    }

    /// Why a selector that can be read tests this attribute.
    pub fn tests_attribute(&self, name: &str) -> Option<&Observer> {
        self.attributes.get(name)
    }

    /// Code that cannot be read may set any style, and look up any element.
    pub fn add_unknown_code(&mut self, cause: &Observer) {
        self.add_unknown(cause);
        self.unknown_lookups.get_or_insert_with(|| cause.clone());
    }

    pub fn add_unknown(&mut self, cause: &Observer) {
        self.unknown.get_or_insert_with(|| cause.clone());
    }

    pub fn add_unknown_declarations(&mut self, cause: &Observer) {
        self.add_declarations("all:var(--a);white-space:var(--a);list-style:var(--a)", None, cause);
    }

    /// Text from code, which may be declarations for any element, rules if there is a sheet for them, or neither.
    pub fn add_inline(&mut self, css: &str, may_be_rules: bool, cause: &Observer) {
        let is_wanted = |item: &Item| may_be_rules || matches!(item, Item::Declaration(_));
        self.add_css(css, |tokens| syntax::items(tokens).into_iter().filter(is_wanted).collect(), None, cause);
    }

    pub fn add_sheet(&mut self, css: &str, cause: &Observer) {
        self.add_css(css, |tokens| syntax::rules(tokens).into_iter().map(Item::Rule).collect(), None, cause);
    }

    /// Declarations, with or without rules among them, for `tag` or else for any element.
    pub fn add_declarations(&mut self, css: &str, tag: Option<&Tag>, cause: &Observer) {
        self.add_css(css, syntax::items, tag, cause);
    }

    fn add_css(&mut self, css: &str, parse: impl Fn(Vec<Token>) -> Vec<Item>, tag: Option<&Tag>, cause: &Observer) {
        let Ok(tokens) = tokenize(css) else { return self.add_unknown(cause) };
        self.add_functions(&tokens, cause);
        self.add_items(&parse(tokens), &[tag.map(Subject::like).unwrap_or_default()], cause);
    }

    /// Text that code may look elements up by.
    pub fn add_selectors(&mut self, selectors: &str, cause: &Observer) {
        let tokens = tokenize(selectors).unwrap_or_default();
        // Such a text gives no element any content, and often is no selector at all.
        let mut found = Self::default();
        for subject in found.subjects_of(&tokens, cause) {
            self.subjects.entry(subject).or_insert_with(|| cause.clone());
        }
        self.attributes.extend(found.attributes);
        for effect in [TestsEmpty, TestsNeighbours, CountsSiblings] {
            let subjects: Vec<Subject> = found.effects.remove(&effect).unwrap_or_default().into_keys().collect();
            self.add(&[effect], &subjects, cause);
        }
    }

    fn add(&mut self, effects: &[Effect], subjects: &[Subject], cause: &Observer) {
        for (effect, subject) in effects.iter().flat_map(|effect| subjects.iter().map(move |it| (effect, it))) {
            self.effects.entry(*effect).or_default().entry(subject.clone()).or_insert_with(|| cause.clone());
        }
    }

    fn add_attribute(&mut self, tokens: &[Token], cause: &Observer) {
        for name in tokens.iter().filter(|token| token.class == Class::Ident) {
            self.attributes.entry(name.value.to_ascii_lowercase()).or_insert_with(|| cause.clone());
        }
    }

    fn add_functions(&mut self, tokens: &[Token], cause: &Observer) {
        for token in descendants(tokens) {
            if token.is_named(Class::Function, "attr") {
                self.add_attribute(&token.children, cause);
            } else if token.is_named(Class::Function, "sibling-index sibling-count") {
                self.add(&[CountsSiblings], &[Subject::default()], cause);
            } else if token.is_named(Class::Function, "style") {
                self.add(&[QueriesStyle], &[Subject::default()], cause);
            }
        }
    }

    fn add_items(&mut self, items: &[Item], subjects: &[Subject], cause: &Observer) {
        for item in items {
            let rule = match item {
                Item::Declaration(declaration) => {
                    self.add_declaration(declaration, subjects, cause);
                    continue;
                }
                Item::Rule(rule) => rule,
            };
            match &rule.body {
                _ if rule.is_at(INERT_RULES) => {}
                Body::None if rule.is_at("layer charset namespace") => {}
                Body::Items(frames) if rule.is_at(KEYFRAMES) => {
                    for frame in frames {
                        if let Item::Rule(syntax::Rule { body: Body::Items(inner), .. }) = frame {
                            self.add_items(inner, &[Subject::default()], cause);
                        }
                    }
                }
                Body::Items(inner) if rule.is_at(GROUPS) => self.add_items(inner, subjects, cause),
                Body::Items(inner) if !rule.is_at_rule() => {
                    let subjects = self.subjects_of(&rule.prelude, cause);
                    self.add_items(inner, &subjects, cause);
                }
                _ => self.add_unknown(cause),
            }
        }
    }

    /// Notes what the selectors depend on, and gives the elements that their declarations are for.
    fn subjects_of(&mut self, selectors: &[Token], cause: &Observer) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for selector in selectors.split(|token| token.is(",")) {
            let mut compounds = compounds(selector);
            compounds.iter().for_each(|compound| self.add_compound(compound, cause));
            let is_generated = |it: &Compound| {
                it.tokens.windows(2).any(|it| it[0].is(":") && it[1].is_named(Class::Ident, "before after"))
            };
            subjects.extend(compounds.pop().filter(|last| !is_generated(last)).map(|last| last.subject));
        }
        subjects
    }

    fn add_compound(&mut self, compound: &Compound, cause: &Observer) {
        let subject = std::slice::from_ref(&compound.subject);
        self.named.entry(compound.subject.clone()).or_insert_with(|| cause.clone());
        if compound.is_adjacent {
            self.add(&[TestsNeighbours], subject, cause);
        }
        for (index, token) in compound.tokens.iter().enumerate() {
            if token.class == Class::Brackets {
                // `[src]` only asks whether there is one.
                let operator = token.children.iter().position(|it| it.is("= ~= |= ^= $= *="));
                self.add_attribute(&token.children[..operator.unwrap_or(0)], cause);
            }
            if index == 0
                || !compound.tokens[index - 1].is(":")
                || token.gap == Gap::Space
                || !matches!(token.class, Class::Ident | Class::Function)
            {
                continue;
            }
            let is_named = |names| token.is_named(Class::Ident, names) || token.is_named(Class::Function, names);
            let is_widget_part = ["-webkit-", "-moz-", "-ms-"].iter().any(|it| token.value.starts_with(it));
            let effects: &[Effect] = match () {
                _ if is_named("before") => &[ContentBefore],
                _ if is_named("after") => &[ContentAfter],
                _ if is_named("empty blank -moz-only-whitespace") => &[TestsEmpty],
                _ if is_named(NEIGHBOUR_PSEUDOS) => &[TestsNeighbours],
                _ if is_named("nth-child nth-last-child") => &[CountsSiblings],
                _ if is_named(HARMLESS_PSEUDOS) || is_widget_part => &[],
                _ => &[ContentBefore, ContentAfter, TestsEmpty, CountsSiblings],
            };
            self.add(effects, subject, cause);
            self.subjects_of(&token.children, cause);
        }
    }

    fn add_declaration(&mut self, declaration: &Declaration, subjects: &[Subject], cause: &Observer) {
        let value = &declaration.value;
        let is_only = |keywords| value.iter().all(|token| token.is_named(Class::Ident, keywords));
        let may_be = |keyword| has_substitution(value) || value.iter().any(|it| it.is_named(Class::Ident, keyword));
        self.has_custom_properties |= declaration.is_custom();
        match declaration.property().as_str() {
            "white-space" | "white-space-collapse" if is_only(COLLAPSING) => {}
            "white-space" | "white-space-collapse" | "-webkit-user-modify" => {
                self.add(&[PreservesSpaces], subjects, cause)
            }
            "display" if is_only("none") => {}
            "display" if is_only(BLOCK_DISPLAYS) => self.add(&[Displays], subjects, cause),
            "display" if is_only(ATOMIC_DISPLAYS) => self.add(&[Displays, InlineOutside], subjects, cause),
            "display" | "all" => {
                self.add(&[Displays, InlineOutside, InlineInside], subjects, cause);
                // A ruby puts the blocks in it on its line.
                if may_be("ruby ruby-text") {
                    self.add(&[InlineOutside], &[Subject::default()], cause);
                }
            }
            // It is inherited, and puts a marker at the start of an item's line.
            "list-style" | "list-style-position" if may_be("inside") => {
                self.add(&[ContentBefore], &[Subject::default()], cause)
            }
            _ => {}
        }
    }
}
