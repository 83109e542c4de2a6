//! Assignments that would create a global in a sloppy script, and throw in a module or other strict code.

use oxc::ast::AstKind;
use oxc::semantic::Semantic;

use crate::platform::Traits;
use crate::{Analysis, Cause, Error};

struct Assignment {
    name: String,
    offset: usize,
    throws: bool,
}

impl Analysis {
    /// Each global that strict code assigns and nothing creates, with its first assignment.
    pub fn undeclared_in_strict_code(&self) -> Result<Vec<(String, Cause)>, Error> {
        let (mut throwing, mut created) = (Vec::<(String, Cause)>::new(), Vec::new());
        for program in self.programs.iter().chain(&self.page.scripts) {
            created.extend(program.facts()?.declared.into_keys());
            for Assignment { name, offset, throws } in program.study(assignments)? {
                if !throws {
                    created.push(name);
                } else if throwing.iter().all(|(known, _)| *known != name) {
                    let place = program.origin(offset).map(|origin| (origin.source.clone(), origin.offset));
                    throwing.push((name, Cause { place }));
                }
            }
        }
        let may_exist = |name: &String| {
            created.contains(name)
                || Traits::is_global(name)
                || self.page.ids.contains(name)
                || self.page.shim.is_some() && name.len() == 1
                || self.reach().cause(name, crate::Declaration::Var).is_some()
        };
        throwing.retain(|(name, _)| !may_exist(name));
        Ok(throwing)
    }
}

/// Those to names that the program does not declare, in the order of the text.
fn assignments(semantic: &Semantic<'_>) -> Vec<Assignment> {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let assignment = |node: &oxc::semantic::AstNode<'_>| {
        let AstKind::IdentifierReference(name) = node.kind() else { return None };
        let reference = scoping.get_reference(name.reference_id());
        let is_tried = || nodes.ancestor_kinds(node.id()).any(|it| matches!(it, AstKind::TryStatement(_)));
        (reference.symbol_id().is_none() && reference.is_write()).then(|| Assignment {
            name: name.name.to_string(),
            offset: name.span.start as usize,
            throws: scoping.scope_flags(node.scope_id()).is_strict_mode() && !is_tried(),
        })
    };
    nodes.iter().filter_map(assignment).collect()
}
