//! Where values come from and where they go. Whatever [`flow`](super::flow) did not explain counts as unknown.

use std::collections::{BTreeMap, BTreeSet};

use oxc::semantic::SymbolId;
use oxc::span::Span;

use super::texts::Text;

/// How many arrays deep a value is followed.
const MAX_DEPTH: u8 = 2;

/// Something that holds values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot<'a> {
    /// The expression with this span.
    Value(Span),
    Variable(SymbolId),
    /// The property of this name, of any object.
    Property(&'a str),
    /// What the function with this span returns.
    Result(Span),
}

/// What happens to a value on its way from one slot to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Same,
    /// It becomes part of a longer string.
    Joined,
    IntoArray,
    OutOfArray,
}

/// Where a value is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// An index into [`Graph::texts`].
    Text(usize),
    Number,
    /// `null`, `undefined` or a boolean.
    Nothing,
    WebglContext,
    Unknown,
}

/// Where a value ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sink {
    ShaderSource,
    /// A call that finds a uniform or an attribute by its name.
    Lookup,
    /// It is only tested for truth, logged or dropped.
    Harmless,
    Unknown,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub texts: Vec<Text>,
    forward: BTreeMap<Slot<'a>, Vec<(Slot<'a>, Step)>>,
    backward: BTreeMap<Slot<'a>, Vec<(Slot<'a>, Step)>>,
    pub origins: BTreeMap<Slot<'a>, Origin>,
    pub sinks: BTreeMap<Slot<'a>, Sink>,
    /// Variables whose declarations are understood.
    pub declared: BTreeSet<SymbolId>,
}

/// What following a value has found.
#[derive(Debug)]
pub(super) struct Trail<End> {
    pub ends: BTreeSet<End>,
    /// On some path the value is part of a longer string.
    pub is_joined: bool,
    /// On some path it is kept in a property, where only its name tells it from others.
    pub is_stored: bool,
}

impl<End> Default for Trail<End> {
    fn default() -> Self {
        Self { ends: BTreeSet::new(), is_joined: false, is_stored: false }
    }
}

impl<'a> Graph<'a> {
    pub fn link(&mut self, from: Slot<'a>, to: Slot<'a>, step: Step) {
        self.forward.entry(from).or_default().push((to, step));
        self.backward.entry(to).or_default().push((from, step));
    }

    /// Lets unknown code read and write `slot`.
    pub fn expose(&mut self, slot: Slot<'a>) {
        self.origins.insert(slot, Origin::Unknown);
        self.sinks.insert(slot, Sink::Unknown);
    }

    pub fn slots_of(&self, sink: Sink) -> impl Iterator<Item = Slot<'a>> {
        self.sinks.iter().filter(move |(_, own)| **own == sink).map(|(slot, _)| *slot)
    }

    /// Everywhere that the value of the expression at `start` goes.
    pub fn uses(&self, start: Span) -> Trail<Sink> {
        self.uses_at_depth(Slot::Value(start), 0)
    }

    fn uses_at_depth(&self, start: Slot<'a>, depth: u8) -> Trail<Sink> {
        let mut trail = Trail::default();
        let (mut pending, mut seen) = (vec![(start, depth)], BTreeSet::from([(start, depth)]));
        while let Some((slot, depth)) = pending.pop() {
            let links = self.forward.get(&slot).map_or(&[][..], Vec::as_slice);
            trail.is_stored |= matches!(slot, Slot::Property(_));
            match self.sinks.get(&slot) {
                Some(&sink) => {
                    trail.ends.extend([if depth == 0 || sink == Sink::Harmless { sink } else { Sink::Unknown }])
                }
                None if links.is_empty() && matches!(slot, Slot::Value(_)) => trail.ends.extend([Sink::Unknown]),
                None => {}
            }
            for &(next, step) in links {
                trail.is_joined |= step == Step::Joined;
                match depth_after(depth, step, Step::IntoArray) {
                    Some(depth) => pending.extend(seen.insert((next, depth)).then_some((next, depth))),
                    None => trail.ends.extend([Sink::Unknown]),
                }
            }
        }
        trail
    }

    /// Everything that `starts` may hold. A text's own holes are not followed.
    pub fn sources(&self, starts: impl IntoIterator<Item = Slot<'a>>) -> Trail<Origin> {
        let mut trail = Trail::default();
        let mut pending: Vec<(Slot<'a>, u8)> = starts.into_iter().map(|start| (start, 0)).collect();
        let (mut seen, mut arrays): (BTreeSet<_>, _) = (pending.iter().copied().collect(), BTreeSet::new());
        while let Some((slot, depth)) = pending.pop() {
            let links = self.backward.get(&slot).map_or(&[][..], Vec::as_slice);
            trail.is_stored |= matches!(slot, Slot::Property(_));
            let is_explained = match slot {
                Slot::Variable(symbol) => self.declared.contains(&symbol),
                _ => !links.is_empty(),
            };
            if let Some(&origin) = self.origins.get(&slot) {
                trail.ends.insert(if depth == 0 || origin == Origin::Nothing { origin } else { Origin::Unknown });
                if matches!(origin, Origin::Text(_)) {
                    continue;
                }
            } else if !is_explained {
                trail.ends.insert(Origin::Unknown);
            }
            for &(previous, step) in links {
                trail.is_joined |= step == Step::Joined;
                // Unknown code that gets hold of an array may put anything in it.
                if step == Step::IntoArray && arrays.insert(slot) && self.is_array_exposed(slot) {
                    trail.ends.insert(Origin::Unknown);
                }
                match depth_after(depth, step, Step::OutOfArray) {
                    Some(depth) => pending.extend(seen.insert((previous, depth)).then_some((previous, depth))),
                    None => trail.ends.extend([Origin::Unknown]),
                }
            }
        }
        trail
    }

    fn is_array_exposed(&self, array: Slot<'a>) -> bool {
        self.uses_at_depth(array, 1).ends.contains(&Sink::Unknown)
    }
}

/// `None` if the step makes no sense at this depth, as indexing a string does.
fn depth_after(depth: u8, step: Step, deeper: Step) -> Option<u8> {
    match step {
        Step::Same => Some(depth),
        Step::Joined => (depth == 0).then_some(0),
        _ if step == deeper => (depth < MAX_DEPTH).then_some(depth + 1),
        _ => depth.checked_sub(1),
    }
}
