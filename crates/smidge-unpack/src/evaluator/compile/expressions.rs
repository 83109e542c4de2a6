//! Literals, variables, members and the operators that choose or chain.

use std::cell::RefCell;

use oxc::ast::ast::{
    ArrayExpressionElement, ConditionalExpression, Expression, LogicalExpression, LogicalOperator, MemberExpression,
    ObjectExpression, ObjectPropertyKind, PropertyKey, PropertyKind, TemplateLiteral,
};

use super::{Code, Compiled, Compiler};
use crate::evaluator::machine::{Machine, Stop, element};
use crate::evaluator::value::{Contents, Pattern, Value, units_of};

/// The items of an array literal, or a call's arguments, each with whether it is spread.
pub(super) struct Items(pub Vec<(Code, bool)>);

impl Items {
    #[inline]
    pub fn values(&self, machine: &mut Machine) -> Vec<Value> {
        let mut values = Vec::with_capacity(self.0.len().max(4));
        for (code, is_spread) in &self.0 {
            let value = code.value(machine);
            if *is_spread { machine.spread(&value, &mut values) } else { values.push(value) }
        }
        values
    }
}

impl Compiler<'_> {
    pub(super) fn expression(&mut self, expression: &Expression<'_>) -> Compiled<Code> {
        self.nested(|this| this.bare_expression(expression.without_parentheses()))
    }

    fn bare_expression(&mut self, expression: &Expression<'_>) -> Compiled<Code> {
        Ok(match expression {
            Expression::NumericLiteral(number) => Code::Number(number.value),
            Expression::BooleanLiteral(truth) => Code::constant(Value::boolean(truth.value)),
            Expression::NullLiteral(_) => Code::constant(Value::Null),
            Expression::StringLiteral(text) => Code::constant(self.literal(&text.value, text.lone_surrogates)),
            Expression::TemplateLiteral(template) => self.template(template)?,
            Expression::RegExpLiteral(literal) => {
                let pattern = Pattern::new(&literal.regex.pattern.text).filter(|_| literal.regex.flags.is_empty());
                let pattern = pattern.ok_or(Stop::Unknown("matches more than one character at a time"))?;
                Code::constant(Value::new(Contents::Pattern(pattern)))
            }
            Expression::Identifier(name) => match (name.name.as_str(), self.symbol_of(name)) {
                ("undefined", None) => Code::constant(Value::Undefined),
                ("NaN", None) => Code::Number(f64::NAN),
                ("Infinity", None) => Code::Number(f64::INFINITY),
                _ => Code::Variable(self.variable(name)?),
            },
            Expression::ArrayExpression(array) => {
                let items = array.elements.iter().map(|element| match element {
                    ArrayExpressionElement::SpreadElement(spread) => Ok((self.expression(&spread.argument)?, true)),
                    ArrayExpressionElement::Elision(_) => Ok((Code::constant(Value::Unset), false)),
                    item => Ok((self.expression(item.to_expression())?, false)),
                });
                let items = Items(items.collect::<Compiled<_>>()?);
                Code::any(move |machine| Value::array(items.values(machine)))
            }
            Expression::ObjectExpression(object) => self.object(object)?,
            Expression::SequenceExpression(sequence) => self.sequence(&sequence.expressions)?,
            Expression::ConditionalExpression(choice) => self.conditional(choice)?,
            Expression::LogicalExpression(logical) => self.logical(logical)?,
            Expression::UnaryExpression(unary) => self.unary(unary)?,
            Expression::BinaryExpression(binary) => self.binary(binary)?,
            Expression::AssignmentExpression(assignment) => self.assignment(assignment)?,
            Expression::UpdateExpression(update) => self.update(update)?,
            Expression::CallExpression(call) if !call.optional => self.call(&call.callee, &call.arguments)?,
            Expression::NewExpression(new) => self.construction(&new.callee, &new.arguments)?,
            Expression::TaggedTemplateExpression(tagged) => self.tagged(tagged)?,
            Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => {
                self.refuse_closure()?;
                self.function_literal(expression, true)?
            }
            other => {
                let member = other.as_member_expression().ok_or(Stop::Unknown("has syntax that decoders lack"))?;
                let (object, key) = self.member(member)?;
                read(object, key)
            }
        })
    }

    /// The object and the key.
    pub(super) fn member(&mut self, member: &MemberExpression<'_>) -> Compiled<(Code, Code)> {
        let object = self.expression(member.object())?;
        match member {
            MemberExpression::ComputedMemberExpression(it) => Ok((object, self.expression(&it.expression)?)),
            MemberExpression::StaticMemberExpression(it) => {
                Ok((object, Code::constant(Value::text(units_of(&it.property.name)))))
            }
            MemberExpression::PrivateFieldExpression(_) => Err(Stop::Unknown("uses a private field")),
        }
    }

    pub(super) fn literal(&mut self, text: &str, has_lone_surrogates: bool) -> Value {
        self.longest_literal = self.longest_literal.max(text.len());
        if !has_lone_surrogates {
            return Value::text(units_of(text));
        }
        // oxc writes such a unit as U+FFFD and four hex digits.
        let mut parts = text.split(char::REPLACEMENT_CHARACTER);
        let mut units = units_of(parts.next().unwrap_or_default());
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(4)) {
            units.extend(u16::from_str_radix(digits, 16).into_iter().chain(rest.encode_utf16()));
        }
        Value::text(units)
    }

    fn template(&mut self, template: &TemplateLiteral<'_>) -> Compiled<Code> {
        let mut parts = Vec::new();
        for (position, quasi) in template.quasis.iter().enumerate() {
            let text = quasi.value.cooked.ok_or(Stop::Unknown("has a bad escape"))?;
            parts.push(Code::constant(self.literal(&text, quasi.lone_surrogates)));
            parts.extend(template.expressions.get(position).map(|gap| self.expression(gap)).transpose()?);
        }
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        Ok(Code::any(move |machine| {
            let mut units = Vec::new();
            for part in &parts {
                let value = part.value(machine);
                machine.append(&mut units, &value);
            }
            Value::text(units)
        }))
    }

    pub(super) fn static_key(key: &PropertyKey<'_>) -> Compiled<Value> {
        Ok(Value::text(units_of(&key.static_name().ok_or(Stop::Unknown("computes the name of a property"))?)))
    }

    fn object(&mut self, object: &ObjectExpression<'_>) -> Compiled<Code> {
        let properties = object.properties.iter().map(|property| match property {
            ObjectPropertyKind::ObjectProperty(it) if it.kind == PropertyKind::Init => {
                Ok((self.machine.key(&Self::static_key(&it.key)?), self.expression(&it.value)?))
            }
            _ => Err(Stop::Unknown("has an accessor, or spreads an object")),
        });
        let properties: Vec<_> = properties.collect::<Compiled<_>>()?;
        Ok(Code::any(move |machine| {
            let values = properties.iter().map(|(key, code)| (key.clone(), code.value(machine)));
            Value::new(Contents::Object(RefCell::new(values.collect())))
        }))
    }

    fn sequence(&mut self, expressions: &[Expression<'_>]) -> Compiled<Code> {
        let mut first: Vec<Code> = expressions.iter().map(|it| self.expression(it)).collect::<Compiled<_>>()?;
        let last = first.pop().unwrap_or(Code::Number(0.0));
        let start = move |machine: &mut Machine| first.iter().for_each(|code| code.run(machine));
        Ok(if last.is_number() {
            Code::numeric(move |machine| {
                start(machine);
                last.number(machine)
            })
        } else {
            Code::any(move |machine| {
                start(machine);
                last.value(machine)
            })
        })
    }

    fn conditional(&mut self, choice: &ConditionalExpression<'_>) -> Compiled<Code> {
        let test = self.expression(&choice.test)?;
        let (yes, no) = (self.expression(&choice.consequent)?, self.expression(&choice.alternate)?);
        Ok(if yes.is_number() && no.is_number() {
            Code::numeric(move |machine| if test.truth(machine) { &yes } else { &no }.number(machine))
        } else {
            Code::any(move |machine| if test.truth(machine) { &yes } else { &no }.value(machine))
        })
    }

    fn logical(&mut self, logical: &LogicalExpression<'_>) -> Compiled<Code> {
        let (left, right) = (self.expression(&logical.left)?, self.expression(&logical.right)?);
        let operator = logical.operator;
        Ok(Code::any(move |machine| {
            let value = left.value(machine);
            if decides(operator, &value) { value } else { right.value(machine) }
        }))
    }
}

/// `object[key]`
fn read(object: Code, key: Code) -> Code {
    let general = |machine: &mut Machine, object: &Code, key: &Code| {
        let (object, key) = (object.value(machine), key.value(machine));
        machine.get(&object, &key)
    };
    match (&object, &key) {
        (&Code::Variable(array), &Code::Variable(index)) => Code::any(move |machine| {
            element(&machine.slots[array], &machine.slots[index]).unwrap_or_else(|| general(machine, &object, &key))
        }),
        _ => Code::any(move |machine| general(machine, &object, &key)),
    }
}

/// Whether the right side is left out after this value on the left.
#[inline(always)]
pub(super) fn decides(operator: LogicalOperator, left: &Value) -> bool {
    match operator {
        LogicalOperator::Or => left.is_truthy(),
        LogicalOperator::And => !left.is_truthy(),
        LogicalOperator::Coalesce => !left.is_nullish(),
    }
}
