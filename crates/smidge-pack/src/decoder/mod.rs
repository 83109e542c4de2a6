//! Writes the decoder for a plan: only the parts that the plan uses, under one-letter names.

mod template;

use std::ops::Range;

use crate::coder::Coding;
use crate::context::{Context, Value};
use crate::model::Storage;
use crate::plan::{Plan, hundredths, tenths};
use crate::text::Text;
use crate::{Globals, Job, Launch};
use template::{TEMPLATE, Token, is_word_char};

/// Every one-letter name, in the order that a search found best for the default plan's variables.
pub const LETTERS: &str = "kCetryAjgSodzxalFvfuscimhnwDpbqBEGHIJKLMNOPQRTUVWXYZ_$";

/// The variables of `decoder.js`, roughly by use. Those of one group are never alive together, and share a letter.
const VARIABLES: [&[&str]; 36] = [
    &["lane"],
    &["node", "path"],
    &["lean", "hash"],
    &["split", "inWord"],
    &["error", "cursor", "letter"],
    &["table"],
    &["range"],
    &["weightSets"],
    &["nodeCount"],
    &["char"],
    &["nodes"],
    &["record"],
    &["word"],
    &["code"],
    &["stack"],
    &["sign"],
    &["groupLink"],
    &["commas"],
    &["opener"],
    &["text"],
    &["tokenLink"],
    &["weights1"],
    &["weights2"],
    &["weights3"],
    &["weights4"],
    &["wordLink"],
    &["quote"],
    &["position"],
    &["payload"],
    &["string"],
    &["wordLength"],
    &["punctuation"],
    &["hashes"],
    &["callee"],
    &["column"],
    &["line"],
];
/// The script itself declares the first groups.
const LOCAL_GROUPS: usize = 9;

/// Where the payload stands. Deflate gives it a block of its own, so the text on the far side of it gets another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    PayloadFirst,
    /// A little longer, but the decoder shares its block with what comes before the script.
    PayloadLast,
}

enum Piece {
    Text(Token),
    Number(String),
    /// An index into the variables in use.
    Variable(usize),
}

/// A decoder whose names are not chosen yet.
pub struct Decoder {
    pieces: Vec<Piece>,
    /// The groups of variables in use, in order.
    groups: Vec<usize>,
    layout: Layout,
    clean: bool,
    avoid: String,
}

impl Decoder {
    pub fn new(plan: &Plan, text: &Text, coding: Coding, globals: Globals, layout: Layout) -> Self {
        let avoid = if let Globals::Dirty { avoid } = globals { avoid } else { "" };
        let clean = globals == Globals::Clean;
        let mut pieces = Writer::new(plan, text, coding).pieces();
        let mut groups: Vec<_> = pieces
            .iter()
            .filter_map(|piece| if let Piece::Variable(group) = piece { Some(*group) } else { None })
            .collect();
        groups.sort_unstable();
        groups.dedup();
        if LETTERS.chars().filter(|&letter| !avoid.contains(letter)).count() < groups.len() {
            return Self::new(plan, text, coding, Globals::Clean, layout);
        }
        for piece in &mut pieces {
            if let Piece::Variable(group) = piece {
                *group = groups.partition_point(|other| other < group);
            }
        }
        Self { pieces, groups, layout, clean, avoid: avoid.to_owned() }
    }

    /// How many letters it takes.
    pub fn variables(&self) -> usize {
        self.groups.len()
    }

    /// The letters that it may use: those of `names`, then the others.
    pub fn letters(&self, names: &str) -> Vec<char> {
        let mut letters = Vec::new();
        for letter in names.chars().chain(LETTERS.chars()) {
            if LETTERS.contains(letter) && !self.avoid.contains(letter) && !letters.contains(&letter) {
                letters.push(letter);
            }
        }
        letters
    }

