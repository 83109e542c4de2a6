//! Everything that a search decides: the contexts, the model's rates, and the decoder's names.

use std::ops::RangeInclusive;

use crate::context::{Context, Link, MAX_DIGITS, Step, Value};

/// Decoding time grows with both of these. They keep it near Roadroller's.
pub const MAX_CONTEXTS: usize = 24;
pub const MAX_SELECTORS: usize = 4;

/// A model and its decoder's names. Opaque: it is stored in the lock file and handed back.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plan {
    pub(crate) contexts: Vec<Context>,
    /// How many of the first contexts also select a set of mixing weights.
    pub(crate) selectors: usize,
    /// Letters for the decoder's variables, in order of preference. Empty for the usual ones.
    pub(crate) names: String,
    pub(crate) rates: Rates,
}

/// The model's constants, as whole numbers, so that each is short in the decoder's text.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Rates {
    /// A character's leaf in the tree of bits is its code plus this.
    pub offset: u16,
    /// In tenths: the base of the logarithm in which opinions are added.
    pub base: u16,
    /// In tenths: a node's opinion is `lean / (curve - lean²)`.
    pub curve: u16,
    /// In hundredths: how far a new node leans to its first bit.
    pub first_step: u16,
    /// In hundredths: how far it moves to each later bit.
    pub step: u16,
    /// The step grows by the mixer's error divided by this. Zero leaves that out.
    pub surprise: u16,
    /// A node's bias grows by the error divided by this. Zero leaves biases out.
    pub bias_divisor: u16,
    /// One if a node's summed squared errors are added to `bias_divisor`.
    pub damped: u16,
    pub weight_divisor: u16,
    /// In hundredths: each weight of a new set.
    pub first_weight: u16,
}

/// One field of [`Rates`], with the values that it may take.
pub struct Knob {
    pub field: fn(&mut Rates) -> &mut u16,
    pub range: RangeInclusive<u16>,
}

pub const KNOBS: [Knob; 10] = [
    Knob { field: |rates| &mut rates.offset, range: 64..=128 },
    Knob { field: |rates| &mut rates.curve, range: 11..=30 },
    Knob { field: |rates| &mut rates.first_step, range: 50..=99 },
    Knob { field: |rates| &mut rates.step, range: 1..=50 },
    Knob { field: |rates| &mut rates.surprise, range: 0..=9 },
    Knob { field: |rates| &mut rates.base, range: 11..=30 },
    Knob { field: |rates| &mut rates.bias_divisor, range: 0..=99 },
    Knob { field: |rates| &mut rates.damped, range: 0..=1 },
    Knob { field: |rates| &mut rates.weight_divisor, range: 5..=999 },
    Knob { field: |rates| &mut rates.first_weight, range: 0..=99 },
];

pub fn tenths(value: u16) -> f64 {
    f64::from(value) / 10.0
}

pub fn hundredths(value: u16) -> f64 {
    f64::from(value) / 100.0
}

impl Plan {
    /// The version of the stored form. A stored plan of another version is dropped.
    pub const VERSION: u32 = 1;

    /// Whether the decoder can run it. A stored plan may have been edited.
    pub(crate) fn is_valid(&self) -> bool {
        let clash = |one: &Context, other: &Context| {
            one == other || one.after_recall().is_some_and(|steps| Some(steps) == other.after_recall())
        };
        let mut rates = self.rates;
        self.contexts.len() <= MAX_CONTEXTS
            && (1..=MAX_SELECTORS.min(self.contexts.len())).contains(&self.selectors)
            && self.contexts.iter().all(Context::is_valid)
            // The decoder tells the two kinds of recall apart by their lanes.
            && self.contexts.is_sorted_by_key(Context::recalls_three)
            && self.contexts.iter().enumerate().all(|(at, one)| !self.contexts[..at].iter().any(|other| clash(one, other)))
            && (1..MAX_DIGITS).contains(&self.reads().len())
            && KNOBS.iter().all(|knob| knob.range.contains((knob.field)(&mut rates)))
            // A step of more than the whole way would carry a lean past 1.
            && rates.surprise != 1
    }

    /// Leaves one selector, the empty context, which has no more weight sets than the alphabet has nodes.
    pub(crate) fn make_frugal(&mut self) {
        self.contexts.retain(|context| !context.0.is_empty());
        self.contexts.insert(0, Context::default());
        self.contexts.truncate(MAX_CONTEXTS);
        self.selectors = 1;
    }

    /// The context with the most steps no longer selects weights. It makes by far the most sets of them.
    pub(crate) fn drop_longest_selector(&mut self) {
        let longest = (0..self.selectors).max_by_key(|&lane| self.contexts[lane].0.len()).unwrap_or(0);
        self.contexts[longest..self.selectors].rotate_left(1);
        self.selectors -= 1;
    }

    /// The last lane that recalls one follower.
    pub(crate) fn last_short_recall(&self) -> Option<usize> {
        self.contexts.iter().rposition(|context| context.recall().is_some() && !context.recalls_three())
    }

    fn steps(&self) -> impl Iterator<Item = Step> {
        self.contexts.iter().flat_map(|context| context.0.iter().copied())
    }

    /// The different reads, in the order of their digits, from 1. Those with no link come last, so that a record
    /// can leave their links out.
    pub(crate) fn reads(&self) -> Vec<(Value, Option<Link>)> {
        let reads = self.steps().filter_map(|step| match step {
            Step::Read(value, link) => Some((value, link)),
            Step::Recall(_) => None,
        });
        let mut reads: Vec<_> = reads.collect();
        reads.sort_by_key(|&(value, link)| (link.is_none(), link, value));
        reads.dedup();
        reads
    }

    /// Each context as the decoder holds it: a number whose lowest digit is the first step.
    pub(crate) fn paths(&self) -> Vec<u32> {
        let reads = self.reads();
        let digit =
            |step: Step| reads.iter().position(|&(value, link)| step == Step::Read(value, link)).map_or(0, |at| at + 1);
        let path = |context: &Context| context.0.iter().rfold(0, |path, &step| path * (reads.len() + 1) + digit(step));
        self.contexts.iter().map(|context| path(context) as u32).collect()
    }
}
