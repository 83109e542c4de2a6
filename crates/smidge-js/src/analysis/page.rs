//! Sets up the analysis of a whole page: its scripts, its handlers, their shared globals, and the code outside.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use oxc::syntax::identifier::{is_identifier_name, is_identifier_part};

use super::LONGEST_NAME;
use super::collect::{Collector, Shared};
use super::graph::*;
use super::solve::Solver;
use crate::analysis::facts::{GLOBAL_OBJECT, Reach, is_handler_name};
use crate::platform::Traits;
use crate::syntax::symbol_of;
use crate::{Declaration, Defines, Error, Program, Script, Source, classic};
use crate::{Page, PropertyRules};

const RUNNERS_OF_TEXT: [&str; 8] = ["eval", "Function", "Blob", "File", "Worker", "addModule", "script", "javascript"];

pub(crate) struct Analysis {
    pub solver: Solver,
    /// The values of all string literals, and the names of all globals.
    pub quoted: BTreeSet<String>,
}

/// What the scripts say about code that is not in their trees.
#[derive(Default)]
struct Unseen {
    /// The words of code in strings, such as `<b onclick="buy(1)">`.
    words: BTreeSet<String>,
    /// Where code of which nothing is known may run.
    anything: Option<At>,
    element_names: BTreeSet<String>,
    /// Each `window.name = value`.
    stored_globals: BTreeMap<String, At>,
    read_globals: BTreeSet<String>,
}

pub(crate) fn analyse(programs: &[Program], page: &Page, rules: &PropertyRules) -> Result<Analysis, Error> {
    let (mut graph, mut shared) = (Graph::new(), Shared { drops_console: page.drops_console, ..Shared::default() });
    let nowhere = At { script: usize::MAX, offset: 0 };
    let mut unseen = Unseen {
        words: page.shared_globals.clone(),
        anything: page.open.then_some(nowhere),
        element_names: page.ids.clone(),
        ..Unseen::default()
    };
    // A handler that does not parse never runs.
    let handlers: Vec<Program> = page.handlers.iter().filter_map(|code| as_listener(code).ok()).collect();
    for (script, program) in programs.iter().chain(&handlers).enumerate() {
        graph.at = At { script, offset: 0 };
        shared.drops_console &= script < programs.len();
        program.study(|semantic| {
            Collector::collect(&mut graph, &mut shared, semantic);
            unseen.look_at(semantic, script);
        })?;
    }

    graph.at = nowhere;
    for (text, &var) in &shared.strings {
        // A short string could be the new name of a property.
        let is_name = graph.known_name(text).is_some()
            || is_identifier_name(text) && (text.len() <= LONGEST_NAME || Traits::of(text).is_some());
        let key = if is_name { graph.name(text) } else { ELEMENTS };
        let value = graph.constant(Kind::Text(key));
        graph.add(var, value);
    }
    let mut solver = Solver::new(graph, std::mem::take(&mut unseen.element_names));
    solver.kept_names =
        (0..solver.graph.spellings.len()).filter(|&name| rules.keeps(solver.graph.word(name))).collect();
    let is_mentioned = |word: &str| solver.graph.known_name(word).is_some() || solver.element_names.contains(word);
    solver.may_run_text = RUNNERS_OF_TEXT.into_iter().any(is_mentioned) || !unseen.words.is_empty();
    share_globals(&mut solver, &shared, &unseen);
    solver.solve();
    Ok(Analysis { solver, quoted: shared.strings.into_keys().chain(shared.globals.into_keys()).collect() })
}

/// A handler sees the members of its element and of the document as variables.
fn as_listener(code: &str) -> Result<Program, Error> {
    let listener = format!("document.onclick=function(event){{with(this){{{code}\n}}}}");
    classic(&Script::whole(Source::new("handler.js", listener)), &Defines::new())
}

