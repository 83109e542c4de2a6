//! Drops the dead branches of a bundle, and the declarations that nothing reaches, so that they bring no files and
//! mislead no analysis. It only removes: rolldown's own tree shaking also rewrites, and not always rightly.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    Argument, Class, ClassElement, Expression, NewExpression, ObjectPropertyKind, Statement, UnaryOperator,
};
use oxc::semantic::{Scoping, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Error, Mapped};

use super::branches::{self, Dead};
use crate::syntax::{self, range, symbol_of, variable_of};
use crate::{Defines, Goal};

/// `optional` are the modules whose packages say `"sideEffects": false`: each runs only if something in it is used.
pub(super) fn shake(code: &Mapped, optional: &[Range<usize>]) -> Result<Vec<Edit>, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, code, Goal::Module)?;
    let semantic = syntax::analyse(&tree);
    let dead = branches::dead(&semantic, &Defines::new());
    let mut edits = without_branches(&dead, &semantic);
    // A direct `eval` can reach any declaration.
    let evaluates = |kind| matches!(kind, AstKind::CallExpression(it) if it.callee.is_specific_id("eval"));
    if semantic.nodes().iter().all(|node| !evaluates(node.kind()) || branches::around(&dead, node.span()).is_some()) {
        let is_live = live_statements(&tree.body, &dead, optional, &semantic);
        let unreached = tree.body.iter().zip(is_live).filter(|(_, is_live)| !is_live);
        // An edit inside an earlier one is dropped, so these come first.
        edits.splice(..0, unreached.map(|(statement, _)| (range(statement.span()), String::new())));
    }
    Ok(edits)
}

fn without_branches(dead: &[Dead], semantic: &Semantic<'_>) -> Vec<Edit> {
    let scoping = semantic.scoping();
    let mut texts: Vec<String> = dead.iter().map(|it| if it.is_statement { "{" } else { "0" }.to_owned()).collect();
    for node in semantic.nodes().iter().filter(|_| !dead.is_empty()) {
        // A `var` exists outside its branch.
        if let AstKind::BindingIdentifier(name) = node.kind()
            && let Some(index) = branches::around(dead, name.span)
            && let owner = scoping.get_node_id(scoping.symbol_scope_id(name.symbol_id()))
            && !dead[index].span.contains_inclusive(semantic.nodes().kind(owner).span())
        {
            texts[index] += &format!("var {};", name.name);
        }
    }
    dead.iter().zip(texts).map(|(it, text)| (range(it.span), text + if it.is_statement { "}" } else { "" })).collect()
}

fn live_statements(
    statements: &[Statement<'_>],
    dead: &[Dead],
    optional: &[Range<usize>],
    semantic: &Semantic<'_>,
) -> Vec<bool> {
    let scoping = semantic.scoping();
    let statement_at = |span: Span| statements.partition_point(|it| it.span().start <= span.start).saturating_sub(1);
    let mut uses: Vec<Vec<SymbolId>> = vec![Vec::new(); statements.len()];
    for symbol in scoping.iter_bindings_in(scoping.root_scope_id()) {
        let spans = semantic.symbol_references(symbol).map(|reference| semantic.reference_span(reference));
        spans.filter(|&span| branches::around(dead, span).is_none()).for_each(|it| uses[statement_at(it)].push(symbol));
    }
    let module_of = |statement: usize| {
        let start = statements[statement].span().start as usize;
        optional.partition_point(|it| it.start <= start).checked_sub(1).filter(|&it| optional[it].contains(&start))
    };
    let (mut pending, mut waiting) = (Vec::new(), vec![Vec::new(); optional.len()]);
    for index in (0..statements.len()).filter(|&it| !only_declares(&statements[it], scoping)) {
        module_of(index).map_or(&mut pending, |module| &mut waiting[module]).push(index);
    }

    let (mut is_live, mut is_used) = (vec![false; statements.len()], vec![false; scoping.symbols_len()]);
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_live[index], true) {
            continue;
        }
        if let Some(module) = module_of(index) {
            pending.append(&mut waiting[module]);
        }
        for &symbol in uses[index].iter().filter(|it| !std::mem::replace(&mut is_used[it.index()], true)) {
            let again = scoping.symbol_redeclarations(symbol).iter().map(|it| it.span);
            pending.extend(again.chain([scoping.symbol_span(symbol)]).map(statement_at));
        }
    }
    is_live
}

