//! The property names that a program uses, and those that it may give a meaning of its own.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{IdentifierName, Program as Tree};
use oxc::ast_visit::Visit;
use oxc::semantic::Semantic;
use oxc::span::GetSpan;

use super::texts::is_word_part;

/// Whether a property called `name` appears in `tree`. Most programs have no WebGL, and need no closer look.
pub(super) fn mentions(tree: &Tree<'_>, name: &str) -> bool {
    struct Search<'n>(&'n str, bool);
    impl<'a> Visit<'a> for Search<'_> {
        fn visit_identifier_name(&mut self, found: &IdentifierName<'a>) {
            self.1 |= found.name == self.0;
        }
    }
    let mut search = Search(name, false);
    search.visit_program(tree);
    search.1
}

#[derive(Default)]
pub(in crate::passes) struct Members<'a> {
    /// Keys of objects and classes, properties that are assigned, and every word of every string.
    pub defined: BTreeSet<&'a str>,
    /// The part of those that is not from strings.
    pub keys: BTreeSet<&'a str>,
    /// Whole strings.
    pub strings: BTreeSet<&'a str>,
    /// Names of properties that are read, and of globals.
    pub read: BTreeSet<&'a str>,
}

impl<'a> Members<'a> {
    pub fn of(semantic: &Semantic<'a>) -> Self {
        let (mut members, nodes) = (Self::default(), semantic.nodes());
        for node in nodes.iter() {
            match node.kind() {
                AstKind::IdentifierName(name) => {
                    let parent = nodes.parent_node(node.id());
                    let is_read = matches!(parent.kind(), AstKind::StaticMemberExpression(_))
                        && !is_written(parent.kind(), nodes.parent_kind(parent.id()));
                    if is_read { &mut members.read } else { &mut members.keys }.insert(name.name.as_str());
                }
                AstKind::IdentifierReference(name) => members.read.extend([name.name.as_str()]),
                AstKind::StringLiteral(string) => members.add_string(string.value.as_str()),
                AstKind::TemplateElement(piece) => members.add_string(piece.value.raw.as_str()),
                _ => {}
            }
        }
        members.defined.extend(&members.keys);
        members
    }

    fn add_string(&mut self, text: &'a str) {
        self.strings.insert(text);
        self.defined.extend(text.split(|c| !is_word_part(c)));
    }

    pub fn asks_for_webgl1(&self) -> bool {
        self.strings.contains("webgl") || self.strings.contains("experimental-webgl")
    }

    pub fn asks_for_webgl2(&self) -> bool {
        self.strings.contains("webgl2")
    }
}

pub(super) fn is_written(member: AstKind<'_>, parent: AstKind<'_>) -> bool {
    match parent {
        AstKind::AssignmentExpression(assignment) => assignment.left.span() == member.span(),
        AstKind::UnaryExpression(unary) => unary.operator.is_delete(),
        AstKind::ForInStatement(each) => each.left.span() == member.span(),
        AstKind::ForOfStatement(each) => each.left.span() == member.span(),
        AstKind::UpdateExpression(_)
        | AstKind::ArrayAssignmentTarget(_)
        | AstKind::AssignmentTargetRest(_)
        | AstKind::AssignmentTargetWithDefault(_)
        | AstKind::AssignmentTargetPropertyProperty(_) => true,
        _ => false,
    }
}
