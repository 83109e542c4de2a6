//! Whether code can see that a variable has no value yet. If not, it needs no `let`.
//!
//! A value is never taken away, so calls that the text does not show make no difference here.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};

use super::calls::Role;
use super::events::{Act, Event, Events};

/// How many calls are followed from a read, and from a write, on the way to each other.
const MOST_CALLS: usize = 3;

/// The writes of a variable, and the calls that always make one, each with its time.
type Setters = BTreeSet<(NodeId, u32)>;

impl Events<'_, '_> {
    pub fn is_never_read_unset(&self, symbol: SymbolId) -> bool {
        self.reads_when_unset(symbol).next().is_none()
    }

    /// Whether nothing would tell 0 from `undefined` as its first value.
    pub fn may_start_as_zero(&self, symbol: SymbolId) -> bool {
        let is_tested = |read: &Event| !self.view.is_written(read.node) && self.view.is_tested(read.node);
        !self.is_never_read_unset(symbol) && self.reads_when_unset(symbol).all(is_tested)
    }

    fn reads_when_unset(&self, symbol: SymbolId) -> impl Iterator<Item = &Event> {
        let setters = self.setters(symbol);
        self.uses(symbol).filter(move |event| {
            event.act == Act::Read(symbol)
                && !self.would_be_fatal(event.node)
                && !self.is_set_at(&setters, event.node, event.time, MOST_CALLS)
        })
    }

    /// Whether `undefined` at `node` would be an uncaught error, which is assumed not to happen.
    fn would_be_fatal(&self, node: NodeId) -> bool {
        let throws = match self.view.parent_kind(node) {
            AstKind::StaticMemberExpression(member) => !member.optional,
            AstKind::ComputedMemberExpression(member) => !member.optional && member.object.node_id() == node,
            AstKind::CallExpression(call) => !call.optional && call.callee.node_id() == node,
            _ => false,
        };
        throws && !self.view.may_be_caught(node)
    }

    fn setters(&self, symbol: SymbolId) -> Setters {
        let view = self.view;
        let writes = self.uses(symbol).filter(|it| it.act == Act::Write(symbol));
        let mut setters: Setters = writes.map(|it| (it.node, it.time)).collect();
        let is_always_reached = |&&(node, time): &&(NodeId, u32)| {
            let Some(function) = view.callable(self.frame(node)).filter(|it| it.is_plain) else { return false };
            let body = function.body.map(|it| it.node_id()).or(function.result.map(|it| it.node_id()));
            body == Some(self.region_after(node)) && self.between(function.node, 0, time).all(|it| it.act != Act::Jump)
        };
        for _ in 0..MOST_CALLS {
            let roles = setters.iter().filter(is_always_reached).flat_map(|it| self.calls.roles(self.frame(it.0)));
            let calls: Vec<_> = roles.filter(|it| it.1 == Role::Called).map(|(place, _)| view.parent(place)).collect();
            let plain =
                calls.into_iter().filter(|&call| view.kind(call).as_call_expression().is_some_and(|it| !it.optional));
            setters.extend(plain.map(|call| (call, self.end(call))));
        }
        setters
    }

    /// Whether a write has always happened by the `time` at which `node` runs.
    fn is_set_at(&self, setters: &Setters, node: NodeId, time: u32, callers: usize) -> bool {
        let (view, frame) = (self.view, self.frame(node));
        let mut earlier = setters.iter().filter(|&&(setter, at)| self.frame(setter) == frame && at < time);
        if earlier.any(|&(setter, _)| self.contains(self.region_after(setter), node)) {
            return true;
        }
        if callers == 0 || !view.kind(frame).is_function_like() {
            return false;
        }
        // A function runs only after it was made, and after it was called or handed on. A declaration is made first.
        let is_set_before = |place| {
            !matches!(view.kind(place), AstKind::Function(it) if it.is_declaration())
                && self.is_set_at(setters, place, self.start(place), callers - 1)
        };
        is_set_before(frame)
            || self.calls.roles(frame).into_iter().all(|(place, role)| match role {
                Role::Called => self.is_set_at(setters, view.parent(place), self.end(view.parent(place)), callers - 1),
                _ => is_set_before(place),
            })
    }
}
