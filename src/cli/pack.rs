//! `smidge pack`: finished text in, and exactly that text comes back out in the browser.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use log::warn;
use smidge_js::Declaration;
use smidge_pack::{Effort, Globals, Job, Launch, MAX_TEXT_BYTES, Measure};
use smidge_page::quote::{self, BYTE_ORDER_MARK, Charset};
use smidge_source::{Result, Source, Vfs, extension, fits_inline, is_among};

use super::progress::Progress;
use super::summary::{Summary, size_of_file};
use super::{EffortArg, Verdict};
use crate::build::{self, Artefact, Format, Member};
use crate::project::config::Target;
use crate::project::record::Destination;
use crate::project::writing;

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
    let text = exact_text(&Vfs::default().bytes(file)?, file)?;
    let inputs = BTreeSet::from([file.clone()]);
    writing::probe(output, &inputs)?;

    if is_among(&extension(file), "html htm ts") || format != Format::Js && is_module(file, &text) {
        warn!("{} is no classic script, and will not run as one; `smidge build` takes it", file.display());
    }
    let avoid = if arguments.dirty && text.len() <= MAX_TEXT_BYTES { letters_read(&text) } else { String::new() };
    let (before, after) = if format == Format::Js { ("", "") } else { (opening(&text), "</script>") };
    let job = Job {
        text: &text,
        launch: if arguments.dirty || format == Format::Js { Launch::Eval } else { Launch::Script },
        globals: if arguments.dirty { Globals::Dirty { avoid: &avoid } } else { Globals::Clean },
        measure: if arguments.target == Target::Js1k { Measure::Raw } else { Measure::Deflated },
        before,
        after,
    };
    if text.len() > MAX_TEXT_BYTES && arguments.packer == Packer::Auto {
        warn!("{}", build::TOO_LONG_TO_PACK);
    }
    let main = match job.measure {
        Measure::Deflated => smallest_zipped(&job, format, arguments)?,
        Measure::Raw => Member::deflated(&shortest(&job, format, arguments)?, Effort::Fast),
    };
    let stages = [("source", text.len()), ("packed", main.data.len())];
    let script_bytes = (job.measure == Measure::Raw).then(|| main.data.len() - before.len() - after.len());
    let artefact = Artefact { script_bytes, ..Artefact::new(format, main, Vec::new())? };
    let previous_bytes = size_of_file(output);
    crate::output::write(
        &artefact,
        Destination { path: output, is_named: true, is_among_sources: false },
        &inputs,
        &[],
    )?;
    Ok(Summary { output, artefact: &artefact, stages: &stages, budget, previous_bytes, original: None, files: &[] }
        .print(arguments.json))
}

/// Keeps UTF-8's byte order mark, which the reader of a project's sources drops.
pub fn exact_text(bytes: &[u8], path: &Path) -> Result<String> {
    String::from_utf8(bytes.to_vec()).or_else(|_| Ok(Source::decode(path, bytes, "")?.text().to_owned()))
}

/// The job's file with its script crushed, if that can be done.
fn crushed(job: &Job, arguments: &Arguments) -> Result<Option<String>> {
    let script = smidge_pack::crush(job, arguments.effort.into(), &Progress::start())?;
    if script.is_none() && arguments.packer == Packer::Crush {
        warn!("left unpacked, since crushing needs 1 byte to 16 KiB of text and an unused ASCII character");
    }
    Ok(script.map(|script| quote::marked(&[job.before, &script, job.after].concat())))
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
        Packer::Crush => return Ok(Member::deflated(&crushed(job, arguments)?.unwrap_or(plain), effort)),
        Packer::None => return Ok(Member::deflated(&plain, effort)),
        Packer::Auto if job.text.len() > MAX_TEXT_BYTES => return Ok(Member::deflated(&plain, effort)),
        Packer::Auto | Packer::Model => {}
    }
    let packed = smidge_pack::pack(job, None, effort, &Progress::start())?;
    let packed = Member::page(&packed.file, packed.deflated);
    if arguments.packer == Packer::Auto
        && let Some(plain) = Member::deflated_within(&plain, packed.entry.body_bytes(), effort)
    {
        return Ok(plain);
    }
    Ok(packed)
}

fn is_module(path: &Path, text: &str) -> bool {
    text.len() <= MAX_TEXT_BYTES
        && smidge_js::is_module(&smidge_js::Script::whole(Source::new(path, text))).unwrap_or(false)
}

/// The one-letter globals that a script may read before it sets them, as in `var m; m ??= 1`, if a decoder can
/// spare them. Empty for a script that has more, or does not parse: `--dirty` makes no promise.
fn letters_read(text: &str) -> String {
    let global_names = smidge_js::classic_text(text).and_then(|program| program.global_names()).unwrap_or_default();
    let vars = global_names.declared.into_iter().filter(|(_, kind)| *kind == Declaration::Var).map(|(name, _)| name);
    let letters: String = vars.chain(global_names.free).filter(|name| name.len() == 1).collect();
    if letters.len() <= build::SPARE_LETTERS { letters } else { String::new() }
}

/// A page that starts with a script has no body while that runs.
fn opening(text: &str) -> &'static str {
    if text.contains("body") { "<body><script>" } else { "<script>" }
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
    let (open, literal) = (opening(text), || quote::js_string(text, Charset::Utf8));
    quote::marked(&match (fits_inline(text), dirty) {
        (true, _) => format!("{open}{text}</script>"),
        (_, true) => format!("{open}eval({})</script>", literal()),
        _ => format!("{open}document.head.appendChild(document.createElement`script`).text={}</script>", literal()),
    })
}
