//! Shorter expressions with the same value. Arithmetic is exact in 16.16.

use super::Context;
use crate::lua::analysis::Facts;
use crate::lua::analysis::values::*;
use crate::lua::nodes::*;
use crate::lua::number;
use crate::lua::walk::each_statement_mut;

/// To negate every part of a chain takes time by the cube of its length.
const LONGEST_NEGATED: usize = 80;

pub fn fold(chunk: &mut Chunk, context: &Context) {
    each_statement_mut(&mut chunk.body, &mut |statement| {
        let is_test = matches!(statement.kind, S::If(..) | S::While(..) | S::Repeat(..));
        statement.evaluated_mut().into_iter().for_each(|it| simplify(it, is_test, &context.facts));
    });
}

/// `is_test` if it only matters whether the value is true.
pub fn simplify(expression: &mut Expression, is_test: bool, facts: &Facts) {
    let tested = match expression.kind {
        E::Unary(Unary::Not, _) => [true; 2],
        E::Binary(Binary::And | Binary::Or, ..) => [is_test; 2],
        _ => [false; 2],
    };
    // What is false on the left of `a and b or c` goes no further.
    let is_choice =
        matches!(&expression.kind, E::Binary(Binary::Or, left, _) if matches!(left.kind, E::Binary(Binary::And, ..)));
    for (index, operand) in expression.operands_mut().into_iter().enumerate() {
        simplify(operand, tested[index.min(1)], facts);
        if let E::Binary(Binary::And, condition, _) = &mut operand.kind
            && is_choice
            && index == 0
            && !is_test
        {
            simplify(condition, true, facts);
        }
    }
    while let Some(shorter) = alternative(expression, is_test, facts)
        .filter(|it| (it.cost() < expression.cost() || it.is_constant()) && (is_test || !facts.may_race(it)))
    {
        *expression = shorter.closed();
    }
    if let E::First(inside) = &mut expression.kind
        && facts.gives_one(inside)
    {
        *expression = inside.take();
    }
}

/// Whether it is true, if that is known and nothing else comes of evaluating it.
pub fn truth(expression: &Expression) -> Option<bool> {
    match expression.kind {
        E::Nil | E::Boolean(false) => Some(false),
        E::Boolean(true) | E::Number(_) | E::String(_) => Some(true),
        _ => None,
    }
}

/// The shortest test for the opposite.
pub fn negated(test: &Expression, facts: &Facts) -> Expression {
    use Binary::*;
    let other = match &test.kind {
        E::Unary(Unary::Not, operand) => Some((**operand).clone()),
        E::Binary(And, left, right) => Some(binary(Or, negated(left, facts), negated(right, facts))),
        E::Binary(Or, left, right) => Some(binary(And, negated(left, facts), negated(right, facts))),
        E::Binary(operator, left, right) if facts.is_plain(test) => {
            let pairs = [(Equal, Unequal), (Less, GreaterOrEqual), (Greater, LessOrEqual)];
            let opposite = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(it, _)| it == operator);
            opposite.map(|(_, opposite)| E::Binary(opposite, left.clone(), right.clone()).at(test.at))
        }
        _ => None,
    };
    let plain = unary(Unary::Not, test.clone());
    other.filter(|it| it.cost() <= plain.cost()).unwrap_or(plain)
}

