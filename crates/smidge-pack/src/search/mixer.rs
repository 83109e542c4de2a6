//! The model in floats, for a text that is known beforehand: what the coder would spend, in a fraction of its time.
//!
//! Nothing that the model learns at one node of the alphabet's tree is used at another. So the bits are taken node by
//! node. A context's number is then an index into one small table, which each node uses afresh, and no tree is built.
//! The result differs from the coder's by rounding, and by the few contexts whose hashes collide in the decoder.

use std::cell::RefCell;

use super::columns::{Column, STREAMS, Schedule, Turn};
use super::simd::{Kernel, Lanes, Quad, WIDTH};
use crate::approximate::{exp2, ln_1p};
use crate::plan::{MAX_CONTEXTS, MAX_SELECTORS, Plan, hundredths, tenths};
use crate::prefetch::prefetch;

const VECTORS: usize = MAX_CONTEXTS.div_ceil(WIDTH);
pub const CHECKPOINTS: usize = 16;
/// A turn's rows are asked for this many turns before it.
const FORESIGHT: usize = 8;

/// Something for each context.
type Row<T> = [[T; WIDTH]; VECTORS];
/// The bits spent by each checkpoint.
pub type Costs = [f64; CHECKPOINTS];
pub const NO_LIMITS: Costs = [f64::INFINITY; CHECKPOINTS];

/// What one stream has learnt. Slot 0 stands for every context that is met only once, and for lanes with none.
#[derive(Default)]
struct Learnt {
    /// A lean, a bias, an energy, and the tree node that they are of. At any other node they count as zero.
    slots: Vec<Quad>,
    /// For the slots of the selectors.
    weights: Vec<Weights>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Weights(Row<f32>);

#[derive(Default)]
struct Memory {
    /// Each character's slots.
    rows: Vec<Row<u32>>,
    streams: [Learnt; STREAMS],
}

thread_local! {
    /// Fresh memory would cost as much as the run.
    static MEMORY: RefCell<Memory> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Mixer<'a> {
    pub plan: &'a Plan,
    /// One for each of the plan's contexts.
    pub columns: &'a [&'a Column],
    pub schedule: &'a Schedule,
    /// The run gives up at the first checkpoint where it has spent more than this.
    pub limits: &'a Costs,
}

impl Kernel for Mixer<'_> {
    type Output = Option<Costs>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Costs> {
        let mut memory = MEMORY.take();
        self.prepare(&mut memory);
        let costs = self.run_in::<L>(&mut memory);
        MEMORY.set(memory);
        costs
    }
}

impl Mixer<'_> {
    fn prepare(self, Memory { rows, streams }: &mut Memory) {
        /// Rows are filled this many at a time, which stay in the processor's cache.
        const TILE: usize = 128;
        let mut starts = vec![0];
        self.columns.iter().for_each(|column| starts.push(starts[starts.len() - 1] + column.count));
        rows.clear();
        rows.resize(self.columns[0].numbers.len() + 1, Row::default());
        for (tile, rows) in rows.chunks_mut(TILE).enumerate() {
            for (lane, (column, start)) in self.columns.iter().zip(&starts).enumerate().take(MAX_CONTEXTS) {
                for (row, &number) in rows.iter_mut().zip(&column.numbers[tile * TILE..]) {
                    row.as_flattened_mut()[lane] = (start + number) * u32::from(number != 0);
                }
            }
        }
        for Learnt { slots, weights } in streams {
            slots.clear();
            slots.resize(starts[self.columns.len()] as usize + 1, Quad::default());
            weights.resize(starts[self.plan.selectors] as usize + 1, Weights::default());
        }
    }

    #[inline(always)]
    fn run_in<L: Lanes>(self, memory: &mut Memory) -> Option<Costs> {
        let (constants, turns) = (Constants::new(self.plan), &self.schedule.turns);
        let (mut costs, mut nats) = ([0.0; CHECKPOINTS], [0.0; STREAMS]);
        for (checkpoint, cost) in costs.iter_mut().enumerate() {
            for at in turns.len() * checkpoint / CHECKPOINTS..turns.len() * (checkpoint + 1) / CHECKPOINTS {
                for place in turns.get(at + FORESIGHT).map_or([0; STREAMS], |turn| turn.places) {
                    prefetch(&memory.rows, place);
                }
                let spent = constants.mix::<L>(&turns[at], memory);
                for stream in 0..STREAMS {
                    nats[stream] += f64::from(spent[stream]);
                }
            }
            // Nothing is known of a filler bit, so it costs exactly one.
            *cost = nats.iter().sum::<f64>() / f64::from(std::f32::consts::LN_2) - self.schedule.filler as f64;
            if *cost > self.limits[checkpoint] {
                return None;
            }
        }
        Some(costs)
    }
}

/// The plan's rates. One that the plan leaves out has a value that makes no difference.
struct Constants {
    selectors: usize,
    first_weights: Weights,
    log2_base: f32,
    curve: f32,
    first_step: f32,
    step: f32,
    surprise_rate: f32,
    weight_rate: f32,
    bias_divisor: f32,
    damped: f32,
}

/// What the contexts of one bit say of it.
#[derive(Clone, Copy)]
struct Evidence<L> {
    leans: L,
    biases: L,
    energies: L,
    opinions: L,
}

