//! Declares and resolves names.

use std::collections::BTreeMap;

use super::Parser;
use crate::ExportKind;
use crate::builtins::{self, PRECISIONS, STORAGE};
use crate::tree::{Declaration, Expression, Name, Role, Symbol, SymbolId, Tree, Type};

pub(super) type Scope = BTreeMap<String, SymbolId>;

impl Parser<'_> {
    fn find(&self, word: &str) -> Option<SymbolId> {
        self.scopes.iter().rev().find_map(|scope| scope.get(word).copied())
    }

    fn unknown(&mut self, word: &str) -> Name {
        self.tree.fixed.insert(word.to_owned());
        Name::Unknown(word.to_owned())
    }

    pub(super) fn value_name(&mut self, word: &str, is_called: bool) -> Name {
        if self.defined.contains(word) {
            return self.unknown(word);
        }
        // A variable may hide a built-in function, but is never what is called.
        let can_be_meant =
            |&symbol: &SymbolId| !is_called || self.tree.symbols[symbol].is_function || !builtins::is_function(word);
        match self.find(word).filter(can_be_meant) {
            // The joined text may have an overload of its own.
            Some(_) if is_called && self.outside.contains(word) => self.unknown(word),
            Some(symbol) => Name::Symbol(symbol),
            None if builtins::is_known(word) => Name::Builtin(word.to_owned()),
            None => self.unknown(word),
        }
    }

    pub(super) fn type_name(&mut self, word: &str) -> Name {
        let is_sampler = word.trim_start_matches(['i', 'u']).starts_with("sampler") && self.find(word).is_none();
        if word.is_empty() || word == "void" || is_sampler {
            Name::Builtin(word.to_owned())
        } else {
            self.value_name(word, false)
        }
    }

    pub(super) fn symbol(&mut self, word: &str, role: Role, kind: Option<&Type>) -> SymbolId {
        let is_conditional = self.conditions > 0;
        // Which of two declarations counts is up to the preprocessor, so they share a symbol, and so a name.
        let earlier = if is_conditional {
            self.find(word)
        } else {
            self.scopes.last().and_then(|scope| scope.get(word).copied())
        };
        let symbol = earlier.unwrap_or(self.tree.symbols.len());
        let value_type = kind.and_then(Type::value_type).map(String::from);
        let has_own_precision = kind.is_some_and(|kind| PRECISIONS.iter().any(|precision| kind.has(precision)));
        if let Some(known) = self.tree.symbols.get_mut(symbol) {
            known.is_ambiguous = true;
            known.has_own_precision |= has_own_precision;
            known.value_type.take_if(|known| Some(&*known) != value_type.as_ref());
            if matches!(role, Role::Export(_)) {
                known.role = role;
            }
        } else {
            let (name, is_ambiguous) = (word.to_owned(), is_conditional);
            let new = Symbol { name, role, is_function: false, value_type, has_own_precision, is_ambiguous };
            self.tree.symbols.push(new);
        }
        if is_conditional && builtins::is_known(word) {
            self.tree.fixed.insert(word.to_owned());
        }
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(word.to_owned(), symbol);
        }
        symbol
    }

    pub(super) fn declare_variable(&mut self, word: &str, kind: &Type, is_array: bool) -> Name {
        if self.defined.contains(word) {
            return self.unknown(word);
        }
        let is_export = STORAGE.iter().any(|storage| kind.has(storage)) || kind.name.is_opaque();
        let role = match self.scopes.len() {
            1 if is_export => Role::Export(self.export_kind(kind)),
            1 => Role::Global,
            _ => Role::Local,
        };
        // A macro in the type may be a storage qualifier.
        if self.scopes.len() == 1 && kind.name.root().is_opaque() {
            self.tree.fixed.insert(word.to_owned());
        }
        let symbol = self.symbol(word, role, Some(kind));
        if is_array {
            self.tree.symbols[symbol].value_type = None;
        }
        if self.scopes.len() == 1 && (kind.has("attribute") || kind.has("in")) && !kind.has("layout") {
            self.tree.attributes.push(symbol);
        }
        Name::Symbol(symbol)
    }

    fn export_kind(&self, kind: &Type) -> ExportKind {
        if kind.has("varying") || kind.has(if self.is_vertex_shader { "out" } else { "in" }) {
            ExportKind::Varying
        } else if kind.has("uniform") && kind.members.is_none() {
            ExportKind::Wanted
        } else {
            ExportKind::Visible
        }
    }

    pub(super) fn declare_function(&mut self, word: &str, result: &Type) -> SymbolId {
        let symbol = self.symbol(word, Role::Global, Some(result));
        self.tree.symbols[symbol].is_function = true;
        // Calls of that name may also mean the built-in one.
        if builtins::is_function(word) {
            self.tree.fixed.insert(word.to_owned());
            self.tree.symbols[symbol].is_ambiguous = true;
        }
        symbol
    }

    pub(super) fn declare_field(&mut self, word: &str, _: &Type, _: bool) -> Name {
        self.tree.fields.insert(word.to_owned());
        if builtins::as_position_swizzle(word).is_some() || word == "length" || self.tree.has_hidden_structs {
            self.tree.fixed.insert(word.to_owned());
        }
        Name::Unknown(word.to_owned())
    }

    /// The members of a block without an instance name are top-level variables.
    pub(super) fn declare_block_members(&mut self, member: &mut Declaration) {
        for variable in &member.variables {
            if let Expression::Name(Name::Unknown(word)) = variable.target.root() {
                let symbol = self.symbol(word, Role::Export(ExportKind::Visible), Some(&member.kind));
                self.tree.symbols[symbol].value_type = None;
            }
        }
    }

    pub(super) fn finish(mut self) -> Tree {
        // A host that never asks for its attributes relies on how they are numbered, which may go by their names.
        self.tree.attributes.retain(|_| self.is_vertex_shader);
        if self.tree.attributes.len() > 1 {
            for &symbol in &self.tree.attributes {
                self.tree.symbols[symbol].role = Role::Export(ExportKind::Wanted);
            }
        }
        self.tree
    }
}