fn alternative(expression: &Expression, is_test: bool, facts: &Facts) -> Option<Expression> {
    let at = expression.at;
    let constant = match &expression.kind {
        // The glyphs of the buttons.
        E::Global(name) if let [glyph] = **name => {
            let is_untouched = facts.uses.get(&expression.variable()?).writes == 0 && facts.flow.open_globals.is_none();
            let button = b"\x8b\x91\x94\x83\x8e\x97".iter().position(|&it| it == glyph)?;
            (is_untouched && !facts.flow.exposed.contains(name)).then_some(E::Number(button as i32 * ONE))?
        }
        E::Unary(operator, operand) => match (operator, &operand.kind) {
            (Unary::Not, _) if let Some(truth) = truth(operand) => E::Boolean(!truth),
            (Unary::Not, _) => return Some(negated(operand, facts)).filter(|it| is_test || facts.is_only(it, BOOLEAN)),
            (Unary::Negate, E::Number(value)) => E::Number(value.wrapping_neg()),
            (Unary::Invert, E::Number(value)) => E::Number(!value),
            (Unary::Length, E::String(string)) => E::Number(i32::from(i16::try_from(string.len()).ok()?) * ONE),
            (Unary::Negate, _) => return sum(expression, facts),
            _ => return None,
        },
        E::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
            return logic(*operator, left, right, is_test, facts);
        }
        E::Binary(operator, left, right) if let Some(value) = computed(*operator, left, right) => match value {
            // As a key it would name a field, and the flow does not know that computed keys reach that.
            E::String(name) if is_word(&name) && facts.flow.has_open_tables && !facts.flow.computed.contains(&name) => {
                return None;
            }
            _ => value,
        },
        E::Binary(operator, left, right) if facts.is_plain(expression) => {
            return match operator {
                Binary::Equal | Binary::Unequal => equality(*operator, left, right, is_test, facts),
                Binary::Add | Binary::Subtract => sum(expression, facts),
                Binary::Concat => joined(left, right, facts),
                _ => product(*operator, left, right, facts),
            };
        }
        E::Call(..) | E::First(_) => return builtin(expression, facts),
        _ => return None,
    };
    Some(constant.at(at))
}

fn computed(operator: Binary, left: &Expression, right: &Expression) -> Option<E> {
    use Binary::*;
    if matches!(operator, Equal | Unequal) {
        return (left.is_constant() && right.is_constant()).then(|| E::Boolean((left == right) == (operator == Equal)));
    }
    if operator == Concat {
        return Some(E::String([printed(left)?, printed(right)?].concat().into()));
    }
    let (a, b) = (left.number()?, right.number()?);
    Some(match operator {
        Less => E::Boolean(a < b),
        Greater => E::Boolean(a > b),
        LessOrEqual => E::Boolean(a <= b),
        GreaterOrEqual => E::Boolean(a >= b),
        // How PICO-8 rounds other powers, and what it does past the ends of a range, is not known well enough.
        Power => E::Number(
            i16::try_from(a / ONE)
                .ok()
                .filter(|_| (a | b) % ONE == 0)?
                .checked_pow(u32::try_from(b / ONE).ok()?)
                .map(|it| i32::from(it) * ONE)?,
        ),
        Divide | FloorDivide | Modulo
            if b <= 0 || a == i32::MIN || (i64::from(a).abs() << 16) / i64::from(b) >= i64::from(i32::MAX) =>
        {
            return None;
        }
        Multiply if i32::try_from((i64::from(a) * i64::from(b)) >> 16).is_err() => return None,
        ShiftLeft | ShiftRight | LogicalShiftRight | RotateLeft | RotateRight
            if b % ONE != 0 || !(0..32 * ONE).contains(&b) =>
        {
            return None;
        }
        _ => E::Number(number::binary(operator, a, b)?),
    })
}

/// What a constant adds to a string.
fn printed(constant: &Expression) -> Option<Vec<u8>> {
    match &constant.kind {
        E::String(string) => Some(string.to_vec()),
        E::Number(value) if value % ONE == 0 => Some((value / ONE).to_string().into_bytes()),
        _ => None,
    }
}

fn joined(left: &Expression, right: &Expression, facts: &Facts) -> Option<Expression> {
    match (&left.kind, &right.kind) {
        (_, E::Binary(Binary::Concat, middle, rest)) if facts.is_plain(right) => {
            Some(binary(Binary::Concat, computed(Binary::Concat, left, middle)?.at(left.at), (**rest).clone()))
        }
        _ => None,
    }
}

