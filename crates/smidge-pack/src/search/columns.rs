//! A text laid out for the [mixer](super::mixer): which context each character has, and its bits by their tree node.

use std::cmp::Reverse;

use crate::context::{Context, Link, Step, Value};
use crate::history::History;
use crate::text::Text;

/// The mixer works on this many independent bits at once, since each must wait for the one before it.
pub const STREAMS: usize = 4;

/// The values that one context takes, numbered from 1. Most are met only once, and those are all 0.
pub struct Column {
    pub numbers: Vec<u32>,
    pub count: u32,
}

/// The records of a text, one list for each field. Item `n` is the record ahead of character `n`.
pub struct Records {
    values: [Vec<i32>; Value::ALL.len()],
    /// A missing link leads to its own record.
    links: [Vec<u32>; Link::ALL.len()],
    units: Vec<u16>,
}

impl Records {
    pub fn new(text: &Text) -> Self {
        let length = text.units.len();
        let mut values = std::array::from_fn(|_| vec![0; length]);
        let mut links = std::array::from_fn(|_| vec![0; length]);
        let mut history = History::new(text);
        for (place, &unit) in (1..length).zip(&text.units) {
            let record = history.advance(unit.into(), place as u32 - 1);
            for (list, value) in values.iter_mut().zip(record.values) {
                list[place] = value;
            }
            for (list, link) in links.iter_mut().zip(record.links) {
                list[place] = if link == 0 { place as u32 } else { link };
            }
        }
        Self { values, links, units: text.units.clone() }
    }

    pub fn column(&self, context: &Context) -> Column {
        let recall = context.recall();
        let mut hashes = self.hashes(&context.0[recall.map_or(0, |(at, _)| at + 1)..]);
        if let Some((at, kind)) = recall {
            let keys = numbered(&self.hashes(&context.0[..at]));
            let mut followers = vec![0; keys.count as usize + 1];
            for ((hash, &key), &unit) in hashes.iter_mut().zip(&keys.numbers).zip(&self.units) {
                let earlier = followers[key as usize];
                *hash = scramble(*hash, earlier);
                followers[key as usize] = kind.after(earlier, unit.into());
                followers[0] = 0;
            }
        }
        numbered(&hashes)
    }

    /// The hash of a path from each record. Working from its last step back, each step is one pass in order.
    fn hashes(&self, steps: &[Step]) -> Vec<u32> {
        let mut hashes = vec![1; self.units.len()];
        for step in steps.iter().rev() {
            let Step::Read(value, link) = *step else { continue };
            let values = &self.values[value as usize];
            let Some(link) = link else {
                hashes.iter_mut().zip(values).for_each(|(hash, &value)| *hash = scramble(*hash, value as u32));
                continue;
            };
            // Links lead backwards, so going from the end reads only hashes that this pass has yet to change.
            for (place, (&value, &linked)) in values.iter().zip(&self.links[link as usize]).enumerate().rev() {
                hashes[place] = scramble(hashes[linked as usize], value as u32);
            }
        }
        hashes
    }
}

fn scramble(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(15) ^ value).wrapping_mul(0x9e37_79b1)
}

fn numbered(hashes: &[u32]) -> Column {
    const NOWHERE: u32 = u32::MAX;
    let width = (2 * hashes.len() + 2).next_power_of_two().ilog2();
    let mut first_places = vec![NOWHERE; 1 << width];
    let (mut numbers, mut count) = (vec![0; hashes.len()], 0);
    for (place, &hash) in hashes.iter().enumerate() {
        let mut slot = (hash >> (32 - width)) as usize;
        loop {
            let first = first_places[slot];
            if first == NOWHERE {
                first_places[slot] = place as u32;
                break;
            }
            if hashes[first as usize] == hash {
                // Written without a branch, which the processor could not foresee.
                let is_second = u32::from(numbers[first as usize] == 0);
                count += is_second;
                numbers[first as usize] |= count * is_second;
                numbers[place] = numbers[first as usize];
                break;
            }
            slot = (slot + 1) & ((1 << width) - 1);
        }
    }
    Column { numbers, count }
}

/// One bit of each stream.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The character that it belongs to. Filler has the place after the last.
    pub places: [u32; STREAMS],
    /// The number of its node in the alphabet's tree, from 1; negative if the bit is a 0.
    pub nodes: [f32; STREAMS],
}

/// The bits of a text: all of one tree node in the text's order, then all of the next.
pub struct Schedule {
    pub turns: Vec<Turn>,
    /// How many bits only make the streams equally long.
    pub filler: usize,
}

impl Schedule {
    pub fn new(text: &Text, offset: u16) -> Self {
        let alphabet = text.alphabet(offset);
        // Each character's bits that are still to come stand at the top of a word, ahead of a closing 1.
        let start = |&unit: &u16| (alphabet.leaf(unit) << 1 | 1) << alphabet.leaf(unit).leading_zeros();
        let mut nodes: Vec<Vec<(u32, u32)>> = vec![(0..).zip(text.units.iter().map(start)).collect()];
        let mut next = 0;
        while let Some(visits) = nodes.get(next) {
            let children = [0, 1].map(|bit| {
                let passing = visits.iter().filter(|&&(_, bits)| bits >> 31 == bit && bits << 2 != 0);
                passing.map(|&(place, bits)| (place, bits << 1)).collect::<Vec<_>>()
            });
            nodes.extend(children.into_iter().filter(|visits| !visits.is_empty()));
            next += 1;
        }

        nodes.sort_by_key(|visits| Reverse(visits.len()));
        let mut streams: [(usize, Vec<usize>); STREAMS] = Default::default();
        for (node, visits) in nodes.iter().enumerate() {
            let (length, own) = streams.iter_mut().min_by_key(|(length, _)| *length).expect("there are streams");
            *length += visits.len();
            own.push(node);
        }
        let longest = streams.iter().map(|(length, _)| *length).max().unwrap_or(0);
        let mut turns = vec![Turn { places: [text.units.len() as u32; STREAMS], nodes: [1.0; STREAMS] }; longest];
        for (stream, (_, own)) in streams.iter_mut().enumerate() {
            // So the first turns have nodes of every depth, and foretell the rest.
            if stream % 2 == 1 {
                own.reverse();
            }
            let mut free = turns.iter_mut();
            for &node in own.iter() {
                for (&(place, bits), turn) in nodes[node].iter().zip(&mut free) {
                    turn.places[stream] = place;
                    turn.nodes[stream] = ((node as i32 + 1) * (2 * (bits >> 31) as i32 - 1)) as f32;
                }
            }
        }
        Self { turns, filler: streams.iter().map(|(length, _)| longest - length).sum() }
    }
}
