//! Keeps the `this` of a call through a namespace. rolldown turns `verbs.look()` into `look()`, whatever `look` is.
//!
//! ```text
//! verbs.look()  --mark-->  MARK(verbs, verbs.look, "look")()  --rolldown-->  MARK(verbs_exports, look, "look")()
//!               --unmark-->  look()  if that cannot tell, or else  verbs_exports["look"]()
//! ```

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression, IdentifierReference};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashSet;
use smidge_source::{Edit, Error, Mapped};

use crate::Goal;
use crate::syntax::{self, is_global, quoted, range, symbol_of, wrap};

const MARK: &str = "__smidge_method";
/// How many variables are followed to a function.
const MOST_ALIASES: usize = 8;

/// Any import may turn out to be a namespace that another module passes on.
pub(super) fn mark(node: &AstNode<'_>, semantic: &Semantic<'_>) -> Option<[Edit; 2]> {
    let callee = match node.kind() {
        AstKind::CallExpression(call) => &call.callee,
        AstKind::TaggedTemplateExpression(tagged) => &tagged.tag,
        _ => return None,
    };
    let member = callee.get_inner_expression().as_member_expression()?;
    let (object, name) = (imported_path(member.object(), semantic)?, quoted(member.static_property_name()?));
    Some(wrap(member.span(), format!("{MARK}({object}, "), format!(", {name})")))
}

fn imported_path(expression: &Expression<'_>, semantic: &Semantic<'_>) -> Option<String> {
    match expression.get_inner_expression() {
        Expression::Identifier(name) => {
            let scoping = semantic.scoping();
            scoping.symbol_flags(symbol_of(name, scoping)?).is_import().then(|| name.name.to_string())
        }
        other => {
            let member = other.as_member_expression()?;
            Some(format!("{}[{}]", imported_path(member.object(), semantic)?, quoted(member.static_property_name()?)))
        }
    }
}

pub(super) fn unmark(code: &Mapped) -> Result<Vec<Edit>, Error> {
    if !code.text.contains(MARK) {
        return Ok(Vec::new());
    }
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let semantic = &syntax::analyse(&tree);
    let may_show_this = |node: &&AstNode<'_>| match node.kind() {
        AstKind::CallExpression(call) => call.callee.is_specific_id("eval"),
        kind => matches!(kind, AstKind::ThisExpression(_)),
    };
    let owners = semantic.nodes().iter().filter(may_show_this).map(|node| syntax::this_owner(node, semantic).span());
    let functions = Functions { semantic, with_this: owners.collect() };

    let mut edits = Vec::new();
    for node in semantic.nodes().iter() {
        let Some(call) = node.kind().as_call_expression().filter(|it| it.callee.is_specific_id(MARK)) else { continue };
        let [object, method, name] = call.arguments.as_slice() else { continue };
        let (kept, after) = match method {
            Argument::Identifier(function) if !functions.is_plain_variable(function, MOST_ALIASES) => {
                (object.span(), format!("[{}]", name.span().source_text(&code.text)))
            }
            _ => (method.span(), String::new()),
        };
        // A missing export is `void 0`.
        let (open, close) = if matches!(method, Argument::UnaryExpression(_)) { ("(", ")") } else { ("", "") };
        let (whole, kept) = (range(call.span), range(kept));
        edits.extend([(whole.start..kept.start, open.to_owned()), (kept.end..whole.end, after + close)]);
    }
    Ok(edits)
}

/// Tells the functions that are plain: they do the same whatever their `this` is.
struct Functions<'s, 'a> {
    semantic: &'s Semantic<'a>,
    with_this: FxHashSet<Span>,
}

impl Functions<'_, '_> {
    fn is_plain_variable(&self, name: &IdentifierReference<'_>, aliases: usize) -> bool {
        let (scoping, nodes) = (self.semantic.scoping(), self.semantic.nodes());
        let Some(symbol) = symbol_of(name, scoping).filter(|_| aliases > 0) else { return false };
        let is_plain = |value| self.is_plain(value, aliases - 1);
        let starts_plain = match self.semantic.symbol_declaration(symbol).kind() {
            AstKind::Function(function) => !self.with_this.contains(&function.span),
            AstKind::VariableDeclarator(variable) if variable.id.is_binding_identifier() => {
                variable.init.as_ref().is_none_or(is_plain)
            }
            AstKind::VariableDeclarator(variable) => {
                variable.init.as_ref().is_some_and(|it| is_global(it, "Math", scoping))
            }
            _ => false,
        };
        let mut writes = self.semantic.symbol_references(symbol).filter(|it| it.is_write());
        starts_plain
            && scoping.symbol_redeclarations(symbol).is_empty()
            && writes.all(|it| matches!(nodes.parent_kind(it.node_id()), AstKind::AssignmentExpression(it) if is_plain(&it.right)))
    }

    fn is_plain(&self, value: &Expression<'_>, aliases: usize) -> bool {
        match value.without_parentheses() {
            Expression::FunctionExpression(function) => !self.with_this.contains(&function.span),
            Expression::Identifier(name) => self.is_plain_variable(name, aliases),
            Expression::StaticMemberExpression(member) => is_global(&member.object, "Math", self.semantic.scoping()),
            other => other.is_function() || other.is_null() || other.is_void_0(),
        }
    }
}
