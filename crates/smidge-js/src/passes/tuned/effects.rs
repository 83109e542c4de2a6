//! How freely an expression may be moved, repeated or dropped.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::NodeId;
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};

use super::view::{View, is_function};
use crate::platform::contexts::has_member;
use crate::platform::is_among;
use crate::platform::methods::MATH_CONSTANTS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nature {
    /// The same primitive everywhere.
    Constant,
    /// A fixed variable.
    Fixed,
    /// Depends on variables that may change, and does nothing else.
    Reading,
    /// Changes nothing, but may throw or make a new object, so it must run exactly once.
    Once,
    Effectful,
}

impl<'a> View<'a> {
    /// Whether `Math[name]` is always the same, and has no state.
    pub fn is_plain_math(&self, name: &str) -> bool {
        !self.hides_built_ins()
            && name != "random"
            && has_member("Math", name)
            && !self.effects().replaced_members.has(name)
    }

    /// The `sin` of `Math.sin`.
    pub fn math_member(&self, kind: AstKind<'a>) -> Option<&'a str> {
        let AstKind::StaticMemberExpression(member) = kind else { return None };
        let name = member.property.name.as_str();
        (member.object.is_specific_id("Math") && !member.optional && self.is_plain_math(name)).then_some(name)
    }

    pub fn nature(&self, node: NodeId) -> Nature {
        if is_function(self.kind(node)) {
            return Nature::Once;
        }
        let is_leaf = matches!(self.kind(node), AstKind::IdentifierReference(_));
        let mut nature = Nature::Constant;
        for (node, kind) in self.tree(node) {
            nature = nature.max(match self.nature_alone(node, kind) {
                // An operator may ask an object for its value, which can change.
                Nature::Fixed if !is_leaf => Nature::Reading,
                own => own,
            });
            if nature == Nature::Effectful {
                break;
            }
        }
        nature
    }

    /// The nature of one node, apart from its children.
    pub fn nature_alone(&self, node: NodeId, kind: AstKind<'a>) -> Nature {
        let running = |has_getter| if has_getter { Nature::Effectful } else { Nature::Once };
        let reading = |name: &str| running(self.effects().getters.has(name));
        match kind {
            AstKind::NumericLiteral(_)
            | AstKind::StringLiteral(_)
            | AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::TemplateElement(_)
            | AstKind::IdentifierName(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ConditionalExpression(_) => Nature::Constant,
            AstKind::TemplateLiteral(template) => self.conversion(&template.expressions),
            AstKind::UnaryExpression(unary) => match unary.operator {
                UnaryOperator::Delete => Nature::Effectful,
                UnaryOperator::LogicalNot | UnaryOperator::Typeof | UnaryOperator::Void => Nature::Constant,
                _ => self.conversion([&unary.argument]),
            },
            AstKind::BinaryExpression(binary) => match binary.operator {
                BinaryOperator::In | BinaryOperator::Instanceof => Nature::Effectful,
                BinaryOperator::StrictEquality | BinaryOperator::StrictInequality => Nature::Constant,
                _ => self.conversion([&binary.left, &binary.right]),
            },
            AstKind::IdentifierReference(name) => match self.symbol(name) {
                Some(symbol) if self.is_fixed(symbol) => Nature::Fixed,
                Some(symbol) if !self.is_pinned(symbol) => Nature::Reading,
                _ if self.hides_built_ins() => Nature::Effectful,
                None if matches!(name.name.as_str(), "undefined" | "NaN" | "Infinity" | "Math") => {
                    let is_alone = name.name == "Math" && self.math_member(self.parent_kind(node)).is_none();
                    if is_alone { Nature::Once } else { Nature::Constant }
                }
                _ => reading(&name.name),
            },
            AstKind::ThisExpression(_) => Nature::Reading,
            AstKind::StaticMemberExpression(member) => match self.math_member(kind) {
                Some(name) if is_among(name, MATH_CONSTANTS) => Nature::Constant,
                _ => reading(&member.property.name),
            },
            AstKind::ComputedMemberExpression(member) => match member.static_property_name() {
                Some(name) => reading(&name).max(running(self.effects().has_computed_getter)),
                None => running(self.effects().has_computed_getter).max(self.conversion([&member.expression])),
            },
            AstKind::CallExpression(call) if self.math_member(self.kind(call.callee.node_id())).is_some() => {
                Nature::Once.max(self.conversion(call.arguments.iter().filter_map(|it| it.as_expression())))
            }
            AstKind::ObjectProperty(property) if property.computed => {
                Nature::Once.max(self.conversion(property.key.as_expression()))
            }
            AstKind::ArrayExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::BigIntLiteral(_)
            | AstKind::RegExpLiteral(_) => Nature::Once,
            _ => Nature::Effectful,
        }
    }

    /// What it takes to turn the operands into numbers or strings.
    fn conversion<'e>(&self, operands: impl IntoIterator<Item = &'e Expression<'a>>) -> Nature
    where
        'a: 'e,
    {
        let is_primitive = |operand: &Expression<'a>| match operand {
            Expression::UnaryExpression(_) | Expression::BinaryExpression(_) | Expression::TemplateLiteral(_) => true,
            _ => operand.is_number_literal() || operand.is_string_literal(),
        };
        let effects = self.effects();
        let matters = effects.has_converter || effects.catches_conversions || effects.converts_mutables;
        match () {
            () if !matters || operands.into_iter().all(is_primitive) => Nature::Constant,
            () if effects.has_converter => Nature::Effectful,
            () => Nature::Once,
        }
    }

    /// Whether the expression may be left out when nothing takes its value.
    pub fn is_droppable(&self, node: NodeId) -> bool {
        is_function(self.kind(node)) || self.nature(node) <= Nature::Reading || self.is_plain_literal(node)
    }

    /// Whether it is an array or object of constants, which is the same whenever it is made.
    pub fn is_plain_literal(&self, node: NodeId) -> bool {
        let is_container = |kind| {
            matches!(kind, AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) | AstKind::ObjectProperty(_))
        };
        self.tree(node).all(|(node, kind)| is_container(kind) || self.nature_alone(node, kind) == Nature::Constant)
    }

    /// Whether the expression is surely not `undefined`, so that a default value does not apply to it.
    pub fn is_defined(&self, node: NodeId) -> bool {
        match self.kind(node) {
            AstKind::UnaryExpression(unary) => unary.operator != UnaryOperator::Void,
            AstKind::NumericLiteral(_)
            | AstKind::StringLiteral(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::BinaryExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::NewExpression(_) => true,
            kind => is_function(kind),
        }
    }
}
