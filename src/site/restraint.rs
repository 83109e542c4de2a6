//! Leaves the markup, the styles and the assets as they are, where `disable` and `keep` ask for that.

use std::path::Path;

use super::access::Access;
use super::{Freedom, Site};
use crate::page::Cause;
use crate::page::css::Fidelity;
use crate::project::relative;
use crate::transformation::Transformation;

impl Site {
    /// The page is treated as if its code could see what must stay.
    pub(super) fn restrain(&mut self, root: &Path) {
        let (restraint, code) = (&self.restraint, &mut self.observers.code);
        let setting = Some(Cause { text: "any code, as `disable` in smidge.toml says".to_owned(), place: None });
        if !restraint.allows(Transformation::Markup) {
            for observer in
                [&mut code.reads_nodes, &mut code.reads_text, &mut code.reads_comments, &mut code.counts_children]
            {
                observer.clone_from(&setting);
            }
        }
        if !restraint.allows(Transformation::Styles) {
            code.reads_attributes = setting;
        }
        for asset in &mut self.assets {
            let is_kept = restraint.kept.contains(&relative(root, &asset.path));
            asset.keeps_bytes = is_kept || !restraint.allows(Transformation::Images);
            if is_kept || !restraint.allows(Transformation::Assets) {
                asset.freedom = Freedom::Fixed;
            }
        }
    }

    pub(super) fn restrained(&self, access: Access) -> Access {
        match self.restraint.allows(Transformation::Styles) {
            true => access,
            false => Access { fidelity: Fidelity::Cssom, keeps_style_text: true, keeps_links: true, ..access },
        }
    }
}
