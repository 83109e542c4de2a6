//! Gives short names to variables, labels and private members.
//!
//! Every scope starts again from the first letter, skipping only the outer names that it needs. So functions of the
//! same shape get the same text, which is what a packer likes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{LabelIdentifier, PrivateIdentifier};
use oxc::ast_visit::VisitMut;
use oxc::semantic::{ScopeId, Scoping, Semantic, SymbolId};
use oxc::syntax::keyword::is_reserved_keyword;

use super::Unit;
use crate::syntax;

/// Short globals of browsers, and words that are awkward in some positions.
const NEVER_GIVEN: [&str; 12] = ["of", "as", "top", "NaN", "CSS", "GPU", "HID", "Map", "Set", "URL", "USB", "eval"];

/// The name at `index` in the order a, b, ... aa, ba, ...
fn nth_name(mut index: usize, alphabet: &str) -> String {
    let mut name = String::new();
    loop {
        name.push(char::from(alphabet.as_bytes()[index % alphabet.len()]));
        if index < alphabet.len() {
            return name;
        }
        index = index / alphabet.len() - 1;
    }
}

/// The scopes of the tree, with a new name for each variable that is not pinned. The printer applies them.
pub(super) fn variables(unit: &Unit<'_>) -> Scoping {
    let semantic = syntax::analyse(&unit.tree);
    let needed = outer_variables_needed(&semantic);
    let mut scoping = semantic.into_scoping();
    let (choices, pins) = (unit.choices, &unit.pins);

    let mut own = vec![Vec::new(); scoping.scopes_len()];
    let mut avoided: BTreeSet<String> = pins.anywhere.clone();
    avoided.extend(scoping.root_unresolved_references().keys().map(|name| name.to_string()));
    for symbol in scoping.symbol_ids() {
        if pins.keeps_name(symbol, &scoping) {
            avoided.insert(scoping.symbol_name(symbol).to_owned());
        } else {
            own[scoping.symbol_scope_id(symbol).index()].push(symbol);
        }
    }
    let is_usable =
        |name: &String| !avoided.contains(name) && !is_reserved_keyword(name) && !NEVER_GIVEN.contains(&name.as_str());
    let mut fresh = (0..).map(|index| nth_name(index, choices.alphabet.letters())).filter(is_usable);
    let mut names: Vec<String> = Vec::new();

    // Parents come before their children, so the outer variables that a scope needs already have their names.
    let mut given: Vec<Option<usize>> = vec![None; scoping.symbols_len()];
    for (scope, symbols) in own.iter_mut().enumerate() {
        let is_root = scope == scoping.root_scope_id().index();
        let is_wide = is_root || symbols.len() > choices.alphabet.letters().len();
        if is_wide && choices.globals_by_use {
            give_letters_to_most_used(
                symbols,
                choices.alphabet.letters().len().saturating_sub(usize::from(choices.local_letters)),
                &scoping,
            );
        }
        let taken: HashSet<usize> = needed[scope].iter().filter_map(|symbol| given[symbol.index()]).collect();
        let mut index = if is_wide { usize::from(choices.local_letters) } else { 0 };
        for &symbol in symbols.iter() {
            loop {
                names.extend(fresh.by_ref().take((index + 1).saturating_sub(names.len())));
                if !(taken.contains(&index) || is_root && pins.taken_globals.contains(&names[index])) {
                    break;
                }
                index += 1;
            }
            given[symbol.index()] = Some(index);
            scoping.set_symbol_name(symbol, names[index].as_str().into());
            index += 1;
        }
    }
    scoping
}

/// Moves the `letters` most used variables to the front. Both groups stay in the order of their declarations.
fn give_letters_to_most_used(symbols: &mut [SymbolId], letters: usize, scoping: &Scoping) {
    symbols.sort_by_key(|&symbol| Reverse(scoping.get_resolved_reference_ids(symbol).len()));
    let (short, long) = symbols.split_at_mut(letters.min(symbols.len()));
    short.sort();
    long.sort();
}

/// For each scope, the variables of outer scopes that its own must not hide or clash with.
fn outer_variables_needed(semantic: &Semantic<'_>) -> Vec<BTreeSet<SymbolId>> {
    let scoping = semantic.scoping();
    let mut needed = vec![BTreeSet::new(); scoping.scopes_len()];
    let mut need = |symbol: SymbolId, user: ScopeId| {
        let home = scoping.symbol_scope_id(symbol);
        for scope in scoping.scope_ancestors(user).take_while(|&scope| scope != home) {
            if !needed[scope.index()].insert(symbol) {
                break;
            }
        }
    };
    for node in semantic.nodes().iter() {
        match node.kind() {
            AstKind::IdentifierReference(name) => {
                syntax::symbol_of(name, scoping).into_iter().for_each(|symbol| need(symbol, node.scope_id()));
            }
            // A `var` passes through every block between its declaration and its function.
            AstKind::VariableDeclarator(variable) => {
                variable.id.get_binding_identifiers().iter().for_each(|name| need(name.symbol_id(), node.scope_id()));
            }
            // `catch (a) { let a }` is an error, and `catch (a) { var a = 1 }` assigns to the wrong one.
            AstKind::CatchClause(clause) => {
                let names = clause.param.iter().flat_map(|parameter| parameter.pattern.get_binding_identifiers());
                names.for_each(|name| need(name.symbol_id(), clause.body.scope_id()));
            }
            _ => {}
        }
    }
    needed
}

pub(super) fn shorten_labels_and_private_names(unit: &mut Unit<'_>) {
    // Code in a direct `eval` can name private members.
    if !unit.scoping().root_scope_flags().contains_direct_eval() {
        let (allocator, alphabet) = (unit.allocator, unit.choices.alphabet.letters());
        let table = || Table { allocator, alphabet, names: BTreeMap::new(), next: 0 };
        Shortener { labels: table(), private_names: table() }.visit_program(&mut unit.tree);
    }
}

/// One new name for each old one, throughout the program.
struct Table<'a> {
    allocator: &'a Allocator,
    alphabet: &'static str,
    names: BTreeMap<&'a str, &'a str>,
    next: usize,
}

impl<'a> Table<'a> {
    fn shorten(&mut self, old: &'a str) -> &'a str {
        self.names.entry(old).or_insert_with(|| {
            loop {
                let name = nth_name(self.next, self.alphabet);
                self.next += 1;
                if !is_reserved_keyword(&name) {
                    break self.allocator.alloc_str(&name);
                }
            }
        })
    }
}

struct Shortener<'a> {
    labels: Table<'a>,
    private_names: Table<'a>,
}

impl<'a> VisitMut<'a> for Shortener<'a> {
    fn visit_label_identifier(&mut self, label: &mut LabelIdentifier<'a>) {
        label.name = self.labels.shorten(label.name.as_str()).into();
    }

    fn visit_private_identifier(&mut self, private: &mut PrivateIdentifier<'a>) {
        private.name = self.private_names.shorten(private.name.as_str()).into();
    }
}
