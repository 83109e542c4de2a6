//! A project's folder: its settings, its lock file and its entry, and how files are written into it.

pub mod cart;
pub mod config;
pub mod defines;
mod finished;
pub mod libraries;
pub mod lock;
pub mod record;
#[cfg(not(target_family = "wasm"))]
pub mod recordings;
mod spelling;
pub mod survey;
pub mod transformation;
pub mod writing;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use log::{info, warn};
use smidge_source::{Error, Result, Vfs, extension, file_name, is_among, normalise, relative};

use config::{Config, Named, Target};
pub use finished::Finished;

pub const PAGE_NAME: &str = "index.html";
/// Where an entry is looked for when none is named, in this order and in any letter case.
const USUAL_ENTRIES: &str = "index.html index.htm src/index.html src/main.ts src/main.js src/index.ts src/index.js \
    main.ts main.js index.ts index.js game.ts game.js";

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub vfs: Vfs,
    /// The project's folder, absolute.
    pub root: PathBuf,
    pub config: Config,
    /// The file that `config` came from.
    pub settings: Option<PathBuf>,
    /// The zip that it came out of, if it is no folder on the disk.
    pub finished: Option<Finished>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Scripts that are no part of it use its globals, and may define others.
    pub shares_globals: bool,
    /// The page or script that the command line named, which overrides `entry`.
    named_entry: Option<PathBuf>,
    /// The folder that another bundler has built the project into.
    bundled: Option<PathBuf>,
    /// What earlier builds have left in that folder.
    pub stale: BTreeSet<PathBuf>,
    listings: spelling::Listings,
}

