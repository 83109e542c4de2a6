//! The grammar of expressions.

use std::ops::Range;

use super::{Parsed, Parser, field};
use crate::lua::lex::LexemeKind;
use crate::lua::literals;
use crate::lua::tree::*;

/// The links of a chain such as `a+b+c` or `a.b.c`. No cart has the tokens for more, and the tree's users recurse.
const MAX_CHAIN: usize = 4096;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.above(0)
    }

    /// With the operators whose precedence is above `least`.
    fn above(&mut self, least: u8) -> Parsed<Expression> {
        let inside = |parser: &mut Self| {
            let (start, at) = (parser.next, parser.peek().offset);
            let mut left = match Unary::spelt(parser.peek().text) {
                Some(operator) => {
                    parser.next += 1;
                    Expression { kind: ExpressionKind::Unary(operator, parser.above(UNARY_PRECEDENCE)?.into()), at }
                }
                None => parser.operand()?,
            };
            while let Some(operator) = Binary::spelt(parser.peek().text).filter(|it| it.precedence() > least) {
                let at = parser.peek().offset;
                parser.next += 1;
                let right = parser.above(operator.precedence() - u8::from(operator.binds_right()))?;
                left = Expression { kind: ExpressionKind::Binary(operator, left.into(), right.into()), at };
                parser.add_link(start)?;
            }
            Ok(left)
        };
        self.nested(|_| {}, inside)
    }

    fn add_link(&mut self, start: usize) -> Parsed {
        self.links += 1;
        if self.links <= MAX_CHAIN {
            Ok(())
        } else {
            Err(self.error(start, "this expression has more tokens than a cart may"))
        }
    }

    fn operand(&mut self) -> Parsed<Expression> {
        let (start, first) = (self.next, self.peek());
        if first.kind == LexemeKind::Name || first.text == b"(" {
            return self.suffixed();
        }
        self.next += 1;
        let kind = match (first.kind, first.text) {
            (LexemeKind::Number, text) => ExpressionKind::Number(literals::number(text)),
            (LexemeKind::String, text) => ExpressionKind::String(
                literals::string(text).ok_or_else(|| self.error(start, "an escape is past 255"))?,
            ),
            (_, b"nil") => ExpressionKind::Nil,
            (_, b"true" | b"false") => ExpressionKind::Boolean(first.text == b"true"),
            (_, b"...") if !self.context.has_varargs => return Err(self.error(start, "this function takes no `...`")),
            (_, b"...") => ExpressionKind::Varargs,
            (_, b"{") => ExpressionKind::Table(self.fields(start)?),
            (_, b"function") => ExpressionKind::Function(self.function(start, self.assigned_name(start), false)?),
            (_, b"?") => {
                let print = self.variable(b"print"[..].into(), first.offset);
                let arguments = self.nested(|it| it.is_short = true, |parser| parser.list(Self::expression))?;
                ExpressionKind::Call(print.into(), arguments)
            }
            _ => {
                self.next = start;
                return Err(self.unexpected("a value"));
            }
        };
        Ok(Expression { kind, at: first.offset })
    }

    /// The lexemes `a.b` of `a.b = function`, where the keyword is at `keyword`.
    fn assigned_name(&self, keyword: usize) -> Range<usize> {
        let is_name_before = |at: usize, sign: &[u8]| {
            at >= 2 && self.lexemes[at - 1].text == sign && self.lexemes[at - 2].kind == LexemeKind::Name
        };
        let mut start = keyword;
        while is_name_before(start, if start == keyword { b"=" } else { b"." }) {
            start -= 2;
        }
        start..keyword.saturating_sub(1)
    }

    /// A name or a bracketed expression with its fields, indices and calls.
    pub(super) fn suffixed(&mut self) -> Parsed<Expression> {
        let (start, at) = (self.next, self.peek().offset);
        let beside = std::mem::take(&mut self.links);
        let mut value = if self.take("(") {
            let inside = self.expression()?;
            self.close(")", start)?;
            if inside.is_open() { Expression { kind: ExpressionKind::First(inside.into()), at } } else { inside }
        } else {
            self.name().map(|name| self.variable(name, at)).map_err(|_| self.unexpected("a value"))?
        };
        loop {
            let (opener, at) = (self.next, self.peek().offset);
            let kind = if self.take(".") {
                field(value, self.name()?, at).kind
            } else if self.take("[") {
                let key = self.expression()?;
                self.close("]", opener).map(|()| ExpressionKind::Index(value.into(), key.into()))?
            } else if self.take(":") {
                let (name, arguments) = (self.name()?, self.arguments()?);
                ExpressionKind::Method(
                    value.into(),
                    name,
                    arguments.ok_or_else(|| self.unexpected("the method's arguments"))?,
                )
            } else if let Some(arguments) = self.arguments()? {
                ExpressionKind::Call(value.into(), arguments)
            } else {
                break;
            };
            value = Expression { kind, at };
            self.add_link(start)?;
        }
        self.links = self.links.max(beside);
        Ok(value)
    }

    /// `None` if there is no call. The next line's bracket does not call the end of a short form.
    fn arguments(&mut self) -> Parsed<Option<Vec<Expression>>> {
        let (start, first) = (self.next, self.peek());
        if first.kind == LexemeKind::String || first.text == b"{" {
            return Ok(Some(vec![self.operand()?]));
        }
        if self.context.is_short && first.starts_line || !self.take("(") {
            return Ok(None);
        }
        let arguments = if self.peek().text == b")" { Vec::new() } else { self.list(Self::expression)? };
        self.close(")", start).map(|()| Some(arguments))
    }

    fn fields(&mut self, opener: usize) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !matches!(self.peek().text, b"}" | b"") {
            let (start, at) = (self.next, self.peek().offset);
            let key = if self.take("[") {
                Some(self.expression().and_then(|key| self.close("]", start).map(|()| key))?)
            } else if self.peek().kind == LexemeKind::Name && self.lexemes[start + 1].text == b"=" {
                Some(Expression { kind: ExpressionKind::String(self.name()?), at })
            } else {
                None
            };
            key.as_ref().map_or(Ok(()), |_| self.expect("="))?;
            fields.push(Field { key, value: self.expression()? });
            if !self.take(",") && !self.take(";") {
                break;
            }
        }
        self.close("}", opener).map(|()| fields)
    }
}
