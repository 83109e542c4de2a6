//! Parsing and printing with oxc, and small questions about its tree.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    BinaryExpression, BinaryOperator, BindingIdentifier, Expression, FunctionBody, IdentifierReference,
    Program as Tree, Statement, VariableDeclaration,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::diagnostics::OxcDiagnostic;
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::semantic::{AstNode, ScopeId, Scoping, Semantic, SemanticBuilder, SymbolId};
use oxc::span::{GetSpan, SourceType, Span};
use oxc::syntax::identifier::is_identifier_part;
use smidge_source::{Edit, Error, Lines, Mapped};

use crate::depth::{self, Depth};
use crate::script::check_size;
use crate::{Goal, Script};

/// Parses and nothing more, so that bad input fails at once. `bundle` and `classic` do this too.
pub fn check_syntax(script: &Script, goal: Goal) -> Result<(), Error> {
    measure(script)?.run(|| parse_script(&Allocator::default(), script, script.source_type(goal)).map(drop))
}

/// Whether any parser may be given the text, on a thread with the usual stack.
pub fn is_shallow(text: &str) -> bool {
    Depth::within_limits(text).is_ok_and(|depth| !depth.is_tall())
}

/// A classic script printed again with no white space or comments. No name changes, and no code is rewritten.
pub fn without_layout(script: &Script) -> Result<String, Error> {
    measure(script)?.run(|| {
        let allocator = Allocator::default();
        let tree = parse_script(&allocator, script, Goal::Classic.source_type())?;
        Ok(Codegen::new().with_options(CodegenOptions::minify()).build(&tree).code)
    })
}

/// Whether it has `import`, `export`, `import.meta` or top-level `await`. For an entry that no tag describes.
pub fn is_module(script: &Script) -> Result<bool, Error> {
    measure(script)?.run(|| {
        let allocator = Allocator::default();
        let unsure = script.source_type(Goal::Module).with_unambiguous(true);
        let parse_as = |goal| parse_script(&allocator, script, script.source_type(goal)).map(|_| goal == Goal::Module);
        if parse(&allocator, script.text(), unsure).module_record.has_module_syntax {
            return parse_as(Goal::Module);
        }
        parse_as(Goal::Classic).or_else(|error| parse_as(Goal::Module).or(Err(error)))
    })
}

/// Refuses a script that is too large or too deep to parse.
pub(crate) fn measure(script: &Script) -> Result<Depth, Error> {
    check_size(script.range.len() as u64, script.source.path().display())?;
    Depth::within_limits(script.text()).map_err(|(offset, limit)| script.error(offset, limit))
}

pub(crate) fn parse<'a>(allocator: &'a Allocator, text: &'a str, source_type: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
    parse_with(allocator, text, source_type, options)
}

/// oxc refuses the `in` of `for (a = () => { b in c }; ; )`. It is shown a `<` there, which binds as tightly.
fn parse_with<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    source_type: SourceType,
    options: ParseOptions,
) -> ParserReturn<'a> {
    const MOST_TRIES: usize = 64;
    let parse = |text| Parser::new(allocator, text, source_type).with_options(options).parse();
    let stop_of = |parsed: &ParserReturn<'a>| {
        parsed.diagnostics.errors().next().map(|problem| {
            let starts = problem.labels.iter().map(|label| label.offset() as usize);
            starts
                .map(|at| text.len() - text.get(at..).unwrap_or_default().trim_start().len())
                .find(|&at| text[at..].strip_prefix("in").is_some_and(|rest| !rest.starts_with(is_identifier_part)))
        })
    };
    let original = parse(text);
    let (mut stop, mut places) = (stop_of(&original).flatten(), Vec::new());
    while let Some(at) = stop.filter(|_| places.len() < MOST_TRIES) {
        places.push(at as u32);
        let mut shown = text.to_owned();
        places.iter().for_each(|&at| shown.replace_range(at as usize..at as usize + 2, "< "));
        let mut parsed = parse(allocator.alloc_str(&shown));
        if let Some(next) = stop_of(&parsed) {
            stop = next;
            continue;
        }
        let mut restorer = InRestorer { places, functions: 0 };
        restorer.visit_program(&mut parsed.program);
        parsed.program.source_text = text;
        return if restorer.places.is_empty() { parsed } else { original };
    }
    original
}

/// Puts `in` back at the `places` where the parser was shown `<` instead.
struct InRestorer {
    places: Vec<u32>,
    functions: usize,
}

