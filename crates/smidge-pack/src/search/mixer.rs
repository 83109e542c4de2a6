//! The model's mixer in floats, run over a sample's columns: the inner loop of the search.

use std::cell::RefCell;

use super::sample::{Column, Point};
use super::simd::{Kernel, Lanes, WIDTH};
use crate::approximate::{exp2, ln_1p};
use crate::plan::{MAX_CONTEXTS, MAX_SELECTORS, Rates, hundredths, tenths};

const VECTORS: usize = MAX_CONTEXTS.div_ceil(WIDTH);
/// Columns are turned into rows this many points at a time: reading two dozen at once defeats the prefetcher.
const TILE: usize = 64;
pub const CHECKPOINTS: usize = 16;

type Row = [[f32; WIDTH]; VECTORS];
/// The bits spent by each checkpoint.
pub type Costs = [f32; CHECKPOINTS];

thread_local! {
    /// Each slot's bias and energy, and each selecting slot's weights. Fresh memory would cost more than the run.
    static SCRATCH: RefCell<(Vec<[f32; 2]>, Vec<Row>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

#[derive(Clone, Copy)]
pub struct Mixer<'a> {
    pub points: &'a [Point],
    pub columns: &'a [&'a Column],
    pub selectors: usize,
    pub rates: &'a Rates,
    /// The run gives up at the first checkpoint where it has spent more than this.
    pub limits: &'a Costs,
}

impl Kernel for Mixer<'_> {
    type Output = Option<Costs>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Costs> {
        let mut scratch = SCRATCH.take();
        let costs = self.run_in::<L>(&mut scratch.0, &mut scratch.1);
        SCRATCH.set(scratch);
        costs
    }
}

impl Mixer<'_> {
    #[inline(always)]
    fn run_in<L: Lanes>(self, slots: &mut Vec<[f32; 2]>, sets: &mut Vec<Row>) -> Option<Costs> {
        let Self { points, columns, selectors, rates, limits } = self;
        let mut starts = [0; MAX_CONTEXTS + 1];
        for (lane, column) in columns.iter().enumerate() {
            starts[lane + 1] = starts[lane] + column.slots;
        }
        let first_set = [[hundredths(rates.first_weight) as f32; WIDTH]; VECTORS];
        slots.clear();
        slots.resize(starts[columns.len()], [0.0; 2]);
        sets.clear();
        sets.resize(starts[selectors], first_set);
        let mut state = State {
            slots,
            sets,
            first_set,
            selectors,
            log2_base: libm::log2(tenths(rates.base)) as f32,
            weight_rate: 1.0 / f32::from(rates.weight_divisor),
            bias_divisor: if rates.bias_divisor == 0 { f32::INFINITY } else { rates.bias_divisor.into() },
            damped: rates.damped.into(),
        };

        let mut tile = [(Row::default(), [0; VECTORS * WIDTH]); TILE];
        let (mut costs, mut spent) = ([0.0; CHECKPOINTS], 0.0);
        for (checkpoint, cost) in costs.iter_mut().enumerate() {
            let end = points.len() * (checkpoint + 1) / CHECKPOINTS;
            for first in (points.len() * checkpoint / CHECKPOINTS..end).step_by(TILE) {
                let span = first..end.min(first + TILE);
                let mut touched = 0;
                for (lane, column) in columns.iter().enumerate().take(MAX_CONTEXTS) {
                    for (entry, (opinions, places)) in column.entries[span.clone()].iter().zip(&mut tile) {
                        opinions.as_flattened_mut()[lane] = entry.opinion;
                        places[lane] = (starts[lane] as u32 + entry.slot) * u32::from(entry.slot != 0);
                        touched |= state.slots[places[lane] as usize][0].to_bits();
                    }
                }
                // Those reads overlap, and leave the slots in the processor's cache.
                std::hint::black_box(touched);
                let mut nats = 0.0;
                for (&point, (opinions, places)) in points[span].iter().zip(&tile) {
                    nats += state.mix::<L>(point, opinions, places);
                }
                spent += nats * std::f32::consts::LOG2_E;
            }
            *cost = spent;
            if spent > limits[checkpoint] {
                return None;
            }
        }
        Some(costs)
    }
}

