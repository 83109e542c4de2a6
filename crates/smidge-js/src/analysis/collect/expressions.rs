//! The values of expressions.

use oxc::ast::AstKind;
use oxc::ast::ast::{
    ArrayExpression, ArrayExpressionElement, AssignmentExpression, BinaryExpression, ChainElement, Expression,
    MemberExpression, ObjectExpression, ObjectPropertyKind, PropertyKind, StaticMemberExpression, UnaryExpression,
};
use oxc::span::{GetSpan, Span};
use oxc::syntax::operator::{AssignmentOperator, BinaryOperator, LogicalOperator, UnaryOperator};

use super::{Collector, Place};
use crate::analysis::graph::*;
use crate::platform::{Context, Sink, library};
use crate::syntax::{range, string_value, symbol_of};

/// The most elements of an array literal that are told apart.
const LONGEST_TUPLE: usize = 16;

impl<'a> Collector<'_, 'a> {
    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Var {
        use Expression as E;
        match expression {
            E::NullLiteral(_) => NOTHING,
            E::BooleanLiteral(_) | E::NumericLiteral(_) | E::BigIntLiteral(_) => {
                self.shared.has_big_integers |= expression.is_big_int_literal();
                self.graph.just(NUMBER)
            }
            E::RegExpLiteral(_) | E::ImportMeta(_) => self.graph.just(BROWSER),
            E::StringLiteral(_) | E::TemplateLiteral(_) => self.text(expression),
            E::Identifier(name) => self.reference(name, Manner::Read),
            E::ThisExpression(this) => self.this(this.span, true),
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
                let (old, number) = (self.get(place), self.graph.just(NUMBER));
                self.graph.use_as(old, Sink::Inspected);
                self.put(place, number);
                number
            }
            E::UnaryExpression(unary) => self.unary(unary),
            E::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => self.text(expression),
            E::BinaryExpression(binary) => self.binary(binary),
            E::PrivateInExpression(test) => {
                self.value(&test.right);
                self.graph.just(NUMBER)
            }
            E::LogicalExpression(logical) => {
                let mut left = self.value(&logical.left);
                if logical.operator == LogicalOperator::And && left != NOTHING && left != self.graph.just(NUMBER) {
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
                self.wait_for(value)
            }
            E::YieldExpression(step) => {
                let mut value = self.or_default(NOTHING, step.argument.as_ref());
                let sent = self.graph.load(self.context.generator, KEYS);
                if step.delegate {
                    let [plain, later] =
                        ["@@iterator", "@@asyncIterator"].map(|it| self.graph.invoke(value, it, Call::default()));
                    let iterator = self.graph.union(&[plain, later, value]);
                    for method in ["next", "return", "throw"] {
                        self.graph.invoke(iterator, method, Call { arguments: vec![sent], ..Call::default() });
                    }
                    value = self.graph.derive(value, Action::Iterate);
                }
                self.graph.flow(value, self.context.returned);
                if step.delegate { value } else { sent }
            }
            E::CallExpression(call) => self.call_in_text(expression, call),
            E::NewExpression(new) => {
                let (callee, arguments) = (self.value(&new.callee), self.arguments(&new.arguments));
                self.locate(new.span);
                self.graph.call(callee, Call { is_new: true, origin: self.graph.calls.len(), ..arguments })
            }
            E::TaggedTemplateExpression(tagged) => {
                let pieces = self.template_object(&tagged.quasi);
                let holes = tagged.quasi.expressions.iter().map(|hole| self.value(hole));
                let arguments = std::iter::once(pieces).chain(holes).collect();
                self.call(&tagged.tag, Call { arguments, ..Call::default() })
            }
            E::ChainExpression(chain) => match (&chain.expression, chain.expression.as_member_expression()) {
                (ChainElement::CallExpression(call), _) => self.call_in_text(expression, call),
                (_, member) => member.map_or(NOTHING, |member| self.read_member(member)),
            },
            E::ImportExpression(import) => {
                let url = self.value(&import.source);
                self.graph.use_as(url, Sink::Script);
                self.graph.use_as(url, Sink::Module);
                self.shared.has_dynamic_import = true;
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

    /// The value is compared, or turned into a number.
    pub(super) fn inspected(&mut self, expression: &Expression<'a>) {
        let value = self.value(expression);
        self.locate(expression.span());
        self.graph.use_as(value, Sink::Inspected);
    }

    /// The value is tested for being equal to each of the `others`.
    pub(super) fn compared<'e>(&mut self, one: &Expression<'a>, others: impl Iterator<Item = &'e Expression<'a>>)
    where
        'a: 'e,
    {
        let value = self.value(one);
        for other in others {
            let against = self.value(other);
            self.locate(one.span());
            self.graph.use_for(value, Purpose::ComparedWith(against));
            self.locate(other.span());
            self.graph.use_for(against, Purpose::ComparedWith(value));
        }
    }

    pub(super) fn wait_for(&mut self, value: Var) -> Var {
        let at = self.graph.at;
        self.graph.here().queues_microtask.get_or_insert(at);
        self.graph.derive(value, Action::Await)
    }

    /// `is_shown` says that it is used other than to reach a member.
    fn this(&mut self, span: Span, is_shown: bool) -> Var {
        self.locate(span);
        if let Some(owner) = self.context.owner {
            let (at, function) = (self.graph.at, &mut self.graph.functions[owner]);
            function.uses_this.get_or_insert(at);
            function.shows_this = function.shows_this.or(is_shown.then_some(at));
        }
        self.context.this
    }

    fn unary(&mut self, unary: &UnaryExpression<'a>) -> Var {
        match (unary.operator, &unary.argument) {
            (UnaryOperator::Typeof | UnaryOperator::Delete, Expression::Identifier(name)) => {
                self.reference(name, Manner::Tested);
            }
            (UnaryOperator::UnaryPlus | UnaryOperator::UnaryNegation | UnaryOperator::BitwiseNot, argument) => {
                self.inspected(argument);
            }
            (_, argument) => _ = self.value(argument),
        }
        if unary.operator == UnaryOperator::Delete {
            let argument = unary.argument.get_inner_expression();
            let name = argument.as_member_expression().and_then(|it| it.static_property_name());
            self.shared.deleted.insert(name.unwrap_or_default().to_owned());
            self.note_member_write();
        }
        match unary.operator {
            UnaryOperator::Typeof => self.graph.just(STRING),
            UnaryOperator::Void => NOTHING,
            _ => self.graph.just(NUMBER),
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
        if let (Place::Member(_, Key::Written(site)), MemberExpression::StaticMemberExpression(member)) =
            (place, member)
            && Context::Webgl2.constant(&member.property.name).is_some()
        {
            self.note_constant(site, member);
        }
        self.get(place)
    }

    fn note_constant(&mut self, site: SiteId, member: &StaticMemberExpression<'a>) -> Option<()> {
        let (mut path, mut link) = (Vec::new(), member);
        while let Expression::StaticMemberExpression(inner) = Some(&link.object).filter(|_| !link.optional)? {
            path.push(self.graph.name(&inner.property.name));
            link = inner;
        }
        match &link.object {
            Expression::Identifier(name) => path.push(self.graph.name(&name.name)),
            other => matches!(other, Expression::ThisExpression(_)).then_some(())?,
        }
        let source = |span: Span| span.source_text(self.semantic.source_text());
        let mut around = self.semantic.nodes().ancestor_kinds(member.node_id()).peekable();
        // A number could not stand there.
        if matches!(around.peek()?, AstKind::StaticMemberExpression(_) | AstKind::UnaryExpression(_)) {
            return None;
        }
        let is_operator =
            |kind: &AstKind<'a>| matches!(kind, AstKind::BinaryExpression(_) | AstKind::ConditionalExpression(_));
        let follows_method = matches!(around.find(|kind| !is_operator(kind))?, AstKind::CallExpression(call)
            if call.callee.as_member_expression().is_some_and(|it| source(it.object().span()) == source(member.object.span())));
        self.graph.constant_reads.push(ConstantRead { site, range: range(member.span), path, follows_method });
        Some(())
    }

    pub(super) fn member(&mut self, member: &MemberExpression<'a>) -> Place {
        let object = match member.object() {
            Expression::ThisExpression(this) => self.this(this.span, member.optional()),
            object => self.value(object),
        };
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
        let number = self.graph.just(NUMBER);
        let has_objects = items.iter().any(|&item| item != NOTHING && item != number);
        if is_plain && has_objects && (2..=LONGEST_TUPLE).contains(&items.len()) {
            return self.graph.tuple(&items);
        }
        let items = self.graph.union(&items);
        self.graph.list(items)
    }

    fn object(&mut self, literal: &ObjectExpression<'a>) -> Var {
        let object = self.graph.fresh(ValueKind::Literal);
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
            if let Key::Written(site) = key {
                self.graph.sites[site].is_initial = true;
            }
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
        if let Some(value) = self.copy_by_key(assignment) {
            return value;
        }
        let member = target.as_member_expression();
        if member.is_some_and(|member| self.is_unneeded_polyfill(member, assignment)) {
            return self.value(&assignment.right);
        }
        let (place, mut value) = (self.target(target), self.value(&assignment.right));
        self.locate(assignment.span);
        if assignment.operator != AssignmentOperator::Assign {
            let old = self.get(place);
            value = match assignment.operator {
                AssignmentOperator::Addition => self.appended(old, value, &assignment.right),
                operator if operator.is_logical() => self.graph.union(&[old, value]),
                _ => {
                    [old, value].into_iter().for_each(|operand| self.graph.use_as(operand, Sink::Inspected));
                    self.graph.just(NUMBER)
                }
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

    pub(super) fn is_surely_an_object(&self, expression: &Expression<'a>) -> bool {
        match expression {
            Expression::ThisExpression(_) => true,
            Expression::StaticMemberExpression(member) => {
                member.property.name == "prototype"
                    && member.object.is_identifier_reference()
                    && self.is_surely_an_object(&member.object)
            }
            Expression::Identifier(name) => self.always_holds(name, |value| {
                value.is_function() || matches!(value, Expression::ObjectExpression(_) | Expression::ClassExpression(_))
            }),
            _ => false,
        }
    }

    /// `Array.prototype.map = Array.prototype.map || function () {}`
    fn is_unneeded_polyfill(&self, member: &MemberExpression<'a>, assignment: &AssignmentExpression<'a>) -> bool {
        let source = |span: Span| span.source_text(self.semantic.source_text());
        let prototype =
            member.object().as_member_expression().filter(|it| it.static_property_name() == Some("prototype"));
        let constructor = prototype.and_then(|it| it.object().get_identifier_reference());
        let constructor = constructor.filter(|name| symbol_of(name, self.semantic.scoping()).is_none());
        constructor.zip(member.static_property_name()).is_some_and(|(it, word)| library::is_standard(&it.name, word))
            && assignment.operator == AssignmentOperator::Assign
            && matches!(&assignment.right, Expression::LogicalExpression(either)
                if either.operator != LogicalOperator::And && source(either.left.span()) == source(member.span()))
    }

    fn binary(&mut self, binary: &BinaryExpression<'a>) -> Var {
        let sides = [&binary.left, &binary.right];
        match binary.operator {
            BinaryOperator::In => {
                let (key, object) = (self.computed_key(&binary.left), self.value(&binary.right));
                self.graph.read(object, key);
                self.shared.tests_keys = true;
            }
            BinaryOperator::Instanceof => {
                let [object, class] = sides.map(|side| self.value(side));
                self.graph.load_word(class, "prototype");
                let call = Call { arguments: vec![object], timing: Timing::Implicit, ..Call::default() };
                self.graph.invoke(class, "@@hasInstance", call);
            }
            operator if operator.is_equality() && sides.iter().any(|side| side.is_null_or_undefined()) => {
                sides.into_iter().for_each(|side| _ = self.value(side));
            }
            operator if operator.is_equality() => self.compared(&binary.left, std::iter::once(&binary.right)),
            _ => sides.into_iter().for_each(|side| self.inspected(side)),
        }
        self.graph.just(NUMBER)
    }
}
