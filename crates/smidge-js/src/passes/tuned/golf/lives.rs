//! When a variable's value is needed. One that is needed only for a stretch of one frame can be a global.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};

use super::events::{Act, Event, Events};
use crate::passes::tuned::view::View;

/// A live range.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub frame: NodeId,
    /// The time of the write that comes before every other use.
    pub start: u32,
    pub end: u32,
}

impl Events<'_, '_> {
    /// The frames' own uses of `symbol`, in order. A `let` without a value does not count.
    pub fn uses(&self, symbol: SymbolId) -> impl Iterator<Item = &Event> {
        self.all.iter().filter(move |event| {
            !event.is_indirect
                && matches!(event.act, Act::Read(it) | Act::Write(it) if it == symbol)
                && !self.is_bare(event.node)
        })
    }

    /// Whether it is the `a` of `let a`.
    fn is_bare(&self, node: NodeId) -> bool {
        let owner = self.view.parent_kind(self.view.parent(self.view.parent(node)));
        matches!(self.view.parent_kind(node), AstKind::VariableDeclarator(it) if it.init.is_none())
            && !matches!(owner, AstKind::ForInStatement(_) | AstKind::ForOfStatement(_))
    }

    pub fn life(&self, symbol: SymbolId) -> Option<Life> {
        let view = self.view;
        let first = self.uses(symbol).next().filter(|it| it.act == Act::Write(symbol) && !view.is_pinned(symbol))?;
        let region = self.region_after(first.node);
        let mut life = Life { frame: first.frame, start: first.time, end: first.time };
        for event in self.uses(symbol) {
            if event.frame != life.frame || !self.contains(region, event.node) {
                return None;
            }
            life.end = life.end.max(event.time).max(self.end_of_repeats(event.node, life.start).unwrap_or(0));
        }
        Some(life)
    }

    /// The largest node in which all that comes after `node` runs only once `node` has.
    pub fn region_after(&self, mut node: NodeId) -> NodeId {
        let view = self.view;
        while node != NodeId::ROOT && self.always_runs(node) {
            node = view.parent(node);
        }
        match view.parent_kind(node) {
            AstKind::ForInStatement(it) if it.left.node_id() == node => view.parent(node),
            AstKind::ForOfStatement(it) if it.left.node_id() == node => view.parent(node),
            _ => node,
        }
    }

    /// Whether the frame cannot be entered again while `symbol` is needed.
    pub fn is_undisturbed(&self, symbol: SymbolId, life: Life) -> bool {
        let mut events = self.between(life.frame, life.start, life.end);
        !events.any(|it| it.act == Act::Pause || it.is_indirect && it.act == Act::Write(symbol))
    }

    /// The end of the outermost loop or callback that repeats `node`, but not what happens at `since`.
    pub fn end_of_repeats(&self, node: NodeId, since: u32) -> Option<u32> {
        let (view, frame) = (self.view, self.frame(node));
        let around = view.semantic.nodes().ancestor_ids(node).take_while(|&it| it != frame);
        let repeats =
            |&outer: &NodeId| self.repeats_from(outer).is_some_and(|from| since <= from && from <= self.start(node));
        let outer = around.filter(repeats).last()?;
        Some(self.end(if view.kind(outer).is_function_like() { view.parent(outer) } else { outer }))
    }

    /// For a loop or a callback, the time after which its parts may run again.
    fn repeats_from(&self, node: NodeId) -> Option<u32> {
        match self.view.kind(node) {
            AstKind::ForStatement(each) => {
                Some(each.init.as_ref().map_or(self.start(node), |it| self.end(it.node_id())))
            }
            AstKind::ForInStatement(each) => Some(self.end(each.right.node_id())),
            AstKind::ForOfStatement(each) => Some(self.end(each.right.node_id())),
            AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_) => Some(self.start(node)),
            kind => kind.is_function_like().then(|| self.start(node)),
        }
    }

    /// Whether `node` has run once its parent has come to its end, or to a later part.
    fn always_runs(&self, node: NodeId) -> bool {
        let (view, parent) = (self.view, self.view.parent(node));
        let is_link =
            |kind: AstKind<'_>| kind.is_member_expression_kind() || matches!(kind, AstKind::CallExpression(_));
        match view.kind(parent) {
            kind if is_link(kind) => {
                let beyond = view.semantic.nodes().ancestor_kinds(parent).find(|&it| !is_link(it));
                !matches!(beyond, Some(AstKind::ChainExpression(_)))
            }
            AstKind::LogicalExpression(it) => it.left.node_id() == node,
            AstKind::ConditionalExpression(it) => it.test.node_id() == node,
            AstKind::IfStatement(it) => it.test.node_id() == node,
            AstKind::SwitchStatement(it) => it.discriminant.node_id() == node,
            AstKind::ForStatement(it) => {
                it.body.node_id() != node && it.update.as_ref().is_none_or(|it| it.node_id() != node)
            }
            AstKind::ForInStatement(it) => it.right.node_id() == node,
            AstKind::ForOfStatement(it) => it.right.node_id() == node,
            AstKind::AssignmentExpression(it) => !it.operator.is_logical() || it.left.node_id() == node,
            AstKind::Program(_)
            | AstKind::FunctionBody(_)
            | AstKind::BlockStatement(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::ReturnStatement(_)
            | AstKind::VariableDeclaration(_)
            | AstKind::VariableDeclarator(_)
            | AstKind::SequenceExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::UnaryExpression(_)
            | AstKind::UpdateExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::NewExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::SpreadElement(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::ArrayPattern(_)
            | AstKind::ObjectPattern(_)
            | AstKind::BindingProperty(_)
            | AstKind::ArrayAssignmentTarget(_)
            | AstKind::ObjectAssignmentTarget(_)
            | AstKind::AssignmentTargetPropertyProperty(_) => true,
            _ => false,
        }
    }

    /// Whether `node` runs exactly once each time that `outer` does, but for jumps.
    pub fn is_certain(&self, mut node: NodeId, outer: NodeId) -> bool {
        while node != outer {
            let parent = self.view.parent(node);
            if !self.always_runs(node) || self.repeats_from(parent).is_some_and(|from| from <= self.start(node)) {
                return false;
            }
            node = parent;
        }
        true
    }

    /// Whether each of the two runs just when the other does, but for jumps.
    pub fn run_together(&self, one: NodeId, other: NodeId) -> bool {
        let outer = self.view.semantic.nodes().ancestor_ids(one).find(|&outer| self.contains(outer, other));
        outer.is_some_and(|outer| self.is_certain(one, outer) && self.is_certain(other, outer))
    }
}

/// The pairs of undeclared globals that may share a name.
pub(super) fn apart(view: &View<'_>) -> BTreeSet<(String, String)> {
    let Some(events) = Events::of(view) else { return BTreeSet::new() };
    let disturbers = |symbol: SymbolId| {
        let life = events.life(symbol).filter(|&life| events.is_undisturbed(symbol, life))?;
        let acts: BTreeSet<Act> = events.between(life.frame, life.start, life.end).map(|it| it.act).collect();
        Some((symbol, acts))
    };
    let brief: Vec<_> = view.scoping().symbol_ids().filter(|&it| view.is_implicit(it)).filter_map(disturbers).collect();
    let name = |symbol| view.name(symbol).to_owned();
    let mut pairs = BTreeSet::new();
    for (one, during_one) in &brief {
        for (other, during_other) in &brief {
            if !during_one.contains(&Act::Write(*other)) && !during_other.contains(&Act::Write(*one)) {
                pairs.insert((name(*one), name(*other)));
            }
        }
    }
    pairs
}
