//! Strings as a reader sees them: `"a" + b + "c"` and `` `a${b}c` `` are one text with a hole.

use std::collections::BTreeMap;

use oxc::allocator::Allocator;
use oxc::ast::ast::{Expression, Program as Tree, StringLiteral, TemplateElement};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::BinaryOperator;

use crate::syntax::string_value;

#[derive(Debug)]
pub(super) struct Text {
    pub span: Span,
    /// What is around the holes: one more than there are holes.
    pub pieces: Vec<String>,
    pub holes: Vec<Span>,
    /// The literals that make up each piece.
    literals: Vec<Vec<Span>>,
}

impl Text {
    fn empty(span: Span) -> Self {
        Self { span, pieces: vec![String::new()], holes: Vec::new(), literals: vec![Vec::new()] }
    }

    /// `expression` is a string, a template, a sum, or a list of strings that is joined on the spot.
    /// The spans of the expressions that become part of the text go to `absorb`.
    pub fn of(expression: &Expression<'_>, absorb: &mut impl FnMut(Span)) -> Option<Self> {
        let mut text = Self::empty(expression.span());
        let mut pending = vec![expression];
        while let Some(part) = pending.pop() {
            match part {
                Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                    pending.extend([&sum.right, &sum.left]);
                }
                Expression::StringLiteral(string) if !string.lone_surrogates => text.push(&string.value, string.span),
                Expression::TemplateLiteral(template) if template.quasis.iter().all(|piece| !piece.lone_surrogates) => {
                    for (index, piece) in template.quasis.iter().enumerate() {
                        text.push(piece.value.cooked.map_or("", |cooked| cooked.as_str()), piece.span);
                        template.expressions.get(index).into_iter().for_each(|hole| text.push_hole(hole.span()));
                    }
                }
                _ => match joined_lines(part) {
                    Some(lines) => text.push(&lines, part.span()),
                    None if part.span() == text.span => return None,
                    None => {
                        text.push_hole(part.span());
                        continue;
                    }
                },
            }
            absorb(part.span());
        }
        Some(text)
    }

    fn push(&mut self, value: &str, literal: Span) {
        let index = self.holes.len();
        self.pieces[index].push_str(value);
        self.literals[index].push(literal);
    }

    fn push_hole(&mut self, hole: Span) {
        self.holes.push(hole);
        self.pieces.push(String::new());
        self.literals.push(Vec::new());
    }

    /// A sum without a string in it may be a sum of numbers.
    pub fn has_literal(&self) -> bool {
        self.literals.iter().any(|literals| !literals.is_empty())
    }

    /// Everything in it that could be a name.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| piece.split(|c| !is_word_part(c))).filter(|word| !word.is_empty())
    }
}

pub(super) fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The value of `["a", "b"].join("\n")`.
fn joined_lines(expression: &Expression<'_>) -> Option<String> {
    let Expression::CallExpression(call) = expression else { return None };
    let Expression::StaticMemberExpression(callee) = &call.callee else { return None };
    let (Expression::ArrayExpression(list), [separator]) = (&callee.object, call.arguments.as_slice()) else {
        return None;
    };
    let separator = string_value(separator.as_expression()?).filter(|_| callee.property.name == "join")?;
    let lines: Option<Vec<&str>> = list.elements.iter().map(|line| string_value(line.as_expression()?)).collect();
    Some(lines?.join(separator))
}

/// New values for literals, by their spans.
#[derive(Default)]
pub(super) struct Rewrites(BTreeMap<Span, String>);

impl Rewrites {
    /// The first literal of each piece gets all of its text. The compressor then removes the empty ones.
    pub fn set(&mut self, text: &Text, pieces: Vec<String>) {
        for (literals, mut piece) in text.literals.iter().zip(pieces) {
            self.0.extend(literals.iter().map(|&span| (span, std::mem::take(&mut piece))));
        }
    }

    pub fn apply<'a>(self, tree: &mut Tree<'a>, allocator: &'a Allocator) {
        if !self.0.is_empty() {
            Rewriter { values: self.0, allocator }.visit_program(tree);
        }
    }
}

struct Rewriter<'a> {
    values: BTreeMap<Span, String>,
    allocator: &'a Allocator,
}

impl<'a> VisitMut<'a> for Rewriter<'a> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        match self.values.get(&expression.span()) {
            Some(value) if matches!(expression, Expression::CallExpression(_)) => {
                let (value, builder) = (self.allocator.alloc_str(value), AstBuilder::new(self.allocator));
                *expression = Expression::new_string_literal(expression.span(), value, None, &builder);
            }
            _ => walk_mut::walk_expression(self, expression),
        }
    }

    fn visit_string_literal(&mut self, string: &mut StringLiteral<'a>) {
        if let Some(value) = self.values.get(&string.span) {
            string.value = self.allocator.alloc_str(value).into();
            string.raw = None;
        }
    }

    fn visit_template_element(&mut self, piece: &mut TemplateElement<'a>) {
        if let Some(value) = self.values.get(&piece.span) {
            let raw = value.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${").replace('\r', "\\r");
            piece.value.raw = self.allocator.alloc_str(&raw).into();
            piece.value.cooked = Some(self.allocator.alloc_str(value).into());
        }
    }
}