impl<'a> VisitMut<'a> for InRestorer {
    fn visit_function_body(&mut self, body: &mut FunctionBody<'a>) {
        self.functions += 1;
        walk_mut::walk_function_body(self, body);
        self.functions -= 1;
    }

    fn visit_binary_expression(&mut self, binary: &mut BinaryExpression<'a>) {
        let gap = binary.left.span().end..binary.right.span().start;
        let is_operator = |at: &u32| gap.contains(at) && self.functions > 0;
        if let Some(index) = self.places.iter().position(is_operator) {
            self.places.swap_remove(index);
            binary.operator = BinaryOperator::In;
        }
        walk_mut::walk_binary_expression(self, binary);
    }
}

/// Parses a user's code, and finds every error that a browser would find before running it.
pub(crate) fn parse_script<'a>(
    allocator: &'a Allocator,
    script: &'a Script,
    source_type: SourceType,
) -> Result<Tree<'a>, Error> {
    let located = |problem: &OxcDiagnostic| script.error(offset_of(problem), describe(problem));
    let options = ParseOptions { preserve_parens: false, parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = parse_with(allocator, script.text(), source_type, options);
    if let Some(problem) = parsed.diagnostics.errors().next() {
        return Err(located(problem));
    }
    if let Some(offset) = depth::excess_without_brackets(&parsed.program) {
        return Err(script.error(offset, depth::TOO_DEEP));
    }
    let problems = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
    problems.errors().next().map_or(Ok(parsed.program), |problem| Err(located(problem)))
}

/// Parses text that an earlier step has checked or written.
pub(crate) fn parse_own<'a>(allocator: &'a Allocator, code: &'a Mapped, goal: Goal) -> Result<Tree<'a>, Error> {
    let parsed = parse(allocator, &code.text, goal.source_type());
    let fault =
        |problem: &OxcDiagnostic| Error::internal(format!("the compiled code does not parse: {}", problem.message));
    parsed.diagnostics.errors().next().map_or(Ok(parsed.program), |it| Err(code.error(offset_of(it), fault(it))))
}

/// Whether a step has left a classic script that the next can read.
pub(crate) fn parses(code: &Mapped) -> bool {
    parse(&Allocator::default(), &code.text, Goal::Classic.source_type()).diagnostics.errors().next().is_none()
}

pub(crate) fn describe(problem: &OxcDiagnostic) -> String {
    format!("syntax error: {}", problem.message)
}

/// Of two labels, such as a declaration and its repeat, the later is the mistake.
pub(crate) fn offset_of(problem: &OxcDiagnostic) -> usize {
    problem.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0)
}

/// Resolves names, and lists every node with its parent.
pub(crate) fn analyse<'a>(tree: &'a Tree<'a>) -> Semantic<'a> {
    SemanticBuilder::new().with_build_nodes(true).build(tree).semantic
}

/// Prints `tree`, which was parsed from `code`, with the names in `scoping` if it is given.
pub(crate) fn print(code: &Mapped, tree: &Tree<'_>, options: CodegenOptions, scoping: Option<Scoping>) -> Mapped {
    let options = CodegenOptions { source_map_path: Some("program.js".into()), ..options };
    let printed = Codegen::new().with_options(options).with_scoping(scoping).build(tree);
    let (old_lines, new_lines) = (Lines::of(&code.text), Lines::of(&printed.code));
    let mut result = Mapped { text: printed.code, sources: code.sources.clone(), marks: Vec::new() };
    for token in printed.map.unwrap_or_default().get_tokens() {
        let start = result.text.floor_char_boundary(new_lines.offset(token.get_dst_line(), token.get_dst_col()));
        result.mark(start, code.place(old_lines.offset(token.get_src_line(), token.get_src_col())));
    }
    result
}

pub(crate) fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The edits that put `open` and `close` around `span`.
pub(crate) fn wrap(span: Span, open: impl Into<String>, close: impl Into<String>) -> [Edit; 2] {
    [(range(Span::empty(span.start)), open.into()), (range(Span::empty(span.end)), close.into())]
}

/// `value` as a JavaScript string literal.
pub(crate) fn quoted(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}

pub(crate) fn symbol_of(reference: &IdentifierReference<'_>, scoping: &Scoping) -> Option<SymbolId> {
    scoping.get_reference(reference.reference_id.get()?).symbol_id()
}

