//! Runs a bundle's modules when a browser would. One after the other is right, except that:
//!
//! - a module that awaits holds up only those that import it, so it may need an async function of its own;
//! - each script element runs by itself, so the modules of a later one may have to wait in a function.
//!
//! ```text
//! const level = await load();   ->   var level; done = (async () => { void (level = await load()); })();
//! ```

use std::collections::BTreeSet;
use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::Statement;
use oxc::semantic::Semantic;
use oxc::span::{GetSpan, Span};
use smidge_source::{Edit, Error, Mapped};

use super::imports::{Imports, Initialiser, Initialisers, Places};
use crate::Goal;
use crate::syntax::{self, declared_names, range, top_level_awaits, wrap};

/// The call that runs the modules of this entry, where the entries are parted.
pub(super) fn entry_call(entry: usize) -> String {
    format!("smidge${entry}()")
}

struct Module<'m> {
    id: &'m String,
    place: Range<usize>,
    /// The first entry that imports it. `None` if nothing has to start it, so that its code may stay where it is.
    entry: Option<usize>,
    initialiser: Option<&'m Initialiser>,
    /// The earlier modules that it must wait for.
    awaited: BTreeSet<usize>,
    /// It has an `await` of its own, or an initialiser that does.
    awaits: bool,
    /// It does, or waits for one that does.
    is_async: bool,
}

pub(super) fn schedule(
    code: Mapped,
    places: &mut Places,
    imports: &Imports,
    entries: &[String],
    parts_entries: bool,
) -> Result<Mapped, Error> {
    let allocator = Allocator::default();
    let tree = syntax::parse_own(&allocator, &code, Goal::Module)?;
    let initialisers = Initialisers::of(&tree, places);
    let awaits =
        initialisers.0.iter().any(|it| it.is_async) || top_level_awaits(&syntax::analyse(&tree)).next().is_some();
    if !awaits && !parts_entries {
        return Ok(code.clone());
    }
    let code = code.edited_with(initialisers.side_by_side(&tree, imports), places);
    let tree = syntax::parse_own(&allocator, &code, Goal::Module)?;
    let semantic = syntax::analyse(&tree);
    let written = places.iter().filter(|(_, place)| !code.text[place.clone()].trim().is_empty());
    let modules = modules(written, &semantic, &initialisers, imports, entries);
    let (mut is_apart, mut promises): (Vec<bool>, Vec<Vec<usize>>) = Default::default();
    for (index, module) in modules.iter().enumerate() {
        // A browser runs all modules that are ready in one go. So one that only waits has no promise, and its importers
        // wait for what it does, behind it.
        let has_promise = |it: &usize| is_apart[*it] && modules[*it].awaits;
        let is_last =
            |it: &usize| !module.awaited.iter().any(|by| has_promise(by) && modules[*by].awaited.contains(it));
        promises.push(module.awaited.iter().copied().filter(has_promise).filter(is_last).collect());
        let mut later = modules[index + 1..].iter().filter(|it| it.entry.is_some());
        let holds_up = parts_entries || later.any(|it| !it.awaited.contains(&index));
        is_apart.push(module.is_async && (module.awaits || !promises[index].is_empty()) && holds_up);
    }
    // All must take equally long to wake.
    let has_lists = promises.iter().any(|it| it.len() > 1);

    // What only declares comes first, then the functions for the later entries, then what the first entry runs.
    let empty = Mapped { sources: code.sources.clone(), ..Mapped::default() };
    let (mut whole, mut bodies, mut done) = (empty.clone(), vec![empty; entries.len()], 0);
    for (index, module) in modules.iter().enumerate() {
        let Some(entry) = module.entry.map(|entry| if parts_entries { entry } else { 0 }) else { continue };
        let (body, promise) = (&mut bodies[entry], format!("smidge$done{index}"));
        if let Some(Initialiser { name, .. }) = module.initialiser {
            let start = if is_apart[index] { format!("{promise} = ") } else { "await ".repeat(module.is_async.into()) };
            body.push(&format!("{start}{name}();\n"), None);
            continue;
        }
        whole.copy(&code, done..module.place.start);
        done = module.place.end;
        if is_apart[index] {
            body.push(&format!("{promise} = (async () => {{"), None);
        }
        let awaited = promises[index].iter().map(|it| format!("smidge$done{it}")).collect::<Vec<_>>().join(",");
        if !awaited.is_empty() {
            body.push(
                &if has_lists { format!("await Promise.all([{awaited}]);") } else { format!("await {awaited};") },
                None,
            );
        }
        match is_apart[index] || entry > 0 {
            true => hoist(&code, module.place.clone(), &semantic, &mut whole, body),
            false => body.copy(&code, module.place.clone()),
        }
        body.push(if is_apart[index] { "\n})();\n" } else { "\n" }, None);
    }
    whole.copy(&code, done..code.text.len());
    (0..modules.len()).filter(|&it| is_apart[it]).for_each(|it| whole.push(&format!("let smidge$done{it};"), None));
    for (entry, body) in bodies.iter().enumerate().skip(1).filter(|_| parts_entries) {
        whole.push(&format!("\nglobalThis.smidge${entry} = () => {{\n"), None);
        whole.append(body);
        whole.push("};\n", None);
    }
    whole.append(&bodies[0]);
    Ok(whole)
}

