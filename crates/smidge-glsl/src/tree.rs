//! The syntax tree. Names are resolved while parsing, so moving code cannot change what a name means.

use std::collections::{BTreeMap, BTreeSet};

use crate::lex::Token;
use crate::{ExportKind, Words, builtins};

/// An index into [`Tree::symbols`].
pub(crate) type SymbolId = usize;

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub items: Vec<Statement>,
    pub symbols: Vec<Symbol>,
    /// Members of structs and of named blocks. Without types they are known by name alone.
    pub fields: Words,
    /// Macros that may be renamed.
    pub macros: Words,
    /// Names that stay, and that nothing else may take.
    pub fixed: Words,
    /// A struct that the tree does not show may have a field that looks like a swizzle.
    pub has_hidden_structs: bool,
    /// Those of a vertex shader that the linker numbers.
    pub attributes: Vec<SymbolId>,
}

/// A variable, a struct, or a function with all its overloads.
#[derive(Debug, Clone)]
pub(crate) struct Symbol {
    pub name: String,
    pub role: Role,
    pub is_function: bool,
    /// The type of a variable, or of a function's result, if that is a scalar, vector or matrix.
    pub value_type: Option<String>,
    /// It has a precision qualifier.
    pub has_own_precision: bool,
    /// It is declared twice, or only under an `#if`.
    pub is_ambiguous: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Local,
    Global,
    Export(ExportKind),
}

impl Tree {
    /// The uniforms, attributes and outputs that `main`, or a function which other text may call, can reach.
    pub fn exports_in_use(&self) -> BTreeSet<SymbolId> {
        let mut uses: BTreeMap<SymbolId, Vec<SymbolId>> = BTreeMap::new();
        for statement in &self.items {
            match statement {
                Statement::Function(function) => uses.entry(function.symbol).or_default().extend(statement.symbols()),
                Statement::Declaration(declaration) => {
                    for Variable { target, value } in &declaration.variables {
                        let Some(symbol) = target.root().symbol() else { continue };
                        uses.entry(symbol).or_default().extend(value.iter().flat_map(Expression::symbols));
                    }
                }
                _ => {}
            }
        }
        let mut pending: Vec<_> = self.functions().map(|it| it.symbol).filter(|&it| self.is_pinned(it)).collect();
        let mut reached = BTreeSet::new();
        while let Some(symbol) = pending.pop() {
            pending.extend(uses.get(&symbol).filter(|_| !reached.contains(&symbol)).into_iter().flatten());
            reached.insert(symbol);
        }
        reached
            .retain(|&symbol| matches!(self.symbols[symbol].role, Role::Export(kind) if kind != ExportKind::Varying));
        reached
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.items
            .iter()
            .filter_map(|item| if let Statement::Function(function) = item { Some(function) } else { None })
    }

