//! Puts a build on the disk, with all that goes with it.

pub mod cart;
pub mod report;
mod stamp;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use log::warn;
use smidge_bits::Schema;
use smidge_pack::Effort;
use smidge_source::{Error, Result, file_name, real};

use crate::build::{Artefact, Build, Format, Settings};
use crate::project::config::Target;
use crate::project::record::{Destination, Record, set_aside};
use crate::project::{PAGE_NAME, Project, lock, writing};
use crate::report::{History, Ledger};
use crate::site::shim::{self, Policy, Shim};
use crate::site::{Asset, Site};
pub use stamp::Stamp;

/// Where the artefact goes when no output is named.
pub fn usual_output(project: &Project) -> PathBuf {
    project.dist().join(if project.config.target == Target::Js1k { shim::ENTRY_NAME } else { "game.zip" })
}

/// Runs `build`, after making sure that its results can be written.
pub fn build_and_write(
    site: &Site,
    settings: Settings,
    named: Option<&Path>,
    build: impl FnOnce(&Site, Settings) -> Result<Build>,
) -> Result<Build> {
    let (project, usual) = (&site.project, usual_output(&site.project));
    let (output, saves_lock) = (named.unwrap_or(&usual), settings.effort == Effort::Max && project.finished.is_none());
    write_declarations(site)?;
    writing::probe(output, &site.protected)?;
    if saves_lock {
        writing::probe(&lock::path(project), &site.inputs)?;
    }
    let build = build(site, settings)?;
    // The findings of a long search come first, and neither file's failure costs the other.
    let saved = if saves_lock { build.lock.write(project) } else { Ok(()) };

    write(&build.artefact, Destination::of(project, output, named.is_some()), &site.protected, &site.assets)?;
    if let Some(shim) = site.shim.filter(|_| settings.format == Format::Js) {
        write_shim(shim, output)?;
    }
    saved?;
    if real(output) == real(&usual) {
        Stamp::of(site).write(&build)?;
    }
    if named.is_none() {
        History::read(project).record(Ledger::new(site, &build, settings.effort))?;
    }
    Ok(build)
}

/// Writes the output, and beside it the further files unless it is a zip. The user named none of those, so each
/// replaces only what smidge wrote. Where one of `assets` lies in its place already, it serves as well.
pub fn write(artefact: &Artefact, place: Destination, inputs: &BTreeSet<PathBuf>, assets: &[Asset]) -> Result<()> {
    let (path, record) = (place.path, Record::beside(place.path));
    let mut files = Vec::new();
    for member in artefact.members.iter().skip(1).filter(|_| artefact.format != Format::Zip) {
        let beside = path.with_file_name(member.entry.name());
        if beside == path {
            return Err(Error::file("write", path, "another file of the project has that name"));
        }
        let is_original = |old: &[u8]| assets.iter().any(|it| it.name == member.entry.name() && it.data == old);
        let there = real(&beside);
        if std::fs::read(&there).is_ok_and(|old| *old == *member.data || is_original(&old)) {
            continue;
        }
        if there.exists() && !record.holds(&beside) {
            return Err(Error::file(
                "write",
                &beside,
                "smidge did not write the file that is there; choose another folder with -o, or remove it",
            ));
        }
        writing::probe(&beside, inputs)?;
        files.push((beside, &*member.data));
    }
    if !place.is_named {
        set_aside(path, &artefact.file)?;
    }
    let is_recorded = place.needs(&record) || !files.is_empty();
    files.push((path.to_owned(), &artefact.file));
    writing::write_all(&files)?;
    if is_recorded { record.add(files.iter().map(|(path, data)| (path.as_path(), *data))) } else { Ok(()) }
}

/// Writes the page that runs `script`, unless a page of the author's is in its place. An edited one is set aside.
fn write_shim(shim: Shim, script: &Path) -> Result<()> {
    let path = script.with_file_name(PAGE_NAME);
    if std::fs::read(&path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(shim::MARK)) {
        warn!("{} is not smidge's, so the entry gets no page; try -o NAME.html", path.display());
        return Ok(());
    }
    Destination::chosen(&path).write(shim.page(Policy::Open, &shim::tag_for(&file_name(script))).as_bytes())
}

/// In a project that TypeScript checks, keeps `NAME.bits.d.ts` beside each schema up to date.
fn write_declarations(site: &Site) -> Result<()> {
    let has_config = |folder: &Path| ["tsconfig.json", "jsconfig.json"].iter().any(|it| folder.join(it).is_file());
    for (path, schema) in site.schemas.all() {
        let (place, text) = (path.with_added_extension("d.ts"), schema.declarations()?);
        let old = std::fs::read(&place).map(|old| String::from_utf8_lossy(&old).replace("\r\n", "\n"));
        let is_ours = |old: &String| old.starts_with(Schema::DECLARATIONS_HEADER);
        let mut folders = path.ancestors().take_while(|folder| folder.starts_with(&site.project.root));
        if old.map_or_else(|_| folders.any(has_config), |old| is_ours(&old) && old != text) {
            writing::write(&place, text.as_bytes())?;
        }
    }
    Ok(())
}
