//! Everything that the tuner decides.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::project::lock::{Hint, Lock};

/// Equivalent ways to build one site. A step that cannot make a choice safely refuses or ignores it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Choices {
    pub script: smidge_js::Choices,
    pub properties: smidge_js::PropertyChoices,
    pub page: PageChoices,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageChoices {
    pub layout: Layout,
    /// Puts the main script in a function, so that its `var`s leave their names to the decoder.
    pub wrapped: bool,
    /// The assets that become `data:` URLs, by their original names.
    pub inlined: BTreeSet<String>,
}

/// What goes through the model packer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Nothing.
    #[default]
    Plain,
    /// The largest script, where it stands in the page.
    Script,
    /// The only script, with the markup in a `document.write` at its start.
    Prelude,
    /// The whole page but its doctype, for `document.write`.
    Page,
}

impl Layout {
    pub const PACKED: [Self; 3] = [Self::Script, Self::Prelude, Self::Page];
}

impl Hint for PageChoices {
    const SECTION: &str = "page";
    const VERSION: u32 = 1;
}

impl Hint for smidge_js::Choices {
    const SECTION: &str = "script";
    const VERSION: u32 = 1;
}

impl Hint for smidge_js::PropertyChoices {
    const SECTION: &str = "properties";
    const VERSION: u32 = 1;
}

impl Choices {
    /// What the model packs best on most programs.
    pub fn for_packing() -> Self {
        let (script, properties) = (smidge_js::Choices::for_packing(), smidge_js::PropertyChoices::for_packing());
        Self { script, properties, page: PageChoices::default() }
    }

    /// How many of these choices hardly ever help the model.
    pub fn long_shots(&self) -> usize {
        self.script.long_shots() + self.properties.long_shots()
    }

    /// These choices, with each part replaced that the lock file has a section for.
    pub fn hinted(&self, lock: &Lock) -> Self {
        Self {
            script: lock.get().unwrap_or_else(|| self.script.clone()),
            properties: lock.get().unwrap_or(self.properties),
            page: lock.get().unwrap_or_else(|| self.page.clone()),
        }
    }

    pub fn save(&self, lock: &mut Lock) {
        lock.set(&self.script);
        lock.set(&self.properties);
        lock.set(&self.page);
    }

    /// These choices with one of the scripts' changed, in each possible way.
    pub fn alternatives(&self) -> Vec<Self> {
        let scripts = (0..smidge_js::Choices::COUNT).flat_map(|index| self.script.alternatives(index));
        let properties = (0..smidge_js::PropertyChoices::COUNT).flat_map(|index| self.properties.alternatives(index));
        let properties = properties.map(|properties| self.with(|it| it.properties = properties));
        properties.chain(scripts.map(|script| self.with(|it| it.script = script))).collect()
    }

    /// Each family of transformations, and these choices without it.
    pub fn without_each(&self) -> Vec<(&'static str, Self)> {
        let scripts = self.script.without_each().into_iter();
        let mut all: Vec<_> = scripts.map(|(name, script)| (name, self.with(|it| it.script = script))).collect();
        all.push(("property names", self.with(|it| it.properties = self.properties.without_renaming())));
        all
    }

    /// A copy with one change.
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    pub fn unpacked(&self) -> Self {
        self.with(|it| (it.page.layout, it.page.wrapped) = (Layout::Plain, false))
    }
}

impl crate::tune::Combine for Choices {
    fn with_change(&self, base: &Self, changed: &Self) -> Self {
        Self {
            script: self.script.with_change(&base.script, &changed.script),
            properties: self.properties.with_change(base.properties, changed.properties),
            page: self.page.clone(),
        }
    }
}
