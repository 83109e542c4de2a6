//! Looks through a project that does not say where it starts. Nothing is run, and every answer is a guess to report.

mod order;
mod pages;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smidge_js::{Outline, SCRIPT_EXTENSIONS, Script};
use smidge_source::{Source, Vfs, extension, file_name, is_among, normalise, relative};

use crate::project::{PAGE_NAME, Project};
pub use pages::{Hole, Page, is_packed, placeholders};

pub const PAGE_EXTENSIONS: &str = "html htm ejs hbs template tpl mustache";
const USUAL_NAMES: [&str; 5] = ["main", "index", "game", "app", "entry"];
/// Folders at the top that hold results, or no part of the game.
const OUTPUT_FOLDERS: &str = "dist build out output release bin zip docs";
const OTHER_FOLDERS: &str = "tools tool test tests spec doc examples coverage plugins server editor";
/// Folders at any depth for code that is no longer used.
const RETIRED_FOLDERS: &str = "old unused ignore ignored backup archive";
/// A tool that names more missing scripts than this was written for other sources.
const MOST_GENERATED: usize = 4;
const TOOL_NAMES: &str = "gulpfile gruntfile makefile webpack rollup esbuild vite server serve";
const NODE_MODULES: &str =
    "fs path child_process http https os url zlib express esbuild rollup webpack vite terser roadroller";
/// These end the search early in a folder that is no project, such as a home folder.
const MAX_ENTRIES: usize = 5000;
const MAX_DEPTH: usize = 8;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A project's files, sorted by what each seems to be for.
#[derive(Default)]
pub struct Survey {
    pub vfs: Vfs,
    root: PathBuf,
    /// Those that may be the game's source, the likeliest first.
    pub pages: Vec<Page>,
    /// Those that may run in the page.
    pub scripts: BTreeMap<PathBuf, Outline>,
    sheets: Vec<PathBuf>,
    /// Build scripts and their settings.
    pub tools: Vec<Arc<Source>>,
    /// Every other file.
    pub others: Vec<PathBuf>,
}

pub fn stem(path: &Path) -> String {
    let name = file_name(path).to_lowercase();
    name.split('.').next().unwrap_or_default().to_owned()
}

fn needs_node(outline: &Outline) -> bool {
    outline
        .imports
        .iter()
        .any(|it| it.starts_with("node:") || is_among(it.split('/').next().unwrap_or(it), NODE_MODULES))
}

/// Whether a file is the build script itself, which a tag for the bundle `build.js` may happen to find.
pub fn is_build_script(vfs: &Vfs, path: &Path) -> bool {
    stem(path).starts_with("build")
        && vfs.text(path).and_then(|it| Outline::of(&Script::whole(it))).is_ok_and(|it| needs_node(&it))
}

/// Whether a script, by its path from the project's folder, looks like a tool's output.
pub fn is_bundle(path: &str) -> bool {
    let path = path.to_lowercase();
    stem(Path::new(&path)) == "bundle" || path.split_once('/').is_some_and(|(top, _)| is_among(top, OUTPUT_FOLDERS))
}

/// The names under which the source of a file that a URL asks for may lie, as bundlers look for them.
pub fn source_names(url: &str) -> Vec<String> {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    let others = match path.strip_suffix(".js") {
        Some(stem) => vec![format!("{stem}.ts"), format!("{stem}.tsx")],
        None => vec![format!("{path}.css")],
    };
    [vec![url.to_owned()], others].concat()
}

/// Whether a name says that its file or constant is for development.
pub fn is_for_debugging(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("debug")
        || name.split(|it: char| !it.is_alphabetic()).any(|word| is_among(word, "dev development isdev devmode"))
}

impl Survey {
    pub fn of(Project { vfs, root, .. }: &Project) -> Self {
        let mut survey = Self { vfs: vfs.clone(), root: root.clone(), ..Self::default() };
        // A link may lead anywhere, so nothing is guessed from it.
        let is_own = |path: &Path| vfs.real_path(path).is_ok_and(|real| real == path);
        let is_open =
            |path: &Path| !file_name(path).starts_with('.') && !path.ends_with("node_modules") && is_own(path);
        for path in vfs.files(root, MAX_DEPTH, MAX_ENTRIES, &is_open) {
            if vfs.size(&path).is_ok_and(|bytes| bytes <= MAX_FILE_BYTES) {
                survey.add(path);
            }
        }
        survey.pages.sort_by_cached_key(|page| (page.path != root.join(PAGE_NAME), page.rank()));
        survey
    }

