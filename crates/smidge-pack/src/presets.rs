//! Plans to start from, and contexts worth a try. They were found on 28 js13k games, none of which is in the
//! benchmark; `examples/fit.rs` runs that search.

use std::sync::LazyLock;

use crate::context::Context;
use crate::plan::{Plan, Rates};

fn contexts(written: &str) -> Vec<Context> {
    written.split(',').map(|context| context.parse().expect("the presets are well formed")).collect()
}

fn full() -> Plan {
    Plan {
        contexts: contexts(
            "cC cC cC cC ? kG kG, kG, o sG sG, q, tT ? cC sG yG tT, cC cC, cC cC cC, cC cC cC cC cC, \
             kG kG o sG kG, w, yG sG yG w, cC yG sG sG yG tT, q yG o yG ? cC, mB tT, q yG mB tT, q o, \
             cC w mB tT yG cC w, tT q, sG sG sG sG sG sG sG sG, cC w ? sG w, q o tT ? q, yG cC w",
        ),
        selectors: 4,
        names: String::new(),
        rates: Rates {
            offset: 64,
            base: 14,
            curve: 14,
            first_step: 95,
            step: 7,
            surprise: 3,
            bias_divisor: 5,
            damped: 1,
            weight_divisor: 43,
            first_weight: 9,
        },
    }
}

/// Its decoder is shorter by more than a small text gains from the full model.
fn lean() -> Plan {
    Plan {
        contexts: contexts(
            "sT, sT sT, , cC, cC cC, cC cC cC, cC tT, tT sT tT tT, sT sT sT sT sT sT, cC cC cC cC cC, sT tT tT, \
             w, tT sT sT tT cC tT",
        ),
        selectors: 1,
        names: String::new(),
        rates: Rates {
            offset: 64,
            base: 24,
            curve: 14,
            first_step: 95,
            step: 20,
            surprise: 0,
            bias_divisor: 21,
            damped: 0,
            weight_divisor: 27,
            first_weight: 20,
        },
    }
}

/// The plans that may be best for a text of this many units.
pub fn for_length(units: usize) -> Vec<Plan> {
    if units < 24_000 { vec![lean(), full()] } else { vec![full()] }
}

impl Default for Plan {
    /// The plan for a typical game.
    fn default() -> Self {
        full()
    }
}

pub static POOL: LazyLock<Vec<Context>> = LazyLock::new(|| {
    let others = contexts(
        "cC cC cC cC ? kG, o q sG sG, tT ? cC sG tT, kG kG o sG yG, tT sG sG yG tT tT, q tT o ? q, \
             cC cC cC ? kG q kG, cC cC cC cC, cC cC kG cC cC cC cC, yG o yG ? cC, cC yG sG yG w, o, yG o yG w, \
             sG sG sG sG sG sG, tT ? kG q, yG w, w q, cC cC cC cC ? s bC, r o kC kG, tT n ? cC sG, \
             cC _C cC cC cC, cC _C cC cC, kG kG o sG sG, zG s _W tT, tG sG sG yG bC tT, kG yG yG ? cC, q mB tT, \
             o yG _B tT, n r o, t m yG n mB tW tT, tG w q, p cC tW ? q sG yG, tT r ? q, bC w, yG s _W tT, w tW, \
             w tW tW, w tW tW tW, w tW ? w, _C cC, _C cC cC, tT _T tT, n q, cC cC cC cC cC cC cC cC, \
             cC cC cC cC cC cC cC ? q, tT tT tT ? sG, tT tT tT tT tT tT, mB, mB mB, w mB tT, bC bC bC, \
             sG sG sG sG, yG yG yG, yG yG yG yG yG, w yG yG yG, r",
    );
    [full().contexts, lean().contexts, others].concat()
});
