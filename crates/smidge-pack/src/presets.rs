//! Plans to start from, and contexts worth a try. `examples/fit.rs` made them from 28 js13k games, none of which is
//! in the benchmark.

use std::sync::LazyLock;

use crate::context::Context;
use crate::plan::{Plan, Rates};

fn contexts(written: &str) -> Vec<Context> {
    written.split(',').map(|context| context.parse().expect("the presets are well formed")).collect()
}

fn full() -> Plan {
    Plan {
        contexts: contexts(
            "cC cC cC cC ? b, sT, o kG kG, q, tT ? cC sT, cC cC, cC cC cC, cC cC cC cC cC, kG kG o sG sT, w, yG sT tW, tT sG sG yG tT, kG yG yT ? cC, mB tT, o yT mB tT, o, w mB tW tT, tT q, sG sT sT sT sT sT sT sT, cC cC ? sG sG, tT ? q",
        ),
        selectors: 4,
        names: String::new(),
        rates: Rates {
            offset: 64,
            base: 14,
            curve: 14,
            first_step: 96,
            step: 8,
            surprise: 2,
            bias_divisor: 5,
            damped: 1,
            weight_divisor: 80,
            first_weight: 6,
        },
    }
}

/// The plans that may be best for a text of this many units.
pub fn for_length(_units: usize) -> Vec<Plan> {
    let mut plan = full();
    plan.contexts = contexts(
        "cC cC cC cC ? b, sG, o sG sG, q, tT ? cC sG, cC cC, cC cC cC, cC cC cC cC cC, kG kG o sG sG, w, yG sG tW, tT sG sG yG tT, kG yG yG ? cC, mB tT, o yG mB tT, o, w mB tW tT, tT q, sG sG sG sG sG sG sG sG, cC cC ? sG sG, tT ? q, tT tT tT",
    );
    vec![plan]
}

pub static POOL: LazyLock<Vec<Context>> = LazyLock::new(|| full().contexts);

/// A plan whose decoder needs little memory for any text: its one selector has no more nodes than the alphabet.
pub fn frugal() -> Plan {
    Plan { contexts: contexts(", cC, cC cC, cC cC cC, cC cC cC cC cC"), selectors: 1, ..full() }
}

impl Default for Plan {
    /// The plan for a typical game.
    fn default() -> Self {
        for_length(40000).remove(0)
    }
}