impl Project {
    /// Opens a folder, a page, a script, a `smidge.toml` or a finished zip.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_in(Vfs::default(), path)
    }

    pub fn open_in(vfs: Vfs, path: &Path) -> Result<Self> {
        let path = vfs.real_path(path)?;
        if extension(&path) == "zip" && !vfs.is_dir(&path) {
            return Self::of_zip(&vfs, &path);
        }
        let folder = path.parent().unwrap_or(&path).to_owned();
        let is_settings = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(config::FILE_NAME));
        let (root, settings, named_entry) = if vfs.is_dir(&path) {
            (path.clone(), settings_in(&vfs, &path), None)
        } else if is_settings {
            (folder, Some(path), None)
        } else {
            let settings = settings_above(&vfs, &folder);
            (settings.as_deref().and_then(Path::parent).unwrap_or(&folder).to_owned(), settings, Some(path))
        };
        let config = settings.as_deref().map(|path| Config::parse(vfs.text(path)?)).transpose()?.unwrap_or_default();
        let unused = settings_above(&vfs, &root).filter(|_| settings.is_none()).map(|above| {
            format!("{} is not used, since {} is built as a project of its own", above.display(), root.display())
        });
        Ok(Self { vfs, root, config, settings, named_entry, warnings: Vec::from_iter(unused), ..Self::default() })
    }

    /// A folder as if it had no settings.
    pub fn bare(vfs: Vfs, root: PathBuf) -> Self {
        Self { vfs, root, ..Self::default() }
    }

    /// Starts from a `page` that another bundler wrote to `folder`. That folder ships in place of `public/`,
    /// but for the files that are `stale`.
    pub fn use_bundled(&mut self, folder: &Path, page: &Path, stale: &[String]) -> Result<()> {
        (self.bundled, self.named_entry) = (Some(self.vfs.real_path(folder)?), Some(self.vfs.real_path(page)?));
        self.stale = stale.iter().map(|name| self.public().join(name)).collect();
        if self.config.before.take().is_some() {
            warn!("`before` is not run, since the bundler has finished; run it ahead of the bundler");
        }
        Ok(())
    }

    /// Vite's folder for files that are served from the root as they are.
    pub fn public(&self) -> PathBuf {
        self.bundled.clone().unwrap_or_else(|| self.root.join("public"))
    }

    /// Whether `path` lies among another bundler's results.
    pub fn is_bundled(&self, path: &Path) -> bool {
        self.bundled.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    /// The folder that stands for the server's root, as seen from the code at `path`.
    pub fn root_for(&self, path: &Path) -> &Path {
        self.bundled.as_deref().filter(|_| self.is_bundled(path)).unwrap_or(&self.root)
    }

    /// Whether `path` lies among those results, and is no part of the game unless that loads it: a source map or a zip.
    pub fn is_by_product(&self, path: &Path) -> bool {
        self.is_bundled(path) && matches!(&*extension(path), "map" | "zip")
    }

    /// With the target that the command line names, if it does.
    pub fn for_target(mut self, target: Option<Target>) -> Self {
        self.config.target = target.unwrap_or(self.config.target);
        self
    }

    pub fn budget(&self) -> Result<usize> {
        let allowed = self.config.target.budget()?;
        Ok(self.config.budget.unwrap_or(allowed))
    }

    /// Where results go when no output is named.
    pub fn dist(&self) -> PathBuf {
        self.finished.as_ref().map_or_else(|| self.root.join("dist"), Finished::dist)
    }

    /// Runs the `before` command, if there is one. Its output goes to standard error, to keep `--json` clean.
    pub fn run_before(&self) -> Result<()> {
        self.run_before_into(std::io::stderr().into(), Stdio::inherit())
    }

    pub fn run_before_into(&self, stdout: Stdio, stderr: Stdio) -> Result<()> {
        let Some(line) = &self.config.before else { return Ok(()) };
        info!("before: {line}");
        match shell(line).current_dir(&self.root).stdout(stdout).stderr(stderr).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Error::new(format!("the `before` command failed ({status}): {line}"))),
            Err(error) => Err(Error::new(format!("cannot start the `before` command: {error}"))),
        }
    }

    /// Whether the command line or the settings say what to build.
    pub fn names_its_entry(&self) -> bool {
        self.named_entry.is_some() || !self.config.entry.is_empty()
    }

    /// The page, or the files that make one up. Ask after `before`, which may write them.
    pub fn entries(&self) -> Result<Vec<PathBuf>> {
        if let Some(entry) = &self.named_entry {
            return Ok(vec![entry.clone()]);
        }
        if !self.config.entry.is_empty() {
            return self.config.entry.iter().map(|named| self.existing(named)).collect();
        }
        let is_script = self.config.target == Target::Js1k;
        let mut usual = USUAL_ENTRIES.split(' ').filter(|name| !(is_script && name.contains(".htm")));
        let found = usual.find_map(|name| self.usual_entry(name));
        found.map(|entry| vec![entry]).ok_or_else(|| Error::new(format!("no entry in {}", self.root.display())))
    }

    /// The first of the usual entries that is a script, and not the source of a further program.
    pub fn usual_script(&self) -> Option<PathBuf> {
        let scripts = USUAL_ENTRIES.split(' ').filter(|name| !name.contains(".htm"));
        scripts.filter_map(|name| self.usual_entry(name)).find(|script| !self.is_output_source(script))
    }

    fn usual_entry(&self, name: &str) -> Option<PathBuf> {
        in_any_case(&self.vfs, &self.root.join(name)).filter(|path| !record::is_output(&self.vfs, path, &self.root))
    }

    pub fn is_output_source(&self, script: &Path) -> bool {
        self.config.outputs.values().any(|source| normalise(&self.root.join(&source.path)) == script)
    }

    /// Whether `path` is that of a usual entry, or lies in a folder that ships as a whole.
    pub fn takes_for_source(&self, path: &Path) -> bool {
        let included = self
            .config
            .include
            .iter()
            .map(|item| normalise(&self.root.join(item.path.split('*').next().unwrap_or_default())));
        let is_usual = is_among(&relative(&self.root, path).to_lowercase(), USUAL_ENTRIES);
        self.bundled.is_none() && (is_usual || included.chain([self.public()]).any(|folder| path.starts_with(folder)))
    }

    /// The path that a setting names, which must exist or have an alias.
    pub fn existing(&self, named: &Named) -> Result<PathBuf> {
        let path = self.as_on_disk(&normalise(&self.root.join(&named.path)));
        if self.vfs.exists(&self.aliased(&path)) {
            Ok(path)
        } else {
            Err(self.config.error(named, format!("cannot find {}", named.path)))
        }
    }

    /// `[imports]`, with files and folders by their whole paths.
    pub fn imports(&self) -> Result<Vec<(String, String)>> {
        let target = |named: &Named| match smidge_js::Library::at(&named.path) {
            Some(library) => Ok(library.url),
            None => self
                .existing(named)
                .map(|path| format!("{}{}", path.display(), if self.vfs.is_dir(&path) { "/" } else { "" })),
        };
        // Bundlers write the alias of a folder as `@`, and import maps as `@/`.
        let entry = |(specifier, named): (&String, &Named)| {
            let target = target(named)?;
            Ok((
                if target.ends_with('/') { format!("{}/", specifier.trim_end_matches('/')) } else { specifier.clone() },
                target,
            ))
        };
        self.config.imports.iter().map(entry).collect()
    }

    /// Each replaced file with its replacement.
    pub fn aliases(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let absolute = |path: &str| self.as_on_disk(&normalise(&self.root.join(path)));
        self.config.alias.iter().map(move |(from, to)| (absolute(from), absolute(&to.path)))
    }

    /// The file that is used where `path` is asked for.
    pub fn aliased(&self, path: &Path) -> PathBuf {
        self.aliases().find(|(from, _)| from == path).map_or_else(|| path.to_owned(), |(_, to)| to)
    }
}

pub fn settings_in(vfs: &Vfs, folder: &Path) -> Option<PathBuf> {
    in_any_case(vfs, &folder.join(config::FILE_NAME))
}

/// The nearest settings from `folder` up, as far as the top of its repository.
fn settings_above(vfs: &Vfs, folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().position(|ancestor| vfs.exists(&ancestor.join(".git"))).unwrap_or(usize::MAX);
    let settings = folder.ancestors().take(top.saturating_add(1)).find_map(|folder| settings_in(vfs, folder))?;
    // Settings can run a command, so another user's file in a shared folder such as /tmp must not count.
    #[cfg(unix)]
    {
        let owner = |path: &Path| path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::uid(&file));
        if settings.parent() != Some(folder) && owner(&settings) != owner(folder) {
            return None;
        }
    }
    Some(settings)
}

fn in_any_case(vfs: &Vfs, path: &Path) -> Option<PathBuf> {
    let is_alike = |file: &Path| file_name(file).eq_ignore_ascii_case(&file_name(path));
    vfs.files(path.parent()?, 1, usize::MAX, &is_alike).pop()
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(command.args(["/D", "/S", "/C"]), format!("\"{line}\""));
    command
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}
