//! `smidge build` for a cart.

use std::path::{Path, PathBuf};

use serde_json::json;
use smidge_pack::Effort;
use smidge_pico8::{Format, MAX_CHARACTERS, MAX_TOKENS};

use super::{Built, stem};
use crate::cli::{self, Verdict, grouped};
use crate::error::{Error, Result};
use crate::output;
use crate::project::Project;

pub fn run(project: &Project, path: &Path, output: Option<&Path>, effort: Effort, as_json: bool) -> Result<Verdict> {
    let usual = |extension| project.dist().join(format!("{}.{extension}", stem(path).unwrap_or("cart")));
    let outputs = output.map_or_else(|| vec![usual("p8.png"), usual("p8")], |output| vec![output.to_owned()]);
    if !matches!(Format::of(&outputs[0]), Some(Format::Text | Format::Image)) {
        return Err(Error::file("write", &outputs[0], "its extension picks the format, and must be .p8 or .p8.png"));
    }
    let built = Built::new(project, path, effort)?;

    let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    for output in outputs {
        output::probe(&output, &built.inputs)?;
        let contents = match Format::of(&output) {
            Some(Format::Image) => built.stream.as_ref().and_then(|stream| built.cart.to_image(stream)),
            _ => Some(built.cart.to_text()),
        };
        match contents {
            Some(contents) => files.push((output, contents)),
            None => cli::tell(format!("{} is not written: a .p8.png has no room for this code", output.display())),
        }
    }
    files.iter().try_for_each(|(path, contents)| output::write_output(path, contents, output.is_some()))?;

    let is_over = built.size().is_over(built.budget);
    if as_json {
        let mut object = built.json();
        object["output"] = json!(files.first().map(|(path, _)| path.to_string_lossy()));
        cli::print(object);
        if is_over {
            cli::tell(built.standing());
        }
    } else {
        cli::print(built.standing());
        files.iter().for_each(|(path, _)| cli::print(format!("wrote {}", cli::shorten_paths(&path.to_string_lossy()))));
    }
    Ok(if is_over { Verdict::Fail } else { Verdict::Pass })
}

impl Built {
    /// One line for each limit.
    pub fn standing(&self) -> String {
        let line = |(name, used, limit): (&str, usize, usize)| {
            let standing = if used > limit { "over the limit of" } else { "left of" };
            format!("{:>7} {name}, {} {standing} {}", grouped(used), grouped(used.abs_diff(limit)), grouped(limit))
        };
        self.size().against_limits(self.budget).into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    pub fn json(&self) -> serde_json::Value {
        let size = self.size();
        let stages = [("source", Some(size.characters)), ("compressed", size.compressed)];
        let stages: Vec<_> =
            stages.iter().filter_map(|&(name, bytes)| Some(json!({ "name": name, "bytes": bytes? }))).collect();
        json!({
            "bytes": size.compressed.unwrap_or(size.characters),
            "budget": self.budget,
            "tokens": size.tokens,
            "tokenLimit": MAX_TOKENS,
            "characters": size.characters,
            "characterLimit": MAX_CHARACTERS,
            "stages": stages,
        })
    }
}
