//! Minifies the strings that go to `shaderSource` and nowhere else, and renames what they share with each other
//! and with the calls that look it up.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::semantic::Semantic;
use serde::{Deserialize, Serialize};
use smidge_glsl::{ExportKind, Hole, Options, Renames, Shader, Template, Words};

use super::flow::{self, LOOKUPS, SHADER_SOURCE};
use super::graph::{Graph, Origin, Sink, Slot, Trail};
use super::members::{Members, mentions};
use super::texts::{Rewrites, Text, is_word_part};
use crate::passes::Unit;
use crate::passes::pins::Pins;
use crate::syntax::{self, is_called, symbol_of};

/// Methods that deal in the names of uniforms, attributes or varyings in ways that are not followed.
const REFLECTION: [&str; 6] = [
    "getActiveUniform",
    "getActiveAttrib",
    "getActiveUniformBlockName",
    "getUniformIndices",
    "transformFeedbackVaryings",
    "getTransformFeedbackVarying",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::passes) enum ShaderNames {
    /// Also those that shaders share with each other and with the script.
    All,
    Private,
    /// Shaders stay as they are, which can be best if they were shortened by hand.
    Off,
}

pub(in crate::passes) fn minify_shaders(unit: &mut Unit<'_>) {
    if unit.choices.shader_names == ShaderNames::Off || unit.is_tall || !mentions(&unit.tree, SHADER_SOURCE) {
        return;
    }
    let semantic = syntax::analyse(&unit.tree);
    let members = Members::of(&semantic);
    if members.read.contains("getShaderSource") {
        return;
    }
    let graph = flow::graph(&unit.tree, &semantic, &unit.pins);
    let sources = Sources::of(&graph);
    let (shaders, outside) = sources.shaders(&graph, &members, unit.choices.shader_inlining);

    let (mut rewrites, letters) = (Rewrites::default(), unit.choices.alphabet.letters());
    let mut renames = Renames::new();
    if unit.choices.shader_names == ShaderNames::All
        && sources.is_complete
        && !shaders.values().any(Shader::builds_names)
        && !is_hidden(&[SHADER_SOURCE], &semantic, &members, &unit.pins)
    {
        let lookups = Lookups::of(&graph, &semantic, &members, &unit.pins);
        renames = shared_names(&shaders, outside, &lookups, &graph, letters);
        for text in lookups.renamable.iter().map(|&index| &graph.texts[index]) {
            rewrites.set(text, text.pieces.iter().map(|piece| renamed(piece, &renames)).collect());
        }
    }
    for (&index, shader) in &shaders {
        rewrites.set(&graph.texts[index], shader.print(&renames, letters));
    }
    rewrites.apply(&mut unit.tree, unit.allocator);
}

fn texts_in(trail: &Trail<Origin>) -> impl Iterator<Item = usize> {
    trail.ends.iter().filter_map(|origin| if let Origin::Text(index) = origin { Some(*index) } else { None })
}

fn only_reaches(uses: &Trail<Sink>, sink: Sink) -> bool {
    uses.ends.iter().all(|&end| end == sink || end == Sink::Harmless)
}

/// The texts that shaders are made of.
#[derive(Default)]
struct Sources {
    /// By index into the graph's texts: what fills each hole.
    holes: BTreeMap<usize, Vec<Hole>>,
    /// Nothing else gets into a shader, but for the words of a `#define`.
    is_complete: bool,
    computes_defines: bool,
}

