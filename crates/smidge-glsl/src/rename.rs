//! Chooses short names. Every function starts from the same letters, so that functions look alike.

use std::collections::BTreeSet;

use crate::tree::{Expression, Role, Statement, SymbolId, Tree};
use crate::{Renames, Words, builtins};

/// How many of the first letters are left to local variables.
const LOCAL_LETTERS: usize = 8;

pub(crate) struct Names {
    /// By symbol.
    pub symbols: Vec<String>,
    pub fields: Renames,
    pub macros: Renames,
}

/// Every usable name, shortest first.
fn all_names(letters: &str) -> impl Iterator<Item = String> {
    let letters: Vec<char> = letters.chars().filter(char::is_ascii_alphabetic).collect();
    let spell = move |mut index: usize| {
        let mut name = String::from(letters[index % letters.len()]);
        while index >= letters.len() {
            index = index / letters.len() - 1;
            name.push(letters[index % letters.len()]);
        }
        name
    };
    (0..).map(spell).filter(|name| !builtins::is_reserved(name))
}

/// Names for what is declared at the top level, shortest first.
pub fn short_names(letters: &str) -> impl Iterator<Item = String> {
    all_names(letters).skip(LOCAL_LETTERS)
}

pub(crate) fn choose(tree: &Tree, exports: &Renames, letters: &str) -> Names {
    let exported = |name: &String| exports.get(name).filter(|_| !tree.fixed.contains(name)).unwrap_or(name).clone();
    let fields: Renames = tree.fields.iter().map(|name| (name.clone(), exported(name))).collect();
    let mut symbols = vec![String::new(); tree.symbols.len()];
    for (id, symbol) in tree.symbols.iter().enumerate() {
        if tree.is_pinned(id) {
            symbols[id] = symbol.name.clone();
        } else if matches!(symbol.role, Role::Export(_)) {
            symbols[id] = exported(&symbol.name);
        }
    }

    let taken: Words = symbols.iter().chain(fields.values()).chain(&tree.fixed).cloned().collect();
    let mut free = short_names(letters).filter(|name| !taken.contains(name));
    for item in &tree.items {
        let declared = match item {
            Statement::Function(function) => vec![function.symbol],
            _ => item.symbols().collect(),
        };
        for symbol in declared {
            if symbols[symbol].is_empty() {
                symbols[symbol] = free.next().unwrap_or_default();
            }
        }
    }
    // A macro also replaces swizzles.
    let mut free = free.filter(|name| builtins::as_position_swizzle(name).is_none());
    let macros: Renames = tree.macros.iter().map(|name| (name.clone(), free.next().unwrap_or_default())).collect();

    let is_free = |name: &String| !tree.fixed.contains(name) && !macros.values().any(|taken| taken == name);
    let pool: Vec<String> = all_names(letters).filter(is_free).take(symbols.len() + 1).collect();
    for item in tree.items.iter().filter(|item| matches!(item, Statement::Function(_))) {
        let outer: BTreeSet<String> = item.symbols().map(|symbol| symbols[symbol].clone()).collect();
        let count = item.symbols().filter(|&symbol| symbols[symbol].is_empty()).collect::<BTreeSet<_>>().len();
        let pool = pool.iter().filter(|name| !outer.contains(*name)).take(count).collect();
        Locals { symbols: &mut symbols, pool }.statement(item, 0);
    }
    Names { symbols, fields, macros }
}

struct Locals<'n> {
    symbols: &'n mut [String],
    /// Names that nothing else in the function has.
    pool: Vec<&'n String>,
}

impl Locals<'_> {
    /// `used` names of the pool are in scope. Gives how many are afterwards.
    fn statement(&mut self, statement: &Statement, mut used: usize) -> usize {
        let before = used;
        if let Statement::For { start, .. } = statement {
            used = self.list(start, used);
        }
        // A symbol's first mention is its declaration.
        let mentioned: Vec<SymbolId> = statement.expressions().into_iter().flat_map(Expression::symbols).collect();
        for symbol in mentioned {
            if self.symbols[symbol].is_empty() {
                self.symbols[symbol] = self.pool[used].clone();
                used += 1;
            }
        }
        for list in statement.lists() {
            self.list(list, used);
        }
        if matches!(statement, Statement::Declaration(_)) { used } else { before }
    }

    fn list(&mut self, list: &[Statement], used: usize) -> usize {
        list.iter().fold(used, |used, statement| self.statement(statement, used))
    }
}
