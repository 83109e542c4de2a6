//! Finds functions and classes that are used as data: their `name` is read, or they are turned into text.

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, Expression};
use oxc::semantic::{AstNode, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator};

use super::pins::Pins;
use crate::analysis::facts::is_handler_name;
use crate::syntax::{callee_name, is_called, string_value, symbol_of, this_owner};

/// Built-in functions that call their argument and do not give it back.
pub(super) const CALLERS: [&str; 18] = [
    "addEventListener",
    "catch",
    "every",
    "filter",
    "find",
    "findIndex",
    "flatMap",
    "forEach",
    "map",
    "queueMicrotask",
    "reduce",
    "removeEventListener",
    "requestAnimationFrame",
    "setInterval",
    "setTimeout",
    "some",
    "sort",
    "then",
];

pub(super) fn pin(semantic: &Semantic<'_>, pins: &mut Pins) {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    let reads = NameReads::of(semantic);
    let mut named: Vec<SymbolId> = reads.direct;
    let mut printed: Vec<Span> = Vec::new();
    for symbol in scoping.symbol_ids() {
        let Some(function) = function_of(symbol, semantic) else { continue };
        let own = semantic.symbol_declaration(symbol);
        let is_expression = matches!(own.kind(), AstKind::Function(function) if function.is_expression())
            || matches!(own.kind(), AstKind::Class(class) if class.is_expression());
        let uses = || {
            let references = scoping.get_resolved_references(symbol).filter(|reference| reference.is_read());
            references.map(|reference| nodes.get_node(reference.node_id())).chain(is_expression.then_some(own))
        };
        let is_constructor =
            function.is_class || uses().any(|node| matches!(nodes.parent_kind(node.id()), AstKind::NewExpression(_)));
        if reads.of_constructors && is_constructor
            || reads.of_unknown_values && uses().any(|node| escapes(node, semantic))
        {
            named.push(symbol);
        }
        if uses().any(|node| becomes_text(node, semantic)) {
            pins.anywhere.insert(scoping.symbol_name(symbol).to_owned());
            printed.push(function.span);
        }
    }
    pins.reads_function_names = !named.is_empty() || reads.of_constructors;

    // The text runs elsewhere, where the outer names that it uses are declared by other text.
    let is_literal =
        |node: &&AstNode<'_>| matches!(node.kind(), AstKind::Function(_) | AstKind::ArrowFunctionExpression(_));
    printed.extend(nodes.iter().filter(is_literal).filter(|node| becomes_text(node, semantic)).map(|node| node.span()));
    pins.has_functions_as_text = !printed.is_empty();
    for node in nodes.iter().filter(|_| !printed.is_empty()) {
        if let AstKind::IdentifierReference(reference) = node.kind()
            && let Some(symbol) = symbol_of(reference, scoping)
            && printed.iter().any(|span| {
                span.contains_inclusive(reference.span) && !span.contains_inclusive(scoping.symbol_span(symbol))
            })
        {
            pins.anywhere.insert(reference.name.to_string());
        }
    }
    let only_named = named.into_iter().filter(|&symbol| !pins.keeps_declaration(symbol, scoping));
    pins.only_named = only_named.map(|symbol| scoping.symbol_name(symbol).to_owned()).collect();
    pins.anywhere.extend(pins.only_named.clone());
}

struct Function {
    span: Span,
    is_class: bool,
}

/// The function or class that `symbol` is declared as, or is assigned.
fn function_of(symbol: SymbolId, semantic: &Semantic<'_>) -> Option<Function> {
    let of_value = |value: &Expression<'_>| {
        let is_class = matches!(value, Expression::ClassExpression(_));
        (is_class || value.is_function()).then(|| Function { span: value.span(), is_class })
    };
    let declared = match semantic.symbol_declaration(symbol).kind() {
        AstKind::Function(function) => Some(Function { span: function.span, is_class: false }),
        AstKind::Class(class) => Some(Function { span: class.span, is_class: true }),
        AstKind::VariableDeclarator(variable) => variable.init.as_ref().and_then(of_value),
        _ => None,
    };
    declared.or_else(|| {
        let mut writes = semantic.symbol_references(symbol).filter(|reference| reference.is_write());
        writes.find_map(|reference| match semantic.nodes().parent_kind(reference.node_id()) {
            AstKind::AssignmentExpression(assignment) => of_value(&assignment.right),
            _ => None,
        })
    })
}

/// Whose `name` property the program reads.
#[derive(Default)]
struct NameReads {
    direct: Vec<SymbolId>,
    /// `enemy.constructor.name`
    of_constructors: bool,
    /// `item.name`, where `item` might be a function.
    of_unknown_values: bool,
}