/// The declared variable that `expression` names.
pub(crate) fn variable_of(expression: &Expression<'_>, scoping: &Scoping) -> Option<SymbolId> {
    symbol_of(expression.get_identifier_reference()?, scoping)
}

/// Whether `expression` is `name`, and no declaration of that is in scope.
pub(crate) fn is_global(expression: &Expression<'_>, name: &str, scoping: &Scoping) -> bool {
    expression.is_specific_id(name) && variable_of(expression, scoping).is_none()
}

/// Whether an assignment or a second declaration may give the variable another value.
pub(crate) fn is_reassigned(symbol: SymbolId, scoping: &Scoping) -> bool {
    scoping.symbol_is_mutated(symbol) || !scoping.symbol_redeclarations(symbol).is_empty()
}

pub(crate) fn is_in_function(scope: ScopeId, scoping: &Scoping) -> bool {
    scoping.scope_ancestors(scope).any(|scope| scoping.scope_flags(scope).is_function())
}

/// `inner` and the scopes around it, up to but without `outer`.
pub(crate) fn scopes_between(inner: ScopeId, outer: ScopeId, scoping: &Scoping) -> impl Iterator<Item = ScopeId> {
    scoping.scope_ancestors(inner).take_while(move |&scope| scope != outer)
}

pub(crate) fn declared_names<'d, 'a>(
    declaration: &'d VariableDeclaration<'a>,
) -> impl Iterator<Item = &'d BindingIdentifier<'a>> {
    declaration.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers())
}

/// Those of a program, a function's body or a block.
pub(crate) fn statements_of(list: AstKind<'_>) -> &[Statement<'_>] {
    match list {
        AstKind::Program(program) => &program.body,
        AstKind::FunctionBody(body) => &body.statements,
        AstKind::BlockStatement(block) => &block.body,
        _ => &[],
    }
}

/// The value of a string, or of a template without holes.
pub(crate) fn string_value<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(string) => Some(string.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}

/// The last name of what is called: `f` for both `f()` and `a.f()`.
pub(crate) fn callee_name<'a>(callee: &Expression<'a>) -> Option<&'a str> {
    match callee {
        Expression::Identifier(name) => Some(name.name.as_str()),
        _ => callee.as_member_expression()?.static_property_name(),
    }
}

/// Whether `node` is called where it stands, also through `.call` or `.apply`.
pub(crate) fn is_called(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let parent = semantic.nodes().parent_node(node.id());
    match parent.kind() {
        AstKind::CallExpression(call) => call.callee.span() == node.span(),
        AstKind::NewExpression(new) => new.callee.span() == node.span(),
        AstKind::StaticMemberExpression(member) => {
            matches!(member.property.name.as_str(), "call" | "apply") && is_called(parent, semantic)
        }
        _ => false,
    }
}

/// The function, class member or program whose `this` and `arguments` are the ones that `node` sees.
pub(crate) fn this_owner<'s, 'a>(node: &AstNode<'a>, semantic: &'s Semantic<'a>) -> &'s AstNode<'a> {
    let scoping = semantic.scoping();
    let mut owners =
        scoping.scope_ancestors(node.scope_id()).map(|scope| semantic.nodes().get_node(scoping.get_node_id(scope)));
    let owner = owners.find(|owner| matches!(owner.kind(), AstKind::Function(_) | AstKind::Class(_)));
    owner.unwrap_or_else(|| semantic.nodes().get_node(scoping.get_node_id(scoping.root_scope_id())))
}

/// What must go ahead of new text for `node` that starts with a bracket, which could join the statement to the last.
pub(crate) fn guard_statement(node: &AstNode<'_>, semantic: &Semantic<'_>) -> &'static str {
    let mut starting = semantic.nodes().ancestors(node.id()).take_while(|it| it.span().start == node.span().start);
    if starting.any(|it| matches!(it.kind(), AstKind::ExpressionStatement(_))) { "0," } else { "" }
}

pub(crate) fn top_level_awaits(semantic: &Semantic<'_>) -> impl Iterator<Item = Span> {
    let scoping = semantic.scoping();
    let awaits = semantic.nodes().iter().filter(move |node| {
        let waits = match node.kind() {
            AstKind::ForOfStatement(each) => each.r#await,
            AstKind::VariableDeclaration(declaration) => declaration.kind.is_await(),
            kind => matches!(kind, AstKind::AwaitExpression(_)),
        };
        waits && !is_in_function(node.scope_id(), scoping)
    });
    awaits.map(GetSpan::span)
}
