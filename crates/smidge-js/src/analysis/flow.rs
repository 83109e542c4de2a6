//! Follows a string to everything that is done with it, to tell whether it only ever serves as a URL.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{
    Argument, ArrayExpressionElement, AssignmentTarget, BindingPattern, CallExpression, ClassElement, Expression,
    ForStatementLeft, FormalParameters,
};
use oxc::semantic::{AstNode, NodeId, Semantic, SymbolId};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator, UnaryOperator};

use crate::syntax::{callee_name, is_called, string_value, symbol_of, this_owner};
use crate::{Error, Goal, Program};

/// A string that goes further than this is given up on.
const MAX_STEPS: usize = 2000;
const MAX_WRAPPING: usize = 4;

/// What a program does with a string.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// The browser is asked to load it.
    pub loaded: bool,
    /// An offset in the program's text where its spelling may matter, or where it could be followed no further.
    pub read_at: Option<usize>,
}

impl Program {
    /// The usage of each of `values` that is a whole string here. Other code can see the top-level names in `shared`.
    pub fn usages(&self, values: &BTreeSet<&str>, shared: &BTreeSet<String>) -> Result<BTreeMap<String, Usage>, Error> {
        let none = BTreeSet::new();
        let shared = if self.goal() == Goal::Module { &none } else { shared };
        self.study(|semantic| {
            let index = Index::of(semantic, shared);
            let mut starts = BTreeMap::<&str, Vec<_>>::new();
            for node in semantic.nodes().iter() {
                let value = match node.kind() {
                    AstKind::StringLiteral(string) => Some(string.value.as_str()),
                    AstKind::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
                    _ => None,
                };
                if let Some(value) = value.filter(|value| values.contains(value)) {
                    starts.entry(value).or_default().push((node.id(), Vec::new()));
                }
            }
            let usage = |pending| Follower { index: &index, pending, usage: Usage::default() }.run();
            starts.into_iter().map(|(value, pending)| (value.to_owned(), usage(pending))).collect()
        })
    }
}

/// The keys that lead from a value to the string inside it, the outermost last. `None` stands for any key.
type Wrapping = Vec<Option<String>>;

fn wrapped(wrapping: &Wrapping, key: Option<String>) -> Wrapping {
    wrapping.iter().cloned().chain([key]).collect()
}

/// What is left after reading `key`, if that can lead to the string.
fn unwrapped(wrapping: &Wrapping, key: Option<&str>) -> Option<Wrapping> {
    let (outer, rest) = wrapping.split_last()?;
    outer.as_deref().zip(key).is_none_or(|(outer, key)| outer == key).then(|| rest.to_vec())
}

/// The functions that a call may reach.
struct Index<'s, 'a> {
    semantic: &'s Semantic<'a>,
    shared: &'s BTreeSet<String>,
    /// Everything that is stored under each property name: a function's parameters, or `None` for another value.
    members: BTreeMap<String, Vec<Option<&'a FormalParameters<'a>>>>,
    /// The parameters of the functions that read `arguments`.
    opaque: BTreeSet<Span>,
}

fn parameters_of<'a>(expression: &'a Expression<'a>) -> Option<&'a FormalParameters<'a>> {
    match expression {
        Expression::ArrowFunctionExpression(arrow) => Some(&arrow.params),
        Expression::FunctionExpression(function) => Some(&function.params),
        Expression::ClassExpression(class) => constructor_of(&class.body.body),
        _ => None,
    }
}

fn constructor_of<'a>(elements: &'a [ClassElement<'a>]) -> Option<&'a FormalParameters<'a>> {
    elements.iter().find_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value.params),
        _ => None,
    })
}

impl<'s, 'a> Index<'s, 'a> {
    fn of(semantic: &'s Semantic<'a>, shared: &'s BTreeSet<String>) -> Self {
        let mut index = Self { semantic, shared, members: BTreeMap::new(), opaque: BTreeSet::new() };
        for node in semantic.nodes().iter() {
            let (name, value) = match node.kind() {
                AstKind::MethodDefinition(method) => {
                    (method.key.name(), Some(&*method.value.params).filter(|_| method.kind.is_method()))
                }
                AstKind::ObjectProperty(property) => (property.key.name(), parameters_of(&property.value)),
                AstKind::PropertyDefinition(field) => (field.key.name(), field.value.as_ref().and_then(parameters_of)),
                AstKind::AssignmentExpression(assignment) => {
                    let name = assignment.left.as_member_expression().and_then(|member| member.static_property_name());
                    (name.map(Into::into), parameters_of(&assignment.right))
                }
                AstKind::IdentifierReference(name) if name.name == "arguments" => {
                    if let AstKind::Function(function) = this_owner(node, semantic).kind() {
                        index.opaque.insert(function.params.span);
                    }
                    continue;
                }
                _ => continue,
            };
            name.into_iter().for_each(|name| index.members.entry(name.into_owned()).or_default().push(value));
        }
        index
    }

