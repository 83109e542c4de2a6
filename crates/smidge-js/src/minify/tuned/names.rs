//! Gives the placeholders short names: those that the choices hint at, or else the first that is free.
//!
//! Every scope starts again from the first letter, skipping only the outer names that it needs. So functions of the
//! same shape get the same text, which is what a packer likes.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTargetMaybeDefault, BindingPattern, PropertyKey};
use oxc::semantic::{NodeId, ScopeId, SymbolId};
use oxc::syntax::keyword::is_reserved_keyword;

use super::view::View;
use crate::mapped::{Edit, Mapped};
use crate::minify::Choices;
use crate::minify::rename::nth_name;
use crate::syntax::range;

/// Short globals of browsers, and words that are awkward in some positions.
const NEVER_GIVEN: [&str; 12] = ["of", "as", "top", "NaN", "CSS", "GPU", "HID", "Map", "Set", "URL", "USB", "eval"];

/// A program's text with holes for its variables' names, and the rules for filling them.
#[derive(Debug, Clone, Default)]
pub struct Naming {
    pub text: String,
    /// In the order of the text.
    pub holes: Vec<Hole>,
    pub variables: Vec<Variable>,
    /// Groups of variables that must all have different names.
    pub distinct: Vec<Vec<usize>>,
    avoided: BTreeSet<String>,
    avoided_globals: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub struct Hole {
    pub range: Range<usize>,
    pub variable: usize,
    /// The length of the `key:` before it, which goes if the name is the key.
    pub key_length: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Variable {
    /// What [`Choices::names`] knows it by.
    pub label: String,
    pub original: String,
    pub name: String,
    is_global: bool,
}

impl Naming {
    pub fn allows(&self, variable: usize, name: &str) -> bool {
        let is_word = !name.starts_with(|first: char| first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$');
        is_word
            && (1..=4).contains(&name.len())
            && !is_reserved_keyword(name)
            && !NEVER_GIVEN.contains(&name)
            && !self.avoided.contains(name)
            && !(self.variables[variable].is_global && self.avoided_globals.contains(name))
    }

    pub(super) fn of(view: &View<'_>) -> Self {
        let (scoping, pins) = (view.scoping(), view.pins());
        let mut naming = Self {
            text: view.semantic.source_text().to_owned(),
            avoided: pins.anywhere.clone(),
            avoided_globals: pins.taken_globals.clone(),
            ..Self::default()
        };
        naming.avoided.extend(scoping.root_unresolved_references().keys().map(|name| name.to_string()));
        let mut indices = vec![None; scoping.symbols_len()];
        let mut own = vec![Vec::new(); scoping.scopes_len()];
        for symbol in scoping.symbol_ids() {
            let (name, scope) = (scoping.symbol_name(symbol), scoping.symbol_scope_id(symbol));
            if !view.placeholders().is_variable(name) {
                naming.avoided.insert(name.to_owned());
                continue;
            }
            let (label, original) = view.placeholders().variable(name);
            indices[symbol.index()] = Some(naming.variables.len());
            own[scope.index()].push(naming.variables.len());
            let is_global = scope == scoping.root_scope_id();
            naming.variables.push(Variable { label, original: original.to_owned(), name: String::new(), is_global });
        }
        for (node, kind) in view.all() {
            let (span, symbol) = match kind {
                AstKind::IdentifierReference(name) => (name.span, view.symbol(name)),
                AstKind::BindingIdentifier(name) => (name.span, Some(name.symbol_id())),
                _ => continue,
            };
            if let Some(variable) = symbol.and_then(|symbol| indices[symbol.index()]) {
                naming.holes.push(Hole { range: range(span), variable, key_length: key_length(node, view) });
            }
        }
        naming.holes.sort_by_key(|hole| hole.range.start);
        for (own, needed) in own.iter().zip(outer_variables_needed(view)).filter(|(own, _)| !own.is_empty()) {
            let needed = needed.into_iter().filter_map(|symbol| indices[symbol.index()]);
            naming.distinct.push(own.iter().copied().chain(needed).collect());
        }
        naming.assign(own, view.choices);
        naming
    }

    /// `scopes` has each scope's own variables, parents first.
    fn assign(&mut self, scopes: Vec<Vec<usize>>, choices: &Choices) {
        let mut groups = vec![Vec::new(); self.variables.len()];
        for (group, members) in self.distinct.iter().enumerate() {
            members.iter().for_each(|&member| groups[member].push(group));
        }
        let mut taken: Vec<HashSet<String>> = vec![HashSet::new(); self.distinct.len()];
        let mut give = |naming: &mut Self, variable: usize, name: String| {
            let is_free =
                !groups[variable].iter().any(|&group| taken[group].contains(&name)) && naming.allows(variable, &name);
            if is_free {
                groups[variable].iter().for_each(|&group| _ = taken[group].insert(name.clone()));
                naming.variables[variable].name = name;
            }
            is_free
        };
        for &variable in scopes.iter().flatten() {
            if let Some(hint) = choices.names.get(&self.variables[variable].label) {
                give(self, variable, hint.clone());
            }
        }

        let mut uses = vec![0; self.variables.len()];
        self.holes.iter().for_each(|hole| uses[hole.variable] += 1);
        let (letters, local_letters) = (choices.alphabet.letters(), usize::from(choices.local_letters));
        for mut variables in scopes {
            let is_wide = variables.len() > letters.len() || variables.iter().any(|&it| self.variables[it].is_global);
            variables.retain(|&variable| self.variables[variable].name.is_empty());
            if is_wide {
                // The most used get the letters. Both groups stay in the order of their declarations.
                variables.sort_by_key(|&variable| Reverse(uses[variable]));
                let count = letters.len().saturating_sub(local_letters).min(variables.len());
                let (short, long) = variables.split_at_mut(count);
                short.sort_unstable();
                long.sort_unstable();
            }
            let mut index = if is_wide { local_letters } else { 0 };
            for variable in variables {
                while !give(self, variable, nth_name(index, letters)) {
                    index += 1;
                }
                index += 1;
            }
        }
    }

    pub(super) fn fill(&self, code: &Mapped) -> Mapped {
        let edit = |hole: &Hole| -> Edit {
            let (name, Range { start, end }) = (&self.variables[hole.variable].name, hole.range.clone());
            let key = hole.key_length.filter(|length| self.text[start - length..start - 1] == *name);
            (start - key.unwrap_or(0)..end, name.clone())
        };
        code.edited(self.holes.iter().map(edit).collect())
    }
}

/// For the `b` of `{ a: b }`, as an object or a pattern, the length of `a:`.
fn key_length(node: NodeId, view: &View<'_>) -> Option<usize> {
    let mut value = node;
    let has_default = match view.parent_kind(node) {
        AstKind::AssignmentPattern(it) => {
            matches!(&it.left, BindingPattern::BindingIdentifier(name) if name.node_id() == node)
        }
        AstKind::AssignmentTargetWithDefault(_) => view.is_written(node),
        _ => false,
    };
    if has_default {
        value = view.parent(node);
    }
    let key = match view.parent_kind(value) {
        AstKind::ObjectProperty(property) => &property.key,
        AstKind::BindingProperty(property) => &property.key,
        AstKind::AssignmentTargetPropertyProperty(property) => match property.binding {
            AssignmentTargetMaybeDefault::AssignmentTargetIdentifier(_)
            | AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(_) => &property.name,
            _ => return None,
        },
        _ => return None,
    };
    let PropertyKey::StaticIdentifier(key) = key else { return None };
    (key.span.end + 1 == view.span(node).start).then(|| key.span.size() as usize + 1)
}

/// For each scope, the variables of outer scopes that its own must not hide or clash with.
fn outer_variables_needed(view: &View<'_>) -> Vec<BTreeSet<SymbolId>> {
    let scoping = view.scoping();
    let mut needed = vec![BTreeSet::new(); scoping.scopes_len()];
    let mut need = |symbol: SymbolId, user: ScopeId| {
        let home = scoping.symbol_scope_id(symbol);
        for scope in scoping.scope_ancestors(user).take_while(|&scope| scope != home) {
            if !needed[scope.index()].insert(symbol) {
                break;
            }
        }
    };
    for (node, kind) in view.all() {
        match kind {
            AstKind::IdentifierReference(name) => {
                view.symbol(name).into_iter().for_each(|symbol| need(symbol, view.scope(node)))
            }
            // A `var` passes through every block between its declaration and its function.
            AstKind::VariableDeclarator(variable) => {
                variable.id.get_binding_identifiers().iter().for_each(|name| need(name.symbol_id(), view.scope(node)));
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