struct State<'a> {
    slots: &'a mut [[f32; 2]],
    sets: &'a mut [Row],
    first_set: Row,
    selectors: usize,
    log2_base: f32,
    weight_rate: f32,
    bias_divisor: f32,
    damped: f32,
}

impl State<'_> {
    /// Predicts one point, learns from it, and returns its cost in nats.
    #[inline(always)]
    fn mix<L: Lanes>(&mut self, point: Point, opinions: &Row, places: &[u32; VECTORS * WIDTH]) -> f32 {
        // Place 0 stands for every node that is met only once, and for lanes with no context.
        (self.slots[0], self.sets[0]) = ([0.0; 2], self.first_set);
        let slots = places.map(|place| self.slots[place as usize]);
        let field =
            |vector: usize, field: usize| L::load(&std::array::from_fn(|lane| slots[vector * WIDTH + lane][field]));
        let selected = &places[..self.selectors.min(MAX_SELECTORS)];

        let mut weights = [L::splat(0.0); VECTORS];
        for &set in selected {
            for (sum, set) in weights.iter_mut().zip(&self.sets[set as usize]) {
                *sum = sum.add(L::load(set));
            }
        }
        let mut sum = L::splat(0.0);
        for vector in 0..VECTORS {
            sum = sum.add(weights[vector].mul(L::load(&opinions[vector])).add(field(vector, 0)));
        }

        let sign = point.bit * 2.0 - 1.0;
        let odds_against = exp2(-sign * sum.sum() * self.log2_base);
        let miss = odds_against / (1.0 + odds_against);
        let error = sign * (miss * point.weight).min(1.0);

        for &set in selected {
            for (set, opinions) in self.sets[set as usize].iter_mut().zip(opinions) {
                *set = L::load(set).add(L::load(opinions).mul(L::splat(error * self.weight_rate))).values();
            }
        }
        for vector in 0..VECTORS {
            let energies = field(vector, 1).add(L::splat(miss * error.abs() * self.damped));
            let biases = field(vector, 0).add(L::splat(error).div(energies.add(L::splat(self.bias_divisor))));
            let (biases, energies) = (biases.values(), energies.values());
            for lane in 0..WIDTH {
                self.slots[places[vector * WIDTH + lane] as usize] = [biases[lane], energies[lane]];
            }
        }
        point.weight * ln_1p(odds_against)
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::Sample;
    use super::super::simd::{Portable, dispatch};
    use super::*;
    use crate::coder::{self, Coding};
    use crate::plan::Plan;
    use crate::random::Random;
    use crate::text::Text;

    #[test]
    fn simd_equals_portable_and_a_full_sample_costs_what_the_coder_spends() {
        let (text, plan) = (Text::new(include_str!("mixer.rs")), Plan::default());
        let Ok(exact) = coder::encode(&text, &plan, Coding::USUAL) else { panic!("a short text fits") };
        let sample = Sample::new(&text, plan.rates, &exact.errors, 1e-12, &mut Random::new(0));
        let columns: Vec<_> = plan.contexts.iter().map(|context| sample.column(context)).collect();
        let columns: Vec<_> = columns.iter().collect();
        let limits = &[f32::INFINITY; CHECKPOINTS];
        let mixer =
            Mixer { points: &sample.points, columns: &columns, selectors: plan.selectors, rates: &plan.rates, limits };

        let costs = dispatch(mixer).unwrap();
        assert_eq!(costs, mixer.run::<Portable>().unwrap());
        let ratio = f64::from(costs[CHECKPOINTS - 1]) / exact.bits();
        assert!((0.998..1.002).contains(&ratio), "{ratio}");
    }
}
