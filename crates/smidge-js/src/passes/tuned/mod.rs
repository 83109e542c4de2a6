//! The second half of the optimiser, which a tuner runs again for each set of choices.
//!
//! ```text
//! placeholders -> OPENING -> rounds of (INLINING, compress) -> order -> forms -> print -> spell -> names
//! ```
//! A pass looks at a [`View`] of the parsed text, and adds edits to a [`Rewrite`]. Variables have unique names until
//! the end, so it can move code freely. It may leave spare parentheses and unused variables to the compressor.

mod accesses;
mod arrows;
mod blocks;
mod callable;
mod console;
mod constants;
mod declarations;
mod effects;
mod facts;
mod fields;
mod forms;
mod forward;
mod golf;
mod idle;
mod keywords;
mod members;
mod names;
mod objects;
mod order;
mod parameters;
mod placeholders;
mod rewrite;
mod single_use;
mod substitution;
mod timeline;
mod truth;
mod view;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use oxc::allocator::Allocator;
use oxc::codegen::CodegenOptions;
use parking_lot::Mutex;
use smidge_source::{Error, Mapped};

use super::escapes::Escapes;
use super::exemptions::{Exemptions, Rewriting};
use super::properties::MemberNames;
use super::{Choices, Environment, Golf, Unit, compress, spell};
use crate::depth::Depth;
use crate::{Context, Goal, Platform, Program, syntax};
use golf::Globals;
use placeholders::Placeholders;
use rewrite::Rewrite;
use view::View;

