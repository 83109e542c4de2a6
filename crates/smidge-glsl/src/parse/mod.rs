//! Tokens to a tree: statements and declarations here, expressions and scopes in files of their own.

mod expression;
mod scopes;

use std::collections::BTreeSet;

use crate::lex::{self, Gap, Token, TokenKind};
use crate::tree::{ASSIGNMENT, COMMA, Declaration, Expression, Function, Name, Role, Statement, Tree, Type, Variable};
use crate::{Error, ExportKind, Hole, Words, builtins, macros};
use scopes::Scope;

/// Passes recurse, so a taller shader gets no tree.
const MAX_HEIGHT: usize = 120;

type Parsed<T> = Result<T, Error>;

pub(crate) fn tree(tokens: &[Token], outside: &Words, outside_macros: &Words, macros: Words) -> Parsed<Tree> {
    let directives = || tokens.iter().filter(|token| token.directive().is_some());
    let in_directives: Words = directives().flat_map(|token| lex::words(token.arguments())).map(String::from).collect();
    let has_hidden_structs = outside.contains("struct") || in_directives.contains("struct");
    let mut fixed: Words = in_directives.into_iter().chain(outside.iter().cloned()).collect();
    fixed.insert("main".to_owned());
    // Fields are known by name alone, and these are those of the language's only struct.
    if lex::words(tokens).any(|word| word.starts_with("gl_DepthRange")) {
        fixed.extend(["near", "far", "diff"].map(String::from));
    }
    let defined = directives().filter(|token| token.text == "define").filter_map(|token| token.arguments().first());
    let (items, symbols, attributes) = Default::default();
    let tree = Tree { items, symbols, attributes, fields: Words::new(), macros, fixed, has_hidden_structs };
    let mut parser = Parser {
        tokens,
        at: 0,
        height: 0,
        conditions: 0,
        scopes: vec![Scope::new()],
        defined: defined.map(|name| &name.text).chain(outside_macros).map(String::as_str).collect(),
        outside,
        is_vertex_shader: outside.contains("gl_Position")
            || lex::words(tokens).any(|word| matches!(word, "gl_Position" | "gl_PointSize")),
        tree,
    };
    if let Some(token) = directives().find(|token| hides_code(token)) {
        return Err(Error::syntax("a directive hides part of the shader", token.offset));
    }
    parser.tree.items = parser.list(None)?;
    let is_renamed = |symbol: &crate::tree::Symbol| parser.defined.contains(symbol.name.as_str());
    if parser.tree.symbols.iter().any(is_renamed) || selects_by_macro(tokens, outside_macros) {
        return Err(Error::syntax("a macro stands for a name", 0).into_limit());
    }
    Ok(parser.finish())
}

/// Whether a field is a macro that may stand for more than a name, as in `uv.FLIP` with `#define FLIP yx * 2.`.
fn selects_by_macro(tokens: &[Token], outside_macros: &Words) -> bool {
    let definitions = tokens.iter().filter(|token| token.directive() == Some("define")).map(Token::arguments);
    let is_long = |it: &&[Token]| it.len() > 2 && !macros::has_parameters(&it[1..]);
    let long: BTreeSet<&String> = definitions.filter(is_long).map(|it| &it[0].text).chain(outside_macros).collect();
    tokens.windows(2).any(|pair| pair[0].is(".") && long.contains(&pair[1].text))
}

/// `#include`, token pasting, and a macro that may start or end a statement, open or close a scope, or use an argument
/// as a field.
pub(crate) fn hides_code(directive: &Token) -> bool {
    let count = |text| directive.arguments().iter().filter(|token| token.is(text)).count();
    let is_odd = |token: &Token| match token.kind {
        TokenKind::Hole(hole) => hole != Hole::Number,
        TokenKind::Raw => {
            token.text.contains(lex::HOLE) || token.text.contains("glslify") || directive.text == "include"
        }
        _ => ["##", ";", "{", "}", "if", "else", "do", "while", "return", "case"].iter().any(|text| token.is(text)),
    };
    let definition = directive.arguments().get(1..).unwrap_or_default();
    let parameters = || definition.iter().take_while(|token| macros::has_parameters(definition) && !token.is(")"));
    let selects_argument =
        |pair: &[Token]| pair[0].is(".") && parameters().any(|parameter| parameter.is(&pair[1].text));
    // What follows a loop's head is its body, though it looks like a declaration's name.
    count("for") > 0
        || count("(") != count(")")
        || definition.windows(2).any(selects_argument)
        || directive.arguments().iter().any(is_odd)
}

