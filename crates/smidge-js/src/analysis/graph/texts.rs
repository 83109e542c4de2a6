//! Strings as values: what each is made of, which key it is, and where it ends.

use std::ops::Range;

use oxc::syntax::identifier::{is_identifier_name, is_identifier_part};

use super::*;
use crate::analysis::LONGEST_NAME;

/// The text of [`STRING`]: made of what the program has stored, of the page's own text, or of input.
pub(crate) const UNKNOWN_TEXT: TextId = 0;
/// A number in writing.
pub(crate) const DIGITS: TextId = 1;

pub(crate) enum Text {
    Unknown,
    Digits,
    /// A listed key that is no name: an index, or one of [`Graph::odd_keys`]. With the key that it is.
    OddKey(Name),
    /// With the key that it is.
    Symbol(Name),
    /// What this member of the browser gives, which may hold the URL of an asset.
    Address(Name),
    Made(Box<Made>),
}

/// A literal, or a string that is put together: `"a" + b + "c"` and `` `a${b}c` `` are one text with a hole.
#[derive(Default)]
pub(crate) struct Made {
    /// What is around the holes: one more than there are holes.
    pub pieces: Vec<String>,
    pub holes: Vec<Var>,
    pub shape: Shape,
    /// Each place where it is written. All literals of one value are one text.
    pub spots: Vec<Spot>,
    /// It also arises in a way that no edit can change, as a listed key does.
    pub is_fixed: bool,
    pub at: At,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    #[default]
    Row,
    /// It may have lost the white space at its ends.
    Trimmed,
    /// Any number of what its holes hold, in any order.
    Repeated,
}

/// For each piece of a text, the tokens that spell it.
pub(crate) struct Spot {
    pub script: usize,
    pub pieces: Vec<Vec<Token>>,
}

#[derive(Clone)]
pub(crate) struct Token {
    pub range: Range<usize>,
    /// It stands between the holes of a template, with no delimiters of its own.
    pub is_bare: bool,
}

/// The values of a variable are turned into text, or looked at as text.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub var: Var,
    pub purpose: Purpose,
    pub at: At,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    For(Sink),
    /// The value of the attribute whose name this variable holds.
    Attribute(Var),
    /// A key of the objects or maps in this variable.
    KeyOf(Var),
    /// It is tested for being equal to what this variable holds.
    ComparedWith(Var),
}

impl Made {
    pub fn literal(&self) -> Option<&str> {
        self.holes.is_empty().then(|| &*self.pieces[0])
    }

    /// Everything in its own pieces that could be a name.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| words(piece))
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_identifier_part(character)).filter(|word| !word.is_empty())
}

/// Such a key is reached by a value that is no string, so it counts among the elements.
pub(crate) fn spells_primitive(key: &str) -> bool {
    matches!(key, "true" | "false" | "null" | "undefined" | "NaN" | "Infinity")
}

impl Graph {
    pub fn text(&mut self, text: Text) -> Value {
        self.texts.push(text);
        self.object(ValueKind::Text(self.texts.len() - 1))
    }

    /// The one value of a text that is known by a name, such as `Text::Symbol`.
    pub fn named_text(&mut self, make: fn(Name) -> Text, name: Name) -> Value {
        let key = (std::mem::discriminant(&make(name)), name);
        let value = self.named_texts.get(&key).copied().unwrap_or_else(|| self.text(make(name)));
        self.named_texts.insert(key, value);
        value
    }

    pub fn made(&self, value: Value) -> Option<&Made> {
        let ValueKind::Text(id) = self.kind(value) else { return None };
        if let Text::Made(made) = &self.texts[id] { Some(made) } else { None }
    }

    pub fn known_literal(&self, text: &str) -> Option<Value> {
        self.literals.get(text).copied()
    }

    /// Without a `spot`, no edit may change it.
    pub fn literal(&mut self, text: &str, spot: Option<Spot>) -> Value {
        let value = self.known_literal(text).unwrap_or_else(|| {
            let made = Made { pieces: vec![text.to_owned()], at: self.at, ..Made::default() };
            let value = self.text(Text::Made(Box::new(made)));
            self.literals.insert(text.to_owned(), value);
            value
        });
        if let ValueKind::Text(id) = self.kind(value)
            && let Text::Made(made) = &mut self.texts[id]
        {
            made.is_fixed |= spot.is_none();
            made.spots.extend(spot);
        }
        value
    }

    /// A text that a built-in function makes.
    pub fn compose(&mut self, pieces: &[&str], holes: &[Var], shape: Shape) -> Value {
        let pieces = pieces.iter().map(|&piece| piece.to_owned()).collect();
        let made = Made { pieces, holes: holes.to_vec(), shape, at: self.at, ..Made::default() };
        self.text(Text::Made(Box::new(made)))
    }

    /// The variable for an expression that gives this text.
    pub fn holding(&mut self, text: Value) -> Var {
        let own = self.just(text);
        if !self.is_coarse {
            return own;
        }
        self.use_as(own, Sink::Stored);
        self.just(STRING)
    }

    pub fn use_as(&mut self, var: Var, sink: Sink) {
        self.use_for(var, Purpose::For(sink));
    }

    pub fn use_for(&mut self, var: Var, purpose: Purpose) {
        if var != NOTHING && self.holders.get(&NUMBER) != Some(&var) {
            self.uses.push(Use { var, purpose, at: self.at });
        }
    }

    /// The key that a text is. Only once all code has been read can that be told.
    pub fn key_of(&mut self, text: TextId) -> Name {
        let made = match &self.texts[text] {
            Text::Made(made) if made.shape == Shape::Row => made,
            Text::Digits => return ELEMENTS,
            &(Text::Symbol(name) | Text::OddKey(name)) => return name,
            _ => return ANY_KEY,
        };
        if let Some(text) = made.literal() {
            // A short string could be the new name of a property.
            let is_name = self.known_name(text).is_some()
                || is_identifier_name(text) && (text.len() <= LONGEST_NAME || Traits::of(text).is_some());
            let is_name = is_name && !spells_primitive(text);
            return if is_name { self.intern(Spelling::Word(text.to_owned())) } else { ELEMENTS };
        }
        let is_no_name = |text: &str| !text.chars().all(is_identifier_part);
        match made.pieces.iter().max_by_key(|text| (is_no_name(text), text.len())) {
            Some(text) if is_no_name(text) => ELEMENTS,
            Some(text) if text.len() > LONGEST_NAME => self.intern(Spelling::Containing(text.clone())),
            _ => ANY_KEY,
        }
    }
}