fn share_globals(solver: &mut Solver, shared: &Shared, unseen: &Unseen) {
    for (word, global) in &shared.globals {
        let name = solver.graph.name(word);
        solver.graph.at = global.at;
        if global.declaration == Some(Declaration::Function) {
            solver.replaced_globals.insert(name);
        }
        if global.declaration != Some(Declaration::Lexical) {
            solver.variables.insert(name);
            let slot = solver.slot(GLOBAL, name);
            solver.graph.flow(solver.graph.slots[slot].values, global.var);
            if global.is_assigned {
                solver.write(slot, global.var, true);
            }
        }
        let is_reached = unseen.anything.is_some() || unseen.words.contains(word);
        if is_reached && (global.is_assigned || global.declaration.is_some()) {
            solver.graph.at = unseen.anything.filter(|at| at.script != usize::MAX).unwrap_or(global.at);
            solver.graph.sweep(global.var, Sweep::Expose);
            solver.graph.add(global.var, FOREIGN);
        }
    }
    // What the page stores on the window and never reads can only be meant for someone else.
    for (word, &at) in unseen.stored_globals.iter().filter(|(word, _)| !unseen.read_globals.contains(*word)) {
        solver.graph.at = at;
        let name = solver.graph.name(word);
        let slot = solver.slot(GLOBAL, name);
        solver.sweep_slot(slot, Sweep::Expose);
    }
    solver.graph.at = unseen.anything.unwrap_or(At { script: usize::MAX, offset: 0 });
    for host in [GLOBAL, BROWSER] {
        if unseen.anything.is_some() {
            solver.sweep(host, Sweep::Expose);
        }
        let added = unseen.words.iter().filter_map(|word| solver.graph.known_name(word));
        for name in added.filter(|name| solver.graph.defined.contains(name)).collect::<Vec<_>>() {
            let slot = solver.slot(host, name);
            solver.sweep_slot(slot, Sweep::Expose);
        }
    }
}

impl Unseen {
    fn look_at(&mut self, semantic: &Semantic<'_>, script: usize) {
        let reach = Reach::of(semantic);
        let runs_unknown_code = reach.runs_unknown_code || reach.facts.free.contains("importScripts");
        self.words.extend(reach.named_in_code);
        self.read_globals.extend(reach.facts.free);
        for node in semantic.nodes().iter() {
            match node.kind() {
                AstKind::StringLiteral(string) => self.look_at_text(&string.value),
                AstKind::TemplateElement(piece) => self.look_at_text(&piece.value.raw),
                AstKind::StaticMemberExpression(member) => {
                    self.look_at_member(&member.object, &member.property.name, node, semantic, script);
                }
                AstKind::ComputedMemberExpression(member) => {
                    if let Some(name) = member.static_property_name() {
                        self.look_at_member(&member.object, &name, node, semantic, script);
                    }
                }
                AstKind::IdentifierReference(name) if runs_unknown_code => {
                    if matches!(name.name.as_str(), "eval" | "Function" | "importScripts") {
                        self.anything.get_or_insert(At { script, offset: name.span.start as usize });
                    }
                }
                _ => {}
            }
        }
        if runs_unknown_code {
            self.anything.get_or_insert(At { script, offset: 0 });
        }
    }

    fn look_at_member(
        &mut self,
        object: &Expression<'_>,
        name: &str,
        node: &AstNode<'_>,
        semantic: &Semantic<'_>,
        script: usize,
    ) {
        let is_window = matches!(object, Expression::Identifier(it)
            if GLOBAL_OBJECT.contains(&it.name.as_str()) && symbol_of(it, semantic.scoping()).is_none());
        // A polyfill stands in for the browser, and exports nothing.
        let is_polyfill = Traits::of(name).is_some_and(|traits| traits.has(Traits::IS_GLOBAL));
        if !is_window || is_handler_name(name) || is_polyfill {
            return;
        }
        match semantic.nodes().parent_kind(node.id()) {
            AstKind::AssignmentExpression(it) if it.operator.is_assign() && it.left.span() == node.span() => {
                self.stored_globals.insert(name.to_owned(), At { script, offset: node.span().start as usize });
            }
            _ => _ = self.read_globals.insert(name.to_owned()),
        }
    }

    /// Any word of a string may become the `id` of an element.
    fn look_at_text(&mut self, text: &str) {
        let words = text.split(|character| !is_identifier_part(character)).filter(|word| !word.is_empty());
        self.element_names.extend(words.map(str::to_owned));
    }
}
