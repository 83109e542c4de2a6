//! What each function does, in the order in which it does it.
//!
//! A frame is a function together with the callbacks that run in line with it. A call brings along all that its
//! target may do.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};
use smidge_source::is_among;

use super::calls::{Calls, Role, callback_place};
use super::types::{TypeSet, Types};
use crate::passes::tuned::view::View;
use crate::platform::Traits;
use crate::platform::methods::READING;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Act {
    Read(SymbolId),
    Write(SymbolId),
    ReadObject,
    WriteObject,
    /// What follows may not run.
    Jump,
    /// Any code may run.
    Pause,
}

impl Act {
    pub fn is_reading(self) -> bool {
        matches!(self, Self::Read(_) | Self::ReadObject)
    }

    /// Whether the order of the two matters.
    pub fn clashes(self, other: Self) -> bool {
        match (self.min(other), self.max(other)) {
            (_, Self::Pause) => true,
            (first, Self::Jump) => !first.is_reading(),
            (Self::Read(one) | Self::Write(one), Self::Write(two)) => one == two,
            (Self::ReadObject | Self::WriteObject, Self::WriteObject) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub time: u32,
    pub frame: NodeId,
    pub node: NodeId,
    pub act: Act,
    /// It happens in a function that `node` calls.
    pub is_indirect: bool,
}

pub(super) struct Events<'v, 'a> {
    pub view: &'v View<'a>,
    pub calls: Calls<'v, 'a>,
    pub types: Types,
    /// For each node, the times at which it starts and ends. No two are equal.
    times: Vec<(u32, u32)>,
    frames: Vec<NodeId>,
    /// In order of time.
    pub all: Vec<Event>,
}

/// A call of this stands for a call of any function that gets away.
const ANY_FUNCTION: NodeId = NodeId::ROOT;

impl<'v, 'a> Events<'v, 'a> {
    /// `None` if the program's code may run where the text shows no call.
    pub fn of(view: &'v View<'a>) -> Option<Self> {
        let is_obscure = view.all().any(|(_, kind)| match kind {
            AstKind::Decorator(_) => true,
            AstKind::Function(function) => function.generator,
            AstKind::ForOfStatement(each) => each.r#await,
            AstKind::VariableDeclaration(declaration) => declaration.kind.is_using(),
            _ => false,
        });
        if is_obscure || view.effects().has_hidden_calls { None } else { Self::as_written(view) }
    }

    /// Without those hidden calls. It is still right about a variable that no other function can reach.
    pub fn as_written(view: &'v View<'a>) -> Option<Self> {
        if view.has_with() {
            return None;
        }
        let calls = Calls::of(view);
        let (types, times) = (Types::of(&calls), times(view));
        let mut events = Self { view, calls, types, times, frames: Vec::new(), all: Vec::new() };

        let (mut called, mut callees) = (Vec::new(), Vec::new());
        let mut inner: Vec<NodeId> = Vec::new();
        for (node, kind) in view.all() {
            let frame = inner.get(view.parent(node).index()).copied().unwrap_or(NodeId::ROOT);
            let is_frame =
                kind.is_function_like() && !events.calls.is_inline(node) || matches!(kind, AstKind::Class(_));
            events.frames.push(frame);
            inner.push(if is_frame { node } else { frame });
            if is_frame && events.calls.roles(node).iter().any(|&(_, role)| role == Role::Unknown) {
                callees.push((ANY_FUNCTION, node));
            }
        }
        for (node, kind) in view.all().filter(|&(node, _)| view.span(node).start < view.length_of_code()) {
            events.note(node, kind, &mut |target| called.push((node, target)));
        }

        let in_function =
            |&(node, target): &(NodeId, NodeId)| Some((events.frame(node), target)).filter(|it| it.0 != ANY_FUNCTION);
        callees.extend(called.iter().filter_map(in_function));
        let mut acts: BTreeMap<NodeId, BTreeSet<Act>> = BTreeMap::new();
        for event in events.all.iter().filter(|it| it.frame != NodeId::ROOT && it.act != Act::Jump) {
            acts.entry(event.frame).or_default().insert(event.act);
        }
        let mut reached: BTreeMap<NodeId, BTreeSet<Act>> = BTreeMap::new();
        for (node, target) in called {
            let all = reached.entry(target).or_insert_with(|| {
                let (mut frames, mut done) = (vec![target], 0);
                while let Some(&frame) = frames.get(done) {
                    for &(_, callee) in callees.iter().filter(|it| it.0 == frame) {
                        frames.extend(Some(callee).filter(|it| !frames.contains(it)));
                    }
                    done += 1;
                }
                frames.iter().filter_map(|frame| acts.get(frame)).flatten().copied().collect()
            });
            let (time, frame) = (events.end(node), events.frame(node));
            events.all.extend(all.iter().map(|&act| Event { time, frame, node, act, is_indirect: true }));
        }
        events.all.sort_by_key(|event| event.time);
        Some(events)
    }

    pub fn start(&self, node: NodeId) -> u32 {
        self.times[node.index()].0
    }

    pub fn end(&self, node: NodeId) -> u32 {
        self.times[node.index()].1
    }

    pub fn frame(&self, node: NodeId) -> NodeId {
        self.frames[node.index()]
    }

    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.start(outer) <= self.start(inner) && self.end(inner) <= self.end(outer)
    }

    /// What `frame` does after `from`, up to and at `to`.
    pub fn between(&self, frame: NodeId, from: u32, to: u32) -> impl Iterator<Item = &Event> {
        let first = self.all.partition_point(|event| event.time <= from);
        self.all[first..].iter().take_while(move |event| event.time <= to).filter(move |event| event.frame == frame)
    }

    /// What it does to evaluate `node`.
    pub fn acts(&self, node: NodeId) -> BTreeSet<Act> {
        self.between(self.frame(node), self.start(node), self.end(node)).map(|event| event.act).collect()
    }

    /// Whether `acts` may as well be done at `to` as at `from`.
    pub fn can_wait(&self, acts: &BTreeSet<Act>, frame: NodeId, from: u32, to: u32) -> bool {
        self.between(frame, from, to).all(|event| !acts.iter().any(|act| act.clashes(event.act)))
    }

    fn add(&mut self, node: NodeId, at: NodeId, act: Act) {
        self.all.push(Event { time: self.end(at), frame: self.frame(node), node, act, is_indirect: false });
    }

    /// Notes what `node` itself does, and tells `call` of the frames that it runs.
    fn note(&mut self, node: NodeId, kind: AstKind<'a>, call: &mut dyn FnMut(NodeId)) {
        let view = self.view;
        let converts = |it: &Expression<'a>| !self.types.is(it.node_id(), TypeSet::PRIMITIVE);
        let reads_object = match kind {
            AstKind::IdentifierReference(name) => return self.note_name(node, view.symbol(name), &name.name, call),
            AstKind::BindingIdentifier(name) => return self.note_binding(node, name.symbol_id()),
            AstKind::StaticMemberExpression(_)
            | AstKind::ComputedMemberExpression(_)
            | AstKind::PrivateFieldExpression(_) => {
                return self.note_member(node, kind, call);
            }
            AstKind::CallExpression(it) => return self.note_call(node, &it.callee, &it.arguments, call),
            AstKind::NewExpression(it) => return self.note_call(node, &it.callee, &it.arguments, call),
            AstKind::TaggedTemplateExpression(it) => return self.note_call(node, &it.tag, &[], call),
            AstKind::Class(_) | AstKind::ImportExpression(_) => {
                self.add(node, node, Act::WriteObject);
                return call(ANY_FUNCTION);
            }
            AstKind::AwaitExpression(_) => return self.add(node, node, Act::Pause),
            AstKind::ReturnStatement(_)
            | AstKind::BreakStatement(_)
            | AstKind::ContinueStatement(_)
            | AstKind::ThrowStatement(_) => return self.add(node, node, Act::Jump),
            AstKind::ForOfStatement(each) => return self.note_iteration(each.left.node_id(), call),
            AstKind::ForInStatement(each) => return self.add(node, each.left.node_id(), Act::ReadObject),
            AstKind::SpreadElement(_) | AstKind::ArrayPattern(_) | AstKind::ArrayAssignmentTarget(_) => {
                return self.note_iteration(node, call);
            }
            AstKind::ObjectPattern(_) | AstKind::ObjectAssignmentTarget(_) => true,
            // An operator may ask an array or a date for its value.
            AstKind::BinaryExpression(it) => {
                !matches!(it.operator, BinaryOperator::StrictEquality | BinaryOperator::StrictInequality)
                    && (converts(&it.left) || converts(&it.right))
            }
            AstKind::UnaryExpression(it) => it.operator != UnaryOperator::LogicalNot && converts(&it.argument),
            AstKind::UpdateExpression(it) => !self.types.is(it.argument.node_id(), TypeSet::PRIMITIVE),
            AstKind::AssignmentExpression(it) => {
                !it.operator.is_assign()
                    && (!self.types.is(it.left.node_id(), TypeSet::PRIMITIVE) || converts(&it.right))
            }
            AstKind::TemplateLiteral(it) => {
                // Each hole is turned into text before the next is evaluated.
                for hole in it.expressions.iter().filter(|it| !self.types.is(it.node_id(), TypeSet::PRIMITIVE)) {
                    let (time, frame) = (self.end(hole.node_id()) + 1, self.frame(node));
                    self.all.push(Event { time, frame, node, act: Act::ReadObject, is_indirect: false });
                }
                false
            }
            AstKind::ObjectProperty(it) => it.computed,
            _ => false,
        };
        if reads_object {
            self.add(node, node, Act::ReadObject);
        }
    }

    fn note_iteration(&mut self, node: NodeId, call: &mut dyn FnMut(NodeId)) {
        self.add(node, node, Act::ReadObject);
        if self.view.effects().has_iterators {
            self.add(node, node, Act::WriteObject);
            call(ANY_FUNCTION);
        }
    }

    /// The node at whose end the name or member at `node` gets its value, and whether the old value is read first.
    fn writing(&self, node: NodeId) -> (NodeId, bool) {
        match self.view.parent_kind(node) {
            AstKind::AssignmentExpression(it) => (self.view.parent(node), !it.operator.is_assign()),
            AstKind::UpdateExpression(_) | AstKind::UnaryExpression(_) => (self.view.parent(node), true),
            AstKind::AssignmentPattern(_)
            | AstKind::AssignmentTargetWithDefault(_)
            | AstKind::AssignmentTargetPropertyIdentifier(_) => (self.view.parent(node), false),
            _ => (node, false),
        }
    }

    fn note_name(&mut self, node: NodeId, symbol: Option<SymbolId>, name: &str, call: &mut dyn FnMut(NodeId)) {
        let view = self.view;
        let writing = view.is_written(node).then(|| self.writing(node));
        // Other globals, such as `innerWidth` and `event`, change by themselves.
        let is_stable = view.is_built_in(name)
            && (name.len() == 1 && view.prepared.shim.is_some()
                || Traits::is_constant_global(name)
                || view.is_callee(node)
                || is_among(name, "document window undefined NaN Infinity Math JSON"));
        let is_member = symbol.map_or(!is_stable, |symbol| view.is_pinned(symbol)) || name == "arguments";
        if writing.is_none_or(|(_, reads)| reads) {
            symbol.into_iter().for_each(|symbol| self.add(node, node, Act::Read(symbol)));
            is_member.then(|| self.add(node, node, Act::ReadObject));
        }
        if let Some((at, _)) = writing {
            symbol.into_iter().for_each(|symbol| self.add(node, at, Act::Write(symbol)));
            is_member.then(|| self.add(node, at, Act::WriteObject));
            if symbol.is_none() && name == "location" {
                call(ANY_FUNCTION);
            }
        }
    }

    fn note_binding(&mut self, node: NodeId, symbol: SymbolId) {
        self.add(node, self.writing(node).0, Act::Write(symbol));
        if self.view.is_pinned(symbol) {
            self.add(node, self.writing(node).0, Act::WriteObject);
        }
    }

    fn note_member(&mut self, node: NodeId, kind: AstKind<'a>, call: &mut dyn FnMut(NodeId)) {
        let view = self.view;
        let name = if let AstKind::StaticMemberExpression(it) = kind { Some(it.property.name.as_str()) } else { None };
        let writing = view.is_written(node).then(|| self.writing(node));
        let is_stable = view.math_member(kind).is_some()
            || view.is_callee(node) && name.is_some_and(|name| !view.effects().own_members.has(name));
        if writing.map_or(!is_stable, |(_, reads)| reads) {
            self.add(node, node, Act::ReadObject);
        }
        if let Some((at, _)) = writing {
            self.add(node, at, Act::WriteObject);
            if view.effects().write_may_run_code(name) {
                call(ANY_FUNCTION);
            }
        }
    }

    fn note_call(
        &mut self,
        node: NodeId,
        callee: &Expression<'a>,
        arguments: &[Argument<'a>],
        call: &mut dyn FnMut(NodeId),
    ) {
        let view = self.view;
        if let Some(target) = self.calls.target(callee) {
            return call(target);
        }
        let is_primitive = |it: &Argument<'a>| self.types.is(it.node_id(), TypeSet::PRIMITIVE);
        let has_objects = !arguments.iter().all(is_primitive);
        if view.math_member(view.kind(callee.node_id())).is_some() {
            if has_objects {
                self.add(node, node, Act::ReadObject);
            }
            return;
        }
        let name = view.built_in(callee);
        let object = callee.as_member_expression().map(|it| it.object().node_id());
        let iterates = matches!(view.kind(node), AstKind::CallExpression(it) if self.calls.iterates(it));
        let is_plain = object.is_some_and(|it| view.is_context(it) || view.is_free(it, "Math")) && name.is_some();
        let mut is_reading = name.is_some_and(|name| is_among(name, READING)) && !self.view.effects().has_iterators;
        if iterates {
            match arguments.get(name.map_or(0, callback_place)).and_then(|it| self.calls.target(it.as_expression()?)) {
                Some(target) => call(target),
                None => is_reading = false,
            }
        }
        self.add(node, node, if is_reading { Act::ReadObject } else { Act::WriteObject });
        if !is_plain && !is_reading {
            call(ANY_FUNCTION);
        }
    }
}

/// Numbers the nodes in the order of evaluation.
fn times(view: &View<'_>) -> Vec<(u32, u32)> {
    let mut children = vec![Vec::new(); view.semantic.nodes().len()];
    view.all().skip(1).for_each(|(node, _)| children[view.parent(node).index()].push(node));
    let mut times = vec![(0, 0); children.len()];
    let (mut pending, mut clock) = (vec![(NodeId::ROOT, false)], 0);
    while let Some((node, is_done)) = pending.pop() {
        // The odd times are for what happens between two nodes.
        clock += 2;
        if is_done {
            times[node.index()].1 = clock;
            continue;
        }
        times[node.index()].0 = clock;
        let order = &mut children[node.index()];
        let count = order.len();
        match view.kind(node) {
            AstKind::ForStatement(each) if each.update.is_some() => order.swap(count - 2, count - 1),
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => order.swap(0, 1),
            AstKind::VariableDeclarator(_) => order.reverse(),
            // A function that is called in line runs after all the arguments.
            AstKind::CallExpression(_) => order.sort_by_key(|&child| view.kind(child).is_function_like()),
            AstKind::AssignmentExpression(it) if it.left.is_assignment_target_pattern() => order.reverse(),
            _ => {}
        }
        pending.push((node, true));
        pending.extend(order.iter().rev().map(|&child| (child, false)));
    }
    times
}
