//! A cheap stand-in for the model: whole characters in place of bits, and counts in place of a mixer.

use std::sync::LazyLock;

use crate::context::Context;
use crate::history::History;
use crate::text::Text;

/// Vaguest first. Each context's counts are blended with the guess of those before it.
static CONTEXTS: LazyLock<Vec<Context>> = LazyLock::new(|| {
    let written = std::env::var("EST").unwrap_or("sG, w sG, tT sG sG, cC cC cC, tT tT tT, tT tT tT tT tT tT".into());
    written.split(',').map(|context| context.parse().expect("the contexts are well formed")).collect()
});

#[derive(Clone, Copy, Default)]
struct Seen {
    times: f32,
    /// How many different characters have followed.
    kinds: f32,
}

/// A figure, in bits, for ranking variants of one text. It runs higher than the exact cost.
pub fn estimate(text: &str) -> f64 {
    let env = |name: &str, usual: f32| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (discount, prior) = (env("DISCOUNT", 0.85), env("PRIOR", 0.5));
    let text = Text::new(text);
    let mut history = History::new(text.quote);
    let table_bits = (text.units.len().max(1024) * 2).ilog2() + 3;
    let (mut contexts, mut counts) = (vec![Seen::default(); 1 << table_bits], vec![0u16; 2 << table_bits]);
    let mut bits = 0.0;
    let mut places = vec![(0, 0); CONTEXTS.len()];
    for &unit in &text.units {
        let mut chance = 1.0 / 96.0;
        for (lane, (context, place)) in CONTEXTS.iter().zip(&mut places).enumerate() {
            let hash = history
                .hash(history.newest(), context, (lane as u32 + 1) << 20, 0, |hash| hash)
                .wrapping_mul(0x9e37_79b1);
            let with_unit = (hash ^ u32::from(unit)).wrapping_mul(0x85eb_ca6b);
            *place = ((hash >> (32 - table_bits)) as usize, (with_unit >> (31 - table_bits)) as usize);
            let seen = contexts[place.0];
            let own = (f32::from(counts[place.1]).min(seen.times) - discount).max(0.0);
            chance = (own + (prior + discount * seen.kinds) * chance) / (seen.times + prior);
        }
        bits -= f64::from(libm::log2f(chance));
        // A vaguer context learns only what the sharper ones did not know.
        for &(context, count) in places.iter().rev() {
            let known = counts[count] > 0;
            counts[count] = counts[count].saturating_add(1);
            contexts[context].times += 1.0;
            contexts[context].kinds += f32::from(u8::from(!known));
            if known {
                break;
            }
        }
        history.push(unit.into());
    }
    bits
}