fn logic(operator: Binary, left: &Expression, right: &Expression, is_test: bool, facts: &Facts) -> Option<Expression> {
    // `a or b` is `a` when that is true.
    let decides = operator == Binary::Or;
    let is_exact = is_test || facts.is_only(left, BOOLEAN);
    let (deciding, yielding) = if decides { (!FALSY, FALSY) } else { (FALSY, !FALSY) };
    Some(match (&left.kind, &right.kind) {
        _ if facts.is_only(left, deciding) => left.clone(),
        _ if facts.is_only(left, yielding) && facts.is_pure(left) => right.clone(),
        (_, E::Boolean(truth)) if *truth != decides && is_exact => left.clone(),
        (_, E::Boolean(truth)) if *truth == decides && is_exact && facts.is_pure(left) => right.clone(),
        (_, E::Nil) if decides && (is_test || facts.is_only(left, !FALSE)) => left.clone(),
        (E::Binary(Binary::And, test, yes), E::Boolean(true))
            if decides && truth(yes) == Some(false) && facts.is_pure(test) =>
        {
            right.clone()
        }
        (E::Binary(Binary::And, test, yes), E::Boolean(false)) if decides && yes.kind == E::Boolean(true) => {
            unary(Unary::Not, negated(test, facts))
        }
        (E::Binary(Binary::And, test, yes), _) if decides && test == yes && facts.is_pure(test) => {
            binary(operator, (**test).clone(), right.clone())
        }
        (_, E::Binary(inner, middle, last)) if *inner == operator => {
            binary(operator, binary(operator, left.clone(), (**middle).clone()), (**last).clone())
        }
        (E::Binary(Binary::And, test, yes), _)
            if decides && [yes, right].iter().all(|it| facts.is_only(it, !FALSY)) =>
        {
            binary(Binary::Or, binary(Binary::And, negated(test, facts), right.clone()), (**yes).clone())
        }
        _ if is_test && left.cost() + right.cost() < LONGEST_NEGATED => {
            unary(Unary::Not, negated(&binary(operator, left.clone(), right.clone()), facts))
        }
        _ => return None,
    })
}

fn equality(
    operator: Binary,
    left: &Expression,
    right: &Expression,
    is_test: bool,
    facts: &Facts,
) -> Option<Expression> {
    let (value, constant) = if left.is_constant() { (right, left) } else { (left, right) };
    let (others, is_true) = match constant.kind {
        E::Nil => (FALSE, false),
        E::Boolean(false) => (NIL, false),
        E::Boolean(true) => (!(BOOLEAN | NIL), true),
        _ => return None,
    };
    let same = if is_true == (operator == Binary::Equal) { value.clone() } else { unary(Unary::Not, value.clone()) };
    (facts.is_only(value, !others) && (is_test || facts.is_only(&same, BOOLEAN))).then_some(same)
}

/// The terms of a sum in their order, each with whether it is subtracted.
pub fn terms<'e>(sum: &'e Expression, is_minus: bool, found: &mut Vec<(bool, &'e Expression)>, facts: &Facts) {
    match &sum.kind {
        E::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) if facts.is_plain(sum) => {
            terms(left, is_minus, found, facts);
            terms(right, is_minus != (*operator == Binary::Subtract), found, facts);
        }
        E::Unary(Unary::Negate, operand) if facts.is_plain(sum) => terms(operand, !is_minus, found, facts),
        _ => found.push((is_minus, sum)),
    }
}

/// Sums wrap, so their terms may be grouped in any way. `None` if the result might be a string.
pub fn summed(terms: &[(bool, &Expression)], facts: &Facts) -> Option<Expression> {
    let at = terms.first().filter(|_| terms.len() <= 64)?.1.at;
    let signed =
        |&(is_minus, term): &(bool, &Expression)| term.number().map(|it| if is_minus { it.wrapping_neg() } else { it });
    let constant = terms.iter().filter_map(signed).fold(0, i32::wrapping_add);
    let mut rest: Vec<(bool, Expression)> =
        terms.iter().filter(|it| it.1.number().is_none()).map(|&(sign, it)| (sign, it.clone())).collect();
    if rest.iter().any(|(_, term)| facts.is_racy(term)) {
        return None;
    }
    let is_free = |place: &usize| {
        let (before, moved) = (rest[..*place].iter().map(|it| &it.1), facts.effects.expression(&rest[*place].1));
        !facts.effects.list(before).conflicts(&moved)
    };
    match rest.iter().position(|(is_minus, _)| !is_minus).filter(is_free) {
        Some(place) => rest[..=place].rotate_right(1),
        None if constant != 0 || rest.is_empty() => rest.insert(0, (false, E::Number(constant).at(at))),
        None => rest[0] = (false, unary(Unary::Negate, rest[0].1.take())),
    }
    if constant != 0 && rest[0].1.number().is_none() {
        rest.push((constant < 0, E::Number(constant.wrapping_abs()).at(at)));
    }
    if matches!(&rest[..], [(_, early), (_, later), ..] if facts.would_race(early, later)) {
        return None;
    }
    let operator = |is_minus| if is_minus { Binary::Subtract } else { Binary::Add };
    let (_, sum) =
        rest.into_iter().reduce(|(_, sum), (is_minus, term)| (false, binary(operator(is_minus), sum, term)))?;
    facts.is_only(&sum, NUMBER).then_some(sum)
}

