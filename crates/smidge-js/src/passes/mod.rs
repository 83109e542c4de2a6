//! The optimiser, in two halves. The first runs once, as passes over one syntax tree:
//!
//! ```text
//! lower (a module becomes a script) -> parse -> Pins -> PASSES -> Prepared
//! ```
//! The second, in `tuned/`, inlines, spells and names, and runs again for each set of choices.
//!
//! To add a pass here, write a `fn(&mut Unit)` in a file of its own and list it in [`PASSES`]. A pass must respect
//! [`Pins`], and give each new node the span of the code that it stands for: spans are the way back to the source.
//! To add a choice, add a line to `choices.rs`.

mod choices;
mod compress;
mod declarations;
mod doubts;
mod enums;
mod function_data;
pub(crate) mod join;
mod lower;
mod original_names;
mod pins;
pub(crate) mod properties;
mod rename;
mod spell;
mod tuned;
mod webgl;

use std::collections::BTreeSet;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program as Tree;
use oxc::semantic::{Scoping, SemanticBuilder};

use crate::{Error, Facts, Goal, Program, syntax};
pub use choices::Choices;
use pins::Pins;
pub use spell::fits_inline;
pub use tuned::{Minified, Prepared, Variable};

/// The passes that rewrite the tree, in order.
const PASSES: &[fn(&mut Unit<'_>)] = &[
    enums::inline,
    webgl::minify_shaders,
    webgl::inline_constants,
    declarations::unify,
    webgl::hash_methods,
    compress::compress,
    rename::shorten_labels_and_private_names,
];

/// What else lives in the global scope of the program that is minified.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Surroundings {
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
}

/// What a JS1k shim makes of its canvas.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Context {
    #[default]
    Flat,
    Webgl,
    Webgl2,
}

impl Context {
    /// As `getContext` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flat => "2d",
            Self::Webgl => "webgl",
            Self::Webgl2 => "webgl2",
        }
    }

    /// The global that holds it.
    pub fn variable(self) -> &'static str {
        if self == Self::Flat { "c" } else { "g" }
    }
}

/// Leave for what a golfer does, though it makes a program slower: globals for variables, and `with`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Golf {
    /// The names of the functions that must stay fast.
    pub hot: BTreeSet<String>,
    pub may_use_with: bool,
}

impl Surroundings {
    /// Adds a handler or a separate script of the same page. Two separately minified programs must not pick the
    /// same short names: give the later one the facts of the earlier one's minified text.
    pub fn add(&mut self, other: &Facts) {
        self.keep.extend(other.free.iter().chain(other.declared.keys()).chain(&other.indirect).cloned());
        self.open |= other.dynamic;
    }
}

/// The program that is being optimised, as a classic script.
struct Unit<'a> {
    allocator: &'a Allocator,
    tree: Tree<'a>,
    pins: Pins,
    choices: &'a Choices,
    /// The tree has a chain so long that a pass must take linear time in it, or do nothing.
    is_tall: bool,
    may_hash: bool,
    shim: Option<Context>,
}

impl<'a> Unit<'a> {
    fn new(allocator: &'a Allocator, tree: Tree<'a>, pins: Pins, choices: &'a Choices) -> Self {
        Self { allocator, tree, pins, choices, is_tall: false, may_hash: false, shim: None }
    }

    /// Resolves names afresh. Ids from before a change to the tree mean nothing after it.
    fn scoping(&self) -> Scoping {
        SemanticBuilder::new().build(&self.tree).semantic.into_scoping()
    }
}

/// Gives a classic script, also for a module: that gets a scope, `"use strict"` or an async wrapper if it needs one.
pub fn minify(program: &Program, surroundings: &Surroundings, choices: &Choices) -> Result<Program, Error> {
    Ok(prepare(program, surroundings, choices)?.finish(choices)?.program)
}

/// A module as a classic script that leaves no globals, with nothing else changed.
pub fn as_script(program: &Program) -> Result<Program, Error> {
    if program.goal() == Goal::Classic {
        return Ok(program.clone());
    }
    let code = program.depth.run(|| lower::to_script(program, &Surroundings { open: true, ..Default::default() }))?;
    Ok(Program::new(code, Goal::Classic, program.platform))
}

/// The first half of [`minify`].
pub fn prepare(program: &Program, surroundings: &Surroundings, choices: &Choices) -> Result<Prepared, Error> {
    let choices = &choices.for_preparation();
    program.depth.run(|| {
        let lowered = (program.goal() == Goal::Module).then(|| lower::to_script(program, surroundings)).transpose()?;
        let code = lowered.as_ref().unwrap_or(&program.code);

        let allocator = Allocator::default();
        let mut tree = syntax::parse_own(&allocator, code, Goal::Classic)?;
        tree.hashbang = None;
        let pins = Pins::of(&syntax::analyse(&tree), surroundings, program.goal());
        let mut unit = Unit {
            allocator: &allocator,
            tree,
            pins,
            choices,
            is_tall: program.depth.is_tall(),
            may_hash: surroundings.may_hash,
            shim: surroundings.shim,
        };
        for pass in PASSES {
            pass(&mut unit);
        }
        Ok(Prepared::new(unit, code, program, surroundings))
    })
}
