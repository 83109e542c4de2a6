//! `smidge pack`: finished text in, and exactly that text comes back out in the browser.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use smidge_js::{Declaration, Defines, MAX_SOURCE_BYTES, Script, Source};
use smidge_pack::{Effort, Globals, Job, Launch, MAX_TEXT_BYTES, Measure};

use super::summary::{Summary, size_of_file};
use crate::artefact::{Artefact, Format, Member, Place};
use crate::cli::{self, EffortArg, Verdict};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::quote::{self, BYTE_ORDER_MARK, Charset};
use crate::{output, pipeline};

const JS1K_BUDGET: usize = 1024;
/// A model's decoder and the payload of any real program take more bytes than this.
const SHORTEST_MODEL_SCRIPT: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The script, in UTF-8
    file: PathBuf,
    /// The file to write: .zip, .html or .js
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How to pack
    #[arg(long, value_enum, default_value = "auto")]
    packer: Packer,
    /// Save bytes: let the decoder use one-letter globals, and run the script with a plain eval
    #[arg(long)]
    dirty: bool,
    /// The rules to pack for
    #[arg(long, value_enum, default_value = "js13k")]
    target: Target,
    /// How long to search
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
    /// Print the sizes as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Packer {
    /// Whichever is smallest for the target
    Auto,
    /// The context-mixing model
    Model,
    /// Replace repeated strings, for budgets with no zip
    Crush,
    /// Leave it to the zip's own deflate
    None,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let Arguments { file, output, .. } = arguments;
    let budget = arguments.target.budget()?;
    let format = Format::of(output)?;
    let text = read_exactly(file)?;
    let inputs = BTreeSet::from([file.clone()]);
    output::probe(output, &inputs)?;

    let avoid = if arguments.dirty && text.len() <= MAX_TEXT_BYTES { letters_read(&text) } else { String::new() };
    let (before, after) = if format == Format::Js { ("", "") } else { ("<script>", "</script>") };
    let job = Job {
        text: &text,
        launch: if arguments.dirty || format == Format::Js { Launch::Eval } else { Launch::Script },
        globals: if arguments.dirty { Globals::Dirty { avoid: &avoid } } else { Globals::Clean },
        measure: if arguments.target == Target::Js1k { Measure::Raw } else { Measure::Deflated },
        before,
        after,
    };
    if text.len() > MAX_TEXT_BYTES && arguments.packer == Packer::Auto {
        cli::tell(format!("warning: {}", pipeline::TOO_LONG_TO_PACK));
    }
    let main = match job.measure {
        Measure::Deflated => smallest_zipped(&job, format, arguments)?,
        Measure::Raw => pipeline::deflated_page(&shortest(&job, format, arguments)?, Effort::Fast),
    };
    let stages = [("source", text.len()), ("packed", main.data.len())];
    let script_bytes = (job.measure == Measure::Raw).then(|| main.data.len() - before.len() - after.len());
    let artefact = Artefact { script_bytes, ..Artefact::new(format, main, Vec::new())? };
    let previous_bytes = size_of_file(output);
    artefact.write(Place { path: output, is_named: true, is_among_sources: false }, &inputs, &[])?;
    Ok(Summary { output, artefact: &artefact, stages: &stages, budget, previous_bytes, files: &[] }
        .print(arguments.json))
}

/// Keeps UTF-8's byte order mark, which the reader of a project's sources drops.
pub fn read_exactly(path: &Path) -> Result<String> {
    let unreadable = |error| Error::file("read", path, error);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_SOURCE_BYTES {
        return Err(too_large(path));
    }
    read_from(file, path)
}

fn too_large(path: &Path) -> Error {
    Error::file("pack", path, "it is past the limit of 32 MiB for a source file")
}

/// The same for a pipe, which has no length to ask for.
pub fn read_from(stream: impl Read, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let length = stream.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes);
    if length.map_err(|error| Error::file("read", path, error))? as u64 > MAX_SOURCE_BYTES {
        return Err(too_large(path));
    }
    String::from_utf8(bytes).or_else(|error| Ok(smidge_js::decode(error.as_bytes(), "", path)?))
}

