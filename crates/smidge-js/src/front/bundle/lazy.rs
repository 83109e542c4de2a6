//! Takes the bundler's helpers out of a program that can do without them.
//!
//! ```text
//! __exportAll({ a: () => a })                  ->  { __proto__: null, get a() { return a } }
//! init = __esmMin(f), used by `import()` alone ->  init = f, and the promise is kept for the next `import()`
//! init = __esmMin(f), called by one statement  ->  init = f
//! ```

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, Expression, Statement, VariableDeclarator};
use oxc::semantic::{AstNode, NodeId, Semantic};
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Error, Mapped};

use super::shake::shake;
use crate::Goal;
use crate::syntax::{self, range, variable_of, wrap};

const NAMESPACE: &str = "__exportAll";
pub(super) const ONCE: &str = "__esmMin";

pub(super) fn without_helpers(code: &Mapped) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let finder = Finder { semantic: &syntax::analyse(&tree), code };
    let edits = finder.semantic.nodes().iter().filter_map(|node| {
        let AstKind::VariableDeclarator(variable) = node.kind() else { return None };
        let Some(Expression::CallExpression(call)) = &variable.init else { return None };
        let edits = finder.namespace(call).or_else(|| finder.initialiser(variable, call));
        Some([edits.unwrap_or_default(), finder.later_starts(variable, call)].concat())
    });
    let edits: Vec<Edit> = edits.flatten().collect();
    if edits.is_empty() {
        return Ok(code.clone());
    }
    let code = code.edited(edits);
    without_aliases(&code.edited(shake(&code, &[])?))
}

/// Drops each `var __defProp = Object.defineProperty` that no helper uses any more.
fn without_aliases(code: &Mapped) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let semantic = syntax::analyse(&tree);
    let is_unused = |variable: &VariableDeclarator<'_>| {
        let name = variable.id.get_binding_identifier().filter(|name| code.place(name.span.start as usize).is_none());
        matches!(&variable.init, Some(Expression::StaticMemberExpression(member)) if member.object.is_specific_id("Object"))
            && name.is_some_and(|name| semantic.symbol_references(name.symbol_id()).next().is_none())
    };
    let unused = tree
        .body
        .iter()
        .filter(|it| matches!(it, Statement::VariableDeclaration(it) if it.declarations.iter().all(is_unused)));
    Ok(code.edited(unused.map(|statement| (range(statement.span()), String::new())).collect()))
}

struct Finder<'s, 'a> {
    semantic: &'s Semantic<'a>,
    code: &'s Mapped,
}

impl<'a> Finder<'_, 'a> {
    /// A program's own function of the same name has a place in its source.
    fn calls_helper(&self, call: &CallExpression<'_>, name: &str) -> bool {
        let scoping = self.semantic.scoping();
        let symbol = variable_of(&call.callee, scoping).filter(|_| call.callee.is_specific_id(name));
        symbol.is_some_and(|symbol| self.code.place(scoping.symbol_span(symbol).start as usize).is_none())
    }

    fn namespace(&self, call: &CallExpression<'_>) -> Option<Vec<Edit>> {
        let argument = call.arguments.first().filter(|_| self.calls_helper(call, NAMESPACE))?;
        let Expression::ObjectExpression(object) = argument.as_expression()? else { return None };
        let getters = object.properties.iter().map(|property| {
            let property = property.as_property().filter(|it| !it.computed)?;
            let Expression::ArrowFunctionExpression(getter) = &property.value else { return None };
            let text = |span: Span| span.source_text(&self.code.text);
            Some(format!("get {}() {{ return {} }},", text(property.key.span()), text(getter.get_expression()?.span())))
        });
        Some(vec![(range(call.span), format!("{{ __proto__: null, {} }}", getters.collect::<Option<String>>()?))])
    }

    fn initialiser(&self, variable: &VariableDeclarator<'_>, call: &CallExpression<'_>) -> Option<Vec<Edit>> {
        let name = variable.id.get_binding_identifier().filter(|_| self.calls_helper(call, ONCE))?;
        let uses: Vec<NodeId> = self.semantic.symbol_references(name.symbol_id()).map(|it| it.node_id()).collect();
        // Its brackets stay, around the function.
        let mut edits = vec![(range(call.callee.span()), String::new())];
        if matches!(uses[..], [only] if self.runs_once(only)) {
            return Some(edits);
        }
        let (promise, end) = (format!("{}$promise", name.name), call.span.end as usize);
        edits.push((end..end, format!(", {promise}")));
        for node in uses {
            let import = self.import_around(node)?;
            let guard = syntax::guard_statement(import, self.semantic);
            edits.extend(wrap(import.span(), format!("{guard}({promise} ??= "), ")"));
        }
        Some(edits)
    }

    /// `init().then(..)` would run a module that awaits in the middle of the one that imports it.
    fn later_starts(&self, variable: &VariableDeclarator<'_>, call: &CallExpression<'_>) -> Vec<Edit> {
        let name = variable.id.get_binding_identifier().filter(|_| self.calls_helper(call, ONCE));
        let nodes = self.semantic.nodes();
        let calls = name.into_iter().flat_map(|it| self.semantic.symbol_references(it.symbol_id()));
        let calls = calls.map(|it| nodes.parent_node(it.node_id()));
        let imports = calls.filter(|it| matches!(nodes.parent_kind(it.id()), AstKind::StaticMemberExpression(_)));
        imports.flat_map(|it| wrap(it.span(), "Promise.resolve().then(() => ".to_owned(), ")")).collect()
    }

    /// Whether the name is called by a statement at the top of the program, or of another initialiser.
    fn runs_once(&self, name: NodeId) -> bool {
        let around = self.semantic.nodes().ancestor_kinds(name).filter(|it| !matches!(it, AstKind::AwaitExpression(_)));
        match around.take(5).collect::<Vec<_>>()[..] {
            [AstKind::CallExpression(_), AstKind::ExpressionStatement(_), AstKind::Program(_)] => true,
            [
                AstKind::CallExpression(_),
                AstKind::ExpressionStatement(_),
                AstKind::FunctionBody(_),
                _,
                AstKind::CallExpression(call),
            ] => self.calls_helper(call, ONCE),
            _ => false,
        }
    }

    /// `Promise.resolve().then(() => (init(), exports))`, or for a module that awaits, `init().then(() => exports)`.
    fn import_around(&self, name: NodeId) -> Option<&AstNode<'a>> {
        let around: Vec<_> = self.semantic.nodes().ancestors(name).take(4).collect();
        match around.iter().map(|node| node.kind()).collect::<Vec<_>>()[..] {
            [AstKind::CallExpression(_), AstKind::StaticMemberExpression(member), AstKind::CallExpression(_), ..] => {
                (member.property.name == "then").then_some(around[2])
            }
            [
                AstKind::CallExpression(_),
                AstKind::SequenceExpression(_),
                AstKind::ArrowFunctionExpression(_),
                AstKind::CallExpression(call),
            ] => (call.callee.span().source_text(&self.code.text) == "Promise.resolve().then").then_some(around[3]),
            _ => None,
        }
    }
}
