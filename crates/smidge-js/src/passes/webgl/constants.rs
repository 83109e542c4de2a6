//! `gl.TRIANGLES` becomes `4`.

use smidge_source::Edit;

use crate::analysis::graph::{ConstantRead, NUMBER, ValueKind};
use crate::analysis::{Analysis, Effects};
use crate::platform::Interface;

pub(in crate::passes) fn inline_constants(analysis: &Analysis, effects: &Effects, script: usize) -> Vec<Edit> {
    let graph = &analysis.solver.graph;
    let reads =
        graph.constant_reads.iter().filter(|read| graph.sites[read.site].script == script && graph.defeat.is_none());
    reads.filter_map(|read| Some((read.range.clone(), value(read, analysis, effects)?.to_string()))).collect()
}

/// A program that falls back on WebGL 1 may tell by a newer constant that is undefined, so all contexts must agree.
fn value(read: &ConstantRead, analysis: &Analysis, effects: &Effects) -> Option<f64> {
    let graph = &analysis.solver.graph;
    let (site, word) = (&graph.sites[read.site], graph.word(graph.sites[read.site].name));
    // To read a constant from a missing context is one way to find that it is missing.
    let is_tried = site.subjects.iter().any(|&(_, region)| analysis.calls.is_caught[region]);
    let is_own = site.slots.iter().any(|&slot| graph.slots[slot].is_own);
    let has_getter = read.path.iter().any(|&name| effects.getters.has(graph.word(name)));
    if is_own || has_getter || is_tried && !read.follows_method {
        return None;
    }
    let mut receivers = site
        .subjects
        .iter()
        .flat_map(|&(var, _)| graph.values(var))
        .filter(|&&it| it != NUMBER || !read.follows_method);
    let constant = |receiver: &usize| match graph.kind(*receiver) {
        ValueKind::Interface(Interface::Context(context)) => context.constant(word),
        _ => None,
    };
    let value = constant(receivers.next()?)?;
    (value >= 0.0 && receivers.all(|it| constant(it).is_some())).then_some(value)
}
