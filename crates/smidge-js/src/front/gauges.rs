//! Routes a program's comparisons through a function, which can tell how near each came to its other outcome.

use oxc::ast::AstKind;
use oxc::ast::ast::BinaryExpression;
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::{Edit, Error};

use crate::Program;

const OPERATORS: [&str; 4] = ["<", "<=", ">", ">="];

impl Program {
    /// Writes `a < b` as `function(id, a, b)`. The id's last two bits tell `<`, `<=`, `>` and `>=`, and the rest of it
    /// counts on from `count`.
    pub fn with_gauges(&self, function: &str, count: &mut usize) -> Result<Self, Error> {
        let mut edits = self.study(|semantic| {
            let mut edits = Vec::new();
            for node in semantic.nodes().iter().filter(|node| !is_test_of_loop(node, semantic)) {
                if let AstKind::BinaryExpression(comparison) = node.kind()
                    && let Some(call) = as_call(comparison, self.text(), function, *count)
                {
                    edits.extend(call);
                    *count += 1;
                }
            }
            edits
        })?;
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        Ok(self.edited(edits))
    }
}

/// It is hot, and has both outcomes anyway.
fn is_test_of_loop(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let parent = semantic.nodes().parent_kind(node.id());
    matches!(parent, AstKind::ForStatement(_) | AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_))
}

fn as_call(comparison: &BinaryExpression<'_>, text: &str, function: &str, index: usize) -> Option<[Edit; 3]> {
    let operator = comparison.operator.as_str();
    let id = index * OPERATORS.len() + OPERATORS.iter().position(|it| *it == operator)?;
    let after_left = comparison.left.span().end as usize;
    // A comment there may hold the operator too.
    let between = Some(&text[after_left..comparison.right.span().start as usize]).filter(|it| !it.contains('/'))?;
    let (start, sign, end) =
        (comparison.span.start as usize, after_left + between.find(operator)?, comparison.span.end as usize);
    Some([
        (start..start, format!(" {function}({id},")),
        (sign..sign + operator.len(), ",".into()),
        (end..end, ")".into()),
    ])
}

#[cfg(test)]
mod tests {
    #[test]
    fn comparisons_become_calls() {
        let gauged = |text| crate::classic_text(text).unwrap().with_gauges("g", &mut 0).unwrap().text().to_owned();
        assert_eq!(gauged("f=_=>{return(a,b)<=(c)}"), "f=_=>{return g(1,(a,b),(c))}");
        assert_eq!(gauged("a<b>=c+d"), " g(3, g(4,a,b),c+d)");
        for untouched in ["for(;i<9;)a<<b", "a/*<*/<b", "a==b"] {
            assert_eq!(gauged(untouched), untouched);
        }
    }
}
