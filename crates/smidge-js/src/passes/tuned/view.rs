//! What the passes ask about variables and nodes.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, IdentifierReference, VariableDeclarationKind};
use oxc::semantic::{NodeId, ScopeId, Scoping, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::UnaryOperator;
use smidge_source::Mapped;

use super::facts::{Accesses, Members};
use super::timeline::Timeline;
use super::{Placeholders, Prepared};
use crate::analysis::{Effects, source_place};
use crate::passes::Choices;
use crate::passes::escapes::Escapes;
use crate::passes::properties::MemberMarks;
use crate::syntax::{scopes_between, statements_of, symbol_of, variable_of};

pub(super) struct View<'a> {
    pub semantic: Semantic<'a>,
    pub code: &'a Mapped,
    pub prepared: &'a Prepared,
    pub choices: &'a Choices,
    /// The single decisions that were met, for a tuner to flip.
    decisions: &'a RefCell<BTreeSet<String>>,
    timeline: OnceCell<Timeline>,
    pub members: OnceCell<Members<'a>>,
    pub accesses: OnceCell<Accesses>,
    /// Whether a `with` or a variable may stand in for `Math`, `undefined`, `NaN` or `Infinity`.
    hides_built_ins: OnceCell<bool>,
    /// For each variable, whether it is [`Self::is_fixed`].
    fixed: OnceCell<Vec<bool>>,
    /// For each scope, whether it has a variable that is no placeholder.
    named_scopes: OnceCell<Vec<bool>>,
}

impl<'a> View<'a> {
    pub fn new(
        semantic: Semantic<'a>,
        code: &'a Mapped,
        prepared: &'a Prepared,
        choices: &'a Choices,
        decisions: &'a RefCell<BTreeSet<String>>,
    ) -> Self {
        let (timeline, members, accesses, hides_built_ins, fixed, named_scopes) = Default::default();
        Self {
            semantic,
            code,
            prepared,
            choices,
            decisions,
            timeline,
            members,
            accesses,
            hides_built_ins,
            fixed,
            named_scopes,
        }
    }

    /// What follows only declares the globals that the code does not.
    pub fn length_of_code(&self) -> u32 {
        self.code.text.len() as u32
    }

    pub fn scoping(&self) -> &Scoping {
        self.semantic.scoping()
    }

