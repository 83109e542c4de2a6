//! How much of a game's script ran, from V8's block coverage.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The URL of the scripts that are smidge's own.
pub const OWN_URL: &str = "harness";

/// `Profiler.ScriptCoverage` of the DevTools protocol.
#[derive(Deserialize)]
pub struct Script {
    url: String,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    /// The whole function, then the blocks whose count differs from that of what is around them.
    ranges: Vec<Range>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: usize,
    end_offset: usize,
    count: u32,
}

/// Whether each character ran. Scripts go by their length, which is all that stays when a page is loaded again.
#[derive(Debug, Default)]
pub struct Coverage(BTreeMap<usize, Vec<bool>>);

impl Coverage {
    pub fn add(&mut self, scripts: Vec<Script>) {
        for script in scripts.into_iter().filter(|script| script.url != OWN_URL) {
            let mut ranges: Vec<Range> = script.functions.into_iter().flat_map(|function| function.ranges).collect();
            // Inner ranges overrule outer ones.
            ranges.sort_by_key(|range| (range.start_offset, std::cmp::Reverse(range.end_offset)));
            let Some(whole) = ranges.first().filter(|range| range.start_offset == 0) else { continue };
            let mut ran = vec![false; whole.end_offset];
            for range in &ranges {
                ran.get_mut(range.start_offset..range.end_offset).unwrap_or_default().fill(range.count > 0);
            }
            self.insert(ran);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.values().for_each(|ran| self.insert(ran.clone()));
    }

    fn insert(&mut self, mut ran: Vec<bool>) {
        let earlier = self.0.remove(&ran.len()).unwrap_or_default();
        ran.iter_mut().zip(earlier).for_each(|(now, earlier)| *now |= earlier);
        self.0.insert(ran.len(), ran);
    }

    /// Of the longest script, in percent. In a packed page that is the unpacked game, not its decoder.
    pub fn percent(&self) -> Option<usize> {
        let (length, ran) = self.0.last_key_value()?;
        (ran.iter().filter(|&&ran| ran).count() * 100).checked_div(*length)
    }
}
