//! Everything that stores a value.

use std::rc::Rc;

use oxc::ast::ast::{
    AssignmentExpression, AssignmentOperator, AssignmentTarget, AssignmentTargetProperty, BindingPattern,
    SimpleAssignmentTarget, UpdateExpression, UpdateOperator,
};

use super::expressions::decides;
use super::operators::{Arithmetic, arithmetic};
use super::{Code, Compiled, Compiler, Target};
use crate::evaluator::machine::{Machine, Slot, Stop};
use crate::evaluator::value::{Contents, Value, units_of};

const UNKNOWN_TARGET: Stop = Stop::Unknown("destructures in a way that decoders do not");

impl Target {
    #[inline(always)]
    pub fn store(&self, machine: &mut Machine, value: Value) {
        match self {
            Self::Variable(slot) => machine.slots[*slot] = value,
            _ => self.store_parts(machine, &value),
        }
    }

    fn store_parts(&self, machine: &mut Machine, value: &Value) {
        match self {
            Self::Pattern(parts) => {
                for (key, target, default) in parts {
                    // A string is destructured by whole characters, and not by index.
                    if key.as_number().is_some() && !matches!(value.contents(), Some(Contents::Array(_))) {
                        machine.refuse("destructures what is no array");
                    }
                    let part = match (machine.get(value, key), default) {
                        (Value::Undefined, Some(default)) => default.value(machine),
                        (part, _) => part,
                    };
                    target.store(machine, part);
                }
            }
            Self::Member(object, key) => {
                let (object, key) = (object.value(machine), key.value(machine));
                machine.set(&object, &key, value);
            }
            Self::Variable(slot) => machine.slots[*slot] = value.clone(),
        }
    }

    /// Replaces the value by what `change` makes of it, unless that is `Err`. Gives either.
    #[inline(always)]
    fn modify(&self, machine: &mut Machine, change: impl Fn(&mut Machine, Value) -> Result<Value, Value>) -> Value {
        let changed = match self {
            Self::Variable(slot) => {
                let old = machine.read(*slot);
                change(machine, old).inspect(|new| machine.slots[*slot] = new.clone())
            }
            Self::Member(object, key) => {
                let (object, key) = (object.value(machine), key.value(machine));
                let old = machine.get(&object, &key);
                change(machine, old).inspect(|new| machine.set(&object, &key, new))
            }
            Self::Pattern(_) => Ok(machine.refuse("changes a pattern")),
        };
        changed.unwrap_or_else(|kept| kept)
    }
}

impl Arithmetic for (Target, Code) {
    fn with(self, operation: impl Fn(f64, f64) -> f64 + 'static) -> Code {
        match self {
            (Target::Variable(slot), right) => {
                let old = Code::Variable(slot);
                Code::numeric(move |machine| {
                    let number = operation(old.number(machine), right.number(machine));
                    machine.slots[slot] = Value::number(number);
                    number
                })
            }
            (target, right) => Code::numeric(move |machine| {
                let new = target.modify(machine, |machine, old| {
                    Ok(Value::number(operation(machine.number(&old), right.number(machine))))
                });
                machine.number(&new)
            }),
        }
    }
}

/// `text += more`. It grows in place where it can, or a decoder would copy all its text for each character.
fn append(machine: &mut Machine, slot: Slot, old: Value, more: &Value) -> Value {
    let Value::Heap(mut counted) = old else { return machine.add(&old, more) };
    machine.slots[slot] = Value::Undefined;
    if let Some(Contents::Text(units)) = Rc::get_mut(&mut counted).map(|only| &mut only.contents) {
        machine.append(units, more);
        counted.recount();
        return Value::Heap(counted);
    }
    machine.add(&Value::Heap(counted), more)
}

