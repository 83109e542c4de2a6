//! Schemas as modules, and the choice of their encodings by the size of the zip.

mod candidates;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use smidge_bits::{Encoding, Language, Schema};
use smidge_pack::{Effort, Monitor};

pub use candidates::{ScriptSize, ranked, script_candidates};

use crate::error::{Error, Result};
use crate::lock::{Hint, Lock};
use crate::output;
use crate::pipeline::{self, Settings};
use crate::project::{Project, extension, relative};
use crate::site::Site;

/// A project with less source than this builds in moments, so every candidate gets a trial.
const SMALL_SOURCE_BYTES: usize = 16 << 10;

pub fn is_schema(path: &Path) -> bool {
    extension(path) == "bits"
}

/// The name of each table's encoding, by schema and table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Encodings(BTreeMap<String, BTreeMap<String, String>>);

impl Hint for Encodings {
    const SECTION: &str = "data";
    const VERSION: u32 = 1;
}

impl Encodings {
    fn of(&self, key: &str, schema: &Schema) -> Vec<Encoding> {
        let named = |table: &str| {
            let name = self.0.get(key)?.get(table)?;
            Encoding::all(Language::JavaScript).iter().copied().find(|encoding| encoding.name() == name)
        };
        schema.table_names().into_iter().map(|table| named(table).unwrap_or(Encoding::LITERAL)).collect()
    }

    fn with(&self, key: &str, schema: &Schema, encodings: &[Encoding]) -> Self {
        let names = schema.table_names().into_iter().zip(encodings).map(|(table, it)| (table.into(), it.name().into()));
        let mut changed = self.clone();
        changed.0.insert(key.to_owned(), names.collect());
        changed
    }
}

/// The schemas that a site imports.
#[derive(Debug)]
pub struct Schemas {
    project: Project,
    /// Shared between the variants of one site.
    read: Arc<Mutex<BTreeMap<PathBuf, Arc<Schema>>>>,
    /// Until these are chosen, every table is a literal.
    encodings: Option<Encodings>,
}

impl Schemas {
    pub fn new(project: &Project) -> Arc<Self> {
        Arc::new(Self { project: project.clone(), read: Arc::default(), encodings: None })
    }

    /// The JavaScript for the file at `path`, if that is a schema.
    pub fn module(&self, path: &Path) -> Option<Result<String>> {
        is_schema(path).then(|| self.code(path))
    }

    fn read(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Arc<Schema>>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn code(&self, path: &Path) -> Result<String> {
        let known = self.read().get(path).cloned();
        let schema = known.map_or_else(|| Schema::read(&[path.to_owned()]).map(Arc::new), Ok)?;
        self.read().insert(path.to_owned(), schema.clone());
        let key = relative(&self.project.root, path);
        // A hint may have outlived the data that it suited.
        for encodings in self.encodings.iter().chain([&Encodings::default()]) {
            if let Some(code) = schema.javascript(&encodings.of(&key, &schema))? {
                return Ok(code);
            }
        }
        Err(Error::new("a table has no literal form; this is a bug in smidge"))
    }

    /// The schemas and their data.
    pub fn files(&self) -> Vec<PathBuf> {
        self.read().values().flat_map(|schema| schema.files.clone()).collect()
    }

    pub fn save(&self, lock: &mut Lock) {
        self.encodings.iter().for_each(|encodings| lock.set(encodings));
    }

    /// In a project that TypeScript checks, keeps `NAME.bits.d.ts` beside each schema up to date.
    pub fn write_declarations(&self) -> Result<()> {
        let has_config = |folder: &Path| ["tsconfig.json", "jsconfig.json"].iter().any(|it| folder.join(it).is_file());
        for (path, schema) in self.read().iter() {
            let (place, text) = (path.with_added_extension("d.ts"), schema.declarations()?);
            let old = std::fs::read(&place).map(|old| String::from_utf8_lossy(&old).replace("\r\n", "\n"));
            let is_ours = |old: &String| old.starts_with(Schema::DECLARATIONS_HEADER);
            let mut folders = path.ancestors().take_while(|folder| folder.starts_with(&self.project.root));
            if old.map_or_else(|_| folders.any(has_config), |old| is_ours(&old) && old != text) {
                output::write(&place, text.as_bytes())?;
            }
        }
        Ok(())
    }

    fn variant(&self, encodings: &Encodings) -> Result<Site> {
        let (project, read, encodings) = (self.project.clone(), self.read.clone(), Some(encodings.clone()));
        Site::with_schemas(&self.project, Arc::new(Self { project, read, encodings }))
    }
}

/// `site` again with the encodings that give the smallest zip; `None` if there is nothing to choose.
///
/// Each schema's candidates are ranked on their own, once for the model packer and once for deflate, or else for the
/// crusher. The leaders are then built into the whole project.
pub fn recode(site: &Site, settings: &Settings, lock: &Lock, monitor: &dyn Monitor) -> Result<Option<Site>> {
    let schemas = &site.schemas;
    let mut with_data = schemas.read().clone();
    with_data.retain(|_, schema| !schema.table_names().is_empty());
    if with_data.is_empty() || schemas.encodings.is_some() {
        return Ok(None);
    }
    let leaders = match settings.effort {
        Effort::Fast => 1,
        Effort::Default if site.shim.is_some() => 3,
        Effort::Default if site.source_bytes > SMALL_SOURCE_BYTES => 4,
        _ => usize::MAX,
    };
    let quick = Settings { effort: Effort::Fast, ..settings.clone() };
    let mut best = lock.get::<Encodings>().unwrap_or_default();
    for (path, schema) in &with_data {
        let key = relative(&schemas.project.root, path);
        let mut finalists = Vec::new();
        finalists.extend(best.0.contains_key(&key).then(|| best.with(&key, schema, &best.of(&key, schema))));
        let leading: Vec<_> = if site.shim.is_some() {
            candidates::crush_candidates(schema)?.into_iter().take(leaders).map(|it| it.0).collect()
        } else {
            let rankings = script_candidates(schema)?.into_iter();
            rankings.flat_map(|ranking| ranking.into_iter().take(leaders)).map(|it| it.0).collect()
        };
        for encodings in leading {
            let finalist = best.with(&key, schema, &encodings);
            finalists.extend((!finalists.contains(&finalist)).then_some(finalist));
        }
        let mut least = usize::MAX;
        for finalist in &finalists {
            let is_decided = finalists.len() == 1 || monitor.stopped();
            let build = || pipeline::build(&schemas.variant(finalist)?, &quick, &());
            let bytes = if is_decided { usize::MAX - 1 } else { build()?.artefact.counted().1 };
            if bytes < least {
                (least, best) = (bytes, finalist.clone());
            }
        }
    }
    schemas.variant(&best).map(Some)
}