fn sum(expression: &Expression, facts: &Facts) -> Option<Expression> {
    let mut found = Vec::new();
    terms(expression, false, &mut found, facts);
    summed(&found, facts)
}

fn product(operator: Binary, left: &Expression, right: &Expression, facts: &Facts) -> Option<Expression> {
    use Binary::*;
    let whole = |it: &Expression| it.number().filter(|it| it % ONE == 0);
    Some(match (operator, &left.kind, &right.kind) {
        (Multiply | Divide, _, E::Number(ONE)) if facts.is_only(left, NUMBER) => left.clone(),
        (Multiply, E::Number(ONE), _) if facts.is_only(right, NUMBER) => right.clone(),
        (Multiply, _, E::Number(factor)) if *factor == -ONE => unary(Unary::Negate, left.clone()),
        (Multiply, E::Number(factor), _) if *factor == -ONE => unary(Unary::Negate, right.clone()),
        (Multiply, E::Unary(Unary::Negate, inner), _) if whole(right).is_some() && facts.is_plain(left) => {
            binary(Multiply, (**inner).clone(), E::Number(right.number()?.checked_neg()?).at(right.at))
        }
        // Whole factors round nothing. But a product that wraps would lose the bits that a fraction brings back.
        (Multiply, E::Binary(Multiply, inner, factor), _) if facts.is_plain(left) => {
            let both = (whole(factor)? / ONE).checked_mul(whole(right)?)?;
            binary(Multiply, (**inner).clone(), E::Number(both).at(right.at))
        }
        (Multiply | BitAnd | BitOr | BitXor, ..)
            if !facts.effects.expression(left).conflicts(&facts.effects.expression(right)) =>
        {
            binary(operator, right.clone(), left.clone())
        }
        _ => return None,
    })
}

fn builtin(call: &Expression, facts: &Facts) -> Option<Expression> {
    let (name, arguments) = facts.builtin(call)?;
    // A function takes `nil` for 0, where an operator fails.
    if !arguments.iter().all(|it| facts.is_only(it, NUMBER) && facts.gives_one(it)) {
        return None;
    }
    let operators =
        [("band", Binary::BitAnd), ("bor", Binary::BitOr), ("bxor", Binary::BitXor), ("shl", Binary::ShiftLeft)];
    let operators = operators.into_iter().chain([("shr", Binary::ShiftRight), ("lshr", Binary::LogicalShiftRight)]);
    let prefixes = [("peek", Unary::Peek), ("peek2", Unary::Peek2), ("peek4", Unary::Peek4), ("bnot", Unary::Invert)];
    let number = |value: i32| E::Number(value).at(call.at);
    Some(match (name, arguments) {
        (b"flr", [only]) if let Some(value) = only.number() => number(value & -ONE),
        (b"flr", [only]) => match &only.kind {
            E::Binary(Binary::Divide, left, right) => {
                E::Binary(Binary::FloorDivide, left.clone(), right.clone()).at(only.at)
            }
            E::Binary(Binary::FloorDivide, ..) => only.clone(),
            _ => return None,
        },
        (b"min", [a, b]) => number(a.number()?.min(b.number()?)),
        (b"max", [a, b]) => number(a.number()?.max(b.number()?)),
        (_, [only]) => unary(prefixes.into_iter().find(|it| it.0.as_bytes() == name)?.1, only.clone()),
        (_, [left, right]) if !facts.is_racy(left) && !facts.would_race(left, right) => {
            let (_, operator) = operators.into_iter().find(|it| it.0.as_bytes() == name)?;
            let is_usual = right.number().is_some_and(|count| count % ONE == 0 && (0..32 * ONE).contains(&count));
            (is_usual || name.starts_with(b"b")).then(|| binary(operator, left.clone(), right.clone()))?
        }
        _ => return None,
    })
}
