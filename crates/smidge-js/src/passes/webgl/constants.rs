//! `gl.TRIANGLES` becomes `4`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, NumberBase, StaticMemberExpression, UnaryOperator};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::Semantic;
use oxc::span::{GetSpan, Span};

use super::flow;
use super::graph::{Origin, Slot};
use super::hashing::is_webgl_method;
use super::members::{Members, is_written, mentions};
use crate::passes::{Context, Unit};
use crate::syntax::{self, callee_name};

/// By name: the first version of WebGL that has it, and its value.
static CONSTANTS: LazyLock<BTreeMap<&str, (u8, f64)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split(' ');
        Some((cells.next()?, (cells.next()?.parse().ok()?, cells.next()?.parse().ok()?)))
    };
    include_str!("constants.txt").lines().filter_map(row).collect()
});

pub(in crate::passes) fn inline_constants(unit: &mut Unit<'_>) {
    let has_shim = unit.shim.is_some_and(|context| context != Context::Flat);
    if !unit.choices.webgl_numbers || unit.is_tall || !(has_shim || mentions(&unit.tree, "getContext")) {
        return;
    }
    let semantic = syntax::analyse(&unit.tree);
    let mut members = Members::of(&semantic);
    members.strings.extend(unit.shim.map(Context::name));
    // A program that falls back on WebGL 1 may tell by a newer constant that is undefined.
    let version = match (members.asks_for_webgl1(), members.asks_for_webgl2()) {
        (false, false) => return,
        (true, _) => 1,
        (false, true) => 2,
    };
    let contexts = names_of_contexts(&semantic, &members);
    let graph = std::cell::LazyCell::new(|| flow::graph(&unit.tree, &semantic, &unit.pins));
    let is_proven_context = |receiver: &Expression<'_>| {
        let trail = graph.sources([Slot::Value(receiver.span())]);
        let mut origins = trail.ends.into_iter().filter(|&origin| origin != Origin::Nothing);
        origins.next() == Some(Origin::WebglContext) && origins.next().is_none() && !trail.is_stored
    };

    let mut values = BTreeMap::new();
    for node in semantic.nodes().iter() {
        let AstKind::StaticMemberExpression(member) = node.kind() else { continue };
        let name = member.property.name.as_str();
        let Some(&(_, value)) = CONSTANTS.get(name).filter(|(since, _)| *since <= version) else { continue };
        let has_one_meaning =
            !members.defined.contains(name) && callee_name(&member.object).is_some_and(|name| contexts.contains(name));
        if is_plain_path(member)
            && !is_written(node.kind(), semantic.nodes().parent_kind(node.id()))
            && (has_one_meaning || is_proven_context(&member.object))
        {
            values.insert(member.span, value);
        }
    }
    drop(graph);
    Inliner { values, builder: AstBuilder::new(unit.allocator) }.visit_program(&mut unit.tree);
}

/// The variables and properties on which a method is called that only WebGL has.
fn names_of_contexts<'a>(semantic: &Semantic<'a>, members: &Members<'a>) -> BTreeSet<&'a str> {
    let receivers = semantic.nodes().iter().filter_map(|node| {
        let AstKind::StaticMemberExpression(member) = node.kind() else { return None };
        let method = member.property.name.as_str();
        callee_name(&member.object).filter(|_| is_webgl_method(method) && !members.defined.contains(method))
    });
    receivers.chain(["WebGLRenderingContext", "WebGL2RenderingContext"]).collect()
}

/// `gl.A` or `this.gl.A`: nothing is lost if it is not evaluated.
fn is_plain_path(mut member: &StaticMemberExpression<'_>) -> bool {
    while !member.optional {
        match &member.object {
            Expression::StaticMemberExpression(inner) => member = inner,
            other => return matches!(other, Expression::Identifier(_) | Expression::ThisExpression(_)),
        }
    }
    false
}

struct Inliner<'a> {
    values: BTreeMap<Span, f64>,
    builder: AstBuilder<'a>,
}

impl<'a> VisitMut<'a> for Inliner<'a> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        let span = expression.span();
        let Some(&value) = self.values.get(&span) else { return walk_mut::walk_expression(self, expression) };
        let size = Expression::new_numeric_literal(span, value.abs(), None, NumberBase::Decimal, &self.builder);
        *expression = if value < 0.0 {
            Expression::new_unary_expression(span, UnaryOperator::UnaryNegation, size, &self.builder)
        } else {
            size
        };
    }
}
