//! Writes the value of a member that is always the same constant where it is read.
//!
//! `class A { speed = 4; go() { f(this.speed) } }` becomes `class A { go() { f(4) } }`.

use oxc::ast::AstKind;
use oxc::semantic::NodeId;

use super::effects::Purity;
use super::facts::Member;
use super::rewrite::{Piece, Rewrite, enclosed, pieces};
use super::view::View;

/// Past this length a value that is read twice is never worth a try.
const LONGEST_TRIED: usize = 60;

pub(super) fn inline(view: &View<'_>, rewrite: &mut Rewrite) {
    for (name, member) in view.members().iter().filter(|_| view.choices.constant_members) {
        let Some(value) = constant(member, view) else { continue };
        let length = value.map_or(1, |value| view.length(value));
        let is_wanted = || {
            let is_short = length <= usize::from(view.choices.constant_length);
            let decision = format!("constant .{}", view.marks().written(name).unwrap_or(name));
            member.reads.len() == 1 || length <= LONGEST_TRIED && view.decides_named(decision, is_short)
        };
        if member.reads.is_empty()
            || value.is_some() && !view.marks().is_present(name)
            || !member.reads.iter().all(|&read| is_replaceable(read, view))
            || !is_wanted()
        {
            continue;
        }
        for &read in &member.reads {
            let AstKind::StaticMemberExpression(it) = view.kind(read) else { continue };
            let value = value.map_or(pieces!["void 0"], |value| vec![Piece::Verbatim(view.span(value))]);
            rewrite.replace(it.span, pieces!["(", enclosed(&it.object), ",(", value, "))"]);
        }
    }
}

/// The one value of the member. `Some(None)` is `undefined`.
fn constant(member: &Member, view: &View<'_>) -> Option<Option<NodeId>> {
    let values = member.values(view).map(|value| Some(value?.filter(|&it| view.text(it) != "void 0")));
    let values: Vec<Option<NodeId>> = values.collect::<Option<_>>()?;
    let first = values.first().copied().flatten();
    let is_same = |value: &Option<NodeId>| value.map(|it| view.text(it)) == first.map(|it| view.text(it));
    let is_constant = first.is_none_or(|value| view.purity(value) == Purity::Constant) && values.iter().all(is_same);
    (is_constant && !member.has_other_uses).then_some(first)
}

fn is_replaceable(read: NodeId, view: &View<'_>) -> bool {
    let AstKind::StaticMemberExpression(member) = view.kind(read) else { return false };
    !view.is_in_chain(read) && !member.object.is_super() && !view.may_be_caught(read)
}
