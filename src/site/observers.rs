//! Finds out what the page's code and styles can observe of its markup.

use smidge_js::Analysis;
use smidge_page::css::StyleEffects;
use smidge_page::{DomEffects, Node, NodeKind, Observer, Observers, Part, Tag};
use smidge_source::extension;

use super::members::{names, reads, writes};
use super::{Site, dynamic_styles};

const SERIALISERS: &str = "innerHTML outerHTML getHTML serializeToString";
/// What leads from a node to one in it or beside it.
const STEPS: &str = "children childNodes firstChild lastChild nextSibling previousSibling firstElementChild \
    lastElementChild nextElementSibling previousElementSibling";

pub(super) fn observers(site: &Site) -> Observers {
    let (analysis, mut styles) = (&*site.analysis, style_effects(&site.nodes));
    dynamic_styles::add_selectors(analysis, &mut styles);
    let reaches_sheets = finds_sheet("style", &site.nodes, analysis, &styles).is_some();
    dynamic_styles::add_styles(analysis, reaches_sheets, &mut styles);
    // It may be linked at any time.
    if let Some(sheet) = site.assets.iter().find(|asset| extension(&asset.path) == "css") {
        styles
            .add_unknown(&Observer { text: format!("the stylesheet {}, which stays a file", sheet.name), place: None });
    }
    Observers { code: dom_effects(&site.nodes, analysis), styles }
}

/// Why code may get hold of a stylesheet's element, which is a `style` or a `link` in the source.
pub(super) fn finds_sheet(name: &str, nodes: &[Node], analysis: &Analysis, styles: &StyleEffects) -> Option<Observer> {
    let is_named = |tag: &Tag| tag.name == "style" && tag.get("id").or(tag.get("class")).is_some();
    let named = nodes.iter().find(|node| node.tag().is_some_and(is_named));
    let named =
        named.map(|node| Observer { text: "a stylesheet with an id or a class".to_owned(), place: node.place.clone() });
    let first_of = |members: &str| members.split(' ').find_map(|member| names(analysis, member));
    let is_in_body = nodes.iter().skip_while(|node| !node.starts("body")).any(|node| node.starts("style"));
    let is_near = is_in_body || names(analysis, "head").is_some() || styles.selects("head").is_some();
    named.or(styles.selects(name).cloned()).or(first_of("ownerNode all")).or(first_of(STEPS).filter(|_| is_near))
}

fn dom_effects(nodes: &[Node], analysis: &Analysis) -> DomEffects {
    let (reads, writes) = (|members| reads(analysis, members), |members| writes(analysis, members));
    let has_links = nodes.iter().any(|node| node.starts("a"));
    let is_edited = writes("contentEditable contenteditable designMode");
    // A range's text is what `toString` gives, which any conversion calls.
    let has_ranges = reads("getSelection createRange Range StaticRange caretPositionFromPoint caretRangeFromPoint");
    let has_paths = reads("evaluate createExpression XPathEvaluator XSLTProcessor");
    let reads_nodes = reads(
        "childNodes firstChild lastChild nextSibling previousSibling hasChildNodes createTreeWalker createNodeIterator \
        isEqualNode assignedNodes addedNodes removedNodes",
    );
    let reads_nodes = reads_nodes.or(has_ranges.clone()).or(has_paths.clone());
    let reads_node_text = reads_nodes
        .as_ref()
        .and_then(|_| reads("data nodeValue wholeText substringData splitText deleteData insertData replaceData"));
    let reads_text = reads("textContent innerText outerText")
        .or(reads(SERIALISERS))
        .or(reads_node_text)
        .or(reads("childNodes createTreeWalker createNodeIterator assignedNodes").and(reads("length")))
        .or(has_ranges)
        .or(has_paths)
        .or(reads("text").filter(|_| has_links))
        .or(is_edited.clone());
    let appends = reads("append appendChild");
    let inserts = reads(
        "prepend before after insertBefore insertAdjacentElement insertAdjacentHTML insertAdjacentText replaceWith \
        replaceChild moveBefore insertNode surroundContents write writeln",
    );
    let inserts = inserts.or(writes("outerHTML outerText")).or(is_edited);
    let sets_attributes = reads(
        "setAttribute setAttributeNS setAttributeNode setAttributeNodeNS attributes getAttributeNode getAttributeNodeNS",
    );
    DomEffects {
        reads_neighbours: reads_nodes
            .clone()
            .or(reads("firstElementChild lastElementChild nextElementSibling previousElementSibling")),
        counts_children: reads("children childElementCount childNodes"),
        reads_comments: reads(SERIALISERS).or(reads_nodes.as_ref().and(reads_text.clone())),
        reads_attributes: reads("getAttribute getAttributeNS getAttributeNode getAttributeNodeNS attributes")
            .or(reads(SERIALISERS))
            .or(reads("MutationObserver").and(reads("oldValue"))),
        moves_nodes: appends.clone().or(inserts.clone()).or(reads("replaceChildren")),
        sets_classes: writes("className classList")
            .or(reads("classList baseVal"))
            .or(writes("baseVal"))
            .or(sets_attributes.clone()),
        sets_ids: writes("id").or(sets_attributes),
        reads_nodes,
        reads_text,
        reads_title: reads("text").is_some(),
        appends,
        inserts,
    }
}

/// What the styles that stand in the markup may do.
pub(super) fn style_effects(nodes: &[Node]) -> StyleEffects {
    let mut effects = StyleEffects::default();
    let mut in_style = false;
    for node in nodes {
        let cause = |text: &str| Observer { text: text.to_owned(), place: node.place.clone() };
        match &node.kind {
            NodeKind::Css(parts) => {
                let text = parts.iter().map(|part| if let Part::Text(text) = part { text } else { "url()" });
                effects.add_sheet(&text.collect::<String>(), &cause("a style rule"));
            }
            // In SVG the text is markup, which may hide anything behind a character reference.
            NodeKind::Verbatim(text) if in_style && text.contains('&') => {
                effects.add_unknown(&cause("a stylesheet in SVG"))
            }
            NodeKind::Verbatim(text) if in_style => {
                effects.add_sheet(&text.replace("<![CDATA[", "").replace("]]>", ""), &cause("a stylesheet in SVG"));
            }
            NodeKind::Start(tag)
                if tag.name == "link" && (tag.lists("rel", "stylesheet") || tag.lists("as", "style")) =>
            {
                effects.add_unknown(&cause("a stylesheet that stays a file"));
            }
            NodeKind::Start(tag) if tag.name == "template" && tag.get("shadowrootmode").is_some() => {
                effects.add_unknown(&cause("a shadow root"));
            }
            NodeKind::Start(tag) => {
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
