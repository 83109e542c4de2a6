//! Runs the passes, in three stages whose results many sets of choices share.
//!
//! ```text
//! rounds of SIMPLIFYING  ->  SHARING  ->  locals, merging, packing  ->  `_ENV`, names  ->  polish  ->  print
//! ```

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::analysis::flow::{Flow, hide_from_system};
use super::analysis::heat::{Allowance, Heat, Observed};
use super::analysis::{Facts, NOWHERE};
use super::comments::{self, Comment};
use super::cost::block_cost;
use super::draft::Draft;
use super::nodes::*;
use super::passes::top_level::{MOST_LOCALS, MOST_TOP_LOCALS, most_locals};
use super::passes::*;
use super::polish::polish;
use super::print::{Printed, Style};
use super::walk::{each_expression, each_statement_mut};
use super::{SyntaxError, lex, parse};

type Step = (Rewrite, fn(&mut Chunk, &Context));

/// The flow is solved again after each of these lists, as they make nodes that it knows nothing of.
const SIMPLIFYING: &[Step] = &[
    (Rewrite::DeadCode, dead::empty_uncalled),
    (Rewrite::Constants, assignments::split_definitions),
    (Rewrite::Constants, constants::propagate),
    (Rewrite::Constants, constants::propagate_into_arithmetic),
    (Rewrite::Folding, fold::fold),
    (Rewrite::DeadCode, dead::remove),
    (Rewrite::Constants, constants::drop_parameters),
    (Rewrite::Functions, functions::inline_expressions),
    (Rewrite::DeadCode, dead::remove),
    (Rewrite::Functions, functions::inline_bodies),
    (Rewrite::DeadCode, dead::remove),
    (Rewrite::SingleUses, locals::declare_late),
    (Rewrite::SingleUses, locals::inline_single_uses),
    (Rewrite::Branches, returns::drop_bare),
    (Rewrite::Folding, arguments::drop_needless),
    (Rewrite::DeadCode, constants::drop_first_nils),
    (Rewrite::Branches, branches::shorten),
];
const OPENING: &[Step] = &[(Rewrite::Constants, locals::to_globals)];
const RESHAPING: &[Step] = &[
    (Rewrite::DeadCode, returns::drop_unwanted),
    (Rewrite::DeadCode, dead::false_to_nil),
    (Rewrite::Objects, objects::split),
    (Rewrite::SingleUses, temporaries::to_locals),
];
const SHARING: &[Step] = &[
    (Rewrite::Merging, objects::gather),
    (Rewrite::Folding, assignments::update),
    (Rewrite::Repeats, repeats::share),
    (Rewrite::Outlining, outline::outline),
    (Rewrite::Order, top_level::order_functions),
];
const MERGING: &[Step] = &[(Rewrite::Numerals, arguments::quote_numbers), (Rewrite::Merging, assignments::merge)];
const PACKING: &[Step] = &[(Rewrite::Lists, packing::lists), (Rewrite::Tails, packing::tails)];
/// What comes before `SIMPLIFYING` in each round.
const ROUNDS: [&[Step]; 5] = [OPENING, RESHAPING, RESHAPING, &[], &[]];
const HURRIED_ROUNDS: usize = 2;
const QUICK_FLOW_STEPS: usize = 1_000_000;
/// For the helpers of packing, and the table of globals.
const LATE_LOCALS: usize = 5;

/// A tree with its flow, and the instructions that are still spare.
struct Stage {
    chunk: Chunk,
    flow: Arc<Flow>,
    spare: u64,
}

type Stages = Mutex<FxHashMap<Choices, Arc<OnceLock<Option<Arc<Stage>>>>>>;

/// A name that stays, or a rewrite that is not made.
pub struct Hindrance {
    pub what: String,
    pub why: &'static str,
    /// Its cause in the source.
    pub at: Option<usize>,
}

pub struct Optimiser {
    source: Stage,
    heat: Heat,
    head: Vec<u8>,
    comments: Vec<Comment>,
    preserved: BTreeMap<Text, usize>,
    simplified: Stages,
    shared: Stages,
    /// Stop at the rounds that gain most.
    pub is_hurried: bool,
}

