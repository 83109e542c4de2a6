//! The optimiser, in two halves. The first runs once, as passes over one syntax tree:
//!
//! ```text
//! edits of the analysed text -> lower (a module becomes a script) -> parse -> Escapes -> PASSES -> Prepared
//! ```
//! The second, in `tuned/`, inlines, spells and names, and runs again for each set of choices.
//!
//! To add a pass here, write a `fn(&mut Unit)` in a file of its own and list it in [`PASSES`]. A pass must respect
//! [`Escapes`], and give each new node the span of the code that it stands for: spans are the way back to the source.
//! To add a choice, add a line to `choices.rs`.

mod choices;
mod compress;
mod declarations;
mod doubts;
mod enums;
mod escapes;
pub(crate) mod exemptions;
mod globals;
pub(crate) mod join;
mod left_alone;
mod lower;
mod original_names;
pub(crate) mod properties;
mod rename;
mod spell;
mod strings;
mod tuned;
mod webgl;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program as Tree;
use oxc::semantic::{Scoping, SemanticBuilder};
use smidge_source::Error;

use crate::analysis::{Analysis, Page};
use crate::{Context, GlobalNames, Goal, Program, syntax};
pub use choices::Choices;
use escapes::{Escapes, Knowledge};
use exemptions::{Exemptions, Rewriting};
pub use left_alone::left_alone;
use properties::Renamed;
pub use tuned::{Minified, Prepared, Variable};
use webgl::Aliases;
pub use webgl::check_shaders;

/// The passes that rewrite the tree, in order.
const PASSES: &[(Rewriting, Pass)] = &[
    (Rewriting::Enums, enums::inline),
    (Rewriting::Spellings, declarations::unify),
    (Rewriting::Hashing, webgl::hash_methods),
    (Rewriting::Peephole, compress::compress),
    (Rewriting::Variables, rename::shorten_labels_and_private_names),
];

type Pass = fn(&mut Unit<'_>);

/// What else lives in the global scope of the program that is minified.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Environment {
    /// Top-level names that must stay, and that no renamed variable may take.
    pub keep: BTreeSet<String>,
    /// Further names that no renamed top-level variable may take, such as element ids.
    pub reserved: BTreeSet<String>,
    /// Other code may reach any global.
    pub open: bool,
    /// Nobody reads the console, so calls of its methods may go.
    pub drops_console: bool,
    /// The program may add short aliases of methods to the browser's prototypes.
    pub may_hash: bool,
    /// The program runs in a JS1k shim that has this context.
    pub shim: Option<Context>,
    /// The program is so small that it is worth golfing.
    pub golf: Option<Golf>,
    pub exemptions: Exemptions,
}

/// Leave for what a golfer does, though it makes a program slower: globals for variables, and `with`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Golf {
    /// The names of the functions that must stay fast.
    pub hot: BTreeSet<String>,
    pub may_use_with: bool,
}

impl Environment {
    /// Adds a separate script of the same page. Two separately minified programs must not pick the same short names:
    /// give the later one the global names of the earlier one's minified text.
    pub fn add(&mut self, other: &GlobalNames) {
        self.keep.extend(other.free.iter().chain(other.declared.keys()).cloned());
    }

    /// The page of a program that is analysed on its own.
    fn page(&self) -> Page {
        Page {
            ids: self.reserved.clone(),
            shared_globals: self.keep.clone(),
            open: self.open,
            drops_console: self.drops_console,
            shim: self.shim,
            ..Page::default()
        }
    }
}

/// The program that is being optimised, as a classic script.
struct Unit<'a> {
    allocator: &'a Allocator,
    tree: Tree<'a>,
    escapes: Escapes,
    choices: &'a Choices,
    /// The tree has a chain so long that a pass must take linear time in it, or do nothing.
    is_tall: bool,
    aliases: Aliases,
}

impl<'a> Unit<'a> {
    fn new(allocator: &'a Allocator, tree: Tree<'a>, escapes: Escapes, choices: &'a Choices) -> Self {
        Self { allocator, tree, escapes, choices, is_tall: false, aliases: Aliases::default() }
    }

