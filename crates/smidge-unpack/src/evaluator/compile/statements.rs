//! Statements and loops.

use oxc::ast::ast::{
    Expression, ForStatementInit, ForStatementLeft, Statement, VariableDeclaration, VariableDeclarationKind,
    WithStatement,
};

use super::{Closure, Code, Compiled, Compiler, Flow, Target, as_statement, indirect_eval};
use crate::evaluator::machine::{Machine, Stop};
use crate::evaluator::value::{Contents, Value};

const UNKNOWN_STATEMENT: Stop = Stop::Unknown("has a statement that decoders lack");

fn in_turn(steps: Vec<Closure<Flow>>) -> Closure<Flow> {
    Box::new(move |machine| {
        steps.iter().map(|step| step(machine)).find(|flow| !matches!(flow, Flow::Next)).unwrap_or(Flow::Next)
    })
}

/// Runs one round of a loop. Gives how the whole loop ends, if it does.
#[inline(always)]
fn round(machine: &mut Machine, body: &Closure<Flow>, steps: usize) -> Option<Flow> {
    machine.has_looped = true;
    if !machine.spend(steps) {
        return Some(Flow::Next);
    }
    match body(machine) {
        Flow::Next | Flow::Continue => None,
        Flow::Break => Some(Flow::Next),
        leaving @ Flow::Return(_) => Some(leaving),
    }
}

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement<'_>]) -> Compiled<Closure<Flow>> {
        statements.iter().map(|statement| self.statement(statement)).collect::<Compiled<_>>().map(in_turn)
    }

    pub(super) fn statement(&mut self, statement: &Statement<'_>) -> Compiled<Closure<Flow>> {
        self.nested(|this| this.bare_statement(statement))
    }

    fn bare_statement(&mut self, statement: &Statement<'_>) -> Compiled<Closure<Flow>> {
        Ok(match statement {
            Statement::EmptyStatement(_) => Box::new(|_| Flow::Next),
            Statement::BreakStatement(jump) if jump.label.is_none() => Box::new(|_| Flow::Break),
            Statement::ContinueStatement(jump) if jump.label.is_none() => Box::new(|_| Flow::Continue),
            Statement::ExpressionStatement(it) => self.expression_statement(&it.expression)?,
            Statement::BlockStatement(block) => self.statements(&block.body)?,
            Statement::VariableDeclaration(declaration) => self.declaration(declaration)?,
            Statement::FunctionDeclaration(function) => {
                self.refuse_closure()?;
                let slot = self.declared(function.id.as_ref().ok_or(UNKNOWN_STATEMENT)?)?;
                let function = self.plain_function(function, true)?;
                Box::new(move |machine| {
                    machine.slots[slot] = function.value(machine);
                    Flow::Next
                })
            }
            Statement::ReturnStatement(it) => {
                let result = self.optional(it.argument.as_ref())?.unwrap_or(Code::constant(Value::Undefined));
                Box::new(move |machine| Flow::Return(result.value(machine)))
            }
            Statement::IfStatement(it) => {
                let (test, yes) = (self.expression(&it.test)?, self.statement(&it.consequent)?);
                let no = self.statements(it.alternate.as_slice())?;
                Box::new(move |machine| if test.truth(machine) { yes(machine) } else { no(machine) })
            }
            Statement::WhileStatement(it) => self.counted_loop(Some(&it.test), None, &it.body)?,
            Statement::ForStatement(it) => {
                let start = match &it.init {
                    Some(ForStatementInit::VariableDeclaration(declaration)) => self.declaration(declaration)?,
                    Some(start) => as_statement(self.expression(start.to_expression())?),
                    None => in_turn(Vec::new()),
                };
                in_turn(vec![start, self.counted_loop(it.test.as_ref(), it.update.as_ref(), &it.body)?])
            }
            Statement::ForOfStatement(it) if !it.r#await => {
                self.each(&it.left, &it.right, &it.body, Machine::spread)?
            }
            Statement::ForInStatement(it) => self.each(&it.left, &it.right, &it.body, indices)?,
            Statement::WithStatement(with) => self.with_statement(with)?,
            _ => return Err(UNKNOWN_STATEMENT),
        })
    }

    pub(super) fn expression_statement(&mut self, expression: &Expression<'_>) -> Compiled<Closure<Flow>> {
        if let Expression::SequenceExpression(sequence) = expression {
            return sequence
                .expressions
                .iter()
                .map(|it| self.expression_statement(it))
                .collect::<Compiled<_>>()
                .map(in_turn);
        }
        let Some(text) = indirect_eval(expression, self.scoping) else {
            return self.expression(expression).map(as_statement);
        };
        self.may_launch = true;
        let text = self.expression(text)?;
        Ok(Box::new(move |machine| {
            let text = text.value(machine);
            machine.evaluate(&text);
            Flow::Next
        }))
    }

    fn optional(&mut self, expression: Option<&Expression<'_>>) -> Compiled<Option<Code>> {
        expression.map(|expression| self.expression(expression)).transpose()
    }

    fn declaration(&mut self, declaration: &VariableDeclaration<'_>) -> Compiled<Closure<Flow>> {
        let is_var = declaration.kind == VariableDeclarationKind::Var;
        let mut parts = Vec::new();
        for declarator in &declaration.declarations {
            parts.push((self.binding(&declarator.id)?, self.optional(declarator.init.as_ref())?));
        }
        Ok(Box::new(move |machine| {
            for (target, start) in &parts {
                let value = match (target, start) {
                    (_, Some(start)) => start.value(machine),
                    (Target::Variable(slot), None) if is_var => Value::or_undefined(machine.slots.get(*slot)),
                    (_, None) => Value::Undefined,
                };
                target.store(machine, value);
            }
            Flow::Next
        }))
    }

    /// Also gives the steps of one round.
    fn repeated<T>(&mut self, compile: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<(T, usize)> {
        let before = self.nodes;
        self.repeats += 1;
        let compiled = compile(self)?;
        self.repeats -= 1;
        Ok((compiled, self.nodes - before))
    }

    fn counted_loop(
        &mut self,
        test: Option<&Expression<'_>>,
        update: Option<&Expression<'_>>,
        body: &Statement<'_>,
    ) -> Compiled<Closure<Flow>> {
        let ((test, update, body), steps) =
            self.repeated(|this| Ok((this.optional(test)?, this.optional(update)?, this.statement(body)?)))?;
        Ok(Box::new(move |machine| {
            while test.as_ref().is_none_or(|test| test.truth(machine)) {
                if let Some(end) = round(machine, &body, steps) {
                    return end;
                }
                update.iter().for_each(|update| update.run(machine));
            }
            Flow::Next
        }))
    }

    fn each(
        &mut self,
        variable: &ForStatementLeft<'_>,
        source: &Expression<'_>,
        body: &Statement<'_>,
        list: fn(&mut Machine, &Value, &mut Vec<Value>),
    ) -> Compiled<Closure<Flow>> {
        let source = self.expression(source)?;
        let ((target, body), steps) = self.repeated(|this| {
            let target = match variable {
                ForStatementLeft::VariableDeclaration(it) => {
                    this.binding(&it.declarations.first().ok_or(UNKNOWN_STATEMENT)?.id)?
                }
                target => this.target(target.to_assignment_target())?,
            };
            Ok((target, this.statement(body)?))
        })?;
        Ok(Box::new(move |machine| {
            let (source, mut items) = (source.value(machine), Vec::new());
            list(machine, &source, &mut items);
            let copy = |value: &Value| match value.contents() {
                Some(Contents::Array(items)) => items.borrow().clone(),
                _ => Vec::new(),
            };
            let before = copy(&source);
            let end = items.into_iter().find_map(|item| {
                target.store(machine, item);
                round(machine, &body, steps)
            });
            // The items were listed ahead, so the loop has not seen any change to them.
            let after = copy(&source);
            if before.len() != after.len() || before.iter().zip(&after).any(|(old, new)| !old.is_same(new)) {
                machine.refuse("changes an array while it goes through it");
            }
            end.unwrap_or(Flow::Next)
        }))
    }

    fn with_statement(&mut self, with: &WithStatement<'_>) -> Compiled<Closure<Flow>> {
        let (object, slot) = (self.expression(&with.object)?, self.machine.new_slot("with"));
        let around = self.with.replace(slot);
        let body = self.statement(&with.body)?;
        self.with = around;
        Ok(Box::new(move |machine| {
            machine.slots[slot] = object.value(machine);
            if !matches!(machine.slots[slot].contents(), Some(Contents::Array(_))) {
                machine.refuse("uses `with` on what is no array");
            }
            body(machine)
        }))
    }
}

/// The keys that `for in` goes through.
fn indices(machine: &mut Machine, value: &Value, keys: &mut Vec<Value>) {
    let length = match value.contents() {
        Some(Contents::Text(units)) => units.len(),
        Some(Contents::Array(items)) if !items.borrow().iter().any(|it| matches!(it, Value::Unset)) => {
            items.borrow().len()
        }
        _ => return drop(machine.refuse("lists the keys of an object")),
    };
    if machine.has_room(length.saturating_mul(128)) && machine.spend(16 * length) {
        keys.extend((0..length).map(|index| Value::text(machine.units(&Value::number(index as f64)))));
    }
}
