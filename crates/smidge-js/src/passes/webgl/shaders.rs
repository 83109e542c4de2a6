//! Minifies the strings that go to `shaderSource` and nowhere else, and renames what they share with each other
//! and with the calls that look it up.

use std::collections::{BTreeMap, BTreeSet};

use smidge_glsl::{ExportKind, Hole, Macros, Options, Renames, Shader, Template, Words};
use smidge_source::Edit;

use crate::analysis::Analysis;
use crate::analysis::graph::{At, DIGITS, Graph, Made, Shape, Value, ValueKind, Var};
use crate::passes::choices::{Choices, ShaderNames};
use crate::platform::Sink;
use crate::platform::members::{SHADER_REFLECTION, VARYING_REFLECTION};
use crate::syntax::quoted;

pub(in crate::passes) fn minify_shaders(analysis: &Analysis, choices: &Choices, script: usize) -> Vec<Edit> {
    let graph = &analysis.solver.graph;
    let is_read_back = graph.defeat.is_some() || analysis.reads_by_name("getShaderSource").is_some();
    if choices.shader_names == ShaderNames::Off || is_read_back {
        return Vec::new();
    }
    let sources = Sources::of(analysis);
    let (shaders, outside) = sources.shaders(analysis, choices.shader_inlining);
    let (mut edits, mut renames, letters) = (Vec::new(), Renames::new(), choices.alphabet.letters());
    if choices.shader_names == ShaderNames::All
        && sources.is_complete
        && analysis.solver.contacts.webgl_exposed.is_none()
        && !shaders.values().any(Shader::builds_names)
    {
        let lookups = Lookups::of(analysis);
        renames = shared_names(&shaders, outside, &lookups, letters);
        for text in &lookups.renamable {
            edits.extend(respelt(text, text.pieces.iter().map(|piece| renamed(piece, &renames)).collect(), script));
        }
    }
    for (value, shader) in &shaders {
        edits.extend(respelt(sources.texts[value].0, shader.print(&renames, letters), script));
    }
    edits
}

/// For each text of a shader that has another use too: where it is written, and where that use is.
pub(in crate::passes) fn shaders_left_alone(analysis: &Analysis) -> Vec<(At, At)> {
    const SHORTEST_LISTED: usize = 40;
    let texts =
        Sources::of(analysis).texts.into_iter().filter(|(_, (text, _))| text.pieces.concat().len() >= SHORTEST_LISTED);
    texts.filter_map(|(value, (text, _))| Some((text.at, other_use(value, Sink::Shader, analysis)?))).collect()
}

/// The texts that shaders are made of.
pub(super) fn written_texts(analysis: &Analysis) -> Vec<(Value, &Made)> {
    Sources::of(analysis).texts.into_iter().map(|(value, (text, _))| (value, text)).collect()
}

/// The first literal of each piece gets all of its text. The compressor then removes the empty ones.
pub(in crate::passes) fn respelt(text: &Made, pieces: Vec<String>, script: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    for spot in text.spots.iter().filter(|spot| spot.script == script && pieces != text.pieces) {
        for (tokens, piece) in spot.pieces.iter().zip(&pieces) {
            for (index, token) in tokens.iter().enumerate() {
                let piece = if index == 0 { piece } else { "" };
                let bare =
                    || piece.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${").replace('\r', "\\r");
                edits.push((token.range.clone(), if token.is_bare { bare() } else { quoted(piece) }));
            }
        }
    }
    edits
}

/// Where the text is used other than for `sink` or in an error's message.
pub(super) fn other_use(text: Value, sink: Sink, analysis: &Analysis) -> Option<At> {
    let fixed = analysis.solver.graph.made(text).filter(|made| !analysis.can_edit(made)).map(|made| made.at);
    let mut fates = analysis.strings.fates(text).iter();
    fates.find(|fate| fate.sink != sink && fate.sink != Sink::Message).map(|fate| fate.at).or(fixed)
}

/// Whether the text reaches `sink` as a part of a longer one.
fn is_joined(text: Value, sink: Sink, analysis: &Analysis) -> bool {
    analysis.strings.fates(text).iter().any(|fate| fate.sink == sink && fate.is_joined)
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn words_of<'t>(texts: impl IntoIterator<Item = &'t Made>) -> Words {
    texts.into_iter().flat_map(Made::words).map(String::from).collect()
}

/// What some variables hold, looking through the sums and calls that only pass texts on.
#[derive(Default)]
struct Origins<'g> {
    written: BTreeMap<Value, &'g Made>,
    has_unknown: bool,
    is_computed: bool,
}

