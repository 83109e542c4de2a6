//! Turns syntax trees into the rules of a [`Graph`]: variables and places here, each kind of syntax beside it.

mod calls;
mod copies;
mod expressions;
mod fields;
mod functions;
mod narrowing;
mod patterns;
mod statements;
mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, IdentifierReference, PropertyKey, SimpleAssignmentTarget};
use oxc::ast_visit::Visit;
use oxc::semantic::{Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::identifier::is_identifier_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Declaration, declaration};
use super::graph::*;
use crate::syntax::{range, string_value, symbol_of, this_owner};

/// A name that all of the page's classic scripts share.
pub(crate) struct Global {
    pub var: Var,
    pub declaration: Option<Declaration>,
    pub is_assigned: bool,
    pub is_read: bool,
    pub at: At,
}

/// What is gathered across scripts.
#[derive(Default)]
pub(crate) struct Shared {
    pub globals: BTreeMap<String, Global>,
    /// The pieces of all texts.
    pub strings: BTreeSet<String>,
    pub drops_console: bool,
    pub has_big_integers: bool,
    pub has_dynamic_import: bool,
    /// It uses `in`, which tells a property that is undefined from one that is absent.
    pub tests_keys: bool,
    /// The members that `delete` is given. A computed one is empty.
    pub deleted: BTreeSet<String>,
    /// The region of each script's top level.
    pub top_levels: Vec<RegionId>,
}

/// What `this`, `return` and the like refer to.
#[derive(Clone, Copy, Default)]
struct Context {
    this: Var,
    arguments: Var,
    returned: Var,
    /// The generator that the function makes.
    generator: Var,
    /// The object whose prototype `super` is.
    home: Var,
    /// The class that `super()` calls.
    parent: Var,
    function: Var,
    /// The function whose `this` it is.
    owner: Option<FunctionId>,
}

/// A place that can be read and assigned.
#[derive(Clone, Copy)]
enum Place {
    Variable(Var),
    Member(Var, Key),
    Private(PrivateName, Var),
}

/// All private names of one spelling share their values, and the objects that they are used on.
#[derive(Clone, Copy)]
struct PrivateName {
    values: Var,
    receivers: Var,
}

pub(crate) struct Collector<'s, 'a> {
    graph: &'s mut Graph,
    shared: &'s mut Shared,
    semantic: &'s Semantic<'a>,
    variables: FxHashMap<SymbolId, Var>,
    private_names: FxHashMap<String, PrivateName>,
    /// Names that sloppy mode binds in more than one scope at once. They are treated as globals.
    blurred: BTreeSet<String>,
    /// The objects of the `with` statements around this point.
    with_objects: Vec<Var>,
    context: Context,
    mutated: FxHashSet<SymbolId>,
    /// Variables that a `typeof` test has shown to hold a number here.
    numbers: Vec<Var>,
    /// Variables that a function other than their own assigns to.
    shared_with_closures: FxHashSet<SymbolId>,
    /// The variables of the `arguments` objects that the code uses.
    used_arguments: FxHashSet<Var>,
    /// The function or class that was finished last.
    last_function: FunctionId,
    /// The code is strict whatever its script is: it lies in a class, or in a function that says so.
    is_always_strict: bool,
    /// By where they start. The copies of a function share its sites.
    sites: FxHashMap<u32, SiteId>,
    /// The functions that are being copied, the innermost last.
    copies: Vec<calls::Copy>,
    /// Whether the function of each variable is worth a copy for each call.
    helpers: FxHashMap<SymbolId, bool>,
}

impl<'s, 'a> Collector<'s, 'a> {
    pub fn collect(graph: &'s mut Graph, shared: &'s mut Shared, semantic: &'s Semantic<'a>) {
        let this = if semantic.source_type().is_module() { NOTHING } else { graph.just(GLOBAL) };
        let scoping = semantic.scoping();
        graph.at.region = graph.region(None);
        shared.top_levels.push(graph.at.region);
        let mut collector = Self {
            graph,
            shared,
            semantic,
            variables: FxHashMap::default(),
            private_names: FxHashMap::default(),
            blurred: blurred_names(semantic),
            with_objects: Vec::new(),
            context: Context { this, ..Context::default() },
            mutated: scoping.symbol_ids().filter(|&symbol| scoping.symbol_is_mutated(symbol)).collect(),
            used_arguments: FxHashSet::default(),
            numbers: Vec::new(),
            shared_with_closures: narrowing::assigned_in_closures(scoping),
            last_function: 0,
            is_always_strict: false,
            sites: FxHashMap::default(),
            copies: Vec::new(),
            helpers: FxHashMap::default(),
        };
        collector.visit_program(semantic.nodes().program());
    }

