//! Joins classic scripts, which packs far better than keeping them apart, wherever they cannot tell.

use std::collections::BTreeMap;
use std::ops::Range;

use oxc::ast::ast::Statement;
use oxc::span::GetSpan;
use smidge_source::{Error, LeftAlone, Mapped, file_name};

use crate::analysis::graph::At;
use crate::analysis::{Analysis, Loading};
use crate::script::check_size;
use crate::{Declaration, Goal, Program};

/// A run of consecutive scripts as one program.
#[derive(Debug, Clone)]
pub struct Joined {
    pub program: Program,
    /// Which of the analysis's programs it holds.
    pub parts: Range<usize>,
    /// Why it is not one with the run before it.
    pub apart: Option<LeftAlone>,
}

/// Joins these of the analysis's programs wherever that changes nothing. A module stays on its own.
pub fn join(analysis: &Analysis, scripts: Range<usize>) -> Result<Vec<Joined>, Error> {
    let programs = analysis.programs();
    check_size(programs[scripts.clone()].iter().map(|it| it.text().len() as u64).sum(), "all the source together")?;
    if scripts.len() == 1 {
        return Ok(vec![Joined { program: programs[scripts.start].clone(), parts: scripts, apart: None }]);
    }
    let mut runs: Vec<Run<'_>> = Vec::new();
    let (mut index, mut forced) = (scripts.start, None);
    while index < scripts.end {
        let script = Script::of(analysis, index)?;
        let obstacle =
            forced.take().map_or_else(|| runs.last().map(|run| run.obstacle(&script, analysis)), |it| Some(Some(it)));
        // The strict scripts at the end of a sloppy run may as well start the next, and there are often many.
        if let Some(Some(clash @ (MODES, _))) = obstacle.filter(|_| script.is_strict)
            && let Some(run) = runs.last_mut().filter(|run| run.strict_start < index && run.parts.end == index)
        {
            let length = |part: Range<usize>| programs[part].iter().map(|it| it.text().len()).sum::<usize>();
            if length(run.strict_start..index) > length(run.parts.start..run.strict_start) {
                (index, run.parts.end, forced) = (run.strict_start, run.strict_start, Some(clash));
                continue;
            }
        }

        if obstacle != Some(None) {
            let apart = obstacle.flatten().filter(|&(why, _)| why != MODULE).map(|(why, at)| {
                let file = programs[index].code.sources.first().map(|source| file_name(source.path()));
                let what = format!("{} stays a script of its own", file.unwrap_or_default());
                analysis.left_alone(what, why, at)
            });
            runs.push(Run::new(analysis, index, apart));
        }
        runs.last_mut().expect("there is a run").take(script, analysis);
        index += 1;
    }
    Ok(runs.into_iter().map(|run| run.finish(programs)).collect())
}

const MODULE: &str = "it is a module";
const MODES: &str = "one script is sloppy, and another depends on being strict";

/// Why two scripts must stay apart, and where.
type Obstacle = (&'static str, At);

struct Script {
    index: usize,
    stands_alone: Option<Obstacle>,
    throws: Option<At>,
    is_strict: bool,
}

impl Script {
    fn of(analysis: &Analysis, index: usize) -> Result<Self, Error> {
        let program = &analysis.programs()[index];
        let (is_strict, throws) = program.study(|semantic| {
            let tree = semantic.nodes().program();
            let throw = tree.body.iter().find(|it| matches!(it, Statement::ThrowStatement(_)));
            let throws = throw.map(|it| At { script: index, offset: it.span().start as usize, region: 0 });
            (tree.has_use_strict_directive(), throws)
        })?;
        let stands_alone = match program.goal() {
            Goal::Module => Some((MODULE, At::NOWHERE)),
            Goal::Classic => {
                analysis.parser_use(index).map(|at| ("a script writes to the page, or looks at its own element", at))
            }
        };
        Ok(Self { index, stands_alone, throws, is_strict })
    }

    fn needs_strict_mode(&self, analysis: &Analysis) -> Option<At> {
        analysis.strictness[self.index].filter(|_| self.is_strict)
    }
}

/// What must be known of the scripts that are joined so far, to add another.
struct Run<'a> {
    parts: Range<usize>,
    apart: Option<LeftAlone>,
    loading: Loading<'a>,
    declared: BTreeMap<&'a str, Declaration>,
    ends: Option<Obstacle>,
    has_sloppy_code: bool,
    /// From this script on, all are strict.
    strict_start: usize,
    needs_strict_mode: Option<At>,
}

impl<'a> Run<'a> {
    fn new(analysis: &'a Analysis, start: usize, apart: Option<LeftAlone>) -> Self {
        let (declared, ends, has_sloppy_code, needs_strict_mode) = Default::default();
        let loading = analysis.loading();
        Self {
            parts: start..start,
            apart,
            loading,
            declared,
            ends,
            has_sloppy_code,
            strict_start: start,
            needs_strict_mode,
        }
    }

    fn obstacle(&self, next: &Script, analysis: &Analysis) -> Option<Obstacle> {
        let needs_strict_mode = self.needs_strict_mode.or(next.needs_strict_mode(analysis));
        let clash = needs_strict_mode.filter(|_| self.has_sloppy_code || !next.is_strict);
        // Joining hoists the next script's declarations above this one's code.
        let hoisted = |(name, &kind): (&String, &Declaration)| match (self.declared.get(name.as_str()), kind) {
            (Some(Declaration::Var | Declaration::Function), Declaration::Var) => None,
            // Before its declaration a `var` is as undefined as after it, unless an element has its name.
            (None, Declaration::Var) if !analysis.solver.may_name_element(name) => self
                .loading
                .tests_window_for(name)
                .map(|at| ("a script may ask whether the window has a later `var`", at)),
            (Some(_), _) => Some(("two scripts declare one name", analysis.first_use(name))),
            (None, _) => {
                self.loading.probes(name).map(|at| ("a script may use a name before a later one declares it", at))
            }
        };
        (self.ends.or(next.stands_alone))
            .or(clash.map(|at| (MODES, at)))
            .or(self.loading.queues_microtask.map(|at| ("a promise's callback may run between two scripts", at)))
            .or_else(|| analysis.global_names[next.index].declared.iter().find_map(hoisted))
    }

    fn take(&mut self, next: Script, analysis: &'a Analysis) {
        self.parts.end = next.index + 1;
        self.loading.add(next.index);
        self.declared
            .extend(analysis.global_names[next.index].declared.iter().map(|(name, &kind)| (name.as_str(), kind)));
        let stops = || analysis.parser_stop(next.index).map(|at| ("a script may stop the page from loading", at));
        self.ends = next.stands_alone.or(next.throws.map(|at| ("a script throws as it loads", at))).or_else(stops);
        if !next.is_strict {
            (self.has_sloppy_code, self.strict_start) = (true, self.parts.end);
        }
        self.needs_strict_mode = self.needs_strict_mode.or(next.needs_strict_mode(analysis));
    }

    fn finish(self, programs: &[Program]) -> Joined {
        let Self { parts, apart, has_sloppy_code, .. } = self;
        if let [only] = &programs[parts.clone()] {
            return Joined { program: only.clone(), parts, apart };
        }
        // After a semicolon, a first script's "use strict" no longer counts.
        let mut code = Mapped::generated(if has_sloppy_code { ";" } else { "" });
        for program in &programs[parts.clone()] {
            code.append(&program.code);
            code.push("\n;\n", None);
        }
        Joined { program: Program::new(code, Goal::Classic, programs[parts.start].platform), parts, apart }
    }
}