type Pass = fn(&View<'_>, &mut Rewrite);

/// The passes of one step see the same text, so their edits must not depend on each other.
type Step = (Rewriting, &'static [Pass]);

const OPENING: &[Step] = &[(Rewriting::Spellings, &[keywords::prefer_let]), (Rewriting::Arrows, &[arrows::convert])];
const INLINING: &[Step] = &[
    (Rewriting::Objects, &[objects::split]),
    (Rewriting::Constants, &[constants::inline, constants::drop_unused_math, fields::inline]),
    (Rewriting::Peephole, &[idle::drop_statements, idle::drop_variables, idle::drop_members]),
    (Rewriting::Parameters, &[parameters::drop_needless]),
    (Rewriting::TinyFunctions, &[substitution::inline]),
    (Rewriting::SingleUses, &[single_use::inline]),
    (Rewriting::SingleUses, &[blocks::open, blocks::unwrap]),
    (Rewriting::SingleUses, &[forward::forward]),
];
const CLOSING: &[Step] = &[
    (Rewriting::Spellings, &[declarations::drop_empty_fields]),
    (Rewriting::Parameters, &[parameters::absorb_variables]),
    (Rewriting::Order, &[order::arrange]),
];
const SPELLING: &[Step] =
    &[(Rewriting::Spellings, &[keywords::prefer_var, declarations::split, forms::choose, truth::use_numbers])];
const MOST_ROUNDS: usize = 5;
const MOST_KEPT: usize = 48;
/// Golfing takes more than linear time, and no longer text fits a tiny budget.
const LONGEST_GOLFED: usize = 24 << 10;

/// A program after the passes that run only once.
#[derive(Debug)]
pub struct Prepared {
    code: Mapped,
    depth: Depth,
    platform: Platform,
    escapes: Escapes,
    placeholders: Placeholders,
    /// All of it was written as strict code.
    was_module: bool,
    drops_console: bool,
    shim: Option<Context>,
    golf: Option<Golf>,
    exemptions: Exemptions,
    /// The results of inlining, of its closing steps and of golfing, which many sets of choices share.
    inlined: Stages,
    closed: Stages,
    golfed: Stages,
}

/// A text, with the decisions that led to it.
#[derive(Debug, Clone)]
struct Stage {
    code: Mapped,
    globals: Globals,
    decisions: BTreeSet<String>,
}

type Stages = Mutex<HashMap<Choices, Stage>>;

/// A minified program, and what a tuner may still change about it.
#[derive(Debug)]
pub struct Minified {
    pub program: Program,
    /// The single decisions that [`Choices::flipped`] can turn round.
    pub decisions: BTreeSet<String>,
    /// Of a golfed program: the variables that [`Choices::letters`] can name.
    pub variables: Vec<Variable>,
}

/// A variable with a name of one letter.
#[derive(Debug, Clone)]
pub struct Variable {
    pub label: String,
    /// Where it stands in the text.
    pub places: Vec<usize>,
    /// The variables that must have other letters, by their index.
    pub conflicts: Vec<usize>,
    /// The letters that it must not have.
    pub barred: String,
}

impl Prepared {
    pub(super) fn new(unit: Unit<'_>, code: &Mapped, program: &Program, environment: &Environment) -> Self {
        let mut escapes = unit.escapes;
        let (placeholders, names) = Placeholders::give(syntax::analyse(&unit.tree), code, &mut escapes);
        let code = syntax::print(code, &unit.tree, CodegenOptions::minify(), Some(names));
        let depth = Depth::of(&code.text);
        let is_small = code.text.len() <= LONGEST_GOLFED && !depth.is_tall() && !program.depth.is_tall();
        Self {
            depth: if program.depth.exceeds(depth) { program.depth } else { depth },
            code,
            platform: program.platform,
            escapes,
            placeholders,
            was_module: program.goal() == Goal::Module,
            drops_console: environment.drops_console,
            shim: environment.shim,
            golf: environment.golf.clone().filter(|_| is_small && environment.exemptions.allows(Rewriting::Golfing)),
            exemptions: environment.exemptions.clone(),
            inlined: Mutex::default(),
            closed: Mutex::default(),
            golfed: Mutex::default(),
        }
    }

    pub(super) fn parses(&self) -> bool {
        syntax::parses(&self.code)
    }

    /// `choices` must agree with those of the preparation in [`Choices::for_preparation`].
    pub fn finish(&self, choices: &Choices) -> Result<Minified, Error> {
        self.finish_with(choices, &MemberNames::default())
    }

    /// The same with new names for the members that have placeholders.
    pub fn finish_with(&self, choices: &Choices, members: &MemberNames) -> Result<Minified, Error> {
        let attempt = |care| self.attempt(choices, members, care);
        self.depth.run(|| attempt(Care::Trusting).or_else(|_| attempt(Care::Checking)))
    }

    fn attempt(&self, choices: &Choices, members: &MemberNames, care: Care) -> Result<Minified, Error> {
        if self.golf.is_some() {
            let start = || self.inlined(choices, care);
            let golfed = self.stage(&self.golfed, &choices.for_moving(), care, start, |run| run.golf())?;
            return self.run(golfed, choices, care).finish_golfed();
        }
        let mut run = self.run(self.inlined(choices, care)?, choices, care);
        if !self.depth.is_tall() {
            run.take(SPELLING)?;
        }
        run.code = run.code.edited(self.escapes.marks.edits(&run.code.text, members));
        run.print(false)?;
        run.code = spell::finish(&run.code, choices)?;
        let may_spell = self.exemptions.allows(Rewriting::Spellings) && !self.depth.is_tall();
        let implicit = |view: &View<'_>| if may_spell { declarations::drop_implicit(view) } else { Vec::new() };
        let edits = run.look(|view| [implicit(view), names::give(view)].concat())?;
        let program = Program::new(run.code.edited(edits), Goal::Classic, self.platform);
        Ok(Minified { program, decisions: run.decisions.into_inner(), variables: Vec::new() })
    }

    fn inlined(&self, choices: &Choices, care: Care) -> Result<Stage, Error> {
        let start = || Ok(Stage { code: self.code.clone(), globals: Globals::default(), decisions: BTreeSet::new() });
        let rounds = || {
            self.stage(&self.inlined, &choices.for_rounds(), care, start, |run| {
                if self.drops_console {
                    run.rewrite(&[&[console::drop_calls]])?;
                }
                if self.depth.is_tall() { Ok(()) } else { run.inline() }
            })
        };
        self.stage(&self.closed, &choices.for_inlining(), care, rounds, |run| {
            if !self.depth.is_tall() && run.take(CLOSING)? { run.print(true) } else { Ok(()) }
        })
    }

    /// What `work` makes of `start`, unless `stages` has it already.
    fn stage(
        &self,
        stages: &Stages,
        choices: &Choices,
        care: Care,
        start: impl FnOnce() -> Result<Stage, Error>,
        work: impl FnOnce(&mut Run<'_>) -> Result<(), Error>,
    ) -> Result<Stage, Error> {
        if let Some(stage) = stages.lock().get(choices).filter(|_| care == Care::Trusting) {
            return Ok(stage.clone());
        }
        let mut run = self.run(start()?, choices, care);
        work(&mut run)?;
        let stage = Stage { code: run.code, globals: run.globals, decisions: run.decisions.into_inner() };
        let mut kept = stages.lock();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(choices.clone(), stage.clone());
        Ok(stage)
    }

    fn run<'r>(&'r self, Stage { code, globals, decisions }: Stage, choices: &'r Choices, care: Care) -> Run<'r> {
        Run { prepared: self, choices, care, code, globals, decisions: RefCell::new(decisions) }
    }
}

/// Whether each step's text is parsed before it is taken. That is slow, so it waits until some text has not parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    Trusting,
    Checking,
}

struct Run<'r> {
    care: Care,
    prepared: &'r Prepared,
    choices: &'r Choices,
    code: Mapped,
    globals: Globals,
    decisions: RefCell<BTreeSet<String>>,
}

impl Run<'_> {
    fn inline(&mut self) -> Result<(), Error> {
        self.take(OPENING)?;
        for round in 0..MOST_ROUNDS {
            let has_changed = self.take(INLINING)?;
            if !has_changed && round > 0 {
                break;
            }
            self.print(true)?;
        }
        Ok(())
    }

    /// As [`Self::rewrite`], with those of the steps that are not switched off.
    fn take(&mut self, steps: &[Step]) -> Result<bool, Error> {
        let allowed = steps.iter().filter(|(rewriting, _)| self.prepared.exemptions.allows(*rewriting));
        self.rewrite(&allowed.map(|&(_, passes)| passes).collect::<Vec<_>>())
    }

    fn accepts(&self, code: &Mapped) -> bool {
        self.care == Care::Trusting || syntax::parses(code)
    }

    fn look<T>(&self, look: impl FnOnce(&View<'_>) -> T) -> Result<T, Error> {
        let allocator = Allocator::default();
        // A declaration past the end of the code lets the passes see undeclared globals as variables.
        let names = &self.globals.names;
        let declared =
            (!names.is_empty()).then(|| Mapped::generated(format!("{}\nvar {}", self.code.text, names.join(","))));
        let tree = syntax::parse_own(&allocator, declared.as_ref().unwrap_or(&self.code), Goal::Classic)?;
        Ok(look(&View::new(syntax::analyse(&tree), &self.code, self.prepared, self.choices, &self.decisions)))
    }

    /// Says whether anything changed. The text is parsed again only after a change.
    fn rewrite(&mut self, mut steps: &[&[Pass]]) -> Result<bool, Error> {
        let mut has_changed = false;
        while !steps.is_empty() {
            let changed = self.look(|view| {
                std::iter::from_fn(|| steps.split_off_first()).find_map(|passes| {
                    let mut rewrite = Rewrite::default();
                    passes.iter().for_each(|pass| pass(view, &mut rewrite));
                    rewrite.apply(&self.code)
                })
            })?;
            let is_shallow = |code: &Mapped| Depth::within_limits(&code.text).is_ok_and(|depth| !depth.is_tall());
            if let Some(code) =
                changed.filter(|code| (self.prepared.depth.is_tall() || is_shallow(code)) && self.accepts(code))
            {
                (self.code, has_changed) = (code, true);
            }
        }
        Ok(has_changed)
    }

    fn print(&mut self, compresses: bool) -> Result<(), Error> {
        let allocator = Allocator::default();
        let tree = syntax::parse_own(&allocator, &self.code, Goal::Classic)?;
        let mut unit = Unit::new(&allocator, tree, self.prepared.escapes.clone(), self.choices);
        if compresses && self.prepared.exemptions.allows(Rewriting::Peephole) {
            unit.escapes.find_unsure_references(&unit.tree);
            compress::compress(&mut unit);
        } else {
            compress::drop_parentheses(&mut unit);
        }
        let printed = syntax::print(&self.code, &unit.tree, CodegenOptions::minify(), None);
        if self.accepts(&printed) {
            self.code = printed;
        }
        Ok(())
    }
}