    pub fn escapes(&self) -> &'a Escapes {
        &self.prepared.escapes
    }

    pub fn placeholders(&self) -> &'a Placeholders {
        &self.prepared.placeholders
    }

    pub fn timeline(&self) -> &Timeline {
        self.timeline.get_or_init(|| Timeline::of(&self.semantic, self.escapes()))
    }

    pub fn marks(&self) -> &'a MemberMarks {
        &self.escapes().marks
    }

    /// Whether the program may get to see an error that is thrown at `node`.
    pub fn may_be_caught(&self, node: NodeId) -> bool {
        let mut around = self.semantic.nodes().ancestor_kinds(node).take_while(|kind| !kind.is_function_like());
        let origin = || self.code.origin(self.span(node).start as usize).map(source_place);
        around.any(|kind| matches!(kind, AstKind::TryStatement(_)))
            || self.effects().catches && !origin().is_some_and(|it| self.escapes().functions.uncaught.contains(&it))
    }

    pub fn effects(&self) -> &'a Effects {
        &self.escapes().effects
    }

    pub fn hides_built_ins(&self) -> bool {
        const BUILT_INS: [&str; 4] = ["Math", "undefined", "NaN", "Infinity"];
        let scoping = self.scoping();
        *self.hides_built_ins.get_or_init(|| {
            scoping.scope_descendants_from_root().any(|scope| scoping.scope_flags(scope).is_with())
                || scoping.symbol_names().any(|name| BUILT_INS.contains(&name))
                || self.effects().replaced_globals.has("Math")
        })
    }

    /// Whether to do `what` to `symbol`: as the rule of thumb says, unless the choices flip this one decision.
    pub fn decides(&self, what: &str, symbol: SymbolId, by_rule: bool) -> bool {
        self.decides_named(format!("{what} {}", self.label(symbol)), by_rule)
    }

    pub fn decides_named(&self, decision: String, by_rule: bool) -> bool {
        let is_flipped = self.choices.flipped.contains(&decision);
        self.decisions.borrow_mut().insert(decision);
        by_rule != is_flipped
    }

    pub fn all(&self) -> impl Iterator<Item = (NodeId, AstKind<'a>)> {
        self.semantic.nodes().iter().map(|node| (node.id(), node.kind()))
    }

    pub fn kind(&self, node: NodeId) -> AstKind<'a> {
        self.semantic.nodes().kind(node)
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.kind(node).span()
    }

    pub fn text(&self, node: NodeId) -> &str {
        self.span(node).source_text(self.semantic.source_text())
    }

    pub fn is_strict(&self, node: NodeId) -> bool {
        self.scoping().scope_flags(self.scope(node)).is_strict_mode()
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.semantic.nodes().parent_id(node)
    }

    pub fn parent_kind(&self, node: NodeId) -> AstKind<'a> {
        self.semantic.nodes().parent_kind(node)
    }

    pub fn scope(&self, node: NodeId) -> ScopeId {
        self.semantic.nodes().get_node(node).scope_id()
    }

    /// `node` and all that is inside it. Ids are given in the order of a walk, so those follow each other.
    pub fn tree(&self, node: NodeId) -> impl Iterator<Item = (NodeId, AstKind<'a>)> {
        let (span, ids) = (self.span(node), (node.index()..self.semantic.nodes().len()).map(NodeId::from_usize));
        ids.map(|id| (id, self.kind(id))).take_while(move |(_, kind)| span.contains_inclusive(kind.span()))
    }

    /// What is inside `node`, without the nodes that `is_closed` picks and all inside those.
    pub fn inside(
        &self,
        node: NodeId,
        is_closed: fn(AstKind<'a>) -> bool,
    ) -> impl Iterator<Item = (NodeId, AstKind<'a>)> {
        let mut closed: Option<Span> = None;
        self.tree(node).skip(1).filter(move |&(_, kind)| {
            if closed.is_some_and(|closed| closed.contains_inclusive(kind.span())) {
                return false;
            }
            closed = is_closed(kind).then(|| kind.span());
            closed.is_none()
        })
    }

    /// About how many characters `node` will take once its names are short.
    pub fn length(&self, node: NodeId) -> usize {
        let excess = self.tree(node).map(|(_, kind)| match kind {
            AstKind::IdentifierName(name) if self.marks().written(&name.name).is_some() => name.name.len() - 1,
            _ => variable_name(kind).filter(|name| self.placeholders().is_variable(name)).map_or(0, |it| it.len() - 1),
        });
        (self.span(node).size() as usize).saturating_sub(excess.sum())
    }

    pub fn symbol(&self, name: &IdentifierReference<'_>) -> Option<SymbolId> {
        symbol_of(name, self.scoping())
    }

    /// The variable that a node uses or declares.
    pub fn symbol_at(&self, kind: AstKind<'_>) -> Option<SymbolId> {
        match kind {
            AstKind::IdentifierReference(name) => self.symbol(name),
            AstKind::BindingIdentifier(name) => Some(name.symbol_id()),
            _ => None,
        }
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        self.scoping().symbol_name(symbol)
    }

    /// What the choices know the variable by.
    pub fn label(&self, symbol: SymbolId) -> String {
        self.placeholders().label(self.name(symbol))
    }

    pub fn variable(&self, expression: &Expression<'_>) -> Option<SymbolId> {
        variable_of(expression, self.scoping())
    }

    pub fn uses(&self, symbol: SymbolId) -> impl Iterator<Item = NodeId> {
        self.scoping().get_resolved_references(symbol).map(|reference| reference.node_id())
    }

    pub fn use_count(&self, symbol: SymbolId) -> usize {
        self.scoping().get_resolved_reference_ids(symbol).len()
    }

    /// Whether it is a global that the code never declares.
    pub fn is_implicit(&self, symbol: SymbolId) -> bool {
        self.scoping().symbol_span(symbol).start >= self.length_of_code()
    }

    /// Whether code that the text does not show may see the variable, so that its declaration must stay.
    pub fn is_pinned(&self, symbol: SymbolId) -> bool {
        self.escapes().keeps_declaration(symbol, self.scoping())
    }

    pub fn is_declared_once(&self, symbol: SymbolId) -> bool {
        !self.is_pinned(symbol) && self.scoping().symbol_redeclarations(symbol).is_empty()
    }

    /// Whether every use of `symbol` sees the one value that its declaration gave it.
    pub fn is_fixed(&self, symbol: SymbolId) -> bool {
        let is_fixed = |symbol| {
            self.is_declared_once(symbol)
                && !self.scoping().get_resolved_references(symbol).any(|reference| reference.is_write())
                && self.is_ready(symbol)
        };
        self.fixed.get_or_init(|| self.scoping().symbol_ids().map(is_fixed).collect())[symbol.index()]
    }

    /// Whether the declaration of `symbol` runs once in its scope, and before any use.
    pub fn is_ready(&self, symbol: SymbolId) -> bool {
        let node = self.scoping().symbol_declaration(symbol);
        let (statement, end) = (self.parent(node), self.span(node).end);
        match (self.kind(node), self.kind(statement), self.parent_kind(statement)) {
            (_, AstKind::VariableDeclaration(declaration), place)
                if declaration.kind == VariableDeclarationKind::Var =>
            {
                is_top(place) && self.timeline().earliest[symbol.index()] >= end
            }
            (_, AstKind::VariableDeclaration(declaration), place) => {
                !declaration.kind.is_using()
                    && !matches!(place, AstKind::SwitchCase(_))
                    && self.timeline().direct[symbol.index()] >= end
            }
            (AstKind::Class(class), place, _) if class.is_declaration() => {
                is_list(place) && self.timeline().direct[symbol.index()] >= end
            }
            // An earlier parameter's default would find it uninitialised.
            (AstKind::FormalParameter(_), ..) => self.uses(symbol).all(|user| self.span(user).start >= end),
            _ => true,
        }
    }

    /// The function, class or expression that a fixed variable stands for.
    pub fn value(&self, symbol: SymbolId) -> Option<NodeId> {
        let node = self.scoping().symbol_declaration(symbol);
        let value = match self.kind(node) {
            AstKind::Function(function) if function.is_declaration() && is_list(self.parent_kind(node)) => node,
            AstKind::Class(class) if class.is_declaration() => node,
            AstKind::VariableDeclarator(variable) if variable.id.is_binding_identifier() => {
                let is_statement = is_list(self.parent_kind(self.parent(node)));
                variable.init.as_ref().filter(|_| is_statement)?.node_id()
            }
            _ => return None,
        };
        self.is_fixed(symbol).then_some(value)
    }

    fn has_kept_name(&self, scope: ScopeId) -> bool {
        let scoping = self.scoping();
        let has_kept_name =
            |scope| scoping.get_bindings(scope).keys().any(|name| !self.placeholders().is_variable(name));
        self.named_scopes.get_or_init(|| scoping.scope_descendants_from_root().map(has_kept_name).collect())
            [scope.index()]
    }

    /// Whether `code` would mean the same at `user`, which lies within the scope that `code` is in.
    pub fn can_move(&self, code: NodeId, user: NodeId) -> bool {
        let (scoping, home) = (self.scoping(), self.scope(code));
        let mut passed = scopes_between(self.scope(user), home, scoping);
        !passed.any(|scope| scoping.scope_flags(scope).is_with() || self.has_kept_name(scope))
            && (self.prepared.was_module
                || self.is_strict(code)
                || !self.is_strict(user)
                || !self.needs_sloppy_mode(code))
    }

    fn needs_sloppy_mode(&self, code: NodeId) -> bool {
        self.tree(code).any(|(node, kind)| match kind {
            AstKind::ThisExpression(_) | AstKind::WithStatement(_) | AstKind::LabelIdentifier(_) => true,
            AstKind::StaticMemberExpression(_) | AstKind::ComputedMemberExpression(_) => self.is_written(node),
            AstKind::BindingIdentifier(name) => !self.is_declared_once(name.symbol_id()),
            AstKind::IdentifierReference(name) => match self.symbol(name) {
                Some(symbol) => {
                    let is_own_name = matches!(self.semantic.symbol_declaration(symbol).kind(), AstKind::Function(_));
                    self.is_deleted(node) || (is_own_name || self.is_pinned(symbol)) && self.is_written(node)
                }
                None => {
                    let name = name.name.as_str();
                    self.is_written(node)
                        || matches!(name, "arguments" | "eval")
                        || oxc::syntax::keyword::is_reserved_keyword(name)
                }
            },
            _ => false,
        })
    }

    pub fn is_deleted(&self, node: NodeId) -> bool {
        let user = if matches!(self.parent_kind(node), AstKind::ChainExpression(_)) { self.parent(node) } else { node };
        matches!(self.parent_kind(user), AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete)
    }

    /// Whether the name or member at `node` is assigned to or deleted.
    pub fn is_written(&self, node: NodeId) -> bool {
        let span = self.span(node);
        match self.parent_kind(node) {
            AstKind::AssignmentExpression(assignment) => assignment.left.span() == span,
            AstKind::ForInStatement(each) => each.left.span() == span,
            AstKind::ForOfStatement(each) => each.left.span() == span,
            AstKind::AssignmentTargetWithDefault(target) => target.binding.span() == span,
            AstKind::AssignmentTargetPropertyProperty(target) => target.binding.span() == span,
            AstKind::AssignmentTargetPropertyIdentifier(target) => target.binding.span == span,
            AstKind::UpdateExpression(_) | AstKind::ArrayAssignmentTarget(_) | AstKind::AssignmentTargetRest(_) => true,
            _ => self.is_deleted(node),
        }
    }

    /// Whether `node` is called, so that a member there would pass its object as `this`.
    pub fn is_callee(&self, node: NodeId) -> bool {
        match self.parent_kind(node) {
            AstKind::CallExpression(call) => call.callee.node_id() == node,
            AstKind::TaggedTemplateExpression(tagged) => tagged.tag.node_id() == node,
            AstKind::ChainExpression(_) => self.is_callee(self.parent(node)),
            _ => false,
        }
    }

    /// Whether `node` is evaluated at most once each time that `scope` is entered.
    pub fn runs_once(&self, node: NodeId, scope: ScopeId) -> bool {
        let (owner, span) = (self.scoping().get_node_id(scope), self.span(node));
        let mut passed = self.semantic.nodes().ancestor_ids(node).take_while(|&ancestor| ancestor != owner);
        passed.all(|ancestor| match self.kind(ancestor) {
            AstKind::ForOfStatement(each) => each.right.span().contains_inclusive(span),
            AstKind::ForInStatement(each) => each.right.span().contains_inclusive(span),
            AstKind::ForStatement(each) => each.init.as_ref().is_some_and(|init| init.span().contains_inclusive(span)),
            AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_) | AstKind::ClassBody(_) => false,
            kind => !kind.is_function_like(),
        })
    }

    /// Whether a function or class within the variable's scope uses it.
    pub fn is_captured(&self, symbol: SymbolId) -> bool {
        let (scoping, home) = (self.scoping(), self.scoping().symbol_scope_id(symbol));
        self.uses(symbol).any(|user| {
            let passed = scopes_between(self.scope(user), home, scoping);
            let mut owners = passed.map(|scope| self.kind(scoping.get_node_id(scope)));
            owners.any(|owner| owner.is_function_like() || matches!(owner, AstKind::Class(_)))
        })
    }

    /// Whether nothing takes the value of the expression at `node`.
    pub fn is_discarded(&self, node: NodeId) -> bool {
        let parent = self.parent(node);
        match self.kind(parent) {
            AstKind::ExpressionStatement(_) => true,
            AstKind::ForStatement(each) => each.test.as_ref().is_none_or(|test| test.node_id() != node),
            AstKind::SequenceExpression(list) => {
                list.expressions.last().is_some_and(|last| last.node_id() != node) || self.is_discarded(parent)
            }
            AstKind::LogicalExpression(either) => either.right.node_id() == node && self.is_discarded(parent),
            AstKind::ConditionalExpression(choice) => choice.test.node_id() != node && self.is_discarded(parent),
            _ => false,
        }
    }

    /// Whether the statements of `place` may gain declarations.
    pub fn takes_declarations(&self, place: AstKind<'_>) -> bool {
        is_list(place) && !(matches!(place, AstKind::Program(_)) && self.escapes().exposes_global_object)
    }
}

/// The name in a use or a declaration of a variable.
pub(super) fn variable_name(kind: AstKind<'_>) -> Option<&str> {
    match kind {
        AstKind::IdentifierReference(name) => Some(name.name.as_str()),
        AstKind::BindingIdentifier(name) => Some(name.name.as_str()),
        _ => None,
    }
}

/// The top level of the program or of a function.
pub(super) fn is_top(kind: AstKind<'_>) -> bool {
    matches!(kind, AstKind::Program(_) | AstKind::FunctionBody(_))
}

/// A list of statements that is entered at its start.
pub(super) fn is_list(kind: AstKind<'_>) -> bool {
    is_top(kind) || matches!(kind, AstKind::BlockStatement(_))
}

/// Where the statement of such a list starts that holds `position`, or else its first.
pub(super) fn start_of(list: AstKind<'_>, position: u32) -> Option<u32> {
    let statements = statements_of(list);
    let after = statements.partition_point(|statement| statement.span().start <= position);
    Some(statements.get(after.saturating_sub(1))?.span().start)
}