impl Optimiser {
    /// `None` if the analysis cannot follow the code.
    pub fn new(
        code: &[u8],
        peak: &dyn Fn(usize) -> Option<u32>,
        worst_frame: u64,
    ) -> Result<Option<Self>, SyntaxError> {
        let lexemes = lex::lex(code)?;
        let (mut chunk, _) = parse::parse(&lexemes)?;
        declare_functions_plainly(&mut chunk.body);
        let mut comments = comments::comments(code, &lexemes, &chunk);
        let (preserved, head) = (comments::preserved(&comments, &lexemes, &chunk), comments::head(code, &mut comments));
        hide_from_system(&mut chunk);
        Ok(Flow::of(&chunk, &preserved, None).map(|flow| {
            let heat = Heat::of(&chunk, &flow, &Observed { peak, worst_frame });
            let source = Stage { chunk, flow: flow.into(), spare: heat.spare() };
            Self {
                source,
                heat,
                head,
                comments,
                preserved,
                simplified: Stages::default(),
                shared: Stages::default(),
                is_hurried: false,
            }
        }))
    }

    fn allowance(&self, choices: Choices, spare: u64) -> Allowance<'_> {
        Allowance { heat: &self.heat, shares: 400 >> (2 * choices.generosity), left: Cell::new(spare) }
    }

    fn stage(&self, stages: &Stages, choices: Choices, make: impl FnOnce() -> Option<Stage>) -> Option<Arc<Stage>> {
        let slot = stages.lock().ok()?.entry(choices).or_default().clone();
        slot.get_or_init(|| make().map(Arc::new)).clone()
    }

    fn simplified(&self, choices: Choices) -> Option<Arc<Stage>> {
        let rewrites = SIMPLIFYING.iter().chain(RESHAPING).map(|step| step.0);
        let choices = choices.among(rewrites).spending(1);
        self.stage(&self.simplified, choices, || {
            let (mut chunk, mut flow) = (self.source.chunk.clone(), self.source.flow.clone());
            let allowance = self.allowance(choices, self.source.spare);
            let mut cost = usize::MAX;
            for first in ROUNDS.into_iter().take(if self.is_hurried { HURRIED_ROUNDS } else { usize::MAX }) {
                locals::split(&mut chunk.body);
                for steps in [first, SIMPLIFYING] {
                    if run(&mut chunk, &flow, steps, choices, &allowance) {
                        flow = Flow::of(&chunk, &self.preserved, Some(&flow))?.into();
                    }
                }
                if std::mem::replace(&mut cost, block_cost(&chunk.body)) == cost {
                    break;
                }
            }
            locals::split(&mut chunk.body);
            // What is gone may have been all that kept a name.
            if !self.is_hurried && self.source.flow.steps() < QUICK_FLOW_STEPS {
                flow = Flow::of(&chunk, &self.preserved, None)?.into();
            }
            Some(Stage { chunk, flow, spare: allowance.left.get() })
        })
    }

    fn shared(&self, choices: Choices) -> Option<Arc<Stage>> {
        let rewrites = SIMPLIFYING.iter().chain(RESHAPING).chain(SHARING).map(|step| step.0);
        let choices = choices.among(rewrites.chain([Rewrite::Environments]));
        self.stage(&self.shared, choices, || {
            let Stage { chunk, flow, spare } = &*self.simplified(choices)?;
            let (mut chunk, allowance) = (chunk.clone(), self.allowance(choices, *spare));
            let has_changed = run(&mut chunk, flow, SHARING, choices, &allowance);
            // An outlined function has the offsets of one place, and the values of all.
            let flow = if has_changed { Flow::of(&chunk, &self.preserved, Some(flow))?.into() } else { flow.clone() };
            Some(Stage { chunk, flow, spare: allowance.left.get() })
        })
    }

    /// `None` if the result would break one of Lua's limits.
    pub fn finish(&self, choices: Choices) -> Option<Printed> {
        self.polished(choices, 0)
    }

    /// The same, after so much `work` in search of the names that compress best.
    pub fn polished(&self, choices: Choices, work: usize) -> Option<Printed> {
        let Stage { chunk, flow, spare } = &*self.shared(choices)?;
        let (mut chunk, allowance) = (chunk.clone(), self.allowance(choices, *spare));
        let context = |chunk: &Chunk| Context { facts: Facts::of(chunk, flow), choices, allowance: &allowance };
        let before = context(&chunk);
        top_level::localise(&mut chunk, &before, LATE_LOCALS, false);
        run(&mut chunk, flow, MERGING, choices, &allowance);
        let before = context(&chunk);
        let mut names = names::for_fields_and_globals(&before, FxHashMap::default());
        if choices.has(Rewrite::Records) {
            packing::records(&mut chunk, &before, &names);
        }
        run(&mut chunk, flow, PACKING, choices, &allowance);
        let before = context(&chunk);
        top_level::localise(&mut chunk, &before, 1, true);
        let last = context(&chunk);
        names = names::for_fields_and_globals(&last, names);
        let plan = environments::plan(&mut chunk, &last);

        let comments = if choices.has(Rewrite::NoComments) { &[] } else { &self.comments[..] };
        let style = Style {
            has_short_ifs: choices.has(Rewrite::ShortIfs),
            has_short_prints: choices.has(Rewrite::ShortPrints),
            readable: (!choices.has(Rewrite::NoLayout)).then_some(comments),
        };
        let has_stray = flow.open_globals.is_some()
            && last.facts.uses.named.keys().any(|it| matches!(it, Variable::Global(name) if is_generated(name)));
        let draft = Draft { chunk, context: last, plan, head: &self.head, style };
        if work > 0 && choices.has(Rewrite::Names) {
            polish(&draft, &mut names, work);
        }
        let chunk = draft.named(&names);
        (!has_stray && self.has_room(&chunk)).then(|| draft.print(&chunk))
    }

    fn has_room(&self, chunk: &Chunk) -> bool {
        let most_in_functions = |chunk: &Chunk| {
            let mut most = 0;
            each_expression(&chunk.body, &mut |it| {
                most = it.function().map_or(most, |it| most.max(it.parameters.len() + most_locals(&it.body)))
            });
            most
        };
        most_locals(&chunk.body) <= MOST_TOP_LOCALS.max(most_locals(&self.source.chunk.body))
            && most_in_functions(chunk) <= MOST_LOCALS.max(most_in_functions(&self.source.chunk))
    }

    pub fn hindrances(&self) -> Vec<Hindrance> {
        let (Stage { chunk, flow, .. }, place) = (&self.source, |at| Some(at).filter(|&at| at != NOWHERE));
        let uses = Facts::of(chunk, flow).uses;
        let is_used = |name: &Text| {
            uses.named.contains_key(&Variable::Field(name.clone()))
                || flow.exposed.contains(name) && uses.named.contains_key(&Variable::Global(name.clone()))
        };
        let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (name, &(why, at)) in flow.pinned.iter().filter(|(name, (_, at))| is_used(name) && *at != NOWHERE) {
            groups.entry((at, why)).or_default().push(crate::p8scii::to_text(name));
        }
        let names = groups.into_iter().map(|((at, why), names)| Hindrance {
            what: format!("the name of {}", names.join(", ")),
            why,
            at: place(at),
        });
        let globals = flow.open_globals.map(|(why, at)| Hindrance { what: "every global".into(), why, at: place(at) });
        let why = "it may call a function that neither the cart nor PICO-8 is known to define";
        let escape =
            flow.first_escape.map(|at| Hindrance { what: "all that this call is given".into(), why, at: place(at) });
        escape.into_iter().chain(globals).chain(names).collect()
    }
}

/// Each local has a number of its own, so `local function` means no more than `local`.
fn declare_functions_plainly(block: &mut Block) {
    each_statement_mut(block, &mut |statement| {
        if let S::LocalFunction(local, function) = &mut statement.kind {
            declare_functions_plainly(&mut function.body);
            statement.kind = S::Local(vec![*local], vec![E::Function(function.clone()).at(statement.at)]);
        }
    });
}

/// Says whether anything changed. The facts are found again only after a change.
fn run(chunk: &mut Chunk, flow: &Flow, steps: &[Step], choices: Choices, allowance: &Allowance) -> bool {
    let (mut known, mut has_changed) = (None, false);
    for (_, pass) in steps.iter().filter(|(rewrite, _)| choices.has(*rewrite)) {
        let (context, _) = known
            .get_or_insert_with(|| (Context { facts: Facts::of(chunk, flow), choices, allowance }, chunk.body.clone()));
        pass(chunk, context);
        has_changed |= known.take_if(|(_, before)| chunk.body != *before).is_some();
    }
    has_changed
}
