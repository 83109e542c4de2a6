//! What the user says about properties: `[props]` in `smidge.toml`.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PropertyMode {
    /// Only what the analysis proves.
    #[default]
    Safe,
    /// Also every name that is neither the browser's nor a string in the code.
    All,
    Off,
}

/// In a pattern, `*` stands for any run of characters.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PropertyRules {
    pub mode: PropertyMode,
    /// Names and patterns that are renamed everywhere, whatever the analysis finds.
    pub rename: Vec<String>,
    /// Names and patterns that are never renamed or removed. They win over `rename`.
    pub keep: Vec<String>,
}

impl PropertyRules {
    pub(crate) fn keeps(&self, name: &str) -> bool {
        self.keep.iter().any(|pattern| fits(name, pattern))
    }

    pub(super) fn renames(&self, name: &str) -> bool {
        self.rename.iter().any(|pattern| fits(name, pattern))
    }
}

fn fits(name: &str, pattern: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return name == pattern };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
