//! How freely an expression may be moved, repeated or dropped, and the habits of the program that bear on it.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, MethodDefinitionKind, PropertyKey, PropertyKind};
use oxc::semantic::NodeId;
use oxc::syntax::operator::UnaryOperator;

use super::view::{View, is_function};
use crate::analysis::facts::GLOBAL_OBJECT;
use crate::syntax::callee_name;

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

/// What the program does anywhere.
#[derive(Default)]
pub(super) struct Habits<'a> {
    accessors: BTreeSet<&'a str>,
    /// It may have an accessor of any name.
    has_unknown_accessors: bool,
    /// `Math`, `undefined`, `NaN` or `Infinity` may not be the standard ones.
    hides_built_ins: bool,
    /// The members and globals that it assigns to.
    pub assigned: BTreeSet<&'a str>,
    /// The globals among them.
    pub assigned_globals: BTreeSet<&'a str>,
    /// The members of `Math` among them.
    assigned_in_math: BTreeSet<&'a str>,
    /// An instance may lead back to its class.
    pub reads_constructors: bool,
    /// It may use a function as a constructor, or read its `prototype`, other than by the function's own name.
    pub constructs_values: bool,
}

impl<'a> Habits<'a> {
    pub fn of(view: &View<'a>) -> Self {
        let is_shared = view.prepared.is_shared;
        let mut habits = Self {
            has_unknown_accessors: is_shared,
            reads_constructors: is_shared,
            constructs_values: is_shared,
            ..Self::default()
        };
        let mut constructors: Vec<&Expression<'a>> = Vec::new();
        for (node, kind) in view.all() {
            match kind {
                AstKind::ObjectProperty(property) if property.kind != PropertyKind::Init => {
                    habits.add_accessor(&property.key)
                }
                AstKind::MethodDefinition(method)
                    if matches!(method.kind, MethodDefinitionKind::Get | MethodDefinitionKind::Set) =>
                {
                    habits.add_accessor(&method.key);
                }
                AstKind::WithStatement(_) => habits.hides_built_ins = true,
                AstKind::BindingIdentifier(name) => {
                    habits.hides_built_ins |= matches!(name.name.as_str(), "Math" | "undefined" | "NaN" | "Infinity");
                }
                AstKind::IdentifierReference(name) if view.symbol(name).is_none() => {
                    habits.has_unknown_accessors |= name.name == "Proxy" || name.name == "eval";
                    habits.constructs_values |= name.name == "Reflect" || name.name == "eval";
                    habits.assigned.extend(view.is_written(node).then_some(name.name.as_str()));
                    habits.assigned_globals.extend(view.is_written(node).then_some(name.name.as_str()));
                    let is_only_read = match view.parent_kind(node) {
                        AstKind::StaticMemberExpression(_) | AstKind::VariableDeclarator(_) => true,
                        AstKind::ComputedMemberExpression(_) => !view.is_written(view.parent(node)),
                        _ => false,
                    };
                    habits.hides_built_ins |= name.name == "Math" && !is_only_read;
                }
                AstKind::StaticMemberExpression(member) => {
                    let name = member.property.name.as_str();
                    habits.has_unknown_accessors |= name.starts_with("definePropert") || name.starts_with("__define");
                    constructors.extend((name == "prototype").then_some(&member.object));
                    habits.reads_constructors |= name == "constructor";
                    if view.is_written(node) {
                        habits.assigned.insert(name);
                        let is_global = callee_name(&member.object).is_some_and(|it| GLOBAL_OBJECT.contains(&it));
                        habits.assigned_globals.extend(is_global.then_some(name));
                        habits.assigned_in_math.extend((callee_name(&member.object) == Some("Math")).then_some(name));
                    }
                }
                AstKind::BindingProperty(property) => {
                    habits.reads_constructors |= property.key.is_specific_static_name("constructor");
                }
                AstKind::NewTarget(_) => habits.reads_constructors = true,
                AstKind::NewExpression(new) => constructors.push(&new.callee),
                AstKind::BinaryExpression(binary) if binary.operator.is_instance_of() => {
                    constructors.push(&binary.right)
                }
                AstKind::Class(class) => constructors.extend(class.heritage.iter().map(|parent| &parent.expression)),
                _ => {}
            }
        }
        habits.constructs_values |= !constructors.into_iter().all(|it| habits.is_known_constructor(it, view));
        habits
    }

