//! What code reads and writes, with all that it calls: compilers' mod/ref analysis.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Class, ClassElement, Expression};
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};
use rustc_hash::FxHashMap;
use smidge_source::is_among;

use super::facts::{Access, Accesses, Member, Places};
use super::view::View;
use crate::platform::{Conduct, Traits};
use crate::syntax::scopes_between;

impl Accesses {
    pub fn of(view: &View<'_>) -> Self {
        let mut finder = Finder::new(view);
        let (mut own, mut calls) = (Vec::new(), Vec::new());
        let mut summaries: FxHashMap<NodeId, Access> = FxHashMap::default();
        let mut callers: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for (node, kind) in view.all() {
            let (access, owner) = (finder.own(node, kind), finder.owners[node.index()]);
            own.push(access);
            let seen = if finder.initialises(node, kind) { Access::THROWING } else { access.outside() };
            if seen != Access::NONE {
                summaries.entry(owner).and_modify(|all| *all = *all | seen).or_insert(seen);
            }
            for callee in finder.callees.drain(..) {
                calls.push((node, callee));
                callers.entry(callee).or_default().push(owner);
            }
            if let Some((access, parts)) = finder.when_called(node, kind) {
                summaries.entry(node).and_modify(|all| *all = *all | access).or_insert(access);
                parts.into_iter().for_each(|part| callers.entry(part).or_default().push(node));
            }
        }
        let mut changed: Vec<NodeId> = summaries.keys().copied().collect();
        while let Some(callee) = changed.pop() {
            let access = summaries[&callee];
            for &caller in callers.get(&callee).into_iter().flatten() {
                let all = summaries.entry(caller).or_default();
                if *all | access != *all {
                    *all = *all | access;
                    changed.push(caller);
                }
            }
        }
        for (call, callee) in calls {
            own[call.index()] = own[call.index()] | summaries.get(&callee).copied().unwrap_or_default();
        }
        Self { own, owners: finder.owners }
    }

    /// What `node` itself does when `owner` runs. That is nothing if it lies in another function.
    pub fn alone(&self, node: NodeId, owner: NodeId) -> Access {
        if self.owners[node.index()] == owner { self.own[node.index()] } else { Access::NONE }
    }

    pub fn owner(&self, node: NodeId) -> NodeId {
        self.owners[node.index()]
    }
}

impl<'a> View<'a> {
    pub fn accesses(&self) -> &Accesses {
        self.accesses.get_or_init(|| Accesses::of(self))
    }

    /// All that evaluating `node` does.
    pub fn access(&self, node: NodeId) -> Access {
        if self.kind(node).is_function_like() {
            return Access::NONE;
        }
        let (accesses, inside) = (self.accesses(), self.tree(node));
        inside.fold(Access::NONE, |all, (part, _)| all | accesses.alone(part, accesses.owner(node)))
    }

    /// Whether the expression may be left out when nothing takes its value.
    pub fn is_idle(&self, node: NodeId) -> bool {
        let access = self.access(node);
        !(access.has_effects() || access.may_throw && self.may_be_caught(node))
    }

    /// Whether the expression surely gives no object.
    pub fn is_primitive(&self, value: &Expression<'a>) -> bool {
        match value {
            Expression::UnaryExpression(_)
            | Expression::BinaryExpression(_)
            | Expression::UpdateExpression(_)
            | Expression::TemplateLiteral(_) => true,
            Expression::StaticMemberExpression(it) => {
                let name = it.property.name.as_str();
                self.marks().is_private(name) && !self.effects().non_numeric_members.has(name)
            }
            Expression::CallExpression(call) => self.math_member(self.kind(call.callee.node_id())).is_some(),
            Expression::RegExpLiteral(_) => false,
            _ => value.is_literal(),
        }
    }
}

/// How the code uses a variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_written: bool,
    is_captured: bool,
    is_written_elsewhere: bool,
}

struct Finder<'v, 'a> {
    view: &'v View<'a>,
    owners: Vec<NodeId>,
    variables: Vec<Usage>,
    /// The bit of each private member. One that is never assigned has none.
    members: FxHashMap<&'a str, Places>,
    /// The functions and classes that the last node may call.
    callees: Vec<NodeId>,
}

