//! Takes over the globals that only the page's own scripts know.
//!
//! One that a script makes by `score = 0` or `window.score = 0` becomes a variable of that script, for all passes to
//! work on. One that several scripts share gets a short name, and its value if that is a literal.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentTarget, Expression, Statement};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::{Edit, Error};

use super::choices::Alphabet;
use super::exemptions::{Exemptions, Rewriting};
use super::rename::nth_name;
use crate::analysis::Analysis;
use crate::analysis::graph::SiteId;
use crate::syntax::{guard_statement, is_reassigned, range};
use crate::{Declaration, Goal};

/// The longest literal that later scripts get in place of its variable.
const LONGEST_FOLDED: usize = 8;

#[derive(Default)]
pub(super) struct Takeover {
    /// For each script.
    pub edits: Vec<Vec<Edit>>,
    /// The new names of those that stand in a shorthand property, by script and place.
    pub shorthands: Vec<(usize, Range<usize>, String)>,
    pub names: NewGlobals,
}

#[derive(Clone, Default)]
pub(super) struct NewGlobals {
    /// The new variables that are always assigned before they are read, and so need no declaration in the end.
    pub undeclared: BTreeSet<String>,
    /// The short names of those that stay globals.
    pub given: BTreeSet<String>,
}

/// The places of one global in one script.
#[derive(Default)]
struct Places {
    /// Each with whether it is a key too.
    names: Vec<(Range<usize>, bool)>,
    /// Each `window.name`, by where its name starts.
    members: BTreeMap<usize, Range<usize>>,
    /// The start of a statement at the top level that only assigns to it.
    assignment: Option<usize>,
    /// What it is declared with, if it stays so.
    literal: Option<String>,
    is_tested: bool,
    is_created: bool,
    is_assigned: bool,
    /// There a parenthesis could join the statement to the last.
    starts_statement: bool,
    /// It is deleted, or another variable has its name in a way that blurs the two.
    is_odd: bool,
}

struct Survey {
    places: BTreeMap<String, Places>,
    /// Of all its variables.
    names: BTreeSet<String>,
    start: usize,
}

impl Takeover {
    pub fn of(analysis: &Analysis, exemptions: &Exemptions) -> Result<Self, Error> {
        let mut takeover = Self { edits: vec![Vec::new(); analysis.programs.len()], ..Self::default() };
        let mut globals = analysis.private_globals()?;
        globals.retain(|name, sites| {
            let users =
                || analysis.global_names.iter().filter(|it| it.free.contains(name) || it.declared.contains_key(name));
            let is_settled =
                sites.is_empty() && users().count() == 1 && users().all(|it| it.declared.contains_key(name));
            !is_settled && exemptions.allows(Rewriting::Variables) && !exemptions.variables.contains(name)
        });
        if globals.is_empty() {
            return Ok(takeover);
        }
        let surveys = analysis.programs.iter().map(|it| it.study(|semantic| Survey::of(semantic, &globals)));
        let surveys = surveys.collect::<Result<Vec<_>, _>>()?;
        let is_free = |name: &String| {
            !surveys.iter().any(|it| it.names.contains(name)) && analysis.solver.graph.known_name(name).is_none()
        };
        let short_names = (0..).map(|index| format!("${}", nth_name(index, Alphabet::Capitals.letters())));
        let mut short_names = short_names.filter(|name| is_free(name) && !analysis.page.ids.contains(name));
        for (name, sites) in &globals {
            let graph = &analysis.solver.graph;
            let sites: Vec<_> = sites.iter().map(|&site| &graph.sites[site]).collect();
            let is_user = |&(script, survey): &(usize, &Survey)| {
                survey.places.get(name).is_some_and(|it| !it.names.is_empty())
                    || sites.iter().any(|it| it.script == script)
            };
            let users: Vec<_> = surveys.iter().enumerate().filter(is_user).collect();
            let all = || users.iter().filter_map(|&(script, survey)| Some((script, survey.places.get(name)?)));
            let declaration = users.iter().find_map(|&(script, _)| analysis.global_names[script].declared.get(name));
            let is_made =
                declaration.is_some() || all().any(|it| it.1.is_created) || sites.iter().any(|it| it.is_assigned);
            if !is_made || all().any(|it| it.1.is_odd) {
                continue;
            }
            if let [(script, survey)] = users[..]
                && let Some(places) = survey.places.get(name)
                && sites.iter().all(|site| places.members.contains_key(&site.range.start))
                && let Some(own) = (0..).map(|count| format!("{name}${count}")).find(is_free)
                && analysis.may_declare(name, script)
            {
                takeover.rename(script, places, name, &own);
                let members = sites.iter().map(|site| (places.members[&site.range.start].clone(), own.clone()));
                takeover.edits[script].extend(members);
                let is_plain = sites.is_empty() && !places.is_tested;
                match places.assignment.filter(|_| analysis.programs[script].goal() == Goal::Classic) {
                    _ if declaration.is_some() => {}
                    Some(start) => takeover.edits[script].insert(0, (start..start, "var ".to_owned())),
                    None => {
                        takeover.edits[script].insert(0, (survey.start..survey.start, format!("var {own};")));
                        takeover.names.undeclared.extend(is_plain.then_some(own));
                    }
                }
                continue;
            }
            // Only its old name says that a declared variable is used as a property too.
            if declaration.is_some() && !sites.is_empty() {
                continue;
            }
            let Some(short) = short_names.next().filter(|short| short.len() < name.len()) else { continue };
            let is_fixed = declaration == Some(&Declaration::Lexical)
                && !all().any(|it| it.1.is_assigned || it.1.starts_statement);
            let mut literal: Option<&String> = None;
            for (script, places) in all() {
                takeover.rename(script, places, name, literal.filter(|_| is_fixed).unwrap_or(&short));
                literal = literal.or(places.literal.as_ref());
            }
            takeover.names.given.insert(short.clone());
            for site in sites {
                takeover.edits[site.script].push((site.range.clone(), site.form.spell(&short, name)));
            }
        }
        Ok(takeover)
    }

