//! Hides `Math.random` from oxc and rolldown, which would drop or move its calls as free of side effects.
//!
//! Under a seeded generator, as in `smidge check` or a game's own replays, one call less changes every later value.

use oxc::ast::ast::StaticMemberExpression;
use oxc::ast_visit::{VisitMut, walk_mut};

pub(crate) const NAME: &str = "random";
pub(crate) const DISGUISE: &str = "__smidge_random";

pub(crate) fn is_member(member: &StaticMemberExpression<'_>, name: &str) -> bool {
    member.property.name == name && crate::syntax::callee_name(&member.object) == Some("Math")
}

/// Renames one member of `Math` throughout a tree.
pub(crate) struct Rename {
    pub from: &'static str,
    pub to: &'static str,
}

impl<'a> VisitMut<'a> for Rename {
    fn visit_static_member_expression(&mut self, member: &mut StaticMemberExpression<'a>) {
        if is_member(member, self.from) {
            member.property.name = self.to.into();
        }
        walk_mut::walk_static_member_expression(self, member);
    }
}
