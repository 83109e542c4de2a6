//! Puts a cart on the disk, with a stamp that tells `check` whether it is current.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use log::{info, warn};
use smidge_pack::Effort;
use smidge_pico8::Format;
use smidge_source::{Error, Result, file_name, real, relative, shown};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::build::cart::Built;
use crate::project::cart::stem;
use crate::project::record::Destination;
use crate::project::{Project, writing};
use crate::site::CartSite;

/// A cart's sources, and the files that they are built to.
pub struct CartJob {
    pub site: CartSite,
    /// The `.p8.png` comes first, as it is the one that gets published.
    outputs: Vec<PathBuf>,
    /// The user gave the output, and so agreed to replace the file there.
    is_named: bool,
    /// `None` if the first output is not the usual one.
    stamp: Option<PathBuf>,
    /// A hash of the inputs and the settings.
    pub sources: u128,
}

impl CartJob {
    pub fn new(project: &Project, path: &Path, named: Option<&Path>) -> Result<Self> {
        let stem = stem(path).unwrap_or("cart");
        let usual = ["p8.png", "p8"].map(|extension| project.dist().join(format!("{stem}.{extension}")));
        let outputs = named.map_or_else(|| usual.to_vec(), |output| vec![output.to_owned()]);
        if !matches!(Format::of(&outputs[0]), Some(Format::Text | Format::Image)) {
            let cause = "its extension picks the format, and must be .p8 or .p8.png";
            return Err(Error::file("write", &outputs[0], cause));
        }
        let site = CartSite::load(project, path)?;
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), file_name(path), site.budget, site.style as u8).hash(&mut hasher);
        for input in &site.inputs {
            (relative(&project.root, input), project.vfs.bytes(input).ok()).hash(&mut hasher);
        }
        let is_usual = usual.iter().any(|usual| real(usual) == real(&outputs[0]));
        let stamp = is_usual.then(|| project.dist().join(format!(".smidge-sources-{stem}")));
        Ok(Self { site, outputs, is_named: named.is_some(), stamp, sources: hasher.digest128() })
    }

    /// Builds, after making sure that the result can be written.
    pub fn build(&self, effort: Effort) -> Result<Built> {
        self.outputs.iter().try_for_each(|output| writing::probe(output, &self.site.inputs))?;
        let built = Built::new(&self.site, effort)?;
        built.warning.iter().for_each(|warning| warn!("{warning}"));
        Ok(built)
    }

    /// Writes each output that has room for the cart, and gives their paths.
    pub fn write(&self, built: &Built, effort: Effort) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for output in &self.outputs {
            let contents = match Format::of(output) {
                Some(Format::Image) => built.stream.as_ref().and_then(|stream| built.cart.to_image(stream)),
                _ => Some(built.cart.to_text()),
            };
            if let Some(contents) = contents {
                Destination { is_named: self.is_named, ..Destination::chosen(output) }.write(&contents)?;
                written.push(output.clone());
            } else {
                let leftover = if output.exists() { ", so the one there is out of date" } else { "" };
                info!("{} is not written: a .p8.png has no room for this code{leftover}", shown(output));
            }
        }
        if let Some((stamp, first)) = self.stamp.as_ref().zip(written.first()) {
            let text = format!("{}{:016x}\n", self.stamp_head(effort, first), checksum(first));
            writing::write(stamp, text.as_bytes())?;
        }
        Ok(written)
    }

    /// The output that an earlier build wrote from these same sources, if it is still there.
    pub fn current(&self) -> Option<Current> {
        let stamp = fs::read_to_string(self.stamp.as_ref()?).ok()?;
        let with_effort = |effort| {
            self.outputs.iter().filter(|path| path.is_file()).find_map(|path| {
                let written = stamp.strip_prefix(&self.stamp_head(effort, path))?;
                let is_altered = u64::from_str_radix(written.trim_end(), 16).ok()? != checksum(path);
                Some(Current { path: path.clone(), effort, is_altered })
            })
        };
        [Effort::Fast, Effort::Default, Effort::Max].into_iter().find_map(with_effort)
    }

    fn stamp_head(&self, effort: Effort, output: &Path) -> String {
        format!("{:032x} {effort:?} {} ", self.sources, file_name(output))
    }
}

pub struct Current {
    pub path: PathBuf,
    pub effort: Effort,
    /// Another tool has changed it since.
    pub is_altered: bool,
}

fn checksum(path: &Path) -> u64 {
    xxh3_64(&fs::read(path).unwrap_or_default())
}
