//! `smidge minify`: the optimiser alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use log::warn;
use smidge_js::{Outline, Script};
use smidge_source::{Error, Result, Vfs, extension, is_among};

use super::progress::Progress;
use super::terminal::print;
use super::{EffortArg, Verdict};
use crate::build;
use crate::project::{Project, writing};
use crate::site::Site;

#[derive(clap::Args)]
pub struct Arguments {
    /// A script or a module's entry, in JavaScript or TypeScript, or a shader
    file: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Other scripts use this one: keep its top-level names, and the properties that they can reach
    #[arg(long)]
    keep_globals: bool,
    /// How long to search for the spellings and names that pack best
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let file = &arguments.file;
    let text = if smidge_js::is_shader_file(file) {
        probe(arguments.output.as_deref(), &BTreeSet::from([file.clone()]))?;
        smidge_js::minify_shader(&*Vfs::default().text(file)?)?
    } else if is_among(&extension(file), "js mjs cjs ts mts cts") && !file.is_dir() {
        script(arguments)?
    } else {
        return Err(Error::file(
            "minify",
            file,
            "it is no JavaScript, TypeScript or GLSL file; `smidge build` takes pages and folders",
        ));
    };
    match &arguments.output {
        Some(path) => writing::write(path, text.as_bytes())?,
        None => print(text),
    }
    Ok(Verdict::Pass)
}

fn probe(output: Option<&Path>, inputs: &BTreeSet<PathBuf>) -> Result<()> {
    output.map_or(Ok(()), |path| writing::probe(path, inputs))
}

fn script(arguments: &Arguments) -> Result<String> {
    let mut project = Project::open(&arguments.file)?;
    project.shares_globals = arguments.keep_globals;
    let site = Site::load(&project)?;
    if arguments.keep_globals && Outline::of(&Script::whole(project.vfs.text(&arguments.file)?))?.has_exports {
        let cause = "the result is a classic script, which has no exports; assign what others use to `window`";
        return Err(Error::file("keep the names of", &arguments.file, cause));
    }
    probe(arguments.output.as_deref(), &site.protected)?;
    site.warnings.iter().for_each(|warning| warn!("{warning}"));
    build::minify(&site, arguments.effort.into(), &Progress::start())
}
