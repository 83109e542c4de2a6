//! The sizes that `build` and `pack` print.

use std::path::Path;

use log::info;
use serde_json::json;
use smidge_page::url::split_url;
use smidge_source::{grouped, relative, shown, signed, standing};

use super::Verdict;
use super::terminal::print;
use crate::build::{Artefact, Build, Format};
use crate::project::Finished;
use crate::site::Site;

const LINE_WIDTH: usize = 100;

pub struct Summary<'a> {
    pub output: &'a Path,
    pub artefact: &'a Artefact,
    /// The steps ahead of the zip, and the size after each.
    pub stages: &'a [(&'static str, usize)],
    pub budget: usize,
    /// The size of the file that the output replaced.
    pub previous_bytes: Option<usize>,
    /// The finished entry that it was made from.
    pub original: Option<&'a Finished>,
    pub files: &'a [Input],
}

/// A file that went in, by its path from the project's folder.
pub struct Input {
    path: String,
    fate: Fate,
}

/// What the build made of a file.
#[derive(PartialEq, Eq)]
enum Fate {
    Compiled,
    Inlined,
    /// With its name in the output.
    Shipped(String),
}

pub fn files_of(site: &Site, build: &Build) -> Vec<Input> {
    let input = |path: &Path, fate| Input { path: relative(&site.project.root, path), fate };
    let assets = build.asset_urls.iter().map(|(index, url)| {
        input(
            &site.assets[*index].path,
            if url.starts_with("data:") { Fate::Inlined } else { Fate::Shipped(split_url(url).0) },
        )
    });
    let sources = site.inputs.iter().filter(|path| site.assets.iter().all(|asset| asset.path != **path));
    sources.map(|path| input(path, Fate::Compiled)).chain(assets).collect()
}

pub fn size_of_file(path: &Path) -> Option<usize> {
    path.metadata().ok().map(|file| file.len() as usize)
}

impl Summary<'_> {
    pub fn print(&self, as_json: bool) -> Verdict {
        let over = self.artefact.counted().1 > self.budget;
        if as_json {
            print(self.json());
            if over {
                info!("{}", self.last_line());
            }
        } else {
            print(self.table());
        }
        if over { Verdict::Fail } else { Verdict::Pass }
    }

    fn all_stages(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.stages.iter().copied().chain([self.artefact.counted()])
    }

    fn change(&self) -> Option<i64> {
        self.previous_bytes.map(|previous| self.artefact.file.len() as i64 - previous as i64)
    }

    fn json(&self) -> serde_json::Value {
        let stages: Vec<_> = self.all_stages().map(|(name, bytes)| json!({ "name": name, "bytes": bytes })).collect();
        let file = |Input { path, fate }: &Input| match fate {
            Fate::Compiled => json!({ "path": path, "as": "source" }),
            Fate::Inlined => json!({ "path": path, "as": "inlined" }),
            Fate::Shipped(name) => json!({ "path": path, "as": "file", "name": name }),
        };
        json!({
            "output": self.output.to_string_lossy(),
            "bytes": self.artefact.file.len(),
            "zipBytes": self.artefact.zip_bytes,
            "budget": self.budget,
            "change": self.change(),
            "originalBytes": self.original.map(|zip| zip.bytes),
            "stages": stages,
            "files": self.files.iter().map(file).collect::<Vec<_>>(),
        })
    }

    fn table(&self) -> String {
        let mut lines: Vec<_> =
            self.all_stages().map(|(name, bytes)| format!("{name:<9}{:>11}", grouped(bytes))).collect();
        let mut entries: Vec<_> = self.artefact.members.iter().map(|member| &member.entry).collect();
        if entries.len() > 1 {
            entries.sort_by_key(|entry| std::cmp::Reverse(entry.zip_bytes()));
            for entry in entries {
                let (name, fate) = (entry.name(), Fate::Shipped(entry.name().to_owned()));
                let origin = self.files.iter().find(|file| file.fate == fate && file.path != name);
                let origin = origin.map(|file| format!(" ({})", file.path)).unwrap_or_default();
                lines.push(format!("{:>20}  {name}{origin}", grouped(entry.zip_bytes())));
            }
        }
        for (label, fate) in [("inlined", Fate::Inlined), ("from", Fate::Compiled)] {
            for (index, Input { path, .. }) in self.files.iter().filter(|file| file.fate == fate).enumerate() {
                match lines.last_mut().filter(|line| index > 0 && line.len() + path.len() + 2 <= LINE_WIDTH) {
                    Some(line) => line.extend(["  ", path]),
                    None => lines.push(format!("{:<9}{path}", if index == 0 { label } else { "" })),
                }
            }
        }
        lines.extend(self.original.map(|zip| self.against(zip)));
        lines.push(self.last_line());
        lines.join("\n")
    }

    fn against(&self, original: &Finished) -> String {
        let (old, new) = (original.bytes, self.artefact.zip_bytes);
        let outcome = match old.checked_sub(new) {
            Some(gain @ 1..) => format!("smidge saves {} ({:.1}%)", grouped(gain), 100.0 * gain as f64 / old as f64),
            _ => "smidge saves nothing, so keep it".to_owned(),
        };
        format!("{} has {} bytes; {outcome}", shown(&original.path), grouped(old))
    }

    fn last_line(&self) -> String {
        let Artefact { format, file, zip_bytes, script_bytes, .. } = self.artefact;
        let mut line = format!("{}: {} bytes", shown(self.output), grouped(file.len()));
        match self.change() {
            Some(0) => line += " (no change)",
            Some(change) => line += &format!(" ({} since the last build)", signed(change)),
            None => {}
        }
        match (script_bytes, format) {
            (None, Format::Zip) | (Some(_), Format::Js) => {}
            (None, _) => line += &format!(", {} zipped", grouped(*zip_bytes)),
            (Some(bytes), _) => line += &format!(", {} of script", grouped(*bytes)),
        }
        format!("{line}, {}", standing(self.artefact.counted().1, self.budget, "budget"))
    }
}