    fn rename(&mut self, script: usize, places: &Places, old: &str, new: &str) {
        for (place, is_key) in &places.names {
            match is_key {
                true => self.shorthands.push((script, place.clone(), new.to_owned())),
                false if old != new => self.edits[script].push((place.clone(), new.to_owned())),
                false => {}
            }
        }
    }

    /// Adds its edits to those of the properties.
    pub fn add_to(self, edits: &mut [Vec<Edit>], analysis: &Analysis) {
        for (script, place, name) in self.shorthands {
            match edits[script].iter_mut().find(|(range, text)| *range == place && !text.is_empty()) {
                Some((_, text)) => *text = format!("{}:{name}", text.split(':').next().unwrap_or_default()),
                None => {
                    edits[script].push((place.clone(), format!("{}:{name}", &analysis.programs[script].text()[place])))
                }
            }
        }
        edits.iter_mut().zip(self.edits).for_each(|(edits, own)| edits.extend(own));
    }
}

impl Survey {
    fn of(semantic: &Semantic<'_>, globals: &BTreeMap<String, Vec<SiteId>>) -> Self {
        let (scoping, program) = (semantic.scoping(), semantic.nodes().program());
        let mut places: BTreeMap<String, Places> = BTreeMap::new();
        let is_global =
            |symbol| scoping.symbol_scope_id(symbol) == scoping.root_scope_id() && !program.source_type.is_module();
        for node in semantic.nodes().iter() {
            let (name, symbol) = match node.kind() {
                AstKind::IdentifierReference(it) => (it.name, crate::syntax::symbol_of(it, scoping)),
                AstKind::BindingIdentifier(it) => (it.name, Some(it.symbol_id())),
                AstKind::StaticMemberExpression(it) => (it.property.name, None),
                _ => continue,
            };
            if !globals.contains_key(name.as_str()) {
                continue;
            }
            let own = places.entry(name.to_string()).or_default();
            match symbol.filter(|&symbol| !is_global(symbol)) {
                Some(local) => {
                    let is_in_block = !scoping.scope_flags(scoping.symbol_scope_id(local)).is_var();
                    let flags = scoping.symbol_flags(local);
                    own.is_odd |= is_in_block && flags.is_function() || flags.is_catch_variable();
                }
                None => own.note(node, semantic),
            }
        }
        for statement in &program.body {
            if let Statement::ExpressionStatement(it) = statement
                && let Expression::AssignmentExpression(assignment) = &it.expression
                && let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left
                && assignment.operator.is_assign()
                && name.span.start == it.span.start
                && let Some(own) = places.get_mut(name.name.as_str())
            {
                own.assignment.get_or_insert(it.span.start as usize);
            }
        }
        let start = program.body.first().map_or(0, |first| first.span().start as usize);
        Self { places, names: scoping.symbol_names().map(str::to_owned).collect(), start }
    }
}

/// Strict code refuses `010` and `"\1"`.
fn may_be_octal(literal: &str) -> bool {
    literal.contains('\\') || matches!(literal.as_bytes(), [b'0', b'0'..=b'9', ..])
}

impl Places {
    fn note(&mut self, node: &AstNode<'_>, semantic: &Semantic<'_>) {
        let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
        let parent = nodes.parent_kind(node.id());
        self.is_odd |= matches!(parent, AstKind::UnaryExpression(it) if it.operator.is_delete());
        self.is_tested |= matches!(parent, AstKind::UnaryExpression(it) if it.operator.is_typeof());
        match node.kind() {
            AstKind::StaticMemberExpression(it) => {
                // As a callee it would lose its `this`.
                let is_plain = it.object.is_identifier_reference()
                    && !it.optional
                    && !matches!(parent, AstKind::TaggedTemplateExpression(_))
                    && !matches!(parent, AstKind::CallExpression(call) if call.callee.span() == it.span);
                self.members.extend(is_plain.then(|| (it.property.span.start as usize, range(it.span))));
                return;
            }
            AstKind::IdentifierReference(it) if scoping.get_reference(it.reference_id()).is_write() => {
                self.is_assigned = true;
                self.is_created |= !scoping.scope_flags(node.scope_id()).is_strict_mode();
            }
            AstKind::BindingIdentifier(it) if !is_reassigned(it.symbol_id(), scoping) => {
                let value = parent
                    .as_variable_declarator()
                    .filter(|it| it.id.is_binding_identifier())
                    .and_then(|variable| variable.init.as_ref());
                let value = value.filter(|it| it.is_number_literal() || it.is_string_literal());
                let text = value.map(|it| it.span().source_text(semantic.source_text()));
                self.literal =
                    text.filter(|it| it.len() <= LONGEST_FOLDED && !may_be_octal(it)).map(|it| format!("({it})"));
            }
            _ => {}
        }
        let holder = match parent {
            AstKind::AssignmentPattern(it) if it.left.span() == node.span() => {
                nodes.parent_kind(nodes.parent_id(node.id()))
            }
            _ => parent,
        };
        let is_key = match holder {
            AstKind::ObjectProperty(it) => it.shorthand,
            AstKind::BindingProperty(it) => it.shorthand,
            AstKind::AssignmentTargetPropertyIdentifier(it) => it.binding.span == node.span(),
            _ => false,
        };
        self.starts_statement |= !guard_statement(node, semantic).is_empty();
        self.names.push((range(node.span()), is_key));
    }
}