impl Sources {
    fn of(graph: &Graph<'_>) -> Self {
        let trail = graph.sources(graph.slots_of(Sink::ShaderSource));
        let mut sources = Self { is_complete: !trail.ends.contains(&Origin::Unknown), ..Self::default() };
        let mut pending: Vec<usize> = texts_in(&trail).collect();
        let mut has_unknown_hole = false;
        while let Some(index) = pending.pop() {
            if sources.holes.contains_key(&index) {
                continue;
            }
            let (text, mut holes, mut in_define) = (&graph.texts[index], Vec::new(), false);
            for (&hole, before) in text.holes.iter().zip(&text.pieces) {
                let line = before.rsplit('\n').next().unwrap_or_default();
                in_define = line.trim_start().starts_with("#define ") || in_define && !before.contains('\n');
                let trail = graph.sources([Slot::Value(hole)]);
                pending.extend(texts_in(&trail));
                let is_unknown = trail.ends.contains(&Origin::Unknown);
                sources.computes_defines |= is_unknown && in_define;
                has_unknown_hole |= is_unknown && !in_define;
                holes.push(match trail.ends.first() {
                    _ if is_unknown => Hole::Unknown,
                    Some(Origin::Number) if trail.ends.len() == 1 => Hole::Number,
                    _ => Hole::Code,
                });
            }
            sources.holes.insert(index, holes);
        }
        sources.is_complete &= !has_unknown_hole;
        // A known text may itself have an unknown hole.
        if !sources.is_complete {
            sources
                .holes
                .values_mut()
                .flatten()
                .filter(|hole| **hole == Hole::Code)
                .for_each(|hole| *hole = Hole::Unknown);
        }
        sources
    }

    /// The texts that may be rewritten, and the words of all that are not whole shaders.
    fn shaders(&self, graph: &Graph<'_>, members: &Members<'_>, inline: bool) -> (BTreeMap<usize, Shader>, Words) {
        let mut templates = BTreeMap::new();
        for (&index, holes) in &self.holes {
            let uses = graph.uses(graph.texts[index].span);
            let neighbours = uses.is_joined.then_some(if self.is_complete { Hole::Code } else { Hole::Unknown });
            if only_reaches(&uses, Sink::ShaderSource) {
                templates.insert(index, Template { texts: &graph.texts[index].pieces, holes, neighbours });
            }
        }
        let read = |outside_words: &Words| -> BTreeMap<usize, Shader> {
            let shader = |template| Shader::new(template, Options { outside_words, inline }).ok();
            templates.iter().filter_map(|(&index, &template)| Some((index, shader(template)?))).collect()
        };

        let mut shaders = read(&Words::new());
        let mut outside = Words::new();
        // The words of one fragment can turn a shader into another, but never back.
        loop {
            let is_whole = |index: &usize| shaders.get(index).is_some_and(Shader::is_whole);
            let may_get_in = |index: &usize| self.computes_defines || self.holes.contains_key(index);
            let others = (0..graph.texts.len()).filter(|index| may_get_in(index) && !is_whole(index));
            let mut words: Words = others.flat_map(|index| graph.texts[index].words()).map(String::from).collect();
            if self.computes_defines {
                let capitals = members.keys.iter().filter(|key| !key.contains(char::is_lowercase));
                words.extend(capitals.map(|key| key.to_string()));
            }
            if words.is_subset(&outside) {
                return (shaders, outside);
            }
            outside.extend(words);
            shaders = read(&outside);
        }
    }
}

/// Whether one of `methods` may be called where its arguments are not seen: by an alias, or by another script.
fn is_hidden(methods: &[&str], semantic: &Semantic<'_>, members: &Members<'_>, pins: &Pins) -> bool {
    let scoping = semantic.scoping();
    let is_shared = |receiver: &Expression<'_>| {
        matches!(receiver, Expression::Identifier(name)
            if symbol_of(name, scoping).is_some_and(|symbol| pins.keeps_declaration(symbol, scoping)))
    };
    methods.iter().any(|method| members.defined.contains(method))
        || semantic.nodes().iter().any(|node| {
            let AstKind::StaticMemberExpression(member) = node.kind() else { return false };
            let is_plain_call = is_called(node, semantic)
                && matches!(semantic.nodes().parent_kind(node.id()),
                    AstKind::CallExpression(call) if !call.arguments.iter().any(|argument| argument.is_spread()));
            methods.contains(&member.property.name.as_str()) && (!is_plain_call || is_shared(&member.object))
        })
}