    fn functions(&self, callee: &'a Expression<'a>) -> Option<Vec<&'a FormalParameters<'a>>> {
        let scoping = self.semantic.scoping();
        let found: Vec<_> = match callee {
            Expression::StaticMemberExpression(member) => {
                self.members.get(member.property.name.as_str())?.iter().copied().collect::<Option<_>>()?
            }
            Expression::Identifier(name) => {
                let symbol = symbol_of(name, scoping)?;
                if scoping.symbol_is_mutated(symbol) || !scoping.symbol_redeclarations(symbol).is_empty() {
                    return None;
                }
                vec![match self.semantic.symbol_declaration(symbol).kind() {
                    AstKind::Function(function) => &function.params,
                    AstKind::Class(class) => constructor_of(&class.body.body)?,
                    AstKind::VariableDeclarator(variable) => parameters_of(variable.init.as_ref()?)?,
                    _ => return None,
                }]
            }
            _ => vec![parameters_of(callee)?],
        };
        found.iter().all(|parameters| !self.opaque.contains(&parameters.span)).then_some(found)
    }

    /// `fetch` or `Object.values`, if that is not the program's own.
    fn built_in(&self, callee: &Expression<'a>) -> Option<String> {
        match callee {
            Expression::Identifier(name) if symbol_of(name, self.semantic.scoping()).is_none() => {
                Some(name.name.to_string())
            }
            Expression::StaticMemberExpression(member) if member.object.is_identifier_reference() => {
                let name = format!("{}.{}", self.built_in(&member.object)?, member.property.name);
                Some(name.trim_start_matches("window.").to_owned())
            }
            _ => None,
        }
    }

    /// Whether the value of `node` becomes the text of an error, on which nothing may depend.
    fn is_in_message(&self, node: &AstNode<'a>) -> bool {
        let is_text = |kind: &AstKind<'a>| matches!(kind, AstKind::BinaryExpression(_) | AstKind::TemplateLiteral(_));
        let callee = match self.semantic.nodes().ancestor_kinds(node.id()).take(16).find(|kind| !is_text(kind)) {
            Some(AstKind::CallExpression(call)) => &call.callee,
            Some(AstKind::NewExpression(new)) => &new.callee,
            other => return matches!(other, Some(AstKind::ThrowStatement(_))),
        };
        matches!(self.built_in(callee).as_deref(), Some("Error" | "console.error" | "console.warn" | "console.assert"))
    }
}

/// Each of its steps gives `None` where the string's spelling may matter.
struct Follower<'s, 'a> {
    index: &'s Index<'s, 'a>,
    /// Expressions whose value may hold the string.
    pending: Vec<(NodeId, Wrapping)>,
    usage: Usage,
}