impl Compiler<'_> {
    pub(super) fn assignment(&mut self, assignment: &AssignmentExpression<'_>) -> Compiled<Code> {
        let (target, right) = (self.target(&assignment.left)?, self.expression(&assignment.right)?);
        if let Some(operator) = assignment.operator.to_logical_operator() {
            return Ok(Code::any(move |machine| {
                target.modify(
                    machine,
                    |machine, old| {
                        if decides(operator, &old) { Err(old) } else { Ok(right.value(machine)) }
                    },
                )
            }));
        }
        Ok(match (assignment.operator, target) {
            (AssignmentOperator::Assign, Target::Variable(slot)) if right.is_number() => {
                Code::numeric(move |machine| {
                    let number = right.number(machine);
                    machine.slots[slot] = Value::number(number);
                    number
                })
            }
            (AssignmentOperator::Assign, Target::Member(object, key)) => Code::any(move |machine| {
                let (object, key, value) = (object.value(machine), key.value(machine), right.value(machine));
                machine.set(&object, &key, &value);
                value
            }),
            (AssignmentOperator::Assign, target) => Code::any(move |machine| {
                let value = right.value(machine);
                target.store(machine, value.clone());
                value
            }),
            (AssignmentOperator::Addition, Target::Variable(slot)) => Code::any(move |machine| {
                let (old, more) = (machine.read(slot), right.value(machine));
                let sum = append(machine, slot, old, &more);
                machine.slots[slot] = sum.clone();
                sum
            }),
            (AssignmentOperator::Addition, target) => Code::any(move |machine| {
                target.modify(machine, |machine, old| {
                    let more = right.value(machine);
                    Ok(machine.add(&old, &more))
                })
            }),
            (operator, target) => arithmetic(operator.to_binary_operator().ok_or(UNKNOWN_TARGET)?, (target, right))?,
        })
    }

    pub(super) fn update(&mut self, update: &UpdateExpression<'_>) -> Compiled<Code> {
        let step = if update.operator == UpdateOperator::Increment { 1.0 } else { -1.0 };
        let (target, is_prefix) = (self.simple_target(&update.argument)?, update.prefix);
        Ok(Code::numeric(move |machine| {
            let before = std::cell::Cell::new(0.0);
            target.modify(machine, |machine, old| {
                before.set(machine.number(&old));
                Ok(Value::number(before.get() + step))
            });
            if is_prefix { before.get() + step } else { before.get() }
        }))
    }

    fn simple_target(&mut self, target: &SimpleAssignmentTarget<'_>) -> Compiled<Target> {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(name) = target {
            return self.variable(name).map(Target::Variable);
        }
        let (object, key) = self.member(target.as_member_expression().ok_or(UNKNOWN_TARGET)?)?;
        Ok(Target::Member(object, key))
    }

    pub(super) fn target(&mut self, target: &AssignmentTarget<'_>) -> Compiled<Target> {
        let AssignmentTarget::ObjectAssignmentTarget(pattern) = target else {
            return self.simple_target(target.as_simple_assignment_target().ok_or(UNKNOWN_TARGET)?);
        };
        let parts = pattern.properties.iter().map(|property| match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) if it.init.is_none() => {
                Ok((Value::text(units_of(&it.binding.name)), Target::Variable(self.variable(&it.binding)?), None))
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                let target = it.binding.as_simple_assignment_target().ok_or(UNKNOWN_TARGET)?;
                Ok((Self::static_key(&it.name)?, self.simple_target(target)?, None))
            }
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(_) => Err(UNKNOWN_TARGET),
        });
        if pattern.rest.is_some() { Err(UNKNOWN_TARGET) } else { parts.collect::<Compiled<_>>().map(Target::Pattern) }
    }

    pub(super) fn binding(&mut self, pattern: &BindingPattern<'_>) -> Compiled<Target> {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.declared(name).map(Target::Variable),
            BindingPattern::ArrayPattern(array) if array.rest.is_none() => self.nested(|this| {
                let elements = array.elements.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
                let parts = elements.map(|(index, element)| {
                    let (target, default) = match element {
                        BindingPattern::AssignmentPattern(it) => (&it.left, Some(this.expression(&it.right)?)),
                        plain => (plain, None),
                    };
                    Ok((Value::number(index as f64), this.binding(target)?, default))
                });
                parts.collect::<Compiled<_>>().map(Target::Pattern)
            }),
            _ => Err(UNKNOWN_TARGET),
        }
    }
}
