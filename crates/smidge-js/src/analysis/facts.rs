//! How a program meets the global scope: the names it declares, uses, and may reach without naming them.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, AssignmentTarget, BindingPattern, Expression};
use oxc::semantic::{AstNode, Semantic, SymbolFlags, SymbolId};
use oxc::span::GetSpan;
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};

use crate::syntax::{self, callee_name, is_called, string_value, symbol_of, this_owner};
use crate::{Error, Goal, Program, Script, Source, Surroundings};

/// Names under which a page finds its own global object.
pub(crate) const GLOBAL_OBJECT: [&str; 6] = ["window", "self", "globalThis", "top", "parent", "frames"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Declaration {
    /// Keeps the value of an existing global of that name until it is assigned.
    Var,
    Function,
    /// `let`, `const` or `class`.
    Lexical,
}

/// How a program meets the global scope. For a module, ask the minified program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facts {
    /// Names that it uses and does not declare.
    pub free: BTreeSet<String>,
    /// Names that it adds to the global scope.
    pub declared: BTreeMap<String, Declaration>,
    /// Globals that it may reach by another way: `window.x`, or code in a string (`onclick="x()"`, `eval("x")`).
    pub indirect: BTreeSet<String>,
    /// It may reach globals whose names cannot be told: `window[key]`, `eval(text)`.
    pub dynamic: bool,
    /// It calls `document.write`, or reads `document.currentScript`.
    pub needs_parser: bool,
    pub top_level_await: bool,
}

impl Facts {
    /// The facts of an inline handler or `javascript:` URL. Code that does not parse reaches nothing.
    pub fn of_handler(code: &str) -> Facts {
        // As in a browser, it is the body of a method: `this` is the element and `return` is allowed.
        let script = Script::whole(Source::new("handler.js", format!("({{handler(event){{{code}\n}}}})")));
        let facts = || {
            let allocator = oxc::allocator::Allocator::default();
            let tree = syntax::parse_script(&allocator, &script, Goal::Classic.source_type())?;
            Ok(Reach::of(&syntax::analyse(&tree)).facts)
        };
        syntax::measure(&script).and_then(|depth| depth.run(facts)).unwrap_or_default()
    }
}

impl Program {
    pub fn facts(&self) -> Result<Facts, Error> {
        self.facts_within(&Surroundings::default())
    }

    pub fn facts_within(&self, surroundings: &Surroundings) -> Result<Facts, Error> {
        self.study(|semantic| Reach::within(semantic, surroundings).facts)
    }
}

/// [`Facts`], with the difference that matters for `let`, `const` and `class`: the global object does not hold
/// them, so only code can reach them.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    pub facts: Facts,
    /// The part of `facts.indirect` that was found in code in strings.
    pub named_in_code: BTreeSet<String>,
    /// It runs code that cannot be read here.
    pub runs_unknown_code: bool,
    /// It reads properties of the global object whose names cannot be told at all.
    computes_any_name: bool,
    /// The known parts of other computed names: `RequestAnimationFrame` in `window[vendor + "RequestAnimationFrame"]`.
    name_parts: BTreeSet<String>,
}

impl Reach {
    pub fn of(semantic: &Semantic<'_>) -> Self {
        Self::within(semantic, &Surroundings::default())
    }

    pub fn within(semantic: &Semantic<'_>, surroundings: &Surroundings) -> Self {
        let is_golfed = surroundings.golf.is_some() && surroundings.shim.is_some();
        let mut finder =
            Finder { semantic, reach: Self::default(), aliases: BTreeSet::new(), builds_code: false, is_golfed };
        semantic.nodes().iter().for_each(|node| finder.look_at(node));
        let Finder { mut reach, builds_code, .. } = finder;
        if builds_code {
            reach.named_in_code.extend(semantic.nodes().iter().filter_map(|node| text_of(node.kind())).flat_map(words));
        }

        let (scoping, facts) = (semantic.scoping(), &mut reach.facts);
        facts.free.extend(scoping.root_unresolved_references().keys().map(|name| name.to_string()));
        facts.free.remove("arguments");
        if !semantic.source_type().is_module() {
            for symbol in scoping.iter_bindings_in(scoping.root_scope_id()) {
                facts
                    .declared
                    .insert(scoping.symbol_name(symbol).to_owned(), declaration(scoping.symbol_flags(symbol)));
            }
        }
        facts.indirect.extend(reach.named_in_code.iter().cloned());
        facts.dynamic = reach.runs_unknown_code || reach.computes_any_name || !reach.name_parts.is_empty();
        reach
    }

