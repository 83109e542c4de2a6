//! Finds a project's folder, its settings and its entry.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use crate::cli;
use crate::config::{self, Config, Named, Target};
use crate::error::{Error, Result};

/// Where an entry is looked for when none is named, in this order and in any letter case.
const USUAL_ENTRIES: [&str; 13] = [
    "index.html",
    "index.htm",
    "src/index.html",
    "src/main.ts",
    "src/main.js",
    "src/index.ts",
    "src/index.js",
    "main.ts",
    "main.js",
    "index.ts",
    "index.js",
    "game.ts",
    "game.js",
];

#[derive(Clone, Debug)]
pub struct Project {
    /// The project's folder, absolute.
    pub root: PathBuf,
    pub config: Config,
    /// The page or script that the command line named, which overrides `entry`.
    named_entry: Option<PathBuf>,
    /// The folder that another bundler has built the project into.
    bundled: Option<PathBuf>,
}

impl Project {
    /// Opens a folder, a page, a script or a `smidge.toml`.
    pub fn open(path: &Path) -> Result<Self> {
        let path = dunce::canonicalize(path).map_err(|error| Error::file("open", path, error))?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        let (root, named_entry) = if path.is_dir() {
            (path, None)
        } else if path.ends_with(config::FILE_NAME) {
            (folder, None)
        } else {
            (configured_ancestor(&folder).unwrap_or(folder), Some(path))
        };
        let settings = root.join(config::FILE_NAME);
        let config = if settings.exists() { Config::read(&settings)? } else { Config::default() };
        Ok(Self { root, config, named_entry, bundled: None })
    }

    /// Starts from a `page` that another bundler wrote to `folder`. All of that folder ships, in place of `public/`.
    pub fn use_bundled(&mut self, folder: &Path, page: &Path) -> Result<()> {
        let real = |path: &Path| dunce::canonicalize(path).map_err(|error| Error::file("open", path, error));
        (self.bundled, self.named_entry) = (Some(real(folder)?), Some(real(page)?));
        if self.config.before.take().is_some() {
            cli::tell("warning: `before` is not run, since the bundler has finished; run it ahead of the bundler");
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

    /// Whether `path` lies among those results, but is no part of the game: a source map, or an earlier zip.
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
        self.root.join("dist")
    }

    /// Runs the `before` command, if there is one. Its output goes to standard error, to keep `--json` clean.
    pub fn run_before(&self) -> Result<()> {
        let Some(line) = &self.config.before else { return Ok(()) };
        cli::tell(format!("before: {line}"));
        match shell(line).current_dir(&self.root).stdout(std::io::stderr()).status() {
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
        let mut usual = USUAL_ENTRIES.iter().filter(|name| !(is_script && name.contains(".htm")));
        let found = usual.find_map(|name| in_any_case(&self.root.join(name)));
        found.map(|entry| vec![entry]).ok_or_else(|| {
            Error::new(format!(
                "no entry in {}: add {}, name a page or script on the command line, or set `entry` in {}",
                self.root.display(),
                if is_script { "a main.js" } else { "an index.html" },
                config::FILE_NAME
            ))
        })
    }

    /// The path that a setting names, which must exist or have an alias.
    pub fn existing(&self, named: &Named) -> Result<PathBuf> {
        let path = normalise(&self.root.join(&named.path));
        if self.aliased(&path).exists() { Ok(path) } else { Err(named.error(format!("cannot find {}", named.path))) }
    }

    /// Each replaced file with its replacement.
    pub fn aliases(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let absolute = |path: &str| normalise(&self.root.join(path));
        self.config.aliases.iter().map(move |(from, to)| (absolute(from), absolute(&to.path)))
    }

    /// The file that is used where `path` is asked for.
    pub fn aliased(&self, path: &Path) -> PathBuf {
        self.aliases().find(|(from, _)| from == path).map_or_else(|| path.to_owned(), |(_, to)| to)
    }
}

/// The nearest folder with a `smidge.toml`, from `folder` up to the current one.
fn configured_ancestor(folder: &Path) -> Option<PathBuf> {
    let current = dunce::canonicalize(".").ok()?;
    let mut inside = folder.ancestors().take_while(|ancestor| ancestor.starts_with(&current));
    inside.find(|ancestor| ancestor.join(config::FILE_NAME).is_file()).map(Path::to_owned)
}

fn in_any_case(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?;
    let siblings = path.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    siblings.filter(|file| file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)) && file.is_file()).max()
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

/// Resolves `.` and `..` as a URL would, without asking the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(result.pop()),
            Component::CurDir => {}
            part => result.push(part),
        }
    }
    result
}

/// The way from `folder` to `path`, with `/` between its parts.
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// In lower case, and empty when there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
