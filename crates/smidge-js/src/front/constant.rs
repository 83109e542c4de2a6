//! Evaluates the expressions that TypeScript allows in a `const enum`.

use oxc::ast::ast::Expression;
use oxc::syntax::number::ToJsString;
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};

use crate::syntax::quoted;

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

    fn joined(&self, other: &Self) -> Option<Self> {
        let [left, right] = [self, other].map(|it| match it {
            Self::Number(number) => number.to_js_string(),
            Self::Text(text) => text.clone(),
        });
        (left.len() + right.len() < 1 << 16).then(|| Self::Text(left + &right))
    }

    /// `lookup` gives the values of names and members.
    pub fn of<'a>(expression: &Expression<'a>, lookup: &impl Fn(&Expression<'a>) -> Option<Self>) -> Option<Self> {
        let number = match expression {
            Expression::NumericLiteral(number) => number.value,
            Expression::StringLiteral(string) if string.lone_surrogates => return None,
            Expression::StringLiteral(string) => return Some(Self::Text(string.value.to_string())),
            Expression::TemplateLiteral(template) => {
                let mut pieces = template.quasis.iter().map(|it| it.value.cooked.filter(|_| !it.lone_surrogates));
                let first = Self::Text(pieces.next()??.to_string());
                return template.expressions.iter().zip(pieces).try_fold(first, |text, (hole, after)| {
                    text.joined(&Self::of(hole, lookup)?)?.joined(&Self::Text(after?.to_string()))
                });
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
                    (left, right) if binary.operator == BinaryOperator::Addition => return left.joined(&right),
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
