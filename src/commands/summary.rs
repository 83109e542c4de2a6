//! The sizes that `build` and `pack` print.

use std::path::Path;

use serde_json::json;

use crate::artefact::{Artefact, Format};
use crate::cli::{self, Verdict, grouped, signed};

/// So many further files are listed by name.
const LISTED_FILES: usize = 8;

pub struct Summary<'a> {
    pub output: &'a Path,
    pub artefact: &'a Artefact,
    /// The steps ahead of the zip, and the size after each.
    pub stages: &'a [(&'static str, usize)],
    pub budget: usize,
    /// The size of the file that the output replaced.
    pub previous_bytes: Option<usize>,
}

pub fn size_of_file(path: &Path) -> Option<usize> {
    path.metadata().ok().map(|file| file.len() as usize)
}

impl Summary<'_> {
    pub fn print(&self, as_json: bool) -> Verdict {
        let over = self.artefact.counted().1 > self.budget;
        if as_json {
            cli::print(self.json());
            if over {
                cli::tell(self.last_line());
            }
        } else {
            cli::print(self.table());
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
        json!({
            "output": self.output.to_string_lossy(),
            "bytes": self.artefact.file.len(),
            "zipBytes": self.artefact.zip_bytes,
            "budget": self.budget,
            "change": self.change(),
            "stages": stages,
        })
    }

    fn table(&self) -> String {
        let mut lines: Vec<_> =
            self.all_stages().map(|(name, bytes)| format!("{name:<9}{:>11}", grouped(bytes))).collect();
        let mut entries: Vec<_> = self.artefact.members.iter().map(|member| &member.entry).collect();
        if entries.len() > 1 {
            entries.sort_by_key(|entry| std::cmp::Reverse(entry.zip_bytes()));
            for entry in entries.iter().take(LISTED_FILES) {
                lines.push(format!("{:>20}  {}", grouped(entry.zip_bytes()), entry.name()));
            }
            if let Some(rest) = entries.get(LISTED_FILES..).filter(|rest| !rest.is_empty()) {
                let bytes = rest.iter().map(|entry| entry.zip_bytes()).sum();
                lines.push(format!("{:>20}  {} more", grouped(bytes), rest.len()));
            }
        }
        lines.push(self.last_line());
        lines.join("\n")
    }

    fn last_line(&self) -> String {
        let Artefact { format, file, zip_bytes, script_bytes, .. } = self.artefact;
        let mut line = format!("{}: {} bytes", cli::shorten_paths(&self.output.to_string_lossy()), grouped(file.len()));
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
        let (_, counted) = self.artefact.counted();
        let standing = if counted > self.budget { "over the budget of" } else { "left of" };
        format!("{line}, {} {standing} {}", grouped(counted.abs_diff(self.budget)), grouped(self.budget))
    }
}
