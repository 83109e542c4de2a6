//! `gl.getUniformLocation(..)` becomes `gl.abcde(..)`, an alias that a loop makes at start-up.

use std::collections::{BTreeMap, BTreeSet};

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::StaticMemberExpression;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::{SPAN, Span};

use crate::analysis::graph::{DATA, FOREIGN, Var};
use crate::analysis::{Analysis, Effects};
use crate::passes::choices::Hashing;
use crate::passes::{Environment, Unit};
use crate::platform::contexts::METHODS;
use crate::platform::{Context, Sink};
use crate::syntax;

const LOOP: &str = include_str!("aliases.js");
const SHIM_LOOP: &str = include_str!("own_aliases.js");
const NO_CONTEXT: &str = "/** @type {any} */ (self)";
const NO_PROTOTYPES: &str = "/** @type {any[]} */ ([])";
const ALIAS_LENGTH: usize = 5;

/// The methods that may be called by aliases, and the interfaces that must get them.
#[derive(Default, Clone)]
pub(in crate::passes) struct Aliases {
    names: BTreeMap<&'static str, String>,
    interfaces: BTreeSet<&'static str>,
    /// In a shim, the only variable whose members get them.
    context: Option<&'static str>,
}

impl Aliases {
    pub fn of(analysis: &Analysis, effects: &Effects, environment: &Environment, hashing: Hashing) -> Self {
        let context = environment.shim.filter(|_| hashing == Hashing::All).map(Context::variable);
        let mut aliases = Self { context, ..Self::default() };
        // Code that is sent to another thread would find no aliases there.
        let has_threads = analysis.strings.vars(Sink::Script).next().is_some();
        if hashing == Hashing::Off || !environment.may_hash && context.is_none() || has_threads {
            return aliases;
        }
        let reads = |name: &str| analysis.reads_by_name(name).is_some();
        let has = |context| analysis.solver.contacts.contexts.contains(&context);
        let is_in_use = |interface: &&str| match *interface {
            "WebGLRenderingContext" | "WebGL2RenderingContext" => has(Context::Webgl) || has(Context::Webgl2),
            "CanvasRenderingContext2D" => has(Context::Flat),
            "OffscreenCanvasRenderingContext2D" => {
                has(Context::Flat) && (reads("OffscreenCanvas") || reads("transferControlToOffscreen"))
            }
            other => reads(other),
        };
        // A level's JSON may have a `viewport` too, and a library's object a method of that name.
        let graph = &analysis.solver.graph;
        let may_be_other =
            |&(subject, _): &(Var, _)| graph.values(subject).iter().any(|it| [DATA, FOREIGN].contains(it));
        let sites = graph.sites.iter().filter(|site| site.subjects.iter().any(may_be_other));
        let elsewhere: BTreeSet<&str> = sites.map(|site| graph.word(site.name)).collect();
        for (&name, owners) in METHODS.iter().filter(|(name, _)| name.len() > ALIAS_LENGTH) {
            let is_chosen = hashing == Hashing::All || owners.iter().all(|owner| owner.starts_with("WebGL"));
            let may_be_own =
                || effects.own_members.has(name) || analysis.writes(name).is_some() || elsewhere.contains(name);
            if is_chosen && reads(name) && !may_be_own() && owners.iter().any(is_in_use) {
                aliases.names.insert(name, alias(name));
                aliases.interfaces.extend(owners.iter().copied().filter(is_in_use));
            }
        }
        aliases
    }
}

pub(in crate::passes) fn hash_methods(unit: &mut Unit<'_>) {
    let Aliases { names, interfaces, context } = std::mem::take(&mut unit.aliases);
    if names.is_empty() {
        return;
    }
    let semantic = syntax::analyse(&unit.tree);
    let is_declared = |global: &str| semantic.scoping().symbol_names().any(|name| name == global);
    let code = if let Some(context) = context {
        // The aliases are the context's own properties, so the program may do nothing with it but use its members.
        let is_used_whole =
            semantic.nodes().iter().any(|node| match (node.kind(), semantic.nodes().parent_kind(node.id())) {
                (AstKind::IdentifierReference(_), AstKind::StaticMemberExpression(_)) => false,
                (AstKind::IdentifierReference(name), _) => name.name == context,
                (kind, _) => matches!(kind, AstKind::WithStatement(_)),
            });
        let is_seen = unit.escapes.exposes_global_object || unit.escapes.has_functions_as_text;
        (!(is_used_whole || is_seen || is_declared(context))).then(|| SHIM_LOOP.replace(NO_CONTEXT, context))
    } else {
        let prototypes: Vec<String> = interfaces.iter().map(|interface| format!("{interface}.prototype")).collect();
        let code = LOOP.replace(NO_PROTOTYPES, &format!("[{}]", prototypes.join(",")));
        (!interfaces.into_iter().any(is_declared)).then_some(code)
    };
    if let Some(code) = code {
        Aliaser { aliases: names, object: context, allocator: unit.allocator }.visit_program(&mut unit.tree);
        prepend(unit, &code);
    }
}

fn prepend(unit: &mut Unit<'_>, code: &str) {
    let code = unit.allocator.alloc_str(code);
    let mut statement = syntax::parse(unit.allocator, code, unit.tree.source_type).program.body.remove(0);
    Unplace.visit_statement(&mut statement);
    unit.tree.body.insert(0, statement);
}

/// The same as in `aliases.js`.
fn alias(name: &str) -> String {
    let hash = name.bytes().fold(0, |hash, letter| (hash * 131 + u64::from(letter)) % 40_000_000) + 20_000_000;
    let digit = |place: u32| char::from_digit((hash / 36u64.pow(place) % 36) as u32, 36);
    (0..ALIAS_LENGTH as u32).rev().filter_map(digit).collect()
}

struct Aliaser<'a> {
    aliases: BTreeMap<&'static str, String>,
    /// The only variable whose members get them.
    object: Option<&'static str>,
    allocator: &'a Allocator,
}

impl<'a> VisitMut<'a> for Aliaser<'a> {
    fn visit_static_member_expression(&mut self, member: &mut StaticMemberExpression<'a>) {
        if let Some(alias) = self.aliases.get(member.property.name.as_str())
            && self.object.is_none_or(|object| member.object.is_specific_id(object))
        {
            member.property.name = self.allocator.alloc_str(alias).into();
        }
        walk_mut::walk_static_member_expression(self, member);
    }
}

/// The loop's spans are no places in the program.
struct Unplace;

impl VisitMut<'_> for Unplace {
    fn visit_span(&mut self, span: &mut Span) {
        *span = SPAN;
    }
}
