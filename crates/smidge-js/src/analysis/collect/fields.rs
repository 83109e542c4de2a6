//! Finds the members that an instance gets before any other code can see it.

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, Class, ClassElement, Expression, Statement};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use super::Collector;

/// Past this many parents, a class is not looked into.
const MOST_PARENTS: usize = 8;

impl<'a> Collector<'_, 'a> {
    pub(super) fn note_initial_members(&mut self, class: &Class<'a>) {
        let mut keys = Vec::new();
        self.hides_instance(class, MOST_PARENTS, &mut keys);
        for site in keys.into_iter().filter_map(|key| self.sites.get(&key.start)) {
            self.graph.sites[*site].is_initial = true;
        }
    }

    /// Whether no code gets an instance while it is constructed. `keys` gains those that are set until some does.
    fn hides_instance(&self, class: &Class<'a>, parents: usize, keys: &mut Vec<Span>) -> bool {
        if let Some(heritage) = &class.heritage {
            let parent = self.class_named(&heritage.expression).filter(|_| parents > 0);
            if !parent.is_some_and(|parent| self.hides_instance(parent, parents - 1, &mut Vec::new())) {
                return false;
            }
        }
        let mut statements: &[Statement<'a>] = &[];
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field) if !field.r#static => {
                    if !field.value.as_ref().is_none_or(|value| self.is_blind(value)) {
                        return false;
                    }
                    keys.push(field.key.span());
                }
                ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {
                    statements = method.value.body.as_ref().map_or(&[], |body| &body.statements);
                }
                _ => {}
            }
        }
        let mut constructors = class.body.body.iter().filter_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&method.value.params),
            _ => None,
        });
        if constructors.any(|parameters| self.uses_instance(parameters.node_id())) {
            return false;
        }
        statements.iter().all(|statement| {
            let Statement::ExpressionStatement(it) = statement else { return !self.uses_instance(statement.node_id()) };
            match &it.expression {
                Expression::CallExpression(call) if call.callee.is_super() => {
                    !call.arguments.iter().any(|argument| self.uses_instance(argument.node_id()))
                }
                Expression::AssignmentExpression(assignment) => match &assignment.left {
                    AssignmentTarget::StaticMemberExpression(member)
                        if matches!(member.object, Expression::ThisExpression(_))
                            && assignment.operator.is_assign()
                            && self.is_blind(&assignment.right) =>
                    {
                        keys.push(member.property.span);
                        true
                    }
                    _ => !self.uses_instance(it.node_id()),
                },
                _ => !self.uses_instance(it.node_id()),
            }
        })
    }

    /// Whether the value is made without a look at the instance. A function in a member cannot be called until then.
    fn is_blind(&self, value: &Expression<'a>) -> bool {
        value.is_function() || !self.uses_instance(value.node_id())
    }

    /// A `return` counts too, since it may skip what follows.
    fn uses_instance(&self, code: NodeId) -> bool {
        let nodes = self.semantic.nodes();
        let span = nodes.kind(code).span();
        let following = (code.index()..nodes.len()).map(|id| nodes.kind(NodeId::from_usize(id)));
        following.take_while(|kind| span.contains_inclusive(kind.span())).any(|kind| {
            matches!(kind, AstKind::ThisExpression(_) | AstKind::Super(_) | AstKind::ReturnStatement(_))
                || kind.is_specific_id_reference("eval")
        })
    }

    fn class_named(&self, name: &Expression<'a>) -> Option<&'a Class<'a>> {
        let declaration = self.semantic.symbol_declaration(self.constant_symbol(name.get_identifier_reference()?)?);
        match declaration.kind() {
            AstKind::VariableDeclarator(variable) if variable.id.is_binding_identifier() => {
                self.semantic.nodes().kind(variable.init.as_ref()?.node_id()).as_class()
            }
            kind => kind.as_class(),
        }
    }
}
