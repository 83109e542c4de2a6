//! Moves the value of a variable to its use, past code that has no bearing on it.
//!
//! `let a = b.c * 2; f(); g(a)` becomes `f(); g(b.c * 2)` if `f` cannot change `b` or its `c`.

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::GetSpan;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Access;
use super::rewrite::{Piece, Rewrite, pieces};
use super::view::{View, is_list};

/// No value moves past more nodes than this, which keeps the time linear.
const FARTHEST: usize = 600;
/// How many values may land inside each other in one round.
const MOST_NESTED: usize = 12;

pub(super) fn forward(view: &View<'_>, rewrite: &mut Rewrite) {
    if !view.choices.forwards || view.prepared.golf.is_some() {
        return;
    }
    let mut mover =
        Mover { view, arrivals: FxHashMap::default(), latest_arrival: NodeId::ROOT, aliases: FxHashSet::default() };
    for (node, kind) in view.all() {
        if let AstKind::VariableDeclarator(variable) = kind
            && let (Some(name), Some(value)) = (variable.id.get_binding_identifier(), &variable.init)
            && variable.id.is_binding_identifier()
            && is_list(view.parent_kind(view.parent(node)))
            && view.is_declared_once(name.symbol_id())
            && view.is_ready(name.symbol_id())
            && !view.uses(name.symbol_id()).any(|user| view.is_deleted(user))
            && mover.take(name.symbol_id(), value.node_id(), rewrite).is_some()
        {
            rewrite.replace(variable.span, pieces![name.span, "=0"]);
        }
    }
}

struct Mover<'v, 'a> {
    view: &'v View<'a>,
    /// What the values that have moved do, by where they have landed, and how deeply they nest.
    arrivals: FxHashMap<NodeId, (Access, usize)>,
    latest_arrival: NodeId,
    /// The variables that have given or taken a name in this round.
    aliases: FxHashSet<SymbolId>,
}

impl Mover<'_, '_> {
    fn take(&mut self, symbol: SymbolId, value: NodeId, rewrite: &mut Rewrite) -> Option<()> {
        let view = self.view;
        let (first, last) = (view.uses(symbol).min()?, view.uses(symbol).max()?);
        if last.index().checked_sub(value.index())? > FARTHEST || first < value || self.aliases.contains(&symbol) {
            return None;
        }
        match view.symbol_at(view.kind(value)) {
            Some(original) if first != last || !view.is_fixed(symbol) => self.merge(symbol, original, value, rewrite),
            _ if first == last && view.is_fixed(symbol) => self.move_to(first, symbol, value, rewrite),
            _ => None,
        }
    }

    fn move_to(&mut self, user: NodeId, symbol: SymbolId, value: NodeId, rewrite: &mut Rewrite) -> Option<()> {
        let view = self.view;
        let list = view.parent(view.parent(view.parent(value)));
        let is_certain = self.is_certain(user, list)?;
        let arrived = view.tree(value).filter_map(|(node, _)| self.arrivals.get(&node));
        let (own, depth) = arrived.fold((view.access(value), 1), |all, it| (all.0 | it.0, all.1.max(it.1 + 1)));
        let passed = self.between(value, user);
        let is_always_run = is_certain && !passed.jumps;
        let shows_errors = (own.may_throw || passed.may_throw) && view.may_be_caught(value);
        let is_safe = !own.clashes(passed)
            && !own.jumps
            && (is_always_run || !own.has_effects())
            && !(shows_errors && own.may_throw && (!is_always_run || passed.has_effects()))
            && !(shows_errors && passed.may_throw && own.has_effects())
            && !view.kind(value).is_function_like()
            && view.kind(value).as_class().is_none()
            && depth <= MOST_NESTED
            && view.can_move(value, user);
        (is_safe && view.decides("ahead", symbol, true)).then(|| {
            self.arrive(user, own, depth);
            rewrite.replace(view.span(user), pieces!["(0,(", view.span(value), "))"]);
        })
    }

