//! Operations that must not become constant. Outside its domain an operation is undefined: a GPU gives the result
//! that shaders count on, as for `smoothstep(1., 0., x)`, but a compiler that folds it gives zero, or an error.

use crate::effects::Effects;
use crate::tree::Expression;

/// Functions that are defined wherever their first argument is positive.
const OF_POSITIVES: [&str; 8] = ["sqrt", "inversesqrt", "log", "log2", "pow", "atan", "normalize", "uint"];
/// Functions with other domains, that overflow on the way, or whose ties each implementation breaks in its own way.
const PARTIAL: [&str; 13] =
    ["sinh", "cosh", "tanh", "asin", "acos", "acosh", "atanh", "inverse", "round", "int", "uvec2", "uvec3", "uvec4"];

/// How many operations in it a compiler can fold, and are not shown to be defined.
pub(crate) fn hazards(expression: &Expression, effects: &Effects) -> usize {
    expression.nodes().filter(|node| is_hazard(node, effects)).count()
}

fn is_hazard(node: &Expression, effects: &Effects) -> bool {
    let are_constant =
        |parts: &[Expression]| parts.iter().flat_map(Expression::symbols).all(|id| effects.symbols[id].is_const);
    let is_unordered = |edges: &[Expression]| {
        are_constant(edges) && literal(&edges[0]).zip(literal(&edges[1])).is_none_or(|(low, high)| low >= high)
    };
    let may_be_zero = |divisor| literal(divisor).is_none_or(|value| value == 0.0);
    match node {
        Expression::Call(parts) => match (parts[0].builtin().unwrap_or_default(), &parts[1..]) {
            ("smoothstep", [_, _, _]) => is_unordered(&parts[1..3]),
            ("clamp", [_, _, _]) => is_unordered(&parts[2..]),
            (_, arguments) if !are_constant(arguments) => false,
            ("mod", [_, divisor]) => may_be_zero(divisor),
            (name, [first, ..]) if OF_POSITIVES.contains(&name) => literal(first).is_none_or(|value| value <= 0.0),
            (name, _) => PARTIAL.contains(&name),
        },
        Expression::Binary("/", operands) => are_constant(&operands[..]) && may_be_zero(&operands[1]),
        Expression::Binary("%" | "<<" | ">>", operands) => are_constant(&operands[..]),
        // A branch that a compiler drops may take the last use of a uniform or an attribute with it.
        Expression::Binary("<" | ">" | "<=" | ">=" | "==" | "!=", operands) => {
            are_constant(&operands[..]) && !node.nodes().any(|it| it.builtin().is_some_and(|it| it.starts_with("gl_")))
        }
        // A constant index that is out of range is an error; any other is clamped.
        Expression::Index(parts) => parts.len() == 2 && are_constant(&parts[1..]),
        _ => false,
    }
}

fn literal(expression: &Expression) -> Option<f32> {
    match expression {
        Expression::Number(text) => text.parse().ok(),
        Expression::Prefix("-", inner) => literal(inner).map(|value| -value),
        _ => None,
    }
}
