//! Builds the [`Graph`] of a program: variables, calls, properties and arrays, as far as strings travel through them.

mod calls;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{
    AssignmentExpression, AssignmentTarget, BinaryExpression, BindingPattern, Expression, ForStatementLeft,
    FormalParameters, IdentifierReference, Program as Tree,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator, UnaryOperator};

use super::graph::{Graph, Origin, Sink, Slot, Step};
use super::texts::Text;
use crate::passes::pins::Pins;
use crate::syntax::{string_value, symbol_of, this_owner};

/// Properties and methods by which a string may come from the browser or go to it, whatever the program defines.
const HOST_MEMBERS: &str = "add append assign code concat content data detail get has href id includes indexOf \
    innerHTML innerText key log match message name nodeValue open postMessage push replace replaceAll response \
    responseText result search send set setItem source split src test text textContent title type unshift value write";

/// Methods that find a uniform or an attribute, and which of their arguments is its name.
pub(super) const LOOKUPS: [(&str, usize); 5] = [
    ("getUniformLocation", 1),
    ("getAttribLocation", 1),
    ("bindAttribLocation", 2),
    ("getUniformBlockIndex", 1),
    ("getFragDataLocation", 1),
];
pub(super) const SHADER_SOURCE: &str = "shaderSource";

/// A function, or the constructor of a class.
#[derive(Clone, Copy)]
struct Callee<'a> {
    span: Span,
    parameters: &'a FormalParameters<'a>,
}

pub(super) fn graph<'a>(tree: &Tree<'a>, semantic: &Semantic<'a>, pins: &Pins) -> Graph<'a> {
    let mut texts = TextFinder { graph: Graph::default(), absorbed: BTreeSet::new() };
    texts.visit_program(tree);
    let mut flow = Flow {
        semantic,
        graph: texts.graph,
        callees: BTreeMap::new(),
        unknowable: BTreeSet::new(),
        followed: BTreeSet::new(),
    };
    semantic.nodes().iter().for_each(|node| flow.find_callees(node));
    semantic.nodes().iter().for_each(|node| flow.look_at(node));
    let scoping = semantic.scoping();
    for symbol in scoping.symbol_ids().filter(|&symbol| pins.keeps_declaration(symbol, scoping)) {
        flow.graph.expose(Slot::Variable(symbol));
        flow.escape(Slot::Variable(symbol));
    }
    for name in HOST_MEMBERS.split(' ') {
        flow.graph.expose(Slot::Property(name));
        flow.escape(Slot::Property(name));
    }
    flow.graph
}

struct TextFinder<'a> {
    graph: Graph<'a>,
    absorbed: BTreeSet<Span>,
}

impl<'a> Visit<'a> for TextFinder<'a> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if !self.absorbed.contains(&expression.span())
            && let Some(text) = Text::of(expression, &mut |span| self.absorbed.extend([span]))
        {
            let whole = Slot::Value(text.span);
            text.holes.iter().for_each(|&hole| self.graph.link(Slot::Value(hole), whole, Step::Joined));
            if text.has_literal() {
                self.graph.origins.insert(whole, Origin::Text(self.graph.texts.len()));
                self.graph.texts.push(text);
            }
        }
        walk::walk_expression(self, expression);
    }
}

struct Flow<'s, 'a> {
    semantic: &'s Semantic<'a>,
    graph: Graph<'a>,
    /// The functions that a variable, or a property of some name, may hold.
    callees: BTreeMap<Slot<'a>, Vec<Callee<'a>>>,
    /// Variables and properties that may also hold other functions.
    unknowable: BTreeSet<Slot<'a>>,
    /// The functions whose calls are followed.
    followed: BTreeSet<Span>,
}

fn value<'a>(node: &impl GetSpan) -> Slot<'a> {
    Slot::Value(node.span())
}

