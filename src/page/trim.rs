//! Removes the white space, comments and tags that make no difference to a page.

use super::{Habits, Kind, Node, is_among, is_blank};

/// Elements that leave the parser in the head.
const HEAD_CONTENT: &str = "html head base basefont bgsound link meta noframes noscript script style template title";
/// Elements that take no room, so the spaces around them run together.
const UNSEEN: &str = "link meta noscript script style";
/// Elements next to whose tags a space is never drawn.
const BLOCKS: &str = "address article aside blockquote body br caption center col colgroup dd details div dl dt \
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup \
    option p pre section summary table tbody td tfoot th thead tr ul \
    circle clippath defs ellipse g line lineargradient mask path pattern polygon polyline radialgradient rect stop use";
/// End tags, and the start tags that imply them.
const IMPLIED_ENDS: [(&str, &str); 6] = [
    ("li", "li"),
    ("dt dd", "dt dd"),
    ("option", "option optgroup"),
    ("td th", "td th tr"),
    ("tr", "tr"),
    ("p", "p div h1 h2 h3 h4 h5 h6 hr ol ul pre section"),
];

/// Whether the parser opens the body at this node, if it is still in the head.
pub fn starts_body(kind: &Kind) -> bool {
    match kind {
        Kind::Start(tag) => !is_among(&tag.name, HEAD_CONTENT),
        Kind::Text { text, .. } => !is_blank(text),
        _ => false,
    }
}

/// `nodes` has a `<body>` tag wherever its body starts, and no end tags for `html`, `head` and `body`.
pub fn trim(nodes: &[Node], habits: Habits) -> Vec<Node> {
    let mut nodes = trim_spaces(&without_comments(nodes, habits), habits);
    // The end of the file closes every element; only `</p>` and `</br>` on their own would make one.
    let closed_by_end = |node: &mut Node| match &node.kind {
        Kind::End { name, tidy } => *tidy && !is_among(name, "script style"),
        _ => false,
    };
    while nodes.pop_if(closed_by_end).is_some() {}
    let next_kinds = nodes.iter().skip(1).map(|node| Some(&node.kind)).chain([None]);
    nodes
        .iter()
        .zip(next_kinds)
        .filter(|(node, next)| !is_implied(&node.kind, *next))
        .map(|(node, _)| node.clone())
        .collect()
}

fn is_implied(kind: &Kind, next: Option<&Kind>) -> bool {
    match (kind, next) {
        (Kind::Start(tag), _) if !tag.attributes.is_empty() => false,
        (Kind::Start(tag), Some(Kind::Text { text, .. })) if tag.name == "body" => text.trim_ascii_start() == text,
        (Kind::Start(tag), _) if tag.name == "body" => next.is_none_or(starts_body),
        (Kind::Start(tag), _) => is_among(&tag.name, "html head"),
        (Kind::End { name, tidy: true }, Some(Kind::Start(next))) => {
            IMPLIED_ENDS.iter().any(|(ends, starts)| is_among(name, ends) && is_among(&next.name, starts))
        }
        _ => false,
    }
}

/// Also joins the texts on either side of a comment, so that no tag or character reference forms between them.
fn without_comments(nodes: &[Node], habits: Habits) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::new();
    let mut in_body = false;
    for node in nodes {
        in_body |= matches!(&node.kind, Kind::Start(tag) if tag.name == "body");
        match (&node.kind, kept.last_mut().map(|last| &mut last.kind)) {
            (Kind::Comment, _) if !(habits.walks_nodes && in_body) => {}
            (Kind::Text { text, .. }, Some(Kind::Text { text: before, .. })) => before.push_str(text),
            _ => kept.push(node.clone()),
        }
    }
    kept
}

/// How a node stands to a space next to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Unseen,
    /// The space is not drawn.
    Break,
    Content,
}

fn edge(kind: &Kind, habits: Habits) -> Edge {
    let name = match kind {
        Kind::Start(tag) => &tag.name,
        Kind::End { name, .. } => name,
        Kind::Text { text, .. } if !is_blank(text) => return Edge::Content,
        _ => return Edge::Unseen,
    };
    if is_among(name, UNSEEN) {
        Edge::Unseen
    } else if name == "body" || (is_among(name, BLOCKS) && !habits.inlines_blocks) {
        Edge::Break
    } else {
        Edge::Content
    }
}

fn trim_spaces(nodes: &[Node], habits: Habits) -> Vec<Node> {
    // What follows each node, looking through the unseen ones.
    let mut following = vec![if habits.appends { Edge::Content } else { Edge::Break }; nodes.len()];
    let mut ends = Vec::new();
    for index in (1..nodes.len()).rev() {
        let mut edge = edge(&nodes[index].kind, habits);
        // A block may be hidden or out of the flow, and then the space before it parts the words around it.
        match &nodes[index].kind {
            Kind::End { name, tidy: true } if edge == Edge::Break => ends.push((name, following[index])),
            Kind::Start(tag) => edge = ends.pop_if(|(name, _)| **name == tag.name).map_or(edge, |(_, after)| after),
            _ => {}
        }
        following[index - 1] = if edge == Edge::Unseen { following[index] } else { edge };
    }
    let mut kept = Vec::new();
    let (mut in_body, mut preceding) = (false, Edge::Break);
    for (node, following) in nodes.iter().zip(following) {
        let mut node = node.clone();
        in_body |= matches!(&node.kind, Kind::Start(tag) if tag.name == "body");
        if let Kind::Text { text, preformatted } = &mut node.kind {
            let as_written =
                *preformatted || (in_body && habits.shows_spaces) || (habits.reads_text && !is_blank(text));
            if !as_written {
                let collapsed = collapse(text, preceding == Edge::Content, following == Edge::Content);
                *text = if collapsed.is_empty() && in_body && habits.walks_nodes { " ".to_owned() } else { collapsed };
            }
            if text.is_empty() || (!in_body && !as_written && is_blank(text)) {
                continue;
            }
            preceding = if text.ends_with(' ') { Edge::Break } else { Edge::Content };
        } else {
            preceding = Some(edge(&node.kind, habits)).filter(|&edge| edge != Edge::Unseen).unwrap_or(preceding);
        }
        kept.push(node);
    }
    kept
}

/// Turns each run of white space into one space, and keeps one at either end only where it is drawn.
fn collapse(text: &str, after_content: bool, before_content: bool) -> String {
    let words = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let space = |kept: bool| if kept { " " } else { "" };
    if words.is_empty() {
        return space(after_content && before_content).to_owned();
    }
    let leading = space(after_content && text.trim_ascii_start() != text);
    let trailing = space(before_content && text.trim_ascii_end() != text);
    format!("{leading}{words}{trailing}")
}