    fn locate(&mut self, span: Span) {
        self.graph.at.offset = span.start as usize;
    }

    fn global(&mut self, name: &str) -> &mut Global {
        self.graph.name(name);
        let graph = &mut *self.graph;
        let new = || Global { var: graph.var(), declaration: None, is_assigned: false, is_read: false, at: graph.at };
        self.shared.globals.entry(name.to_owned()).or_insert_with(new)
    }

    fn variable(&mut self, symbol: SymbolId) -> Var {
        let scoping = self.semantic.scoping();
        if let Some(copy) = self.copies.last_mut().filter(|copy| copy.declares(symbol, scoping)) {
            return *copy.variables.entry(symbol).or_insert_with(|| self.graph.var());
        }
        if let Some(&var) = self.variables.get(&symbol) {
            return var;
        }
        let name = scoping.symbol_name(symbol);
        let is_global =
            scoping.symbol_scope_id(symbol) == scoping.root_scope_id() && !self.semantic.source_type().is_module();
        let var = if is_global || self.blurred.contains(name) {
            let global = self.global(name);
            global.is_assigned = true;
            if is_global {
                global.declaration = Some(declaration(scoping.symbol_flags(symbol)));
            }
            global.var
        } else {
            self.graph.var()
        };
        self.variables.insert(symbol, var);
        var
    }

    fn reference(&mut self, reference: &IdentifierReference<'a>, manner: Manner) -> Var {
        self.locate(reference.span);
        let (scoping, is_assigned) = (self.semantic.scoping(), manner == Manner::Written);
        let var = match symbol_of(reference, scoping) {
            Some(symbol) => {
                if is_assigned {
                    self.note_assignment(reference, symbol);
                }
                self.variable(symbol)
            }
            None if reference.name == "arguments" => {
                self.used_arguments.insert(self.context.arguments);
                if self.may_alias_parameters(reference) {
                    self.show_mode();
                }
                return self.context.arguments;
            }
            None if reference.name == "undefined" => return NOTHING,
            None => {
                let (name, at) = (self.graph.name(&reference.name), self.graph.at);
                self.graph.here().globals.push(GlobalUse { name, at, manner });
                self.graph.here().has_effects |= is_assigned;
                let global = self.global(&reference.name);
                global.is_assigned |= is_assigned;
                global.is_read |= scoping.get_reference(reference.reference_id()).is_read();
                global.var
            }
        };
        if !is_assigned && self.with_objects.is_empty() && self.numbers.contains(&var) {
            return self.graph.just(NUMBER);
        }
        self.through_with(&reference.name, var, is_assigned)
    }

    /// Sloppy `arguments` has a `callee`, and shares its items with the parameters if those are all plain.
    fn may_alias_parameters(&self, arguments: &IdentifierReference<'a>) -> bool {
        let nodes = self.semantic.nodes();
        let AstKind::Function(function) = this_owner(nodes.get_node(arguments.node_id()), self.semantic).kind() else {
            return true;
        };
        let is_spread = matches!(nodes.parent_kind(arguments.node_id()), AstKind::SpreadElement(_));
        !(is_spread && function.params.items.is_empty())
    }

    fn note_assignment(&mut self, reference: &IdentifierReference<'a>, symbol: SymbolId) {
        let scoping = self.semantic.scoping();
        let scopes = [scoping.get_reference(reference.reference_id()).scope_id(), scoping.symbol_scope_id(symbol)];
        let [user, home] = scopes.map(|scope| narrowing::function_of(scope, scoping));
        self.graph.here().has_effects |= user != home || !self.with_objects.is_empty();
        // To assign to a function's own name is an error in strict code alone.
        if matches!(self.semantic.symbol_declaration(symbol).kind(), AstKind::Function(it) if it.is_expression()) {
            self.show_mode();
        }
    }

    /// The code here would do something else if its script were not strict.
    fn show_mode(&mut self) {
        if !self.is_always_strict {
            let at = self.graph.at;
            self.graph.here().shows_mode.get_or_insert(at);
        }
    }

    fn note_member_write(&mut self) {
        let at = Some(self.graph.at).filter(|_| !self.is_always_strict);
        let region = self.graph.here();
        (region.has_effects, region.writes_member) = (true, region.writes_member.or(at));
    }

    /// Inside `with`, a name is a property of each object as well as the variable.
    fn through_with(&mut self, name: &str, var: Var, is_assigned: bool) -> Var {
        if self.with_objects.is_empty() {
            return var;
        }
        let (objects, name) = (self.graph.union(&self.with_objects), self.graph.name(name));
        self.graph.defined.insert(name);
        self.graph.used_in_with.insert(name);
        let either = self.graph.derive(var, Action::FlowTo);
        self.graph.rule(objects, Action::Keyed(name, Access::Read(either)));
        if is_assigned {
            self.graph.flow(either, var);
            self.graph.rule(objects, Action::Keyed(name, Access::Write(either)));
        }
        either
    }

