//! Last touches to the printed text, for which oxc's printer has no option. Parsing it again also proves its syntax.

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    ArrowFunctionExpression, CallExpression, Directive, ExpressionStatement, NewExpression, NumericLiteral, Statement,
    StringLiteral, TaggedTemplateExpression, TemplateLiteral,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Error, Mapped, fits_inline};

use super::Choices;
use crate::syntax::wrap;
use crate::{Goal, syntax};

pub(super) fn finish(code: &Mapped, choices: &Choices) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Classic)?;
    let mut speller = Speller {
        text: &code.text,
        choices,
        quote: choices.quote.character(),
        must_escape: !fits_inline(&code.text),
        edits: Vec::new(),
    };
    speller.visit_program(&tree);
    // After `if (a)` or a label, the last semicolon is a whole statement.
    let end = code.text.len();
    if code.text.ends_with(';')
        && !choices.braces
        && syntax::parse(&allocator, &code.text[..end - 1], tree.source_type).diagnostics.is_empty()
    {
        speller.edits.push((end - 1..end, String::new()));
    }
    Ok(code.edited(speller.edits))
}

struct Speller<'t> {
    text: &'t str,
    choices: &'t Choices,
    quote: char,
    must_escape: bool,
    edits: Vec<Edit>,
}

impl Speller<'_> {
    fn requote(&mut self, span: Span) {
        let (start, end) = (span.start as usize, span.end as usize);
        if !self.text[start + 1..end - 1].contains([self.quote, '\n']) {
            self.edits.extend([start, end - 1].map(|at| (at..at + 1, self.quote.to_string())));
        }
    }

    /// In a template, `\n` becomes a line break.
    fn break_lines(&mut self, span: Span) {
        let text = span.source_text(self.text);
        for (offset, _) in text.match_indices(r"\n") {
            // A carriage return would make one break with it.
            if !is_escaped(text, offset) && !text[..offset].ends_with('\r') {
                let at = span.start as usize + offset;
                self.edits.push((at..at + 2, "\n".to_owned()));
            }
        }
    }

    /// `<!--` becomes `\x3c!--`, and the same for `</script`.
    fn escape_markup(&mut self, span: Span) {
        let text = span.source_text(self.text);
        for (offset, _) in text.match_indices('<').filter(|_| self.must_escape) {
            let rest = &text[offset + 1..];
            if rest.starts_with("!--") || rest.get(..7).is_some_and(|tag| tag.eq_ignore_ascii_case("/script")) {
                let at = span.start as usize + offset;
                self.edits.push((at..at + 1, if is_escaped(text, offset) { "x3c" } else { "\\x3c" }.to_owned()));
            }
        }
    }
}

fn is_escaped(text: &str, offset: usize) -> bool {
    (offset - text[..offset].trim_end_matches('\\').len()) % 2 == 1
}

impl<'a> Visit<'a> for Speller<'_> {
    fn visit_directive(&mut self, _: &Directive<'a>) {}

    /// In quotes, a string on its own could become a directive.
    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        if syntax::string_value(&statement.expression).is_none() {
            walk::walk_expression_statement(self, statement);
        }
    }

    /// `if (a) b()` or `if (a) { b() }`, and `{ b() }` or `{ b(); }`.
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let bodies = match statement {
            Statement::IfStatement(it) => [
                Some(&it.consequent),
                it.alternate.as_ref().filter(|other| !matches!(other, Statement::IfStatement(_))),
            ],
            Statement::ForStatement(it) => [Some(&it.body), None],
            Statement::ForOfStatement(it) => [Some(&it.body), None],
            Statement::ForInStatement(it) => [Some(&it.body), None],
            Statement::WhileStatement(it) => [Some(&it.body), None],
            _ => [None, None],
        };
        let is_bare =
            |body: &&Statement<'_>| !matches!(body, Statement::BlockStatement(_) | Statement::FunctionDeclaration(_));
        let bare: Vec<Span> =
            bodies.into_iter().flatten().filter(is_bare).filter(|_| self.choices.braces).map(GetSpan::span).collect();
        for body in &bare {
            let start = body.start as usize;
            self.edits.push((start - usize::from(self.text[..start].ends_with(' '))..start, "{".to_owned()));
        }
        walk::walk_statement(self, statement);

        let end = statement.span().end as usize;
        let may_end_in_semicolon = matches!(
            statement,
            Statement::ExpressionStatement(_)
                | Statement::VariableDeclaration(_)
                | Statement::ReturnStatement(_)
                | Statement::BreakStatement(_)
                | Statement::ContinueStatement(_)
                | Statement::ThrowStatement(_)
        );
        if self.choices.last_semicolons && may_end_in_semicolon && !self.text[..end].ends_with(';') {
            self.edits.push((end..end, ";".to_owned()));
        }
        self.edits.extend(bare.iter().map(|body| (body.end as usize..body.end as usize, "}".to_owned())));
    }

    /// `a => a` or `(a) => a`.
    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        let parameters = arrow.params.span;
        if self.choices.parenthesised_parameters && !parameters.source_text(self.text).starts_with('(') {
            self.edits.extend(wrap(parameters, "(", ")"));
        }
        walk::walk_arrow_function_expression(self, arrow);
    }

    /// `new A` or `new A()`.
    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        if self.choices.parenthesised_new && new.callee.span().end == new.span.end {
            self.edits.push((new.span.end as usize..new.span.end as usize, "()".to_owned()));
        }
        walk::walk_new_expression(self, new);
    }

    /// `1e3` or `1000`.
    fn visit_numeric_literal(&mut self, number: &NumericLiteral<'a>) {
        let has_exponent = number.span.source_text(self.text).contains('e');
        let is_object = self.text[number.span.end as usize..].starts_with('.');
        if self.choices.plain_numbers && has_exponent && !is_object && (1e-5..1e7).contains(&number.value) {
            self.edits.push((syntax::range(number.span), number.value.to_string().trim_start_matches('0').to_owned()));
        }
    }

    /// `"a.b".split(".")`, which is what the compressor makes of a long list, or `["a", "b"]`.
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if !self.choices.split_lists
            && let Some(member) = call.callee.as_member_expression()
            && member.static_property_name() == Some("split")
            && let [separator] = call.arguments.as_slice()
            && let Some(separator) =
                separator.as_expression().and_then(syntax::string_value).filter(|it| !it.is_empty())
            && let Some(list) = syntax::string_value(member.object())
            && list.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"'`\\$<".contains(&byte))
            && !call.optional
        {
            let items: Vec<_> = list.split(separator).map(|item| format!("{0}{item}{0}", self.quote)).collect();
            return self.edits.push((syntax::range(call.span), format!("[{}]", items.join(","))));
        }
        walk::walk_call_expression(self, call);
    }

    /// A tag sees the raw text.
    fn visit_tagged_template_expression(&mut self, tagged: &TaggedTemplateExpression<'a>) {
        self.visit_expression(&tagged.tag);
        self.visit_expressions(&tagged.quasi.expressions);
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        if template.expressions.is_empty() && self.quote != '`' {
            self.requote(template.span);
        }
        for piece in &template.quasis {
            self.escape_markup(piece.span);
            if self.choices.line_breaks && !template.expressions.is_empty() {
                self.break_lines(piece.span);
            }
        }
        self.visit_expressions(&template.expressions);
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        if self.quote != '`' {
            self.requote(string.span);
        }
        self.escape_markup(string.span);
    }
}
