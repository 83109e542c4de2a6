//! What the page can observe of the way in which it is read in.

use super::Site;
use super::observers::{reads, writes};
use crate::page::css::{Effect, Fidelity};
use crate::page::{self, Cause, Kind};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Access {
    pub fidelity: Fidelity,
    /// Code may find a stylesheet's `<link>`.
    pub keeps_links: bool,
    /// A deferred script must not move to the end of the body.
    pub keeps_script_places: bool,
}

impl Access {
    /// Also gives the causes.
    pub fn of(site: &Site) -> (Self, Vec<Cause>) {
        let styles = &site.observers.styles;
        let tags =
            site.nodes.iter().filter_map(|node| if let Kind::Start(tag) = &node.kind { Some(tag) } else { None });
        let sheets: Vec<_> = tags.filter(|tag| tag.name == "style").collect();
        let reads_rules = reads(site, "styleSheets sheet")
            .and(reads(site, "cssRules rules insertRule deleteRule addRule removeRule"));
        let reads_variables =
            reads(site, "getPropertyValue computedStyleMap").or(styles.anywhere(Effect::QueriesStyle).cloned());
        let levels = [
            (Fidelity::Cssom, reads_rules.filter(|_| !sheets.is_empty())),
            (Fidelity::CustomProperties, reads_variables.filter(|_| styles.has_custom_properties)),
        ];
        let (fidelity, reads_sheets) = levels.into_iter().find(|(_, cause)| cause.is_some()).unwrap_or_default();
        let is_reachable =
            sheets.iter().any(|tag| tag.get("id").or(tag.get("class")).is_some()) || reads(site, "link").is_some();
        let finds_link = writes(site, "href").filter(|_| is_reachable && !site.originals.sheets.is_empty());
        let has_own_page = !site.page_is_generated && site.shim.is_none();
        let stray = page::stray_script(&site.nodes, &site.observers).filter(|_| has_own_page).cloned();
        let access = Self { fidelity, keeps_links: finds_link.is_some(), keeps_script_places: stray.is_some() };
        (access, [reads_sheets, finds_link, stray].into_iter().flatten().collect())
    }
}
