//! Turns syntax trees into the rules of a [`Graph`]: declarations, statements and patterns here, the rest beside it.

mod expressions;
mod functions;
mod narrowing;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::{
    AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern, CatchParameter, Class,
    Expression, ForInStatement, ForOfStatement, ForStatementLeft, Function as FunctionNode, IdentifierReference,
    IfStatement, ImportDeclaration, PropertyKey, ReturnStatement, SimpleAssignmentTarget, Statement, ThrowStatement,
    VariableDeclarator, WithStatement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{ScopeFlags, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::identifier::is_identifier_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reason;
use super::graph::*;
use crate::Declaration;
use crate::analysis::facts::declaration;
use crate::syntax::{range, string_value, symbol_of};

/// A name that all of the page's classic scripts share.
pub(crate) struct Global {
    pub var: Var,
    pub declaration: Option<Declaration>,
    pub is_assigned: bool,
    pub at: At,
}

/// What is gathered across scripts.
#[derive(Default)]
pub(crate) struct Shared {
    pub globals: BTreeMap<String, Global>,
    /// The variable that stands for each string literal. What key it is can only be told once all names are known.
    pub strings: BTreeMap<String, Var>,
    pub drops_console: bool,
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
}

impl<'s, 'a> Collector<'s, 'a> {
    pub fn collect(graph: &'s mut Graph, shared: &'s mut Shared, semantic: &'s Semantic<'a>) {
        let this = if semantic.source_type().is_module() { NOTHING } else { graph.just(GLOBAL) };
        let scoping = semantic.scoping();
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
        };
        collector.visit_program(semantic.nodes().program());
    }

    fn locate(&mut self, span: Span) {
        self.graph.at.offset = span.start as usize;
    }

    fn global(&mut self, name: &str) -> &mut Global {
        self.graph.name(name);
        let graph = &mut *self.graph;
        let new = || Global { var: graph.var(), declaration: None, is_assigned: false, at: graph.at };
        self.shared.globals.entry(name.to_owned()).or_insert_with(new)
    }

    fn variable(&mut self, symbol: SymbolId) -> Var {
        if let Some(&var) = self.variables.get(&symbol) {
            return var;
        }
        let scoping = self.semantic.scoping();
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

    fn reference(&mut self, reference: &IdentifierReference<'a>, is_assigned: bool) -> Var {
        self.locate(reference.span);
        let var = match symbol_of(reference, self.semantic.scoping()) {
            Some(symbol) => self.variable(symbol),
            None if reference.name == "arguments" => {
                self.used_arguments.insert(self.context.arguments);
                return self.context.arguments;
            }
            None if reference.name == "undefined" => return NOTHING,
            None => {
                let global = self.global(&reference.name);
                global.is_assigned |= is_assigned;
                global.var
            }
        };
        if !is_assigned && self.with_objects.is_empty() && self.numbers.contains(&var) {
            return NOTHING;
        }
        self.through_with(&reference.name, var, is_assigned)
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

    fn string(&mut self, text: &str) -> Var {
        if let Some(&var) = self.shared.strings.get(text) {
            return var;
        }
        let var = self.graph.var();
        self.shared.strings.insert(text.to_owned(), var);
        var
    }

    fn site(&mut self, word: &str, span: Span, form: Form) -> Key {
        self.locate(span);
        if !is_identifier_name(word) {
            return Key::Implied(ELEMENTS);
        }
        let (name, script) = (self.graph.name(word), self.graph.at.script);
        self.graph.sites.push(Site {
            name,
            script,
            range: range(span),
            form,
            slots: Vec::new(),
            is_live: false,
            removal: None,
            is_accessor: false,
        });
        Key::Written(self.graph.sites.len() - 1)
    }

    fn computed_key(&mut self, key: &Expression<'a>) -> Key {
        if let Some(word) = string_value(key) {
            return self.site(word, key.span(), Form::Quoted);
        }
        let values = self.value(key);
        self.locate(key.span());
        if values == NOTHING { Key::Implied(ELEMENTS) } else { Key::Computed(values) }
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
                self.graph.at.offset = self.graph.sites[site].range.start;
            }
            self.graph.rule(object, Action::Member(key, Access::Write(value)));
        } else {
            let var = self.get(place);
            self.numbers.retain(|&number| number != var);
            self.graph.flow(value, var);
        }
    }

    fn target(&mut self, target: &SimpleAssignmentTarget<'a>) -> Place {
        match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _) => {
                Place::Variable(self.reference(name, true))
            }
            (_, Some(member)) => self.member(member),
            _ => Place::Variable(NOTHING),
        }
    }

    fn or_default(&mut self, value: Var, default: Option<&Expression<'a>>) -> Var {
        let default = default.map_or(NOTHING, |default| self.value(default));
        self.graph.union(&[value, default])
    }

    /// `{...rest}`. It is taken to have the properties that were named before it, too.
    fn copy_of(&mut self, value: Var) -> Var {
        let copy = self.graph.fresh(Kind::Literal);
        self.graph.rule(copy, Action::CopyFrom(value));
        copy
    }

    fn bind(&mut self, pattern: &BindingPattern<'a>, value: Var) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => {
                self.locate(name.span);
                let var = self.variable(name.symbol_id());
                let var = self.through_with(&name.name, var, true);
                self.put(Place::Variable(var), value);
            }
            BindingPattern::AssignmentPattern(pattern) => {
                let value = self.or_default(value, Some(&pattern.right));
                self.bind(&pattern.left, value);
            }
            BindingPattern::ObjectPattern(pattern) => {
                for property in &pattern.properties {
                    let key = self.key(&property.key, property.shorthand);
                    let part = self.graph.read(value, key);
                    self.bind(&property.value, part);
                }
                if let Some(rest) = &pattern.rest {
                    let copy = self.copy_of(value);
                    self.bind(&rest.argument, copy);
                }
            }
            BindingPattern::ArrayPattern(pattern) => {
                let items = self.graph.derive(value, Action::Iterate);
                for (place, element) in pattern.elements.iter().enumerate() {
                    let item = self.graph.derive(value, |item| Action::Item(place, item));
                    element.iter().for_each(|element| self.bind(element, item));
                }
                if let Some(rest) = &pattern.rest {
                    let list = self.graph.collection(Kind::List, items);
                    self.bind(&rest.argument, list);
                }
            }
        }
    }

    fn assign(&mut self, target: &AssignmentTarget<'a>, value: Var) {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(pattern) => {
                let items = self.graph.derive(value, Action::Iterate);
                for (place, element) in pattern.elements.iter().enumerate() {
                    let item = self.graph.derive(value, |item| Action::Item(place, item));
                    element.iter().for_each(|element| self.assign_or_default(element, item));
                }
                if let Some(rest) = &pattern.rest {
                    let list = self.graph.collection(Kind::List, items);
                    self.assign(&rest.target, list);
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(pattern) => {
                pattern.properties.iter().for_each(|property| self.assign_property(property, value));
                if let Some(rest) = &pattern.rest {
                    let copy = self.copy_of(value);
                    self.assign(&rest.target, copy);
                }
            }
            _ => {
                let place = self.target(target.to_simple_assignment_target());
                self.put(place, value);
            }
        }
    }

    fn assign_property(&mut self, property: &AssignmentTargetProperty<'a>, object: Var) {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(property) => {
                let key = self.site(&property.binding.name, property.binding.span, Form::Shorthand);
                let part = self.graph.read(object, key);
                let (part, var) =
                    (self.or_default(part, property.init.as_ref()), self.reference(&property.binding, true));
                self.put(Place::Variable(var), part);
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(property) => {
                let key = self.key(&property.name, false);
                let part = self.graph.read(object, key);
                self.assign_or_default(&property.binding, part);
            }
        }
    }

    fn assign_or_default(&mut self, target: &AssignmentTargetMaybeDefault<'a>, value: Var) {
        if let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(target) = target {
            let value = self.or_default(value, Some(&target.init));
            self.assign(&target.binding, value);
        } else {
            self.assign(target.to_assignment_target(), value);
        }
    }

    fn assign_in_loop(&mut self, left: &ForStatementLeft<'a>, value: Var) {
        let ForStatementLeft::VariableDeclaration(declaration) = left else {
            return self.assign(left.to_assignment_target(), value);
        };
        for variable in &declaration.declarations {
            let value = self.or_default(value, variable.init.as_ref());
            self.bind(&variable.id, value);
        }
    }
}