fn only_declares(statement: &Statement<'_>, scoping: &Scoping) -> bool {
    match statement {
        Statement::FunctionDeclaration(_) => true,
        Statement::ClassDeclaration(class) => is_inert_class(class, scoping),
        Statement::VariableDeclaration(declaration) if !declaration.kind.is_using() => {
            let mut variables = declaration.declarations.iter();
            variables.all(|it| it.id.is_binding_identifier() && it.init.as_ref().is_none_or(|it| is_inert(it, scoping)))
        }
        _ => false,
    }
}

/// Whether evaluating it can do nothing, but for throwing. At the top level nothing could catch that.
fn is_inert(expression: &Expression<'_>, scoping: &Scoping) -> bool {
    let is_inert = |it: &Expression<'_>| is_inert(it, scoping);
    let are_inert = |all: &[Argument<'_>]| all.iter().all(|it| it.as_expression().is_some_and(is_inert));
    match expression {
        Expression::Identifier(name) => symbol_of(name, scoping).is_some() || expression.is_undefined(),
        Expression::ClassExpression(class) => is_inert_class(class, scoping),
        Expression::ArrayExpression(array) => {
            array.elements.iter().all(|it| it.is_elision() || it.as_expression().is_some_and(is_inert))
        }
        Expression::ObjectExpression(object) => object.properties.iter().all(
            |it| matches!(it, ObjectPropertyKind::ObjectProperty(it) if it.key.static_name().is_some() && is_inert(&it.value)),
        ),
        Expression::LogicalExpression(either) => is_inert(&either.left) && is_inert(&either.right),
        Expression::ConditionalExpression(it) => [&it.test, &it.consequent, &it.alternate].into_iter().all(is_inert),
        Expression::UnaryExpression(it) if matches!(it.operator, UnaryOperator::LogicalNot | UnaryOperator::Void) => {
            is_inert(&it.argument)
        }
        // The author's word, by `/* @__PURE__ */`.
        Expression::CallExpression(call) => call.pure && are_inert(&call.arguments),
        Expression::NewExpression(new) => new.pure && are_inert(&new.arguments) || is_assets_url(new, scoping),
        Expression::StaticMemberExpression(member) if let Expression::NewExpression(new) = &member.object => {
            member.property.name == "href" && is_assets_url(new, scoping)
        }
        Expression::RegExpLiteral(_) => true,
        _ => expression.is_function() || is_constant(expression),
    }
}

/// `new URL("a.png", document.baseURI)`, which is what `import.meta.url` leaves.
fn is_assets_url(new: &NewExpression<'_>, scoping: &Scoping) -> bool {
    let is_global = |it: &Expression<'_>, name| it.is_specific_id(name) && variable_of(it, scoping).is_none();
    let [Argument::StringLiteral(_), Argument::StaticMemberExpression(base)] = &new.arguments[..] else { return false };
    is_global(&new.callee, "URL") && is_global(&base.object, "document") && base.property.name == "baseURI"
}

fn is_constant(expression: &Expression<'_>) -> bool {
    match expression {
        Expression::UnaryExpression(unary) => is_constant(&unary.argument),
        Expression::BinaryExpression(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expression::TemplateLiteral(template) => template.expressions.iter().all(is_constant),
        Expression::RegExpLiteral(_) => false,
        _ => expression.is_literal(),
    }
}

fn is_inert_class(class: &Class<'_>, scoping: &Scoping) -> bool {
    let is_inert = |it: &Expression<'_>| is_inert(it, scoping);
    class.decorators.is_empty()
        && class.heritage_expression().is_none_or(|parent| parent.is_identifier_reference() || is_inert(parent))
        && class.body.body.iter().all(|element| match element {
            _ if element.computed() || element.has_decorator() => false,
            ClassElement::PropertyDefinition(field) => !field.r#static || field.value.as_ref().is_none_or(is_inert),
            _ => matches!(element, ClassElement::MethodDefinition(_)),
        })
}
