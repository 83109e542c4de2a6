//! `smidge.lock`: what a long search found, as hints in separately versioned sections.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smidge_source::Result;

use super::{Project, writing};

pub fn path(project: &Project) -> PathBuf {
    project.as_on_disk(&project.root.join("smidge.lock"))
}

/// The findings of one step.
pub trait Hint: Serialize + DeserializeOwned {
    const SECTION: &str;
    /// A section of another version is ignored.
    const VERSION: u32;
}

impl Hint for smidge_pack::Plan {
    const SECTION: &str = "packer";
    const VERSION: u32 = smidge_pack::Plan::VERSION;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lock(BTreeMap<String, serde_json::Value>);

impl Lock {
    /// Empty when the project has none.
    pub fn read(project: &Project) -> Result<Self> {
        let path = path(project);
        if project.vfs.exists(&path) { project.vfs.text(&path)?.json() } else { Ok(Self::default()) }
    }

    pub fn get<T: Hint>(&self) -> Option<T> {
        let section = self.0.get(T::SECTION).filter(|section| section["version"] == T::VERSION)?;
        T::deserialize(&section["hints"]).ok()
    }

    /// Replaces one section. The others stay, also those that this version does not know.
    pub fn set<T: Hint>(&mut self, hints: &T) {
        self.0.insert(T::SECTION.to_owned(), serde_json::json!({ "version": T::VERSION, "hints": hints }));
    }

    /// One line to a section, so that a diff shows which step found something.
    pub fn write(&self, project: &Project) -> Result<()> {
        let line = |(name, section): (&String, _)| format!("  {}: {section}", serde_json::Value::from(name.as_str()));
        let lines: Vec<String> = self.0.iter().map(line).collect();
        writing::write(&path(project), format!("{{\n{}\n}}\n", lines.join(",\n")).as_bytes())
    }
}