struct Parser<'t> {
    tokens: &'t [Token],
    at: usize,
    height: usize,
    /// How many `#if`s are open.
    conditions: usize,
    scopes: Vec<Scope>,
    /// The shader's macros, and those of the text that is joined with it.
    defined: BTreeSet<&'t str>,
    /// The words of that text.
    outside: &'t Words,
    is_vertex_shader: bool,
    tree: Tree,
}

impl<'t> Parser<'t> {
    fn peek(&self, ahead: usize) -> Option<&'t Token> {
        self.tokens.get(self.at + ahead)
    }

    fn sees(&self, text: &str) -> bool {
        self.peek(0).is_some_and(|token| token.is(text))
    }

    fn word_at(&self, ahead: usize) -> Option<&'t str> {
        self.peek(ahead).filter(|token| token.kind == TokenKind::Word).map(|token| token.text.as_str())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Error {
        match self.peek(0) {
            Some(token) => {
                let hash = if token.directive().is_some() { "#" } else { "" };
                Error::syntax(format!("expected {what}, found `{hash}{}`", token.text), token.offset)
            }
            None => {
                let offset = self.tokens.last().map_or(0, |token| token.offset);
                Error::syntax(format!("expected {what}, found the end of the shader"), offset)
            }
        }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn word(&mut self, what: &str) -> Parsed<&'t str> {
        let word = self.word_at(0).ok_or_else(|| self.expected(what))?;
        self.at += 1;
        Ok(word)
    }

    /// Counts one level of the tree. The caller restores [`Self::height`].
    fn descend(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT { Err(self.expected("less nesting").into_limit()) } else { Ok(()) }
    }

    /// Statements up to `end`, or to the end of the text. An `#if` must end in the list where it began.
    fn list(&mut self, end: Option<&str>) -> Parsed<Vec<Statement>> {
        let (mut list, conditions) = (Vec::new(), self.conditions);
        while !end.map_or(self.peek(0).is_none(), |end| self.eat(end)) {
            let token = self.peek(0).ok_or_else(|| self.expected("`}`"))?;
            match token.directive() {
                Some("if" | "ifdef" | "ifndef") => self.conditions += 1,
                Some("else" | "elif" | "endif") if self.conditions == conditions => {
                    return Err(self.expected("a statement"));
                }
                Some("endif") => self.conditions -= 1,
                _ => {}
            }
            if token.directive().is_some() || end.is_none() && self.is_at_hole_between_items() {
                list.push(Statement::Verbatim(vec![token.clone()]));
                self.at += 1;
            } else {
                list.extend(self.statement()?);
            }
        }
        if self.conditions == conditions { Ok(list) } else { Err(self.expected("`#endif`")) }
    }

    /// On the same line, a hole could be a qualifier, or a `//` that hides what follows.
    fn is_at_hole_between_items(&self) -> bool {
        let starts_item = |token: &Token| token.is("void") || token.is("precision") || token.is("uniform");
        let is_last_line = || self.tokens[self.at + 1..].iter().all(|token| token.gap != Gap::Line);
        self.peek(0).is_some_and(|token| token.kind == TokenKind::Hole(Hole::Code))
            && self.peek(1).is_none_or(|next| next.gap == Gap::Line || starts_item(next) && is_last_line())
    }

    /// The body of an `if` or a loop.
    fn body(&mut self) -> Parsed<Vec<Statement>> {
        self.scopes.push(Scope::new());
        let body = if self.eat("{") { self.list(Some("}"))? } else { self.statement()?.into_iter().collect() };
        self.scopes.pop();
        Ok(body)
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.expect("(")?;
        let value = self.expression(COMMA)?;
        self.expect(")")?;
        Ok(value)
    }

    fn expression_until(&mut self, end: &str) -> Parsed<Option<Expression>> {
        let value = if self.sees(end) { None } else { Some(self.expression(COMMA)?) };
        self.expect(end)?;
        Ok(value)
    }

    fn statement(&mut self) -> Parsed<Option<Statement>> {
        if self.eat(";") {
            return Ok(None);
        }
        self.descend()?;
        let statement = if self.sees("precision") {
            self.precision()?
        } else if self.scopes.len() == 1 || self.is_at_declaration() {
            self.declaration_or_function()?
        } else {
            self.action()?
        };
        self.height -= 1;
        Ok(Some(statement))
    }

    fn precision(&mut self) -> Parsed<Statement> {
        let start = self.at;
        self.at += 1;
        for what in ["a precision", "a type"] {
            let word = self.word(what)?;
            self.tree.fixed.insert(word.to_owned());
        }
        self.expect(";")?;
        Ok(Statement::Verbatim(self.tokens[start..self.at].to_vec()))
    }

    fn action(&mut self) -> Parsed<Statement> {
        if self.sees("{") {
            return Ok(Statement::Block(self.body()?));
        }
        if let Some(jump) = ["return", "break", "continue", "discard"].into_iter().find(|jump| self.eat(jump)) {
            return Ok(Statement::Jump(jump, self.expression_until(";")?));
        }
        Ok(if self.eat("if") {
            let (test, then) = (self.condition()?, self.body()?);
            Statement::If(test, then, if self.eat("else") { self.body()? } else { Vec::new() })
        } else if self.eat("for") {
            self.for_loop()?
        } else if self.eat("while") {
            self.refuse_declaration(1)?;
            Statement::While(self.condition()?, self.body()?)
        } else if self.eat("do") {
            let body = self.body()?;
            self.expect("while")?;
            let test = self.condition()?;
            self.expect(";")?;
            Statement::DoWhile(test, body)
        } else if self.eat("switch") {
            Statement::Switch(self.condition()?, self.body()?)
        } else if self.eat("case") || self.eat("default") {
            Statement::Case(self.expression_until(":")?)
        } else {
            let value = self.expression(COMMA)?;
            self.expect(";")?;
            Statement::Expression(value)
        })
    }

    fn for_loop(&mut self) -> Parsed<Statement> {
        self.expect("(")?;
        self.scopes.push(Scope::new());
        let start = self.statement()?.into_iter().collect();
        self.refuse_declaration(0)?;
        let (test, step) = (self.expression_until(";")?, self.expression_until(")")?);
        let body = self.body()?;
        self.scopes.pop();
        Ok(Statement::For { start, test, step, body })
    }

    /// The test of a loop may declare a variable, which the tree has no place for.
    fn refuse_declaration(&self, ahead: usize) -> Parsed<()> {
        let is_declaration = self.word_at(ahead).and(self.word_at(ahead + 1)).is_some();
        if is_declaration { Err(self.expected("a test").into_limit()) } else { Ok(()) }
    }

    fn is_at_declaration(&self) -> bool {
        let Some(first) = self.word_at(0) else { return false };
        if matches!(first, "return" | "else" | "do" | "case") {
            return false;
        }
        let mut after_type = 1;
        if self.peek(1).is_some_and(|token| token.is("[")) {
            let mut depth = 0;
            let is_end = |token: &Token| {
                depth += i32::from(token.is("[")) - i32::from(token.is("]"));
                depth == 0 && token.is("]")
            };
            after_type += self.tokens[self.at..].iter().position(is_end).unwrap_or(0);
        }
        first == "struct" || self.word_at(after_type).is_some()
    }

    fn qualifiers(&mut self) -> Parsed<Vec<String>> {
        let start = self.at;
        while self.word_at(0).is_some_and(builtins::is_qualifier) {
            self.at += 1;
            if self.tokens[self.at - 1].is("layout") {
                self.expect("(")?;
                while !self.eat(")") {
                    let token = self.peek(0).filter(|token| {
                        matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Punctuation)
                    });
                    let word = token.ok_or_else(|| self.expected("`)`"))?.text.clone();
                    self.tree.fixed.insert(word);
                    self.at += 1;
                }
            }
        }
        Ok(self.tokens[start..self.at].iter().map(|token| token.text.clone()).collect())
    }

    fn kind(&mut self) -> Parsed<Type> {
        let mut qualifiers = self.qualifiers()?;
        let is_struct = self.eat("struct");
        if is_struct {
            qualifiers.push("struct".to_owned());
        }
        let is_nameless = is_struct && self.sees("{") || !qualifiers.is_empty() && self.sees(";");
        let word = if is_nameless { "" } else { self.word("a type")? };
        if !self.eat("{") {
            let name = Expression::Name(self.type_name(word));
            return Ok(Type { qualifiers, name: self.array_suffix(name)?, members: None });
        }
        self.descend()?;
        let role = Role::Export(if is_struct { ExportKind::Visible } else { ExportKind::Wanted });
        let name =
            if word.is_empty() { Name::Builtin(String::new()) } else { Name::Symbol(self.symbol(word, role, None)) };
        let mut members = Vec::new();
        while !self.eat("}") {
            let kind = self.kind()?;
            members.push(self.variables(kind, Self::declare_field)?);
        }
        self.height -= 1;
        if !is_struct && self.sees(";") {
            members.iter_mut().for_each(|member| self.declare_block_members(member));
        }
        Ok(Type { qualifiers, name: Expression::Name(name), members: Some(members) })
    }

    fn array_suffix(&mut self, name: Expression) -> Parsed<Expression> {
        if !self.eat("[") {
            return Ok(name);
        }
        Ok(Expression::Index(std::iter::once(name).chain(self.expression_until("]")?).collect()))
    }

    /// The rest of a declaration, after its type. A name's scope begins after its value.
    fn variables(&mut self, kind: Type, declare: fn(&mut Self, &str, &Type, bool) -> Name) -> Parsed<Declaration> {
        let mut variables = Vec::new();
        while !self.eat(";") {
            if !variables.is_empty() && !self.eat(",") {
                return Err(self.expected("`;`"));
            }
            variables.push(self.variable(&kind, declare)?);
        }
        Ok(Declaration { kind, variables })
    }

    fn variable(&mut self, kind: &Type, declare: fn(&mut Self, &str, &Type, bool) -> Name) -> Parsed<Variable> {
        let word = self.word("a name")?;
        let mut target = self.array_suffix(Expression::Number(String::new()))?;
        let value = if self.eat("=") { Some(self.expression(ASSIGNMENT)?) } else { None };
        let name = Expression::Name(declare(self, word, kind, matches!(target, Expression::Index(_))));
        match &mut target {
            Expression::Index(parts) => parts[0] = name,
            _ => target = name,
        }
        Ok(Variable { target, value })
    }

    fn declaration_or_function(&mut self) -> Parsed<Statement> {
        let kind = self.kind()?;
        if self.word_at(0).is_none() || !self.peek(1).is_some_and(|token| token.is("(")) {
            // `invariant a, b;` names variables that are already declared, and `float, a;` is allowed too.
            if self.sees(",") {
                return Err(self.expected("`;`").into_limit());
            }
            return Ok(Statement::Declaration(self.variables(kind, Self::declare_variable)?));
        }
        if self.scopes.len() > 1 || kind.members.is_some() {
            return Err(self.expected("a variable").into_limit());
        }
        let word = self.word("a name")?;
        let symbol = self.declare_function(word, &kind);
        self.scopes.push(Scope::new());
        let parameters = self.parameters()?;
        let body = if self.eat(";") {
            None
        } else {
            self.expect("{")?;
            Some(self.list(Some("}"))?)
        };
        self.scopes.pop();
        Ok(Statement::Function(Function { result: kind, symbol, parameters, body }))
    }

    fn parameters(&mut self) -> Parsed<Vec<Declaration>> {
        self.expect("(")?;
        self.eat("void");
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() && !self.eat(",") {
                return Err(self.expected("`)`"));
            }
            let mut kind = self.kind()?;
            kind.qualifiers.retain(|qualifier| qualifier != "in");
            let variable = self.word_at(0).map(|_| self.variable(&kind, Self::declare_variable)).transpose()?;
            parameters.push(Declaration { kind, variables: variable.into_iter().collect() });
        }
        Ok(parameters)
    }
}