/// The job's file with its script crushed, if that can be done.
fn crushed(job: &Job, arguments: &Arguments) -> Result<Option<String>> {
    let script = smidge_pack::crush(job, arguments.effort.into(), &Progress::start())?;
    if script.is_none() && arguments.packer == Packer::Crush {
        cli::tell(
            "warning: left unpacked, since crushing needs 1 byte to 16 KiB of text and an unused ASCII character",
        );
    }
    let mark = |script: &str| if script.is_ascii() { "" } else { BYTE_ORDER_MARK };
    Ok(script.map(|script| [mark(&script), job.before, &script, job.after].concat()))
}

/// The file with the fewest bytes as it stands.
fn shortest(job: &Job, format: Format, arguments: &Arguments) -> Result<String> {
    let Arguments { packer, dirty, effort, .. } = *arguments;
    let mut files = Vec::new();
    if matches!(packer, Packer::Auto | Packer::Crush) {
        files.extend(crushed(job, arguments)?);
        if !job.text.is_ascii() {
            // A few escapes may be shorter than the byte order mark that raw characters need.
            files.extend(crushed(&Job { measure: Measure::Deflated, ..*job }, arguments)?);
        }
    }
    let model_may_win = (JS1K_BUDGET..=MAX_TEXT_BYTES).contains(&job.text.len())
        && files.iter().all(|file| file.len() > SHORTEST_MODEL_SCRIPT);
    if packer == Packer::Model || packer == Packer::Auto && model_may_win {
        files.push(smidge_pack::pack(job, None, effort.into(), &Progress::start())?.file);
    }
    if packer == Packer::Auto || files.is_empty() {
        files.insert(0, unpacked(job.text, format, dirty));
        files.extend((format == Format::Js).then(|| [BYTE_ORDER_MARK, job.text].concat()));
    }
    Ok(files.into_iter().min_by_key(String::len).expect("the unpacked file is the last resort"))
}

fn smallest_zipped(job: &Job, format: Format, arguments: &Arguments) -> Result<Member> {
    let effort = Effort::from(arguments.effort);
    let plain = unpacked(job.text, format, arguments.dirty);
    match arguments.packer {
        Packer::Crush => return Ok(pipeline::deflated_page(&crushed(job, arguments)?.unwrap_or(plain), effort)),
        Packer::None => return Ok(pipeline::deflated_page(&plain, effort)),
        Packer::Auto if job.text.len() > MAX_TEXT_BYTES => return Ok(pipeline::deflated_page(&plain, effort)),
        Packer::Auto | Packer::Model => {}
    }
    let packed = smidge_pack::pack(job, None, effort, &Progress::start())?;
    let packed = Member::page(&packed.file, packed.deflated);
    if arguments.packer == Packer::Auto
        && let Some(plain) = pipeline::deflated_page_within(&plain, packed.entry.body_bytes(), effort)
    {
        return Ok(plain);
    }
    Ok(packed)
}

/// The one-letter globals that a script may read before it sets them, as in `var m; m ??= 1`, if a decoder can
/// spare them. Empty for a script that has more, or does not parse: `--dirty` makes no promise.
fn letters_read(text: &str) -> String {
    let script = Script::whole(Source::new("text.js", text));
    let facts = smidge_js::classic(&script, &Defines::new()).and_then(|program| program.facts()).unwrap_or_default();
    let vars = facts.declared.into_iter().filter(|(_, kind)| *kind == Declaration::Var).map(|(name, _)| name);
    let letters: String = vars.chain(facts.free).filter(|name| name.len() == 1).collect();
    if letters.len() <= pipeline::SPARE_LETTERS { letters } else { String::new() }
}

/// The output without a decoder. Text that a browser would change on its way in goes inside a string literal.
fn unpacked(text: &str, format: Format, dirty: bool) -> String {
    if format == Format::Js {
        return if text.is_ascii() {
            text.to_owned()
        } else {
            format!("eval({})", quote::js_string(text, Charset::Ascii))
        };
    }
    let mark = if text.is_ascii() { "" } else { BYTE_ORDER_MARK };
    if quote::fits_in_script_element(text) {
        return format!("{mark}<script>{text}</script>");
    }
    let literal = quote::js_string(text, Charset::Utf8);
    if dirty {
        format!("{mark}<script>eval({literal})</script>")
    } else {
        format!("{mark}<script>document.head.appendChild(document.createElement`script`).text={literal}</script>")
    }
}
