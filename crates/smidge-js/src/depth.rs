//! Keeps deep code from overflowing the stack.
//!
//! oxc recurses once per level of the syntax tree, and a flat `a + b + c` is a level per operator. So a quick
//! scan of the text bounds the tree's height, and all work on the tree runs on a thread with a stack to match.

use oxc::ast::AstKind;
use oxc::ast::ast::{ArrowFunctionBody, Program, Statement};
use oxc::ast_visit::Visit;
use oxc::span::GetSpan;
use oxc::syntax::operator::BinaryOperator;
use smidge_source::{Error, MAX_NESTING};

/// The most links in one flat chain of operators, calls or `else if`.
const MAX_CHAIN: usize = 250_000;
/// oxc's rewrites take time by the square of a chain's length, so they are skipped past this height.
const MAX_REWRITTEN_HEIGHT: usize = 5000;

/// Enough for [`MAX_NESTING`] levels of any kind in a debug build. Only the pages that are touched cost memory.
const BASE_STACK: usize = 96 << 20;
const STACK_PER_LINK: usize = 4 << 10;

pub(crate) const TOO_DEEP: &str = "nested more deeply than the limit of 1,000 levels";
const TOO_LONG: &str = "past the nesting limit of 1,000 levels, or of 250,000 links in one flat chain";

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Depth {
    /// Roughly the most operators, brackets and keywords on one path down the tree.
    height: usize,
    /// Where the text first passes a limit, and which.
    pub excess: Option<(usize, &'static str)>,
}

impl Depth {
    /// Room for any code that [`Self::is_tall`] lets pass.
    pub const ORDINARY: Self = Self { height: MAX_REWRITTEN_HEIGHT, excess: None };

    pub fn of(text: &str) -> Self {
        Scanner { bytes: text.as_bytes(), ..Scanner::default() }.scan()
    }

    /// Like [`Self::of`], but stops at the first excess.
    pub fn within_limits(text: &str) -> Result<Self, (usize, &'static str)> {
        let depth = Scanner { bytes: text.as_bytes(), stops_early: true, ..Scanner::default() }.scan();
        depth.excess.map_or(Ok(depth), Err)
    }

    pub fn is_tall(self) -> bool {
        self.exceeds(Self::ORDINARY)
    }

    pub fn exceeds(self, other: Self) -> bool {
        self.height > other.height
    }

    pub fn stack_size(self) -> usize {
        BASE_STACK + self.height * STACK_PER_LINK
    }

    /// Runs `work` with enough stack.
    pub fn run<T: Send>(self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        // WebAssembly has one thread, whose stack is sized when it is linked.
        if cfg!(target_family = "wasm") {
            return work();
        }
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(self.stack_size()).spawn_scoped(scope, work);
            let thread = thread.map_err(|cause| Error::internal(format!("cannot start a thread: {cause}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// What has been seen inside one open bracket.
#[derive(Default)]
struct Level {
    opener: Opener,
    /// Keywords of the current statement, such as `if` and `else`.
    statement_links: usize,
    /// Operators and brackets of the current expression.
    expression_links: usize,
    /// The height of the tallest bracket in the current expression.
    inner: usize,
    /// Statements such as `if (a) return b`, of which the minifier makes one chain.
    conditions: usize,
    height: usize,
}

#[derive(Default, PartialEq, Clone, Copy)]
enum Opener {
    #[default]
    Plain,
    /// The parenthesis after `if`, `for`, `while` or `with`.
    Condition,
    TemplateHole,
}

/// The kind of the last token, which tells a regular expression from a division, and where a statement ends.
#[derive(Default, PartialEq, Clone, Copy)]
enum Last {
    #[default]
    Operator,
    Operand,
    ConditionKeyword,
    Dot,
    Brace,
    Semicolon,
}

#[derive(Default)]
struct Scanner<'t> {
    bytes: &'t [u8],
    at: usize,
    level: Level,
    outer: Vec<Level>,
    last: Last,
    after_line_end: bool,
    stops_early: bool,
    /// The deepest nesting of groups in a regular expression.
    deepest_group: usize,
}

impl Scanner<'_> {
    fn scan(mut self) -> Depth {
        let mut excess = None;
        while self.at < self.bytes.len() && !(self.stops_early && excess.is_some()) {
            let start = self.at;
            self.token();
            if self.outer.len().max(self.deepest_group) > MAX_NESTING {
                excess = excess.or(Some((start, TOO_DEEP)));
            } else if self.level.height > MAX_CHAIN {
                excess = excess.or(Some((start, TOO_LONG)));
            }
        }
        let unclosed: usize = self.outer.iter().map(|level| level.height).sum();
        if unclosed > MAX_CHAIN {
            excess = excess.or(Some((self.at.min(self.bytes.len()), TOO_LONG)));
        }
        Depth { height: self.level.height + unclosed, excess }
    }

    fn token(&mut self) {
        let (start, byte) = (self.at, self.bytes[self.at]);
        self.at += 1;
        let next = self.bytes.get(self.at).copied();
        match byte {
            b'\n' | b'\r' => return self.after_line_end = true,
            b' ' | b'\t' => return,
            b'/' if next == Some(b'/') => return self.skip_while(|byte| byte != b'\n' && byte != b'\r'),
            b'/' if next == Some(b'*') => {
                let end = self.bytes[self.at + 1..].windows(2).position(|pair| pair == b"*/");
                return self.at = end.map_or(self.bytes.len(), |end| self.at + end + 3);
            }
            _ if is_word_byte(byte) => {
                self.skip_while(is_word_byte);
                self.word(&self.bytes[start..self.at]);
            }
            _ => self.punctuation(byte, next),
        }
        self.after_line_end = false;
        let level = &mut self.level;
        level.height = level.height.max(level.statement_links + level.expression_links + level.inner);
    }

    fn word(&mut self, word: &[u8]) {
        if self.last == Last::Dot {
            return self.last = Last::Operand;
        }
        let may_start_statement =
            matches!(self.last, Last::Brace | Last::Semicolon) || self.last == Last::Operand && self.after_line_end;
        match word {
            b"in" | b"instanceof" | b"as" | b"satisfies" | b"extends" => {}
            b"else" => self.end_expression(),
            _ if may_start_statement => self.end_statement(),
            _ => {}
        }
        self.last = match word {
            b"if" | b"for" | b"while" | b"with" => {
                self.level.statement_links += 1;
                self.level.conditions += 1;
                self.level.height = self.level.height.max(self.level.conditions.min(MAX_REWRITTEN_HEIGHT + 1));
                Last::ConditionKeyword
            }
            b"do" => {
                self.level.statement_links += 1;
                Last::Operator
            }
            b"in" | b"instanceof" | b"as" | b"satisfies" | b"extends" | b"typeof" | b"void" | b"delete" | b"new"
            | b"await" | b"yield" | b"keyof" | b"readonly" => {
                self.level.expression_links += 1;
                Last::Operator
            }
            b"else" | b"return" | b"throw" | b"case" => Last::Operator,
            _ => Last::Operand,
        };
    }

    fn punctuation(&mut self, byte: u8, next: Option<u8>) {
        if self.last == Last::Semicolon {
            self.end_statement();
        }
        self.last = match byte {
            b'"' | b'\'' => self.skip_quoted(byte),
            b'/' if self.last != Last::Operand => self.skip_quoted(byte),
            b'`' => self.skip_template(),
            b'(' if self.last == Last::ConditionKeyword => self.open(Opener::Condition),
            b'(' | b'[' | b'{' => self.open(Opener::Plain),
            b')' | b']' | b'}' => match self.close() {
                Opener::TemplateHole => self.skip_template(),
                Opener::Condition => Last::Operator,
                Opener::Plain if byte == b'}' => Last::Brace,
                Opener::Plain => Last::Operand,
            },
            b';' => Last::Semicolon,
            // It may open TypeScript's type arguments, which a comma does not end.
            b'<' => {
                self.level.statement_links += 1;
                Last::Operator
            }
            b',' => {
                self.end_expression();
                Last::Operator
            }
            _ => {
                self.level.expression_links += 1;
                let doubled = next == Some(byte) && matches!(byte, b'+' | b'-' | b'&' | b'|' | b'?' | b'=');
                self.at += usize::from(doubled);
                match byte {
                    b'.' => Last::Dot,
                    // `count++` and TypeScript's `count!` end an operand.
                    b'+' | b'-' if doubled && self.last == Last::Operand => Last::Operand,
                    b'!' if self.last == Last::Operand && !self.after_line_end => Last::Operand,
                    _ => Last::Operator,
                }
            }
        };
    }

    fn end_expression(&mut self) {
        (self.level.expression_links, self.level.inner) = (0, 0);
    }

    fn end_statement(&mut self) {
        self.end_expression();
        self.level.statement_links = 0;
    }

    fn open(&mut self, opener: Opener) -> Last {
        // The holes of a template lie side by side, and its backtick has been counted.
        self.level.expression_links += usize::from(opener != Opener::TemplateHole);
        self.level.height = self.level.height.max(self.level.statement_links + self.level.expression_links);
        self.outer.push(std::mem::replace(&mut self.level, Level { opener, ..Level::default() }));
        Last::Operator
    }

    fn close(&mut self) -> Opener {
        let Some(outer) = self.outer.pop() else { return Opener::Plain };
        let closed = std::mem::replace(&mut self.level, outer);
        self.level.inner = self.level.inner.max(closed.height);
        closed.opener
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        while self.at < self.bytes.len() && test(self.bytes[self.at]) {
            self.at += 1;
        }
    }

    /// Skips the rest of a string or a regular expression. Neither goes past the end of its line.
    fn skip_quoted(&mut self, quote: u8) -> Last {
        let (mut in_class, mut groups, mut classes) = (false, 0usize, 0usize);
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            match byte {
                b'\\' => self.at += if self.bytes[self.at..].starts_with(b"\r\n") { 2 } else { 1 },
                b'[' | b']' if quote == b'/' => {
                    in_class = byte == b'[';
                    classes = if in_class { classes + 1 } else { classes.saturating_sub(1) };
                    // Only with the `v` flag do classes nest, so these get stack and are not refused.
                    self.level.inner = self.level.inner.max(classes);
                }
                b'(' | b')' if quote == b'/' && !in_class => {
                    groups = if byte == b'(' { groups + 1 } else { groups.saturating_sub(1) };
                    self.deepest_group = self.deepest_group.max(groups);
                }
                b'\n' => break,
                _ if byte == quote && !in_class => break,
                _ => {}
            }
        }
        Last::Operand
    }

    /// Skips to the end of a template, or into its next hole.
    fn skip_template(&mut self) -> Last {
        self.level.expression_links += usize::from(self.bytes[self.at - 1] == b'`');
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'`' => break,
                b'$' if self.bytes.get(self.at) == Some(&b'{') => {
                    self.at += 1;
                    return self.open(Opener::TemplateHole);
                }
                _ => {}
            }
        }
        Last::Operand
    }
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

/// Finds where `tree` nests too deeply without brackets, as in `!!!x`, `a => b => c` or `if (a) if (b) c`.
pub(crate) fn excess_without_brackets(tree: &Program<'_>) -> Option<usize> {
    let mut nesting = Nesting::default();
    nesting.visit_program(tree);
    nesting.excess
}

#[derive(Default)]
struct Nesting {
    levels: usize,
    excess: Option<usize>,
}

impl<'a> Visit<'a> for Nesting {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.levels += usize::from(nests(kind));
        if self.levels > MAX_NESTING {
            self.excess.get_or_insert(kind.span().start as usize);
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.levels -= usize::from(nests(kind));
    }
}

fn nests(kind: AstKind<'_>) -> bool {
    use oxc::ast::ast::Expression::ConditionalExpression;
    let body = match kind {
        AstKind::UnaryExpression(_)
        | AstKind::AwaitExpression(_)
        | AstKind::YieldExpression(_)
        | AstKind::NewExpression(_)
        | AstKind::AssignmentExpression(_)
        | AstKind::TSTypeParameterInstantiation(_)
        | AstKind::TSTypeOperator(_)
        | AstKind::TSFunctionType(_)
        | AstKind::JSXElement(_) => return true,
        AstKind::BinaryExpression(binary) => return binary.operator == BinaryOperator::Exponential,
        AstKind::ArrowFunctionExpression(arrow) => return !matches!(arrow.body, ArrowFunctionBody::FunctionBody(_)),
        AstKind::ConditionalExpression(choice) => {
            let continues_chain = matches!(choice.alternate, ConditionalExpression(_));
            return !continues_chain || matches!(choice.consequent, ConditionalExpression(_));
        }
        AstKind::IfStatement(statement) if statement.alternate.is_some() => {
            return matches!(statement.consequent, Statement::IfStatement(_));
        }
        AstKind::IfStatement(statement) => &statement.consequent,
        AstKind::ForStatement(statement) => &statement.body,
        AstKind::ForInStatement(statement) => &statement.body,
        AstKind::ForOfStatement(statement) => &statement.body,
        AstKind::WhileStatement(statement) => &statement.body,
        AstKind::DoWhileStatement(statement) => &statement.body,
        AstKind::WithStatement(statement) => &statement.body,
        AstKind::LabeledStatement(statement) => &statement.body,
        _ => return false,
    };
    !matches!(body, Statement::BlockStatement(_))
}