impl<'g> Origins<'g> {
    fn of(vars: impl IntoIterator<Item = Var>, graph: &'g Graph) -> Self {
        let (mut origins, mut pending, mut seen) = (Self::default(), Vec::from_iter(vars), BTreeSet::new());
        while let Some(var) = pending.pop() {
            for &value in graph.values(var).iter().filter(|&&value| seen.insert(value)) {
                match graph.made(value) {
                    Some(made) if made.spots.is_empty() && !made.holes.is_empty() => {
                        origins.is_computed |= made.holes.len() > 1 || made.shape == Shape::Repeated;
                        pending.extend(&made.holes);
                    }
                    Some(made) => _ = origins.written.insert(value, made),
                    None => {
                        origins.has_unknown |= !matches!(graph.kind(value), ValueKind::Number | ValueKind::Text(DIGITS))
                    }
                }
            }
        }
        origins
    }
}

/// The texts that shaders are made of.
#[derive(Default)]
struct Sources<'g> {
    /// Each with what fills its holes.
    texts: BTreeMap<Value, (&'g Made, Vec<Hole>)>,
    /// Nothing else gets into a shader, but for the name after a `#define`.
    is_complete: bool,
    computes_defines: bool,
}

impl<'g> Sources<'g> {
    fn of(analysis: &'g Analysis) -> Self {
        let graph = &analysis.solver.graph;
        let origins = Origins::of(analysis.strings.vars(Sink::Shader).map(|(var, _)| var), graph);
        let mut sources = Self { is_complete: !origins.has_unknown, ..Self::default() };
        let mut pending = Vec::from_iter(origins.written);
        while let Some((value, text)) = pending.pop() {
            if sources.texts.contains_key(&value) {
                continue;
            }
            let mut holes = Vec::new();
            for (&hole, before) in text.holes.iter().zip(&text.pieces) {
                let in_define = before.rsplit('\n').next().is_some_and(|line| line.trim() == "#define");
                let Origins { written, has_unknown, .. } = Origins::of([hole], graph);
                sources.computes_defines |= has_unknown && in_define;
                sources.is_complete &= !has_unknown || in_define;
                holes.push(match () {
                    () if has_unknown => Hole::Unknown,
                    () if written.is_empty() => Hole::Number,
                    () => Hole::Code,
                });
                pending.extend(written);
            }
            sources.texts.insert(value, (text, holes));
        }
        // A known text may itself have an unknown hole.
        let holes = sources.texts.values_mut().flat_map(|(_, holes)| holes);
        holes.filter(|hole| !sources.is_complete && **hole == Hole::Code).for_each(|hole| *hole = Hole::Unknown);
        sources
    }