impl<'a> Follower<'_, 'a> {
    fn run(mut self) -> Usage {
        let mut seen = BTreeSet::new();
        while let Some((id, wrapping)) = self.pending.pop() {
            let node = self.index.semantic.nodes().get_node(id);
            let is_lost = seen.len() > MAX_STEPS || wrapping.len() > MAX_WRAPPING;
            if is_lost || (seen.insert((id, wrapping.clone())) && self.step(node, &wrapping).is_none()) {
                self.usage.read_at.get_or_insert(node.span().start as usize);
            }
        }
        self.usage
    }

    fn follow(&mut self, id: NodeId, wrapping: impl Into<Option<Wrapping>>) -> Option<()> {
        self.pending.extend(wrapping.into().map(|wrapping| (id, wrapping)));
        Some(())
    }

    fn load(&mut self, wrapping: &Wrapping) -> Option<()> {
        self.usage.loaded |= wrapping.is_empty();
        wrapping.is_empty().then_some(())
    }

    fn step(&mut self, node: &AstNode<'a>, wrapping: &Wrapping) -> Option<()> {
        let nodes = self.index.semantic.nodes();
        let (span, parent) = (node.span(), nodes.parent_node(node.id()));
        let opens_url = |text: &str| text.trim_end_matches(['"', '\'']).ends_with("url(");
        match parent.kind() {
            _ if self.index.is_in_message(node) => Some(()),
            AstKind::ExpressionStatement(_) | AstKind::IfStatement(_) => Some(()),
            AstKind::ConditionalExpression(choice) if choice.test.span() == span => Some(()),
            AstKind::ConditionalExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::SequenceExpression(_)
            | AstKind::ChainExpression(_) => self.follow(parent.id(), wrapping.clone()),
            AstKind::UnaryExpression(unary) => {
                matches!(unary.operator, UnaryOperator::LogicalNot | UnaryOperator::Typeof).then_some(())
            }
            AstKind::BinaryExpression(binary) => match binary.operator {
                BinaryOperator::In => (binary.left.span() == span).then_some(()),
                BinaryOperator::Addition if string_value(&binary.left).is_some_and(opens_url) => self.load(wrapping),
                operator => (operator.is_equality() && binary.right.is_null_or_undefined()).then_some(()),
            },
            AstKind::TemplateLiteral(template) => {
                let hole = template.expressions.iter().position(|hole| hole.span() == span)?;
                opens_url(&template.quasis[hole].value.raw).then(|| self.load(wrapping))?
            }
            AstKind::ArrayExpression(array) => {
                let is_fixed = |item: &&ArrayExpressionElement<'a>| !item.is_spread();
                let place = array.elements.iter().take_while(is_fixed).position(|item| item.span() == span);
                self.follow(parent.id(), wrapped(wrapping, place.map(|place| place.to_string())))
            }
            AstKind::SpreadElement(_) => {
                let holder = nodes.parent_node(parent.id());
                matches!(holder.kind(), AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_)).then_some(())?;
                self.follow(holder.id(), wrapped(&unwrapped(wrapping, None)?, None))
            }
            AstKind::ObjectProperty(property) if property.value.span() == span => {
                let holder = nodes.parent_node(parent.id());
                let AstKind::ObjectExpression(object) = holder.kind() else { return None };
                // A method could read it through `this`.
                let mut values = object.properties.iter().filter_map(|it| Some(&it.as_property()?.value));
                values.all(|value| !matches!(value, Expression::FunctionExpression(_))).then_some(())?;
                self.follow(holder.id(), wrapped(wrapping, property.key.static_name().map(String::from)))
            }
            AstKind::VariableDeclarator(variable) => self.bind(&variable.id, wrapping),
            AstKind::AssignmentPattern(pattern) => self.bind(&pattern.left, wrapping),
            AstKind::FormalParameter(parameter) => self.bind(&parameter.pattern, wrapping),
            AstKind::AssignmentExpression(assignment) if assignment.operator == AssignmentOperator::Assign => {
                if assignment.left.span() == span {
                    return Some(());
                }
                self.assign(&assignment.left, wrapping)?;
                // `onclick = () => image.src = url` returns it, but hardly to anyone.
                let is_returned = matches!(nodes.parent_kind(parent.id()), AstKind::ArrowFunctionExpression(_));
                let is_dropped = is_returned && assignment.left.is_member_expression();
                self.follow(parent.id(), (!is_dropped).then(|| wrapping.clone()))
            }
            AstKind::ForOfStatement(statement) => match &statement.left {
                ForStatementLeft::VariableDeclaration(list) => {
                    self.bind(&list.declarations.first()?.id, &unwrapped(wrapping, None)?)
                }
                left => self.assign(left.as_assignment_target()?, &unwrapped(wrapping, None)?),
            },
            AstKind::ForInStatement(_) => wrapping.last().map(drop),
            // As the key of a cache, one name does as well as another.
            AstKind::ComputedMemberExpression(member) if member.expression.span() == span => Some(()),
            AstKind::ComputedMemberExpression(member) if !wrapping.is_empty() => {
                let key = match &member.expression {
                    Expression::NumericLiteral(number) => Some(number.value.to_string()),
                    key => string_value(key).map(String::from),
                };
                self.follow(parent.id(), unwrapped(wrapping, key.as_deref()))
            }
            AstKind::StaticMemberExpression(member) => {
                let (name, outer) = (member.property.name.as_str(), nodes.parent_node(parent.id()));
                match outer.kind() {
                    AstKind::CallExpression(call) if is_called(parent, self.index.semantic) => {
                        self.call_method(name, call, outer.id(), wrapping)
                    }
                    _ if wrapping.is_empty() => None,
                    _ => self.follow(parent.id(), unwrapped(wrapping, Some(name)).filter(|_| name != "length")),
                }
            }
            AstKind::CallExpression(call) => self.pass(&call.callee, &call.arguments, span, parent.id(), wrapping),
            AstKind::NewExpression(new) => self.pass(&new.callee, &new.arguments, span, parent.id(), wrapping),
            _ => None,
        }
    }

    fn assign(&mut self, target: &AssignmentTarget<'a>, wrapping: &Wrapping) -> Option<()> {
        match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) => {
                self.store(symbol_of(name, self.index.semantic.scoping())?, wrapping)
            }
            AssignmentTarget::StaticMemberExpression(member)
                if !matches!(member.object, Expression::ThisExpression(_)) =>
            {
                matches!(member.property.name.as_str(), "src" | "poster").then(|| self.load(wrapping))?
            }
            _ => None,
        }
    }

    fn store(&mut self, symbol: SymbolId, wrapping: &Wrapping) -> Option<()> {
        let scoping = self.index.semantic.scoping();
        let reads = scoping.get_resolved_references(symbol).filter(|reference| reference.is_read());
        self.pending.extend(reads.map(|reference| (reference.node_id(), wrapping.clone())));
        let is_global = scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
        (!is_global || !self.index.shared.contains(scoping.symbol_name(symbol))).then_some(())
    }

    fn bind(&mut self, pattern: &BindingPattern<'a>, wrapping: &Wrapping) -> Option<()> {
        let parts: Vec<(Option<String>, &BindingPattern<'a>)> = match pattern {
            BindingPattern::BindingIdentifier(name) => return self.store(name.symbol_id(), wrapping),
            BindingPattern::AssignmentPattern(pattern) => return self.bind(&pattern.left, wrapping),
            BindingPattern::ArrayPattern(array) if array.rest.is_none() => {
                let items = array.elements.iter().enumerate();
                items.filter_map(|(place, item)| Some((Some(place.to_string()), item.as_ref()?))).collect()
            }
            BindingPattern::ObjectPattern(object) if object.rest.is_none() => {
                object.properties.iter().map(|it| (it.key.static_name().map(String::from), &it.value)).collect()
            }
            _ => return None,
        };
        wrapping.last()?;
        parts.into_iter().try_for_each(|(key, part)| {
            unwrapped(wrapping, key.as_deref()).map_or(Some(()), |inner| self.bind(part, &inner))
        })
    }

    fn bind_parameter(&mut self, list: &FormalParameters<'a>, place: usize, wrapping: &Wrapping) -> Option<()> {
        match (list.items.get(place), &list.rest) {
            (Some(parameter), _) => self.bind(&parameter.pattern, wrapping),
            (None, Some(rest)) => self.bind(&rest.rest.argument, &wrapped(wrapping, None)),
            (None, None) => Some(()),
        }
    }

    /// A method of the string, or of an array that holds it.
    fn call_method(&mut self, name: &str, call: &'a CallExpression<'a>, id: NodeId, wrapping: &Wrapping) -> Option<()> {
        let Some(item) = unwrapped(wrapping, None) else {
            return (name == "toString").then(|| self.follow(id, Vec::new()))?;
        };
        if matches!(name, "map" | "flatMap" | "forEach" | "some" | "every" | "filter" | "find") {
            for callback in self.index.functions(call.arguments.first()?.as_expression()?)? {
                self.bind_parameter(callback, 0, &item)?;
                self.bind_parameter(callback, 2, wrapping)?;
            }
        }
        match name {
            "map" | "flatMap" | "forEach" | "some" | "every" | "push" => Some(()),
            "find" | "at" | "pop" => self.follow(id, item),
            "filter" | "slice" | "concat" => self.follow(id, wrapped(&item, None)),
            "entries" => self.follow(id, wrapped(&wrapped(&item, Some("1".into())), None)),
            _ => None,
        }
    }

    fn pass(
        &mut self,
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
        id: NodeId,
        wrapping: &Wrapping,
    ) -> Option<()> {
        let place = arguments.iter().take_while(|it| !it.is_spread()).position(|it| it.span() == span)?;
        let item = unwrapped(wrapping, None);
        match (self.index.built_in(callee).as_deref().unwrap_or_default(), place) {
            ("fetch" | "Audio", 0) => return self.load(wrapping),
            ("Array.isArray", _) => return Some(()),
            ("Object.keys", _) => return item.map(drop),
            ("Object.freeze", _) => return self.follow(id, wrapping.clone()),
            ("Object.values", _) => return self.follow(id, wrapped(&item?, None)),
            ("Object.entries", _) => return self.follow(id, wrapped(&wrapped(&item?, Some("1".into())), None)),
            _ => {}
        }
        let first = arguments[0].as_expression().and_then(string_value).unwrap_or_default().to_ascii_lowercase();
        let method =
            callee_name(callee).filter(|name| callee.is_member_expression() && !self.index.members.contains_key(*name));
        match (method, first.as_str(), place) {
            (Some("open"), "get", 1) | (Some("setAttribute"), "src", 1) => self.load(wrapping),
            (Some("get" | "has" | "set"), _, 0) if wrapping.is_empty() => Some(()),
            _ => self.index.functions(callee)?.into_iter().try_for_each(|it| self.bind_parameter(it, place, wrapping)),
        }
    }
}
