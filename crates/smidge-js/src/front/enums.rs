//! The values of TypeScript's enums, and of the constants that they may be made of.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{
    Declaration, Expression, Program, Statement, TSEnumDeclaration, TSNamespaceDeclaration, TSNamespaceDeclarationBody,
};
use oxc::semantic::{ScopeId, Semantic};
use oxc::span::GetSpan;
use smidge_source::Edit;

use crate::front::constant::Constant;
use crate::syntax::{declared_names, range, statements_of};

/// By dotted path, such as `Gl.TRIANGLES`. `None` is no constant, and hides any other of its name.
pub(crate) type Values = BTreeMap<String, Option<Constant>>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    /// It makes no code.
    pub is_ambient: bool,
    /// Every file sees it with no import.
    pub is_global: bool,
}

pub(crate) struct Evaluation<'o> {
    pub values: Values,
    /// The paths of the global ones.
    pub globals: Vec<String>,
    /// Those of the members of `const enum`s.
    pub inlined: Vec<(String, Setting)>,
    /// These write each member's value out. oxc does not look past the enum, and takes what it cannot read for a number.
    pub edits: Vec<Edit>,
    pub is_complete: bool,
    /// The namespaces and the enum that are open.
    scope: Vec<String>,
    outside: &'o dyn Fn(&str) -> Option<Constant>,
}

impl<'o> Evaluation<'o> {
    /// `outside` gives the value of a path that the file does not declare.
    pub fn of(program: &Program<'_>, outside: &'o dyn Fn(&str) -> Option<Constant>) -> Self {
        let (values, globals, inlined, edits, scope) = Default::default();
        let mut evaluation = Self { values, globals, inlined, edits, is_complete: true, scope, outside };
        let is_global = !program.body.iter().any(Statement::is_module_declaration);
        evaluation
            .block(&program.body, Setting { is_ambient: program.source_type.is_typescript_definition(), is_global });
        evaluation
    }

    /// The same, with the edits of the enums in functions and blocks too.
    pub fn with_local_enums(semantic: &Semantic<'_>, outside: &'o dyn Fn(&str) -> Option<Constant>) -> Self {
        let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
        let mut evaluation = Self::of(nodes.program(), outside);
        let owner = |scope| nodes.kind(scoping.get_node_id(scope));
        let namespace = |scope| owner(scope).as_ts_namespace_declaration().map(|it| it.id.name.to_string());
        let enums = scoping.symbol_ids().filter(|&it| scoping.symbol_flags(it).is_enum());
        let around = enums.flat_map(|it| scoping.scope_ancestors(scoping.symbol_scope_id(it)));
        // An outer scope has the lower number.
        let scopes: BTreeSet<ScopeId> = around.filter(|&it| it != scoping.root_scope_id()).collect();
        for scope in scopes.into_iter().filter(|&it| namespace(it).is_none()) {
            let outer = scoping.scope_ancestors(scope).filter(|&it| it != scoping.root_scope_id());
            evaluation.scope = outer.map(|it| namespace(it).unwrap_or_else(|| format!("#{}", it.index()))).collect();
            evaluation.scope.reverse();
            for name in scoping.get_bindings(scope).keys() {
                evaluation.values.insert(evaluation.path(name), None);
            }
            let statements = match owner(scope) {
                AstKind::SwitchStatement(switch) => {
                    switch.cases.iter().for_each(|case| evaluation.block(&case.consequent, Setting::default()));
                    continue;
                }
                AstKind::StaticBlock(block) => &block.body[..],
                AstKind::Function(function) => function.body.as_ref().map_or(&[][..], |body| &body.statements),
                AstKind::ArrowFunctionExpression(arrow) => {
                    arrow.get_function_body().map_or(&[][..], |it| &it.statements)
                }
                other => statements_of(other),
            };
            evaluation.block(statements, Setting::default());
        }
        evaluation
    }

