//! Runs scripts in Node, and sets up what the tests compile.

use std::io::Write;
use std::process::{Command, Stdio};

use smidge_js::*;
pub use smidge_source::*;
use tempfile::TempDir;

/// What each page, a list of classic scripts, logs and throws. Only values of one structure give one text.
pub fn run_pages(pages: &[Vec<String>]) -> Vec<String> {
    run_with(&[], pages)
}

/// What a script logs, with each value as `String` gives it.
pub fn run(script: &str) -> String {
    run_with(&["--text"], &[vec![script.to_owned()]]).remove(0)
}

fn run_with(flags: &[&str], pages: &[Vec<String>]) -> Vec<String> {
    let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js/page.cjs");
    let mut node =
        Command::new("node").arg(runner).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(pages).unwrap()).unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

pub fn script(code: &str) -> Script {
    Script::whole(Source::new("game.js", code))
}

pub fn script_in(folder: &TempDir, name: &str) -> Script {
    Script::whole(Vfs::default().text(&folder.path().join(name)).unwrap())
}

pub fn compiled(script: &Script) -> Program {
    classic(script, &Defines::new(), &Vfs::default()).unwrap_or_else(|error| panic!("{error}\n{}", script.text()))
}

pub fn program(code: &str) -> Program {
    compiled(&script(code))
}

/// The page's first script, minified.
pub fn finished(page: &Renamed, choices: &Choices) -> Result<String, Error> {
    let prepared = page.prepare(0, &Default::default(), &Environment::default(), choices)?;
    Ok(prepared.finish(choices)?.program.text().to_owned())
}

/// The same for a page's first script as a build treats it, with placeholders for members until the end.
pub fn finished_late(properties: &Properties, names: &PropertyChoices, choices: &Choices) -> Result<String, Error> {
    let page = properties.marked().with_own_globals(&Exemptions::default())?;
    let prepared = page.prepare(0, &Default::default(), &Environment::default(), choices)?;
    Ok(prepared.finish_with(choices, &properties.names(names))?.program.text().to_owned())
}

/// The scripts of a page, which stay apart, through the whole optimiser.
pub fn optimised(scripts: &[&str], choices: &Choices) -> Vec<String> {
    let programs: Vec<Program> = scripts.iter().map(|code| program(code)).collect();
    let properties = Properties::of(analysis(&programs, &Page::default()), &Default::default());
    let page = properties.marked().with_own_globals(&Exemptions::default()).unwrap();
    let mut programs = page.programs();
    for index in 0..programs.len() {
        let mut environment = Environment::default();
        let others = programs.iter().enumerate().filter(|&(other, _)| other != index);
        others.for_each(|(_, other)| environment.add(&other.global_names().unwrap()));
        let prepared = page.prepare(index, &Default::default(), &environment, choices).unwrap();
        programs[index] = prepared.finish_with(choices, &properties.names(&Default::default())).unwrap().program;
    }
    programs.iter().map(|program| program.text().to_owned()).collect()
}

pub fn minified(program: &Program) -> String {
    minify(program, &Environment::default(), &Choices::default()).unwrap().text().to_owned()
}

pub fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Bundles a project whose first file is its entry.
pub fn bundled_with(files: &[(&str, &str)], options: BundleOptions) -> Result<Bundle, Error> {
    let folder = project(files);
    let entry = Script::whole(Vfs::default().text(&folder.path().join(files[0].0))?);
    bundle(&[entry], &BundleOptions { root: folder.path().to_owned(), ..options })
}

pub fn bundled(files: &[(&str, &str)]) -> Result<Bundle, Error> {
    bundled_with(files, BundleOptions::default())
}

pub fn analysis(programs: &[Program], page: &Page) -> std::sync::Arc<Analysis> {
    Analysis::of(programs, page).unwrap().into()
}