    fn site(&mut self, word: &str, span: Span, form: Form) -> Key {
        self.locate(span);
        if !is_identifier_name(word) || spells_primitive(word) {
            let key = self.graph.literal(word, None);
            self.graph.add(self.graph.odd_keys, key);
            return Key::Implied(ELEMENTS);
        }
        if let Some(&site) = self.sites.get(&span.start) {
            return Key::Written(site);
        }
        self.sites.insert(span.start, self.graph.sites.len());
        let (name, script) = (self.graph.name(word), self.graph.at.script);
        self.graph.sites.push(Site { name, script, range: range(span), form, ..Site::default() });
        Key::Written(self.graph.sites.len() - 1)
    }

    fn computed_key(&mut self, key: &Expression<'a>) -> Key {
        if let Some(word) = string_value(key) {
            return self.site(word, key.span(), Form::Quoted);
        }
        let values = self.value(key);
        self.locate(key.span());
        if values == NOTHING || values == self.graph.just(NUMBER) {
            Key::Implied(ELEMENTS)
        } else {
            Key::Computed(values)
        }
    }

    fn key(&mut self, key: &PropertyKey<'a>, is_shorthand: bool) -> Key {
        match key {
            PropertyKey::StaticIdentifier(word) => {
                self.site(&word.name, word.span, if is_shorthand { Form::Shorthand } else { Form::Bare })
            }
            _ => key.as_expression().map_or(Key::Implied(ELEMENTS), |key| self.computed_key(key)),
        }
    }

    fn private_name(&mut self, name: &str) -> PrivateName {
        let graph = &mut *self.graph;
        let new = || PrivateName { values: graph.var(), receivers: graph.var() };
        *self.private_names.entry(name.to_owned()).or_insert_with(new)
    }

    /// Notes that `key` gets a value here, and what to replace if nothing reads it.
    fn define(&mut self, key: Key, removal: Option<Range<usize>>, replacement: &'static str) {
        if let Key::Written(site) = key {
            self.graph.sites[site].removal = removal.map(|range| (range, replacement));
            self.graph.defined.insert(self.graph.sites[site].name);
        }
    }

    fn get(&mut self, place: Place) -> Var {
        match place {
            Place::Variable(var) => var,
            Place::Member(object, key) => self.graph.read(object, key),
            Place::Private(name, object) => {
                self.graph.flow(object, name.receivers);
                name.values
            }
        }
    }

    fn put(&mut self, place: Place, value: Var) {
        if let Place::Member(object, key) = place {
            if let Key::Written(site) = key {
                self.graph.defined.insert(self.graph.sites[site].name);
                self.graph.sites[site].is_assigned = true;
                self.graph.at.offset = self.graph.sites[site].range.start;
            }
            self.note_member_write();
            self.graph.rule(object, Action::Member(key, Access::Write(value)));
        } else {
            self.graph.here().has_effects |= matches!(place, Place::Private(..));
            let var = self.get(place);
            self.numbers.retain(|&number| number != var);
            self.graph.flow(value, var);
        }
    }

    fn target(&mut self, target: &SimpleAssignmentTarget<'a>) -> Place {
        match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _) => {
                Place::Variable(self.reference(name, Manner::Written))
            }
            (_, Some(member)) => self.member(member),
            _ => Place::Variable(NOTHING),
        }
    }

    fn or_default(&mut self, value: Var, default: Option<&Expression<'a>>) -> Var {
        let default = default.map_or(NOTHING, |default| self.value(default));
        self.graph.union(&[value, default])
    }
}

/// A sloppy function in a block also assigns to a variable outside, and `catch (x) { var x = 1 }` has two `x`.
fn blurred_names(semantic: &Semantic<'_>) -> BTreeSet<String> {
    let scoping = semantic.scoping();
    let names = semantic.nodes().iter().filter_map(|node| {
        let flags = scoping.scope_flags(node.scope_id());
        match node.kind() {
            AstKind::Function(function) if function.is_declaration() && !flags.is_var() && !flags.is_strict_mode() => {
                function.id.as_ref()
            }
            AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier().filter(|name| {
                scoping.symbol_flags(name.symbol_id()).is_catch_variable()
                    || scoping.find_binding(node.scope_id(), name.name) != Some(name.symbol_id())
            }),
            _ => None,
        }
    });
    names.map(|name| name.name.to_string()).collect()
}
