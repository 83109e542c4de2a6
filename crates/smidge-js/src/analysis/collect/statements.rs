//! Statements and declarations.

use oxc::ast::ast::{
    BindingIdentifier, CatchParameter, Class, Expression, ForInStatement, ForOfStatement, Function as FunctionNode,
    IfStatement, ImportDeclaration, ReturnStatement, Statement, SwitchStatement, ThrowStatement, TryStatement,
    VariableDeclaration, WithStatement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::ScopeFlags;

use super::Collector;
use crate::analysis::Reason;
use crate::analysis::graph::*;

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

    fn visit_switch_statement(&mut self, statement: &SwitchStatement<'a>) {
        let tests = statement.cases.iter().filter_map(|case| case.test.as_ref());
        self.compared(&statement.discriminant, tests);
        statement.cases.iter().for_each(|case| self.visit_statements(&case.consequent));
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        let outer = self.graph.at.region;
        if statement.handler.is_some() {
            let region = self.graph.region(self.graph.regions[outer].function);
            self.graph.here().callees.push(region);
            self.graph.at.region = region;
            self.graph.here().is_tried = true;
        }
        self.visit_block_statement(&statement.block);
        self.graph.at.region = outer;
        statement.handler.iter().for_each(|handler| self.visit_catch_clause(handler));
        statement.finalizer.iter().for_each(|block| self.visit_block_statement(block));
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        for variable in &declaration.declarations {
            let value = self.or_default(NOTHING, variable.init.as_ref());
            self.bind(&variable.id, value);
            for method in ["@@dispose", "@@asyncDispose"].into_iter().filter(|_| declaration.kind.is_using()) {
                self.graph.invoke(value, method, Call { timing: Timing::Implicit, ..Call::default() });
            }
        }
    }

    fn visit_function(&mut self, function: &FunctionNode<'a>, _: ScopeFlags) {
        // In sloppy code, a function in a block is also a variable outside it.
        let scope = self.semantic.nodes().get_node(function.node_id()).scope_id();
        let scoping = self.semantic.scoping();
        let is_named_outside = |id: &BindingIdentifier<'a>| {
            super::narrowing::function_of(scope, scoping) == scoping.root_scope_id()
                || scoping.root_unresolved_references().contains_key(&id.name)
                || scoping.symbol_names().filter(|&name| id.name == name).count() > 1
        };
        if !scoping.scope_flags(scope).is_var() && function.id.as_ref().is_none_or(is_named_outside) {
            self.locate(function.span);
            self.show_mode();
        }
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
        self.graph.here().has_effects = true;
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
        if statement.r#await {
            // That is how a stream of the browser's is read.
            self.graph.load_word(iterable, "@@asyncIterator");
        }
        let items = if statement.r#await { self.wait_for(items) } else { items };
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