impl NameReads {
    fn of(semantic: &Semantic<'_>) -> Self {
        let mut reads = Self::default();
        for node in semantic.nodes().iter() {
            let object = match node.kind() {
                AstKind::StaticMemberExpression(member) if member.property.name == "name" => &member.object,
                AstKind::ComputedMemberExpression(member) if string_value(&member.expression) == Some("name") => {
                    &member.object
                }
                AstKind::BindingProperty(property) if property.key.is_specific_static_name("name") => {
                    reads.of_unknown_values = true;
                    continue;
                }
                _ => continue,
            };
            let is_write = matches!(semantic.nodes().parent_kind(node.id()), AstKind::AssignmentExpression(assignment)
                if assignment.operator == AssignmentOperator::Assign && assignment.left.span() == node.span());
            if !is_write {
                reads.add(object, node, semantic);
            }
        }
        // `const kind = enemy.constructor` may be the unknown value.
        reads.of_constructors |= reads.of_unknown_values
            && semantic.nodes().iter().any(|node| matches!(node.kind(), AstKind::StaticMemberExpression(member) if member.property.name == "constructor"));
        reads
    }

    fn add(&mut self, object: &Expression<'_>, node: &AstNode<'_>, semantic: &Semantic<'_>) {
        match object {
            Expression::Identifier(name) => {
                let Some(symbol) = symbol_of(name, semantic.scoping()) else { return };
                if function_of(symbol, semantic).is_some() {
                    return self.direct.push(symbol);
                }
                self.of_unknown_values |= match semantic.symbol_declaration(symbol).kind() {
                    AstKind::VariableDeclarator(variable) if !semantic.scoping().symbol_is_mutated(symbol) => {
                        !variable.id.is_binding_identifier()
                            || !matches!(
                                variable.init,
                                Some(Expression::ObjectExpression(_) | Expression::NewExpression(_))
                            )
                    }
                    _ => !semantic.scoping().symbol_flags(symbol).is_catch_variable(),
                };
            }
            Expression::ThisExpression(_) => {
                let owner = this_owner(node, semantic);
                self.of_constructors |= matches!(owner.kind(), AstKind::Class(_))
                    || matches!(semantic.nodes().parent_kind(owner.id()), AstKind::MethodDefinition(method) if method.r#static);
            }
            Expression::NewTarget(_) => self.of_constructors = true,
            _ if callee_name(object) == Some("constructor") => self.of_constructors = true,
            _ => self.of_unknown_values = true,
        }
    }
}

/// Whether the function at `node` goes somewhere that the program could read it back from.
fn escapes(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    match semantic.nodes().parent_kind(node.id()) {
        _ if is_called(node, semantic) => false,
        AstKind::CallExpression(call) => !callee_name(&call.callee).is_some_and(|name| CALLERS.contains(&name)),
        AstKind::AssignmentExpression(assignment) => !match &assignment.left {
            AssignmentTarget::AssignmentTargetIdentifier(name) => is_handler_name(&name.name),
            AssignmentTarget::StaticMemberExpression(member) => is_handler_name(&member.property.name),
            _ => false,
        },
        AstKind::StaticMemberExpression(member) => member.property.name == "bind",
        AstKind::BinaryExpression(_) | AstKind::UnaryExpression(_) | AstKind::Class(_) => false,
        _ => true,
    }
}

fn becomes_text(node: &AstNode<'_>, semantic: &Semantic<'_>) -> bool {
    let parent = semantic.nodes().parent_node(node.id());
    match parent.kind() {
        AstKind::TemplateLiteral(_) => true,
        AstKind::BinaryExpression(binary) => binary.operator == BinaryOperator::Addition,
        AstKind::AssignmentExpression(assignment) => assignment.operator == AssignmentOperator::Addition,
        AstKind::StaticMemberExpression(member) => member.property.name == "toString",
        AstKind::CallExpression(call) => call.callee.is_specific_id("String"),
        AstKind::ArrayExpression(_) => {
            let user = semantic.nodes().parent_node(parent.id());
            match (user.kind(), semantic.nodes().parent_kind(user.id())) {
                (AstKind::NewExpression(new), _) => new.callee.is_specific_id("Blob"),
                (AstKind::StaticMemberExpression(member), _) if member.property.name == "join" => true,
                (AstKind::StaticMemberExpression(member), AstKind::CallExpression(call))
                    if member.property.name == "map" =>
                {
                    let mapper = call.span.source_text(semantic.source_text());
                    mapper.contains("String")
                }
                _ => false,
            }
        }
        _ => false,
    }
}
