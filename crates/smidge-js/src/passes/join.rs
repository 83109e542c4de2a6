//! Joins classic scripts, which packs far better than keeping them apart, wherever they cannot tell.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oxc::ast::AstKind;
use oxc::ast::ast::Statement;
use oxc::semantic::{AstNode, Semantic};
use oxc::syntax::operator::UnaryOperator;

use crate::analysis::facts::{GLOBAL_OBJECT, Reach};
use crate::analysis::strict;
use crate::mapped::Mapped;
use crate::source::check_size;
use crate::syntax::{callee_name, is_called, symbol_of};
use crate::{Declaration, Error, Facts, Goal, Program};

/// Functions that call their argument only after every script of the page has had its turn, or might have.
const SCHEDULERS: [&str; 5] = ["addEventListener", "requestAnimationFrame", "setTimeout", "setInterval", "then"];

/// A run of consecutive scripts as one program.
#[derive(Debug, Clone)]
pub struct Joined {
    pub program: Program,
    /// Which of the given programs it holds.
    pub parts: Range<usize>,
}

/// Joins consecutive classic scripts wherever that changes nothing. A module stays on its own.
pub fn join(programs: &[Program]) -> Result<Vec<Joined>, Error> {
    check_size(programs.iter().map(|program| program.text().len() as u64).sum(), "all the source together")?;
    if let [only] = programs {
        return Ok(vec![Joined { program: only.clone(), parts: 0..1 }]);
    }
    let mut runs: Vec<(Range<usize>, Run)> = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        let script = program.study(|semantic| Run::of(semantic, program.goal()))?;
        match runs.last_mut() {
            Some((parts, run)) if run.can_take(&script) => {
                parts.end = index + 1;
                run.take(script);
            }
            _ => runs.push((index..index + 1, script)),
        }
    }
    let joined =
        |(parts, run): (Range<usize>, Run)| Joined { program: concatenate(&programs[parts.clone()], &run), parts };
    Ok(runs.into_iter().map(joined).collect())
}

fn concatenate(programs: &[Program], run: &Run) -> Program {
    if let [only] = programs {
        return only.clone();
    }
    // After a semicolon, a first script's "use strict" no longer counts.
    let mut code = Mapped::generated(if run.has_sloppy_code { ";" } else { "" });
    for program in programs {
        code.append(&program.code);
        code.push_generated("\n;\n");
    }
    Program::new(code, Goal::Classic, programs[0].platform)
}

/// What a top-level function, or the top level itself, does with globals as soon as it runs.
#[derive(Default)]
struct Effects {
    calls: BTreeSet<String>,
    /// Globals that it could use without an error before they are declared.
    probes: BTreeSet<String>,
    /// It leaves work that a browser does between this script and the next.
    queues_microtask: bool,
}

/// What must be known of one script, or of several that are joined, to add another.
struct Run {
    facts: Facts,
    stands_alone: bool,
    throws: bool,
    has_sloppy_code: bool,
    needs_strict_mode: bool,
    /// By the name of the function or class. The top level has the empty name.
    effects: BTreeMap<String, Effects>,
}

impl Run {
    fn of(semantic: &Semantic<'_>, goal: Goal) -> Self {
        let (tree, facts) = (semantic.nodes().program(), Reach::of(semantic).facts);
        let is_strict = strict::is_strict(tree);
        Self {
            stands_alone: goal == Goal::Module || facts.needs_parser,
            throws: tree.body.iter().any(|statement| matches!(statement, Statement::ThrowStatement(_))),
            has_sloppy_code: !is_strict,
            needs_strict_mode: is_strict && strict::depends_on_strict_mode(semantic),
            effects: effects(semantic),
            facts,
        }
    }

    fn can_take(&self, next: &Self) -> bool {
        let modes_clash =
            (self.has_sloppy_code || next.has_sloppy_code) && (self.needs_strict_mode || next.needs_strict_mode);
        if self.stands_alone || next.stands_alone || self.throws || modes_clash {
            return false;
        }
        // Joining hoists the next script's declarations above this one's code.
        let at_load = self.effects_at_load();
        !at_load.iter().any(|effects| effects.queues_microtask)
            && next.facts.declared.iter().all(|(name, &kind)| match (self.facts.declared.get(name), kind) {
                (Some(&earlier), Declaration::Var) => earlier != Declaration::Lexical,
                (Some(_), _) => false,
                (None, Declaration::Var) => true,
                (None, _) => !at_load.iter().any(|effects| effects.probes.contains(name)),
            })
    }

