//! What ships: a zip, or a page or script with its companion files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smidge_pack::zip::{self, Entry};

use crate::error::{Error, Result};
use crate::output::{self, Record};
use crate::project;
use crate::site::Asset;

pub const PAGE_NAME: &str = "index.html";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Zip,
    Html,
    Js,
}

impl Format {
    pub fn of(output: &Path) -> Result<Self> {
        match project::extension(output).as_str() {
            "zip" => Ok(Self::Zip),
            "html" | "htm" => Ok(Self::Html),
            "js" => Ok(Self::Js),
            _ => Err(Error::file("write", output, "its extension picks the format, and must be .zip, .html or .js")),
        }
    }
}

/// One file, both as it is and as a zip would hold it.
#[derive(Clone, Debug)]
pub struct Member {
    pub data: Arc<[u8]>,
    pub entry: Entry,
}

impl Member {
    pub fn page(text: &str, deflated: Vec<u8>) -> Self {
        Self { data: text.as_bytes().into(), entry: Entry::with_deflated(PAGE_NAME, text.as_bytes(), deflated) }
    }
}

/// The size of the zip that holds `members`.
pub fn zip_size<'a>(members: impl IntoIterator<Item = &'a Member>) -> usize {
    zip::size(&[]) + members.into_iter().map(|member| member.entry.zip_bytes()).sum::<usize>()
}

#[derive(Clone, Debug)]
pub struct Artefact {
    pub format: Format,
    /// The contents of the output file.
    pub file: Vec<u8>,
    /// The size that counts against the budget, also when the output is not a zip.
    pub zip_bytes: usize,
    /// For a target that has no zip, the size that counts instead.
    pub script_bytes: Option<usize>,
    /// The page or script, then the further files.
    pub members: Vec<Member>,
}

impl Artefact {
    pub fn new(format: Format, main: Member, further: Vec<Member>) -> Result<Self> {
        let members: Vec<Member> = std::iter::once(main).chain(further).collect();
        let file = match format {
            Format::Zip => zip::write(&members.iter().map(|member| member.entry.clone()).collect::<Vec<_>>())?,
            Format::Html | Format::Js => members[0].data.to_vec(),
        };
        Ok(Self { format, file, zip_bytes: zip_size(&members), script_bytes: None, members })
    }

    /// What counts against the budget, and its size.
    pub fn counted(&self) -> (&'static str, usize) {
        self.script_bytes.map_or(("zip", self.zip_bytes), |bytes| ("script", bytes))
    }

    /// Writes the output, and beside it the further files unless it is a zip. The user named none of those, so each
    /// replaces only what smidge wrote. Where one of `assets` lies in its place already, it serves as well.
    pub fn write(&self, place: Place, inputs: &BTreeSet<PathBuf>, assets: &[Asset]) -> Result<()> {
        let (path, record) = (place.path, Record::beside(place.path));
        let mut files = Vec::new();
        for member in self.members.iter().skip(1).filter(|_| self.format != Format::Zip) {
            let beside = path.with_file_name(member.entry.name());
            if beside == path {
                return Err(Error::file("write", path, "another file of the project has that name"));
            }
            let is_original = |old: &[u8]| assets.iter().any(|it| it.name == member.entry.name() && it.data == old);
            let real = output::real(&beside);
            if std::fs::read(&real).is_ok_and(|old| *old == *member.data || is_original(&old)) {
                continue;
            }
            if real.exists() && !record.holds(&beside) {
                return Err(Error::file(
                    "write",
                    &beside,
                    "smidge did not write the file that is there; choose another folder with -o, or remove it",
                ));
            }
            output::probe(&beside, inputs)?;
            files.push((beside, &*member.data));
        }
        if !place.is_named {
            output::set_aside(path, &self.file)?;
        }
        let is_recorded = !place.is_named || place.is_among_sources || !files.is_empty() || !record.is_empty();
        files.push((path.to_owned(), &self.file));
        output::write_all(&files)?;
        if is_recorded { record.add(files.iter().map(|(path, data)| (path.as_path(), *data))) } else { Ok(()) }
    }
}

/// Where an artefact goes.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a Path,
    /// The user gave this path, and so agreed to replace the file there.
    pub is_named: bool,
    /// The next build would take it for a file to ship.
    pub is_among_sources: bool,
}
