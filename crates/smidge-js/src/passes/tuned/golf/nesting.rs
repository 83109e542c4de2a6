//! Does without blocks that only hold variables, and without jumps that only skip the rest.

use oxc::ast::AstKind;
use oxc::ast::ast::Statement;
use oxc::span::{GetSpan, Span};

use crate::passes::tuned::rewrite::{Rewrite, enclosed, pieces};
use crate::passes::tuned::view::View;
use crate::syntax::{declared_names, statements_of};

/// `f(); { let a = g() }` loses its braces.
pub(super) fn open_blocks(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all().filter(|_| view.golfs("locals")) {
        if let AstKind::BlockStatement(block) = kind
            && matches!(view.parent_kind(node), AstKind::FunctionBody(_) | AstKind::BlockStatement(_))
            && can_change_scope(&block.body, view)
        {
            rewrite.replace(block.span, pieces![";", Span::new(block.span.start + 1, block.span.end - 1), ";"]);
        }
    }
}

/// `if (a) continue; b()` becomes `if (!a) { b() }`.
pub(super) fn drop_skips(view: &View<'_>, rewrite: &mut Rewrite) {
    for (node, kind) in view.all().filter(|_| view.golfs("locals")) {
        if !matches!(kind, AstKind::BlockStatement(_)) || !view.parent_kind(node).is_iteration_statement() {
            continue;
        }
        let statements = statements_of(kind);
        for (index, statement) in statements.iter().enumerate().rev() {
            let Statement::IfStatement(guard) = statement else { continue };
            let rest = Span::new(guard.span.end, kind.span().end - 1);
            // A closure that is made earlier may use a variable of the rest.
            let is_seen_earlier = |(user, kind): (_, AstKind<'_>)| {
                view.span(user).start < rest.start
                    && view.symbol_at(kind).is_some_and(|it| rest.contains_inclusive(view.scoping().symbol_span(it)))
            };
            if matches!(&guard.consequent, Statement::ContinueStatement(jump) if jump.label.is_none())
                && guard.alternate.is_none()
                && can_change_scope(&statements[index..], view)
                && !view.tree(node).any(is_seen_earlier)
            {
                rewrite.replace(guard.span, pieces!["if(!", enclosed(&guard.test), "){"]);
                rewrite.insert(rest.end, pieces!["}"]);
                break;
            }
        }
    }
}

/// Whether all that the statements declare are plain variables, with names that no other has.
fn can_change_scope(statements: &[Statement<'_>], view: &View<'_>) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::VariableDeclaration(it) => {
            let is_unique = |name: &str| view.placeholders().is_variable(name);
            !it.kind.is_using() && declared_names(it).all(|it| is_unique(&it.name) && !view.is_pinned(it.symbol_id()))
        }
        Statement::LabeledStatement(_) => false,
        other => !other.is_declaration(),
    })
}
