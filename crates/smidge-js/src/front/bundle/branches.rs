//! Finds the branches that a constant condition rules out, such as those behind `import.meta.env.DEV`.

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{BinaryOperator, Expression, IdentifierReference, LogicalOperator, UnaryOperator};
use oxc::parser::Parser;
use oxc::semantic::Semantic;
use oxc::span::{GetSpan, SourceType, Span};

use crate::Defines;
use crate::syntax::{symbol_of, variable_of};

/// How many constants a condition is followed through.
const MOST_STEPS: usize = 16;

#[derive(PartialEq)]
enum Value {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    Text(String),
}

impl Value {
    fn is_true(&self) -> bool {
        match self {
            Self::Undefined | Self::Null => false,
            Self::Boolean(it) => *it,
            Self::Number(it) => *it != 0.0,
            Self::Text(it) => !it.is_empty(),
        }
    }
}

/// Code that never runs.
pub(super) struct Dead {
    pub span: Span,
    pub is_statement: bool,
}

/// The outermost such branches, in the order of the text. `defines` are those that are still to be applied.
pub(super) fn dead(semantic: &Semantic<'_>, defines: &Defines) -> Vec<Dead> {
    let truth = |test| Evaluator { semantic, defines }.truth(test, MOST_STEPS);
    let mut all: Vec<Dead> = (semantic.nodes().iter())
        .filter_map(|node| {
            let span = match node.kind() {
                AstKind::IfStatement(it) if truth(&it.test)? => it.alternate.as_ref()?.span(),
                AstKind::IfStatement(it) => it.consequent.span(),
                AstKind::ConditionalExpression(it) if truth(&it.test)? => it.alternate.span(),
                AstKind::ConditionalExpression(it) => it.consequent.span(),
                AstKind::LogicalExpression(it) if !it.operator.is_coalesce() => {
                    (truth(&it.left)? == it.operator.is_or()).then(|| it.right.span())?
                }
                _ => return None,
            };
            Some(Dead { span, is_statement: matches!(node.kind(), AstKind::IfStatement(_)) })
        })
        .collect();
    all.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
    all.dedup_by(|inner, outer| outer.span.contains_inclusive(inner.span));
    all
}

/// The branch of `all`, as [`dead`] gives them, that holds `span`.
pub(super) fn around(all: &[Dead], span: Span) -> Option<usize> {
    let index = all.partition_point(|it| it.span.start <= span.start).checked_sub(1)?;
    all[index].span.contains_inclusive(span).then_some(index)
}

struct Evaluator<'e, 'a> {
    semantic: &'e Semantic<'a>,
    defines: &'e Defines,
}

impl Evaluator<'_, '_> {
    /// The test itself stays in the program, so it may have effects.
    fn truth(&self, test: &Expression<'_>, steps: usize) -> Option<bool> {
        let steps = steps.checked_sub(1)?;
        match test {
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let (left, right) = (self.truth(&it.left, steps), self.truth(&it.right, steps));
                let decisive = Some(it.operator.is_or());
                if left == decisive || right == decisive { decisive } else { left.and(right) }
            }
            Expression::Identifier(name) if self.is_never_true(name) => Some(false),
            _ => Some(self.value(test, steps)?.is_true()),
        }
    }

    /// The bundler makes a `var` and an assignment of a constant whose module runs on demand.
    fn is_never_true(&self, name: &IdentifierReference<'_>) -> bool {
        let (scoping, nodes) = (self.semantic.scoping(), self.semantic.nodes());
        let Some(symbol) = symbol_of(name, scoping) else { return false };
        let declaration = scoping.symbol_declaration(symbol);
        let is_bare = matches!(nodes.kind(declaration), AstKind::VariableDeclarator(it) if it.init.is_none())
            && matches!(nodes.parent_kind(declaration), AstKind::VariableDeclaration(it) if !it.declare)
            && matches!(nodes.parent_kind(nodes.parent_id(declaration)), AstKind::Program(_))
            && scoping.symbol_redeclarations(symbol).is_empty()
            && !scoping.root_scope_flags().contains_direct_eval();
        let mut writes = scoping.get_resolved_references(symbol).filter(|it| it.is_write());
        is_bare
            && writes.all(|write| {
                matches!(nodes.parent_kind(write.node_id()), AstKind::AssignmentExpression(it)
                    if it.operator.is_assign() && literal(&it.right).is_some_and(|value| !value.is_true()))
            })
    }

    fn value(&self, expression: &Expression<'_>, steps: usize) -> Option<Value> {
        let steps = steps.checked_sub(1)?;
        match expression {
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                Some(Value::Boolean(!self.truth(&it.argument, steps)?))
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let left = self.value(&it.left, steps)?;
                if left.is_true() == it.operator.is_or() { Some(left) } else { self.value(&it.right, steps) }
            }
            Expression::BinaryExpression(it) if it.operator.is_equality() => {
                let (left, right) = (self.value(&it.left, steps)?, self.value(&it.right, steps)?);
                let is_loose = matches!(it.operator, BinaryOperator::Equality | BinaryOperator::Inequality);
                let wants_same = matches!(it.operator, BinaryOperator::Equality | BinaryOperator::StrictEquality);
                let converts = is_loose && std::mem::discriminant(&left) != std::mem::discriminant(&right);
                (!converts).then_some(Value::Boolean((left == right) == wants_same))
            }
            Expression::Identifier(name) if let Some(symbol) = symbol_of(name, self.semantic.scoping()) => {
                let AstKind::VariableDeclarator(variable) = self.semantic.symbol_declaration(symbol).kind() else {
                    return None;
                };
                let is_constant = self.semantic.scoping().symbol_flags(symbol).is_const_variable()
                    && variable.id.is_binding_identifier()
                    && variable.span.end <= name.span.start;
                self.value(variable.init.as_ref().filter(|_| is_constant)?, steps)
            }
            Expression::Identifier(_) | Expression::StaticMemberExpression(_) if self.is_global(expression) => {
                let name = expression.span().source_text(self.semantic.source_text());
                let Some(code) = self.defines.get(name) else { return literal(expression) };
                literal(&Parser::new(&Allocator::default(), code, SourceType::mjs()).parse_expression().ok()?)
            }
            _ => literal(expression),
        }
    }

    fn is_global(&self, mut path: &Expression<'_>) -> bool {
        while let Expression::StaticMemberExpression(member) = path {
            path = &member.object;
        }
        variable_of(path, self.semantic.scoping()).is_none()
    }
}

fn literal(expression: &Expression<'_>) -> Option<Value> {
    Some(match expression {
        Expression::NullLiteral(_) => Value::Null,
        Expression::BooleanLiteral(it) => Value::Boolean(it.value),
        Expression::NumericLiteral(it) => Value::Number(it.value),
        Expression::StringLiteral(it) if !it.lone_surrogates => Value::Text(it.value.to_string()),
        _ if expression.is_undefined() || expression.is_void_0() => Value::Undefined,
        _ => return None,
    })
}
