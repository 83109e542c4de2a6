//! What is known of the text so far: one record for each character, as step 7 of `decoder.js` makes them.

use crate::context::{Context, Link, Step, Value};
use crate::text::Text;

const HASH_FACTOR: i64 = 99991;

/// The place of a record. Zero is the missing record before the first.
type Place = u32;

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub values: [i32; Value::ALL.len()],
    pub links: [Place; Link::ALL.len()],
}

struct OpenBracket {
    before: Place,
    outer: Enclosure,
}

/// The values that a closing bracket brings back.
#[derive(Clone, Copy)]
struct Enclosure {
    opener: i32,
    commas: i32,
    callee: i32,
}

pub struct History {
    records: Vec<Record>,
    /// The newest record, which keeps its values when the others are forgotten.
    last: Record,
    stack: Vec<OpenBracket>,
    quote: i32,
    in_quote: bool,
    /// None unless the text has pictures.
    rows: Option<Rows>,
}

/// A picture is written as rows, each a word behind a `%`.
#[derive(Default)]
struct Rows {
    /// The row so far, and then the rest of the one above it.
    line: Vec<i32>,
    /// None outside a row.
    column: Option<usize>,
}

impl Rows {
    /// The characters above the next one and the one after it, or zeros.
    fn advance(&mut self, char: i32, in_word: bool) -> [i32; 2] {
        if let Some(column) = &mut self.column {
            self.line.resize(self.line.len().max(*column + 1), 0);
            self.line[*column] = char;
            *column += 1;
        }
        if !in_word {
            self.column = (char == 37).then_some(0);
        }
        [0, 1].map(|ahead| self.column.and_then(|column| self.line.get(column + ahead).copied()).unwrap_or(0))
    }
}

impl History {
    pub fn new(text: &Text) -> Self {
        let (quote, rows) = (text.quote.into(), text.has_pictures.then(Rows::default));
        Self {
            records: vec![Record::default()],
            last: Record::default(),
            stack: Vec::new(),
            quote,
            in_quote: false,
            rows,
        }
    }

    fn newest(&self) -> usize {
        self.records.len() - 1
    }

    pub fn forget(&mut self) {
        self.records.truncate(1);
        self.last.links = Default::default();
        self.stack.clear();
    }

    pub fn push(&mut self, char: i32) {
        let record = self.advance(char, self.newest() as Place);
        self.records.push(record);
    }

    /// The record of the next character, which is not kept. That of the last one stands at `previous`.
    #[inline]
    pub fn advance(&mut self, char: i32, previous: Place) -> Record {
        let value = |value: Value| self.last.values[value as usize];
        let link = |link: Link| self.last.links[link as usize];
        let letter = u8::try_from(char as u16).unwrap_or(0);
        let in_word = letter.is_ascii_alphanumeric() || letter == b'_';
        let after_word = value(Value::Word) != 0;

        let (token_link, mut group_link) =
            if in_word && after_word { (link(Link::Token), link(Link::Group)) } else { (previous, previous) };
        let word_link = if !in_word && after_word { previous } else { link(Link::Word) };
        let [above, above_right] = self.rows.as_mut().map_or([0; 2], |rows| rows.advance(char, in_word));
        let stem = if above != 0 { above } else { value(Value::Word) };
        let word = if in_word { stem.wrapping_mul(997).wrapping_add(char) } else { 0 };

        let outer =
            Enclosure { opener: value(Value::Opener), commas: value(Value::Commas), callee: value(Value::Callee) };
        let mut enclosure = outer;
        if matches!(letter, b'(' | b'[' | b'{') {
            self.stack.push(OpenBracket { before: previous, outer });
            enclosure = Enclosure {
                opener: char,
                commas: char,
                callee: if after_word { value(Value::Word) } else { outer.callee },
            };
        } else if matches!(letter, b')' | b']' | b'}')
            && let Some(open) = self.stack.pop()
        {
            (group_link, enclosure) = (open.before, open.outer);
        }

        let (shape, kind) = if in_word { (1, char >> 5) } else { (char, char) };
        let long_word_or = |other| if word >> 7 != 0 { word } else { other };
        let string = match value(Value::String) {
            0 if matches!(letter, b'"' | b'\'' | b'`') => char,
            open if open == char => 0,
            open => open,
        };
        self.in_quote ^= char == self.quote;
        let mut values = [0; Value::ALL.len()];
        let mut set = |which: Value, value: i32| values[which as usize] = value;
        set(Value::Char, char);
        set(Value::Block, char >> 5);
        set(Value::Token, if word != 0 { word } else { char });
        set(Value::Word, word);
        set(Value::Shape, shape ^ above);
        set(Value::Kind, kind);
        set(Value::Keyword, long_word_or(shape));
        set(Value::KeywordKind, long_word_or(kind));
        set(Value::WordLength, i32::from(in_word) * (value(Value::WordLength) + 1));
        set(Value::Punctuation, if in_word { value(Value::Punctuation) } else { char });
        set(Value::Quote, i32::from(self.in_quote) ^ above_right);
        set(Value::String, string);
        set(Value::Opener, enclosure.opener);
        set(Value::Commas, enclosure.commas - i32::from(char == 44));
        set(Value::Callee, enclosure.callee);
        let bracket_link = self.stack.last().map_or(0, |open| open.before);
        self.last = Record { values, links: [previous, token_link, group_link, word_link, bracket_link] };
        self.last
    }

    /// The hash of a context as step 1 of `decoder.js` makes it.
    ///
    /// `recall` is given the hash so far, and returns the hash to go on with.
    #[inline]
    pub fn hash(&self, context: &Context, seed: u32, shift: u32, mut recall: impl FnMut(u32) -> u32) -> u32 {
        let scramble = |sum: i64| (sum * HASH_FACTOR) as u32 >> shift;
        let start = self.newest();
        let (mut place, mut hash) = (start, scramble(seed.into()));
        for &step in &context.0 {
            let sum = match step {
                // The decoder finds `undefined` there, which spoils the hash to zero.
                Step::Read(..) if place == 0 => 0,
                Step::Read(value, link) => {
                    let record = &self.records[place];
                    let linked = link.map_or(0, |link| record.links[link as usize]);
                    place = if linked == 0 { place } else { linked as usize };
                    i64::from(hash) - i64::from(record.values[value as usize])
                }
                Step::Recall(_) => {
                    place = start;
                    i64::from(recall(hash))
                }
            };
            hash = scramble(sum);
        }
        hash
    }
}