impl<'a> Flow<'_, 'a> {
    fn variable(&self, name: &IdentifierReference<'a>) -> Option<Slot<'a>> {
        symbol_of(name, self.semantic.scoping()).map(Slot::Variable)
    }

    fn target(&self, target: &AssignmentTarget<'a>) -> Option<Slot<'a>> {
        match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) => self.variable(name),
            _ => target.as_member_expression()?.static_property_name().map(Slot::Property),
        }
    }

    fn copy(&mut self, from: Slot<'a>, to: Slot<'a>) {
        self.graph.link(from, to, Step::Same);
    }

    fn ignore(&mut self, node: &impl GetSpan) {
        self.graph.sinks.insert(value(node), Sink::Harmless);
    }

    fn make(&mut self, node: &impl GetSpan, origin: Origin) {
        self.graph.origins.insert(value(node), origin);
    }

    fn bind(&mut self, from: Slot<'a>, pattern: &BindingPattern<'a>, step: Step) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.graph.link(from, Slot::Variable(name.symbol_id()), step),
            _ => drop(self.graph.sinks.insert(from, Sink::Unknown)),
        }
    }

    /// `node` reads what is in `holder`.
    fn read(&mut self, holder: Slot<'a>, node: &AstNode<'a>) {
        self.copy(holder, value(node));
        let is_called = match self.semantic.nodes().parent_kind(node.id()) {
            AstKind::CallExpression(call) => call.callee.span() == node.span(),
            AstKind::NewExpression(new) => new.callee.span() == node.span(),
            // `Shader.prototype.use = ..` gives nobody the constructor.
            AstKind::StaticMemberExpression(member) => member.property.name == "prototype",
            _ => false,
        };
        if !is_called {
            self.escape(holder);
        }
    }

    fn is_assigned(&self, node: &AstNode<'a>) -> bool {
        matches!(self.semantic.nodes().parent_kind(node.id()),
            AstKind::AssignmentExpression(assignment) if assignment.left.span() == node.span())
    }

    fn look_at(&mut self, node: &AstNode<'a>) {
        let nodes = self.semantic.nodes();
        match node.kind() {
            AstKind::IdentifierReference(name) => self.look_at_name(name, node),
            AstKind::NumericLiteral(_) | AstKind::UpdateExpression(_) => self.make(node, Origin::Number),
            AstKind::NullLiteral(_) | AstKind::BooleanLiteral(_) => self.make(node, Origin::Nothing),
            AstKind::UnaryExpression(unary) => match unary.operator {
                UnaryOperator::LogicalNot | UnaryOperator::Void => {
                    self.ignore(&unary.argument);
                    self.make(node, Origin::Nothing);
                }
                UnaryOperator::Typeof => self.ignore(&unary.argument),
                UnaryOperator::Delete => {}
                _ => self.make(node, Origin::Number),
            },
            AstKind::BinaryExpression(binary) => self.look_at_binary(binary),
            AstKind::LogicalExpression(either) => {
                [&either.left, &either.right].into_iter().for_each(|side| self.copy(value(side), value(node)))
            }
            AstKind::ConditionalExpression(choice) => {
                self.ignore(&choice.test);
                [&choice.consequent, &choice.alternate]
                    .into_iter()
                    .for_each(|side| self.copy(value(side), value(node)));
            }
            AstKind::SequenceExpression(sequence) => {
                let Some((last, others)) = sequence.expressions.split_last() else { return };
                others.iter().for_each(|other| self.ignore(other));
                self.copy(value(last), value(node));
            }
            AstKind::ExpressionStatement(statement) => self.ignore(&statement.expression),
            AstKind::IfStatement(statement) => self.ignore(&statement.test),
            AstKind::ThrowStatement(statement) => self.ignore(&statement.argument),
            AstKind::VariableDeclarator(variable) => {
                let name = variable.id.get_binding_identifier().map(|name| name.symbol_id());
                match nodes.parent_kind(nodes.parent_id(node.id())) {
                    AstKind::ForInStatement(_) => return,
                    AstKind::ForOfStatement(each) if matches!(each.left, ForStatementLeft::VariableDeclaration(_)) => {
                        self.bind(value(&each.right), &variable.id, Step::OutOfArray);
                    }
                    _ => variable.init.iter().for_each(|init| self.bind(value(init), &variable.id, Step::Same)),
                }
                self.graph.declared.extend(name);
            }
            AstKind::FormalParameter(parameter) => {
                parameter
                    .initializer
                    .iter()
                    .for_each(|default| self.bind(value(&**default), &parameter.pattern, Step::Same));
            }
            AstKind::AssignmentExpression(assignment) => self.look_at_assignment(assignment),
            AstKind::AssignmentTargetPropertyIdentifier(property) => {
                self.graph.sinks.insert(Slot::Property(property.binding.name.as_str()), Sink::Unknown);
            }
            AstKind::AssignmentTargetPropertyProperty(property) => {
                if let Some(Cow::Borrowed(name)) = property.name.static_name() {
                    self.graph.sinks.insert(Slot::Property(name), Sink::Unknown);
                }
            }
            AstKind::ObjectProperty(property) => self.store(property.key.static_name(), Some(&property.value)),
            AstKind::PropertyDefinition(property) => self.store(property.key.static_name(), property.value.as_ref()),
            AstKind::BindingProperty(property) => {
                let Some(Cow::Borrowed(name)) = property.key.static_name() else { return };
                self.escape(Slot::Property(name));
                self.bind(Slot::Property(name), &property.value, Step::Same);
                if let BindingPattern::BindingIdentifier(variable) = &property.value {
                    self.graph.declared.insert(variable.symbol_id());
                }
            }
            AstKind::StaticMemberExpression(member) if member.property.name == "length" => {
                self.make(node, Origin::Number)
            }
            AstKind::StaticMemberExpression(member) if member.object.is_specific_id("Math") => {
                self.make(node, Origin::Number)
            }
            AstKind::StaticMemberExpression(member) if !self.is_assigned(node) => {
                self.read(Slot::Property(member.property.name.as_str()), node);
            }
            AstKind::ComputedMemberExpression(member) if !self.is_assigned(node) => {
                match string_value(&member.expression) {
                    Some(name) => self.read(Slot::Property(name), node),
                    None => self.graph.link(value(&member.object), value(node), Step::OutOfArray),
                }
            }
            AstKind::ArrayExpression(array) => {
                for element in &array.elements {
                    match element.as_expression() {
                        Some(element) => self.graph.link(value(element), value(node), Step::IntoArray),
                        None => self.make(node, Origin::Unknown),
                    }
                }
            }
            AstKind::CallExpression(call) => self.look_at_call(call),
            AstKind::NewExpression(new) => drop(self.pass(&new.callee, &new.arguments)),
            AstKind::ReturnStatement(statement) => {
                let function = nodes.ancestor_kinds(node.id()).find(|kind| kind.is_function_like());
                statement.argument.iter().zip(function).for_each(|(result, function)| self.give_back(result, function));
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                arrow.get_expression().into_iter().for_each(|result| self.give_back(result, node.kind()));
            }
            _ => {}
        }
    }

    fn store(&mut self, key: Option<Cow<'a, str>>, stored: Option<&Expression<'a>>) {
        if let (Some(Cow::Borrowed(name)), Some(stored)) = (key, stored) {
            self.copy(value(stored), Slot::Property(name));
        }
    }

    fn give_back(&mut self, result: &Expression<'a>, function: AstKind<'a>) {
        let is_async = match function {
            AstKind::Function(function) => function.r#async,
            AstKind::ArrowFunctionExpression(arrow) => arrow.r#async,
            _ => true,
        };
        if !is_async && self.followed.contains(&function.span()) {
            self.copy(value(result), Slot::Result(function.span()));
        }
    }

    fn look_at_name(&mut self, name: &IdentifierReference<'a>, node: &AstNode<'a>) {
        let Some(variable) = self.variable(name) else {
            if name.name == "undefined" {
                self.make(node, Origin::Nothing);
            } else if name.name == "arguments"
                && let AstKind::Function(function) = this_owner(node, self.semantic).kind()
            {
                let names = function.params.items.iter().filter_map(|item| item.pattern.get_binding_identifier());
                names.for_each(|name| self.graph.expose(Slot::Variable(name.symbol_id())));
            }
            return;
        };
        let reference = self.semantic.scoping().get_reference(name.reference_id());
        match self.semantic.nodes().parent_kind(node.id()) {
            _ if self.is_assigned(node) => {}
            AstKind::UpdateExpression(_) => self.copy(value(self.semantic.nodes().parent_node(node.id())), variable),
            _ if reference.is_write() => self.graph.expose(variable),
            _ => self.read(variable, node),
        }
    }

    fn look_at_binary(&mut self, binary: &BinaryExpression<'a>) {
        let is_nothing = |side: &Expression<'a>| side.is_null() || side.is_undefined() || side.is_void_0();
        if binary.operator.is_equality() && (is_nothing(&binary.left) || is_nothing(&binary.right)) {
            self.ignore(&binary.left);
            self.ignore(&binary.right);
        } else if binary.operator != BinaryOperator::Addition
            && (binary.operator.is_arithmetic() || binary.operator.is_bitwise())
        {
            self.make(binary, Origin::Number);
        }
    }

    fn look_at_assignment(&mut self, assignment: &AssignmentExpression<'a>) {
        let Some(target) = self.target(&assignment.left) else { return };
        let (right, whole) = (value(&assignment.right), value(assignment));
        match assignment.operator {
            AssignmentOperator::Assign => self.copy(right, whole),
            AssignmentOperator::Addition => {
                [target, right].into_iter().for_each(|side| self.graph.link(side, whole, Step::Joined))
            }
            operator if operator.is_logical() => [target, right].into_iter().for_each(|side| self.copy(side, whole)),
            _ => self.make(assignment, Origin::Number),
        }
        self.copy(whole, target);
        // The link above must not hide that something unknown takes the assignment's own value.
        let parent = self.semantic.nodes().parent_kind(assignment.node_id());
        if !matches!(
            parent,
            AstKind::ExpressionStatement(_) | AstKind::SequenceExpression(_) | AstKind::AssignmentExpression(_)
        ) {
            self.graph.sinks.entry(whole).or_insert(Sink::Unknown);
        }
    }
}
