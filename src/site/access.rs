//! What the page can observe of the way in which it is read in.

use smidge_page::css::{Effect, Fidelity};
use smidge_page::{Node, Observer, Observers, Tag};
use smidge_source::LeftAlone;

use super::Site;
use super::members::{cause, names, reads, selects, writes};
use super::observers::{finds_sheet, style_effects};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Access {
    pub fidelity: Fidelity,
    /// Code may read the text of a `<style>`.
    pub keeps_style_text: bool,
    /// Code may find a stylesheet's `<link>`.
    pub keeps_links: bool,
    /// A deferred script must not move to the end of the body.
    pub keeps_script_places: bool,
    /// Code may look for a `<noscript>`.
    pub keeps_noscript: bool,
    /// Code may look for the `<meta>` that gives the encoding.
    pub keeps_charset: bool,
    pub keeps_import_map: bool,
    /// Code may change the page's URL, from which the modules' URLs are made.
    pub moves_address: bool,
    /// What the page and its data may give to a computed `import()`.
    pub module_names: Vec<String>,
}

impl Access {
    /// Also gives what it costs.
    pub fn of(site: &Site) -> (Self, Vec<LeftAlone>) {
        let (analysis, Observers { code, styles }) = (&*site.analysis, &site.observers);
        let reads = |members| reads(analysis, members);
        let finds = |name| finds_sheet(name, &site.nodes, analysis, styles);
        let has_sheets = site.nodes.iter().any(|node| node.starts("style"));

        let reads_rules =
            reads("styleSheets sheet").and(reads("cssRules rules insertRule deleteRule addRule removeRule"));
        // A font's descriptors read back as they are written.
        let reads_rules = reads_rules.or(names(analysis, "fonts").and(reads("weight family stretch")));
        let reads_variables =
            reads("getPropertyValue computedStyleMap").or(styles.anywhere(Effect::QueriesStyle).cloned());
        let levels = [
            (Fidelity::Cssom, reads_rules.filter(|_| has_sheets)),
            (Fidelity::CustomProperties, reads_variables.filter(|_| styles.has_custom_properties)),
        ];
        let (fidelity, reads_sheets) = levels.into_iter().find(|(_, cause)| cause.is_some()).unwrap_or_default();
        let shown = shown_sheet(&site.nodes);
        let reads_text = finds("style")
            .and(code.reads_text.clone().or(code.reads_nodes.clone()))
            .filter(|_| has_sheets)
            .or(shown.clone());
        let uses_href = reads("href").or(writes(analysis, "href"));
        let sheets = site.nodes.iter().filter_map(Node::tag).filter(|tag| tag.name == "style");
        let attributes = sheets.flat_map(|tag| &tag.attributes).map(|it| it.name.as_str()).chain(["href", "rel"]);
        let starts: Vec<String> = attributes.map(|name| format!("[{name}")).collect();
        let by_attribute = selects(analysis, |compound| starts.iter().any(|start| compound.starts_with(start)));
        let by_attribute = by_attribute.map(|it| cause("a selector in the code", &it));
        let tells_apart = finds("link").or(by_attribute).or(names(analysis, "styleSheets").and(uses_href));
        let is_base = Observer { text: "a URL in a custom property".to_owned(), place: None };
        // A link that is taken in becomes a `<style>`.
        let selected = ["link", "style"].iter().find_map(|name| styles.selects(name).or(styles.has_rule_for(name)));
        let selected = selected.or(styles.tests_attribute("rel"));
        let finds_link = selected.cloned().or(tells_apart).or(shown).or(site.has_urls_from_sheets.then_some(is_base));
        let finds_link = finds_link.filter(|_| !site.originals.sheets.is_empty());
        let has_own_page = !site.page_is_generated && site.shim.is_none();
        let stray = smidge_page::stray_script(&site.nodes, &site.observers).filter(|_| has_own_page).cloned();
        let has_noscript = site.page.text().to_ascii_lowercase().contains("<noscript");
        let finds_noscript = styles.selects("noscript").filter(|_| has_noscript).cloned();
        let access = Self {
            keeps_noscript: finds_noscript.is_some(),
            keeps_charset: styles.names_element("meta").is_some(),
            keeps_import_map: styles.names_element("script").is_some(),
            module_names: site.module_names.clone().unwrap_or_default(),
            fidelity,
            keeps_style_text: reads_text.is_some(),
            keeps_links: finds_link.is_some(),
            keeps_script_places: stray.is_some(),
            moves_address: names(analysis, "baseURI")
                .and(names(analysis, "pushState").or(names(analysis, "replaceState")))
                .is_some(),
        };
        let sheets = if fidelity == Fidelity::Cssom {
            "style rules are only lightly minified"
        } else {
            "custom properties stay as written"
        };
        let costs = [
            (reads_sheets, sheets),
            (reads_text, "the page's `<style>` text stays as written"),
            (finds_link, "linked stylesheets stay files"),
            (finds_noscript, "`<noscript>` stays"),
            (stray, "deferred scripts stay in their places"),
        ];
        (access, costs.into_iter().filter_map(|(cause, what)| Some(cause?.costs(what))).collect())
    }
}

/// A `<style>` whose text a rule puts on show.
fn shown_sheet(nodes: &[Node]) -> Option<Observer> {
    let styles = style_effects(nodes);
    let shows_head = smidge_page::is_displayed_in_head(&styles, "style");
    let mut places = nodes.iter().skip_while(|node| !shows_head && !node.starts("body"));
    let is_shown = |tag: &Tag| tag.name == "style" && smidge_page::is_displayed_in_body(&styles, tag);
    let shown = places.find(|node| node.tag().is_some_and(is_shown))?;
    Some(Observer { text: "a rule that displays a stylesheet".to_owned(), place: shown.place.clone() })
}
