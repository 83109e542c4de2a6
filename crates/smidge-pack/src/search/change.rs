//! The small changes that a search tries on a plan.

use crate::context::{Context, Followers, Link, Step, Value};
use crate::plan::{KNOBS, Plan};
use crate::presets::POOL;
use crate::random::Random;

const RECALLS: [Step; 2] = [Step::Recall(Followers::Last), Step::Recall(Followers::LastThree)];

#[derive(Clone, Debug)]
pub enum Change {
    Replace(usize, Context),
    Add(Context),
    Remove(usize),
    Swap(usize, usize),
    /// Makes this context the last selector.
    Promote(usize),
    /// Makes this selector an ordinary context.
    Demote(usize),
    /// Replaces or drops a step everywhere, which lets the decoder lose the code for it.
    Retire(Step, Option<Step>),
    Turn {
        knob: usize,
        value: u16,
    },
}

impl Change {
    pub fn random(plan: &Plan, random: &mut Random) -> Self {
        let lane = random.below(plan.contexts.len());
        match random.below(106) {
            0..42 => Self::Replace(lane, mutated(&plan.contexts[lane], plan, random)),
            42..70 => Self::Replace(lane, newcomer(plan, random)),
            70..80 => Self::Add(newcomer(plan, random)),
            80..84 => Self::Remove(lane),
            84..87 => Self::Swap(random.below(plan.selectors), lane),
            87..89 => Self::Promote(lane),
            89..90 => Self::Demote(random.below(plan.selectors)),
            90..94 => {
                let reads = plan.reads().into_iter().map(|(value, link)| Step::Read(value, link));
                let steps: Vec<_> = reads.chain(RECALLS).collect();
                Self::Retire(*random.pick(&steps), (!random.one_in(4)).then(|| random_step(plan, random)))
            }
            _ => Self::random_turn(plan, random),
        }
    }

    fn random_turn(plan: &Plan, random: &mut Random) -> Self {
        let knob = random.below(KNOBS.len());
        let (range, mut rates) = (&KNOBS[knob].range, plan.rates);
        let now = *(KNOBS[knob].field)(&mut rates);
        let room = range.end().saturating_sub(now).min(now - range.start());
        let stride = 1 + random.below(usize::from(room) / 3 + 1) as u16;
        let value = match random.below(8) {
            0 => *range.start(),
            1..5 => now + stride,
            _ => now.saturating_sub(stride),
        };
        Self::Turn { knob, value }
    }

    /// None if the result is no other plan that the decoder can run.
    pub fn apply(&self, plan: &Plan) -> Option<Plan> {
        let mut next = plan.clone();
        let contexts = &mut next.contexts;
        match *self {
            Self::Replace(lane, _) | Self::Remove(lane) | Self::Swap(_, lane) | Self::Promote(lane)
                if lane >= contexts.len() =>
            {
                return None;
            }
            Self::Swap(selector, _) | Self::Demote(selector) if selector >= plan.selectors => return None,
            Self::Swap(_, lane) | Self::Promote(lane) if lane < plan.selectors => return None,
            Self::Replace(lane, ref context) => contexts[lane] = context.clone(),
            Self::Add(ref context) => contexts.push(context.clone()),
            Self::Remove(lane) => {
                contexts.remove(lane);
                next.selectors -= usize::from(lane < plan.selectors);
            }
            Self::Swap(selector, lane) => contexts.swap(selector, lane),
            Self::Promote(lane) => {
                contexts.swap(plan.selectors, lane);
                next.selectors += 1;
            }
            Self::Demote(selector) => {
                next.selectors -= 1;
                contexts.swap(selector, next.selectors);
            }
            Self::Retire(old, new) => {
                for context in contexts {
                    context.0 =
                        context.0.iter().filter_map(|&step| if step == old { new } else { Some(step) }).collect();
                }
            }
            Self::Turn { knob, value } => *(KNOBS[knob].field)(&mut next.rates) = value,
        }
        next.contexts[next.selectors..].sort_by_key(Context::recalls_three);
        (next != *plan && next.is_valid()).then_some(next)
    }
}

fn newcomer(plan: &Plan, random: &mut Random) -> Context {
    match random.below(4) {
        0 => mutated(random.pick(&plan.contexts), plan, random),
        1 => {
            let (one, other) = (&random.pick(&plan.contexts).0, &random.pick(&plan.contexts).0);
            Context([&one[..random.below(one.len() + 1)], &other[random.below(other.len() + 1)..]].concat())
        }
        _ => random.pick(&POOL).clone(),
    }
}

fn mutated(context: &Context, plan: &Plan, random: &mut Random) -> Context {
    let mut steps = context.0.clone();
    loop {
        let at = random.below(steps.len() + 1);
        match random.below(4) {
            0 if at < steps.len() => drop(steps.remove(at)),
            1 if at < steps.len() => steps[at] = random_step(plan, random),
            _ => steps.insert(at, random_step(plan, random)),
        }
        if !random.one_in(4) {
            return Context(steps);
        }
    }
}

/// Mostly one that the decoder already has, since a new one must pay for its code.
fn random_step(plan: &Plan, random: &mut Random) -> Step {
    match random.below(16) {
        0 => *random.pick(&RECALLS),
        1 => Step::Read(random.pick(&Value::ALL).0, (!random.one_in(4)).then(|| random.pick(&Link::ALL).0)),
        2 => {
            let steps = &random.pick(&POOL).0;
            steps.get(random.below(steps.len().max(1))).copied().unwrap_or(RECALLS[0])
        }
        _ => {
            let (value, link) = *random.pick(&plan.reads());
            Step::Read(value, link)
        }
    }
}
