//! Arithmetic and comparisons.

use std::cmp::Ordering;

use oxc::ast::ast::{BinaryExpression, BinaryOperator, UnaryExpression, UnaryOperator};

use super::{Code, Compiled, Compiler};
use crate::evaluator::builtins::power;
use crate::evaluator::machine::{Machine, Stop};
use crate::evaluator::value::{Value, int32};

const UNKNOWN_OPERATOR: Stop = Stop::Unknown("uses an operator that decoders lack");

/// What is built around an operation on two numbers. It is generic so that each operation is inlined.
pub(super) trait Arithmetic {
    fn with(self, operation: impl Fn(f64, f64) -> f64 + 'static) -> Code;
}

pub(super) fn arithmetic(operator: BinaryOperator, operands: impl Arithmetic) -> Compiled<Code> {
    Ok(match operator {
        BinaryOperator::Addition => operands.with(|a, b| a + b),
        BinaryOperator::Subtraction => operands.with(|a, b| a - b),
        BinaryOperator::Multiplication => operands.with(|a, b| a * b),
        BinaryOperator::Division => operands.with(|a, b| a / b),
        BinaryOperator::Remainder => operands.with(remainder),
        BinaryOperator::Exponential => operands.with(power),
        BinaryOperator::BitwiseAnd => operands.with(|a, b| (int32(a) & int32(b)).into()),
        BinaryOperator::BitwiseOR => operands.with(|a, b| (int32(a) | int32(b)).into()),
        BinaryOperator::BitwiseXOR => operands.with(|a, b| (int32(a) ^ int32(b)).into()),
        BinaryOperator::ShiftLeft => operands.with(|a, b| int32(a).wrapping_shl(int32(b) as u32).into()),
        BinaryOperator::ShiftRight => operands.with(|a, b| int32(a).wrapping_shr(int32(b) as u32).into()),
        BinaryOperator::ShiftRightZeroFill => {
            operands.with(|a, b| (int32(a) as u32).wrapping_shr(int32(b) as u32).into())
        }
        _ => return Err(UNKNOWN_OPERATOR),
    })
}

/// Integers divide several times faster.
#[inline]
fn remainder(a: f64, b: f64) -> f64 {
    let (dividend, divisor) = (a as i64, b as i64);
    let are_whole = dividend as f64 == a && divisor as f64 == b && a < 9e18 && b < 9e18;
    if are_whole && dividend > 0 && divisor > 0 { (dividend % divisor) as f64 } else { a % b }
}

impl Arithmetic for (Code, Code) {
    fn with(self, operation: impl Fn(f64, f64) -> f64 + 'static) -> Code {
        match self {
            (Code::Number(a), Code::Number(b)) => Code::Number(operation(a, b)),
            (left, Code::Number(b)) => Code::numeric(move |machine| operation(left.number(machine), b)),
            (left, right) => Code::numeric(move |machine| operation(left.number(machine), right.number(machine))),
        }
    }
}

impl Compiler<'_> {
    pub(super) fn unary(&mut self, unary: &UnaryExpression<'_>) -> Compiled<Code> {
        let operand = self.expression(&unary.argument)?;
        Ok(match unary.operator {
            UnaryOperator::UnaryPlus => Code::numeric(move |machine| operand.number(machine)),
            UnaryOperator::UnaryNegation => Code::numeric(move |machine| -operand.number(machine)),
            UnaryOperator::BitwiseNot => Code::numeric(move |machine| (!int32(operand.number(machine))).into()),
            UnaryOperator::LogicalNot => Code::test(move |machine| !operand.truth(machine)),
            UnaryOperator::Void => Code::any(move |machine| {
                operand.run(machine);
                Value::Undefined
            }),
            UnaryOperator::Typeof | UnaryOperator::Delete => return Err(UNKNOWN_OPERATOR),
        })
    }

    pub(super) fn binary(&mut self, binary: &BinaryExpression<'_>) -> Compiled<Code> {
        let (left, right) = (self.expression(&binary.left)?, self.expression(&binary.right)?);
        let equality = |left: Code, right: Code, is_loose: bool, expected: bool| {
            Code::test(move |machine| {
                let (a, b) = (left.value(machine), right.value(machine));
                expected == if is_loose { are_loosely_equal(machine, &a, &b) } else { a.is_same(&b) }
            })
        };
        Ok(match binary.operator {
            BinaryOperator::Addition if !(left.is_arithmetic() && right.is_arithmetic()) => Code::any(move |machine| {
                let (a, b) = (left.value(machine), right.value(machine));
                machine.add(&a, &b)
            }),
            BinaryOperator::LessThan => comparison(left, right, Ordering::is_lt),
            BinaryOperator::LessEqualThan => comparison(left, right, Ordering::is_le),
            BinaryOperator::GreaterThan => comparison(left, right, Ordering::is_gt),
            BinaryOperator::GreaterEqualThan => comparison(left, right, Ordering::is_ge),
            BinaryOperator::Equality => equality(left, right, true, true),
            BinaryOperator::Inequality => equality(left, right, true, false),
            BinaryOperator::StrictEquality => equality(left, right, false, true),
            BinaryOperator::StrictInequality => equality(left, right, false, false),
            operator => arithmetic(operator, (left, right))?,
        })
    }
}

fn comparison(left: Code, right: Code, holds: impl Fn(Ordering) -> bool + 'static) -> Code {
    if left.is_arithmetic() || right.is_arithmetic() {
        return Code::test(move |machine| left.number(machine).partial_cmp(&right.number(machine)).is_some_and(&holds));
    }
    Code::test(move |machine| match (left.value(machine), right.value(machine)) {
        (a @ Value::Heap(_), b @ Value::Heap(_)) => holds(machine.units(&a).cmp(&machine.units(&b))),
        (a, b) => machine.number(&a).partial_cmp(&machine.number(&b)).is_some_and(&holds),
    })
}

fn are_loosely_equal(machine: &mut Machine, a: &Value, b: &Value) -> bool {
    match (a, b) {
        _ if a.is_nullish() || b.is_nullish() => a.is_nullish() && b.is_nullish(),
        (Value::Heap(_), Value::Heap(_)) if a.as_text().or(b.as_text()).is_none() => a.is_same(b),
        (Value::Heap(_), Value::Heap(_)) => machine.units(a) == machine.units(b),
        _ => machine.number(a) == machine.number(b),
    }
}