impl Constants {
    fn new(Plan { selectors, rates, .. }: &Plan) -> Self {
        let or_infinity = |divisor: u16| if divisor == 0 { f32::INFINITY } else { divisor.into() };
        Self {
            selectors: *selectors,
            first_weights: Weights([[hundredths(rates.first_weight) as f32; WIDTH]; VECTORS]),
            log2_base: libm::log2(tenths(rates.base)) as f32,
            curve: tenths(rates.curve) as f32,
            first_step: hundredths(rates.first_step) as f32,
            step: hundredths(rates.step) as f32,
            surprise_rate: 1.0 / or_infinity(rates.surprise),
            weight_rate: 1.0 / f32::from(rates.weight_divisor),
            bias_divisor: or_infinity(rates.bias_divisor),
            damped: rates.damped.into(),
        }
    }

    /// Predicts one bit of each stream, learns from them, and returns their costs in nats.
    ///
    /// It has no closures, which would be compiled without the processor's features.
    #[inline(always)]
    fn mix<L: Lanes>(&self, turn: &Turn, Memory { rows, streams }: &mut Memory) -> [f32; STREAMS] {
        let (zero, selectors) = (L::splat(0.0), self.selectors.min(MAX_SELECTORS));
        let mut evidence = [[Evidence { leans: zero, biases: zero, energies: zero, opinions: zero }; VECTORS]; STREAMS];
        let mut sums = [zero; STREAMS];
        for stream in 0..STREAMS {
            let (row, node) = (&rows[turn.places[stream] as usize], turn.nodes[stream].abs());
            let Learnt { slots, weights } = &mut streams[stream];
            let mut summed = [zero; VECTORS];
            for &slot in &row[0][..selectors] {
                let set = &mut weights[slot as usize];
                if slots[slot as usize][3] != node {
                    *set = self.first_weights;
                }
                for (sum, weights) in summed.iter_mut().zip(&set.0) {
                    *sum = sum.add(L::load(weights));
                }
            }
            let mut sum = zero;
            for vector in 0..VECTORS {
                let [leans, biases, energies, owners] = L::gather(slots, &row[vector]);
                let leans = owners.if_equal(L::splat(node), leans, zero);
                let biases = owners.if_equal(L::splat(node), biases, zero);
                let energies = owners.if_equal(L::splat(node), energies, zero);
                let opinions = leans.div(L::splat(self.curve).sub(leans.mul(leans)));
                sum = sum.add(summed[vector].mul(opinions).add(biases));
                evidence[stream][vector] = Evidence { leans, biases, energies, opinions };
            }
            sums[stream] = sum;
        }

        let (log_odds, mut misses, mut nats) = (L::sums(sums), [0.0; STREAMS], [0.0; STREAMS]);
        for stream in 0..STREAMS {
            let odds_against = exp2(-1f32.copysign(turn.nodes[stream]) * log_odds[stream] * self.log2_base);
            (misses[stream], nats[stream]) = (odds_against / (1.0 + odds_against), ln_1p(odds_against));
        }

        for stream in 0..STREAMS {
            let (row, miss) = (&rows[turn.places[stream] as usize], misses[stream]);
            let (node, sign) = (turn.nodes[stream].abs(), 1f32.copysign(turn.nodes[stream]));
            let Learnt { slots, weights } = &mut streams[stream];
            let mut changes = [zero; VECTORS];
            for vector in 0..VECTORS {
                let Evidence { leans, biases, energies, opinions } = evidence[stream][vector];
                changes[vector] = opinions.mul(L::splat(sign * miss * self.weight_rate));
                let energies = energies.add(L::splat(miss * miss * self.damped));
                let biases = biases.add(L::splat(sign * miss).div(energies.add(L::splat(self.bias_divisor))));
                let later_step = L::splat(miss * self.surprise_rate + self.step);
                let steps = leans.if_equal(zero, L::splat(self.first_step), later_step);
                let leans = leans.add(L::splat(sign).sub(leans).mul(steps));
                L::scatter([leans, biases, energies, L::splat(node)], slots, &row[vector]);
            }
            slots[0] = Quad::default();
            for &slot in &row[0][..selectors] {
                let Weights(set) = &mut weights[slot as usize];
                for vector in 0..VECTORS {
                    set[vector] = L::load(&set[vector]).add(changes[vector]).values();
                }
            }
        }
        nats
    }
}

#[cfg(test)]
mod tests {
    use super::super::columns::Records;
    use super::super::simd::{Portable, dispatch};
    use super::*;
    use crate::coder::{self, Coding};
    use crate::presets;
    use crate::text::Text;

    #[test]
    fn simd_equals_portable_and_costs_what_the_coder_spends() {
        let text = Text::new(&format!("{}é😀\né", include_str!("mixer.rs")));
        for plan in presets::for_length(0) {
            let Ok(exact) = coder::encode(&text, &plan, Coding::USUAL) else { panic!("a short text fits") };
            let (records, schedule) = (Records::new(&text), &Schedule::new(&text, plan.rates.offset));
            let columns: Vec<_> = plan.contexts.iter().map(|context| records.column(context)).collect();
            let mixer = Mixer { plan: &plan, columns: &Vec::from_iter(&columns), schedule, limits: &NO_LIMITS };

            let costs = dispatch(mixer).unwrap();
            assert_eq!(costs, mixer.run::<Portable>().unwrap());
            let ratio = costs[CHECKPOINTS - 1] / exact.running_bits[text.units.len() - 1];
            assert!((0.998..1.002).contains(&ratio), "{ratio}");
        }
    }
}
