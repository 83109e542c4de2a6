//! Plans to start from, and contexts worth a try. They were found on js13k games, none of which is in the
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
            "cC w ? sG w, kG, o sG sG, q, tT ? cC sG f yG tT, cC cC, cC cC cC, cC cC cC cC cC, kG kG o sG kG, w, \
             cC yG sG sG yG cC tT, cC yG o yG ? cC, mB tT, q yG mB tT, o, cC w mB tT yG cC w tT, tT q, \
             sG sG sG sG sG sG sG kG, cC cC cC cC ? f kG kG, q o f yG f tT ? w, yG yG w, o f w q, q o tT q ? q, \
             f q o sG ! kG",
        ),
        selectors: 4,
        names: String::new(),
        rates: Rates {
            offset: 64,
            base: 14,
            curve: 14,
            first_step: 94,
            step: 5,
            surprise: 2,
            bias_divisor: 4,
            damped: 1,
            weight_divisor: 42,
            first_weight: 8,
        },
    }
}

/// For a game of about a third of the budget.
fn medium() -> Plan {
    Plan {
        contexts: contexts(
            "q, kG, o sG sG, w tT w ? kG w, w sG sG yG cC tT, cC cC, cC cC cC, cC cC cC cC cC cC, kG kG o sG kG, w, \
             cC yG sG sG yG cC tT, cC yG yG ? cC, mB tT, yG mB tT, o, cC q mB kG w tT w, cC cC cC cC, \
             cC cC cC cC ? kG kG, o yG tT w ? w, yG yG w q, o w q, tT q ? q",
        ),
        selectors: 3,
        names: String::new(),
        rates: Rates { curve: 13, first_step: 95, step: 4, weight_divisor: 49, ..full().rates },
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
    match units {
        ..12_000 => vec![lean(), medium()],
        12_000..28_000 => vec![lean(), medium(), full()],
        _ => vec![full()],
    }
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
             sG sG sG sG sG sG, tT ? kG q, yG w, w q, cC cC cC cC ? s bC, r o kC kG, tT n ? cC sG, cC _C cC cC cC, \
             cC _C cC cC, kG kG o sG sG, zG s _W tT, tG sG sG yG bC tT, kG yG yG ? cC, q mB tT, o yG _B tT, n r o, \
             t m yG n mB tW tT, tG w q, p cC tW ? q sG yG, tT r ? q, bC w, yG s _W tT, w tW, w tW tW, w tW tW tW, \
             w tW ? w, _C cC, _C cC cC, tT _T tT, n q, cC cC cC cC cC cC cC cC, cC cC cC cC cC cC cC ? q, \
             tT tT tT ? sG, tT tT tT tT tT tT, mB, mB mB, w mB tT, bC bC bC, sG sG sG sG, yG yG yG, yG yG yG yG yG, \
             w yG yG yG, r, sG ! kG, o sG ! kG, sG sG ! kG, tT ! q, tT ! sG, cC ! q, cC cC ! kG kG, f tT, f w, f mB, \
             f sG sG, f tT ! q, cC cC cC cC ? kG kG, tT ? cC sG yG tT, yG sG yG w, cC yG sG sG yG tT, q yG o yG ? cC, \
             q o, cC w mB tT yG cC w, sG sG sG sG sG sG sG sG, q o tT ? q, yG cC w, cC q, cC cC q, sG cC, sG q, sG w",
    );
    [full().contexts, medium().contexts, lean().contexts, others].concat()
});