    /// Whether the program may put `name` together, and look it up on the global object.
    pub fn may_compute(&self, name: &str) -> bool {
        self.computes_any_name || self.name_parts.iter().any(|part| name.contains(part))
    }
}

pub(crate) fn declaration(flags: SymbolFlags) -> Declaration {
    if flags.is_function() {
        Declaration::Function
    } else if flags.contains(SymbolFlags::FunctionScopedVariable) {
        Declaration::Var
    } else {
        Declaration::Lexical
    }
}

struct Finder<'s, 'a> {
    semantic: &'s Semantic<'a>,
    reach: Reach,
    /// Variables that are known to hold the global object.
    aliases: BTreeSet<SymbolId>,
    /// It puts handlers together from pieces, so any of its strings may end up as code.
    builds_code: bool,
    /// In a JS1k entry, the text that `Function` gets is taken to be made of the program's own strings.
    is_golfed: bool,
}

impl<'a> Finder<'_, 'a> {
    fn look_at(&mut self, node: &AstNode<'a>) {
        let scoping = self.semantic.scoping();
        match node.kind() {
            AstKind::IdentifierReference(name) if symbol_of(name, scoping).is_none() => match name.name.as_str() {
                name if GLOBAL_OBJECT.contains(&name) => self.follow_global_object(node),
                name => self.look_at_evaluator(name, node),
            },
            AstKind::ThisExpression(_) => self.look_at_this(node),
            AstKind::StaticMemberExpression(member) => match member.property.name.as_str() {
                "defaultView" => self.follow_global_object(node),
                "currentScript" => self.reach.facts.needs_parser = true,
                "write" | "writeln" => self.reach.facts.needs_parser |= callee_name(&member.object) == Some("document"),
                _ => {}
            },
            AstKind::CallExpression(call) if callee_name(&call.callee) == Some("setAttribute") => {
                let name = call.arguments.first().and_then(Argument::as_expression).and_then(string_value);
                self.builds_code |= name.is_some_and(|name| name.starts_with("on"));
            }
            AstKind::AwaitExpression(_) => self.look_at_await(node),
            AstKind::ForOfStatement(statement) if statement.r#await => self.look_at_await(node),
            kind => text_of(kind).into_iter().for_each(|text| self.look_at_markup(text)),
        }
    }

    fn look_at_await(&mut self, node: &AstNode<'a>) {
        let scoping = self.semantic.scoping();
        let in_function =
            scoping.scope_ancestors(node.scope_id()).any(|scope| scoping.scope_flags(scope).is_function());
        self.reach.facts.top_level_await |= !in_function;
    }

    /// `this` is the global object at the top of a script, and in a sloppy function that is called plainly.
    fn look_at_this(&mut self, node: &AstNode<'a>) {
        let (nodes, owner) = (self.semantic.nodes(), this_owner(node, self.semantic));
        let function = match owner.kind() {
            AstKind::Program(_) if !self.semantic.source_type().is_module() => return self.follow_global_object(node),
            AstKind::Function(function) => function,
            _ => return,
        };
        let scoping = self.semantic.scoping();
        let holder = match nodes.parent_kind(owner.id()) {
            AstKind::ObjectProperty(_) | AstKind::MethodDefinition(_) => return,
            AstKind::AssignmentExpression(assignment) if assignment.left.is_member_expression() => {
                let object = assignment.left.as_member_expression().and_then(|member| callee_name(member.object()));
                if !object.is_some_and(|name| GLOBAL_OBJECT.contains(&name)) {
                    return;
                }
                None
            }
            AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier(),
            _ => function.id.as_ref(),
        };
        if scoping.scope_flags(function.scope_id()).is_strict_mode()
            || holder.is_some_and(|id| id.name.starts_with(char::is_uppercase))
        {
            return;
        }
        let is_plain_call = |node: &AstNode<'a>| matches!(nodes.parent_kind(node.id()), AstKind::CallExpression(call) if call.callee.span() == node.span());
        let mut uses = holder.into_iter().flat_map(|id| scoping.get_resolved_references(id.symbol_id()));
        if is_plain_call(owner) || uses.any(|reference| is_plain_call(nodes.get_node(reference.node_id()))) {
            self.follow_global_object(node);
        } else if let AstKind::StaticMemberExpression(member) = nodes.parent_kind(node.id()) {
            self.reach.facts.indirect.insert(member.property.name.to_string());
        }
    }

    /// Follows the value of `start`, which may be the global object, to everything that is read from it.
    fn follow_global_object(&mut self, start: &AstNode<'a>) {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        let mut pending = vec![start.id()];
        while let Some(id) = pending.pop() {
            let (span, parent) = (nodes.kind(id).span(), nodes.parent_node(id));
            let mut alias = None;
            let mut property = None;
            match parent.kind() {
                AstKind::StaticMemberExpression(member) => property = Some(member.property.name.as_str()),
                AstKind::ComputedMemberExpression(member) if member.object.span() == span => {
                    property = string_value(&member.expression);
                    let part = known_part(&member.expression);
                    self.reach.computes_any_name |= property.is_none() && part.is_none();
                    self.reach.name_parts.extend(part.map(String::from));
                }
                AstKind::BinaryExpression(binary) if binary.operator == BinaryOperator::In => {
                    property = string_value(&binary.left);
                    self.reach.computes_any_name |= property.is_none();
                }
                AstKind::ConditionalExpression(_) | AstKind::LogicalExpression(_) | AstKind::SequenceExpression(_) => {
                    pending.push(parent.id());
                }
                AstKind::VariableDeclarator(variable) => match &variable.id {
                    BindingPattern::BindingIdentifier(name) => alias = Some(name.symbol_id()),
                    BindingPattern::ObjectPattern(pattern) => {
                        let keys: Option<Vec<_>> =
                            pattern.properties.iter().map(|item| item.key.static_name()).collect();
                        self.reach.computes_any_name |= keys.is_none() || pattern.rest.is_some();
                        self.reach.facts.indirect.extend(keys.into_iter().flatten().map(String::from));
                    }
                    _ => self.reach.computes_any_name = true,
                },
                AstKind::AssignmentExpression(assignment) if assignment.right.span() == span => {
                    if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
                        alias = symbol_of(name, scoping);
                    }
                    self.reach.computes_any_name |= alias.is_none();
                    pending.push(parent.id());
                }
                AstKind::AssignmentExpression(_)
                | AstKind::BinaryExpression(_)
                | AstKind::UnaryExpression(_)
                | AstKind::IfStatement(_)
                | AstKind::ExpressionStatement(_) => {}
                _ => self.reach.computes_any_name = true,
            }
            match property {
                Some(name) if GLOBAL_OBJECT.contains(&name) => pending.push(parent.id()),
                Some(name) => {
                    self.reach.facts.indirect.insert(name.to_owned());
                    self.look_at_evaluator(name, parent);
                }
                None => {}
            }
            if let Some(symbol) = alias.filter(|&symbol| self.aliases.insert(symbol)) {
                let reads = scoping.get_resolved_references(symbol).filter(|reference| reference.is_read());
                pending.extend(reads.map(|reference| reference.node_id()));
            }
        }
    }

    /// Looks at `node`, a use of the global `name`, in case that is one that runs text as code.
    fn look_at_evaluator(&mut self, name: &str, node: &AstNode<'a>) {
        let is_timer = matches!(name, "setTimeout" | "setInterval");
        if !is_timer && !matches!(name, "eval" | "Function") {
            return;
        }
        let arguments = match self.semantic.nodes().parent_kind(node.id()) {
            AstKind::CallExpression(call) if is_called(node, self.semantic) => &call.arguments,
            AstKind::NewExpression(new) if is_called(node, self.semantic) => &new.arguments,
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof => return,
            AstKind::BinaryExpression(_) | AstKind::StaticMemberExpression(_) if name == "Function" => return,
            _ => return self.reach.runs_unknown_code |= !is_timer,
        };
        for argument in arguments.iter().take(if is_timer { 1 } else { usize::MAX }) {
            let argument = argument.as_expression();
            match argument.and_then(string_value) {
                Some(code) => {
                    let reaches_further =
                        |word: String| GLOBAL_OBJECT.contains(&&*word) || word == "this" || word == "eval";
                    self.reach.computes_any_name |= words(code).any(reaches_further);
                    self.reach.named_in_code.extend(words(code));
                }
                None if is_timer => self.builds_code |= argument.is_some_and(|code| self.may_be_text(code)),
                None if name == "Function" && self.is_golfed => self.builds_code = true,
                None => self.reach.runs_unknown_code = true,
            }
        }
    }

    fn may_be_text(&self, expression: &Expression<'a>) -> bool {
        let is_text = |expression: &Expression<'a>| {
            matches!(
                expression,
                Expression::StringLiteral(_) | Expression::TemplateLiteral(_) | Expression::BinaryExpression(_)
            )
        };
        let Expression::Identifier(name) = expression else { return is_text(expression) };
        symbol_of(name, self.semantic.scoping()).is_some_and(|symbol| {
            matches!(self.semantic.symbol_declaration(symbol).kind(),
                AstKind::VariableDeclarator(variable) if variable.init.as_ref().is_some_and(is_text))
        })
    }

    /// Finds the code in `<b onclick="buy(1)">`, `javascript:` URLs and `<script>` elements.
    fn look_at_markup(&mut self, text: &str) {
        if !text.contains(['=', ':', '<']) {
            return;
        }
        let lower = text.to_ascii_lowercase();
        self.builds_code |= lower.contains("javascript:") || lower.contains("<script");
        for (equals, _) in lower.match_indices('=') {
            let attribute = lower[..equals].trim_end().rsplit(|c: char| !c.is_ascii_alphabetic()).next();
            if !attribute.is_some_and(is_handler_name) {
                continue;
            }
            let value = text[equals + 1..].trim_start();
            let code = match value.as_bytes().first() {
                Some(&quote @ (b'"' | b'\'')) => value[1..].split_once(char::from(quote)),
                _ => value.split_once([' ', '>']),
            };
            match code {
                Some((code, _)) => self.reach.named_in_code.extend(words(code)),
                None => return self.builds_code = true,
            }
        }
    }
}