    fn add(&mut self, path: PathBuf) {
        let (name, kind) = (relative(&self.root, &path).to_lowercase(), extension(&path));
        // A linter's settings list globals too, but give them no values.
        if name.contains("eslint") {
            return;
        }
        let top = name.split_once('/').map_or("", |(top, _)| top);
        let is_retired = name.rsplit('/').skip(1).any(|folder| is_among(folder, RETIRED_FOLDERS));
        let is_aside = is_among(top, OUTPUT_FOLDERS) || is_among(top, OTHER_FOLDERS) || is_retired;
        if is_among(&kind, PAGE_EXTENSIONS) && !is_aside {
            // A template may be for any kind of file.
            let is_page = |page: &Page| !is_among(&kind, "template tpl mustache") || !page.script_holes.is_empty();
            self.pages.extend(Page::read(&self.vfs, &path, &self.root).filter(|page| !page.is_built && is_page(page)));
        } else if is_among(&kind, "css scss") && !is_aside && !stem(&path).starts_with('_') {
            self.sheets.push(path);
        } else if is_among(&kind, "sh bat cmd ps1 php py mk")
            || stem(&path) == "makefile"
            || is_among(&name, "package.json deno.json deno.jsonc")
        {
            self.tools.extend(self.vfs.text(&path));
        } else if is_among(&kind, SCRIPT_EXTENSIONS)
            && ![".d.ts", ".min.", ".test.", ".spec."].iter().any(|it| name.contains(it))
        {
            let Ok(source) = self.vfs.text(&path) else { return };
            let Ok(outline) = Outline::of(&Script::whole(source.clone())) else { return };
            let is_named_tool = top.is_empty()
                && (is_among(&stem(&path), TOOL_NAMES) || name.starts_with("build") || name.contains("config."));
            if needs_node(&outline) || is_named_tool || is_among(top, "tools tool plugins") {
                self.tools.push(source);
            } else if is_aside {
                self.others.push(path);
            } else {
                self.scripts.insert(path, outline);
            }
        } else {
            self.others.push(path);
        }
    }

    /// Forgets the scripts outside a page's folder, if that holds one with a usual name. They are another program's.
    pub fn near(mut self, page: &Path) -> Self {
        let is_near = |script: &Path| page.parent().is_some_and(|folder| script.starts_with(folder));
        if self.scripts.iter().any(|(script, outline)| {
            is_near(script) && !outline.is_module && USUAL_NAMES.contains(&stem(script).as_str())
        }) {
            self.scripts.retain(|script, _| is_near(script));
        }
        self
    }

    /// The scripts that a build script names among the sources, and that do not exist: a generator's results.
    pub fn awaited(&self) -> BTreeSet<PathBuf> {
        let paths_in = |tool: &Arc<Source>| -> Vec<PathBuf> {
            let names = order::script_names(tool.text()).filter(|name| !name.contains(['*', '!', '$']));
            names.map(|name| normalise(&self.root.join(name))).collect()
        };
        let is_beside_source = |path: &PathBuf| {
            path.parent() != Some(&self.root) && self.scripts.keys().any(|script| script.parent() == path.parent())
        };
        let missing = self.tools.iter().map(paths_in).map(|paths| -> BTreeSet<PathBuf> {
            paths.into_iter().filter(|path| !self.vfs.exists(path) && is_beside_source(path)).collect()
        });
        missing.filter(|paths| paths.len() <= MOST_GENERATED).flatten().collect()
    }

    /// Whether a file lies where tools put their results.
    pub fn is_output(&self, path: &Path) -> bool {
        relative(&self.root, path).split_once('/').is_some_and(|(top, _)| is_among(&top.to_lowercase(), OUTPUT_FOLDERS))
    }

    /// The page, if one is likelier than all the others.
    pub fn clear_page(&self) -> Option<&Page> {
        match &self.pages[..] {
            [first, second, ..] if first.rank().0 == second.rank().0 => None,
            pages => pages.first(),
        }
    }

    /// The pages, and the scripts that no other imports, for a message.
    pub fn candidates(&self) -> Vec<String> {
        let imported: BTreeSet<_> = self.scripts.keys().flat_map(|script| self.imported_by(script)).collect();
        let mut scripts: Vec<&PathBuf> = self.scripts.keys().filter(|script| !imported.contains(script)).collect();
        scripts.sort_by_key(|script| !USUAL_NAMES.contains(&stem(script).as_str()));
        self.pages.iter().map(|page| &page.path).chain(scripts).map(|path| relative(&self.root, path)).collect()
    }