    /// The texts that may be rewritten, and the words of all that are not whole shaders.
    fn shaders(&self, analysis: &Analysis, inline: bool) -> (BTreeMap<Value, Shader>, Words) {
        let template = |value: &Value| {
            let (text, holes) = &self.texts[value];
            let neighbours = if self.is_complete { Hole::Code } else { Hole::Unknown };
            Template {
                texts: &text.pieces,
                holes,
                neighbours: is_joined(*value, Sink::Shader, analysis).then_some(neighbours),
            }
        };
        let editable = self.texts.keys().filter(|&&it| other_use(it, Sink::Shader, analysis).is_none());
        let templates: BTreeMap<_, _> = editable.map(|value| (*value, template(value))).collect();
        let read = |outside_words: &Words, outside_macros: &Macros| -> BTreeMap<Value, Shader> {
            let shader = |template| Shader::new(template, Options { outside_words, outside_macros, inline }).ok();
            templates.iter().filter_map(|(&value, &template)| Some((value, shader(template)?))).collect()
        };

        let stored = analysis.strings.stored.iter().filter(|it| self.computes_defines && !self.texts.contains_key(it));
        let mut outside = words_of(stored.filter_map(|&value| analysis.solver.graph.made(value)));
        let (all, mut known) = (words_of(self.texts.values().map(|(text, _)| *text)), Macros::default());
        // The words of one fragment can turn a shader into another, but never back.
        loop {
            let shaders = read(&outside, &known);
            let share_a_text = shaders.values().filter(|it| it.may_lack_main()).count() > 1;
            let stands_alone = |it: &Shader| it.is_whole() && !(share_a_text && it.may_lack_main());
            let fragments = self.texts.keys().filter(|value| !shaders.get(value).is_some_and(stands_alone));
            let fragments: Vec<Template> = fragments.map(template).collect();
            let macros = smidge_glsl::macros_of(&fragments, &all);
            let words = smidge_glsl::words_spelt_by(&fragments, &all);
            if !known.extend(macros) && words.is_subset(&outside) {
                return (shaders, outside);
            }
            outside.extend(words);
        }
    }
}

/// The names that the script asks for.
struct Lookups<'g> {
    /// Texts that are used for nothing else.
    renamable: Vec<&'g Made>,
    /// Those that have other uses too.
    others: Vec<&'g Made>,
    /// No other name can be asked for.
    is_complete: bool,
    /// The script may see the names of varyings, too.
    sees_varyings: bool,
}

impl<'g> Lookups<'g> {
    fn of(analysis: &'g Analysis) -> Self {
        let uses = |methods: &str| methods.split(' ').any(|method| analysis.reads_by_name(method).is_some());
        let origins = Origins::of(analysis.strings.vars(Sink::ShaderName).map(|(var, _)| var), &analysis.solver.graph);
        let is_complete =
            !(origins.has_unknown || origins.is_computed || uses(SHADER_REFLECTION) || uses(VARYING_REFLECTION))
                && origins.written.values().all(|text| has_holes_only_as_indices(text));
        let (mut renamable, mut others) = (Vec::new(), Vec::new());
        for (value, text) in origins.written {
            let sink = Sink::ShaderName;
            match is_joined(value, sink, analysis) || other_use(value, sink, analysis).is_some() {
                true => others.push(text),
                false => renamable.push(text),
            }
        }
        Self { renamable, others, is_complete, sees_varyings: uses(VARYING_REFLECTION) }
    }
}

/// As in `lights[${index}].colour`.
fn has_holes_only_as_indices(text: &Made) -> bool {
    text.pieces.windows(2).all(|around| around[0].ends_with('[') && around[1].starts_with(']'))
}

/// New names for uniforms, attributes, varyings and the like. `kept` has the names that must stay.
fn shared_names(shaders: &BTreeMap<Value, Shader>, mut kept: Words, lookups: &Lookups<'_>, letters: &str) -> Renames {
    let asked = words_of(lookups.renamable.iter().copied());
    kept.extend(words_of(lookups.others.iter().copied()));
    kept.extend(shaders.values().flat_map(Shader::fixed_words));

    let exports: Vec<_> = shaders.values().flat_map(Shader::exports).collect();
    for export in &exports {
        let can_change = match export.kind {
            ExportKind::Varying => !lookups.sees_varyings,
            ExportKind::Visible => lookups.is_complete,
            ExportKind::Wanted => lookups.is_complete && asked.contains(&export.name),
        };
        if !can_change || export.name.len() == 1 {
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
