//! The variables that something other than the plain code can see, and that passes must therefore leave alone.
//!
//! They are found once, in the tree as it was written, and are known by name, because names outlive every pass.

use std::collections::BTreeSet;
use std::sync::Arc;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression, IdentifierReference};
use oxc::semantic::{AstNode, Scoping, Semantic, SymbolId};
use oxc::span::GetSpan;
use smidge_source::Error;

use super::Environment;
use super::doubts::{self, Doubt};
use super::globals::NewGlobals;
use super::properties::{MemberMarks, Renamed};
use crate::analysis::globals::declaration;
use crate::analysis::{Effects, FunctionUses, Reach};
use crate::platform::Traits;
use crate::platform::members::is_handler;
use crate::syntax::{is_in_function, is_reassigned, symbol_of, this_owner};
use crate::{Declaration, Goal};

/// What the analysis of the page says about one of its scripts.
pub(super) struct Knowledge {
    reach: Reach,
    effects: Arc<Effects>,
    marks: Arc<MemberMarks>,
    functions: Arc<FunctionUses>,
    new_globals: NewGlobals,
    pub needs_strict_mode: bool,
}

impl Knowledge {
    pub fn of(page: &Renamed, script: usize) -> Result<Self, Error> {
        Ok(Self {
            reach: page.analysis.reach().clone(),
            effects: page.effects.clone(),
            marks: page.marks.clone(),
            new_globals: page.new_globals.clone(),
            functions: Arc::new(page.analysis.function_uses(script)?),
            needs_strict_mode: page.analysis.strictness[script].is_some(),
        })
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Escapes {
    /// Top-level variables that keep their names, and that other code may read or write at any time.
    globals: BTreeSet<String>,
    /// The same for variables in any scope.
    pub anywhere: BTreeSet<String>,
    /// Those of them that no other code reaches: they are here only because their `name` may be read.
    pub only_named: BTreeSet<String>,
    /// Variables that may be renamed, but whose value or timing the plain code does not show.
    pub opaque: BTreeSet<String>,
    /// Variables that the source did not declare, and assigns before it reads them.
    pub undeclared: BTreeSet<String>,
    /// The starts of references that may throw, or may mean a property of a `with` object.
    pub unsure_references: BTreeSet<u32>,
    /// Names that no renamed top-level variable may take.
    pub taken_globals: BTreeSet<String>,
    /// The program may read the `name` of a function or class.
    pub reads_function_names: bool,
    /// The program turns a function into text, to run it elsewhere.
    pub has_functions_as_text: bool,
    /// Other code may look through the properties of the global object.
    pub exposes_global_object: bool,
    pub effects: Arc<Effects>,
    pub marks: Arc<MemberMarks>,
    pub functions: Arc<FunctionUses>,
}

impl Escapes {
    /// `origin` is what the program was written as: nothing outside a module can name its variables.
    pub fn of(semantic: &Semantic<'_>, knowledge: &Knowledge, environment: &Environment, origin: Goal) -> Self {
        let (scoping, Knowledge { reach, effects, functions, .. }) = (semantic.scoping(), knowledge);
        let mut escapes = Self {
            reads_function_names: functions.reads_names,
            has_functions_as_text: functions.has_text,
            exposes_global_object: reach.is_open(),
            taken_globals: environment.keep.iter().chain(&environment.reserved).chain(reach.names()).cloned().collect(),
            effects: effects.clone(),
            marks: knowledge.marks.clone(),
            undeclared: knowledge.new_globals.undeclared.clone(),
            functions: functions.clone(),
            ..Self::default()
        };
        escapes.taken_globals.extend(knowledge.new_globals.given.iter().cloned());
        // `{__proto__}` makes a property, but `{__proto__: a}` sets the prototype.
        escapes.anywhere.extend(["arguments", "__proto__"].map(String::from));

        for symbol in scoping.iter_bindings_in(scoping.root_scope_id()) {
            if origin == Goal::Classic && is_shared(symbol, semantic, reach, environment) {
                escapes.globals.insert(scoping.symbol_name(symbol).to_owned());
            }
        }
        for (scope, bindings) in scoping.iter_bindings() {
            if scoping.scope_flags(scope).contains_direct_eval() {
                escapes.anywhere.extend(bindings.keys().map(|name| name.to_string()));
            }
        }
        if scoping.root_scope_flags().contains_direct_eval() {
            escapes.anywhere.extend(reach.in_code.keys().cloned());
        }
        semantic.nodes().iter().for_each(|node| escapes.look_at(node, semantic));
        escapes.anywhere.extend(functions.in_text.keys().cloned());
        escapes.anywhere.extend(environment.exemptions.kept_among(scoping).map(str::to_owned));
        let is_seen = |name: &String| escapes.anywhere.contains(name) || escapes.opaque.contains(name);
        escapes.only_named = functions.named.keys().filter(|name| !is_seen(name)).cloned().collect();
        escapes.anywhere.extend(functions.named.keys().cloned());
        escapes
    }

    /// Finds [`Self::unsure_references`] again, in a tree of a later text.
    pub fn find_unsure_references(&mut self, tree: &oxc::ast::ast::Program<'_>) {
        if !std::mem::take(&mut self.unsure_references).is_empty() {
            let semantic = crate::syntax::analyse(tree);
            semantic.nodes().iter().for_each(|node| self.look_at(node, &semantic));
        }
    }

    pub fn keeps_name(&self, symbol: SymbolId, scoping: &Scoping) -> bool {
        let name = scoping.symbol_name(symbol);
        self.anywhere.contains(name)
            || scoping.symbol_scope_id(symbol) == scoping.root_scope_id() && self.globals.contains(name)
    }

    pub fn is_only_named(&self, symbol: SymbolId, scoping: &Scoping) -> bool {
        let name = scoping.symbol_name(symbol);
        self.only_named.contains(name) && !self.globals.contains(name)
    }

    /// Whether the declaration of `symbol` must stay as it is, with nothing assumed about its value.
    pub fn keeps_declaration(&self, symbol: SymbolId, scoping: &Scoping) -> bool {
        self.keeps_name(symbol, scoping) || self.opaque.contains(scoping.symbol_name(symbol))
    }

    fn look_at(&mut self, node: &AstNode<'_>, semantic: &Semantic<'_>) {
        let scoping = semantic.scoping();
        let flags = scoping.scope_flags(node.scope_id());
        match node.kind() {
            AstKind::IdentifierReference(reference) => self.look_at_reference(reference, node, semantic),
            // `var x = 1` assigns to the `x` of a `with` object, or of `catch (x)`, if there is one on the way.
            AstKind::BindingIdentifier(binding) => {
                let (symbol, scopes) = (binding.symbol_id(), scoping.scope_ancestors(node.scope_id()));
                let mut passed = scopes.take_while(|&scope| !scoping.scope_flags(scope).is_var());
                let intercepts = |scope| {
                    scoping.scope_flags(scope).is_with()
                        || scoping.get_binding(scope, binding.name).is_some_and(|other| other != symbol)
                };
                let flags = scoping.symbol_flags(symbol);
                let is_repeated_catch = flags.is_catch_variable() && !scoping.symbol_redeclarations(symbol).is_empty();
                if is_repeated_catch
                    || declaration(flags) == Declaration::Var && !flags.is_catch_variable() && passed.any(intercepts)
                {
                    self.anywhere.insert(binding.name.to_string());
                }
            }
            // In sloppy mode a function in a block also assigns to a variable of its name outside the block.
            AstKind::Function(function) if function.is_declaration() && !flags.is_var() && !flags.is_strict_mode() => {
                self.anywhere.extend(function.id.iter().map(|id| id.name.to_string()));
            }
            _ => {}
        }
    }

    fn look_at_reference(&mut self, reference: &IdentifierReference<'_>, node: &AstNode<'_>, semantic: &Semantic<'_>) {
        let scoping = semantic.scoping();
        // In sloppy mode `arguments[0]` is another name for the first parameter.
        if reference.name == "arguments"
            && !scoping.scope_flags(node.scope_id()).is_strict_mode()
            && let AstKind::Function(function) = this_owner(node, semantic).kind()
        {
            let names = function.params.items.iter().filter_map(|parameter| parameter.pattern.get_identifier_name());
            self.opaque.extend(names.map(|name| name.to_string()));
        }
        let Some(symbol) = symbol_of(reference, scoping) else { return };
        if let Some(doubt) = doubts::of(node, symbol, semantic) {
            let names = if doubt == Doubt::Binding { &mut self.anywhere } else { &mut self.opaque };
            names.insert(reference.name.to_string());
            self.unsure_references.insert(reference.span.start);
        }
    }
}

/// Whether anything but the program's plain code can see a top-level variable of a classic script.
fn is_shared(symbol: SymbolId, semantic: &Semantic<'_>, reach: &Reach, environment: &Environment) -> bool {
    let scoping = semantic.scoping();
    let (name, kind) = (scoping.symbol_name(symbol), declaration(scoping.symbol_flags(symbol)));
    let is_browsers = || {
        // A function replaces what the window has under its name, which matters only where the browser looks for it.
        is_handler(name) && Traits::is_global(name)
            || kind == Declaration::Var
                && (Traits::is_global(name)
                    || name == "undefined"
                    || environment.reserved.contains(name)
                    || may_read_existing_value(symbol, semantic))
    };
    environment.keep.contains(name)
        || reach.cause(name, kind).is_some()
        || kind != Declaration::Lexical && is_browsers()
}

/// `var AudioContext = AudioContext || webkitAudioContext`, or a `var` that is read and never set.
fn may_read_existing_value(symbol: SymbolId, semantic: &Semantic<'_>) -> bool {
    let (scoping, declaration) = (semantic.scoping(), semantic.symbol_declaration(symbol));
    let AstKind::VariableDeclarator(variable) = declaration.kind() else { return false };
    let mut references = scoping.get_resolved_references(symbol);
    // What TypeScript makes of an enum: `var E = function (E) { .. }(E || {})`.
    if let Some(Expression::CallExpression(call)) = &variable.init
        && let [Argument::LogicalExpression(start)] = call.arguments.as_slice()
        && call.callee.is_function()
        && matches!(start.right, Expression::ObjectExpression(_))
    {
        return false;
    }
    if variable.init.is_none() {
        let statement = semantic.nodes().parent_id(declaration.id());
        let is_loop_variable =
            matches!(semantic.nodes().parent_kind(statement), AstKind::ForInStatement(_) | AstKind::ForOfStatement(_));
        return !is_loop_variable && !is_reassigned(symbol, scoping) && references.next().is_some();
    }
    references.any(|reference| {
        reference.is_read()
            && !is_in_function(reference.scope_id(), scoping)
            && semantic.nodes().kind(reference.node_id()).span().start < variable.span.end
    })
}
