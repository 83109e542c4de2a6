//! Shortens the strings whose spelling nothing looks at: tags that are only compared with each other, and styles.

use std::collections::BTreeSet;

use oxc::syntax::identifier::is_identifier_name;
use smidge_source::Edit;

use super::choices::Alphabet;
use super::rename::nth_name;
use super::webgl::respelt;
use crate::analysis::Analysis;
use crate::analysis::graph::{Graph, Made, NUMBER, Value, Var, spells_primitive};
use crate::analysis::strings::Fate;
use crate::platform::{Class, Sink, Traits, library};

/// `state = "falling"; if (state == "falling")` becomes `state = "a"; if (state == "a")`.
pub(super) fn shorten_tags(analysis: &Analysis, script: usize) -> Vec<Edit> {
    let graph = &analysis.solver.graph;
    let is_new = |name: &String| {
        graph.known_literal(name).is_none() && graph.known_name(name).is_none() && Traits::of(name).is_none()
    };
    let mut names = (0..).map(|index| nth_name(index, Alphabet::Abc.letters())).filter(is_new).peekable();
    let mut edits = Vec::new();
    for text in only_used(analysis, |fate| fate.is_label) {
        // As a key of a cache, it may name one of the cache's own methods.
        let is_method =
            |word: &str| [Class::Object, Class::Map, Class::Set].into_iter().any(|it| library::has(it, word));
        let is_word = |word: &&str| is_identifier_name(word) && !spells_primitive(word) && !is_method(word);
        if let Some(word) = text.literal().filter(is_word)
            && let Some(name) = names.next_if(|name| name.len() < word.len())
        {
            edits.extend(respelt(text, vec![name], script));
        }
    }
    edits
}

/// `"top: 0;\n  left: 0"` becomes `"top:0;left:0"`.
pub(super) fn trim_styles(analysis: &Analysis, script: usize) -> Vec<Edit> {
    // An attribute keeps its text as it was set, for code and selectors to see. `cssText` takes the browser's spelling.
    if analysis.strings.set_attributes.iter().any(|(name, _)| name.as_ref().is_none_or(|name| name == "style")) {
        return Vec::new();
    }
    let (graph, mut edits) = (&analysis.solver.graph, Vec::new());
    for text in only_used(analysis, |fate| fate.sink == Sink::Style && !fate.is_joined) {
        // The text of a CSS string, a URL, a comment or a custom property stays as it is.
        if is_plain(text, graph, &mut BTreeSet::new()) {
            edits.extend(respelt(text, text.pieces.iter().map(|piece| trimmed(piece)).collect(), script));
        }
    }
    edits
}

/// The texts that have uses, all of which pass `test`, and that can be edited wherever they are written.
fn only_used(analysis: &Analysis, test: fn(&Fate) -> bool) -> impl Iterator<Item = &Made> {
    let graph = &analysis.solver.graph;
    let is_known = graph.defeat.is_none() && !analysis.reach().is_open();
    let fates = |value| analysis.strings.fates(value);
    let values =
        (0..graph.objects.len()).filter(move |&it| is_known && !fates(it).is_empty() && fates(it).iter().all(test));
    values.filter_map(|value| graph.made(value)).filter(|text| analysis.can_edit(text))
}

/// Whether neither the text nor what fills its holes can start a token that has white space in it.
fn is_plain(text: &Made, graph: &Graph, seen: &mut BTreeSet<Value>) -> bool {
    let mut holds_plain = |&hole: &Var| {
        graph.values(hole).iter().all(|&value| {
            value == NUMBER
                || !seen.insert(value)
                || seen.len() < 100 && graph.made(value).is_some_and(|it| is_plain(it, graph, seen))
        })
    };
    // A lone dash may be the first of a custom property's two.
    let opens = |piece: &String| {
        piece.contains(['"', '\'', '\\', '*'])
            || piece.contains("--")
            || piece == "-"
            || piece.to_ascii_lowercase().contains("url")
    };
    !text.pieces.iter().any(opens) && text.holes.iter().all(&mut holds_plain)
}

fn trimmed(piece: &str) -> String {
    let (mut trimmed, mut rest) = (String::new(), piece);
    while let Some(start) = rest.find(|it: char| it.is_ascii_whitespace()) {
        trimmed.push_str(&rest[..start]);
        rest = rest[start..].trim_ascii_start();
        if !trimmed.ends_with([';', ':', ',', '{', '}', '(']) && !rest.starts_with([';', ',', '{', '}', ')']) {
            trimmed.push(' ');
        }
    }
    trimmed + rest
}