    /// Resolves names afresh. Ids from before a change to the tree mean nothing after it.
    fn scoping(&self) -> Scoping {
        SemanticBuilder::new().build(&self.tree).semantic.into_scoping()
    }
}

/// Gives a classic script, also for a module: that gets a scope, `"use strict"` or an async wrapper if it needs one.
pub fn minify(program: &Program, environment: &Environment, choices: &Choices) -> Result<Program, Error> {
    Ok(prepare(program, environment, choices)?.finish(choices)?.program)
}

/// A module as a classic script that leaves no globals, with nothing else changed.
pub fn as_script(program: &Program) -> Result<Program, Error> {
    if program.goal() == Goal::Classic {
        return Ok(program.clone());
    }
    let environment = Environment { open: true, ..Default::default() };
    let knowledge = Knowledge::of(&alone(program, &environment)?, 0)?;
    let code = program.depth.run(|| lower::to_script(program, &knowledge, &environment))?;
    Ok(Program::new(code, Goal::Classic, program.platform))
}

/// The first half of [`minify`], for a program that is the only one to be analysed.
pub fn prepare(program: &Program, environment: &Environment, choices: &Choices) -> Result<Prepared, Error> {
    alone(program, environment)?.prepare(0, &BTreeMap::new(), environment, choices)
}

fn alone(program: &Program, environment: &Environment) -> Result<Renamed, Error> {
    Ok(Renamed::untouched(Arc::new(Analysis::of(std::slice::from_ref(program), &environment.page())?)))
}

impl Renamed {
    /// The first half of [`minify`], for one of a page's scripts. `literals` has new values for strings.
    pub fn prepare(
        &self,
        script: usize,
        literals: &BTreeMap<String, String>,
        environment: &Environment,
        choices: &Choices,
    ) -> Result<Prepared, Error> {
        let (analysis, choices) = (&*self.analysis, &choices.for_preparation());
        let allows = |rewriting| environment.exemptions.allows(rewriting);
        let mut edits =
            if allows(Rewriting::Shaders) { webgl::minify_shaders(analysis, choices, script) } else { Vec::new() };
        if choices.webgl_numbers
            && allows(Rewriting::WebglConstants)
            && !analysis.solver.graph.constant_reads.is_empty()
        {
            edits.extend(webgl::inline_constants(analysis, &analysis.effects(|_| None), script));
        }
        if allows(Rewriting::Strings) {
            edits.extend(
                strings::shorten_tags(analysis, script).into_iter().chain(strings::trim_styles(analysis, script)),
            );
        }
        let (program, knowledge) =
            (&self.program(script, edits).replace_literals(literals)?, &Knowledge::of(self, script)?);
        let aliases = Aliases::of(analysis, &self.effects, environment, choices.hashing);
        program.depth.run(|| {
            let is_module = program.goal() == Goal::Module;
            let lowered = is_module.then(|| lower::to_script(program, knowledge, environment)).transpose()?;
            let code = lowered.as_ref().unwrap_or(&program.code);

            let attempt = |skips_compressor: bool| {
                let allocator = Allocator::default();
                let mut tree = syntax::parse_own(&allocator, code, Goal::Classic)?;
                tree.hashbang = None;
                let escapes = Escapes::of(&syntax::analyse(&tree), knowledge, environment, program.goal());
                let (is_tall, aliases) = (program.depth.is_tall() || skips_compressor, aliases.clone());
                let mut unit = Unit { is_tall, aliases, ..Unit::new(&allocator, tree, escapes, choices) };
                for (_, pass) in PASSES.iter().filter(|(rewriting, _)| allows(*rewriting)) {
                    pass(&mut unit);
                }
                Ok(Prepared::new(unit, code, program, environment))
            };
            attempt(false).and_then(|prepared| if prepared.parses() { Ok(prepared) } else { attempt(true) })
        })
    }
}
