//! Evaluates the expressions that TypeScript allows in a `const enum`.

use oxc::ast::ast::Expression;
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};

use crate::syntax::{quoted, string_value};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Constant {
    Number(f64),
    Text(String),
}

impl Constant {
    pub fn to_code(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => quoted(text),
        }
    }

    /// `lookup` gives the values of names and members.
    pub fn of<'a>(expression: &Expression<'a>, lookup: &impl Fn(&Expression<'a>) -> Option<Self>) -> Option<Self> {
        let number = match expression {
            Expression::NumericLiteral(number) => number.value,
            Expression::StringLiteral(string) if string.lone_surrogates => return None,
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => {
                return string_value(expression).map(|text| Self::Text(text.to_owned()));
            }
            Expression::UnaryExpression(unary) => match (unary.operator, Self::of(&unary.argument, lookup)?) {
                (UnaryOperator::UnaryPlus, Self::Number(number)) => number,
                (UnaryOperator::UnaryNegation, Self::Number(number)) => -number,
                (UnaryOperator::BitwiseNot, Self::Number(number)) => f64::from(!to_int32(number)),
                _ => return None,
            },
            Expression::BinaryExpression(binary) => {
                match (Self::of(&binary.left, lookup)?, Self::of(&binary.right, lookup)?) {
                    (Self::Number(left), Self::Number(right)) => arithmetic(left, binary.operator, right)?,
                    (Self::Text(left), Self::Text(right)) if binary.operator == BinaryOperator::Addition => {
                        return (left.len() + right.len() < 1 << 16).then(|| Self::Text(left + &right));
                    }
                    _ => return None,
                }
            }
            _ => return lookup(expression),
        };
        number.is_finite().then_some(Self::Number(number))
    }
}

fn arithmetic(left: f64, operator: BinaryOperator, right: f64) -> Option<f64> {
    let (bits, other_bits) = (to_int32(left), to_int32(right));
    Some(match operator {
        BinaryOperator::Addition => left + right,
        BinaryOperator::Subtraction => left - right,
        BinaryOperator::Multiplication => left * right,
        BinaryOperator::Division => left / right,
        BinaryOperator::Remainder => left % right,
        BinaryOperator::Exponential => left.powf(right),
        BinaryOperator::BitwiseAnd => f64::from(bits & other_bits),
        BinaryOperator::BitwiseOR => f64::from(bits | other_bits),
        BinaryOperator::BitwiseXOR => f64::from(bits ^ other_bits),
        BinaryOperator::ShiftLeft => f64::from(bits.wrapping_shl(other_bits as u32)),
        BinaryOperator::ShiftRight => f64::from(bits.wrapping_shr(other_bits as u32)),
        BinaryOperator::ShiftRightZeroFill => f64::from((bits as u32).wrapping_shr(other_bits as u32)),
        _ => return None,
    })
}

fn to_int32(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}
