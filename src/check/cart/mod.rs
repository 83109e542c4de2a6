//! `smidge check` for a cart: the file on disk and its source are played side by side on smidge's own machine.

mod coverage;
mod rules;
mod subject;
mod summary;

use std::path::Path;

use log::warn;
use smidge_pack::Effort;
use smidge_pico8::machine::{self, Explorer, Input};
use smidge_source::Result;

use crate::project::Project;
use crate::project::cart::stem;
use crate::project::record::Destination;
use subject::Subject;
pub use summary::Summary;

pub const FRAMES_A_SECOND: usize = 30;
pub const DEFAULT_FRAMES: usize = 3000;
/// A build has compared the two with seed 1, so another tells more.
pub const DEFAULT_SEED: u64 = 2;

pub struct Options<'a> {
    pub effort: Effort,
    /// In place of the project's limit on compressed bytes.
    pub budget: Option<usize>,
    pub frames: usize,
    /// Of the input and of `rnd`.
    pub seed: u64,
    pub screenshots: Option<&'a Path>,
}

pub fn check(project: &Project, path: &Path, options: &Options) -> Result<Summary> {
    let subject = Subject::new(project, path, options.effort)?;
    let inputs: Vec<Input> = Explorer::new(options.seed).take(options.frames).collect();
    let play = |cart| machine::play(cart, &inputs, options.seed);
    let (shipped, source) =
        rayon::join(|| play(&subject.cart), || subject.built.as_ref().map(|built| play(&built.source)));
    let source = source.transpose().map_err(|error| subject.source_place(error.offset).error(error.message))?;

    let screenshot = shipped.as_ref().ok().and_then(|play| {
        let name = format!("{}-screenshot.png", stem(&subject.path).unwrap_or("cart"));
        let path = options.screenshots.map_or_else(|| subject.path.with_file_name(&name), |it| it.join(&name));
        let place = Destination { is_named: options.screenshots.is_some(), ..Destination::chosen(&path) };
        place.write(&play.screenshot_png()).inspect_err(|error| warn!("{error}")).ok().map(|()| path)
    });
    Ok(Summary::new(&subject, options, &shipped, source.as_ref(), screenshot))
}