/// `onclick`, `onload` and the like.
pub(crate) fn is_handler_name(name: &str) -> bool {
    name.len() > 4 && name.starts_with("on") && name.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// A part of a computed name that is too long to occur in a name that the minifier gives.
fn known_part<'a>(key: &Expression<'a>) -> Option<&'a str> {
    let is_long = |part: &&str| part.len() > 3;
    match key {
        Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
            [&sum.left, &sum.right].into_iter().filter_map(string_value).find(is_long)
        }
        Expression::TemplateLiteral(template) if !template.expressions.is_empty() => {
            template.quasis.iter().filter_map(|piece| Some(piece.value.cooked?.as_str())).find(is_long)
        }
        _ => None,
    }
}

fn text_of<'a>(kind: AstKind<'a>) -> Option<&'a str> {
    match kind {
        AstKind::StringLiteral(string) => Some(string.value.as_str()),
        AstKind::TemplateElement(piece) => Some(piece.value.cooked.unwrap_or(piece.value.raw).as_str()),
        _ => None,
    }
}

/// Everything in `code` that could be a name.
fn words(code: &str) -> impl Iterator<Item = String> {
    let words = code.split(|c: char| !oxc::syntax::identifier::is_identifier_part(c));
    words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit())).map(str::to_owned)
}
