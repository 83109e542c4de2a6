//! Leaves the markup, the styles and the assets as they are, where `disable` and `keep` ask for that, or code would notice.

use smidge_page::Observer;
use smidge_page::css::Fidelity;
use smidge_source::relative;

use super::access::Access;
use super::{Asset, Freedom, PNG_SIGNATURE, Site};
use crate::project::Project;
use crate::project::transformation::Transformation;

impl Site {
    /// The page is treated as if its code could see what must stay.
    pub(super) fn restrain(&mut self) {
        let (Project { config, root, .. }, code) = (&self.project, &mut self.observers.code);
        let setting = Some(Observer { text: "any code, as `disable` in smidge.toml says".to_owned(), place: None });
        if !config.allows(Transformation::Markup) {
            for observer in
                [&mut code.reads_nodes, &mut code.reads_text, &mut code.reads_comments, &mut code.counts_children]
            {
                observer.clone_from(&setting);
            }
        }
        if !config.allows(Transformation::Styles) {
            code.reads_attributes = setting;
        }
        let is_parsed = |asset: &Asset| asset.data.starts_with(PNG_SIGNATURE) && self.reads_bytes_of(asset);
        // Two spellings of one URL would become one key.
        let has_keys =
            |asset: &Asset| asset.literals.len() > 1 && asset.literals.keys().any(|it| self.analysis.usage(it).is_key);
        let keeps_url = |asset: &Asset| self.needs_server_for(asset) || has_keys(asset);
        let seen: Vec<_> =
            self.assets.iter().map(|it| (is_parsed(it), keeps_url(it), self.may_refuse_type_of(it))).collect();
        for (asset, (is_parsed, keeps_url, stays_file)) in self.assets.iter_mut().zip(seen) {
            let is_kept = is_parsed || config.keep.iter().any(|kept| kept.path == relative(root, &asset.path));
            asset.keeps_bytes = is_kept || !config.allows(Transformation::Images);
            if is_kept || keeps_url || !config.allows(Transformation::Assets) {
                asset.freedom = Freedom::Fixed;
            } else if stays_file {
                asset.freedom = asset.freedom.min(Freedom::Rename);
            }
        }
    }

    pub(super) fn restrained(&self, access: Access) -> Access {
        match self.project.config.allows(Transformation::Styles) {
            true => access,
            false => Access { fidelity: Fidelity::Cssom, keeps_style_text: true, keeps_links: true, ..access },
        }
    }
}