impl<'a> Visit<'a> for Collector<'_, 'a> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.value(expression);
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if statement.is_iteration_statement() || matches!(statement, Statement::WithStatement(_)) {
            self.numbers.clear();
        }
        walk::walk_statement(self, statement);
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        self.value(&statement.test);
        self.in_branch(&statement.test, true, |this| this.visit_statement(&statement.consequent));
        if let Some(alternate) = &statement.alternate {
            self.in_branch(&statement.test, false, |this| this.visit_statement(alternate));
        }
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let value = self.or_default(NOTHING, variable.init.as_ref());
        self.bind(&variable.id, value);
    }

    fn visit_function(&mut self, function: &FunctionNode<'a>, _: ScopeFlags) {
        self.plain_function(function);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.class(class);
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        let value = self.or_default(NOTHING, statement.argument.as_ref());
        self.graph.flow(value, self.context.returned);
    }

    fn visit_throw_statement(&mut self, statement: &ThrowStatement<'a>) {
        let value = self.value(&statement.argument);
        self.graph.flow(value, self.graph.thrown);
    }

    fn visit_catch_parameter(&mut self, parameter: &CatchParameter<'a>) {
        self.bind(&parameter.pattern, self.graph.thrown);
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        let object = self.value(&statement.right);
        self.locate(statement.span);
        let chain = self.graph.derive(object, Action::FlowTo);
        self.graph.rule(chain, Action::Prototypes(chain));
        let keys = self.graph.derive(chain, |keys| Action::Sweep(Sweep::Keys(keys, Reason::Listed)));
        self.assign_in_loop(&statement.left, keys);
        self.visit_statement(&statement.body);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        let iterable = self.value(&statement.right);
        let items = self.graph.derive(iterable, Action::Iterate);
        let items = if statement.r#await { self.graph.derive(items, Action::Await) } else { items };
        self.assign_in_loop(&statement.left, items);
        self.visit_statement(&statement.body);
    }

    fn visit_with_statement(&mut self, statement: &WithStatement<'a>) {
        let object = self.value(&statement.object);
        // A new name could hide a variable.
        self.graph.sweep(object, Sweep::Pin(Reason::With));
        self.with_objects.push(object);
        self.visit_statement(&statement.body);
        self.with_objects.pop();
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        for specifier in import.specifiers.iter().flatten() {
            let var = self.variable(specifier.local().symbol_id());
            self.graph.add(var, FOREIGN);
        }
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