    /// At any depth.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.items.iter().flat_map(Statement::nodes)
    }

    pub fn has_main(&self) -> bool {
        self.functions().any(|function| function.body.is_some() && self.symbols[function.symbol].name == "main")
    }

    /// Whether code that the tree does not show may use the symbol.
    pub fn is_pinned(&self, symbol: SymbolId) -> bool {
        self.fixed.contains(&self.symbols[symbol].name)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Name {
    Symbol(SymbolId),
    /// A word of the language.
    Builtin(String),
    /// A macro, or something that other text declares.
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expression {
    Number(String),
    Hole(Token),
    Name(Name),
    Parentheses(Box<Expression>),
    Prefix(&'static str, Box<Expression>),
    Postfix(&'static str, Box<Expression>),
    /// Also assignments and the comma.
    Binary(&'static str, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    /// The callee comes first.
    Call(Vec<Expression>),
    /// The array, then the index unless it is the `float[]` of a constructor.
    Index(Vec<Expression>),
    Field(Box<Expression>, String),
}

pub(crate) const COMMA: u8 = 1;
pub(crate) const ASSIGNMENT: u8 = 2;
pub(crate) const CONDITIONAL: u8 = 3;
pub(crate) const PREFIX: u8 = 15;
pub(crate) const POSTFIX: u8 = 16;

/// Binary operators, each row binding tighter than the one before.
const LEVELS: [&[&str]; 14] = [
    &[","],
    &["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="],
    &["?"],
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(crate) fn binary_operator(text: &str) -> Option<(&'static str, u8)> {
    LEVELS.iter().zip(COMMA..).find_map(|(row, level)| Some((*row.iter().find(|known| **known == text)?, level)))
}

impl Expression {
    pub fn children(&self) -> &[Expression] {
        match self {
            Self::Number(_) | Self::Hole(_) | Self::Name(_) => &[],
            Self::Parentheses(inner) | Self::Prefix(_, inner) | Self::Postfix(_, inner) | Self::Field(inner, _) => {
                std::slice::from_ref(inner)
            }
            Self::Binary(_, operands) => &operands[..],
            Self::Conditional(parts) => &parts[..],
            Self::Call(parts) | Self::Index(parts) => parts,
        }
    }

    pub fn children_mut(&mut self) -> &mut [Expression] {
        match self {
            Self::Number(_) | Self::Hole(_) | Self::Name(_) => &mut [],
            Self::Parentheses(inner) | Self::Prefix(_, inner) | Self::Postfix(_, inner) | Self::Field(inner, _) => {
                std::slice::from_mut(inner)
            }
            Self::Binary(_, operands) => &mut operands[..],
            Self::Conditional(parts) => &mut parts[..],
            Self::Call(parts) | Self::Index(parts) => parts,
        }
    }

    /// This expression and all inside it.
    pub fn nodes(&self) -> impl Iterator<Item = &Expression> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children().iter().rev())))
    }

    /// Calls `change` on every node, innermost first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expression)) {
        self.children_mut().iter_mut().for_each(|child| child.rewrite(change));
        change(self);
    }

    pub fn take(&mut self) -> Expression {
        std::mem::replace(self, Self::Number(String::new()))
    }

    pub fn symbol(&self) -> Option<SymbolId> {
        match self {
            Self::Name(Name::Symbol(symbol)) => Some(*symbol),
            _ => None,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.nodes().filter_map(Self::symbol)
    }

    pub fn builtin(&self) -> Option<&str> {
        match self {
            Self::Name(Name::Builtin(name)) => Some(name),
            _ => None,
        }
    }

    /// The `a` of `a.b[c]`.
    pub fn root(&self) -> &Expression {
        match self {
            Self::Parentheses(_) | Self::Field(..) | Self::Index(_) => self.children()[0].root(),
            _ => self,
        }
    }

    /// Whether it has a macro or a hole, and so may not mean what its shape says.
    pub fn is_opaque(&self) -> bool {
        self.nodes().any(|node| matches!(node, Self::Hole(_) | Self::Name(Name::Unknown(_))))
    }

    pub fn is_assignment(&self) -> bool {
        self.level() == ASSIGNMENT
    }

    pub fn level(&self) -> u8 {
        match self {
            Self::Binary(operator, _) => binary_operator(operator).map_or(COMMA, |(_, level)| level),
            Self::Conditional(_) => CONDITIONAL,
            Self::Prefix(..) => PREFIX,
            _ => POSTFIX,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Type {
    /// With all the tokens of a `layout(..)`.
    pub qualifiers: Vec<String>,
    /// A name, in an [`Expression::Index`] if it is an array.
    pub name: Expression,
    /// The members, where a struct or a uniform block is defined.
    pub members: Option<Vec<Declaration>>,
}

impl Type {
    pub fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|own| own == qualifier)
    }

    pub fn value_type(&self) -> Option<&str> {
        self.name.builtin().filter(|name| builtins::is_value_type(name))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Variable {
    /// A name, in an [`Expression::Index`] if it is an array. A struct's member is a [`Name::Unknown`].
    pub target: Expression,
    pub value: Option<Expression>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Declaration {
    pub kind: Type,
    pub variables: Vec<Variable>,
}

impl Declaration {
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.variables.iter().filter_map(|variable| variable.target.root().symbol())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Function {
    pub result: Type,
    pub symbol: SymbolId,
    pub parameters: Vec<Declaration>,
    pub body: Option<Vec<Statement>>,
}

/// The bodies of `if` and of loops are lists; the printer leaves out the braces where it can.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Statement {
    /// A directive, a `precision` statement or a hole.
    Verbatim(Vec<Token>),
    Declaration(Declaration),
    Function(Function),
    Expression(Expression),
    Block(Vec<Statement>),
    If(Expression, Vec<Statement>, Vec<Statement>),
    For {
        start: Vec<Statement>,
        test: Option<Expression>,
        step: Option<Expression>,
        body: Vec<Statement>,
    },
    While(Expression, Vec<Statement>),
    DoWhile(Expression, Vec<Statement>),
    Switch(Expression, Vec<Statement>),
    /// `None` is `default`.
    Case(Option<Expression>),
    /// `return`, `break`, `continue` or `discard`.
    Jump(&'static str, Option<Expression>),
}

/// Writes an accessor twice, for shared and for mutable references.
macro_rules! parts {
    ($expressions:ident, $lists:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Declaration {
            /// Its type, the names that it declares, and their values.
            pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? Expression> {
                let mut all = vec![&$($mutable)? self.kind.name];
                all.extend(self.kind.members.$iter().flatten().flat_map(Declaration::$expressions));
                for Variable { target, value } in self.variables.$iter() {
                    all.push(target);
                    all.extend(value);
                }
                all
            }
        }

        impl Statement {
            /// The expressions that are not inside a further statement.
            pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? Expression> {
                match self {
                    Self::Verbatim(_) | Self::Block(_) => Vec::new(),
                    Self::Declaration(declaration) => declaration.$expressions(),
                    Self::Function(Function { result, parameters, .. }) => {
                        let parameters = parameters.$iter().flat_map(Declaration::$expressions);
                        std::iter::once(&$($mutable)? result.name).chain(parameters).collect()
                    }
                    Self::Expression(value)
                    | Self::If(value, ..)
                    | Self::While(value, _)
                    | Self::DoWhile(value, _)
                    | Self::Switch(value, _) => vec![value],
                    Self::For { test, step, .. } => test.$iter().chain(step).collect(),
                    Self::Case(value) | Self::Jump(_, value) => value.$iter().collect(),
                }
            }

            pub fn $lists(&$($mutable)? self) -> Vec<&$($mutable)? Vec<Statement>> {
                match self {
                    Self::Function(function) => function.body.$iter().collect(),
                    Self::Block(body) | Self::While(_, body) | Self::DoWhile(_, body) | Self::Switch(_, body) => vec![body],
                    Self::If(_, first, second) | Self::For { start: first, body: second, .. } => vec![first, second],
                    _ => Vec::new(),
                }
            }
        }
    };
}

parts!(expressions, lists, iter);
parts!(expressions_mut, lists_mut, iter_mut, mut);

impl Statement {
    /// This statement and all inside it.
    pub fn nodes(&self) -> impl Iterator<Item = &Statement> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.lists().into_iter().flatten().rev()))
        })
    }

    pub fn all_expressions(&self) -> impl Iterator<Item = &Expression> {
        self.nodes().flat_map(Self::expressions)
    }

    /// Every mention of a symbol, also where a variable is declared.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.all_expressions().flat_map(Expression::symbols)
    }

    /// Whether it has something that must be printed: a hole or a directive.
    pub fn is_indelible(&self) -> bool {
        self.nodes().any(|node| matches!(node, Self::Verbatim(_)))
            || self.all_expressions().flat_map(Expression::nodes).any(|node| matches!(node, Expression::Hole(_)))
    }
}

/// Calls `change` on every list of statements but the start of a `for`, innermost first.
pub(crate) fn rewrite_lists(list: &mut Vec<Statement>, change: &mut impl FnMut(&mut Vec<Statement>)) {
    for statement in list.iter_mut() {
        let skipped = usize::from(matches!(statement, Statement::For { .. }));
        statement.lists_mut().into_iter().skip(skipped).for_each(|inner| rewrite_lists(inner, change));
    }
    change(list);
}

/// Calls `change` on every outermost expression.
pub(crate) fn rewrite_expressions(list: &mut [Statement], change: &mut impl FnMut(&mut Expression)) {
    for statement in list {
        statement.expressions_mut().into_iter().for_each(&mut *change);
        statement.lists_mut().into_iter().for_each(|inner| rewrite_expressions(inner, change));
    }
}
