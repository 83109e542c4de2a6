//! The files that the values of custom properties lead to.

use smidge_js::Part;
use smidge_page::NodeKind;
use smidge_source::extension;

use super::Site;
use super::references::{custom_properties, in_custom_properties};
use super::requests::{Request, Requests};

impl Site {
    /// A URL in one starts from the sheet that uses the property, and a word in one may be read out as a name.
    pub(super) fn add_custom_properties(&mut self, requests: &mut Requests) {
        let files = self.assets.iter().filter(|asset| extension(&asset.name) == "css");
        let in_files = files.clone().filter_map(|asset| str::from_utf8(&asset.data).ok());
        let styles: Vec<&str> = self.style_texts().chain(in_files).collect();
        let is_read =
            |name: &str| requests.meets_unknown && self.analysis.usage(&format!("--{name}")).read_at.is_some();
        let read = styles.iter().copied().flat_map(custom_properties).filter(|(name, _)| is_read(name));
        let values: Vec<String> = read.map(|(_, value)| value.to_owned()).collect();
        requests.stored.extend(values);
        let in_page = styles.into_iter().flat_map(in_custom_properties).map(|url| vec![Part::Known(url)]);
        let urls: Vec<_> = in_page.chain(requests.in_custom_properties.clone()).collect();
        let sheets = self.originals.sheets.keys().chain(files.map(|asset| &asset.name));
        for (folder, _) in sheets.filter_map(|name| name.rsplit_once('/')) {
            self.has_urls_from_sheets |= !urls.is_empty();
            requests.all.extend(urls.iter().map(|url| Request::within(folder, url)));
        }
    }

    /// Those of the page's sheets, without the URLs that were found, and of its attributes.
    fn style_texts(&self) -> impl Iterator<Item = &str> {
        let parts =
            self.nodes.iter().flat_map(|node| if let NodeKind::Css(parts) = &node.kind { &parts[..] } else { &[] });
        let rules =
            parts.filter_map(|part| if let smidge_page::Part::Text(text) = part { Some(&**text) } else { None });
        rules.chain(self.nodes.iter().filter_map(|node| node.tag()?.get("style")))
    }
}
