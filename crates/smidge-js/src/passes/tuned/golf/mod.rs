//! What a golfer does to a program of a kilobyte or two.
//!
//! ```text
//! inlined -> shorter -> forward -> globals -> nesting -> locals -> sink -> lives
//!   | spellings -> lists -> guards -> bodies -> with -> print -> spell -> letters
//! ```
//! The steps ahead of the bar move code, and their result is cached. Those after it keep the order of all writes, so
//! what `lives` found still holds.

mod bodies;
mod calls;
mod events;
mod forward;
mod globals;
mod guards;
mod letters;
mod lists;
mod lives;
mod locals;
mod nesting;
mod shorter;
mod sink;
mod spellings;
mod types;
mod unset;
mod with;

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::identifier::is_identifier_part;
use smidge_source::Error;

use super::rewrite::Rewrite;
use super::view::View;
use super::{Minified, Run};
use crate::passes::spell;
use crate::{Goal, Program};

/// A move often makes room for the next.
const MOST_ROUNDS: usize = 10;

/// The variables that are no longer declared.
#[derive(Debug, Clone, Default)]
pub(super) struct Globals {
    pub names: Vec<String>,
    /// The pairs of them, both ways round, that never hold a value at the same time.
    apart: BTreeSet<(String, String)>,
}

impl Run<'_> {
    pub(super) fn golf(&mut self) -> Result<(), Error> {
        if self.rewrite(&[&[shorter::use_shim], &[shorter::shorten]])? {
            self.print(true)?;
        }
        self.repeat(forward::forward)?;
        let (names, code) = self.look(|view| {
            let mut rewrite = Rewrite::default();
            (globals::make(view, &mut rewrite), rewrite.apply(&self.code))
        })?;
        if let Some(code) = code {
            (self.code, self.globals.names) = (code, names);
            self.print(true)?;
        }
        if self.rewrite(&[&[nesting::open_blocks], &[nesting::drop_skips]])? {
            self.print(true)?;
        }
        if self.rewrite(&[&[locals::share]])? {
            self.print(true)?;
        }
        self.repeat(sink::sink)?;
        if self.rewrite(&[&[sink::raise_steps]])? {
            self.print(true)?;
        }
        self.globals.apart = self.look(lives::apart)?;
        Ok(())
    }

    fn repeat(&mut self, pass: super::Pass) -> Result<(), Error> {
        let mut rounds = 0;
        while rounds < MOST_ROUNDS && self.rewrite(&[&[pass]])? {
            rounds += 1;
        }
        if rounds > 0 { self.print(true) } else { Ok(()) }
    }

    pub(super) fn finish_golfed(mut self) -> Result<Minified, Error> {
        self.rewrite(&[
            &[spellings::choose],
            &[lists::dissolve],
            &[guards::choose],
            &[bodies::open],
            &[lists::fill_calls],
            &[with::enclose],
        ])?;
        self.print(false)?;
        self.code = spell::finish(&self.code, self.choices)?;
        let (edits, variables) = self.look(|view| letters::give(view, &self.globals))?;
        let program = Program::new(self.code.edited(edits), Goal::Classic, self.prepared.platform);
        Ok(Minified { program, decisions: self.decisions.into_inner(), variables })
    }
}

impl View<'_> {
    /// Whether a family of rewrites is in use.
    fn golfs(&self, family: &str) -> bool {
        self.decides_named(family.to_owned(), true)
    }

    /// As [`Self::decides`], for all code that reads as `node` does. So repeats stay repeats.
    fn decides_at(&self, what: &str, node: NodeId, by_rule: bool) -> bool {
        let words = self.text(node).split(|c| !is_identifier_part(c) && "()".contains(c));
        // FNV-1a. The hash is written to the lock file, so it must be the same everywhere.
        let mut hash = 0x811c_9dc5_u32;
        for piece in words.flat_map(|it| it.split_inclusive(|c| !is_identifier_part(c))) {
            let word = piece.trim_end_matches(|c| !is_identifier_part(c));
            let label = self.placeholders().is_variable(word).then(|| self.placeholders().label(word));
            for byte in label.as_deref().unwrap_or(word).bytes().chain(piece[word.len()..].bytes()) {
                hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
            }
        }
        self.decides_named(format!("{what} {:06x}", hash >> 8), by_rule)
    }

    fn has_with(&self) -> bool {
        self.all().any(|(_, kind)| matches!(kind, AstKind::WithStatement(_)))
    }

    /// The `c` of `a = b = c`. Any other node is its own value.
    fn assigned_value(&self, node: NodeId) -> NodeId {
        match self.kind(node) {
            AstKind::AssignmentExpression(it) if it.operator.is_assign() => self.assigned_value(it.right.node_id()),
            _ => node,
        }
    }

    /// Whether the variable belongs to a function that the project wants fast.
    fn is_hot(&self, symbol: SymbolId) -> bool {
        let hot = self.prepared.golf.as_ref().map(|golf| &golf.hot).filter(|hot| !hot.is_empty());
        hot.is_some_and(|hot| {
            let label = self.label(symbol);
            let owner = label.rsplit(':').next().and_then(|it| it.split_once('.'));
            owner.is_some_and(|(owner, _)| hot.contains(owner))
        })
    }

    fn is_free(&self, node: NodeId, name: &str) -> bool {
        matches!(self.kind(node), AstKind::IdentifierReference(it) if it.name == name && self.symbol(it).is_none())
    }

    /// Whether `node` is the shim's context.
    fn is_context(&self, node: NodeId) -> bool {
        let name = self.prepared.shim.map(|context| context.variable());
        name.is_some_and(|name| self.is_free(node, name) && self.is_built_in(name))
    }

    /// Whether nothing but the truth of the expression matters.
    fn is_tested(&self, node: NodeId) -> bool {
        let parent = self.parent(node);
        match self.kind(parent) {
            AstKind::IfStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::DoWhileStatement(_)
            | AstKind::ForStatement(_) => true,
            AstKind::UnaryExpression(unary) => unary.operator.is_not(),
            AstKind::ConditionalExpression(choice) => choice.test.node_id() == node || self.is_tested(parent),
            AstKind::LogicalExpression(either) => !either.operator.is_coalesce() && self.is_tested(parent),
            _ => self.is_discarded(node),
        }
    }

    /// Whether any expression but a comma list can stand at `node` without parentheses.
    fn takes_assignment(&self, node: NodeId) -> bool {
        match self.parent_kind(node) {
            AstKind::CallExpression(it) => it.callee.node_id() != node,
            AstKind::NewExpression(it) => it.callee.node_id() != node,
            AstKind::ComputedMemberExpression(it) => it.expression.node_id() == node,
            AstKind::ConditionalExpression(it) => it.test.node_id() != node,
            AstKind::AssignmentExpression(it) => it.right.node_id() == node,
            AstKind::ObjectProperty(it) => it.value.node_id() == node,
            AstKind::VariableDeclarator(_)
            | AstKind::ArrayExpression(_)
            | AstKind::SpreadElement(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::SequenceExpression(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::ReturnStatement(_)
            | AstKind::IfStatement(_)
            | AstKind::ForStatement(_)
            | AstKind::ForInStatement(_)
            | AstKind::ForOfStatement(_) => true,
            _ => false,
        }
    }
}
