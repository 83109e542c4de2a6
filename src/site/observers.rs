//! Finds out what the page's code and styles can observe of its markup.

use super::Site;
use crate::page::css::StyleEffects;
use crate::page::{Cause, DomEffects, Kind, Node, Observers, Part, is_among};

const SERIALISERS: &str = "innerHTML outerHTML getHTML serializeToString";

/// Why code may read or call one of these members of the browser's objects.
pub(super) fn reads(site: &Site, members: &str) -> Option<Cause> {
    first_use(members, |member| site.analysis.reads(member))
}

pub(super) fn writes(site: &Site, members: &str) -> Option<Cause> {
    first_use(members, |member| site.analysis.writes(member))
}

fn first_use(members: &str, ask: impl Fn(&str) -> Option<smidge_js::Cause>) -> Option<Cause> {
    let (member, cause) = members.split_ascii_whitespace().find_map(|member| Some((member, ask(member)?)))?;
    let place = cause.place.map(|(source, offset)| crate::traced::Place { source, offset });
    Some(Cause { text: format!("the code may use `{member}`"), place })
}

pub(super) fn observers(site: &Site) -> Observers {
    let mut styles = style_effects(&site.nodes);
    for (members, declaration) in [("display", "display:inline"), ("whiteSpace white-space", "white-space:pre")] {
        if let Some(cause) = writes(site, members) {
            styles.add_declarations(declaration, None, &cause);
        }
    }
    if let Some(cause) = reads(site, "attachShadow") {
        styles.add_unknown(&cause);
    }
    Observers { code: dom_effects(site), styles }
}

fn dom_effects(site: &Site) -> DomEffects {
    let (reads, writes) = (|members| reads(site, members), |members| writes(site, members));
    let has_links = site.nodes.iter().any(|node| matches!(&node.kind, Kind::Start(tag) if tag.name == "a"));
    let is_edited = writes("contentEditable designMode");
    let reads_nodes = reads(
        "childNodes firstChild lastChild nextSibling previousSibling hasChildNodes createTreeWalker createNodeIterator \
        isEqualNode assignedNodes evaluate getSelection createRange caretPositionFromPoint caretRangeFromPoint",
    );
    let reads_node_text = reads_nodes.as_ref().and_then(|_| reads("data nodeValue wholeText substringData splitText"));
    let reads_text = reads("textContent innerText outerText")
        .or(reads(SERIALISERS))
        .or(reads_node_text)
        .or(reads("text").filter(|_| has_links))
        .or(is_edited.clone());
    let appends = reads("append appendChild");
    let inserts = reads(
        "prepend before after insertBefore insertAdjacentElement insertAdjacentHTML insertAdjacentText replaceWith \
        replaceChild moveBefore insertNode surroundContents write writeln",
    );
    let inserts = inserts.or(writes("outerHTML outerText")).or(is_edited);
    let sets_attributes = reads("setAttribute setAttributeNS setAttributeNode attributes getAttributeNode");
    DomEffects {
        reads_neighbours: reads_nodes
            .clone()
            .or(reads("firstElementChild lastElementChild nextElementSibling previousElementSibling")),
        counts_children: reads("children childElementCount childNodes"),
        reads_comments: reads(SERIALISERS).or(reads_nodes.as_ref().and(reads_text.clone())),
        reads_attributes: reads("getAttribute getAttributeNS getAttributeNode attributes").or(reads(SERIALISERS)),
        moves_nodes: appends.clone().or(inserts.clone()).or(reads("replaceChildren")),
        sets_classes: writes("className classList")
            .or(reads("classList baseVal"))
            .or(writes("baseVal"))
            .or(sets_attributes.clone()),
        sets_ids: writes("id").or(sets_attributes),
        reads_nodes,
        reads_text,
        appends,
        inserts,
    }
}

/// What the styles that stand in the markup may do.
pub(super) fn style_effects(nodes: &[Node]) -> StyleEffects {
    let mut effects = StyleEffects::default();
    let mut in_style = false;
    for node in nodes {
        let cause = |text: &str| Cause { text: text.to_owned(), place: node.place.clone() };
        match &node.kind {
            Kind::Css(parts) => {
                let text = parts.iter().map(|part| if let Part::Text(text) = part { text } else { "url()" });
                effects.add_sheet(&text.collect::<String>(), &cause("a style rule"));
            }
            // In SVG the text is markup, which may hide anything behind a character reference.
            Kind::Verbatim(text) if in_style && text.contains('&') => {
                effects.add_unknown(&cause("a stylesheet in SVG"))
            }
            Kind::Verbatim(text) if in_style => {
                effects.add_sheet(&text.replace("<![CDATA[", "").replace("]]>", ""), &cause("a stylesheet in SVG"));
            }
            Kind::Start(tag) if tag.name == "link" && (tag.lists("rel", "stylesheet") || tag.lists("as", "style")) => {
                effects.add_unknown(&cause("a stylesheet that stays a file"));
            }
            Kind::Start(tag) if is_among(&tag.name, "template") && tag.get("shadowrootmode").is_some() => {
                effects.add_unknown(&cause("a shadow root"));
            }
            Kind::Start(tag) => {
                in_style = tag.name == "style";
                if let Some(style) = tag.get("style") {
                    effects.add_declarations(style, Some(tag), &cause("a `style` attribute"));
                }
            }
            _ => in_style = false,
        }
    }
    effects
}