    /// `let a = b; f(a, a)` becomes `f(b, b)` if `b` stays as it is meanwhile, or is never needed again.
    fn merge(&mut self, symbol: SymbolId, original: SymbolId, value: NodeId, rewrite: &mut Rewrite) -> Option<()> {
        let view = self.view;
        let list = view.parent(view.parent(view.parent(value)));
        let is_usable = view.choices.aliases
            && view.is_declared_once(original)
            && !view.is_implicit(original)
            && !view.is_captured(symbol)
            && !self.aliases.contains(&original)
            && !self.arrivals.contains_key(&value)
            && view.uses(symbol).all(|user| view.can_move(value, user));
        if !is_usable {
            return None;
        }
        let statement =
            view.semantic.nodes().ancestor_ids(view.uses(symbol).max()?).find(|&it| view.parent(it) == list)?;
        let end = view.tree(statement).take(FARTHEST).enumerate().last().filter(|it| it.0 + 1 < FARTHEST)?.1.0;
        let owner = view.accesses().owner(value);
        let during = (value.index()..=end.index()).map(|id| self.access_of(NodeId::from_usize(id), owner));
        let is_unchanged = view.is_fixed(symbol) && !during.into_iter().any(|it| it.clashes(view.access(value)));
        let is_dead = !view.is_captured(original)
            && view.uses(original).max() == Some(value)
            && view.runs_once(value, view.scoping().symbol_scope_id(original))
            && view.is_ready(original)
            && is_assignable(original, view)
            && is_assignable(symbol, view)
            // A value that is on its way past this place may still need the old one.
            && self.latest_arrival < value;
        (is_unchanged || is_dead).then(|| {
            self.aliases.extend([symbol, original]);
            for user in view.uses(symbol) {
                self.arrive(user, view.access(value), 0);
                rewrite.replace(view.span(user), vec![Piece::Verbatim(view.span(value))]);
            }
        })
    }

    fn arrive(&mut self, user: NodeId, access: Access, depth: usize) {
        self.arrivals.insert(user, (access, depth));
        self.latest_arrival = self.latest_arrival.max(user);
    }

    fn access_of(&self, node: NodeId, owner: NodeId) -> Access {
        self.view.accesses().alone(node, owner) | self.arrivals.get(&node).map(|it| it.0).unwrap_or_default()
    }

    /// What may happen after `value` and before `user`.
    fn between(&self, value: NodeId, user: NodeId) -> Access {
        let view = self.view;
        let (owner, start, place) = (view.accesses().owner(value), view.span(value).end, view.span(user));
        let mut all = Access::default();
        for node in (value.index()..user.index()).map(NodeId::from_usize) {
            // A hole or a key is turned into text before what follows is evaluated.
            let has_begun = match view.kind(node) {
                AstKind::TemplateLiteral(it) => it.expressions.first().is_some_and(|it| it.span().end <= place.start),
                kind => kind.as_object_property().is_some_and(|it| it.computed),
            } && view.span(node).start >= start;
            if has_begun || view.span(node).start >= start && !view.span(node).contains_inclusive(place) {
                all = all | self.access_of(node, owner);
            }
        }
        all
    }

    /// Whether `user` runs each time that its statement in `list` does. `None` if it may run twice, or out of turn.
    fn is_certain(&self, user: NodeId, list: NodeId) -> Option<bool> {
        let (view, mut node, mut is_certain) = (self.view, user, true);
        while view.parent(node) != list {
            let is = |part: NodeId| part == node;
            is_certain &= match view.parent_kind(node) {
                AstKind::LogicalExpression(it) => is(it.left.node_id()),
                AstKind::ConditionalExpression(it) => is(it.test.node_id()),
                AstKind::IfStatement(it) => is(it.test.node_id()),
                AstKind::SwitchStatement(it) => is(it.discriminant.node_id()).then_some(true)?,
                AstKind::ForStatement(it) => is(it.init.as_ref()?.node_id()).then_some(true)?,
                AstKind::ForInStatement(it) => is(it.right.node_id()).then_some(true)?,
                AstKind::ForOfStatement(it) => is(it.right.node_id()).then_some(true)?,
                AstKind::AssignmentExpression(it) => !it.operator.is_logical() || is(it.left.node_id()),
                AstKind::ChainExpression(it) => it.span.start == view.span(user).start,
                AstKind::BlockStatement(_)
                | AstKind::ExpressionStatement(_)
                | AstKind::ReturnStatement(_)
                | AstKind::ThrowStatement(_)
                | AstKind::VariableDeclaration(_)
                | AstKind::VariableDeclarator(_)
                | AstKind::SequenceExpression(_)
                | AstKind::BinaryExpression(_)
                | AstKind::UnaryExpression(_)
                | AstKind::UpdateExpression(_)
                | AstKind::AwaitExpression(_)
                | AstKind::CallExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::StaticMemberExpression(_)
                | AstKind::ComputedMemberExpression(_)
                | AstKind::ArrayExpression(_)
                | AstKind::ObjectExpression(_)
                | AstKind::ObjectProperty(_)
                | AstKind::SpreadElement(_)
                | AstKind::TemplateLiteral(_) => true,
                _ => return None,
            };
            node = view.parent(node);
        }
        Some(is_certain)
    }
}

fn is_assignable(symbol: SymbolId, view: &View<'_>) -> bool {
    let (flags, node) = (view.scoping().symbol_flags(symbol), view.scoping().symbol_declaration(symbol));
    match view.kind(node) {
        // The head of a loop goes on using its variables.
        AstKind::VariableDeclarator(_) => !flags.is_const_variable() && is_list(view.parent_kind(view.parent(node))),
        kind => matches!(kind, AstKind::FormalParameter(_)),
    }
}
