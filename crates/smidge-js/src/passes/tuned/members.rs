//! Every place of each private member: one that the analysis has shown to be used only by its name.

use oxc::ast::AstKind;
use oxc::semantic::NodeId;

use super::facts::{Member, Members};
use super::view::View;

impl<'a> View<'a> {
    pub fn members(&self) -> &Members<'a> {
        self.members.get_or_init(|| find(self))
    }
}

fn find<'a>(view: &View<'a>) -> Members<'a> {
    let (mut members, mut quoted) = (Members::new(), Vec::new());
    for (node, kind) in view.all() {
        let name = match kind {
            AstKind::IdentifierName(name) => name.name.as_str(),
            AstKind::StringLiteral(text) => text.value.as_str(),
            AstKind::TemplateElement(text) => text.value.raw.as_str(),
            _ => continue,
        };
        if !view.marks().is_private(name) {
            continue;
        }
        let (member, parent) = (members.entry(name).or_default(), view.parent(node));
        match view.kind(parent) {
            _ if !matches!(kind, AstKind::IdentifierName(_)) => quoted.push(name),
            AstKind::StaticMemberExpression(_) if view.is_written(parent) => member.writes.push(parent),
            AstKind::StaticMemberExpression(_) => member.reads.push(parent),
            AstKind::ObjectProperty(_) | AstKind::MethodDefinition(_) | AstKind::PropertyDefinition(_) => {
                member.definitions.push(parent);
            }
            _ => member.has_other_uses = true,
        }
    }
    // A name in a string may be a key that is written to, so nothing is known of that member.
    quoted.into_iter().for_each(|name| _ = members.remove(name));
    for member in members.values_mut() {
        let is_function = |value: &NodeId| view.kind(*value).is_function_like();
        member.functions = member.values(view).map(|value| value?.filter(is_function)).collect();
    }
    members
}

impl Member {
    /// What each definition and write gives it: `None` if that is not one expression, and `Some(None)` for `undefined`.
    pub fn values(&self, view: &View<'_>) -> impl Iterator<Item = Option<Option<NodeId>>> {
        let defined = self.definitions.iter().map(|&node| match view.kind(node) {
            AstKind::ObjectProperty(it) => Some(Some(it.value.node_id())),
            AstKind::MethodDefinition(it) => Some(Some(it.value.node_id())),
            AstKind::PropertyDefinition(it) => Some(it.value.as_ref().map(|value| value.node_id())),
            _ => None,
        });
        let written = self.writes.iter().map(|&node| match view.parent_kind(node) {
            AstKind::AssignmentExpression(it) if it.operator.is_assign() => Some(Some(it.right.node_id())),
            _ => None,
        });
        defined.chain(written)
    }
}
