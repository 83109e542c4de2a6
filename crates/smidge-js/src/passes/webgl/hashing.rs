//! `gl.getUniformLocation(..)` becomes `gl.abcde(..)`, an alias that a loop makes at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::StaticMemberExpression;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::{SPAN, Span};
use serde::{Deserialize, Serialize};

use super::members::Members;
use crate::passes::Unit;
use crate::syntax;

const LOOP: &str = include_str!("aliases.js");
const SHIM_LOOP: &str = include_str!("own_aliases.js");
const NO_CONTEXT: &str = "/** @type {any} */ (self)";
const NO_PROTOTYPES: &str = "/** @type {any[]} */ ([])";
const ALIAS_LENGTH: usize = 5;

/// Each method that nothing but a canvas, WebGL or audio context has, and the interfaces that have it.
static METHODS: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let rows = include_str!("methods.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|line| line.split_once(' ')).map(|(name, owners)| (name, owners.split(' ').collect())).collect()
});

/// Which contexts get aliases, if the project allows any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::passes) enum Hashing {
    Off,
    Webgl,
    All,
}

pub(super) fn is_webgl_method(name: &str) -> bool {
    METHODS.get(name).is_some_and(|owners| owners.iter().all(|owner| owner.starts_with("WebGL")))
}

pub(in crate::passes) fn hash_methods(unit: &mut Unit<'_>) {
    if let Some(context) = unit.shim.filter(|_| unit.choices.hashing == Hashing::All) {
        return hash_in_shim(unit, context.variable());
    }
    if !unit.may_hash || unit.choices.hashing == Hashing::Off {
        return;
    }
    let semantic = syntax::analyse(&unit.tree);
    let members = Members::of(&semantic);
    let mentions = |name: &str| members.read.contains(name) || members.defined.contains(name);
    // Code that is sent to another thread would find no aliases there.
    if ["Worker", "SharedWorker", "addModule", "importScripts"].into_iter().any(mentions) {
        return;
    }
    let is_in_use = |interface: &str| match interface {
        "WebGLRenderingContext" | "WebGL2RenderingContext" => members.asks_for_webgl1() || members.asks_for_webgl2(),
        "CanvasRenderingContext2D" => members.strings.contains("2d"),
        "OffscreenCanvasRenderingContext2D" => {
            members.strings.contains("2d") && (mentions("OffscreenCanvas") || mentions("transferControlToOffscreen"))
        }
        other => mentions(other),
    };
    let (mut aliases, mut interfaces) = (BTreeMap::new(), BTreeSet::new());
    for (&name, owners) in METHODS.iter().filter(|(name, _)| name.len() > ALIAS_LENGTH) {
        let owners: Vec<&str> = owners.iter().copied().filter(|owner| is_in_use(owner)).collect();
        let is_chosen = unit.choices.hashing == Hashing::All || is_webgl_method(name);
        if is_chosen && !owners.is_empty() && members.read.contains(name) && !members.defined.contains(name) {
            aliases.insert(name, alias(name));
            interfaces.extend(owners);
        }
    }
    if aliases.is_empty()
        || interfaces.iter().any(|&interface| semantic.scoping().symbol_names().any(|name| name == interface))
    {
        return;
    }
    Aliaser { aliases, object: None, allocator: unit.allocator }.visit_program(&mut unit.tree);

    let prototypes: Vec<String> = interfaces.iter().map(|interface| format!("{interface}.prototype")).collect();
    prepend(unit, &LOOP.replace(NO_PROTOTYPES, &format!("[{}]", prototypes.join(","))));
}

/// Hashes the calls on the shim's context, if the program does nothing with that but use its members by name.
fn hash_in_shim(unit: &mut Unit<'_>, context: &'static str) {
    let semantic = syntax::analyse(&unit.tree);
    let (nodes, members) = (semantic.nodes(), Members::of(&semantic));
    let mut aliases = BTreeMap::new();
    for node in nodes.iter() {
        match (node.kind(), nodes.parent_kind(node.id())) {
            (AstKind::IdentifierReference(name), AstKind::StaticMemberExpression(member)) if name.name == context => {
                let method = METHODS.get_key_value(member.property.name.as_str()).map(|(&method, _)| method);
                let method = method.filter(|method| method.len() > ALIAS_LENGTH && !members.keys.contains(method));
                aliases.extend(method.map(|method| (method, alias(method))));
            }
            (AstKind::IdentifierReference(name), _) if name.name == context => return,
            (AstKind::BindingIdentifier(name), _) if name.name == context => return,
            (AstKind::WithStatement(_), _) => return,
            _ => {}
        }
    }
    if !aliases.is_empty() && !unit.pins.exposes_global_object && !unit.pins.has_functions_as_text {
        Aliaser { aliases, object: Some(context), allocator: unit.allocator }.visit_program(&mut unit.tree);
        prepend(unit, &SHIM_LOOP.replace(NO_CONTEXT, context));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_known_methods_share_an_alias() {
        let aliases: BTreeSet<String> = METHODS.keys().map(|name| alias(name)).collect();
        assert_eq!(aliases.len(), METHODS.len());
        assert!(aliases.iter().all(|alias| alias.starts_with(|c: char| c.is_ascii_lowercase())));
    }
}