    fn add_accessor(&mut self, key: &PropertyKey<'a>) {
        match key {
            PropertyKey::StaticIdentifier(name) => _ = self.accessors.insert(name.name.as_str()),
            _ => self.has_unknown_accessors = true,
        }
    }

    /// Whether it is a built-in constructor, or a function or class by its own name.
    fn is_known_constructor(&self, expression: &Expression<'a>, view: &View<'a>) -> bool {
        match expression {
            Expression::Identifier(name) => match view.symbol(name) {
                Some(symbol) => {
                    let declaration = view.semantic.symbol_declaration(symbol).kind();
                    let is_literal = match declaration {
                        AstKind::VariableDeclarator(variable) => variable.init.as_ref().is_some_and(|value| {
                            value.is_function() || matches!(value, Expression::ClassExpression(_))
                        }),
                        _ => matches!(declaration, AstKind::Function(_) | AstKind::Class(_)),
                    };
                    is_literal
                        && !view.scoping().symbol_is_mutated(symbol)
                        && view.scoping().symbol_redeclarations(symbol).is_empty()
                }
                None => self.is_built_in(&name.name),
            },
            Expression::StaticMemberExpression(member) => {
                GLOBAL_OBJECT.iter().any(|name| member.object.is_specific_id(name))
                    && self.is_built_in(&member.property.name)
            }
            Expression::LogicalExpression(either) => {
                self.is_known_constructor(&either.left, view) && self.is_known_constructor(&either.right, view)
            }
            _ => matches!(expression, Expression::ClassExpression(_) | Expression::FunctionExpression(_)),
        }
    }

    fn is_built_in(&self, name: &str) -> bool {
        !self.assigned.contains(name)
    }

    /// Whether reading the member `name`, or one of unknown name, may run the program's code.
    pub fn may_be_accessor(&self, name: Option<&str>) -> bool {
        self.has_unknown_accessors || name.map_or(!self.accessors.is_empty(), |name| self.accessors.contains(name))
    }

    /// Whether `Math[name]` is always the same, and has no state.
    pub fn is_plain_math(&self, name: &str) -> bool {
        !self.hides_built_ins && name != "random" && !self.assigned_in_math.contains(name)
    }
}

impl<'a> View<'a> {
    /// The `sin` of `Math.sin`.
    pub fn math_member(&self, kind: AstKind<'a>) -> Option<&'a str> {
        let AstKind::StaticMemberExpression(member) = kind else { return None };
        let name = member.property.name.as_str();
        (member.object.is_specific_id("Math") && !member.optional && self.habits().is_plain_math(name)).then_some(name)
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
        let reading = |name| if self.habits().may_be_accessor(name) { Nature::Effectful } else { Nature::Once };
        match kind {
            AstKind::NumericLiteral(_)
            | AstKind::StringLiteral(_)
            | AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::TemplateElement(_)
            | AstKind::IdentifierName(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ConditionalExpression(_) => Nature::Constant,
            AstKind::UnaryExpression(unary) if unary.operator != UnaryOperator::Delete => Nature::Constant,
            AstKind::BinaryExpression(binary) if !binary.operator.is_relational() => Nature::Constant,
            AstKind::IdentifierReference(name) => match self.symbol(name) {
                Some(symbol) if self.is_fixed(symbol) => Nature::Fixed,
                Some(symbol) if !self.is_pinned(symbol) => Nature::Reading,
                _ if self.habits().hides_built_ins => Nature::Effectful,
                None if matches!(name.name.as_str(), "undefined" | "NaN" | "Infinity" | "Math") => {
                    let is_alone = name.name == "Math" && self.math_member(self.parent_kind(node)).is_none();
                    if is_alone { Nature::Once } else { Nature::Constant }
                }
                _ => reading(Some(&name.name)),
            },
            AstKind::ThisExpression(_) => Nature::Reading,
            AstKind::StaticMemberExpression(member) => match self.math_member(kind) {
                Some(name) if name.starts_with(char::is_uppercase) => Nature::Constant,
                _ => reading(Some(&member.property.name)),
            },
            AstKind::ComputedMemberExpression(_) => reading(None),
            AstKind::CallExpression(call) if self.math_member(self.kind(call.callee.node_id())).is_some() => {
                Nature::Once
            }
            AstKind::ArrayExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::BigIntLiteral(_)
            | AstKind::RegExpLiteral(_) => Nature::Once,
            _ => Nature::Effectful,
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
