//! A miniature of the model: four contexts, one weight set at a time, no biases, and floats.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::approximate::{exp2, ln_1p};
use crate::context::Context;
use crate::history::History;
use crate::text::{self, Text};

const LANES: usize = 4;
const WEIGHT_GROUPS: usize = 61;

/// The first selects the weights.
static CONTEXTS: LazyLock<[Context; LANES]> = LazyLock::new(|| {
    ["kG", "w", "cC cC cC", "tT sG sG yG tT"].map(|context| context.parse().expect("the contexts are well formed"))
});

/// A figure, in bits, for ranking variants of one text. It runs higher than the exact cost.
pub fn estimate(text: &str) -> f64 {
    let text = Text::new(text);
    let alphabet = text.alphabet(64);
    let mut history = History::new(text.quote);
    // The leans of four levels of a tree share a bucket, which is one line of the processor's cache.
    let mut buckets: Vec<[f32; 16]> = Vec::with_capacity(3 * text.units.len());
    let mut index = FxHashMap::with_capacity_and_hasher(3 * text.units.len(), Default::default());
    let mut weight_sets = vec![[0.35; LANES]; WEIGHT_GROUPS * 256];
    let mut nats = 0.0;
    for &unit in &text.units {
        let hashes: [u32; LANES] = std::array::from_fn(|lane| {
            history.hash(history.newest(), &CONTEXTS[lane], lane as u32 + 1, 0, |hash| hash)
        });
        let (mut places, mut prefix, mut slot) = ([0; LANES], 1u32, 16);
        for bit in text::bits(alphabet.leaf(unit)) {
            if slot >= 16 {
                slot = 1;
                places = hashes.map(|hash| {
                    *index.entry(hash ^ prefix.wrapping_mul(0x9e37_79b1)).or_insert_with(|| {
                        buckets.push([0.0; 16]);
                        buckets.len() as u32 - 1
                    })
                });
            }
            let leans = places.map(|place| buckets[place as usize][slot]);
            let opinions = leans.map(|lean| lean / (1.4 - lean * lean));
            let weights = &mut weight_sets[hashes[0] as usize % WEIGHT_GROUPS * 256 + prefix as usize % 256];
            let sign = f32::from(u8::from(bit)) * 2.0 - 1.0;
            let odds_against = exp2(-sign * (0..LANES).map(|lane| weights[lane] * opinions[lane]).sum::<f32>());
            let miss = odds_against / (1.0 + odds_against);
            nats += f64::from(ln_1p(odds_against));
            for lane in 0..LANES {
                weights[lane] += opinions[lane] * (sign * miss * 0.03);
                let step = [0.07 + miss * 0.3, 0.95][usize::from(leans[lane] == 0.0)];
                buckets[places[lane] as usize][slot] = leans[lane] + (sign - leans[lane]) * step;
            }
            (prefix, slot) = (2 * prefix + u32::from(bit), 2 * slot + usize::from(bit));
        }
        history.push(unit.into());
    }
    nats * std::f64::consts::LOG2_E
}