    /// The script that a specifier probably means. One that is not relative may start with an alias, such as `@/`.
    pub fn resolve(&self, specifier: &str, importer: &Path) -> Option<&PathBuf> {
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        let wanted = match specifier.split_once('/') {
            _ if specifier.starts_with('.') => normalise(&importer.with_file_name(specifier)),
            Some((_, rest)) => rest.into(),
            None => return None,
        };
        let wanted = if is_among(&extension(&wanted), SCRIPT_EXTENSIONS) { wanted.with_extension("") } else { wanted };
        let find = |wanted: &Path| self.scripts.keys().find(|script| script.with_extension("").ends_with(wanted));
        find(&wanted).or_else(|| find(&wanted.join("index")))
    }

    fn imported_by<'s>(&'s self, script: &'s Path) -> impl Iterator<Item = &'s PathBuf> {
        self.scripts.get(script).into_iter().flat_map(|it| &it.imports).filter_map(|it| self.resolve(it, script))
    }

    /// A script, and all that it imports.
    pub fn reach<'s>(&'s self, start: &'s PathBuf) -> BTreeSet<&'s PathBuf> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(script) = pending.pop() {
            if reached.insert(script) {
                pending.extend(self.imported_by(script));
            }
        }
        reached
    }

    /// The scripts to start a page with, in order. `wanted` is the file that one of its tags asks for in vain.
    pub fn entry_scripts(&self, wanted: Option<&str>) -> Vec<PathBuf> {
        let wanted = wanted.map(|url| stem(Path::new(url)));
        let names = || wanted.as_deref().into_iter().chain(USUAL_NAMES);
        let ranked = self.scripts.keys().filter_map(|script| {
            let (name, reach) = (names().position(|name| name == stem(script)), self.reach(script).len());
            let rank = (std::cmp::Reverse(reach), name.unwrap_or(usize::MAX), !extension(script).contains("ts"));
            let is_lone = self.scripts.len() == 1 && wanted.is_none();
            (name.is_some() || reach > 1 || is_lone)
                .then_some(((name.is_none(), rank, script.components().count()), script))
        });
        match ranked.min().map(|(_, script)| script) {
            Some(start) if self.scripts[start].is_module || !self.scripts[start].imports.is_empty() => {
                vec![start.clone()]
            }
            start => order::classic_scripts(self, start),
        }
    }

    /// The stylesheets that a build script would add to a page: those that it does not link and no script imports.
    pub fn sheets_for(&self, page: &Page) -> Vec<PathBuf> {
        let imported: BTreeSet<_> =
            self.scripts.values().flat_map(|it| &it.imports).map(|it| it.split('?').next().unwrap_or(it)).collect();
        let is_imported = |sheet: &PathBuf| imported.iter().any(|it| Path::new(it).file_name() == sheet.file_name());
        let loose: Vec<_> =
            self.sheets.iter().filter(|sheet| !is_imported(sheet) && !page.sheets.contains(sheet)).cloned().collect();
        let missing: Vec<_> = page.style_holes.iter().filter_map(|hole| hole.missing.as_deref()).collect();
        if let [url] = missing[..] {
            return loose.into_iter().filter(|sheet| stem(sheet) == stem(Path::new(url))).take(1).collect();
        }
        let is_wanted =
            missing.is_empty() && !page.style_holes.is_empty() || (!page.has_styles && self.sheets.len() == 1);
        if is_wanted { loose } else { Vec::new() }
    }

    pub fn imports_styles(&self) -> bool {
        self.scripts.values().flat_map(|it| &it.imports).any(|it| is_among(&extension(it), "css scss sass"))
    }

    /// The script beside one for debugging that declares the same names, as a release build's stand-in does.
    pub fn release_twin(&self, debug: &Path) -> Option<&PathBuf> {
        let is_debug = |path: &Path| is_for_debugging(&file_name(path));
        let names = &self.scripts.get(debug).filter(|_| is_debug(debug))?.declares;
        let twins = self.scripts.iter().filter(|(path, outline)| {
            let shared = outline.declares.intersection(names).count();
            path.parent() == debug.parent() && !is_debug(path) && shared > 0 && shared * 2 >= outline.declares.len()
        });
        twins.map(|(path, _)| path).min_by_key(|path| !stem(path).contains("13k"))
    }
}