    fn block(&mut self, statements: &[Statement<'_>], setting: Setting) {
        let declarations = statements.iter().filter_map(|statement| match statement {
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            other => other.as_declaration(),
        });
        for declaration in declarations {
            let setting = Setting { is_ambient: setting.is_ambient || declaration.declare(), ..setting };
            match declaration {
                Declaration::TSEnumDeclaration(declaration) => self.members(declaration, setting),
                Declaration::TSNamespaceDeclaration(namespace) => self.namespace(namespace, setting),
                Declaration::TSGlobalDeclaration(global) => {
                    self.block(&global.body.body, Setting { is_ambient: true, is_global: true })
                }
                Declaration::VariableDeclaration(variables) => {
                    declared_names(variables).for_each(|name| _ = self.values.insert(self.path(&name.name), None));
                    for variable in variables.declarations.iter().filter(|_| variables.kind.is_const()) {
                        if let (Some(name), Some(value)) = (variable.id.get_binding_identifier(), &variable.init) {
                            self.set(&name.name, self.value(value), setting);
                        }
                    }
                }
                Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_) => {}
                other => other.id().into_iter().for_each(|name| _ = self.values.insert(self.path(&name.name), None)),
            }
        }
    }

    fn namespace(&mut self, namespace: &TSNamespaceDeclaration<'_>, setting: Setting) {
        self.scope.push(namespace.id.name.to_string());
        match &namespace.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => self.namespace(inner, setting),
            TSNamespaceDeclarationBody::TSModuleBlock(block) => self.block(&block.body, setting),
        }
        self.scope.pop();
    }

    fn members(&mut self, declaration: &TSEnumDeclaration<'_>, setting: Setting) {
        self.scope.push(declaration.id.name.to_string());
        let mut next = Some(Constant::Number(0.0));
        for member in &declaration.body.members {
            let value = member.initializer.as_ref().map_or(next, |it| self.value(it));
            next = match value {
                Some(Constant::Number(number)) => Some(Constant::Number(number + 1.0)),
                _ => None,
            };
            if let Some(written) = member.initializer.as_ref().filter(|it| !it.is_literal()) {
                self.edits.extend(value.as_ref().map(|value| (range(written.span()), value.to_code())));
            }
            self.is_complete &= value.is_some();
            let name = member.id.static_name();
            self.inlined.extend(declaration.r#const.then(|| (self.path(&name), setting)));
            self.set(&name, value, setting);
        }
        self.scope.pop();
    }

    fn path(&self, name: &str) -> String {
        self.scope.iter().flat_map(|outer| [outer, "."]).chain([name]).collect()
    }

    fn set(&mut self, name: &str, value: Option<Constant>, setting: Setting) {
        self.globals.extend(setting.is_global.then(|| self.path(name)));
        self.values.insert(self.path(name), value);
    }

    fn value(&self, expression: &Expression<'_>) -> Option<Constant> {
        Constant::of(expression, &|name| self.lookup(&dotted_path(name)?))
    }

    fn lookup(&self, path: &str) -> Option<Constant> {
        let head = path.split('.').next().unwrap_or(path);
        let prefixes = (0..=self.scope.len()).rev().map(|open| self.scope[..open].iter().flat_map(|name| [name, "."]));
        let own = prefixes.map(String::from_iter).find_map(|prefix| {
            let hiding = || self.values.get(&format!("{prefix}{head}")).map(|_| None);
            self.values.get(&format!("{prefix}{path}")).cloned().or_else(hiding)
        });
        own.unwrap_or_else(|| (self.outside)(path))
    }
}

pub(crate) fn dotted_path(expression: &Expression<'_>) -> Option<String> {
    if let Expression::Identifier(name) = expression {
        return Some(name.name.to_string());
    }
    let member = expression.as_member_expression()?;
    Some(format!("{}.{}", dotted_path(member.object())?, member.static_property_name()?))
}