    /// The job's whole file, and where the payload lies in it.
    pub fn file(&self, job: &Job, letters: &[char], payload: &str) -> (String, Range<usize>) {
        let mut body = String::new();
        for piece in &self.pieces {
            let mut buffer = [0; 4];
            let piece = match piece {
                Piece::Text(text) => *text,
                Piece::Number(number) => number,
                Piece::Variable(index) => letters[*index].encode_utf8(&mut buffer),
            };
            if body.ends_with(is_word_char) && piece.starts_with(is_word_char) {
                body.push(' ');
            }
            if body.ends_with([',', ';']) && piece == "}" || body.ends_with(',') && matches!(piece, ")" | "]" | ";") {
                body.pop();
            }
            body.push_str(piece);
        }
        let body = body.trim_end_matches(';');

        let payload_group = group_of("payload").expect("the payload is a variable");
        let name = letters[self.groups.partition_point(|&group| group < payload_group)];
        let others =
            self.groups.iter().zip(letters).filter(|&(&group, _)| group >= LOCAL_GROUPS && group != payload_group);
        let others: String = others.flat_map(|(_, &letter)| [',', letter]).collect();
        let (head, tail) = match (self.layout, self.clean) {
            (Layout::PayloadFirst, false) => (format!("{name}=`"), format!("`;{body}")),
            (Layout::PayloadFirst, true) => (format!("{{let {name}=`"), format!("`{others};{body}}}")),
            (Layout::PayloadLast, false) => (format!("({name}=>{{{body}}})(`"), "`)".to_owned()),
            (Layout::PayloadLast, true) => (format!("(({name}{others})=>{{{body}}})(`"), "`)".to_owned()),
        };
        let start = job.before.len() + head.len();
        ([job.before, &head, payload, &tail, job.after].concat(), start..start + payload.len())
    }
}

fn group_of(name: &str) -> Option<usize> {
    VARIABLES.iter().position(|group| group.contains(&name))
}

/// Fills in the template.
struct Writer<'a> {
    plan: &'a Plan,
    text: &'a Text,
    coding: Coding,
    record: Vec<Token>,
    features: Vec<&'static str>,
}

impl<'a> Writer<'a> {
    fn new(plan: &'a Plan, text: &'a Text, coding: Coding) -> Self {
        let reads = plan.reads();
        let values = reads.iter().enumerate().map(|(at, &(value, _))| {
            let own = match TEMPLATE.definition(value.name()) {
                assignment @ [name, ..] if *name == value.name() && reads[..at].iter().any(|read| read.0 == value) => {
                    &assignment[..1]
                }
                expression => expression,
            };
            match value {
                Value::Shape if text.has_pictures => [&["("], own, &[")", "^"], TEMPLATE.definition("above")].concat(),
                Value::Quote if text.has_pictures => {
                    [&["("], own, &[")", "^"], TEMPLATE.definition("aboveRight")].concat()
                }
                _ => own.to_vec(),
            }
        });
        let links = reads.iter().filter_map(|read| read.1).map(|link| TEMPLATE.definition(link.name()).to_vec());
        let record = values.chain(links).collect::<Vec<_>>().join(&",");

        // A variable that the record names is a feature, and so is each that it is made from.
        let mut features = record.clone();
        features.extend(text.has_pictures.then_some("pictures"));
        let needs = [
            ("opener", "stack"),
            ("commas", "stack"),
            ("callee", "stack"),
            ("callee", "word"),
            ("groupLink", "stack"),
            ("groupLink", "word"),
            ("tokenLink", "word"),
            ("wordLink", "word"),
            ("word", "inWord"),
            ("pictures", "inWord"),
            ("inWord", "letter"),
            ("stack", "letter"),
        ];
        for (feature, needed) in needs {
            features.extend(features.contains(&feature).then_some(needed));
        }
        let rates = &plan.rates;
        let switches = [
            ("large", coding.storage == Storage::Cache),
            ("recall", plan.contexts.iter().any(|context| context.recall().is_some())),
            ("threeFollowers", plan.contexts.iter().any(Context::recalls_three)),
            ("bothRecalls", plan.contexts.iter().any(Context::recalls_three) && plan.last_short_recall().is_some()),
            ("wordInPictures", features.contains(&"word") && text.has_pictures),
            ("wordInCode", features.contains(&"word") && !text.has_pictures),
            ("escape", text.alphabet(rates.offset).escapes),
            ("surprise", rates.surprise != 0),
            ("bias", rates.bias_divisor != 0),
            ("dampedBias", rates.bias_divisor != 0 && rates.damped != 0),
            ("plainBias", rates.bias_divisor != 0 && rates.damped == 0),
            ("sets2", plan.selectors >= 2),
            ("sets3", plan.selectors >= 3),
            ("sets4", plan.selectors >= 4),
            ("eval", text.launch == Launch::Eval),
            ("write", text.launch == Launch::Write),
            ("element", text.launch == Launch::Script),
        ];
        features.extend(switches.into_iter().filter_map(|(feature, on)| on.then_some(feature)));
        Self { plan, text, coding, record, features }
    }

