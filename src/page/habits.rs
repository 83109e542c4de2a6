//! What a page's code and styles may notice about its markup, judged by the words in them.

/// Each of these makes some of the minifying visible, so that part is left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Habits {
    /// Code steps through nodes, and would miss a blank text or a comment.
    pub walks_nodes: bool,
    /// Code reads text from the page, with its white space.
    pub reads_text: bool,
    /// Code reads `style` attributes back, and would see `white` turned into `#fff`.
    pub reads_styles: bool,
    /// Code adds content after the last of the markup.
    pub appends: bool,
    /// Styles may show white space as it is written.
    pub shows_spaces: bool,
    /// Styles may put blocks on one line, where the spaces between them show.
    pub inlines_blocks: bool,
}

impl Habits {
    /// `code` is minified scripts and handlers; `styles` is minified CSS.
    pub fn of(code: &str, styles: &str) -> Self {
        let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
        let either = |words: &[&str]| has(code, words) || has(styles, words);
        Self {
            walks_nodes: has(code, &["childNodes", "firstChild", "lastChild", "nextSibling", "previousSibling"])
                || has(code, &["TreeWalker", "NodeIterator"]),
            reads_text: [".textContent", ".innerHTML", ".outerHTML", ".innerText", ".nodeValue", ".wholeText"]
                .iter()
                .any(|property| reads(code, property)),
            reads_styles: reads(code, ".style.") || code.contains("getAttribute"),
            appends: has(code, &["append", "insert", "write", ".after(", "HTML+="]),
            shows_spaces: either(&["white-space", "whiteSpace"])
                && either(&[":pre", ": pre", "\"pre", "'pre", "`pre", "break-spaces"]),
            inlines_blocks: either(&[":inline", ": inline", "\"inline", "'inline", "`inline", ":contents"])
                || either(&["display:unset", "display:initial", "all:unset", "all:initial"]),
        }
    }
}

/// Whether a property that starts with `start` is used other than by assigning to it.
fn reads(code: &str, start: &str) -> bool {
    code.split(start).skip(1).any(|rest| {
        let rest = rest.trim_start_matches(|character: char| character.is_ascii_alphanumeric()).trim_start();
        !(rest.starts_with('=') || rest.starts_with("+=")) || rest.starts_with("==")
    })
}