fn modules<'m>(
    places: impl Iterator<Item = &'m (String, Range<usize>)>,
    semantic: &Semantic<'_>,
    initialisers: &'m Initialisers,
    imports: &Imports,
    entries: &[String],
) -> Vec<Module<'m>> {
    let awaits: Vec<Span> = top_level_awaits(semantic).collect();
    let (on_demand, started) = (imports.reached(&imports.on_demand), initialisers.nearest(entries, imports));
    let of_entries: Vec<_> = entries.iter().map(|entry| imports.reached([entry])).collect();
    let (mut modules, mut asynchronous): (Vec<Module<'_>>, Vec<usize>) = Default::default();
    for (id, place) in places {
        let initialiser = started.iter().copied().find(|it| it.module == *id);
        let is_started = initialiser.is_some() || !on_demand.contains(id.as_str());
        let entry = of_entries.iter().position(|it| it.contains(id.as_str())).filter(|_| is_started);
        let imported = if asynchronous.is_empty() { BTreeSet::new() } else { imports.reached([id]) };
        let awaited: BTreeSet<usize> =
            asynchronous.iter().copied().filter(|&it| imported.contains(modules[it].id.as_str())).collect();
        let awaits =
            initialiser.is_some_and(|it| it.is_async) || awaits.iter().any(|it| place.contains(&(it.start as usize)));
        let is_async = initialiser.map_or((awaits || !awaited.is_empty()) && entry.is_some(), |it| it.is_async);
        asynchronous.extend(is_async.then_some(modules.len()));
        modules.push(Module { id, place: place.clone(), entry, initialiser, awaited, awaits, is_async });
    }
    modules
}

/// Parts the module at `place` into declarations, which other modules must see, and a `body` that assigns to them.
fn hoist(code: &Mapped, place: Range<usize>, semantic: &Semantic<'_>, declarations: &mut Mapped, body: &mut Mapped) {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let is_inside = |span: Span| place.contains(&(span.start as usize));
    let mut edits: Vec<Edit> = Vec::new();
    let mut declare = |name: Span| {
        declarations.push("var ", None);
        declarations.copy(code, range(name));
        declarations.push(";", None);
    };
    for node in nodes.iter().filter(|node| is_inside(node.span())) {
        let (whole, parent) = (range(node.span()), nodes.parent_kind(node.id()));
        match node.kind() {
            AstKind::VariableDeclaration(declaration) if !declaration.kind.is_using() => {
                let names = || declared_names(declaration);
                let is_shared = names().any(|it| scoping.symbol_scope_id(it.symbol_id()) == scoping.root_scope_id());
                let (Some(first), Some(last), true) =
                    (declaration.declarations.first(), declaration.declarations.last(), is_shared)
                else {
                    continue;
                };
                names().for_each(|name| declare(name.span));
                let (open, close) = match parent {
                    AstKind::ForInStatement(it) if it.left.span() == node.span() => ("", ""),
                    AstKind::ForOfStatement(it) if it.left.span() == node.span() => ("", ""),
                    AstKind::ForStatement(it) if it.body.span() != node.span() => ("void (", ")"),
                    _ => ("void (", ");"),
                };
                edits.push((whole.start..first.span.start as usize, open.to_owned()));
                edits.push((last.span.end as usize..whole.end, close.to_owned()));
            }
            AstKind::Class(class) if let (Some(name), AstKind::Program(_)) = (&class.id, parent) => {
                declare(name.span);
                edits.extend(wrap(node.span(), format!("{} = ", name.name), ";"));
            }
            _ => {}
        }
    }
    for function in nodes.program().body.iter().filter(|it| matches!(it, Statement::FunctionDeclaration(_))) {
        if is_inside(function.span()) {
            declarations.copy(code, range(function.span()));
            edits.push((range(function.span()), String::new()));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let mut done = place.start;
    for (range, text) in edits {
        body.copy(code, done..range.start);
        body.push(&text, None);
        done = range.end;
    }
    body.copy(code, done..place.end);
}
