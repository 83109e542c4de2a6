//! Finds where a program gives `src` a string that it has just put together, and looks that string up in a table.

use std::collections::BTreeMap;
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, Expression};
use oxc::span::GetSpan;
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator};
use smidge_source::{Cause, Error, Place};

use crate::Program;
use crate::syntax::{quoted, range, symbol_of, variable_of};

/// An assignment such as `image.src = name + ".png"`.
pub struct JoinedSource {
    /// Where the assignment starts, and where its member is named.
    places: Vec<Place>,
    value: Range<usize>,
    /// The assignment of a new object that is the statement before it, and the end of that variable's name here.
    creation: Option<(Range<usize>, usize)>,
}

impl JoinedSource {
    pub fn is_at(&self, cause: &Cause) -> bool {
        let is_same =
            |one: &Place, other: &Place| one.offset == other.offset && one.source.path() == other.source.path();
        cause.place.as_ref().is_some_and(|place| self.places.iter().any(|own| is_same(own, place)))
    }
}

impl Program {
    pub fn joined_sources(&self) -> Result<Vec<JoinedSource>, Error> {
        if !self.text().contains("src") {
            return Ok(Vec::new());
        }
        self.study(|semantic| {
            let (mut sources, mut last_creation) = (Vec::new(), None);
            for node in semantic.nodes().iter() {
                let AstKind::AssignmentExpression(assignment) = node.kind() else { continue };
                if assignment.operator != AssignmentOperator::Assign {
                    continue;
                }
                let statement = semantic.nodes().parent_node(node.id());
                let list = matches!(statement.kind(), AstKind::ExpressionStatement(it) if it.span.start == assignment.span.start)
                    .then(|| semantic.nodes().parent_id(statement.id()));
                if let (AssignmentTarget::AssignmentTargetIdentifier(name), Expression::NewExpression(_)) =
                    (&assignment.left, &assignment.right)
                {
                    last_creation = symbol_of(name, semantic.scoping()).zip(list).zip(Some(assignment.span));
                }
                let Some(member) = assignment.left.as_member_expression() else { continue };
                let Some((name_span, "src")) = member.static_property_info() else { continue };
                if !is_joined(&assignment.right) {
                    continue;
                }
                let creation = last_creation.filter(|&(place, created)| {
                    let between = self.text().get(created.end as usize..assignment.span.start as usize);
                    variable_of(member.object(), semantic.scoping()).zip(list) == Some(place)
                        && member.object().span().start == assignment.span.start
                        && between.is_some_and(|text| matches!(text.trim(), "" | ";"))
                });
                let places = [assignment.span, name_span].map(|span| self.cause(span.start as usize).place);
                sources.push(JoinedSource {
                    places: places.into_iter().flatten().collect(),
                    value: range(assignment.right.span()),
                    creation: creation.map(|(_, created)| (range(created), member.object().span().end as usize)),
                });
            }
            sources
        })
    }

    /// Each of these assignments gives `src` what its table has for the string instead.
    pub fn with_tables(&self, tables: Vec<(JoinedSource, BTreeMap<String, String>)>) -> Program {
        let mut edits = Vec::new();
        for (JoinedSource { value, creation, .. }, table) in tables {
            // The analysis takes a variable for all that it ever holds. `(image = new Image).src` leaves it no doubt.
            if let Some((created, name_end)) = creation {
                edits
                    .extend([(created.start..created.start, ";(".to_owned()), (created.end..name_end, ")".to_owned())]);
            }
            let entries: Vec<_> =
                table.iter().map(|(key, value)| format!("{}:{}", quoted(key), quoted(value))).collect();
            edits.push((value.start..value.start, format!("{{{}}}[", entries.join(","))));
            edits.push((value.end..value.end, "]".to_owned()));
        }
        self.edited(edits)
    }
}

fn is_joined(expression: &Expression) -> bool {
    match expression.without_parentheses() {
        Expression::BinaryExpression(sum) => sum.operator == BinaryOperator::Addition,
        Expression::TemplateLiteral(template) => !template.expressions.is_empty(),
        _ => false,
    }
}
