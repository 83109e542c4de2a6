//! Which of a game's code ran, from V8's block coverage.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use crate::proxy::FOLDER;
use crate::site::StackFrame;

/// The URL of the scripts that are smidge's own.
pub const OWN_URL: &str = "harness";
/// V8 leaves out an optimised function whose blocks all ran equally often, and when it optimises is a matter of timing.
/// So that a search repeats itself, such a function counts only while it is rare.
const SURELY_INTERPRETED_CALLS: u64 = 50;

/// `Profiler.ScriptCoverage` of the DevTools protocol, with the script's text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    pub script_id: String,
    pub url: String,
    functions: Vec<Function>,
    #[serde(skip)]
    pub text: Option<Arc<Text>>,
}

#[derive(Debug)]
pub struct Text {
    pub code: String,
    /// Where it starts in its file, if that is known.
    pub start: Option<StackFrame>,
}

#[derive(Deserialize)]
struct Function {
    /// The whole function, then the blocks whose count differs from that of what is around them.
    ranges: Vec<Block>,
}

/// Offsets count UTF-16 units.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    start_offset: usize,
    end_offset: usize,
    #[serde(deserialize_with = "wrapped_count")]
    count: u64,
}

/// V8 counts in 32 bits, and gives what has passed 2^31 as negative.
fn wrapped_count<'de, D: Deserializer<'de>>(count: D) -> Result<u64, D::Error> {
    Ok(u64::from(i64::deserialize(count)? as u32))
}

impl Script {
    /// Neither smidge's, nor a library that the contest hosts.
    pub fn is_games(&self) -> bool {
        self.url != OWN_URL && (!self.url.starts_with("http") || self.url.contains(FOLDER))
    }

    /// Its length, the first time that it is reported.
    pub fn extent(&self) -> usize {
        self.functions.iter().flat_map(|function| &function.ranges).map(|block| block.end_offset).max().unwrap_or(0)
    }

    /// The stretches that ran. Inner blocks overrule outer ones.
    fn stretches(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Block> = self.functions.iter().flat_map(|function| &function.ranges).copied().collect();
        blocks.sort_by_key(|block| (block.start_offset, Reverse(block.end_offset)));
        let (mut stretches, mut open, mut done) = (Vec::new(), Vec::<Block>::new(), 0);
        for next in blocks.into_iter().chain([Block { start_offset: usize::MAX, end_offset: usize::MAX, count: 0 }]) {
            while let Some(inner) = open.last() {
                let end = inner.end_offset.min(next.start_offset).max(done);
                stretches.extend((inner.count > 0 && done < end).then_some(done..end));
                done = end;
                if inner.end_offset > next.start_offset {
                    break;
                }
                open.pop();
            }
            done = next.start_offset;
            open.push(next);
        }
        stretches
    }
}

/// A script, and a place in it.
pub type Place = (usize, usize);

/// What the code did since coverage was last taken.
#[derive(Debug, Default)]
pub struct Activity {
    /// Characters that had never run.
    pub gain: usize,
    /// How often blocks ran, those of libraries too. Unlike time, that is the same on every machine.
    pub work: u64,
    /// The functions that ran and branched, and how often.
    pub calls: Vec<(Place, u64)>,
    pub blocks: Vec<Place>,
    /// The scripts that are new.
    pub texts: Vec<Arc<Text>>,
}

#[derive(Clone, Debug)]
struct Covered {
    text: Arc<Text>,
    /// 1 for each UTF-16 unit that ran.
    ran: Vec<u8>,
    /// How often each function has run, by its start.
    calls: HashMap<usize, u64>,
    /// Those that were seen not to run, at some time.
    idle_functions: Vec<Range<usize>>,
}

/// Scripts go by their text, which is all that stays when a page is loaded again.
#[derive(Debug, Default)]
pub struct Coverage(Vec<Covered>);

/// What ran of the longest script. In a packed page that is the unpacked game, not its decoder.
#[derive(Clone, Debug)]
pub struct Account {
    pub script: String,
    /// In bytes, in order.
    pub unreached: Vec<Range<usize>>,
}

/// A function that never ran.
pub struct Idle<'a> {
    pub characters: usize,
    pub code: &'a str,
    pub start: Option<StackFrame>,
}