    fn holds(&self, condition: &str) -> bool {
        match condition.strip_prefix('!') {
            Some(feature) => !self.features.contains(&feature),
            None => self.features.contains(&condition),
        }
    }

    fn pieces(&self) -> Vec<Piece> {
        let lines = TEMPLATE
            .script
            .iter()
            .filter(|line| line.conditions.is_empty() || line.conditions.iter().any(|condition| self.holds(condition)));
        let mut pieces = Vec::new();
        for token in lines.flat_map(|line| &line.tokens) {
            let tokens = match (*token, self.coding.storage) {
                ("RECORD", _) => self.record.as_slice(),
                ("RECALL_KEY", Storage::Trees) => &["hash"],
                ("RECALL_KEY", Storage::Cache) => &["hash", ">>8"],
                _ => std::slice::from_ref(token),
            };
            for &token in tokens {
                // The stack's own keys are the letters of its variables.
                let is_builtin = matches!(pieces.last(), Some(Piece::Text("."))) && token != "record";
                pieces.push(if is_builtin || !token.starts_with(char::is_alphabetic) {
                    Piece::Text(token)
                } else {
                    self.word(token)
                });
            }
        }
        pieces
    }

    fn word(&self, word: Token) -> Piece {
        let (rates, storage) = (&self.plan.rates, self.coding.storage);
        let alphabet = self.text.alphabet(rates.offset);
        let list = |numbers: Vec<u32>| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let fraction = |value: f64| {
            if value == 0.0 { "0".to_owned() } else { value.to_string().trim_start_matches('0').to_owned() }
        };
        Piece::Number(match (word, storage) {
            // Trees need one list and one table where the cache needs two, but the cache needs no count of nodes.
            ("hashes", Storage::Trees) => return self.word("nodes"),
            ("recalled", Storage::Trees) => return self.word("weightSets"),
            ("recalled", Storage::Cache) | ("LEAST_RANGE", Storage::Trees) => return self.word("nodeCount"),
            ("LEAST_RANGE", Storage::Cache) => "1e5".to_owned(),
            ("TABLE_SIZE", _) => format!("{}e7", storage.floats().div_ceil(10_000_000)),
            // An empty text has no last index, but the empty string has a property of this name.
            ("LAST_INDEX", _) => {
                self.text.units.len().checked_sub(1).map_or("`at`".to_owned(), |last| last.to_string())
            }
            ("OFFSET", _) => alphabet.offset.to_string(),
            ("LEAVES", _) => alphabet.leaves.to_string(),
            ("LAST_PLAIN_LEAF", _) => alphabet.last_plain_leaf().to_string(),
            ("CONTEXTS", _) => list(self.plan.paths()),
            ("RADIX", _) => (self.plan.reads().len() + 1).to_string(),
            ("LINKS_AT", _) => self.plan.reads().len().to_string(),
            ("HASH_SHIFT", _) => storage.hash_shift().to_string(),
            ("LAST_SHORT_RECALL", _) => self.plan.last_short_recall().unwrap_or(0).to_string(),
            ("QUOTE", _) => self.text.quote.to_string(),
            ("LANES", _) => self.plan.contexts.len().to_string(),
            ("BASE", _) => fraction(tenths(rates.base)),
            ("CURVE", _) => fraction(tenths(rates.curve)),
            ("FIRST_STEP", _) => fraction(hundredths(rates.first_step)),
            ("STEP", _) => fraction(hundredths(rates.step)),
            ("FIRST_WEIGHTS", _) => vec![fraction(hundredths(rates.first_weight)); self.plan.contexts.len()].join(","),
            ("SURPRISE", _) => rates.surprise.to_string(),
            ("BIAS_DIVISOR", _) => rates.bias_divisor.to_string(),
            ("WEIGHT_DIVISOR", _) => rates.weight_divisor.to_string(),
            ("RESERVE", _) => self.coding.reserve.to_string(),
            _ => return group_of(word).map_or(Piece::Text(word), Piece::Variable),
        })
    }
}
