//! The values of expressions.

use oxc::ast::AstKind;
use oxc::ast::ast::{
    Argument, ArrayExpression, ArrayExpressionElement, AssignmentExpression, BinaryExpression, ChainElement,
    Expression, MemberExpression, ObjectExpression, ObjectPropertyKind, PropertyKind, TemplateLiteral,
};
use oxc::span::{GetSpan, Span};
use oxc::syntax::identifier::is_identifier_part;
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator, LogicalOperator, UnaryOperator};

use super::{Collector, Place};
use crate::analysis::LONGEST_NAME;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::analysis::library::{self, EXTENSIBLE, NUMBER_METHODS};
use crate::syntax::{string_value, symbol_of};

/// The most elements of an array literal that are told apart.
const LONGEST_TUPLE: usize = 16;

impl<'a> Collector<'_, 'a> {
    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Var {
        use Expression as E;
        match expression {
            E::BooleanLiteral(_) | E::NullLiteral(_) | E::NumericLiteral(_) | E::BigIntLiteral(_) => NOTHING,
            E::RegExpLiteral(_) | E::ImportMeta(_) => self.graph.just(BROWSER),
            E::StringLiteral(string) => self.string(&string.value),
            E::TemplateLiteral(template) => self.template(template),
            E::Identifier(name) => self.reference(name, false),
            E::ThisExpression(_) => self.context.this,
            E::Super(_) => {
                let prototypes = self.graph.derive(self.context.home, Action::Prototypes);
                self.graph.union(&[prototypes, self.context.this])
            }
            E::NewTarget(_) => {
                let constructor = self.graph.load_word(self.context.this, "constructor");
                self.graph.union(&[constructor, self.context.function])
            }
            E::ArrayExpression(array) => self.array(array),
            E::ObjectExpression(object) => self.object(object),
            E::FunctionExpression(function) => self.plain_function(function),
            E::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            E::ClassExpression(class) => self.class(class),
            E::AssignmentExpression(assignment) => self.assignment(assignment),
            E::UpdateExpression(update) => {
                let place = self.target(&update.argument);
                self.get(place);
                self.put(place, NOTHING);
                NOTHING
            }
            E::UnaryExpression(unary) => {
                self.value(&unary.argument);
                if unary.operator == UnaryOperator::Typeof { self.graph.just(STRING) } else { NOTHING }
            }
            E::BinaryExpression(binary) => self.binary(binary),
            E::PrivateInExpression(test) => {
                self.value(&test.right);
                NOTHING
            }
            E::LogicalExpression(logical) => {
                let mut left = self.value(&logical.left);
                if logical.operator == LogicalOperator::And && left != NOTHING {
                    left = self.graph.derive(left, Action::Falsy);
                }
                self.or_default(left, Some(&logical.right))
            }
            E::ConditionalExpression(choice) => {
                self.value(&choice.test);
                let consequent = self.in_branch(&choice.test, true, |this| this.value(&choice.consequent));
                let alternate = self.in_branch(&choice.test, false, |this| this.value(&choice.alternate));
                self.graph.union(&[consequent, alternate])
            }
            E::SequenceExpression(sequence) => sequence.expressions.iter().fold(NOTHING, |_, next| self.value(next)),
            E::ParenthesizedExpression(inner) => self.value(&inner.expression),
            E::AwaitExpression(wait) => {
                let value = self.value(&wait.argument);
                self.graph.derive(value, Action::Await)
            }
            E::YieldExpression(step) => {
                let mut value = self.or_default(NOTHING, step.argument.as_ref());
                let sent = self.graph.load(self.context.generator, KEYS);
                if step.delegate {
                    let arguments = vec![sent];
                    self.graph.invoke(value, "next", Call { arguments, ..Call::default() });
                    value = self.graph.derive(value, Action::Iterate);
                }
                self.graph.flow(value, self.context.returned);
                if step.delegate { value } else { sent }
            }
            E::CallExpression(call) => {
                let arguments = self.arguments(&call.arguments);
                self.call(&call.callee, arguments)
            }
            E::NewExpression(new) => {
                let (callee, arguments) = (self.value(&new.callee), self.arguments(&new.arguments));
                self.locate(new.span);
                self.graph.call(callee, Call { is_new: true, origin: self.graph.calls.len(), ..arguments })
            }
            E::TaggedTemplateExpression(tagged) => {
                let string = self.graph.just(STRING);
                let pieces = self.graph.collection(Kind::List, string);
                self.graph.store_word(pieces, "raw", pieces);
                let holes = tagged.quasi.expressions.iter().map(|hole| self.value(hole));
                let arguments = std::iter::once(pieces).chain(holes).collect();
                self.call(&tagged.tag, Call { arguments, ..Call::default() })
            }
            E::ChainExpression(chain) => match (&chain.expression, chain.expression.as_member_expression()) {
                (ChainElement::CallExpression(call), _) => {
                    let arguments = self.arguments(&call.arguments);
                    self.call(&call.callee, arguments)
                }
                (_, member) => member.map_or(NOTHING, |member| self.read_member(member)),
            },
            E::ImportExpression(import) => {
                self.value(&import.source);
                let options = self.or_default(NOTHING, import.options.as_ref());
                self.graph.sweep(options, Sweep::Expose);
                self.graph.just(FOREIGN)
            }
            _ => match expression.as_member_expression() {
                Some(member) => self.read_member(member),
                None => self.graph.just(FOREIGN),
            },
        }
    }

    fn read_member(&mut self, member: &MemberExpression<'a>) -> Var {
        if let MemberExpression::ComputedMemberExpression(member) = member
            && let Expression::NumericLiteral(index) = &member.expression
            && index.value.fract() == 0.0
        {
            let list = self.value(&member.object);
            return self.graph.derive(list, |item| Action::Index(index.value as usize, item));
        }
        let place = self.member(member);
        self.get(place)
    }

    pub(super) fn member(&mut self, member: &MemberExpression<'a>) -> Place {
        let object = self.value(member.object());
        match member {
            MemberExpression::StaticMemberExpression(member) => {
                Place::Member(object, self.site(&member.property.name, member.property.span, Form::Bare))
            }
            MemberExpression::ComputedMemberExpression(member) => {
                Place::Member(object, self.computed_key(&member.expression))
            }
            MemberExpression::PrivateFieldExpression(member) => {
                Place::Private(self.private_name(&member.field.name), object)
            }
        }
    }

    fn arguments(&mut self, arguments: &[Argument<'a>]) -> Call {
        let mut call = Call::default();
        for argument in arguments {
            let value = match argument {
                Argument::SpreadElement(spread) => {
                    if call.spread == NOTHING {
                        call.spread = self.graph.var();
                    }
                    let iterable = self.value(&spread.argument);
                    self.graph.derive(iterable, Action::Iterate)
                }
                _ => self.value(argument.to_expression()),
            };
            match call.spread {
                NOTHING => call.arguments.push(value),
                spread => self.graph.flow(value, spread),
            }
        }
        call
    }

    fn call(&mut self, callee: &Expression<'a>, mut call: Call) -> Var {
        let member = match callee {
            Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
            _ => callee.as_member_expression(),
        };
        let is_dropped =
            |it: &MemberExpression<'a>| self.is_global(it.object(), "console") && it.static_property_name().is_some();
        if self.shared.drops_console && self.with_objects.is_empty() && member.is_some_and(is_dropped) {
            return NOTHING;
        }
        let function = match member.map(|member| self.member(member)) {
            Some(Place::Member(_, key)) if member.is_some_and(|member| member.object().is_super()) => {
                call.this = Some(self.context.this);
                let prototypes = self.graph.derive(self.context.home, Action::Prototypes);
                let (method, inherited) = (self.graph.read(prototypes, key), self.graph.fresh(Kind::Instance));
                // A class without a parent still has the methods of every object.
                let builtin = self.graph.read(inherited, key);
                self.graph.union(&[method, builtin])
            }
            Some(Place::Member(object, key)) => {
                let (call, result) = self.graph.new_call(Call { origin: self.graph.calls.len(), ..call });
                self.graph.rule(object, Action::Member(key, Access::Invoke(call)));
                if member.and_then(|it| it.static_property_name()).is_some_and(|name| NUMBER_METHODS.contains(&name)) {
                    self.graph.add(result, STRING);
                    self.lend_options_of_number_method(call, member);
                }
                return result;
            }
            Some(place @ Place::Private(_, object)) => {
                call.this = Some(object);
                self.get(place)
            }
            _ if callee.is_super() => {
                let call = Call { this: Some(self.context.this), origin: self.graph.calls.len(), ..call };
                // The parent's constructor may return another object, which then becomes `this`.
                let other = self.graph.call(self.context.parent, call);
                self.graph.flow(other, self.context.this);
                self.graph.flow(other, self.context.returned);
                return self.context.this;
            }
            _ => {
                let function = self.value(callee);
                if self.is_global(callee, "eval") {
                    self.graph.give_up(Reason::Eval);
                }
                if !self.with_objects.is_empty() {
                    let window = self.graph.just(GLOBAL);
                    call.this = Some(self.graph.union(&[&self.with_objects[..], &[window]].concat()));
                }
                function
            }
        };
        self.locate(callee.span());
        self.graph.call(function, Call { origin: self.graph.calls.len(), ..call })
    }

    fn lend_options_of_number_method(&mut self, call: CallId, member: Option<&MemberExpression<'a>>) {
        if member.and_then(|member| member.static_property_name()) == Some("toLocaleString") {
            for argument in self.graph.calls[call].arguments.clone() {
                self.graph.sweep(argument, Sweep::Lend);
            }
        }
    }

    fn is_global(&self, expression: &Expression<'a>, word: &str) -> bool {
        matches!(expression, Expression::Identifier(name)
            if name.name == word && symbol_of(name, self.semantic.scoping()).is_none())
    }

    fn array(&mut self, array: &ArrayExpression<'a>) -> Var {
        let mut items = Vec::new();
        for element in &array.elements {
            if let ArrayExpressionElement::SpreadElement(spread) = element {
                let iterable = self.value(&spread.argument);
                items.push(self.graph.derive(iterable, Action::Iterate));
            } else {
                items.extend(element.as_expression().map(|item| self.value(item)));
            }
        }
        let is_plain = array.elements.iter().all(|element| element.is_expression());
        if is_plain && (2..=LONGEST_TUPLE).contains(&items.len()) && items.iter().any(|&item| item != NOTHING) {
            return self.graph.tuple(&items);
        }
        let items = self.graph.union(&items);
        self.graph.collection(Kind::List, items)
    }

    fn object(&mut self, literal: &ObjectExpression<'a>) -> Var {
        let object = self.graph.fresh(Kind::Literal);
        let ends = literal.properties.iter().skip(1).map(|next| next.span().start).chain([literal.span.end - 1]);
        for (property, end) in literal.properties.iter().zip(ends) {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let source = self.value(&spread.argument);
                    self.locate(spread.span);
                    self.graph.rule(object, Action::CopyFrom(source));
                    continue;
                }
            };
            let key = self.key(&property.key, property.shorthand);
            let removal = self.is_inert(&property.value).then_some(property.span.start as usize..end as usize);
            self.define(key, removal, "");
            let value = match &property.value {
                Expression::FunctionExpression(function) if property.method || property.kind != PropertyKind::Init => {
                    self.method(function, object)
                }
                value => self.value(value),
            };
            self.locate(property.span);
            self.name_after(key, &property.value);
            let is_data = property.kind == PropertyKind::Init;
            self.graph.rule(object, Action::Member(key, Access::Write(if is_data { value } else { NOTHING })));
            if !is_data {
                self.accessor(object, key, value, property.kind == PropertyKind::Get);
            }
        }
        object
    }

    /// Whether evaluating `value` can be left out unnoticed.
    pub(super) fn is_inert(&self, value: &Expression<'a>) -> bool {
        match value {
            Expression::Identifier(name) => {
                self.with_objects.is_empty()
                    && (name.name == "undefined" || symbol_of(name, self.semantic.scoping()).is_some())
            }
            Expression::UnaryExpression(unary) => unary.argument.is_literal(),
            Expression::ArrayExpression(array) => {
                array.elements.iter().all(|item| item.as_expression().is_some_and(|item| self.is_inert(item)))
            }
            Expression::ObjectExpression(object) => object.properties.iter().all(|property| {
                matches!(property, ObjectPropertyKind::ObjectProperty(property)
                    if !property.computed && self.is_inert(&property.value))
            }),
            _ => value.is_literal() || value.is_function() || string_value(value).is_some(),
        }
    }

    fn assignment(&mut self, assignment: &AssignmentExpression<'a>) -> Var {
        let Some(target) = assignment.left.as_simple_assignment_target() else {
            let value = self.value(&assignment.right);
            self.assign(&assignment.left, value);
            return value;
        };
        let member = target.as_member_expression();
        if assignment.operator == AssignmentOperator::Assign
            && let Some(value) = member.and_then(|member| self.extend_builtin(member, &assignment.right))
        {
            return value;
        }
        let (place, mut value) = (self.target(target), self.value(&assignment.right));
        self.locate(assignment.span);
        if assignment.operator != AssignmentOperator::Assign {
            let old = self.get(place);
            value = match assignment.operator {
                AssignmentOperator::Addition => self.joined(&[old, value], string_value(&assignment.right)),
                operator if operator.is_logical() => self.graph.union(&[old, value]),
                _ => NOTHING,
            };
        } else if let (Place::Member(_, key), Some(member)) = (place, member)
            && self.is_surely_an_object(member.object())
        {
            // `this.unread = f()` becomes `0 ? 0 : f()`, which parses alike wherever it stands.
            self.define(key, self.up_to_value(assignment), "0?0:");
        }
        self.put(place, value);
        value
    }

    /// The text from the start of an assignment to its `=`, if the value can stand alone in its place.
    fn up_to_value(&self, assignment: &AssignmentExpression<'a>) -> Option<std::ops::Range<usize>> {
        let between = Span::new(assignment.left.span().end, assignment.right.span().start);
        let text = between.source_text(self.semantic.source_text());
        let equals = text.find('=').filter(|&equals| text[..equals].trim().is_empty())?;
        let starts_bare = assignment.span.start == assignment.left.span().start;
        starts_bare.then_some(assignment.span.start as usize..between.start as usize + equals + 1)
    }

    fn is_surely_an_object(&self, expression: &Expression<'a>) -> bool {
        let scoping = self.semantic.scoping();
        match expression {
            Expression::ThisExpression(_) => true,
            Expression::StaticMemberExpression(member) => {
                member.property.name == "prototype"
                    && member.object.is_identifier_reference()
                    && self.is_surely_an_object(&member.object)
            }
            Expression::Identifier(name) if self.with_objects.is_empty() => {
                let symbol = symbol_of(name, scoping).filter(|&symbol| {
                    scoping.symbol_redeclarations(symbol).is_empty() && !self.mutated.contains(&symbol)
                });
                symbol.is_some_and(|symbol| match self.semantic.symbol_declaration(symbol).kind() {
                    AstKind::Function(_) | AstKind::Class(_) => true,
                    AstKind::VariableDeclarator(variable) => {
                        variable.id.is_binding_identifier()
                            && variable.init.as_ref().is_some_and(|value| {
                                value.is_function()
                                    || matches!(value, Expression::ObjectExpression(_) | Expression::ClassExpression(_))
                            })
                    }
                    _ => false,
                })
            }
            _ => false,
        }
    }

    /// `Array.prototype.last = function () {}`
    fn extend_builtin(&mut self, member: &MemberExpression<'a>, value: &Expression<'a>) -> Option<Var> {
        let (word, prototype) = (member.static_property_name()?, member.object().as_member_expression()?);
        let constructor = EXTENSIBLE.into_iter().find(|name| self.is_global(prototype.object(), name))?;
        if prototype.static_property_name() != Some("prototype") {
            return None;
        }
        let source = |span: Span| span.source_text(self.semantic.source_text());
        let is_unneeded_polyfill = library::is_standard(constructor, word)
            && matches!(value, Expression::LogicalExpression(either)
                if either.operator != LogicalOperator::And && source(either.left.span()) == source(member.span()));
        let (name, value) = (self.graph.name(word), self.value(value));
        if !is_unneeded_polyfill {
            // The language calls these by itself.
            if matches!(word, "toString" | "valueOf" | "then") {
                self.graph.give_up(Reason::BuiltinPrototype);
            }
            let new = self.graph.var();
            let extension = *self.graph.extensions.entry(name).or_insert(new);
            self.graph.flow(value, extension);
            self.graph.defined.insert(name);
            // `for`-`in` lists it, and a computed key may then read it.
            self.graph.rule(value, Action::CallBack);
        }
        Some(value)
    }

    fn binary(&mut self, binary: &BinaryExpression<'a>) -> Var {
        if binary.operator == BinaryOperator::In {
            let (key, object) = (self.computed_key(&binary.left), self.value(&binary.right));
            self.graph.read(object, key);
            return NOTHING;
        }
        let operands = [self.value(&binary.left), self.value(&binary.right)];
        if binary.operator != BinaryOperator::Addition {
            return NOTHING;
        }
        self.locate(binary.span);
        let earlier = match &binary.left {
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => [&sum.left, &sum.right],
            other => [other, other],
        };
        let literals = earlier.into_iter().chain([&binary.right]).filter_map(string_value);
        self.joined(&operands, literals)
    }

    fn template(&mut self, template: &TemplateLiteral<'a>) -> Var {
        if let Some(text) = template.single_quasi() {
            return self.string(&text);
        }
        let holes: Vec<Var> = template.expressions.iter().map(|hole| self.value(hole)).collect();
        self.locate(template.span);
        self.joined(&holes, template.quasis.iter().map(|piece| piece.value.cooked.map_or("", |text| text.as_str())))
    }

    /// The sum of `operands`, which is a string that contains each of `literals` if there are any.
    fn joined<'t>(&mut self, operands: &[Var], literals: impl IntoIterator<Item = &'t str>) -> Var {
        let is_no_name = |text: &str| !text.chars().all(is_identifier_part);
        let key = literals.into_iter().max_by_key(|text| (is_no_name(text), text.len())).map(|text| match text {
            _ if is_no_name(text) => ELEMENTS,
            _ if text.len() <= LONGEST_NAME => ANY_KEY,
            _ => self.graph.intern(Spelling::Containing(text.to_owned())),
        });
        if key.is_none() && operands.iter().all(|&operand| operand == NOTHING) {
            return NOTHING;
        }
        let sum = if key.is_none() { self.graph.var() } else { NOTHING };
        operands.iter().for_each(|&operand| self.graph.rule(operand, Action::Stringify(sum)));
        key.map_or(sum, |key| {
            let text = self.graph.constant(Kind::Text(key));
            self.graph.just(text)
        })
    }
}
