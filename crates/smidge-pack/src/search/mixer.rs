//! The model's mixer in floats, run over a sample's columns: the inner loop of the search.

use std::cell::RefCell;

use super::sample::{Column, Point};
use super::simd::{Kernel, Lanes, WIDTH};
use crate::plan::{MAX_CONTEXTS, MAX_SELECTORS, Rates, hundredths, tenths};

const VECTORS: usize = MAX_CONTEXTS.div_ceil(WIDTH);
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

/// Within 1e-4, and the same on every machine.
#[inline(always)]
fn exp2(power: f32) -> f32 {
    let power = power.clamp(-20.0, 20.0) + 127.0;
    let whole = power as i32;
    let part = power - whole as f32;
    f32::from_bits((whole as u32) << 23) * ((1.0 + part * 0.695_837) + part * part * (0.225_157 + part * 0.079_006))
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
        slots.clear();
        slots.resize(starts[columns.len()], [0.0; 2]);
        sets.clear();
        sets.resize(starts[selectors], [[hundredths(rates.first_weight) as f32; WIDTH]; VECTORS]);
        let lanes: Vec<_> =
            columns.iter().zip(starts).map(|(column, start)| (column.entries.as_slice(), start)).collect();
        let log2_base = libm::log2(tenths(rates.base)) as f32;
        let weight_rate = 1.0 / f32::from(rates.weight_divisor);
        let bias_divisor = L::splat(if rates.bias_divisor == 0 { f32::INFINITY } else { rates.bias_divisor.into() });

        let (mut opinions, mut biases, mut energies) = (Row::default(), Row::default(), Row::default());
        let (mut new_biases, mut new_energies) = (Row::default(), Row::default());
        let mut places = [0; VECTORS * WIDTH];
        let (mut costs, mut spent) = ([0.0; CHECKPOINTS], 0.0);
        for (checkpoint, cost) in costs.iter_mut().enumerate() {
            let span = points.len() * checkpoint / CHECKPOINTS..points.len() * (checkpoint + 1) / CHECKPOINTS;
            let mut nats = 0.0;
            for (index, point) in span.clone().zip(&points[span]) {
                for (lane, &(entries, start)) in lanes.iter().enumerate().take(MAX_CONTEXTS) {
                    let entry = entries[index];
                    places[lane] = start + entry.slot as usize;
                    opinions.as_flattened_mut()[lane] = entry.opinion;
                    [biases.as_flattened_mut()[lane], energies.as_flattened_mut()[lane]] = slots[places[lane]];
                }
                let selected = &places[..selectors.min(MAX_SELECTORS)];
                let mut sum = L::splat(0.0);
                for vector in 0..VECTORS {
                    let mut weights = L::splat(0.0);
                    for &set in selected {
                        weights = weights.add(L::load(&sets[set][vector]));
                    }
                    sum = sum.add(weights.mul(L::load(&opinions[vector])).add(L::load(&biases[vector])));
                }

                let sign = point.bit * 2.0 - 1.0;
                let odds_against = exp2(-sign * sum.sum() * log2_base);
                nats += point.weight * ln_1p(odds_against);
                let miss = odds_against / (1.0 + odds_against);
                let error = sign * (miss * point.weight).min(1.0);

                let energy = L::splat(miss * error.abs() * f32::from(rates.damped));
                for vector in 0..VECTORS {
                    let change = L::load(&opinions[vector]).mul(L::splat(error * weight_rate));
                    for &set in selected {
                        sets[set][vector] = L::load(&sets[set][vector]).add(change).values();
                    }
                    let energy = L::load(&energies[vector]).add(energy);
                    new_energies[vector] = energy.values();
                    new_biases[vector] =
                        L::load(&biases[vector]).add(L::splat(error).div(energy.add(bias_divisor))).values();
                }
                for (lane, &place) in places.iter().enumerate().take(lanes.len()) {
                    slots[place] = [new_biases.as_flattened()[lane], new_energies.as_flattened()[lane]];
                }
            }
            spent += nats * std::f32::consts::LOG2_E;
            *cost = spent;
            if spent > limits[checkpoint] {
                return None;
            }
        }
        Some(costs)
    }
}

/// `ln(1 + value)` within 2e-4, and the same on every machine.
#[inline(always)]
fn ln_1p(value: f32) -> f32 {
    let bits = (1.0 + value).to_bits();
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    ((bits >> 23) - 127) as f32 * std::f32::consts::LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.43))
}