    fn take(&mut self, next: Self) {
        self.facts.declared.extend(next.facts.declared);
        self.throws = next.throws;
        self.has_sloppy_code |= next.has_sloppy_code;
        self.needs_strict_mode |= next.needs_strict_mode;
        for (name, more) in next.effects {
            let effects = self.effects.entry(name).or_default();
            effects.calls.extend(more.calls);
            effects.probes.extend(more.probes);
            effects.queues_microtask |= more.queues_microtask;
        }
    }

    fn effects_at_load(&self) -> Vec<&Effects> {
        let (mut seen, mut pending, mut reached) = (BTreeSet::from([""]), vec![""], Vec::new());
        while let Some(name) = pending.pop() {
            if let Some(effects) = self.effects.get(name) {
                pending.extend(effects.calls.iter().map(String::as_str).filter(|name| seen.insert(name)));
                reached.push(effects);
            }
        }
        reached
    }
}

fn effects(semantic: &Semantic<'_>) -> BTreeMap<String, Effects> {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    // The top-level function whose call runs each scope, if any does. Parents come before their children.
    let mut runners: Vec<Option<&str>> = Vec::new();
    for scope in scoping.scope_descendants_from_root() {
        let outer = scoping.scope_parent_id(scope).map_or(Some(""), |parent| runners[parent.index()]);
        runners.push(runner(nodes.get_node(scoping.get_node_id(scope)), outer, semantic));
    }

    let mut all = BTreeMap::<String, Effects>::new();
    for node in nodes.iter() {
        let Some(runner) = runners[node.scope_id().index()] else { continue };
        if !matches!(node.kind(), AstKind::IdentifierReference(_) | AstKind::AwaitExpression(_)) {
            continue;
        }
        let effects = all.entry(runner.to_owned()).or_default();
        let AstKind::IdentifierReference(reference) = node.kind() else {
            effects.queues_microtask = true;
            continue;
        };
        let (name, parent) = (reference.name.as_str(), nodes.parent_kind(node.id()));
        if is_called(node, semantic) || matches!(parent, AstKind::Class(_)) {
            effects.calls.insert(name.to_owned());
        }
        if symbol_of(reference, scoping).is_some() {
            continue;
        }
        effects.queues_microtask |= name == "queueMicrotask" || name == "Promise";
        let is_tested = matches!(parent, AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof);
        if runner.is_empty() || is_tested || scoping.get_reference(reference.reference_id()).is_write() {
            effects.probes.insert(name.to_owned());
        }
        if let (true, AstKind::StaticMemberExpression(member)) = (GLOBAL_OBJECT.contains(&name), parent) {
            effects.probes.insert(member.property.name.to_string());
        }
    }
    all
}

/// Who runs the scope that `node` opens, given who runs the code around it.
fn runner<'a>(node: &AstNode<'a>, outer: Option<&'a str>, semantic: &Semantic<'a>) -> Option<&'a str> {
    let nodes = semantic.nodes();
    let own_name = match node.kind() {
        AstKind::Function(function) if function.is_declaration() => function.id.as_ref(),
        AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => None,
        _ => return outer,
    };
    let name = match nodes.parent_kind(node.id()) {
        _ if is_called(node, semantic) => return outer,
        AstKind::CallExpression(call) => {
            return outer.filter(|_| !callee_name(&call.callee).is_some_and(|name| SCHEDULERS.contains(&name)));
        }
        AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier(),
        AstKind::MethodDefinition(method) if method.kind.is_constructor() => {
            match nodes.ancestor_kinds(node.id()).nth(2) {
                Some(AstKind::Class(class)) => class.id.as_ref(),
                _ => None,
            }
        }
        _ => own_name,
    };
    name.map(|id| id.name.as_str())
}