impl Coverage {
    pub fn add(&mut self, scripts: Vec<Script>) -> Activity {
        let mut activity = Activity::default();
        for script in scripts.into_iter().filter(|script| script.url != OWN_URL) {
            let blocks = || script.functions.iter().flat_map(|function| &function.ranges);
            activity.work += blocks().map(|block| block.count).sum::<u64>();
            let Some(text) = &script.text else { continue };
            let known = self.0.len();
            let index = self.index_of(text);
            activity.texts.extend((index == known).then(|| text.clone()));
            let covered = &mut self.0[index];
            for stretch in script.stretches() {
                let units = covered.ran.get_mut(stretch).unwrap_or_default();
                if units.contains(&0) {
                    activity.gain += units.iter().filter(|&&ran| ran == 0).count();
                    units.fill(1);
                }
            }
            for function in &script.functions {
                let [whole, inner @ ..] = &function.ranges[..] else { continue };
                if whole.count == 0 {
                    covered.note_idle(whole.start_offset..whole.end_offset);
                    continue;
                }
                let calls = covered.calls.entry(whole.start_offset).or_default();
                if !inner.is_empty() {
                    activity.calls.push(((index, whole.start_offset), whole.count));
                }
                if !inner.is_empty() || *calls < SURELY_INTERPRETED_CALLS {
                    let ran = function.ranges.iter().filter(|block| block.count > 0);
                    activity.blocks.extend(ran.map(|block| (index, block.start_offset)));
                }
                *calls += whole.count;
            }
        }
        activity
    }

    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.0 {
            let index = self.index_of(&theirs.text);
            let ours = &mut self.0[index];
            ours.ran.iter_mut().zip(&theirs.ran).for_each(|(ours, theirs)| *ours |= theirs);
            theirs.idle_functions.iter().for_each(|function| ours.note_idle(function.clone()));
        }
    }

    fn index_of(&mut self, text: &Arc<Text>) -> usize {
        self.0.iter().position(|known| known.text.code == text.code).unwrap_or_else(|| {
            let ran = vec![0; text.code.encode_utf16().count()];
            self.0.push(Covered { text: text.clone(), ran, calls: HashMap::new(), idle_functions: Vec::new() });
            self.0.len() - 1
        })
    }

    /// Characters of all scripts that have not run; `None` in a browser that does not tell.
    pub fn left(&self) -> Option<usize> {
        self.0.iter().map(|covered| covered.ran.iter().filter(|&&ran| ran == 0).count()).reduce(|a, b| a + b)
    }

    /// 1 for each UTF-16 unit that ran, of the script that was the `index`th to be new.
    pub fn ran(&self, index: usize) -> &[u8] {
        &self.0[index].ran
    }

    fn longest(&self) -> Option<&Covered> {
        self.0.iter().max_by_key(|covered| covered.ran.len())
    }

    /// Of the longest script.
    pub fn percent(&self) -> Option<usize> {
        let ran = &self.longest()?.ran;
        (ran.iter().filter(|&&ran| ran == 1).count() * 100).checked_div(ran.len())
    }

    pub fn account(&self) -> Option<Account> {
        let covered = self.longest()?;
        let (bytes, mut unreached, mut start) = (covered.byte_offsets(), Vec::new(), 0);
        for stretch in covered.ran.chunk_by(|a, b| a == b) {
            unreached.extend((stretch[0] == 0).then(|| bytes[start]..bytes[start + stretch.len()]));
            start += stretch.len();
        }
        Some(Account { script: covered.text.code.clone(), unreached })
    }

    /// The largest of the longest script, without those inside them.
    pub fn idle_functions(&self, most: usize) -> Vec<Idle<'_>> {
        let Some(covered) = self.longest() else { return Vec::new() };
        let mut idle = covered.idle_functions.clone();
        idle.retain(|function| covered.ran.get(function.clone()).is_some_and(|units| !units.contains(&1)));
        idle.dedup_by(|inner, outer| inner.end <= outer.end);
        idle.sort_by_key(|function| Reverse(function.len()));
        let (bytes, Text { code, start }) = (covered.byte_offsets(), covered.text.as_ref());
        let describe = |function: &Range<usize>| {
            let before = &code[..bytes[function.start]];
            let (lines, in_line) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap_or_default());
            let start = start.as_ref().map(|start| StackFrame {
                url: start.url.clone(),
                line: start.line + lines,
                column: in_line.encode_utf16().count() + if lines == 0 { start.column } else { 1 },
            });
            Idle { characters: function.len(), code: &code[before.len()..bytes[function.end]], start }
        };
        idle.iter().take(most).map(describe).collect()
    }
}

impl Covered {
    fn note_idle(&mut self, function: Range<usize>) {
        if let Err(index) = self.idle_functions.binary_search_by_key(&function.start, |known| known.start) {
            self.idle_functions.insert(index, function);
        }
    }

    /// Of each UTF-16 unit, and of the end.
    fn byte_offsets(&self) -> Vec<usize> {
        let code = &self.text.code;
        let units = code.char_indices().flat_map(|(offset, sign)| std::iter::repeat_n(offset, sign.len_utf16()));
        units.chain([code.len()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_whose_count_has_wrapped_around_ran() {
        let ranges = serde_json::json!([{ "startOffset": 0, "endOffset": 9, "count": -5 }]);
        let script = serde_json::json!({ "scriptId": "1", "url": "", "functions": [{ "ranges": ranges }] });
        assert_eq!(serde_json::from_value::<Script>(script).unwrap().stretches().into_iter().flatten().count(), 9);
    }
}