/// The names that the script asks for.
#[derive(Default)]
struct Lookups {
    /// Texts that are used for nothing else.
    renamable: BTreeSet<usize>,
    /// Those that have other uses too.
    others: BTreeSet<usize>,
    /// No other name can be asked for.
    is_complete: bool,
    /// The script may see the names of varyings, too.
    sees_varyings: bool,
}

impl Lookups {
    fn of(graph: &Graph<'_>, semantic: &Semantic<'_>, members: &Members<'_>, pins: &Pins) -> Self {
        let uses = |name: &&str| members.read.contains(name) || members.defined.contains(name);
        let trail = graph.sources(graph.slots_of(Sink::Lookup));
        let (renamable, others) = texts_in(&trail).partition(|&index| {
            let uses = graph.uses(graph.texts[index].span);
            only_reaches(&uses, Sink::Lookup) && !uses.is_joined
        });
        let is_computed = trail.ends.contains(&Origin::Unknown) || trail.is_joined || trail.is_stored;
        let is_complete = !is_computed
            && texts_in(&trail).all(|index| has_holes_only_as_indices(&graph.texts[index]))
            && !REFLECTION.iter().any(uses)
            && !is_hidden(&LOOKUPS.map(|(method, _)| method), semantic, members, pins);
        let sees_varyings = REFLECTION.iter().filter(|name| name.contains("Varying")).any(uses);
        Self { renamable, others, is_complete, sees_varyings }
    }
}

/// As in `lights[${index}].colour`.
fn has_holes_only_as_indices(text: &Text) -> bool {
    text.pieces.windows(2).all(|around| around[0].ends_with('[') && around[1].starts_with(']'))
}

/// New names for uniforms, attributes, varyings and the like. `kept` has the names that must stay.
fn shared_names(
    shaders: &BTreeMap<usize, Shader>,
    mut kept: Words,
    lookups: &Lookups,
    graph: &Graph<'_>,
    letters: &str,
) -> Renames {
    let words = |texts: &BTreeSet<usize>| -> Words {
        texts.iter().flat_map(|&index| graph.texts[index].words()).map(String::from).collect()
    };
    let asked = words(&lookups.renamable);
    kept.extend(words(&lookups.others));
    kept.extend(shaders.values().flat_map(Shader::fixed_words));

    // A string of no known purpose may be the name in a lookup that is not seen.
    let strays = graph.texts.iter().enumerate().filter(|(index, _)| !lookups.renamable.contains(index));
    let strays: BTreeSet<&String> = strays.map(|(_, text)| &text.pieces[0]).collect();
    let exports: Vec<_> = shaders.values().flat_map(Shader::exports).collect();
    for export in &exports {
        let can_change = match export.kind {
            ExportKind::Varying => !lookups.sees_varyings,
            ExportKind::Visible => lookups.is_complete,
            ExportKind::Wanted => lookups.is_complete && asked.contains(&export.name),
        };
        if !can_change || export.name.len() == 1 || strays.contains(&export.name) {
            kept.insert(export.name.clone());
        }
    }
    // An unused uniform is gone from its shader, and a lookup of it must still find nothing.
    let mut free = smidge_glsl::short_names(letters).filter(|name| !kept.contains(name) && !asked.contains(name));
    let mut renames = Renames::new();
    for export in exports.into_iter().filter(|export| !kept.contains(&export.name)) {
        renames.entry(export.name).or_insert_with(|| free.next().unwrap_or_default());
    }
    renames
}

fn renamed(piece: &str, renames: &Renames) -> String {
    let parts = piece.split_inclusive(|c| !is_word_part(c)).flat_map(|part| {
        let (word, rest) = part.split_at(part.find(|c| !is_word_part(c)).unwrap_or(part.len()));
        [renames.get(word).map_or(word, String::as_str), rest]
    });
    parts.collect()
}