impl<'v, 'a> Finder<'v, 'a> {
    fn new(view: &'v View<'a>) -> Self {
        let mut owners: Vec<NodeId> = Vec::with_capacity(view.semantic.nodes().len());
        for (node, _) in view.all() {
            let parent = view.parent(node);
            let is_owner = view.kind(parent).is_function_like() || matches!(view.kind(parent), AstKind::Class(_));
            owners.push(if is_owner { parent } else { owners.get(parent.index()).copied().unwrap_or(NodeId::ROOT) });
        }
        let scoping = view.scoping();
        let usage = |symbol: SymbolId| {
            let home = scoping.symbol_scope_id(symbol);
            // A `var` may be read before its value comes, and an implicit global is assigned anywhere.
            let mut usage = Usage { is_written: !view.is_fixed(symbol), ..Usage::default() };
            for user in view.uses(symbol).filter(|_| !view.is_fixed(symbol)) {
                let mut passed = scopes_between(view.scope(user), home, scoping).map(|it| scoping.get_node_id(it));
                let is_inner = passed.any(|it| view.kind(it).is_function_like() || view.kind(it).as_class().is_some());
                usage.is_captured |= is_inner;
                usage.is_written_elsewhere |= is_inner && view.is_written(user);
            }
            usage
        };
        let places = |(index, (&name, member)): (usize, (&&'a str, &Member))| {
            let is_field = |&node: &NodeId| matches!(view.kind(node), AstKind::PropertyDefinition(_));
            let changes = !member.writes.is_empty() || member.definitions.iter().any(is_field);
            (name, if changes || view.effects().swaps_prototypes { Places::shared(index) } else { Places::NONE })
        };
        let (variables, members) = (scoping.symbol_ids().map(usage), view.members().iter().enumerate().map(places));
        Self { view, owners, variables: variables.collect(), members: members.collect(), callees: Vec::new() }
    }

    /// What a call of a function or class does besides its own code, and the others that it runs.
    fn when_called(&self, node: NodeId, kind: AstKind<'a>) -> Option<(Access, Vec<NodeId>)> {
        let AstKind::Class(class) = kind else {
            return self.view.callable(node).filter(|it| !it.is_plain).map(|_| (Access::ANYTHING, Vec::new()));
        };
        let constructor = constructor_of(class);
        let parent = class.heritage.as_ref().map(|heritage| self.target(&heritage.expression));
        let parent = parent.map(|parent| parent.filter(|&it| self.view.kind(it).as_class().is_some()));
        // An object that a constructor returns takes the place of the new one.
        let returns = constructor.is_some_and(|it| {
            let mut inside = self.view.inside(it, AstKind::is_function_like);
            inside.any(|(_, kind)| kind.as_return_statement().is_some_and(|exit| exit.argument.is_some()))
        });
        let access = if returns || parent == Some(None) { Access::ANYTHING } else { Access::NONE };
        Some((access, constructor.into_iter().chain(parent.flatten()).collect()))
    }

    /// Whether a constructor gives its new object a member, which changes nothing that was there, or runs its
    /// parent's, which the class answers for.
    fn initialises(&self, node: NodeId, kind: AstKind<'a>) -> bool {
        let is_own_member = |target| {
            matches!(self.view.kind(target), AstKind::StaticMemberExpression(member)
                if matches!(member.object, Expression::ThisExpression(_)) && !self.view.effects().accessors.has(&member.property.name))
        };
        let is_first_step = match kind {
            AstKind::AssignmentExpression(it) => it.operator.is_assign() && is_own_member(it.left.node_id()),
            AstKind::CallExpression(it) => it.callee.is_super(),
            _ => false,
        };
        let method = || self.view.parent_kind(self.owners[node.index()]).as_method_definition();
        is_first_step && method().is_some_and(|it| it.kind.is_constructor())
    }

    fn own(&mut self, node: NodeId, kind: AstKind<'a>) -> Access {
        let (view, effects) = (self.view, self.view.effects());
        match kind {
            AstKind::IdentifierReference(_)
            | AstKind::StaticMemberExpression(_)
            | AstKind::ComputedMemberExpression(_)
            | AstKind::PrivateFieldExpression(_) => match view.parent_kind(node) {
                _ if !view.is_written(node) => self.place(node, false),
                AstKind::AssignmentExpression(it) if it.operator.is_assign() => Access::NONE,
                AstKind::AssignmentExpression(_) => self.place(node, false),
                _ => self.place(node, false) | self.place(node, true),
            },
            AstKind::AssignmentExpression(it) => {
                let is_plain = it.operator.is_assign() || it.operator.is_logical();
                let converts = if is_plain { Access::NONE } else { self.any_conversion() };
                converts | self.place(it.left.node_id(), true)
            }
            AstKind::VariableDeclarator(it) => {
                let names = it.id.get_binding_identifiers();
                names.iter().fold(Access::NONE, |all, name| all | self.variable(name.symbol_id(), node, true))
            }
            AstKind::UpdateExpression(_) => self.any_conversion(),
            AstKind::CallExpression(it) => self.call(&it.callee, &it.arguments),
            AstKind::NewExpression(it) => self.call(&it.callee, &it.arguments),
            AstKind::UnaryExpression(it) => match it.operator {
                UnaryOperator::LogicalNot | UnaryOperator::Typeof | UnaryOperator::Void => Access::NONE,
                UnaryOperator::Delete => Access::ANYTHING,
                _ => self.conversion([&it.argument]),
            },
            AstKind::BinaryExpression(it) => match it.operator {
                BinaryOperator::StrictEquality | BinaryOperator::StrictInequality => Access::NONE,
                BinaryOperator::In | BinaryOperator::Instanceof if effects.has_hooks => Access::ANYTHING,
                BinaryOperator::In => Access::READING_ALL | self.conversion([&it.left]),
                BinaryOperator::Instanceof => Access::READING,
                _ => self.conversion([&it.left, &it.right]),
            },
            AstKind::TemplateLiteral(it) => self.conversion(&it.expressions),
            AstKind::ObjectProperty(it) => self.conversion(it.key.as_expression().filter(|_| it.computed)),
            AstKind::BindingProperty(it) => match it.key.static_name() {
                Some(name) if !it.computed => self.member(&name, false),
                _ => self.computed(false) | self.any_conversion(),
            },
            AstKind::SpreadElement(_) if matches!(view.parent_kind(node), AstKind::ObjectExpression(_)) => {
                self.computed(false)
            }
            AstKind::SpreadElement(_) | AstKind::ArrayPattern(_) | AstKind::ArrayAssignmentTarget(_) => {
                self.iteration()
            }
            AstKind::ForOfStatement(each) if !each.r#await => self.iteration(),
            AstKind::ForInStatement(_) if !effects.has_hooks => Access::READING,
            AstKind::ObjectPattern(it) if it.rest.is_none() => Access::THROWING,
            AstKind::ReturnStatement(_) | AstKind::BreakStatement(_) | AstKind::ContinueStatement(_) => {
                Access { jumps: true, ..Access::NONE }
            }
            AstKind::ThrowStatement(_) => Access { jumps: true, ..Access::WRITING },
            AstKind::AwaitExpression(_) | AstKind::YieldExpression(_) => Access { jumps: true, ..Access::ANYTHING },
            AstKind::Class(class) if super::timeline::is_inert(class) => match &class.heritage {
                None => Access::NONE,
                Some(heritage) if view.variable(&heritage.expression).is_some_and(|it| view.is_fixed(it)) => {
                    Access::THROWING
                }
                Some(_) => Access::ANYTHING,
            },
            AstKind::VariableDeclaration(it) if !it.kind.is_using() => Access::NONE,
            AstKind::PropertyDefinition(it) if !it.computed => Access::NONE,
            AstKind::MethodDefinition(it) if !it.computed => Access::NONE,
            AstKind::Program(_)
            | AstKind::Directive(_)
            | AstKind::NumericLiteral(_)
            | AstKind::StringLiteral(_)
            | AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::BigIntLiteral(_)
            | AstKind::RegExpLiteral(_)
            | AstKind::TemplateElement(_)
            | AstKind::IdentifierName(_)
            | AstKind::PrivateIdentifier(_)
            | AstKind::BindingIdentifier(_)
            | AstKind::LabelIdentifier(_)
            | AstKind::ThisExpression(_)
            | AstKind::Super(_)
            | AstKind::Elision(_)
            | AstKind::ArrayExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::SequenceExpression(_)
            | AstKind::ChainExpression(_)
            | AstKind::Function(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::FunctionBody(_)
            | AstKind::FormalParameters(_)
            | AstKind::FormalParameter(_)
            | AstKind::FormalParameterRest(_)
            | AstKind::BindingRestElement(_)
            | AstKind::AssignmentPattern(_)
            | AstKind::ClassBody(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::BlockStatement(_)
            | AstKind::EmptyStatement(_)
            | AstKind::IfStatement(_)
            | AstKind::SwitchStatement(_)
            | AstKind::SwitchCase(_)
            | AstKind::LabeledStatement(_)
            | AstKind::ForStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::DoWhileStatement(_) => Access::NONE,
            _ => Access::ANYTHING,
        }
    }

    /// To read or write the name or member at `node`.
    fn place(&self, node: NodeId, is_write: bool) -> Access {
        let view = self.view;
        match view.kind(node) {
            AstKind::IdentifierReference(name) => match view.symbol(name) {
                Some(symbol) => self.variable(symbol, node, is_write),
                None => self.global(&name.name, is_write),
            },
            kind @ AstKind::StaticMemberExpression(_) if !is_write && view.math_member(kind).is_some() => Access::NONE,
            AstKind::StaticMemberExpression(it)
                if !is_write && view.is_callee(node) && self.conduct(node).is_some() =>
            {
                Access { may_throw: !it.object.is_specific_id("Math"), ..Access::NONE }
            }
            AstKind::StaticMemberExpression(it) => self.member(&it.property.name, is_write),
            AstKind::ComputedMemberExpression(it) => match it.static_property_name() {
                Some(name) => self.member(&name, is_write) | self.computed(is_write),
                None => self.computed(is_write) | self.conversion([&it.expression]),
            },
            AstKind::ArrayAssignmentTarget(_) | AstKind::ObjectAssignmentTarget(_) => Access::NONE,
            _ => Access::ANYTHING,
        }
    }

    fn variable(&self, symbol: SymbolId, user: NodeId, is_write: bool) -> Access {
        let (view, usage) = (self.view, self.variables[symbol.index()]);
        if !usage.is_written {
            return Access::NONE;
        }
        let local = Places { shared: 0, local: 1 << (symbol.index() % 64) };
        let is_at_home = self.owners[user.index()] == self.owners[view.scoping().symbol_declaration(symbol).index()];
        let is_shared = if is_write || !is_at_home { usage.is_captured } else { usage.is_written_elsewhere };
        let places = local | if is_shared { Places::shared(symbol.index()) } else { Places::NONE };
        let own = match is_write {
            true => Access { writes: places, ..Access::NONE },
            false => Access { reads: places, ..Access::NONE },
        };
        match () {
            () if view.escapes().is_only_named(symbol, view.scoping()) && !view.hides_built_ins() => own,
            // Another name may stand for it, such as `arguments[0]` or a property of the window.
            () if view.is_pinned(symbol) && view.hides_built_ins() => own | Access::ANYTHING,
            () if view.is_pinned(symbol) => own | Access { is_probe: true, ..self.member(view.name(symbol), is_write) },
            // It throws if it is read before it is assigned.
            () if view.is_implicit(symbol) => own | Access::THROWING,
            () => own,
        }
    }

    fn global(&self, name: &str, is_write: bool) -> Access {
        let view = self.view;
        let is_stable =
            Traits::is_constant_global(name) || is_among(name, "document window undefined NaN Infinity Math JSON");
        match () {
            () if view.hides_built_ins() => Access::ANYTHING,
            () if is_stable && !is_write && view.is_built_in(name) => Access::NONE,
            () => Access { is_probe: true, ..self.member(name, is_write) },
        }
    }

    fn member(&self, name: &str, is_write: bool) -> Access {
        let effects = self.view.effects();
        let is_lost = self.view.marks().is_private(name);
        match (self.members.get(name), is_write) {
            (Some(&reads), false) => Access { reads, ..Access::THROWING },
            (Some(&writes), true) => Access { writes, ..Access::THROWING },
            (None, false) if effects.getters.has(name) || name == "__proto__" => Access::ANYTHING,
            (None, false) if effects.accessors.has(name) => Access { is_probe: true, ..Access::READING_ALL },
            (None, false) => Access { is_probe: effects.browser_members.has(name), ..Access::READING },
            (None, true) if effects.accessors.has(name) || name == "__proto__" || is_lost => Access::ANYTHING,
            (None, true) if effects.write_may_run_code(Some(name)) || effects.has_hooks => Access::ANYTHING,
            (None, true) => Access::WRITING,
        }
    }

    fn computed(&self, is_write: bool) -> Access {
        let effects = self.view.effects();
        match () {
            () if effects.has_hooks || effects.has_computed_getter => Access::ANYTHING,
            () if is_write && (effects.has_computed_accessor || effects.write_may_run_code(None)) => Access::ANYTHING,
            () if is_write => Access::WRITING,
            () if effects.has_computed_accessor => Access { is_probe: true, ..Access::READING_ALL },
            () => Access { is_probe: effects.browser_members.has(""), ..Access::READING },
        }
    }

    fn iteration(&self) -> Access {
        let effects = self.view.effects();
        match () {
            () if effects.has_own_iterators => Access::ANYTHING,
            () if effects.has_iterators => self.computed(false) | Access::WRITING,
            () => self.computed(false),
        }
    }

    fn conversion<'e>(&self, operands: impl IntoIterator<Item = &'e Expression<'a>>) -> Access
    where
        'a: 'e,
    {
        let are_primitive = operands.into_iter().all(|it| self.view.is_primitive(it));
        let may_throw = self.view.effects().has_big_integers;
        if are_primitive { Access { may_throw, ..Access::NONE } } else { self.any_conversion() }
    }

    fn any_conversion(&self) -> Access {
        let effects = self.view.effects();
        match () {
            () if effects.has_converter => Access::ANYTHING,
            () if effects.has_idle_converter => Access::READING_ALL,
            () if effects.converts_mutables => Access::READING,
            () => Access { may_throw: effects.catches_conversions, ..Access::NONE },
        }
    }

    /// The function or class that the expression surely is.
    fn target(&self, callee: &Expression<'a>) -> Option<NodeId> {
        let node = self.view.variable(callee).map_or(Some(callee.node_id()), |symbol| self.view.value(symbol))?;
        Some(node).filter(|&it| self.view.kind(it).is_function_like() || self.view.kind(it).as_class().is_some())
    }

    fn conduct(&self, callee: NodeId) -> Option<Conduct> {
        let view = self.view;
        let name = match view.kind(callee) {
            AstKind::IdentifierReference(it) if view.symbol(it).is_none() && view.is_built_in(&it.name) => it.name,
            AstKind::StaticMemberExpression(it) if !view.effects().own_members.has(&it.property.name) => {
                it.property.name
            }
            _ => return None,
        };
        let is_sure = !view.hides_built_ins() && !view.effects().replaced_members.has(&name);
        view.effects().conducts.get(name.as_str()).copied().flatten().filter(|_| is_sure)
    }

    fn call(&mut self, callee: &Expression<'a>, arguments: &[Argument<'a>]) -> Access {
        let view = self.view;
        let method = match callee {
            Expression::StaticMemberExpression(it) => view.members().get(it.property.name.as_str()),
            _ => None,
        };
        if let Some(functions) = method.and_then(|it| it.functions.as_ref()) {
            self.callees.extend(functions);
            return Access::THROWING;
        }
        if let Some(target) = self.target(callee) {
            self.callees.push(target);
            return Access::THROWING;
        }
        let given = || arguments.iter().map(Argument::as_expression);
        let converts = if given().all(|it| it.is_some_and(|it| view.is_primitive(it))) {
            Access::NONE
        } else {
            self.any_conversion()
        };
        if view.math_member(view.kind(callee.node_id())).is_some() {
            return converts | Access { may_throw: view.effects().has_big_integers, ..Access::NONE };
        }
        let Some(conduct) = self.conduct(callee.node_id()) else { return Access::ANYTHING };
        for argument in given().filter(|_| conduct.calls_arguments) {
            match argument.and_then(|it| self.target(it)) {
                Some(target) => self.callees.push(target),
                None if argument.is_some_and(|it| view.is_primitive(it)) => {}
                None => return Access::ANYTHING,
            }
        }
        // It may go through what it is given, or turn its object's items into text.
        let looks = self.iteration() | self.any_conversion();
        if conduct.writes { looks | Access::WRITING } else { looks }
    }
}

fn constructor_of(class: &Class<'_>) -> Option<NodeId> {
    class.body.body.iter().find_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(method.value.node_id()),
        _ => None,
    })
}
