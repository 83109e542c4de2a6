//! Chooses between literals, copies and raw runs, as a shortest path through the code.
//!
//! A literal's cost depends on the literals before it, so the cheapest way to a position need not lead to the cheapest
//! whole. Each position therefore keeps several ways that leave the move-to-front list in different orders.

use std::rc::Rc;

use super::matches::{Match, WINDOWS};
use super::{Recency, SHORTEST_COPY, extra_bits};

/// Costs are counted in quarters of a bit.
const BIT: usize = 4;
/// A literal from far down the list makes later ones cheaper. The search runs once with each guess at how much.
pub const LITERAL_REBATES: [usize; 3] = [0, 2, 5];
/// A raw run's prefix and its closing zero.
const RAW_RUN_BITS: usize = 21;
/// A copy longer than this is cut only near its end, or long repeats would take quadratic time.
const FREELY_CUT: usize = 38;
/// Two groups of a length.
const NEAR_THE_END: usize = 14;

#[derive(Clone, Copy)]
pub enum Step {
    Literal,
    Copy { distance: usize, length: usize },
    Raw { length: usize },
}

impl Step {
    pub fn length(self) -> usize {
        match self {
            Self::Literal => 1,
            Self::Copy { length, .. } | Self::Raw { length } => length,
        }
    }
}

/// A way to reach a position.
#[derive(Clone)]
struct Way {
    cost: usize,
    recency: Rc<Recency>,
    step: Step,
    /// Where in the trail the step before it is.
    previous: usize,
}

/// The cheapest ways to one position, in order, no two with the same list.
#[derive(Clone, Default)]
struct Rivals(Vec<Way>);

impl Rivals {
    fn admits(&self, cost: usize, breadth: usize) -> bool {
        self.0.len() < breadth || cost < self.0[breadth - 1].cost
    }

    fn add(&mut self, way: Way, breadth: usize) {
        if let Some(twin) = self.0.iter().position(|rival| rival.recency == way.recency) {
            if self.0[twin].cost <= way.cost {
                return;
            }
            self.0.remove(twin);
        }
        self.0.insert(self.0.partition_point(|rival| rival.cost <= way.cost), way);
        self.0.truncate(breadth);
    }
}

pub fn parse(code: &[u8], matches: &[[Match; 3]], breadth: usize, rebate: usize) -> Vec<Step> {
    let breadth = breadth.max(1);
    let mut rivals = vec![Rivals::default(); code.len() + 1];
    rivals[0].add(Way { cost: 0, recency: Rc::new(Recency::new()), step: Step::Literal, previous: 0 }, breadth);
    let mut trail: Vec<(Step, usize)> = Vec::new();
    let mut open_run: Option<Way> = None;

    for (position, &byte) in code.iter().enumerate() {
        let ways = std::mem::take(&mut rivals[position]).0;
        let first = trail.len();
        trail.extend(ways.iter().map(|way| (way.step, way.previous)));

        for (previous, way) in (first..).zip(&ways) {
            let place = way.recency.place_of(byte);
            let extra = extra_bits(place);
            let cost = way.cost + (6 + 2 * extra) * BIT - extra.min(1) * rebate;
            if rivals[position + 1].admits(cost, breadth) {
                let mut recency = Recency::clone(&way.recency);
                recency.move_to_front(place);
                let way = Way { cost, recency: Rc::new(recency), step: Step::Literal, previous };
                rivals[position + 1].add(way, breadth);
            }
        }

        let mut shortest = SHORTEST_COPY;
        for (Match { distance, length: longest }, (_, bits)) in matches[position].into_iter().zip(WINDOWS) {
            let near_the_end = longest.saturating_sub(NEAR_THE_END).max(FREELY_CUT + 1).max(shortest);
            for length in (shortest..=longest.min(FREELY_CUT)).chain(near_the_end..=longest) {
                let price = (bits + 3 * (1 + (length - SHORTEST_COPY) / 7)) * BIT;
                let (there, step) = (&mut rivals[position + length], Step::Copy { distance, length });
                for (previous, way) in (first..).zip(&ways) {
                    if !there.admits(way.cost + price, breadth) {
                        break;
                    }
                    there.add(Way { cost: way.cost + price, recency: way.recency.clone(), step, previous }, breadth);
                }
            }
            shortest = shortest.max(longest + 1);
        }

        let cost = ways[0].cost + RAW_RUN_BITS * BIT;
        let new_run = || Way { cost, recency: ways[0].recency.clone(), step: Step::Raw { length: 0 }, previous: first };
        let run = open_run.take().filter(|run| run.cost <= cost).unwrap_or_else(new_run);
        if byte != 0 {
            let run = Way { cost: run.cost + 8 * BIT, step: Step::Raw { length: run.step.length() + 1 }, ..run };
            rivals[position + 1].add(run.clone(), breadth);
            open_run = Some(run);
        }
    }

    let best = &rivals[code.len()].0[0];
    let backwards = std::iter::successors(Some((best.step, best.previous)), |&(_, at)| (at > 0).then(|| trail[at]));
    let mut steps: Vec<Step> = backwards.map(|(step, _)| step).take(code.len()).collect();
    steps.reverse();
    steps
}
